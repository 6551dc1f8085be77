"""`read_data`: from a file in any of the formats to a frame."""

import csv
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from bayesproof.arguments import option
from bayesproof.errors import BadInput
from bayesproof.files import binary
from bayesproof.files.headers import below_header
from bayesproof.files.missing import without_codes
from bayesproof.files.text import read_text
from bayesproof.files.wide import stacked

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_data(
    path: str | Path,
    *,
    sheet: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    missing: Iterable[Any] | Mapping[str, Any] | str | float = (),
    wide: str | Mapping[str, Iterable[str]] | None = None,
    within: str | Iterable[str] | None = None,
    all_rows: bool = False,
) -> pd.DataFrame:
    """Read a text file (CSV, TSV), a workbook (xlsx, xls, ods), or an SPSS, Stata, SAS, R or Parquet file.

    Text stays text, so no digit is lost and no label is mistaken for a missing value; `contrast` and `select` decide
    what each column is. The index holds the rows' numbers in the file. A title above the header and empty rows are
    skipped.

    - `sheet` chooses among a workbook's tables, or an R file's data frames.
    - `decimal` ("." or ",") settles numbers such as 1,234.
    - `encoding` is that of a text file which is neither Unicode nor Windows-1252, such as "shift_jis".
    - `missing` lists the codes for a missing value: `[-999]` in every column, or `{"age": 99}` in one.
    - `wide` stacks repeated measures: "score=pre,post", or `{"score": ["pre", "post"]}`. `within` names the factors
      whose levels those columns' names give. The column `id` is added, if there is none.
    - `all_rows` takes every row as data, even one that looks like a total or a mean of others.

    >>> read_data("examples/data/PlantGrowth.csv").loc[2].to_dict()
    {'weight': '4.17', 'group': 'ctrl'}
    """
    if decimal not in (None, ".", ","):
        raise BadInput(f"decimal must be '.' or ',', not {decimal!r}")
    if within and not wide:
        factors, columns = option("--within", "within="), option("--wide", "wide=")
        raise BadInput(f"{factors} names the factors of wide columns; name those with {columns}")
    try:
        frame = _read(Path(path), sheet, encoding)
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, csv.Error) as error:
        raise BadInput(f"cannot read {path}: {error}") from None
    frame.attrs |= {"decimal": decimal, "all rows": all_rows}
    frame = without_codes(frame, missing)
    return stacked(frame, wide, within) if wide else frame


def _read(path: Path, sheet: str | None, encoding: str | None) -> pd.DataFrame:
    if path.suffix.lower() in binary.SUFFIXES:
        return binary.read_binary(path, sheet, encoding)
    content = path.read_bytes()
    if content.startswith(_WORKBOOK_SIGNATURES):
        from bayesproof.files.workbooks import read_sheet

        return below_header(read_sheet(content, sheet))
    if sheet is not None:
        raise BadInput("it is not a workbook, so it has no sheets")
    return read_text(content, encoding)
