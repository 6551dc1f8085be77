"""Orders of growth as x → ∞, such as xᵃ (log x)ᵇ exp(c x²): how they compare, and why the small ones vanish."""

from __future__ import annotations

from dataclasses import dataclass
from functools import reduce
from typing import TypeAlias

from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.notation import exp, log, upward
from derive.kernel.terms import Term, function, term
from derive.kernel.theorem import Theorem
from derive.order import order
from derive.proof.scope import Scope
from derive.proposers.proofs import axiom, chained
from derive.proposers.ratios import gathered
from derive.tactics.limits.constants import ONE, ZERO, Constants
from derive.tactics.nearby.continuity import Continuity
from derive.tactics.nearby.neighbourhood import Neighbourhood
from derive.tactics.nearby.steps import applied, met

Scale: TypeAlias = "int | Growth"  # it tends to ∞. The integer k stands for log … log x, with k logarithms.


@dataclass(frozen=True)
class Growth:
    """exp(Σ coefficient · scale), which is eventually positive."""

    exponent: frozenset[tuple[Scale, Term]] = frozenset()


CONSTANT = Growth()


def as_growth(scale: Scale) -> Growth:
    return Growth(frozenset({(scale + 1, ONE)})) if isinstance(scale, int) else scale


def as_scale(growth: Growth) -> Scale:
    (scale, coefficient), *others = growth.exponent
    return scale - 1 if not others and coefficient is ONE and isinstance(scale, int) and scale else growth


