"""Limits, and what holds eventually."""

from derive.kernel import rules
from derive.kernel.notation import Ne
from derive.kernel.terms import Refused, Term
from derive.kernel.theorem import Theorem
from derive.proposers.definedness import Stuck
from derive.proposers.proofs import chained
from derive.tactics.nearby.continuity import Continuity
from derive.tactics.nearby.neighbourhood import Neighbourhood
from derive.tactics.nearby.steps import applied
from derive.tactics.prover import Prover
from derive.tactics.scope import Scope


def value(prover: Prover, scope: Scope, t: Term) -> Theorem:
    """`t`, a limit, = its value."""
    approach, family = t.args
    near = Neighbourhood(prover, scope, approach)
    same = near.evaluated(family[near.x])
    return chained(near.same_limit(same), Continuity(prover, scope, approach, near.x).limit(same.sides[1]))


def eventually(prover: Prover, scope: Scope, goal: Term) -> Theorem:
    approach, family = goal.args
    near = Neighbourhood(prover, scope, approach)
    if approach.op == "toward":
        near.add(Ne(near.x, approach.args[0]), lambda: applied(rules.eventually_apart, a=approach.args[0]))
    near.learn(family[near.x])
    try:
        return near.eventually(prover.prove(near.scope, family[near.x]))
    except Refused:
        raise Stuck(goal) from None
