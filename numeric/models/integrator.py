"""Choosing the quadrature rule for a model's likelihood, and the error that it aims at."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from numeric.arrays import Flags
from numeric.models.axes import rounding_error
from numeric.models.design import Block
from numeric.models.factorised import factorises, log_bf_factorised
from numeric.models.grid import log_bf_grid
from numeric.models.likelihood import Integrated, ModelLikelihood, Pinned, WeightedPoints, with_ones
from numeric.models.matrices import MatrixLikelihood
from numeric.models.polynomials import Polynomials
from numeric.models.sampling import MOST_POINTS, log_bf_sampled
from numeric.models.slices import log_bf_sliced
from numeric.models.strata import StrataSums
from numeric.models.subjects import Subjects
from numeric.priors import InverseGamma, MixingLaw

RANDOM_LAW = InverseGamma()

Fits = NDArray[np.void]
"""For each model: log_bf, its error, whether that is sure, the target and method, sse, rank, and the noise."""

_NUMBERS = "log_bf", "error", "target", "sse", "rank", "noise"
_FIELDS = [*((name, float) for name in _NUMBERS), ("sure", bool), ("method", object)]


class Method(StrEnum):
    NULL = "the null model"
    STRATA_FIXED = "Theorem 2, closed form"
    STRATA_FACTORISED = "Theorem 2, factorised trapezoid rule"
    STRATA_GRID = "Theorem 2, trapezoid rule"
    STRATA_SAMPLED = "Theorem 2, Sobol points"
    MATRICES_FIXED = "Theorem 1, closed form"
    MATRICES_GRID = "Theorem 1, trapezoid rule"
    MATRICES_SAMPLED = "Theorem 1, Sobol points"
    SUBJECTS_GRID = "Theorem 1 by subject, trapezoid rule"
    SUBJECTS_SAMPLED = "Theorem 1 by subject, Sobol points"


_BY_STRATA = Method.STRATA_FIXED, Method.STRATA_GRID, Method.STRATA_SAMPLED
_BY_MATRICES = Method.MATRICES_FIXED, Method.MATRICES_GRID, Method.MATRICES_SAMPLED
_BY_SUBJECTS = Method.MATRICES_FIXED, Method.SUBJECTS_GRID, Method.SUBJECTS_SAMPLED


def law_of(block: Block, law: MixingLaw | None) -> MixingLaw | None:
    """The law of a block's h, under a prior that gives the compared blocks this `law`."""
    return RANDOM_LAW if block.random else law


