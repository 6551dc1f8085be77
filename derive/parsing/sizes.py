"""Refusing numbers and powers that are too large to work with, before any of them is computed."""

import math
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from functools import cache

from derive.kernel.terms import Term
from derive.parsing.syntax import Unreadable

MOST_DIGITS = 1_000  # of a typed number, its exponent included
MOST_BITS = 1_000_000  # of an exact number; a variable counts as one bit, so this also bounds a degree
MOST_TERMS = 1_000_000
LARGEST_ARGUMENT = 1e15  # of exp, Gamma and binomial

_IN_FLOATS: dict[str, Callable[..., float]] = {
    "pi": lambda: math.pi,
    "add": lambda *parts: sum(parts),
    "mul": lambda *parts: math.prod(parts),
    "pow": math.pow,
    "exp": math.exp,
    "log": math.log,
    "abs": abs,
    "gamma": math.gamma,
}


def exact(number: str) -> Fraction:
    digits, _, exponent = number.lower().partition("e")
    if len(digits) > MOST_DIGITS or len(exponent) > 6 or abs(int(exponent or 0)) > MOST_DIGITS:
        raise Unreadable(f"a number is too large: the limit is {MOST_DIGITS} digits")
    return Fraction(Decimal(number))


@cache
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
    low, high = map(_rough, indices.args)
    return high - low + 1 if high > low else 1


@cache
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


def checked(t: Term) -> Term:
    """`t`, whose parts have been checked, unless it is too large."""
    if t.op in ("sum", "prod") and _count(t.args[0]) > MOST_TERMS:
        raise Unreadable(f"a sum or product is too large: the limit is {MOST_TERMS} terms; make its limit a variable")
    if t.op in ("exp", "gamma", "call") and any(abs(_rough(a)) > LARGEST_ARGUMENT for a in t.args):
        raise Unreadable(f"a number is too large: the limit for the argument of a function is {LARGEST_ARGUMENT:.0e}")
    if _bits(t) > MOST_BITS:
        raise Unreadable(f"a power or product is too large: the limit is {MOST_BITS} bits, or that degree")
    return t
