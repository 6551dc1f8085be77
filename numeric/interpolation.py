"""A smooth function at many points, from polynomials fitted to it on short panels.

Each octave of y is cut into 32 panels, so the leading bits of a float say which panel it is in.
"""

from collections.abc import Callable

import numpy as np
from numpy.polynomial import chebyshev

from numeric.arrays import Floats

PANEL_BITS = 5
NODES = 10
PANELS = 1 << PANEL_BITS
TOLERANCE = 2e-15  # for a panel's last two Chebyshev coefficients, relative to max(1, |value|)

_POINTS = chebyshev.chebpts1(NODES)
_TO_CHEBYSHEV = np.linalg.inv(chebyshev.chebvander(_POINTS, NODES - 1))
_TO_POWERS = np.transpose([np.pad(chebyshev.cheb2poly([0] * k + [1]), (0, NODES - 1 - k)) for k in range(NODES)])
_SHIFT = 52 - PANEL_BITS


def octaves(y: Floats) -> range:
    """The k for which [2^k, 2^(k+1)) cover these points."""
    return range(np.frexp(y.min())[1] - 1, np.frexp(y.max())[1])


def fit(function: Callable[[Floats], Floats], octave: int) -> Floats:
    """Each panel's polynomial, as a column of coefficients; NaN where the fit is not good to rounding."""
    y = np.ldexp(1 + (np.arange(PANELS) + (1 + _POINTS[:, None]) / 2) / PANELS, octave)
    values = function(y.ravel()).reshape(y.shape)
    middle = values[NODES // 2]
    series = _TO_CHEBYSHEV @ (values - middle)
    coefficients = _TO_POWERS @ series
    coefficients[0] += middle
    is_good = np.abs(series[-2:]).max(axis=0) <= TOLERANCE * np.maximum(1, np.abs(values).min(axis=0))
    return np.where(is_good, coefficients, np.nan)


def evaluate(y: Floats, first_octave: int, fits: list[Floats]) -> Floats:
    """The fitted function at float64 points, from the fits of successive octaves."""
    bits = y.view(np.int64)
    panel = (bits >> _SHIFT) - (1023 + first_octave) * PANELS
    x = (bits & (1 << _SHIFT) - 1) * 2.0 ** (1 - _SHIFT) - 1
    highest, *lower = np.hstack(fits)[::-1]
    result: Floats = highest[panel]
    for coefficients in lower:
        result *= x
        result += coefficients[panel]
    return result
