"""Limits, and what holds eventually."""

from derive.kernel.terms import Refused, Term
from derive.kernel.theorem import Theorem
from derive.proposers.definedness import Stuck
from derive.tactics.prover import Prover
from derive.tactics.scope import Scope


def value(prover: Prover, scope: Scope, t: Term) -> Theorem:
    """`t`, a limit, = its value."""
    raise Refused(lambda: f"no value is found for {t}")


def eventually(prover: Prover, scope: Scope, goal: Term) -> Theorem:
    raise Stuck(goal)
