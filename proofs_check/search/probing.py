"""Where a statement may change: leave one cell unknown, and find the poles, kinks, ties and extrema that follow."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from flint import arb, fmpq, fmpq_poly

from derive.kernel.terms import Term
from proofs_check.evaluation import graphs
from proofs_check.evaluation.budget import Budget
from proofs_check.evaluation.cells import Cell
from proofs_check.evaluation.graphs import Node
from proofs_check.evaluation.interpreter import Evaluation
from proofs_check.evaluation.ratios import breaks, real_roots
from proofs_check.evaluation.scalars import EXACT, Undefined, Unknown
from proofs_check.evaluation.tapes import Tape
from proofs_check.search.assignment import Assignment
from proofs_check.search.numbers import Limits

_STEPS = [1.01 * 3.0**power for power in (-12, -6, -4, *(n / 3 for n in range(-9, 13)), 5, 6, 9, 13)]
_SHARES = [1e-6, 1e-3, *(n / 16.01 for n in range(1, 16)), 1 - 1e-3, 1 - 1e-6]
_GOLDEN = (math.sqrt(5) - 1) / 2


class Landmarks(NamedTuple):
    exact: list[fmpq]  # rational roots
    roots: list[float]  # near the other real roots
    extrema: list[float]  # near the places where a function comes closest to 0, or goes farthest past it


def with_unknown(assignment: Assignment, cells: Sequence[Cell], budget: Budget) -> tuple[Evaluation, Node]:
    """An evaluation in which one cell is unknown, or in which several are their values times an unknown."""
    evaluation = Evaluation(assignment, budget, 6, rigorous=False, in_proof=assignment.in_proof)
    x = evaluation.integrator.variable("line")
    for cell in cells:
        evaluation.read[cell] = x * value if isinstance(value := assignment(cell), EXACT) and len(cells) > 1 else x
    return evaluation, x


def critical_values(formulas: Iterable[Term], assignment: Assignment, cell: Cell, budget: Budget) -> Landmarks:
    evaluation, x = with_unknown(assignment, [cell], budget)
    for formula in formulas:
        for part in formula.args if formula.op == "and" else [formula]:
            with suppress(Unknown, Undefined):
                evaluation.scope.value(part)
    steps = graphs.schedule(evaluation.varying, x.mask)
    budget.spend(20 * len(steps))
    return landmarks(breaks(steps, x), x, assignment.limits[cell], budget)


def landmarks(functions: Iterable[fmpq_poly | Node], x: Node, limits: Limits, budget: Budget) -> Landmarks:
    """The roots and extrema of some functions of x. Any that is not a polynomial is scanned between the limits."""
    found = Landmarks([], [], [])
    for function in {f if isinstance(f, Node) else str(f): f for f in functions}.values():
        if isinstance(function, Node):
            _scan(function, x, limits, budget, found)
            continue
        budget.spend(function.degree() ** 2 * (1 + function.numer().height_bits() // 64))
        for factor, _ in function.factor()[1]:
            budget.spend(30 * factor.degree() ** 2)
            if factor.degree() == 1:
                found.exact.append(-factor[0] / factor[1])
            elif factor.degree() < 9:
                found.roots.extend(map(float, real_roots(factor)))
    roots = [root for root in dict.fromkeys(found.roots) if 1e-300 < abs(root) < 1e300]
    return Landmarks(list(dict.fromkeys(found.exact)), roots, list(dict.fromkeys(found.extrema)))


def short_fraction(x: float, digits: int = 9) -> fmpq:
    return fmpq(*Fraction(f"{x:.{digits}g}").as_integer_ratio())


def _grid(limits: Limits) -> list[float]:
    low, high = (None if end is None else float(arb(end)) for end in (limits.end(False), limits.end(True)))
    points = [way * step for way in (1, -1) for step in _STEPS]
    if low is not None and high is not None:
        points += [low + (high - low) * share for share in _SHARES]
    elif low or high:
        points += [(low or high or 0) + step for step in points]
    return sorted(
        x for x in set(points) if math.isfinite(x) and (low is None or x > low) and (high is None or x < high)
    )


def _scan(f: Node, x: Node, limits: Limits, budget: Budget, found: Landmarks) -> None:
    steps = graphs.schedule(f, x.mask)
    if any(step.op == "integral" for step in steps) or f.mask != x.mask:
        return
    function, cost = Tape(f, [x]), graphs.cost(steps)

    def value(at: float) -> float:
        """NaN where there is none, or its sign is not known."""
        budget.spend(cost)
        ball = function(arb(at))
        return float(ball) if ball.is_finite() and ball != 0 else math.nan

    samples = [(at, value(at)) for at in _grid(limits)]
    extrema = list(_dips(value, samples))
    found.extrema.extend(at for at, _ in extrema)
    for (low, before), (high, after) in pairwise(sorted(samples + extrema)):
        if before < 0 < after or after < 0 < before:
            for _ in range(52):
                middle = (low + high) / 2
                low, high = (middle, high) if (value(middle) > 0) == (before > 0) else (low, middle)
            found.roots.append(low)


def _dips(value: Callable[[float], float], samples: list[tuple[float, float]]) -> Iterator[tuple[float, float]]:
    """Where the samples turn away from 0 without crossing it, the extremum between, by golden section."""
    triples = zip(samples, samples[1:], samples[2:], strict=False)
    turns = [(a, c, math.copysign(1, v)) for (a, u), (_, v), (c, w) in triples if v and u / v > 1 and w / v > 1]
    for low, high, side in turns[:4]:
        for _ in range(30):
            left, right = high - _GOLDEN * (high - low), low + _GOLDEN * (high - low)
            low, high = (low, right) if side * value(left) < side * value(right) else (left, high)
        yield low, value(low)
