"""Asymptotic expansions as t falls to 0, with remainders that are bounded on a whole neighbourhood.

They give limits, bound the ends of integrals and the remainders of series, and show divergence.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cmp_to_key
from typing import NamedTuple

from flint import arb, fmpq

from proofs_check.evaluation import jets
from proofs_check.evaluation.functions import FUNCTIONS, apply
from proofs_check.evaluation.functions.records import fixed
from proofs_check.evaluation.monomials import (
    LOG,
    LOG_LOG,
    NOTHING,
    ONE,
    UP_TO_ONE,
    Monomial,
    NearZero,
    Terms,
    Unbounded,
    leading_sign,
    raised,
)
from proofs_check.evaluation.scalars import (
    EXACT,
    Constant,
    Divergent,
    Number,
    Undefined,
    Unknown,
    Varying,
    as_ball,
    exp,
    floor,
    is_positive,
    is_whole,
    is_zero,
    log,
    power,
    rank,
    tidy,
)

_MOST_GROUPS = 12


class ExpGroup(NamedTuple):
    """exp(exponent) · factor, where each monomial of the exponent grows."""

    exponent: Terms
    factor: Terms


class Asymptotic(Varying):
    """A sum of groups, on the neighbourhood `near`."""

    __slots__ = ("groups", "near")
    rank = 2

    def __init__(self, near: NearZero, groups: list[ExpGroup]) -> None:
        self.near, self.groups = near, groups

    # What the records of functions ask

    @property
    def order(self) -> int:
        return self.near.order

    def within(self, ball: arb) -> Asymptotic:
        """Some function that stays in the ball."""
        return Asymptotic(self.near, [ExpGroup(NOTHING, Terms([(ONE, ball)], True))])

    def like(self, x: Number) -> Asymptotic:
        """A number that is computed from this one, and may have come out constant, as an expansion."""
        return Asymptotic(self.near, self._groups(x))

    def range(self) -> arb:
        ranges = [c * self.near.exponential_range(e, m) for e, factor in self.groups for m, c in factor.items]
        return arb(sum(ranges))

    def is_bounded(self) -> bool:
        return all(self.growth(group) <= 0 for group in self.groups)

    def tends(self) -> Constant:
        """The limit as t falls to 0. Raises `Unbounded` if the function grows."""
        if not self.is_bounded():
            raise Unbounded
        return self.constant()

    def is_whole(self) -> bool:
        """Whether it is a polynomial with whole coefficients in the whole number 1/t."""
        (exponent, factor), *others = self.groups
        polynomial = self.near.discrete and not (others or exponent.items or factor.rough)
        return polynomial and all(
            is_whole(c) and is_whole(m[0]) and m[0] <= 0 and m[1:] == (0, 0) for m, c in factor.items
        )

    def constant(self) -> Constant:
        return sum(c for e, factor in self.groups if not e.items for m, c in factor.items if m == ONE)

    def growth(self, group: ExpGroup) -> int:
        """1, 0 or −1, as the group's first monomial grows, is constant or vanishes."""
        m = group.factor.items[0][0]
        return leading_sign(self.near.log_size(group.exponent, m)) or (m[2] < 0) - (m[2] > 0)

    # Arithmetic

    def _of(self, groups: list[ExpGroup]) -> Asymptotic | Constant:
        """The sum of the groups, as a plain number if it is constant."""
        merged: list[ExpGroup] = []
        for group in groups:
            for place, known in enumerate(merged):
                if known.exponent.same(group.exponent):
                    merged[place] = ExpGroup(known.exponent, self.near.add(known.factor, group.factor))
                    break
            else:
                merged.append(group)
        merged = [group for group in merged if group.factor.items]
        if len(merged) > min(self.order + 2, _MOST_GROUPS):
            merged = self._fewer(merged)
        if len(merged) == 1 and not merged[0].exponent.items and not merged[0].factor.rough:
            (m, c), *others = merged[0].factor.items
            if m == ONE and not others:
                return c
        return Asymptotic(self.near, merged) if merged else 0

    def _fewer(self, groups: list[ExpGroup]) -> list[ExpGroup]:
        """The smallest groups, each put into the remainder of the next, as far as they can be compared."""
        with suppress(Unknown):
            groups = sorted(groups, key=cmp_to_key(self._larger), reverse=True)
            while len(groups) > self.order + 2:
                *rest, (exponent, factor), small = groups
                last = factor.items[-1][0]
                ratio = Asymptotic(self.near, [self._times(small, _inverse(exponent, last))]).range()
                groups = [*rest, ExpGroup(exponent, self.near.add(factor, Terms([(last, ratio)], True)))]
        if len(groups) > 4 * _MOST_GROUPS:
            raise Unknown("an expansion has too many terms")
        return groups

    def _larger(self, f: ExpGroup, g: ExpGroup) -> int:
        first = ExpGroup(f.exponent, Terms(f.factor.items[:1]))
        return self.growth(self._times(first, _inverse(g.exponent, g.factor.items[0][0])))

    def _times(self, f: ExpGroup, g: ExpGroup) -> ExpGroup:
        return ExpGroup(self.near.add(f.exponent, g.exponent), self.near.multiply(f.factor, g.factor))

    def _groups(self, other: Number) -> list[ExpGroup]:
        if type(other) is Asymptotic and other.near is self.near:
            return other.groups
        if isinstance(other, Varying):
            raise Unknown("an expansion depends on a second variable")
        return [] if is_zero(other) else [ExpGroup(NOTHING, Terms([(ONE, other)]))]

    def __add__(self, other: Number) -> Number:
        return other + self if rank(other) > self.rank else self._of(self.groups + self._groups(other))

    def __mul__(self, other: Number) -> Number:
        if not isinstance(other, Varying):
            return (
                0 if is_zero(other) else Asymptotic(self.near, [ExpGroup(e, f.scaled(other)) for e, f in self.groups])
            )
        if other.rank > self.rank:
            return other * self
        return self._of([self._times(f, g) for f in self.groups for g in self._groups(other)])

    def leading(self) -> ExpGroup:
        """The group whose first term outgrows all else."""
        return max(self.groups, key=cmp_to_key(self._strictly_larger))

    def _strictly_larger(self, f: ExpGroup, g: ExpGroup) -> int:
        if not (larger := self._larger(f, g)):
            raise Unknown("two terms may cancel")
        return larger

    def _factored(self) -> tuple[Terms, Monomial, Asymptotic | Constant, Asymptotic | Constant]:
        """The e, m, c, s in exp(e) · m · c · (1 + s), where s > −1 vanishes, and c is constant or stays in a ball."""
        largest = self.leading()
        exponent, ((m, c), *others), rough = largest.exponent, *largest.factor
        leading_sign(largest.factor)
        varies = rough and not others
        inverse = ExpGroup(exponent.scaled(-1), Terms([(raised(m, -1), power(c, -1))], varies))
        rest = [self._times(group, inverse) for group in self.groups if group is not largest]
        rest += [ExpGroup(NOTHING, self.near.multiply(Terms(others, rough), inverse.factor))] if others else []
        small = self._of(rest)
        if isinstance(small, Asymptotic) and not small.range() > -1:
            raise Unbounded
        return exponent, m, self.within(arb(c)) if varies else c, small

    def compared(self) -> int:
        self._factored()
        return leading_sign(self.leading().factor)

    # Functions

    def apply(self, name: str, *arguments: Number) -> Number:
        if name == "pow":
            return self._power(arguments[1])
        if name == "rate":
            if self.compared() < 0:
                raise Divergent if arguments[1] else Unknown("a number that must be positive is negative")
            return self
        if name in _ELEMENTARY:
            return _ELEMENTARY[name](self)
        if not all(type(a) is Asymptotic and a.near is self.near for a in arguments if rank(a)):
            raise Unknown("an expansion depends on a second variable")
        if any(map(rank, arguments[:-1])):  # a parameter varies, so only the range of the values is found
            with suppress(Unknown, Undefined):
                ranges = [a.range() if type(a) is Asymptotic else a for a in arguments]
                return self.within(as_ball(apply(name, *ranges)))
        special = FUNCTIONS[name].asymptotic
        if special and (found := special(*arguments)) is not None:
            return found
        parameters = fixed(*arguments[:-1])
        return self.taylor(lambda at, count: jets.coefficients(lambda u: apply(name, *parameters, u), at, count))

    def taylor(self, coefficients: Callable[[Constant, int], Sequence[Number]]) -> Number:
        """A function of this bounded number, from `coefficients(at, count)`, with Lagrange's remainder."""
        if any(not e.items and f.rough and f.items[-1][0] == ONE for e, f in self.groups):
            return self.within(as_ball(coefficients(self.range(), 1)[0]))
        centre = self.tends()
        others = [ExpGroup(e, Terms([i for i in f.items if e.items or i[0] != ONE], f.rough)) for e, f in self.groups]
        small = self.like(self._of(others))
        result: Number = self.within(as_ball(coefficients(centre + UP_TO_ONE * small.range(), self.order + 1)[-1]))
        for c in reversed(coefficients(centre, self.order)):
            result = result * small + c
        return result

    def _of_constant(self, function: Callable[[Constant], Constant], c: Asymptotic | Constant) -> Number:
        return self.within(arb(function(c.range()))) if isinstance(c, Asymptotic) else function(c)

    def _power(self, exponent: Number) -> Number:
        if type(exponent) is int and 1 < exponent <= 8:
            return self * power(self, exponent - 1)
        if isinstance(exponent, Varying):
            raise Unknown("an expansion depends on a second variable")
        try:
            e, m, c, small = self._factored()
        except Unknown:
            if not (type(n := tidy(exponent)) is int and 0 < n < 200):
                raise
            half = power(self, n // 2)
            return half * half * power(self, n % 2)
        factor = self._of_constant(lambda x: power(x, exponent), c)
        if isinstance(exponent, EXACT):
            size = ExpGroup(e.scaled(exponent), Terms([(raised(m, exponent), 1)]))
        elif m[2]:
            raise Unbounded
        else:
            size = ExpGroup(self.near.log_size(e, m).scaled(exponent), Terms([(ONE, 1)]))

        def binomial(at: Constant, count: int) -> list[Constant]:
            found, inverse = [power(1 + at, exponent)], power(1 + at, -1)
            for n in range(1, count):
                found.append(found[-1] * (exponent - n + 1) * inverse * fmpq(1, n))
            return found

        return self._of([size]) * factor * (small.taylor(binomial) if isinstance(small, Asymptotic) else 1)

    def _log(self) -> Number:
        e, m, c, small = self._factored()
        if m[2]:
            raise Unbounded

        def mercator(at: Constant, count: int) -> list[Constant]:
            return [log(1 + at), *(power(-1 - at, -n) * fmpq(-1, n) for n in range(1, count))]

        size = self._of([ExpGroup(NOTHING, self.near.log_size(e, m))])
        return self._of_constant(log, c) + size + (small.taylor(mercator) if isinstance(small, Asymptotic) else 0)

    def _abs(self) -> Number:
        with suppress(Unknown):
            return self * self.compared()
        sizes = [
            ExpGroup(e, Terms([(m, UP_TO_ONE * arb(c).abs_upper())], True)) for e, f in self.groups for m, c in f.items
        ]
        return self._of(sizes)

    def _exp(self) -> Number:
        exponential = [group for group in self.groups if group.exponent.items]
        if any(self.growth(group) > 0 for group in exponential):
            return self._doubly_exponential()
        plain = next((group.factor for group in self.groups if not group.exponent.items), NOTHING)
        growing = [item for item in plain.items if item[0] < ONE]
        rough = plain.rough and len(growing) == len(plain.items)
        powers = {m: c for m, c in growing[: -1 if rough else None] if m in (LOG, LOG_LOG) and isinstance(c, EXACT)}
        exponent = Terms([item for item in growing if item[0] not in (LOG, LOG_LOG) or item[0] not in powers], rough)
        size = ExpGroup(exponent, Terms([((tidy(-powers.get(LOG, 0)), tidy(-powers.get(LOG_LOG, 0)), 0), 1)]))
        rest = self._of(
            [*exponential, ExpGroup(NOTHING, Terms(plain.items[len(growing) :], plain.rough and not rough))]
        )
        return self._of([size]) * (rest.taylor(_exponential_series) if isinstance(rest, Asymptotic) else exp(rest))

    def _doubly_exponential(self) -> Number:
        """exp of what falls to −∞ exponentially: at most exp(−c/tⁿ), for the largest n that is found to serve."""
        if self.compared() < 0:
            for n in (6, 1, fmpq(1, 8), fmpq(1, 1000)):
                with suppress(Unknown):
                    m = (-n, 0, 0)
                    least = (
                        1
                        / self.like(power(-self, -1) * self._of([ExpGroup(NOTHING, Terms([(m, 1)]))]))
                        .range()
                        .abs_upper()
                    )
                    exponent = Terms([(m, -least.lower())])
                    return Asymptotic(self.near, [ExpGroup(exponent, Terms([(ONE, UP_TO_ONE)], True))])
        raise Unbounded

    def as_exponent(self, base: Number) -> Number:
        if is_zero(base):
            if self.compared() < 0:
                raise Undefined("division by zero")
            return 0
        if is_positive(base):
            return exp(self * log(base))
        plain = self.groups[0].factor
        if not self.is_whole():
            raise Unknown("a base that may be negative has an exponent that varies")
        if isinstance(base, arb) and not base < 0:  # a ball around 0
            self.apply("rate", self, False)
            return self.within(arb(0, 1)) * power(base.abs_upper(), self)
        if any(floor(c) % 2 for m, c in plain.items if m != ONE):
            raise Alternating
        return power(-base, self) * power(-1, sum(floor(c) % 2 for m, c in plain.items if m == ONE))


class Alternating(Unknown):
    def __init__(self) -> None:
        super().__init__("the sign of a term alternates")


_ELEMENTARY = {"exp": Asymptotic._exp, "log": Asymptotic._log, "abs": Asymptotic._abs}


def _inverse(exponent: Terms, m: Monomial) -> ExpGroup:
    return ExpGroup(exponent.scaled(-1), Terms([(raised(m, -1), 1)]))


def _exponential_series(at: Constant, count: int) -> list[Constant]:
    found = [exp(at)]
    for n in range(1, count):
        found.append(found[-1] * fmpq(1, n))
    return found


def near_zero(depth: Constant | float, order: int = 2, discrete: bool = False) -> Asymptotic:
    """The variable t itself, on 0 < t ≤ exp(−depth)."""
    return Asymptotic(NearZero(depth, order, discrete), [ExpGroup(NOTHING, Terms([((1, 0, 0), 1)]))])
