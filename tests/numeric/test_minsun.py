"""Min and Sun's closed forms against their definitions, in fractions and dense matrices."""

import math
from fractions import Fraction
from itertools import accumulate, combinations, permutations, product

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import numeric
from bayesproof.errors import BadInput

any_g = st.floats(-12, 12).map(lambda exponent: 10**exponent)


def assert_matches(function, arguments, truth):
    number = function(*arguments, digits=40)
    assert number.certified
    assert abs(Fraction(str(number)) - truth) <= Fraction(number.decimal_strings()[1]) <= abs(truth) / 10**39
    assert function(*arguments) == pytest.approx(float(truth), rel=1e-14, abs=0)


def by_orderings(g):
    return sum(math.prod(-x / (1 + total) for x, total in zip(o, accumulate(o), strict=True)) for o in permutations(g))


def dense_log_marginal(y, x0, blocks, g):
    """With β₁..β_m integrated out first: y ~ N(X₀β₀, σ²(I + ΣgⱼPⱼ))."""
    y, x0, *blocks = (mpmath.matrix(np.reshape(x, (len(y), -1)).tolist()) for x in (y, x0, *blocks))
    covariance = sum((g_j * (x * (x.T * x) ** -1 * x.T) for x, g_j in zip(blocks, g, strict=True)), mpmath.eye(len(y)))
    precision = covariance**-1
    information, score = x0.T * precision * x0, x0.T * precision * y
    quadratic, half = (y.T * precision * y - score.T * information**-1 * score)[0], mpmath.mpf(len(y) - x0.cols) / 2
    determinants = mpmath.det(covariance) * mpmath.det(information)
    return mpmath.loggamma(half) - half * mpmath.log(mpmath.pi * quadratic) - mpmath.log(determinants) / 2


@given(st.lists(any_g, min_size=1, max_size=5))
def test_u_gamma_is_the_sum_over_orderings(g):
    assert_matches(numeric.u_gamma, [g], by_orderings(list(map(Fraction, g))))


@given(any_g, any_g, st.integers(1, 10), st.integers(4, 14))
def test_u_gamma_of_many_blocks_is_the_alternating_sum(g, h, j, k):
    terms = product(range(j + 1), range(k + 1))
    truth = sum(
        (-1) ** (j + k - a - b) * math.comb(j, a) * math.comb(k, b) / (1 + a * Fraction(g) + b * Fraction(h))
        for a, b in terms
    )
    assert_matches(numeric.u_gamma, [[g] * j + [h] * k], truth)


def test_u_gamma_of_thousands_of_blocks():
    assert numeric.u_gamma(np.ones(3001)) == pytest.approx(-1 / 3002, rel=1e-13)
    assert str(numeric.u_gamma([1] * 200, digits=15)) == "0.00497512437810945"
    assert numeric.u_gamma([[0] + [1] * 11, [1] * 12]) == pytest.approx([0, 1 / 13], rel=1e-14, abs=0)


@given(st.lists(any_g, min_size=7, max_size=7), st.sampled_from([3, 5, 6, 7, 1]))
def test_u_tau_sums_u_gamma_over_the_sets_of_terms_that_meet_in_tau(g, tau):
    sets = (terms for size in range(1, 5) for terms in combinations(range(1, 8), size))
    truth = sum(
        by_orderings([Fraction(g[t - 1]) for t in terms]) for terms in sets if np.bitwise_and.reduce(terms) == tau
    )
    assert_matches(numeric.u_tau, [[i + 1 for i in range(3) if tau >> i & 1], g], truth)


@given(any_g, any_g)
def test_determinant_and_quadratic_form(g, h):
    assert_matches(numeric.quadratic_form, [0, [3, 5], [g, h]], 3 / (1 + Fraction(g)) + 5 / (1 + Fraction(h)))
    with mpmath.workdps(90):
        truth = mpmath.log((1 + mpmath.mpf(g)) ** 2 * (1 + mpmath.mpf(h)) ** 7)
        assert_matches(numeric.log_determinant, [[2, 7], [g, h]], Fraction(str(truth)))


