"""A contrast of normal means, from exact group summaries to its t test, Bayes factors and prior densities."""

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

from numeric.bayes_factors import log_bf_divergence, log_bf_intrinsic
from numeric.exact import exact
from numeric.formulas.lee import contrast_variance, log_divergence_prior
from numeric.operations import BALLS, FLOATS, to_balls, working_precision

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Groups:
    """Each group's size, mean and sum of squares about that mean, exactly."""

    sizes: tuple[int, ...]
    means: tuple[Fraction, ...]
    squares: tuple[Fraction, ...]

    @classmethod
    def from_rows(cls, integers: NDArray[np.object_], denominator: int, codes: NDArray[np.intp]) -> Self:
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

    @property
    def dof(self) -> int:
        return sum(self.sizes) - len(self.sizes)

    @property
    def sds(self) -> list[Fraction | None]:
        return [root(square / (n - 1)) if n > 1 else None for n, square in zip(self.sizes, self.squares, strict=True)]

    @cached_property
    def pooled_variance(self) -> Fraction:
        return sum(self.squares, Fraction()) / self.dof


@dataclass(frozen=True)
class ContrastTest:
    """The test of θ = Σγⱼμⱼ = `null`, where t = (Σγⱼȳⱼ − null)/(s√V) and V = Σγⱼ²/nⱼ.

    >>> groups = Groups.from_summaries([5] * 4, [Fraction(1)] * 4, [Fraction(2)] * 4)
    >>> test = ContrastTest(groups, tuple(map(Fraction, [2, 1, 0, 0])), null=Fraction(-2))
    >>> test.t, test.log_bf_divergence(digits=15)
    (2.5, 0.794088399480984 ± ...)
    """

    groups: Groups
    weights: tuple[Fraction, ...]
    null: Fraction = Fraction()
    alternative: str = "two-sided"

    @cached_property
    def estimate(self) -> Fraction:
        return sum((weight * mean for weight, mean in zip(self.weights, self.groups.means, strict=True)), Fraction())

    @cached_property
    def standard_error(self) -> Fraction:
        return root(self._sampling_variance)

    @cached_property
    def t(self) -> float:
        return float((self.estimate - self.null) / self.standard_error)

    @property
    def p_value(self) -> float:
        beyond = {"two-sided": -abs(self.t), "greater": -self.t, "less": self.t}[self.alternative]
        return float(special.stdtr(self.groups.dof, beyond)) * (2 if self.alternative == "two-sided" else 1)

    def interval(self, level: float) -> tuple[Fraction, Fraction]:
        """The two-sided t interval for θ, which is also its credible interval under the reference prior."""
        margin = -Fraction(float(special.stdtrit(self.groups.dof, (1 - level) / 2))) * self.standard_error
        return self.estimate - margin, self.estimate + margin

    def log_bf_divergence(self, digits: int | None = None) -> Any:
        return self._at_t(partial(log_bf_divergence, sizes=self.groups.sizes), digits)

    def log_bf_intrinsic(self, digits: int | None = None, doubled_group: int | None = None) -> Any:
        """Under the equal mixture of the intrinsic priors, or that of one doubled group, counted from 1."""
        weights = self._unit_weights if digits else self._float_weights
        at = partial(log_bf_intrinsic, sizes=self.groups.sizes, weights=weights, doubled_group=doubled_group)
        return self._at_t(at, digits)

    def log_bf_each_doubled(self, digits: int | None = None) -> list[Any]:
        """One value for each group. Groups whose weights are equally large have the same prior."""
        alike = {abs(weight): group for group, weight in enumerate(self.weights, 1)}
        values = {size: self.log_bf_intrinsic(digits, group) for size, group in alike.items()}
        return [values[abs(weight)] for weight in self.weights]

    def densities(self, z: Floats) -> dict[str, Floats]:
        """The likelihood and both priors as densities of z = (θ − null)/standard error, with σ set to s in the priors.

        The likelihood, with the other parameters integrated out, is Student's density about t. With group i doubled,
        the intrinsic prior mixes N(0, (1+ω)a) over ω, where a = Wᵢ/V. That is (2/π) D(x)/(x√(2πa)), with
        x = z/√(2a) and D Dawson's integral.
        """
        sizes, weights, dof = np.array(self.groups.sizes, float), self._float_weights, self.groups.dof
        variance = contrast_variance(FLOATS, weights, sizes)
        ratios = contrast_variance(FLOATS, weights, 1 + np.eye(len(sizes))) / variance
        x = np.maximum(np.abs(z)[:, None] / np.sqrt(2 * ratios), 1e-100)
        intrinsic = (2 / np.pi * special.dawsn(x) / (x * np.sqrt(2 * np.pi * ratios))).mean(axis=1)
        divergence = np.exp(log_divergence_prior(FLOATS, z, 1 / variance, weights, sizes))
        student = np.exp(-(dof + 1) / 2 * np.log1p((z - self.t) ** 2 / dof) - special.betaln(0.5, dof / 2))
        kept = {"two-sided": 1, "greater": 2 * (z >= 0), "less": 2 * (z <= 0)}[self.alternative]
        return {"likelihood": student / math.sqrt(dof), "divergence": kept * divergence, "intrinsic": kept * intrinsic}

    @cached_property
    def _sampling_variance(self) -> Fraction:
        variance: Fraction = contrast_variance(BALLS, np.array(self.weights), np.array(self.groups.sizes, object))
        return self.groups.pooled_variance * variance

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


def posterior_probability(log_bf: float) -> float:
    """The alternative's, at even prior odds."""
    return float(special.expit(log_bf))


def root(square: Fraction) -> Fraction:
    """A square root to 100 bits, at any magnitude."""
    return root_bounds(square, 100)[0]


def root_bounds(square: Fraction, bits: int) -> tuple[Fraction, Fraction]:
    """Fractions below and above a square root, at most 2^−bits of it apart."""
    scaled = square.numerator * square.denominator << 2 * bits
    below, denominator = math.isqrt(scaled), square.denominator << bits
    return Fraction(below, denominator), Fraction(below + (below * below < scaled), denominator)


def _ball(number: Any) -> Any:
    return to_balls(exact(number)) + arb(0, 1) * to_balls(exact(number.radius))
