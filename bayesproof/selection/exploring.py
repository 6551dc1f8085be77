"""The space of models, and how it is explored: all held in memory, enumerated with the best kept, or searched."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from operator import call
from typing import Any

import numpy as np

from bayesproof.arguments import option
from bayesproof.errors import BadInput
from bayesproof.selection.anova_table import AnovaTable
from bayesproof.selection.odds import BETA_BINOMIAL, UNIFORM, Odds
from bayesproof.selection.priors import NamedPrior
from bayesproof.selection.problem import variables_of
from bayesproof.selection.raw_data import RawData
from bayesproof.workers.parallel import map_parallel
from numeric.arrays import Flags, Floats
from numeric.models.compare import Estimates
from numeric.models.integrator import Method
from numeric.models.space import MAX_MODELS, models_with_margins
from numeric.subsets import search
from numeric.subsets.hierarchy import NOTHING, Hierarchy
from numeric.subsets.listing import can_list, list_models
from numeric.subsets.summary import SubsetPosterior
from numeric.subsets.variables import IN_BATCHES, ONE_G, Variables, estimates_of

LEAST_SEARCH_TOLERANCE = 0.001

_WORTH_WORKERS = 4  # seconds, as forecast


@dataclass(frozen=True, eq=False)
class SubsetSpace:
    """The models in which each compared term i comes with every term j for which `needs[i, j]`."""

    data: RawData | AnovaTable
    prior: NamedPrior
    needs: Flags
    given_odds: Odds | None
    searched: bool  # whether a search was asked for

    @cached_property
    def is_held(self) -> bool:
        """Whether every model is evaluated and held."""
        terms = len(self.needs)
        return not self.searched and (
            2**terms <= MAX_MODELS or Hierarchy(self.needs, UNIFORM.by_size(terms)).count() <= MAX_MODELS
        )

    @cached_property
    def most_terms(self) -> int:
        """The most terms in one model: fewer than all, if the rows are too few for that."""
        prior, every = self.prior, len(self.needs)
        if self.is_held and not prior.has_one_g:
            return every
        regression = self._variables.regression
        if self.is_held and not prior.shared and regression.ranks.sum() == regression.dof:
            return every  # `compare` can take a model that leaves no residual
        return regression.most_terms

    @property
    def odds(self) -> Odds:
        """The prior on models. With too few rows, even odds would favour the largest models, which fit anything."""
        return self.given_odds or (UNIFORM if self.most_terms == len(self.needs) else BETA_BINOMIAL)

    def models(self) -> Flags:
        """All the models, if `is_held`."""
        models = models_with_margins(self.needs)
        if self.most_terms < len(self.needs):
            self._variables.regression.check()
        return np.asarray(models[models.sum(axis=1) <= self.most_terms])

    def explore(self, tolerance: float | None, seed: int) -> tuple[SubsetPosterior, Estimates]:
        """The sums over all models, and the estimates of the best."""
        variables, count = self._variables, len(self.needs)
        regression = variables.regression
        log_odds = np.where(np.arange(count + 1) <= self.most_terms, self.odds.by_size(count), NOTHING)
        hierarchy = Hierarchy(self.needs, log_odds)
        if self.prior.has_one_g and not self.searched and can_list(hierarchy):
            summary = list_models(regression, self.prior.one_g(regression.dof), hierarchy, partial(_spread, "Listing"))
            return summary, estimates_of(summary.log_bf, summary.error, tolerance or np.inf, ONE_G)

        tolerance, spread = tolerance or search.TOLERANCE, partial(_spread, "Searching")
        if tolerance < LEAST_SEARCH_TOLERANCE:
            raise BadInput(
                f"in a search, tolerance is the error of the inclusion probabilities, and must be at least "
                f"{LEAST_SEARCH_TOLERANCE}, not {tolerance:g}"
            )
        if self.prior.has_one_g:
            shared = self.prior.one_g(regression.dof)
            weigh = partial(shared.estimates, regression)
            summary = search.search(regression, shared, hierarchy, weigh, tolerance, spread, seed)
            return summary, estimates_of(summary.log_bf, summary.error, np.inf, ONE_G)
        own = variables.own_g(self.prior.law)

        def in_batches(models: Flags) -> tuple[Floats, Floats]:
            for model in models[1:20]:
                regression.check_residual(model)
            return own.estimates(models, log_odds[models.sum(axis=1)], None, partial(_spread, "Integrating"))

        summary = search.search(regression, own, hierarchy, in_batches, tolerance, spread, seed)
        method = IN_BATCHES if own.law else Method.MATRICES_FIXED
        estimates = estimates_of(summary.log_bf, summary.error, np.inf, method)
        return summary, replace(estimates, sure=~own.are_doubtful(summary.models, summary.error))

    @cached_property
    def _variables(self) -> Variables:
        prior, terms = self.prior, self.prior.terms
        if not (prior.has_one_g or prior.has_own_g):
            what = "a search" if self.searched else f"more than {MAX_MODELS:,} models"
            if terms.random:
                raise BadInput(f"{what} cannot have random terms; list the models to compare, or keep those terms")
            raise BadInput(
                f"under {prior.name}, {what} can have covariates alone or factors alone, and covariates only if no "
                f"term is kept. Give all terms one g, as {option('--prior robust', 'prior=' + repr('robust'))} does; "
                "or list the models to compare"
            )
        blocks, kept = list(map(prior.block, terms.compared)), list(map(prior.block, terms.kept))
        return variables_of(self.data, blocks, kept)


def _spread(description: str, tasks: Sequence[Callable[[], Any]], seconds: float) -> Sequence[Any]:
    """Run a search's tasks. They are too few to time one first, so a long forecast starts the workers at once."""
    if seconds < _WORTH_WORKERS:
        return map_parallel(call, tasks, description)
    from joblib.parallel import get_active_backend

    return map_parallel(call, tasks, description, jobs=get_active_backend()[1] or -1)
