"""Any design as small matrices, after one pass over its rows."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from bayesproof.errors import BadInput
from numeric.arrays import EPSILON, Flags, Floats, Integers
from numeric.models.columns import (
    Condensed,
    check_size,
    condense,
    dense_columns,
    is_indicators,
    sums_by,
    triangle_of,
    width,
)
from numeric.models.design import Block, CodedDesign, Product, products_of
from numeric.models.matrices import MatrixLikelihood, upper_triangle
from numeric.models.strata import StrataSums

_MANY_LEVELS = 48
_ROUNDING = 1e-13  # columns that are this close to collinear are taken to be so
_COLLINEAR = 1e-10  # between the two, rounding cannot be told from data
_SMALL = 1e-4  # of a covariate's spread


class Reduction:
    """The blocks' columns and y in orthonormal coordinates, of which the first span X₀."""

    def __init__(self, design: CodedDesign, blocks: Sequence[Block], kept: Sequence[Block] = ()) -> None:
        self.blocks, self._kept, self._n = blocks, kept, design.n
        widths = [width(design, block) for block in (*blocks, *kept)]
        plain = [index for index, block in enumerate(blocks) if is_indicators(block) and widths[index] > _MANY_LEVELS]
        self.absorbed = max(plain, key=widths.__getitem__, default=None)
        check_size(len(design.counts), sum(widths) - (0 if self.absorbed is None else widths[self.absorbed]))
        rows = condense(design, (*blocks, *kept))
        check_size(len(rows.cells), sum(widths) - (0 if self.absorbed is None else widths[self.absorbed]))
        self._products = rows.products

        intercept = rows.products[()][:, None] / math.sqrt(design.n)
        fixed = np.hstack([intercept[:, :0], *(_units(dense_columns(design, rows, block), design.n) for block in kept)])
        fixed, self._condition = _span(fixed - intercept @ (intercept.T @ fixed))
        _check_condition(self._condition, kept)
        parts = [
            intercept[:, :0] if index == self.absorbed else dense_columns(design, rows, block)
            for index, block in enumerate(blocks)
        ]
        table = np.column_stack([intercept, fixed, *parts, rows.response])
        self.null_rank, self.dof = 1 + fixed.shape[1], design.n - 1 - fixed.shape[1]
        self.idle_weights: NDArray[np.floating] = np.zeros(0)
        self.idle_ranks: Integers = np.zeros(0, np.int64)
        ends = self.null_rank + np.cumsum([part.shape[1] for part in parts])
        spans = [np.arange(end - part.shape[1], end) for end, part in zip(ends, parts, strict=True)]
        if self.absorbed is not None:
            own, table = self._absorb(design, rows, blocks[self.absorbed], table)
            spans[self.absorbed] = table.shape[1] - 1 + np.arange(own.shape[1])
            table = np.column_stack([table[:, :-1], own, table[:, -1]])
        triangle = triangle_of(table)
        self.columns = [triangle[:, span] for span in spans]

        size = np.linalg.norm(triangle[self.null_rank :, -1])
        self.left = float(size / np.linalg.norm(triangle[1:, -1]))  # the share of y's spread that X₀ leaves
        self.response = triangle[self.null_rank :, -1] / (size or 1)
        self.noise = 8 * EPSILON * self._condition / max(self.left, EPSILON)
        self._roots: dict[int, tuple[Floats, float]] = {}

    def matrices(self, pooled: Sequence[int] = ()) -> MatrixLikelihood:
        """The blocks that are not pooled, and then one that joins the `pooled` ones, if there are any."""
        single = [index for index, block in enumerate(self.blocks) if not block.pooled]
        self._roots |= {index: self._root([index]) for index in single if index not in self._roots}
        roots = [self._roots[index] for index in single] + ([self._root(pooled)] if pooled else [])
        weights = np.outer([index == self.absorbed for index in single] + [0] * bool(pooled), self.idle_weights)
        idle = StrataSums(self.dof, np.zeros(()), np.zeros(len(self.idle_ranks)), self.idle_ranks, weights)
        noise = self.noise * max(condition for _, condition in roots)
        return MatrixLikelihood(self.dof, [root for root, _ in roots], self.response, 0.0, idle, noise)

    def regressions(self, models: Flags) -> tuple[Floats, Floats, Integers, float] | None:
        """If each model is one block of plain covariates: their explained and residual shares, ranks, and the noise."""
        if self.null_rank > 1 or not all(block.pooled for block in self.blocks):
            return None
        columns = _units(np.hstack(self.columns), self._n)[1:]
        basis, condition = _span(columns)
        if not basis.shape[1] == columns.shape[1] < self.dof or condition * _COLLINEAR > 1:
            return None
        table = np.vstack([columns.T, self.response])
        chosen = np.column_stack([models.repeat([part.shape[1] for part in self.columns], axis=1), models.any(axis=1)])
        ranks, (explained, sse) = chosen.sum(axis=1) - 1, np.empty((2, len(models)))
        for rank in np.unique(ranks):
            for rows in np.array_split(np.flatnonzero(ranks == rank), 1 + len(models) // 8192):
                last = upper_triangle(table[chosen[rows].nonzero()[1].reshape(-1, rank + 1)].mT)[..., -1] ** 2
                explained[rows], sse[rows] = last[:, :-1].sum(axis=1), last[:, -1]
        return explained, sse, ranks, self.noise * condition

    def span(self, members: Sequence[int]) -> tuple[Floats, float]:
        """An orthonormal basis of blocks with covariates that share a projection, and their condition number."""
        blocks = [self.blocks[index] for index in members]
        columns = _units(np.hstack([self.columns[index] for index in members]), self._n)
        if blocks[0].pooled:
            columns[0] = 0
        basis, condition = _span(columns)
        _check_condition(condition, blocks)
        if basis.shape[1] < columns.shape[1]:
            _check_covariates(self._products, products_of(blocks), self._n)
        return basis, condition

    def rank(self, members: Sequence[int]) -> int:
        """The rank, outside X₀, of the blocks that share a g."""
        return int(self._root(members)[0].shape[1] + (self.absorbed in members) * self.idle_ranks.sum())

    def _root(self, members: Sequence[int]) -> tuple[Floats, float]:
        """Z with K = ZZ' outside X₀, and the factor by which finding it magnifies errors."""
        block = self.blocks[members[0]]
        projected = block.projected and (block.has_covariates or len(members) > 1)
        columns, condition = self.span(members) if projected else (self.columns[members[0]], 1.0)
        basis, sizes, _ = np.linalg.svd(columns[self.null_rank :], full_matrices=False)
        lengths, involved = np.linalg.norm(columns, axis=0), [*self._kept, *(self.blocks[index] for index in members)]
        least = _ROUNDING * condition * self._condition if any(b.has_covariates for b in involved) else _COLLINEAR
        present = sizes > least * lengths.max(initial=0)
        if present.any():  # what lies close to X₀ is found as a small difference
            condition *= max(1, lengths.min() / sizes[present].min())
        _check_condition(condition * self._condition, involved)
        return basis[:, present] * sizes[present] * math.sqrt(block.scale), condition

    def _absorb(self, design: CodedDesign, rows: Condensed, block: Block, table: Floats) -> tuple[Floats, Floats]:
        """Absorb a factor with many levels without forming its columns, and return a few that stand for them.

        Levels of equal weight span an eigenspace of its K. The table fills only a few directions of it; the rest idle.
        """
        levels, sizes = design.partition(block.factors)[rows.cells], design.sizes(block.factors)
        indicator = rows.products[()][:, None] / np.sqrt(sizes[levels, None])
        between = sums_by(levels, indicator * table)
        weights = np.ones_like(sizes) if block.projected else sizes
        distinct, counts = np.unique(weights, return_counts=True)
        parts = [triangle_of(between[weights == weight]) for weight in distinct]
        filled = np.array([len(part) for part in parts])
        check_size(0, filled.sum())
        idle = counts > filled
        self.idle_weights, self.idle_ranks = distinct[idle] * float(block.scale), (counts - filled)[idle]
        table = np.vstack([*parts, triangle_of(table - indicator * between[levels])])
        return np.eye(len(table), filled.sum()) * np.sqrt(distinct.repeat(filled)), table


def nearly_collinear(blocks: Sequence[Block]) -> BadInput:
    return BadInput(
        f"the columns of {' + '.join(block.name for block in blocks)} are nearly but not exactly collinear, so the "
        "result would rest on a covariate's last digits; leave out one that is computed from others, round it, or "
        "look for an outlier"
    )


def _check_condition(condition: float, blocks: Sequence[Block]) -> None:
    if condition * _COLLINEAR > 1:
        raise nearly_collinear(blocks)


def _check_covariates(columns: dict[Product, Floats], products: Sequence[Product], n: int) -> None:
    """Refuse covariates that share a g and are collinear, since their prior covariance (X'X)⁻¹ does not exist."""
    _, sizes, directions = np.linalg.svd(triangle_of(_units(np.column_stack([columns[p] for p in products]), n)))
    if len(sizes) < len(products) or sizes[-1] < _COLLINEAR:
        involved = np.abs(directions[-1]) > 1e-6
        names = [repr(":".join(product)) for product, used in zip(products, involved, strict=True) if used and product]
        if len(names) > 1:
            raise BadInput(
                f"the covariates {' and '.join(names)} share one g but are collinear, so their prior does not exist; "
                "leave one of them out"
            )


def _span(columns: Floats) -> tuple[Floats, float]:
    """An orthonormal basis of columns that were `_units`, and their condition number."""
    basis, sizes, _ = np.linalg.svd(columns, full_matrices=False)
    present = sizes > _ROUNDING
    return basis[:, present], float(1 / sizes[present].min(initial=1))


def _units(columns: Floats, n: int) -> Floats:
    """The columns, whose n values are below 1, scaled to length 1.

    Centring leaves an error near ε in every value. So a column of that size is zero, and a small one stays short,
    which shows in the condition number.
    """
    sizes, full = np.linalg.norm(columns, axis=0), math.sqrt(n)
    units: Floats = columns / np.where(sizes > 100 * EPSILON * full, sizes.clip(_SMALL * full), np.inf)
    return units
