"""One sheet of a workbook as a grid of text."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator

import pandas as pd
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from bayesproof.files.cells import UNCALCULATED, listed, suggestion

_FORMULA_OR_ERROR = re.compile(rb'[<:]f[ >/]| t="e"')


def read_sheet(content: bytes, name: str | None) -> pd.DataFrame:
    """The cells of the named sheet, or of the only sheet that holds a table, from A1 on."""
    try:
        sheet = _choose_sheet(CalamineWorkbook.from_filelike(io.BytesIO(content)), name)
    except CalamineError as error:
        raise ValueError(f"it is not a readable workbook ({error})") from None
    rows = [
        [repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell).strip() for cell in row]
        for row in sheet.to_python(skip_empty_area=False)
    ]
    grid = pd.DataFrame(rows, dtype=object)
    if _has_formulas_or_errors(content):
        cells = pd.Series(dict(_valueless_cells(content, sheet.name)), dtype=object)
        if len(cells):
            grid = cells.unstack().combine_first(grid).fillna("")
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        if top < len(grid) and left < grid.shape[1]:
            grid.iloc[top : bottom + 1, left] = str(grid.iat[top, left])  # a label merged down stands for each row
    return grid


def _choose_sheet(workbook: CalamineWorkbook, name: str | None) -> CalamineSheet:
    if name is not None:
        if name not in workbook.sheet_names:
            raise ValueError(f"it has no sheet {name!r}; {suggestion(name, workbook.sheet_names)}")
        return workbook.get_sheet_by_name(name, load_merged_cells=True)
    sheets = [
        workbook.get_sheet_by_name(entry.name, load_merged_cells=True)
        for entry in workbook.sheets_metadata
        if entry.typ == SheetTypeEnum.WorkSheet and entry.visible == SheetVisibleEnum.Visible
    ]
    filled = [sheet for sheet in sheets if sheet.height]
    tables = [sheet for sheet in filled if sheet.height > 1 and sheet.width > 1] or filled
    if not tables:
        raise ValueError("it is empty")
    if len(tables) > 1:
        raise ValueError(f"the sheets {listed(sheet.name for sheet in tables)} each hold a table; choose with --sheet")
    return tables[0]


def _has_formulas_or_errors(content: bytes) -> bool:
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return False
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = (part for part in archive.namelist() if part.startswith("xl/worksheets/"))
        return any(_FORMULA_OR_ERROR.search(archive.read(part)) for part in parts if part.endswith(".xml"))


def _valueless_cells(content: bytes, name: str) -> Iterator[tuple[tuple[int, int], str]]:
    """Errors and uncalculated formulas, which calamine reads as blanks and the slower openpyxl tells apart."""
    import openpyxl

    with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which hold no data
        formulas, values = (
            openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=stored)[name]
            for stored in (False, True)
        )
        for row, pair in enumerate(zip(formulas.iter_rows(), values.iter_rows(), strict=True)):
            for column, (written, stored) in enumerate(zip(*pair, strict=True)):
                if stored.data_type == "e":
                    yield (row, column), str(stored.value)
                elif written.data_type == "f" and stored.value is None and stored.data_type != "str":
                    yield (row, column), UNCALCULATED + written.coordinate
