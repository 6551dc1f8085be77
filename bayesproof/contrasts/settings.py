"""The hypotheses, the prior's scale and the accuracy that a user asks for."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Self

import numpy as np

from bayesproof.errors import BadInput
from numeric.bayes_factors import ALTERNATIVE, read_scale
from numeric.exact import SquareRoot, exact


@dataclass(frozen=True)
class Settings:
    null: Fraction
    alternative: str
    scale: Fraction | SquareRoot
    null_interval: tuple[float, float] | None
    level: float
    digits: int | None

    @classmethod
    def read(cls, null: Any, alternative: str, scale: Any, null_interval: Any, level: Any, digits: int | None) -> Self:
        share = float(decimal(level, "the interval's level"))
        if not 0 < share < 1:
            raise BadInput(f"the interval's level must lie between 0 and 1, as 0.95 does, not {level!r}")
        side = ALTERNATIVE.read(alternative)
        interval = None if null_interval is None else _interval(null_interval, side)
        return cls(decimal(null, "null"), side, read_scale(scale), interval, share, digits)


def _interval(given: Any, alternative: str) -> tuple[float, float]:
    """One number for ± it, or both ends, of which one may be infinite."""
    items = given.split(",") if isinstance(given, str) else list(given) if np.iterable(given) else [given]
    ends = [
        float(item) if str(item).strip().lstrip("+-").lower() == "inf" else float(decimal(item, "the null interval"))
        for item in items
    ]
    low, high = (-ends[0], ends[0]) if len(ends) == 1 else ends if len(ends) == 2 else (0, 0)
    if not high - low >= 1e-9 or any(1000 < abs(end) < math.inf for end in ends):
        raise BadInput(
            "the null interval is one positive effect size, for ± it, or a lower and an upper end, "
            f"each at most 1000 in size; not {given!r}"
        )
    if (low == -math.inf or alternative == "greater") and (high == math.inf or alternative == "less"):
        raise BadInput("the null interval leaves no effect size for the alternative")
    return low, high


def decimal(value: Any, name: str) -> Fraction:
    """A float means the decimal that it prints as, as it does in a column of data."""
    number = exact(str(value) if isinstance(value, float | np.floating) else value, name)
    if abs(number) > 10**150:
        raise BadInput(f"{name} is over 1e150; change its units")
    return number
