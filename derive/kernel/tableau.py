"""A tableau for formulas about finite sets: deny the goal, then split cases and take instances until all close."""

from collections.abc import Iterable, Iterator
from functools import cache

from derive.kernel.definitions import plain
from derive.kernel.facts import Facts
from derive.kernel.formulas import SETS, expansion, negation
from derive.kernel.linear import bounds_of
from derive.kernel.notation import And, Implies, In, Subset, false
from derive.kernel.terms import Term, fresh
from derive.order import order

_MOST_STEPS, _MOST_ROUNDS = 600, 8
_X = fresh("x")


def follows(facts: Facts, goal: Term) -> bool:
    if facts.holds(goal):
        return True
    if goal.op == "and":
        return all(follows(facts, part) for part in goal.args)
    checked = 0 if goal is false else len(facts.known)
    return _closes(facts.assume(negation(goal)), checked, _MOST_ROUNDS, iter(range(_MOST_STEPS)))


def _closes(facts: Facts, checked: int, rounds: int, steps: Iterator[int]) -> bool:
    for _ in steps:
        literals = [formula for formula in list(facts.known)[checked:] if _is_literal(formula)]
        if facts.absurd or any(facts.holds(negation(literal)) for literal in literals):
            return True
        checked = len(facts.known)
        clauses = [_options(facts, c) for c in reversed(facts.clauses) if _truth(facts, c) is not True]
        shortest = min(clauses, key=len, default=None)
        if shortest is not None and len(shortest) < 2:
            facts = facts.assume(*(options[0] if options else false for options in clauses if len(options) < 2))
            continue
        instances = [f for f in _instances(facts, clauses) if facts.resolved(f) not in facts.known] if rounds else []
        if instances:
            facts, rounds = facts.assume(*instances), rounds - 1
        elif shortest is None:
            break
        else:
            cases = (facts.assume(option, *map(negation, shortest[:i])) for i, option in enumerate(shortest))
            return all(_closes(case, checked, rounds, steps) for case in cases)
    return False


def _is_literal(formula: Term) -> bool:
    """Whether `formula` is one that arithmetic, or a universal fact, might deny."""
    if formula.op == "not":
        return formula.args[0].op != "forall" and expansion(formula) is None
    return bool(bounds_of(formula))


def _options(facts: Facts, clause: Term) -> list[Term]:
    return [option for option in clause.args if _truth(facts, option) is not False]


def _truth(facts: Facts, formula: Term) -> bool | None:
    simpler = expansion(formula)
    if formula.op in ("and", "or"):
        values, decisive = {_truth(facts, part) for part in formula.args}, formula.op == "or"
        return decisive if decisive in values else None if None in values else not decisive
    if formula in facts.known or negation(formula) in facts.known:
        return formula in facts.known
    if simpler is not None:
        return _truth(facts, simpler)
    if formula.op in ("lt", "le", "integer") or negation(formula).op == "integer":
        return True if facts.holds(formula) else False if facts.holds(negation(formula)) else None
    return None


@cache
def _atoms(formula: Term, deep: bool) -> tuple[Term, ...]:
    """The memberships and equations of values in `formula`; if `deep`, those under quantifiers too."""
    simpler = expansion(formula)
    own = (formula,) if formula.op == "member" or (formula.op == "eq" and bounds_of(formula)) else ()
    parts = formula.args if formula.op in ("and", "or", "not") else () if simpler is None else (simpler,)
    if formula.op == "forall" and deep:
        inner = fresh("y")
        parts = (In(inner, formula.args[0]), formula.args[1][inner])
    return own + tuple(atom for part in parts for atom in _atoms(part, deep))


def _instances(facts: Facts, clauses: list[list[Term]]) -> Iterator[Term]:
    """Extensionality for the equations of sets, and each universal fact at the terms that it bears on."""
    formulas = [f for f in facts.known if f.op not in ("and", "or") and expansion(f) is None]
    formulas = [f for f in formulas + [f for c in clauses for f in c] if f.free.isdisjoint(facts.values)]
    pairs = dict.fromkeys(a.args for f in formulas for a in _atoms(f, False) if a.op == "member")
    containers = {domain for _, domain in pairs} | {universal.args[0] for universal in facts.universals}
    for formula in formulas:
        equation = negation(formula) if formula.op == "not" else formula
        if formula in facts.known and equation.op == "eq" and bounds_of(equation):
            a, b = sorted(equation.args, key=order)
            if a is not b and any(side in containers or plain(side).op in SETS for side in (a, b)):
                same = And(Subset(a, b), Subset(b, a))
                yield same if formula is equation else negation(same)
    for universal in facts.universals:
        domain, body = universal.args
        if _atoms(body[_X], True) or body[_X].op in ("or", "not"):
            for element in dict.fromkeys(_elements(facts, universal, pairs)):
                if element.sort == "value":
                    yield Implies(In(element, domain), body[element])


def _elements(facts: Facts, universal: Term, pairs: Iterable[tuple[Term, ...]]) -> Iterator[Term]:
    domain, body = universal.args
    for atom in _atoms(In(_X, domain), True) + _atoms(body[_X], True):
        if atom.op == "member" and atom.args[0] is _X:
            yield from (element for element, container in pairs if container is atom.args[1])
        elif atom.op == "member" and atom.args[1] is _X:
            yield from (container for element, container in pairs if element is atom.args[0])
    yield from (
        a.args[1]
        for a in _atoms(In(_X, domain), False)
        if a.op == "eq" and a.args[0] is _X and _X not in a.args[1].free
    )
    while plain(domain).op in ("minus", "meet", "filter"):
        domain = plain(domain).args[0]
    yield from facts.members.get(domain, ())
    if plain(domain).op in ("range", "subsets"):
        mentioned = dict.fromkeys(x for pair in pairs for x in pair[: 1 + (plain(domain).op == "subsets")])
        yield from (x for x in mentioned if x.sort == "value" and facts.holds(In(x, domain)))
