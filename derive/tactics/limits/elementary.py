"""The expansions of powers, exp and log: each takes out the leading term, and leaves a Taylor series."""

from __future__ import annotations

from functools import reduce

from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.notation import (
    Integer,
    exp,
    log,
    upward,
)
from derive.kernel.terms import Refused, Term, function, make, rebuild, substitute
from derive.kernel.theorem import Theorem
from derive.proof.scope import Scope
from derive.proposers.proofs import Deferred, chained
from derive.tactics.limits.constants import ONE, ZERO
from derive.tactics.limits.expanding import LONGEST, A, Expanding, V, W
from derive.tactics.limits.expansions import Expanded, Summand
from derive.tactics.limits.growth import CONSTANT, Growth, as_growth, as_scale
from derive.tactics.limits.taylor import Taylor, taylor
from derive.tactics.nearby.steps import applied

_HIGHEST_DEGREE, _MOST_FACTORS = 6, 4
_EXP, _LOG, _POWER = (function(V, t) for t in (exp(V), log(1 + V), (1 + V) ** A))
_ELEMENTARY: dict[tuple[Term, int], Taylor] = {}  # these assume nothing, so every proof shares them


class Elementary(Expanding):
    def _by_law(self, t: Term, inside: Theorem, w: Expanded, left: Term, right: Term) -> Theorem:
        """t = `right`, given that its first argument is `left`. Both are in terms of w."""
        law = self.growths.scope.given(1 + W > 0) if t.op != "exp" else self.growths.scope
        identity = law.algebra(rebuild(t, [left, *t.args[1:]]), right)
        return chained(kernel.congruent(t, 0, inside), kernel.instantiate(identity, {W: w.term}))

    def _power(self, t: Term, length: int) -> Expanded:
        near, (base, a) = self.near, t.args
        if near.x in a.free:
            return self._varying_power(t, length)
        if a.op == "num" and a.data.denominator == 1 and 0 <= a.data <= _MOST_FACTORS:
            product = reduce(Term.__mul__, [W] * int(a.data) or [ONE])
            return self._through(kernel.instantiate(Scope().algebra(W**a, product), {W: base}), length)
        if not (expansion := self.leading(base, length)).summands:
            return self._through(kernel.congruent(t, 0, expansion.equation()), length)
        (c, growth, _), (w, same) = expansion.summands[0], self._relative(expansion)
        if not near.outer.holds(Integer(a)) and self.constants.sign(c) != 1:
            raise self.constants.ask(c)
        exponent = self.constants.factored(near.outer.facts.resolved(a))
        lead = self.plain(Summand(self.constants.factored(c**exponent), self.growths.power(growth, exponent)))
        result = self.times([lead, self._series(_POWER, w, length - 1, length, a)], length)
        left = c * self.growths.term(growth) * (1 + W)
        return result.of(t, lambda: self._by_law(t, same(), w, left, lead.term * (1 + W) ** a))

    def _varying_power(self, t: Term, length: int) -> Expanded:
        base, a = t.args
        if not (expansion := self.leading(base)).summands:
            zero = applied(rules.power_of_zero, self.positive(a), a=a)
            return self._through(chained(kernel.congruent(t, 0, expansion.equation()), zero), length)
        if self.constants.sign(expansion.summands[0].coefficient) is None:
            raise self.constants.ask(expansion.summands[0].coefficient)
        return self._through(applied(rules.power_as_exp, self.positive(base), x=base, a=a), length)

    def _exp(self, t: Term, length: int) -> Expanded:
        def is_enough(found: Expanded) -> bool:
            return self.growths.known_trend(found.summands[-1].growth) <= 0

        expansion = self._until(t.args[0], 1, is_enough)
        large = [summand for summand in expansion.known if self.growths.known_trend(summand.growth) >= 0]
        if length > 1 and expansion.error is not None:
            expansion = self._until(t.args[0], min(len(large) + length - 1, LONGEST), is_enough)
        exponent = frozenset((as_scale(growth), c) for c, growth, _ in large if growth != CONSTANT)
        factor = self.constants.factored(exp(self.constant_term(expansion)))
        lead, w = self.plain(Summand(factor, Growth(exponent))), self.plain(*expansion.summands[len(large) :])
        result, left = self.times([lead, self._series(_EXP, w, length - 1, length)], length), self.written(large) + W
        return result.of(t, lambda: self._by_law(t, self._regrouped(expansion, left, w), w, left, lead.term * exp(W)))

    def _log(self, t: Term, length: int) -> Expanded:
        (u,) = t.args
        expansion = self.leading(u, length)
        if not expansion.summands:
            raise Refused(lambda: f"{u} is eventually 0")
        if expansion.summands[0][:2] == (ONE, CONSTANT):
            expansion = self.leading(u, min(length + 1, LONGEST))
        (c, growth, _), (w, same) = expansion.summands[0], self._relative(expansion)
        if self.constants.sign(c) != 1:
            raise self.constants.ask(c)
        parts = [self.plain(Summand(a, as_growth(scale))) for scale, a in self.growths.scales(growth)]
        parts.append(self._constant(log(c)))
        degree = length - sum(len(part.summands) for part in parts)
        result = self.plus([*parts, self._series(_LOG, w, degree, length)], length)
        left, right = c * self.growths.term(growth) * (1 + W), make("add", *(p.term for p in parts), log(1 + W))
        return result.of(t, lambda: self._by_law(t, same(), w, left, right))

    def _series(self, f: Term, w: Expanded, degree: int, length: int, a: Term = A) -> Expanded:
        """f(w) for a w that vanishes, by Taylor's theorem. The family f may have a parameter."""
        near, t = self.near, substitute(f, {A: a})[w.term] if f is _POWER else f[w.term]
        if not w.summands:
            return self._constant(t)
        if degree < 1 or (not w.known and w.error == CONSTANT):
            return self._by_continuity(
                t, {w.term: Deferred(lambda: self.limit(w))}, substitute(f, {A: a})[0] if f is _POWER else f[0]
            )
        key, elementary = (f, min(degree, _HIGHEST_DEGREE) if w.known else 1), f in (_EXP, _LOG, _POWER)
        found = _ELEMENTARY if elementary else self._taylor
        if key not in found:
            found[key] = taylor(near.prover, Scope() if elementary else near.outer, *key)
        series = found[key].at({A: a}) if f is _POWER else found[key]
        remainder = series.continuous.sides[0].args[1]

        def vanishes() -> Theorem:
            values = {"F": upward, "f": function(near.x, w.term), "h": remainder, "a": ZERO}
            return chained(applied(rules.limit_composed, self.limit(w), series.continuous, **values), series.at_zero)

        *lower, last = series.coefficients
        result = self.plus([self._constant(last), self.small(remainder[w.term], vanishes)], length)
        for c in reversed(lower):
            result = self.plus([self._constant(c), self.times([w, result], length)], length)
        return result.of(t, lambda: kernel.instantiate(series.equation, {series.v: w.term}))
