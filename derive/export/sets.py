"""Finite sets: frozensets when their members are known, else a `SymbolicRange` or a `Filtered` set."""

import itertools
import math
from collections.abc import Callable, Mapping, Sequence

import sympy

from bayesproof.errors import BadInput
from derive.export.values import (
    Filtered,
    Listed,
    NotExportable,
    SymbolicRange,
    Unassigned,
    Value,
    is_symbolic,
    listed,
    ordered,
)

MOST_MEMBERS = 200_000


def needs(value: Value, what: str) -> NotExportable:
    """The refusal to write `what` out while `value` is symbolic."""
    if isinstance(value, Unassigned):
        return NotExportable(f"{what} needs the set itself: give {value.name}, as in {value.name}={{1, 2, 3}}")
    names = ", ".join(sorted(_symbols(value))) or "the other variables"
    return NotExportable(f"SymPy cannot write {what} at a symbolic size: give a value for {names}")


def _symbols(value: Value) -> set[str]:
    if isinstance(value, tuple | frozenset):
        return set().union(*map(_symbols, value))
    return {value.name} if isinstance(value, Unassigned) else set(map(str, getattr(value, "free_symbols", ())))


def members(domain: Value, what: str) -> list[Value]:
    if isinstance(domain, Listed):
        raise BadInput(f"{domain.name} is a set, so write it in braces: {domain.name}={{1, 2, 3}}")
    if isinstance(domain, sympy.Number):
        raise BadInput(f"a set is needed, such as {{1, 2, 3}}, where the number {domain} was given")
    if not isinstance(domain, frozenset):
        raise needs(domain, what)
    return ordered(domain)


def _limited(count: int) -> None:
    if count > MOST_MEMBERS:
        raise BadInput(f"at this size a sum or set has more than {MOST_MEMBERS:,} members, too many to write out")


def of(elements: Sequence[Value]) -> Value:
    if len(set(elements)) > 1 and any(map(is_symbolic, elements)):  # two of them might be equal
        raise needs(tuple(elements), "a set")
    return frozenset(elements)


def between(low: Value, high: Value) -> Value:
    if is_symbolic(low) or is_symbolic(high):
        return SymbolicRange(low, high)
    first, last = int(sympy.ceiling(low)), int(sympy.floor(high))
    _limited(last - first)
    return frozenset(map(sympy.Integer, range(first, last + 1)))


def limits(span: SymbolicRange, least: Mapping[str, Value]) -> tuple[Value, Value]:
    """Limits for SymPy, which gives a reversed range a sign where we give it no members. Symbols count as integers."""
    unknowns = sympy.Tuple(*span).atoms(sympy.Symbol, sympy.Indexed)
    whole = {x: sympy.Dummy(integer=True) for x in unknowns}
    low = span.low if span.low.xreplace(whole).is_integer else sympy.ceiling(span.low)
    high = span.high if span.high.xreplace(whole).is_integer else sympy.floor(span.high)
    bounded = {x: least[str(x)] + sympy.Dummy(nonnegative=True) for x in unknowns if str(x) in least}
    return low, high if (high - low + 1).xreplace(bounded).is_nonnegative else sympy.Max(high, low - 1)


def equal(a: Value, b: Value) -> Value:
    if isinstance(a, sympy.Basic) and isinstance(b, sympy.Basic):
        return sympy.Eq(a, b)
    if a != b and (is_symbolic(a) or is_symbolic(b)):
        raise needs((a, b), "an equation between sets")
    return sympy.true if a == b else sympy.false


def holds(domain: Value, element: Value) -> Value:
    if isinstance(domain, SymbolicRange):
        return sympy.And(sympy.Eq(sympy.floor(element), element), domain.low <= element, element <= domain.high)
    if isinstance(domain, Filtered):
        inside = holds(domain.whole, element)
        return inside if inside is sympy.false else sympy.And(inside, domain.keeps(element))
    if isinstance(domain, frozenset) and not is_symbolic(element) and not is_symbolic(domain):
        return sympy.true if element in domain else sympy.false
    return sympy.Or(*(equal(element, member) for member in members(domain, "membership of a set")))


def kept(domain: Value, keeps: Callable[[Value], Value]) -> Value:
    if isinstance(domain, frozenset):
        tests = {member: keeps(member) for member in domain}
        if all(test in (sympy.true, sympy.false) for test in tests.values()):
            return frozenset(member for member, test in tests.items() if test)
    return Filtered(domain, keeps)


def _known(*domains: Value) -> bool:
    return all(isinstance(domain, frozenset) and not is_symbolic(domain) for domain in domains)


def meet(a: Value, b: Value) -> Value:
    return a & b if _known(a, b) else kept(a, lambda member: holds(b, member))


def minus(a: Value, b: Value) -> Value:
    return a - b if _known(a, b) else kept(a, lambda member: sympy.Not(holds(b, member)))


def union(a: Value, b: Value) -> Value:
    return of([*members(a, "a union"), *members(b, "a union")])


def subset(a: Value, b: Value) -> Value:
    if _known(a, b):
        return sympy.true if a <= b else sympy.false
    return sympy.And(*(holds(b, member) for member in members(a, "a subset")))


def subsets(domain: Value) -> Value:
    elements = members(domain, "all subsets")
    _limited(2 ** len(elements))
    return frozenset(frozenset(part) for n in range(len(elements) + 1) for part in itertools.combinations(elements, n))


def orderings(domain: Value) -> Value:
    elements = members(domain, "all orderings")
    _limited(math.factorial(len(elements)))
    return frozenset(listed("an ordering", order) for order in itertools.permutations(elements))
