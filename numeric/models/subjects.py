"""Theorem 1's likelihood by subject, for unbalanced designs with several random terms.

The *inner* blocks are the random terms that lie within the subjects. Their covariance V is block diagonal, and subjects
with the same counts in their cells share one small block, a *pattern*. All other columns W are *outer*: other random
terms, X₀, the compared terms and y. A node needs W'V⁻¹W, and then one Cholesky factor of that plus a ridge.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache

import numpy as np
from scipy import linalg, sparse

from numeric.models.columns import (
    MAX_COLUMNS,
    MAX_ENTRIES,
    condense,
    entries,
    plain_factors,
    scattered,
    width,
    width_in_cell,
)
from numeric.models.design import Block, Codes, Design, Group, groups_of, representatives
from numeric.models.laws import EPSILON, Extent, Flags, Floats
from numeric.models.likelihood import Likelihood
from numeric.models.matrices import cholesky

_MOST_INNER = 256  # columns of one block in one subject
_NULL = 1e-11  # an eigenvalue of a scaled Gram matrix that counts as 0
_CLEAR = 1e-6  # and the least that is clearly not; between the two, Gram matrices are too coarse
_WELL_CONDITIONED = 1e11  # of a pattern's V; the posterior has no mass beyond, since the fit is not that close
_SWEPT = 16  # up to this size, one sweep over all the points beats LAPACK on each
_WIDE = 48  # outer random columns, from which they are eliminated once for each distinct set of random h's
_MOST_TABULATED = 1 << 22  # floats
_CHUNK = 1 << 16  # floats in a working array


@dataclass(frozen=True, eq=False)
class Patterns:
    """The inner blocks, in orthonormal coordinates of each subject's columns."""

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
        return np.where(lost, 1e30, self.counts @ np.log(pivots).sum(axis=0)), stack


