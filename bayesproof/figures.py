"""Numbers as a report shows them."""

import math
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from fractions import Fraction


def fraction_text(number: Fraction) -> str:
    """As a user would type it: 1/3 and 1/2, but 0.35."""
    decimal = Context(prec=40).divide(number.numerator, number.denominator)
    return f"{decimal:g}" if decimal == number and (number.denominator > 9 or abs(number) > 1) else str(number)


def beside(number: Fraction, uncertainty: Fraction) -> str:
    """Rounded at the fourth digit of its uncertainty, however large its offset."""
    last = Context().divide(uncertainty.numerator, uncertainty.denominator).adjusted() - 3
    rounded = Decimal(f"{round(number / Fraction(10) ** last)}e{last}")
    return f"{rounded:f}" if -10 < last < 7 else f"{rounded:e}"


def probability_text(p: float) -> str:
    return "<1e-300" if p < 1e-300 else ">0.9999" if p > 0.9999 else f"{p:.4f}" if p >= 0.001 else f"{p:.2e}"


def exp_text(log: float) -> str:
    """exp(log) to four digits, or to as many as a float's log determines."""
    if abs(log) > 1e9:
        return f"10^{log / math.log(10):.6g}"
    return f"{Context(4, None, MIN_EMIN, MAX_EMAX).exp(Decimal(log)):g}"
