"""Recompute values.json from the definitions, with mpmath alone. Run: python tests/numeric/write_values.py

It imports nothing from the project. To add a case, give it its name and inputs, and run this. A value is written only
if two rules of quadrature agree on it.
"""

import json
from itertools import count
from pathlib import Path

from mpmath import exp, fsum, log, mp, mpf, nstr, pi, quad, sqrt

PATH = Path(__file__).with_name("values.json")
DIGITS = 28


def log_mean(log_ratio, log_density, method):
    """log ∫ B(g) density(g) dg, over u = log g: scaled by its peak, and split at widening steps from there."""

    def log_term(u):
        return log_ratio(exp(u)) + log_density(exp(u)) + u

    mode = max((mpf(step) / 16 for step in range(-640, 1000)), key=log_term)
    peak, points = log_term(mode), [mode]
    for sign in (-1, 1):
        for power in count(-4):
            points.append(mode + sign * mpf(2) ** power)
            if log_term(points[-1]) < peak - 90:
                break
    return peak + log(quad(lambda u: exp(log_term(u) - peak), sorted(points), method=method))


def inverse_gamma(scale):
    return lambda g: log(scale / pi) / 2 - 3 * log(g) / 2 - scale / g


def of_t(t, dof):
    return lambda g: dof * log(1 + g) / 2 - (dof + 1) * log(1 + g / (1 + mpf(t) ** 2 / dof)) / 2


def of_r2(r2, n, p):
    return lambda g: (n - 1 - p) * log(1 + g) / 2 - (n - 1) * log(1 + g * (1 - mpf(r2))) / 2


def log_bf_t(method, t, n1, n2=None, r=None):
    size, dof = (mpf(n1), n1 - 1) if n2 is None else (mpf(n1) * n2 / (n1 + n2), n1 + n2 - 2)
    return log_mean(of_t(t, dof), inverse_gamma(size * (mpf(r) ** 2 if r else 0.5) / 2), method)


def log_bf_zellner_siow(method, r2, n, p, r):
    return log_mean(of_r2(r2, n, p), inverse_gamma(n * mpf(r) ** 2 / 2), method)


def log_bf_hyper_g(method, r2, n, p, a):
    return log_mean(of_r2(r2, n, p), lambda g: log(mpf(a) / 2 - 1) - mpf(a) / 2 * log(1 + g), method)


def log_bf_divergence(method, t, sizes):
    return log_mean(of_t(t, sum(sizes) - len(sizes)), inverse_gamma(mpf(sum(sizes)) / 2), method)


def log_bf_intrinsic(method, t, sizes, weights):
    ratio, squares = of_t(t, sum(sizes) - len(sizes)), [mpf(weight) ** 2 for weight in weights]
    variance = fsum(square / size for square, size in zip(squares, sizes, strict=True))

    def with_doubled(square):
        stretch = (fsum(squares) - square / 2) / variance
        return log_mean(lambda w: ratio((1 + w) * stretch), lambda w: -log(pi * sqrt(w) * (1 + w)), method)

    return log(fsum(exp(with_doubled(square)) for square in squares) / len(sizes))


FORMULAS = {f.__name__: f for f in (log_bf_t, log_bf_zellner_siow, log_bf_hyper_g, log_bf_divergence, log_bf_intrinsic)}


def value(case):
    with mp.workdps(DIGITS + 17):
        rules = ("tanh-sinh", "gauss-legendre")
        [text] = {nstr(FORMULAS[case["name"]](method, **case["inputs"]), DIGITS) for method in rules}
    return text


if __name__ == "__main__":
    lines = [json.dumps(case | {"value": value(case)}) for case in json.loads(PATH.read_text())]
    PATH.write_text("[\n" + ",\n".join(lines) + "\n]\n")
