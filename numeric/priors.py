"""Priors on g. Each is one class, and `PRIORS` holds those that users can name.

A prior is g = offset + stretch·z. Its class gives the density and the tails of z, and says how its parameter and the
model's sizes make the offset and the stretch. A subclass keeps its parent's z. The certified digits of a new density
need Lemmas 1, 3 and 5 of docs/trust/certificates.md to hold for it.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from numeric.exact import SquareRoot
from numeric.formulas import mixtures, regression
from numeric.inputs import Input
from numeric.operations import BALLS, Number, NumberLike, Operations, to_balls

Converted = TypeVar("Converted", bound=NumberLike)
Parameter = Any  # of a prior: a fraction, a float or an array, or None if it has none

SCALE = Input("r", "the scale of the prior", "scale", "1e-6", "1e6")
A = Input("a", "the hyper-g parameter", low="2", high="1000", open_ends=("2",), delicate=True)


class Sizes(NamedTuple, Generic[Number]):
    """The number of rows, of the columns that share g, and of the null model's columns."""

    n: Number
    p: Number | int
    p0: int = 1


class Prior(NamedTuple, Generic[Number]):
    """g = offset + stretch·z, in fractions, floats or arrays. z has the `law`, or is 1 if there is none."""

    law: "MixingLaw | None"
    stretch: Number | int = 1
    offset: Number | int = 0

    def g(self, z: Number) -> Number:
        is_shifted = not (isinstance(self.offset, int) and self.offset == 0)  # adding 0 to many nodes takes time
        return z * self.stretch + self.offset if is_shifted else z * self.stretch

    def map(self, convert: Callable[[Any], Converted]) -> "Prior[Converted]":
        """This prior with each of its numbers converted."""
        return Prior(self.law and self.law.map(convert), convert(self.stretch), convert(self.offset))


class Family(ABC):
    """A prior as users name it."""

    name: ClassVar[str]
    words: ClassVar[str]  # a noun phrase for g and its law, in terms of n, p and the parameter
    parameter: ClassVar[Input | None] = None
    default: ClassVar[int | None] = None  # of the parameter

    @classmethod
    @abstractmethod
    def prior(cls, ops: Operations[Number], value: Parameter, sizes: Sizes[Number]) -> Prior[Number]:
        """The prior at this value of the parameter. With `BALLS`, fractions give fractions."""


@dataclass(frozen=True)
class MixingLaw(ABC):
    """The distribution of z. Its fields are its parameters, and it is a key under which its values can be cached."""

    @abstractmethod
    def __call__(self, ops: Operations[Number], z: Number) -> Number:
        """The log density."""

    @property
    @abstractmethod
    def decay(self) -> Parameter:
        """z times the density goes as z^(−decay) at infinity."""

    @property
    @abstractmethod
    def rise(self) -> float | None:
        """z times the density goes as z^rise near 0; or None, if it vanishes as e^(−1/z) does."""

    @property
    @abstractmethod
    def rate(self) -> Parameter:
        """The size of the log derivative of the density's factor e^(−1/z) or (1+z)^(−rate), at either end."""

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        return tuple(vars(self).values())

    def map(self, convert: Callable[[Any], Any]) -> "MixingLaw":
        return type(self)(*map(convert, self.parameters))


@dataclass(frozen=True)
class InverseGamma(MixingLaw, Family):
    name, words = "inverse-gamma", "g ~ InvGamma(1/2, b)"
    parameter = Input("b", "the inverse gamma's scale", low="1e-30", high="1e30")
    decay, rise, rate = 0.5, None, 1

    def __call__(self, ops: Operations[Number], z: Number) -> Number:
        return mixtures.log_inverse_gamma(ops, z, 1)

    @classmethod
    def prior(cls, ops: Operations[Number], value: Parameter, sizes: Sizes[Number]) -> Prior[Number]:
        return inverse_gamma(value)


