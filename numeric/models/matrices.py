"""Theorem 1's likelihood, for blocks that need not commute, and the search for strata where they do."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise, permutations

import numpy as np

from numeric.arrays import Flags, Floats
from numeric.models.axes import Extent
from numeric.models.likelihood import ModelLikelihood
from numeric.models.strata import StrataSums

NEGLIGIBLE = 1e-12  # of an eigenvalue's or a commutator's size; what is neglected joins the noise

_CHUNK = 1 << 19  # floats in a working array
_WELL_CONDITIONED = 1e8
_BY_MINORS = 10  # up to this many blocks of one column each, it is quickest to expand the determinants
_NO_OVERFLOW = 1e28  # of each h and each eigenvalue of hK, in that expansion
_BY_COLUMNS = 24  # up to this size, one factorisation of all the points together beats LAPACK on each


@dataclass(frozen=True, eq=False)
class MatrixLikelihood(ModelLikelihood):
    """The blocks Kⱼ = ZⱼZⱼ' and y, in orthonormal coordinates outside X₀, with SST = 1.

    B = |V|^(−1/2) (SSE + y'V⁻¹y)^(−ν/2), where V = I + Σ hⱼKⱼ.
    """

    dof: int  # ν = n − p₀
    roots: Sequence[Floats]  # the Zⱼ, each with orthogonal columns
    response: Floats
    sse: float  # the sum of squares outside these coordinates
    idle: StrataSums  # further directions of a many-level factor, in which y and all other blocks are zero
    noise: float  # the relative error with which the data were reduced

    def only(self, model: Flags) -> "MatrixLikelihood":
        """One model's blocks, in coordinates of their own span."""
        roots = [root for root, chosen in zip(self.roots, model, strict=True) if chosen]
        units = np.hstack([root / np.linalg.norm(root, axis=0) for root in roots])
        basis, sizes = (units, np.ones(units.shape[1])) if len(roots) == 1 else np.linalg.svd(units, False)[:2]
        spanned = sizes > 100 * self.noise
        basis = basis[:, spanned]
        response = self.response @ basis
        residual = self.response - basis @ response
        idle = self.idle.only(model) if self.idle.ranks.size else replace(self.idle, weights=self.idle.weights[model])
        saturated = len(response) + idle.ranks.sum() == self.dof
        sse = 0.0 if saturated else self.sse + residual @ residual
        noise = self.noise / min(sizes[spanned].min(), 1)
        return MatrixLikelihood(self.dof, [basis.T @ root for root in roots], response, sse, idle, noise)

    @property
    def spare(self) -> int:
        """The residual degrees of freedom."""
        return int(self.dof - len(self.response) - self.idle.ranks.sum())

    @cached_property
    def commuting(self) -> Flags:
        """Which pairs of blocks commute, as far as two random vectors can tell."""
        probes = np.random.default_rng(0).standard_normal((len(self.response), 2))
        units = [root / np.linalg.norm(root[:, 0]) for root in self.roots]
        once = np.hstack([unit @ (unit.T @ probes) for unit in units])
        twice = np.array([unit @ (unit.T @ once) for unit in units]).reshape(len(units), len(probes), -1, 2)
        commuting: Flags = np.abs(twice - twice.transpose(2, 1, 0, 3)).max(axis=(1, 3)) < NEGLIGIBLE
        return commuting

    def strata(self) -> StrataSums | None:
        """The common eigenspaces, found by splitting the space by one block after another, if there are any."""
        if not self.commuting.all():
            return None
        sizes = [float(root[:, 0] @ root[:, 0]) for root in self.roots]
        spaces = [np.eye(len(self.response))]
        for root, size in zip(self.roots, sizes, strict=True):
            spaces = [part for space in spaces for part in _eigenspaces(space, root, NEGLIGIBLE * size)]
        ranks = np.array([space.shape[1] for space in spaces])
        basis, starts = np.hstack(spaces), np.cumsum(ranks) - ranks
        weights, defect = [], 0.0
        for root, size in zip(self.roots, sizes, strict=True):
            image = root @ (root.T @ basis)
            values = np.add.reduceat((basis * image).sum(axis=0), starts) / ranks
            weights.append(np.where(values > NEGLIGIBLE * size, values, 0))
            defect = max(defect, np.abs(image - basis * weights[-1].repeat(ranks)).max() / size)
        if defect > NEGLIGIBLE or not np.array_equal(np.sign(weights) @ ranks, [r.shape[1] for r in self.roots]):
            return None
        squares = np.append(np.add.reduceat((self.response @ basis) ** 2, starts), self.idle.squares)
        ranks, table = np.append(ranks, self.idle.ranks), np.hstack([weights, self.idle.weights])
        sse = np.array(0.0 if ranks.sum() == self.dof else self.sse)
        return StrataSums(self.dof, sse, squares, ranks, table, self.noise + defect).only(np.ones(len(table), bool))

    def extents(self) -> list[Extent]:
        values = [
            np.append((root**2).sum(axis=0), idle[idle > 0])
            for root, idle in zip(self.roots, self.idle.weights, strict=True)
        ]
        ranks = [root.shape[1] for root in self.roots] + (self.idle.weights > 0) @ self.idle.ranks
        signal = float(self.response @ self.response) * (self.spare / self.sse if self.spare else self.dof)
        rival = max(own.max() for own in values)
        return [
            Extent(int(rank), own.min(), own.max(), rival, signal, not self.spare)
            for rank, own in zip(ranks, values, strict=True)
        ]

    def on_grid(self, nodes: Sequence[Floats]) -> Floats:
        """log B at every combination of the blocks' nodes.

        Blocks are eliminated one by one. One decomposition serves all the nodes of a block, and no matrix is squared,
        so huge effects lose nothing.
        """
        sizes = [(root.shape[1], len(h)) for root, h in zip(self.roots, nodes, strict=True)]
        orders = permutations(self._by_size) if len(nodes) <= 4 else [tuple(self._by_size)]
        order = min(orders, key=lambda order: _work([sizes[block] for block in order]))
        columns = np.column_stack([*(self.roots[block] for block in order), self.response])
        steps = [(self.roots[block].shape[1], nodes[block]) for block in order]
        logs: Floats = self._eliminate(columns[None], steps)[0].transpose(np.argsort(order))
        for block, h in enumerate(np.meshgrid(*nodes, indexing="ij", sparse=True)):
            logs -= np.log1p(h[..., None] * self.idle.weights[block]) @ self.idle.ranks / 2
        return logs

    def _eliminate(self, columns: Floats, steps: Sequence[tuple[int, Floats]]) -> Floats:
        """log B over the remaining axes, for a stack of matrices [Zⱼ ... y] that the earlier blocks have whitened."""
        (width, h), *later = steps
        triangle = upper_triangle(columns)
        basis, values, _ = np.linalg.svd(triangle[:, :width, :width], full_matrices=False)
        inside, outside = basis.mT @ triangle[:, :width, width:], triangle[:, width:, width:]
        size = len(h) * max([inside[0].size + outside[0].size, *(len(nodes) for _, nodes in later)])
        results = []
        for part in np.array_split(np.arange(len(columns)), min(len(columns), 1 + len(columns) * size // _CHUNK)):
            spread = 1 + values[part, None] ** 2 * h[:, None]
            log_determinant = np.log(spread).sum(axis=-1)
            if later:
                whitened = inside[part, None] / np.sqrt(spread)[..., None]
                below = np.broadcast_to(outside[part, None], (*spread.shape[:2], *outside.shape[1:]))
                stack = np.concatenate([whitened, below], axis=2)
                logs = self._eliminate(stack.reshape(-1, *stack.shape[2:]), later)
                logs -= np.expand_dims(log_determinant.ravel(), tuple(range(1, logs.ndim))) / 2
                results.append(logs.reshape(len(part), len(h), *logs.shape[1:]))
            else:
                quadratic = self.sse + (outside[part] ** 2).sum(axis=1) + (1 / spread @ inside[part] ** 2)[..., 0]
                results.append(-(log_determinant + self.dof * np.log(quadratic)) / 2)
        return np.concatenate(results)

    def parts(self, h: Floats) -> tuple[Floats, Floats]:
        """log |V| and y'V⁻¹y, by Cholesky factors where those are accurate, and by QR elsewhere."""
        sizes = np.array([root[:, 0] @ root[:, 0] for root in self.roots])
        if self._minors is not None and h.max() * sizes.max(initial=1) < _NO_OVERFLOW:
            return self._by_minors(self._minors, h)
        small = len(self.response) <= self._rest[1].shape[1]
        condition = sizes @ h
        if not small:  # y'V⁻¹y then comes from a difference
            condition = np.maximum(condition, self.dof / (100 * self.sse) if self.sse else 0)
        safe = condition < _WELL_CONDITIONED
        logs, quadratics = self.idle.ranks @ np.log1p(self.idle.weights.T @ h), np.empty(h.shape[1])
        side = 1 + min(len(self.response), self._rest[1].shape[1])
        for points, method, size in (
            (safe, self._by_observations if small else self._by_coefficients, side**2),
            (~safe, self._by_square_roots, self._rest[1].size + self._rest[1].shape[1] ** 2),
        ):
            indices = np.flatnonzero(points)
            for start in range(0, len(indices), stride := 1 + _CHUNK // size):
                part = indices[start : start + stride]
                log_determinant, quadratic = method(h[:, part].T)
                logs[part] += log_determinant
                quadratics[part] = self.sse + quadratic
        return logs, quadratics

    def _by_minors(self, minors: Floats, h: Floats) -> tuple[Floats, Floats]:
        """|V| and |V| · y'Ry are sums over the subsets of columns, with positive terms. Each half has its products."""
        first, second = (_subset_products(half) for half in np.array_split(h, 2))
        sums = (minors.reshape(-1, len(second)) @ second).reshape(2, len(first), -1)
        determinant, bordered = np.einsum("kin,in->kn", sums, first)
        return np.log(determinant), bordered / determinant

    def _by_observations(self, h: Floats) -> tuple[Floats, Floats]:
        """log |V| and y'V⁻¹y from V, bordered by y: best where the blocks overlap so much that V is small."""
        lower = _cholesky_of_sums(self._bordered, np.column_stack([h, np.ones(len(h))]))
        return 2 * np.log(lower.diagonal()[:, :-1]).sum(axis=1), (lower[-1, :-1] ** 2).sum(axis=0)

    def _by_coefficients(self, h: Floats) -> tuple[Floats, Floats]:
        """log |V| and y'V⁻¹y from the normal equations of all blocks but the largest, which may have many levels."""
        values, counts, grams = self._grams
        spread, others = 1 + h[:, self._by_size[:1]] * values, h[:, self._rest[2]]
        ridge = np.column_stack([1 / others, np.full(len(h), self.sse)])
        pivots = _cholesky_of_sums(grams, 1 / spread, ridge).diagonal() ** 2
        return np.log(spread) @ counts + np.log(pivots[:, :-1] * others).sum(axis=1), pivots[:, -1] - self.sse

    def _by_square_roots(self, h: Floats) -> tuple[Floats, Floats]:
        """log |V| and y'V⁻¹y by QR of the ridge regression, where the normal equations lose too much."""
        values, columns, owners = self._rest
        spread, others = 1 + h[:, self._by_size[:1]] * values, h[:, owners]
        ridge = np.eye(len(owners), len(owners) + 1) / np.sqrt(others)[..., None]
        stack = np.concatenate([columns / np.sqrt(spread)[..., None], ridge], axis=1)
        pivots = upper_triangle(stack).diagonal(0, 1, 2) ** 2
        return np.log(spread).sum(axis=1) + np.log(pivots[:, :-1] * others).sum(axis=1), pivots[:, -1]

    @cached_property
    def _minors(self) -> Floats | None:
        """For each subset of the blocks: its Gram determinant; and then that times the residual of y."""
        count = len(self.roots)
        if count > _BY_MINORS or self.idle.ranks.size or any(root.shape[1] > 1 for root in self.roots):
            return None
        chosen = np.arange(1, 2 << count, 2)[:, None, None] >> np.arange(count, -1, -1) & 1  # y is the last bit
        columns = np.column_stack([*self.roots, self.response])
        stack = np.concatenate([columns * chosen, np.eye(count + 1) * (1 - chosen)], axis=1)
        pivots = upper_triangle(stack).diagonal(0, 1, 2) ** 2
        determinants = pivots[:, :-1].prod(axis=1)
        return np.array([determinants, determinants * (self.sse + pivots[:, -1])])

    @cached_property
    def _by_size(self) -> list[int]:
        return sorted(range(len(self.roots)), key=lambda block: -self.roots[block].shape[1])

    @cached_property
    def _rest(self) -> tuple[Floats, Floats, list[int]]:
        """The largest block's eigenvalues; the other blocks and y in its eigenvectors; and each column's block."""
        largest, *others = self._by_size
        basis, sizes, _ = np.linalg.svd(self.roots[largest])
        columns = basis.T @ np.column_stack([*(self.roots[block] for block in others), self.response])
        owners = [block for block in others for _ in range(self.roots[block].shape[1])]
        return np.pad(sizes**2, (0, len(basis) - len(sizes))), columns, owners

    @cached_property
    def _grams(self) -> tuple[Floats, Floats, Floats]:
        """The largest block's distinct eigenvalues, their multiplicities, and the Gram matrix of `_rest` in each."""
        values, columns, _ = self._rest
        cuts = np.flatnonzero(-np.diff(values) > NEGLIGIBLE * values[:-1]) + 1
        parts = np.split(columns, cuts)
        grams = np.array([(part.T @ part).ravel() for part in parts])
        return values[np.append(0, cuts)], np.array([len(part) for part in parts], float), grams

    @cached_property
    def _bordered(self) -> Floats:
        constant = np.eye(len(self.response) + 1)
        constant[-1] = constant[:, -1] = np.append(self.response, 2)  # y'V⁻¹y ≤ 1, so any greater corner will do
        return np.array([*(np.pad(root @ root.T, (0, 1)).ravel() for root in self.roots), constant.ravel()])


def upper_triangle(stack: Floats) -> Floats:
    """The R of each matrix's QR decomposition."""
    return np.asarray(np.linalg.qr(stack, mode="r"))


def _subset_products(h: Floats) -> Floats:
    """The product of each subset of the rows, with the first row as the highest bit."""
    products = np.ones((1 << len(h), h.shape[1]))
    for bit, row in enumerate(h[::-1]):
        np.multiply(products[: 1 << bit], row, out=products[1 << bit : 2 << bit])
    return products


def _work(steps: Sequence[tuple[int, int]]) -> float:
    """The operations that it takes to eliminate blocks with these numbers of columns and of nodes."""
    work, count = 0.0, 1
    for index, (width, nodes) in enumerate(steps):
        work += count * (4 * (sum(columns for columns, _ in steps[index:]) + 5) ** 3 + 8 * width**3)
        count *= nodes
    return work + 30 * count * steps[-1][0]


def _cholesky_of_sums(flat: Floats, coefficients: Floats, ridge: Floats | None = None) -> Floats:
    """The lower triangles, as (row, column, point), for sums of flattened matrices with each point's coefficients."""
    size = math.isqrt(flat.shape[1])
    stack = flat.T @ coefficients.T if size <= _BY_COLUMNS else (coefficients @ flat).T
    if ridge is not None:
        stack[:: size + 1] += ridge.T
    return cholesky(stack.reshape(size, size, -1))


def cholesky(stack: Floats) -> Floats:
    """The lower triangles of a (row, column, point) stack, which may be overwritten."""
    size = len(stack)
    if size > _BY_COLUMNS:
        return np.asarray(np.linalg.cholesky(stack.transpose(2, 0, 1))).transpose(1, 2, 0)
    for k in range(size):
        stack[k:, k] -= np.einsum("ijn,jn->in", stack[k:, :k], stack[k, :k])
        stack[k:, k] /= np.sqrt(stack[k, k])
    return stack


def _eigenspaces(space: Floats, root: Floats, gap: float) -> list[Floats]:
    if space.shape[1] == 1:
        return [space]
    coordinates = space.T @ root
    values, vectors = np.linalg.eigh(coordinates @ coordinates.T)
    cuts = [0, *(np.flatnonzero(np.diff(values) > gap) + 1), len(values)]
    return [space] if len(cuts) == 2 else [space @ vectors[:, start:stop] for start, stop in pairwise(cuts)]
