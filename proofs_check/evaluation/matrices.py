"""Dense matrices: `fmpq_mat` while every entry is exact, else `Dense`."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple, TypeAlias, TypeGuard

from flint import arb, fmpq, fmpq_mat

from proofs_check.evaluation.graphs import Node
from proofs_check.evaluation.scalars import (
    EXACT,
    HALF,
    Meaningless,
    Number,
    Undefined,
    Unknown,
    Varying,
    is_zero,
    power,
)
from proofs_check.evaluation.sets import Element, FiniteSet


class Dense:
    """A matrix of any numbers, with the part of `fmpq_mat`'s interface that is used here."""

    def __init__(self, rows: int, columns: int, entries: list[Number]) -> None:
        self._rows, self._columns, self._entries = rows, columns, entries

    def nrows(self) -> int:
        return self._rows

    def ncols(self) -> int:
        return self._columns

    def entries(self) -> list[Number]:
        return self._entries

    def tolist(self) -> list[list[Number]]:
        return [self._entries[r * self._columns : (r + 1) * self._columns] for r in range(self._rows)]

    def transpose(self) -> Matrix:
        return Dense(
            self._columns, self._rows, [x for c in range(self._columns) for x in self._entries[c :: self._columns]]
        )


Matrix: TypeAlias = fmpq_mat | Dense


class EntryFormula(NamedTuple):
    """A matrix of whatever shape is asked for."""

    entry: Callable[[int, int], Number]


class Basis(Dense):
    """An orthogonal matrix that remembers its columns as exact vectors, before they were given length 1."""

    def __init__(self, vectors: list[fmpq_mat], labels: list[FiniteSet]) -> None:
        self.vectors, self.labels = vectors, labels
        unit = [scale(power(_dot(v, v), -HALF), v).entries() for v in vectors]
        super().__init__(len(unit), len(unit), [x for row in zip(*unit, strict=True) for x in row])


def build(rows: int, columns: int, entries: Sequence[Number]) -> Matrix:
    exact = [x for x in entries if isinstance(x, EXACT)]
    return fmpq_mat(rows, columns, exact) if len(exact) == len(entries) else Dense(rows, columns, list(entries))


def is_matrix(x: object) -> TypeGuard[Matrix]:
    return isinstance(x, fmpq_mat | Dense)


def shape(a: Matrix) -> tuple[int, int]:
    return a.nrows(), a.ncols()


def _rows(a: Matrix) -> Sequence[Sequence[Number]]:
    return a.tolist()


def window(rows: int, columns: int, offset: int = 0) -> fmpq_mat:
    """(0 I 0), with `offset` columns before the I."""
    a = fmpq_mat(rows, columns)
    require(offset + rows <= columns)
    for r in range(rows):
        a[r, r + offset] = 1
    return a


def identity(n: int) -> fmpq_mat:
    return window(n, n)


def require(sizes_fit: bool) -> None:
    if not sizes_fit:
        raise Meaningless("the sizes of two matrices do not fit")


def add(a: Matrix, b: Matrix) -> Matrix:
    require(shape(a) == shape(b))
    if type(a) is fmpq_mat and type(b) is fmpq_mat:
        return a + b
    return build(*shape(a), [x + y for x, y in zip(a.entries(), b.entries(), strict=True)])


def scale(c: Number, a: Matrix) -> Matrix:
    if type(a) is fmpq_mat and isinstance(c, EXACT):
        return a * c
    return build(*shape(a), [0 if is_zero(x) else c * x for x in a.entries()])


def multiply(a: Matrix, b: Matrix) -> Matrix:
    require(a.ncols() == b.nrows())
    if type(a) is fmpq_mat and type(b) is fmpq_mat:
        return a * b
    columns = b.transpose().tolist()
    entries = [
        sum(x * y for x, y in zip(row, column, strict=True) if not (is_zero(x) or is_zero(y)))
        for row in a.tolist()
        for column in columns
    ]
    return build(a.nrows(), b.ncols(), entries)


def kronecker(a: Matrix, b: Matrix) -> Matrix:
    inner = b.tolist()
    entries = [x * y for upper in a.tolist() for lower in inner for x in upper for y in lower]
    return build(a.nrows() * b.nrows(), a.ncols() * b.ncols(), entries)


def trace(a: Matrix) -> Number:
    return sum(a.entries()[:: a.ncols() + 1])


