"""Where a statement changes: leave one cell unknown, and solve for the poles, kinks and ties that follow."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Any

from flint import arb, fmpq, fmpq_poly

from derive.kernel.terms import Term
from proofs_check.evaluation import graphs
from proofs_check.evaluation.budget import Budget
from proofs_check.evaluation.cells import Cell
from proofs_check.evaluation.graphs import Node
from proofs_check.evaluation.interpreter import Evaluation
from proofs_check.evaluation.ratios import breaks
from proofs_check.evaluation.scalars import Undefined, Unknown
from proofs_check.search.draft import Draft

_GRID = sorted(way * 1.01 * 3.0**power for way in (1, -1) for power in (-12, -6, *range(-3, 5), 6, 9, 13))


def with_unknown(draft: Draft, cell: Cell, budget: Budget) -> tuple[Evaluation, Node]:
    evaluation = Evaluation(draft, budget, 6, rigorous=False)
    x = evaluation.read[cell] = evaluation.integrator.variable("line")
    return evaluation, x


def critical_values(formulas: Iterable[Term], draft: Draft, cell: Cell, budget: Budget) -> tuple[list[fmpq], list[arb]]:
    """Those that are rational, and small balls around the others."""
    evaluation, x = with_unknown(draft, cell, budget)
    for formula in formulas:
        with suppress(Unknown, Undefined):
            evaluation.scope.value(formula)
    steps = graphs.schedule(evaluation.varying, x.mask)
    budget.spend(20 * len(steps))
    return solutions(breaks(steps, x), x, budget)


def solutions(functions: Iterable[fmpq_poly | Node], x: Node, budget: Budget) -> tuple[list[fmpq], list[arb]]:
    """The rational roots of the functions, and small balls around other real ones."""
    exact: dict[fmpq, None] = {}
    rough: dict[float, None] = {}
    for zero in {f if isinstance(f, Node) else str(f): f for f in functions}.values():
        if isinstance(zero, Node):
            rough |= dict.fromkeys(_sign_changes(zero, x, budget))
            continue
        budget.spend(zero.degree() ** 2 * (1 + zero.numer().height_bits() // 64))
        for factor, _ in zero.factor()[1]:
            budget.spend(30 * factor.degree() ** 2)
            if factor.degree() == 1:
                exact[-factor[0] / factor[1]] = None
            elif factor.degree() < 9:
                found: list[Any] = factor.complex_roots()
                rough |= {float(root.real): None for root, _ in found if root.imag == 0}
    return list(exact), [arb(root, abs(root) * 1e-9) for root in rough if 1e-300 < abs(root) < 1e300]


def _sign_changes(f: Node, x: Node, budget: Budget) -> Iterator[float]:
    steps = graphs.schedule(f, x.mask)

    def sign(at: float) -> int:
        budget.spend(3 * len(steps))
        with suppress(Unknown, Undefined):
            return graphs.sign(graphs.run(steps, {x: arb(at)}))
        return 0

    if any(step.op == "integral" for step in steps) or f.mask != x.mask:
        return
    for (low, before), (high, after) in pairwise((at, sign(at)) for at in _GRID):
        if before * after < 0:
            for _ in range(45):
                middle = (low + high) / 2
                low, high = (middle, high) if sign(middle) == before else (low, middle)
            yield low
