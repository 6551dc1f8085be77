"""The rule in floating point: lattice points in the middle, and a short Gauss rule for each power-law tail."""

import math
from functools import lru_cache

import numpy as np

from numeric.arrays import Array, Reals
from numeric.operations import FLOATS
from numeric.quadrature.gauss import condensed, from_recurrence
from numeric.quadrature.lattice import LogDensity, Shape, cutoff, step_and_height

ACCURACY = -math.log(1e-15)
TAIL_NODES = 9


@lru_cache(maxsize=4096)
def step(shape: Shape) -> float:
    return step_and_height(shape, ACCURACY)[0]


def reach(slope: Reals, nearness: Reals) -> Reals:
    """The z beyond which the Gauss rule is exact to rounding, for a factor that is analytic in x = 1/z.

    `slope` is the size of the factor's log derivative at x = 0, and `nearness` is one over its radius of convergence.
    """
    return slope / 4 + 2 * nearness


def rule(log_density: LogDensity, shape: Shape, lower_tail: int, upper_tail: int, dtype: type) -> tuple[Array, Array]:
    """Nodes z and log weights for ∫ factor(z) density(z) dz. The tails start at −`lower_tail` and `upper_tail`.

    If the shape has no `rise`, the rule allows for e^(−1/z) itself, and the tail's `reach` need not.
    """
    h = step(shape)
    if shape.rise is None:
        first = cutoff(shape, h, ACCURACY)
        # e^(−1/z) confines the weight to z > e^(h·first), which shortens the tail's interval in 1/z.
        shortened = math.exp(h * upper_tail) - math.exp(h * first)
        upper_tail = max(first, math.ceil(math.log(shortened) / h)) if shortened > 0 else first
        parts = [_lattice(h, first, upper_tail), _damped_tail(h, shape.decay, upper_tail)]
    else:
        offsets, weights = _gauss_tail(h, shape.rise)
        lower = offsets - lower_tail * h, weights
        parts = [_lattice(h, 1 - lower_tail, upper_tail), _upper_tail(h, shape.decay, upper_tail), lower]
    u, log_weights = _joined(*parts)
    z: Array = np.exp(u).astype(dtype)
    wide: Reals = z.astype(np.longdouble)
    return z, (log_weights + math.log(h) + np.log(wide) + log_density(FLOATS, wide)).astype(dtype)


def _lattice(h: float, first: int, stop: int) -> tuple[Array, Array]:
    """Like each tail, it gives the u = log z of its nodes, and their log weights in units of h."""
    u = np.arange(first, stop, dtype=np.longdouble) * h
    return u, np.zeros_like(u)


def _upper_tail(h: float, s: float, start: int) -> tuple[Array, Array]:
    offsets, weights = _gauss_tail(h, s)
    return start * h - offsets, weights


def _damped_tail(h: float, s: float, start: int) -> tuple[Array, Array]:
    """For F = x^s e^(−x) φ(x), where x = 1/z: a Gauss rule for φ alone, which can start much sooner."""
    undamped = math.ceil(math.log(math.exp(start * h) + reach(1, 0)) / h)
    u, log_weights = _joined(_lattice(h, start, undamped), _upper_tail(h, s, undamped))
    if undamped <= start + 1:
        return u, log_weights
    log_masses = log_weights - s * u - np.exp(-u)
    log_total = np.logaddexp.reduce(log_masses)
    rule = condensed(np.exp(-u), np.exp(log_masses - log_total), TAIL_NODES)
    x, shares = np.array(rule, np.longdouble)[:, np.min(rule, axis=0) > 0]
    return -np.log(x), log_total + np.log(shares / shares.sum()) - s * np.log(x) + x


def _joined(*parts: tuple[Array, Array]) -> tuple[Array, Array]:
    u, log_weights = map(np.concatenate, zip(*parts, strict=True))
    return u, log_weights


@lru_cache(maxsize=4096)
def _gauss_tail(h: float, s: float) -> tuple[Array, Array]:
    """Log nodes and log weights for Σ_{j≥0} f(q^j), where q = e^(−h) and f(x)/x^s is nearly a polynomial.

    The measure Σ q^(js) δ(x − q^j) has the little q-Jacobi polynomials, whose recurrence is known.
    """

    def gap(power: Array | float) -> Array:
        return -np.expm1(-h * power)

    n = np.arange(TAIL_NODES, dtype=np.longdouble)
    up = np.exp(-h * n) * gap(s + n) ** 2 / (gap(s + 2 * n) * gap(s + 2 * n + 1))
    n = n[1:]
    down = np.exp(-h * (s + n - 1)) * gap(n) ** 2 / (gap(s + 2 * n - 1) * gap(s + 2 * n))
    nodes, shares = from_recurrence(up + np.append(0, down), np.sqrt(up[:-1] * down))
    shares = shares.astype(np.longdouble)
    log_nodes = np.log(nodes[shares > 0].astype(np.longdouble))
    return log_nodes, np.log(shares[shares > 0] / shares.sum() / gap(s)) - s * log_nodes