@dataclass(frozen=True)
class ModelIntegrator:
    law: MixingLaw | None
    tolerance: float | None
    part: float  # of its target that an integral may use
    blocks: tuple[Block, ...] = ()  # one for each h of the likelihoods that it is given
    least: int = 0  # a model with fewer h's is held only to the target of this many

    def over(self, blocks: Iterable[Block]) -> "ModelIntegrator":
        return replace(self, blocks=tuple(blocks))

    def only(self, model: Flags) -> "ModelIntegrator":
        return self.over(compress(self.blocks, model))

    @property
    def laws(self) -> list[MixingLaw | None]:
        return [law_of(block, self.law) for block in self.blocks]

    @property
    def free(self) -> Flags:
        """Which h's are integrated over."""
        return np.array([law is not None for law in self.laws], bool)

    def fits(self, count: int, **columns: Any) -> Fits:
        """Rows that are the empty model's, but for the given columns."""
        fits = np.zeros(count, _FIELDS)
        for name, values in (
            {"sse": 1, "target": self.target(1), "sure": True, "method": Method.NULL} | columns
        ).items():
            fits[name] = values
        return fits

    def target(self, blocks: int) -> float:
        return min({0: 1e-8, 1: 1e-8, 2: 1e-6, 3: 1e-6}.get(max(blocks, self.least), 1), self.tolerance or 1e-3)

    def uses_grid(self, blocks: int) -> bool:
        return max(blocks, self.least) <= 3 or (blocks <= 4 and self.target(blocks) < 1e-4)

    def points(self, blocks: int) -> float:
        """About how many points the integral over so many h's takes."""
        if self.uses_grid(blocks):
            return float((math.log(self.target(blocks)) ** 2 / 8) ** blocks)
        finer = (1e-3 / self.target(blocks)) ** 1.3
        if self._near_tree:
            return min(3000 * blocks + 300 * blocks**2 * finer, MOST_POINTS)
        return float(min(300 * blocks**3 * max(finer, 0.2), MOST_POINTS))

    @property
    def _near_tree(self) -> bool:
        """Whether the posterior is near to a Markov tree, as it is where terms overlap only their random slopes."""
        return any(block.random for block in self.blocks)

    def are_quick(self, strata: StrataSums, models: Flags) -> Flags:
        """Which models have a closed form or an integral that factorises, so that `together` can take them."""
        return factorises(strata, models) if self.free.any() else np.ones(len(models), bool)

    def together(self, strata: StrataSums, models: Flags) -> Fits:
        sse, spare = strata.residuals(models)
        fits = self.fits(len(models), sse=sse, rank=strata.dof - spare, noise=strata.noise)
        if not self.free.any():
            fits["log_bf"], fits["method"] = strata.at(models.T.astype(float)), Method.STRATA_FIXED
            fits["error"] = rounding_error(fits["log_bf"], strata.dof, fits["rank"])
            return fits
        orthogonal = (models @ (strata.weights > 0).astype(float)).max(axis=1, initial=0) <= 1
        for chosen, target in ((orthogonal, self.target(1)), (~orthogonal, self.target(2))):
            if chosen.any():
                values = log_bf_factorised(strata, models[chosen], self.laws, self.part * target)
                fits["log_bf"][chosen], fits["error"][chosen] = values
                fits["target"][chosen], fits["method"][chosen] = target, Method.STRATA_FACTORISED
        return fits

    def of_strata(self, strata: StrataSums) -> Fits:
        """The Bayes factor of the model with all the blocks."""
        model = np.ones((1, len(strata.weights)), bool)
        if self.are_quick(strata, model)[0]:
            return self.together(strata, model)
        fit = {"sse": strata.sse, "rank": strata.ranks.sum(), "noise": strata.noise}
        return self._alone(strata, _BY_STRATA, fit)

    def of_matrices(self, matrices: MatrixLikelihood) -> Fits:
        fit = {"sse": matrices.sse, "rank": matrices.dof - matrices.spare, "noise": matrices.noise}
        return self._alone(matrices, _BY_MATRICES, fit)

    def of_subjects(self, subjects: Subjects) -> Fits:
        fit = {"sse": subjects.sse, "rank": subjects.dof - subjects.spare}
        fits = self._alone(subjects, _BY_SUBJECTS, fit)
        fits["error"] += subjects.rounding
        return fits

    def of_polynomials(self, polynomials: Polynomials) -> Fits:
        fit = {"sse": polynomials.sse, "rank": polynomials.rank}
        fits = self._alone(polynomials, _BY_MATRICES, fit)
        fits["error"] += polynomials.rounding
        return fits

    def integrate(self, likelihood: ModelLikelihood, rank: int, tolerance: float) -> Integrated:
        """The integral and its nodes, by the rule that suits the number of free h's. `rank` is outside X₀."""
        laws, free = [law for law in self.laws if law], self.free
        if not laws:
            log_bf = likelihood.on_grid([np.ones(1)] * len(free)).item()
            only = WeightedPoints(np.ones((len(free), 1)), np.ones(1))
            return Integrated(log_bf, rounding_error(log_bf, likelihood.dof, rank), True, lambda: only)
        if not free.all():
            likelihood = Pinned(likelihood.dof, likelihood, free)
        if self.uses_grid(len(laws)):
            found = log_bf_grid(likelihood, laws, tolerance)
        elif self._near_tree and rank == likelihood.dof:
            found = log_bf_sliced(likelihood, laws, tolerance)
        else:
            found = log_bf_sampled(likelihood, laws, tolerance, likelihood.dof - rank, self._near_tree)

        def nodes() -> WeightedPoints:
            h, weights = found.nodes()
            return WeightedPoints(with_ones(h, free), weights)

        return found._replace(nodes=nodes)

    def _alone(self, likelihood: ModelLikelihood, methods: tuple[Method, ...], fit: dict[str, Any]) -> Fits:
        fixed, on_grid, sampled = methods
        count = int(self.free.sum())
        log_bf, error, sure, _ = self.integrate(likelihood, fit["rank"], self.part * self.target(count))
        method = fixed if not count else on_grid if self.uses_grid(count) else sampled
        return self.fits(1, log_bf=log_bf, error=error, sure=sure, target=self.target(count), method=method, **fit)
