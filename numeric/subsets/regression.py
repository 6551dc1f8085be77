"""The terms' columns and y, and the residual that any subset of the terms leaves."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np

from bayesproof.errors import BadInput
from numeric.arrays import EPSILON, Flags, Floats, Integers
from numeric.models.compare import perfect_fit
from numeric.models.matrices import upper_triangle

COLLINEAR = 1e-10  # the least singular value of unit columns that can be told from rounding
LEAST_PIVOT = 1e-11  # of a Gram matrix with a unit diagonal

_CHUNK = 1 << 20  # floats in a working array
_MOST_EXPANDED = 20  # terms whose subsets' residuals are all held at once


@dataclass(frozen=True, eq=False)
class Regression:
    """An orthonormal basis of each term, and y with the length 1, in coordinates outside X₀."""

    names: Sequence[str]
    bases: Sequence[Floats]
    response: Floats
    ranks: Integers  # a rank exceeds its basis by any directions in which y and all other terms are zero
    dof: int  # ν = n − p₀
    noise: float = EPSILON  # the relative error with which the data were reduced

    @cached_property
    def widths(self) -> Integers:
        return np.array([basis.shape[1] for basis in self.bases])

    @cached_property
    def starts(self) -> Integers:
        """Each term's first column."""
        return np.cumsum(self.widths) - self.widths

    @cached_property
    def table(self) -> Floats:
        """All the columns, then y."""
        return np.column_stack([*self.bases, self.response])

    @cached_property
    def gram(self) -> Floats:
        return self.table.T @ self.table

    @property
    def is_wide(self) -> bool:
        """Whether the terms together leave no residual degree of freedom."""
        return bool(self.ranks.sum() >= self.dof)

    @property
    def most_terms(self) -> int:
        """The greatest number of terms that leave a residual degree of freedom, whichever they are."""
        return int((np.cumsum(np.sort(self.ranks)[::-1]) < self.dof).sum())

    @cached_property
    def least_singular_value(self) -> float:
        """The least singular value of all the columns. No subset of them has a smaller one."""
        columns = self.table[:, :-1]
        return float(np.linalg.svd(columns, compute_uv=False)[-1]) if len(columns) >= columns.shape[1] else 0.0

    @cached_property
    def least_sse(self) -> float:
        """The residual of all the terms together."""
        if self.is_wide:
            return 0.0
        basis, sizes, _ = np.linalg.svd(self.table[:, :-1], full_matrices=False)
        basis = basis[:, sizes > COLLINEAR]
        return float(((self.response - basis @ (self.response @ basis)) ** 2).sum())

    def columns_of(self, terms: Integers) -> Integers:
        """The columns of these terms, in their order. Every row of `terms` must have the same widths."""
        widths = self.widths[terms.reshape(-1, terms.shape[-1])[0]]
        return np.asarray(self.starts[terms].repeat(widths, axis=-1) + np.concatenate([*map(np.arange, widths)]))

    def name(self, model: Flags) -> str:
        return " + ".join(compress(self.names, model.tolist()))

    def fits(self, models: Flags, tolerance: float) -> tuple[Floats, Floats]:
        """Each model's residual sum of squares, and the error that rounding leaves in ν/2 times its logarithm.

        Elimination serves if it is sure to meet the `tolerance`. QR, which squares no matrix, serves otherwise.
        """
        count = len(self.bases)
        if count <= _MOST_EXPANDED and 1 << count <= 64 * len(models) and self.least_sse > 0:
            slack = 2 * len(self.gram) * self.noise * self.dof / max(self.least_singular_value, EPSILON) ** 2
            if slack < tolerance * self.least_sse:
                sse = SubsetResiduals(self.widths, 1)(self.gram[..., None])[models @ (1 << np.arange(count)), 0]
                return np.minimum(sse, 1), slack / sse
        sse, condition = np.ones((2, len(models)))
        for rows, columns in self._by_width(models):
            triangle = upper_triangle(self.table.T[columns].mT)
            lengths = np.abs(triangle.diagonal(0, 1, 2))
            sse[rows] = (triangle[:, columns.shape[1] - 1 :, -1] ** 2).sum(axis=1)
            condition[rows] = 1 / lengths[:, : columns.shape[1] - 1].min(axis=1).clip(EPSILON)
        if (condition * COLLINEAR > 1).any():
            self._refuse_collinear(models[condition.argmax()])
        perfect = sse <= (30 * self.noise * condition) ** 2
        if perfect.any():
            raise perfect_fit(self.name(self._trimmed(models[perfect][models[perfect].sum(axis=1).argmin()])))
        if not self.is_wide:
            condition = np.maximum(condition, min(1 / max(self.least_singular_value, EPSILON), condition.max() * count))
        spread = np.sqrt(self.dof * (models @ self.ranks + 1) / sse)
        return np.minimum(sse, 1), self.noise * condition * (self.dof + spread)

    def check(self) -> None:
        """Refuse terms that cannot share a g, or that fit y perfectly. If all cannot be in one model, try pairs."""
        if not self.most_terms:
            raise BadInput(
                f"the term {self.names[int(self.ranks.argmax())]} leaves no residual degree of freedom; leave it out"
            )
        if not self.is_wide:
            if self.least_singular_value < COLLINEAR:
                self._refuse_collinear(np.ones(len(self.bases), bool))
            self.fits(np.ones((1, len(self.bases)), bool), 0)
            return
        cosines = np.abs(np.triu(self.gram[:-1, :-1], 1))
        if cosines.max() > 1 - LEAST_PIVOT:
            pair = np.searchsorted(self.starts, np.unravel_index(cosines.argmax(), cosines.shape), "right") - 1
            self._refuse_collinear(np.isin(np.arange(len(self.bases)), pair))

    def check_residual(self, model: Flags) -> None:
        """Refuse a model that fits perfectly though it has degrees of freedom to spare. It may be collinear."""
        columns = self._columns(model)
        residual = self.response - columns @ (np.linalg.pinv(columns) @ self.response)
        if residual @ residual < LEAST_PIVOT and 2 * (needed := self._trimmed(model)) @ self.ranks < self.dof:
            raise perfect_fit(self.name(needed))

    def _by_width(self, models: Flags) -> Iterator[tuple[Integers, Integers]]:
        """Rows of models that have equally many columns, and those columns with y after them."""
        totals = models @ self.widths
        for width in np.unique(totals[totals > 0]).tolist():
            alike = np.flatnonzero(totals == width)
            for rows in np.array_split(alike, min(len(alike), 1 + len(alike) * width * len(self.table) // _CHUNK)):
                chosen = np.column_stack([models[rows].repeat(self.widths, axis=1), np.ones(len(rows), bool)])
                yield rows, chosen.nonzero()[1].reshape(len(rows), -1)

    def _columns(self, model: Flags) -> Floats:
        return np.hstack(list(compress(self.bases, model.tolist())))

    def _involved(self, model: Flags, weights: Floats) -> Flags:
        """The terms of a model whose columns have a part in a linear combination."""
        owners = np.flatnonzero(model).repeat(self.widths[model])
        return np.asarray(np.bincount(owners, np.abs(weights), len(model)) > 1e-6 * np.abs(weights).max())

    def _trimmed(self, model: Flags) -> Flags:
        """A perfect fit, without the terms that it does not need."""
        return self._involved(model, np.linalg.pinv(self._columns(model)) @ self.response)

    def _refuse_collinear(self, model: Flags) -> None:
        involved = self._involved(model, np.linalg.svd(self._columns(model))[2][-1])
        names = [repr(name) for name in compress(self.names, involved.tolist())]
        raise BadInput(
            f"the terms {', '.join(names[:-1])} and {names[-1]} share one g but are collinear, so their prior does not "
            "exist; leave one of them out"
            + ". An empty cell of crossed factors has this effect"
            * (":" in "".join(names))
        )


def pivots(diagonal: Floats) -> Floats:
    """These entries of Schur complements, with NaN for a column that is collinear with those eliminated."""
    return diagonal if diagonal.min(initial=1) > LEAST_PIVOT else np.where(diagonal > LEAST_PIVOT, diagonal, np.nan)


class SubsetResiduals:
    """The residual of every subset of some terms, for a stack of Gram matrices along a last axis.

    Each term in turn is either dropped or eliminated. The Schur complements shrink as their number doubles, so the
    cost for each subset is constant. Dropping changes no entry, so each row of the upper triangle only grows in length.
    """

    def __init__(self, widths: Integers, stacked: int, dtype: type = float) -> None:
        self.widths, self.stacked = widths.tolist(), stacked
        levels = [*np.arange(len(widths)).repeat(widths).tolist(), len(widths)]
        self.rows: list[Floats] = [np.empty((len(levels) - i, stacked << k), dtype) for i, k in enumerate(levels)]

    def __call__(self, grams: Floats) -> Floats:
        """Bit j of a row's number says whether term j is in. The next call overwrites the result."""
        rows, count, column = self.rows, self.stacked, 0
        for i, row in enumerate(rows):
            row[:, :count] = grams[i, i:]
        for width in self.widths:
            end = column + width
            for step in range(width):
                own = rows[column]
                ratios = own[1:] / pivots(own[0])
                for i, row in enumerate(rows[column + 1 :]):
                    taken = row if column + 1 + i < end else row[:, count : 2 * count]
                    if step or taken is row:
                        taken -= own[i + 1 :] * ratios[i]
                    else:
                        np.subtract(row[:, :count], np.multiply(own[i + 1 :], ratios[i], out=taken), out=taken)
                column += 1
            count *= 2
        return rows[-1].reshape(-1, self.stacked)
