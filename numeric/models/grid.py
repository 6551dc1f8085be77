"""The Bayes factor of a model with a few g's, by the trapezoid rule on every axis."""

import math
from collections.abc import Sequence
from functools import cache, lru_cache, partial, reduce

import numpy as np
from numpy.typing import NDArray

from numeric.arrays import Floats, log_sum_exp
from numeric.models.axes import Axis, axis, rounding_error, tail_rate, widened
from numeric.models.likelihood import Integrated, ModelLikelihood, WeightedPoints
from numeric.priors import MixingLaw

_WORTH_TRIMMING = 100_000  # points, of a model with few columns
_SHARP = 100  # a rank from which the peak is so narrow, and a node so dear, that even a coarse grid is wasteful
_MOST_SWEEPS = 6
_NEGLIGIBLE = 25  # nats below the sum, from which a node has no part in a posterior
_SLAB = 1 << 21  # points that are held at once

Spans = NDArray[np.intp]  # the first and last node of each axis


def log_bf_grid(likelihood: ModelLikelihood, laws: Sequence[MixingLaw], tolerance: float) -> Integrated:
    """log E[B], and a bound on its error."""
    extents = likelihood.extents()
    rank = sum(extent.rank for extent in extents)
    share = tolerance / (4 * len(extents) + 1)  # each axis has a step, two ends and a trimmed end

    def attempt(margin: float) -> tuple[tuple[_Grid, float], float]:
        whole = [axis(law, extent, share, margin) for law, extent in zip(laws, extents, strict=True)]
        spans = full = np.array([(0, len(nodes.u) - 1) for nodes in whole])
        if math.prod(len(nodes.u) for nodes in whole) * (1 + rank / 20) > _WORTH_TRIMMING:
            spans = (_around_modes if rank > _SHARP else _by_coarse_grid)(likelihood, whole, share)
        while True:
            spans = spans.clip(0, full[:, 1:])
            axes = [_part(nodes, slice(first, last + 1)) for nodes, (first, last) in zip(whole, spans, strict=True)]
            grid = _Grid(likelihood, axes)
            lost = np.array([mass[[0, -1]] * nodes.beyond for mass, nodes in zip(grid.marginals, axes, strict=True)])
            trimmed = spans != full
            if not (short := trimmed & (lost > share)).any():
                above = lost[~trimmed[:, 1], 1].sum()
                return (grid, lost[trimmed].sum() + above), above
            spans = spans + short * [-1, 1] * (np.diff(spans) // 2 + 1)

    grid, lost = widened(attempt, min(laws, key=tail_rate), len(extents) * share)
    rounding = rounding_error(grid.log_sum, likelihood.dof, rank)
    return Integrated(grid.log_sum, 2 * len(extents) * share + lost + rounding, True, grid.nodes)


class _Grid:
    """The log of the rule's sum, and the share of it at each node of each axis. It is taken in slabs."""

    def __init__(self, likelihood: ModelLikelihood, axes: Sequence[Axis]) -> None:
        first, *rest = axes
        count = min(len(first.u), 1 + math.prod(len(nodes.u) for nodes in axes) // _SLAB)
        self._slabs = [[_part(first, slab), *rest] for slab in np.array_split(np.arange(len(first.u)), count)]
        self._logs = lru_cache(maxsize=1)(partial(_of_slab, likelihood, self._slabs))
        tops, sums = [], []
        for logs in map(self._logs, range(count)):
            tops.append(logs.max())
            terms = np.exp(logs - tops[-1])
            sums.append([terms.sum(axis=_others(index, len(axes))) for index in range(len(axes))])
        self.log_sum = float(log_sum_exp(np.array(tops) + np.log([parts[0].sum() for parts in sums])))
        scaled = [
            [part * math.exp(top - self.log_sum) for part in parts] for top, parts in zip(tops, sums, strict=True)
        ]
        along_first, *along_rest = zip(*scaled, strict=True)
        self.marginals = [np.concatenate(along_first), *(np.sum(parts, axis=0) for parts in along_rest)]

    def nodes(self) -> WeightedPoints:
        u, logs = [], []
        for index, axes in enumerate(self._slabs):
            shares = self._logs(index) - self.log_sum
            places = (shares > -_NEGLIGIBLE).nonzero()
            u.append([nodes.u[own] for nodes, own in zip(axes, places, strict=True)])
            logs.append(shares[places])
        weights = np.exp(np.concatenate(logs))
        return WeightedPoints(np.exp(np.hstack(u)), weights / weights.sum())


def _of_slab(likelihood: ModelLikelihood, slabs: Sequence[Sequence[Axis]], index: int) -> Floats:
    return _log_terms(likelihood, slabs[index])


def _by_coarse_grid(likelihood: ModelLikelihood, axes: Sequence[Axis], share: float) -> Spans:
    """The axes without the ends on which a coarse grid finds nothing."""
    strides = [min(max(1, round(1.5 / nodes.step)), 5) for nodes in axes]
    coarse = [_part(nodes, slice(None, None, stride)) for nodes, stride in zip(axes, strides, strict=True)]
    logs = _log_terms(likelihood, coarse)
    # Between coarse nodes a peak can hide, but its curvature is only about s.
    hidden = sum(nodes.shape * (stride * nodes.step) ** 2 / 4 for nodes, stride in zip(axes, strides, strict=True))
    matters = logs > logs.max() + math.log(share) - hidden - 2
    spans = [np.flatnonzero(matters.any(axis=_others(index, len(axes)))) for index in range(len(axes))]
    return np.array([((span[0] - 1) * k, (span[-1] + 1) * k) for span, k in zip(spans, strides, strict=True)])


def _around_modes(likelihood: ModelLikelihood, axes: Sequence[Axis], share: float) -> Spans:
    """The nodes that matter on the lines through the modes, which are found by climbing along whole axes.

    Where blocks overlap, any of them can account for an effect. So every h starts at its greatest, and each block in
    turn is the last to give way.
    """

    @cache
    def line(before: tuple[int, ...], after: tuple[int, ...]) -> Floats:
        chosen = [*(slice(k, k + 1) for k in before), slice(None), *(slice(k, k + 1) for k in after)]
        return _log_terms(likelihood, list(map(_part, axes, chosen))).ravel()

    lines: list[list[Floats]] = [[] for _ in axes]
    for last in range(len(axes)):
        point = [len(nodes.u) - 1 for nodes in axes]
        for step in range(1, _MOST_SWEEPS * len(axes)):
            index = (last + step) % len(axes)
            lines[index].append(line(tuple(point[:index]), tuple(point[index + 1 :])))
            point[index] = int(lines[index][-1].argmax())
    top = max(logs.max() for own in lines for logs in own)
    spans = []
    for own, nodes in zip(lines, axes, strict=True):
        matters = np.flatnonzero(np.max(own, axis=0) > top + math.log(share / nodes.beyond) - 1)
        spans.append((matters[0] - 1, matters[-1] + 1) if matters.size else (0, len(nodes.u)))
    return np.array(spans)


def _log_terms(likelihood: ModelLikelihood, axes: Sequence[Axis]) -> Floats:
    log_weights = reduce(np.add.outer, [nodes.log_weights for nodes in axes])
    return likelihood.on_grid([np.exp(nodes.u) for nodes in axes]) + log_weights


def _part(nodes: Axis, chosen: slice | np.ndarray) -> Axis:
    return nodes._replace(u=nodes.u[chosen], log_weights=nodes.log_weights[chosen])


def _others(index: int, count: int) -> tuple[int, ...]:
    return tuple(other for other in range(count) if other != index)
