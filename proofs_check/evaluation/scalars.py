"""Real numbers: exact where possible (`int`, `fmpq`), else Arb balls. Each function checks its domain."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from typing import Final, TypeAlias, TypeVar, overload

from flint import arb, fmpq

from proofs_check.evaluation.symbolic import Combination, Root, exact_exp, exact_log, exact_root

Exact: TypeAlias = int | fmpq
Constant: TypeAlias = Exact | arb
T = TypeVar("T")

EXACT: Final = (int, fmpq)
CONSTANTS: Final = (int, fmpq, arb)
HALF = fmpq(1, 2)
MOST_BITS = 40_000  # of an exact number; a larger one becomes a ball


class Undefined(ArithmeticError):
    """The term certainly has no value."""


class Divergent(Undefined):
    def __init__(self, reason: str = "an integral diverges") -> None:
        super().__init__(reason)


class BadSize(Undefined):
    def __init__(self) -> None:
        super().__init__("the size of a matrix is not a natural number")


class Unknown(Exception):
    """The value cannot be found here, or not at this precision. That refutes nothing."""


class Meaningless(Unknown):
    """Numbers, sets, points or matrices are put together in a way that means nothing."""


class TooLarge(Unknown):
    def __init__(self) -> None:
        super().__init__("it takes too much work")


class Exhausted(Exception):
    """The deadline has passed."""


class Varying:
    """A number that depends on a variable of integration, of a limit or of a derivative. It has its own arithmetic.

    Where two kinds meet, the one of higher `rank` does the work.
    """

    __slots__ = ()
    rank = 0

    def __add__(self, other: Number) -> Number:
        raise NotImplementedError

    def __mul__(self, other: Number) -> Number:
        raise NotImplementedError

    def apply(self, name: str, *arguments: Number) -> Number:
        """The function of this name in `functions`, at arguments of which this number is one."""
        raise NotImplementedError

    def compared(self) -> int:
        """1 or −1, if that is its sign wherever it varies. Otherwise this raises `Unknown`."""
        raise Unknown("a comparison varies")

    def as_exponent(self, base: Number) -> Number:
        return exp(self * log(rate(base, False)))  # it may be whole throughout, so no base makes this undefined

    def __radd__(self, other: Number) -> Number:
        return self + other

    def __rmul__(self, other: Number) -> Number:
        return self * other

    def __neg__(self) -> Number:
        return self * -1

    def __sub__(self, other: Number) -> Number:
        return self + -other

    def __rsub__(self, other: Number) -> Number:
        return -self + other


Number: TypeAlias = Constant | Varying
NUMBERS: Final = (int, fmpq, arb, Varying)


def rank(x: Number) -> int:
    return x.rank if isinstance(x, Varying) else 0


def constant(x: Number) -> Constant:
    """`x`, where a method cannot deal with a number that varies."""
    if isinstance(x, Varying):
        raise Unknown("a number varies where it must be constant")
    return x


def exact(x: Number) -> fmpq:
    if not isinstance(x, EXACT):
        raise Unknown("a number is not known exactly")
    return fmpq(x)


def as_ball(x: Number) -> arb:
    return arb(constant(x))


def tidy(x: T) -> T | int:
    """A whole number as an `int`, which is quick to hash."""
    return int(x.p) if isinstance(x, fmpq) and x.q == 1 else x


def is_zero(x: object) -> bool:
    return x.is_zero() if type(x) is arb else isinstance(x, EXACT) and not x


def is_whole(x: object) -> bool:
    return type(tidy(x)) is int


def is_positive(x: Number) -> bool:
    return x.compared() > 0 if isinstance(x, Varying) else x > 0


def floor(x: Number) -> int:
    if isinstance(x, EXACT):
        return x if isinstance(x, int) else int(x.floor())
    whole = x.floor().unique_fmpz() if isinstance(x, arb) and abs(x) < 2**64 else None
    if whole is None:
        raise Unknown("a limit or size is not known exactly")
    return int(whole)


def finite(ball: arb) -> arb:
    if not ball.is_finite():
        raise Unknown("a value is too large, or too near a singularity")
    return ball


def modest(x: T) -> T | arb:
    """`x`, as a ball if it is astronomically long."""
    if isinstance(x, fmpq):
        return arb(x) if x.height_bits() > MOST_BITS else x
    return arb(x) if isinstance(x, int) and x.bit_length() > MOST_BITS else x


def total(terms: Sequence[Number]) -> Number:
    return _folded(operator.add, terms) if terms else 0


def product(factors: Sequence[Number]) -> Number:
    return _folded(operator.mul, factors) if factors else 1


def _folded(operation: Callable[[Number, Number], Number], values: Sequence[Number]) -> Number:
    result = values[0]
    for value in values[1:]:
        result = modest(operation(result, value))
    return result


@overload
def power(base: Constant, exponent: Constant) -> Constant: ...
@overload
def power(base: Number, exponent: Number) -> Number: ...
def power(base: Number, exponent: Number) -> Number:
    """0⁰ is 1, and a negative number has whole powers only.

    >>> power(fmpq(4, 9), fmpq(-1, 2))
    3/2
    """
    if type(base) is arb and isinstance(exponent, EXACT) and exponent and base > 0:  # the usual case in a quadrature
        return finite(base**exponent)
    if isinstance(exponent, Varying) and exponent.rank >= rank(base):
        return exponent.as_exponent(base)
    exponent = tidy(exponent)
    if type(exponent) is int and exponent in (0, 1):
        return base if exponent else 1
    if isinstance(base, Varying):
        return base.apply("pow", base, exponent)
    return _constant_power(base, constant(exponent))


def _constant_power(base: Constant, exponent: Constant) -> Constant:
    if type(base) is Root and type(exponent) is int:
        return power(base.square, exponent // 2) * (base if exponent % 2 else 1)
    if base == 0:
        if exponent < 0:
            raise Undefined("division by zero")
        return 0 if exponent > 0 else finite(arb("nan"))
    if isinstance(exponent, int):
        return _whole_power(base, exponent)
    if base == 1:
        return 1
    if base < 0 and (isinstance(exponent, fmpq) or not exponent.contains_integer()):
        raise Undefined("a fractional power of a negative number")
    if isinstance(base, EXACT) and type(exponent) is fmpq and exponent.q < 16:
        base, degree = fmpq(base), int(exponent.q)
        root = fmpq(base.p.root(degree), base.q.root(degree))
        if root**degree == base:
            return _whole_power(root, int(exponent.p))
        if degree == 2:
            return exact_root(base) * _whole_power(base, floor(exponent))
    return finite(arb(base) ** exponent)


def _whole_power(base: Constant, exponent: int) -> Constant:
    if isinstance(base, EXACT):
        base = fmpq(base)
        if abs(base) == 1:
            return base if exponent % 2 else 1
        if base.height_bits() * abs(exponent) <= MOST_BITS:
            return base**exponent
        base = arb(base)
    if exponent > 0 and base.contains(0):
        return arb(0, finite(abs(base).upper() ** exponent).upper())
    return finite(base**exponent)


@overload
def exp(x: Constant) -> Constant: ...
@overload
def exp(x: Number) -> Number: ...
def exp(x: Number) -> Number:
    if isinstance(x, Varying):
        return x.apply("exp", x)
    if type(x) is Combination and (rational := exact_exp(x)) is not None:
        return rational
    return 1 if x == 0 else finite(arb(x).exp())


@overload
def log(x: Constant) -> Constant: ...
@overload
def log(x: Number) -> Number: ...
def log(x: Number) -> Number:
    if isinstance(x, Varying):
        return x.apply("log", x)
    if x <= 0:
        raise Undefined("the logarithm of a number that is not positive")
    if type(x) is Root and x > 0:
        return exact_log(x.square) * HALF
    return 0 if x == 1 else exact_log(fmpq(x)) if isinstance(x, EXACT) else finite(x.log())


@overload
def absolute(x: Exact) -> Exact: ...
@overload
def absolute(x: Constant) -> Constant: ...
@overload
def absolute(x: Number) -> Number: ...
def absolute(x: Number) -> Number:
    if isinstance(x, Varying):
        return x.apply("abs", x)
    return x if x > 0 else -x if x < 0 else abs(x) if isinstance(x, arb) else 0


@overload
def rate(x: Constant, decisive: bool) -> Constant: ...
@overload
def rate(x: Number, decisive: bool) -> Number: ...
def rate(x: Number, decisive: bool) -> Number:
    """`x`, a rate of decay that an integral needs to be positive. If `decisive`, it diverges otherwise."""
    if isinstance(x, Varying):
        return x.apply("rate", x, decisive)
    if x > 0:
        return x
    raise Divergent if decisive and x <= 0 else Unknown("an integral may diverge")
