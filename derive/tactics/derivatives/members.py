"""A derivative by one member of a family leaves sums in which only that member's term counts."""

from collections.abc import Iterator
from contextlib import suppress

from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.notation import Eq, In, Ne
from derive.kernel.terms import Refused, Term, subterms, term
from derive.kernel.theorem import Theorem
from derive.matching import heads
from derive.proposers.proofs import chained
from derive.tactics.nearby.steps import applied
from derive.tactics.rewriting import in_arguments
from derive.tactics.scope import Scope
from derive.tactics.simplify import simplify


def sifted(scope: Scope, t: Term) -> Theorem | None:
    """t, with that term for each sum whose other terms vanish, from the outermost sum inward."""
    if not {"sum", "cases"} <= heads(t):
        return None
    if t.op != "sum" or (step := _one_term(scope, t)) is None:
        return in_arguments(scope, t, sifted)
    further = sifted(scope, step.sides[1])
    return chained(step, further) if further else step


def _chosen(summand: Term, j: Term) -> Iterator[Term]:
    """What the cases in a summand compare its index with."""
    for part in subterms(summand):
        if part.op == "eq" and j in part.args and not (other := part.args[part.args[0] is j]).loose:
            yield other


def _one_term(scope: Scope, t: Term) -> Theorem | None:
    (domain, summand), (j, _) = t.args, scope.enter(t.args[0])
    for h in dict.fromkeys(_chosen(summand[j], j)):
        if j in h.free or not scope.holds(In(h, domain)):
            continue
        split = applied(rules.sum_split, scope.logic(In(h, domain)), J=domain, f=summand, i=h)
        rest = split.sides[1].args[1]
        k, inner = scope.enter(rest.args[0])
        with suppress(Refused):
            inner = inner.knowing(inner.logic(Ne(k, h)))
            inner = inner.knowing(inner.logic(Ne(h, k))) if Eq(h, k) in subterms(summand[k]) else inner
            zeros = kernel.congruent_body(rest, kernel.generalise(inner.algebra(summand[k], term(0)), k, rest.args[0]))
            alone = chained(split, kernel.congruent(split.sides[1], 1, zeros))
            return chained(alone, simplify(scope, alone.sides[1]))
    return None
