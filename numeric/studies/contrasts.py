"""Testing θ = Σγⱼμⱼ = 0, by both Bayes factors and by the t test."""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.special import expit, stdtrit

from numeric.bayes_factors import T, log_bf_divergence, log_bf_intrinsic
from numeric.formulas.lee import contrast_variance
from numeric.operations import FLOATS
from numeric.studies.monte_carlo import Floats

METHODS = ("divergence", "intrinsic", "classical")


@dataclass(frozen=True)
class ContrastSetting:
    """The true θ is `theta` · σ. A Bayes factor rejects the null above `threshold`, and the t test at level `alpha`."""

    sizes: tuple[int, ...]
    weights: tuple[float, ...]
    theta: float
    alternative: str = "two-sided"
    alpha: float = 0.05
    threshold: float = 1

    batch_size: ClassVar[int] = 1 << 16

    @property
    def key(self) -> tuple[object, ...]:
        return self.sizes, self.weights, self.theta

    @property
    def dof(self) -> int:
        return sum(self.sizes) - len(self.sizes)

    def draw(self, random: np.random.Generator, count: int) -> Floats:
        """The t statistic, through which every method sees the data."""
        variance = contrast_variance(FLOATS, np.array(self.weights), np.array(self.sizes, float))
        estimate = random.normal(self.theta / math.sqrt(variance), 1, count)
        t: Floats = estimate / np.sqrt(random.chisquare(self.dof, count) / self.dof)
        return t.clip(float(T.low), float(T.high))

    def outcomes(self, random: np.random.Generator, count: int) -> Floats:
        return self.judge(self.draw(random, count))

    def judge(self, t: Floats) -> Floats:
        """Whether each method rejects, and the alternative's probability at even prior odds (NaN for the t test)."""
        outcomes = np.full((2, len(METHODS), len(t)), np.nan)
        log_bf = np.array(
            [
                log_bf_divergence(t, self.sizes, alternative=self.alternative),
                log_bf_intrinsic(t, self.sizes, self.weights, alternative=self.alternative),
            ]
        )
        outcomes[:, :2] = log_bf > math.log(self.threshold), expit(log_bf)
        if self.alternative == "two-sided":
            outcomes[0, 2] = np.abs(t) > -stdtrit(self.dof, self.alpha / 2)
        else:
            outcomes[0, 2] = (t if self.alternative == "greater" else -t) > -stdtrit(self.dof, self.alpha)
        return outcomes
