"""Matrix operations: worked out when the matrices are explicit, and left as written when a size is symbolic."""

from collections.abc import Sequence

import sympy
from sympy import ImmutableMatrix, MatrixBase
from sympy.matrices.exceptions import NonInvertibleMatrixError
from sympy.polys.matrices import DomainMatrix

from derive.export.values import NotExportable, Value

_FEW_SYMBOLS = 4  # beyond this, cancelling common factors costs far more than it saves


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
    return a.trace() if _explicit(a) else sympy.Trace(a)


def _is_simple(a: Value) -> bool:
    return len(a.free_symbols) <= _FEW_SYMBOLS and not DomainMatrix.from_Matrix(a).domain.is_EX


def det(a: Value) -> Value:
    if not _explicit(a):
        return sympy.Determinant(a)
    if not _is_simple(a):
        return _by_minors(a)
    exact = DomainMatrix.from_Matrix(a)
    return exact.domain.to_sympy(exact.det())


def _by_minors(a: Value) -> Value:
    """Laplace's expansion, with each minor found once and nothing multiplied out."""
    minors = {frozenset[int](): sympy.S.One}
    for row in range(a.rows):
        terms: dict[frozenset[int], list[Value]] = {}
        for used, minor in minors.items():
            for column in range(a.cols):
                if column not in used and a[row, column] != 0:
                    sign = (-1) ** sum(other > column for other in used)
                    terms.setdefault(used | {column}, []).append(sympy.Mul(sign, a[row, column], minor))
        minors = {used: sympy.Add(*parts) for used, parts in terms.items()}
    return sympy.Add(*minors.values())


def inverse(a: Value) -> Value:
    if not _explicit(a):
        return sympy.Inverse(a)
    try:
        if _is_simple(a):
            return a.inv(method="DM")
        if (determinant := det(a)) != 0:
            cofactors = ImmutableMatrix(*a.shape, lambda r, s: (-1) ** (r + s) * det(a.minor_submatrix(s, r)))
            return cofactors / determinant
    except NonInvertibleMatrixError:
        pass
    raise ValueError("at these values the formula inverts a singular matrix")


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
