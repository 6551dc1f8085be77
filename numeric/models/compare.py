"""The Bayes factors of a set of models: find the structure of each, and take the best route that it allows."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from numeric import one_block
from numeric.models.design import Block, Design
from numeric.models.integrator import Fits, Integrator, Method
from numeric.models.laws import Flags, Floats, Law, rounding_error, tail_rate
from numeric.models.layouts import strata_of_layout
from numeric.models.matrices import Matrices
from numeric.models.reduction import Reduction
from numeric.models.strata import Strata
from numeric.priors import Prior

if TYPE_CHECKING:
    from numeric.certified import Certified
    from numeric.models.exact import ExactColumns

MAX_SAMPLED = 8192  # models that need an integral of their own over more than three g's
MAX_MINUTES = 10  # of one core, as forecast from the models' sizes alone

_REACH = 1e26  # of the eigenvalues of hK, beyond which float64 loses a model that has no residual

Rows = NDArray[np.intp]
Task = Callable[[], Fits]  # of one model; it may run in another process
Tasks = Iterator[tuple[int, Task]]  # each with its model's row
Runner = Callable[[Sequence[Task], float], Sequence[Fits]]  # which is also given a forecast of the seconds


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


def in_turn(tasks: Sequence[Task], seconds: float) -> Sequence[Fits]:
    return [task() for task in tasks]


def compare(
    data: Design | Strata,
    blocks: Sequence[Block],
    models: Flags,
    law: Law | None,
    *,
    kept: Sequence[Block] = (),
    tolerance: float | None = None,
    run: Runner = in_turn,
) -> Estimates:
    """Compare models, each a row of flags for the blocks, with the first of them. `kept` blocks join X₀.

    The error is at most 1e-8 for one block or orthogonal blocks, 1e-6 for up to three g's and 1e-3 beyond, unless a
    `tolerance` asks for less (or, beyond three g's, more), or float64 or `sampling.MOST_POINTS` cannot reach it.
    """
    comparison = _Comparison(blocks, models, Integrator(law, tolerance, 0.45 if models[0].any() else 0.9))
    strata = data if isinstance(data, Strata) else strata_of_layout(data, blocks, kept)
    if strata is not None:
        _check_left(strata.sse + strata.squares.sum() > 0)
        _check_blocks(blocks, np.count_nonzero(strata.weights, axis=1) > 0)
        comparison.do(comparison.by_strata(strata.in_floats(), models, np.arange(len(models))), run)
    else:
        assert isinstance(data, Design)
        comparison.do(comparison.by_reduction(Reduction(data, blocks, kept)), run)
        comparison.do(comparison.by_exact_columns(data, kept), run)
    return comparison.estimates()


class _Comparison:
    """Each `by_` method does what is quick, and yields a task for each model that needs an integral of its own."""

    def __init__(self, blocks: Sequence[Block], models: Flags, integrator: Integrator) -> None:
        self.blocks, self.models, self.integrator, self.law = blocks, models, integrator, integrator.law
        self.fits = integrator.fits(len(models))
        self.dof, self.sampled, self.seconds = 0, 0, 0.0

    def do(self, tasks: Tasks, run: Runner) -> None:
        if by_row := dict(tasks):
            self.fits[list(by_row)] = np.concatenate(run(list(by_row.values()), self.seconds))

    def by_reduction(self, reduction: Reduction) -> Tasks:
        _check_left(reduction.noise < 0.01)
        self.dof = reduction.dof
        if self.law and not self.models[0].any() and (fits := reduction.regressions(self.models[1:])):
            yield from self.by_regression(*fits)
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

    def by_regression(self, explained: Floats, sse: Floats, ranks: NDArray[np.int64], noise: float) -> Tasks:
        assert self.law is not None
        self._check_fits(np.arange(1, len(self.models)), sse, self.dof - ranks, noise)
        prior = Prior(self.law, float(self.blocks[0].scale))
        log_bf = one_block.estimate(one_block.Block(explained / sse, self.dof, ranks, prior))
        error = 10 * rounding_error(log_bf, 0, ranks)
        self.fits[1:] = self.integrator.fits(
            len(sse), log_bf=log_bf, error=error, sse=sse, rank=ranks, noise=noise, method=Method.STRATA_GRID
        )
        for row in np.flatnonzero(np.isnan(log_bf)).tolist():  # that rule gives 14 digits or nothing
            weights = np.array([[prior.stretch]])
            strata = Strata(self.dof, np.array(sse[row]), explained[[row]], ranks[[row]], weights, noise)
            yield row + 1, partial(self.integrator.of_strata, strata)

    def by_matrices(self, matrices: Matrices, models: Flags, rows: Rows) -> Tasks:
        if len(matrices.roots) > 1 and (strata := matrices.strata()):
            yield from self.by_strata(strata, models, rows)
            return
        self._admit(models, _seconds_by_matrices(matrices, models, self.law))
        for model, row in zip(models, rows, strict=True):
            if model.any():
                yield row, partial(_from_matrices, self.integrator, matrices, model, self._name(row))

    def by_strata(self, strata: Strata, models: Flags, rows: Rows) -> Tasks:
        self.dof, models, rows = strata.dof, models[models.any(axis=1)], rows[models.any(axis=1)]
        self._check_fits(rows, *strata.residuals(models), strata.noise)
        quick = self.integrator.are_quick(strata, models)
        self._admit(models[~quick], 1e-8 * _points(models[~quick]) @ models[~quick].sum(axis=1))
        self.fits[rows[quick]] = self.integrator.together(strata, models[quick])
        for model, row in zip(models[~quick], rows[~quick], strict=True):
            yield row, partial(self.integrator.of_strata, strata.only(model))

    def by_exact_columns(self, design: Design, kept: Sequence[Block]) -> Tasks:
        """Again in exact arithmetic, each model that misses its target because the data were rounded."""
        estimates = self.estimates()
        short = estimates.error > estimates.target
        if not short.any():
            return
        from numeric.models.exact import ExactColumns

        targets = np.append(estimates.target[short].min(), estimates.target[1:])
        short[0] = True
        rows = np.flatnonzero(short & (self._noise_error() > targets / 50))
        if rows.size and ExactColumns.can_take(design, self.blocks, kept):
            columns = ExactColumns(design, self.blocks, kept)
            for row in rows.tolist():
                if columns.is_small(self.models[row]):
                    yield row, partial(_from_exact_columns, self.integrator, columns, self.models[row])

    def estimates(self) -> Estimates:
        log_bf, error, target = self.fits["log_bf"], self.fits["error"] + self._noise_error(), self.fits["target"]
        error, methods = error + error[0], self.fits["method"].copy()
        error[0], methods[0] = 0, Method.NULL
        return Estimates(log_bf - log_bf[0], error, np.maximum(target, target[0]), methods)

    def _noise_error(self) -> Floats:
        """An error δ|y| in the reduced data moves log y'Ry by δ, and by δ|y| times the residual in the blocks' span."""
        sse, rank = self.fits["sse"], self.fits["rank"]
        sse = np.where(rank == self.dof, sse[rank < self.dof].min(initial=1), sse)
        return np.asarray(self.fits["noise"] * (self.dof + np.sqrt(self.dof * (rank.max() + 1) / sse)))

    def _name(self, row: int) -> str:
        return " + ".join(block.name for block in compress(self.blocks, self.models[row].tolist()))

    def _check_fits(self, rows: Rows, sse: Floats, spare: NDArray[np.int64], noise: float) -> None:
        perfect = rows[_is_perfect(sse, spare, noise)]
        if perfect.size:
            raise _perfect_fit(self._name(perfect[self.models[perfect].sum(axis=1).argmin()]))

    def _admit(self, models: Flags, seconds: float) -> None:
        """Count models that need integrals of their own against the limits."""
        self.seconds += seconds
        self.sampled += int((models.sum(axis=1) > 3).sum()) if self.law else 0
        if self.sampled > MAX_SAMPLED:
            raise ValueError(
                f"{self.sampled:,} models have more than three blocks that overlap, and each needs an integral of its "
                f"own; the limit is {MAX_SAMPLED:,}. List the models to compare, keep some terms in every model, join "
                "covariates with group(...), or use the rouder prior"
            )
        if self.seconds > 60 * MAX_MINUTES:
            raise ValueError(
                f"these models may take {self.seconds / 60:,.0f} minutes, and the limit is {MAX_MINUTES}. "
                "List the models to compare, leave out the highest interactions, or keep a factor with many levels in "
                "every model; in a balanced design, the rouder prior is quick too"
            )


def _points(models: Flags) -> Floats:
    """About how many each model needs, if it is sampled."""
    return np.asarray(300.0 * models.sum(axis=1) ** 3)


def _seconds_by_matrices(matrices: Matrices, models: Flags, law: Law | None) -> float:
    """From each model's ranks. Its largest block is factorised once, and the others at each node before them."""
    widths = np.sort(models * [float(root.shape[1]) for root in matrices.roots], axis=1)
    every, rest, last = (
        widths[:, : widths.shape[1] - skipped].sum(axis=1).clip(max=len(matrices.response)) for skipped in range(3)
    )
    on_grid = 5 * every**3 + 100 * rest**3 + 3000 * last**2 * rest
    sampled = every**3 + _points(models) * rest**2 * (10 + rest / 20)
    work = np.where(models.sum(axis=1) > 3, sampled, on_grid) if law else every**3
    return float(work.sum() / 4e9)


def _from_matrices(integrator: Integrator, matrices: Matrices, model: Flags, name: str) -> Fits:
    own = matrices.only(model)
    if _is_perfect(own.sse, own.spare, own.noise):
        raise _perfect_fit(name)
    if model.sum() > 1 and matrices.commuting[model][:, model].all() and (strata := own.strata()):
        return integrator.of_strata(strata)
    if integrator.law and not own.spare and model.sum() > 1:
        beyond = (max(extent.most for extent in own.extents()) / _REACH) ** tail_rate(integrator.law)
        if beyond > integrator.target(int(model.sum())):
            raise ValueError(
                f"the model {name} leaves no residual, so only the prior bounds its g's, and this one reaches too far "
                "for float64; leave that model out, or take a larger a or tolerance, or a smaller scale"
            )
    return integrator.of_matrices(own)


def _from_exact_columns(integrator: Integrator, columns: "ExactColumns", model: Flags) -> Fits:
    strata = columns.strata(model)
    return integrator.of_strata(strata) if strata else integrator.of_polynomials(columns.polynomials(model))


def _is_perfect(sse: Floats | float, spare: NDArray[np.int64] | int, noise: float) -> Flags:
    return np.asarray((spare > 0) & (sse <= max((30 * noise) ** 2, 1e-80)))


def _perfect_fit(name: str) -> ValueError:
    return ValueError(
        f"the model {name} fits the response perfectly, so there is no error variance to judge effects by; "
        "check that the response is not computed from these columns, and that no row is repeated"
    )


def _check_left(anything: bool) -> None:
    if not anything:
        raise ValueError(
            "the terms that are kept in every model fit the response perfectly, leaving nothing to explain"
        )


def _check_blocks(blocks: Sequence[Block], present: Flags) -> None:
    if not present.all():
        raise ValueError(
            f"the term {blocks[int(present.argmin())].name} adds nothing to the intercept and the terms that are kept "
            "in every model; leave it out, or keep it too"
        )
