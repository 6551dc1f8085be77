"""Limits, and what holds eventually: by continuity, or else by expansions along each side of the approach."""

from collections.abc import Callable
from contextlib import suppress

from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.notation import FromAbove, FromBelow, Ne
from derive.kernel.operations import PARTIAL
from derive.kernel.terms import Refused, Term, make
from derive.kernel.theorem import Theorem
from derive.matching import heads
from derive.proof.scope import Scope
from derive.proof.simplify import simplify
from derive.proposers.definedness import Stuck
from derive.proposers.formulas import negation
from derive.proposers.proofs import chained, forced
from derive.tactics.limits import sequences
from derive.tactics.limits.asymptotics import NearInfinity
from derive.tactics.nearby.cases import in_cases
from derive.tactics.nearby.continuity import Continuity
from derive.tactics.nearby.neighbourhood import Neighbourhood
from derive.tactics.nearby.steps import applied
from derive.tactics.prover import Prover


def value(prover: Prover, scope: Scope, t: Term) -> Theorem:
    """`t`, a limit, = its value."""
    resolution = scope.facts.resolution(t)()
    found = chained(resolution, _value(prover, scope, resolution.sides[1]))
    return chained(found, simplify(prover.with_signs(scope, found.sides[1]), found.sides[1]))


def _value(prover: Prover, scope: Scope, t: Term) -> Theorem:
    approach, family = t.args
    if approach.op != "toward":
        step = _toward_infinity(t)
        return chained(step, in_cases(scope, _at_infinity(prover, step.sides[1], _expanded)))
    with suppress(Refused):
        near = _punctured(prover, scope, approach)
        same = near.evaluated(family[near.x])
        return chained(near.same_limit(same), Continuity(prover, scope, approach, near.x).limit(same.sides[1]))
    above, below = (_value(prover, scope, side) for side in _sides(t))
    if below.sides[1] is not above.sides[1]:
        below = chained(below, prover.prove(scope, make("eq", below.sides[1], above.sides[1])))
    return applied(rules.limit_both_sides, above, below, a=approach.args[0], f=family, b=above.sides[1])


def eventually(prover: Prover, scope: Scope, goal: Term) -> Theorem:
    try:
        resolution = scope.facts.resolution(goal)()
        return kernel.transport(kernel.symmetric(resolution), _eventually(prover, scope, resolution.sides[1]))
    except Refused:
        raise Stuck(goal) from None


def _eventually(prover: Prover, scope: Scope, goal: Term) -> Theorem:
    approach, family = goal.args
    if approach.op != "toward":
        step = _toward_infinity(goal)
        return kernel.transport(kernel.symmetric(step), in_cases(scope, _at_infinity(prover, step.sides[1], _shown)))
    with suppress(Refused):
        return _shown(_punctured(prover, scope, approach), family)
    sides = [_eventually(prover, scope, side) for side in _sides(goal)]
    return applied(rules.eventually_both_sides, *sides, a=approach.args[0], phi=family)


def _shown(near: Neighbourhood, family: Term) -> Theorem:
    formula = family[near.x]
    if near.scope.holds(formula):
        return near.eventually(near.scope.logic(formula))
    near.learn(formula)
    if near.scope.holds(formula) or not _is_open(formula):
        return near.eventually(_unless_vacuous(near.prover, near.scope, formula))
    same = near.evaluated(formula)
    near.learn(same.sides[1])
    return near.eventually(kernel.transport(kernel.symmetric(same), near.prover.prove(near.scope, same.sides[1])))


def _unless_vacuous(prover: Prover, scope: Scope, formula: Term) -> Theorem:
    if formula.op != "implies":
        return prover.prove(scope, formula)
    guard, conclusion = formula.args
    if scope.holds(negation(guard)):
        return forced(formula, scope.logic(negation(guard)))
    return kernel.discharge(_unless_vacuous(prover, scope.given(guard), conclusion), guard)


def _is_open(formula: Term) -> bool:
    return not PARTIAL.isdisjoint(heads(formula))


def _expanded(near: NearInfinity, family: Term) -> Theorem:
    same = near.evaluated(family[near.x])
    return near.through(same, sequences.limit(near, same.sides[1]) or near.asymptotics.value(same.sides[1]))


def _at_infinity(
    prover: Prover, t: Term, prove: Callable[[NearInfinity, Term], Theorem]
) -> Callable[[Scope, list[Term]], Theorem]:
    """An attempt at a limit or an eventual formula, which puts in first what a case says of the parameters."""

    def attempt(scope: Scope, questions: list[Term]) -> Theorem:
        same = scope.facts.resolution(t)()
        theorem = prove(NearInfinity(prover, scope, questions), same.sides[1].args[1])
        return chained(same, theorem) if t.op == "limit" else kernel.transport(kernel.symmetric(same), theorem)

    return attempt


def _punctured(prover: Prover, scope: Scope, approach: Term) -> Neighbourhood:
    near = Neighbourhood(prover, scope, approach)
    near.add(Ne(near.x, approach.args[0]), lambda: applied(rules.eventually_apart, a=approach.args[0]))
    return near


def _sides(t: Term) -> list[Term]:
    return [make(t.op, side(t.args[0].args[0]), t.args[1]) for side in (FromAbove, FromBelow)]


def _toward_infinity(t: Term) -> Theorem:
    """A limit or an eventual formula = the same in a variable that tends to ∞."""
    approach, family = t.args
    if approach.op == "upward":
        return kernel.reflexive(t)
    point = {"a": approach.args[0]} if approach.args else {}
    return applied(rules.RULES[f"{t.op}_{approach.op}"], f=family, phi=family, **point)
