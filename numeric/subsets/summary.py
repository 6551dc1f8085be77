"""The result of an enumeration or a search: the best models, and sums over all of them."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from bayesproof.errors import BadInput
from numeric.arrays import Flags, Floats
from numeric.models.space import Probabilities
from numeric.subsets.hierarchy import NOTHING, Hierarchy

KEPT = 10_000  # models
DRAWS = 4096  # from the posterior, which stand for the models that are not kept
MOST_ROUNDING = 0.01  # of a typical log Bayes factor in the sums


@dataclass(frozen=True, eq=False)
class SubsetPosterior:
    """The null and then the best models, with each one's own Bayes factor, and sums over all the models."""

    hierarchy: Hierarchy
    models: Flags
    log_bf: Floats
    error: Floats
    log_evidence: float  # of the mean Bayes factor under the prior on models
    evidence_error: float  # of that logarithm, and so the relative error of each model's probability
    sums: Floats  # the four sums of posterior probabilities; see `hierarchy`
    inclusion_error: Floats
    draw: Callable[[], Flags]  # the same equally weighted draws from the posterior, on every call
    steps: int = 0  # of all chains together, if this was a search
    tolerance: float = math.inf  # at which that aimed

    @cached_property
    def posterior(self) -> Floats:
        """The posterior probability of each kept model, among all models."""
        return np.exp(self.log_bf + self.hierarchy.log_prior(self.models) - self.log_evidence)

    @property
    def mass(self) -> float:
        """The posterior probability that the kept models cover."""
        return min(float(self.posterior.sum()), 1.0)

    @property
    def inclusion(self) -> Floats:
        return np.asarray(np.exp(self.sums[0] - np.logaddexp(*self.sums[:2])))

    @property
    def probabilities(self) -> Probabilities:
        prior, prior_inclusion = np.exp(self.hierarchy.log_prior(self.models)), np.exp(self.hierarchy.prior_sums[0])
        return Probabilities(prior, self.posterior, prior_inclusion, self.inclusion, self.log_inclusion_bfs[0])

    @cached_property
    def count(self) -> int:
        """The number of all the models."""
        return self.hierarchy.count(self.hierarchy.most_terms)

    @property
    def log_inclusion_bfs(self) -> Floats:
        """A row over all models, and a row over the matched ones. NaN stands where a side has no model, or no visit."""
        change = self.sums - self.hierarchy.prior_sums
        return np.where(np.minimum(self.sums[::2], self.sums[1::2]) > NOTHING / 2, change[::2] - change[1::2], np.nan)

    def mixture(self) -> tuple[Flags, Floats]:
        """Models and weights that stand for the whole posterior: the kept ones, and draws that share what is left."""
        draws = self.draw()
        keys = keys_of(draws)
        others = np.flatnonzero(~np.isin(keys, keys_of(self.models)))
        _, first, counts = np.unique(keys[others], return_index=True, return_counts=True)
        weights = np.append(self.posterior, (1 - self.mass) * counts / max(len(others), 1))
        return np.vstack([self.models, draws[others[first]]]), weights / weights.sum()


def keys_of(models: Flags) -> NDArray[np.void]:
    """One sortable value for each model."""
    packed = np.ascontiguousarray(np.packbits(models, axis=1))
    return packed.view(f"V{packed.shape[1]}").ravel()


def with_null_first(models: Flags) -> Flags:
    return np.vstack([np.zeros_like(models[:1]), models[models.any(axis=1)]])


def rounding_in(logs: Floats, exact: Floats) -> float:
    """How far models' log weights, as they were summed, lie from the exact ones: a mean that favours the probable."""
    weights = np.exp(exact - exact.max()) + np.exp(logs - logs.max())
    return float(weights @ np.abs(logs - exact) / weights.sum())


def too_close() -> BadInput:
    return BadInput(
        "the best models fit almost perfectly, or have almost collinear columns, so rounding would decide among so "
        "many; check that no column is computed from others, or list the models to compare"
    )
