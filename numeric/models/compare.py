"""The Bayes factors of a set of models: find the structure of each, and take the best route that it allows."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from numeric import one_block
from numeric.models.design import Block, Design
from numeric.models.factorised import factorises, log_bf_factorised
from numeric.models.grid import log_bf_grid
from numeric.models.laws import Flags, Floats, Law, rounding_error
from numeric.models.layouts import strata_of_layout
from numeric.models.matrices import Matrices
from numeric.models.reduction import Reduction
from numeric.models.sampling import log_bf_sampled
from numeric.models.strata import Strata
from numeric.priors import Prior

if TYPE_CHECKING:
    from numeric.certified import Certified

MAX_SAMPLED = 8192  # models that need an integral of their own over more than three g's
MAX_REFACTORED = 600  # columns of a model that are factorised again at every point of its integral

Rows = NDArray[np.intp]
Task = Callable[[], None]
Progress = Callable[[Sequence[Task]], Iterable[Task]]


class Method(StrEnum):
    NULL = "the null model"
    STRATA_FIXED = "Theorem 2, closed form"
    STRATA_FACTORISED = "Theorem 2, factorised trapezoid rule"
    STRATA_GRID = "Theorem 2, trapezoid rule"
    STRATA_SAMPLED = "Theorem 2, Sobol points"
    MATRICES_FIXED = "Theorem 1, closed form"
    MATRICES_GRID = "Theorem 1, trapezoid rule"
    MATRICES_SAMPLED = "Theorem 1, Sobol points"


@dataclass(frozen=True, eq=False)
class Estimates:
    """For each model: its log Bayes factor against the first, its error, the error aimed at, and the `Method`."""

    log_bf: Floats
    error: Floats
    target: Floats
    methods: NDArray[np.object_]

    def sharpened(self, certified: Sequence["Certified | None"]) -> "Estimates":
        """With the nearest float to each certified value in place of the estimate, where that is better."""
        log_bf, error = self.log_bf.copy(), self.error.copy()
        for row, value in enumerate(certified):
            if value is not None and (bound := float(value.radius) + math.ulp(float(value))) < error[row]:
                log_bf[row], error[row] = float(value), bound
        return replace(self, log_bf=log_bf, error=error)


def compare(
    data: Design | Strata,
    blocks: Sequence[Block],
    models: Flags,
    law: Law | None,
    *,
    kept: Sequence[Block] = (),
    tolerance: float | None = None,
    progress: Progress = iter,
) -> Estimates:
    """Compare models, each a row of flags for the blocks, with the first of them. `kept` blocks join X₀.

    The error is at most 1e-8 for one block or orthogonal blocks, 1e-6 for up to three g's and 1e-3 beyond, unless a
    `tolerance` asks for less (or, beyond three g's, more), or float64 or `sampling.MOST_POINTS` cannot reach it.
    """
    comparison = _Comparison(blocks, models, law, tolerance)
    strata = data if isinstance(data, Strata) else strata_of_layout(data, blocks, kept)
    if strata is not None:
        _check_left(strata.sse + strata.squares.sum() > 0)
        _check_blocks(blocks, np.count_nonzero(strata.weights, axis=1) > 0)
        tasks = list(comparison.by_strata(strata.in_floats(), models, np.arange(len(models))))
    else:
        assert isinstance(data, Design)
        tasks = list(comparison.by_reduction(Reduction(data, blocks, kept)))
    for task in progress(tasks):
        task()
    return comparison.estimates()


class _Comparison:
    """Each `by_` method does what is quick, and yields a task for each model that needs an integral of its own."""

    def __init__(self, blocks: Sequence[Block], models: Flags, law: Law | None, tolerance: float | None) -> None:
        self.blocks, self.models, self.law, self.tolerance = blocks, models, law, tolerance
        self.log_bf, self.error, self.noise, self.rank = np.zeros((4, len(models)))
        self.sse, self.target = np.ones(len(models)), np.full(len(models), min(1e-8, tolerance or 1))
        self.methods = np.full(len(models), Method.NULL, object)
        self.dof = self.sampled = 0
        self.part = 0.45 if models[0].any() else 0.9  # of the target, since the null's error adds to every other

    def by_reduction(self, reduction: Reduction) -> Iterator[Task]:
        _check_left(reduction.noise < 0.01)
        if self.law and not self.models[0].any() and (fits := reduction.regressions(self.models[1:])):
            self.by_regression(reduction.dof, *fits)
            return
        pooled = np.array([block.pooled for block in self.blocks])
        choices, which = np.unique(self.models[:, pooled], axis=0, return_inverse=True)
        order = np.argsort(which.ravel(), kind="stable")
        for choice, rows in zip(choices, np.split(order, np.cumsum(np.bincount(which.ravel()))[:-1]), strict=True):
            members = np.flatnonzero(pooled)[choice].tolist()
            models = np.column_stack([self.models[rows][:, ~pooled], np.ones((len(rows), len(members[:1])), bool)])
            if models.any():
                matrices = reduction.matrices(members)
                names = [block for block in self.blocks if not block.pooled] + [self.blocks[i] for i in members[:1]]
                _check_blocks(names, np.array([root.size > 0 for root in matrices.roots]))
                yield from self.by_matrices(matrices, models, rows)

    def by_regression(self, dof: int, explained: Floats, sse: Floats, ranks: NDArray[np.int64], noise: float) -> None:
        assert self.law is not None
        rows = np.arange(1, len(self.models))
        self._record_fit(rows, dof, sse, dof - ranks, noise)
        prior = Prior(self.law, float(self.blocks[0].scale))
        self.log_bf[rows] = one_block.estimate(one_block.Block(explained / sse, dof, ranks, prior))
        self.error[rows], self.methods[rows] = 10 * rounding_error(self.log_bf[rows], 0, ranks), Method.STRATA_GRID

    def by_matrices(self, matrices: Matrices, models: Flags, rows: Rows) -> Iterator[Task]:
        if len(matrices.roots) > 1 and (strata := matrices.strata()):
            yield from self.by_strata(strata, models, rows)
            return
        self._count(models)
        if self.law:
            _check_widths(models * [root.shape[1] for root in matrices.roots])
        for model, row in zip(models, rows, strict=True):
            if model.any():
                yield partial(self._from_matrices, matrices, model, row)

    def by_strata(self, strata: Strata, models: Flags, rows: Rows) -> Iterator[Task]:
        models, rows = models[models.any(axis=1)], rows[models.any(axis=1)]
        self._record_fit(rows, strata.dof, *strata.residuals(models), strata.noise)
        if self.law is None:
            self.log_bf[rows], self.methods[rows] = strata.at(models.T.astype(float)), Method.STRATA_FIXED
            self.error[rows] = rounding_error(self.log_bf[rows], strata.dof, self.rank[rows])
            return
        inside = (strata.weights > 0).astype(float)
        orthogonal = (models @ inside).max(axis=1, initial=0) <= 1
        easy = orthogonal | factorises(strata, models)
        for chosen, target in ((orthogonal, 1e-8), (easy & ~orthogonal, 1e-6)):
            if chosen.any():
                part, target = rows[chosen], min(target, self.tolerance or 1)
                values = log_bf_factorised(strata, models[chosen], self.law, self.part * target)
                self.log_bf[part], self.error[part] = values
                self.target[part], self.methods[part] = target, Method.STRATA_FACTORISED
        self._count(models[~easy])
        for model, row in zip(models[~easy], rows[~easy], strict=True):
            yield partial(self._from_strata, strata, model, row)

    def _from_strata(self, strata: Strata, model: Flags, row: int) -> None:
        self._integrate(strata.only(model), row, Method.STRATA_GRID, Method.STRATA_SAMPLED)

    def _from_matrices(self, matrices: Matrices, model: Flags, row: int) -> None:
        own, count = matrices.only(model), int(model.sum())
        if count > 1 and matrices.commuting[model][:, model].all() and (strata := own.strata()):
            for task in self.by_strata(strata, np.ones((1, count), bool), np.array([row])):
                task()
            return
        self._record_fit(np.array([row]), own.dof, np.array([own.sse]), np.array([own.spare]), own.noise)
        if self.law is None:
            self.log_bf[row], self.methods[row] = own.on_grid([np.ones(1)] * count).item(), Method.MATRICES_FIXED
            self.error[row] = rounding_error(self.log_bf[row], own.dof, self.rank[row])
        else:
            self._integrate(own, row, Method.MATRICES_GRID, Method.MATRICES_SAMPLED)

    def _integrate(self, likelihood: Strata | Matrices, row: int, on_grid: Method, sampled: Method) -> None:
        assert self.law is not None
        count = len(likelihood.roots if isinstance(likelihood, Matrices) else likelihood.weights)
        target = min({1: 1e-8, 2: 1e-6, 3: 1e-6}.get(count, 1), self.tolerance or 1e-3)
        fine = count <= 3 or (count == 4 and target < 1e-4)
        integrate = log_bf_grid if fine else log_bf_sampled
        self.log_bf[row], self.error[row] = integrate(likelihood, self.law, self.part * target)
        self.target[row], self.methods[row] = target, on_grid if fine else sampled

    def _record_fit(self, rows: Rows, dof: int, sse: Floats, spare: NDArray[np.int64], noise: float) -> None:
        perfect = rows[(spare > 0) & (sse <= max((30 * noise) ** 2, 1e-80))]
        if perfect.size:
            model = min(self.models[perfect], key=np.sum)
            names = " + ".join(block.name for block, chosen in zip(self.blocks, model, strict=True) if chosen)
            raise ValueError(
                f"the model {names} fits the response perfectly, so there is no error variance to judge effects by; "
                "check that the response is not computed from these columns, and that no row is repeated"
            )
        self.dof, self.sse[rows], self.rank[rows], self.noise[rows] = dof, sse, dof - spare, noise

    def _count(self, models: Flags) -> None:
        self.sampled += int((models.sum(axis=1) > 3).sum()) if self.law and len(models) > 1 else 0
        if self.sampled > MAX_SAMPLED:
            raise ValueError(
                f"{self.sampled:,} models have more than three blocks that overlap, and each needs an integral of its "
                f"own; the limit is {MAX_SAMPLED:,}. List the models to compare, keep some terms in every model, join "
                "covariates with group(...), or use the rouder prior"
            )

    def estimates(self) -> Estimates:
        # An error δ|y| in the reduced data moves log y'Ry by δ, and by δ|y| times the residual in the blocks' span.
        sse = np.where(self.rank == self.dof, self.sse[self.rank < self.dof].min(initial=1), self.sse)
        error = self.error + self.noise * (self.dof + np.sqrt(self.dof * (self.rank.max() + 1) / sse))
        error, target = error + error[0], np.maximum(self.target, self.target[0])
        error[0], self.methods[0] = 0, Method.NULL
        return Estimates(self.log_bf - self.log_bf[0], error, target, self.methods)


def _check_left(anything: bool) -> None:
    if not anything:
        raise ValueError(
            "the terms that are kept in every model fit the response perfectly, leaving nothing to explain"
        )


def _check_widths(widths: NDArray[np.int64]) -> None:
    """From each model's row of ranks. Its largest block costs little, and on a grid so does the next."""
    widths = np.sort(widths, axis=1)
    columns = np.where((widths > 0).sum(axis=1) > 3, widths[:, :-1].sum(axis=1), widths[:, :-2].sum(axis=1)).max()
    if columns > MAX_REFACTORED:
        raise ValueError(
            f"a model of this unbalanced design has {columns:,} columns beside its largest terms, and the limit is "
            f"{MAX_REFACTORED}. Leave out the interactions with most cells, or keep a factor with many levels in "
            "every model"
        )


def _check_blocks(blocks: Sequence[Block], present: Flags) -> None:
    if not present.all():
        raise ValueError(
            f"the term {blocks[int(present.argmin())].name} adds nothing to the intercept and the terms that are kept "
            "in every model; leave it out, or keep it too"
        )
