"""Emptying the cells that hold a code for a missing value."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from bayesproof.files.cells import NUMBER, fold, tidy
from bayesproof.files.columns import find_column


def without_codes(frame: pd.DataFrame, missing: Iterable[Any] | Mapping[str, Any] | str | float) -> pd.DataFrame:
    """Each of `missing` is a code for every column, or "column=code". A mapping gives each column its codes."""
    if isinstance(missing, Mapping):
        pairs = [(name, tidy(code)) for name, codes in missing.items() for code in _several(codes)]
    else:
        pairs = [tidy(code).rpartition("=")[::2] for code in _several(missing)]
    if not pairs:
        return frame
    named = [(find_column(frame, name).name if name else None, _meaning(code)) for name, code in pairs]
    for position, (label, column) in enumerate(frame.items()):
        codes = {code for name, code in named if name in (None, label)}
        labelled = frame.attrs.get("value labels", {}).get(label, {})
        coded = [cell for cell in column.unique() if codes & {_meaning(cell), _meaning(labelled.get(cell, cell))}]
        if coded:
            emptied: Any = column.mask(column.isin(coded), "" if column.dtype == object else None)
            frame.isetitem(position, emptied)
    return frame


def _several(codes: Any) -> Iterable[Any]:
    return codes if pd.api.types.is_list_like(codes) else [codes]


def _meaning(cell: object) -> float | str:
    """What -999, −999.0 and -999,00 have in common."""
    text = fold(tidy(cell)).replace("−", "-")
    return float(text.replace(",", ".")) if NUMBER.fullmatch(text) else text
