"""Each derived result, as a SymPy expression, against what `numeric` computes on generated designs and parameters.

The two packages share no code. The symbolic side gets raw data; the numeric side gets summaries that are made here.
"""

import itertools
import math
from fractions import Fraction
from typing import NamedTuple

import mpmath
import numpy as np
import pytest
import sympy
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import numeric
from derive.export import to_sympy
from proofs_check.ledger import CLAIMS

LEMMAS = {claim.id: claim.lemma for claim in CLAIMS}
DIGITS = 30

numbers = st.fractions(-9, 9, max_denominator=7)
moderate = st.fractions(Fraction(1, 9), 9, max_denominator=9)
scales = st.builds(lambda number, power: number * Fraction(10) ** power, moderate, st.integers(-11, 11)) | moderate
few = settings(max_examples=10)


def lists_of(elements, size):
    return st.lists(elements, min_size=size, max_size=size)


def derived(claim_id, side=-1, /, **values):
    """A result at those of the values that it uses."""
    lemma = LEMMAS[claim_id]
    used = {variable.data.name for t in (lemma.statement, *lemma.hypotheses) for variable in t.free}
    return to_sympy(lemma, side, **{name: value for name, value in values.items() if name in used})


def agree(expression, function, *arguments, **options):
    """To 30 digits, and in float64 to 12. A logarithm may be near 0, where float64's error is absolute."""
    is_log = function.__name__.startswith("log")
    with mpmath.workdps(2 * DIGITS):
        expected = mpmath.mpf(
            (sympy.log(expression, evaluate=False) if is_log else expression).evalf(2 * DIGITS, chop=False)
        )
        certified = mpmath.mpf(str(function(*arguments, **options, digits=DIGITS)))
        assert abs(certified - expected) <= abs(expected) * 10.0 ** (1 - DIGITS) + is_log * 1e-55
    assert function(*arguments, **options) == pytest.approx(float(expected), rel=1e-12, abs=1e-12 * is_log)


# Lee, Kang and Kim


class Groups(NamedTuple):
    x: list
    weights: list
    null: Fraction

    @property
    def sizes(self):
        return list(map(len, self.x))

    @property
    def values(self):
        return {"k": len(self.x), "n": self.sizes, "x": self.x, "gamma": self.weights, "theta_10": self.null}

    @property
    def V(self):
        return sum(weight**2 / size for weight, size in zip(self.weights, self.sizes, strict=True))

    @property
    def estimate(self):
        return sum(weight * sum(x) / len(x) for weight, x in zip(self.weights, self.x, strict=True))

    @property
    def sse(self):
        return sum(value**2 for x in self.x for value in x) - sum(sum(x) ** 2 / len(x) for x in self.x)

    @property
    def t(self):
        return (self.estimate - self.null) / math.sqrt(self.V * self.sse / (sum(self.sizes) - len(self.x)))

    def means(self, effect, nuisance):
        """The means whose contrast is θ₁, and for which θᵢ = γᵢθ₁/(nᵢV) − μᵢ."""
        later = [w * effect / (n * self.V) - z for w, n, z in zip(self.weights, self.sizes, nuisance, strict=True)][1:]
        return [
            (effect - np.dot(self.weights[1:], later)) / self.weights[0] if later else effect / self.weights[0],
            *later,
        ]


@st.composite
def groups(draw):
    """Unequal sizes, with negative and zero weights."""
    x = draw(st.lists(st.lists(numbers, min_size=1, max_size=4), min_size=1, max_size=4))
    weights = [draw(numbers.filter(bool)), *draw(lists_of(numbers, len(x) - 1))]
    drawn = Groups(x, weights, draw(numbers))
    assume(drawn.sse > 0)
    return drawn


@few
@given(groups(), numbers, scales)
def test_divergences_and_their_prior(drawn, theta, variance):
    for claim_id, function in [
        ("lee.kl_forward", numeric.kl_divergence),
        ("lee.kl_backward", numeric.kl_divergence),
        ("lee.sum_divergence", numeric.sum_divergence),
        ("lee.min_divergence", numeric.sum_divergence),
        ("lee.divergence_prior", numeric.log_divergence_prior),
        ("lee.theorem1", numeric.log_divergence_prior),
    ]:
        result = derived(claim_id, **drawn.values, theta_1=theta, sigma2=variance)
        agree(result, function, theta, variance, drawn.sizes, drawn.weights, drawn.null)


@few
@given(groups())
def test_reference_marginals(drawn):
    for claim_id in ("lee.m1", "lee.g1"):
        result = derived(claim_id, **drawn.values)
        agree(result, numeric.log_m1, drawn.estimate, drawn.sse, drawn.sizes, drawn.weights, drawn.null)
    for claim_id in ("lee.m2", "lee.g2"):
        agree(derived(claim_id, **drawn.values), numeric.log_m2, drawn.sse, drawn.sizes, drawn.weights)


@few
@given(groups(), numbers, scales, scales, st.data())
def test_intrinsic_prior(drawn, effect, variance, null_variance, data):
    k = len(drawn.x)
    theta, tau, doubled = data.draw(st.tuples(lists_of(numbers, k), lists_of(numbers, k), st.integers(1, k)))
    point = {"theta_1": effect, "theta": theta, "tau": tau, "sigma2": variance, "sigma2_0": null_variance}
    result = derived("lee.lemma1", **drawn.values, **point, i=doubled, c_2=1)
    means, null_means = drawn.means(effect, theta), drawn.means(drawn.null, tau)
    agree(result, numeric.log_intrinsic_prior, means, variance, null_means, null_variance, drawn.weights, doubled)


def log_of(expression):
    """Its integrals over (0, ∞) are taken by the trapezoid rule in the logarithm, to about 1e-13."""

    def value(integral):
        ((variable, *limits),) = integral.limits
        assert limits == [0, sympy.oo]
        integrand, points = sympy.lambdify(variable, integral.function, "numpy"), np.exp(np.arange(-80, 80, 0.125))
        return sympy.Float(np.sum(integrand(points.astype(np.longdouble)) * points) / 8)

    return float(sympy.log(expression.xreplace({one: value(one) for one in expression.atoms(sympy.Integral)})))


@few
@given(groups(), st.data())
def test_bayes_factors(drawn, data):
    doubled = data.draw(st.integers(1, len(drawn.x)))
    values = drawn.values | {"i": doubled}
    intrinsic = numeric.log_bf_intrinsic(drawn.t, drawn.sizes, drawn.weights, doubled_group=doubled)
    null = numeric.log_m1(drawn.estimate, drawn.sse, drawn.sizes, drawn.weights, drawn.null)
    for claim_id, expected in [
        ("lee.divergence_mixture", numeric.log_bf_divergence(drawn.t, drawn.sizes)),
        ("lee.intrinsic_mixture", intrinsic),
        ("lee.theorem4", intrinsic),
        ("lee.eq31", intrinsic + null),
    ]:
        assert log_of(derived(claim_id, **values)) == pytest.approx(expected, abs=1e-11)
