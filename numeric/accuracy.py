"""How far a reported value lies from a certified one."""

import math
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal, localcontext


def error(reported: str, truth: str, scale: str, is_log: bool, digits: int) -> float:
    """|x − truth| / max(1, |truth|) for a logarithm, and |x − truth| / |truth| for anything else.

    x is `reported`, taken from its `scale` ("log", "log10" or "raw") to that of the truth. The error is infinite if
    there is no such finite x. Where the truth is 0, it is absolute.

    >>> error("2.002", "2", "log", True, 20), error("0", "-800", "raw", True, 20)
    (0.001, inf)
    """
    with localcontext(Context(digits + 10, None, MIN_EMIN, MAX_EMAX, traps=[])):
        x, exact = Decimal(reported), Decimal(truth)
        if scale == "log10":
            x *= Decimal(10).ln()
        if is_log == (scale == "raw"):
            x = x.ln() if is_log else x.exp()
        if not x.is_finite():
            return math.inf
        size = abs(exact).max(1) if is_log else abs(exact) or Decimal(1)
        return float(abs(x - exact) / size)


def correct_digits(relative_error: float, most: int) -> float:
    """−log₁₀ of an error, between 0 and `most`."""
    return min(float(most), max(0.0, -math.log10(relative_error))) if relative_error else float(most)