class Growths:
    def __init__(self, near: Neighbourhood, constants: Constants) -> None:
        self.near, self.constants = near, constants
        self._terms: dict[Growth, Term] = {}
        self._vanishing: dict[Growth, Theorem] = {}
        self._levels: dict[Term, None] = {}  # what makes each logarithm that is in use positive
        self._level(0)

    # Arithmetic

    def times(self, a: Growth, b: Growth) -> Growth:
        exponent = dict(a.exponent)
        for scale, coefficient in b.exponent:
            exponent[scale] = self.constants.plus(exponent[scale], coefficient) if scale in exponent else coefficient
        return Growth(frozenset(pair for pair in exponent.items() if pair[1] is not ZERO))

    def power(self, a: Growth, n: Term) -> Growth:
        pairs = ((scale, self.constants.times(c, n)) for scale, c in a.exponent)
        return Growth(frozenset(pair for pair in pairs if pair[1] is not ZERO))

    def over(self, a: Growth, b: Growth) -> Growth:
        return self.times(a, self.power(b, term(-1)))

    def _level(self, k: int) -> Term:
        """log … log x, which is then known to be positive."""
        near = self.near
        if not k:
            near.add(near.x > 0, lambda: applied(rules.eventually_large, c=0))
            return near.x
        inner = self._level(k - 1)
        if (large := inner - 1 > 0) not in self._levels:
            self._levels[large] = None
            near.add(large, lambda: self._above_one(k - 1))
        return log(inner)

    @property
    def scope(self) -> Scope:
        """All that a proof about growths may assume of x. Every other eventual fact may rest on such proofs."""
        return reduce(Scope.given, self._levels, self.near.outer.given(self.near.x > 0))

    def _above_one(self, k: int) -> Theorem:
        """That level k is eventually above 1, since it tends to ∞."""
        level, one = self._level(k), applied(rules.eventually_large, c=1)
        beyond = Neighbourhood(self.near.prover, Scope(), upward)
        beyond.add(beyond.x > 1, lambda: one)
        holds = beyond.eventually(beyond.scope.logic(beyond.x - 1 > 0))
        if not k:
            return holds
        reciprocal = self.same_limit(1 / level, self.vanishes(self.over(CONSTANT, as_growth(k))))
        premises = self.near.eventually(self.scope.logic(level > 0)), reciprocal, holds
        f, phi = function(self.near.x, level), holds.conclusion.args[1]
        return applied(rules.eventually_composed_upward, *premises, F=upward, f=f, phi=phi)

    def term(self, growth: Growth) -> Term:
        if growth not in self._terms:
            factors = [
                (self._level(scale - 1) if c is ONE else self._level(scale - 1) ** c)
                if isinstance(scale, int) and scale
                else exp(c * self.term(as_growth(scale)))
                for scale, c in growth.exponent
            ]
            self._terms[growth] = gathered("mul", factors)
        return self._terms[growth]

    def scales(self, growth: Growth) -> list[tuple[Scale, Term]]:
        return sorted(growth.exponent, key=lambda pair: order(self.term(as_growth(pair[0]))))

    # Comparison

    def _deciding(self, growth: Growth) -> tuple[Scale | None, Term]:
        """The largest scale and its coefficient; or None, and a constant whose unknown sign hides which that is."""
        (best, coefficient), *others = self.scales(growth)
        for scale, c in others:
            if isinstance(scale, int) and isinstance(best, int):
                larger = scale < best
            elif (sign := self.trend(ratio := self.over(as_growth(scale), as_growth(best)))) is None:
                return None, self.obstacle(ratio)
            else:
                larger = sign > 0
            best, coefficient = (scale, c) if larger else (best, coefficient)
        return best, coefficient

    def trend(self, growth: Growth) -> int | None:
        """1 if it tends to ∞, −1 if to 0, 0 if it is constant, and None if that depends on the parameters."""
        if growth == CONSTANT:
            return 0
        scale, coefficient = self._deciding(growth)
        return None if scale is None else self.constants.sign(coefficient)

    def obstacle(self, growth: Growth) -> Term:
        return self._deciding(growth)[1]

    def known_trend(self, growth: Growth) -> int:
        if (sign := self.trend(growth)) is None:
            raise self.constants.ask(self.obstacle(growth))
        return sign

    # Proofs

    def vanishes(self, growth: Growth) -> Theorem:
        """That a growth whose trend is −1 tends to 0."""
        if growth not in self._vanishing:
            limit = self._by_rule(growth) or self._by_largest_scale(growth)
            self._vanishing[growth] = self.same_limit(self.term(growth), limit)
        return self._vanishing[growth]

    def same_limit(self, t: Term, limit: Theorem) -> Theorem:
        """The limit of `t`, from that of something which algebra makes equal to it."""
        other = limit.sides[0].args[1][self.near.x]
        return limit if other is t else chained(self.near.same_limit(self.scope.algebra(t, other)), limit)

    def composed(self, outer: Theorem, inner: Term, reciprocal: Theorem, positive: Theorem | None = None) -> Theorem:
        """A limit at ∞, with `inner` for its variable. `reciprocal` shows that 1/inner vanishes."""
        near, (limit, value) = self.near, outer.sides
        premises = near.eventually(positive or self.scope.logic(inner > 0)), reciprocal, outer
        f = function(near.x, inner)
        return applied(rules.limit_composed_upward, *premises, F=upward, f=f, h=limit.args[1], b=value)

    def _at_scale(self, rule: rules.Rule, scale: Scale) -> Theorem:
        growth = as_growth(scale)
        if scale == 0:
            return axiom(rule)
        reciprocal = self.same_limit(1 / self.term(growth), self.vanishes(self.over(CONSTANT, growth)))
        return self.composed(axiom(rule), self.term(growth), reciprocal)

    def _by_rule(self, growth: Growth) -> Theorem | None:
        """For 1/x, 1/log x and log x/x, with any number of further logarithms inside."""
        levels = sorted(((s, c) for s, c in growth.exponent if isinstance(s, int) and s), key=lambda pair: pair[0])
        if len(levels) != len(growth.exponent) or levels[0][1] is not term(-1):
            return None
        k = levels[0][0] - 1
        if len(levels) == 1:
            return self._at_scale(rules.log_grows, k - 1) if k else axiom(rules.reciprocal_vanishes)
        if len(levels) > 2 or levels[1][1] is not ONE:
            return None
        if levels[1][0] == k + 2:
            return self._at_scale(rules.log_grows_slowly, k)
        first = self.over(as_growth(k + 1), as_growth(k))
        second = self.over(growth, first)
        return self.to_zero(self.term(first) * self.term(second), first, second)

    def continuity(self, *small: Growth, known: dict[Term, Theorem] | None = None) -> Continuity:
        limits = {self.term(growth): self.vanishes(growth) for growth in small if growth != CONSTANT}
        return Continuity(self.near.prover, self.near.outer, upward, self.near.x, limits | (known or {}))

    def to_zero(self, t: Term, *small: Growth, known: dict[Term, Theorem] | None = None) -> Theorem:
        limit = self.continuity(*small, known=known).limit(t)
        return chained(limit, self.near.outer.algebra(limit.sides[1], ZERO))

    def _by_largest_scale(self, growth: Growth) -> Theorem:
        """The growth is exp(−s u), where the scale s tends to ∞ and u has a positive limit."""
        near, (largest, _) = self.near, self._deciding(growth)
        assert largest is not None
        s, ratios = as_growth(largest), {}
        for scale, c in self.scales(growth):
            ratios[self.over(as_growth(scale), s)] = c
        u, inverse = -gathered("add", [c * self.term(ratio) for ratio, c in ratios.items()]), self.over(CONSTANT, s)
        limit = self.continuity(*ratios).limit(u)
        limit = chained(limit, near.outer.algebra(limit.sides[1], -ratios[CONSTANT]))
        f, a = function(near.x, u), limit.sides[1]
        positive = met(near.prover, near.outer, rules.eventually_positive, limit, F=upward, f=f, a=a)
        near.add(u > 0, lambda: positive, quietly=True)
        large, reciprocal = self.term(s) * u, self.to_zero(self.term(inverse) / u, inverse, known={u: limit})
        scope = self.scope.given(u > 0)
        reciprocal = chained(near.same_limit(scope.algebra(1 / large, self.term(inverse) / u)), reciprocal)
        is_positive = kernel.sign(large > 0, [scope.logic(self.term(s) > 0), kernel.assume(u > 0)])
        return self.composed(axiom(rules.exp_vanishes), large, reciprocal, is_positive)
