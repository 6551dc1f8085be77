"""Integrals and series: their values, their convergence, and equations between them."""

from derive.kernel.terms import Refused, Term
from derive.kernel.theorem import Theorem
from derive.language import Converges, Eq
from derive.proposers.definedness import Stuck
from derive.tactics.integrals import integrated
from derive.tactics.prover import Prover
from derive.tactics.scope import Scope
from derive.tactics.series import summed


def value(prover: Prover, scope: Scope, t: Term) -> Theorem:
    """`t`, an integral or a series, = its value."""
    if step := (summed if t.args[0].op == "from" else integrated).convert(scope, t):
        return step
    raise Refused(lambda: f"no value is found for {t}")


def convergence(prover: Prover, scope: Scope, t: Term) -> Theorem:
    """That an integral converges, though it has found no value."""
    raise Stuck(Converges(t))


def equal(prover: Prover, scope: Scope, a: Term, b: Term) -> Theorem:
    """a = b, where integrals that have found no value remain."""
    raise Stuck(Eq(a, b))
