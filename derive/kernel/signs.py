"""The signs that a term can have, from its structure and from linear facts."""

from __future__ import annotations

from functools import reduce
from typing import TYPE_CHECKING, TypeAlias

from derive.kernel.definitions import plain
from derive.kernel.formulas import negation
from derive.kernel.linear import Bound, bound, bounds_of, impossible
from derive.kernel.notation import Eq, Integer, Natural, Ne, PositiveDefinite, empty
from derive.kernel.terms import Term

if TYPE_CHECKING:
    from derive.kernel.facts import Facts

Signs: TypeAlias = frozenset[int]
ANY, POSITIVE, NEGATIVE, ZERO = frozenset({-1, 0, 1}), frozenset({1}), frozenset({-1}), frozenset({0})
NONNEGATIVE, NONZERO = POSITIVE | ZERO, POSITIVE | NEGATIVE
_MOST_NESTING = 5
_entered: set[Term] = (
    set()
)  # the sums and cases whose parts are being looked at; a fact about those may lead back to them


def compares(facts: Facts, literal: Term) -> bool:
    """Whether a comparison of two numbers holds."""
    if not bounds_of(literal):
        return False
    a, b = negation(literal).args if literal.op == "not" else literal.args
    allowed = {"lt": POSITIVE, "le": NONNEGATIVE, "eq": ZERO, "not": NONZERO}[literal.op]
    if a.op == "num" and not a.data:
        return signs(facts, b) <= allowed
    return signs(facts, b - a) <= allowed


def signs(facts: Facts, t: Term) -> Signs:
    """A set that holds the sign of `t`, which must be free of integrals."""
    if t not in facts.signs:
        facts.signs[t] = ANY  # stops a circular search
        found = facts.signs[t] = _structural(facts, t)
        if len(found) > 1:
            system, integers = _system(facts, t)
            cases = {1: (bound(t, ">"),), -1: (bound(-t, ">"),), 0: (bound(t, ">="), bound(-t, ">="))}
            facts.signs[t] = frozenset(s for s in found if not impossible(system.union(cases[s]), integers))
    return facts.signs[t]


def _system(facts: Facts, t: Term) -> tuple[frozenset[Bound], frozenset[Term]]:
    """The bounds that share atoms with `t`, however indirectly, and those of their atoms that are integers."""
    atoms = [atom for atom, _ in bound(t, ">").coefficients]
    system: set[Bound] = set()
    for atom in atoms:
        found = _about(facts, atom)
        system.update(found)
        atoms += {x for b in found for x, _ in b.coefficients if x not in atoms and len(atoms) < 24}
    return frozenset(system), frozenset(atom for atom in atoms if system and facts.holds(Integer(atom)))


def _about(facts: Facts, atom: Term) -> tuple[Bound, ...]:
    if atom not in facts.about:
        found = facts.about[atom] = facts.bounds.get(atom, ())
        known = _structural(facts, atom)
        formulas = [*facts.instances(atom), *([Eq(atom, plain(atom))] if plain(atom).op == "add" else [])]
        formulas += [fact for s, fact in ((-1, atom >= 0), (1, atom <= 0), (0, Ne(atom, 0))) if s not in known]
        facts.about[atom] = found + tuple(b for formula in formulas for b in bounds_of(formula))
    return facts.about[atom]


def _plus(a: Signs, b: Signs) -> Signs:
    return ANY if any(x * y < 0 for x in a for y in b) else frozenset(x or y for x in a for y in b)


def _times(a: Signs, b: Signs) -> Signs:
    return frozenset(x * y for x in a for y in b)


def _structural(facts: Facts, t: Term) -> Signs:
    args = t.args
    match t.op:
        case "num":
            return frozenset({(t.data > 0) - (t.data < 0)})
        case "pi" | "exp":
            return POSITIVE
        case "add":
            return reduce(_plus, (signs(facts, a) for a in args), ZERO)
        case "mul":
            return reduce(_times, (signs(facts, a) for a in args), POSITIVE)
        case "pow":
            base, exponent = signs(facts, args[0]), args[1]
            if exponent.op == "num" and exponent.data.denominator == 1:
                return frozenset(s ** abs(exponent.data.numerator) for s in base)
            if base <= NONNEGATIVE:
                return base | POSITIVE
            return NONZERO if base <= NONZERO and facts.holds(Integer(exponent)) else ANY
        case "abs":
            return frozenset(map(abs, signs(facts, args[0])))
        case "log" if signs(facts, args[0]) <= POSITIVE:
            return signs(facts, args[0] - 1)
        case "gamma" if signs(facts, args[0]) <= POSITIVE:
            return POSITIVE
        case "det" if facts.holds(PositiveDefinite(args[0])):
            return POSITIVE
        case "rank":
            return NONNEGATIVE
        case "cases" | "sum" | "prod" if t not in _entered and len(_entered) < _MOST_NESTING:
            _entered.add(t)
            try:
                return _of_parts(facts, t)
            finally:
                _entered.discard(t)
    return ANY if plain(t) is t else signs(facts, plain(t))


def _of_parts(facts: Facts, t: Term) -> Signs:
    args = t.args
    if t.op == "cases":
        tests = args[0], negation(args[0])
        branches = [pair for pair in zip(tests, args[1:], strict=True) if negation(pair[0]) not in facts.known]
        return frozenset[int]().union(*(signs(facts if x.op == "num" else facts.assume(c), x) for c, x in branches))
    index, inner = facts.enter(args[0])
    each = signs(inner, args[1][index])
    if t.op == "prod":
        return each | POSITIVE
    return _plus(each, each) | (each if each and facts.holds(Ne(args[0], empty)) else ZERO)


def is_integer(facts: Facts, t: Term) -> bool:
    args = t.args
    match t.op:
        case "num":
            return bool(t.data.denominator == 1)
        case "add" | "mul" | "abs" | "cases":
            return all(facts.holds(Integer(a)) for a in args if a.sort == "value")
        case "pow":
            return facts.holds(Integer(args[0])) and facts.holds(Natural(args[1]))
        case "sum" | "prod":
            index, inner = facts.enter(args[0])
            return inner.holds(Integer(args[1][index]))
    return t.op == "rank" or (plain(t) is not t and facts.holds(Integer(plain(t))))
