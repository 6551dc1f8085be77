"""Numbers that carry a proved error bound, and the loop that raises the precision until their digits are right."""

import math
import re
from collections.abc import Callable
from decimal import MAX_EMAX, MIN_EMIN, ROUND_HALF_EVEN, ROUND_UP, Context, Decimal
from fractions import Fraction
from typing import Any

import mpmath
from flint import arb

from bayesproof.errors import BadInput
from numeric.operations import to_balls
from numeric.precision import working_precision

GUARD_BITS = 14  # so that about one value in ten thousand is too near a rounding boundary for the first pass
SPARE_BITS = 4096  # how far past twice the digits asked for the precision may rise


class Certified(mpmath.mpf):  # type: ignore[misc]
    """An mpmath number with a `radius` about it.

    If `certified`, the truth provably lies within the radius, and `str` shows it correctly rounded to `digits`
    significant digits. Otherwise the radius is the best that is known, and the digits are not guaranteed.
    """

    radius: Any
    certified: bool
    digits: int
    _rounded: Decimal

    @classmethod
    def from_ball(cls, ball: arb | Fraction, digits: int, certified: bool) -> "Certified":
        """The midpoint and radius of a finite ball. A fraction is rounded from its exact value."""
        with working_precision(bits_for(digits)):
            enclosure = to_balls(ball) if isinstance(ball, Fraction) else ball
        middle = ball if isinstance(ball, Fraction) else _fraction(ball.mid())
        return _build(_raw(enclosure.mid()), _raw(enclosure.rad()), certified, digits, _round(middle, digits))

    def decimal_strings(self) -> tuple[str, str]:
        """The value to `digits` digits, and a radius about that decimal, which allows for its rounding."""
        middle, radius = (Fraction(*map(int, mpmath.libmp.to_rational(x._mpf_))) for x in (self, self.radius))
        return str(self), f"{_round(abs(Fraction(self._rounded) - middle) + radius, 2, ROUND_UP):g}"

    def __str__(self) -> str:
        if not self._rounded:
            return "0"
        sign, figures, _ = self._rounded.as_tuple()
        padded = figures + (0,) * (self.digits - len(figures))
        return f"{Decimal((sign, padded, self._rounded.adjusted() - self.digits + 1)):g}"

    def __format__(self, specification: str) -> str:
        """As a `Decimal` formats it, but never with more than `digits` digits. Fewer are rounded from the midpoint."""
        if re.search(r"\.\d", specification):
            middle = Fraction(*map(int, mpmath.libmp.to_rational(self._mpf_)))
            text = format(_round(middle, self.digits + 20), specification)
            if len(re.sub(r"[eE].*|\D", "", text).lstrip("0")) <= self.digits:
                return text
        return format(Decimal(str(self)), re.sub(r"\.\d+", "", specification)) if specification else str(self)

    def __repr__(self) -> str:
        return " ± ".join(self.decimal_strings()) + ("" if self.certified else " (not certified)")

    def _repr_html_(self) -> str:
        return f'<code style="overflow-wrap: anywhere">{self!r}</code>'

    def __reduce__(self) -> tuple[Any, ...]:
        return _build, (self._mpf_, self.radius._mpf_, self.certified, self.digits, self._rounded)


def certify(enclose: Callable[[], arb | Fraction], digits: int) -> Certified:
    """Call `enclose` at rising precision until its whole ball rounds to the same `digits` digits.

    `enclose` reads the working precision from `flint.ctx.prec`, and may return an exact fraction. A value that cannot
    be told from zero, or from a tie between two roundings, comes back with a true radius but not certified.

    >>> certify(lambda: arb(10**40 + 1).log() - arb(10**40).log(), 5)
    1.0000e-40 ± ...
    """
    needed = bits = bits_for(digits)
    limit = 2 * needed + SPARE_BITS
    while True:
        with working_precision(bits):
            ball = enclose()
        if isinstance(ball, Fraction) or _rounds_alike(ball, digits):
            return Certified.from_ball(ball, digits, certified=True)
        if bits == limit:
            if not ball.is_finite():
                raise BadInput(f"no finite value was found with {bits:,} bits of precision")
            return Certified.from_ball(ball, digits, certified=False)
        missing = needed - ball.rel_accuracy_bits()
        bits = min(limit, bits + missing + GUARD_BITS if 0 < missing < needed else 2 * bits)


def bits_for(digits: int) -> int:
    return math.ceil(digits * math.log2(10)) + GUARD_BITS


def _rounds_alike(ball: arb, digits: int) -> bool:
    if not ball.is_finite() or ball.rel_accuracy_bits() < 1:
        return ball.is_zero()
    mantissas, exponents = zip(ball.mid().man_exp(), ball.rad().man_exp(), strict=True)
    least = min(0, *map(int, exponents))  # whole numbers over one power of 2, since fractions are slow
    middle, radius = (int(part) << int(exponent) - least for part, exponent in zip(mantissas, exponents, strict=True))
    divide = Context(digits, ROUND_HALF_EVEN, MIN_EMIN, MAX_EMAX, traps=[]).divide
    return divide(middle - radius, 1 << -least) == divide(middle + radius, 1 << -least)


def _round(x: Fraction, digits: int, rounding: str = ROUND_HALF_EVEN) -> Decimal:
    return Context(digits, rounding, MIN_EMIN, MAX_EMAX, traps=[]).divide(x.numerator, x.denominator)


def _fraction(point: arb) -> Fraction:
    mantissa, exponent = map(int, point.man_exp())
    return Fraction(mantissa << exponent) if exponent >= 0 else Fraction(mantissa, 1 << -exponent)


def _raw(point: arb) -> Any:
    return mpmath.libmp.from_man_exp(*map(int, point.man_exp()))


def _build(middle: Any, radius: Any, certified: bool, digits: int, rounded: Decimal) -> Certified:
    number: Certified = object.__new__(Certified)  # mpf's own constructor would round to the caller's precision
    number._mpf_, number.radius = middle, mpmath.mp.make_mpf(radius)
    number.certified, number.digits, number._rounded = certified, digits, rounded
    return number
