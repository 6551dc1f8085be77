"""The design matrix, condensed to a few rows that have the same cross-products as the data."""

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.linalg import helmert

from bayesproof.errors import BadInput
from numeric.arrays import Floats
from numeric.models.design import Block, CodedDesign, Codes, Factors, Product, products_of, representatives
from numeric.models.matrices import upper_triangle

MAX_COLUMNS = 3000  # beside those of the factor with most levels
MAX_ENTRIES = 100_000_000  # cells × columns


class Condensed(NamedTuple):
    """A row for each cell's means, and some for the spread in the cells."""

    cells: Codes  # a cell whose levels the row has
    products: dict[Product, Floats]
    response: Floats


def condense(design: CodedDesign, blocks: Sequence[Block]) -> Condensed:
    """Each covariate, and the response, is divided by its `unit`."""
    products = products_of(blocks)[1:]
    scaled = {name: column.centred / unit(column.centred) for name, column in design.covariates.items()}
    values = [math.prod(scaled[name] for name in product) for product in products]
    data: Floats = np.array([*values, design.response.centred / unit(design.response.centred)]).T
    means: Floats = np.zeros((len(design.counts), data.shape[1]))
    for _ in range(2):  # the second round removes the rounding errors of the first
        correction = sums_by(design.cell, data) / design.counts[:, None]
        data -= correction[design.cell]
        means += correction

    # Rows can be pooled as far as they share their slopes.
    slopes = design.partition(frozenset().union(*(block.factors for block in blocks if block.has_covariates)))
    groups = slopes[design.cell]
    ordered = data[np.argsort(groups, kind="stable")] if slopes.any() else data
    spreads = [triangle_of(part) for part in np.split(ordered, np.cumsum(np.bincount(groups))[:-1])]
    cells = np.append(np.arange(len(means)), representatives(slopes).repeat([len(part) for part in spreads]))
    roots = np.sqrt(design.counts)
    table = np.vstack([roots[:, None] * means, *spreads])
    columns = {(): np.pad(roots, (0, len(cells) - len(roots))), **dict(zip(products, table.T, strict=False))}
    return Condensed(cells, columns, table[:, -1])


def unit(values: Floats) -> float:
    """A power of two above all the values, so that dividing by it is exact."""
    return math.ldexp(1, min(math.frexp(np.abs(values).max())[1], 1023))


@cache
def contrasts(levels: int) -> Floats:
    """An orthonormal basis of the effects that sum to zero, with a column for each level."""
    return np.asarray(helmert(levels))


def plain_factors(block: Block) -> Factors:
    """The block's factors that are coded by indicators, not by contrasts."""
    return block.factors if is_indicators(block) else block.factors - block.contrasts


def is_indicators(block: Block) -> bool:
    """Whether indicators can code the block. A main effect's contrasts differ from them only along the intercept."""
    return not block.has_covariates and (not block.contrasts or len(block.factors) == 1)


def width_in_cell(design: CodedDesign, block: Block) -> int:
    """The number of columns for each cell of the plain factors."""
    return math.prod(design.level_counts[name] - 1 for name in block.factors - plain_factors(block)) * len(
        block.products
    )


def width(design: CodedDesign, block: Block) -> int:
    return len(design.sizes(plain_factors(block))) * width_in_cell(design, block)


def entries(design: CodedDesign, rows: Condensed, block: Block) -> tuple[Codes, Floats]:
    """Each row's cell of the plain factors, and its values in that cell's columns. All its other values are 0."""
    plain = plain_factors(block)
    parts = design.partition(plain)[rows.cells]
    values = np.column_stack([rows.products[product] for product in block.products])
    if block.projected and not block.has_covariates:
        values = values / np.sqrt(design.sizes(plain))[parts, None]
    if not block.projected and block.has_covariates:  # random slopes are those of standardised covariates
        values = values * math.sqrt(design.n) / np.linalg.norm(values, axis=0).clip(1e-300)
    for name in sorted(block.factors - plain, reverse=True):
        coded = contrasts(design.level_counts[name]).T[design.levels[name][rows.cells]]
        values = (coded[:, :, None] * values[:, None, :]).reshape(len(values), -1)
    return parts, values


def scattered(parts: Codes, values: Floats) -> sparse.csr_array:
    """The sparse matrix of the columns that `entries` describes."""
    count = values.shape[1]
    places = (parts[:, None] * count + np.arange(count)).ravel()
    shape = len(parts), (parts.max() + 1) * count
    return sparse.csr_array((values.ravel(), places, np.arange(0, values.size + 1, count)), shape)


def dense_columns(design: CodedDesign, rows: Condensed, block: Block) -> Floats:
    parts, values = entries(design, rows, block)
    columns = np.zeros((len(parts), parts.max() + 1, values.shape[1]))
    columns[np.arange(len(parts)), parts] = values
    return columns.reshape(len(parts), -1)


def check_size(cells: int, columns: int) -> None:
    if columns > MAX_COLUMNS or cells * columns > MAX_ENTRIES:
        raise BadInput(
            f"the design is too large: it has covariates or is unbalanced, and needs {columns:,} columns"
            f"{f' over {cells:,} cells' if cells else ''}. The limits are {MAX_COLUMNS:,} columns beside the factor "
            f"with most levels, and {MAX_ENTRIES:,} for cells × columns. Leave out the interactions with most cells, "
            "or check that no numeric column is read as a factor. Under zellner-siow, one interaction may have any size"
        )


def triangle_of(table: Floats) -> Floats:
    """R with R'R = table'table. A tall table is taken in pieces, which is faster and keeps long sums accurate."""
    height = max(256, 8 * table.shape[1])
    while (whole := len(table) // height * height) > height:
        pieces = upper_triangle(table[:whole].reshape(-1, height, table.shape[1]))
        table = np.vstack([pieces.reshape(-1, table.shape[1]), table[whole:]])
    return upper_triangle(table)


def sums_by(codes: Codes, table: Floats) -> Floats:
    """The sum of the table's rows that have each code."""
    return np.array([np.bincount(codes, column) for column in table.T], float).T
