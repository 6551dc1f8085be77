"""The Bayes factors of a set of models: find the structure of each, and take the best route that it allows."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from bayesproof.errors import BadInput
from numeric import one_block
from numeric.arrays import Flags, Floats, Integers, Objects
from numeric.models.axes import rounding_error, tail_rate
from numeric.models.design import Block, CodedDesign, groups_of
from numeric.models.integrator import Fits, Method, ModelIntegrator
from numeric.models.layouts import strata_of_layout
from numeric.models.matrices import MatrixLikelihood
from numeric.models.reduction import Reduction
from numeric.models.slices import SLICES
from numeric.models.strata import StrataSums
from numeric.models.subjects import BySubject, Subjects
from numeric.priors import MixingLaw, Prior

if TYPE_CHECKING:
    from numeric.certified import Certified
    from numeric.models.exact import ExactColumns

MAX_SAMPLED = 8192  # models that need an integral of their own over more than three g's
MAX_MINUTES = 10  # of one core, as forecast from the models' sizes alone

_REACH = 1e26  # of the eigenvalues of hK, beyond which float64 loses a model that has no residual

Rows = NDArray[np.intp]
Task = Callable[[], Fits]  # of one model; it may run in another process
Tasks = Iterator[tuple[int, Task]]  # each with its model's row
Runner = Callable[[Sequence[Callable[[], Any]], float], Sequence[Any]]  # of tasks, given a forecast of the seconds


@dataclass(frozen=True, eq=False)
class Estimates:
    """For each model: log BF against the first, its error, whether that is sure, its target, and the `Method`."""

    log_bf: Floats
    error: Floats
    sure: Flags
    target: Floats
    methods: Objects

    def sharpened(self, certified: Sequence["Certified | None"]) -> "Estimates":
        """With the nearest float to each certified value in place of the estimate, where that is better."""
        log_bf, error = self.log_bf.copy(), self.error.copy()
        for row, value in enumerate(certified):
            if value is not None and (bound := float(value.radius) + math.ulp(float(value))) < error[row]:
                log_bf[row], error[row] = float(value), bound
        return replace(self, log_bf=log_bf, error=error)


def in_turn(tasks: Sequence[Callable[[], Any]], seconds: float) -> Sequence[Any]:
    return [task() for task in tasks]


def compare(
    data: CodedDesign | StrataSums,
    blocks: Sequence[Block],
    models: Flags,
    law: MixingLaw | None,
    *,
    kept: Sequence[Block] = (),
    tolerance: float | None = None,
    run: Runner = in_turn,
) -> Estimates:
    """Compare models, each a row of flags for the blocks, with the first of them. `kept` blocks join X₀.

    The error is at most 1e-8 for one block or orthogonal blocks, 1e-6 for up to three g's and 1e-3 beyond, unless a
    `tolerance` asks for less (or, beyond three g's, more), or float64 or `sampling.MOST_POINTS` cannot reach it.
    """
    comparison = _Comparison(
        blocks, models, ModelIntegrator(law, tolerance, 0.45 if models[0].any() else 0.9).over(blocks)
    )
    strata = data if isinstance(data, StrataSums) else strata_of_layout(data, blocks, kept)
    if strata is not None:
        check_left(strata.sse + strata.squares.sum() > 0)
        check_blocks(blocks, np.count_nonzero(strata.weights, axis=1) > 0)
        comparison.do(
            comparison.by_strata(comparison.integrator, strata.in_floats(), models, np.arange(len(models))), run
        )
    else:
        assert isinstance(data, CodedDesign)
        subject = BySubject.subject_of(data, blocks, kept)
        tasks = comparison.by_subject(BySubject(data, blocks, kept, subject)) if subject else None
        comparison.do(tasks or comparison.by_reduction(Reduction(data, blocks, kept)), run)
        comparison.do(comparison.by_exact_columns(data, kept), run)
        comparison.check_residuals()
    return comparison.estimates()


class _Comparison:
    """Each `by_` method does what is quick, and yields a task for each model that needs an integral of its own."""

    def __init__(self, blocks: Sequence[Block], models: Flags, integrator: ModelIntegrator) -> None:
        self.blocks, self.models, self.integrator, self.law = blocks, models, integrator, integrator.law
        self.fits = integrator.fits(len(models))
        self.dof, self.sampled, self.seconds = 0, 0, 0.0
        self.noise = 0.0  # of the data, before nearly collinear blocks magnify it

    def do(self, tasks: Tasks, run: Runner) -> None:
        if by_row := dict(tasks):
            self.fits[list(by_row)] = np.concatenate(run(list(by_row.values()), self.seconds))

    def by_subject(self, reduction: BySubject) -> Tasks | None:
        """The tasks of a reduction by subject, or None if cross-products are too inexact for the largest model."""
        largest = reduction.only(np.ones(len(self.blocks), bool))
        if largest is None or largest.rounding > self.integrator.target(int(self.models[0].sum()) + 1) / 20:
            return None
        self.dof, tasks = largest.dof, []
        # The null needs no less error than the models that are set against it.
        common = replace(self.integrator, least=int(self.models[0].sum()) + (self.law is not None))
        for row, model in enumerate(self.models):
            integrator = common.over(self.blocks[group[0]] for group in groups_of(self.blocks, model))
            count = int(integrator.free.sum())
            points = integrator.points(count) * (1 if largest.spare or integrator.uses_grid(count) else SLICES)
            self._admit(count > 3, largest.seconds(points, integrator.uses_grid(count)))
            tasks.append((row, partial(_from_subjects, integrator, reduction, model)))
        return iter(tasks)

    def by_reduction(self, reduction: Reduction) -> Tasks:
        check_left(reduction.noise < 0.01)
        self.dof, self.noise = reduction.dof, reduction.noise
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
                check_blocks(names, np.array([root.size > 0 for root in matrices.roots]))
                yield from self.by_matrices(self.integrator.over(names), matrices, models, rows)

    def by_regression(self, explained: Floats, sse: Floats, ranks: Integers, noise: float) -> Tasks:
        assert self.law is not None
        self._check_fits(np.arange(1, len(self.models)), sse, self.dof - ranks)
        prior = Prior(self.law, float(self.blocks[0].scale))
        log_bf = one_block.estimate(one_block.OneBlock(explained / sse, self.dof, ranks, prior))
        error = 10 * rounding_error(log_bf, 0, ranks)
        self.fits[1:] = self.integrator.fits(
            len(sse), log_bf=log_bf, error=error, sse=sse, rank=ranks, noise=noise, method=Method.STRATA_GRID
        )
        for row in np.flatnonzero(np.isnan(log_bf)).tolist():  # that rule gives 14 digits or nothing
            weights = np.array([[prior.stretch]])
            strata = StrataSums(self.dof, np.array(sse[row]), explained[[row]], ranks[[row]], weights, noise)
            yield row + 1, partial(self.integrator.over(self.blocks[:1]).of_strata, strata)

    def by_matrices(self, integrator: ModelIntegrator, matrices: MatrixLikelihood, models: Flags, rows: Rows) -> Tasks:
        if len(matrices.roots) > 1 and (strata := matrices.strata()):
            yield from self.by_strata(integrator, strata, models, rows)
            return
        counts = (models & integrator.free).sum(axis=1)
        self._admit((counts > 3).sum(), _seconds_by_matrices(integrator, matrices, models))
        for model, row in zip(models, rows, strict=True):
            if model.any():
                yield row, partial(_from_matrices, integrator.only(model), matrices, model, self._name(row), self.noise)

    def by_strata(self, integrator: ModelIntegrator, strata: StrataSums, models: Flags, rows: Rows) -> Tasks:
        self.dof, models, rows = strata.dof, models[models.any(axis=1)], rows[models.any(axis=1)]
        self._check_fits(rows, *strata.residuals(models))
        quick = integrator.are_quick(strata, models)
        counts = (models[~quick] & integrator.free).sum(axis=1)
        self._admit((counts > 3).sum(), 1e-8 * _points(integrator, counts) @ counts)
        self.fits[rows[quick]] = integrator.together(strata, models[quick])
        for model, row in zip(models[~quick], rows[~quick], strict=True):
            yield row, partial(integrator.only(model).of_strata, strata.only(model))

    def by_exact_columns(self, design: CodedDesign, kept: Sequence[Block]) -> Tasks:
        """Recompute in exact arithmetic each model that misses its target because the data were rounded."""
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
                    yield (
                        row,
                        partial(
                            _from_exact_columns, self.integrator, columns, self.models[row], self._name(row), self.noise
                        ),
                    )

    def check_residuals(self) -> None:
        """Refuse a model whose residual is lost in rounding, and which was too large for exact arithmetic."""
        lost = np.flatnonzero(_is_perfect(self.fits["sse"], self.dof - self.fits["rank"], self.fits["noise"]))
        if lost.size:
            raise BadInput(
                f"the model {self._name(lost[0])} fits so closely, and its columns are so nearly collinear, that "
                "rounding hides its residual; leave out a column that is computed from others"
            )

    def estimates(self) -> Estimates:
        log_bf, error, target = self.fits["log_bf"], self.fits["error"] + self._noise_error(), self.fits["target"]
        error, methods = error + error[0], self.fits["method"].copy()
        error[0], methods[0] = 0, Method.NULL
        sure = self.fits["sure"] & self.fits["sure"][0]
        return Estimates(log_bf - log_bf[0], error, sure, np.maximum(target, target[0]), methods)

    def _noise_error(self) -> Floats:
        """An error δ|y| in the reduced data moves log y'Ry by δ, and by δ|y| times the residual in the blocks' span."""
        sse, rank = self.fits["sse"], self.fits["rank"]
        sse = np.where(rank == self.dof, sse[rank < self.dof].min(initial=1), sse)
        return np.asarray(self.fits["noise"] * (self.dof + np.sqrt(self.dof * (rank.max() + 1) / sse)))

    def _name(self, row: int) -> str:
        return " + ".join(block.name for block in compress(self.blocks, self.models[row].tolist()))

    def _check_fits(self, rows: Rows, sse: Floats, spare: Integers) -> None:
        perfect = rows[_is_perfect(sse, spare, self.noise)]
        if perfect.size:
            raise perfect_fit(self._name(perfect[self.models[perfect].sum(axis=1).argmin()]))

    def _admit(self, sampled: int, seconds: float) -> None:
        """Count models that need integrals of their own against the limits."""
        self.seconds += seconds
        self.sampled += int(sampled)
        if self.sampled > MAX_SAMPLED:
            raise BadInput(
                f"{self.sampled:,} models have more than three blocks that overlap, and each needs an integral of its "
                f"own; the limit is {MAX_SAMPLED:,}. List the models to compare, keep some terms in every model, join "
                "covariates with group(...), share one g among the terms, or ask for a search"
            )
        if self.seconds > 60 * MAX_MINUTES:
            raise BadInput(
                f"these models may take {self.seconds / 60:,.0f} minutes, and the limit is {MAX_MINUTES}. "
                "List the models to compare, allow a larger tolerance, leave out the highest interactions or the "
                "random slopes, or keep a factor with many levels in every model"
            )


def _points(integrator: ModelIntegrator, counts: Integers) -> Floats:
    """About how many points each model needs, from the number of its h's."""
    return np.array([integrator.points(count) for count in range(counts.max(initial=0) + 1)])[counts]


def _seconds_by_matrices(integrator: ModelIntegrator, matrices: MatrixLikelihood, models: Flags) -> float:
    """A forecast from the ranks. A model's largest block is factorised once, and the others at each node."""
    widths = np.sort(models * [float(root.shape[1]) for root in matrices.roots], axis=1)
    every, rest, last = (
        widths[:, : widths.shape[1] - skipped].sum(axis=1).clip(max=len(matrices.response)) for skipped in range(3)
    )
    counts = (models & integrator.free).sum(axis=1)
    points = _points(integrator, counts)
    nodes = points ** (1 / counts.clip(1))  # on each axis of a grid
    on_grid = 5 * every**3 + 4 * nodes * rest**3 + 5 * points / nodes * last**2 * (rest + 100) + 30 * points
    sampled = every**3 + points * rest**2 * (10 + rest / 20)
    uses_grid = np.array([integrator.uses_grid(count) for count in range(counts.max() + 1)])[counts]
    return float(np.where(counts > 0, np.where(uses_grid, on_grid, sampled), every**3).sum() / 4e9)


def _from_subjects(integrator: ModelIntegrator, reduction: BySubject, model: Flags) -> Fits:
    subjects = reduction.only(model)
    assert isinstance(subjects, Subjects)  # since a larger model was
    return integrator.of_subjects(subjects)


def _from_matrices(
    integrator: ModelIntegrator, matrices: MatrixLikelihood, model: Flags, name: str, noise: float
) -> Fits:
    own = matrices.only(model)
    if _is_perfect(own.sse, own.spare, noise):
        raise perfect_fit(name)
    if model.sum() > 1 and matrices.commuting[model][:, model].all() and (strata := own.strata()):
        return integrator.of_strata(strata)
    if integrator.law and not own.spare and model.sum() > 1:
        beyond = (max(extent.most for extent in own.extents()) / _REACH) ** tail_rate(integrator.law)
        if beyond > integrator.target(int(model.sum())):
            raise BadInput(
                f"the model {name} leaves no residual, so only the prior bounds its g's, and this one reaches too far "
                "for float64; leave that model out, or take a larger a or tolerance, or a smaller scale"
            )
    return integrator.of_matrices(own)


def _from_exact_columns(
    integrator: ModelIntegrator, columns: "ExactColumns", model: Flags, name: str, noise: float
) -> Fits:
    integrator = integrator.over(columns.blocks[group[0]] for group in groups_of(columns.blocks, model))
    if strata := columns.strata(model):
        if _is_perfect(strata.sse, strata.dof - strata.ranks.sum(), noise):
            raise perfect_fit(name)
        return integrator.of_strata(strata)
    polynomials = columns.polynomials(model)
    if _is_perfect(polynomials.sse, polynomials.dof - polynomials.rank, noise):
        raise perfect_fit(name)
    return integrator.of_polynomials(polynomials)


def _is_perfect(sse: Floats | float, spare: Integers | int, noise: Floats | float) -> Flags:
    return np.asarray((spare > 0) & (sse <= np.maximum((30 * noise) ** 2, 1e-80)))


def perfect_fit(name: str) -> BadInput:
    return BadInput(
        f"the model {name} fits the response perfectly, so there is no error variance to judge effects by; "
        "check that the response is not computed from these columns, and that no row is repeated"
    )


def check_left(anything: bool) -> None:
    if not anything:
        raise BadInput("the terms that are kept in every model fit the response perfectly, leaving nothing to explain")


def check_blocks(blocks: Sequence[Block], present: Flags) -> None:
    if not present.all():
        raise BadInput(
            f"the term {blocks[int(present.argmin())].name} adds nothing to the intercept and the terms that are kept "
            "in every model; leave it out, or keep it too"
        )
