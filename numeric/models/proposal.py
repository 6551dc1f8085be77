"""The proposal for importance sampling of many u = log h, and its fit to weighted points.

Where blocks overlap, any of them can account for a large effect, and each choice is a mode of the posterior. So the
density is an equal mixture of components, each a product of histograms on the axes. Points lie at the bins' centres, so
what is estimated is the sum of a trapezoid rule, and no weight varies within a bin.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import fft, sparse
from scipy.spatial.distance import cdist

from numeric.arrays import Floats
from numeric.models.axes import Axis, log_density
from numeric.priors import MixingLaw

BITS = 30  # of a coordinate in the unit cube

Points = NDArray[np.int32]
Places = NDArray[np.intp]  # a column for each point: its bin on each axis, counted through all the axes

_IDLE = 2e-4  # a component's share of the weight
_EM_STEPS = 3


class ProposalDraws(NamedTuple):
    places: Places
    log_mass: Floats


class Bins:
    """Each axis cut into the same number of bins, none wider than the step of its trapezoid rule."""

    def __init__(self, axes: Sequence[Axis], laws: Sequence[MixingLaw]) -> None:
        self.count = fft.next_fast_len(max(len(nodes.u) for nodes in axes), real=True)
        first, last, step, shape = np.array([(a.u[0], a.u[-1], a.step, a.shape) for a in axes]).T[..., None]
        widths = (last - first) / (self.count - 1)
        self.u = first + widths * np.arange(self.count)
        self.h, self.log_weights = np.exp(self.u), np.array(list(map(log_density, laws, self.u))) + np.log(widths)
        self.prior = _shares(np.exp(self.log_weights))
        # Half follows the prior, and half is spread over the whole range, where large effects put their g's.
        self.broad = (self.prior + 1 / self.count) / 2
        steps = fft.fftfreq(2 * self.count) * 2 * self.count * widths / step
        self._kernel, self._fall = fft.rfft(_shares((1 + (steps / 2) ** 2) ** -1.5)), shape * self.u

    def marks(self, places: Places) -> sparse.csr_array:
        """A row for each point, with a 1 for each of its bins."""
        starts = np.arange(0, places.size + 1, len(places))
        return sparse.csr_array((np.ones(places.size), places.T.ravel(), starts), (places.shape[1], self.u.size))

    def histograms(self, places: Places, weights: Floats) -> Floats:
        sums = np.bincount(places.ravel(), np.tile(weights, len(places)), self.u.size)
        return np.asarray(sums, float).reshape(self.u.shape)

    def smoothed(self, histograms: Floats) -> Floats:
        """The histograms with no gaps, and heavier tails than the posterior, which falls no faster than e^(−su)."""
        logs = np.log(_shares(histograms) + 1e-300) + self._fall
        masses = _shares(np.exp(np.maximum.accumulate(logs, axis=-1) - self._fall))
        blurred = fft.irfft(fft.rfft(masses, 2 * self.count) * self._kernel)[..., : self.count]
        return _shares(masses + 0.05 * blurred + 0.002 * self.broad)


class Proposal:
    """`masses` is (components, axes, bins). Each is rounded to whole slots of the unit interval, at least one."""

    def __init__(self, bins: Bins, masses: Floats) -> None:
        self.bins, self.components = bins, len(masses)
        self._slot_bits = bins.count.bit_length() + 7
        free = (1 << self._slot_bits) - bins.count
        ends = np.rint(_shares(np.maximum(masses * free - 1, 0)).cumsum(axis=-1) * free).astype(np.int32)
        self._slots = np.diff(ends, prepend=0) + 1
        self.masses = self._slots / (1 << self._slot_bits)
        self._log_masses = np.log(self.masses).reshape(len(masses), -1).T.copy()

    def draw(self, points: Points) -> ProposalDraws:
        """Map points of the unit cube, as (axes, components, points), through each component's quantiles."""
        firsts, owners = self._quantiles
        places = owners.take((points >> (BITS - self._slot_bits)) + firsts).reshape(len(points), -1).astype(np.intp)
        return ProposalDraws(places, self.log_mass(places))

    def log_mass(self, places: Places) -> Floats:
        if self.components == 1:
            return np.asarray(self._log_masses.take(places).sum(axis=0))
        return np.asarray(np.log(np.exp(self.bins.marks(places) @ self._log_masses).mean(axis=1)))

    def fitted(self, sample: ProposalDraws, weights: Floats, random: np.random.Generator) -> "Proposal":
        """A few steps of EM. A component that is idle, or the twin of another, moves to a point of great weight."""
        if self.components == 1:
            return Proposal(self.bins, self.bins.smoothed(self.bins.histograms(sample.places, weights)[None]))
        used = np.flatnonzero(weights > 1e-4 / len(weights))
        places, weights = sample.places[:, used], weights[used]
        u, marks = self.bins.u.take(places).T, self.bins.marks(places)
        shares = self._responsibilities(marks)
        idle = np.flatnonzero((weights @ shares < _IDLE) | (np.diff(weights @ shares, prepend=0) == 0))
        if idle.size:
            seeds = u[random.choice(len(u), len(idle), replace=False, p=_shares(weights**2))]
            distances = cdist(u, seeds, "sqeuclidean")
            reach = np.quantile(distances, 1 / self.components, axis=0).clip(
                1e-3
            )  # many points may share a seed's bins
            shares[:, idle] = np.exp(-3 * distances / reach)
        proposal = self._maximised(marks, _shares(shares + 1e-100) * weights[:, None])
        for _ in range(_EM_STEPS - 1):
            proposal = self._maximised(marks, proposal._responsibilities(marks) * weights[:, None])
        return proposal

    def _responsibilities(self, marks: sparse.csr_array) -> Floats:
        return _shares(np.exp(marks @ self._log_masses))

    def _maximised(self, marks: sparse.csr_array, weights: Floats) -> "Proposal":
        return Proposal(self.bins, self.bins.smoothed((marks.T @ weights).T.reshape(self.masses.shape)))

    @cached_property
    def _quantiles(self) -> tuple[NDArray[np.intp], NDArray[np.unsignedinteger]]:
        """Each histogram's first slot, and each slot's bin."""
        firsts = np.arange(self._slots[..., 0].size).reshape(self.components, -1).T[..., None] << self._slot_bits
        places = np.arange(self.bins.u.size, dtype=np.min_scalar_type(self.bins.u.size))
        return firsts, np.tile(places, self.components).repeat(self._slots.ravel())


def _shares(masses: Floats) -> Floats:
    shares: Floats = masses / masses.sum(axis=-1, keepdims=True)
    return shares
