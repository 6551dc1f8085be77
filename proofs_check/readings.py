"""Whether typed assumptions can be met, in the sense in which one such as n[j] > 0 is meant."""

from collections.abc import Sequence
from dataclasses import replace

from derive.kernel.terms import Term
from derive.language import true
from derive.parsing import TypedIdentity
from derive.tactics.auto import contradictory
from proofs_check.search import QUICK, THOROUGH, search


def meant_to_hold(identity: TypedIdentity) -> tuple[Term, ...]:
    """The hypotheses, with some j at which n[j] > 0 holds, unless the others rule it out: empty sums meet anything."""
    hypotheses = identity.hypotheses
    domains = dict.fromkeys(h.args[0] for h in hypotheses if h.op == "forall" and h.args[0].op == "range")
    inhabited = tuple(r.args[0] <= r.args[1] for r in domains)
    if inhabited and contradictory((*(h for h in hypotheses if h.op != "forall"), *inhabited)):
        inhabited = ()
    return hypotheses + identity.at_one_index + inhabited


def satisfiable(assumed: tuple[Term, ...], deadline: float) -> bool | None:
    """True if a point provably meets the assumptions, False if the kernel shows that none does, and else None."""
    if search(true, assumed, effort=QUICK, deadline=deadline).admissible:
        return True
    if contradictory(assumed):
        return False
    return bool(search(true, assumed, effort=replace(THOROUGH, points=1), deadline=deadline).admissible) or None


def ambiguity(assumptions: Sequence[Term], second: str) -> str:
    """Why a refutation does not stand, if it turns on whether x[t] > 0 speaks of one member or of all."""
    return (
        f"It is not clear whether {' and '.join(map(str, assumptions))} is meant at the identity's own index or at"
        f" every index. On the first reading it fails; on the second it is {second}. For every index, write the"
        " assumption with a subscript that is not a variable of the identity, or with ForAll."
    )