def _eliminate(a: Matrix, swap: bool = True) -> tuple[list[Number], list[list[Number]]]:
    """Gauss-Jordan elimination of (A I): the pivots, signed so that their product is det A, and the inverse."""
    n, pivots = a.nrows(), []
    rows: list[list[Number]] = [[*row, *(int(r == c) for c in range(n))] for r, row in enumerate(_rows(a))]
    for c in range(n):
        usable = (r for r in range(c, n if swap else c + 1) if _may_divide(rows[r][c]))
        r = next(usable, None)
        if r is None:
            if all(is_zero(row[c]) for row in rows[c : n if swap else c + 1]):
                return [0], []
            raise Unknown("a matrix may be singular")
        rows[c], rows[r] = rows[r], rows[c]
        pivots.append(rows[c][c] if r == c else -rows[c][c])
        factor = power(rows[c][c], -1)
        top = rows[c] = [0 if is_zero(x) else x * factor for x in rows[c]]
        rows = [
            row if row is top else [x if is_zero(y) else x - row[c] * y for x, y in zip(row, top, strict=True)]
            for row in rows
        ]
    return pivots, [row[n:] for row in rows]


def _may_divide(x: Number) -> bool:
    """Whether `x` can be a pivot. One that varies under an integral can, even if it is 0 at a few points."""
    if not isinstance(x, Varying):
        return x != 0
    with suppress(Unknown):
        return type(x) is Node or bool(x.compared())
    return False


def det(a: Matrix) -> Number:
    return a.det() if type(a) is fmpq_mat else math.prod(_eliminate(a)[0])


def inverse(a: Matrix) -> Matrix:
    try:
        if type(a) is fmpq_mat:
            return a.inv()
        if rows := _eliminate(a)[1]:
            return build(*shape(a), [x for row in rows for x in row])
    except ZeroDivisionError:
        pass
    raise Undefined("the inverse of a singular matrix")


def rank(a: Matrix) -> int:
    if type(a) is fmpq_mat:
        return int(a.rank())
    gram = det(multiply(a.transpose(), a) if a.nrows() >= a.ncols() else multiply(a, a.transpose()))
    if not (isinstance(gram, arb) and gram > 0):
        raise Unknown("the rank of an inexact matrix")
    return min(shape(a))


def positive_if_definite(a: Matrix) -> list[Number]:
    """Numbers that are all positive exactly if the symmetric matrix is positive definite."""
    if type(a) is fmpq_mat:
        return list((-a).charpoly().coeffs())
    return _eliminate(a, swap=False)[0]


def _dot(u: fmpq_mat, v: fmpq_mat) -> fmpq:
    return (u.transpose() * v)[0, 0]


def orthogonalised(a: fmpq_mat) -> list[fmpq_mat]:
    """Exact orthogonal vectors that span the columns."""
    found: list[fmpq_mat] = []
    for column in a.transpose().tolist():
        v = fmpq_mat(a.nrows(), 1, column)
        for u in found:
            v -= u * (_dot(u, v) / _dot(u, u))
        if any(v.entries()):
            found.append(v)
    return found


def eigenbasis(n: int, projections: dict[Element, Matrix]) -> Basis:
    """Common eigenvectors of commuting projections, each labelled with the indices of those that keep it."""
    spaces: dict[FiniteSet, fmpq_mat] = {frozenset(): identity(n)}
    for index, p in projections.items():
        if type(p) is not fmpq_mat or not p == p.transpose() == p * p or any(p * s != s * p for s in spaces.values()):
            raise Unknown("the eigenbasis of matrices that are not exact, commuting projections")
        halves = [(label | {index}, s * p) for label, s in spaces.items()] + [(k, s - s * p) for k, s in spaces.items()]
        spaces = {label: space for label, space in halves if trace(space)}
    columns = [(v, label) for label, space in spaces.items() for v in orthogonalised(space)]
    return Basis([v for v, _ in columns], [label for _, label in columns])


def diagonal(basis: Matrix, eigenvalues: Sequence[Number]) -> Matrix:
    """Q diag(eigenvalues) Q′."""
    n = len(eigenvalues)
    if isinstance(basis, Basis) and n:
        eigenvalues = [x * power(_dot(v, v), -1) for x, v in zip(eigenvalues, basis.vectors, strict=True)]
        basis = fmpq_mat([v.entries() for v in basis.vectors]).transpose()
    middle = build(n, n, [eigenvalues[r] if r == c else 0 for r in range(n) for c in range(n)])
    return multiply(multiply(basis, middle), basis.transpose())
