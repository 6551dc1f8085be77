"""Likelihoods in exact arithmetic: of orthogonal blocks for `digits`, and of any model that fits very closely."""

import copyreg
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property
from itertools import combinations, product
from typing import Any

import numpy as np
from flint import arb, arb_poly, fmpq, fmpq_mat, fmpq_poly
from numpy.typing import NDArray
from scipy.linalg import block_diag

from bayesproof.errors import BadInput
from numeric.arrays import Flags, Floats
from numeric.models.design import Block, CodedDesign, Group, exact_sums, groups_of, products_of, representatives
from numeric.models.polynomials import Polynomials
from numeric.models.reduction import Reduction, nearly_collinear
from numeric.models.strata import StrataSums
from numeric.operations import BALLS, to_balls, to_rational
from numeric.precision import working_precision

MAX_EXACT_COLUMNS = 200
_MOST_WORK = 2e10  # for one model's polynomials: determinants × columns⁴

# So that exact columns can go to another process.
copyreg.pickle(fmpq_mat, lambda matrix: (fmpq_mat, (matrix.tolist(),)))
copyreg.pickle(fmpq_poly, lambda polynomial: (fmpq_poly, (polynomial.coeffs(),)))


@dataclass(frozen=True)
class Spectrum:
    """A block whose K has rational eigenvalues. Sums of squares are in units of SST."""

    weights: tuple[Fraction, ...]
    ranks: tuple[int, ...]
    squares: tuple[Fraction, ...]

    @property
    def rank(self) -> int:
        return sum(self.ranks)

    @property
    def explained(self) -> Fraction:
        return sum(self.squares, Fraction())

    @property
    def eigenvalue_bounds(self) -> tuple[fmpq, fmpq]:
        """A lower bound on the positive eigenvalues of K, and an upper one."""
        return to_rational(min(self.weights)), to_rational(max(self.weights))

    def at(self, h: arb) -> tuple[arb, arb]:
        """|I + hK|^(−1/2), and the part of the block's sum of squares that stays in y'Ry."""
        spreads = [1 + to_balls(weight) * h for weight in self.weights]
        shrinkage = math.prod(spread**rank for spread, rank in zip(spreads, self.ranks, strict=True))
        left = sum((to_balls(square) / spread for square, spread in zip(self.squares, spreads, strict=True)), arb(0))
        return 1 / BALLS.sqrt(shrinkage), left


@dataclass(frozen=True, eq=False)
class Pencil:
    """Any block, as a matrix pencil: |I + hK| is a polynomial in h, and y'Ry is the ratio of another to it."""

    determinant: fmpq_poly
    bordered: fmpq_poly  # the determinant with y taken out of the block's columns

    @property
    def rank(self) -> int:
        return int(self.determinant.degree())

    @cached_property
    def explained(self) -> Fraction:
        left = self.bordered[self.rank] / self.determinant[self.rank]
        return 1 - Fraction(int(left.p), int(left.q))

    @property
    def eigenvalue_bounds(self) -> tuple[fmpq, fmpq]:
        """Bounds on the positive eigenvalues of K, from the sum of their reciprocals and from their sum."""
        return self.determinant[self.rank] / self.determinant[self.rank - 1], self.determinant[1] / self.determinant[0]

    @cached_property
    def _numerator(self) -> fmpq_poly:
        return self.bordered - self.determinant * to_rational(1 - self.explained)

    def at(self, h: arb) -> tuple[arb, arb]:
        determinant = arb_poly(self.determinant)(h)
        return determinant.rsqrt(), arb_poly(self._numerator)(h) / determinant


ExactBlock = Spectrum | Pencil
Orthogonal = tuple[int, list[list[ExactBlock] | None]]  # ν, and each model's blocks if they are orthogonal


def orthogonal_strata(strata: StrataSums, models: Flags) -> Orthogonal:
    """Each model's blocks if they are orthogonal, from strata in fractions."""
    total, inside = strata.sse + strata.squares.sum(), strata.weights > 0
    blocks = [
        Spectrum(tuple(weights[own]), tuple(strata.ranks[own].tolist()), tuple(strata.squares[own] / total))
        for weights, own in zip(strata.weights, inside, strict=True)
    ]
    return strata.dof, [
        [blocks[index] for index in np.flatnonzero(model)] if inside[model].sum(axis=0).max() <= 1 else None
        for model in models
    ]


