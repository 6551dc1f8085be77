"""The step and the range of the trapezoid rule along each axis u = log h.

Along any one axis, whatever the other h's are, the integrand obeys |F(u+iy)| ≤ c^(−s) F(u − log c), where c = cos y
and s = rank/2 + the law's tail rate. So a step's relative error is at most 2c^(−s)/(e^(2πy/step) − 1), for any data.
"""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

import numpy as np
from scipy.special import gammainccinv, gammaincinv

from numeric.arrays import EPSILON, Floats, Reals
from numeric.operations import FLOATS
from numeric.priors import MixingLaw
from numeric.quadrature.lattice import Shape, step_and_height

T = TypeVar("T")

HIGHEST = 250.0  # of log h, so that nothing overflows


def log_density(law: MixingLaw, u: Floats) -> Floats:
    """The log density of u = log h. Where a law may be None, h is fixed at 1."""
    result: Floats = u + law.map(float)(FLOATS, np.exp(u))
    return result


def tail_rate(law: MixingLaw) -> float:
    """The density of u falls as e^(−rate·u)."""
    return float(law.decay)


class Extent(NamedTuple):
    """Bounds on a block's eigenvalues and signal, which set the range of its h."""

    rank: int
    least: float  # the least positive eigenvalue of its K
    most: float  # and the greatest
    rival: float  # the greatest eigenvalue of any K that overlaps it, its own too
    signal: float  # the sum of squares that it and those blocks can explain, in units of the error variance
    saturated: bool  # whether no error stratum is left, so that only the prior bounds h


class Axis(NamedTuple):
    """Nodes of the trapezoid rule for one block."""

    u: Floats
    log_weights: Floats
    step: float
    shape: float  # s
    beyond: float  # the mass past the last node is at most this many times the mass at it


def axis(law: MixingLaw, extent: Extent, share: float, margin: float = 0) -> Axis:
    """Nodes at which the step and the lower end each lose at most `share` of the integral.

    The upper end is meant to lose as little, but the caller has to check it: see `widened`.
    """
    rate = tail_rate(law)
    shape = extent.rank / 2 + rate
    step = trapezoid_step(shape, -math.log(share))[0]
    decay = rate if extent.saturated else shape
    reach = 1 + (extent.signal / 2 + shape * (1 + extent.rival)) / extent.least
    quantile = max(gammaincinv(decay, share * rate / (2 * decay)), math.exp(-HIGHEST))
    # The posterior of h is stochastically no smaller than it would be if the block explained nothing.
    low = math.log(1 / gammainccinv(shape, share) if law.rise is None else share / (shape * max(extent.most, 1)))
    high = min(max(math.log(reach) - math.log(quantile), low + 1) + margin, HIGHEST)
    u = step * np.arange(math.floor(low / step), math.ceil(high / step) + 1, dtype=float)
    return Axis(u, log_density(law, u) + math.log(step), step, shape, 1 / math.expm1(rate * step))


@lru_cache(maxsize=4096)
def trapezoid_step(shape: float, nats: float) -> tuple[float, float]:
    """The longest step whose relative error is at most e^(−nats), and the y that shows it."""
    return step_and_height(Shape(shape, None, shape), nats)


def widened(integrate: Callable[[float], tuple[T, float]], law: MixingLaw, allowed: float) -> T:
    """Call `integrate(margin)`, which also returns the share that the upper ends lose, until that is `allowed`."""
    margin = 0.0
    while True:
        result, lost = integrate(margin)
        if lost <= allowed or margin > HIGHEST:
            return result
        margin += 2 + math.log(lost / allowed) / tail_rate(law)


def rounding_error(log_bf: Reals, dof: int, rank: Reals) -> Any:
    """The rounding error of a log Bayes factor in float64, whose terms are as large as ν and as itself."""
    return 8 * EPSILON * (16 + dof + np.abs(log_bf) + 16 * rank)
