"""Certified integrals against mpmath.quad at 50 digits, side by side. Run: python benchmarks/reference_values.py"""

import statistics
import time
import timeit
from collections.abc import Callable
from functools import partial

import mpmath
from mpmath import atan, cos, erf, exp, inf, log, mpf, pi, sqrt

from derive.parsing import parse_expression
from proofs_check.values import reference_value

DIGITS = 50

# The integrand as it is typed, its limits, and the same for mpmath.
CASES: dict[str, tuple[str, str, Callable[[mpf], mpf], Callable[[], list[mpf]]]] = {
    "JZS t test": (
        "(1+20*x)^(-1/2)*(1+(49/4)/((1+20*x)*19))^(-10)*x^(-3/2)*exp(-1/(2*x))",
        "0, oo",
        lambda x: (1 + 12.25 / ((1 + 20 * x) * 19)) ** -10 * exp(-1 / (2 * x)) / (sqrt(x * (1 + 20 * x)) * x),
        lambda: [0, inf],
    ),
    "Hyper-g Bayes factor": (
        "(1+x)^(23/2)*(1+x*2/5)^(-29/2)",
        "0, oo",
        lambda x: (1 + x) ** 11.5 * (1 + x * 2 / 5) ** -14.5,
        lambda: [0, inf],
    ),
    "Logit-normal mean": (
        "exp(-(x-1)^2/2)/(1+exp(-x))",
        "-oo, oo",
        lambda x: exp(-((x - 1) ** 2) / 2) / (1 + exp(-x)),
        lambda: [-inf, inf],
    ),
    "Voigt profile": ("exp(-x^2)/(1+x^2)", "-oo, oo", lambda x: exp(-x * x) / (1 + x * x), lambda: [-inf, inf]),
    "Bose integral": ("x^3/(exp(x)-1)", "0, oo", lambda x: x**3 / mpmath.expm1(x), lambda: [0, inf]),
    "Inverse Gaussian kernel": ("sqrt(x)*exp(-x-2/x)", "0, oo", lambda x: sqrt(x) * exp(-x - 2 / x), lambda: [0, inf]),
    "Gamma log-moment": (
        "log(x)^2*x^(3/2)*exp(-x)",
        "0, oo",
        lambda x: log(x) ** 2 * x**1.5 * exp(-x),
        lambda: [0, inf],
    ),
    "Cauchy entropy": ("log(1+x^2)/(1+x^2)", "-oo, oo", lambda x: log(1 + x * x) / (1 + x * x), lambda: [-inf, inf]),
    "Skew-normal moment": (
        "x*(1+erf(2*x))*exp(-x^2/2)",
        "-oo, oo",
        lambda x: x * (1 + erf(2 * x)) * exp(-x * x / 2),
        lambda: [-inf, inf],
    ),
    "Beta transform": (
        "exp(2*x)*x^(-1/2)*(1-x)^(-1/3)",
        "0, 1",
        lambda x: exp(2 * x) / (sqrt(x) * mpmath.cbrt(1 - x)),
        lambda: [0, 1],
    ),
    "Logarithmic ends": ("log(x)*log(1-x)", "0, 1", lambda x: log(x) * log(1 - x), lambda: [0, 1]),
    "Von Mises constant": ("exp(3*cos(x))", "-pi, pi", lambda x: exp(3 * cos(x)), lambda: [-pi, pi]),
    "Smooth, on (0, 1)": ("atan(x)/(1+x)", "0, 1", lambda x: atan(x) / (1 + x), lambda: [0, 1]),
    "Reciprocal of Γ": (
        "x^3*exp(-x)/Gamma(1+x)",
        "0, oo",
        lambda x: x**3 * exp(-x) / mpmath.gamma(1 + x),
        lambda: [0, inf],
    ),
    "A far peak": (
        "exp(-(x-116)^2/2)",
        "0, oo",
        lambda x: exp(-((x - 116) ** 2) / 2),
        lambda: [0, inf],
    ),
    "A tiny likelihood": (
        "x^(-51)*exp(-1000/x)/(1+x)",
        "0, oo",
        lambda x: x**-51 * exp(-1000 / x) / (1 + x),
        lambda: [0, inf],
    ),
}


def best(work: Callable[[], object]) -> float:
    """Processor seconds in the best of five runs, so that mpmath's nodes are already computed."""
    return min(timeit.repeat(work, number=1, repeat=5, timer=time.process_time))


def main() -> None:
    mpmath.mp.dps, ratios = DIGITS, []
    print("| Integral | bayesproof | `mpmath.quad` | Ratio | Its right digits |\n|---|---|---|---|---|")
    for name, (text, limits, function, ends) in CASES.items():
        term = parse_expression(f"Integral({text}, (x, {limits}))")
        found = reference_value(term, digits=DIGITS).number
        assert found.certified, name
        error = abs(mpmath.quad(function, ends()) / found - 1)
        ours = best(partial(reference_value, term, digits=DIGITS))
        theirs = best(partial(mpmath.quad, function, ends()))
        right = min(DIGITS, max(0, int(-mpmath.log10(error)))) if error else DIGITS
        ratios += [theirs / ours] if right >= DIGITS - 2 else []
        print(f"| {name} | {ours * 1e3:.1f} ms | {theirs * 1e3:.1f} ms | {theirs / ours:.1f}× | {right} |", flush=True)
    print(f"\nWhere mpmath is right: geometric mean {statistics.geometric_mean(ratios):.1f}×, least {min(ratios):.1f}×")


if __name__ == "__main__":
    main()
