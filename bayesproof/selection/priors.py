"""The named priors: which law each g has, and what each term's block is."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import product
from typing import Any

from bayesproof.files.cells import suggestion
from bayesproof.formula import Term
from bayesproof.selection.nesting import Parents, check_crossed, find_parents
from bayesproof.selection.terms import Terms
from numeric.exact import SquareRoot
from numeric.inputs import Input
from numeric.models.design import Block
from numeric.models.laws import Law
from numeric.priors import HyperG, InverseGamma

NAMES = ("rouder", "zellner-siow", "hyper-g", "fixed")

Scale = Fraction | SquareRoot

_SCALE = Input("a scale", "the prior's scale r", "scale", "1e-6", "1e6")
_A = Input("a", "the hyper-g parameter", low="2.2", high="100")
_G = Input("g", "the fixed g", low="1e-12", high="1e15")
_ROUDER_FIXED, _ROUDER_RANDOM, _ROUDER_COVARIATES = Fraction(1, 2), Fraction(1), SquareRoot("sqrt(2)/4")


@dataclass(frozen=True)
class Prior:
    """A named prior, with the scale r of every term that has a g. A scale multiplies g by r²."""

    name: str
    scales: Mapping[Term, Scale]
    a: Fraction
    g: Fraction
    n: int
    terms: Terms
    factors: frozenset[str]

    @classmethod
    def of(
        cls, name: str, terms: Terms, factors: Collection[str], n: int, scale: Any, scales: Any, a: Any, g: Any
    ) -> "Prior":
        for option, value, owner in (("a", a, "hyper-g"), ("g", g, "fixed")):
            if value is not None and name != owner:
                raise ValueError(f"{option} belongs to the prior {owner!r}, not to {name!r}")
        with_covariates = [term for term in terms.compared if not set(term.columns) <= set(factors)]
        pooled = with_covariates if name == "rouder" else []
        chosen: dict[Term, Scale] = {}
        for term in terms.with_g:
            if scale is not None and term in terms.compared:
                chosen[term] = _SCALE.read_exactly(scale)
            elif name == "rouder":
                chosen[term] = _ROUDER_RANDOM if term in terms.random else _ROUDER_FIXED
            else:
                chosen[term] = Fraction(1)
        chosen |= dict.fromkeys(pooled, _ROUDER_COVARIATES if scale is None else _SCALE.read_exactly(scale))

        given: dict[Term, Scale] = {}
        for text, value in scales.items() if isinstance(scales, Mapping) else scales:
            term, value = terms.find(text), _SCALE.read_exactly(value)
            for affected in pooled if term in pooled else [term]:
                if given.setdefault(affected, value) != value:
                    shared = "; under rouder all terms with a covariate share one g" if term in pooled else ""
                    raise ValueError(f"the term {term.name} has been given two scales{shared}")
        a, g = _A.read_exactly(3 if a is None else a), _G.read_exactly(n if g is None else g)
        return cls(name, chosen | given, a, g, n, terms, frozenset(factors))

    @property
    def law(self) -> Law | None:
        if self.name == "fixed":
            return None
        return HyperG(self.a) if self.name == "hyper-g" else InverseGamma()

    def block(self, term: Term) -> Block:
        """The term's columns and the covariance of its effects. For a kept term only the columns matter."""
        factors = self.factors.intersection(term.columns)
        covariates = (sorted(variable) for variable in term.variables if variable[0] not in factors)
        block = Block(term.name, factors, tuple(sorted({tuple(sorted(names)) for names in product(*covariates)})))
        if term not in self.scales:
            return block
        r = self.scales[term]
        square = r.square if isinstance(r, SquareRoot) else r * r
        crossed = factors.difference(self.terms.random_factors, *(self._parents[name] for name in term.columns))
        if self.name == "rouder" and term not in self.terms.slopes:
            check_crossed(term, crossed, self.terms.every)
        else:  # a nested factor's slopes have an effect for each level, so its parents need not have equally many
            crossed = frozenset(name for name in crossed if not self._parents[name])
        if term in self.terms.random:
            return replace(block, scale=square / 2, projected=False, contrasts=crossed, random=True)
        if self.name != "rouder":
            units = {"zellner-siow": Fraction(self.n, 2), "hyper-g": Fraction(1), "fixed": self.g}
            return replace(block, scale=square * units[self.name])
        block = replace(block, contrasts=crossed)
        if block.has_covariates:
            return replace(block, scale=square * self.n / 2, pooled=True)
        return replace(block, scale=square / 2, projected=False)

    @cached_property
    def _parents(self) -> Parents:
        return find_parents(self.terms.typed, self.factors)

    def stretched(self, factor: float) -> "Prior":
        """This prior with the scales of the compared terms multiplied."""
        scales = {
            term: Fraction(factor * float(r)) if term in self.terms.compared else r for term, r in self.scales.items()
        }
        return replace(self, scales=scales)

    def to_dict(self) -> dict[str, Any]:
        extra = {"hyper-g": {"a": float(self.a)}, "fixed": {"g": float(self.g)}}.get(self.name, {})
        return {"name": self.name, **extra, "scales": {term.name: float(r) for term, r in self.scales.items()}}

    def __str__(self) -> str:
        law = {
            "zellner-siow": "each term has its own g ~ InvGamma(1/2, n r²/2)",
            "hyper-g": f"each term has its own g, and g/r² has the hyper-g density with a = {float(self.a):g}",
            "fixed": f"each term has g = {float(self.g):g} r²",
            "rouder": "each term has g ~ InvGamma(1/2, r²/2), and covariates share one g",
        }[self.name]
        if self.terms.random and self.name != "rouder":
            law += ", but a random term has independent effects with g ~ InvGamma(1/2, r²/2)"
        by_scale: dict[float, list[str]] = {}
        for term, r in self.scales.items():
            by_scale.setdefault(float(r), []).append(term.name)
        parts = [f"r = {r:.4g}" + (len(by_scale) > 1) * f" for {', '.join(names)}" for r, names in by_scale.items()]
        if self.name == "rouder":
            parts += [
                f"{name} is nested in {':'.join(sorted(outer))}" for name, outer in self._parents.items() if outer
            ]
        return f"{self.name}: {law}; {'; '.join(parts)}"


def check_name(name: str) -> None:
    if name not in NAMES:
        raise ValueError(f"there is no prior {name!r}; {suggestion(str(name), NAMES)}")


def model_odds(odds: Any) -> tuple[float, float] | None:
    """The a and b of beta-binomial odds on models, or None for uniform ones."""
    if isinstance(odds, str) and odds in ("uniform", "beta-binomial"):
        return None if odds == "uniform" else (1, 1)
    try:
        a, b = map(float, odds.split(",") if isinstance(odds, str) else odds)
    except (TypeError, ValueError):
        a = b = math.nan
    if not (1e-6 <= a <= 1e6 and 1e-6 <= b <= 1e6):
        raise ValueError(
            f"odds must be 'uniform', 'beta-binomial', or a beta-binomial's a and b, from 1e-6 to 1e6, not {odds!r}"
        )
    return a, b
