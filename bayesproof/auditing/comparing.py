"""Finding a program's inputs and outputs in a frame, and comparing them with the truth."""

import math
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from os import PathLike
from typing import Any, Literal, get_args

import pandas as pd

from bayesproof.arguments import option
from bayesproof.auditing.result import Audit, AuditedRow, Unjudged
from bayesproof.errors import BadInput
from bayesproof.files.cells import fold, listed, tidy
from bayesproof.files.columns import find_column
from bayesproof.files.numbers import plain_decimals
from bayesproof.values import DEFAULT_SECONDS
from bayesproof.values.cases import Case, as_decimal, evaluate, grid
from bayesproof.values.file_cases import read_cases
from bayesproof.values.tables import ReferenceTable
from bayesproof.values.typed import Evaluated, TypedEntry, entry_of
from numeric import accuracy
from numeric.catalogue import CatalogueEntry
from numeric.certified import Certified

Scale = Literal["log", "log10", "raw"]

_OUTPUT_NAME = re.compile(r"((log|ln|log10)[ _.(]?)?(bf[ _]?(10)?|bayes[ _]?factor)\)?|value|result|output")
_NEAR_ZERO = "it cannot be told from 0"  # the reason that comes with a proved enclosure of 0
_MOST_DIGITS = 290  # so that an error fits a float


def audit(
    name: str | ReferenceTable,
    frame: pd.DataFrame,
    *,
    column: str | None = None,
    scale: Scale | None = None,
    tolerance: float = 1e-6,
    jobs: int | None = None,
    assume: Iterable[str] | str = (),
    claims: str | PathLike[str] | None = None,
    timeout: float = DEFAULT_SECONDS,
    **inputs: Any,
) -> Audit:
    """Compare another program's results with certified values of a formula.

    `name` is a formula of `numeric`, a typed expression (with `assume`, `claims` and `timeout` as for `value`), or a
    stored table, whose formula is then evaluated afresh.

    `frame` has a column for each input; `inputs` names other columns (r="rscale") or gives fixed values (n1=20).
    `column` holds the results, on the `scale` "log", "log10" or "raw"; both are taken from the header if it is clear.
    A logarithm's error is relative to max(1, |truth|), and any other value's to |truth|.

    >>> results = pd.DataFrame({"t": [3.5, 1000], "n1": [20, 3], "log_bf": [2.84401455, 7.541]})
    >>> [round(row.digits) for row in audit("log_bf_t", results).rows]
    [9, 1]
    """
    return audit_of(audited_entry(name, assume, claims, timeout), frame, inputs, column, scale, tolerance, jobs)


def audited_entry(
    name: str | ReferenceTable, assume: Iterable[str] | str, claims: str | PathLike[str] | None, timeout: float
) -> CatalogueEntry:
    if isinstance(name, ReferenceTable) and (assume or claims):
        raise BadInput("a stored table has its own assumptions and definitions; give no others")
    return name.entry(timeout) if isinstance(name, ReferenceTable) else entry_of(name, assume, claims, timeout)


