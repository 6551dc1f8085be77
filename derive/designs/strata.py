"""Strata from the intersections of the blocks' spaces.

If the projections commute, each intersection is the sum of the strata that lie in it. So the rank of a stratum is the
dimension of its intersection less the ranks of the strata inside that, and its sum of squares is found the same way.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any, Generic, Protocol, Self, TypeVar

from bayesproof.errors import BadInput

MOST_BLOCKS, MOST_INTERSECTIONS = 127, 256


class Space(Protocol):
    """The span of some columns. Equal spans are equal."""

    def meet(self, other: Self) -> Self | None:
        """The intersection, or None if the two projections do not commute."""

    @property
    def dimension(self) -> Any: ...


S = TypeVar("S", bound=Space)


class NotCommuting(BadInput):
    """Theorem 2 does not apply. `pairs` names the blocks whose projections do not commute."""

    def __init__(self, pairs: Sequence[tuple[str, str]]) -> None:
        self.pairs = list(pairs)
        super().__init__(self.pairs)

    def __str__(self) -> str:
        named = "; nor do those of ".join(f"{a} and {b}" for a, b in self.pairs[1:4])
        more = f"; nor do {len(self.pairs) - 4} more pairs" * (len(self.pairs) > 4)
        first = "the projections of {} and {} do not commute".format(*self.pairs[0])
        return f"{first}{named and '; nor do those of ' + named}{more}. So there are no strata, and no closed form"


@dataclass(frozen=True)
class Lattice(Generic[S]):
    """Each intersection, smallest first, under the set of the blocks that contain it. Block 0 is the base."""

    spaces: dict[frozenset[int], S]

    def shares(
        self, measure: Callable[[S], Any], tidy: Callable[[Any], Any] = lambda x: x
    ) -> dict[frozenset[int], Any]:
        """A dimension or a sum of squares, divided among the strata."""
        found: dict[frozenset[int], Any] = {}
        for blocks, space in self.spaces.items():
            found[blocks] = tidy(measure(space) - sum(share for inner, share in found.items() if inner > blocks))
        return found


def lattice(spaces: Sequence[S], names: Sequence[str]) -> Lattice[S]:
    if len(spaces) > MOST_BLOCKS + 1:
        raise BadInput(f"the design has {len(spaces) - 1} blocks, and the limit is {MOST_BLOCKS}")
    known: dict[frozenset[S], S | None] = {}

    def meet(a: S, b: S) -> S | None:
        if (pair := frozenset((a, b))) not in known:
            found = a.meet(b)
            known[pair] = None if found is None else distinct.setdefault(found, found)
        return known[pair]

    distinct = {space: space for space in spaces}
    pairs = combinations(zip(names, spaces, strict=True), 2)
    if clashes := [(one, other) for (one, a), (other, b) in pairs if meet(a, b) is None]:
        raise NotCommuting(clashes)
    holders: dict[S, frozenset[int]] = {}
    while pending := [space for space in distinct if space not in holders]:
        for space in pending:
            holders[space] = frozenset(j for j, block in enumerate(spaces) if meet(space, block) == space)
            if len(distinct) > MOST_INTERSECTIONS:
                raise BadInput(f"the blocks intersect in too many ways: the limit is {MOST_INTERSECTIONS}")
    return Lattice({holders[s]: s for s in sorted(holders, key=lambda s: (-len(holders[s]), sorted(holders[s])))})
