"""From a CSV, TSV or workbook to a frame of text: the separator, the header and the rows' numbers."""

import csv
import io
import logging
import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
from bs4.dammit import UnicodeDammit

from bayesproof.files.cells import MISSING, NUMBER, tidy

_HEAD = 200  # rows in which the separator and the header are sought
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_DECIMAL_COMMA = re.compile(r"[-+]?\d+,\d+")
_BINARY = re.compile(r"[\x01-\x08]")

logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())  # or it prints a line of its own


def read_data(path: str | Path, *, sheet: str | None = None, decimal: str | None = None) -> pd.DataFrame:
    """Read a CSV, TSV or xlsx file as it was typed.

    Every cell stays text, so no digit is lost and no label is mistaken for a missing value; `contrast` and `select`
    decide what each column is. The index holds the rows' numbers in the file. A title above the header and empty
    rows are skipped.

    `sheet` chooses among a workbook's tables. `decimal` ("." or ",") settles numbers such as 1,234.

    >>> read_data("examples/data/PlantGrowth.csv").loc[2].to_dict()
    {'weight': '4.17', 'group': 'ctrl'}
    """
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ',', not {decimal!r}")
    try:
        content = Path(path).read_bytes()
    except OSError as error:
        raise ValueError(f"cannot read {path}: {error.strerror}") from None
    try:
        if content.startswith(_WORKBOOK_SIGNATURES):
            from bayesproof.files.workbooks import read_sheet

            frame = _below_header(read_sheet(content, sheet))
        elif sheet is not None:
            raise ValueError("it is not a workbook, so it has no sheets")
        else:
            frame = _read_text(content)
    except (ValueError, csv.Error) as error:
        raise ValueError(f"cannot read {path}: {error}") from None
    frame.attrs["decimal"] = decimal
    return frame


def _read_text(content: bytes) -> pd.DataFrame:
    text = (UnicodeDammit(content, user_encodings=["utf-8", "cp1252"]).unicode_markup or "").replace("\0", "")
    if not text.strip():
        raise ValueError("it is empty")
    start = text[:1_000_000]
    if len(_BINARY.findall(start)) > len(start) / 200:
        raise ValueError("it is not a CSV, TSV or xlsx file; save or unpack it as one")
    heads = {separator: _first_rows(start, separator) for separator in "\t;,|"}
    separator = max(heads, key=lambda separator: _regularity(heads[separator]))
    head = heads[separator]
    width = max(map(len, head))
    try:
        grid = pd.read_csv(
            io.BytesIO(text.encode()),
            sep=separator,
            names=range(width),
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except pd.errors.ParserError as error:
        raise ValueError(
            f"its rows are uneven or a quote is left open ({str(error).split(': ')[-1].strip()})"
        ) from None
    frame = _below_header(grid, [len(row) for row in head])
    sample = frame.head(_HEAD).to_numpy().flat
    frame.attrs["decimal commas"] = separator == ";" and any(map(_DECIMAL_COMMA.fullmatch, sample))
    return frame


def _first_rows(text: str, separator: str) -> list[list[str]]:
    return list(islice(csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True), _HEAD))


def _regularity(rows: Sequence[Sequence[str]]) -> int:
    """How many rows a separator splits into the same number of cells."""
    return max(Counter(len(row) for row in rows if len(row) > 1 and not row[0].startswith("#")).values(), default=0)


def _below_header(grid: pd.DataFrame, widths: Sequence[int] | None = None) -> pd.DataFrame:
    """The table in a grid of text. `widths` counts the cells that each of the first rows was written with."""
    grid.index = pd.RangeIndex(1, len(grid) + 1, name="row")
    head = [[tidy(cell) for cell in row] for row in grid.head(_HEAD).to_numpy()]
    top = _header_position(head)
    names, body = [head[top][0].removeprefix("# "), *head[top][1:]], grid.iloc[top + 1 :]

    if widths is not None:
        spilt = (body.iloc[:, widths[top] :] != "").any(axis=1)
        if spilt.any():
            raise ValueError(
                f"row {spilt.idxmax()} has more cells than the header in row {top + 1}; "
                "a value that holds the separator needs quotes"
            )
    empty = np.arange(len(body))
    for _, column in body.items():
        empty = empty[column.to_numpy()[empty] == ""]
    if len(empty) == len(body):
        raise ValueError("it has a header but no rows of data")
    named = [position for position, name in enumerate(names) if name]
    return body.iloc[:, named].set_axis([names[position] for position in named], axis=1).drop(body.index[empty])


def _header_position(head: Sequence[Sequence[str]]) -> int:
    """The first row that names the columns in use, unless it only opens a block of notes above the table."""
    filled = [position for position, row in enumerate(head) if any(row)]
    if not filled:
        raise ValueError("it is empty")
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
        raise ValueError("it has no header: the first row must name the columns")
    first = candidates[0]
    for position in candidates[1:20]:
        starts_table = not any(head[position - 1]) and position + 1 in filled and not is_words(position + 1)
        if starts_table and is_words(position) and head[position] != head[first]:
            return position
    return first
