"""Checking the sign of a sum, product or whole power from the signs of its parts."""

from collections.abc import Callable, Iterable
from functools import reduce
from typing import TypeAlias

from derive.kernel.notation import Eq, Ne
from derive.kernel.terms import Refused, Term, term

Signs: TypeAlias = frozenset[int]  # those that a number may have
ANY, POSITIVE, NEGATIVE, ZERO = frozenset({-1, 0, 1}), frozenset({1}), frozenset({-1}), frozenset({0})
NONNEGATIVE, NONZERO = POSITIVE | ZERO, POSITIVE | NEGATIVE
_ZERO = term(0)

STATEMENTS: dict[Signs, Callable[[Term], Term]] = {
    POSITIVE: lambda t: t > 0,
    NEGATIVE: lambda t: t < 0,
    NONNEGATIVE: lambda t: t >= 0,
    NEGATIVE | ZERO: lambda t: t <= 0,
    ZERO: lambda t: Eq(t, 0),
    NONZERO: lambda t: Ne(t, 0),
}


def read_sign(formula: Term) -> tuple[Term, Signs] | None:
    """The term that a formula compares with 0, and the signs that it allows."""
    args = formula.args
    if formula.op == "not" and (denied := read_sign(args[0])):
        return denied[0], ANY - denied[1]
    if formula.op in ("lt", "le") and _ZERO in args:
        t, side = (args[1], POSITIVE) if args[0] is _ZERO else (args[0], NEGATIVE)
        return t, side if formula.op == "lt" else side | ZERO
    return (args[0], ZERO) if formula.op == "eq" and args[1] is _ZERO else None


def _plus(a: Signs, b: Signs) -> Signs:
    return ANY if any(x * y < 0 for x in a for y in b) else frozenset(x or y for x in a for y in b)


def _times(a: Signs, b: Signs) -> Signs:
    return frozenset(x * y for x in a for y in b)


def by_arithmetic(t: Term, signs_of: Callable[[Term], Signs]) -> Signs | None:
    """The signs of `t` from those of its arguments, or None if it is no number, sum, product or whole power."""
    match t.op:
        case "num":
            return frozenset({(t.data > 0) - (t.data < 0)})
        case "add":
            return reduce(_plus, map(signs_of, t.args), ZERO)
        case "mul":
            return reduce(_times, map(signs_of, t.args), POSITIVE)
        case "pow" if t.args[1].op == "num" and t.args[1].data.denominator == 1:
            return frozenset(s ** abs(t.args[1].data.numerator) for s in signs_of(t.args[0]))
    return None


def signs_given(t: Term, premises: Iterable[Term]) -> Signs:
    """The signs that arithmetic leaves to `t`, given comparisons with 0 of it and of its parts."""
    given: dict[Term, Signs] = {}
    found: dict[Term, Signs] = {}
    for premise in premises:
        if not (reading := read_sign(premise)):
            raise Refused(f"{premise} does not compare a number with 0")
        given[reading[0]] = given.get(reading[0], ANY) & reading[1]

    def signs_of(part: Term) -> Signs:
        if part not in found:
            computed = by_arithmetic(part, signs_of)
            found[part] = given.get(part, ANY) & (ANY if computed is None else computed)
        return found[part]

    return signs_of(t)
