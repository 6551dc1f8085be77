"""Tables of certified reference values, and their CSV and JSON files."""

import csv
import io
import json
import platform
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

import flint

from bayesproof.arguments import texts
from bayesproof.display import Displayed, Table
from bayesproof.saving import save_table
from bayesproof.values.cases import Case, as_decimal, evaluate, grid, with_defaults, words
from numeric.catalogue import find

if TYPE_CHECKING:
    import pandas as pd

FORMAT = "bayesproof-table"
FORMAT_VERSION = 1

_SPARE_DIGITS = 20  # with which an input that has no finite decimal is written
_ROWS_SHOWN = 30


@dataclass(frozen=True, repr=False)
class ReferenceTable(Displayed):
    """Values of one formula. Each case holds its inputs, `value`, `radius`, `certified` and `exact`.

    Numbers are decimal strings, a list is "5,5,5", and an absent input is None. The truth lies within `radius` of
    `value` at the inputs in `exact`, which are written as `bayesproof value` takes them.
    """

    name: str
    summary: str
    formula: str
    prior: str
    digits: int
    versions: dict[str, str]
    cases: list[dict[str, Any]]

    @property
    def certified(self) -> bool:
        return all(case["certified"] for case in self.cases)

    def to_frame(self) -> "pd.DataFrame":
        """The cases, with numbers still as text."""
        import pandas as pd

        return pd.DataFrame(self.cases)

    def to_dict(self) -> dict[str, Any]:
        """The content of the JSON file."""
        return {"format": FORMAT, "format_version": FORMAT_VERSION, **vars(self)}

    def to_csv(self) -> str:
        """The content of the CSV file: comment lines, then one row for each case."""
        notes = self.to_dict() | {"versions": words(self.versions), "cases": len(self.cases)}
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
        yield f"{self.name}: {self.summary}. Prior: {self.prior}."
        rows = [
            (case["exact"], case["value"], case["radius"] + ("" if case["certified"] else " (not certified)"))
            for case in self.cases[:_ROWS_SHOWN]
        ]
        shown = f"; the first {len(rows)}" if len(rows) < len(self.cases) else ""
        yield Table(f"{len(self.cases):,} cases to {self.digits} digits{shown}", ("inputs", "value", "radius"), rows)


def table(
    name: str, cases: "pd.DataFrame | None" = None, *, digits: int = 30, jobs: int | None = None, **inputs: Any
) -> ReferenceTable:
    """Evaluate a formula of `numeric` with certified digits: over a grid, the rows of `cases`, or its hard cases.

    Each input is a value, a sequence of values, or text such as "0,1,2", "0:5:1/2" or "10:1e6:x10". The grid is every
    combination. With `cases`, an input may also name a column. Long work is spread over every core, or over `jobs`
    workers, or over the backend of an enclosing `joblib.parallel_config`.

    >>> table("log_bf_t", t=[30, "3.5"], n1=5, digits=20).cases[0]["value"]
    '7.2699330724028977643'
    """
    entry = find(*texts("the name of a formula", [name]))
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

    def record(case: Case, value: Any) -> dict[str, Any]:
        given = with_defaults(entry, case)
        columns = {name: written(given[name]) if name in given else None for name in names}
        text, radius = value.decimal_strings()
        return columns | {"value": text, "radius": radius, "certified": value.certified, "exact": words(given)}

    versions = {
        "bayesproof": version("bayesproof"),
        "python-flint": version("python-flint"),
        "flint": flint.__FLINT_VERSION__,
        "python": platform.python_version(),
    }
    return ReferenceTable(
        name, entry.summary, entry.formula, entry.prior, digits, versions, list(map(record, points, values))
    )


def read_table(path: str | Path) -> ReferenceTable:
    """Load a CSV or JSON file that `table` wrote. One of another format version, or cut short, is refused."""
    try:
        text = Path(path).read_text("utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise ValueError(f"cannot read {path}: {getattr(error, 'strerror', 'it is not UTF-8 text')}") from None
    try:
        fields = json.loads(text) if text.lstrip().startswith("{") else _csv_notes(text)
        if fields.pop("format", None) != FORMAT:
            raise ValueError("it is not a reference table")
        if str(found := fields.pop("format_version")) != str(FORMAT_VERSION):
            raise ValueError(f"it has format version {found}, and this bayesproof reads version {FORMAT_VERSION}")
        return ReferenceTable(**fields) if isinstance(fields["cases"], list) else _from_csv(fields, text)
    except (KeyError, TypeError, csv.Error, json.JSONDecodeError):
        raise ValueError(f"cannot read {path}: it is damaged") from None
    except ValueError as error:
        raise ValueError(f"cannot read {path}: {error}") from None


def _csv_notes(text: str) -> dict[str, Any]:
    notes = (line.removeprefix("# ").partition(": ") for line in text.splitlines() if line.startswith("# "))
    return {key: note for key, _, note in notes}


def _from_csv(notes: dict[str, Any], text: str) -> ReferenceTable:
    rows = csv.DictReader(line for line in text.splitlines() if not line.startswith("#"))
    cases = [
        {key: cell or None for key, cell in row.items()} | {"certified": row["certified"] == "TRUE"} for row in rows
    ]
    if len(cases) != int(notes["cases"]) or not text.endswith("\n"):
        raise ValueError(f"it is cut short or edited: it should hold {notes['cases']} whole cases")
    versions = dict(word.split("=") for word in notes["versions"].split())
    notes |= {"digits": int(notes["digits"]), "versions": versions, "cases": cases}
    return ReferenceTable(**notes)
