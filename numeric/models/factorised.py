"""Bayes factors of many models and data sets at once, where the integral factorises given the precision τ = 1/σ².

B(g) = ∫ Gamma(τ) e^(−τ SSE/2) ∏ (1+G_s)^(−p_s/2) e^(−τ SS_s/(2+2G_s)) dτ. Given τ, blocks that share no stratum are
independent, and so are blocks that share strata only with one hub, given the hub's g too: an interaction and its main
effects, say. Each such cluster becomes one table over τ, which all models share.

Only Bayes factors come from here. A posterior takes its nodes from `ModelIntegrator.integrate`, on the same axes.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np
from scipy.special import gammainccinv, gammaincinv

from numeric.arrays import Flags, Floats, Integers, log_sum_exp
from numeric.formulas.minsun import log_determinant, quadratic_form
from numeric.models.axes import Axis, axis, rounding_error, tail_rate, trapezoid_step, widened
from numeric.models.strata import StrataSums
from numeric.operations import FLOATS
from numeric.priors import MixingLaw

Cluster = tuple[int, ...]  # a block that overlaps all the others, then those others, which are disjoint

_BATCH = 256  # data sets that share their nodes
_CHUNK = 1 << 16  # floats in a working array, which then stays in the cache
_NOTHING = -1e290  # the logarithm of 0, in a form that a product with 0 leaves finite
_PINNED = Axis(np.zeros(1), np.zeros(1), step=1, shape=1, beyond=0)


def factorises(strata: StrataSums, models: Flags) -> Flags:
    """Which models `log_bf_factorised` can take. All models of orthogonal blocks or of a two-way layout qualify."""
    return _clusters(strata, models)[2]


def log_bf_factorised(
    strata: StrataSums, models: Flags, laws: Sequence[MixingLaw | None], tolerance: float
) -> tuple[Floats, Floats]:
    """Each model's log Bayes factor against the model with no block, and a bound on its error.

    `models` has a row of flags for each model, one flag for each block, and `laws` a law for each block, or None
    if its h is 1. The results have the batch axes of `strata`,
    then an axis of models. Here are two data sets of 20 rows, with one block of rank 2, under g ~ InvGamma(½, n/2):

    >>> from numeric.priors import InverseGamma
    >>> strata = StrataSums(19, np.array([0.5, 0.9]), np.array([[0.5], [0.1]]), np.array([2]), np.array([[10.0]]))
    >>> log_bf, error = log_bf_factorised(strata, np.array([[True]]), [InverseGamma()], 1e-8)
    >>> log_bf.round(5).tolist(), bool(error.max() < 1e-8)
    ([[2.63579], [-2.24054]], True)
    """
    strata, shape = strata.in_floats(), (*np.shape(strata.sse), len(models))
    log_bf, error = np.zeros((2, strata.sse.size, len(models)))
    needed, blocks = models.any(axis=1), models.any(axis=0)
    if needed.any():
        sse, squares = strata.sse.ravel(), strata.squares.reshape(strata.sse.size, -1)
        strata, models = replace(strata, weights=strata.weights[blocks]), models[needed][:, blocks]
        laws = list(compress(laws, np.atleast_1d(blocks)))
        clusters, members, possible = _clusters(strata, models)
        if not possible.all():
            raise ValueError("the integral of a model does not factorise")
        for start in range(0, len(sse), _BATCH):
            rows = slice(start, start + _BATCH)
            batch = _DataSets(replace(strata, sse=sse[rows], squares=squares[rows]), models, laws, tolerance)
            log_bf[rows, needed], error[rows, needed] = batch.integrate(clusters, members)
    return log_bf.reshape(shape), error.reshape(shape)


class _DataSets:
    """Data sets that are integrated on the same nodes. The variable is t = log(τ SST/ν)."""

    def __init__(self, strata: StrataSums, models: Flags, laws: Sequence[MixingLaw | None], tolerance: float) -> None:
        self.strata, self.models, self.laws, self.half = strata, models, laws, strata.dof / 2
        self.sources = 3 * models.sum(axis=1) + 4  # of error: a step and two ends on each axis, and the bound on y'Ry
        self.share = tolerance / (self.sources.max() + 1)
        self.step = trapezoid_step(self.half, -math.log(self.share))[0]
        self.sse, spare = strata.residuals(models)
        self.rank = strata.dof - spare
        # The range of each h has to serve the closest fit among the models.
        variance = np.where(spare > 0, self.sse / np.maximum(spare, 1), 1 / strata.dof).min(axis=-1)
        pooled = replace(strata, dof=int(strata.ranks.sum()) + 1, sse=variance)
        saturated = models[spare == 0].any(axis=0)
        self.extents = [e._replace(saturated=flag) for e, flag in zip(pooled.extents(), saturated, strict=True)]
        self.variance = variance

    def integrate(self, clusters: list[Cluster], members: Flags) -> tuple[Floats, Floats]:
        def attempt(margin: float) -> tuple[tuple[Floats, Floats], float]:
            pairs = zip(self.laws, self.extents, strict=True)
            axes = [axis(law, extent, self.share, margin) if law else _PINNED for law, extent in pairs]
            low, high = self._windows(axes)
            log_bf, lost = np.empty((2, *self.sse.shape))
            for group in _neighbours(low, high):
                log_bf[:, group], lost[:, group] = self._sum(axes, clusters, members[group], group, low, high)
            return (log_bf, lost), float((lost / self.models.sum(axis=1)).max())

        log_bf, lost = widened(attempt, min(filter(None, self.laws), key=tail_rate), self.share)
        certain = (self.sources - self.models.sum(axis=1)) * self.share
        return log_bf, certain + lost + rounding_error(log_bf, self.strata.dof, self.rank)

    def _windows(self, axes: list[Axis]) -> tuple[Integers, Integers]:
        """The first and last node of t that each model needs. Given g, τ has a gamma law with the rate y'Ry/2."""
        strata, flags = self.strata, self.models.astype(float)
        inside = strata.weights > 0
        top = flags @ (strata.weights * np.exp([[nodes.u[-1]] for nodes in axes]))
        least = self.sse + strata.squares @ ((top > 0) / (1 + top)).T

        # One node of the rule bounds the Bayes factor from below, and so bounds the y'Ry that can matter from above.
        ratios = (strata.squares @ inside.T / self.variance[:, None]).mean(axis=0) / (strata.weights @ strata.ranks)
        nearest = [
            np.abs(nodes.u - math.log(max(ratio, 1))).argmin() for nodes, ratio in zip(axes, ratios, strict=True)
        ]
        u, log_weights = np.array(
            [(nodes.u[k], nodes.log_weights[k]) for nodes, k in zip(axes, nearest, strict=True)]
        ).T
        g = flags @ (strata.weights * np.exp(u)[:, None])
        log_mass = flags @ log_weights
        penalty = log_determinant(FLOATS, strata.ranks.astype(float), g) / 2 - log_mass - math.log(self.share)
        quadratic = quadratic_form(FLOATS, strata.sse[:, None], strata.squares[:, None], g)
        log_most = np.minimum(np.log(quadratic) + penalty / self.half, 0)

        low = math.log(gammaincinv(self.half, self.share) / self.half) - log_most.max(axis=0)
        high = math.log(gammainccinv(self.half, self.share) / self.half) - np.log(least.min(axis=0))
        return np.floor(low / self.step).astype(np.int64), np.ceil(high / self.step).astype(np.int64)

    def _sum(
        self, axes: list[Axis], clusters: list[Cluster], members: Flags, group: Integers, low: Integers, high: Integers
    ) -> tuple[Floats, Floats]:
        """The rule in t for a group of models, and the share of each that lies past the upper ends of the h's."""
        low, high = low[group], high[group]
        first = low.min()
        t = self.step * np.arange(first, high.max() + 1)
        rates = self.half * np.exp(t)
        used = np.flatnonzero(members.any(axis=0))
        tables = np.full((len(self.sse), len(used), len(t)), _NOTHING)
        losses = np.zeros_like(tables)
        for row, index in enumerate(used):
            span = slice(low[members[:, index]].min() - first, high[members[:, index]].max() + 1 - first)
            tables[:, row, span], losses[:, row, span] = self._table(axes, clusters[index], rates[span])

        flags = members[:, used].astype(float)
        logs = flags @ tables + (self.half * (t + 1) - rates * self.sse[:, group, None])
        total = log_sum_exp(logs)
        lost = np.einsum("bmt,bmt->bm", np.exp(logs - total[..., None]), flags @ losses)
        return total + math.log(self.step) + _log_gamma_constant(self.half), lost

    def _table(self, axes: list[Axis], cluster: Cluster, rates: Floats) -> tuple[Floats, Floats]:
        """The log of a cluster's integral for each data set and rate τ SST/2, and the share that it loses."""
        weights, (hub, *leaves) = self.strata.weights, cluster
        g = np.exp(axes[hub].u)[:, None] * weights[hub]
        own = (weights[hub] > 0) & ~weights[leaves].any(axis=0)
        offset, slope = self._exponent(g, own)
        offset += axes[hub].log_weights
        if not leaves:
            table, loss = _sum_out(offset[None], slope[:, None], rates, axes[hub].beyond)
            return table[..., 0], loss[..., 0]

        logs, lost = offset - rates[:, None] * slope[:, None], np.zeros(())
        for leaf in leaves:
            offset, slope = self._exponent(
                g[:, None] + np.exp(axes[leaf].u)[:, None] * weights[leaf], weights[leaf] > 0
            )
            table, loss = _sum_out(offset + axes[leaf].log_weights, slope, rates, axes[leaf].beyond)
            logs, lost = logs + table, lost + loss
        total = log_sum_exp(logs)
        posterior = np.exp(logs - total[..., None])
        return total, (posterior * lost).sum(axis=-1) + posterior[..., -1] * axes[hub].beyond

    def _exponent(self, g: Floats, chosen: Flags) -> tuple[Floats, Floats]:
        """The log of the chosen strata's factors is `offset − rate · slope`. Only the slope depends on the data."""
        g = g[..., chosen]
        slope = np.tensordot(self.strata.squares[:, chosen], 1 / (1 + g), (-1, -1))
        return np.asarray(log_determinant(FLOATS, self.strata.ranks[chosen].astype(float), g)) / -2, slope


