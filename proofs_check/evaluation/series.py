"""Infinite series: the first terms one by one, and the remainder from an asymptotic expansion of the general term."""

import operator
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

from flint import arb, ctx

from proofs_check.evaluation import graphs, jets, tails
from proofs_check.evaluation.asymptotics import Alternating, Asymptotic, near_zero
from proofs_check.evaluation.graphs import Node
from proofs_check.evaluation.numerics import Caveat, Numerics
from proofs_check.evaluation.scalars import (
    Divergent,
    Number,
    TooLarge,
    Unknown,
    absolute,
    as_ball,
    is_zero,
    power,
    rank,
    total,
)

Summand: TypeAlias = Callable[[Number], Number]
_SCHEDULE = ((24, 2), (72, 3), (200, 5), (600, 8), (2000, 14), (8000, 20), (40_000, 26), (200_000, 30))  # terms, order
_MOST_TERMS = 3000  # of an estimate
_MARGIN = 1e-4


class Conditional(Unknown):
    def __init__(self) -> None:
        super().__init__("a series converges only conditionally, if at all, and only absolute convergence counts")


@dataclass(frozen=True)
class PendingSeries:
    """A series whose terms still depend on variables of integration."""

    term: Summand
    first: int
    numerics: Numerics

    def at(self, given: Mapping[Node, Number]) -> Number:
        def term(k: Number) -> Number:
            return graphs.substitute(self.term(k), given)

        return _pending(term, self.first, self.numerics) or _estimate(term, self.first, self.numerics)


def series(term: Summand, first: int, numerics: Numerics) -> Number:
    """term(first) + term(first + 1) + …"""
    if pending := _pending(term, first, numerics):
        return pending
    try:
        _remainder(term, 1 << 200, 3, numerics)
    except (Conditional, TooLarge):
        raise
    except Unknown:
        with suppress(Unknown):
            return _enclosure(term, first, numerics, _SCHEDULE[2:4])
        return _estimate(term, first, numerics)
    return _enclosure(term, first, numerics, _SCHEDULE)


def _pending(term: Summand, first: int, numerics: Numerics) -> Node | None:
    heads, bits = [term(first + k) for k in range(4)], 0
    for head in heads:
        if any(rank(part) > (type(head) is Node) for part in jets.parts(head)):
            raise Unknown("a series cannot be summed under a limit, or under both an integral and a derivative")
        bits |= graphs.mask(head)
    return Node("integral", (), bits, 0, pending=PendingSeries(term, first, numerics)) if bits else None


def _classes(term: Summand, start: int, order: int, numerics: Numerics) -> list[Number]:
    """The general term at k = n or, if its sign alternates, at k = 2n and 2n + 1; for the whole n ≥ `start`."""
    numerics.spend(1000 + 250 * order**2)
    n = power(near_zero(arb(start).log(), order, discrete=True), -1)
    try:
        return [term(n)]
    except Alternating:
        return [term(2 * n), term(2 * n + 1)]


def _remainder(term: Summand, start: int, order: int, numerics: Numerics) -> tuple[int, Number]:
    """An index, and the sum from there on."""
    classes = _classes(term, start, order, numerics)
    try:
        return start * len(classes), total([jets.termwise(partial(tails.remainder, first=start), f) for f in classes])
    except Divergent:
        vanishing = all(type(f) is Asymptotic and f.is_bounded() and not f.tends() != 0 for f in classes)  # noqa: SIM202
        if vanishing and len({f.compared() for f in classes if type(f) is Asymptotic}) > 1:
            raise Conditional from None
        raise


def absolute_remainder(term: Summand, beyond: int, numerics: Numerics) -> arb:
    """A bound on Σ |term(k)| over k > `beyond`."""
    classes = _classes(term, beyond // 2, 2, numerics)
    return as_ball(total([tails.remainder(absolute(f), beyond // 2) for f in classes])).abs_upper()


def _enclosure(term: Summand, first: int, numerics: Numerics, schedule: tuple[tuple[int, int], ...]) -> Number:
    """An enclosure of a series, tightened until it has the digits, the work runs out, or more terms hardly help."""
    best, slow = None, 0
    try:
        for found, mass in _enclosures(term, first, numerics, schedule):
            if mass is None:
                return found
            slow = slow + 1 if best is not None and mass / 1000 > _radius(found) > _radius(best) / 30 else 0
            best = found
            scales = [(as_ball(x).rad(), as_ball(x).abs_lower() if x != 0 else mass) for x in jets.parts(found)]
            floor = mass * arb(2) ** (20 - ctx.prec)  # which rounding leaves
            if slow > 1 or all(radius <= floor.max(scale * arb(10) ** -numerics.digits) for radius, scale in scales):
                break
    except TooLarge:
        if best is None:
            raise
    if best is None:
        raise Unknown("the remainder of a series cannot be bounded")
    numerics.truncated = True
    return best


def _radius(x: Number) -> arb:
    return max(as_ball(part).rad() for part in jets.parts(x))


def _enclosures(
    term: Summand, first: int, numerics: Numerics, schedule: tuple[tuple[int, int], ...]
) -> Iterator[tuple[Number, arb | None]]:
    """Ever tighter enclosures of a series, each with Σ|term| so far, or with `None` if the series has ended."""
    head: Number = 0
    reached, mass = first, arb(0)
    for count, order in schedule:
        try:
            start, rest = _remainder(term, max(first, 0) + count, order, numerics)
        except TooLarge:
            raise
        except Unknown:
            continue
        if start >= reached:
            numerics.spend(30 * (start - reached) * (1 + numerics.digits // 50))
            terms = [term(k) for k in range(reached, start)]
            if is_zero(rest):
                yield total([head, *terms]), None
            balls = [jets.termwise(as_ball, x) for x in terms]
            reached, head, mass = start, head + sum(balls), mass + sum(map(_size, balls))
            yield head + rest, mass


def _estimate(term: Summand, first: int, numerics: Numerics) -> Number:
    """An estimate of a series whose terms shrink geometrically. A margin also needs them tiny twice as far out."""
    safeguarded = numerics.rigorous and numerics.margins
    tolerance = arb(10) ** -(max(numerics.digits, 14) if safeguarded else numerics.digits)
    numerics.truncated = True
    numerics.caveats.add(Caveat.MARGIN if safeguarded else Caveat.ESTIMATE)
    head: Number = arb(0)
    mass, sizes = arb(0), list[arb]()
    for k, (value, size) in enumerate(_sized(term, first, numerics)):
        head, mass = head + value, mass + size
        sizes.append(size)
        if k > 20 and mass > 0 and sizes[-1] <= sizes[-11] and max(sizes[-10:]) * k <= mass * tolerance / 10:
            far = [_size(term(first + n)) for n in (3 * k // 2, 2 * k, 2 * k + 1)] if safeguarded else []
            if all(size <= max(sizes[-10:]) for size in far):
                error = arb(0, (mass * (_MARGIN if safeguarded else tolerance)).upper())
                return jets.termwise(partial(operator.add, error), head)
    raise Unknown("a series cannot be summed: it may diverge, or converge slowly or only conditionally")


def _sized(term: Summand, first: int, numerics: Numerics) -> Iterator[tuple[Number, arb]]:
    for k in range(first, first + _MOST_TERMS):
        numerics.spend(50)
        yield (value := term(k)), _size(value)


def _size(value: Number) -> arb:
    if any(map(rank, jets.parts(value))):
        raise Unknown("a series cannot be summed")
    return max(as_ball(part).abs_upper() for part in jets.parts(value))
