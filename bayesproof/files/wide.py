"""From a wide file, with a column for each repeated measure, to a row for each."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from bayesproof.arguments import option, texts
from bayesproof.errors import BadInput
from bayesproof.files.cells import fold, listed
from bayesproof.files.columns import SUBJECT, column_names, find_column
from bayesproof.files.numbers import read_numbers
from bayesproof.files.summary_rows import refuse_summary_rows


def stacked(
    frame: pd.DataFrame, wide: str | Mapping[str, Iterable[str]], within: str | Iterable[str] | None
) -> pd.DataFrame:
    """The columns that `wide` names, one below the other. Each row keeps its number in the file."""
    response, measures = _measures(frame, wide)
    factors = [name.strip() for text in texts("within", within or "condition") for name in text.split(",")]
    levels = _levels(measures, factors)
    others = frame.drop(columns=measures)
    names = [fold(name) for name in (*column_names(others), response, *factors)]
    if taken := [name for name in (response, *factors) if names.count(fold(name)) > 1 or not name]:
        raise BadInput(f"the stacked columns need new names of their own, and {taken[0]!r} is not one")
    if SUBJECT not in names:
        others[SUBJECT] = pd.Categorical(frame.index)

    numbers = []
    for name in measures:
        with suppress(ValueError):  # stray text is refused if the stacked column is used
            numbers.append(read_numbers(frame[name]).values)
    refuse_summary_rows(frame, numbers, np.ones(len(frame), bool))

    labelled = frame.attrs.get("value labels", {})
    values = {
        name: frame[name].astype(object).map(labelled[name]) if name in labelled else frame[name] for name in measures
    }
    parts = [
        others.assign(**dict(zip(factors, levels[name], strict=True)), **{response: values[name]}) for name in measures
    ]
    long = pd.concat(parts).sort_index(kind="stable").astype(dict.fromkeys(factors, object))
    for position, name in enumerate(factors):
        long[name] = pd.Categorical(
            long[name], list(dict.fromkeys(level[position] for level in levels.values())), ordered=True
        )
    long.attrs = frame.attrs | {"stacked": True, "all rows": True}
    return long


def _measures(frame: pd.DataFrame, wide: str | Mapping[str, Iterable[str]]) -> tuple[str, list[str]]:
    """The name of the stacked column, and the columns that go into it."""
    if isinstance(wide, str) and "=" in wide:
        response, _, listing = wide.partition("=")
        items = listing.split(",")
    elif isinstance(wide, Mapping) and len(wide) == 1:
        [(response, given)] = wide.items()
        items = texts("a wide column", given)
    else:
        raise BadInput(
            f"{option('--wide', 'wide=')} names the response and its columns: score=pre,post or y=first..last"
        )
    names, measures = list(frame.columns), list[str]()
    for item in items:
        ends = [item] if item.strip() in names else item.split("..", 1)
        places = [names.index(str(find_column(frame, end).name)) for end in ends]
        measures += names[min(places) : max(places) + 1]
    if len(set(measures)) < max(2, len(measures)):
        raise BadInput(f"a wide file needs two or more different columns to stack, not {listed(measures)}")
    return response.strip(), measures


def _levels(measures: Sequence[str], factors: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """Each column's level of each factor: the parts of its name, less any that all the names share.

    >>> _levels(["rt_a1_left", "rt_a2_right"], ["a", "side"])
    {'rt_a1_left': ('a1', 'left'), 'rt_a2_right': ('a2', 'right')}
    """
    if len(factors) == 1:
        return {name: (name,) for name in measures}
    for separator in (r"_", r"[\s:]+", r"\.", r"[\W_]+", r"(?<=\d)(?=\D)"):
        parts = [re.split(separator, name) for name in measures]
        if len(set(map(len, parts))) == 1:
            varying = [levels for levels in zip(*parts, strict=True) if len(set(levels)) > 1]
            if len(varying) == len(factors):
                return dict(zip(measures, zip(*varying, strict=True), strict=True))
    raise BadInput(
        f"the names {listed(measures)} do not each give a level of {listed(factors)}; "
        "join the levels by underscores, as in a1_b2"
    )
