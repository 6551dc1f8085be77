"""The expansions of finite sums and products, of partial sums, and of ⌊x⌋."""

from __future__ import annotations

from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.notation import (
    Eq,
    From,
    Integral,
    Sum,
    upward,
)
from derive.kernel.terms import Refused, Term, fresh, function, make, substitute, term
from derive.kernel.theorem import Theorem
from derive.proposers.proofs import Deferred, chained, cut
from derive.tactics.limits.constants import ONE, ZERO
from derive.tactics.limits.expanding import LESS_AND_PLUS, Expanding, V, W
from derive.tactics.limits.expansions import Expanded, Summand
from derive.tactics.limits.functions import Functions
from derive.tactics.limits.growth import CONSTANT, as_growth
from derive.tactics.nearby.steps import applied, met


class SumExpansions(Functions):
    def _floor(self, t: Term, length: int) -> Expanded:
        """The number of integers from 1 to u is within 1 of u."""
        u = t.args[0].args[1]
        self.positive(u)
        gap = self._bounded(t - u, met(self.near.prover, self.near.scope, rules.count_near_end, x=u))
        result = self.plus([self.expand(u, length), gap], length)
        return result.of(t, lambda: kernel.instantiate(LESS_AND_PLUS, {W: t, V: u}))

    def _finite(self, t: Term, length: int) -> Expanded:
        near, (domain, family) = self.near, t.args
        if t.op == "prod":
            positive = make("forall", domain, function(V, family[V] > 0))
            near.learn(positive)
            if near.scope.holds(positive):
                return self._through(met(near.prover, near.scope, rules.product_as_exp, J=domain, f=family), length)
        j, outer = near.outer.enter(domain, "near")
        inner = type(self)(near.within(outer))
        if t.op == "sum":
            expansion = inner.expand(family[j], length)
            if expansion.summands and all(j not in inner.growths.term(s.growth).free for s in expansion.summands):
                return self._sum(t, j, inner, expansion, length)
        each = inner.value(family[j])
        values = {"J": domain, "f": function(j, each.sides[0].args[1]), "w": function(j, each.sides[1])}
        rule = rules.limit_sum if t.op == "sum" else rules.limit_product
        limit = applied(rule, kernel.generalise(each, j, domain), F=upward, **values)
        return self._by_continuity(t, {t: Deferred(None, limit)}, limit.sides[1])

    def _partial_sum(self, t: Term) -> Expanded:
        near, (first, last), summand = self.near, t.args[0].args, t.args[1]
        series = near.prover.evaluated(near.outer, Integral(From(first), summand))
        if (total := series.sides[1]).partial:
            raise Refused(lambda: f"no value is found for {series.sides[0]}")
        positive, reciprocal = self.positive(last), self.value(1 / last)
        if reciprocal.sides[1] is not ZERO:
            raise Refused(lambda: f"{last} does not tend to ∞")
        sums = applied(rules.partial_sums, series, a=first, f=summand, b=total)
        return self._by_continuity(
            t, {t: Deferred(None, self.growths.composed(sums, last, reciprocal, positive))}, total
        )

    def _sum(self, t: Term, j: Term, inner: Expanding, expansion: Expanded, length: int) -> Expanded:
        """Term by term, when each summand has the same growths."""
        domain, last = t.args[0], expansion.summands[-1].growth
        error = expansion.error or self.growths.times(last, self.growths.power(as_growth(0), term(-length)))
        scale, polynomial, any_terms = self.growths.term(error), self.written(expansion.known), fresh("f", 1)

        def total(family: Term) -> Term:
            return make("sum", domain, function(j, (family[j] - polynomial) / scale))

        def vanishes() -> Theorem:
            gap = (W - polynomial) / scale
            rest = [summand._replace(growth=CONSTANT) for summand in expansion.summands[len(expansion.known) :]]
            left = substitute(gap, {W: self.written(expansion.summands, in_variables=True)})
            identity = inner.identity(left, self.written(rest, in_variables=True), rest)
            step = kernel.instantiate(
                kernel.replace(gap, [kernel.assume(Eq(W, V))]),
                dict(zip((W, V), expansion.equation().sides, strict=True)),
            )
            each = chained(
                inner.near.same_limit(chained(cut(step, [expansion.equation()]), identity)), inner.to_zero(rest)
            )
            values = {"J": domain, "f": function(j, each.sides[0].args[1]), "w": function(j, ZERO)}
            limit = applied(rules.limit_sum, kernel.generalise(each, j, domain), F=upward, **values)
            return chained(limit, applied(rules.sum_of_zeros, J=domain))

        parts = [
            self.times([self._constant(make("sum", domain, function(j, c))), self.plain(Summand(ONE, growth))], 1)
            for c, growth, _ in expansion.known
        ]
        result = self.plus([*parts, self.small(total(t.args[1]), vanishes, error)], length)

        def same() -> Theorem:
            right = make(
                "add", *(p.term for p in parts), total(any_terms) if scale is ONE else scale * total(any_terms)
            )
            return kernel.instantiate(self.growths.scope.algebra(Sum(domain, any_terms), right), {any_terms: t.args[1]})

        return result.of(t, same)
