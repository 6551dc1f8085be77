"""A proposal for importance sampling that follows the posterior of the h's through the precision τ = 1/σ².

In a balanced design, log |V| and y'V⁻¹y are sums of functions of one h or two: a term's, and that of its random slope.
Given τ the posterior is then a Markov tree, which can be summed and drawn from exactly. Any design that is near to
balance is near to such a sum, whose parts are read off the likelihood on the lines and planes through its mode.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from numeric.arrays import Floats, log_sum_exp
from numeric.models.axes import Axis
from numeric.models.likelihood import UNRESOLVED, ModelLikelihood

Indices = NDArray[np.intp]  # a column for each point: its node on each axis

_SHARP = 20  # the shape of an axis from which only the nodes around its peak are looked at
_LINKED = 0.03  # nats of interaction, from which two axes get a table together
_MOST_SWEEPS = 20
_MOST_PRECISIONS = 400
_NEGLIGIBLE = 18  # nats


class LikelihoodLattice:
    """The nodes of the trapezoid rule, and the likelihood on them."""

    def __init__(self, likelihood: ModelLikelihood, axes: Sequence[Axis]) -> None:
        self.likelihood, self.axes = likelihood, axes
        self._starts = np.cumsum([0, *(len(nodes.u) for nodes in axes[:-1])])[:, None]
        self._h = np.exp(np.concatenate([nodes.u for nodes in axes]))
        self._log_weights = np.concatenate([nodes.log_weights for nodes in axes])

    def h(self, points: Indices) -> Floats:
        return np.asarray(self._h.take(points + self._starts))

    def log_weights(self, points: Indices) -> Floats:
        return np.asarray(self._log_weights.take(points + self._starts).sum(axis=0))

    def log_terms(self, points: Indices) -> Floats:
        return self.likelihood.at(self.h(points)) + self.log_weights(points)

    def mode(self) -> Indices:
        """The mode, by coordinate ascent from the greatest h's, so that effects which explain nearly all are found."""
        # The greatest h's may be past what the likelihood can resolve.
        starts = np.outer([len(nodes.u) - 1 for nodes in self.axes], np.linspace(1, 0, 8)).astype(np.intp)
        point = starts[:, (self.log_terms(starts) > -UNRESOLVED / 4).argmax()]
        order = sorted(range(len(point)), key=lambda index: -self.axes[index].shape)
        for index in order:
            point[index] = self._peak(point, index, 0, len(self.axes[index].u) - 1)
        for _ in range(_MOST_SWEEPS):
            before = point.copy()
            for index in order:
                point[index] = self._nearby_peak(point, index)
            if np.abs(point - before).max() <= 2:
                break
        return point

    def _nearby_peak(self, point: Indices, index: int) -> int:
        last = len(self.axes[index].u) - 1
        reach = 4 if self.axes[index].shape > _SHARP else last
        low, high = max(point[index] - reach, 0), min(point[index] + reach, last)
        best = self._peak(point, index, low, high)
        return self._peak(point, index, 0, last) if best in {low, high} - {0, last} else best

    def _peak(self, point: Indices, index: int, low: int, high: int) -> int:
        """The best node between these on one axis. A sharp axis has many, so it is searched from coarse to fine."""
        while True:
            stride = 1 + (high - low) // 10 if self.axes[index].shape > _SHARP else 1
            nodes = np.arange(low, high + 1, stride)
            best = int(nodes[self.log_terms(moved(point, {index: nodes})).argmax()])
            if stride == 1:
                return best
            low, high = max(best - stride + 1, low), min(best + stride - 1, high)

    def window(self, mode: Indices, index: int, depth: float) -> tuple[Indices, Floats]:
        """The nodes of one axis that matter, down to `depth` nats if it is sharp, and their terms at the mode."""
        count = len(self.axes[index].u)
        reach = 8 if self.axes[index].shape > _SHARP else count
        while True:
            nodes = np.arange(max(mode[index] - reach, 0), min(mode[index] + reach + 1, count))
            logs = self.log_terms(moved(mode, {index: nodes}))
            matters = logs > logs.max() - depth
            if not (matters[0] and nodes[0] > 0) and not (matters[-1] and nodes[-1] < count - 1):
                break
            reach *= 2
        if self.axes[index].shape <= _SHARP:
            return nodes, logs
        first, last = np.flatnonzero(matters)[[0, -1]]
        used = slice(max(first - 1, 0), last + 2)
        return nodes[used], logs[used]


