"""A g for each term, as in Min and Sun: the chains' target, and the Bayes factors of a list of models.

Term j adds hⱼKⱼ to the covariance of y/σ, which puts a ridge of 1/(hⱼλ) on the column for each eigenvalue λ of Kⱼ.
Every h lies on one lattice of the trapezoid rule.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import ClassVar

import numpy as np

from bayesproof.errors import BadInput
from numeric.arrays import EPSILON, Flags, Floats, Integers, log_sum_exp
from numeric.models.axes import Extent, axis, log_density
from numeric.models.compare import Runner, in_turn
from numeric.models.sampling import SHIFTS
from numeric.priors import MixingLaw
from numeric.subsets.batches import SHARE, Integrals, SharedAxis
from numeric.subsets.chains import State
from numeric.subsets.hierarchy import NOTHING
from numeric.subsets.regression import Regression
from numeric.subsets.sweeps import Sweeps

MOST_SECONDS = 600  # of one core, as forecast, that a tolerance may ask for

_FEWEST_POINTS, _MOST_POINTS = 4, 4096  # for each shift
_POINTS_AT_ONCE = 2048  # models × points for each shift, whose proposals are fitted together
_SHOWN = 24  # models that every pass takes, at least
_HARMLESS = 1e-7  # of a probability times its relative error
_HARMFUL, _EXTRA_SECONDS = 0.02, 4  # past this sum of those, a pass takes as many models as these seconds allow
_TASK_SECONDS = 0.5


@dataclass(frozen=True, eq=False)
class OwnG:
    regression: Regression
    eigenvalues: Floats  # of its term's K, for each column
    law: MixingLaw | None

    block: ClassVar[int] = 16

    @cached_property
    def lattice(self) -> SharedAxis:
        if self.law is None:
            return SharedAxis(np.ones(1), np.zeros(1), 0)
        regression, least, most = self.regression, self.eigenvalues.min(), self.eigenvalues.max()
        signal = regression.dof / max(regression.least_sse, 1e-9) / max(regression.least_singular_value, 1e-2) ** 2
        coarse, fine = (
            axis(self.law, Extent(int(rank), least, most, most, signal, False), SHARE)
            for rank in (regression.ranks.min(), regression.ranks.max())
        )
        u = np.arange(fine.u[0], coarse.u[-1] + fine.step, fine.step)
        return SharedAxis(np.exp(u), log_density(self.law, u) + math.log(fine.step), fine.beyond)

    def first_state(self, models: Flags) -> State:
        return State(models, np.full(models.shape, self.lattice.log_weights.argmax()))

    def start(self, state: State) -> Sweeps:
        return Sweeps(self.regression, state.models, self.block, self._ridge(state))

    def log_ratios(self, sweeps: Sweeps, state: State) -> tuple[Floats, Floats]:
        """As in `Target`. A term that is out of the model keeps an h from a pseudo-prior (Carlin and Chib, 1995)."""
        (sse, determinant), now = sweeps.neighbours(), np.log(sweeps.sse.clip(EPSILON))
        entering = self._pseudo_prior[1][np.arange(sse.shape[1]), np.asarray(state.nodes)]
        logs = self.regression.dof * (now[:, None] - np.log(sse.clip(EPSILON))) - np.log(determinant.clip(1e-300))
        return now, np.where(determinant > 0, logs / 2 + np.where(sweeps.models, -entering, entering), NOTHING)

    def redrawn(self, state: State, random: np.random.Generator) -> State | None:
        """Draw σ and the effects given the h's, and then the h's given those."""
        if self.law is None:
            return None
        regression, (h, log_weights, _) = self.regression, self.lattice
        chosen = state.models.repeat(regression.widths, axis=1)
        columns = np.argsort(~chosen, axis=1, kind="stable")[:, : max(chosen.sum(axis=1).max(), 1)]
        present, ridge = np.take_along_axis(chosen, columns, 1), np.take_along_axis(self._ridge(state), columns, 1)
        gram = regression.gram[columns[..., None], columns[:, None]] * (present[..., None] & present[:, None])
        lower = np.linalg.cholesky(gram + np.eye(columns.shape[1]) * ridge[:, None])
        fitted = np.linalg.solve(lower, (regression.gram[-1, columns] * present)[..., None])[..., 0]
        precision = random.chisquare(regression.dof, len(fitted)) / (1 - (fitted**2).sum(axis=1)).clip(EPSILON)
        noisy = fitted * np.sqrt(precision)[:, None] + random.standard_normal(fitted.shape)
        effects = np.zeros(chosen.shape)
        np.put_along_axis(effects, columns, np.linalg.solve(lower.mT, noisy[..., None])[..., 0], 1)
        squares = np.add.reduceat(effects**2 / self.eigenvalues, regression.starts, axis=1)
        given = log_weights - (regression.ranks[:, None] * np.log(h) + squares[..., None] / h) / 2
        logs = np.where(state.models[..., None], given, self._pseudo_prior[0])
        cumulative = np.exp((logs - logs.max(axis=-1, keepdims=True)).clip(-600)).cumsum(axis=-1)
        return State(state.models, (cumulative > random.random((*squares.shape, 1)) * cumulative[..., -1:]).argmax(-1))

    def _ridge(self, state: State) -> Floats:
        h = self.lattice.h[np.asarray(state.nodes)]
        return np.asarray(1 / (h.repeat(self.regression.widths, axis=1) * self.eigenvalues))

    @cached_property
    def _pseudo_prior(self) -> tuple[Floats, Floats]:
        """The pseudo-prior's log probabilities for each term and node, and log(|ridge|^½ × prior/pseudo-prior).

        It is the posterior of a term that explains nothing, mixed with the prior, which lets large effects in.
        """
        (h, log_weights, _), starts = self.lattice, self.regression.starts
        spread = self.eigenvalues[:, None] * h
        idle = log_weights - np.add.reduceat(np.log1p(spread), starts) / 2
        logs = np.logaddexp(math.log(0.9) + idle - log_sum_exp(idle)[:, None], math.log(0.1) + log_weights)
        logs -= log_sum_exp(logs)[:, None]
        return logs, log_weights - logs - np.add.reduceat(np.log(spread), starts) / 2

    def estimates(
        self, models: Flags, log_odds: Floats, tolerance: float | None = None, spread: Runner = in_turn
    ) -> tuple[Floats, Floats]:
        """Each model's log Bayes factor against the null, and its error.

        Each pass has four times the points of the last. It takes the models that miss the `tolerance`; or, without
        one, about a fifth of the last pass's models: those whose errors weigh most on the posterior.
        """
        if self.seconds(models) > MOST_SECONDS:
            raise BadInput(
                f"these models may take {self.seconds(models) / 60:,.0f} minutes, and the limit is "
                f"{MOST_SECONDS // 60}. List the models to compare, keep some terms in every model, or share one g"
            )
        log_bf, error = np.zeros((2, len(models)))
        rows, points = np.flatnonzero(models.any(axis=1)), _FEWEST_POINTS
        while rows.size and points <= _MOST_POINTS and self.seconds(models[rows], points) <= MOST_SECONDS:
            log_bf[rows], error[rows] = self._pass(models[rows], points, spread)
            count, rows = max(len(rows) // 5, _SHOWN), np.flatnonzero((error > (tolerance or 1e-3)) & bool(self.law))
            if tolerance is None:
                harm = np.exp(log_bf + log_odds - log_sum_exp(log_bf + log_odds))[rows] * error[rows]
                order = np.argsort(-harm, kind="stable")
                if harm.sum() > _HARMFUL:
                    count = max(count, int(len(rows) * _EXTRA_SECONDS / self.seconds(models[rows], 4 * points)))
                rows = rows[order[: min(count, max((harm > _HARMLESS).sum(), _SHOWN))]]
            points *= 4
        return log_bf, error

    def are_doubtful(self, models: Flags, error: Floats) -> Flags:
        """Which `estimates` not to trust. With few rows for each g, the g's can rise together along a flat ridge."""
        pull = models @ (self.regression.ranks + 2 * float(self.law.decay if self.law else 0))
        return np.asarray(~(error < np.where(pull + 4 > self.regression.dof, 0.2, 2)))

    def seconds(self, models: Flags, points: int = _FEWEST_POINTS) -> float:
        """A forecast for one pass on one core."""
        columns = (models @ self.regression.widths).astype(float)
        return float((64 + SHIFTS * points * bool(self.law)) * (60 * columns + columns**3 / 4).sum() * 1e-9)

    def _pass(self, models: Flags, points: int, spread: Runner) -> Floats:
        seconds, batches = self.seconds(models, points), list(self._batches(models, points))
        size = math.ceil(len(batches) * _TASK_SECONDS / seconds)
        groups = [batches[start : start + size] for start in range(0, len(batches), size)]
        tasks = [partial(self._integrate, [terms for _, terms in group], points) for group in groups]
        results = np.empty((2, len(models)))
        results[:, np.concatenate([rows for rows, _ in batches])] = np.hstack(spread(tasks, seconds))
        return results

    def _batches(self, models: Flags, points: int) -> Iterator[tuple[Integers, Integers]]:
        """Rows of models whose terms have the same widths, and those terms, widest first."""
        widths = self.regression.widths
        order = np.argsort(-widths, kind="stable")
        counts = models @ (widths[:, None] == np.unique(widths)).astype(int)
        which = np.unique(counts, axis=0, return_inverse=True)[1].ravel()
        for alike in np.split(np.argsort(which, kind="stable"), np.cumsum(np.bincount(which))[:-1]):
            for rows in np.array_split(alike, 1 + len(alike) * points // _POINTS_AT_ONCE):
                if rows.size:
                    yield rows, order[models[rows][:, order].nonzero()[1]].reshape(len(rows), -1)

    def _integrate(self, batches: list[Integers], points: int) -> Floats:
        return np.hstack(
            [Integrals(self.regression, self.eigenvalues, self.lattice, t).result(points) for t in batches]
        )
