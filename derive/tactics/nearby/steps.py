"""Small steps that limits and derivatives share."""

from contextlib import suppress
from functools import cache

from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.notation import reals, variable
from derive.kernel.rules import Rule
from derive.kernel.terms import Like, Refused, Term, make, term
from derive.kernel.theorem import Theorem
from derive.matching import heads
from derive.order import order
from derive.proof.closing import equal
from derive.proof.rewriting import innermost
from derive.proof.scope import Scope
from derive.proposers.proofs import chained, cut, instance
from derive.tactics import special
from derive.tactics.prover import Prover


def applied(rule: Rule, *premises: Theorem, **values: Like) -> Theorem:
    """The rule at these values, without the hypotheses that the premises prove."""
    return cut(instance(rule, **values), list(premises))


def shown(prover: Prover, scope: Scope, goal: Term) -> Theorem:
    """A side condition, which may be in terms of the point of a derivative or a limit."""
    if scope.holds(goal):
        return scope.logic(goal)
    step = restored(scope, goal)
    scope = special.with_bounds(prover, scope, step.sides[1])
    proof = prover.glance(scope, step.sides[1]) or prover.prove(scope, step.sides[1])
    return proof if step.sides[1] is goal else kernel.transport(kernel.symmetric(step), proof)


def met(prover: Prover, scope: Scope, rule: Rule, *premises: Theorem, **values: Like) -> Theorem:
    """The rule at these values, with each hypothesis that the premises leave shown in `scope`."""
    theorem = instance(rule, **values)
    left = theorem.hypotheses.difference(premise.conclusion for premise in premises)
    return cut(theorem, [*premises, *(shown(prover, scope, h) for h in sorted(left, key=order))])


def always(theorem: Theorem, x: Term, approach: Term) -> Theorem:
    """What holds for any x does so eventually."""
    everywhere = kernel.generalise(theorem, x, reals)
    return applied(rules.eventually_always, everywhere, F=approach, phi=everywhere.conclusion.args[1])


def in_pairs(t: Term) -> Theorem:
    """A sum or product of any number of parts but two = the same with one or two at the top."""
    variables, regrouping = _regrouping(t.op, len(t.args))
    return kernel.instantiate(regrouping, dict(zip(variables, t.args, strict=True)))


@cache
def _regrouping(op: str, count: int) -> tuple[list[Term], Theorem]:
    parts = [variable(f"s{place}", partial=True) for place in range(count)]
    if count < 2:
        return parts, Scope().algebra(make(op, *parts), parts[0] if parts else term(int(op == "mul")))
    rest = make(op, *parts[1:])
    return parts, Scope().algebra(make(op, *parts), make(op, parts[0], rest))


def restored(scope: Scope, t: Term) -> Theorem:
    """t, with the values that are assumed of its variables, and without what is left where one has varied.

    That is "x[h] if j = h, else x[j]" for a member of a family, and X + 0 H for a matrix.
    """

    def collapse(inner: Scope, part: Term) -> Theorem | None:
        with suppress(Refused):
            if part.op == "cases" and {part.args[1].op, part.args[2].op} <= {"apply", "cases"}:
                return equal(inner, part, part.args[2])
            if part.op == "madd" and part.args[1].op == "scale" and part.args[1].args[0] is term(0):
                return inner.algebra(part, part.args[0])
        return None

    step = kernel.reflexive(t) if scope.facts.resolved(t) is t else scope.facts.resolution(t)()
    further = innermost(collapse, lambda part: not heads(part).isdisjoint(("cases", "madd")))(scope, step.sides[1])
    return chained(step, further) if further else step
