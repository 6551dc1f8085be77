"""Regions: as the image of variables of integration, and as the domain of a formula."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from flint import fmpq

from proofs_check.evaluation import graphs, matrices
from proofs_check.evaluation.graphs import Domain, Node
from proofs_check.evaluation.ratios import SignChange
from proofs_check.evaluation.scalars import NUMBERS, Constant, Exact, Number, Undefined, Unknown, Varying, is_zero
from proofs_check.evaluation.sets import Box, Element, Integers, Point, Region, element
from proofs_check.evaluation.truth import FALSE, TRUE, Truth, below, every

if TYPE_CHECKING:
    from proofs_check.evaluation.universe import Value

Coordinate = TypeVar("Coordinate", Node, Exact)
_TINY = fmpq(1, 1000)
_SAMPLES: dict[str, tuple[Exact, ...]] = {
    "line": (fmpq(2, 3), -2, 0, 1, 30, -_TINY),
    "positive": (fmpq(2, 3), 2, 1, _TINY, 30, 1000),
    "unit": (fmpq(2, 3), fmpq(1, 2), fmpq(1, 5), _TINY, 1 - _TINY, fmpq(1, 30)),
}


def chart(region: Region, variable: Callable[[Domain], Coordinate]) -> tuple[Value, Number, list[Coordinate]]:
    """A point of the region in terms of new variables, the Jacobian, and those variables."""
    if isinstance(region, Box):
        jacobian: Number = 1
        coordinates: dict[Element, Value] = {}
        variables: list[Coordinate] = []
        for index, side in region.sides.items():
            coordinates[index], slope, more = chart(side, variable)
            jacobian, variables = jacobian * slope, variables + more
        entries = [x for x in coordinates.values() if isinstance(x, NUMBERS)]
        return matrices.build(len(entries), 1, entries) if region.column else Point(coordinates), jacobian, variables
    if isinstance(region, Integers):
        raise Unknown("a series stands among the variables of a multiple integral")
    low, high = region
    u = variable(("line", "positive", "unit")[(low is not None) + (high is not None)])
    if low is None:
        return u if high is None else high - u, 1, [u]
    return (low + u, 1, [u]) if high is None else (low + (high - low) * u, high - low, [u])


def is_reversed(width: Number) -> bool:
    """Whether an interval's width is negative; under an outer integral, at one of a few values of its variables."""
    if type(width) is not Node:
        return not below(0, width, False).holds if isinstance(width, Varying) else _is_negative(width)
    variables = [step for step in graphs.schedule(width, width.mask) if step.op == "variable"]
    for number in range(len(_SAMPLES["line"]) * (width.sign <= 0)):
        given = {
            x: _SAMPLES[x.domain][(number + i * (number % 2)) % len(_SAMPLES[x.domain])]
            for i, x in enumerate(variables)
        }
        with suppress(Unknown, Undefined):
            if not isinstance(sampled := graphs.substitute(width, given), Varying) and sampled < 0:
                return True
    return False


def _is_negative(width: Constant) -> bool:
    if not (width < 0 or width >= 0):
        raise Unknown("the limits of an integral are too close to tell their order")
    return bool(width < 0)


def coordinate(point: Value, index: Element) -> Value:
    if type(point) is Point:
        return point.coordinates.get(index, 0)
    if matrices.is_matrix(point) and point.ncols() == 1:
        return point.entries()[index - 1] if type(index) is int and 1 <= index <= point.nrows() else 0
    if is_zero(point):  # a coordinate that an outer point lacks
        return 0
    raise Unknown("something that is no point is used as one")


def contains(region: Region, x: Value) -> Truth:
    if isinstance(region, Box):
        return every(partial(contains, side, coordinate(x, index)) for index, side in region.sides.items())
    if not isinstance(x, NUMBERS):
        return FALSE
    if isinstance(region, Integers):
        return Truth(type(k := element(x)) is int and k >= region.first)
    pairs = [(region.low, x), (x, region.high)]
    return every(partial(below, a, b, True) for a, b in pairs if a is not None and b is not None)


def sample(region: Region, number: int) -> Value:
    """One of a few points of the region, unless it is empty."""
    if isinstance(region, Integers):
        return region.first + (0, 1, 2, 3, 7, 30)[number % 6]
    if isinstance(region, Box) and not region.column:
        return Point({index: sample(side, number + i) for i, (index, side) in enumerate(region.sides.items())})
    places = iter(range(number, 10**9))
    return chart(region, lambda domain: _SAMPLES[domain][next(places) % len(_SAMPLES[domain])])[0]


def throughout(region: Region, condition: Callable[[Value], Truth], variable: Callable[[Domain], Node]) -> Truth:
    """Whether a condition holds on a whole region: certainly if signs or roots show it, else from a few points."""
    points = [sample(region, number) for number in range(len(_SAMPLES["line"]))]
    with suppress(Unknown, Undefined):
        x, slope, variables = chart(region, variable)
        try:
            if is_zero(slope) or condition(x)[:2] == (True, True):
                return TRUE
        except SignChange as change:
            if type(x) is Node and change.variable in variables:
                near = [place + step for place in change.places for step in (0, _TINY**2, -(_TINY**2))]
                points += [graphs.substitute(x, {change.variable: place}) for place in near]
    found = every(partial(condition, x) for x in points if contains(region, x)[:2] == (True, True))
    return found._replace(certain=False) if found.holds else found
