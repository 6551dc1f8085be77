"""The warnings and notes that go with `select`'s tables."""

import math
from collections.abc import Iterator
from itertools import compress

import numpy as np

from bayesproof.files import Numbers
from bayesproof.files.cells import listed
from bayesproof.selection.anova_table import AnovaTable
from bayesproof.selection.raw_data import RawData
from bayesproof.selection.slopes import is_confounded
from bayesproof.selection.terms import FormulaTerms
from numeric.models.compare import Estimates
from numeric.subsets.regression import COLLINEAR
from numeric.subsets.summary import SubsetPosterior


def about_data(data: RawData | AnovaTable, terms: FormulaTerms) -> Iterator[str]:
    if isinstance(data, AnovaTable):
        yield (
            "The design is assumed to be balanced, which a table cannot prove. If the cells have unequal numbers "
            "of rows, these results do not hold: use the raw data."
        )
    else:
        yield from data.columns.remarks
        for name in terms.columns:
            if name in data.columns.numbers and (count := _count_of_codes(data.columns.numbers[name])):
                yield (
                    f"{name} is used as a slope, but holds {count} whole numbers that are repeated about equally. "
                    f"If they are labels, write C({name}); if they name subjects, make {name} random."
                )
    for term in terms.typed:
        if term not in terms.kept and is_confounded(term, data):
            yield (
                f"{term.name} is confounded with the residual: it has an effect for every row, so only the prior "
                "tells the two apart. It is usual to leave it out."
            )


def about_collinearity(data: RawData | AnovaTable, terms: FormulaTerms) -> Iterator[str]:
    """Covariates with a g each may be collinear, and still have a prior."""
    if isinstance(data, AnovaTable):
        return
    main = (name for term in terms.compared + terms.kept if len(term.variables) == 1 for name in term.columns)
    names = [name for name in dict.fromkeys(main) if name in data.columns.numbers]
    if 1 < len(names) < data.n:
        columns = np.column_stack([data.columns.numbers[name].centred for name in names])
        columns = (columns - columns.mean(axis=0)) / np.ptp(columns, axis=0)
        _, sizes, directions = np.linalg.svd(np.linalg.qr(columns, mode="r"))
        involved = (np.abs(directions[sizes < COLLINEAR * sizes[0]]) > 1e-6).any(axis=0)
        if involved.any():
            yield (
                f"The covariates {listed(compress(names, involved))} are collinear, so only the prior tells their "
                "effects apart. It is usual to leave one out."
            )


def about_errors(estimates: Estimates) -> Iterator[str]:
    if (short := estimates.error > estimates.target).any():
        yield (
            f"The error of {short.sum()} of the models is above the {estimates.target[short].min():g} aimed "
            "at, because float64 or the limit on Sobol points allows no less."
        )
    if unsure := int((~estimates.sure).sum()):
        yield (
            f"The error of {unsure} of the models, marked ?, may not cover the truth: huge effects meet so few "
            "residual degrees of freedom that sampling can miss part of the posterior. Fewer terms avoid this."
        )


def about_space(most_terms: int | None, terms: int, summary: SubsetPosterior | None) -> Iterator[str]:
    if most_terms is not None and most_terms < terms:
        yield f"The rows are too few for all {terms} terms, so only models with up to {most_terms} are compared."
    if summary and (error := summary.inclusion_error.max()) > summary.tolerance:
        yield (
            f"The search stopped at its limit of work, with errors of up to {error:.2g} in the inclusion "
            f"probabilities, above the {summary.tolerance:g} aimed at. Lower prior odds of inclusion make it easier."
        )


def about_cover(summary: SubsetPosterior) -> list[str]:
    """Whether the models were enumerated or searched, for the lines below the tables."""
    kept = f"the {len(summary.models):,} that are kept hold {summary.mass:.3g} of the posterior"
    if not summary.steps:
        return [f"Listing: the probabilities sum over every model; {kept}."]
    error = summary.evidence_error
    known = f"have a relative error of {error:.2g}" if math.isfinite(error) else "are only upper bounds"
    return [
        f"Search: {summary.steps:,} steps. An inclusion probability's error is three Monte Carlo standard errors.",
        f"Of the models, {kept}. That figure and the models' probabilities {known}.",
    ]


def _count_of_codes(column: Numbers) -> int:
    """The number of distinct values, if they look like the codes of a designed factor. With two, a slope is as good."""
    if (column.values % 1).any():
        return 0
    counts = np.unique(column.values, return_counts=True)[1]
    usual = np.median(counts)
    even = usual >= 2 and (np.abs(counts - usual) <= usual / 10).mean() >= 0.75 and counts.max() <= 1.1 * usual
    return len(counts) if even and len(counts) > 2 else 0
