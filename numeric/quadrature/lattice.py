"""The lattice z = e^(jh): how fine it must be, and where it may stop."""

import math
from typing import Any, NamedTuple, Protocol

import numpy as np

from numeric.operations import Number, Operations

Exponent = Any  # a fraction, or a float that stands for itself


class LogDensity(Protocol):
    def __call__(self, ops: Operations[Number], z: Number, /) -> Number: ...

    def __hash__(self) -> int: ...


class Shape(NamedTuple):
    """The tail exponents of a positive integrand F(u), and its growth off the real line."""

    decay: Exponent  # F is z^(−decay) times an analytic function of 1/z
    rise: float | None  # F is z^rise times an analytic function of z; or None: F z^decay e^(1/z) increases with z
    growth: Exponent  # |F(u + iy)| ≤ c^(−growth) F(u − log c), where c = cos y


_HEIGHTS = np.arctan(np.geomspace(1e-3, 1e4, 400))
_LOG_COSINES = np.log(np.cos(_HEIGHTS))


def step_and_height(shape: Shape, accuracy: float) -> tuple[float, float]:
    """The longest step h whose relative error is below e^(−accuracy), and the height y that shows it."""
    steps = 2 * math.pi * _HEIGHTS / (accuracy + math.log(2) - float(shape.growth) * _LOG_COSINES)
    mantissa, exponent = math.frexp(steps.max())
    short = math.ldexp(math.floor(mantissa * 256), exponent - 8)  # few bits, so that jh is exact
    return short, float(_HEIGHTS[steps.argmax()])


def cutoff(shape: Shape, step: float, accuracy: float) -> int:
    """For a shape with no `rise`, the index below which the terms are negligible beside that at z = 1/decay."""
    s, x = float(shape.decay), float(shape.decay) + accuracy
    for _ in range(50):
        x = s + accuracy + s * math.log(x / s)
    return -math.floor(math.log(x) / step)
