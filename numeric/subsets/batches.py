"""The integrals over the g's of many small models at once, by importance sampling on shifted Sobol points."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from numeric.arrays import EPSILON, Floats, Integers, log_sum_exp
from numeric.models.sampling import SHIFTS, STANDARD_ERRORS
from numeric.subsets.regression import Regression

SHARE = 2e-6  # of the integral, that the step and each end of an axis may lose

_ENTRIES = 1 << 19  # of the Cholesky factors that are held at once
_DEFENSIVE = 0.03  # the share of a proposal that is spread widely


class SharedAxis(NamedTuple):
    """The trapezoid rule that every h shares."""

    h: Floats
    log_weights: Floats
    beyond: float  # the mass past the last node is at most this many times the mass at it


class Integrals:
    """Importance sampling for models of one shape. A proposal is a product of conditional posteriors of the h's."""

    def __init__(self, regression: Regression, eigenvalues: Floats, lattice: SharedAxis, terms: Integers) -> None:
        self.h, self.log_weights, self.beyond = lattice
        self.terms, self.dof, self.noise = terms, regression.dof, regression.noise
        self.widths = regression.widths[terms[0]]
        self.starts = np.cumsum(self.widths) - self.widths
        columns = np.column_stack([regression.columns_of(terms), np.full(len(terms), -1)])
        sizes = np.sqrt(np.append(eigenvalues, 1))[columns]
        # In these units the ridge is 1/h for every column of a term.
        self.grams = regression.gram[columns[..., None], columns[:, None]] * sizes[..., None] * sizes[:, None]

    def result(self, points: int) -> Floats:
        """A row of log Bayes factors, and a row of their errors."""
        count, axes = self.terms.shape
        if len(self.h) == 1:
            log_bf, noise = self._log_terms(self.grams, np.ones((axes, count, 1)))[:, 0], self._rounding(1)
            return np.array([log_bf, noise + 64 * EPSILON * np.abs(log_bf)])
        ridge = np.full(self.terms.shape, 1e-6)  # from least squares, since large effects make a mode at large h's
        for _ in range(3):
            conditionals, ridge = self._conditionals(ridge)
        flat = np.exp(0.3 * conditionals)
        proposal = (1 - _DEFENSIVE) * np.exp(conditionals) + _DEFENSIVE * flat / flat.sum(axis=-1, keepdims=True)
        # The product of the conditionals has the mean 1, so it serves as a control variate.
        tables = self.log_weights - np.log(proposal), conditionals - np.log(proposal)
        cumulative, means = proposal.cumsum(axis=-1), np.empty((2, count, SHIFTS))
        cumulative[..., -1] = 1
        random = np.random.default_rng([points, *self.terms[0].tolist()])
        stride = max(_ENTRIES // (self.grams[0].size * SHIFTS * points), 1)
        for start in range(0, count, stride):
            part = slice(start, start + stride)
            # Several sets of shifts, so that the errors of many models average out.
            ordered, places = _shifted_points(
                -(-axes // 8) * 8, points, int(random.integers(max(256 // max(points, 16), 1)))
            )
            nodes = _nodes(cumulative[part], ordered[:axes], places[:axes])
            logs, control = (table[part].swapaxes(0, 1).take(nodes).sum(axis=0) for table in tables)
            ridges = np.tile(1 / self.h, axes * len(logs)).take(nodes)
            pieces = np.array_split(ridges, 1 + self.grams[0].size * logs.size // (4 * _ENTRIES), axis=-1)
            logs += np.hstack([self._log_terms(self.grams[part], piece) for piece in pieces if piece.size])
            means[:, part] = log_sum_exp(np.array([logs, control]).reshape(2, len(logs), SHIFTS, points))
        totals = log_sum_exp(means)
        residuals = np.subtract(*np.exp(means - totals[..., None]))
        lost = np.exp(conditionals[..., -1]).sum(axis=1) * self.beyond
        error = STANDARD_ERRORS * math.sqrt(SHIFTS) * residuals.std(axis=1, ddof=1) + 2 * axes * SHARE + lost
        return np.array([totals[0] - totals[1], error + self._rounding(ridge.repeat(self.widths, axis=1))])

    def _fit(self, ridge: Floats | float) -> tuple[Floats, Floats, Floats]:
        """The inverse of X'X + ridge, the effects, and y'V⁻¹y."""
        side = self.grams.shape[1] - 1
        inverse = np.linalg.inv(self.grams[:, :-1, :-1] + np.eye(side) * np.expand_dims(ridge, -1))
        effects = (inverse @ self.grams[:, :-1, -1:])[..., 0]
        return inverse, effects, (1 - (effects * self.grams[:, -1, :-1]).sum(axis=1)).clip(EPSILON)

    def _rounding(self, ridge: Floats | float) -> Floats:
        inverse, effects, quadratic = self._fit(ridge)
        sizes = self.grams.diagonal(0, 1, 2)[:, :-1]
        in_fit = self.dof * (1 + (np.abs(effects) * np.sqrt(sizes)).sum(axis=1)) ** 2 / quadratic
        in_determinant = sizes.shape[1] * (inverse.diagonal(0, 1, 2) * sizes).sum(axis=1)
        return np.asarray(4 * max(self.noise, 8 * EPSILON) * (in_fit + in_determinant))

    def _conditionals(self, ridge: Floats) -> tuple[Floats, Floats]:
        """Each h's log posterior given the others' ridges, and the ridge that shrinks as much as it does on average."""
        own = ridge.repeat(self.widths, axis=1)
        inverse, effects, quadratic = self._fit(own)
        variances = inverse.diagonal(0, 1, 2).copy()
        for start, width in zip(self.starts[self.widths > 1], self.widths[self.widths > 1], strict=True):
            span = slice(start, start + width)
            variances[:, span], directions = np.linalg.eigh(inverse[:, span, span])
            effects[:, span] = (effects[:, None, span] @ directions)[:, 0]
        information = np.maximum(1 / variances - own, 1e-9 * own)[..., None]  # without the term's own ridge
        gains = (effects / variances)[..., None] ** 2 * (variances[..., None] - 1 / (information + 1 / self.h))
        quadratics = (quadratic[:, None, None] + np.add.reduceat(gains, self.starts, axis=1)).clip(EPSILON)
        determinants = np.add.reduceat(np.log1p(information * self.h), self.starts, axis=1)
        logs = self.log_weights - (determinants + self.dof * np.log(quadratics)) / 2
        logs = (logs - logs.max(axis=-1, keepdims=True)).clip(-600)
        weights = np.exp(logs)
        total = weights.sum(axis=-1)
        typical = np.add.reduceat(information, self.starts, axis=1) / self.widths[:, None]
        weights /= typical + 1 / self.h
        return logs - np.log(total)[..., None], weights @ (1 / self.h) / weights.sum(axis=-1)

    def _log_terms(self, grams: Floats, ridges: Floats) -> Floats:
        """log B for each model and point, by one Cholesky factorisation of all. `ridges` has the terms first."""
        side, shape = grams.shape[1], ridges.shape[1:]
        lower, log_determinant, determinant = np.empty((side, side - 1, *shape)), np.zeros(shape), np.ones(shape)
        entries = grams.transpose(1, 2, 0)[..., None]
        for j, term in enumerate(np.arange(len(ridges)).repeat(self.widths).tolist()):
            column = np.einsum("ikmp,kmp->imp", lower[j:, :j], lower[j, :j], out=lower[j:, j])
            np.subtract(entries[j:, j], column, out=column)
            pivot = column[0].clip(0) + ridges[term]
            column[1:] *= 1 / np.sqrt(pivot)
            determinant *= pivot / ridges[term]
            if j % 8 == 7 or j == side - 2:  # before it can overflow
                log_determinant, determinant = log_determinant + np.log(determinant), np.ones(shape)
        quadratic = 1 - np.einsum("kmp,kmp->mp", lower[-1], lower[-1])
        return np.asarray(-(log_determinant + self.dof * np.log(quadratic.clip(EPSILON))) / 2)


def _nodes(cumulative: Floats, ordered: Floats, places: Integers) -> Integers:
    """Invert each model's and axis's distribution at the same points, as indices of (axis, model, node) flattened.

    The points are sorted, so a node is repeated as often as points fall in its interval. `places` undoes the sorting.
    """
    ends = np.array(
        [np.searchsorted(points, table) for points, table in zip(ordered, cumulative.swapaxes(0, 1), strict=True)]
    )
    nodes = np.arange(ends.size).repeat(np.diff(ends, axis=-1, prepend=0).ravel()).reshape(*ends.shape[:2], -1)
    return np.array([part.take(order, axis=1) for part, order in zip(nodes, places, strict=True)])


@lru_cache(maxsize=48)
def _shifted_points(axes: int, count: int, seed: int) -> tuple[Floats, Integers]:
    """Sobol points under `SHIFTS` random digital shifts: each axis's values in order, and each point's place there."""
    from scipy.stats.qmc import Sobol  # slow to import, and seldom needed

    random = np.random.default_rng([count, seed])
    points = (Sobol(axes, bits=30, rng=random).random(count).T * (1 << 30)).astype(np.int64)
    values = (points[:, None] ^ random.integers(1 << 30, size=(axes, SHIFTS, 1))).reshape(axes, -1)
    order = values.argsort(axis=1)
    places = np.empty_like(order)
    np.put_along_axis(places, order, np.arange(order.shape[1]), 1)
    return (np.take_along_axis(values, order, 1) + 0.5) / (1 << 30), places
