"""A tableau for formulas about finite sets: deny the goal, then split cases and take instances until all close."""

from collections.abc import Iterable, Iterator
from functools import partial, reduce

from derive.kernel import theorem as kernel
from derive.kernel.definitions import plain
from derive.kernel.notation import And, Implies, In, Subset, false
from derive.kernel.terms import Refused, Term, fresh, memoised
from derive.kernel.theorem import Theorem
from derive.order import order
from derive.proposers.consequences import Finding, extensionality
from derive.proposers.facts import Facts
from derive.proposers.formulas import SETS, expansion, links, negation
from derive.proposers.linear import bounds_of
from derive.proposers.proofs import Deferred, forced, without_witnesses

_MOST_STEPS, _MOST_ROUNDS = 600, 8
_X = fresh("x")


def logic(facts: Facts, goal: Term) -> Theorem:
    """Prove what follows by first-order logic, the meaning of sets, signs and linear arithmetic."""
    if (proof := follows(facts, goal)) is None:
        raise Refused(lambda: f"cannot show that {goal}")
    return without_witnesses(proof())


def follows(facts: Facts, goal: Term) -> Deferred | None:
    if proof := facts.justify(goal):
        return proof
    if goal.op == "and":
        parts = _all(follows(facts, part) for part in goal.args)
        return None if parts is None else Deferred(lambda: forced(goal, *(part() for part in parts)))
    checked, denial = 0 if goal is false else len(facts.known), negation(goal)
    absurd = _closes(facts.assume(denial), checked, _MOST_ROUNDS, iter(range(_MOST_STEPS)))
    return absurd and Deferred(lambda: forced(goal, kernel.discharge(absurd(), denial)))


def _all(attempts: Iterable[Deferred | None]) -> list[Deferred] | None:
    proofs = []
    for proof in attempts:
        if proof is None:
            return None
        proofs.append(proof)
    return proofs


def _closes(facts: Facts, checked: int, rounds: int, steps: Iterator[int]) -> Deferred | None:
    """The proof of `false`, if every branch closes."""
    for _ in steps:
        if facts.absurd:
            return facts.absurd
        for literal in list(facts.known)[checked:]:
            if _is_literal(literal) and facts.holds(negation(literal)):
                return Deferred(partial(_by_evidence, facts, false, [literal, negation(literal)], []))
        checked = len(facts.known)
        clauses = {c: _options(facts, c) for c in reversed(facts.clauses) if _truth(facts, c) is not True}
        shortest = min(clauses, key=lambda clause: len(clauses[clause]), default=None)
        if shortest is not None and len(clauses[shortest]) < 2:
            facts = facts.given([_unit(facts, c, options) for c, options in clauses.items() if len(options) < 2])
            continue
        instances = _instances(facts, list(clauses.values())) if rounds else ()
        if new := [finding for finding in instances if facts.resolved(finding[0]) not in facts.known]:
            facts, rounds = facts.given(new), rounds - 1
        elif shortest is None:
            break
        else:
            return _split(facts, shortest, clauses[shortest], checked, rounds, steps)
    return None


def _unit(facts: Facts, clause: Term, options: list[Term]) -> Finding:
    left = options[0] if options else false
    return left, Deferred(lambda: _by_evidence(facts, left, [clause], [o for o in clause.args if o not in options]))


def _split(
    facts: Facts, clause: Term, options: list[Term], checked: int, rounds: int, steps: Iterator[int]
) -> Deferred | None:
    cases = [(option, *map(negation, options[:i])) for i, option in enumerate(options)]
    closed = _all(_closes(facts.assume(*case), checked, rounds, steps) for case in cases)

    def prove(proofs: list[Deferred]) -> Theorem:
        each = [reduce(kernel.discharge, case, proof()) for case, proof in zip(cases, proofs, strict=True)]
        return _by_evidence(facts, false, [clause], [o for o in clause.args if o not in options], *each)

    return None if closed is None else Deferred(partial(prove, closed))


def _by_evidence(facts: Facts, goal: Term, shown: list[Term], decided: list[Term], *more: Theorem) -> Theorem:
    """A goal that is forced by formulas that are shown, and by others that `_truth` has decided."""
    evidence = [theorem for formula in decided for theorem in _evidence(facts, formula)]
    return forced(goal, *map(facts.prove, shown), *evidence, *more)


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


def _evidence(facts: Facts, formula: Term) -> Iterator[Theorem]:
    """The theorems from which unit propagation gets the value that `_truth` gave."""
    value, simpler = _truth(facts, formula), expansion(formula)
    literal = formula if value else negation(formula)
    if formula.op in ("and", "or"):
        alike = [part for part in formula.args if _truth(facts, part) is value]
        for part in alike[:1] if value is (formula.op == "or") else alike:
            yield from _evidence(facts, part)
    elif literal in facts.known or simpler is None:
        yield facts.prove(literal)
    else:
        yield forced(literal, *links(formula), *_evidence(facts, simpler))


@memoised
def _atoms(formula: Term, deep: bool) -> tuple[Term, ...]:
    """The memberships and equations of values in `formula`; if `deep`, those under quantifiers too."""
    simpler = expansion(formula)
    own = (formula,) if formula.op == "member" or (formula.op == "eq" and bounds_of(formula)) else ()
    parts = formula.args if formula.op in ("and", "or", "not") else () if simpler is None else (simpler,)
    if formula.op == "forall" and deep:
        inner = fresh("y")
        parts = (In(inner, formula.args[0]), formula.args[1][inner])
    return own + tuple(atom for part in parts for atom in _atoms(part, deep))


def _instances(facts: Facts, clauses: list[list[Term]]) -> Iterator[Finding]:
    """Extensionality for the equations of sets, and each universal fact at the terms that it bears on."""
    formulas = [f for f in facts.known if f.op not in ("and", "or") and expansion(f) is None]
    formulas = [f for f in formulas + [f for c in clauses for f in c] if f.free.isdisjoint(facts.values)]
    pairs = dict.fromkeys(a.args for f in formulas for a in _atoms(f, False) if a.op == "member")
    containers = {domain for _, domain in pairs} | {universal.args[0] for universal in facts.universals}
    for formula in formulas:
        equation = negation(formula) if formula.op == "not" else formula
        if (
            formula in facts.known
            and equation.op == "eq"
            and bounds_of(equation)
            and not any(s.partial for s in equation.args)
        ):
            a, b = equation.args
            if a is not b and order(a) <= order(b) and any(s in containers or plain(s).op in SETS for s in (a, b)):
                same = And(Subset(a, b), Subset(b, a))
                goal = same if formula is equation else negation(same)
                yield goal, Deferred(partial(_by_extensionality, goal, facts.known[formula], a, b))
    for universal in facts.universals:
        domain, body = universal.args
        if _atoms(body[_X], True) or body[_X].op in ("or", "not"):
            for element in dict.fromkeys(_elements(facts, universal, pairs)):
                if element.sort == "value" and not element.partial:
                    proof = Deferred(partial(_at_element, facts.known[universal], element))
                    yield Implies(In(element, domain), body[element]), proof


def _by_extensionality(goal: Term, known: Deferred, a: Term, b: Term) -> Theorem:
    return forced(goal, known(), extensionality(a, b)())


def _at_element(universal: Deferred, element: Term) -> Theorem:
    return kernel.discharge(kernel.specialise(universal(), element), In(element, universal().conclusion.args[0]))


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
