"""A column as numbers, with every typed digit kept."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import MAX_PREC, Context, Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bayesproof.arguments import option
from bayesproof.errors import BadInput
from bayesproof.files.cells import MISSING_NUMBER, fault, place, tidy

_EXACT = Context(prec=MAX_PREC)
_MOST_DECIMALS = 4000
_INFINITIES = ("inf", "infinity")
_NOTATIONS = {
    mark: re.compile(
        rf"[-+]?((\d+|[1-9]\d{{0,2}}([{thousands} '’]\d{{3}})+)([{mark}]\d*)?|[{mark}]\d+)([eE][-+]?\d{{1,15}})?",
        re.ASCII,
    )
    for mark, thousands in (".,", ",.")
}
_TO_PLAIN = {".": str.maketrans("", "", ", '’"), ",": str.maketrans(",", ".", ". '’")}
_MISSING_CODE = re.compile(r"-?(9+(\.9+)?|9+[78]|88+|77+)")
_AMOUNT = re.compile(r"[-+]?[$€£¥]? ?[-+]?\d[\d.,' ]*([eE][-+]?\d+)? ?[$€£¥%]?")


@dataclass(frozen=True, eq=False)
class Numbers:
    """A numeric column.

    Text means the decimal that it spells. A column of floats means the decimals that it prints as, if all are short
    (4.17 is 417/100), and otherwise its binary values.
    """

    name: str
    values: NDArray[np.float64]  # the nearest floats; for sums of squares take `centred`
    source: NDArray[Any]  # floats, integers or plain decimal text
    decimal_commas: bool = False

    def __getitem__(self, rows: NDArray[np.bool_]) -> "Numbers":
        return Numbers(self.name, self.values[rows], self.source[rows], self.decimal_commas)

    @property
    def description(self) -> str:
        return "numbers, with decimal commas" if self.decimal_commas else "numbers"

    @property
    def suspected_code(self) -> float | None:
        """A customary code for a missing value, such as -999, that lies far from all the other values."""
        for code in map(float, (self.values.min(), self.values.max())):
            if _MISSING_CODE.fullmatch(tidy(code)) and len(rest := self.values[self.values != code]) > 2:
                gap, spread = np.abs(rest - code).min(), np.ptp(rest)
                if (code < 0 <= rest.min()) or 0 < spread < gap * (2 if abs(code) > 9 else 1.1):
                    return code
        return None

    @cached_property
    def exact(self) -> tuple[NDArray[np.object_], int]:
        """Python integers and their common denominator: row i is exactly `integers[i] / denominator`."""
        if self._short_decimals is not None:
            integers, denominator = self._short_decimals
            return integers.astype(object), denominator
        if self.source.dtype.kind in "iu":
            return self.source.astype(object), 1
        if self.source.dtype.kind == "f":
            mantissas, exponents = np.frexp(self.values)
            least = min(int(exponents.min()), 53)
            shifts = (exponents - least).astype(object)
            return np.ldexp(mantissas, 53).astype(np.int64).astype(object) << shifts, 1 << (53 - least)
        decimals = list(map(Decimal, self.source))
        places = max(0, max(map(len, self.source)) - min(map(Decimal.adjusted, decimals)))  # enough for every row
        if places > _MOST_DECIMALS:
            raise BadInput(f"column {self.name!r} has a number that is too small or too long to be held exactly")
        return np.array([int(decimal.scaleb(places, _EXACT)) for decimal in decimals], dtype=object), 10**places

    def fractions(self) -> list[Fraction]:
        """Each row's exact value."""
        integers, denominator = self.exact
        return [Fraction(integer, denominator) for integer in integers]

    @cached_property
    def centred(self) -> NDArray[np.float64]:
        """The values less their mean. A large offset is taken out exactly, before any rounding."""
        values = self.values
        if np.abs(values).max() / 16 > values.max() / 2 - values.min() / 2:
            integers, denominator = self._short_decimals or self.exact
            values = ((integers - integers[0]) / denominator).astype(float)
        return values - float(values.mean())

    @cached_property
    def _short_decimals(self) -> tuple[NDArray[np.int64], int] | None:
        """The column as multiples of a power of ten, if floats tell those multiples apart with room to spare."""
        if self.source.dtype == object and max(map(len, self.source)) > 15:
            return None
        largest = np.abs(self.values).max()
        for places in range(23):  # 1e22 is the last power of ten that a float holds exactly
            scale = 10.0**places
            if largest >= 2**51 / scale:
                break
            if all(np.array_equal(np.rint(part * scale) / scale, part) for part in (self.values[:50], self.values)):
                return np.rint(self.values * scale).astype(np.int64), 10**places
        return None


def holds_numbers(column: pd.Series) -> bool:
    """Whether a column is meant as numbers. One number is enough, so that stray text never makes a factor."""
    if isinstance(column.dtype, pd.CategoricalDtype) or column.dtype.kind == "b":
        return False
    if column.dtype.kind in "iufcmM":
        return True

    def has_amount(cells: Iterable[Any]) -> bool:
        present = (cell for cell in cells if not pd.isna(cell) and cell != ".")
        return any(_AMOUNT.fullmatch(_tidy_number(cell).replace(".", "0")) for cell in present)

    return has_amount(column.array[:1]) or has_amount(column.unique())


