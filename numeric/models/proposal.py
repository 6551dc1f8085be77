"""A density from which to draw the u = log h of many blocks, and its fit to weighted points.

Where blocks overlap, any of them can account for a large effect, and each choice is a mode of the posterior. So the
density is an equal mixture of components, each a product of histograms on the axes.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import fft, sparse
from scipy.spatial.distance import cdist

from numeric.models.laws import Axis, Floats, Law, log_density

BITS = 30  # of a coordinate in the unit cube
PER_STEP = 4  # bins for each step of the trapezoid rule, at least

Points = NDArray[np.int32]

_IDLE = 2e-4  # a component's share of the weight
_EM_STEPS = 3


class Sample(NamedTuple):
    u: Floats  # a point in each column
    places: Points  # its bin on each axis, counted through all the axes
    log_density: Floats


class Bins:
    """Each axis cut into the same number of bins."""

    def __init__(self, axes: Sequence[Axis], law: Law) -> None:
        self.count = fft.next_fast_len(PER_STEP * max(len(nodes.u) for nodes in axes), real=True)
        edges = np.array([np.linspace(nodes.u[0], nodes.u[-1], self.count + 1) for nodes in axes])
        self.left, self.widths = edges[:, :-1], edges[:, 1:2] - edges[:, :1]
        self.prior = _shares(np.exp(log_density(law, self.left + self.widths / 2)))
        # Half follows the prior, and half is spread over the whole range, where large effects put their g's.
        self.broad = (self.prior + 1 / self.count) / 2
        steps = fft.fftfreq(2 * self.count) * 2 * self.count * self.widths / [[nodes.step] for nodes in axes]
        narrow, wide = _shares(np.exp(-((2 * steps) ** 2) / 2)), _shares((1 + (steps / 2) ** 2) ** -1.5)
        self._kernel = fft.rfft(0.93 * narrow + 0.07 * wide)

    def marks(self, places: Points) -> sparse.csr_array:
        """A row for each point, with a 1 for each of its bins."""
        starts = np.arange(0, places.size + 1, len(places), dtype=np.int32)
        return sparse.csr_array((np.ones(places.size), places.T.ravel(), starts), (places.shape[1], self.left.size))

    def smoothed(self, histograms: Floats) -> Floats:
        """Without their noise, and with tails heavier than the posterior's."""
        blurred = fft.irfft(fft.rfft(_shares(histograms), 2 * self.count) * self._kernel)[..., : self.count]
        return _shares(blurred + 0.003 * self.broad)


class Proposal:
    """`masses` is (components, axes, bins). Each is rounded to whole slots of the unit interval, at least one."""

    def __init__(self, bins: Bins, masses: Floats) -> None:
        self.bins, self.components = bins, len(masses)
        self._slot_bits = bins.count.bit_length() + 6
        ends = np.rint(masses.cumsum(axis=-1) * ((1 << self._slot_bits) - bins.count)).astype(np.int32)
        self._slots = np.diff(ends, prepend=0) + 1
        self.masses = self._slots / (1 << self._slot_bits)
        self._log_densities = np.log(self.masses / bins.widths).reshape(len(masses), -1).T.copy()

    def draw(self, points: Points) -> Sample:
        """Map points of the unit cube, as (axes, components, points), through each component's quantiles."""
        firsts, owners, intercepts, slopes = self._quantiles
        own = owners.take((points >> (BITS - self._slot_bits)) + firsts)
        u = (intercepts.take(own) + slopes.take(own) * points).reshape(len(points), -1)
        if self.components == 1:
            return Sample(u, own[:, 0], self._log_densities.take(own[:, 0]).sum(axis=0))
        places = own.reshape(u.shape) % self.bins.left.size
        return Sample(u, places, np.log(np.exp(self.bins.marks(places) @ self._log_densities).mean(axis=1)))

    def fitted(self, sample: Sample, weights: Floats, random: np.random.Generator) -> "Proposal":
        """A few steps of EM. A component that is idle, or the twin of another, moves to a point of great weight."""
        if self.components == 1:
            return self._maximised(self.bins.marks(sample.places), weights[:, None])
        used = np.flatnonzero(weights > 1e-4 / len(weights))
        u, marks, weights = sample.u[:, used].T, self.bins.marks(sample.places[:, used]), weights[used]
        shares = self._responsibilities(marks)
        idle = np.flatnonzero((weights @ shares < _IDLE) | (np.diff(weights @ shares, prepend=0) == 0))
        if idle.size:
            seeds = u[random.choice(len(u), len(idle), replace=False, p=_shares(weights**2))]
            distances = cdist(u, seeds, "sqeuclidean")
            shares[:, idle] = np.exp(-3 * distances / np.quantile(distances, 1 / self.components, axis=0))
        proposal = self._maximised(marks, _shares(shares + 1e-100) * weights[:, None])
        for _ in range(_EM_STEPS - 1):
            proposal = self._maximised(marks, proposal._responsibilities(marks) * weights[:, None])
        return proposal

    def _responsibilities(self, marks: sparse.csr_array) -> Floats:
        return _shares(np.exp(marks @ self._log_densities))

    def _maximised(self, marks: sparse.csr_array, weights: Floats) -> "Proposal":
        return Proposal(self.bins, self.bins.smoothed((marks.T @ weights).T.reshape(self.masses.shape)))

    @cached_property
    def _quantiles(self) -> tuple[NDArray[np.intp], Points, Floats, Floats]:
        """Each histogram's first slot, each slot's bin, and the line that maps a coordinate to u in each bin."""
        firsts = np.arange(self._slots[..., 0].size).reshape(self.components, -1).T[..., None] << self._slot_bits
        owners = np.arange(self._slots.size, dtype=np.int32).repeat(self._slots.ravel())
        slopes = self.bins.widths / self.masses
        intercepts = self.bins.left - slopes * (self.masses.cumsum(axis=-1) - self.masses)
        return firsts, owners, intercepts, slopes / (1 << BITS)


def _shares(masses: Floats) -> Floats:
    shares: Floats = masses / masses.sum(axis=-1, keepdims=True)
    return shares
