"""Finding a program's inputs and outputs in a frame, and comparing them with the truth."""

import math
import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any, Literal, get_args

import pandas as pd

from bayesproof.arguments import texts
from bayesproof.auditing.result import Audit, Row
from bayesproof.files.cells import fold, listed, tidy
from bayesproof.files.columns import find_column
from bayesproof.files.numbers import plain_decimals
from bayesproof.values.cases import Case, as_decimal, evaluate, grid
from bayesproof.values.file_cases import read_cases
from numeric import accuracy
from numeric.catalogue import Entry, find
from numeric.certified import Certified

Scale = Literal["log", "log10", "raw"]

_OUTPUT_NAME = re.compile(r"((log|ln|log10)[ _.(]?)?(bf[ _]?(10)?|bayes[ _]?factor)\)?|value|result|output")
_MOST_DIGITS = 290  # so that an error fits a float


def audit(
    name: str,
    frame: pd.DataFrame,
    *,
    column: str | None = None,
    scale: Scale | None = None,
    tolerance: float = 1e-6,
    jobs: int | None = None,
    **inputs: Any,
) -> Audit:
    """Compare another program's results with certified values of the formula `name`.

    `frame` has a column for each input; `inputs` names other columns (r="rscale") or gives fixed values (n1=20).
    `column` holds the results, on the `scale` "log", "log10" or "raw"; both are taken from the header if it is clear.
    A logarithm's error is relative to max(1, |truth|), and any other value's to |truth|.

    >>> results = pd.DataFrame({"t": [3.5, 1000], "n1": [20, 3], "log_bf": [2.84401455, 7.541]})
    >>> [round(row.digits) for row in audit("log_bf_t", results).rows]
    [9, 1]
    """
    entry = find(*texts("the name of a formula", [name]))
    if not (isinstance(tolerance, int | float) and 10.0**-_MOST_DIGITS <= tolerance < 1):
        raise ValueError(f"the tolerance must be below 1 and at least 1e-{_MOST_DIGITS}, not {tolerance!r}")
    if scale not in (None, *get_args(Scale)):
        raise ValueError(f"scale must be one of {listed(get_args(Scale))}, not {scale!r}")
    found = read_cases(entry, frame, inputs, [column] if column else [])
    cases = grid(entry, found.axes, found.cases)
    if len(cases) != len(frame):
        raise ValueError("an input that is not a column must have one value")
    output = find_column(frame, column or _output_column(entry, found.unused))
    column, labels = tidy(output.name), frame.index.tolist()
    reported = plain_decimals(output)[0].tolist()
    written = max(len(re.sub(r"[eE].*|\D", "", text).lstrip("0")) for text in reported)
    digits = min(_MOST_DIGITS, max(17, written, -Decimal(tolerance).adjusted()))

    def compared(index: int, truth: Certified, scale: str) -> Row:
        value = accuracy.rescaled(reported[index], scale, entry.is_log, digits)
        error = accuracy.error(value, Decimal(str(truth)), entry.is_log)
        return Row(labels[index], cases[index], reported[index], value, truth, error, digits)

    truths = evaluate(entry, cases, digits + 3, jobs, labels)
    used = scale or _named_scale(entry, column)
    rows = [compared(index, truth, used) for index, truth in enumerate(truths)]
    if scale is None and not _mostly_near(rows):
        for other in get_args(Scale):
            if _mostly_near([compared(index, truth, other) for index, truth in enumerate(truths)]):
                raise ValueError(f"{column!r} would be read as {used}, but it looks {other}; say which with --scale")

    # A program that works in float64 is not at fault for the rounding of its inputs.
    failed = (index for index, row in enumerate(rows) if tolerance < row.error < math.inf)
    doubles = {index: case for index in failed if (case := _as_doubles(entry, cases[index]))}
    for index, truth in zip(doubles, evaluate(entry, list(doubles.values()), digits + 3, jobs), strict=True):
        if (row := compared(index, truth, used)).error <= tolerance:
            rows[index] = row._replace(inputs_rounded=True)
    return Audit(entry, column, used, tolerance, rows, [name for name in found.unused if name != column])


def _output_column(entry: Entry, unused: list[str]) -> str:
    named = [name for name in unused if fold(name) == entry.name or _OUTPUT_NAME.fullmatch(fold(name))]
    if len(candidates := named or unused) != 1:
        choices = f"it may be {listed(candidates)}" if candidates else "none is left beside the inputs"
        raise ValueError(f"say with --column which column holds the results: {choices}")
    return candidates[0]


def _named_scale(entry: Entry, column: str) -> str:
    name = fold(column)
    if name.startswith(("log", "ln")):
        return "log10" if name.startswith("log10") else "log"
    return "log" if entry.is_log and not name.startswith(("bf", "bayes")) else "raw"


def _mostly_near(rows: Sequence[Row]) -> bool:
    return 2 * sum(row.error < 1e-2 for row in rows) > len(rows)


def _as_doubles(entry: Entry, case: Case) -> Case | None:
    """A case with each number rounded to float64, unless that changes nothing or leaves an input's range."""
    rounded, changed = dict(case), False
    for spec in entry.inputs:
        if spec.name in case and spec.kind in ("number", "scale"):
            typed = [Decimal(as_decimal(item, 50)) for item in case[spec.name].split(",")]
            doubles = [Decimal(float(number)) for number in typed]
            changed |= doubles != typed
            rounded[spec.name] = ",".join(map(str, doubles))
            try:
                spec.read_exactly(spec.parse(rounded[spec.name]))
            except ValueError:
                return None
    return rounded if changed else None
