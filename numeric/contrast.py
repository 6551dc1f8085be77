"""A contrast of normal means, from exact summaries to its t test, Bayes factors and prior densities."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial
from typing import Any, Self

import numpy as np
from flint import arb
from numpy.typing import NDArray
from scipy import special

from numeric.any_prior import log_bf_block
from numeric.arrays import Floats, Objects
from numeric.bayes_factors import MEDIUM, log_bf_divergence, log_bf_intrinsic, log_bf_jzs
from numeric.effect_size import EffectSize
from numeric.exact import SquareRoot, exact
from numeric.formulas.lee import contrast_variance, log_divergence_prior
from numeric.operations import BALLS, FLOATS, to_balls
from numeric.precision import working_precision
from numeric.priors import square


@dataclass(frozen=True)
class Groups:
    """Each group's size, mean and sum of squares about that mean, exactly."""

    sizes: tuple[int, ...]
    means: tuple[Fraction, ...]
    squares: tuple[Fraction, ...]

    @classmethod
    def from_rows(cls, integers: Objects, denominator: int, codes: NDArray[np.intp]) -> Self:
        """Row i has the value `integers[i] / denominator` and lies in group `codes[i]`. No group is empty."""
        sizes = np.bincount(codes).tolist()
        order = np.argsort(codes.astype(np.min_scalar_type(len(sizes))), kind="stable")
        means, squares = [], []
        for size, part in zip(sizes, np.split(integers[order], np.cumsum(sizes)[:-1]), strict=True):
            total = part.sum()
            means.append(Fraction(total, size * denominator))
            squares.append(Fraction(size * part.dot(part) - total * total, size * denominator**2))
        return cls(tuple(sizes), tuple(means), tuple(squares))

    @classmethod
    def from_summaries(cls, sizes: Sequence[int], means: Sequence[Fraction], sds: Sequence[Fraction]) -> Self:
        """From standard deviations with the divisor n − 1."""
        return cls(tuple(sizes), tuple(means), tuple((n - 1) * sd**2 for n, sd in zip(sizes, sds, strict=True)))

    @cached_property
    def dof(self) -> int:
        return sum(self.sizes) - len(self.sizes)

    @cached_property
    def sds(self) -> list[Fraction | None]:
        return [root(ss / (n - 1)) if n > 1 else None for n, ss in zip(self.sizes, self.squares, strict=True)]

    @cached_property
    def pooled_variance(self) -> Fraction:
        return sum(self.squares, Fraction()) / self.dof