@dataclass(frozen=True, eq=False)
class Branch:
    """What one h adds to log |V| and to y'V⁻¹y (over its value at the mode), as (parent's node, own node)."""

    index: int
    parent: int | None
    nodes: Indices
    log_weights: Floats
    log_determinant: Floats
    quadratic: Floats


def grow(lattice: LikelihoodLattice, depth: float) -> tuple[list[Branch], float]:
    """The branches, parents first, of the tree with the strongest interactions; and y'V⁻¹y at the mode."""
    mode, count = lattice.mode(), len(lattice.axes)
    windows = [lattice.window(mode, index, depth) for index in range(count)]
    probes = [nodes[np.flatnonzero(logs > logs.max() - 4)[[0, -1]]] for nodes, logs in windows]
    unit = float(lattice.likelihood.parts(lattice.h(mode[:, None]))[1][0])

    def tables(changes: Sequence[dict[int, Indices]]) -> list[Floats]:
        points = [moved(mode, change) for change in changes]
        values: Floats = np.array(lattice.likelihood.parts(lattice.h(np.hstack(points))))
        values[1] /= unit
        parts = np.split(values, np.cumsum([part.shape[1] for part in points])[:-1], axis=1)
        return [part.reshape(2, *map(len, change.values())) for part, change in zip(parts, changes, strict=True)]

    pairs, strengths = list(combinations(range(count), 2)), np.zeros((count, count))
    corners = tables([{index: np.append(mode[index], probes[index]) for index in pair} for pair in pairs])
    for pair, table in zip(pairs, corners, strict=True):
        mixed = np.abs(table - table[:, :1] - table[:, :, :1] + table[:, :1, :1])
        strengths[pair] = strengths[pair[::-1]] = (mixed[0] + lattice.likelihood.dof * mixed[1]).max() / 2

    links = list(_spanning_forest(strengths))
    changes = [
        ({} if parent is None else {parent: windows[parent][0]}) | {index: np.append(mode[index], windows[index][0])}
        for index, parent in links
    ]
    branches = []
    for (index, parent), table in zip(links, tables(changes), strict=True):
        table, nodes = table.reshape(2, -1, table.shape[-1]), windows[index][0]
        log_determinant, quadratic = table[..., 1:] - table[..., :1]
        branches.append(
            Branch(index, parent, nodes, lattice.axes[index].log_weights[nodes], log_determinant, quadratic)
        )
    return branches, unit


