"""Evaluating the sums of discrete distributions: Poisson, geometric, negative binomial and binomial.

>>> from derive.language import Series
>>> from derive.language import half
>>> summed.convert(Scope(), Series(lambda k: k * half**k)).sides[1]
2
"""

from collections.abc import Iterator
from contextlib import suppress

from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.linear import linear_form
from derive.kernel.terms import Refused, Term, make, subterms
from derive.kernel.theorem import Theorem
from derive.language import Gamma, Integer, term
from derive.library.binomials import binomial_gammas
from derive.library.series import binomial_sum, negative_binomial_sum, poisson_sum
from derive.proof.citing import Citation, at
from derive.proof.closing import cite, equal, show
from derive.proof.rewriting import Rewriter, Tactic, outermost
from derive.proof.scope import Scope, chained
from derive.proof.simplify import tidied
from derive.proposers.algebra import with_algebra
from derive.proposers.formulas import negation
from derive.tactics.integrands import Integrand, examine


def by_gammas(scope: Scope, t: Term) -> Theorem:
    """`t`, with Γ in place of its binomial coefficients."""
    rewriter = Rewriter([at(binomial_gammas)], show)
    return outermost(rewriter, rewriter.heads)(scope, t) or kernel.reflexive(t)


def turning_points(scope: Scope, t: Term) -> Iterator[Term]:
    """Each integer after which a case, or an absolute value, turns in the terms of a sum or a series."""
    k, inner = scope.enter(t.args[0])
    integers = [fact.args[0] for fact in scope.facts.known if fact.op == "integer" and fact.args[0].op == "var"]
    for part in subterms(t.args[1][k]):
        if part.op in ("lt", "le", "eq", "abs") and k in part.free and not part.loose and part.args[0].sort == "value":
            test = part.args[0] >= 0 if part.op == "abs" else part
            gap = test.args[1] - test.args[0]
            slope = linear_form(gap).get(k)
            if slope in (1, -1) and not (inner.holds(test) or inner.holds(negation(test))):
                root = with_algebra(scope.facts, lambda forms: forms.canonical(k - slope * gap))  # noqa: B023
                if k in root.free:
                    continue
                if scope.holds(Integer(root)):
                    yield root if test.op == "eq" or (test.op == "le") == (slope < 0) else root - 1
                else:
                    yield from (n for n in integers if scope.holds(n <= root) and scope.holds(root < n + 1))


def swapped(scope: Scope, t: Term) -> Theorem | None:
    """A double sum or product in the other order."""
    if t.op not in ("sum", "prod") or (inner := t.args[1].args[0]).op != t.op or inner.args[0].loose:
        return None
    rule = rules.sum_swap if t.op == "sum" else rules.product_swap
    return cite(scope, rule, J=t.args[0], K=inner.args[0], f=make("lambda", inner.args[1]))


def _series(summand: Integrand) -> Citation:
    k, a = summand.x, summand.gamma_offset()
    with suppress(Refused):
        return at(poisson_sum, **summand.weighted(1 / Gamma(k + 1)))
    return at(negative_binomial_sum, a=a, **summand.weighted(Gamma(k + a) / Gamma(k + 1)))


def _row(summand: Integrand, n: Term) -> Citation:
    k = summand.x
    return at(binomial_sum, n=n, **summand.weighted(1 / (Gamma(k + 1) * Gamma(n - k + 1))))


def _standard(scope: Scope, t: Term) -> Theorem | None:
    if t.op not in ("sum", "integral") or t.args[0].op not in ("range", "from") or t.args[0].args[0] is not term(0):
        return None
    opened = by_gammas(scope, t)
    total = opened.sides[1]
    try:
        if total.op == "sum":
            known = cite(scope, examine(scope, total, lambda summand: _row(summand, total.args[0].args[1])))
        else:
            known = cite(scope, examine(scope, total, _series))
        return chained(opened, equal(scope, total, known.sides[0]), known, tidied(scope, known.sides[1], t))
    except Refused:
        return None


summed = Tactic("Standard series", outermost(_standard, ("integral", "sum")))
