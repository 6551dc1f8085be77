"""What the text of one cell means, and how a message points at a cell or a name."""

import difflib
import re
import unicodedata
from collections.abc import Iterable
from itertools import islice

import pandas as pd

MISSING = frozenset({"", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "<NA>"})
MISSING_NUMBER = MISSING | {"na", "NAN", "NULL", "null", "None", ".", "-", "–", "—"}  # as labels, these are levels
NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
UNCALCULATED = "#UNCALCULATED "  # with its address, stands for a formula cell that has no stored value

_SPREADSHEET_ERROR = re.compile(
    r"#(DIV/0!|VALUE!|REF!|NAME\?|NUM!|NULL!|SPILL!|CALC!|GETTING_DATA|(FIELD|CONNECT|BUSY|BLOCKED|UNKNOWN|PYTHON)!)|Err:\d{3}"
)
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufeff\xad"))


def tidy(cell: object) -> str:
    """The text of a cell as a reader sees it: accents composed, spaces single, and 4.0 the float written as 4."""
    text = repr(float(cell)).removesuffix(".0") if isinstance(cell, float) else str(cell)
    return " ".join(unicodedata.normalize("NFC", text).translate(_INVISIBLE).split())


def fold(text: str) -> str:
    """Text without the differences of case and width."""
    return unicodedata.normalize("NFKC", text).casefold()


def place(column: pd.Series, position: int) -> str:
    """Where a cell is: by its row in the file, or by its label in the frame's index."""
    return f"column {tidy(column.name)!r}, row {column.index[position]}"


def fault(text: str) -> str | None:
    """Why a cell holds no value, if it is an error, a formula that was never calculated, or text that was lost."""
    if text.startswith(UNCALCULATED):
        address = text.removeprefix(UNCALCULATED)
        return (
            f"cell {address} is a formula with no stored value; recalculate the workbook in a spreadsheet and save it"
        )
    if _SPREADSHEET_ERROR.fullmatch(text):
        return f"{text} is a spreadsheet error; mend the cell, or empty it to drop the row"
    if ("\ufffd" in text or "??" in text) and not any(map(str.isalpha, text)):
        return f"the letters of {text!r} were lost when the file was saved; export it again, as UTF-8"
    return None


def listed(names: Iterable[str], most: int = 12) -> str:
    shown = [repr(name[:60]) for name in islice(names, most + 1)]
    return ", ".join(shown[:most] + ["..."] * (len(shown) > most))


def suggestion(name: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name: the nearest known one, and the choices.

    >>> suggestion("wieght", ["weight", "group"])
    "did you mean 'weight'? The choices are 'weight', 'group'"
    """
    choices = list(known)
    folded = {fold(choice): choice for choice in choices}
    nearest = difflib.get_close_matches(fold(name), folded, n=1, cutoff=0.5)
    return (f"did you mean {folded[nearest[0]]!r}? The" if nearest else "the") + f" choices are {listed(choices)}"
