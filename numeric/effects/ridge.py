"""The posterior of any one model: at each node of its integral, a ridge regression."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg, sparse

from numeric.arrays import Flags, Floats
from numeric.effects.coding import INTERCEPT, Coding
from numeric.models.columns import entries, scattered
from numeric.models.design import Block, Codes, groups_of
from numeric.models.likelihood import WeightedPoints
from numeric.models.matrices import cholesky
from numeric.models.patterns import CrossProducts, lies_within, within_subjects

_CHUNK = 1 << 21  # floats in a working array
_BY_ROWS = 64  # up to this size, one substitution for all the nodes beats LAPACK on each


@dataclass(frozen=True, eq=False)
class Ridge:
    """`Components`, in the coordinates θ for which the coefficients are `change` · θ and the prior is spherical."""

    weights: Floats
    quadratics: Floats
    random_variances: Floats
    change: Floats
    fitted: Floats  # θ's centred fitted values, in orthonormal coordinates
    means: Floats  # (coordinate, node)
    roots: Floats  # (row, coordinate, node): L⁻¹, where LL' is the precision of θ/σ

    def moments(self, combinations: Floats) -> tuple[Floats, Floats]:
        own, variances = combinations @ self.change, np.zeros((len(combinations), len(self.weights)))
        for k, row in enumerate(self.roots, 1):
            variances += (own[:, :k] @ row[:k]) ** 2
        return own @ self.means, variances

    def explained(self, nodes: Codes, sigma: Floats, random: np.random.Generator) -> Floats:
        theta = self.means[:, nodes] / sigma
        counts = np.bincount(nodes, minlength=len(self.weights))  # the nodes come in order
        normals = random.standard_normal(theta.shape)
        for k, row in enumerate(theta):
            row += np.einsum("in,in->n", self.roots[k:, k].repeat(counts, axis=1), normals[k:])
        return np.asarray(((self.fitted @ theta) ** 2).sum(axis=0))


class Ridges:
    """The components of any model. Random blocks that the coding leaves out are integrated out, subject by subject."""

    def __init__(self, coding: Coding, blocks: Sequence[Block], subject: str | None) -> None:
        self.coding, self.blocks = coding, blocks
        self._random = [block for block in blocks if block.random]
        self._products = None if subject is None else _by_subject(coding, self._random, subject)

    def of(self, model: Flags, nodes: WeightedPoints) -> Iterator[Ridge]:
        groups = [[self.blocks[index] for index in group] for group in groups_of(self.blocks, model)]
        roots = {place: self._root(group) for place, group in enumerate(groups) if group[0] in self.coding.spans}
        owners = np.repeat(np.array(list(roots), np.intp), [root.shape[1] for root in roots.values()])
        change = np.hstack([*roots.values(), self.coding.flat])
        fixed = np.append([not groups[place][0].random for place in owners], [True] * self.coding.flat.shape[1])
        columns = self.coding.triangle @ change
        # The least-squares fit is taken out of y first, so that a close fit loses nothing to the cross-products.
        start = np.linalg.lstsq(columns, self.coding.triangle[:, -1], 1e-12)[0]
        residual = self.coding.chosen(np.array([self.coding.width]))[:, 0] - change @ start
        gram_at = self._cross_products(np.column_stack([change, residual]))

        random = [place for place, group in enumerate(groups) if group[0].random]
        scales = np.array([float(block.scale) for block in self._random])[:, None]
        count = len(nodes.weights)
        for part in np.array_split(np.arange(count), min(count, 1 + count * len(start) ** 2 // _CHUNK)):
            h = nodes.h[:, part]
            ridge = np.vstack([1 / h[owners], np.zeros((len(start) - len(owners), len(part)))])
            means, inverses, quadratics = _solved(gram_at(h[random]), ridge, start[:, None], len(owners))
            yield Ridge(
                nodes.weights[part], quadratics, h[random] * scales, change[:-1], columns[1:] * fixed, means, inverses
            )

    def _root(self, group: Sequence[Block]) -> Floats:
        """Combinations Z of the columns, for which the blocks' K is ZZ'."""
        coding, block = self.coding, group[0]
        root = coding.chosen(np.concatenate([coding.spans[member] for member in group]))
        if block.pooled:
            root = coding.orthonormal(root, coding.chosen(coding.spans[INTERCEPT]) / math.sqrt(coding.design.n))
        elif block.projected:
            root = coding.orthonormal(root)
        else:
            root /= np.resize([coding.spread(product) for product in block.products], root.shape[1])
        return root * math.sqrt(block.scale)

    def _cross_products(self, combinations: Floats) -> Callable[[Floats], Floats]:
        """W'V⁻¹W of these combinations of columns, as (column, column, node), given the random blocks' h's."""
        if self._products is None:
            columns = self.coding.triangle @ combinations
            return lambda h: np.broadcast_to((columns.T @ columns)[..., None], (columns.shape[1],) * 2 + h.shape[1:])
        change = linalg.block_diag(np.eye(len(self._products.owners)), combinations)
        inside, outside = self._products.inside @ change, change.T @ self._products.outside @ change
        products = replace(self._products, inside=inside, outside=outside)

        def at(h: Floats) -> Floats:
            distinct, which = np.unique(h, axis=1, return_inverse=True)
            parts = np.array_split(
                distinct,
                min(distinct.shape[1], 1 + distinct.shape[1] * products.patterns.covariances.size // _CHUNK),
                axis=1,
            )
            return np.concatenate([products(part)[1] for part in parts], axis=2)[..., which.ravel()]

        return at


def _by_subject(coding: Coding, random: Sequence[Block], subject: str) -> CrossProducts:
    design, rows = coding.design, coding.rows
    inner = [place for place, block in enumerate(random) if lies_within(design, block, subject)]
    outer = {
        place: scattered(*entries(design, rows, block)) * math.sqrt(block.scale)
        for place, block in enumerate(random)
        if place not in inner
    }
    columns = sparse.hstack([*outer.values(), sparse.csr_array(coding.table)], format="csr")
    patterns, inside, _ = within_subjects(design, rows, subject, [random[place] for place in inner], columns)
    flat = inside.reshape(-1, columns.shape[1])
    owners = np.repeat(np.array(list(outer), np.intp), [part.shape[1] for part in outer.values()])
    return CrossProducts(patterns, inner, owners, inside, (columns.T @ columns).toarray() - flat.T @ flat)


def _solved(gram: Floats, ridge: Floats, start: Floats, penalised: int) -> tuple[Floats, Floats, Floats]:
    """θ's means, L⁻¹ and y'V⁻¹y, from the cross-products of θ's columns and of the residual that `start` leaves."""
    precision, across = gram[:-1, :-1].copy(), gram[:-1, -1]
    diagonal = np.einsum("iin->in", precision)[:penalised]
    diagonal += np.maximum(ridge[:penalised], 1e-13 * diagonal)  # overlapping blocks leave nothing else in a pivot
    roots = _inverse(cholesky(precision))
    step = np.einsum("ijn,in->jn", roots, np.einsum("ijn,jn->in", roots, across - ridge * start))
    squares = gram[-1, -1] + (step * (np.einsum("ijn,jn->in", gram[:-1, :-1], step) - 2 * across)).sum(axis=0)
    return start + step, roots, squares.clip(0) + (ridge * (start + step) ** 2).sum(axis=0)


def _inverse(lower: Floats) -> Floats:
    """The inverse of each lower triangle of a (row, column, node) stack."""
    if len(lower) > _BY_ROWS:
        inverses = [linalg.lapack.dtrtri(one, lower=True)[0] for one in lower.transpose(2, 0, 1)]
        return np.ascontiguousarray(np.transpose(inverses, (1, 2, 0)))
    inverse = np.zeros(lower.shape)
    for k in range(len(lower)):
        inverse[k, k] = 1 / lower[k, k]
        inverse[k, :k] = -np.einsum("jn,jin->in", lower[k, :k], inverse[:k, :k]) * inverse[k, k]
    return inverse
