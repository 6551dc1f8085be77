"""u_γ without cancellation: by the recurrence over subsets for a few blocks, and by its integral for more."""

from fractions import Fraction
from functools import cache
from itertools import combinations
from typing import Any

import numpy as np
from flint import arb, fmpq

from bayesproof.errors import BadInput
from numeric.arrays import Array, Floats, Integers
from numeric.formulas.minsun import u_integrand, u_step
from numeric.operations import BALLS, FLOAT_COLUMNS, FLOATS, Number, Operations, to_balls, to_rational
from numeric.quadrature import balls, floats
from numeric.quadrature.lattice import Shape

FLOAT_RECURRENCE, BALL_RECURRENCE = 6, 10  # the most blocks for which the recurrence is the faster way
MAX_EXACT_BITS = 200_000  # of u_γ as a fraction, whose size doubles with each block
MAX_BLOCKS = 10_000
MAX_CERTIFIED_BLOCKS = MAX_INTEGRAL_DIGITS = 1000


def require_feasible(blocks: int, digits: int | None) -> None:
    limit = MAX_CERTIFIED_BLOCKS if digits else MAX_BLOCKS
    if blocks > limit:
        raise BadInput(f"g has {blocks:,} values, and the limit is {limit:,}" + (" with digits" if digits else ""))
    if digits and digits > MAX_INTEGRAL_DIGITS and blocks > BALL_RECURRENCE:
        raise BadInput(f"digits must be at most {MAX_INTEGRAL_DIGITS:,} when g has over {BALL_RECURRENCE} values")


def estimate(g: Array) -> Array:
    if g.shape[-1] <= FLOAT_RECURRENCE:
        return _by_recurrence(FLOATS, g)
    return np.apply_along_axis(_by_integral, -1, g)


def enclose(g: Array) -> arb | Fraction:
    k = len(g)
    if not g.all():
        return Fraction()
    if k <= BALL_RECURRENCE and sum((x.numerator * x.denominator).bit_length() for x in g) << k <= MAX_EXACT_BITS:
        u = _by_recurrence(BALLS, np.array(list(map(to_rational, g)))).item()
        return Fraction(int(u.p), int(u.q))
    g_balls = to_balls(g)
    if k <= BALL_RECURRENCE:
        u_ball: arb = _by_recurrence(BALLS, g_balls).item()
        return u_ball

    def integrand(z: Array) -> Array:
        return np.array([u_integrand(BALLS, 1 / x, g_balls) for x in z])

    reach = balls.reach(to_rational(g.sum()), fmpq())
    return balls.enclose(integrand, _log_jacobian, _shape(k), fmpq(), reach, k.bit_length())


def _log_jacobian(ops: Operations[Number], z: Number) -> Number:
    """The log Jacobian of t = 1/z."""
    return -2 * ops.log(z)


def _shape(k: int) -> Shape:
    return Shape(decay=k + 1, rise=None, growth=k + 1)


def _by_recurrence(ops: Operations[Any], g: Array) -> Array:
    u = np.ones_like(g[..., :1])
    for members, without in _subsets(g.shape[-1]):
        u = u_step(ops, g[..., members], u[..., without])
    return u[..., 0]


@cache
def _subsets(k: int) -> list[tuple[Integers, Integers]]:
    """For each size, the members of each subset, and where the subset without each member stands in the size below."""
    sizes, places = [], dict[tuple[int, ...], int]({(): 0})
    for size in range(1, k + 1):
        subsets = list(combinations(range(k), size))
        without = [[places[subset[:i] + subset[i + 1 :]] for i in range(size)] for subset in subsets]
        sizes.append((np.array(subsets), np.array(without)))
        places = {subset: place for place, subset in enumerate(subsets)}
    return sizes


def _by_integral(g: Array) -> float:
    """u_γ by the trapezoid rule. The integrand is log-concave in log t, so a coarse pass finds where it matters."""

    def terms(t: Floats) -> Array:
        parts = np.array_split(t[:, None], 1 + t.size * g.size // 2**16)
        return np.vstack([part * u_integrand(FLOAT_COLUMNS, part, g) for part in parts]).ravel()

    step, stride = floats.step(_shape(g.size)), 16
    t = np.exp(np.arange(-42 // step, 7 // step) * step)  # less than 1e-17 lies below, and e^(−t) underflows above
    coarse = np.abs(terms(t[::stride]))
    matters = np.flatnonzero(coarse >= coarse.max() * 1e-19)
    return float(step * terms(t[max(0, matters[0] - 1) * stride : (matters[-1] + 1) * stride]).sum())
