"""Testing θ = Σγⱼμⱼ = 0, by three Bayes factors and by the t test: on simulated data, and each one's exact chances."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, TypeVar

import numpy as np
from scipy.special import expit, nctdtr, stdtrit

from numeric.arrays import Floats, Reals
from numeric.bayes_factors import T, log_bf_divergence, log_bf_intrinsic, log_bf_jzs
from numeric.formulas.lee import contrast_variance
from numeric.operations import FLOATS

METHODS = ("divergence", "intrinsic", "classical", "jzs")
Signed = TypeVar("Signed", float, Floats)

MAX_ROWS = 10**9  # in the search for a sample size


@dataclass(frozen=True)
class ContrastSetting:
    """The true θ is `theta` · σ. The t test rejects the null at level `alpha`.

    A Bayes factor rejects it above `threshold`, and supports it below 1/`threshold`.
    """

    sizes: tuple[int, ...]
    weights: tuple[float, ...]
    theta: float
    alternative: str = "two-sided"
    alpha: float = 0.05
    threshold: float = 1
    scale: float = math.sqrt(0.5)

    batch_size: ClassVar[int] = 1 << 16

    @property
    def key(self) -> tuple[object, ...]:
        return self.sizes, self.weights, self.theta

    @property
    def dof(self) -> int:
        return sum(self.sizes) - len(self.sizes)

    @property
    def is_null(self) -> bool:
        """Whether θ is 0, or on the side that the alternative leaves out."""
        return self._towards_alternative(self.theta) <= 0

    def draw(self, random: np.random.Generator, count: int) -> Floats:
        """The t statistic, through which every method sees the data."""
        estimate = random.normal(self.theta / math.sqrt(self._variance), 1, count)
        t: Floats = estimate / np.sqrt(random.chisquare(self.dof, count) / self.dof)
        return t.clip(float(T.low), float(T.high))

    def outcomes(self, random: np.random.Generator, count: int) -> Floats:
        return self.judge(self.draw(random, count))

    def judge(self, t: Floats) -> Floats:
        """Whether each method rejects, the alternative's probability at even odds, and whether the null is supported.

        The last two are NaN for the t test.
        """
        outcomes, bar = np.full((3, len(METHODS), len(t)), np.nan), math.log(self.threshold)
        for index, method in enumerate(METHODS):
            if method == "classical":
                outcomes[0, index] = self._towards_alternative(t) > self._critical_t
            else:
                log_bf = self.log_bf(method, t)
                outcomes[:, index] = log_bf > bar, expit(log_bf), log_bf < -abs(bar)
        return outcomes

    def log_bf(self, method: str, t: Reals) -> Any:
        if method == "divergence":
            return log_bf_divergence(t, self.sizes, alternative=self.alternative)
        if method == "intrinsic":
            return log_bf_intrinsic(t, self.sizes, self.weights, alternative=self.alternative)
        unit = max(sum(w for w in self.weights if w > 0), -sum(w for w in self.weights if w < 0))
        return log_bf_jzs(t, self.dof, unit**2 / self._variance, self.scale, alternative=self.alternative)

    def chance(self, method: str) -> float:
        """The method's power: the chance that it supports the null if `is_null`, and rejects it otherwise.

        Each Bayes factor rises with t, so this is a tail of the noncentral t beyond the t at which it meets the bar.
        """
        if method == "classical":
            return 0.0 if self.is_null else self._beyond(self._critical_t)
        bar, sign = math.log(self.threshold), -1 if self.alternative == "less" else 1
        bar = -abs(bar) if self.is_null else bar
        lowest = 0 if self.alternative == "two-sided" else -1
        crossing = _crossing(lambda t: self.log_bf(method, sign * t) - bar, lowest)
        return 1 - self._beyond(crossing) if self.is_null else self._beyond(crossing)

    def reaching(self, method: str, chance: float) -> "ContrastSetting | None":
        """The setting with a multiple of these sizes that has the `chance`, where the multiple before it has not."""

        def times(multiple: int) -> ContrastSetting:
            return replace(self, sizes=tuple(multiple * size for size in self.sizes))

        low, high = (0, 1) if self.dof else (1, 2)
        while times(high).chance(method) < chance:
            low, high = high, 2 * high
            if low * sum(self.sizes) > MAX_ROWS:
                return None
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if times(middle).chance(method) < chance else (low, middle)
        return times(high)

    @cached_property
    def _variance(self) -> float:
        return float(contrast_variance(FLOATS, np.array(self.weights), np.array(self.sizes, float)))

    @property
    def _critical_t(self) -> float:
        return -float(stdtrit(self.dof, self.alpha / 2 if self.alternative == "two-sided" else self.alpha))

    def _towards_alternative(self, x: Signed) -> Signed:
        return abs(x) if self.alternative == "two-sided" else x if self.alternative == "greater" else -x

    def _beyond(self, bound: float) -> float:
        """The chance that t passes the bound, towards the alternative."""
        shift = self._towards_alternative(self.theta) / math.sqrt(self._variance)
        shifts = np.array([shift, -shift] if self.alternative == "two-sided" else [shift])
        tails = nctdtr(self.dof, -shifts, -bound)
        return min(1.0, float(np.where(np.isnan(tails), shifts > bound, tails).sum()))  # NaN only far in a tail


def _crossing(rising: Callable[[float], float], lowest: int) -> float:
    """The t at which a rising function passes 0, or the end of t's range. `lowest` is 0, or -1 for any t."""
    from scipy.optimize import brentq

    def at(u: float) -> float:
        return rising(math.sinh(u))

    for reach in (3, math.asinh(float(T.high)) - 1):
        low, high = lowest * reach, reach
        if (is_above := at(low) >= 0) and not lowest:
            return 0.0
        if not is_above and at(high) > 0:
            return math.sinh(brentq(at, low, high, xtol=1e-11))
    return -math.inf if is_above else math.inf
