"""Groups from their sizes, means and standard deviations: typed, or in the rows of a file."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Any

import numpy as np
import pandas as pd

from bayesproof.contrasts.settings import decimal
from bayesproof.contrasts.weights import by_code
from bayesproof.errors import BadInput
from bayesproof.files import Columns, Factor
from bayesproof.files.cells import listed, tidy
from numeric.bayes_factors import SIZES
from numeric.contrast import Groups
from numeric.exact import exact

MAX_GROUPS = 2_000

PerGroup = Mapping[Any, Any] | pd.Series | Iterable[Any]


def limit_groups(factor: Factor) -> None:
    if len(factor.levels) > MAX_GROUPS:
        raise BadInput(
            f"{factor.name!r} has {len(factor.levels):,} levels, and the limit is {MAX_GROUPS:,}. "
            "Keep only the groups of interest; if it is a covariate, use select"
        )


def per_group(weights: PerGroup | None, **given: PerGroup) -> tuple[Factor, list[list[Any]], dict[int, Any] | None]:
    """The groups, each of the `given` lists in their order, and the weights by code."""
    every = given | ({} if weights is None else {"weights": weights})
    named = {what: values for what, values in every.items() if isinstance(values, Mapping | pd.Series)}
    for what, values in every.items():
        if isinstance(values, str) or not np.iterable(values):
            raise BadInput(f"{what} needs a number for each group, in a list or by name")
    lists = {what: list(values) for what, values in every.items() if what not in named}
    names = next(iter(named.values())).keys() if named else range(1, len(lists["sizes"]) + 1)
    factor = Factor("group", np.arange(len(names)), tuple(map(tidy, names)))
    if not factor.levels:
        raise BadInput("there are no groups")
    limit_groups(factor)
    for what, values in lists.items():
        if len(values) != len(names):
            raise BadInput(f"there are {len(names)} groups, but {what} has {len(values)} numbers")
    coded = {what: dict(enumerate(values)) for what, values in lists.items()}
    coded |= {what: by_code(factor, values, what) for what, values in named.items()}
    for what in given:
        if absent := [name for code, name in enumerate(factor.levels) if code not in coded[what]]:
            raise BadInput(f"{what} has no number for {listed(absent)}")
    return factor, [[coded[what][code] for code in range(len(names))] for what in given], coded.get("weights")


def read_summaries(
    sizes: PerGroup, means: PerGroup, sds: PerGroup, weights: PerGroup | None
) -> tuple[Factor, Groups, dict[int, Any] | None]:
    factor, lists, typed = per_group(weights, sizes=sizes, means=means, sds=sds)
    return factor, _summarised(factor, *lists), typed


def summary_rows(factor: Factor, columns: Columns, names: tuple[str, str, str]) -> Groups:
    """The groups, from the columns of sizes, means and SDs."""
    if len(columns.dropped):
        raise BadInput(f"the summary in row {columns.dropped[0]} is incomplete; for a group of one, the SD is 0")
    if len(factor.codes) > len(factor.levels):
        repeated = factor.levels[int(np.bincount(factor.codes).argmax())]
        raise BadInput(f"a table of summaries has one row for each group, but {repeated!r} has several")
    order = np.argsort(factor.codes)
    return _summarised(factor, *(list(np.array(columns.numbers[name].fractions())[order]) for name in names))


def read_size(size: Any, name: str) -> int:
    count = decimal(size, f"the size of {name!r}")
    if count % 1 or not 1 <= count <= exact(SIZES.high):
        raise BadInput(f"the size of {name!r} must be {SIZES.domain}, not {size}")
    return int(count)


def _summarised(factor: Factor, sizes: list[Any], means: list[Any], sds: list[Any]) -> Groups:
    counts, centres, spreads = [], [], []
    for name, size, mean, sd in zip(factor.levels, sizes, means, sds, strict=True):
        count = read_size(size, name)
        spread = Fraction() if count == 1 and pd.isna(sd) else decimal(sd, f"the SD of {name!r}")
        if spread < 0:
            raise BadInput(f"the SD of {name!r} is negative")
        counts.append(count)
        centres.append(decimal(mean, f"the mean of {name!r}"))
        spreads.append(spread)
    return Groups.from_summaries(counts, centres, spreads)
