"""Finding rows that are totals, means or SDs of other rows, and so are not data.

There are three kinds of evidence: a word such as Total, a cell that breaks its column's pattern, and values that equal
a statistic of the rows above more closely than chance would have it. A level may well be called Average, so one kind
alone must be strong.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice, pairwise

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bayesproof.arguments import option
from bayesproof.errors import BadInput
from bayesproof.files.cells import MISSING_NUMBER, NUMBER, fold, tidy

_WORDS = re.compile(
    r"\b((sub)?totals?|totaal|totale|sum|summe|somme|suma|soma|gesamt|insgesamt|mean|means|average|avg|median"
    r"|mittelwert|durchschnitt|moyenne|promedio|média|gemiddelde|итого|всего|среднее|st(an)?d(ard)?\.? ?dev\w*)\b"
    r"|合计|合計|总计|総計|小计|小計|平均|합계|평균"
)
_SHORT_WORDS = re.compile(r"(s\.?d|s\.?e\.?m?|std|var(iance)?|min(imum)?|max(imum)?|n|m|count|all|overall|[σøμ])[.:]?")
_FIRST, _LAST = 500, 20  # rows whose labels are looked at: the first group's summary, or the table's, is among them
_FOOT = 8  # rows at the end, where the table's summaries stand
_BY_VALUES = 1e-6  # the chance that convicts rows which have only their place against them
_NUMBER = "0"  # stands for any number

Values = NDArray[np.float64]


@dataclass
class _Suspect:
    """The rows that have one label in one column."""

    rows: list[int]
    label: str
    odd: bool  # it breaks the column's pattern
    chance: float  # they are summaries if their values' agreement with one is less likely than this
    at_foot: bool = False  # only there, in a column that is filled above


def refuse_summary_rows(frame: pd.DataFrame, numbers: Sequence[Values], used: NDArray[np.bool_]) -> None:
    """Refuse a frame if a `used` row summarises others. `numbers` are the numeric columns of the analysis."""
    size = len(frame)
    if size < 3 or frame.attrs.get("all rows"):
        return
    window = np.unique(np.r_[: min(size, _FIRST), max(0, size - _LAST) : size])
    part = frame if len(window) == size else frame.iloc[window]
    columns = [cells for cells in part.to_numpy(dtype=object).T if not _all_numbers(cells)]
    suspects = [suspect for cells in columns for suspect in _suspects(cells.tolist(), window.tolist())]
    gaps = {row for suspect in suspects if not suspect.label and suspect.at_foot for row in suspect.rows}
    for suspect in suspects:  # a new label at the foot, beside a cell that no row above leaves empty
        if suspect.label and suspect.odd and suspect.at_foot and gaps.issuperset(suspect.rows):
            suspect.chance = np.inf
    suspects = sorted(suspects, key=lambda suspect: -suspect.chance)[:30]
    ordinary = np.ones(size, bool)
    for suspect in suspects:
        ordinary[suspect.rows] &= not (suspect.odd and suspect.chance > 0.01)
    places = [[0], *(list(range(size - count, size)) for count in range(1, 2 + min(3, size // 6)))]
    places += islice(filter(None, (_ends_of_runs(cells[:_FIRST], size) for cells in columns)), 10)
    varied = [values for values in numbers[:6] if 2 * len(np.unique(values[window])) > len(window)]
    for suspect in (*suspects, *(_Suspect(rows, "", False, _BY_VALUES) for rows in places)):
        rows = [row for row in suspect.rows if used[row]]
        is_unlabelled = suspect.chance == _BY_VALUES and len(suspect.rows) > 1
        telling = varied if is_unlabelled else numbers[:6]  # counts and doses often agree by chance
        if rows and _coincidence(suspect.rows, telling, ordinary) <= suspect.chance:
            raise BadInput(
                f"row {frame.index[rows[0]]}: {repr(suspect.label) if suspect.label else 'it'} looks like a summary "
                "of other rows; delete every such row. If it is data, "
                + option("add --all-rows", "set frame.attrs['all rows'] = True")
            )


def _suspects(cells: list[object], positions: list[int]) -> Iterator[_Suspect]:
    """The labels of one column that are summary words, or that break its pattern."""
    rows: dict[str, list[int]] = defaultdict(list)
    texts = [_NUMBER if isinstance(cell, float) and cell == cell else str(cell) for cell in cells]
    labels = list(map({text: _label(text) for text in set(texts)}.__getitem__, texts))
    for position, label in zip(positions, labels, strict=True):
        rows[label].append(position)
    size, foot = len(labels), positions[-1] - _FOOT
    doubled = {first for first, second in pairwise(labels) if first == second}
    in_runs = 2 * sum(first == second for first, second in pairwise(labels)) >= size - 3 and len(doubled) > 0
    numeric = 2 * len(rows.get(_NUMBER, ())) > size
    singles = sum(len(found) == 1 for found in rows.values())
    for label, found in rows.items():
        if label == _NUMBER or 2 * len(found) > size:
            continue
        at_an_end = found[0] > foot or found == [0]
        if len(found) == 1:
            odd = numeric or not label or (at_an_end and 2 * singles < size) or (in_runs and 3 * singles < size)
        else:
            odd = numeric or not label or (in_runs and label not in doubled) or (at_an_end and 2 * singles > size)
        if _WORDS.search(fold(label)):
            chance = np.inf if odd or (at_an_end and len(found) == 1) else 1e-3
        elif not odd:
            continue
        elif _SHORT_WORDS.fullmatch(fold(label)):
            chance = np.inf if numeric or (at_an_end and len(label) > 1) else 0.05
        else:
            chance = 0.01 if found[0] > foot and label else 1e-3
        is_last = found[0] > positions[-1] - min(3, size // 4) and rows.get("", [np.inf])[0] > foot
        yield _Suspect(found, label, odd, chance, is_last and (not label or in_runs or numeric))


def _ends_of_runs(cells: NDArray[np.object_], size: int) -> list[int]:
    """The last row of each group, where its subtotal would stand, if the rows are sorted by this column."""
    labels = [*map(str, cells), *[None] * (len(cells) == size)]
    ends = [row for row, (first, second) in enumerate(pairwise(labels)) if first != second]
    return ends if len(ends) > 1 and np.diff([-1, *ends]).min() > 2 else []


def _all_numbers(cells: NDArray[np.object_]) -> bool:
    try:
        return not np.isnan(cells.astype(float)).any()
    except (ValueError, TypeError, OverflowError):
        return False


def _label(cell: str) -> str:
    text = cell if NUMBER.fullmatch(cell) else tidy(cell)
    return "" if text in MISSING_NUMBER else _NUMBER if NUMBER.fullmatch(text) else text


def _coincidence(rows: Sequence[int], numbers: Sequence[Values], ordinary: NDArray[np.bool_]) -> float:
    """Roughly the chance that data would agree so well with a statistic of the rows above."""
    ordinary = ordinary.copy()
    ordinary[list(rows)] = False
    chance = 1.0
    for values in numbers:
        usable = ordinary & ~np.isnan(values)
        largest = float(np.abs(values[usable]).max(initial=0))
        for previous, row in islice(pairwise([-1, *rows]), 4):
            blocks = {(previous + 1, row), (0, row)} if row else {(1, len(ordinary))}
            if not math.isnan(value := float(values[row])):
                chance *= min(_agreement(value, values[start:end][usable[start:end]], largest) for start, end in blocks)
    return chance


def _agreement(value: float, block: Values, largest: float) -> float:
    """The chance of agreeing with a statistic of the block, up to the value's last digit; 100 if it does not."""
    if len(block) < 2:
        return 100
    last_digit = min(1, 10.0 ** int(Decimal(repr(value)).normalize().as_tuple().exponent))
    slack = max(0.51 * last_digit, 1e-12 * abs(value))
    with np.errstate(all="ignore"):
        total = block.sum()
        deviations = block - total / len(block)
        spread = np.sqrt(deviations @ deviations / (len(block) - 1))
        if abs(value - total) <= slack < abs(total):
            return float(2 * slack / abs(total) * (1e-5 if abs(value) > 2 * largest else 1))
        if abs(value) > 3 * largest and abs(value - total) < abs(total) / 20:  # a total that was not kept up to date
            return 1e-4
        if value == len(block) and not block.min() <= value <= block.max():
            return 0.02
        if min(abs(value - total / len(block)), abs(value - spread)) <= slack:
            return float(min(1, 2 * slack / spread))
        below, above = np.count_nonzero(block < value), np.count_nonzero(block > value)
        if below + above >= len(block) - 1 > 3 and min(below, above, abs(below - above)) <= 1:  # else ties would agree
            quantiles = np.quantile(block, [0, 0.5, 1])
            if np.abs(value - quantiles).min() <= slack:  # a repeated row is not rare, so this is never strong alone
                return float(np.clip(2 * slack / np.median(np.abs(block - quantiles[1])), 0.01, 1))
    return 100
