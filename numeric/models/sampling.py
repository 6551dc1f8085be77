"""The Bayes factor of a model with many g's, by importance sampling on randomised Sobol points.

The seeds are fixed, so a result is repeatable. Its error is a multiple of the standard error among independent shifts.
The proposal is a `Tree` where that is close to the posterior, and else a mixture that is fitted to weighted points.
"""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from numeric.arrays import Floats, log_sum_exp, normalised
from numeric.models.axes import Axis, axis, rounding_error, tail_rate, widened
from numeric.models.likelihood import Integrated, ModelLikelihood, WeightedPoints
from numeric.models.proposal import BITS, Bins, Places, Points, Proposal, ProposalDraws
from numeric.models.tree import LikelihoodLattice, Tree, grow
from numeric.priors import MixingLaw

if TYPE_CHECKING:
    from scipy.stats.qmc import Sobol

SHIFTS = 16
STANDARD_ERRORS = 6  # Student's t with 15 degrees of freedom exceeds this about once in 40,000 times
MOST_POINTS = 1 << 28

_CHUNK = 4096  # points that are held at once
_ANCHORS = 8  # points through which each axis is scanned
_MOST_SCANNED = 1 << 15  # points
_LONG_RUN = 1 << 19  # points, after which a closer fit pays for itself
_REMOTE = 0.05  # a posterior this far into its prior's tail may have other modes, with little between them
_FALLS = 24  # steps by which large h's come down together
_MISSED = 100  # the weight of a point that the proposal has overlooked, over the mean weight
_MANY_ROWS = 20_000  # from which points are dear, and the posterior is close to normal
_FEW_SPARE = 2  # residual degrees of freedom for each g, up to which the posterior can be a thin ridge
_HUGE = 1e3  # a `signal`, in units of ν, from which it can


def log_bf_sampled(
    likelihood: ModelLikelihood,
    laws: Sequence[MixingLaw],
    tolerance: float,
    spare: int,
    near_tree: bool = False,
    seed: int = 0,
    bias: float | None = None,
) -> Integrated:
    """log E[B] of a model with `spare` residual degrees of freedom. A tree is tried if it may be near, or is needed.

    `bias` is the part of the error that the steps and ends of the axes may take; by default, 3% of the tolerance.
    """
    extents = likelihood.extents()
    share = (bias or 0.03 * tolerance) / (3 * len(extents))
    ridge = spare <= _FEW_SPARE * len(extents) and max(e.signal for e in extents) > _HUGE * likelihood.dof

    most_deviation = max(1, 100 * tolerance)  # of a tree's weights, for it to need few enough points

    def adapted(margin: float) -> tuple[_TreeSampler | _MixtureSampler, float]:
        axes = [axis(law, extent, share, margin) for law, extent in zip(laws, extents, strict=True)]
        lattice = LikelihoodLattice(likelihood, axes)
        tree = _TreeSampler.fitted(lattice, margin - math.log(share), seed) if near_tree or ridge else None
        sampler = tree if tree and tree.deviation < most_deviation else _MixtureSampler(likelihood, laws, axes, seed)
        return sampler, sampler.lost

    sampler = widened(adapted, min(laws, key=tail_rate), len(extents) * share)
    estimates = sampler.estimates(tolerance / STANDARD_ERRORS)
    while True:
        log_bf, spread, count = next(estimates)
        rounding = rounding_error(log_bf, likelihood.dof, sum(extent.rank for extent in extents))
        error = STANDARD_ERRORS * spread + 2 * len(extents) * share + sampler.lost
        hopeless = count >= MOST_POINTS / 16 and (error + rounding) * count / MOST_POINTS > tolerance
        if error + rounding <= tolerance or error < rounding or hopeless:
            sure = not ridge or isinstance(sampler, _TreeSampler)
            return Integrated(log_bf, float(error + rounding), sure, sampler.nodes)


