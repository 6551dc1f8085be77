"""Blocks in exact arithmetic, for the models in which they are orthogonal to each other."""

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

from numeric.models.design import Block, Design, exact_sums, products_of, representatives
from numeric.models.laws import Flags
from numeric.models.strata import Strata
from numeric.operations import BALLS, Number, to_balls

MAX_EXACT_COLUMNS = 200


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

    def at(self, h: arb) -> tuple[arb, arb]:
        """|I + hK|^(−1/2), and the part of the block's sum of squares that stays in y'Ry."""
        spreads = [1 + to_balls(weight) * h for weight in self.weights]
        shrinkage = math.prod(spread**rank for spread, rank in zip(spreads, self.ranks, strict=True))
        left: Number = sum(to_balls(square) / spread for square, spread in zip(self.squares, spreads, strict=True))
        return 1 / BALLS.sqrt(shrinkage), left


@dataclass(frozen=True, eq=False)
class Pencil:
    """Any block. |I + hK| is a polynomial in h, and y'Ry is the ratio of another to it."""

    determinant: fmpq_poly
    bordered: fmpq_poly  # the determinant with y taken out of the block's columns

    @property
    def rank(self) -> int:
        return int(self.determinant.degree())

    @cached_property
    def explained(self) -> Fraction:
        left = self.bordered[self.rank] / self.determinant[self.rank]
        return 1 - Fraction(int(left.p), int(left.q))

    @cached_property
    def _numerator(self) -> fmpq_poly:
        return self.bordered - self.determinant * _rational(1 - self.explained)

    def at(self, h: arb) -> tuple[arb, arb]:
        determinant = arb_poly(self.determinant)(h)
        return determinant.rsqrt(), arb_poly(self._numerator)(h) / determinant


ExactBlock = Spectrum | Pencil
Orthogonal = tuple[int, list[list[ExactBlock] | None]]  # ν, and each model's blocks if they are orthogonal


def orthogonal_strata(strata: Strata, models: Flags) -> Orthogonal:
    """From strata in fractions."""
    total, inside = strata.sse + strata.squares.sum(), strata.weights > 0
    blocks = [
        Spectrum(tuple(weights[own]), tuple(strata.ranks[own].tolist()), tuple(strata.squares[own] / total))
        for weights, own in zip(strata.weights, inside, strict=True)
    ]
    return strata.dof, [
        [blocks[index] for index in np.flatnonzero(model)] if inside[model].sum(axis=0).max() <= 1 else None
        for model in models
    ]


def orthogonal_columns(design: Design, blocks: Sequence[Block], kept: Sequence[Block], models: Flags) -> Orthogonal:
    """From the exact cross-products of the columns."""
    terms = [Block("1"), *kept, *blocks]
    gram = _Gram(design, terms)
    null = gram.independent([i for term in range(1 + len(kept)) for i in gram.spans[term]], gram.raw)
    centred, outside = _partial(gram.raw, [0]), _partial(gram.raw, null)

    @cache
    def prior(members: tuple[int, ...]) -> tuple[list[int], fmpq_mat]:
        """The columns X that are used, and C with K = XCX'."""
        block, columns = blocks[members[0]], [i for member in members for i in gram.spans[1 + len(kept) + member]]
        if not block.projected:
            return columns, _contrast_covariance(design, block) * _rational(block.scale)
        products = centred if block.pooled else gram.raw
        columns = gram.independent(columns, products)
        return columns, _part(products, columns, columns).inv() * _rational(block.scale)

    @cache
    def orthogonal(first: tuple[int, ...], second: tuple[int, ...]) -> bool:
        (rows, left), (columns, right) = prior(first), prior(second)
        return not any((left * _part(outside, rows, columns) * right).entries())

    @cache
    def exact_block(members: tuple[int, ...]) -> ExactBlock:
        columns, covariance = prior(members)
        without_y = _partial(_part(outside, [*columns, gram.y], [*columns, gram.y]), [len(columns)])
        own = range(len(columns))
        squares = _part(outside, columns, columns), _part(without_y, own, own)
        return _simplest(Pencil(*(_determinant(covariance * matrix) for matrix in squares)))

    def blocks_of(model: Flags) -> list[ExactBlock] | None:
        groups = list(_groups(blocks, model))
        return list(map(exact_block, groups)) if all(orthogonal(*pair) for pair in combinations(groups, 2)) else None

    return design.n - len(null), list(map(blocks_of, models))


class _Gram:
    """The integer cross-products of the terms' columns (with plain indicators for every factor), and then y."""

    def __init__(self, design: Design, terms: Sequence[Block]) -> None:
        widths = [len(design.sizes(term.factors)) * len(term.products) for term in terms]
        if sum(widths) > MAX_EXACT_COLUMNS:
            raise ValueError(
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

    @staticmethod
    def independent(columns: list[int], products: fmpq_mat) -> list[int]:
        echelon, rank = _part(products, columns, columns).rref()
        return [next(column for column, x in zip(columns, row, strict=True) if x) for row in echelon.tolist()[:rank]]


def _groups(blocks: Sequence[Block], model: Flags) -> Iterator[tuple[int, ...]]:
    chosen = np.flatnonzero(model).tolist()
    yield from ((index,) for index in chosen if not blocks[index].pooled)
    if pooled := tuple(index for index in chosen if blocks[index].pooled):
        yield pooled


def _contrast_covariance(design: Design, block: Block) -> fmpq_mat:
    """Between two cells' effects: the product of δ for each plain factor and δ − 1/levels for each contrast."""
    cells = representatives(design.partition(block.factors))
    table = np.ones((len(cells), len(cells)), object)
    for name in block.factors:
        same = np.equal.outer(design.levels[name][cells], design.levels[name][cells]).astype(int).astype(object)
        table *= same - fmpq(name in block.contrasts, design.level_counts[name])
    return fmpq_mat(table.tolist())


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


def _rational(x: Fraction) -> fmpq:
    return fmpq(x.numerator, x.denominator)
