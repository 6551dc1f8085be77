"""The posterior of a contrast's effect size δ under the JZS prior, from its t statistic.

With N the effective sample size, λ = δ√N is the noncentrality of t. As a function of λ, the likelihood is the density
of Z + t·χ/√ν, where χ has ν + 1 degrees of freedom. It is log-concave, so Gauss panels that double in width away from
its peak, the prior's peak and a region's ends integrate it to about nine digits, even far into a tail.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.polynomial import legendre

from numeric.arrays import Floats, log_sum_exp, normalised

_NODES, _WEIGHTS = legendre.leggauss(16)
_POWERS = np.arange(16)
_TO_POWERS = np.linalg.inv(_NODES[:, None] ** _POWERS)
_GRID = np.arange(-50, 29) / 12.5  # for the integral over log χ, in units of its width: 2.5 sinh of these
_REACH = 40  # widths of the likelihood, beyond which nothing counts


@dataclass(frozen=True)
class EffectSize:
    """δ ~ Cauchy(0, `scale`) a priori, and t has `dof` degrees of freedom and the noncentrality δ√`size`.

    >>> posterior = EffectSize(t=4.062, dof=9, size=10, scale=0.5**0.5)
    >>> round(posterior.mean, 6), round(posterior.log_bf_outside(-0.1, 0.1), 6)
    (1.095205, 2.848284)
    """

    t: float
    dof: int
    size: float
    scale: float

    @cached_property
    def mean(self) -> float:
        _, nodes, masses = self._posterior
        return float((masses * nodes).sum()) / math.sqrt(self.size)

    @cached_property
    def sd(self) -> float:
        _, nodes, masses = self._posterior
        return math.sqrt((masses * (nodes / math.sqrt(self.size) - self.mean) ** 2).sum())

    def quantile(self, share: float) -> float:
        """A posterior quantile, from the polynomial that interpolates the density on its panel."""
        edges, _, masses = self._posterior
        below = np.append(0, masses.sum(axis=1).cumsum())
        panel = int(np.clip(np.searchsorted(below, share) - 1, 0, len(masses) - 1))
        density, wanted = _TO_POWERS @ (masses[panel] / _WEIGHTS), share - below[panel]
        x = float(np.interp(wanted, masses[panel].cumsum() - masses[panel] / 2, _NODES))
        for _ in range(4):  # Newton's steps
            gained = density @ ((x ** (_POWERS + 1) + (-1.0) ** _POWERS) / (_POWERS + 1))
            x = min(1, max(-1, x - (gained - wanted) / (density @ x**_POWERS)))
        return float(edges[panel] + (x + 1) / 2 * (edges[panel + 1] - edges[panel])) / math.sqrt(self.size)

    def density(self, delta: Floats) -> Floats:
        root = math.sqrt(self.size)
        return root * np.exp(self._log_density(delta * root) - self._log_mass(-math.inf, math.inf))

    def log_bf_outside(self, low: float, high: float, alternative: str = "two-sided") -> float:
        """δ beyond the interval, on the alternative's sides, against δ within it: posterior odds over prior odds."""
        sides = {"less": (-math.inf, low), "greater": (high, math.inf)}
        outside = [ends for side, ends in sides.items() if alternative in (side, "two-sided") and ends[0] < ends[1]]

        def log_mean_likelihood(regions: list[tuple[float, float]]) -> float:
            root = math.sqrt(self.size)
            mass = np.logaddexp.reduce([self._log_mass(start * root, end * root) for start, end in regions])
            return float(mass) - math.log(sum(self._prior_angle(*region) for region in regions))

        return log_mean_likelihood(outside) - log_mean_likelihood([(low, high)])

    def _prior_angle(self, start: float, end: float) -> float:
        """π times the prior's mass, without the difference of two arctangents."""
        if math.isinf(start) or math.isinf(end):
            return math.atan2(self.scale, start if math.isinf(end) else -end)
        return math.atan2(self.scale * (end - start), self.scale**2 + start * end)

    @cached_property
    def _posterior(self) -> tuple[Floats, Floats, Floats]:
        edges, nodes, logs = self._rule(-math.inf, math.inf)
        return edges, nodes, normalised(logs.ravel()).reshape(logs.shape)

    def _log_mass(self, start: float, end: float) -> float:
        return float(log_sum_exp(self._rule(start, end)[2].ravel()))

    def _rule(self, start: float, end: float) -> tuple[Floats, Floats, Floats]:
        """The edges of the panels of a region of λ, and for each its nodes and the logs of their masses."""
        peak, width = self.t, math.sqrt(1 + self.t**2 / (2 * self.dof))
        nearest = min(max(peak, start), end)
        low, high = max(start, nearest - _REACH * width), min(end, nearest + _REACH * width)
        scales = {0.0: min(1, self.scale * math.sqrt(self.size)), peak: width}
        for edge in filter(math.isfinite, (start, end)):
            scales[edge] = min(scales.get(edge, 1), 1 / (1 + abs(edge - peak)))  # the likelihood's slope is below this
        edges = np.array([low, high])
        for centre, finest in scales.items():
            steps = finest / 2 * 2.0 ** np.arange(math.log2(max(1, 4 * (high - low) / finest)))
            edges = np.r_[edges, centre, centre - steps, centre + steps]
        edges = np.unique(edges.clip(low, high))
        halves = np.diff(edges)[:, None] / 2
        nodes = edges[:-1, None] + halves * (_NODES + 1)
        return edges, nodes, self._log_density(nodes) + np.log(halves * _WEIGHTS)

    def _log_density(self, noncentrality: Floats) -> Floats:
        """The prior times the likelihood, up to a constant."""
        prior = -np.log1p(noncentrality**2 / (self.size * self.scale**2))
        return np.asarray(prior + _log_likelihood(noncentrality, self.t, self.dof))


def _log_likelihood(noncentrality: Floats, t: float, dof: int) -> Floats:
    """log ∫ v^m exp(−m(v² − 1)/2 − (λ − Tv)²/2) dv/v, where m = ν + 1, v = χ/√m and T = t√(m/ν)."""
    m = dof + 1
    slope = t * math.sqrt(m / dof)
    pull, stiffness = slope * noncentrality, m + slope**2
    larger = np.abs(pull) + np.sqrt(pull**2 + 4 * m * stiffness)
    v = np.where(pull > 0, larger / (2 * stiffness), 2 * m / larger)  # the integrand's peak
    miss = noncentrality - slope * v if slope**2 < m else m * (v - 1) * (v + 1) / (slope * v)
    height = -m / 2 * ((v - 1) ** 2 + 2 * (v - 1 - np.log(v))) - miss**2 / 2
    curvature = (stiffness * v**2)[..., None]
    width = 1 / np.sqrt(curvature + m)
    shift = width * 2.5 * np.sinh(_GRID)
    growth = np.expm1(shift)
    with np.errstate(under="ignore"):
        terms = np.exp(-m * (growth - shift) - curvature / 2 * growth**2)
    return np.asarray(height + np.log(width[..., 0] * (terms @ np.cosh(_GRID))))
