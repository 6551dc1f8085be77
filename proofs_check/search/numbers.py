"""Proposals for numbers, within what the hypotheses have said of them so far."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import chain
from random import Random
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias

from flint import arb, fmpq

from proofs_check.evaluation.scalars import CONSTANTS, Constant, Exact, absolute, floor, is_whole, tidy
from proofs_check.search.kinds import Role

if TYPE_CHECKING:
    from proofs_check.evaluation.universe import Supplied, Value

Flavour: TypeAlias = Literal["plain", "uneven", "far", "special", "extreme", "edge"]
"""`plain` avoids coincidences, and `special` seeks them at 0, 1 and the edges. In `uneven`, the members of a family
differ in size and sign, and the third is 0. `far` is `uneven` with each number that has no limit 100 times as large.
`edge` puts a number at an edge of its limits, or next to the edge if that is excluded."""

_PLAIN: tuple[Exact, ...] = (
    2,
    3,
    fmpq(1, 2),
    fmpq(3, 2),
    5,
    fmpq(1, 3),
    fmpq(2, 3),
    4,
    fmpq(5, 2),
    fmpq(3, 4),
    7,
    fmpq(1, 5),
)
_NEAR = fmpq(1, 20)
_SPECIAL: tuple[Exact, ...] = (0, 0, 1, 1, 1, 2, fmpq(1, 2))
_EXTREME: tuple[Exact, ...] = tuple(x for e in (1, 2, 3, 6, 12, 30) for x in (10**e, fmpq(1, 10**e)))


class PointPlan(NamedTuple):
    """How to draw one point. `size` is the length of ranges and sets."""

    size: int
    flavour: Flavour = "plain"
    constants: Sequence[Exact] = ()  # those of the statement, near which it may change


class Edge(NamedTuple):
    at: Constant
    strict: bool
    upper: bool
    fixed: bool  # it does not move with other cells

    def allows(self, x: Supplied) -> bool:
        if not isinstance(x, CONSTANTS):
            return False
        gap = self.at - x if self.upper else x - self.at
        return bool(gap > 0 if self.strict else gap >= 0)


@dataclass
class Limits:
    """The constraints on one cell. Each is keyed by its hypothesis, so that it is replaced when other cells change."""

    whole: bool | None = None
    edges: dict[object, Edge] = field(default_factory=dict)
    avoided: dict[object, Value] = field(default_factory=dict)
    choices: Sequence[Value] = ()

    def allows(self, x: Supplied) -> bool:
        fits = self.whole is None or self.whole == is_whole(x)
        return fits and all(edge.allows(x) for edge in self.edges.values()) and x not in self.avoided.values()

    def plausible(self, x: Supplied) -> bool:
        """Whether `x` meets the constraints that do not depend on other cells."""
        fixed = [edge for edge in self.edges.values() if edge.fixed]
        return (not self.whole or is_whole(x)) and all(edge.allows(x) for edge in fixed)

    def end(self, upper: bool) -> Exact | None:
        """The tightest edge on one side, as an exact number."""
        ends = [exact_near(edge.at) for edge in self.edges.values() if edge.upper == upper]
        return (min if upper else max)(ends, key=fmpq, default=None)


def exact_near(x: Constant) -> Exact:
    if not isinstance(x, arb):
        return x
    return fmpq(*Fraction(f"{max(-1e300, min(1e300, float(x))):.8g}").as_integer_ratio())


def number(random: Random, plan: PointPlan, roles: frozenset[Role], limits: Limits, place: int | None) -> Exact:
    """A number for a variable, or for a family's member at `place`. If none meets the limits, the last one tried."""
    counts = limits.whole or bool(roles - {"real", "integrated"})
    low, high = limits.end(False), limits.end(True)
    proposals = _counts(random, plan, roles, place is not None) if counts else _reals(random, plan)
    if plan.flavour == "edge":
        proposals = chain(_at_the_edge(random, low, high, counts), proposals)
    if plan.flavour in ("uneven", "far") and place is not None:
        pattern = (3, 2, 1) if counts else (0, random.choice(_PLAIN), -random.choice(_PLAIN))
        proposals = chain([pattern[place % 3] if "size" not in roles else 1 + place % 2], proposals)
    for attempt, x in enumerate(proposals):
        x = 100 * x if plan.flavour == "far" and not counts and not limits.edges else x
        ends = [end for end in (low, high) if end is not None]
        if ends and plan.flavour == "special" and random.random() < 0.4:
            x = random.choice(ends) + random.choice((0, 0, 1, -1)) * (1 if counts else random.choice(_EXTREME[1::2]))
        elif limits.whole is False or attempt > 20:
            x += fmpq(1, 2)
        elif ends and not limits.allows(x) and (plan.flavour != "edge" or attempt > 1):
            x = _within(random.choice((0, 1, 1, 2)) if counts else absolute(x), low, high, counts)
        if limits.allows(x := tidy(x)) or attempt > 30:
            return x
    raise AssertionError("proposals never run out")


def _at_the_edge(random: Random, low: Exact | None, high: Exact | None, counts: bool) -> list[Exact]:
    """The least count or the next; or, more often than not, an end or a number just inside it."""
    ends = [(end, way) for end, way in ((low, 1), (high, -1)) if end is not None]
    if counts:
        return [_within(step, low, high, True) for step in (0, 1)] if ends else []
    end, way = random.choice(ends) if ends else (0, 1)
    return [end, end + way * _NEAR] if random.random() < 0.7 else []


def _within(step: Exact, low: Exact | None, high: Exact | None, counts: bool) -> Exact:
    if low is None:
        return step if high is None else (floor(high) if counts else high) - step
    if high is None or (counts and high - low >= 1):
        return (-floor(-low) if counts else low) + step
    return low + (high - low) * fmpq(step) / (1 + step)


def _reals(random: Random, plan: PointPlan) -> Iterator[Exact]:
    while True:
        chance = random.random()
        if plan.flavour == "extreme" and chance < 0.6:
            x = random.choice(_EXTREME)
        elif plan.flavour == "special" and plan.constants and chance < 0.25:
            x = random.choice(plan.constants) + random.choice((0, 0, 1, -1))
        elif plan.flavour == "special" and chance < 0.8:
            x = random.choice(_SPECIAL)
        else:
            x = random.choice(_PLAIN)
        yield -x if random.random() < 0.45 else x


def _counts(random: Random, plan: PointPlan, roles: frozenset[Role], member: bool) -> Iterator[Exact]:
    size, odd = plan.size, plan.flavour in ("special", "extreme")
    x: Exact
    while True:
        if member or ("columns" in roles and "rows" not in roles):
            x = random.randint(1, 2 if "size" in roles and size < 4 else 3) if not odd else random.randint(0, size + 1)
        elif "rows" in roles and plan.flavour != "edge":
            x = min(size, 6) + random.randint(0, 2) if odd or size < 2 else min(size, 6) + random.randint(1, 2)
        elif (odd and random.random() < 0.5) or ("index" in roles and "limit" not in roles):
            x = random.randint(0, size)
        else:
            x = size
        if odd and "size" not in roles and random.random() < 0.3:
            wild = next(_reals(random, plan))
            x = random.choice((-1, -2, -size, wild, wild))
        elif not roles and random.random() < 0.3:
            x = random.choice((-x, x + 1, x + 2))
        yield x
