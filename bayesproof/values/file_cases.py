"""A formula's inputs, from the columns of a frame."""

import difflib
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from bayesproof.errors import BadInput
from bayesproof.files.cells import MISSING, fold, listed, place, tidy
from bayesproof.files.columns import column_names, find_column
from bayesproof.files.numbers import plain_decimals
from bayesproof.values.cases import RESULT_COLUMNS, Case, as_text, limit_cases
from numeric.catalogue import CatalogueEntry
from numeric.inputs import Input

_OTHER_NAMES = {"r": ("rscale", "scale"), "n2": ("ny",), "a": ("alpha",)}  # of inputs that have defaults


@dataclass(frozen=True)
class FileCases:
    cases: list[Case]
    axes: dict[str, Any]  # the inputs that were given as values, and not as columns
    unused: list[str]  # the other columns


def read_cases(
    entry: CatalogueEntry, frame: pd.DataFrame, given: Mapping[str, Any], output: Collection[str] = ()
) -> FileCases:
    """One case for each row. An input comes from the column of its name, unless `given` names a column or values."""
    names = column_names(frame)
    if not len(frame):
        raise BadInput("there are no cases")
    limit_cases(len(frame))
    folded = set(map(fold, names))
    sources = {name: text for name, text in given.items() if isinstance(text, str) and fold(tidy(text)) in folded}
    axes = {name: value for name, value in given.items() if name not in sources}
    claimed = {_header(names, tidy(column)) for column in (*sources.values(), *output)}
    inputs = [spec.name for spec in entry.inputs]
    for name in inputs:
        header = _header(names, name)
        if header and header not in claimed and name not in sources and _is_for(header, name, inputs):
            if name in axes:
                raise BadInput(f"{name} is both a column and given a value; leave out one of them")
            sources[name] = name
    entry.parse(dict.fromkeys([*given, *inputs], ""))  # refuses unknown inputs
    used = claimed | {_header(names, tidy(column)) for column in sources.values()}
    unused = [name for name in names if name not in used]
    if "radius" in unused and "exact" in unused:
        unused = [name for name in unused if name not in RESULT_COLUMNS]

    for spec in entry.inputs:
        if spec.name not in sources and spec.name not in axes:
            _refuse_absent(spec, spec.name not in entry.defaults, names, unused)
    columns = {
        spec.name: _texts(spec, find_column(frame, sources[spec.name]), spec.name not in entry.defaults)
        for spec in entry.inputs
        if spec.name in sources
    }
    cases = [{name: texts[row] for name, texts in columns.items() if texts[row]} for row in range(len(frame))]
    return FileCases(cases, axes, unused)


def _header(names: list[str], name: str) -> str | None:
    """The column of this name, or else one that differs from it only in case."""
    return name if name in names else next((header for header in names if fold(header) == fold(name)), None)


def _is_for(header: str, name: str, inputs: list[str]) -> bool:
    """Where two inputs differ only in case, as n and N do, a header must match exactly."""
    return header == name or [fold(other) for other in inputs].count(fold(name)) == 1


def _refuse_absent(spec: Input, required: bool, names: list[str], unused: list[str]) -> None:
    """An input needs a column if it has no default, or if its default would silently replace a misnamed column."""
    if required:
        raise BadInput(
            f"no column gives {spec.name}, {spec.meaning}. The columns are {listed(names)}; "
            f"choose one with {spec.name}=COLUMN, or give a value"
        )
    for name in unused:
        if difflib.get_close_matches(fold(name), [spec.name, *_OTHER_NAMES.get(spec.name, ())], cutoff=0.8):
            raise BadInput(
                f"the column {name!r} may be the input {spec.name}; if so add {spec.name}={name}, and if not rename it"
            )


def _texts(spec: Input, column: pd.Series, required: bool) -> list[str]:
    """Each cell as exact text, or "" if it is missing."""
    if spec.is_list:
        texts = [_list_text(cell) for cell in column]
        if spec.kind != "integer" and column.attrs.get("decimal commas"):
            for position, cell in enumerate(column):
                if re.search(r"\d,\d", cell) and (cell.count(",") == 1 or " " in cell):
                    raise BadInput(f"{place(column, position)}: {cell!r} may hold a decimal comma; write 0.5 1.5")
    elif spec.kind == "choice":
        texts = ["" if pd.isna(cell) else fold(tidy(cell)).replace("two.sided", "two-sided") for cell in column]
    else:
        written = column.astype(str).str.contains(r"\d ?/ ?\d|sqrt", na=False)
        decimals, _ = plain_decimals(column.astype(object).where(~written, ""), one_scale=spec.kind == "integer")
        texts = [as_text(cell) if as_is else text for cell, as_is, text in zip(column, written, decimals, strict=True)]
    texts = ["" if text in MISSING or text == "na" else text for text in texts]
    if required and "" in texts:
        raise BadInput(f"{place(column, texts.index(''))}: {spec.name} is missing")
    return texts


def _list_text(cell: Any) -> str:
    """A list as R, Python or Julia prints it, or with commas, semicolons or spaces alone."""
    if pd.api.types.is_list_like(cell):
        return ",".join(map(as_text, cell))
    text = "" if pd.isna(cell) else re.sub(r"^(c\(|[\[(])\s*|\s*[\])]$", "", tidy(cell))
    return re.sub(r"\s*[,;]\s*" if "," in text else r"[;\s]+", ",", text)
