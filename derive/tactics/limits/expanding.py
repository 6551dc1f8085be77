"""What an expansion is asked for: its leading term, its limit and its sign, each to the length that it takes."""

from __future__ import annotations

from collections.abc import Callable

from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.notation import (
    Eq,
    Ne,
    upward,
    variable,
)
from derive.kernel.terms import Refused, Term, fresh, function, substitute
from derive.kernel.theorem import Theorem
from derive.proposers.proofs import Deferred, carried, chained
from derive.tactics.limits.constants import ONE, ZERO, assumed_totals, with_known_values
from derive.tactics.limits.expansions import Arithmetic, Expanded, Summand
from derive.tactics.limits.growth import CONSTANT, Growth
from derive.tactics.limits.taylor import Taylor
from derive.tactics.nearby.neighbourhood import Neighbourhood
from derive.tactics.nearby.steps import met, shown

LONGEST = 9  # terms of an expansion
A, V, W = variable("a"), fresh("v"), fresh("w")  # small identities are proved in these, and then instantiated
LESS_AND_PLUS = kernel.polynomial(W, V + (W - V))


class Expanding(Arithmetic):
    """Each subclass adds the expansions of some operations."""

    def __init__(self, near: Neighbourhood) -> None:
        super().__init__(near)
        self._expansions: dict[tuple[Term, int], Expanded] = {}
        self._settled: dict[Term, Expanded] = {}  # those that no greater length would improve
        self._taylor: dict[tuple[Term, int], Taylor] = {}  # by function and degree

    def _until(self, t: Term, length: int, enough: Callable[[Expanded], bool]) -> Expanded:
        for more in range(length, LONGEST + 1):
            if (expansion := self.expand(t, more)).error is None or enough(expansion):
                return expansion
        raise Refused(lambda: f"too much cancels in {t}")

    def leading(self, t: Term, length: int = 1) -> Expanded:
        """An expansion that is 0, or starts with a term which is not."""
        expansion = self._until(t, length, lambda found: bool(found.known))
        if expansion.known and not self.constants.is_nonzero(expansion.known[0].coefficient):
            raise self.constants.ask(expansion.known[0].coefficient)
        return expansion

    def _is_bounded(self, expansion: Expanded) -> bool:
        return all(self.growths.known_trend(summand.growth) <= 0 for summand in expansion.summands[:1])

    def _decisive(self, t: Term, length: int = 1) -> Expanded:
        """An expansion in which nothing grows, or whose first term does."""
        expansion = self._until(t, length, lambda found: bool(found.known) or self._is_bounded(found))
        return expansion if self._is_bounded(expansion) else self.leading(t, length)

    def value(self, t: Term) -> Theorem:
        if not self._is_bounded(expansion := self._decisive(t)):
            raise Refused(lambda: f"{t} grows without bound")
        return self.limit(expansion)

    def sign(self, t: Term) -> int:
        """The eventual sign of `t`, which the neighbourhood then knows; 0 if it is only known not to vanish."""
        near, expansion = self.near, self.leading(t)
        if not expansion.summands:
            near.add(Eq(t, 0), lambda: near.eventually(expansion.equation()))
            raise Refused(lambda: f"{t} is eventually 0")
        (c, growth, _), (w, same) = expansion.summands[0], self._relative(expansion)
        sign = self.constants.sign(c) or 0
        fact, lead = (Ne(t, 0), t > 0, t < 0)[sign], c * self.growths.term(growth)

        def prove() -> Theorem:
            there = {1: lead * (1 + W) > 0, -1: lead * (1 + W) < 0, 0: Ne(lead * (1 + W), 0)}[sign]
            known = kernel.instantiate(self.growths.scope.given(1 + W > 0).logic(there), {W: w.term})
            return near.eventually(carried(known, kernel.symmetric(same()), int(sign > 0)))

        near.add(fact, prove)
        if not sign:
            self.constants.ask(c)
        return sign

    def positive(self, t: Term) -> Theorem:
        if not self.near.scope.holds(t > 0) and self.near.x in t.free:
            self.sign(t)
        return shown(self.near.prover, self.near.scope, t > 0)

    def expand(self, t: Term, length: int) -> Expanded:
        """Up to `length` terms, or fewer if some cancel."""
        if t in self._settled:
            return self._settled[t]
        if (t, length) not in self._expansions:
            self._expansions[t, length] = found = self._expand(t, length)
            if found.error is None:
                self._settled[t] = found
        return self._expansions[t, length]

    def _through(self, equation: Theorem, length: int) -> Expanded:
        return self.expand(equation.sides[1], length).of(equation.sides[0], lambda: equation)

    def _constant(self, t: Term) -> Expanded:
        step = with_known_values(self.near.prover, self.near.outer, t)
        outer = self.near.outer
        using = assumed_totals(outer, step.sides[1])
        c = self.constants.factored(outer.facts.resolved(step.sides[1]), using)
        found = self.plain(*([] if c is ZERO else [Summand(c, CONSTANT)]))
        return found if c is t else found.of(t, lambda: chained(step, outer.algebra(step.sides[1], c, using)))

    def _rest(self, expansion: Expanded, start: int, c: Term, growth: Growth) -> Expanded:
        """The summands from `start` on, over c · growth."""
        inverse = self.constants.factored(c**-1) if c is not ONE else c
        scaled = [
            Summand(self.constants.times(a, inverse), self.growths.over(each, growth), nulls)
            for a, each, nulls in expansion.summands[start:]
        ]
        return self.plain(*scaled)

    def _regrouped(self, expansion: Expanded, form: Term, rest: Expanded) -> Theorem:
        """The term of an expansion = `form`, with the term of `rest` for w."""
        left = self.written(expansion.summands, in_variables=True)
        right = substitute(form, {W: self.written(rest.summands, in_variables=True)})
        return chained(expansion.equation(), self.identity(left, right, expansion.summands))

    def _relative(self, expansion: Expanded) -> tuple[Expanded, Deferred]:
        """w, which vanishes, and the proof that the term is its leading term times 1 + w, which is positive."""
        near, (c, growth, _) = self.near, expansion.summands[0]
        w = self._rest(expansion, 1, c, growth)

        def positive() -> Theorem:
            limit = self.growths.continuity(known={w.term: self.limit(w)}).limit(1 + w.term)
            f, a = function(near.x, 1 + w.term), limit.sides[1]
            return met(near.prover, near.outer, rules.eventually_positive, limit, F=upward, f=f, a=a)

        near.add(1 + w.term > 0, positive, quietly=True)
        return w, Deferred(lambda: self._regrouped(expansion, c * self.growths.term(growth) * (1 + W), w))

    def _by_continuity(self, t: Term, limits: dict[Term, Deferred], value: Term) -> Expanded:
        """`t` as its limit, and a function that vanishes."""
        gap = t + -1 * value

        def vanishes() -> Theorem:
            return self.growths.to_zero(gap, known={part: limit() for part, limit in limits.items()})

        result = self.plus([self._constant(value), self.small(gap, vanishes)], 1)
        return result.of(t, lambda: kernel.instantiate(LESS_AND_PLUS, {W: t, V: value}))

    def _expand(self, t: Term, length: int) -> Expanded:
        raise NotImplementedError
