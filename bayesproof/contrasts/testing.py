"""The functions `contrast` and `contrast_from_summary`."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np
import pandas as pd

from bayesproof.arguments import texts
from bayesproof.contrasts.family import ContrastFamily
from bayesproof.contrasts.remarks import on_independence
from bayesproof.contrasts.result import Contrast
from bayesproof.contrasts.samples import Independent, Repeated, columns_of, cross
from bayesproof.contrasts.settings import Settings
from bayesproof.contrasts.summaries import PerGroup, limit_groups, read_summaries, summary_rows
from bayesproof.contrasts.weights import Weights, by_code, plan
from bayesproof.errors import BadInput
from bayesproof.files import Columns, Factor, Kind, Similar, find_column, read_columns
from bayesproof.files.cells import tidy
from bayesproof.formula import parse_formula
from numeric.contrast import pair_odds

MAX_CONTRASTS = 1000


def contrast(
    frame: pd.DataFrame,
    formula: str,
    weights: Mapping[Any, Any] | None = None,
    *,
    pairs: bool = False,
    trend: str | None = None,
    order: str | Iterable[Any] | None = None,
    by: str | None = None,
    random: str | Iterable[str] | None = None,
    keep: str | Iterable[str] | None = None,
    null: Any = 0,
    alternative: str = "two-sided",
    scale: Any = "medium",
    null_interval: Any = None,
    level: Any = 0.95,
    digits: int | None = None,
    sizes: str | None = None,
    sds: str | None = None,
    similar: Similar | None = None,
) -> Any:
    """Test θ = Σγⱼμⱼ = `null` for normal means with one variance: the t test, Bayes factors and the effect size.

    `formula` is "y ~ group", "y ~ a:b" for the cells of several factors, or "y ~ 1" for one sample. The result is a
    `Contrast`; with `pairs` or `by`, it is a `ContrastFamily` of them.

    - `weights`: γⱼ by level, as numbers or as text such as "1/3". A level that is left out has the weight 0, and still
      informs the variance. Without weights, the second of two levels is subtracted from the first.
    - `pairs`: compare all pairs of levels, with prior odds corrected for their number.
    - `trend`: "linear", "quadratic" or "cubic", over the levels' values or evenly over their `order`.
    - `by`: a factor, within each level of which the contrast is tested.
    - `random`: the column that names subjects. Each then gives one value, its own contrast.
    - `keep`: covariates or factors to adjust for, as in "age + site". Only the JZS prior is derived for them.
    - `alternative`: "two-sided", "greater" or "less".
    - `scale`: that of the JZS prior on the effect size: a number, or "medium" (√2/2), "wide" (1) or "ultrawide" (√2).
    - `null_interval`: also test a null of small effect sizes: 0.1 for ±0.1, or both ends.
    - `level`: that of the intervals. `digits`: certify the log Bayes factors of the point null to so many digits.
    - `sizes`, `sds`: if each row is a group's mean, the columns that go with it.

    >>> plants = pd.read_csv("examples/data/PlantGrowth.csv")
    >>> result = contrast(plants, "weight ~ group", weights={"trt2": 1, "trt1": -1}, digits=20)
    >>> print(result.log_bf["divergence"])
    2.0575506655365557029
    >>> sleep = pd.read_csv("examples/data/sleep.csv")
    >>> round(contrast(sleep, "extra ~ group", random="ID")["jzs"], 4)
    2.8483
    """
    settings = Settings.read(null, alternative, scale, null_interval, level, digits)
    if weights is not None and not isinstance(weights, Mapping | pd.Series):
        raise BadInput("weights go by the names of levels, as in {'a': 1, 'b': -1}")
    if (sizes is None) != (sds is None):
        raise BadInput("a table of summaries needs both its column of sizes and its column of SDs")
    if sizes is not None and (random or keep):
        raise BadInput("a random factor and kept columns need the raw data, not summaries")
    parsed = parse_formula(formula, map(tidy, getattr(frame, "columns", ())))
    if parsed.response is None or [len(term.variables) for term in parsed.terms] not in ([], [len(parsed.columns)]):
        raise BadInput(
            f"a contrast needs a formula like 'y ~ group', 'y ~ a:b' for cells, or 'y ~ 1', not {formula!r}; "
            "to adjust for a column, keep it"
        )
    subjects, outer = texts("a random factor", random or ()), texts("by", by or ())
    if len(subjects) > 1 or len(outer) > 1:
        raise BadInput("a contrast takes one random factor, and one factor to go by; select takes more")
    kept = _kept(keep)
    roles: list[tuple[str, Kind]] = [(name, "numbers") for name in (parsed.response, sizes, sds) if name is not None]
    roles += [*((name, "factor") for name in (*parsed.columns, *outer, *subjects)), *kept.items()]
    columns = _read(frame, roles, similar)

    response, rows = columns.numbers[parsed.response], len(columns.rows)
    factors = [columns.factors[name] for name in (*parsed.columns, *outer)]
    factor, cells = cross(factors[: len(parsed.columns)], rows), cross(factors, rows)
    if parsed.columns and len(factor.levels) == 1:
        raise BadInput(f"{factor.name!r} has only one level, {factor.levels[0]!r}, so there is nothing to compare")
    limit_groups(cells)
    typed = None if weights is None else by_code(factor, weights, "weights")
    dtype = find_column(frame, parsed.columns[0]).dtype if len(parsed.columns) == 1 else None
    planned = plan(factor, typed, pairs, trend, order, dtype if isinstance(dtype, pd.CategoricalDtype) else None)

    covariates = {name: columns.numbers.get(name) or columns.factors[name] for name in kept}
    remarks = columns.remarks
    sample: Independent | Repeated
    if sizes is not None and sds is not None:
        sample = Independent(cells.levels, summary_rows(cells, columns, (sizes, parsed.response, sds)), response.name)
    elif subjects:
        sample = Repeated(response, cells, factors, columns.factors[subjects[0]], covariates)
    else:
        sample = Independent.of_rows(response.exact, cells, response.name, columns_of(covariates))
        remarks = [on_independence(frame, [read.name for read in (*factors, *covariates.values())]), *remarks]
    if typed is not None and sizes is None:
        _refuse_stray_labels(factor, typed, columns)

    spread = _within_each(planned, factor, cells, factors[-1]) if outer else planned
    odds = pair_odds(len(factor.levels)) if pairs else None
    return _results(sample, spread, len(cells.levels), settings, odds, remarks, columns)


def contrast_from_summary(
    sizes: PerGroup,
    means: PerGroup,
    sds: PerGroup,
    weights: PerGroup | None = None,
    *,
    pairs: bool = False,
    trend: str | None = None,
    order: str | Iterable[Any] | None = None,
    null: Any = 0,
    alternative: str = "two-sided",
    scale: Any = "medium",
    null_interval: Any = None,
    level: Any = 0.95,
    digits: int | None = None,
) -> Any:
    """`contrast`, from each group's size, mean and standard deviation (with the divisor n − 1).

    Each of the first four arguments maps the groups' names to numbers, in any order. A plain list follows the order of
    the first argument that has names. For paired data, give the one group of differences.

    >>> result = contrast_from_summary([10, 12], [5.1, 6.4], [1.2, 1.1], weights={"before": -1, "after": 1})
    >>> round(result.t, 3)
    2.649
    """
    settings = Settings.read(null, alternative, scale, null_interval, level, digits)
    factor, groups, typed = read_summaries(sizes, means, sds, weights)
    planned = plan(factor, typed, pairs, trend, order)
    odds = pair_odds(len(factor.levels)) if pairs else None
    return _results(Independent(factor.levels, groups, "the response"), planned, len(factor.levels), settings, odds)


def _results(
    sample: Independent | Repeated,
    planned: Mapping[str, Weights],
    cells: int,
    settings: Settings,
    odds: float | None,
    remarks: Sequence[str] = (),
    columns: Columns | None = None,
) -> Contrast | ContrastFamily:
    if len(planned) > MAX_CONTRASTS or len(planned) * cells > 50 * MAX_CONTRASTS:
        raise BadInput(
            f"that is {len(planned):,} contrasts of {cells:,} groups; the limits are {MAX_CONTRASTS:,} contrasts, "
            f"and {50 * MAX_CONTRASTS:,} weights in all"
        )
    results = {}
    for name, weights in planned.items():
        try:
            fit = sample.fit(tuple(weights.get(code, Fraction()) for code in range(cells)))
            results[name] = Contrast.of(fit, settings, remarks, columns)
        except BadInput as error:
            raise BadInput(f"for {name!r}: {error}" if name else str(error)) from None
    return results[""] if "" in results else ContrastFamily(results, odds)


def _kept(keep: str | Iterable[str] | None) -> dict[str, Kind]:
    kinds: dict[str, Kind] = {}
    for parsed in map(parse_formula, texts("a kept term", keep or ())):
        if parsed.response or any(len(term.variables) > 1 for term in parsed.terms):
            raise BadInput("a contrast keeps single columns, as in 'age + C(site)'; compute a product as a column")
        kinds |= {name: "factor" if name in parsed.factors else "either" for name in parsed.columns}
    return kinds


def _read(frame: pd.DataFrame, roles: Sequence[tuple[str, Kind]], similar: Similar | None) -> Columns:
    labels = [find_column(frame, name).name for name, _ in roles]
    if twice := [label for label in labels if labels.count(label) > 1]:
        raise BadInput(f"the column {tidy(twice[0])!r} is given two roles; it can have only one")
    return read_columns(frame, dict(roles), similar=similar)


def _within_each(planned: Mapping[str, Weights], factor: Factor, cells: Factor, outer: Factor) -> dict[str, Weights]:
    """Each contrast in each level of the `outer` factor, as weights on the cells of both."""
    rows = np.unique(cells.codes, return_index=True)[1]
    cell_of = {(factor.codes[row], outer.codes[row]): cell for cell, row in enumerate(rows)}
    spread = {}
    for place, level in enumerate(outer.levels):
        where = f"{outer.name} = {level}"
        for name, weights in planned.items():
            if absent := [code for code, weight in weights.items() if weight and (code, place) not in cell_of]:
                raise BadInput(f"no row has the level {factor.levels[absent[0]]!r} where {where}")
            moved = {cell_of[code, place]: weight for code, weight in weights.items() if weight}
            spread[f"{name}, {where}" if name else where] = moved
    return spread


def _refuse_stray_labels(factor: Factor, weights: Mapping[int, Any], columns: Columns) -> None:
    """Refuse a level with one row and no weight: a misspelt label would take its row out of a group in silence."""
    for code, size in enumerate(np.bincount(factor.codes)):
        if size == 1 and code not in weights:
            label, row = factor.levels[code], columns.rows[int(np.argmax(factor.codes == code))]
            raise BadInput(
                f"the level {label!r} of {factor.name!r} occurs only in row {row} and has no weight. "
                "Mend it if it is misspelt, or give it the weight 0"
            )
