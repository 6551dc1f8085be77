"""Means, standard deviations and central intervals of mixtures of t laws, and of inverse gamma laws."""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from scipy import special

from numeric.arrays import Floats
from numeric.models.design import Codes

_MEAN_CELL = 0.5  # standard deviations; components in one cell are merged, which keeps the mixture's mean and variance
_SCALE_CELL = 0.1  # of the log of the standard deviation
_SETTLED = 3e-3  # a normal score's distance from its target, after which one more step of Newton's method is enough


class Summaries(NamedTuple):
    mean: Floats
    sd: Floats
    lower: Floats
    upper: Floats

    def times(self, unit: Floats | float) -> "Summaries":
        return Summaries(*(column * unit for column in self))


class Parts(NamedTuple):
    """The components of several mixtures. The weight that a mixture lacks lies at 0."""

    owners: Codes  # the mixture of each
    weights: Floats
    means: Floats
    variances: Floats

    @classmethod
    def of(cls, weights: Floats, means: Floats, variances: Floats) -> "Parts":
        """From a row of means and of variances for each mixture. A row that fits in one cell needs no sorting."""
        least, total = variances.min(axis=1), weights.sum()
        narrow = np.ptp(means, axis=1) ** 2 < _MEAN_CELL**2 * least
        narrow &= (variances.max(axis=1) < math.exp(2 * _SCALE_CELL) * least) & (total > 1e-30)
        owners, nodes = ((variances > 0) & (weights > 1e-30) & ~narrow[:, None]).nonzero()
        wide = cls(owners, weights[nodes], means[owners, nodes], variances[owners, nodes]).merged()
        if not narrow.any():
            return wide
        offsets, shares = means[narrow] - means[narrow, :1], weights / total
        shift = offsets @ shares
        variance = (variances @ shares)[narrow] + np.square(offsets, out=offsets) @ shares - shift**2
        single = cls(np.flatnonzero(narrow), np.full(len(shift), total), means[narrow, 0] + shift, variance)
        return cls._stacked(wide, single)

    @classmethod
    def joined(cls, every: Iterable["Parts"]) -> "Parts":
        first, *rest = every
        return cls._stacked(first, *rest).merged() if rest else first

    @classmethod
    def _stacked(cls, *every: "Parts") -> "Parts":
        return cls(*map(np.concatenate, zip(*every, strict=True)))

    def merged(self) -> "Parts":
        if not self.owners.size:
            return self
        scales = np.rint(np.log(self.variances) / (2 * _SCALE_CELL))
        widths = _MEAN_CELL * np.exp(scales * _SCALE_CELL)
        places = np.rint(self.means / widths)
        keys = places.clip(-1e18, 1e18).astype(np.int64) * 32771 + scales.astype(np.int64)
        order = np.argsort(keys * (self.owners.max() + 1) + self.owners)
        owners, weights, means, variances = self.owners[order], *(column[order] for column in self[1:])
        fresh = np.diff(keys[order], prepend=keys.min() - 1) | np.diff(owners, prepend=0) != 0
        starts = np.flatnonzero(fresh)
        offsets = means - means[starts][fresh.cumsum() - 1]
        total, first, second = np.add.reduceat(
            [weights, weights * offsets, weights * (variances + offsets**2)], starts, 1
        )
        return Parts(owners[starts], total, means[starts] + first / total, second / total - (first / total) ** 2)


