"""The operations that formulas are written in, for each kind of number.

A vector is a NumPy array (of objects, for balls, fractions and mpmath numbers). `sum` and `prod` reduce its last axis.
"""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial
from typing import Any, Generic, Protocol, Self, TypeVar

import numpy as np
from flint import arb, fmpq

from numeric.arrays import Array, Reals


class NumberLike(Protocol):
    """A float, a ball, an mpmath number or a symbol, or an array of them. It mixes with integers."""

    def __add__(self, other: Self | int, /) -> Self: ...
    def __radd__(self, other: int, /) -> Self: ...
    def __sub__(self, other: Self | int, /) -> Self: ...
    def __rsub__(self, other: int, /) -> Self: ...
    def __mul__(self, other: Self | int, /) -> Self: ...
    def __rmul__(self, other: int, /) -> Self: ...
    def __truediv__(self, other: Self | int, /) -> Self: ...
    def __rtruediv__(self, other: int, /) -> Self: ...
    def __neg__(self) -> Self: ...


Number = TypeVar("Number", bound=NumberLike)
"""The one kind of number that a formula is run on. So mypy refuses a float literal or `math.log` in a formula."""


@dataclass(frozen=True)
class Operations(Generic[Number]):
    """All that a formula may use beside + - * / and integers."""

    log: Callable[[Number], Number]
    log1p: Callable[[Number], Number]
    exp: Callable[[Number], Number]
    expm1: Callable[[Number], Number]
    sqrt: Callable[[Number], Number]
    loggamma: Callable[[Number], Number]
    compute_pi: Callable[[], Number]
    abs: Callable[..., Number] = field(default=operator.abs)
    sum: Callable[..., Number] = field(default=partial(np.add.reduce, axis=-1))
    prod: Callable[..., Number] = field(default=partial(np.multiply.reduce, axis=-1))

    @property
    def pi(self) -> Number:
        return self.compute_pi()

    def with_one_stratum(self) -> Self:
        """These operations for vectors of one element, given without their axis."""
        return replace(self, sum=_same, prod=_same)


def _same(x: Number) -> Number:
    return x


def _elementwise(function: Callable[[Any], Any], convert: Callable[[Any], Any]) -> Callable[[Any], Any]:
    over_array = np.frompyfunc(function, 1, 1)
    return lambda x: over_array(x) if isinstance(x, np.ndarray) else function(convert(x))


def to_rational(x: Fraction | float) -> fmpq:
    """A fraction, integer or float as FLINT's fraction, which is much faster than Python's."""
    return fmpq(*x.as_integer_ratio())


def _ball(x: Any) -> arb:
    return arb(to_rational(x) if type(x) is Fraction else x)


to_balls = _elementwise(_ball, _same)
"""Enclose a fraction, integer or float, or an array of them, at the working precision."""

FLOATS: Operations[Reals] = Operations(
    np.log, np.log1p, np.exp, np.expm1, np.sqrt, np.vectorize(math.lgamma, otypes=[float]), lambda: math.pi
)

FLOAT_COLUMNS = replace(FLOATS, sum=partial(FLOATS.sum, keepdims=True), prod=partial(FLOATS.prod, keepdims=True))
"""Floats, for a batch of numbers that is held as a column so that it combines with a batch of vectors."""

BALLS: Operations[Any] = Operations(
    log=_elementwise(arb.log, _ball),
    log1p=_elementwise(arb.log1p, _ball),
    exp=_elementwise(arb.exp, _ball),
    expm1=_elementwise(arb.expm1, _ball),
    sqrt=_elementwise(arb.sqrt, _ball),
    loggamma=_elementwise(arb.lgamma, _ball),
    compute_pi=arb.pi,
)
"""Arb, at the precision of `working_precision`. It takes balls, fractions and arrays of either."""


class Logarithm:
    """The log of an array of balls, left untaken. Sums and multiples of logs become products and powers."""

    __array_ufunc__ = None

    def __init__(self, argument: Array) -> None:
        self.argument = argument

    def __rmul__(self, exponent: arb) -> "Logarithm":
        return Logarithm(self.argument**exponent)

    def __sub__(self, other: "Logarithm") -> "Logarithm":
        return Logarithm(self.argument / other.argument)


POWERS = replace(BALLS, log1p=lambda x: Logarithm(x + arb(1)))
"""For a formula whose exponential is wanted. Arb takes a half-integer power much faster than a log and an exp."""


def mpmath_operations(context: Any) -> Operations[Any]:
    """The operations of an mpmath context: `mpmath.mp`, or a `mpmath.MPContext()` that no other thread shares."""
    return Operations(
        log=_elementwise(context.log, context.convert),
        log1p=_elementwise(context.log1p, context.convert),
        exp=_elementwise(context.exp, context.convert),
        expm1=_elementwise(context.expm1, context.convert),
        sqrt=_elementwise(context.sqrt, context.convert),
        loggamma=_elementwise(context.loggamma, context.convert),
        compute_pi=lambda: +context.pi,
    )
