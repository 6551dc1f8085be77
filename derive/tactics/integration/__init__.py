"""Integrals and series: their values, their convergence, and equations between them."""

from functools import partial

from derive.kernel.terms import Refused, Term
from derive.kernel.theorem import Theorem
from derive.language import Converges, Eq
from derive.proof.scope import Scope
from derive.proposers.definedness import Stuck
from derive.tactics.instances import first_success
from derive.tactics.integration.antiderivatives import Antiderivatives
from derive.tactics.integration.convergence import Convergence
from derive.tactics.integration.equations import Equations
from derive.tactics.integration.intervals import Intervals
from derive.tactics.integration.nested import Nested
from derive.tactics.integration.series import Summation
from derive.tactics.integration.steps import INTERVALS, Steps, then
from derive.tactics.prover import Prover


def value(prover: Prover, scope: Scope, t: Term) -> Theorem:
    """`t`, an integral or a series, = its value. A double integral may become a product of single ones."""
    if t.args[0].op not in (*INTERVALS, "from"):
        raise Refused(lambda: f"no value is found for {t}")
    if t.args[1].partial:
        return Nested(prover).simpler(scope, t)
    over_intervals = [Intervals(prover).value, Antiderivatives(prover).value]
    searches = [Summation(prover).value] if t.args[0].op == "from" else over_intervals
    step = first_success(scope, (partial(search, scope, t) for search in searches))
    return then(step, lambda found: Steps(prover).tidy(scope, found, t))


def convergence(prover: Prover, scope: Scope, t: Term) -> Theorem:
    """That an integral converges, though it has found no value."""
    try:
        if t.args[0].op in (*INTERVALS, "from") and not t.args[1].partial:
            return Convergence(prover).prove(scope, t)
    except Refused:
        pass
    raise Stuck(Converges(t))


def equal(prover: Prover, scope: Scope, a: Term, b: Term) -> Theorem:
    """a = b, where integrals that have found no value remain."""
    try:
        return Equations(prover).prove(scope, Eq(a, b))
    except Refused:
        raise Stuck(Eq(a, b)) from None
