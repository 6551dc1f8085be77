"""The prior on models. A model's odds depend on its number of terms alone."""

import math
from typing import Any, NamedTuple

import numpy as np
from scipy.special import betaln

from bayesproof.errors import BadInput
from numeric.arrays import Floats
from numeric.exact import exact


class Odds(NamedTuple):
    """Each term is in the model with one probability, which is the one number given, or is Beta(a, b)."""

    numbers: tuple[float, ...]

    @classmethod
    def read(cls, odds: Any) -> "Odds":
        if isinstance(odds, str) and odds in _NAMED:
            return _NAMED[odds]
        try:
            parts = odds.split(",") if isinstance(odds, str) else odds if np.ndim(odds) else [odds]
            numbers = tuple(float(exact(part)) for part in parts)
        except (TypeError, ValueError, OverflowError):
            numbers = ()
        highest = 1 - 1e-6 if len(numbers) == 1 else 1e6
        if not (len(numbers) in (1, 2) and all(1e-6 <= number <= highest for number in numbers)):
            raise BadInput(
                "odds must be 'uniform', 'beta-binomial', a term's prior inclusion probability from 1e-6 to 0.999999, "
                f"or a beta-binomial's a and b, from 1e-6 to 1e6, not {odds!r}"
            )
        return cls(numbers)

    def by_size(self, terms: int) -> Floats:
        """The log odds of a model with 0, 1, ... of the terms."""
        sizes = np.arange(terms + 1.0)
        if len(self.numbers) == 1:
            return sizes * math.log(self.numbers[0] / (1 - self.numbers[0]))
        return np.asarray(betaln(self.numbers[0] + sizes, self.numbers[1] + terms - sizes))

    def __str__(self) -> str:
        if self == UNIFORM:
            return "uniform"
        return ("binomial({:g})" if len(self.numbers) == 1 else "beta-binomial({:g}, {:g})").format(*self.numbers)


UNIFORM, BETA_BINOMIAL = Odds((0.5,)), Odds((1, 1))
_NAMED = {"uniform": UNIFORM, "beta-binomial": BETA_BINOMIAL}
