"""The rule in floating point: lattice points in the middle, and a short Gauss rule for each power-law tail."""

import math
from functools import lru_cache

import numpy as np

from numeric.operations import FLOATS, Number
from numeric.quadrature.lattice import LogDensity, Shape, cutoff, step_and_height

ACCURACY = -math.log(1e-15)
TAIL_NODES = 9


@lru_cache(maxsize=4096)
def step(shape: Shape) -> float:
    return step_and_height(shape, ACCURACY)[0]


def reach(slope: Number, nearness: Number) -> Number:
    """The z beyond which the Gauss rule is exact to rounding, for a factor that is analytic in x = 1/z.

    `slope` is the size of the factor's log derivative at x = 0, and `nearness` is one over its radius of convergence.
    """
    return slope / 4 + 2 * nearness


def rule(log_density: LogDensity, shape: Shape, lower_tail: int, upper_tail: int, dtype: type) -> tuple[Number, Number]:
    """Nodes z and log weights for ∫ factor(z) density(z) dz. The tails start at −`lower_tail` and `upper_tail`."""
    h = step(shape)
    first = cutoff(shape, h, ACCURACY) if shape.rise is None else 1 - lower_tail
    middle = np.arange(first, upper_tail, dtype=dtype) * h
    offsets, weights = _gauss_tail(h, shape.decay)
    parts = [(middle, np.zeros_like(middle)), (upper_tail * h - offsets, weights)]
    if shape.rise is not None:
        offsets, weights = _gauss_tail(h, shape.rise)
        parts.append((offsets - lower_tail * h, weights))
    u, log_weights = map(np.concatenate, zip(*parts, strict=True))
    z = np.exp(u).astype(dtype)
    wide = z.astype(np.longdouble)
    return z, (log_weights + math.log(h) + np.log(wide) + log_density(FLOATS, wide)).astype(dtype)


@lru_cache(maxsize=4096)
def _gauss_tail(h: float, s: float) -> tuple[Number, Number]:
    """Log nodes and log weights for Σ_{j≥0} f(q^j), where q = e^(−h) and f(x)/x^s is nearly a polynomial.

    The measure Σ q^(js) δ(x − q^j) has the little q-Jacobi polynomials, whose recurrence is known.
    """

    def gap(power: Number) -> Number:
        return -np.expm1(-h * power)

    n = np.arange(TAIL_NODES, dtype=np.longdouble)
    up = np.exp(-h * n) * gap(s + n) ** 2 / (gap(s + 2 * n) * gap(s + 2 * n + 1))
    n = n[1:]
    down = np.exp(-h * (s + n - 1)) * gap(n) ** 2 / (gap(s + 2 * n - 1) * gap(s + 2 * n))
    jacobi = np.diag(up + np.append(0, down)) + np.diag(np.sqrt(up[:-1] * down), -1)
    nodes, vectors = np.linalg.eigh(jacobi.astype(float))
    shares = vectors[0].astype(np.longdouble) ** 2
    log_nodes = np.log(nodes[shares > 0].astype(np.longdouble))
    return log_nodes, np.log(shares[shares > 0] / shares.sum() / gap(s)) - s * log_nodes
