"""Balls that remember an exact form, so that some cancellations and ties are exact."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Final, TypeAlias

from flint import arb, fmpq, fmpz

_Constant: TypeAlias = int | fmpq | arb
_EXACT: Final = (int, fmpq)
_MOST_ATOMS, _MOST_BITS, _FACTORED_BITS = 12, 1000, 40
_PI, _ONE = 0, 1  # atoms; any larger whole number stands for its logarithm


class Root(arb):
    """A ball that remembers its exact square, so that √2 · √8 is exactly 4."""

    square: fmpq

    def __mul__(self, other: Any) -> Any:
        if type(other) is not Root and not isinstance(other, _EXACT):
            return arb.__mul__(self, other)
        square = self.square * (other.square if type(other) is Root else other * other)
        return exact_root(square, (self < 0) != (other < 0))

    __rmul__ = __mul__

    def __neg__(self) -> Any:
        return self * -1


def exact_root(square: fmpq, negative: bool = False) -> _Constant:
    if square.p.is_square() and square.q.is_square():
        exact = fmpq(square.p.isqrt(), square.q.isqrt())
        return -exact if negative else exact
    ball = -arb(square).sqrt() if negative else arb(square).sqrt()
    if square.height_bits() < _MOST_BITS:
        ball = Root(ball)
        ball.square = square
    return ball


class Combination(arb):
    """A ball that is a rational combination of 1, π and logarithms, so that log 4 − 2 log 2 is exactly 0."""

    weights: dict[int, int | fmpq]

    def __add__(self, other: Any) -> Any:
        if type(other) is not Combination and not isinstance(other, _EXACT):
            return arb.__add__(self, other)
        weights = dict(self.weights)
        for atom, weight in other.weights.items() if type(other) is Combination else [(_ONE, other)]:
            weights[atom] = weights.get(atom, 0) + weight
        return _combination(arb.__add__(self, other), weights)

    def __mul__(self, other: Any) -> Any:
        ball = arb.__mul__(self, other)
        if not isinstance(other, _EXACT) or fmpq(other).height_bits() > _MOST_BITS:
            return ball
        return _combination(ball, {atom: weight * other for atom, weight in self.weights.items()})

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Any:
        return self * -1

    def __sub__(self, other: Any) -> Any:
        return self + -other

    def __rsub__(self, other: Any) -> Any:
        return -self + other


def _combination(ball: arb, weights: Mapping[int, int | fmpq]) -> _Constant:
    nonzero = {atom: weight for atom, weight in weights.items() if weight}
    if nonzero.keys() <= {_ONE}:
        return nonzero.get(_ONE, 0)
    if len(nonzero) > _MOST_ATOMS:
        return ball
    result = Combination(ball)
    result.weights = nonzero
    return result


def pi() -> _Constant:
    return _combination(arb.pi(), {_PI: 1})


def half_turns(x: object) -> fmpq | None:
    """x/π, if that is known to be rational."""
    return fmpq(x.weights[_PI]) if type(x) is Combination and x.weights.keys() == {_PI} else None


def exact_log(x: fmpq) -> _Constant:
    """The logarithm of a positive rational number, by its prime factors if it is short."""
    ball = arb(x).log() if abs(x - 1) * 4 > 1 else arb(x - 1).log1p()
    if x.height_bits() > _FACTORED_BITS:
        return ball
    weights = {int(p): way * n for whole, way in ((x.p, 1), (x.q, -1)) for p, n in fmpz(whole).factor()}
    return _combination(ball, weights)


def exact_exp(x: Combination) -> fmpq | None:
    """exp(x), if it is a short rational number."""
    result = fmpq(1)
    for atom, weight in x.weights.items():
        if atom in (_PI, _ONE) or fmpq(weight).q != 1 or abs(int(weight)) > 100:
            return None
        result *= fmpq(atom) ** int(weight)
    return result
