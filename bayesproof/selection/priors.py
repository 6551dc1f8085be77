"""The named priors: which law each g has, and what each term's block is."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import product
from typing import Any, ClassVar

from bayesproof.errors import BadInput
from bayesproof.files.cells import suggestion
from bayesproof.formula import ModelTerm
from bayesproof.selection.nesting import Parents, check_crossed, find_parents
from bayesproof.selection.terms import FormulaTerms
from numeric import priors
from numeric.exact import SquareRoot
from numeric.inputs import Input
from numeric.models.design import Block
from numeric.operations import BALLS
from numeric.priors import Family, Fixed, HyperG, HyperGOverN, MixingLaw, Robust, Sizes, ZellnerSiow
from numeric.subsets.shared_g import SharedG

ROUDER = "rouder"  # its g's are Zellner–Siow's, with other scales and other covariances
FAMILIES: dict[str, type[Family]] = {ROUDER: ZellnerSiow} | {
    family.name: family for family in (ZellnerSiow, HyperG, Fixed, HyperGOverN, Robust)
}
_ALWAYS_SHARED = (HyperGOverN, Robust)  # they are defined for a whole model

Scale = Fraction | SquareRoot

_SCALE = Input("a scale", "the prior's scale r", "scale", "1e-6", "1e6")
_PARAMETERS = {
    "a": Input("a", "the hyper-g parameter", low="2.2", high="100"),
    "g": Input("g", "the fixed g", low="1e-12", high="1e15"),
}
_ROUDER_FIXED, _ROUDER_RANDOM, _ROUDER_COVARIATES = Fraction(1, 2), Fraction(1), SquareRoot("sqrt(2)/4")


@dataclass(frozen=True)
class NamedPrior:
    """A named prior, with the scale r of every term that has a g. A scale multiplies g by r²."""

    name: str
    scales: Mapping[ModelTerm, Scale]
    parameters: Mapping[str, Fraction]  # its a or its g, if it has one
    n: int
    terms: FormulaTerms
    factors: frozenset[str]
    shared: bool = False  # whether all of a model's terms share one g and one projection outside X₀

    TEXTBOOK: ClassVar[str] = ", ".join(name for name in FAMILIES if name != ROUDER)

    @classmethod
    def of(
        cls,
        name: str,
        terms: FormulaTerms,
        factors: Collection[str],
        n: int,
        scale: Any,
        scales: Any,
        options: Mapping[str, Any],
        shared: bool = False,
    ) -> "NamedPrior":
        """The prior from a user's options, which hold a and g as they were given, or None."""
        parameters = {}
        for option, value in options.items():
            owners = [
                other for other, family in FAMILIES.items() if family.parameter and family.parameter.name == option
            ]
            if name in owners:
                parameters[option] = _PARAMETERS[option].read_exactly(
                    FAMILIES[name].default or n if value is None else value
                )
            elif value is not None:
                raise BadInput(f"{option} belongs to the prior {' or '.join(map(repr, owners))}, not to {name!r}")
        with_covariates = [term for term in terms.compared if not set(term.columns) <= set(factors)]
        shared = shared or FAMILIES[name] in _ALWAYS_SHARED
        if shared and terms.random:
            raise BadInput(
                "one g for a model leaves no room for random terms, which have their own; keep those terms instead, "
                "or give each term its g"
            )
        if shared and name == ROUDER:
            if terms.kept or len(with_covariates) < len(terms.compared):
                raise BadInput(f"under {name} only covariates share a g. For one g, name a prior: {cls.TEXTBOOK}")
            shared = False
        pooled = with_covariates if name == ROUDER else terms.compared if shared else ()
        chosen: dict[ModelTerm, Scale] = {}
        for term in terms.with_g:
            if scale is not None and term in terms.compared:
                chosen[term] = _SCALE.read_exactly(scale)
            elif name == ROUDER:
                chosen[term] = _ROUDER_RANDOM if term in terms.random else _ROUDER_FIXED
            else:
                chosen[term] = Fraction(1)
        if name == ROUDER and scale is None:
            chosen |= dict.fromkeys(pooled, _ROUDER_COVARIATES)

        given: dict[ModelTerm, Scale] = {}
        for text, value in scales.items() if isinstance(scales, Mapping) else scales:
            term, value = terms.find(text), _SCALE.read_exactly(value)
            for affected in pooled if term in pooled else [term]:
                if given.setdefault(affected, value) != value:
                    sharing = "all terms" if shared else f"under {ROUDER} all terms with a covariate"
                    reason = f"; {sharing} share one g" if term in pooled else ""
                    raise BadInput(f"the term {term.name} has been given two scales{reason}")
        return cls(name, chosen | given, parameters, n, terms, frozenset(factors), shared)

    @property
    def law(self) -> MixingLaw | None:
        return self._unscaled(1, 1).law

    @cached_property
    def has_one_g(self) -> bool:
        """Whether a model's Bayes factor depends on its R² and its rank alone."""
        return self.shared or (not self.terms.kept and all(self.block(term).pooled for term in self.terms.with_g))

    @cached_property
    def has_own_g(self) -> bool:
        """Whether every term has a g of its own, and none is random."""
        return not any(block.pooled or block.random for block in map(self.block, self.terms.with_g))

    def one_g(self, dof: int) -> SharedG:
        """The prior on the shared g, in floats, for ν = n − p₀ degrees of freedom."""
        scale = float(_square(self.scales[self.terms.compared[0]]))
        return SharedG(FAMILIES[self.name], float(self._value), self.n, dof, scale)

    def exact_g(self, rank: int, dof: int) -> priors.Prior[Fraction]:
        """The prior on the shared g, in fractions, for a model of this rank."""
        law, stretch, offset = self._unscaled(rank, self.n - dof)
        square = _square(self.scales[self.terms.compared[0]])
        return priors.Prior(law, stretch * square, offset * square)

    @property
    def _value(self) -> Fraction:
        return next(iter(self.parameters.values()), Fraction(1))

    def _unscaled(self, rank: int, null_rank: int) -> priors.Prior[Fraction]:
        return FAMILIES[self.name].prior(BALLS, self._value, Sizes(Fraction(self.n), rank, null_rank))

    def block(self, term: ModelTerm) -> Block:
        """The term's columns and the covariance of its effects. For a kept term only the columns matter."""
        factors = self.factors.intersection(term.columns)
        covariates = (sorted(variable) for variable in term.variables if variable[0] not in factors)
        block = Block(term.name, factors, tuple(sorted({tuple(sorted(names)) for names in product(*covariates)})))
        if term not in self.scales:
            return block
        square = _square(self.scales[term])
        crossed = factors.difference(self.terms.random_factors, *(self._parents[name] for name in term.columns))
        if (self.name == ROUDER or self.shared) and term not in self.terms.slopes:
            check_crossed(term, crossed, self.terms.every)
        else:  # a nested factor's slopes have an effect for each level, so its parents need not have equally many
            crossed = frozenset(name for name in crossed if not self._parents[name])
        if term in self.terms.random:
            return replace(block, scale=square / 2, projected=False, contrasts=crossed, random=True)
        if self.name != ROUDER:
            block = replace(block, scale=square * self._unscaled(1, 1).stretch)
            return replace(block, contrasts=crossed, pooled=True) if self.shared else block
        block = replace(block, contrasts=crossed)
        if block.has_covariates:
            return replace(block, scale=square * self.n / 2, pooled=True)
        return replace(block, scale=square / 2, projected=False)

    @cached_property
    def _parents(self) -> Parents:
        return find_parents(self.terms.typed, self.factors)

    def stretched(self, factor: float) -> "NamedPrior":
        """This prior with the scales of the compared terms multiplied."""
        scales = {
            term: Fraction(factor * float(r)) if term in self.terms.compared else r for term, r in self.scales.items()
        }
        return replace(self, scales=scales)

    def to_dict(self) -> dict[str, Any]:
        parameters = {name: float(value) for name, value in self.parameters.items()}
        scales = {term.name: float(r) for term, r in self.scales.items()}
        return {"name": self.name, **parameters, "scales": scales, "shared_g": self.has_one_g}

    def __str__(self) -> str:
        family = FAMILIES[self.name]
        law = "each term has g ~ InvGamma(1/2, r²/2), and covariates share one g"
        if self.name != ROUDER:
            law = f"{'each model has one' if self.shared else 'each term has its own'} {family.words}"
            law += "".join(f", with {name} = {float(value):g}" for name, value in self.parameters.items())
            law += ", multiplied by r²" * (family is not ZellnerSiow and set(self.scales.values()) != {1})
        if self.terms.random and self.name != ROUDER:
            law += ", but a random term has independent effects with g ~ InvGamma(1/2, r²/2)"
        by_scale: dict[float, list[str]] = {}
        for term, r in self.scales.items():
            by_scale.setdefault(float(r), []).append(term.name)
        parts = [f"r = {r:.4g}" + (len(by_scale) > 1) * f" for {', '.join(names)}" for r, names in by_scale.items()]
        if self.name == ROUDER or self.shared:
            parts += [
                f"{name} is nested in {':'.join(sorted(outer))}" for name, outer in self._parents.items() if outer
            ]
        return f"{self.name}: {law}; {'; '.join(parts)}"


def check_name(name: str) -> None:
    if name not in tuple(FAMILIES):
        raise BadInput(f"there is no prior {name!r}; {suggestion(str(name), FAMILIES)}")


def _square(r: Scale) -> Fraction:
    return r.square if isinstance(r, SquareRoot) else r * r
