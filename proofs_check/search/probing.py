"""Where a statement changes: leave one cell unknown, and solve for the poles, kinks and ties that follow."""

from contextlib import suppress

from flint import arb, fmpq

from derive.kernel.terms import Term
from proofs_check.evaluation.graphs import Node
from proofs_check.evaluation.interpreter import Budget, Cell, Evaluation
from proofs_check.evaluation.ratios import breaks
from proofs_check.evaluation.scalars import Undefined, Unknown
from proofs_check.search.draft import Draft


def with_unknown(draft: Draft, cell: Cell, budget: Budget) -> tuple[Evaluation, Node]:
    evaluation = Evaluation(draft, budget, 6, rigorous=False)
    x = evaluation.read[cell] = evaluation.integrator.variable("line")
    return evaluation, x


def critical_values(statement: Term, draft: Draft, cell: Cell, budget: Budget) -> tuple[list[fmpq], list[arb]]:
    """Those that are rational, and small balls around the others."""
    evaluation, x = with_unknown(draft, cell, budget)
    with suppress(Unknown, Undefined):
        evaluation.scope.value(statement)
    exact: dict[fmpq, None] = {}
    rough: dict[float, None] = {}
    for value in evaluation.varying:
        for polynomial in breaks(value, x):
            exact |= {root: None for root, _ in polynomial.roots()}
        for polynomial in {str(p): p for p in breaks(value, x, roughly=True) if p.degree() < 9}.values():
            budget.spend(100 * polynomial.degree() ** 2)
            rough |= {float(root.real): None for root, _ in polynomial.complex_roots() if root.imag == 0}
    balls = [arb(root, abs(root) * 1e-9) for root in rough]
    return list(exact), [ball for ball in balls if ball.is_finite() and not any(map(ball.contains, exact))]
