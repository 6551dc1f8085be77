"""Bayes factors with one g for a model. They depend on its rank and its residual alone, so they can be tabulated."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from numeric import one_block
from numeric.arrays import Flags, Floats, Integers, Reals
from numeric.interpolation import Panels, horner
from numeric.models.axes import rounding_error
from numeric.operations import FLOATS
from numeric.priors import Family, Prior, Sizes
from numeric.subsets.regression import Regression

LEAST_SSE = 1e-18  # of the total; a table goes no lower

_PANELS = Panels(bits=6, nodes=5)


@dataclass(frozen=True)
class SharedG:
    """A named prior at the `value` of its parameter, with g multiplied by `scale`."""

    family: type[Family]
    value: float | None
    n: int
    dof: int  # ν = n − p₀
    scale: float = 1

    def prior(self, rank: int) -> Prior[Reals]:
        law, stretch, offset = self.family.prior(FLOATS, self.value, Sizes[Reals](self.n, rank, self.n - self.dof))
        return Prior(law, stretch * self.scale, offset and offset * self.scale)

    def log_bf(self, rank: int, odds: Floats) -> Floats:
        """The log Bayes factors of models of one rank, from their R²/(1−R²)."""
        if not rank:
            return np.zeros_like(odds)
        return np.asarray(one_block.integrate(one_block.OneBlock(odds, self.dof, rank, self.prior(rank))))

    def estimates(self, regression: Regression, models: Flags, tolerance: float = 1e-8) -> tuple[Floats, Floats]:
        """Each model's log Bayes factor against the null, and its error."""
        (sse, error), ranks = regression.fits(models, tolerance / 2), models @ regression.ranks
        log_bf = np.empty(len(models))
        for rank in np.unique(ranks).tolist():
            alike = ranks == rank
            log_bf[alike] = self.log_bf(rank, (1 - sse[alike]) / sse[alike])
        return log_bf, np.where(ranks, error + rounding_error(log_bf, self.dof, 4 * ranks), 0)

    def interpolant(self, regression: Regression) -> "Interpolant":
        least = max(regression.least_sse / 2, LEAST_SSE)
        return _interpolant(self, min(int(regression.ranks.sum()), self.dof - 1), least)


class Interpolant:
    """log BF as a quartic on each of 64 panels of each octave of y = 1 + νR²/(1−R²), in which it is analytic.

    An octave of a rank is fitted when it is first needed.
    """

    def __init__(self, prior: SharedG, most_rank: int, least_sse: float) -> None:
        self.prior, self.most_rank, self.least_sse = prior, most_rank, least_sse
        self.octaves = math.frexp(prior.dof / least_sse)[1] + 1
        self.powers = np.zeros((_PANELS.nodes, (most_rank + 1) * self.octaves * _PANELS.count))
        self.powers[0] = np.nan

    def offsets(self, ranks: Integers | int) -> Integers:
        """Where the panels of these ranks start in the table."""
        return _PANELS.offset(np.minimum(ranks, self.most_rank) * self.octaves)

    def __call__(self, sse: Floats, offsets: Integers) -> Floats:
        """log BF at residual shares, which must be numbers. It overwrites them."""
        y = np.divide(self.prior.dof, sse.clip(self.least_sse, 1, out=sse), out=sse)
        y += 1 - self.prior.dof
        panels, places = _PANELS.locate(y, offsets)
        while math.isnan((result := horner(self.powers, panels, places, scratch=y)).max()):
            for cell in np.unique(panels[np.isnan(result)] >> _PANELS.bits).tolist():
                self._fit(cell)
        return result

    def _fit(self, cell: int) -> None:
        rank, octave = divmod(cell, self.octaves)
        powers, _ = _PANELS.fit(lambda y: self.prior.log_bf(rank, (y - 1) / self.prior.dof), octave)
        if not np.isfinite(powers).all():
            raise ArithmeticError(f"a Bayes factor of rank {rank} is not finite")
        columns = self.powers[:, cell * _PANELS.count : (cell + 1) * _PANELS.count]
        columns[1:], columns[0] = powers[1:], powers[0]  # the constant, which marks a fit as done, comes last


_interpolant = lru_cache(maxsize=1)(Interpolant)  # so that the tasks of one process share their fits
