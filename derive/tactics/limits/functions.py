"""The expansions of the other functions: by Taylor's theorem inside their domains, and by a rule at each end."""

from __future__ import annotations

from functools import cache, partial

from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.notation import (
    Abs,
    Eq,
    Gamma,
    Ne,
    Toward,
    exp,
    log,
    upward,
)
from derive.kernel.terms import Refused, Term, function, make, rebuild, subterms, transform
from derive.kernel.theorem import Theorem
from derive.proof.closing import equal
from derive.proof.scope import Scope
from derive.proposers.proofs import Deferred, chained, cut
from derive.tactics.limits.constants import ZERO
from derive.tactics.limits.edges import EDGES
from derive.tactics.limits.elementary import Elementary
from derive.tactics.limits.expanding import A, V, W
from derive.tactics.limits.expansions import Expanded
from derive.tactics.limits.growth import CONSTANT, as_growth
from derive.tactics.nearby.continuity import Continuity
from derive.tactics.nearby.steps import applied, met, restored, shown

_WITH_ERROR = kernel.polynomial(W, V + A * ((W + -1 * V) / A), (), [kernel.assume(Ne(A, 0))])


class Functions(Elementary):
    def _abs(self, t: Term, length: int) -> Expanded:
        (u,) = t.args
        if not (expansion := self.leading(u)).summands:
            return self._through(kernel.congruent(t, 0, expansion.equation()), length)
        if not (sign := self.sign(u)):
            raise Refused(lambda: f"the sign of {u} is not known")
        rule = rules.abs_of_nonnegative if sign > 0 else rules.abs_of_nonpositive
        return self._through(met(self.near.prover, self.near.scope, rule, x=u), length)

    def _cases(self, t: Term, length: int) -> Expanded:
        if (step := self.near.decided(t)).sides[1] is t:
            self.near.questions += [t.args[0]] if t.op == "cases" and self.near.x not in t.args[0].free else []
            raise Refused(lambda: f"it is not known which case of {t} holds eventually")
        return self._through(step, length)

    def _function(self, t: Term, length: int) -> Expanded:
        near, (*parameters, u) = self.near, t.args
        if any(near.x in parameter.free for parameter in parameters):
            parts = {part: self._decisive(part) for part in t.args}
            if not all(map(self._is_bounded, parts.values())):
                raise Refused(lambda: f"no expansion is known for {t}")
            value = rebuild(t, [self.constant_term(parts[part]) for part in t.args])
            return self._by_continuity(t, {part: Deferred(partial(self.limit, e)) for part, e in parts.items()}, value)
        if edge := self._at_edge(t, u, length):
            return edge
        expansion = self._decisive(u, length)
        if not self._is_bounded(expansion):
            if t.op in ("sin", "cos"):
                return self._bounded(t, applied(rules.sin_bounded if t.op == "sin" else rules.cos_bounded, x=u))
            if t.op != "gamma":
                raise Refused(lambda: f"no expansion is known for {t}")
            self.positive(u)
            return self._through(near.scope.algebra(t, exp(log(t))), length)
        point = self.constant_term(expansion)
        if t.op == "gamma" and point is ZERO:
            step = applied(rules.gamma_step, self.positive(u), x=u)
            return self._through(near.scope.algebra(t, Gamma(u + 1) / u, [step]), length)
        if t.op == "polygamma" and point is ZERO:
            self.positive(u)
            step = met(near.prover, near.scope, rules.polygamma_step, n=parameters[0], x=u)
            shifted, pole = step.sides[0], step.sides[1].args[1]
            return self._through(kernel.linear(Eq(t, shifted - pole), [(step, -1)]), length)
        w = self.plain(*expansion.summands[point is not ZERO :])
        f = function(V, make(t.op, *parameters, point + V))
        degree = length - bool(self._constant(f[0]).summands)
        result = self._series(f, w, degree, length)
        return result.of(t, lambda: kernel.congruent(t, len(parameters), self._regrouped(expansion, point + W, w)))

    def _of_matrices(self, t: Term) -> Expanded:
        """By continuity, if x is in just one number that multiplies matrices."""
        near = self.near
        factors = {part.args[0] for part in subterms(t) if part.op == "scale" and near.x in part.args[0].free}
        general = transform(t, lambda part: V if part in factors else part)
        if len(factors) != 1 or near.x in general.free or (c := factors.pop()).loose:
            raise Refused(lambda: f"no expansion is known for {t}")
        inner, h = self.value(c), function(V, general)
        continuous = Continuity(near.prover, near.outer, Toward(inner.sides[1]), V).differentiable(inner.sides[1], h)
        limit = applied(rules.limit_composed, inner, continuous, F=upward, f=function(near.x, c), h=h, a=inner.sides[1])
        limit = chained(limit, restored(near.outer, limit.sides[1]))
        return self._by_continuity(t, {t: Deferred(None, limit)}, limit.sides[1])

    def _at_edge(self, t: Term, u: Term, length: int) -> Expanded | None:
        """By a rule for the function where its argument u tends to an end of its domain."""
        near = self.near
        for edge in EDGES.get(t.op, ()):
            expansion = self._decisive(u)
            bounded = self._is_bounded(expansion)
            if bounded != (edge.point is not None) or (bounded and self.constant_term(expansion) is not edge.point):
                continue
            if (rule := edge.fitted(near, t)) is None:
                continue
            distance = edge.distance(u)
            if not self.leading(distance).summands:
                return self._through(kernel.congruent(t, len(t.args) - 1, self.leading(u).equation()), length)
            if self.sign(distance) == 1 and edge.rule is rules.stirling:
                large, shift = self._shifted(u)
                return self._by_edge(t, kernel.instantiate(rule, {A: shift}), large, length)
            if self.sign(distance) == 1:
                return self._by_edge(t, rule, edge.large(u), length)
        return None

    def _shifted(self, u: Term) -> tuple[Term, Term]:
        """u as a single term and a constant, if it is one; else as itself and 0."""
        expansion = self.expand(u, 3)
        first, *others = expansion.summands
        if expansion.error is None and [summand.growth for summand in others] == [CONSTANT]:
            return self.written([first]), others[0].coefficient
        return u, ZERO

    def _by_edge(self, t: Term, rule: Theorem, large: Term, length: int) -> Expanded:
        near = self.near
        positive, quotient = self.positive(large), rule.sides[0].args[1][large]
        (value, (_, approximation)), error = (
            (quotient.args[0].args[0], quotient.args[0].args[1].args),
            quotient.args[1].args[0],
        )
        if quotient not in self._settled:
            reciprocal = self._decisive(1 / large)
            self._settled[quotient] = self.small(
                quotient, lambda: self.growths.composed(rule, large, self.limit(reciprocal), positive)
            )
        same = kernel.reflexive(t) if value is t else equal(near.scope, t, value)
        parts = {W: value, V: approximation, A: error}
        split = cut(kernel.instantiate(_WITH_ERROR, parts), [shown(near.prover, near.scope, Ne(error, 0))])
        return self._through(chained(same, split), length)

    def _bounded(self, t: Term, bound: Theorem) -> Expanded:
        """What is at most 1 in size is small beside log log x, which is small beside everything else in use."""
        near, slow = self.near, as_growth(2)
        level = self.growths.term(slow)

        def vanishes() -> Theorem:
            small = self.growths.same_limit(1 / level, self.growths.vanishes(self.growths.over(CONSTANT, slow)))
            scaled = cut(
                kernel.instantiate(_scaled_bound(), {W: t, V: level}), [bound, self.growths.scope.logic(level > 0)]
            )
            f, h = function(near.x, t / level), function(near.x, 1 / level)
            return applied(rules.limit_squeezed, small, near.eventually(scaled), F=upward, f=f, h=h)

        def same() -> Theorem:
            return kernel.instantiate(self.growths.scope.algebra(W, level * (W / level)), {W: t})

        return self.small(t / level, vanishes, slow).of(t, same)


@cache
def _scaled_bound() -> Theorem:
    """|w/v| ≤ 1/v, if |w| ≤ 1 and v > 0."""
    scope = Scope().given(Abs(W) <= 1).given(V > 0)
    gap = (1 - Abs(W)) / V
    return scope.knowing(scope.logic(gap >= 0), scope.algebra(1 / V - Abs(W / V), gap)).logic(Abs(W / V) <= 1 / V)
