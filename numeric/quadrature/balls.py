"""The rule in Arb, with every error bounded. The lemmas cited are those of docs/trust/certificates.md."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import flint
import numpy as np
from flint import arb, arb_poly, fmpq

from numeric.arrays import Array
from numeric.operations import BALLS, to_balls
from numeric.precision import working_precision
from numeric.quadrature.lattice import LogDensity, Shape, cutoff, step_and_height

_RUN = 32  # lattice points are cached in runs of this many


class _Plan(NamedTuple):
    step: float
    first: int  # the lowest index, if there is no lower tail
    lower_weights: list[arb]
    upper_weights: list[arb]
    error: arb  # holds the rule's result divided by the integral


def reach(slope: fmpq, nearness: fmpq) -> fmpq:
    """The 4K of Lemma 3, from its D and N: the z or 1/z at which a tail may start."""
    return slope / 2 + 4 * nearness


_DAMPING_REACH = reach(fmpq(1), fmpq(0))  # of e^(−1/z)


def enclose(
    factor: Callable[[Array], Array],
    log_density: LogDensity,
    shape: Shape,
    lower_reach: fmpq,
    upper_reach: fmpq,
    spare_bits: int = 0,
) -> arb:
    """A ball that holds ∫ factor(z) density(z) dz, with about the working precision as its relative accuracy.

    If the shape has no `rise`, the rule allows for e^(−1/z) itself, and `upper_reach` need not. `spare_bits` allows for
    rounding in `factor`.
    """
    bits = flint.ctx.prec
    precision = 64 * math.ceil((bits * 5 // 4 + 12 + spare_bits) / 64)  # the tail weights cancel up to bits/4
    with working_precision(precision):
        z, weights, scale = rule(log_density, shape, lower_reach, upper_reach, bits)
        total: arb = (factor(z) * weights).sum() * scale
        return total


def rule(
    log_density: LogDensity, shape: Shape, lower_reach: fmpq, upper_reach: fmpq, bits: int
) -> tuple[Array, Array, arb]:
    """Nodes z, their weights, and a ball by which to multiply the weighted sum so that it holds the integral."""
    precision = flint.ctx.prec
    step, first, lower_weights, upper_weights, error = _plan(shape, bits, precision)
    if lower_weights:
        first = 1 - _tail_start(lower_reach, step) - len(lower_weights)
    else:
        upper_reach += _DAMPING_REACH
    last = _tail_start(upper_reach, step) + len(upper_weights) - 1
    return *_weighted_nodes(log_density, shape, bits, precision, first, last), step / error


@lru_cache(maxsize=128)
def _weighted_nodes(
    log_density: LogDensity, shape: Shape, bits: int, precision: int, first: int, last: int
) -> tuple[Array, Array]:
    step, _, lower_weights, upper_weights, _ = _plan(shape, bits, precision)
    runs = [_run(log_density, step, run, precision) for run in range(first // _RUN, last // _RUN + 1)]
    z, weights = np.concatenate(runs, axis=1)[:, first % _RUN :][:, : last - first + 1]
    weights[: len(lower_weights)] *= lower_weights[::-1]
    weights[-len(upper_weights) :] *= upper_weights
    return z, weights


def lattice_error(growth: arb, step: float, height: float) -> arb:
    """Lemmas 1 and 2: a ball that holds the sum over the whole lattice, divided by the integral."""
    bound = 2 * arb(height).cos() ** -growth / (2 * arb.pi() * height / step).expm1()
    return 1 + arb(0, bound.upper())


def _tail_start(reach: fmpq, step: float) -> int:
    """An index at which z ≥ `reach`."""
    return math.floor(float((arb(reach).log() / step).upper())) + 1


@lru_cache(maxsize=512)
def _run(log_density: LogDensity, step: float, run: int, precision: int) -> Array:
    """Lattice points z, and z times the density at each."""
    z = BALLS.exp(to_balls(np.arange(run * _RUN, (run + 1) * _RUN) * step))
    return np.array([z, z * BALLS.exp(log_density(BALLS, z))])


@lru_cache(maxsize=64)
def _plan(shape: Shape, bits: int, precision: int) -> _Plan:
    accuracy = bits * math.log(2) + 1
    step, height = step_and_height(shape, accuracy)
    h, s = arb(step), to_balls(shape.decay)
    upper_weights, upper_error = _extrapolation(h, s, bits)
    if shape.rise is None:
        first, lower_weights = cutoff(shape, step, accuracy + 3), list[arb]()
        peak = round(math.log(shape.decay) / step)
        x, x_peak = (h * (1 - first)).exp(), (h * peak).exp()
        ratio = (s * h - x * h.expm1()).exp()
        lower_error = (s * h * (1 - first - peak) + x_peak - x).exp() / (1 - ratio)  # Lemma 5
        assert ratio < 1 and x > x_peak and (h * first).exp() < _DAMPING_REACH
    else:
        first = 0
        lower_weights, lower_error = _extrapolation(h, to_balls(shape.rise), bits)
    error = lattice_error(to_balls(shape.growth), step, height) * (1 + arb(0, (lower_error + upper_error).upper()))
    return _Plan(step, first, lower_weights, upper_weights, error)


def _extrapolation(h: arb, s: arb, bits: int) -> tuple[list[arb], arb]:
    """Lemma 4: weights on a tail's first terms that stand for all of it, and their error relative to its first term."""
    q, q_s, target = (-h).exp(), (-h * s).exp(), arb(2) ** -(bits + 1)
    error, x, roots = 2 * arb(26).exp() / (1 - q_s), arb(1) / 2, list[arb]()
    while not (roots and error < target):
        roots.append(2 * x * q_s)
        error *= q_s * x / (1 - x)
        x *= q
    coefficients = np.array(arb_poly.from_roots(roots).coeffs()[:0:-1])
    return list(np.cumsum(coefficients)[::-1] / math.prod(1 - root for root in roots)), error
