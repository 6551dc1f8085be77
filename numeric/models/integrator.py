"""From a likelihood to its Bayes factor: the rule that it allows, and the error that the rule aims at."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from numeric.models.factorised import factorises, log_bf_factorised
from numeric.models.grid import Likelihood, log_bf_grid
from numeric.models.laws import Flags, Floats, Law, rounding_error
from numeric.models.matrices import Matrices
from numeric.models.polynomials import Polynomials
from numeric.models.sampling import log_bf_sampled
from numeric.models.strata import Strata

Fits = NDArray[np.void]
"""For each model: log_bf and its error, the target and method, its sse and rank, and the noise of its data."""

_FIELDS = [*((name, float) for name in ("log_bf", "error", "target", "sse", "rank", "noise")), ("method", object)]


class Method(StrEnum):
    NULL = "the null model"
    STRATA_FIXED = "Theorem 2, closed form"
    STRATA_FACTORISED = "Theorem 2, factorised trapezoid rule"
    STRATA_GRID = "Theorem 2, trapezoid rule"
    STRATA_SAMPLED = "Theorem 2, Sobol points"
    MATRICES_FIXED = "Theorem 1, closed form"
    MATRICES_GRID = "Theorem 1, trapezoid rule"
    MATRICES_SAMPLED = "Theorem 1, Sobol points"


_BY_STRATA = Method.STRATA_FIXED, Method.STRATA_GRID, Method.STRATA_SAMPLED
_BY_MATRICES = Method.MATRICES_FIXED, Method.MATRICES_GRID, Method.MATRICES_SAMPLED


@dataclass(frozen=True)
class Integrator:
    law: Law | None
    tolerance: float | None
    part: float  # of its target that an integral may use

    def fits(self, count: int, **columns: Any) -> Fits:
        """Rows that are the empty model's, but for the given columns."""
        fits = np.zeros(count, _FIELDS)
        for name, values in ({"sse": 1, "target": self.target(1), "method": Method.NULL} | columns).items():
            fits[name] = values
        return fits

    def target(self, blocks: int) -> float:
        return min({1: 1e-8, 2: 1e-6, 3: 1e-6}.get(blocks, 1), self.tolerance or 1e-3)

    def uses_grid(self, blocks: int) -> bool:
        return blocks <= 3 or (blocks == 4 and self.target(blocks) < 1e-4)

    def are_quick(self, strata: Strata, models: Flags) -> Flags:
        """Which models `together` can take."""
        return factorises(strata, models) if self.law else np.ones(len(models), bool)

    def together(self, strata: Strata, models: Flags) -> Fits:
        sse, spare = strata.residuals(models)
        fits = self.fits(len(models), sse=sse, rank=strata.dof - spare, noise=strata.noise)
        if self.law is None:
            fits["log_bf"], fits["method"] = strata.at(models.T.astype(float)), Method.STRATA_FIXED
            fits["error"] = rounding_error(fits["log_bf"], strata.dof, fits["rank"])
            return fits
        orthogonal = (models @ (strata.weights > 0).astype(float)).max(axis=1, initial=0) <= 1
        for chosen, target in ((orthogonal, self.target(1)), (~orthogonal, self.target(2))):
            if chosen.any():
                values = log_bf_factorised(strata, models[chosen], self.law, self.part * target)
                fits["log_bf"][chosen], fits["error"][chosen] = values
                fits["target"][chosen], fits["method"][chosen] = target, Method.STRATA_FACTORISED
        return fits

    def of_strata(self, strata: Strata) -> Fits:
        """The model with all the blocks."""
        model = np.ones((1, len(strata.weights)), bool)
        if self.are_quick(strata, model)[0]:
            return self.together(strata, model)
        fit = {"sse": strata.sse, "rank": strata.ranks.sum(), "noise": strata.noise}
        return self._alone(strata, model.size, _BY_STRATA, fit)

    def of_matrices(self, matrices: Matrices) -> Fits:
        fit = {"sse": matrices.sse, "rank": matrices.dof - matrices.spare, "noise": matrices.noise}
        return self._alone(matrices, len(matrices.roots), _BY_MATRICES, fit)

    def of_polynomials(self, polynomials: Polynomials) -> Fits:
        fit = {"sse": polynomials.sse, "rank": polynomials.rank}
        fits = self._alone(polynomials, polynomials.determinant.ndim, _BY_MATRICES, fit)
        fits["error"] += polynomials.rounding
        return fits

    def _alone(self, likelihood: Likelihood, blocks: int, methods: tuple[Method, ...], fit: dict[str, Any]) -> Fits:
        fixed, on_grid, sampled = methods
        if self.law is None:
            ones: list[Floats] = [np.ones(1)] * blocks
            log_bf = likelihood.on_grid(ones).item()
            error = rounding_error(log_bf, likelihood.dof, fit["rank"])
            return self.fits(1, log_bf=log_bf, error=error, method=fixed, **fit)
        integrate, method = (log_bf_grid, on_grid) if self.uses_grid(blocks) else (log_bf_sampled, sampled)
        log_bf, error = integrate(likelihood, self.law, self.part * self.target(blocks))
        return self.fits(1, log_bf=log_bf, error=error, target=self.target(blocks), method=method, **fit)
