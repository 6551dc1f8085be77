"""The columns that an analysis names, as numbers or factors over the same complete rows."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bayesproof.arguments import option
from bayesproof.display import Table
from bayesproof.errors import BadInput
from bayesproof.files.cells import fold, listed, suggestion, tidy
from bayesproof.files.factors import Factor, Similar, read_factor, refuse_measurements
from bayesproof.files.numbers import Numbers, holds_numbers, read_numbers
from bayesproof.files.summary_rows import refuse_summary_rows

Kind = Literal["numbers", "factor", "either"]
SUBJECT = "id"  # the column that tells the rows of a wide file apart


@dataclass(frozen=True, eq=False)
class Columns:
    """Columns without missing values, under the names that they were asked for by."""

    numbers: dict[str, Numbers]
    factors: dict[str, Factor]
    rows: pd.Index  # the labels of the rows that were kept
    dropped: pd.Index  # and of those that had a missing value

    @property
    def remarks(self) -> list[str]:
        """What a reader of the result should know about the data."""
        codes = ((column.name, column.suspected_code) for column in self.numbers.values())
        return [
            f"{code:g} in the column {name!r} is taken as a number. If it stands for a missing value, "
            + option(f"add --missing {code:g}.", f"give read_data missing={code:g}.")
            for name, code in codes
            if code is not None
        ]

    def to_dict(self) -> dict[str, Any]:
        """How the data were read, for a result's JSON."""
        columns: dict[str, Numbers | Factor] = {**self.numbers, **self.factors}
        described = {column.name: column.description for column in columns.values()}
        return {"rows": len(self.rows), "dropped_rows": len(self.dropped), "columns": described}

    def table(self) -> Table:
        """How the data were read, for a result's display."""
        title = f"Data: {len(self.rows)} rows"
        if count := len(self.dropped):
            shown = ", ".join(map(str, self.dropped[:5])) + ", ..." * (count > 5)
            title += f", after dropping {count} with a missing value (row{'s' * (count > 1)} {shown})"
        return Table(title, ("column", "read as"), list(self.to_dict()["columns"].items()), text_columns=2)


def read_columns(frame: pd.DataFrame, kinds: Mapping[str, Kind], *, similar: Similar | None = None) -> Columns:
    """Read the named columns of any frame, and drop the rows in which one of them is missing.

    A column of kind "either" is a factor if it is categorical or holds no number at all; text among numbers is refused
    with its row. Labels such as Ctrl and ctrl are refused too, unless `similar` says to "merge" or "keep" them.
    Whether a column varies enough is for the analysis to judge.

    >>> frame = pd.DataFrame({"y": ["1000000000000.1", "NA", "1000000000000.3"], "dose": ["None", "low", "high"]})
    >>> columns = read_columns(frame, {"y": "numbers", "dose": "either"})
    >>> columns.numbers["y"].centred, columns.factors["dose"].levels, len(columns.dropped)
    (array([-0.1,  0.1]), ('high', 'None'), 1)
    """
    numbers, factors = {}, {}
    complete = np.ones(len(frame), dtype=bool)
    for name, kind in kinds.items():
        column = find_column(frame, name)
        if kind == "numbers" or (kind == "either" and holds_numbers(column)):
            advice = f"; if the column is a factor, write C({name})" if kind == "either" else ""
            numbers[name] = read_numbers(column, advice)
            present = ~np.isnan(numbers[name].values)
        else:
            factors[name] = read_factor(column, similar)
            present = factors[name].codes >= 0
            if kind == "either" and not isinstance(column.dtype, pd.CategoricalDtype):
                refuse_measurements(factors[name])
        if not present.any():
            raise BadInput(f"column {name!r} has no values")
        complete &= present
    if not complete.any():
        raise BadInput(f"every row has a missing value in one of {listed(kinds)}")
    refuse_summary_rows(frame, [column.values for column in numbers.values()], complete)
    _require_subjects(frame, factors.values(), complete)
    if complete.all():
        return Columns(numbers, factors, frame.index, frame.index[:0])
    return Columns(
        {name: column[complete] for name, column in numbers.items()},
        {name: column[complete] for name, column in factors.items()},
        frame.index[complete],
        frame.index[~complete],
    )


def _require_subjects(frame: pd.DataFrame, factors: Iterable[Factor], complete: NDArray[np.bool_]) -> None:
    """The measures that were stacked from one row of a wide file are not independent."""
    if not frame.attrs.get("stacked") or (rows := frame.index[complete]).is_unique:
        return
    subjects = pd.factorize(rows)[0]
    for factor in factors:
        codes = factor.codes[complete]
        each_its_own = len(set(zip(subjects, codes, strict=True))) == subjects.max() + 1 == len(set(codes))
        if each_its_own or fold(factor.name) == SUBJECT:
            return
    raise BadInput(
        "each row of a wide file is one subject's repeated measures; add " + option("--random id", "random='id'")
    )


def find_column(frame: pd.DataFrame, name: str) -> pd.Series:
    """The column of that name, in any letter case if only one fits. An unknown name is refused with the nearest."""
    names, wanted = column_names(frame), tidy(name)
    found = [position for position, known in enumerate(names) if known == wanted] or [
        position for position, known in enumerate(names) if fold(known) == fold(wanted)
    ]
    if not found:
        raise BadInput(f"there is no column {name!r}; {suggestion(wanted, names)}")
    if len(found) > 1:
        raise BadInput(f"{len(found)} columns are named {name!r}; rename all but one")
    label = frame.columns[found[0]]
    column: pd.Series = frame[label]
    return column


def column_names(frame: pd.DataFrame) -> list[str]:
    if not isinstance(frame, pd.DataFrame):
        raise BadInput(f"the data must be a pandas DataFrame, not {type(frame).__name__}; read_data reads a file")
    return [tidy(label) for label in frame.columns]