class Tree:
    """The law of the nodes that the branches give, to a `power`. The variable t is log(τ y'V⁻¹y/ν) at the mode."""

    def __init__(self, branches: Sequence[Branch], dof: int, t: Floats, power: float = 1) -> None:
        self.branches, self.t, self.power = branches, t, power
        self._rates, self._offsets = power * dof / 2 * np.exp(t), power * dof / 2 * (t - np.expm1(t))
        self._conditionals: dict[int, Floats] = {}
        incoming: dict[int | None, Floats] = {None: self._offsets[:, None]}
        for branch in reversed(branches):
            logs = power * (branch.log_weights - branch.log_determinant / 2) - np.multiply.outer(
                self._rates, branch.quadratic
            )
            if branch.index in incoming:
                logs += incoming[branch.index][:, None]
            top = logs.max(axis=-1, keepdims=True)
            masses = np.exp(np.maximum(logs - top, -100))
            total = masses.sum(axis=-1, keepdims=True)
            self._conditionals[branch.index] = masses / total
            incoming[branch.parent] = incoming.get(branch.parent, 0) + (np.log(total) + top)[..., 0]
        self._log_total = float(log_sum_exp(incoming[None][:, 0]))
        self.log_precisions = incoming[None][:, 0] - self._log_total

    @classmethod
    def fitted(cls, branches: Sequence[Branch], dof: int, unit: float) -> "Tree | None":
        """The tree on the t's that matter, or None if they have no end. With few rows, they reach to σ² = y'y/ν."""
        step = 1.4 * math.sqrt(2 / dof)
        low, high = (-8 + math.floor(math.log(unit) / step) if dof < 60 else -10), 10
        while high - low < _MOST_PRECISIONS:
            t = step * np.arange(low, high + 1, dtype=float)
            matters = cls(branches, dof, t).log_precisions > -_NEGLIGIBLE
            if not matters[[0, -1]].any():
                return cls(branches, dof, t[np.convolve(matters, [1, 1, 1], "same") > 0])
            low, high = low - matters[0] * (high - low) // 2, high + matters[-1] * (high - low) // 2
        return None

    def marginals(self) -> dict[int, Floats]:
        """Each axis's masses on its branch's nodes."""
        joint: dict[int | None, Floats] = {None: np.exp(self.log_precisions)[:, None]}
        for branch in self.branches:
            joint[branch.index] = np.einsum("tp,tpn->tn", joint[branch.parent], self._conditionals[branch.index])
        return {branch.index: joint[branch.index].sum(axis=0) for branch in self.branches}

    def draw(self, uniform: Floats) -> Indices:
        """Map points of the unit cube through the quantiles of t, and then of each h given t and its parent."""
        t = np.searchsorted(np.exp(self.log_precisions).cumsum()[:-1], uniform[0])
        places, points = np.empty((2, len(self.branches), len(t)), np.intp)
        for branch, coordinate in zip(self.branches, uniform[1:], strict=True):
            parents, count = branch.quadratic.shape
            row = t if branch.parent is None else t * parents + places[branch.parent]
            found = np.searchsorted(self._cumulative[branch.index], row + coordinate) - row * count
            places[branch.index] = found.clip(0, count - 1)
            points[branch.index] = branch.nodes[places[branch.index]]
        return points

    def log_mass(self, points: Indices) -> Floats:
        places = {branch.index: points[branch.index] - branch.nodes[0] for branch in self.branches}
        logs, quadratic = np.zeros((2, points.shape[1]))
        for branch in self.branches:
            own = places[branch.index]
            cell = own if branch.parent is None else places[branch.parent] * len(branch.nodes) + own
            logs += branch.log_weights.take(own) - branch.log_determinant.take(cell) / 2
            quadratic += branch.quadratic.take(cell)
        over_t = log_sum_exp(self._offsets[:, None] - self._rates[:, None] * quadratic, 0)
        return self.power * logs + over_t - self._log_total

    @cached_property
    def _cumulative(self) -> dict[int, Floats]:
        """Each conditional's distribution function plus the number of its row, so that one search serves all rows."""
        rows = {index: masses.reshape(-1, masses.shape[-1]) for index, masses in self._conditionals.items()}
        return {index: (own.cumsum(axis=1) + np.arange(len(own))[:, None]).ravel() for index, own in rows.items()}


def moved(point: Indices, changes: dict[int, Indices]) -> Indices:
    """The point with every combination of these nodes on these axes."""
    shape = [len(nodes) for nodes in changes.values()]
    points = point[:, None].repeat(math.prod(shape), axis=1)
    for place, (index, nodes) in enumerate(changes.items()):
        points[index].reshape(shape)[:] = nodes.reshape(-1, *[1] * (len(shape) - place - 1))
    return points


def _spanning_forest(strengths: Floats) -> Iterator[tuple[int, int | None]]:
    """Each axis with its parent, by Prim's algorithm."""
    placed: list[int] = []
    while left := [index for index in range(len(strengths)) if index not in placed]:
        links = [(strengths[index, parent], index, parent) for index in left for parent in placed]
        strength, index, parent = max(links, default=(0, left[0], 0))
        placed.append(index)
        yield index, parent if strength > _LINKED else None
