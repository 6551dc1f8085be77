"""Reading numbers exactly."""

import math
import re
from decimal import Decimal
from fractions import Fraction
from numbers import Rational
from typing import Any, Self

from bayesproof.errors import BadInput

MAX_DIGITS = 10_000  # of a typed number, and of its exponent's worth of zeros

_DECIMAL = r"(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]{1,9})?"
_RATIO = re.compile(rf"([-+]?{_DECIMAL})(?:\s*/\s*({_DECIMAL}))?")
_ROOT = re.compile(rf"sqrt\(([^()]+)\)(?:\s*/\s*({_DECIMAL}))?")


def exact(value: Any, name: str = "the value") -> Fraction:
    """The fraction that `value` is. Text is a decimal or a ratio, and a float is its binary value.

    >>> exact("0.1"), exact("-2/6"), exact(0.375)
    (Fraction(1, 10), Fraction(-1, 3), Fraction(3, 8))
    """
    if isinstance(value, Rational) and not isinstance(value, bool):
        return Fraction(int(value.numerator), int(value.denominator))
    try:
        if isinstance(value, str | Decimal) and (ratio := _RATIO.fullmatch(str(value).strip().replace("−", "-"))):
            return _decimal(ratio[1], name) / _decimal(ratio[2] or "1", name)
        if hasattr(value, "_mpf_") and math.isfinite(value):
            sign, mantissa, exponent, _ = value._mpf_
            if exponent < -(10**6):
                raise BadInput(f"{name} has more than a million binary places")
            return Fraction(-int(mantissa) if sign else int(mantissa)) * Fraction(2) ** int(exponent)
        if hasattr(value, "as_integer_ratio") and not isinstance(value, bool) and math.isfinite(value):
            return Fraction(*value.as_integer_ratio())
    except ZeroDivisionError:
        pass
    shown = repr(str(value)) if isinstance(value, str) else str(value)
    raise BadInput(f"{name} must be a finite number, such as 2.5, 1e-3 or 2/9, not {shown[:40]}")


def _decimal(text: str, name: str) -> Fraction:
    if len(text) > MAX_DIGITS or abs(Decimal(text).adjusted()) > MAX_DIGITS:
        raise BadInput(f"{name} has more than {MAX_DIGITS:,} digits when written out")
    return Fraction(Decimal(text))


class SquareRoot(float):
    """A float that remembers its exact square, so that the scale √2/2 is right to any number of digits.

    >>> scale = SquareRoot("sqrt(2)/2")
    >>> float(scale), scale.square
    (0.7071067811865476, Fraction(1, 2))
    """

    text: str
    square: Fraction

    def __new__(cls, text: str) -> Self:
        root = _ROOT.fullmatch(text.strip())
        radicand, divisor = (exact(root[1], text), exact(root[2] or 1, text)) if root else (Fraction(), Fraction())
        if not (divisor and 0 < radicand / divisor**2 < 10**300):
            raise BadInput(f"{text[:40]!r} is not the root of a positive number, such as sqrt(2) or sqrt(2)/2")
        self = super().__new__(cls, math.sqrt(radicand / divisor**2))
        self.text, self.square = text.strip(), radicand / divisor**2
        return self

    def __getnewargs__(self) -> tuple[Any]:
        return (self.text,)

    def __repr__(self) -> str:
        return self.text