class ZellnerSiow(InverseGamma):
    name, words = "zellner-siow", "g ~ InvGamma(1/2, n r²/2)"
    parameter, default = SCALE, 1

    @classmethod
    def prior(cls, ops: Operations[Number], value: Parameter, sizes: Sizes[Number]) -> Prior[Number]:
        return inverse_gamma(sizes.n * square(ops, value) / 2)


@dataclass(frozen=True)
class HyperG(MixingLaw, Family):
    a: Parameter = 3

    name, words = "hyper-g", "g ~ (a−2)/2 · (1+g)^(−a/2)"
    parameter: ClassVar[Input | None] = A
    default: ClassVar[int | None] = 3
    rise = 1

    def __call__(self, ops: Operations[Number], z: Number) -> Number:
        return mixtures.log_hyper_g(ops, z, to_balls(self.a) if ops is BALLS else self.a)

    @property
    def decay(self) -> Parameter:
        return (self.a - 2) / 2

    @property
    def rate(self) -> Parameter:
        return self.a / 2

    @classmethod
    def prior(cls, ops: Operations[Number], value: Parameter, sizes: Sizes[Number]) -> Prior[Number]:
        return Prior(HyperG(value))


class HyperGOverN(HyperG):
    """Liang, Paulo, Molina, Clyde and Berger (2008)."""

    name, words = "hyper-g-n", "g ~ (a−2)/(2n) · (1+g/n)^(−a/2)"

    @classmethod
    def prior(cls, ops: Operations[Number], value: Parameter, sizes: Sizes[Number]) -> Prior[Number]:
        return _affine(HyperG(value), lambda z: regression.g_of_hyper_g_n(ops, z, sizes.n))


class Robust(HyperG):
    """Bayarri, Berger, Forte and García-Donato (2012), at the values that they recommend."""

    name, words = "robust", "g ~ √ρ/2 · (1+g)^(−3/2) above ρ − 1, for ρ = (n+1)/(p+p₀)"
    parameter = default = None

    @classmethod
    def prior(cls, ops: Operations[Number], value: Parameter, sizes: Sizes[Number]) -> Prior[Number]:
        return _affine(HyperG(3), lambda z: regression.g_of_robust(ops, z, *sizes))


class Fixed(Family):
    name, words = "fixed", "g that is fixed"
    parameter = Input("g", "the fixed g", low="0", high="1e30")

    @classmethod
    def prior(cls, ops: Operations[Number], value: Parameter, sizes: Sizes[Number]) -> Prior[Number]:
        return Prior(None, value)


@dataclass(frozen=True)
class VarianceRatio(MixingLaw):
    """The density 1/(π√ω(1+ω)) of the intrinsic priors. They depend on a contrast, so they are not in `PRIORS`."""

    decay, rise, rate = 0.5, 0.5, 1

    def __call__(self, ops: Operations[Number], z: Number) -> Number:
        return mixtures.log_variance_ratio(ops, z)


PRIORS: dict[str, type[Family]] = {
    family.name: family for family in (ZellnerSiow, HyperG, HyperGOverN, Robust, InverseGamma, Fixed)
}

_INVERSE_GAMMA = InverseGamma()


def inverse_gamma(scale: Number) -> Prior[Number]:
    """g ~ InvGamma(½, scale)."""
    return Prior(_INVERSE_GAMMA, scale)


def intrinsic(ratio: Number) -> Prior[Number]:
    """g = (1+ω)·ratio, where ratio is Wᵢ/V."""
    return Prior(VarianceRatio(), ratio, ratio)


def square(ops: Operations[Number], r: Number) -> Number:
    """r², exactly if r is a root such as √2/2."""
    return r.square if ops is BALLS and isinstance(r, SquareRoot) else r * r


def _affine(law: MixingLaw, g: Callable[[int], Number]) -> Prior[Number]:
    offset = g(0)
    return Prior(law, g(1) - offset, offset)