class ExactColumns:
    """A design's models, from the exact cross-products of its columns.

    A rank that is higher here than in floats is refused: it would count a covariate's rounding errors as a column.
    """

    def __init__(self, design: CodedDesign, blocks: Sequence[Block], kept: Sequence[Block]) -> None:
        self.blocks, terms = blocks, [Block("1"), *kept, *blocks]
        gram = _Gram(design, terms)
        null = _independent([i for span in gram.spans[: 1 + len(kept)] for i in span], gram.raw)
        self.dof, self._spans, self._y = design.n - len(null), gram.spans[1 + len(kept) :], gram.y
        self._floats, self._kept = Reduction(design, blocks, kept), kept
        if self.dof != self._floats.dof:
            raise nearly_collinear(kept)
        self._raw, self._centred, self._outside = gram.raw, _partial(gram.raw, [0]), _partial(gram.raw, null)
        self._contrasts = [_contrast_covariance(design, block) for block in blocks]
        self._priors: dict[Group, tuple[list[int], fmpq_mat]] = {}
        self._exact_blocks: dict[Group, ExactBlock] = {}

    @staticmethod
    def can_take(design: CodedDesign, blocks: Sequence[Block], kept: Sequence[Block]) -> bool:
        return sum(_widths(design, [Block("1"), *kept, *blocks])) <= MAX_EXACT_COLUMNS

    def is_small(self, model: Flags) -> bool:
        """Whether the model has `strata`, or else `polynomials` that take under a minute."""
        widths = sorted(sum(len(self._spans[member]) for member in group) for group in groups_of(self.blocks, model))
        work = math.prod(width + 1 for width in widths[:-1]) * sum(widths) ** 4
        return work <= _MOST_WORK or self.strata(model) is not None

    def orthogonal(self, model: Flags) -> list[ExactBlock] | None:
        """The model's blocks, if they are orthogonal."""
        groups = list(groups_of(self.blocks, model))
        for (rows, left), (columns, right) in combinations(map(self._prior, groups), 2):
            if any((left * _part(self._outside, rows, columns) * right).entries()):
                return None
        return list(map(self._exact_block, groups))

    def strata(self, model: Flags) -> StrataSums | None:
        """The model's strata in floats, if each block is a stratum of its own."""
        blocks = self.orthogonal(model)
        spectra = [block for block in blocks or () if isinstance(block, Spectrum)]
        if spectra != blocks:
            return None
        ranks, squares = np.array([b.rank for b in spectra]), np.array([b.explained for b in spectra], object)
        weights = np.diag(np.array([b.weights[0] for b in spectra], object))
        return StrataSums(self.dof, np.array(1 - squares.sum()), squares, ranks, weights).in_floats()

    def polynomials(self, model: Flags) -> Polynomials:
        groups = list(groups_of(self.blocks, model))
        degrees = [self._exact_block(group).rank for group in groups]
        return Polynomials(self.dof, *(_log_coefficients(parts, degrees) for parts in self._products(groups)))

    def _prior(self, group: Group) -> tuple[list[int], fmpq_mat]:
        """The columns X, and C with K = XCX'."""
        if group not in self._priors:
            block, columns = self.blocks[group[0]], [i for member in group for i in self._spans[member]]
            covariance = fmpq_mat(block_diag(*(self._contrasts[member] for member in group)).tolist())
            if block.projected:  # on the span of the contrasts
                products = covariance * _part(self._centred if block.pooled else self._raw, columns, columns)
                products *= covariance
                chosen = _independent(list(range(len(columns))), products)
                if block.has_covariates and len(chosen) != self._floats.span(group)[0].shape[1]:
                    raise nearly_collinear([self.blocks[member] for member in group])
                basis = _part(covariance, chosen, range(len(columns)))
                covariance = basis.transpose() * _part(products, chosen, chosen).solve(basis)
            elif block.has_covariates:  # standardised
                count = len(block.products)
                squares = [sum(self._raw[i, i] for i in columns[first::count]) for first in range(count)]
                scales = [self._raw[0, 0] / (squares[place % count] or 1) for place in range(len(columns))]
                covariance *= fmpq_mat(np.diag(np.array(scales, object)).tolist())
            self._priors[group] = columns, covariance * to_rational(block.scale)
        return self._priors[group]

    def _products(self, groups: Sequence[Group]) -> Iterator[list[fmpq_mat]]:
        """Each block's rows of CX'X, whose determinants give |V|; then those with y taken out of X."""
        priors = list(map(self._prior, groups))
        columns = [i for own, _ in priors for i in own]
        every, ends = range(len(columns)), np.cumsum([len(own) for own, _ in priors]).tolist()
        bordered = _part(self._outside, [*columns, self._y], [*columns, self._y])
        for squares in (bordered, _partial(bordered, [len(columns)])):
            yield [
                covariance * _part(squares, range(end - len(own), end), every)
                for (own, covariance), end in zip(priors, ends, strict=True)
            ]

    def _exact_block(self, group: Group) -> ExactBlock:
        if group not in self._exact_blocks:
            pencil = Pencil(*(_determinant(matrix) for (matrix,) in self._products([group])))
            if pencil.rank != self._floats.rank(group):
                raise nearly_collinear([*self._kept, *(self.blocks[member] for member in group)])
            self._exact_blocks[group] = _simplest(pencil)
        return self._exact_blocks[group]


