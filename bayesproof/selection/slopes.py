"""Random slopes: which terms vary within a subject, and which of those the residual confounds."""

import math
from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np

from bayesproof.formula import ModelTerm, Variable
from bayesproof.selection.anova_table import AnovaTable
from bayesproof.selection.nesting import find_parents
from bayesproof.selection.raw_data import RawData
from bayesproof.selection.terms import FormulaTerms
from numeric.models.design import Codes, combined, representatives


def with_slopes(terms: FormulaTerms, data: RawData | AnovaTable) -> FormulaTerms:
    """The terms, and for each random factor a slope of each fixed term's part that varies within its levels."""
    slopes = tuple(term for term in dict.fromkeys(_slopes(terms, data)) if term not in terms.random)
    slopes = tuple(term for term in slopes if not is_confounded(term, data))
    return replace(terms, random=terms.random + slopes, slopes=slopes)


def is_confounded(term: ModelTerm, data: RawData | AnovaTable) -> bool:
    """Whether the term and its margins have an effect for every row, as the residual has."""
    if isinstance(data, AnovaTable):
        return not data.residual.rank and all(row <= set(term.columns) for row in data.rows)
    factors = data.factors.intersection(term.columns)
    in_each_cell = math.prod(1 + len(variable) for variable in term.variables if variable[0] not in factors)
    if in_each_cell * math.prod(len(data.columns.factors[name].levels) for name in factors) < data.n:
        return False
    return bool(np.bincount(_cells(data, factors)).max() <= in_each_cell)


def _slopes(terms: FormulaTerms, data: RawData | AnovaTable) -> Iterator[ModelTerm]:
    parents = find_parents(terms.typed, data.factors)
    fixed = terms.compared + terms.kept
    for name in sorted(terms.random_factors):
        subject = parents[name] | {name}
        variables = dict.fromkeys(variable for term in fixed for variable in term.variables)
        varying = _varying(data, subject, [v for v in variables if v[0] not in subject])
        for term in fixed:
            if within := [variable for variable in term.variables if variable in varying]:
                nests = frozenset().union(*(parents[variable[0]] for variable in within), parents[name])
                slope = ModelTerm(tuple(dict.fromkeys([*((outer,) for outer in sorted(nests)), *within, (name,)])))
                if isinstance(data, RawData) or frozenset(slope.columns) in data.rows:
                    yield slope


def _varying(data: RawData | AnovaTable, subject: frozenset[str], variables: list[Variable]) -> set[Variable]:
    """The columns that take several values in some subject."""
    if isinstance(data, AnovaTable):
        return {variable for variable in variables if subject.union(variable) in data.rows}
    subjects, columns = _cells(data, subject), data.columns
    example = representatives(subjects)[subjects]

    def varies(name: str) -> bool:
        values = columns.factors[name].codes if name in data.factors else columns.numbers[name].centred
        return bool((values != values[example]).any())

    return {variable for variable in variables if any(map(varies, variable))}


def _cells(data: RawData, factors: Collection[str]) -> Codes:
    return combined([data.columns.factors[name].codes for name in sorted(factors)], data.n)
