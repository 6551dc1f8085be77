"""The settings of a search: which points it tries, and how much work it may do."""

from collections.abc import Sequence
from dataclasses import dataclass

from proofs_check.search.numbers import Flavour, PointPlan


@dataclass(frozen=True)
class Effort:
    """Work is counted in steps of about a microsecond, so the findings are the same on every machine."""

    plans: tuple[PointPlan, ...]  # one for each point to try
    points: int  # of agreement, at which to stop
    steps_per_point: int
    steps: int
    deep: bool  # raise the precision, enclose integrals, and solve for singularities
    glance: int = 5  # the first points, which get only a cheap trial, since most mistakes show at once
    patience: int = 1000  # plans after which to give up, if none has met the hypotheses
    digits: int = 64  # a deep search is conclusive only if it has compared the sides to this many, somewhere
    edge_steps: int = 12_000  # for the points of size 0 and 1, and those on the edges of the hypotheses
    shrinking: int = 40_000  # steps for making a witness small


def _plans(flavours: Sequence[Flavour], *sizes: int) -> tuple[PointPlan, ...]:
    return tuple(PointPlan(size, flavour) for size in sizes for flavour in flavours)


_EVERY: tuple[Flavour, ...] = ("plain", "special", "uneven", "extreme", "special")

QUICK = Effort(
    plans=(PointPlan(2, "far"), PointPlan(3, "uneven"), *_plans(("uneven", "plain"), 2, 2, 1, 2, 1, 3, 1)),
    points=2,
    steps_per_point=60_000,
    steps=400_000,
    deep=False,
)
SCAN = Effort(  # for an inequality, which can be false and yet hold at most points
    plans=_plans(_EVERY, *(2, 3, 1) * 3), points=40, steps_per_point=4_000, steps=15_000, deep=False, edge_steps=0
)
THOROUGH = Effort(
    plans=_plans(("plain",), 1, 2, 3, 3, 3)
    + _plans(("plain", "plain", "special"), 2, 1, 3, 0)
    + _plans(_EVERY, 2, 1, 3, 4)
    + _plans(("plain", "special"), *range(5, 13))
    + _plans(("plain",), 16, 25, 40, 101)
    + _plans(("far",), 2, 3)
    + _plans(_EVERY, *(1, 2, 3, 2, 4, 0, 3) * 4),
    points=1000,
    steps_per_point=1_000_000,
    steps=4_000_000,
    deep=True,
    edge_steps=200_000,
)
