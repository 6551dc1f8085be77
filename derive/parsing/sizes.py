"""Refusing numbers and powers that are too large to work with, before any of them is computed."""

import math
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction

from derive.kernel.operations import FUNCTIONS
from derive.kernel.terms import Term, memoised
from derive.parsing.syntax import TOO_DEEP, Unreadable
from derive.vocabulary import record_of

MOST_DIGITS = 1_000  # of a typed number, its exponent included
MOST_BITS = 1_000_000  # of an exact number; a variable counts as one bit, so this also bounds a degree
MOST_TERMS = 1_000_000
LARGEST_ARGUMENT = 1e15  # of a function that grows quickly, or is slow to evaluate far out
MOST_PARTS, DEEPEST = 200_000, 160  # of a term, in which a variance or a power of a matrix repeats what was typed
_OF_ANY_SIZE = ("log", "Abs", "atan", "erf", "Min", "Max", "sign")

_IN_FLOATS: dict[str, Callable[..., float]] = {
    "pi": lambda: math.pi,
    "add": lambda *parts: sum(parts),
    "mul": lambda *parts: math.prod(parts),
    "pow": math.pow,
    "abs": abs,
    **{op: getattr(math, op) for op in FUNCTIONS if hasattr(math, op)},
}


def exact(number: str) -> Fraction:
    digits, _, exponent = number.lower().partition("e")
    if len(digits) > MOST_DIGITS or len(exponent) > 6 or abs(int(exponent or 0)) > MOST_DIGITS:
        raise Unreadable(f"a number is too large: the limit is {MOST_DIGITS} digits")
    return Fraction(Decimal(number))


@memoised
def _rough(t: Term) -> float:
    """A constant's value, infinite if it overflows, and NaN for anything else."""
    parts = [_rough(a) for a in t.args]
    try:
        with suppress(ValueError, KeyError):
            return float(t.data) if t.op == "num" else _IN_FLOATS[t.op](*parts)
    except OverflowError:
        return math.inf
    return math.nan


def _count(indices: Term) -> float:
    if indices.op != "range":
        return 1
    low, high = map(_rough, indices.args)
    return high - low + 1 if high > low else 1


@memoised
def _bits(t: Term) -> float:
    parts = [_bits(a) for a in t.args]
    match t.op:
        case "num":
            return math.log2(max(abs(t.data.numerator), t.data.denominator))
        case "add":
            return max(parts) + 1
        case "mul":
            return sum(parts)
        case "pow" if abs(_rough(t.args[1])) > 1:
            return max(parts[0], 1) * abs(_rough(t.args[1]))
        case "prod":
            return parts[1] * _count(t.args[0])
    return max(parts, default=1)


@memoised
def _extent(t: Term) -> tuple[int, int]:
    """The number of parts of `t` as it is printed, and its depth."""
    parts = [_extent(a) for a in t.args]
    return 1 + sum(count for count, _ in parts), 1 + max((depth for _, depth in parts), default=0)


def checked(t: Term) -> Term:
    """`t`, whose parts have been checked, unless it is too large."""
    count, depth = _extent(t)
    if count > MOST_PARTS or depth > DEEPEST:
        raise Unreadable(
            TOO_DEEP if depth > DEEPEST else f"written out, it is too long: the limit is {MOST_PARTS} parts"
        )
    if t.op in ("sum", "prod", "msum") and _count(t.args[0]) > MOST_TERMS:
        raise Unreadable(f"a sum or product is too large: the limit is {MOST_TERMS} terms; make its limit a variable")
    limited = (record := record_of(t)) is not None and not set(record.names) & set(_OF_ANY_SIZE)
    if limited and any(abs(_rough(a)) > LARGEST_ARGUMENT for a in t.args):
        raise Unreadable(f"a number is too large: the limit for the argument of a function is {LARGEST_ARGUMENT:.0e}")
    if _bits(t) > MOST_BITS:
        raise Unreadable(f"a power or product is too large: the limit is {MOST_BITS} bits, or that degree")
    return t
