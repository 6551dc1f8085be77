"""Each derived result, as a SymPy expression, against what `numeric` computes on generated designs and parameters.

The two packages share no code. The symbolic side gets raw data; the numeric side gets summaries that are made here.
"""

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


# Min and Sun


@few
@given(st.lists(scales, min_size=1, max_size=4))
def test_u_gamma(g):
    values = {"m": len(g), "g": g, "gamma": range(1, len(g) + 1)}
    for claim_id, side in [("minsun.u_alternating", 0), ("minsun.u_alternating", 1), ("minsun.u_recurrence", 1)]:
        agree(derived(claim_id, side, **values), numeric.u_gamma, g)


def terms_of(q):
    """In Yates's order: A, B, AB, C, ..."""
    return [tuple(i + 1 for i in range(q) if code >> i & 1) for code in range(1, 2**q)]


@few
@given(st.integers(1, 3), st.data())
def test_u_tau(q, data):
    g, tau = data.draw(lists_of(scales, 2**q - 1)), data.draw(st.sampled_from(terms_of(q)))
    result = derived("minsun.eq31", q=q, tau=set(tau), g=dict(zip(terms_of(q), g, strict=True)))
    agree(result, numeric.u_tau, tau, g)


def matrices(rows, columns):
    entries = lists_of(st.integers(-3, 3), rows * columns)
    return entries.map(lambda entries: sympy.Matrix(rows, columns, entries) + 4 * sympy.eye(rows, columns))


def design(blocks, y, g):
    columns = {j: X.cols for j, X in enumerate(blocks)}
    return {"m": len(g), "n": len(y), "X": dict(enumerate(blocks)), "p": columns, "y": y, "g": g}


def exactly(number):
    return Fraction(int(number.p), int(number.q))


def rows_of(matrix):
    return [list(map(exactly, row)) for row in matrix.tolist()]


@few
@given(st.integers(3, 5), st.lists(scales, min_size=1, max_size=3), st.data())
def test_theorem_1_on_any_design(n, g, data):
    """The blocks overlap X₀ and each other, and may together have more columns than rows."""
    blocks = data.draw(lists_of(st.integers(1, 2).flatmap(lambda columns: matrices(n, columns)), len(g) + 1))
    y = data.draw(lists_of(numbers, n))
    assume(all(X.rank() == X.cols for X in [*blocks, blocks[0].row_join(sympy.Matrix(y))]))
    base, *others = map(rows_of, blocks)
    agree(derived("minsun.eq10", **design(blocks, y, g)), numeric.log_marginal, y, base, others, g)


@few
@given(st.integers(3, 5), st.lists(scales, min_size=1, max_size=3), st.data())
def test_theorem_2_on_commuting_blocks(n, g, data):
    """Each block spans some of n orthogonal directions, so blocks nest, overlap, and share directions with X₀."""
    normal = sympy.Matrix(data.draw(lists_of(st.integers(1, 3), n)))
    directions = sympy.eye(n) - 2 * normal * normal.T / normal.dot(normal)
    spans = data.draw(lists_of(st.sets(st.integers(0, n - 1), min_size=1, max_size=n - 1), len(g) + 1))
    blocks = [directions[:, sorted(span)] * (2 * sympy.ones(len(span))).upper_triangular() for span in spans]
    y = data.draw(lists_of(numbers, n))
    free = [r for r in range(n) if r not in spans[0]]
    squares = [exactly(directions[:, r].dot(y) ** 2) for r in free]
    assume(any(squares))
    ranks, sums = [1] * len(free), [sum(gj for gj, span in zip(g, spans[1:], strict=True) if r in span) for r in free]
    values, det_null = design(blocks, y, g), exactly((blocks[0].T * blocks[0]).det())

    agree(derived("minsun.eq22", **values), numeric.log_determinant, ranks, sums)
    for claim_id in ("minsun.eq17", "minsun.residual_by_strata"):
        agree((derived(claim_id, **values) * sympy.Matrix(y)).dot(y), numeric.quadratic_form, 0, squares, sums)
    strata = (n, len(spans[0]), det_null, 0, ranks, squares, sums)
    agree(derived("minsun.eq16", **values), numeric.log_marginal_strata, *strata)


def sums_of_squares(y, levels, terms):
    """By centring along each factor of a term, and averaging over the others. Replicates are the first axis."""
    table = np.array(y, object).reshape(levels)
    squares = []
    for term in terms:
        effect = table
        for axis, count in enumerate(levels):
            mean = effect.sum(axis, keepdims=True) / count
            effect = effect - mean if axis in term else mean
        squares.append((effect**2).sum() * Fraction(table.size, effect.size))
    return (table**2).sum() - table.sum() ** 2 / table.size - sum(squares), squares


@few
@given(st.sampled_from([(2, 3), (3, 2), (1, 2, 3), (1, 3, 2), (2, 2, 2), (1, 2, 2, 2)]), st.data())
def test_theorem_3_and_main_effects(levels, data):
    n, q = math.prod(levels), len(levels) - 1
    y, g = data.draw(lists_of(numbers, n)), data.draw(lists_of(scales, 2**q - 1))
    assume(len(set(y)) > 1)
    values = {"q": q, "a": dict(enumerate(levels)), "y": y}
    result = derived("minsun.theorem3", **values, g=dict(zip(terms_of(q), g, strict=True)))
    agree(result, numeric.log_marginal_anova, n, levels[1:], *sums_of_squares(y, levels, terms_of(q)), g)
    sse, squares = sums_of_squares(y, levels, [(i,) for i in range(1, q + 1)])
    result = derived("minsun.main_effects", **values, g=g[:q])
    agree(result, numeric.log_marginal_main_effects, n, levels[1:], sse, squares, g[:q])