def read_numbers(column: pd.Series, advice: str = "", *, one_scale: bool = True) -> Numbers:
    """A column as numbers, with NaN where a value is missing.

    `advice` ends the message about stray text. `one_scale` is as in `plain_decimals`.
    """
    name = tidy(column.name)
    if codes := column.attrs.get("value labels", {}).get(name):
        column = column.astype(object).map(codes).astype(float)
    if column.dtype.kind in "cmM":
        raise BadInput(f"column {name!r} holds {column.dtype} values, not real numbers{advice}")
    if column.dtype.kind in "biu":
        integers = column.to_numpy(dtype=np.uint64 if column.dtype.kind == "u" else np.int64, na_value=0)
        return Numbers(name, column.to_numpy(dtype=float, na_value=np.nan), integers)
    if column.dtype in (np.float64, pd.Float64Dtype()):
        values = column.to_numpy(dtype=float, na_value=np.nan)
        numbers = Numbers(name, values, values)
    else:
        numbers = _read_cells(column, advice, one_scale)
    if (infinite := np.isinf(numbers.values)).any():
        position = int(infinite.argmax())
        raise BadInput(f"{place(column, position)}: {tidy(column.iloc[position])} is not a finite number")
    return numbers


def _read_cells(column: pd.Series, advice: str, one_scale: bool) -> Numbers:
    """Plain text whose first cells show the decimal mark is read in one pass; the rest goes to `plain_decimals`."""
    name = tidy(column.name)
    if column.dtype.kind == "f":  # a narrow float means the decimal that it prints as
        cells = column.to_numpy(dtype=column.dtype.type, na_value=np.nan).astype(str).astype(object)
        return Numbers(name, cells.astype(float), cells)
    cells = column.astype(object).to_numpy(na_value="")
    if pd.api.types.infer_dtype(cells, skipna=False) == "string":
        cells = np.where(pd.Series(cells, dtype=object).isin(MISSING_NUMBER), "nan", cells)
        joined = "\n".join(cells)
        mark = column.attrs.get("decimal") or _evident_mark(cells[:200])
        # Python alone reads 1_000 as a number.
        if not any(sign in joined for sign in ".,_" if sign != mark) and joined.count("\n") < len(cells):
            if mark == ",":
                cells = np.array(joined.replace(",", ".").split("\n"), dtype=object)
            with suppress(ValueError):
                return Numbers(name, cells.astype(float), cells, "," in joined)
    cells, commas = plain_decimals(column, advice, one_scale=one_scale)
    return Numbers(name, cells.astype(float), cells, commas)


def _evident_mark(cells: Iterable[str]) -> str | None:
    for cell in cells:
        fitting = [mark for mark, notation in _NOTATIONS.items() if notation.fullmatch(cell)]
        if len(fitting) == 1:
            return fitting[0]
    return None


def plain_decimals(column: pd.Series, advice: str = "", *, one_scale: bool = False) -> tuple[NDArray[np.object_], bool]:
    """Each cell as text that `float` and `Decimal` read ("nan" if missing), and whether it had decimal commas.

    A cell that is a number already, as in a workbook, has no decimal mark to read. `one_scale` says that the values
    measure one thing, so that 1.034 beside 987 may well be a thousand and thirty-four.
    """
    codes, distinct = pd.factorize(column, use_na_sentinel=False)
    cells = distinct.tolist()
    texts = ["" if pd.isna(cell) else _tidy_number(cell) for cell in cells]
    typed = [isinstance(cell, float | int | Decimal) and not isinstance(cell, bool) for cell in cells]

    def refusal(text: str, reason: str) -> BadInput:
        return BadInput(f"{place(column, int(np.argmax(codes == texts.index(text))))}: {reason}")

    written = [
        text
        for text, is_number in zip(texts, typed, strict=True)
        if not is_number and text not in MISSING_NUMBER and text.lower().lstrip("+-") not in _INFINITIES
    ]
    marks = column.attrs.get("decimal") or ".,"
    misfits = {mark: [text for text in written if not _NOTATIONS[mark].fullmatch(text)] for mark in marks}
    mark = min(marks, key=lambda mark: len(misfits[mark]))
    if misfits[mark]:
        text = misfits[mark][0]
        if any(notation.fullmatch(text) for notation in _NOTATIONS.values()):
            raise refusal(text, f"{text!r} does not fit the column's decimal mark, which is {mark!r}")
        raise refusal(text, fault(text) or f"{text[:60]!r} is not a number{advice}")
    if len(marks) == 2 and not any(misfits.values()):  # every mark could also separate thousands
        mark = "," if column.attrs.get("decimal commas") else "."
        unsure = mark == "." and bool(column.attrs.get("doubtful points"))
        if doubtful := _doubtful(written, mark, unsure, texts if one_scale else ()):
            raise refusal(
                doubtful,
                f"{doubtful!r} may be thousands or a decimal; name the decimal mark with "
                + option("--decimal", "read_data's decimal="),
            )
    plain = [
        "nan" if text in MISSING_NUMBER else text if is_number else text.translate(_TO_PLAIN[mark])
        for text, is_number in zip(texts, typed, strict=True)
    ]
    return np.array(plain, object)[codes], mark == "," and any("," in text for text in written)


def _doubtful(written: Sequence[str], mark: str, unsure: bool, beside: Sequence[str]) -> str | None:
    """A number such as 1.034 that the file's usual `mark` does not settle, if there is one."""
    if other := next((text for text in written if ".,".replace(mark, "") in text), None):
        return other
    marked = [text for text in written if mark in text]
    if not marked:
        return None
    least = min(abs(float(text.translate(_TO_PLAIN[mark]))) for text in marked)
    whole = (float(digits) for text in beside if (digits := text.lstrip("+-")).isdecimal())
    return marked[0] if unsure or max(whole, default=0) >= min(100, 10 * least) else None


def _tidy_number(cell: object) -> str:
    text = tidy(cell)
    if text.isascii():
        return text
    # Full-width digits are digits, but 10² is not 102.
    wide = (unicodedata.normalize("NFKC", sign) if unicodedata.east_asian_width(sign) == "F" else sign for sign in text)
    return "".join(wide).replace("−", "-")
