"""The components of the posterior mixture: the conditional posterior at each of a batch of nodes."""

from typing import Protocol

import numpy as np

from numeric.arrays import Floats
from numeric.models.design import Codes


class Components(Protocol):
    """At node k, σ² is `quadratics[k]` over a χ² on ν degrees of freedom, and given σ² the coefficients are normal."""

    @property
    def weights(self) -> Floats:
        """The nodes' posterior probabilities, among those of all the models."""

    @property
    def quadratics(self) -> Floats: ...

    @property
    def random_variances(self) -> Floats:
        """For each random block and node, the variance of its effects over σ²."""

    def moments(self, combinations: Floats) -> tuple[Floats, Floats]:
        """For each combination of the coefficients and each node: its mean, and its variance over σ²."""

    def explained(self, nodes: Codes, sigma: Floats, random: np.random.Generator) -> Floats:
        """For a draw of the coefficients at each of these sorted nodes: the fitted values' sum of squares, over σ²."""


def allocated(weights: Floats, count: float, start: float = 0) -> Codes:
    """How many of `count` evenly spaced points fall to each weight, if those before them sum to `start`."""
    return np.asarray(np.diff(np.floor(np.append(start, start + weights.cumsum()) * count + 0.5)), np.intp)


def thinned(weights: Floats, count: int) -> tuple[Codes, Floats]:
    """At most about `count` of the items, with their weights. Light ones stand for one another, by systematic sampling.

    >>> thinned(np.array([0.08, 0.6, 0.1, 0.08, 0.14]), 3)
    (array([1, 2, 4]), array([0.6, 0.2, 0.2]))
    """
    present = np.flatnonzero(weights > 1e-13)
    if len(present) <= count:
        return present, weights[present]
    # The threshold t at which Σ min(weight/t, 1) is the count.
    ordered = np.sort(weights)[::-1]
    thresholds = ordered[::-1].cumsum()[::-1][:count] / np.arange(count, 0, -1)
    threshold = thresholds[(ordered[:count] <= thresholds).argmax()]
    light = weights <= threshold
    thin = weights.copy()
    thin[light] = allocated(weights[light], 1 / threshold) * threshold
    return np.flatnonzero(thin), thin[thin > 0]
