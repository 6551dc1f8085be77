"""Statements about matrices."""

from derive.kernel.terms import Term
from derive.kernel.theorem import Theorem
from derive.proposers.definedness import Stuck
from derive.tactics.prover import Prover
from derive.tactics.scope import Scope


def prepared(prover: Prover, scope: Scope, formula: Term) -> Scope:
    """The scope, with which of the matrices in the formula are definite or invertible."""
    return scope


def prove(prover: Prover, scope: Scope, goal: Term) -> Theorem:
    """A formula that holds a matrix."""
    raise Stuck(goal)
