"""Sums, products and integrals whose ends depend on the variable of a limit or a series."""

import math
from collections.abc import Callable
from contextlib import suppress

from flint import arb, fmpq, fmpq_poly

from proofs_check.evaluation import graphs, tails
from proofs_check.evaluation.asymptotics import Asymptotic, near_zero
from proofs_check.evaluation.functions import gamma, polygamma
from proofs_check.evaluation.graphs import Node
from proofs_check.evaluation.kernels import Expansion
from proofs_check.evaluation.monomials import UP_TO_ONE
from proofs_check.evaluation.numerics import Numerics
from proofs_check.evaluation.ratios import rational_parts
from proofs_check.evaluation.scalars import Undefined, Unknown, Value, absolute, floor, power, product, rank, tidy
from proofs_check.evaluation.series import absolute_remainder, series
from proofs_check.evaluation.sets import Interval

_MOST_PEELED = 200


def _least(end: Asymptotic) -> int:
    """A whole number that an end stays above, as it grows without bound."""
    if end.is_bounded() or end.compared() < 0:
        raise Unknown("the end of a range varies, and does not grow")
    return floor((1 / power(end, -1).range().abs_upper()).lower().min(arb(2) ** 60))


def partial_sum(term: Callable[[Value], Value], low: int, high: Asymptotic, numerics: Numerics) -> Value:
    """In closed form for a sum of whole powers; else the whole series, give or take its remainder."""
    if (least := _least(high)) >= low:
        with suppress(Unknown, Undefined):
            return _sum_of_powers(term, low, high if high.is_whole() else high - high.within(UP_TO_ONE))
    if least < max(2 * low, 1 << 20):
        raise Unknown("a partial sum has no expansion")
    try:
        return high.within(arb(0, absolute_remainder(term, least, numerics))) + series(term, low, numerics)
    except Undefined:
        raise Unknown("a partial sum has no expansion") from None


def _sum_of_powers(term: Callable[[Value], Value], low: int, high: Value) -> Value:
    def up_to(end: Value, degree: int) -> Value:
        """A function that grows by endᵈᵉᵍʳᵉᵉ from `end` to `end` + 1."""
        if degree < 0:
            return polygamma(-degree - 1, end) * fmpq((-1) ** (-degree - 1), math.factorial(-degree - 1))
        bernoulli = fmpq_poly.bernoulli_poly(degree + 1) / (degree + 1)
        return sum(c * power(end, k) for k, c in enumerate(bernoulli.coeffs()))

    powers = (Expansion([], low > 0) + term(Expansion([({1: 1}, {})], low > 0))).powers()
    if not all(type(degree) is int and -20 < degree < 20 and (degree >= 0 or low > 0) for degree in powers):
        raise Unknown("a partial sum has no expansion")
    return sum(c * (up_to(high + 1, degree) - up_to(low, degree)) for degree, c in powers.items())


def partial_product(factor: Callable[[Value], Value], low: int, high: Asymptotic, m: Node) -> Value:
    """A product of linear factors in m, as a ratio of Γ's."""
    if not high.is_whole():
        raise Unknown("the end of a product may not be whole")
    constant, shifts = 1, list[tuple[Value, int]]()
    for part in graphs.factors(factor(m)):
        if not rank(part):
            constant *= part
            continue
        if type(part) is not Node or not (ratio := rational_parts(graphs.schedule(part, m.mask), m).get(part)):
            raise Unknown("a partial product has no expansion")
        for polynomial, side in zip(ratio, (1, -1), strict=True):
            roots = polynomial.roots()
            if sum(count for _, count in roots) != polynomial.degree():
                raise Unknown("a partial product has no expansion")
            constant *= power(polynomial.leading_coefficient(), side)
            shifts += [(tidy(-root), side * count) for root, count in roots]
    start = max([low, *(floor(-shift) + 1 for shift, _ in shifts)])  # from which each m + shift is positive
    if start > min(_least(high), low + _MOST_PEELED):
        raise Unknown("a partial product has no expansion")
    ratios = (power(gamma(high + 1 + shift) * power(gamma(start + shift), -1), count) for shift, count in shifts)
    return product([factor(k) for k in range(low, start)]) * power(constant, high + 1 - start) * math.prod(ratios)


def partial_integral(f: Callable[[Value], Value], interval: Interval, integral: Callable[..., Value]) -> Value:
    """The integral between the limits of the ends, give or take what lies between each end and its limit."""
    try:
        (low, below), (high, above) = (_settled(f, end, way) for end, way in zip(interval, (-1, 1), strict=True))
        if not (low is None or high is None or low <= high):
            raise Unknown("an integral with a varying end has no expansion")
        return below + above + integral(Interval(low, high), f)
    except Undefined:
        raise Unknown("an integral with a varying end has no expansion") from None


def _settled(f: Callable[[Value], Value], end: Value, way: int) -> tuple[Value, Value]:
    if type(end) is not Asymptotic:
        return end, 0
    limit = end.tends() if end.is_bounded() else None
    gap = power(end, -1) if limit is None else end - limit
    side, depth = gap.compared(), -gap.range().abs_upper().log().upper()
    if not depth > 4 or (limit is None and side != way):
        raise Unknown("an integral with a varying end has no expansion")
    t = near_zero(depth.lower())
    sliver = f(side * power(t, -1)) * power(t, -2) if limit is None else f(limit + side * t)
    return limit, end.within(arb(0, tails.integral(absolute(sliver), t).abs_upper()))