def audit_of(
    entry: CatalogueEntry,
    frame: pd.DataFrame,
    inputs: dict[str, Any],
    column: str | None,
    scale: Scale | None,
    tolerance: float,
    jobs: int | None,
) -> Audit:
    if not (isinstance(tolerance, int | float) and 10.0**-_MOST_DIGITS <= tolerance < 1):
        raise BadInput(f"the tolerance must be below 1 and at least 1e-{_MOST_DIGITS}, not {tolerance!r}")
    if scale not in (None, *get_args(Scale)):
        raise BadInput(f"scale must be one of {listed(get_args(Scale))}, not {scale!r}")
    found = read_cases(entry, frame, inputs, [column] if column else [])
    cases = grid(entry, found.axes, found.cases)
    if len(cases) != len(frame):
        raise BadInput("an input that is not a column must have one value")
    output = find_column(frame, column or _output_column(entry, found.unused))
    column, labels = tidy(output.name), frame.index.tolist()
    reported = plain_decimals(output)[0].tolist()
    written = max(len(re.sub(r"[eE].*|\D", "", text).lstrip("0")) for text in reported)
    digits = min(_MOST_DIGITS, max(17, written, -Decimal(tolerance).adjusted()))

    def compared(index: int, truth: Certified, scale: str) -> AuditedRow:
        value = accuracy.rescaled(reported[index], scale, entry.is_log, digits)
        error = accuracy.error(value, Decimal(str(truth)), entry.is_log)
        return AuditedRow(labels[index], cases[index], reported[index], value, truth, error, digits)

    values = evaluate(entry, cases, digits + 3, jobs, labels)
    truths = {index: truth for index, value in enumerate(values) if (truth := _truth(entry, value, digits)) is not None}
    unjudged = [Unjudged(labels[i], cases[i], value.reason) for i, value in enumerate(values) if i not in truths]
    if not truths:
        raise BadInput(f"no row can be judged, since no value is certified: {values[0].reason}")
    used = scale or _named_scale(entry, column)
    rows = {index: compared(index, truth, used) for index, truth in truths.items()}
    if scale is None and not _mostly_near(list(rows.values())):
        for other in get_args(Scale):
            if _mostly_near([compared(index, truth, other) for index, truth in truths.items()]):
                advice = f"say which with {option('--scale', 'scale=')}"
                raise BadInput(f"{column!r} would be read as {used}, but it looks {other}; {advice}")

    # A program that works in float64 is not at fault for the rounding of its inputs.
    failed = (index for index, row in rows.items() if tolerance < row.error < math.inf)
    doubles = {index: case for index in failed if (case := _as_doubles(entry, cases[index]))}
    again = evaluate(entry, list(doubles.values()), digits + 3, jobs, strict=False)
    for index, value in zip(doubles, again, strict=True):
        truth = _truth(entry, value, digits)
        if truth is not None and (row := compared(index, truth, used)).error <= tolerance:
            rows[index] = row._replace(inputs_rounded=True)
    unused = [name for name in found.unused if name != column]
    return Audit(entry, column, used, tolerance, list(rows.values()), unused, unjudged)


def _truth(entry: CatalogueEntry, value: Evaluated, digits: int) -> Certified | None:
    """A value by which a result can be judged. One that is proved to be all but 0 counts as 0."""
    if value.number is None or value.certified or not isinstance(entry, TypedEntry):
        return value.number
    if value.reason != _NEAR_ZERO or value.number.radius * 10 ** (2 * digits) > 1:
        return None
    zero = Certified.from_ball(Fraction(0), digits, certified=False)
    zero.radius = 3 * value.number.radius  # the enclosure holds 0, so this covers its width
    return zero


def _output_column(entry: CatalogueEntry, unused: list[str]) -> str:
    named = [name for name in unused if fold(name) == fold(entry.name) or _OUTPUT_NAME.fullmatch(fold(name))]
    if len(candidates := named or unused) != 1:
        choices = f"it may be {listed(candidates)}" if candidates else "none is left beside the inputs"
        raise BadInput(f"say with {option('--column', 'column=')} which column holds the results: {choices}")
    return candidates[0]


def _named_scale(entry: CatalogueEntry, column: str) -> str:
    if isinstance(entry, TypedEntry):  # which may be a log already, so the header tells nothing
        return "raw"
    name = fold(column)
    if name.startswith(("log", "ln")):
        return "log10" if name.startswith("log10") else "log"
    return "log" if entry.is_log and not name.startswith(("bf", "bayes")) else "raw"


def _mostly_near(rows: Sequence[AuditedRow]) -> bool:
    return 2 * sum(row.error < 1e-2 for row in rows) > len(rows)


def _as_doubles(entry: CatalogueEntry, case: Case) -> Case | None:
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
            except BadInput:
                return None
    return rounded if changed else None