@dataclass(frozen=True, eq=False)
class Subjects(Likelihood):
    """One model. The outer columns are those of its random blocks, of its other blocks, of X₀, and y with SST = 1."""

    dof: int  # ν = n − p₀
    patterns: Patterns
    inner: list[int]  # the places of the inner blocks among the model's
    owners: Codes  # the place of each outer column's block, up to X₀
    shared: int  # the number of outer random columns
    inside: Floats  # (subject, coordinate, outer column)
    outside: Floats  # the outer columns' cross-products, outside the span of the inner blocks
    spectra: list[Floats]  # for each block, the positive eigenvalues of its K
    sse: float
    spare: int  # the degrees of freedom of `sse`

    @cached_property
    def rounding(self) -> float:
        """What log B loses: cross-products lose as many digits as the fit is close."""
        if self.spare:
            return 4 * EPSILON * self.dof / self.sse
        # With no residual, the closest fit that matters is that of all the inner blocks but one.
        h = np.array([[1e9 / own.max()] for own in self.spectra]).repeat(len(self.inner), axis=1)
        h[self.inner, range(len(self.inner))] *= 1e-9
        return float(4 * EPSILON * self.dof / self.parts(h)[1].max())

    def seconds(self, points: float, on_grid: bool) -> float:
        """About how long so many points take. On a grid, many share their random h's."""
        (subjects, size, side), patterns = self.inside.shape, len(self.patterns.ranks)
        inner = patterns * size**2 * (size + side**2 / 100)
        if self._early or not self._tabulated:
            inner = 5e4 + 200 * patterns * size**2 + side**2 * (subjects * size + side) / 20
            points = points / 10 if self._early else points  # so many levels leave little doubt about their h's
        distinct = points ** (2 / 3) if on_grid else points
        return float(distinct * inner + points * (100 + (side - self._early) ** 3 / 3)) * 1e-9

    def extents(self) -> list[Extent]:
        signal = self.spare / self.sse if self.spare else self.dof
        rival = max(values.max() for values in self.spectra)
        return [Extent(len(own), own.min(), own.max(), rival, signal, not self.spare) for own in self.spectra]

    def parts(self, h: Floats) -> tuple[Floats, Floats]:
        early = self._early
        random = [*np.unique(self.owners[:early]).tolist(), *self.inner]
        # Points that differ only in the other h's share the costly step. Those with equal inner h's are adjacent.
        weights = np.sqrt(np.arange(len(random)) + math.pi) * np.where(np.isin(random, self.inner), 100, 1)
        keys = weights @ np.log(h[random])
        _, firsts, which = np.unique(keys, return_index=True, return_inverse=True)
        order, side = np.argsort(which, kind="stable"), len(self.outside) - early
        stride = max(_CHUNK // max(self.patterns.covariances[..., 0].size, side**2), 4)
        bounds = np.searchsorted(which[order], np.arange(0, len(firsts) + stride, stride))
        log_determinant, quadratic = np.empty((2, h.shape[1]))
        for start, begin, end in zip(range(0, len(firsts), stride), bounds, bounds[1:], strict=False):
            logs, products = self._whitened(h[:, firsts[start : start + stride]])
            for points in np.array_split(order[begin:end], min(end - begin, 1 + (end - begin) * side**2 // _CHUNK)):
                chosen, own = which[points] - start, h[self.owners[early:, None], points]
                stack = products.take(chosen, axis=2)
                diagonal = np.einsum("iin->in", stack)
                # Without a floor, rounding could make the cross-products of overlapping blocks indefinite.
                floor = 1e-13 * (self._lengths[early:, None] if self.spare else diagonal)
                diagonal[: len(own)] += np.maximum(1 / own, floor[: len(own)])
                diagonal[-1] += 1  # keeps the last pivot positive
                lower = cholesky(stack)
                pivots = lower.diagonal().T[:-1]
                log_determinant[points] = logs[chosen] + 2 * np.log(pivots).sum(axis=0) + np.log(own).sum(axis=0)
                left = products[-1, -1, chosen] - (lower[-1, :-1] ** 2).sum(axis=0)
                quadratic[points] = np.maximum(left, np.maximum(self.sse, 1e-13 * products[-1, -1, chosen]))
        return log_determinant, quadratic

    def _whitened(self, h: Floats) -> tuple[Floats, Floats]:
        """log |V| and W'V⁻¹W as (column, column, point), where V also takes in the `_early` columns."""
        logs, inverses = self.patterns.inverses(h[self.inner])
        early, side = self._early, len(self.outside)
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
        starts = np.flatnonzero(np.diff(self.owners[:early], prepend=-1))
        for point, (inner, own) in enumerate(zip(h[self.inner].T, h[self.owners[:early]].T, strict=True)):
            key = inner.tobytes(), own[starts].tobytes()
            if key not in self._known:
                self._known[key] = self._eliminated(cross_products(firsts.setdefault(key[0], point)), own)
            log_determinant, products[..., point] = self._known[key] if early else self._known.pop(key)
            logs[point] += log_determinant
        return logs, products

    def _eliminated(self, gram: Floats, h: Floats) -> tuple[float, Floats]:
        """What the `_early` columns, with these h's, add to log |V|; and the cross-products that they leave."""
        early = len(h)
        if not early:
            return 0, gram
        ridged = gram[:early, :early].copy()
        ridged[np.diag_indices(early)] += np.maximum(1 / h, 1e-13 * self._lengths[:early])
        lower = linalg.cholesky(ridged.T, lower=True, overwrite_a=True, check_finite=False)
        across = linalg.solve_triangular(lower, gram[:early, early:], lower=True, check_finite=False)
        return float(np.log(lower.diagonal() ** 2 * h).sum()), gram[early:, early:] - across.T @ across

    @cached_property
    def _known(self) -> dict[tuple[bytes, bytes], tuple[float, Floats]]:
        return {}

    @property
    def _early(self) -> int:
        return self.shared if self.shared >= _WIDE else 0

    @property
    def _tabulated(self) -> bool:
        return len(self.patterns.ranks) * math.prod(self.inside.shape[1:]) ** 2 <= _MOST_TABULATED

    @cached_property
    def _lengths(self) -> Floats:
        return np.asarray(self.outside.diagonal() + (self.inside**2).sum(axis=(0, 1)))

    @cached_property
    def _table(self) -> Floats | None:
        """The upper triangle of W'V⁻¹W as a linear function of those of the patterns' V⁻¹, unless that is too large."""
        (_, size, side), count = self.inside.shape, len(self.patterns.ranks)
        if self._early or not self._tabulated:
            return None
        flat = self.inside.reshape(len(self.inside), -1)[np.argsort(self.patterns.of_subject, kind="stable")]
        members = np.split(flat, np.cumsum(np.bincount(self.patterns.of_subject))[:-1])
        sums = np.array([part.T @ part for part in members]).reshape(count, size, side, size, side)
        sums = sums.transpose(2, 4, 1, 3, 0)
        sums = (sums + sums.swapaxes(2, 3)) / (1 + np.eye(size))[..., None]
        return np.asarray(sums[np.triu_indices(side)][:, *np.triu_indices(size)].reshape(side * (side + 1) // 2, -1))


class BySubject:
    """A design reduced by subject. Its memory grows with subjects × outer columns, and not with rows × columns."""

    def __init__(self, design: Design, blocks: Sequence[Block], kept: Sequence[Block], subject: str) -> None:
        self.blocks, self._n = blocks, design.n
        self._inner = [index for index, block in enumerate(blocks) if _lies_within(design, block, subject)]
        rows = condense(design, (*blocks, *kept))
        subjects = design.levels[subject][rows.cells]
        local = []
        for block in (blocks[index] for index in self._inner):
            parts, values = entries(design, rows, block)
            places = _places(design.levels[subject][representatives(design.partition(plain_factors(block)))])
            local.append(scattered(places[parts], values * math.sqrt(block.scale)))

        outer = [Block("1"), *kept, *(block for index, block in enumerate(blocks) if index not in self._inner)]
        pieces = [scattered(*entries(design, rows, block)) for block in outer]
        spans = np.split(np.arange(sum(p.shape[1] for p in pieces)), np.cumsum([p.shape[1] for p in pieces])[:-1])
        self._null = np.concatenate(spans[: 1 + len(kept)])
        self._spans = dict(zip(sorted(set(range(len(blocks))) - set(self._inner)), spans[1 + len(kept) :], strict=True))
        columns = sparse.hstack([*pieces, sparse.csr_array(rows.response[:, None])], format="csr")
        self._gram = (columns.T @ columns).toarray()

        inner = sparse.hstack(local, format="csr")
        count, size = design.level_counts[subject], inner.shape[1]
        places = inner.indices + size * subjects.repeat(np.diff(inner.indptr))
        spread = sparse.csr_array((inner.data, places, inner.indptr), (len(subjects), count * size)).T.tocsr()
        grams = (spread @ inner).toarray().reshape(count, size, size)
        self.patterns, coordinates, self._inner_spectra = _patterns(grams, [part.shape[1] for part in local])
        self._inside = coordinates[self.patterns.of_subject] @ (spread @ columns).toarray().reshape(count, size, -1)

    @staticmethod
    def subject_of(design: Design, blocks: Sequence[Block], kept: Sequence[Block]) -> str | None:
        """The random factor that leaves the fewest outer columns, if this reduction suits the design."""
        random = [block for block in blocks if block.random]
        if len(random) < 2:
            return None

        def outer(name: str) -> int:
            return sum(width(design, block) for block in (*blocks, *kept) if not _lies_within(design, block, name))

        names = sorted({name for block in random for name in plain_factors(block)})
        if not (names := [name for name in names if any(_lies_within(design, block, name) for block in random)]):
            return None
        subject = min(names, key=outer)
        inner = sum(width(design, block) for block in (*blocks, *kept)) - outer(subject)
        per_row = sum(width_in_cell(design, block) for block in (*blocks, *kept))
        fits = (
            outer(subject) <= MAX_COLUMNS and max(inner * outer(subject), len(design.counts) * per_row) <= MAX_ENTRIES
        )
        return subject if fits else None

    def only(self, model: Flags) -> Subjects | None:
        """A model with all the random blocks, or None if its columns are too close to collinear for cross-products."""
        groups = list(groups_of(self.blocks, model))
        null = self._orthonormal(np.eye(len(self._gram))[:, self._null])
        if null is None:
            return None
        outside_null = np.eye(len(self._gram)) - null @ (null.T @ self._gram)
        outer = sorted((g for g in groups if g[0] not in self._inner), key=lambda g: not self.blocks[g[0]].random)
        roots = []
        spectra: dict[Group, Floats] = {
            (index,): own for index, own in zip(self._inner, self._inner_spectra, strict=True)
        }
        for group in outer:
            if (found := self._root(group, outside_null)) is None:
                return None
            roots.append(found[0])
            spectra[group] = found[1]
        response = outside_null[:, -1:]
        total = (response.T @ self._gram @ response).item()
        if total < _CLEAR * self._gram[-1, -1]:
            return None
        change = np.hstack([*roots, null, response / math.sqrt(total)])
        inside = self._inside @ change
        flat, gram = inside.reshape(-1, change.shape[1]), change.T @ self._gram @ change
        outside = gram - flat.T @ flat

        lengths = np.sqrt(gram.diagonal())
        scaled = outside / np.outer(lengths, lengths)
        values, vectors = np.linalg.eigh(scaled[:-1, :-1])
        present = values > _NULL
        inner_rank = int(self.patterns.ranks[self.patterns.of_subject].sum())
        spare = self._n - inner_rank - int(present.sum())
        sse = float(scaled[-1, -1] - (scaled[-1, :-1] @ vectors[:, present]) ** 2 @ (1 / values[present]))
        if inner_rank == self._n:
            sse, outside = 0.0, np.zeros_like(outside)
        elif spare <= 0 or sse < _NULL:
            return None
        owners = np.array([groups.index(g) for g, root in zip(outer, roots, strict=True) for _ in root.T], np.intp)
        shared = sum(root.shape[1] for g, root in zip(outer, roots, strict=True) if self.blocks[g[0]].random)
        inner, dof = [groups.index((index,)) for index in self._inner], self._n - null.shape[1]
        ordered = [spectra[group] for group in groups]
        if not all(own.size for own in ordered):
            return None
        return Subjects(dof, self.patterns, inner, owners, shared, inside, outside, ordered, sse, spare)

    def _root(self, group: Sequence[int], outside_null: Floats) -> tuple[Floats, Floats] | None:
        """The combinations Z of the outer columns with K = ZZ' outside X₀, and the eigenvalues of K."""
        block = self.blocks[group[0]]
        root: Floats | None = np.eye(len(self._gram))[:, np.concatenate([self._spans[index] for index in group])]
        assert root is not None
        if block.pooled:
            root[0] -= self._gram[0] @ root / self._gram[0, 0]
        if block.projected and block.has_covariates:
            count, root = root.shape[1], self._orthonormal(root)
            if root is None or root.shape[1] < count:
                return None
        size = np.einsum("ij,ij->j", root, self._gram @ root).max()
        root = outside_null @ root
        values, vectors = np.linalg.eigh(root.T @ self._gram @ root)
        present = values > _NULL * size
        if (values[present] < _CLEAR * size).any():
            return None
        return root @ vectors[:, present] * math.sqrt(block.scale), values[present] * float(block.scale)

    def _orthonormal(self, combinations: Floats) -> Floats | None:
        """Other combinations of the outer columns with the same span, or None if its rank is in doubt."""
        gram = combinations.T @ self._gram @ combinations
        lengths = np.sqrt(gram.diagonal().clip(1e-16))
        values, vectors = np.linalg.eigh(gram / np.outer(lengths, lengths))
        present = values > 100 * EPSILON
        if values[present].min(initial=1) < _CLEAR:
            return None
        return np.asarray(combinations / lengths @ vectors[:, present] / np.sqrt(values[present]))


def _lies_within(design: Design, block: Block, subject: str) -> bool:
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
    present = values > _NULL * values[:, -1:]
    used = slice(-present.sum(axis=1).max(), None)
    sizes, vectors = np.sqrt(values * present)[:, used, None], vectors.mT[:, used]
    ends = np.cumsum(widths)
    roots = np.split(sizes * vectors, ends[:-1], axis=2)
    covariances = np.ascontiguousarray(np.array([root @ root.mT for root in roots]).transpose(2, 3, 1, 0))
    spectra = [np.linalg.eigvalsh(root.mT @ root)[which].ravel() for root in roots]
    coordinates = vectors / np.where(sizes > 0, sizes, np.inf)
    return Patterns(covariances, which, present.sum(axis=1)), coordinates, [s[s > _NULL * s.max()] for s in spectra]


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
