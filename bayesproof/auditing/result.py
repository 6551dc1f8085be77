"""The outcome of an audit, as numbers, JSON, text and a plot."""

import math
import statistics
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from bayesproof.arguments import option
from bayesproof.display import Displayed, Table
from bayesproof.files.cells import listed
from bayesproof.saving import save_table
from bayesproof.values.cases import Case, as_decimal, with_defaults, words
from numeric.accuracy import correct_digits
from numeric.catalogue import CatalogueEntry
from numeric.certified import Certified

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from bayesproof.plotting import Plot

_SCALES = {"log": "natural logs", "log10": "logs to base 10", "raw": "raw values"}
_ROWS_SHOWN = 20


class AuditedRow(NamedTuple):
    """One audited result, beside the true value."""

    label: Any  # its number in the file, or its label in the frame
    inputs: Case
    reported: str
    value: Decimal  # what was reported, on the scale of the truth
    truth: Certified
    error: float  # infinite if nothing finite was reported
    most_digits: int
    inputs_rounded: bool = False  # the truth is that at the nearest float64 inputs

    @property
    def digits(self) -> float:
        return correct_digits(self.error, self.most_digits)


class Unjudged(NamedTuple):
    """A row whose true value could not be certified. It neither passes nor fails."""

    label: Any
    inputs: Case
    reason: str


