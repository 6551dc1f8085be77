"""Choosing among the five models of a balanced two-way layout."""

import math
from dataclasses import astuple, dataclass
from fractions import Fraction
from typing import ClassVar

import numpy as np

from numeric.arrays import Floats, normalised
from numeric.models.design import Block, Factors
from numeric.models.factorised import log_bf_factorised
from numeric.models.layouts import strata_of_table
from numeric.priors import HyperG, InverseGamma

METHODS = ("rouder", "zellner-siow", "zellner-siow-scaled", "hyper-g", "bic")
MODELS = {"null": (0, 0, 0), "a": (1, 0, 0), "b": (0, 1, 0), "a+b": (1, 1, 0), "a*b": (1, 1, 1)}
TOLERANCE = 1e-3  # a bound on the error of each log Bayes factor

_TERMS = (frozenset("a"), frozenset("b"), frozenset("ab"))
_FLAGS = np.array(list(MODELS.values()), bool)


@dataclass(frozen=True)
class TwoWayLayout:
    """Factors with `a` and `b` levels, and `per_cell` observations in each cell."""

    a: int
    b: int
    per_cell: int

    @property
    def n(self) -> int:
        return self.a * self.b * self.per_cell

    @property
    def ranks(self) -> tuple[int, int, int]:
        return self.a - 1, self.b - 1, (self.a - 1) * (self.b - 1)

    @property
    def error_dof(self) -> int:
        return self.n - self.a * self.b

    def log_bf(self, method: str, squares: Floats, sse: Floats) -> Floats:
        """A row of the models' log Bayes factors for each data set. `squares` has a row each for a, b and a:b."""
        if method == "bic":
            unexplained = (sse + ~_FLAGS @ squares).T
            log_bf: Floats = -self.n * np.log(unexplained / unexplained[:, :1]) - _FLAGS @ self.ranks * math.log(self.n)
            return log_bf / 2
        ranks, table = dict(zip(_TERMS, self.ranks, strict=True)), dict(zip(_TERMS, squares, strict=True))
        strata = strata_of_table(ranks, table, self.error_dof, sse, [self._block(method, term) for term in _TERMS])
        law = HyperG() if method == HyperG.name else InverseGamma()
        return log_bf_factorised(strata, _FLAGS, [law] * len(_TERMS), TOLERANCE)[0]

    def _block(self, method: str, term: Factors) -> Block:
        name = ":".join(sorted(term))
        if method == "rouder":  # r²/2, at r = 1/2
            return Block(name, term, scale=Fraction(1, 8), projected=False, contrasts=term)
        columns = math.prod({"a": self.a, "b": self.b}[factor] for factor in term)
        scales = {"zellner-siow": Fraction(self.n, 2), "zellner-siow-scaled": Fraction(self.n, 2 * columns)}
        return Block(name, term, scale=Fraction(1) if method == "hyper-g" else scales[method])


@dataclass(frozen=True)
class TwoWaySetting:
    """Each term of the `true_model` has Cohen's f = `effect`, so its sum of squares is σ²χ²(rank, nf²).

    Every method sees the data only through those sums, so the pattern of the effects does not matter.
    """

    layout: TwoWayLayout
    true_model: str
    effect: float

    batch_size: ClassVar[int] = 1024

    @property
    def key(self) -> tuple[object, ...]:
        return astuple(self)

    def draw(self, random: np.random.Generator, count: int) -> tuple[Floats, Floats]:
        """The sums of squares of the three terms and of the error, at σ = 1."""
        layout = self.layout
        shifts = layout.n * self.effect**2 * np.array(MODELS[self.true_model])
        squares = random.noncentral_chisquare(layout.ranks, shifts, (count, 3)).T
        return squares, random.chisquare(layout.error_dof, count)

    def outcomes(self, random: np.random.Generator, count: int) -> Floats:
        """Whether each method finds the true model the most probable, and its probability at even prior odds."""
        data, true = self.draw(random, count), list(MODELS).index(self.true_model)
        log_bf = np.array([self.layout.log_bf(method, *data) for method in METHODS])
        return np.array([log_bf.argmax(axis=-1) == true, normalised(log_bf)[..., true]])
