"""Derivatives of any order, by arithmetic on truncated Taylor series whose coefficients are any kind of number."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeGuard

from flint import acb, arb, ctx, fmpq

from numeric.precision import working_precision
from proofs_check.evaluation.functions import FUNCTIONS, apply
from proofs_check.evaluation.scalars import (
    Divergent,
    Number,
    Undefined,
    Unknown,
    Varying,
    constant,
    finite,
    is_whole,
    is_zero,
    power,
    rank,
)

_RANKS = itertools.count(4)


class NotSmooth(Unknown):
    def __init__(self) -> None:
        super().__init__("a derivative is taken at a kink, or at the edge of a domain")


class Jet(Varying):
    """Σ coefficients[n] · hⁿ, for h near 0. Each derivative has its own h and rank, and a later one ranks higher."""

    __slots__ = ("coefficients", "rank")

    def __init__(self, coefficients: list[Number], rank: int) -> None:
        self.coefficients, self.rank = coefficients, rank

    def is_alike(self, x: Number) -> TypeGuard[Jet]:
        """Whether `x` is a series in the same h."""
        return rank(x) == self.rank

    def __add__(self, other: Number) -> Number:
        if rank(other) > self.rank:
            return other + self
        if self.is_alike(other):
            return Jet([a + b for a, b in zip(self.coefficients, other.coefficients, strict=False)], self.rank)
        return Jet([self.coefficients[0] + other, *self.coefficients[1:]], self.rank)

    def __mul__(self, other: Number) -> Number:
        if rank(other) > self.rank:
            return other * self
        if not self.is_alike(other):
            return Jet([_times(c, other) for c in self.coefficients], self.rank)
        a, b = self.coefficients, other.coefficients
        return Jet([sum(_times(a[i], b[n - i]) for i in range(n + 1)) for n in range(min(len(a), len(b)))], self.rank)

    def compared(self) -> int:
        centre = self.coefficients[0]
        if isinstance(centre, Varying):
            return centre.compared()
        if not (centre > 0 or centre < 0):
            raise NotSmooth
        return 1 if centre > 0 else -1

    def apply(self, name: str, *arguments: Number) -> Number:
        centres = [a.coefficients[0] if self.is_alike(a) else a for a in arguments]
        value, count = apply(name, *centres), len(self.coefficients)
        if name == "rate":
            return Jet([value, *self.coefficients[1:]], self.rank)
        if name == "abs" and (
            count > 2 or rank(centres[0]) != 1
        ):  # under an integral, one derivative of a kink is safe
            return self * self.compared()
        if name == "pow":
            exponent = arguments[1]
            if is_zero(centres[0]) and not is_whole(exponent):
                raise NotSmooth
            return self._chain(value, lambda x: exponent * power(x, exponent - 1))
        function, parameters = FUNCTIONS[name], arguments[:-1]
        if any(map(self.is_alike, parameters)):
            return self._by_cauchy(name, arguments, value)
        if not rank(centres[-1]) and any(centres[-1] == edge for edge in function.edges):
            raise NotSmooth
        assert function.slope is not None  # only arithmetic lacks one
        return self._chain(value, partial(function.slope, *parameters))

    def _chain(self, value: Number, slope: Callable[[Number], Number]) -> Jet:
        """f(self), from f at the centre and f′: the integral of f′(self) · self′."""
        c = self.coefficients
        try:
            outer = slope(c[0] if len(c) == 2 else Jet(c[:-1], self.rank))
        except Undefined:
            raise NotSmooth from None
        derivative = Jet([n * c[n] for n in range(1, len(c))], self.rank) * outer
        assert self.is_alike(derivative)
        return Jet([value, *(d * fmpq(1, n) for n, d in enumerate(derivative.coefficients, 1))], self.rank)

    def _by_cauchy(self, name: str, arguments: tuple[Number, ...], value: Number) -> Jet:
        """Where a parameter varies: the trapezoid rule for Cauchy's integral on a tiny circle, with its error bound."""
        series = [a.coefficients if self.is_alike(a) else [a] for a in arguments]
        if name == "polygamma" or any(rank(c) for s in series for c in s):
            raise Unknown("a special function cannot be differentiated in its parameter here")

        def at(h: acb) -> acb:
            return FUNCTIONS[name].analytic(
                *(sum((acb(constant(c)) * h**n for n, c in enumerate(s) if n), acb(constant(s[0]))) for s in series)
            )

        count, bits, wide = len(self.coefficients), ctx.prec // 2 + 30, arb(2) ** -30
        with working_precision((count + 2) * bits):
            bound, small = finite(abs(at(acb(arb(0, wide), arb(0, wide))))).upper(), arb(2) ** -bits
            roots = [acb(fmpq(2 * j, count + 1)).exp_pi_i() for j in range(count + 1)]
            values = [at(small * root) for root in roots]
            found = [
                sum(v / root**n for v, root in zip(values, roots, strict=True)).real / (count + 1) / small**n
                + arb(0, (2 * bound / wide**n * (small / wide) ** (count + 1)).upper())
                for n in range(1, count)
            ]
        return Jet([value, *map(finite, found)], self.rank)


def _times(a: Number, b: Number) -> Number:
    return 0 if is_zero(a) or is_zero(b) else a * b


def coefficients(function: Callable[[Number], Number], at: Number, count: int) -> list[Number]:
    """The first Taylor coefficients of a function."""
    if count == 1:
        return [function(at)]
    x = Jet([at, 1, *[0] * (count - 2)], next(_RANKS))
    result = function(x)
    return result.coefficients if x.is_alike(result) else [result, *[0] * (count - 1)]


def parts(x: Number) -> Iterator[Number]:
    """The coefficients of a jet, and those of the jets among them; or `x` itself."""
    if type(x) is Jet:
        for c in x.coefficients:
            yield from parts(c)
    else:
        yield x


def termwise(operation: Callable[[Number], Number], x: Number) -> Number:
    """An integral or a sum of each coefficient. That of a derivative may diverge though the derivative exists."""
    if type(x) is not Jet:
        return operation(x)
    first = termwise(operation, x.coefficients[0])
    try:
        return Jet([first, *(termwise(operation, c) for c in x.coefficients[1:])], x.rank)
    except Divergent:
        raise Unknown("an integral or a series cannot be differentiated term by term") from None