@dataclass(frozen=True)
class ContrastTest:
    """The test of θ = Σγⱼμⱼ = `null`, where t = (estimate − null)/(s√V), and the estimate has the variance σ²V.

    >>> groups = Groups.from_summaries([5] * 4, [Fraction(1)] * 4, [Fraction(2)] * 4)
    >>> test = ContrastTest.of(groups, tuple(map(Fraction, [2, 1, 0, 0])), null=Fraction(-2))
    >>> test.t, test.log_bf_divergence(digits=15)
    (2.5, 0.794088399480984 ± ...)
    """

    estimate: Fraction
    variance_factor: Fraction  # V
    residual_variance: Fraction  # s²
    dof: int
    weights: tuple[Fraction, ...]
    sizes: tuple[int, ...] | None  # None if V is not Σγⱼ²/nⱼ, which the priors of Lee, Kang and Kim assume
    null: Fraction = Fraction()
    alternative: str = "two-sided"

    @classmethod
    def of(cls, groups: Groups, weights: tuple[Fraction, ...], null: Fraction = Fraction()) -> Self:
        estimate = sum(
            (weight * mean for weight, mean in zip(weights, groups.means, strict=True) if weight), Fraction()
        )
        factor = _variance_factor(weights, groups.sizes)
        return cls(estimate, factor, groups.pooled_variance, groups.dof, weights, groups.sizes, null)

    @classmethod
    def of_statistic(cls, signed_square: Fraction, sizes: tuple[int, ...], weights: tuple[Fraction, ...]) -> Self:
        """From t·|t|, which is F if t is positive. The units are those in which the estimate equals it."""
        factor = _variance_factor(weights, sizes)
        return cls(signed_square, factor, (abs(signed_square) or 1) / factor, sum(sizes) - len(sizes), weights, sizes)

    @cached_property
    def effective_size(self) -> Fraction:
        """N = c²/V, where c is the larger of the sums of the positive and of the negative weights, in size.

        The effect size is δ = (θ − null)/(cσ), so t has the noncentrality δ√N.
        """
        sums = (sum((abs(w) for w in self.weights if w and (w > 0) == side), Fraction()) for side in (True, False))
        return max(sums) ** 2 / self.variance_factor

    @cached_property
    def standard_error(self) -> Fraction:
        return root(self._sampling_variance)

    @cached_property
    def t(self) -> float:
        return float((self.estimate - self.null) / self.standard_error)

    @property
    def p_value(self) -> float:
        beyond = {"two-sided": -abs(self.t), "greater": -self.t, "less": self.t}[self.alternative]
        return float(special.stdtr(self.dof, beyond)) * (2 if self.alternative == "two-sided" else 1)

    def interval(self, level: float) -> tuple[Fraction, Fraction]:
        """The two-sided t interval for θ, which is also its credible interval under the reference prior."""
        margin = -Fraction(float(special.stdtrit(self.dof, (1 - level) / 2))) * self.standard_error
        return self.estimate - margin, self.estimate + margin

    def log_bf_jzs(self, scale: Fraction | SquareRoot, digits: int | None = None) -> Any:
        """The log Bayes factor under a Cauchy(0, `scale`) prior on the effect size."""
        size = self.effective_size if digits else float(self.effective_size)
        return self._at_t(partial(log_bf_jzs, dof=self.dof, size=size, r=scale), digits)

    def effect_size(self, scale: Fraction | SquareRoot) -> EffectSize:
        """The posterior of δ under that prior, on both sides of the null."""
        return EffectSize(self.t, self.dof, float(self.effective_size), float(scale))

    def log_bf_divergence(self, digits: int | None = None) -> Any:
        return self._at_t(partial(log_bf_divergence, sizes=self.sizes or ()), digits)

    def log_bf_intrinsic(self, digits: int | None = None, doubled_group: int | None = None) -> Any:
        """Under the equal mixture of the intrinsic priors, or that of one doubled group, counted from 1."""
        weights = self._unit_weights if digits else self._float_weights
        at = partial(log_bf_intrinsic, sizes=self.sizes or (), weights=weights, doubled_group=doubled_group)
        return self._at_t(at, digits)

    def log_bf_each_doubled(self, digits: int | None = None) -> list[Any]:
        """One value for each group. Groups whose weights are equally large have the same prior."""
        alike = {abs(weight): group for group, weight in enumerate(self.weights, 1)}
        values = {size: self.log_bf_intrinsic(digits, group) for size, group in alike.items()}
        return [values[abs(weight)] for weight in self.weights]

    def densities(self, z: Floats, scale: float = MEDIUM) -> dict[str, Floats]:
        """The likelihood and the priors as densities of z = (θ − null)/standard error, with σ set to s in the priors.

        The likelihood, with the other parameters integrated out, is Student's density about t. With group i doubled,
        the intrinsic prior mixes N(0, (1+ω)a) over ω, where a = Wᵢ/V. That is (2/π) D(x)/(x√(2πa)), with
        x = z/√(2a) and D Dawson's integral.
        """
        spread, dof = float(scale) * math.sqrt(self.effective_size), self.dof
        priors = {"jzs": 1 / (np.pi * spread * (1 + (z / spread) ** 2))}
        if self.sizes:
            sizes, weights = np.array(self.sizes, float), self._float_weights
            variance = contrast_variance(FLOATS, weights, sizes)
            ratios = contrast_variance(FLOATS, weights, 1 + np.eye(len(sizes))) / variance
            x = np.maximum(np.abs(z)[:, None] / np.sqrt(2 * ratios), 1e-100)
            priors["intrinsic"] = (2 / np.pi * special.dawsn(x) / (x * np.sqrt(2 * np.pi * ratios))).mean(axis=1)
            priors["divergence"] = np.exp(log_divergence_prior(FLOATS, z, 1 / variance, weights, sizes))
        student = np.exp(-(dof + 1) / 2 * np.log1p((z - self.t) ** 2 / dof) - special.betaln(0.5, dof / 2))
        kept = {"two-sided": np.ones_like(z), "greater": 2.0 * (z >= 0), "less": 2.0 * (z <= 0)}[self.alternative]
        return {"likelihood": student / math.sqrt(dof)} | {name: kept * density for name, density in priors.items()}

    @cached_property
    def _sampling_variance(self) -> Fraction:
        return self.residual_variance * self.variance_factor

    @cached_property
    def _unit_weights(self) -> list[Fraction]:
        largest = max(map(abs, self.weights))
        return [weight / largest for weight in self.weights]

    @cached_property
    def _float_weights(self) -> Floats:
        return np.array(self._unit_weights, float)

    def _at_t(self, log_bf: Callable[..., Any], digits: int | None) -> Any:
        """t is the root of a fraction. Every Bayes factor is monotone in t on each side of 0, since the noncentral t
        has a monotone likelihood ratio, so its values at fractions on either side of t enclose it."""
        if digits is None:
            return float(log_bf(self.t, alternative=self.alternative))
        from numeric.certified import Certified, bits_for

        shift = self.estimate - self.null
        for factor in (1, 2, 8):
            bits = factor * (bits_for(min(max(digits, 1), 10_000)) + 128)
            sizes = dict.fromkeys(root_bounds(shift**2 / self._sampling_variance, bits))
            ends = [log_bf(t if shift > 0 else -t, alternative=self.alternative, digits=digits) for t in sizes]
            if certified := all(end.certified and str(end) == str(ends[0]) for end in ends):
                break
        with working_precision(2 * bits):
            first, last = (_ball(end) for end in (ends[0], ends[-1]))
            return Certified.from_ball(first.union(last), digits, certified)


