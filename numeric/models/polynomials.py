"""Theorem 1's likelihood as two polynomials in the h's, for fits so close that float64 would lose the residual.

|V| and |V| · y'V⁻¹y are sums of Gram determinants, each times a product of h's. So no coefficient is negative, and
once they have been found exactly, nothing cancels.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from numeric.arrays import EPSILON, Floats
from numeric.models.axes import Extent
from numeric.models.likelihood import ModelLikelihood


@dataclass(frozen=True, eq=False)
class Polynomials(ModelLikelihood):
    """The logs of the coefficients, with an axis for the powers of each h, and SST = 1."""

    dof: int  # ν = n − p₀
    determinant: Floats  # of |V|
    bordered: Floats  # of |V| · y'V⁻¹y

    @cached_property
    def rank(self) -> int:
        return int(np.argwhere(np.isfinite(self.determinant)).sum(axis=1).max())

    @cached_property
    def sse(self) -> float:
        """The residual sum of squares. Each ratio of coefficients is that of some columns; take the least."""
        present = np.isfinite(self.determinant)
        return math.exp((self.bordered[present] - self.determinant[present]).min())

    @property
    def rounding(self) -> float:
        """The rounding error of log B, from the logarithms' size. Where it matters, each h is below about ν/SSE."""
        size = self.determinant.max() + self.rank * math.log(self.dof / (self.sse or 1))
        return float(EPSILON * self.dof * size)

    def extents(self) -> list[Extent]:
        count, spare = self.determinant.ndim, self.dof - self.rank
        # With the other h's at 0, the coefficients are the elementary symmetric functions of a block's eigenvalues.
        own = [np.moveaxis(self.determinant, block, -1)[(0,) * (count - 1)] for block in range(count)]
        rival, signal = math.exp(max(logs[1] for logs in own)), spare / self.sse if spare else self.dof
        return [
            Extent(len(logs) - 1, math.exp(logs[-1] - logs[-2]), math.exp(logs[1]), rival, signal, not spare)
            for logs in own
        ]

    def parts(self, h: Floats) -> tuple[Floats, Floats]:
        determinant, log_quadratic = self._logs(list(h))
        return determinant, np.exp(log_quadratic)

    def on_grid(self, nodes: Sequence[Floats]) -> Floats:
        determinant, log_quadratic = self._logs(np.meshgrid(*nodes, indexing="ij", sparse=True))
        return -(determinant + self.dof * log_quadratic) / 2

    def _logs(self, h: Sequence[Floats]) -> tuple[Floats, Floats]:
        u = [np.log(values) for values in h]
        determinant, bordered = (_log_polynomial(logs, u) for logs in (self.determinant, self.bordered))
        return determinant, bordered - determinant


def _log_polynomial(logs: Floats, variables: Sequence[Floats]) -> Floats:
    """Horner's rule on the log scale, one variable after another."""
    logs = logs.reshape(logs.shape + (1,) * variables[0].ndim)
    for u in variables:
        logs, *lower = logs[::-1]
        for coefficient in lower:
            logs = np.logaddexp(logs + u, coefficient)
    return logs