def of_t_laws(parts: Parts, count: int, dof: int, level: float) -> Summaries:
    """Summaries of `count` mixtures. An interval ends at 0 if the point mass there covers that quantile."""
    owners, weights, means, variances = parts

    def total(values: Floats) -> Floats:
        return np.bincount(owners, weights * values, count).astype(float)

    mass, mean = total(np.ones(len(owners))), total(means)
    at_zero = np.where(mass < 1 - 1e-9, 1 - mass, 0)
    mean /= mass + at_zero
    sd = np.sqrt(total(variances + (means - mean[owners]) ** 2) + at_zero * mean**2)
    scales = np.sqrt(variances * (dof - 2) / dof)
    tails = np.array([[1 - level], [1 + level]]) / 2
    negative = total(special.stdtr(dof, -means / scales)) if at_zero.any() else np.zeros(count)
    is_zero = (negative <= tails) & (tails <= negative + at_zero)
    targets = np.where(is_zero, 0.5, (tails - at_zero * (tails > negative)) / mass.clip(1e-300))
    constant = math.exp(math.lgamma((dof + 1) / 2) - math.lgamma(dof / 2)) / math.sqrt(dof * math.pi)

    def law(x: Floats) -> tuple[Floats, Floats]:
        return np.asarray(special.stdtr(dof, x), float), constant * np.exp(-(dof + 1) / 2 * np.log1p(x * x / dof))

    ends = _quantiles(owners, weights / mass[owners], means, scales, targets, special.stdtrit(dof, targets), law)
    return Summaries(mean, sd, *np.where(is_zero, 0, ends))


def of_variance(weights: Floats, quadratics: Floats, dof: int, level: float) -> Summaries:
    """The summary of σ², which at each node is its quadratic form over a χ²."""
    means, half = quadratics / (dof - 2), dof / 2
    mean = weights @ means
    sd = math.sqrt(weights @ (2 * means**2 / (dof - 4) + (means - mean) ** 2))
    # On the log scale the components differ only by a shift. Cells are narrow, since merging does not widen them here.
    logs = np.log(quadratics / 2)
    _, cells = np.unique(np.rint(logs * math.sqrt(half) * 20), return_inverse=True)
    masses = np.bincount(cells, weights + 1e-300).astype(float)
    shifts = np.bincount(cells, (weights + 1e-300) * logs) / masses

    def law(x: Floats) -> tuple[Floats, Floats]:
        return np.asarray(special.gammaincc(half, np.exp(-x)), float), np.exp(
            -half * x - np.exp(-x) - math.lgamma(half)
        )

    targets = np.array([[1 - level], [1 + level]]) / 2
    standard = -np.log(special.gammainccinv(half, targets))
    ends = _quantiles(np.zeros(len(masses), np.intp), masses, shifts, np.ones(len(masses)), targets, standard, law)
    return Summaries(np.array([mean]), np.array([sd]), *np.exp(ends))


def _quantiles(
    owners: Codes,
    weights: Floats,
    shifts: Floats,
    scales: Floats,
    targets: Floats,
    standard: Floats,
    law: Callable[[Floats], tuple[Floats, Floats]],
) -> Floats:
    """Newton's method on the normal scores, within a bracket. `targets` has two rows, and a column for each mixture.

    `law` gives the standard distribution function and density, and `standard` is its quantiles at the targets.
    """
    owners = np.append(owners, owners + targets.shape[1])
    weights, shifts, scales = (np.tile(column, 2) for column in (weights, shifts, scales))
    own, scores, count = shifts + scales * standard.take(owners), special.ndtri(targets.ravel()), targets.size
    x = np.bincount(owners, weights * own, count).astype(float)
    low, high = x.copy(), x.copy()
    np.minimum.at(low, owners, own)
    np.maximum.at(high, owners, own)
    for step in range(200):
        below, density = law((x[owners] - shifts) / scales)
        score = special.ndtri(np.bincount(owners, weights * below, count).clip(1e-200, 1 - 1e-16))
        slope = np.bincount(owners, weights * density / scales, count) * math.sqrt(2 * math.pi) * np.exp(score**2 / 2)
        low, high = np.where(score < scores, x, low), np.where(score < scores, high, x)
        settled = (np.abs(scores - score) < _SETTLED) | (high - low <= 1e-15 * np.abs(x))
        x = x + (scores - score) / slope.clip(1e-100)
        newton = (low < x) & (x < high) & (step < 10 or step % 2 == 1)
        x = np.where(settled | newton, x.clip(low, high), (low + high) / 2)
        if settled.all():
            break
    return x.reshape(targets.shape)
