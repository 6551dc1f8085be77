"""Theorem 1's likelihood by subject, for unbalanced designs with several random terms.

The outer columns W (see `patterns`) are those of the other random terms, the compared terms, X₀ and y. A node needs
W'V⁻¹W, and then one Cholesky factor of that plus a ridge.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from numeric.arrays import EPSILON, Flags, Floats
from numeric.models.axes import Extent
from numeric.models.columns import (
    condense,
    entries,
    scattered,
)
from numeric.models.design import Block, CodedDesign, Codes, Group, groups_of
from numeric.models.likelihood import ModelLikelihood
from numeric.models.matrices import cholesky
from numeric.models.patterns import NULL, CrossProducts, choose_subject, lies_within, within_subjects

_CLEAR = 1e-6  # the least eigenvalue of a scaled Gram matrix that is clearly not 0
_WIDE = 48  # outer random columns, from which they are eliminated once for each distinct set of random h's
_CHUNK = 1 << 16  # floats in a working array


@dataclass(frozen=True, eq=False)
class Subjects(ModelLikelihood):
    """One model's likelihood. The outer columns are its random blocks', its others', X₀'s, and y with SST = 1."""

    dof: int  # ν = n − p₀
    products: CrossProducts
    owners: Codes  # the place of the block of each column that `products` leaves, up to X₀
    spectra: list[Floats]  # for each block, the positive eigenvalues of its K
    sse: float
    spare: int  # the degrees of freedom of `sse`

    @cached_property
    def rounding(self) -> float:
        """The rounding error of log B. Cross-products lose as many digits as the fit is close."""
        if self.spare:
            return 4 * EPSILON * self.dof / self.sse
        # With no residual, the closest fit that matters is that of all the inner blocks but one.
        h = np.array([[1e9 / own.max()] for own in self.spectra]).repeat(len(self.products.inner), axis=1)
        h[self.products.inner, range(len(self.products.inner))] *= 1e-9
        return float(4 * EPSILON * self.dof / self.parts(h)[1].max())

    def seconds(self, points: float, on_grid: bool) -> float:
        """About how long so many points take. On a grid, many share their random h's."""
        (subjects, size, side), patterns = self.products.inside.shape, len(self.products.patterns.ranks)
        early = len(self.products.owners)
        inner = patterns * size**2 * (size + side**2 / 100)
        if not self.products.is_tabulated:
            inner = 5e4 + 200 * patterns * size**2 + side**2 * (subjects * size + side) / 20
            points = points / 10 if early else points  # so many levels leave little doubt about their h's
        distinct = points ** (2 / 3) if on_grid else points
        return float(distinct * inner + points * (100 + (side - early) ** 3 / 3)) * 1e-9

    def extents(self) -> list[Extent]:
        signal = self.spare / self.sse if self.spare else self.dof
        rival = max(values.max() for values in self.spectra)
        return [Extent(len(own), own.min(), own.max(), rival, signal, not self.spare) for own in self.spectra]

    def parts(self, h: Floats) -> tuple[Floats, Floats]:
        early = len(self.products.owners)
        random = [*np.unique(self.products.owners).tolist(), *self.products.inner]
        # Points that differ only in the other h's share the costly step. Those with equal inner h's are adjacent.
        weights = np.sqrt(np.arange(len(random)) + math.pi) * np.where(np.isin(random, self.products.inner), 100, 1)
        keys = weights @ np.log(h[random])
        _, firsts, which = np.unique(keys, return_index=True, return_inverse=True)
        order, side = np.argsort(which, kind="stable"), len(self.products.outside) - early
        stride = max(_CHUNK // max(self.products.patterns.covariances[..., 0].size, side**2), 4)
        bounds = np.searchsorted(which[order], np.arange(0, len(firsts) + stride, stride))
        log_determinant, quadratic = np.empty((2, h.shape[1]))
        for start, begin, end in zip(range(0, len(firsts), stride), bounds, bounds[1:], strict=False):
            logs, products = self.products(h[:, firsts[start : start + stride]])
            for points in np.array_split(order[begin:end], min(end - begin, 1 + (end - begin) * side**2 // _CHUNK)):
                chosen, own = which[points] - start, h[self.owners[:, None], points]
                stack = products.take(chosen, axis=2)
                diagonal = np.einsum("iin->in", stack)
                # Without a floor, rounding could make the cross-products of overlapping blocks indefinite.
                floor = 1e-13 * (self.products.lengths[early:, None] if self.spare else diagonal)
                diagonal[: len(own)] += np.maximum(1 / own, floor[: len(own)])
                diagonal[-1] += 1  # keeps the last pivot positive
                lower = cholesky(stack)
                pivots = lower.diagonal().T[:-1]
                log_determinant[points] = logs[chosen] + 2 * np.log(pivots).sum(axis=0) + np.log(own).sum(axis=0)
                left = products[-1, -1, chosen] - (lower[-1, :-1] ** 2).sum(axis=0)
                quadratic[points] = np.maximum(left, np.maximum(self.sse, 1e-13 * products[-1, -1, chosen]))
        return log_determinant, quadratic


class BySubject:
    """A design reduced by subject. Its memory grows with subjects × outer columns, and not with rows × columns."""

    def __init__(self, design: CodedDesign, blocks: Sequence[Block], kept: Sequence[Block], subject: str) -> None:
        self.blocks, self._n = blocks, design.n
        self._inner = [index for index, block in enumerate(blocks) if lies_within(design, block, subject)]
        rows = condense(design, (*blocks, *kept))
        outer = [Block("1"), *kept, *(block for index, block in enumerate(blocks) if index not in self._inner)]
        pieces = [scattered(*entries(design, rows, block)) for block in outer]
        spans = np.split(np.arange(sum(p.shape[1] for p in pieces)), np.cumsum([p.shape[1] for p in pieces])[:-1])
        self._null = np.concatenate(spans[: 1 + len(kept)])
        self._spans = dict(zip(sorted(set(range(len(blocks))) - set(self._inner)), spans[1 + len(kept) :], strict=True))
        columns = sparse.hstack([*pieces, sparse.csr_array(rows.response[:, None])], format="csr")
        self._gram = (columns.T @ columns).toarray()

        inner = [blocks[index] for index in self._inner]
        self.patterns, self._inside, self._inner_spectra = within_subjects(design, rows, subject, inner, columns)

    @staticmethod
    def subject_of(design: CodedDesign, blocks: Sequence[Block], kept: Sequence[Block]) -> str | None:
        """The factor to reduce by, or None if that does not suit. With one random block, `Reduction` is better."""
        return choose_subject(design, (*blocks, *kept)) if sum(block.random for block in blocks) > 1 else None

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
        present = values > NULL
        inner_rank = int(self.patterns.ranks[self.patterns.of_subject].sum())
        spare = self._n - inner_rank - int(present.sum())
        sse = float(scaled[-1, -1] - (scaled[-1, :-1] @ vectors[:, present]) ** 2 @ (1 / values[present]))
        if inner_rank == self._n:
            sse, outside = 0.0, np.zeros_like(outside)
        elif spare <= 0 or sse < NULL:
            return None
        owners = np.array([groups.index(g) for g, root in zip(outer, roots, strict=True) for _ in root.T], np.intp)
        shared = sum(root.shape[1] for g, root in zip(outer, roots, strict=True) if self.blocks[g[0]].random)
        inner, dof = [groups.index((index,)) for index in self._inner], self._n - null.shape[1]
        ordered = [spectra[group] for group in groups]
        if not all(own.size for own in ordered):
            return None
        early = shared if shared >= _WIDE else 0
        products = CrossProducts(self.patterns, inner, owners[:early], inside, outside)
        return Subjects(dof, products, owners[early:], ordered, sse, spare)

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
        present = values > NULL * size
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
