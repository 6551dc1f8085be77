"""Sums, products and integrals whose ends depend on the variable of a limit or a series."""

import math
from collections.abc import Callable
from contextlib import suppress

from flint import arb, fmpq, fmpq_poly

from proofs_check.evaluation import graphs, tails
from proofs_check.evaluation.asymptotics import Asymptotic, near_zero
from proofs_check.evaluation.functions import gamma, polygamma
from proofs_check.evaluation.graphs import Node
from proofs_check.evaluation.kernels import KernelSum
from proofs_check.evaluation.monomials import UP_TO_ONE
from proofs_check.evaluation.numerics import Numerics
from proofs_check.evaluation.ratios import rational_parts
from proofs_check.evaluation.scalars import (
    EXACT,
    Number,
    Undefined,
    Unknown,
    Varying,
    absolute,
    constant,
    floor,
    is_positive,
    is_zero,
    power,
    product,
    rank,
)
from proofs_check.evaluation.series import absolute_remainder, series
from proofs_check.evaluation.sets import Interval

_MOST_PEELED = 200


class _NoExpansion(Unknown):
    def __init__(self) -> None:
        super().__init__("a sum, a product or an integral with a varying end has no asymptotic expansion")


def _least(end: Asymptotic) -> int:
    """A whole number that an end stays above, as it grows without bound."""
    if end.is_bounded() or end.compared() < 0:
        raise Unknown("the end of a range varies, and does not grow")
    return floor((1 / end.like(power(end, -1)).range().abs_upper()).lower().min(arb(2) ** 60))


def _whole_part(end: Asymptotic) -> Asymptotic | None:
    """⌊end⌋, if the end is a whole number plus a rational constant."""
    offset = end.constant()
    whole = end.like(end - (offset - floor(offset))) if isinstance(offset, EXACT) else end
    return whole if whole.is_whole() else None


def partial_sum(term: Callable[[Number], Number], low: int, high: Asymptotic, numerics: Numerics) -> Number:
    """A sum up to a growing end: in closed form for whole powers, else the series with a bound on its remainder."""
    if (least := _least(high)) >= low:
        with suppress(Unknown, Undefined):
            return _sum_of_powers(term, low, _whole_part(high) or high - high.within(UP_TO_ONE))
    if least < max(2 * low, 1 << 20):
        raise _NoExpansion
    try:
        return high.within(arb(0, absolute_remainder(term, least, numerics))) + series(term, low, numerics)
    except Undefined:
        raise _NoExpansion from None


def _sum_of_powers(term: Callable[[Number], Number], low: int, high: Number) -> Number:
    def up_to(end: Number, degree: int) -> Number:
        """A function that grows by endᵈᵉᵍʳᵉᵉ from `end` to `end` + 1."""
        if degree < 0:
            return polygamma(-degree - 1, end) * fmpq((-1) ** (-degree - 1), math.factorial(-degree - 1))
        bernoulli = fmpq_poly.bernoulli_poly(degree + 1) / (degree + 1)
        return sum(c * power(end, k) for k, c in enumerate(bernoulli.coeffs()))

    powers = (KernelSum([], low > 0) + term(KernelSum([({1: 1}, {})], low > 0))).powers()
    if not all(type(degree) is int and -20 < degree < 20 and (degree >= 0 or low > 0) for degree in powers):
        raise _NoExpansion
    return sum(c * (up_to(high + 1, int(k)) - up_to(low, int(k))) for k, c in powers.items())


