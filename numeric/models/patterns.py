"""The covariance V of random terms, taken subject by subject.

The *inner* blocks are the random terms that lie within the subjects. Their V is block diagonal, and subjects with the
same counts in their cells share one small block, a *pattern*. All other columns W are *outer*.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache

import numpy as np
from scipy import sparse

from numeric.arrays import Floats
from numeric.models.columns import (
    MAX_COLUMNS,
    MAX_ENTRIES,
    Condensed,
    entries,
    plain_factors,
    scattered,
    width,
    width_in_cell,
)
from numeric.models.design import Block, CodedDesign, Codes, representatives
from numeric.models.likelihood import UNRESOLVED

NULL = 1e-11  # an eigenvalue of a scaled Gram matrix that counts as 0

_MOST_INNER = 256  # columns of one block in one subject
_WELL_CONDITIONED = 1e11  # of a pattern's V; the posterior has no mass beyond, since the fit is not that close
_SWEPT = 16  # up to this size, one sweep over all the points beats LAPACK on each
_MOST_TABULATED = 1 << 22  # floats


@dataclass(frozen=True, eq=False)
class Patterns:
    """The covariances of the random blocks within a subject. Subjects with the same design share one pattern."""

    covariances: Floats  # (coordinate, coordinate, pattern, block): the Kⱼ
    of_subject: Codes
    ranks: Codes  # of each pattern

    @cached_property
    def counts(self) -> Floats:
        return np.bincount(self.of_subject).astype(float)

    def inverses(self, h: Floats) -> tuple[Floats, Floats]:
        """log |V|, and each pattern's V⁻¹ as (coordinate, coordinate, pattern, point)."""
        size = len(self.covariances)
        stack = (self.covariances.reshape(-1, len(h)) @ h).reshape(*self.covariances.shape[:3], -1)
        diagonal = np.einsum("iipn->ipn", stack)
        diagonal += 1
        greatest = diagonal.max(axis=0)
        if size > _SWEPT:
            values, vectors = np.linalg.eigh(stack.transpose(2, 3, 0, 1))
            values = values.clip(1)
            pivots, stack = (
                values.transpose(2, 0, 1),
                (vectors / values[..., None, :] @ vectors.mT).transpose(2, 3, 0, 1),
            )
        else:
            pivots = _sweep(stack)
        lost = (greatest > _WELL_CONDITIONED * pivots.min(axis=0)).any(axis=0)
        stack[..., lost] = np.eye(size)[..., None, None]
        return np.where(lost, UNRESOLVED, self.counts @ np.log(pivots).sum(axis=0)), stack


