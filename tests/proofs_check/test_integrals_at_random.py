"""Random integrands: each enclosure and each verdict of divergence, against a plain trapezoid rule."""

from fractions import Fraction
from itertools import pairwise
from random import Random

import numpy as np
from flint import arb

from derive.language import Abs, Integral, exp, log, positives, term
from numeric.precision import working_precision
from proofs_check.evaluation.interpreter import Budget, Evaluation
from proofs_check.evaluation.scalars import Divergent, Unknown

CONSTANTS = (1, 2, Fraction(1, 2), Fraction(3, 2))


def integrand(seed, x, number, exp, log, absolute):
    """The same function for a seed, in terms or in floats."""
    random = Random(seed)

    def part(depth):
        c = number(random.choice(CONSTANTS))
        if not depth:
            return random.choice([x, x - c, x + c, 1 / x, 1 + x**2])
        a, b = part(depth - 1), part(random.randrange(depth))
        forms = [
            lambda: a + b,
            lambda: a * b,
            lambda: exp(-(a**2)),
            lambda: log(1 + a**2),
            lambda: (1 + a**2) ** -c,
            lambda: absolute(a) ** (c - 1),
            lambda: a * exp(-c * x),
            lambda: a / (1 + x**2) ** 2,
        ]
        return random.choice(forms)()

    return part(2)


def trapezoid(seed, reach):
    """The integral and that of the absolute value, up to exp(−reach) from each break and out to exp(reach)."""
    u, step = np.linspace(-reach, reach, 100 * reach + 1, retstep=True, dtype=np.longdouble)
    t = 1 / (1 + np.exp(-u))
    pieces = [(a + (b - a) * t, (b - a) * t * (1 - t)) for a, b in pairwise((0, 0.5, 1, 1.5, 2))]
    x, weight = np.hstack([*pieces, (2 + np.exp(u), np.exp(u))])
    with np.errstate(all="ignore"):
        terms = integrand(seed, x, float, np.exp, np.log, np.abs) * weight * step
    return float(np.nansum(terms)), float(np.nansum(abs(terms)))


def test_enclosures_and_divergence():
    enclosed = divergent = 0
    for seed in range(90):
        integral = Integral(positives, lambda x, seed=seed: integrand(seed, x, term, exp, log, Abs))
        (value, mass), (_, nearer_mass) = trapezoid(seed, 36), trapezoid(seed, 24)
        try:
            with working_precision(128):
                ball = arb(Evaluation(None, Budget(100_000), digits=8).scope.value(integral))
        except Divergent:
            assert not mass < 1.001 * nearer_mass, integral
            divergent += 1
        except Unknown:
            pass
        else:
            assert abs(float(ball) - value) <= 1e-5 * mass + float(ball.rad()), integral
            enclosed += 1
    assert enclosed >= 15 and divergent >= 15
