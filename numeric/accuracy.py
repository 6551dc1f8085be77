"""How far a reported value lies from a certified one."""

import math
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal, localcontext


def rescaled(reported: str, scale: str, to_log: bool, digits: int) -> Decimal:
    """A number on the `scale` "log", "log10" or "raw", as a natural log or as a raw value. It may not be finite."""
    with localcontext(_context(digits)) as context:
        x = context.create_decimal(reported)
        if scale == "log10":
            x *= Decimal(10).ln()
        if to_log != (scale == "raw"):
            return x
        return x.ln() if to_log else x.exp()


def error(x: Decimal, truth: Decimal, is_log: bool) -> float:
    """|x − truth| / max(1, |truth|) for a logarithm; otherwise |x − truth| / |truth|, or |x| where the truth is 0.

    >>> error(Decimal("2.002"), Decimal(2), True), error(rescaled("0", "raw", True, 17), Decimal(-800), True)
    (0.001, inf)
    """
    if not x.is_finite():
        return math.inf
    with localcontext(_context(17)):
        size = abs(truth).max(1) if is_log else abs(truth) or Decimal(1)
        return float(abs(x - truth) / size)


def correct_digits(relative_error: float, most: int) -> float:
    """−log₁₀ of an error, between 0 and `most`."""
    return min(float(most), max(0.0, -math.log10(relative_error))) if relative_error else float(most)


def _context(digits: int) -> Context:
    return Context(digits + 10, None, MIN_EMIN, MAX_EMAX, traps=[])
