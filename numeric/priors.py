"""Priors on g. Each is g = offset + stretch·z, for a variable z with one of three standard densities."""

from typing import NamedTuple

from numeric.formulas import mixtures
from numeric.operations import BALLS, Number, Operations, to_balls


class Standard(NamedTuple):
    """The distribution of z: "inverse-gamma" with scale 1, "hyper-g" with parameter a, or "variance-ratio"."""

    family: str
    a: Number = 3

    def __call__(self, ops: Operations, z: Number) -> Number:
        """The log density. Being a tuple, it is also a key under which its values can be cached."""
        if self.family == "hyper-g":
            return mixtures.log_hyper_g(ops, z, to_balls(self.a) if ops is BALLS else self.a)
        if self.family == "inverse-gamma":
            return mixtures.log_inverse_gamma(ops, z, 1)
        return mixtures.log_variance_ratio(ops, z)

    @property
    def rise(self) -> float | None:
        """z times the density goes as z^rise near 0, or vanishes faster than any power."""
        return None if self.family == "inverse-gamma" else 1 if self.family == "hyper-g" else 0.5

    @property
    def rate(self) -> Number:
        """The size of the log derivative of the density's factor e^(−1/z) or (1+z)^(−rate), at either end."""
        return self.a / 2 if self.family == "hyper-g" else 1


class Prior(NamedTuple):
    """A prior on g. Its numbers are fractions, floats or arrays."""

    standard: Standard
    stretch: Number = 1
    offset: Number = 0


_INVERSE_GAMMA, _VARIANCE_RATIO = Standard("inverse-gamma"), Standard("variance-ratio")


def inverse_gamma(scale: Number) -> Prior:
    """g ~ InvGamma(½, scale)."""
    return Prior(_INVERSE_GAMMA, scale)


def hyper_g(a: Number) -> Prior:
    """The density (a−2)/2 · (1+g)^(−a/2)."""
    return Prior(Standard("hyper-g", a))


def intrinsic(ratio: Number) -> Prior:
    """g = (1+ω)·ratio, where ω has the density 1/(π√ω(1+ω)) and ratio is Wᵢ/V."""
    return Prior(_VARIANCE_RATIO, ratio, ratio)