class _Linear(Varying):
    """constant · Π (m + shift)^count, in the index m of a product. The constant and the shifts may vary."""

    __slots__ = ("constant", "shifts")
    rank = 3

    def __init__(self, constant: Number, shifts: list[tuple[Number, Number]]) -> None:
        self.constant, self.shifts = constant, shifts

    def __add__(self, other: Number) -> Number:
        if rank(other) >= self.rank or [count for _, count in self.shifts] != [1]:
            raise _NoExpansion
        return _Linear(self.constant, [(self.shifts[0][0] + other * power(self.constant, -1), 1)])

    def __mul__(self, other: Number) -> Number:
        return 0 if is_zero(other) else self.times(other)

    def times(self, other: Number) -> "_Linear":
        if type(other) is _Linear:
            return _Linear(self.constant * other.constant, self.shifts + other.shifts)
        if rank(other) >= self.rank:
            raise _NoExpansion
        return _Linear(0, []) if is_zero(other) else _Linear(self.constant * other, self.shifts)

    def apply(self, name: str, *arguments: Number) -> Number:
        if name != "pow" or type(n := arguments[1]) is not int:
            raise _NoExpansion
        return _Linear(power(self.constant, n), [(shift, count * n) for shift, count in self.shifts])


def _factorised(factor: Callable[[Number], Number], m: Node) -> _Linear:
    with suppress(Unknown):
        return _Linear(1, []).times(factor(_Linear(1, [(0, 1)])))
    found = _Linear(1, [])
    for part in graphs.factors(factor(m)):
        if not rank(part):
            found = found.times(part)
            continue
        if type(part) is not Node or not (ratio := rational_parts(graphs.schedule(part, m.mask), m).get(part)):
            raise _NoExpansion
        for polynomial, side in zip(ratio, (1, -1), strict=True):
            roots = polynomial.roots()
            if sum(count for _, count in roots) != polynomial.degree():
                raise _NoExpansion
            leading = power(polynomial.leading_coefficient(), side)
            found = found.times(_Linear(leading, [(-root, side * count) for root, count in roots]))
    return found


def partial_product(factor: Callable[[Number], Number], low: int, end: Asymptotic, m: Node) -> Number:
    """A product of linear factors in m, as a ratio of Γ's."""
    linear = _factorised(factor, m)
    fixed = [floor(-shift) + 1 for shift, _ in linear.shifts if not isinstance(shift, Varying) and not shift + low > 0]
    start = max([low, *fixed])  # from which each m + shift is positive, unless the shift varies
    high = _whole_part(end)
    if high is None or start > min(_least(high), low + _MOST_PEELED):
        raise _NoExpansion

    def rising(shift: Number) -> Number:
        if is_positive(start + shift):
            return gamma(high + 1 + shift) * power(gamma(start + shift), -1)
        if not is_positive(-high - shift):
            raise _NoExpansion
        return gamma(1 - start - shift) * power(gamma(-high - shift), -1)

    scale = linear.constant
    for shift, count in linear.shifts:
        scale *= 1 if is_positive(start + shift) else power(-1, count)
    ratios = [power(rising(shift), count) for shift, count in linear.shifts]
    return product([*(factor(k) for k in range(low, start)), power(scale, high + 1 - start), *ratios])


def partial_integral(f: Callable[[Number], Number], interval: Interval, integral: Callable[..., Number]) -> Number:
    """The integral between the limits of the ends, give or take what lies between each end and its limit."""
    try:
        (low, below), (high, above) = (_settled(f, end, way) for end, way in zip(interval, (-1, 1), strict=True))
        if not (low is None or high is None or constant(low) <= constant(high)):
            raise _NoExpansion
        return below + above + integral(Interval(low, high), f)
    except Undefined:
        raise _NoExpansion from None


def _settled(f: Callable[[Number], Number], end: Number | None, way: int) -> tuple[Number | None, Number]:
    if type(end) is not Asymptotic:
        return end, 0
    limit = end.tends() if end.is_bounded() else None
    gap = end.like(power(end, -1) if limit is None else end - limit)
    side, depth = gap.compared(), -gap.range().abs_upper().log().upper()
    if not depth > 4 or (limit is None and side != way):
        raise _NoExpansion
    t = near_zero(depth.lower())
    sliver = f(side * power(t, -1)) * power(t, -2) if limit is None else f(limit + side * t)
    return limit, end.within(arb(0, tails.integral(absolute(sliver), t).abs_upper()))
