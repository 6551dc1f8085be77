"""A smooth function at many points, from polynomials fitted to it on short panels."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from numeric.arrays import Floats, Integers


@dataclass(frozen=True)
class Panels:
    """Each octave of y is cut into 2^`bits` panels, so the leading bits of a float say which panel it is in."""

    bits: int
    nodes: int  # of each panel's polynomial

    @property
    def count(self) -> int:
        return 1 << self.bits

    def fit(self, function: Callable[[Floats], Floats], octave: int) -> tuple[Floats, Floats]:
        """A column of coefficients for each panel of [2^octave, 2^(octave+1)), and an estimate of its error.

        The estimate is the larger of the last two Chebyshev coefficients, relative to max(1, |value|).
        """
        points, to_chebyshev, to_powers = self._tables
        y = np.ldexp(1 + (np.arange(self.count) + points[:, None]) / self.count, octave)
        values = function(y.ravel()).reshape(y.shape)
        middle = values[self.nodes // 2]
        series = to_chebyshev @ (values - middle)
        powers = to_powers @ series
        powers[0] += middle
        return powers, np.abs(series[-2:]).max(axis=0) / np.maximum(1, np.abs(values).min(axis=0))

    def offset(self, octaves: Integers | int) -> Integers:
        """For `locate`, in a table that has so many octaves before that of y = 1."""
        return np.asarray((octaves - 1023) * self.count)

    def locate(self, y: Floats, offset: Integers) -> tuple[Integers, Floats]:
        """Each point's column in a table of fits, and its place in that panel. It overwrites y."""
        bits, shift = y.view(np.int64), 52 - self.bits
        panels = bits >> shift
        panels += offset
        bits &= (1 << shift) - 1
        return panels, bits.astype(float)

    @cached_property
    def _tables(self) -> tuple[Floats, Floats, Floats]:
        """The nodes in (0, 1), and the maps from values to a Chebyshev series, and from that to powers of the place."""
        from numpy.polynomial import Chebyshev, Polynomial, chebyshev  # slow to import, and one value needs none

        points, domain = chebyshev.chebpts1(self.nodes), (0, 2.0 ** (52 - self.bits))
        bases = [Chebyshev.basis(k, domain).convert(kind=Polynomial).coef for k in range(self.nodes)]
        to_powers = np.transpose([np.pad(powers, (0, self.nodes - len(powers))) for powers in bases])
        return (1 + points) / 2, np.linalg.inv(chebyshev.chebvander(points, self.nodes - 1)).astype(float), to_powers


def octaves(y: Floats) -> range:
    """The k for which [2^k, 2^(k+1)) cover these points."""
    return range(np.frexp(y.min())[1] - 1, np.frexp(y.max())[1])


def horner(powers: Floats, panels: Integers, places: Floats, scratch: Floats | None = None) -> Floats:
    """Each panel's polynomial at its place."""
    result: Floats = powers[-1].take(panels, mode="wrap")
    for coefficients in powers[-2::-1]:
        result *= places
        result += coefficients.take(panels, out=scratch, mode="wrap")
    return result
