"""Derivatives. A function is first evaluated around the point, and then differentiated part by part."""

from functools import partial

from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.notation import Toward
from derive.kernel.terms import Term, function, substitute, subterms
from derive.kernel.theorem import Theorem
from derive.matching import heads
from derive.order import order
from derive.proof.rewriting import outermost
from derive.proof.scope import Scope
from derive.proof.simplify import simplify
from derive.proposers.proofs import chained, cut
from derive.tactics.derivatives.differentiation import Differentiation
from derive.tactics.derivatives.members import sifted
from derive.tactics.derivatives.tilting import tilted
from derive.tactics.nearby.cases import in_cases
from derive.tactics.nearby.neighbourhood import Neighbourhood
from derive.tactics.nearby.steps import applied, restored, shown
from derive.tactics.prover import Prover


def value(prover: Prover, scope: Scope, t: Term) -> Theorem:
    """`t`, a derivative, = its value."""
    resolution = scope.facts.resolution(t)()
    return chained(resolution, in_cases(scope, partial(_value, prover, t.args[0], resolution.sides[1])))


def _value(prover: Prover, variable: Term, t: Term, scope: Scope, questions: list[Term]) -> Theorem:
    point, family = t.args
    near = Neighbourhood(prover, scope, Toward(point), questions)
    body = family[near.x]
    if "integral" in heads(body):
        _learn_assumptions(near, variable)
    same = near.evaluated(body)
    if step := outermost(partial(tilted, prover, near.x), ["integral"])(near.scope, same.sides[1]):
        same = chained(same, step)
    scope = prover.with_signs(scope, substitute(same.sides[1], {near.x: point}))
    slope = Differentiation(prover, scope, point, near.x).of(same.sides[1])
    if same.sides[1] is not body:
        slope = chained(_same_derivative(near, point, same), slope)
    return chained(slope, _tidied(scope, slope.sides[1]))


def _learn_assumptions(near: Neighbourhood, point: Term) -> None:
    """A strict inequality that is assumed of the point holds around it too, and may make an integral converge."""
    for known in near.outer.theorems:
        fact = known.conclusion
        if point.op == "var" and fact.op in ("lt", "le") and known.hypotheses == {fact}:
            near.learn(substitute(fact, {point: near.x}))
    near.learn(near.x > 0)


def _same_derivative(near: Neighbourhood, point: Term, equation: Theorem) -> Theorem:
    """The derivative of the left side = that of the right."""
    there = kernel.instantiate(equation, {near.x: point})
    left = sorted(there.hypotheses - near.outer.hypotheses, key=order)
    there = cut(there, [shown(near.prover, near.outer, h) for h in left])
    f, h = (function(near.x, side) for side in equation.sides)
    return applied(rules.derivative_congruent, near.eventually(equation), there, x=point, f=f, h=h)


def _tidied(scope: Scope, t: Term) -> Theorem:
    step = restored(scope, t)
    if t.partial:
        return step
    step = chained(step, sifted(scope, step.sides[1]) or kernel.reflexive(step.sides[1]))
    varied = any(part.op == "cases" and part.args[2].op == "apply" for part in subterms(step.sides[1]))
    return step if varied else chained(step, simplify(scope, step.sides[1]))  # indicators would hide its signs
