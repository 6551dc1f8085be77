"""Asymptotic expansions as x → ∞, and their sums and products. Each proves itself only if it is used."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import NamedTuple

from derive.kernel import theorem as kernel
from derive.kernel.terms import Term, fresh, make, substitute
from derive.kernel.theorem import Theorem
from derive.proposers.proofs import Deferred, chained
from derive.tactics.limits.constants import ONE, ZERO, Constants
from derive.tactics.limits.growth import CONSTANT, Growth, Growths
from derive.tactics.nearby.neighbourhood import Neighbourhood


@dataclass(frozen=True, eq=False)
class Null:
    """A function of x that tends to 0. Algebra sees only a variable in its place, and so stays small."""

    value: Term
    limit: Deferred
    variable: Term


def null(value: Term, limit: Callable[[], Theorem]) -> Null:
    return Null(value, Deferred(limit), fresh("ε"))


class Summand(NamedTuple):
    coefficient: Term
    growth: Growth
    nulls: tuple[Null, ...] = ()


@dataclass(frozen=True)
class Expanded:
    """`term` is the sum of its summands, the largest first. Only the last, the error, may have a null factor."""

    term: Term
    summands: tuple[Summand, ...]
    equation: Deferred

    @property
    def error(self) -> Growth | None:
        return self.summands[-1].growth if self.summands and self.summands[-1].nulls else None

    @property
    def known(self) -> tuple[Summand, ...]:
        return self.summands if self.error is None else self.summands[:-1]

    def of(self, t: Term, same: Callable[[], Theorem]) -> Expanded:
        """The expansion of `t`, which `same` proves equal to this one's term."""
        return replace(self, term=t, equation=Deferred(lambda: chained(same(), self.equation())))


class Arithmetic:
    def __init__(self, near: Neighbourhood) -> None:
        self.near, self.constants = near, Constants(near)
        self.growths = Growths(near, self.constants)

    def written(self, summands: Iterable[Summand], *, in_variables: bool = False) -> Term:
        def product(summand: Summand) -> Term:
            factors = [summand.coefficient, self.growths.term(summand.growth)]
            factors += [each.variable if in_variables else each.value for each in summand.nulls]
            return reduce(Term.__mul__, [factor for factor in factors if factor is not ONE] or [ONE])

        return reduce(Term.__add__, [product(summand) for summand in summands] or [ZERO])

    def plain(self, *summands: Summand) -> Expanded:
        t = self.written(summands)
        return Expanded(t, summands, Deferred(lambda: kernel.reflexive(t)))

    def small(self, value: Term, limit: Callable[[], Theorem], growth: Growth = CONSTANT) -> Expanded:
        return self.plain(Summand(ONE, growth, (null(value, limit),)))

    def identity(self, left: Term, right: Term, summands: Iterable[Summand]) -> Theorem:
        """An identity in the variables of some nulls, with their values put in."""
        values = {each.variable: each.value for summand in summands for each in summand.nulls}
        theorem = kernel.reflexive(left) if left is right else self.growths.scope.algebra(left, right)
        return kernel.instantiate(theorem, values) if values else theorem

    # Sums and products

    def plus(self, parts: Sequence[Expanded], length: int) -> Expanded:
        return self._combined("add", parts, [summand for part in parts for summand in part.summands], length)

    def times(self, parts: Sequence[Expanded], length: int) -> Expanded:
        def product(a: Summand, b: Summand) -> Summand:
            coefficient = self.constants.times(a.coefficient, b.coefficient)
            return Summand(coefficient, self.growths.times(a.growth, b.growth), a.nulls + b.nulls)

        one, other = parts
        return self._combined("mul", parts, [product(a, b) for a in one.summands for b in other.summands], length)

    def _combined(self, op: str, parts: Sequence[Expanded], summands: list[Summand], length: int) -> Expanded:
        """The sum or product of the parts, which multiplies out to the summands, cut to `length` and an error."""
        self.near.prover.keep_time()
        kept, error, dropped = self._largest(summands, length)
        rest = [Summand(c, self.growths.over(growth, error), nulls) for c, growth, nulls in dropped]
        remainder = [Summand(ONE, error, (null(self.written(rest), lambda: self.to_zero(rest)),))] if rest else []
        t = make(op, *(part.term for part in parts))

        def prove() -> Theorem:
            step = kernel.reflexive(t)
            for place, part in enumerate(parts):
                if part.equation().step != "reflexive":
                    step = chained(step, kernel.congruent(step.sides[1], place, part.equation()))
            left = make(op, *(self.written(part.summands, in_variables=True) for part in parts))
            right = self.written([*kept, *remainder], in_variables=True)
            if remainder:
                right = substitute(right, {remainder[0].nulls[0].variable: self.written(rest, in_variables=True)})
            inputs = [summand for part in parts for summand in part.summands]
            return chained(step, self.identity(left, right, inputs))

        return Expanded(t, (*kept, *remainder), Deferred(prove))

    def _largest(self, summands: list[Summand], length: int) -> tuple[list[Summand], Growth, list[Summand]]:
        """The leading summands, the growth of the error, and the summands that the error takes in."""
        groups: dict[Growth, list[Term]] = {}
        for summand in summands:
            if not summand.nulls:
                groups.setdefault(summand.growth, []).append(summand.coefficient)
        totals = (Summand(self.constants.plus(*coefficients), growth) for growth, coefficients in groups.items())
        exact = {summand.growth: summand for summand in totals if summand.coefficient is not ZERO}
        inexact, kept, top = [summand for summand in summands if summand.nulls], list[Summand](), CONSTANT
        while (exact or inexact) and len(kept) < length:
            candidates = list(dict.fromkeys([*exact, *(summand.growth for summand in inexact)]))
            if isinstance(greatest := self._greatest(candidates), Term):
                refusal = self.constants.ask(greatest)
                if kept:
                    break
                raise refusal
            top = greatest
            kept += [exact.pop(top)] if top in exact else []
            if any(summand.growth == top for summand in inexact):
                break
        return kept, top, [*exact.values(), *inexact]

    def _greatest(self, candidates: list[Growth]) -> Growth | Term:
        """The fastest growth, or a constant whose unknown sign hides which that is."""
        growths, best = self.growths, candidates[0]
        for candidate in candidates[1:]:
            best = candidate if growths.trend(growths.over(candidate, best)) == 1 else best
        for candidate in candidates:
            if (trend := growths.trend(ratio := growths.over(candidate, best))) is None:
                return growths.obstacle(ratio)
            if trend > 0:
                return self._greatest([candidate, *(c for c in candidates if c not in (candidate, best))])
        return best

    # Limits

    def to_zero(self, summands: Sequence[Summand]) -> Theorem:
        return self._limit(summands, ZERO)

    def _limit(self, summands: Sequence[Summand], value: Term) -> Theorem:
        known = {each.value: each.limit() for summand in summands for each in summand.nulls}
        continuity = self.growths.continuity(*(summand.growth for summand in summands), known=known)
        limit = continuity.limit(self.written(summands))
        return limit if limit.sides[1] is value else chained(limit, self.near.outer.algebra(limit.sides[1], value))

    def constant_term(self, expansion: Expanded) -> Term:
        return next((summand.coefficient for summand in expansion.known if summand.growth == CONSTANT), ZERO)

    def limit(self, expansion: Expanded) -> Theorem:
        """The limit of an expansion in which nothing grows."""
        limit, same = self._limit(expansion.summands, self.constant_term(expansion)), expansion.equation()
        return limit if same.step == "reflexive" else chained(self.near.same_limit(same), limit)
