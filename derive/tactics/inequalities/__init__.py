"""Inequalities."""

from derive.kernel.terms import Term
from derive.kernel.theorem import Theorem
from derive.proposers.definedness import Stuck
from derive.tactics.prover import Prover
from derive.tactics.scope import Scope


def prove(prover: Prover, scope: Scope, goal: Term) -> Theorem:
    """a < b, a ≤ b or a ≠ b, where the sign of the difference is not plain."""
    raise Stuck(goal)
