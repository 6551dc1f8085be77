"""Tables of certified reference values, and their CSV and JSON files."""

import csv
import io
import json
import math
import platform
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cache
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import flint

from bayesproof.display import Displayed, Table
from bayesproof.errors import BadInput
from bayesproof.saving import save_table
from bayesproof.values import DEFAULT_SECONDS
from bayesproof.values.cases import RESULT_COLUMNS, Case, as_decimal, evaluate, grid, with_defaults, words
from bayesproof.values.typed import Evaluated, TypedEntry, TypedText, entry_of, typed_entry
from numeric.catalogue import CatalogueEntry, find

if TYPE_CHECKING:
    import pandas as pd

FORMAT = "bayesproof-table"
FORMAT_VERSIONS = (1, 2)  # of a formula of the catalogue, and of a typed expression

_SPARE_DIGITS = 20  # with which an input that has no finite decimal is written
_ROWS_SHOWN = 30
_TYPED_NOTES = ("name", "formula", "assumptions", "definitions")  # a user's text, which CSV holds as JSON
_UNSAFE = re.compile(r'[,;](?=[-=+@"\\])|[\x85\u2028\u2029]')  # it would start a spreadsheet's formula, or a line


@dataclass(frozen=True, repr=False)
class ReferenceTable(Displayed):
    """Values of one formula. Each case holds its inputs, `value`, `radius`, `certified` and `exact`.

    Numbers are decimal strings, a list is "5,5,5", and an absent input is None. The truth lies within `radius` of
    `value` at the inputs in `exact`, which are written as `bayesproof value` takes them.

    The table of a typed expression also has its `assumptions` and `definitions`, and each case the `reason` why it is
    not certified. The radius of such a case may be an estimate, and its value None.
    """

    name: str
    summary: str
    formula: str
    prior: str
    digits: int
    versions: dict[str, str]
    cases: list[dict[str, Any]]
    assumptions: list[str] = field(default_factory=list)
    definitions: str | None = None  # None for a formula of the catalogue

    @property
    def certified(self) -> bool:
        return all(case["certified"] for case in self.cases)

    def entry(self, timeout: float = DEFAULT_SECONDS) -> CatalogueEntry:
        """The formula, from what the table itself holds."""
        if self.definitions is None:
            return find(self.name)
        return typed_entry(TypedText(self.formula, tuple(self.assumptions), self.definitions), timeout)

    def to_frame(self, numbers: Literal["text", "float", "decimal"] = "text") -> "pd.DataFrame":
        """The cases. Inputs, values and radii are text, float64, or `Decimal`s, which keep every digit.

        As numbers, a list is a tuple. A value beyond the range of float64 is refused, not turned into 0 or infinity.
        """
        import pandas as pd

        if numbers not in ("text", "float", "decimal"):
            raise BadInput(f"numbers must be 'text', 'float' or 'decimal', not {numbers!r}")
        columns = {name: [case[name] for case in self.cases] for name in self.cases[0]}
        if numbers != "text":
            for name in columns.keys() - {"certified", "exact", "reason"}:
                columns[name] = _numbers(name, columns[name], numbers == "float")
        return pd.DataFrame(columns)

    def to_dict(self) -> dict[str, Any]:
        """The content of the JSON file."""
        typed, fields = self.definitions is not None, dict(vars(self))
        if not typed:
            del fields["assumptions"], fields["definitions"]
        fields["cases"] = fields.pop("cases")
        return {"format": FORMAT, "format_version": FORMAT_VERSIONS[typed], **fields}

    def to_csv(self) -> str:
        """The content of the CSV file: comment lines, then one row for each case."""
        notes = self.to_dict() | {"versions": words(self.versions), "cases": len(self.cases)}
        if self.definitions is not None:
            notes |= {key: _quoted(notes[key]) for key in _TYPED_NOTES}
        text = io.StringIO()
        text.writelines(f"# {key}: {note}\n" for key, note in notes.items())
        writer = csv.DictWriter(text, list(self.cases[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(case | {"certified": str(case["certified"]).upper()} for case in self.cases)
        return text.getvalue()

    def save(self, path: str | Path) -> None:
        """Write a CSV or JSON file, as the name's ending says, whole or not at all."""
        save_table(path, self.to_dict, self.to_csv)

    def blocks(self) -> Iterator[str | Table]:
        yield f"{self.name}: {self.summary}. Prior: {self.prior}." if self.definitions is None else self.name
        rows = [
            (
                case["exact"] or "",
                case["value"] or "",
                (case["radius"] or "") + ("" if case["certified"] else " (not certified)"),
            )
            for case in self.cases[:_ROWS_SHOWN]
        ]
        shown = f"; the first {len(rows)}" if len(rows) < len(self.cases) else ""
        yield Table(f"{len(self.cases):,} cases to {self.digits} digits{shown}", ("inputs", "value", "radius"), rows)


def _numbers(name: str, cells: list[str | None], as_floats: bool) -> list[Any]:
    """A column as numbers, unless it holds words."""

    def number(text: str) -> float | Decimal:
        exact = Decimal(text)
        if as_floats and name != "radius" and exact and not sys.float_info.min <= abs(float(exact)) < math.inf:
            raise BadInput(f"{name} = {exact:.3g} is beyond the range of float64; take numbers='decimal'")
        return float(exact) if as_floats else exact

    if any(cell and cell[0].isalpha() for cell in cells):
        return cells
    if any(cell and "," in cell for cell in cells):
        return [cell and tuple(map(number, cell.split(","))) for cell in cells]
    return [number(cell) if cell else math.nan if as_floats else None for cell in cells]


def _quoted(note: object) -> str:
    return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(note, ensure_ascii=False))


def table(
    name: str,
    cases: "pd.DataFrame | None" = None,
    *,
    digits: int = 30,
    jobs: int | None = None,
    assume: Iterable[str] | str = (),
    claims: str | PathLike[str] | None = None,
    timeout: float = DEFAULT_SECONDS,
    **inputs: Any,
) -> ReferenceTable:
    """Evaluate a formula with certified digits: over a grid, the rows of `cases`, or its hard cases.

    `name` is a formula of `numeric`, or a typed expression, with `assume`, `claims` and `timeout` as for `value`.
    Each input is a value, a sequence of values, or text such as "0,1,2", "0:5:1/2" or "10:1e6:x10". The grid is every
    combination. With `cases`, an input may also name a column. Long work is spread over every core, or over `jobs`
    workers, or over the backend of an enclosing `joblib.parallel_config`.

    >>> table("log_bf_t", t=[30, "3.5"], n1=5, digits=20).cases[0]["value"]
    '7.2699330724028977643'
    """
    return table_of(entry_of(name, assume, claims, timeout), cases, inputs, digits, jobs)


def table_of(
    entry: CatalogueEntry, cases: "pd.DataFrame | None", inputs: dict[str, Any], digits: int, jobs: int | None
) -> ReferenceTable:
    typed = entry.text if isinstance(entry, TypedEntry) else None
    if taken := [spec.name for spec in entry.inputs if spec.name in RESULT_COLUMNS]:
        raise BadInput(f"a table has its own column {taken[0]!r}; give that variable another name")
    rows: list[Any] = []
    if cases is not None:
        from bayesproof.values.file_cases import read_cases

        found = read_cases(entry, cases, inputs)
        points = grid(entry, found.axes, found.cases)
        rows = list(cases.index.repeat(len(points) // len(cases)))
    else:
        points = grid(entry, inputs) if inputs else entry.hard_cases
    values = evaluate(entry, points, digits, jobs, rows)

    named = set[str]().union(*points)
    names = [spec.name for spec in entry.inputs if spec.name in named or not (spec.optional and spec.choices)]

    @cache
    def written(text: str) -> str:
        return ",".join(as_decimal(item, digits + _SPARE_DIGITS) for item in text.split(","))

    def record(case: Case, value: Evaluated) -> dict[str, Any]:
        given = with_defaults(entry, case)
        columns = {name: written(given[name]) if name in given else None for name in names}
        text, radius = value.strings()
        found = {"value": text, "radius": radius, "certified": value.certified, "exact": words(given) or None}
        return columns | found | ({"reason": value.reason or None} if typed else {})

    versions = {
        "bayesproof": version("bayesproof"),
        "python-flint": version("python-flint"),
        "flint": flint.__FLINT_VERSION__,
        "python": platform.python_version(),
    }
    records = list(map(record, points, values))
    about = (entry.name, entry.summary, entry.formula, entry.prior, digits, versions, records)
    return ReferenceTable(*about, list(typed.assumptions), typed.definitions) if typed else ReferenceTable(*about)


def read_table(path: str | Path) -> ReferenceTable:
    """Load a CSV or JSON file that `table` wrote. One of another format version, or cut short, is refused."""
    try:
        text = Path(path).read_text("utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise BadInput(f"cannot read {path}: {getattr(error, 'strerror', 'it is not UTF-8 text')}") from None
    try:
        fields = json.loads(text) if text.lstrip().startswith("{") else _csv_notes(text)
        if fields.pop("format", None) != FORMAT:
            raise BadInput("it is not a reference table")
        if (found := str(fields.pop("format_version"))) not in map(str, FORMAT_VERSIONS):
            raise BadInput(f"it has format version {found}, and this bayesproof reads versions 1 and 2")
        stored = ReferenceTable(**fields) if isinstance(fields["cases"], list) else _from_csv(fields, text, found)
        if found == "2" and not all(isinstance(x, str) for x in (stored.formula, stored.definitions)):
            raise TypeError
        return stored
    except (KeyError, TypeError, csv.Error, json.JSONDecodeError):
        raise BadInput(f"cannot read {path}: it is damaged") from None
    except ValueError as error:
        raise BadInput(f"cannot read {path}: {error}") from None


def _csv_notes(text: str) -> dict[str, Any]:
    notes = (line.removeprefix("# ").partition(": ") for line in text.splitlines() if line.startswith("# "))
    return {key: note for key, _, note in notes}


def _from_csv(notes: dict[str, Any], text: str, format_version: str) -> ReferenceTable:
    rows = csv.DictReader(line for line in text.splitlines() if not line.startswith("#"))
    cases = [
        {key: cell or None for key, cell in row.items()} | {"certified": row["certified"] == "TRUE"} for row in rows
    ]
    if len(cases) != int(notes["cases"]) or not text.endswith("\n"):
        raise BadInput(f"it is cut short or edited: it should hold {notes['cases']} whole cases")
    versions = dict(word.split("=") for word in notes["versions"].split())
    notes |= {"digits": int(notes["digits"]), "versions": versions, "cases": cases}
    if format_version == "2":
        notes |= {key: json.loads(notes[key]) for key in _TYPED_NOTES}
    return ReferenceTable(**notes)
