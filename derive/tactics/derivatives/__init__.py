"""Derivatives."""

from derive.kernel.terms import Refused, Term
from derive.kernel.theorem import Theorem
from derive.tactics.prover import Prover
from derive.tactics.scope import Scope


def value(prover: Prover, scope: Scope, t: Term) -> Theorem:
    """`t`, a derivative, = its value."""
    raise Refused(lambda: f"no value is found for {t}")
