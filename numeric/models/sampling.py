"""The Bayes factor of a model with many g's, by importance sampling on randomised Sobol points.

The seeds are fixed, so a result is repeatable. Its error is a multiple of the standard error among independent shifts.
"""

import math
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from numeric.models.grid import Likelihood
from numeric.models.laws import Axis, Floats, Law, axis, log_density, log_sum_exp, rounding_error, widened
from numeric.models.proposal import BITS, PER_STEP, Bins, Points, Proposal, Sample

SHIFTS = 16
STANDARD_ERRORS = 6  # Student's t with 15 degrees of freedom exceeds this about once in 40,000 times
MOST_POINTS = 1 << 25

_CHUNK = 4096  # points that are held at once
_REMOTE = 0.05  # a posterior this far into its prior's tail may have other modes, with little between them


def log_bf_sampled(likelihood: Likelihood, law: Law, tolerance: float) -> tuple[float, float]:
    """log E[B] and its error, which exceeds `tolerance` only if `MOST_POINTS` were too few."""
    extents = likelihood.extents()
    share = tolerance / (100 * len(extents))

    def adapted(margin: float) -> tuple[_Sampler, float]:
        sampler = _Sampler(likelihood, law, [axis(law, extent, share, margin) for extent in extents])
        return sampler, sampler.lost

    sampler = widened(adapted, law, len(extents) * share)
    estimates = sampler.estimates()
    while True:
        log_bf, spread, count = next(estimates)
        rounding = rounding_error(log_bf, likelihood.dof, sum(extent.rank for extent in extents))
        error = STANDARD_ERRORS * spread + 2 * len(extents) * share + sampler.lost
        if error + rounding <= tolerance or error < rounding or count >= MOST_POINTS:
            return log_bf, float(error + rounding)


class _Sampler:
    """A proposal that has been fitted to the posterior: one component if that is plainly enough, and else many."""

    def __init__(self, likelihood: Likelihood, law: Law, axes: list[Axis]) -> None:
        self.likelihood, self.law, self.axes, self.bins = likelihood, law, axes, Bins(axes, law)
        self.random = np.random.default_rng(0)
        self._anneal(1, 2048, 1)
        log_tails = np.log(self.bins.prior[:, ::-1].cumsum(axis=1)[:, ::-1] + 1e-300)
        if self.efficiency < 0.4 or (self.marginals * log_tails).sum(axis=1).min() < math.log(_REMOTE):
            self._mix()

    @property
    def lost(self) -> float:
        """The share of the posterior that lies past the upper ends."""
        return float(self.marginals[:, -PER_STEP:].sum(axis=1) @ [nodes.beyond for nodes in self.axes])

    def estimates(self) -> Iterator[tuple[float, float, int]]:
        """log E[B], its standard error and the number of points, which doubles each time."""
        shifts, components = self._shifts(SHIFTS), self.proposal.components
        stride = max(_CHUNK // (SHIFTS * components), 16)
        sums = np.full(SHIFTS, -np.inf)
        for done, points in enumerate(_sobol(len(self.axes), stride), 1):
            logs = self._weigh(points, shifts)[1]
            sums = np.logaddexp(sums, log_sum_exp(logs.reshape(components, SHIFTS, -1), (0, 2)))
            if done.bit_count() > 1:  # the points are balanced only at powers of two
                continue
            count, spread = done * len(logs), float(_normalised(sums).std(ddof=1)) * math.sqrt(SHIFTS)
            yield float(log_sum_exp(sums)) - math.log(count), spread, count
            if components == 1 and spread * math.sqrt(count) > 1:  # a few points carry too much weight
                self._mix()
                yield from self.estimates()

    def _mix(self) -> None:
        """Fitted to a power of the posterior, the components keep its lesser modes too."""
        self._anneal(32 if len(self.axes) <= 8 else 64, 256, 0.6)
        for _ in range(2):
            self._adapt(1024, 0.8)

    def _shifts(self, count: int) -> Points:
        size = len(self.axes), self.proposal.components, count, 1
        return self.random.integers(1 << BITS, size=size, dtype=np.int32)

    def _weigh(self, points: Points, shifts: Points) -> tuple[Sample, Floats]:
        """The points under each component and shift, and the logs of their weights."""
        sample = self.proposal.draw((points[:, None, None] ^ shifts).reshape(*shifts.shape[:2], -1))
        log_prior = log_density(self.law, sample.u).sum(axis=0)
        return sample, self.likelihood.at(np.exp(sample.u)) + log_prior - sample.log_density

    def _anneal(self, components: int, count: int, power: float) -> None:
        self.proposal, settled = Proposal(self.bins, self.bins.broad[None].repeat(components, axis=0)), 0
        for _ in range(40):
            settled += self._adapt(count, power)
            if settled == 3:
                break

    def _adapt(self, count: int, power: float) -> bool:
        """Fit to `count` points of each component, and say whether an eighth of them were effective.

        If not, their weights are tempered, so that the proposal narrows slowly and keeps every mode.
        """
        sample, logs = self._weigh(_pilot(len(self.axes), count), self._shifts(1))
        weights = _normalised(logs)
        self.efficiency = _efficiency(weights)
        self.marginals = (weights @ self.bins.marks(sample.places)).reshape(self.bins.left.shape)
        if self.efficiency >= 1 / 8:
            logs = power * (logs + sample.log_density) - sample.log_density
        while _efficiency(weights := _normalised(logs)) < 1 / 8:
            logs = 0.7 * logs
        self.proposal = self.proposal.fitted(sample, weights, self.random)
        return self.efficiency >= 1 / 8


def _normalised(logs: Floats) -> Floats:
    return np.exp(logs - log_sum_exp(logs))


def _efficiency(weights: Floats) -> float:
    return float(1 / (len(weights) * weights @ weights))


@lru_cache(maxsize=64)
def _pilot(dimension: int, count: int) -> Points:
    return next(_sobol(dimension, count))


def _sobol(dimension: int, count: int) -> Iterator[Points]:
    """The sequence in runs of `count` points, one to a column."""
    from scipy.stats import qmc  # slow to import, and seldom needed

    sequence = qmc.Sobol(dimension, bits=BITS, rng=0)
    while True:
        yield np.ascontiguousarray(sequence.random(count).T * (1 << BITS), dtype=np.int32)
