"""The function `select`."""

from collections.abc import Iterable, Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from bayesproof.errors import BadInput
from bayesproof.files import Similar, find_column
from bayesproof.files.cells import tidy
from bayesproof.formula import ModelFormula, parse_formula
from bayesproof.selection.anova_table import AnovaTable
from bayesproof.selection.exploring import SubsetSpace
from bayesproof.selection.odds import UNIFORM, Odds
from bayesproof.selection.priors import ROUDER, NamedPrior, check_name
from bayesproof.selection.problem import Problem
from bayesproof.selection.raw_data import RawData
from bayesproof.selection.result import Selection
from bayesproof.selection.slopes import with_slopes
from bayesproof.selection.terms import FormulaTerms, ModelSpace, Names, as_list
from numeric.inputs import Input

_TOLERANCE = Input("tolerance", "the error to aim at", low="1e-12", high="0.1")


@np.errstate(under="ignore")
def select(
    frame: pd.DataFrame,
    formula: str,
    prior: str = ROUDER,
    *,
    shared_g: bool = False,
    random: Names | None = None,
    slopes: bool = True,
    keep: Names | None = None,
    models: ModelSpace = "marginal",
    odds: Any = None,
    search: bool = False,
    seed: int = 0,
    scale: Any = None,
    scales: Mapping[str, Any] | Iterable[tuple[str, Any]] | None = None,
    a: Any = None,
    g: Any = None,
    tolerance: Any = None,
    digits: int | None = None,
    anova: bool = False,
    similar: Similar | None = None,
) -> Selection:
    """Compare the linear models that a formula's terms make, by their Bayes factors against the null.

    Each term j is a block of columns Xⱼ, with βⱼ ~ N(0, gⱼσ²I) under "rouder", and βⱼ ~ N(0, gⱼσ²(Xⱼ'Xⱼ)⁻¹) under the
    priors of Min and Sun (2016). With V = I + Σⱼ Xⱼ Cov(βⱼ) Xⱼ'/σ² and y both taken outside X₀, the Bayes factor is
    E[|V|^(−1/2) (y'V⁻¹y / y'y)^(−(n−p₀)/2)] over the g's.

    - `prior`: "rouder", "zellner-siow", "hyper-g" (with `a`, 3 by default) or "fixed" (with `g`, n by default).
    - `shared_g`: one g for all of a model's terms, as in textbooks. The priors "hyper-g-n" and "robust" imply it.
    - `scale`: the scale r of every compared term. `scales` sets it term by term, as in `{"supp:dose": 0.25}`.
    - `random`: factors whose terms are in every model, the null too, each with independent effects and a g.
    - `slopes`: add random slopes of the terms that vary within a random factor, unless the residual confounds them.
    - `keep`: terms that are in every model with a flat prior, as the intercept is.
    - `models`: "marginal" (an interaction comes with its margins), "all", or a list such as `["a", "a + b"]`.
    - `odds`: the prior on models: "uniform", "beta-binomial", a beta-binomial's `(a, b)`, or each term's prior
      inclusion probability. The default is "uniform", or "beta-binomial" if the rows are too few for all the terms.
    - `search`: sample the models, from `seed`, even if they could be listed. Past 2³⁰ models that happens anyway.
    - `tolerance`: the error to aim at in a log Bayes factor, or in a search's inclusion probabilities.
    - `digits`: certify so many digits of the models with orthogonal blocks or one g.
    - `anova`: the frame is the ANOVA table of a balanced design, with the terms' names, `df` and `SS`.
    - `similar`: whether labels such as Ctrl and ctrl "merge" into one level or "keep" apart.

    >>> teeth = pd.read_csv("examples/data/ToothGrowth.csv")
    >>> result = select(teeth, "len ~ supp * C(dose)")
    >>> result.best.terms, round(result["dose + supp"].log_bf, 7), round(result.inclusion["supp:dose"].probability, 3)
    (('supp', 'dose', 'supp:dose'), 33.2921423, 0.728)
    """
    if not isinstance(frame, pd.DataFrame):
        raise BadInput(f"the data must be a pandas DataFrame, not {type(frame).__name__}; read_data reads a file")
    if not isinstance(formula, str):
        raise BadInput(f"the formula must be text such as 'y ~ a * b', not {formula!r}")
    if isinstance(scales, str | Real):
        raise BadInput("scales maps terms to their scales; for one scale of every term, use scale")
    check_name(prior)
    given_odds = None if odds is None else Odds.read(odds)
    if not (isinstance(seed, Integral) and seed >= 0):
        raise BadInput(f"seed must be a whole number from 0 up, not {seed!r}")
    tolerance = None if tolerance is None else _read_tolerance(tolerance)
    if digits is not None and not (isinstance(digits, Integral) and digits >= 1):
        raise BadInput(f"digits must be a positive whole number, not {digits!r}")

    parsed = parse_formula(formula, () if anova else map(tidy, frame.columns))
    kept = [parse_formula(text) for text in as_list(keep)]
    terms = FormulaTerms.of(parsed, as_list(random) if anova else _as_spelt(frame, parsed, as_list(random)), kept)
    needs = terms.needs(models)
    flags = terms.listed(models) if needs is None else None
    if search and needs is None:
        raise BadInput("a search goes over all the models, so it cannot be given a list of them")
    data: RawData | AnovaTable
    if anova:
        data = AnovaTable(frame, terms)
    elif parsed.response is None:
        raise BadInput(f"the formula {formula!r} has no response; write it like 'y ~ a * b'")
    else:
        factors = terms.random_factors.union(parsed.factors, *(part.factors for part in kept))
        data = RawData(frame, parsed.response, terms, factors, similar)

    if slopes and terms.random:
        terms = with_slopes(terms, data)
    chosen = NamedPrior.of(prior, terms, data.factors, data.n, scale, scales or (), {"a": a, "g": g}, shared_g)
    in_full, used_odds, most_terms = tolerance is not None or digits is not None, given_odds or UNIFORM, None
    if needs is not None:
        space = SubsetSpace(data, chosen, needs, given_odds, search)
        used_odds, most_terms = space.odds, space.most_terms
        if not space.is_held:
            if digits is not None:
                raise BadInput("digits cannot certify a search or so many models; list those that you need")
            summary, estimates = space.explore(tolerance, int(seed))
            problem = Problem(data, chosen, summary.models)
            return Selection(formula, problem, estimates, None, used_odds, in_full, most_terms, summary)
        flags = space.models()
    assert flags is not None
    problem = Problem(data, chosen, flags)
    estimates = problem.estimates(tolerance, log_odds=used_odds.by_size(len(terms.compared))[flags.sum(axis=1)])
    certified = None if digits is None else problem.certified(int(digits))
    if certified is not None:
        estimates = estimates.sharpened(certified)
    return Selection(formula, problem, estimates, certified, used_odds, in_full, most_terms)


def _read_tolerance(given: Any) -> float:
    try:
        return float(_TOLERANCE.read_exactly(given))
    except BadInput:
        raise BadInput(f"tolerance must be a number from 1e-12 to 0.1, not {given!r}; digits goes further") from None


def _as_spelt(frame: pd.DataFrame, formula: ModelFormula, names: list[str]) -> list[str]:
    """Columns' names as the formula spells them, since a column is found in any letter case."""
    if not names:
        return names
    spellings = {find_column(frame, name).name: name for name in formula.columns}
    return [spellings.get(find_column(frame, name).name, name) for name in names]
