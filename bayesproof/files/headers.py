"""The table in a grid of cells: its header, and the rows below that."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from bayesproof.errors import BadInput
from bayesproof.files.anova import is_anova_header
from bayesproof.files.cells import MISSING, NUMBER, tidy

HEAD = 200  # rows in which the separator and the header are sought


def below_header(grid: pd.DataFrame, widths: Sequence[int] | None = None, separator: str = "") -> pd.DataFrame:
    """The table in a grid. In a text file, `widths` counts the cells that each of the first rows was written with."""
    grid.index = pd.RangeIndex(1, len(grid) + 1, name="row")
    head = [[tidy(cell) for cell in row] for row in grid.head(HEAD).to_numpy()]
    anova = next((position for position, row in enumerate(head) if is_anova_header(row)), None)
    top = _header_position(head) if anova is None else anova
    names, body = [head[top][0].removeprefix("# "), *head[top][1:]], grid.iloc[top + 1 :]

    empty = np.arange(len(body))
    for _, column in body.items():
        empty = empty[column.to_numpy()[empty] == ""]
    if len(empty) == len(body):
        raise BadInput("it has a header but no rows of data")
    body = body.drop(body.index[empty])
    if widths is not None:
        width = widths[top]
        if _has_row_names(body, width, separator):
            names, width = ["", *names[:-1]], width + 1
        _refuse_uneven_rows(body, width, separator, top + 1)
    if anova is not None:  # R, pandas and jamovi leave the column of terms unnamed
        worded = (any(map(str.isalpha, "".join(map(tidy, column)))) for _, column in body.items())
        names = [name or "term" * has_words for name, has_words in zip(names, worded, strict=True)]
    named = [position for position, name in enumerate(names) if name]
    return body.iloc[:, named].set_axis([names[position] for position in named], axis=1)


def _has_row_names(body: pd.DataFrame, width: int, separator: str) -> bool:
    """Whether the header has no cell above the first column, as R's `write.table` leaves it."""
    if body.shape[1] <= width or (body.iloc[:, width] == "").mean() > 0.5 or not body.iloc[:, 0].is_unique:
        return False
    names = body.iloc[:, 0].tolist()
    if not all(map(str.isdecimal, names)):
        return not any(map(NUMBER.fullmatch, names))
    # Between commas, whole numbers could also be the first halves of decimals.
    return separator != "," or bool((np.diff([int(name) for name in names]) == 1).all())


def _refuse_uneven_rows(body: pd.DataFrame, width: int, separator: str, header: int) -> None:
    if (spilt := (body.iloc[:, width:] != "").any(axis=1)).any():
        raise BadInput(
            f"row {spilt.idxmax()} has more cells than the header in row {header}; "
            f"a value that holds {'a space' if separator == ' ' else 'the separator'} needs quotes"
        )
    if separator == " " and (short := body.iloc[:, width - 1] == "").any():
        raise BadInput(
            f"row {short.idxmax()} has fewer cells than the header in row {header}; "
            "between spaces, a missing value must be written NA, and a name that holds a space needs quotes"
        )


def _header_position(head: Sequence[Sequence[str]]) -> int:
    """The first row that names the columns in use, unless it only opens a block of notes above the table."""
    filled = [position for position, row in enumerate(head) if any(row)]
    if not filled:
        raise BadInput("it is empty")
    body = [head[position] for position in filled[len(filled) // 2 :]]
    used = [index for index, cells in enumerate(zip(*body, strict=True)) if 2 * sum(map(bool, cells)) > len(cells)]

    def names_columns(position: int) -> bool:
        row = head[position]
        if row[0].startswith("#") and (position + 1 not in filled or is_words(position + 1)):
            return False  # a comment, unless the data follow it
        names = [row[index] for index in used if row[index]]
        # One column may go unnamed, as the row names that R and pandas write do.
        enough = len(names) >= max(len(used) - 1, min(len(used), 2))
        return enough and not all(map(NUMBER.fullmatch, names))

    def is_words(position: int) -> bool:
        cells = filter(None, head[position])
        return head[position][0].startswith("#") or not any(cell in MISSING or NUMBER.fullmatch(cell) for cell in cells)

    candidates = list(filter(names_columns, filled))
    if not candidates:
        raise BadInput("it has no header: the first row must name the columns")
    first = candidates[0]
    for position in candidates[1:20]:
        starts_table = not any(head[position - 1]) and position + 1 in filled and not is_words(position + 1)
        if starts_table and is_words(position) and head[position] != head[first]:
            return position
    return first