@dataclass(frozen=True, repr=False, eq=False)
class Audit(Displayed):
    """Each row's error and correct digits. True, as is `passed`, if every row is within the tolerance."""

    entry: CatalogueEntry
    column: str
    scale: str
    tolerance: float
    rows: list[AuditedRow]
    unused_columns: list[str]
    unjudged: list[Unjudged]

    @cached_property
    def failures(self) -> list[AuditedRow]:
        return [row for row in self.rows if row.error > self.tolerance]

    @property
    def passed(self) -> bool:
        return not self.failures and not self.unjudged

    def __bool__(self) -> bool:
        """So that `assert audit(...)` can fail."""
        return self.passed

    def worst(self, count: int = 10) -> list[AuditedRow]:
        return sorted(self.rows, key=lambda row: -row.error)[:count]

    def to_frame(self) -> pd.DataFrame:
        """Every row that was judged, with its inputs, truth, error and correct digits."""
        inputs = pd.DataFrame([row.inputs for row in self.rows])
        found = pd.DataFrame(map(self._record, self.rows)).drop(columns="inputs")
        return pd.concat([inputs, found], axis=1).set_index("row")

    def to_dict(self) -> dict[str, Any]:
        """The JSON of the command. The error is null where nothing finite was reported."""
        return {
            "name": self.entry.name,
            "column": self.column,
            "scale": self.scale,
            "tolerance": self.tolerance,
            "passed": self.passed,
            "failures": len(self.failures),
            "unused_columns": self.unused_columns,
            "unjudged": [{"row": _plain(r.label), "inputs": r.inputs, "reason": r.reason} for r in self.unjudged],
            "worst": list(map(self._record, self.worst())),
            "rows": list(map(self._record, self.rows)),
        }

    def save(self, path: str | Path) -> None:
        """Write every row to a CSV or JSON file, as the name's ending says."""
        save_table(path, self.to_dict, lambda: self.to_frame().rename(index=_inert).to_csv())

    def blocks(self) -> Iterator[str | Table]:
        count, digits = len(self.rows), [row.digits for row in self.rows]
        notes = [f"{self.entry.name}: the column {self.column!r}, read as {_SCALES[self.scale]}."]
        given = {name for row in self.rows for name in row.inputs}
        if defaults := {name: text for name, text in with_defaults(self.entry, {}).items() if name not in given}:
            notes.append(f"By default, {words(defaults)}.")
        if self.unused_columns:
            notes.append(f"Not used: {listed(self.unused_columns)}.")
        yield " ".join(notes)

        worst = self.worst(_ROWS_SHOWN if count <= _ROWS_SHOWN else 10)
        converted = self.scale != ("log" if self.entry.is_log else "raw")
        some = f"The worst {len(worst)} rows ({option('--output', 'to_frame()')} has all)"
        yield Table(
            "Every row, worst first" if len(worst) == count else some,
            (
                "row",
                "inputs",
                "reported",
                *["as log" if self.entry.is_log else "as raw"] * converted,
                "truth",
                "digits",
            ),
            [
                (
                    str(row.label),
                    words({name: _shortened(text) for name, text in row.inputs.items()}),
                    f"{Decimal(row.reported):.12g}",
                    *[f"{row.value:.12g}"] * converted,
                    f"{Decimal(str(row.truth)):.12g}",
                    f"{row.digits:.1f}",
                )
                for row in worst
            ],
            text_columns=2,
        )
        if rounded := sum(row.inputs_rounded for row in self.rows):
            yield f"In {rounded:,} of the rows, the result is right once the inputs are rounded to float64."
        others = " other" * bool(self.unjudged)
        if self.unjudged:
            first = self.unjudged[0]
            yield (
                f"{len(self.unjudged):,} of the rows cannot be judged, since the true value is not certified. "
                f"The first is row {first.label}: {first.reason}."
            )
        rows = f"{count:,}{others} rows are"
        verdict = f"{len(self.failures):,} of {rows} past" if self.failures else f"All {rows} within"
        yield (
            f"{verdict} the tolerance of {self.tolerance:g}. "
            f"Correct digits: median {statistics.median(digits):.1f}, least {min(digits):.1f}."
        )

    def plot(self) -> "Plot":
        """Each row's error against each input that varies, and against the truth."""
        from bayesproof.plotting import COLOURS, GREY, drawing, plain

        panels = self._varying_inputs() | {"true value": np.array([float(row.truth) for row in self.rows])}
        errors = np.array([row.error for row in self.rows])
        heights = np.clip(errors, 10.0 ** -self.rows[0].most_digits, 1)
        kinds = [
            ("within tolerance", errors <= self.tolerance, "o", COLOURS[0]),
            (
                "past it (errors over 1 are drawn at 1)",
                (errors > self.tolerance) & np.isfinite(errors),
                "^",
                COLOURS[1],
            ),
            ("no finite value", np.isinf(errors), "x", COLOURS[6]),
        ]
        columns = len(panels) if len(panels) < 5 else 3
        lines = math.ceil(len(panels) / columns)
        with drawing(max(8.4, 2.8 * columns), 0.8 + 2.8 * lines) as figure:
            for index, (name, values) in enumerate(panels.items()):
                first = figure.axes[0] if index else None
                axes = figure.add_subplot(lines, columns, index + 1, yscale="log", xlabel=name, sharey=first)
                _fit_scale(axes, values)
                for label, chosen, marker, colour in kinds:
                    style: dict[str, Any] = {"color": colour, "ms": 4, "alpha": 0.6, "rasterized": len(errors) > 5000}
                    axes.plot(values[chosen], heights[chosen], marker, label=label, **style)
                axes.axhline(self.tolerance, color=GREY, lw=1, ls="--", label="tolerance")
                axes.set_ylabel("" if index % columns else "error")
            figure.suptitle(plain(f"{textwrap.shorten(self.entry.name, 70)}: error of {self.column!r}"))
            figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=4)
        return figure

    def _varying_inputs(self) -> dict[str, Any]:
        """The numeric inputs that differ between rows. A list stands for the sum of its sizes."""
        cases, panels = [with_defaults(self.entry, row.inputs) for row in self.rows], {}
        for spec in self.entry.inputs:
            texts = [case.get(spec.name, "nan") for case in cases]
            if spec.kind != "choice" and len(set(texts) - {"nan"}) > 1:
                numbers = [[float(as_decimal(item, 17)) for item in text.split(",")] for text in texts]
                values = [sum(map(abs, items)) if spec.is_list else items[0] for items in numbers]
                panels[f"Σ |{spec.name}|" if spec.is_list else spec.name] = np.array(values)
        return panels

    def _record(self, row: AuditedRow) -> dict[str, Any]:
        truth, radius = row.truth.decimal_strings()
        return {
            "row": _plain(row.label),
            "inputs": row.inputs,
            "reported": row.reported,
            "truth": truth,
            "radius": radius,
            "error": row.error if math.isfinite(row.error) else None,
            "digits": round(row.digits, 2),
            "passed": row.error <= self.tolerance,
            "inputs_rounded": row.inputs_rounded,
        }


def _plain(label: Any) -> int | str:
    return label if isinstance(label, int) else str(label)


def _inert(label: int | str) -> int | str:
    """A row's label, which a spreadsheet must not take for a formula."""
    return f"'{label}" if isinstance(label, str) and label.lstrip().startswith(("=", "+", "-", "@")) else label


def _shortened(text: str) -> str:
    return text if len(text) <= 20 else text[:10] + "…"


def _fit_scale(axes: "Axes", values: Any) -> None:
    """Make the x axis logarithmic if the values span several powers of ten."""
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    if not sizes.size or sizes.max() < 300 * sizes.min():
        return
    if np.nanmin(values) > 0:
        axes.set_xscale("log")
    elif sizes.max() > 1000:
        decades = math.log10(sizes.max())
        step = math.ceil(decades / (2 if np.nanmin(values) < -100 else 3))
        powers = 10.0 ** np.arange(step, decades + 0.01, step)
        axes.set_xscale("symlog", linthresh=1)
        axes.set_xticks([*-powers[-powers >= np.nanmin(values)], 0, *powers[powers <= np.nanmax(values)]])
        axes.minorticks_off()
