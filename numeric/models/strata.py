"""Theorem 2's likelihood: where the Kⱼ commute, the data are a few sums of squares."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from numeric.arrays import Flags, Floats, Integers
from numeric.formulas.mixtures import log_likelihood_ratio
from numeric.models.axes import Extent
from numeric.models.likelihood import ModelLikelihood
from numeric.operations import FLOATS, Operations


def _log1p_of_each(x: Any) -> Any:
    """It also takes a vector of arrays, each of which varies along its own blocks' axes only, and so stays small."""
    return (np.frompyfunc(np.log1p, 1, 1) if x.dtype == object else np.log1p)(x)


_MESHES: Operations[Any] = replace(FLOATS, log1p=_log1p_of_each)


@dataclass(frozen=True, eq=False)
class StrataSums(ModelLikelihood):
    """The common eigenspaces of the blocks: stratum s has G_s = Σⱼ weights[j, s] · hⱼ.

    `sse` and `squares` may share leading axes, for a batch of data sets with one design. The arrays hold floats, or
    fractions until `in_floats` is called.
    """

    dof: int  # ν = n − p₀
    sse: NDArray[Any]  # (...): the sum of squares outside every stratum
    squares: NDArray[Any]  # (..., strata)
    ranks: Integers  # (strata,)
    weights: NDArray[Any]  # (blocks, strata)
    noise: float = 0.0  # the relative error with which the data were reduced

    def in_floats(self) -> "StrataSums":
        """These strata in float64, in units of the total sum of squares."""
        total = np.asarray(self.sse + self.squares.sum(axis=-1))
        sse, squares = np.asarray(self.sse / total, float), np.asarray(self.squares / total[..., None], float)
        return replace(self, sse=sse, squares=squares, weights=self.weights.astype(float))

    def residuals(self, models: Flags) -> tuple[Floats, Integers]:
        """The residual sum of squares of each model (a row of flags for the blocks), and its degrees of freedom."""
        unused = (models.astype(float) @ (self.weights > 0) == 0).astype(float)
        spare = self.dof - self.ranks.sum()
        return self.sse[..., None] + self.squares @ unused.T, spare + (unused @ self.ranks).astype(np.int64)

    def only(self, model: Flags) -> "StrataSums":
        """The strata of one model's blocks."""
        weights, merged = np.unique(self.weights[model], axis=1, return_inverse=True)
        members = merged.ravel()[:, None] == np.arange(weights.shape[1])
        squares, ranks, used = self.squares @ members, self.ranks @ members, weights.any(axis=0)
        sse = self.sse + squares[..., ~used].sum(axis=-1)
        return replace(self, sse=sse, squares=squares[..., used], ranks=ranks[used], weights=weights[:, used])

    def extents(self) -> list[Extent]:
        spare = self.dof - self.ranks.sum()
        noise = self.sse / spare if spare else (self.sse + self.squares.sum(axis=-1)) / self.dof
        inside = self.weights > 0
        extents = []
        for weights, own in zip(self.weights, inside, strict=True):
            rivals = inside[:, own].any(axis=1)
            signal = np.max(self.squares[..., inside[rivals].any(axis=0)].sum(axis=-1) / noise)
            rank, rival = int(self.ranks[own].sum()), self.weights[rivals].max()
            extents.append(Extent(rank, weights[own].min(), weights.max(), rival, signal, not spare))
        return extents

    def parts(self, h: Floats) -> tuple[Floats, Floats]:
        """For strata in units of the total sum of squares."""
        spread = self.weights.T @ h
        spread += 1
        log_determinant = self.ranks.astype(float) @ np.log(spread)
        return log_determinant, self.sse + self.squares @ np.reciprocal(spread, out=spread)

    def on_grid(self, nodes: Sequence[Floats]) -> Floats:
        """log B at every combination of the blocks' nodes."""
        mesh = np.meshgrid(*nodes, indexing="ij", sparse=True)
        g = np.empty(len(self.ranks), object)
        for stratum, weights in enumerate(self.weights.T):
            g[stratum] = sum(weight * h for weight, h in zip(weights, mesh, strict=True) if weight)
        dof, ranks = np.array(self.dof, float), self.ranks.astype(float)
        return np.asarray(log_likelihood_ratio(_MESHES, dof, self.sse, ranks, self.squares, g))
