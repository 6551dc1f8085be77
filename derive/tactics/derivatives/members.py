"""A derivative by one member of a family leaves sums in which that member's term stands apart."""

from contextlib import suppress

from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.notation import In, Indicator, Ne
from derive.kernel.terms import Refused, Term, function, make, subterms, term, transform
from derive.kernel.theorem import Theorem
from derive.matching import heads
from derive.proof.rewriting import in_arguments
from derive.proof.scope import Scope
from derive.proposers.proofs import chained
from derive.tactics.nearby.steps import applied


def sifted(scope: Scope, t: Term) -> Theorem | None:
    """t, without the indicators of j = h in its sums over j, from the outermost sum inward."""
    if not {"sum", "cases"} <= heads(t):
        return None
    if t.op != "sum" or (step := _term_apart(scope, t)) is None:
        return in_arguments(scope, t, sifted)
    further = sifted(scope, step.sides[1])
    return chained(step, further) if further else step


def _tests(t: Term) -> tuple[Term, ...]:
    """What must all hold for an indicator to be 1."""
    if t.op != "cases" or t is not Indicator(t.args[0]):
        return ()
    return t.args[0].args if t.args[0].op == "and" else t.args[:1]


def _term_apart(scope: Scope, t: Term) -> Theorem | None:
    (domain, family), (j, _) = t.args, scope.enter(t.args[0])
    for test in dict.fromkeys(test for part in subterms(family[j]) for test in _tests(part)):
        if test.op == "eq" and not test.loose and j in test.args and j not in (h := test.args[test.args[0] is j]).free:
            with suppress(Refused):
                others = transform(family[j], lambda part: term(0) if test in _tests(part) else part)  # noqa: B023
                return _exchanged(scope, t, make("sum", domain, function(j, others)), h)
    return None


def _exchanged(scope: Scope, t: Term, other: Term, h: Term) -> Theorem:
    """One sum by another, if only their terms at h differ."""
    member = scope.logic(In(h, t.args[0]))
    one, two = (applied(rules.sum_split, member, J=t.args[0], f=total.args[1], i=h) for total in (t, other))
    (own, rest), (others, _) = one.sides[1].args, two.sides[1].args
    k, inner = scope.enter(rest.args[0])
    inner = inner.knowing(inner.logic(Ne(k, h)))
    alike = kernel.generalise(inner.algebra(t.args[1][k], other.args[1][k]), k, rest.args[0])
    step = chained(one, kernel.congruent(one.sides[1], 1, kernel.congruent_body(rest, alike)))
    regrouped = kernel.polynomial(step.sides[1], (own - others) + two.sides[1])
    return chained(step, regrouped, kernel.congruent(regrouped.sides[1], 1, kernel.symmetric(two)))