class _TreeSampler:
    """Importance sampling from a `Tree`. Its weights are nearly constant, so that few points are needed."""

    def __init__(self, lattice: LikelihoodLattice, tree: Tree, seed: int) -> None:
        self.lattice, self.tree, self.random = lattice, tree, np.random.default_rng(seed)
        self.lost = 0.0
        for branch, masses in zip(tree.branches, tree.marginals().values(), strict=True):
            ends = masses[-1] + masses[0] * (branch.nodes[0] > 0)
            self.lost += float(ends * lattice.axes[branch.index].beyond)
        self.deviation = self._deviation()

    @classmethod
    def fitted(cls, lattice: LikelihoodLattice, nats: float, seed: int) -> "_TreeSampler | None":
        """The sampler, or None if no tree can be fitted to the likelihood."""
        branches, unit = grow(lattice, 1.5 * nats)
        tree = Tree.fitted(branches, lattice.likelihood.dof, unit)
        return cls(lattice, tree, seed) if tree else None

    def estimates(self, aim: float) -> Iterator[tuple[float, float, int]]:
        """log E[B], its standard error and the number of points, once those suffice to meet rare large weights."""
        dimension, sums = len(self.lattice.axes) + 1, np.full(SHIFTS, -np.inf)
        shifts = self.random.integers(1 << BITS, size=(dimension, SHIFTS, 1), dtype=np.int32)
        least = max(2 * self.deviation / aim / SHIFTS, 8)
        stride = min(1 << math.ceil(math.log2(least)), _CHUNK // SHIFTS)
        for done, points in enumerate(_sobol(dimension, stride), 1):
            drawn = self.tree.draw(_uniform(points[:, None] ^ shifts).reshape(dimension, -1))
            logs = self.lattice.log_terms(drawn) - self.tree.log_mass(drawn)
            sums = np.logaddexp(sums, log_sum_exp(logs.reshape(SHIFTS, -1)))
            if done.bit_count() == 1 and done * stride >= min(least, _LONG_RUN):
                spread = float(normalised(sums).std(ddof=1)) * math.sqrt(SHIFTS)
                yield float(log_sum_exp(sums)) - math.log(done * len(logs)), spread, done * len(logs)

    def nodes(self) -> WeightedPoints:
        count = _CHUNK // 8 if self.lattice.likelihood.dof > _MANY_ROWS else _CHUNK
        drawn = self.tree.draw(_uniform(_pilot(len(self.lattice.axes) + 1, count)))
        logs = self.lattice.log_terms(drawn) - self.tree.log_mass(drawn)
        return WeightedPoints(self.lattice.h(drawn), normalised(logs))

    def _deviation(self) -> float:
        """The weights' coefficient of variation. Half the points come from a flatter tree, to see into the tails."""
        tree, dimension = self.tree, len(self.lattice.axes) + 1
        flat = Tree(tree.branches, self.lattice.likelihood.dof, tree.t, 0.4)
        uniform = _uniform(_pilot(dimension, 64 if self.lattice.likelihood.dof > _MANY_ROWS else 256))
        drawn = np.hstack([tree.draw(uniform), flat.draw(uniform)])
        log_mass = tree.log_mass(drawn)
        log_mixture = np.logaddexp(log_mass, flat.log_mass(drawn))
        shares = normalised(self.lattice.log_terms(drawn) - log_mixture)
        expected = normalised(log_mass - log_mixture)
        return math.sqrt(((shares - expected) ** 2 / expected.clip(1e-200)).sum())


class _MixtureSampler:
    """A proposal that has been fitted to the posterior: one component if that is plainly enough, and else many.

    Where the g's are nearly independent, the product of their marginals is a control variate.
    """

    proposal: Proposal
    marginals: Floats

    def __init__(self, likelihood: ModelLikelihood, laws: Sequence[MixingLaw], axes: list[Axis], seed: int) -> None:
        self.likelihood, self.axes, self.bins = likelihood, axes, Bins(axes, laws)
        self.random, self.polished = np.random.default_rng(seed), False
        self.log_control: Floats | None = None
        self._anneal(self.bins.broad, 1, 1024 if len(axes) <= 8 else 2048, 1)
        log_tails = np.log(self.bins.prior[:, ::-1].cumsum(axis=1)[:, ::-1] + 1e-300)
        if self.efficiency < 0.4 or (self.marginals * log_tails).sum(axis=1).min() < math.log(_REMOTE):
            self._mix(self.bins.broad)
        elif self.bins.u.size * _ANCHORS <= _MOST_SCANNED:
            self._scan()
        far, logs = self._far_modes()
        missed = np.flatnonzero(logs - self.proposal.log_mass(far) > self.log_mean + math.log(_MISSED))
        if missed.size:
            self._add_mixture(far[:, missed[np.argsort(-logs[missed])]])

    @property
    def lost(self) -> float:
        """The share of the posterior that lies past the upper ends."""
        return float(self.marginals[:, -1] @ [nodes.beyond for nodes in self.axes])

    def estimates(self, aim: float) -> Iterator[tuple[float, float, int]]:
        """log E[B], its standard error and the number of points, which doubles each time.

        If the standard error stays far above the `aim`, the proposal is improved and the count starts again.
        """
        shifts, components = self._shifts(SHIFTS), self.proposal.components
        stride = max(_CHUNK // (SHIFTS * components), 16)
        sums = np.full((2, SHIFTS), -np.inf)
        for done, points in enumerate(_sobol(len(self.axes), stride), 1):
            sample, logs = self._weigh(points, shifts)
            both = np.array([logs, self._control(sample)]).reshape(2, components, SHIFTS, -1)
            sums = np.logaddexp(sums, log_sum_exp(both, (1, 3)))
            if done.bit_count() > 1:  # the points are balanced only at powers of two
                continue
            count, spread = done * len(logs), float(normalised(sums[0] - sums[1]).std(ddof=1)) * math.sqrt(SHIFTS)
            yield float(log_sum_exp(sums[0]) - log_sum_exp(sums[1])), spread, count
            if components == 1 and spread * math.sqrt(count) > 1:  # a few points carry too much weight
                self._mix(self.bins.broad)
                yield from self.estimates(aim)
            elif components > 1 and not self.polished and count >= _LONG_RUN and spread > 2 * aim:
                self._polish()
                yield from self.estimates(aim)

    def nodes(self) -> WeightedPoints:
        sample, logs = self._weigh(_pilot(len(self.axes), _CHUNK), self._shifts(1))
        return WeightedPoints(self.bins.h.take(sample.places), normalised(logs))

    def _control(self, sample: ProposalDraws) -> Floats:
        """The log of the control variate, whose mean is known to be 1."""
        if self.log_control is None:
            return np.zeros_like(sample.log_mass)
        return np.asarray(self.log_control.take(sample.places).sum(axis=0) - sample.log_mass)

    def _scan(self) -> None:
        """Find marginals that are smooth far into their tails, as the mean of the conditionals at a few points."""
        count, every = len(self.axes), np.arange(len(self.axes))
        anchors, logs = self._weigh(_pilot(count, _ANCHORS), self._shifts(1))
        places = np.tile(anchors.places[:, None, :, None], (1, count, 1, self.bins.count))
        places[every, every] = np.arange(self.bins.u.size).reshape(count, 1, -1)
        lines = self._log_terms(places.reshape(count, -1)).reshape(count, _ANCHORS, -1)
        marginals = normalised(logs) @ normalised(lines)
        self.proposal = Proposal(self.bins, self.bins.smoothed((marginals + self.marginals / 8)[None]))
        self.log_control = np.log(marginals + 1e-300)

    def _far_modes(self) -> tuple[Places, Floats]:
        """Effects that together explain nearly everything make a mode at large g's, to which no one axis leads.

        It is found by letting each h in turn come down from its greatest. Then the blocks are given up from the
        smallest h on, while the others fall together, as σ² grows. Each of these points comes with its log term.
        """
        u, count = self.bins.u, self.bins.count
        lines = np.arange(u.size).reshape(u.shape)
        point = lines[:, -1].copy()
        for index, line in enumerate(lines):
            places = point[:, None].repeat(count, axis=1)
            places[index] = line
            point[index] = line[self._log_terms(places).argmax()]
        heights, widths = u.take(point), u[:, 1] - u[:, 0]
        falls = np.linspace(0, (heights - u[:, 0]).max(), _FALLS) / widths[:, None]
        fallen = np.maximum(point[:, None] - np.rint(falls).astype(np.intp), lines[:, :1])
        idle = lines[:, 0] + self.bins.prior.argmax(axis=1)
        places = np.where((heights[:, None] >= heights)[..., None], fallen[:, None], idle[:, None, None])
        logs = self._log_terms(places.reshape(len(u), -1)).reshape(len(u), _FALLS)
        peaks = np.arange(len(u)), (np.diff(logs, append=-np.inf) < 0).argmax(axis=1)  # the first on each way down
        return places[:, *peaks], logs[peaks]

    def _add_mixture(self, points: Places) -> None:
        """Fit a mixture that starts at the points, and keep the present proposal beside it, so that no mode is lost."""
        masses, marginals = self.proposal.masses, self.marginals
        self._mix(self.bins.smoothed(np.array([self.bins.histograms(at[:, None], np.ones(1)) for at in points.T])))
        added = self.proposal.masses
        self.proposal = Proposal(self.bins, np.concatenate([np.broadcast_to(masses, added.shape), added]))
        self.marginals = np.maximum(marginals, self.marginals)

    def _mix(self, start: Floats) -> None:
        """Fit a mixture to a tempered posterior, so that its components keep the lesser modes too."""
        self.log_control = None
        self._anneal(start, 16, 512 if len(self.axes) <= 8 else 1024, 0.6)
        for _ in range(2):
            self._adapt(2048, 0.8)

    def _polish(self) -> None:
        self.polished = True
        for _ in range(4):
            self._adapt(8192, 0.9)

    def _shifts(self, count: int) -> Points:
        size = len(self.axes), self.proposal.components, count, 1
        return self.random.integers(1 << BITS, size=size, dtype=np.int32)

    def _weigh(self, points: Points, shifts: Points) -> tuple[ProposalDraws, Floats]:
        """The points under each component and shift, and the logs of their weights."""
        sample = self.proposal.draw((points[:, None, None] ^ shifts).reshape(*shifts.shape[:2], -1))
        return sample, self._log_terms(sample.places) - sample.log_mass

    def _log_terms(self, places: Places) -> Floats:
        return np.asarray(self.likelihood.at(self.bins.h.take(places)) + self.bins.log_weights.take(places).sum(axis=0))

    def _anneal(self, start: Floats, components: int, count: int, power: float) -> None:
        self.proposal, settled = Proposal(self.bins, np.resize(start, (components, *self.bins.u.shape))), 0
        for _ in range(40):
            settled += self._adapt(count, power)
            if settled == min(components + 1, 3):
                break

    def _adapt(self, count: int, power: float) -> bool:
        """Fit to `count` points of each component, and say whether an eighth of them were effective.

        If not, their weights are tempered, so that the proposal narrows slowly and keeps every mode.
        """
        sample, logs = self._weigh(_pilot(len(self.axes), count), self._shifts(1))
        weights = normalised(logs)
        self.efficiency, self.log_mean = _efficiency(weights), float(log_sum_exp(logs)) - math.log(len(logs))
        self.marginals = self.bins.histograms(sample.places, weights)
        if self.efficiency >= 1 / 8:
            logs = power * (logs + sample.log_mass) - sample.log_mass
        while _efficiency(weights := normalised(logs)) < 1 / 8:
            logs = 0.7 * logs
        self.proposal = self.proposal.fitted(sample, weights, self.random)
        return self.efficiency >= 1 / 8


def _efficiency(weights: Floats) -> float:
    return float(1 / (len(weights) * weights @ weights))


def _sobol(dimension: int, count: int) -> Iterator[Points]:
    """Sobol's sequence in runs of `count` points, one to a column."""
    yield from np.split(_pilot(dimension, _CHUNK), _CHUNK // count, axis=1)
    sequence = _sequence(dimension).fast_forward(_CHUNK)
    while True:
        yield _integers(sequence.random(count))


@lru_cache(maxsize=64)
def _pilot(dimension: int, count: int) -> Points:
    return _integers(_sequence(dimension).random(count))


def _sequence(dimension: int) -> "Sobol":
    from scipy.stats.qmc import Sobol  # slow to import, and seldom needed

    return Sobol(dimension, bits=BITS, rng=0)


def _uniform(points: Points) -> Floats:
    return (points + 0.5) / (1 << BITS)


def _integers(points: Floats) -> Points:
    return np.ascontiguousarray(points.T * (1 << BITS), dtype=np.int32)
