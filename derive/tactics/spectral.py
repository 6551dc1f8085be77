"""Matrices that are diagonal in one orthogonal basis: an identity between them is one between their eigenvalues."""

from collections.abc import Callable
from functools import cache

from derive.kernel import rules
from derive.language import Diagonal, Indicator, Term
from derive.library.matrices import diagonal_inverse
from derive.proof.citing import Source, at
from derive.proof.closing import show
from derive.proof.rewriting import Rewriter, Tactic, innermost

_ARITHMETIC: tuple[Source, ...] = (
    rules.diagonal_identity,
    rules.diagonal_zero,
    rules.diagonal_addition,
    rules.diagonal_multiplication,
    rules.diagonal_multiple,
    rules.diagonal_transpose,
    rules.diagonal_sum,
    rules.diagonal_product,
    rules.diagonal_determinant,
    rules.diagonal_trace,
    rules.diagonal_rank,
    diagonal_inverse,
)


def diagonalised(basis: Term, *known: Source) -> Tactic:
    """Write every matrix by its eigenvalues. `known` gives the named ones', and basis′ basis = I must be a fact."""
    rewriter = cache(lambda: Rewriter([*map(at, known), *(at(rule, Q=basis) for rule in _ARITHMETIC)], show))
    convert = innermost(lambda scope, t: rewriter()(scope, t), lambda t: t.op != "diagonal" and _holds_a_matrix(t))
    return Tactic("eigenvalues in a common basis", convert)


def projection(basis: Term, condition: Callable[[Term], Term]) -> Term:
    """The projection on the columns of `basis` that meet a condition."""
    return Diagonal(basis, lambda r: Indicator(condition(r)))


def _holds_a_matrix(t: Term) -> bool:
    return t.sort == "matrix" or (t.op != "call" and any(map(_holds_a_matrix, t.args)))
