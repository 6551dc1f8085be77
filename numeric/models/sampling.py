"""The Bayes factor of a model with many g's, by importance sampling on randomised Sobol points.

The seeds are fixed, so a result is repeatable. Its error is a multiple of the standard error among independent shifts.
"""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from numeric.models.grid import Likelihood
from numeric.models.laws import Axis, Floats, Law, axis, log_density, log_sum_exp, rounding_error, widened

SHIFTS = 16
STANDARD_ERRORS = 6  # Student's t with 15 degrees of freedom exceeds this about once in 40,000 times
MOST_POINTS = 1 << 19  # for each shift

_FIRST_POINTS = 256
_PILOT = 2048
_CHUNK = 4096
_BITS, _BIN_BITS = 30, 10


def log_bf_sampled(likelihood: Likelihood, law: Law, tolerance: float) -> tuple[float, float]:
    """log E[B] and its error, which exceeds `tolerance` only if `MOST_POINTS` were too few."""
    extents = likelihood.extents()
    share = tolerance / (100 * len(extents))

    def fit(margin: float) -> tuple[tuple[_Proposal, float], float]:
        proposal = _Proposal([axis(law, extent, share, margin) for extent in extents], likelihood, law)
        lost = proposal.adapt()
        return (proposal, lost), lost

    proposal, lost = widened(fit, law, len(extents) * share)
    shifts = np.random.default_rng(1).integers(1 << _BITS, size=(len(extents), SHIFTS, 1), dtype=np.int32)
    sums, done, wanted = np.full(SHIFTS, -np.inf), 0, _FIRST_POINTS
    while True:
        points = _sobol(len(extents), wanted)
        for start in range(done, wanted, _CHUNK // SHIFTS):
            shifted = points[:, None, start : start + _CHUNK // SHIFTS] ^ shifts
            logs = proposal.weigh(shifted.reshape(len(extents), -1))[1]
            sums = np.logaddexp(sums, log_sum_exp(logs.reshape(SHIFTS, -1)))
        log_bf = float(log_sum_exp(sums)) - math.log(SHIFTS * wanted)
        spread = np.exp(sums - math.log(wanted) - log_bf).std(ddof=1) / math.sqrt(SHIFTS)
        rounding = rounding_error(log_bf, likelihood.dof, sum(extent.rank for extent in extents))
        error = STANDARD_ERRORS * spread + 2 * len(extents) * share + lost
        if error + rounding <= tolerance or error < rounding or wanted == MOST_POINTS:
            return log_bf, float(error + rounding)
        done, wanted = wanted, 2 * wanted


class _Proposal:
    """A product of densities on the axes u = log h, each constant between its quantiles."""

    def __init__(self, axes: list[Axis], likelihood: Likelihood, law: Law) -> None:
        self.axes, self.likelihood, self.law = axes, likelihood, law
        self.cells = [np.linspace(nodes.u[0], nodes.u[-1], 6 * len(nodes.u)) for nodes in axes]
        # Half is spread over the whole range, where large effects put their g's, and half follows the prior.
        priors = [np.exp(log_density(law, cells[1:])) for cells in self.cells]
        self._set([prior / prior.sum() + 1 / len(prior) for prior in priors])

    def weigh(self, points: NDArray[np.int32]) -> tuple[Floats, Floats]:
        """The u of each point of the unit cube (in fixed point, one to a column), and the log of its weight."""
        bins = (points >> (_BITS - _BIN_BITS)) + (np.arange(len(points))[:, None] << _BIN_BITS)
        within = (points & ((1 << (_BITS - _BIN_BITS)) - 1)) * 2.0 ** (_BIN_BITS - _BITS)
        u = self.edges.take(bins) + self.widths.take(bins) * within
        log_ratio = (log_density(self.law, u) + self.log_widths.take(bins)).sum(axis=0)
        return u, self.likelihood.at(np.exp(u)) + log_ratio

    def adapt(self) -> float:
        """Move towards the posterior's marginals, and return the share of it that lies past the upper ends.

        While few points carry the weight it is tempered, so that the proposal narrows slowly and keeps every mode.
        """
        random, settled = np.random.default_rng(0), 0
        for _ in range(40):
            shift = random.integers(1 << _BITS, size=(len(self.axes), 1), dtype=np.int32)
            u, logs = self.weigh(_sobol(len(self.axes), _PILOT) ^ shift)
            weights, tempered = _tempered(logs)
            masses = [np.histogram(row, len(c) - 1, c[[0, -1]], weights=weights)[0] for row, c in self._each(u)]
            self._set([_smoothed(mass) for mass in masses])
            settled += not tempered
            if settled == 3:
                break
        return float(sum(mass[-6:].sum() * nodes.beyond for mass, nodes in zip(masses, self.axes, strict=True)))

    def _each(self, u: Floats) -> "zip[tuple[Floats, Floats]]":
        return zip(u, self.cells, strict=True)

    def _set(self, masses: list[Floats]) -> None:
        levels = np.linspace(0, 1, (1 << _BIN_BITS) + 1)
        quantiles = np.array(
            [
                np.interp(levels, np.append(0, mass.cumsum()) / mass.sum(), cells)
                for mass, cells in zip(masses, self.cells, strict=True)
            ]
        )
        self.edges, self.widths = quantiles[:, :-1].ravel(), np.diff(quantiles).ravel()
        self.log_widths = np.log(self.widths * (1 << _BIN_BITS))


def _tempered(logs: Floats) -> tuple[Floats, bool]:
    """Normalised weights, raised to a power that leaves a tenth of the points effective, and whether it is below 1."""
    power = 1.0
    while True:
        weights = np.exp(power * (logs - logs.max()))
        weights /= weights.sum()
        if weights @ weights * len(weights) < 10:
            return weights, power < 1
        power *= 0.7


def _smoothed(mass: Floats) -> Floats:
    """A histogram without its noise, and with tails heavier than the posterior's."""
    offsets = np.arange(1 - len(mass), len(mass))
    narrow, wide = np.exp(-((offsets / 3) ** 2) / 2), (1 + (offsets / 12) ** 2) ** -1.5
    return np.convolve(mass, 0.93 * narrow / narrow.sum() + 0.07 * wide / wide.sum(), "valid") + 0.003 / len(mass)


@lru_cache(maxsize=64)
def _sobol(dimension: int, count: int) -> NDArray[np.int32]:
    from scipy.stats import qmc  # slow to import, and seldom needed

    points = qmc.Sobol(dimension, bits=_BITS, rng=0).random(count)
    return np.ascontiguousarray(points.T * (1 << _BITS), dtype=np.int32)