def _variance_factor(weights: Sequence[Fraction], sizes: Sequence[int]) -> Fraction:
    weighted = np.array([(weight, size) for weight, size in zip(weights, sizes, strict=True) if weight], object)
    factor: Fraction = contrast_variance(BALLS, *weighted.T)
    return factor


def pair_odds(levels: int) -> float:
    """The prior odds that two of so many levels differ, if that all are equal has the probability ½.

    This is the correction of Westfall, Johnson and Utts (1997): each level leaves the common mean independently.

    >>> pair_odds(2), round(pair_odds(3), 3)
    (1.0, 0.587)
    """
    return float(2 ** (2 / levels) - 1)


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's adjustment of p-values for their number."""
    order = np.argsort(p_values)
    adjusted = np.maximum.accumulate(np.array(p_values)[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return list(map(float, adjusted[np.argsort(order)]))


def log_bf_one_way(f: Fraction, sizes: Sequence[int], scale: Fraction | SquareRoot, digits: int | None) -> Any:
    """The log Bayes factor that k equal groups differ, from F. Any two differ by a JZS effect of this scale."""
    k, n = len(sizes), sum(sizes)
    spread = sizes[0] * square(BALLS, scale) / 4
    return log_bf_block(f * (k - 1) / (n - k), n, k - 1, "inverse-gamma", spread, digits=digits)


def posterior_probability(log_bf: float) -> float:
    """The alternative's posterior probability, at even prior odds."""
    return float(special.expit(log_bf))


def root(number: Fraction) -> Fraction:
    """A square root to 100 bits, at any magnitude."""
    return root_bounds(number, 100)[0]


def root_bounds(number: Fraction, bits: int) -> tuple[Fraction, Fraction]:
    """Fractions below and above a square root, at most 2^−bits of it apart."""
    scaled = number.numerator * number.denominator << 2 * bits
    below, denominator = math.isqrt(scaled), number.denominator << bits
    return Fraction(below, denominator), Fraction(below + (below * below < scaled), denominator)


def _ball(number: Any) -> Any:
    return to_balls(exact(number)) + arb(0, 1) * to_balls(exact(number.radius))
