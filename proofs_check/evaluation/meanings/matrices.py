"""The meanings of the operations on matrices."""

import math
from collections.abc import Callable
from functools import reduce

from flint import fmpq_mat

from derive.kernel.terms import Term
from proofs_check.evaluation import matrices
from proofs_check.evaluation.cells import Bound, Cell
from proofs_check.evaluation.matrices import Matrix
from proofs_check.evaluation.meanings.scope import Environment
from proofs_check.evaluation.scalars import Meaningless, Number, Unknown
from proofs_check.evaluation.sets import Element, FiniteSet, element

_OF_A_MATRIX: dict[str, Callable[[Matrix], Number | Matrix]] = {
    "det": matrices.det,
    "trace": matrices.trace,
    "rank": matrices.rank,
    "inverse": matrices.inverse,
}


class MatrixMeanings(Environment):
    def _matrix(self, t: Term, bound: Bound) -> Matrix:
        a, shape = self.value(t.args[0], bound), self.shape(t, bound)
        if type(a) is Cell:
            a = self.evaluation.cell(a._replace(shape=shape))
        if type(a) is matrices.EntryFormula:
            a = matrices.build(*shape, [a.entry(r, c) for r in range(shape[0]) for c in range(shape[1])])
        if matrices.is_matrix(a) and matrices.shape(a) == shape:
            return a
        raise Meaningless("the sizes of two matrices do not fit")

    def _identity(self, t: Term, bound: Bound) -> Matrix:
        return matrices.identity(self.size(t.args[0], bound))

    def _zero(self, t: Term, bound: Bound) -> Matrix:
        return fmpq_mat(*self.shape(t, bound))

    def _madd(self, t: Term, bound: Bound) -> Matrix:
        return matrices.add(self.matrix(t.args[0], bound), self.matrix(t.args[1], bound))

    def _mmul(self, t: Term, bound: Bound) -> Matrix:
        return self.times(self.matrix(t.args[0], bound), self.matrix(t.args[1], bound))

    def times(self, a: Matrix, b: Matrix) -> Matrix:
        self.spend(5 + a.nrows() * a.ncols() * b.ncols() // (16 if type(a) is type(b) is fmpq_mat else 1))
        return matrices.multiply(a, b)

    def _scale(self, t: Term, bound: Bound) -> Matrix:
        return matrices.scale(self.number(t.args[0], bound), self.matrix(t.args[1], bound))

    def _transpose(self, t: Term, bound: Bound) -> Matrix:
        return self.matrix(t.args[0], bound).transpose()

    def _det(self, t: Term, bound: Bound) -> Number | Matrix:
        a = self.matrix(t.args[0], bound)
        self.spend(5 + a.nrows() ** 3 // (4 if type(a) is fmpq_mat else 1))
        return _OF_A_MATRIX[t.op](a)

    _trace = _rank = _inverse = _det

    def _msum(self, t: Term, bound: Bound) -> Matrix:
        return reduce(matrices.add, self.each(self.matrix, t, bound) or [self._zero(t, bound)])

    def _mprod(self, t: Term, bound: Bound) -> Matrix:
        return reduce(self.times, self.each(self.matrix, t, bound) or [matrices.identity(self.size(t.shape[0], bound))])

    def _kron(self, t: Term, bound: Bound) -> Matrix:
        self.spend(math.prod(self.shape(t, bound)))
        return reduce(matrices.kronecker, self.each(self.matrix, t, bound) or [matrices.identity(1)])

    def _entries(self, t: Term, bound: Bound) -> Matrix:
        (rows, columns), entry = self.shape(t, bound), t.args[2].args[0].args[0]
        self.spend(4 * rows * columns)
        places = [(c, r, *bound) for r in range(1, rows + 1) for c in range(1, columns + 1)]
        return matrices.build(rows, columns, [self.number(entry, place) for place in places])

    def _diagonal(self, t: Term, bound: Bound) -> Matrix:
        return matrices.diagonal(self.matrix(t.args[2], bound), self.each(self.number, t, bound))

    def _eigenbasis(self, t: Term, bound: Bound) -> matrices.Basis:
        projections = dict(zip(self.members(t, bound), self.each(self.matrix, t, bound), strict=True))
        key = ("eigenbasis", *((index, str(p)) for index, p in projections.items()), t.args[1].args[0].shape[0])
        basis = self.memory.get(key, (None,))[0]
        if not (projections and isinstance(basis, matrices.Basis)):
            n = self.size(t.args[1].args[0].shape[0], (None, *bound))
            self.spend(20 * n**3)
            basis = matrices.eigenbasis(n, projections)
            self.memory[key] = basis, ()
        return basis

    def _eigenspace(self, t: Term, bound: Bound) -> FiniteSet:
        labels = dict[Element, FiniteSet](enumerate(self._eigenbasis(t, bound).labels, 1))
        return labels.get(element(self.value(t.args[2], bound)), frozenset())

    def _first(self, t: Term, bound: Bound) -> Matrix:
        a, b = self.size(t.args[0], bound), self.size(t.args[1], bound)
        return matrices.window(a, a + b) if t.op == "first" else matrices.window(b, a + b, a)

    _second = _first

    def _part(self, t: Term, bound: Bound) -> Matrix:
        members, index = self.members(t, bound), element(self.value(t.args[2], bound))
        if index not in members:
            raise Unknown("a block is picked that is not there")
        sizes, place = [self.size(t.args[1].args[0], (j, *bound)) for j in members], members.index(index)
        return matrices.window(sizes[place], sum(sizes), sum(sizes[:place]))
