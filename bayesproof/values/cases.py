"""The points at which `table` and `audit` evaluate a formula: a grid, or the rows of a file, always as exact text."""

import math
from collections.abc import Iterable, Mapping, Sequence
from decimal import Context, Decimal
from fractions import Fraction
from functools import partial
from itertools import product
from operator import length_hint
from typing import Any, SupportsIndex

from bayesproof.errors import BadInput
from bayesproof.values.typed import Evaluated, TypedEntry, evaluated
from bayesproof.workers.parallel import map_parallel
from numeric.catalogue import CatalogueEntry
from numeric.exact import SquareRoot, exact
from numeric.inputs import Input

MAX_CASES = 1_000_000
RESULT_COLUMNS = ("value", "radius", "certified", "exact", "reason")  # what a table has beside its inputs

Case = dict[str, str]
"""Inputs as `bayesproof value` takes them. One that is absent has its default."""


def grid(entry: CatalogueEntry, axes: Mapping[str, Any], cases: Sequence[Case] = ({},)) -> list[Case]:
    """Each of `cases` at every combination of the values in `axes`, of which the last varies fastest.

    >>> from numeric.catalogue import find
    >>> grid(find("log_bf_t"), {"t": "0:1:1/2", "n1": 20})
    [{'t': '0', 'n1': '20'}, {'t': '0.5', 'n1': '20'}, {'t': '1', 'n1': '20'}]
    """
    entry.parse(dict.fromkeys([*axes, *cases[0]], ""))  # refuses unknown and absent inputs
    values = {spec.name: axis_values(spec, axes[spec.name]) for spec in entry.inputs if spec.name in axes}
    limit_cases(len(cases) * math.prod(map(len, values.values())))
    points = [dict(zip(axes, point, strict=True)) for point in product(*(values[name] for name in axes))]
    return [case | {name: text for name, text in point.items() if text} for case in cases for point in points]


def limit_cases(count: int) -> None:
    if count > MAX_CASES:
        raise BadInput(f"that is more than the limit of {MAX_CASES:,} cases; take fewer, or split them among files")


def axis_values(spec: Input, given: Any) -> list[str]:
    """An input's values as text, checked against its range, from a value, a sequence or text such as "0:5:1/2"."""
    items = _sequence(given)
    if spec.is_list and not any(is_sequence(item) or "," in str(item) for item in items):
        items = [items]
    if spec.is_list:
        texts = [",".join(map(as_text, _sequence(item))) for item in items]
    else:
        texts = [text for item in items for part in as_text(item).split(",") for text in _steps(spec, part.strip())]
    if not texts or ("" in texts and None not in items):
        raise BadInput(f"{spec.name} has an empty value")
    for text in filter(None, texts):
        spec.read_exactly(spec.parse(text))
    return texts


def _steps(spec: Input, text: str) -> list[str]:
    """`start:stop`, `start:stop:step` or `start:stop:xFACTOR`, with both ends; any other text is one value."""
    if ":" not in text:
        return [text]
    first, last, stride = (*text.split(":", 2), "1")[:3]
    start, stop, step = (exact(part, f"each part of {spec.name}={text}") for part in (first, last, stride.lstrip("x")))
    if stride.startswith("x"):
        if not (0 < start <= stop and step > 1):
            raise BadInput(f"{spec.name}={text} needs 0 < start ≤ stop and a factor above 1")
        points = [start]
        while points[-1] * step <= stop:
            points.append(points[-1] * step)
            if points[-1].numerator.bit_length() > 3000:
                raise BadInput(f"the exact steps of {spec.name}={text} grow too long; take a larger factor")
    else:
        if step == 0 or (stop - start) / step < 0:
            raise BadInput(f"{spec.name}={text} never reaches its end")
        limit_cases(count := (stop - start) // step + 1)
        points = [start + index * step for index in range(count)]
    return list(map(as_text, points))


def as_text(value: Any) -> str:
    """A number as exact text. A float means the decimal that it prints as, and None an input that is left out."""
    if isinstance(value, Fraction):
        digits = value.numerator.bit_length() + value.denominator.bit_length()
        decimal = Context(digits).divide(value.numerator, value.denominator)
        return f"{decimal:f}" if decimal == value else str(value)
    return "" if value is None else "".join(str(value).split()).replace("−", "-").removesuffix(".0")


def as_decimal(text: str, digits: int) -> str:
    """An input as other languages read it. Ratios and roots are rounded to `digits`; the rest stays as it is."""
    context = Context(digits)
    if text.startswith("sqrt"):
        square = SquareRoot(text).square
        return f"{context.sqrt(Context(2 * digits).divide(square.numerator, square.denominator)):g}"
    if "/" in text:
        ratio = exact(text)
        return f"{context.divide(Decimal(ratio.numerator), ratio.denominator):g}"
    return text


def with_defaults(entry: CatalogueEntry, case: Case) -> Case:
    """A case with its defaults written out, in the order of the formula's inputs."""
    defaults, implied = entry.defaults, {spec.name for spec in entry.inputs if spec.optional}
    texts = {name: str(value) for name, value in defaults.items() if value is not None and name not in implied} | case
    return {spec.name: texts[spec.name] for spec in entry.inputs if spec.name in texts}


def words(case: Case) -> str:
    return " ".join(f"{name}={text}" for name, text in case.items())


def whole_digits(digits: Any) -> int:
    if not isinstance(digits, SupportsIndex):
        raise BadInput(f"digits must be a whole number, not {digits!r}")
    return int(digits)


def evaluate(
    entry: CatalogueEntry,
    cases: Sequence[Case],
    digits: int,
    jobs: int | None,
    rows: Sequence[Any] = (),
    strict: bool = True,
) -> list[Evaluated]:
    """The formula's value at each case.

    If `strict`, a fault is raised with its inputs, and its row if `rows` labels them. Otherwise that case has no value.
    """
    numbered = list(zip(rows or [None] * len(cases), cases, strict=True))
    size = max(1, min(len(cases) // 64, 5000 // max(whole_digits(digits), 1)))
    batches = [numbered[start : start + size] for start in range(0, len(cases), size)]
    label = "Evaluating" if isinstance(entry, TypedEntry) else entry.name
    results = map_parallel(partial(_evaluate_batch, entry, digits, strict), batches, label, jobs=jobs)
    return [value for batch in results for value in batch]


def _evaluate_batch(
    entry: CatalogueEntry, digits: int, strict: bool, batch: Sequence[tuple[Any, Case]]
) -> list[Evaluated]:
    values = []
    for row, case in batch:
        try:
            for spec in entry.inputs if isinstance(entry, TypedEntry) else ():  # a cell holds no constant such as pi/4
                spec.read_exactly(spec.parse(case[spec.name]))
            values.append(evaluated(entry, case, digits))
        except BadInput as error:
            if str(error).startswith("digits") or not case:
                raise
            if strict:
                raise BadInput(f"{'at' if row is None else f'row {row},'} {words(case)[:200]}: {error}") from None
            values.append(Evaluated(None, str(error)))
    return values


def is_sequence(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str) and getattr(value, "ndim", 1) > 0


def _sequence(value: Any) -> list[Any]:
    if not is_sequence(value):
        return [value]
    limit_cases(length_hint(value))
    return list(value)
