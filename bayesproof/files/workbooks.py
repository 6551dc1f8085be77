"""One sheet of a workbook as a grid of text and numbers."""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

import pandas as pd
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from bayesproof.arguments import option
from bayesproof.errors import BadInput
from bayesproof.files.cells import UNCALCULATED, listed, suggestion

_FILLED_CELL = re.compile(rb'[<:]c [^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>')
_ODS_FAULT = re.compile(
    rb'value-type="error"[^>]*><text:p>(?!#N/A)([^<]*)|<table:table-cell(?![^>]*value-type)[^>]* table:formula="([^"]*)'
)


def read_sheet(content: bytes, name: str | None) -> pd.DataFrame:
    """The cells of the named sheet, or of the only sheet that holds a table, from A1 on."""
    try:
        workbook = _Workbook(content)
        sheet = workbook.choose(name)
        rows = [list(map(_cell, row)) for row in sheet.to_python(skip_empty_area=False, preserve_errors=True)]
        for row, column, address in workbook.uncalculated(sheet.name):
            rows += [[] for _ in range(row + 1 - len(rows))]
            rows[row] += [""] * (column + 1 - len(rows[row]))
            rows[row][column] = UNCALCULATED + address
    except (CalamineError, zipfile.BadZipFile, ElementTree.ParseError) as error:
        raise BadInput(f"it is not a readable workbook ({error})") from None
    width = max(map(len, rows), default=0)
    grid = pd.DataFrame([row + [""] * (width - len(row)) for row in rows], dtype=object)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges if workbook.has_merges else ():
        if top < len(grid) and left < width:
            grid.iloc[top : bottom + 1, left] = rows[top][left]  # a label merged down stands for each row
    return grid


def _cell(cell: Any) -> Any:
    """A number stays a number, so that no decimal mark is ever read into it."""
    if isinstance(cell, float):
        return cell
    return cell.value if isinstance(cell, CellError) else str(cell).strip()


class _Workbook:
    """calamine reads the cells. What it cannot tell is looked up in the XML: far cells, and formulas with no value."""

    def __init__(self, content: bytes) -> None:
        self.cells = CalamineWorkbook.from_filelike(io.BytesIO(content))
        self.archive = zipfile.ZipFile(io.BytesIO(content)) if content.startswith(b"PK") else None
        self.has_merges = not self._part("content.xml")  # as far as calamine knows: it finds none in ods
        if fault := _ODS_FAULT.search(self._part("content.xml")):
            cause = f"the error {fault[1].decode()}" if fault[1] else "a formula with no stored value"
            raise BadInput(f"a cell holds {cause}; mend it in a spreadsheet, and save the file")

    def choose(self, name: str | None) -> CalamineSheet:
        if name is not None:
            if name not in self.cells.sheet_names:
                raise BadInput(f"it has no sheet {name!r}; {suggestion(name, self.cells.sheet_names)}")
            return self._load(name)
        sheets = [
            self._load(entry.name)
            for entry in self.cells.sheets_metadata
            if entry.typ == SheetTypeEnum.WorkSheet and entry.visible == SheetVisibleEnum.Visible
        ]
        filled = [sheet for sheet in sheets if sheet.height]
        tables = [sheet for sheet in filled if sheet.height > 1 and sheet.width > 1] or filled
        if not tables:
            raise BadInput("it is empty")
        if len(tables) > 1:
            names = listed(sheet.name for sheet in tables)
            raise BadInput(f"the sheets {names} each hold a table; choose with {option('--sheet', 'sheet=')}")
        return tables[0]

    def uncalculated(self, name: str) -> Iterator[tuple[int, int, str]]:
        """The row, column and address of each formula that a library wrote, and no spreadsheet has calculated."""
        xml = self._xml(name)
        if not re.search(rb"[<:]f[ >/]", xml):
            return
        pending = re.search(rb'fullCalcOnLoad="(1|true)"', self._part("xl/workbook.xml"))  # then 0 is a placeholder
        for cell in ElementTree.fromstring(xml).iterfind(".//{*}c[{*}f]"):
            value, address = cell.findtext("{*}v"), cell.get("r", "")
            if (not value and cell.get("t") not in ("str", "inlineStr")) or (pending and value == "0"):
                if not (parts := re.fullmatch(r"([A-Z]+)(\d+)", address)):
                    raise BadInput("it has a formula with no stored value; save it in a spreadsheet")
                yield int(parts[2]) - 1, _column_number(parts[1].encode()) - 1, address

    def _load(self, name: str) -> CalamineSheet:
        """calamine makes room for the whole rectangle up to the last cell, so a far one would take gigabytes."""
        cells = _FILLED_CELL.findall(self._xml(name))
        if cells:
            lowest = cells[-1]
            widest = max({letters for letters, _ in cells}, key=_column_number)
            if int(lowest[1]) * _column_number(widest) > 500_000 + 20 * len(cells):
                far = lowest if int(lowest[1]) > 2 * len(cells) else next(cell for cell in cells if cell[0] == widest)
                raise BadInput(f"cell {b''.join(far).decode()} of {name!r} lies far outside the table; delete it")
        return self.cells.get_sheet_by_name(name, load_merged_cells=self.has_merges)

    def _xml(self, name: str) -> bytes:
        """The XML of a sheet of an xlsx file, and nothing for the other formats."""
        listing, links = self._part("xl/workbook.xml"), self._part("xl/_rels/workbook.xml.rels")
        if not (listing and links):
            return b""
        sheet = next(
            entry for entry in ElementTree.fromstring(listing).iterfind(".//{*}sheet") if entry.get("name") == name
        )
        link = next((value for key, value in sheet.items() if key.endswith("}id")), None)
        target = next(
            (entry.get("Target", "") for entry in ElementTree.fromstring(links) if entry.get("Id") == link), ""
        )
        return self._part(target[1:] if target.startswith("/") else f"xl/{target}")

    def _part(self, path: str) -> bytes:
        return self.archive.read(path) if self.archive and path in self.archive.namelist() else b""


def _column_number(letters: bytes) -> int:
    """A is 1, and AA is 27."""
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
