"""The part that each term plays (compared, random or kept), and the models to compare."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from bayesproof.errors import BadInput
from bayesproof.files.cells import suggestion
from bayesproof.formula import ModelFormula, ModelTerm, parse_formula
from numeric.arrays import Flags
from numeric.models.space import MAX_MODELS

MAX_TERMS = 1024
NULL = "(null)"

Names = str | Iterable[str]
ModelSpace = Literal["marginal", "all"] | Names


@dataclass(frozen=True)
class FormulaTerms:
    """A formula's terms by their part. Random terms are in every model, with a g; kept terms are too, in X₀."""

    compared: tuple[ModelTerm, ...]
    random: tuple[ModelTerm, ...]
    kept: tuple[ModelTerm, ...]
    random_factors: frozenset[str]
    slopes: tuple[ModelTerm, ...] = ()  # the random terms that were added to the formula's

    @classmethod
    def of(cls, formula: ModelFormula, random_factors: Iterable[str], keep: Sequence[ModelFormula]) -> "FormulaTerms":
        """The terms of a formula. A random factor or a kept term that it lacks is added."""
        factors = frozenset(random_factors)
        spelt = {term: term for term in formula.terms}
        kept = tuple(dict.fromkeys(spelt.get(term, term) for part in keep for term in part.terms))
        rest = dict.fromkeys(
            [*formula.terms, *(ModelTerm(((name,),)) for name in sorted(factors - set(formula.columns)))]
        )
        if len(rest) > MAX_TERMS:
            raise BadInput(f"the formula has {len(rest):,} terms, and the limit is {MAX_TERMS:,}")
        if both := [term.name for term in kept if factors.intersection(term.columns)]:
            raise BadInput(f"{both[0]} cannot be both random and kept; random terms are in every model anyway")
        random = tuple(term for term in rest if factors.intersection(term.columns))
        compared = tuple(term for term in rest if term not in random and term not in kept)
        if not compared:
            raise BadInput("there is nothing to compare: the formula has no term that is neither random nor kept")
        return cls(compared, random, kept, factors)

    @property
    def with_g(self) -> tuple[ModelTerm, ...]:
        return self.compared + self.random

    @property
    def every(self) -> tuple[ModelTerm, ...]:
        return self.with_g + self.kept

    @property
    def typed(self) -> tuple[ModelTerm, ...]:
        return tuple(term for term in self.every if term not in self.slopes)

    @cached_property
    def margins(self) -> Flags:
        """Whether the compared term of each column is a margin of that of each row."""
        return np.array([[b.is_margin_of(a) for b in self.compared] for a in self.compared])

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(column for term in self.every for column in term.columns))

    def find(self, text: str) -> ModelTerm:
        """The term with a g that `text` names, in any order of its parts, or as results name it."""
        named = {term.name: term for term in self.with_g}
        if text.strip() in named:
            return named[text.strip()]
        parsed = parse_formula(text).terms
        if len(parsed) != 1:
            raise BadInput(f"{text!r} is not one term; {suggestion(text, named)}")
        return self._known(parsed[0], self.with_g)

    def needs(self, space: ModelSpace) -> Flags | None:
        """The `margins` that a model must hold with each term, or None if the models are `listed`."""
        is_named = isinstance(space, str) and space in ("marginal", "all")
        return self.margins & (space == "marginal") if is_named else None

    def listed(self, space: Names) -> Flags:
        """A row of flags for each model and a column for each compared term, with the null first."""
        listed = [frozenset[ModelTerm](), *map(self.model, as_list(space))]
        if not 1 < len(distinct := dict.fromkeys(listed)) <= MAX_MODELS:
            raise BadInput(f"the list must hold from 1 to {MAX_MODELS - 1:,} models beside the null")
        return np.array([[term in model for term in self.compared] for model in distinct])

    def model(self, text: str) -> frozenset[ModelTerm]:
        """The compared terms of a model that is written as a formula, or as results name it or its one term."""
        rest, found = f"{text.strip()} + ", []
        for term in self.compared:
            if text.strip() == term.name:
                return frozenset([term])
            if rest.startswith(name := f"{model_name([term.name])} + "):
                rest = rest.removeprefix(name)
                found.append(term)
        if not rest or text.strip() == NULL:
            return frozenset(found)
        terms = (term for term in parse_formula(text).terms if term not in self.random + self.kept)
        return frozenset(self._known(term, self.compared) for term in terms)

    @staticmethod
    def _known(term: ModelTerm, known: Sequence[ModelTerm]) -> ModelTerm:
        if term not in known:
            columns = dict.fromkeys(column for other in known for column in other.columns)
            unknown = [column for column in term.columns if column not in columns]
            hint = suggestion(unknown[0], columns) if unknown else suggestion(term.name, (t.name for t in known))
            raise BadInput(f"the formula has no term {term.name!r}; {hint}")
        return known[known.index(term)]


def model_name(terms: Iterable[str]) -> str:
    return " + ".join(f"({term})" if "+" in term else term for term in terms) or NULL


def as_list(names: Names | None) -> list[str]:
    if names is None:
        return []
    return [names] if isinstance(names, str) else list(map(str, names))