def _sum_out(offset: Floats, slope: Floats, rates: Floats, beyond: float) -> tuple[Floats, Floats]:
    """log Σ exp(offset − rate · slope) over the last axis, as (data sets, rates, hub's nodes), and the share lost."""
    table, lost = np.empty((2, len(slope), len(rates), len(offset)))
    # With the summed axis first, each reduction is a few long vector operations.
    offset, slope = offset.T[:, None, None], np.moveaxis(slope, -1, 0)[:, :, None]
    across = max(1, _CHUNK // offset.size)
    down = max(1, across // len(rates))
    for row in range(0, len(table), down):
        for column in range(0, len(rates), across):
            part = slice(row, row + down), slice(column, column + across)
            terms = np.multiply(slope[:, part[0]], -rates[part[1], None], order="C")
            terms += offset
            top = terms.max(axis=0)
            terms -= top
            total = np.exp(np.maximum(terms, -100, out=terms), out=terms).sum(axis=0)
            table[part], lost[part] = top + np.log(total), beyond * terms[-1] / total
    return table, lost


def _neighbours(low: Integers, high: Integers) -> Iterator[Integers]:
    """Groups of models whose windows lie close together."""
    bands = (low - low.min()) // (high - low).max()
    order = np.argsort(bands, kind="stable")
    for band in np.split(order, np.flatnonzero(np.diff(bands[order])) + 1):
        yield from np.array_split(band, 1 + len(band) // 8192)


def _log_gamma_constant(a: float) -> float:
    """log(aᵃ e⁻ᵃ / Γ(a)), by Stirling's series where its terms would cancel."""
    if a < 50:
        return a * math.log(a) - a - math.lgamma(a)
    return math.log(a / (2 * math.pi)) / 2 - 1 / (12 * a) + 1 / (360 * a**3) - 1 / (1260 * a**5)


def _clusters(strata: StrataSums, models: Flags) -> tuple[list[Cluster], Flags, Flags]:
    """The clusters in use, which of them make up each model, and which models are made of clusters at all."""
    inside = (strata.weights > 0).astype(float)
    overlaps = inside @ inside.T > 0
    if overlaps.sum() == len(overlaps):
        return [(block,) for block in range(len(overlaps))], models, np.ones(len(models), bool)
    neighbours = [frozenset(np.flatnonzero(row).tolist()) for row in overlaps]
    numbers: dict[Cluster, int] = {}
    found: list[list[int] | None] = []
    for model in models:
        clusters = _split(frozenset(np.flatnonzero(model).tolist()), neighbours)
        found.append(None if clusters is None else [numbers.setdefault(c, len(numbers)) for c in clusters])
    members = np.zeros((len(models), len(numbers)), bool)
    for row, indices in zip(members, found, strict=True):
        row[indices or []] = True
    return list(numbers), members, np.array([indices is not None for indices in found])


def _split(blocks: frozenset[int], neighbours: list[frozenset[int]]) -> list[Cluster] | None:
    clusters = []
    while blocks:
        hub = max(sorted(blocks), key=lambda block: len(neighbours[block] & blocks))
        leaves = (neighbours[hub] & blocks) - {hub}
        if any(len(neighbours[leaf] & blocks) > 2 for leaf in leaves):
            return None
        clusters.append((hub, *sorted(leaves)))
        blocks -= {hub, *leaves}
    return clusters
