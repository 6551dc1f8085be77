"""Finite sets, points with coordinates, and regions of integration."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from functools import lru_cache
from itertools import combinations, permutations
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from flint import fmpq

from proofs_check.evaluation.scalars import Exact, Number, Unknown, tidy

if TYPE_CHECKING:
    from proofs_check.evaluation.universe import Value


class Point:
    """A list with any indices, such as an ordering. A coordinate that it lacks reads as 0."""

    __slots__ = ("coordinates",)

    def __init__(self, coordinates: Mapping[Element, Value]) -> None:
        self.coordinates = coordinates

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Point) and self.coordinates == other.coordinates

    def __hash__(self) -> int:
        return hash(frozenset(self.coordinates.items()))


Element: TypeAlias = Exact | frozenset["Element"] | Point  # of a set, or an index
FiniteSet: TypeAlias = frozenset[Element]


class Interval(NamedTuple):
    """Open, with `None` for an infinite end."""

    low: Number | None = None
    high: Number | None = None


class Integers(NamedTuple):
    """The integers from `first` upward. An integral over them is a series."""

    first: int


class Box(NamedTuple):
    """The points with each coordinate in a region of its own. As a `column`, each point is a matrix."""

    sides: dict[Element, Region]
    column: bool = False


Region: TypeAlias = Interval | Integers | Box


def element(x: Value) -> Element:
    """`x` as a member of a set, or as an index, for which it must be known exactly."""
    if type(x) is int or type(x) is frozenset:
        return x
    if type(x) is Point:
        return Point({index: element(value) for index, value in x.coordinates.items()})
    if type(x) is fmpq:
        return tidy(x)
    raise Unknown("an index or a member of a set is not known exactly")


def _place(x: Value) -> tuple[Any, ...]:
    if type(x) is frozenset:
        return 1, len(x), [_place(member) for member in in_order(x)]
    if type(x) is Point:
        return 2, sorted((_place(index), _place(value)) for index, value in x.coordinates.items())
    return 0, x


@lru_cache(maxsize=1 << 12)
def in_order(members: FiniteSet) -> tuple[Element, ...]:
    """Numbers from the least, and sets from the smallest. Blocks and factors of matrices come in this order."""
    return tuple(sorted(members, key=_place))


def subsets(members: FiniteSet, spend: Callable[[int], None]) -> FiniteSet:
    spend(4 << min(len(members), 60))
    return frozenset(frozenset(chosen) for size in range(len(members) + 1) for chosen in combinations(members, size))


def orderings(members: FiniteSet, spend: Callable[[int], None]) -> FiniteSet:
    spend(20 * math.factorial(min(len(members), 20)))
    return frozenset(Point(dict(enumerate(listed, 1))) for listed in permutations(members))