@dataclass(frozen=True, eq=False)
class CrossProducts:
    """W'V⁻¹W as a function of the h's. V holds the inner blocks, and the first outer columns, which are random too."""

    patterns: Patterns
    inner: list[int]  # the places of the inner blocks among the h's
    owners: Codes  # and the place of the block of each of those first columns
    inside: Floats  # (subject, coordinate, outer column)
    outside: Floats  # the outer columns' cross-products, outside the span of the inner blocks

    def __call__(self, h: Floats) -> tuple[Floats, Floats]:
        """log |V| and the other columns' W'V⁻¹W as (column, column, point), at points with a row for every block."""
        logs, inverses = self.patterns.inverses(h[self.inner])
        early, side = len(self.owners), len(self.outside)
        if self._table is not None:
            above = inverses.reshape(-1, *inverses.shape[2:])[_upper(len(inverses))].reshape(-1, len(logs))
            return logs, (self._table @ above)[_symmetric(side)] + self.outside[..., None]

        @lru_cache(maxsize=1)
        def cross_products(first: int) -> Floats:
            values, vectors = np.linalg.eigh(inverses[..., first].transpose(2, 0, 1))
            roots = (vectors * np.sqrt(values.clip(0))[:, None]).mT
            whitened = (roots[self.patterns.of_subject] @ self.inside).reshape(-1, side)
            return np.asarray(whitened.T @ whitened + self.outside)

        products, firsts = np.empty((side - early, side - early, len(logs))), dict[bytes, int]()
        starts = np.flatnonzero(np.diff(self.owners, prepend=-1))
        for point, (inner, own) in enumerate(zip(h[self.inner].T, h[self.owners].T, strict=True)):
            key = inner.tobytes(), own[starts].tobytes()
            if key not in self._known:
                self._known[key] = self._eliminated(cross_products(firsts.setdefault(key[0], point)), own)
            log_determinant, products[..., point] = self._known[key] if early else self._known.pop(key)
            logs[point] += log_determinant
        return logs, products

    def _eliminated(self, gram: Floats, h: Floats) -> tuple[float, Floats]:
        """What the random outer columns, with these h's, add to log |V|; and the cross-products that they leave."""
        early = len(h)
        if not early:
            return 0, gram
        ridged = gram.copy()
        ridged[np.diag_indices(early)] += np.maximum(1 / h, 1e-13 * self.lengths[:early])
        # One factorisation does the triangular solve too. SciPy's solver has its own threads, which slow NumPy's.
        ridged[early:, early:] += np.diag(self.lengths[early:] + 1)  # it keeps the unused corner positive definite
        factor = np.linalg.cholesky(ridged)
        across = factor[early:, :early]
        return float(np.log(factor.diagonal()[:early] ** 2 * h).sum()), gram[early:, early:] - across @ across.T

    @cached_property
    def _known(self) -> dict[tuple[bytes, bytes], tuple[float, Floats]]:
        return {}

    @property
    def is_tabulated(self) -> bool:
        return (
            not self.owners.size and len(self.patterns.ranks) * math.prod(self.inside.shape[1:]) ** 2 <= _MOST_TABULATED
        )

    @cached_property
    def lengths(self) -> Floats:
        return np.asarray(self.outside.diagonal() + (self.inside**2).sum(axis=(0, 1)))

    @cached_property
    def _table(self) -> Floats | None:
        """The upper triangle of W'V⁻¹W as a linear function of those of the patterns' V⁻¹, unless that is too large."""
        (_, size, side), count = self.inside.shape, len(self.patterns.ranks)
        if not self.is_tabulated:
            return None
        flat = self.inside.reshape(len(self.inside), -1)[np.argsort(self.patterns.of_subject, kind="stable")]
        members = np.split(flat, np.cumsum(np.bincount(self.patterns.of_subject))[:-1])
        sums = np.array([part.T @ part for part in members]).reshape(count, size, side, size, side)
        sums = sums.transpose(2, 4, 1, 3, 0)
        sums = (sums + sums.swapaxes(2, 3)) / (1 + np.eye(size))[..., None]
        return np.asarray(sums[np.triu_indices(side)][:, *np.triu_indices(size)].reshape(side * (side + 1) // 2, -1))


def choose_subject(design: CodedDesign, blocks: Sequence[Block]) -> str | None:
    """The random factor that leaves the fewest outer columns, unless they are too many."""

    def outer(name: str) -> int:
        return sum(width(design, block) for block in blocks if not lies_within(design, block, name))

    names = sorted({name for block in blocks if block.random for name in plain_factors(block)})
    subject = min(names, key=outer)
    inner = sum(width(design, block) for block in blocks) - outer(subject)
    floats = max(inner * outer(subject), len(design.counts) * sum(width_in_cell(design, block) for block in blocks))
    return subject if inner and outer(subject) <= MAX_COLUMNS and floats <= MAX_ENTRIES else None


def within_subjects(
    design: CodedDesign, rows: Condensed, subject: str, inner: Sequence[Block], outer: sparse.csr_array
) -> tuple[Patterns, Floats, list[Floats]]:
    """The patterns, the outer columns in each subject's coordinates, and the eigenvalues of each inner block's K."""
    local = []
    for block in inner:
        parts, values = entries(design, rows, block)
        places = _places(design.levels[subject][representatives(design.partition(plain_factors(block)))])
        local.append(scattered(places[parts], values * math.sqrt(block.scale)))
    columns = sparse.hstack(local, format="csr")
    count, size = design.level_counts[subject], columns.shape[1]
    places = columns.indices + size * design.levels[subject][rows.cells].repeat(np.diff(columns.indptr))
    spread = sparse.csr_array((columns.data, places, columns.indptr), (len(rows.cells), count * size)).T.tocsr()
    grams = (spread @ columns).toarray().reshape(count, size, size)
    patterns, coordinates, spectra = _patterns(grams, [part.shape[1] for part in local])
    return patterns, coordinates[patterns.of_subject] @ (spread @ outer).toarray().reshape(count, size, -1), spectra


def lies_within(design: CodedDesign, block: Block, subject: str) -> bool:
    """Whether the block is random, and each of its columns belongs to one subject, who has few of them."""
    plain = plain_factors(block)
    if not block.random or len(design.sizes(plain)) != len(design.sizes(plain | {subject})):
        return False
    owners = design.levels[subject][representatives(design.partition(plain))]
    return bool(np.bincount(owners).max() * width_in_cell(design, block) <= _MOST_INNER)


def _places(owners: Codes) -> Codes:
    """Each item's place among those with the same owner."""
    order = np.argsort(owners, kind="stable")
    places = np.empty_like(order)
    places[order] = np.arange(len(order)) - np.searchsorted(owners[order], owners[order])
    return places


def _patterns(grams: Floats, widths: Sequence[int]) -> tuple[Patterns, Floats, list[Floats]]:
    """From each subject's Z'Z: the patterns, their maps from Z'W to coordinates, and each block's eigenvalues."""
    _, firsts, which = np.unique((grams / grams.max()).round(14) + 0.0, True, True, axis=0)
    grams, which = grams[firsts], which.ravel()
    values, vectors = np.linalg.eigh(grams)
    present = values > NULL * values[:, -1:]
    used = slice(-present.sum(axis=1).max(), None)
    sizes, vectors = np.sqrt(values * present)[:, used, None], vectors.mT[:, used]
    ends = np.cumsum(widths)
    roots = np.split(sizes * vectors, ends[:-1], axis=2)
    covariances = np.ascontiguousarray(np.array([root @ root.mT for root in roots]).transpose(2, 3, 1, 0))
    spectra = [np.linalg.eigvalsh(root.mT @ root)[which].ravel() for root in roots]
    coordinates = vectors / np.where(sizes > 0, sizes, np.inf)
    return Patterns(covariances, which, present.sum(axis=1)), coordinates, [s[s > NULL * s.max()] for s in spectra]


def _sweep(stack: Floats) -> Floats:
    """Invert each matrix of a (row, column, ...) stack in place, and return the pivots, none of which is below 1."""
    pivots = np.empty(stack.shape[1:])
    for k in range(len(stack)):
        pivots[k] = np.maximum(stack[k, k], 1)
        column = stack[k].copy()
        row = column / pivots[k]
        stack -= column[:, None] * row
        stack[k], stack[:, k], stack[k, k] = row, row, -1 / pivots[k]
    np.negative(stack, out=stack)
    return pivots


@cache
def _upper(side: int) -> Codes:
    """The places of the upper triangle in a flattened matrix."""
    return np.flatnonzero(np.triu(np.ones((side, side))))


@cache
def _symmetric(side: int) -> Codes:
    """For each entry of a symmetric matrix, its place in the upper triangle."""
    places = np.zeros((side, side), np.intp)
    places[np.triu_indices(side)] = np.arange(side * (side + 1) // 2)
    return np.maximum(places, places.T)
