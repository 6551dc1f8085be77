"""How `select` writes its numbers."""

import math
from decimal import Context, Decimal

from bayesproof.selection.records import Model


def bayes_factor(log_bf: float | None, digits: int = 4) -> str:
    """A Bayes factor as text, from its logarithm, so that nothing overflows.

    >>> [bayes_factor(x) for x in (0, 4.394, -9.3, 2000, None)]
    ['1', '80.96', '9.142e-05', '3.881e+868', '-']
    """
    if not log_bf:
        return "-" if log_bf is None else "1"
    if -6.9 < log_bf < 9.2:
        return f"{math.exp(log_bf):#.{digits}g}".rstrip(".")
    mantissa, exponent = f"{Context(Emin=-(10**15), Emax=10**15).exp(Decimal(log_bf)):.{digits - 1}e}".split("e")
    return f"{mantissa}e{int(exponent):+03}"


def log_bf_and_error(model: Model, in_full: bool) -> tuple[str, str]:
    """A log Bayes factor and its error as text: to three decimals, or `in_full`. The error covers that rounding."""
    if not model.terms:
        return "0", "0"
    if model.value is not None:
        return model.value.decimal_strings()
    decimals = min(max(-math.floor(math.log10(model.error)), 1), 12 if in_full else 3)
    value = f"{model.log_bf:.{decimals}f}"
    error = model.error + in_full * abs(float(value) - model.log_bf)
    unit = 10.0 ** math.floor(math.log10(error))
    return value, f"{math.ceil(error / unit) * unit:.0e}"


def count(models: int) -> str:
    return f"{models:,}" if models < 10**13 else f"{Decimal(models):.2e}"


def probability(p: float) -> str:
    return f"{p:.4f}" if p >= 1e-3 or p == 0 else f"{p:.1e}"
