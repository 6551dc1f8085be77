"""Random expansions: each must hold the function's own value throughout its neighbourhood."""

from contextlib import suppress
from random import Random

import pytest
from flint import arb, fmpq

from numeric.precision import working_precision
from proofs_check.evaluation.asymptotics import Asymptotic, near_zero
from proofs_check.evaluation.functions import apply
from proofs_check.evaluation.scalars import Undefined, Unknown, absolute, exp, log, power

CONSTANTS = (1, 2, -1, fmpq(1, 2), fmpq(-3, 2), fmpq(7, 3), 5)
SHAPES = (fmpq(1, 3), 1, fmpq(5, 2), 6)


def function(seed, t, depth=2):
    """The same function for a seed, of an expansion or of a number."""
    random = Random(seed)

    def part(depth):
        c, a, b = random.choice(CONSTANTS), random.choice(SHAPES), random.choice(SHAPES)
        if not depth:
            return random.choice([t, c * power(t, -1), t + c, 1 - t, power(t, -1) + c, -log(t), power(t, fmpq(c) / 2)])
        x, y = part(depth - 1), part(random.randrange(depth))
        forms = [
            lambda: x + c * y,
            lambda: x * y,
            lambda: x * power(y, -1),
            lambda: power(absolute(x), random.choice([c, arb(2).sqrt(), y])),
            lambda: exp(x),
            lambda: exp(-x) + y,
            lambda: log(absolute(x)),
            lambda: apply(random.choice(["sin", "cos", "asin", "atan", "erf", "gamma"]), x),
            lambda: apply("polygamma", random.randrange(3), x),
            lambda: apply("lowergamma", *random.choice([(a, x), (x, a)])),
            lambda: apply("betainc", a, b, x),
            lambda: apply("hyp1f1", c, a, x),
            lambda: apply("hyp2f1", a, b, a + b + fmpq(c) / 7, x),
            lambda: apply("besselk", random.choice([0, c]), x),
        ]
        return random.choice(forms)()

    return part(depth)


def value_at(expansion, t):
    length = -t.log()

    def total(terms):
        return sum((c * t ** m[0] * length ** -m[1] * length.log() ** -m[2] for m, c in terms.items), arb(0))

    return sum(total(exponent).exp() * total(factor) for exponent, factor in expansion.groups)


@pytest.mark.parametrize("depth", [1, 2, 3])
def test_an_expansion_holds_its_function(depth, seeds=range(250)):
    compared = 0
    with working_precision(300):
        for seed in seeds:
            try:
                expansion = function(seed, near_zero(3, 1 + seed % 4), depth)
            except (Unknown, Undefined):
                continue
            for t in (arb(0.0497), arb(0.02), arb(0.001)) if type(expansion) is Asymptotic else ():
                with suppress(Unknown):
                    ball = value_at(expansion, t)
                    assert ball.overlaps(arb(function(seed, t, depth))), seed
                    compared += ball.is_finite()
    assert compared > len(seeds) // 3