@pytest.mark.parametrize("g", [(0.5, 7, 3), (1e-12, 1e-12, 1e-12), (1e12, 1e12, 1e12), (1e12, 1e-12, 1)])
def test_three_theorems_give_the_marginal_likelihood_of_a_two_way_layout(g):
    y = np.array([3, 9, 12, 6, 30, 24, 0, 6, 21, 15, 3, 15]) * 4
    a, b = np.repeat([0, 1], 6), np.tile(np.repeat([0, 1, 2], 2), 2)
    blocks = [np.eye(2)[a], np.eye(3)[b], np.eye(6)[3 * a + b]]
    between = [int((((y - y.mean()) @ x) ** 2 / x.sum(axis=0)).sum()) for x in blocks]  # whole numbers, for this y
    squares, total = [*between[:2], between[2] - sum(between[:2])], int(((y - y.mean()) ** 2).sum())
    sse, exact = total - between[2], list(map(Fraction, g))
    with mpmath.workdps(120):
        full, main = (Fraction(str(dense_log_marginal(y, [1] * 12, blocks[:m], g[:m]))) for m in (3, 2))
    sums = [exact[0] + exact[2], exact[1] + exact[2], exact[2]]
    assert_matches(numeric.log_marginal, [y, np.ones(12), blocks, g], full)
    assert_matches(numeric.log_marginal_strata, [12, 1, 12, sse, [1, 2, 2], squares, sums], full)
    assert_matches(numeric.log_marginal_anova, [12, [2, 3], sse, squares, g], full)
    assert_matches(numeric.log_marginal_anova, [12, [2, 3], sse, squares, (*g[:2], 0)], main)
    assert_matches(numeric.log_marginal_main_effects, [12, [2, 3], sse + squares[2], squares[:2], g[:2]], main)
    batch = numeric.log_marginal_anova([[12], [12]], [2, 3], sse, squares, [g, (*g[:2], 0), g])
    assert batch == pytest.approx(np.array([[full, main, full]] * 2, float), rel=1e-14)


@given(any_g, any_g)
def test_theorem_1_with_overlapping_blocks_and_a_large_offset(g, h):
    x = np.random.default_rng(3).normal(size=(6, 4))
    y, x0, blocks = x[:, 0] + 1e12, np.c_[np.ones(6), x[:, 1]], [x[:, 1:3], np.c_[x[:, 2:], np.arange(6) > 3]]
    with mpmath.workdps(150):
        truth = Fraction(str(dense_log_marginal(y, x0, blocks, [g, h])))
    assert_matches(numeric.log_marginal, [y, x0, blocks, [g, h]], truth)


def test_theorem_1_takes_text_indicators_and_no_null_columns():
    truth = math.log(1 / (math.pi * (0.1**2 / 4 + 2**2)) / 2)
    assert numeric.log_marginal(["0.1", 2], None, [[True, False]], [3]) == pytest.approx(truth, rel=1e-14)


def test_theorem_1_with_no_blocks_is_the_null_model():
    with mpmath.workdps(60):
        truth = Fraction(str(dense_log_marginal([1, 2, 4], [1, 1, 1], [], [])))
    assert_matches(numeric.log_marginal, [[1, 2, 4], [1, 1, 1], [], []], truth)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: numeric.u_gamma([1, -1]), r"g\[1\] must"),
        (lambda: numeric.u_gamma([1] * 1001, digits=5), "the limit is 1,000"),
        (lambda: numeric.u_tau([1], [1, 2]), r"2\^q − 1"),
        (lambda: numeric.u_tau([3], [1, 2, 3]), "1 to 2"),
        (lambda: numeric.u_tau([1, 1], [1, 2, 3]), "once"),
        (lambda: numeric.log_marginal([2, 2], [1, 1], [[0, 1]], [1]), "no variation"),
        (lambda: numeric.log_marginal([1, 2], [1, 1], [[[1, 2], [2, 4]]], [1]), r"blocks\[0\] are linearly dependent"),
        (lambda: numeric.log_marginal([1, 2], [1, 1], [[0, 1, 2]], [1]), r"blocks\[0\] has 3 rows"),
        (lambda: numeric.log_marginal([1, math.nan], [1, 1], [[0, 1]], [1]), r"y\[1\] must"),
        (lambda: numeric.log_marginal([1, 2], [1, 1], [[0, 1]], [1, 2]), "1 blocks, but g has 2"),
        (lambda: numeric.log_marginal_strata(4, 1, 4, 0, [1], [0], [1]), "no variation"),
        (lambda: numeric.log_marginal_strata(4, 1, 4, 1, [4], [1], [1]), "ranks must sum"),
        (lambda: numeric.log_marginal_anova(7, [2, 3], 1, [1, 1, 1], [1, 1, 1]), "balanced"),
        (lambda: numeric.log_marginal_anova(6, [2, 3], 1, [1, 1], [1, 1]), "3 terms"),
        (lambda: numeric.log_marginal_main_effects(8, [2, 3], 1, [1, 1], [1, 1], digits=5), "balanced"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(BadInput, match=message):
        call()
