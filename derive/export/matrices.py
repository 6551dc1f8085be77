"""Matrix operations: worked out when the matrices are explicit, and left as written when that cannot pay."""

from collections.abc import Sequence

import sympy
from sympy import ImmutableMatrix, MatrixBase
from sympy.polys.matrices import DomainMatrix

from bayesproof.errors import BadInput
from derive.export import unevaluated
from derive.export.values import NotExportable, Value

_FEW_ROWS, _FEW_SYMBOLS = 6, 4


def is_fixed(*sizes: Value) -> bool:
    return all(size.is_Integer for size in sizes)


def _explicit(*matrices: Value) -> bool:
    return all(isinstance(matrix, MatrixBase) for matrix in matrices)


def identity(n: Value) -> Value:
    return ImmutableMatrix.eye(n) if is_fixed(n) else sympy.Identity(n)


def zero(rows: Value, columns: Value) -> Value:
    return ImmutableMatrix.zeros(rows, columns) if is_fixed(rows, columns) else sympy.ZeroMatrix(rows, columns)


def add(a: Value, b: Value) -> Value:
    return a + b if _explicit(a, b) else sympy.MatAdd(a, b)


def multiply(a: Value, b: Value) -> Value:
    return a * b if _explicit(a, b) else sympy.MatMul(*_factors(a), *_factors(b))


def _factors(a: Value) -> tuple[Value, ...]:
    return tuple(a.args) if isinstance(a, sympy.MatMul) else (a,)


def scale(c: Value, a: Value) -> Value:
    return c * a if _explicit(a) else sympy.MatMul(c, *_factors(a))


def transpose(a: Value) -> Value:
    return a.T if _explicit(a) else sympy.Transpose(a)


def trace(a: Value) -> Value:
    return a.trace() if _explicit(a) else unevaluated.Trace(a)


def _is_small(a: Value) -> bool:
    """Whether its determinant and inverse are worth writing out."""
    if not _explicit(a):
        return False
    return bool(not a.free_symbols or a.rows <= 3 or (a.rows <= _FEW_ROWS and len(a.free_symbols) <= _FEW_SYMBOLS))


def det(a: Value) -> Value:
    if not _is_small(a):
        return unevaluated.Determinant(a)
    if len(a.free_symbols) > _FEW_SYMBOLS:
        return a.det(method="laplace")
    exact = DomainMatrix.from_Matrix(a)
    return exact.domain.to_sympy(exact.det())


def inverse(a: Value) -> Value:
    if not _is_small(a):
        return unevaluated.Inverse(a)
    if (determinant := det(a)) == 0:
        raise BadInput("at these values the formula inverts a singular matrix")
    return a.inv(method="DM") if len(a.free_symbols) <= _FEW_SYMBOLS else a.adjugate(method="laplace") / determinant


def rank(a: Value) -> Value:
    if not _explicit(a) or not all(entry.is_Rational for entry in a):
        raise NotExportable("a rank depends on the entries, so give the matrices as rational numbers")
    return sympy.Integer(DomainMatrix.from_Matrix(a).rank())


def positive_definite(a: Value) -> Value:
    if not _explicit(a):
        return sympy.And(sympy.Q.symmetric(a), sympy.Q.positive_definite(a))
    return sympy.And(equal(a, a.T), *(det(a[:size, :size]) > 0 for size in range(1, a.rows + 1)))


def equal(a: Value, b: Value) -> Value:
    return sympy.And(*map(sympy.Eq, a, b)) if _explicit(a, b) else sympy.Eq(a, b, evaluate=False)


def blocks(rows: Sequence[Sequence[Value]]) -> Value:
    if _explicit(*(block for row in rows for block in row)):
        return ImmutableMatrix.vstack(*(ImmutableMatrix.hstack(*row) for row in rows))
    return sympy.BlockMatrix([list(row) for row in rows])


def kronecker(factors: Sequence[Value]) -> Value:
    if not _explicit(*factors):
        return sympy.KroneckerProduct(*factors)
    product = ImmutableMatrix([[1]])
    for b in factors:
        product = _kronecker_pair(product, b)
    return product


def _kronecker_pair(a: Value, b: Value) -> Value:
    return ImmutableMatrix(
        a.rows * b.rows, a.cols * b.cols, lambda r, s: a[r // b.rows, s // b.cols] * b[r % b.rows, s % b.cols]
    )


def part(sizes: Sequence[Value], place: int) -> Value:
    """(0 … I … 0), with I at `place`."""
    return blocks([[identity(size) if at == place else zero(sizes[place], size) for at, size in enumerate(sizes)]])
