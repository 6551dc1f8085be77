"""Theorem 1 on any design: the data reduced exactly to their cross products, and the rest in Arb."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from flint import arb, arb_mat, fmpq, fmpq_mat

from bayesproof.errors import BadInput
from numeric.arrays import Array
from numeric.formulas.minsun import log_marginal
from numeric.inputs import Input, Numbers
from numeric.operations import BALLS, to_balls, to_rational

MAX_COLUMNS = 500

_to_rationals = np.frompyfunc(to_rational, 1, 1)


class ExactDesign(NamedTuple):
    dof: int
    products: Array  # [X y]'[X y], as an array of rationals
    blocks: list[slice]  # the columns of X₁ to X_m
    determinants: Array  # |Xⱼ'Xⱼ| for each


def reduce(y: Numbers, x0: Numbers | None, blocks: Sequence[Numbers]) -> ExactDesign:
    """Check a design and form its cross products."""
    response = _columns("y", y)
    if response.shape[1] != 1:
        raise BadInput(f"y must be one column, not {response.shape[1]}")
    names = ["x0", *(f"blocks[{j}]" for j in range(len(blocks)))]
    matrices = [response[:, :0] if x0 is None else _columns("x0", x0), *map(_columns, names[1:], blocks)]
    for name, matrix in zip(names, matrices, strict=True):
        if len(matrix) != len(response):
            raise BadInput(f"{name} has {len(matrix)} rows, but y has {len(response)}")
    edges = [0, *accumulate(matrix.shape[1] for matrix in matrices)]
    if edges[-1] > MAX_COLUMNS:
        raise BadInput(f"the design has {edges[-1]:,} columns, and the limit is {MAX_COLUMNS}")

    total = fmpq_mat(edges[-1] + 1, edges[-1] + 1)
    for start in range(0, len(response), 4096):
        rows = [_to_rationals(matrix[start : start + 4096]) for matrix in (*matrices, response)]
        part = fmpq_mat(np.hstack(rows).tolist())
        total += part.transpose() * part
    products = np.array(total.tolist())

    def determinant(columns: Sequence[int]) -> fmpq:
        return fmpq_mat(products[np.ix_(columns, columns)].tolist()).det() if columns else fmpq(1)

    determinants = [determinant(range(*ends)) for ends in pairwise(edges)]
    if 0 in determinants:
        raise BadInput(f"the columns of {names[determinants.index(fmpq())]} are linearly dependent")
    if determinant([*range(edges[1]), edges[-1]]) == 0:
        raise BadInput("no variation: y lies in the span of x0, so the marginal likelihood is infinite")
    spans = [slice(*ends) for ends in pairwise(edges[1:])]
    return ExactDesign(len(response) - edges[1], products, spans, np.array(determinants[1:], object))


def enclose_log_marginal(design: ExactDesign, g: Array) -> arb:
    g, products = to_balls(g), to_balls(design.products)
    for block, g_j in zip(design.blocks, g, strict=True):
        products[block, block] *= 1 + 1 / g_j  # X'X + M
    det_total = arb_mat(products[:-1, :-1].tolist()).det()
    quadratic = arb_mat(products.tolist()).det() / det_total  # y'Ry is a Schur complement
    columns = np.array([arb(block.stop - block.start) for block in design.blocks], object)
    determinants = to_balls(design.determinants)
    return arb(log_marginal(BALLS, arb(design.dof), quadratic, det_total, determinants, columns, g))


def _columns(name: str, matrix: Numbers) -> Array:
    array = np.asarray(matrix, object if isinstance(matrix, Sequence) else None)
    is_indicator = all(isinstance(x, bool | np.bool_) for x in array.flat)
    array = np.asarray(Input(name, "").read(array.astype(int) if is_indicator else array))
    if array.ndim not in (1, 2) or not len(array):
        raise BadInput(f"{name} must be a column or a matrix, with a row for each observation")
    return array.reshape(len(array), array[0].size if array.ndim == 2 else 1)