class _Gram:
    """The integer cross-products of the terms' columns (with plain indicators for every factor), and then y."""

    def __init__(self, design: CodedDesign, terms: Sequence[Block]) -> None:
        widths = _widths(design, terms)
        if sum(widths) > MAX_EXACT_COLUMNS:
            raise BadInput(
                f"digits needs exact arithmetic on {sum(widths):,} columns, and the limit for a design that is "
                f"unbalanced or has covariates is {MAX_EXACT_COLUMNS}; ask for a tolerance instead"
            )
        self.spans = [range(end - width, end) for width, end in zip(widths, np.cumsum(widths).tolist(), strict=True)]
        self.y = sum(widths)
        centred = {name: design.n * c.exact[0] - c.exact[0].sum() for name, c in design.covariates.items()}
        values: dict[Any, NDArray[Any]] = {"y": design.response.exact[0]}
        for names in products_of(terms):
            values[names] = math.prod((centred[name] for name in names), start=np.ones(design.n, object))
        # For each kind of value, the column that it fills in each cell.
        places: list[tuple[Any, NDArray[np.intp]]] = [("y", np.full(len(design.counts), self.y))]
        for term, span in zip(terms, self.spans, strict=True):
            parts = design.partition(term.factors) * len(term.products)
            places += [(names, span.start + parts + index) for index, names in enumerate(term.products)]
        sums = cache(lambda pair: exact_sums(design.cell, values[min(pair, key=str)] * values[max(pair, key=str)]))
        table = np.zeros((self.y + 1, self.y + 1), object)
        for (first, rows), (second, columns) in product(places, repeat=2):
            np.add.at(table, (rows, columns), sums(frozenset((first, second))))
        self.raw = fmpq_mat(table.tolist())


def _widths(design: CodedDesign, terms: Sequence[Block]) -> list[int]:
    return [len(design.sizes(term.factors)) * len(term.products) for term in terms]


def _independent(columns: list[int], products: fmpq_mat) -> list[int]:
    echelon, rank = _part(products, columns, columns).rref()
    return [next(column for column, x in zip(columns, row, strict=True) if x) for row in echelon.tolist()[:rank]]


def _log_coefficients(parts: Sequence[fmpq_mat], degrees: Sequence[int]) -> Floats:
    """The log coefficients of |I + HM|, where H multiplies each part of M's rows by its h, by interpolation."""
    matrix = np.array([row for part in parts for row in part.tolist()], object)
    owners = np.repeat(np.arange(len(parts)), [part.nrows() for part in parts])
    # One characteristic polynomial gives all the powers of the block with the highest degree.
    largest = int(np.argmax(degrees))
    identity, own = np.eye(len(matrix), dtype=int).astype(object), owners == largest
    values = np.empty([degree + 1 for degree in degrees], object)
    across = np.moveaxis(values, largest, -1)
    for point in np.ndindex(across.shape[:-1]):
        h = np.insert(np.array(point, int), largest, 0).astype(object)
        others = fmpq_mat((identity + h[owners, None] * matrix).tolist())
        solved = others.solve(fmpq_mat(identity[:, own].tolist()))
        polynomial = _determinant(parts[largest] * solved) * others.det()
        across[point] = [polynomial[power] for power in range(degrees[largest] + 1)]
    for axis, size in enumerate(values.shape):
        if axis != largest:
            inverse = fmpq_mat([[h**power for power in range(size)] for h in range(size)]).inv()
            values = np.moveaxis(np.tensordot(np.array(inverse.tolist(), object), values, (1, axis)), 0, axis)
    with working_precision(80):
        logs = [float(arb(value).log()) if value else -math.inf for value in values.ravel()]
    return np.reshape(logs, values.shape)


def _contrast_covariance(design: CodedDesign, block: Block) -> NDArray[Any]:
    """The covariance of two cells' effects: δ for each plain factor, times δ − 1/levels for each contrast."""
    cells = representatives(design.partition(block.factors))
    table = np.ones((len(cells), len(cells)), object)
    for name in block.factors:
        same = np.equal.outer(design.levels[name][cells], design.levels[name][cells]).astype(int).astype(object)
        table *= same - fmpq(name in block.contrasts, design.level_counts[name])
    return np.kron(table, np.eye(len(block.products), dtype=int).astype(object))


def _simplest(pencil: Pencil) -> ExactBlock:
    """The block as one stratum, if its K has just one positive eigenvalue."""
    weight = pencil.determinant[1] / pencil.rank
    if pencil.determinant != fmpq_poly([1, weight]) ** pencil.rank:
        return pencil
    return Spectrum((Fraction(int(weight.p), int(weight.q)),), (pencil.rank,), (pencil.explained,))


def _determinant(matrix: fmpq_mat) -> fmpq_poly:
    """|I + h·matrix|."""
    return fmpq_poly((-matrix).charpoly().coeffs()[::-1])


def _partial(products: fmpq_mat, out: Sequence[int]) -> fmpq_mat:
    """The cross-products that remain when some columns are projected out."""
    across = _part(products, out, range(products.ncols()))
    return products - across.transpose() * _part(products, out, out).solve(across)


def _part(matrix: fmpq_mat, rows: Sequence[int], columns: Sequence[int]) -> fmpq_mat:
    return fmpq_mat(len(rows), len(columns), [matrix[row, column] for row in rows for column in columns])
