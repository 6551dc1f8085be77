"""The kinds of array that the package passes around, and sums on the log scale."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Integers = NDArray[np.int64]
Objects = NDArray[np.object_]  # of balls, fractions, Python's integers or mpmath numbers
Array = NDArray[Any]  # of floats or of objects
Reals = float | Array

EPSILON = float(np.finfo(float).eps)


def log_sum_exp(logs: Floats, axis: Any = -1) -> Floats:
    top = logs.max(axis=axis, keepdims=True)
    result: Floats = np.log(np.exp(logs - top).sum(axis=axis)) + top.squeeze(axis)
    return result


def normalised(logs: Floats) -> Floats:
    """The probabilities that are proportional to exp(logs), along the last axis."""
    masses = np.exp(logs - logs.max(axis=-1, keepdims=True))
    probabilities: Floats = masses / masses.sum(axis=-1, keepdims=True)
    return probabilities
