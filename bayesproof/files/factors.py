"""A column as the levels of a factor."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bayesproof.arguments import option
from bayesproof.errors import BadInput
from bayesproof.files.cells import MISSING, NUMBER, fault, fold, listed, place, suggestion, tidy

Similar = Literal["merge", "keep"]

_WITH_UNIT = re.compile(r"[<>~≈≤≥]? ?[-+]?\d[\d.,]* ?[^\d\s.,][^\d]{0,11}[23]?")


@dataclass(frozen=True, eq=False)
class Factor:
    """A categorical column: row i has the level `levels[codes[i]]`. Levels are sorted, numbers by value."""

    name: str
    codes: NDArray[np.intp]
    levels: tuple[str, ...]

    def __getitem__(self, rows: NDArray[np.bool_]) -> "Factor":
        """Some of the rows, without the levels that they leave empty."""
        codes = self.codes[rows]
        used = np.bincount(codes, minlength=len(self.levels)) > 0
        levels = tuple(level for level, is_used in zip(self.levels, used, strict=True) if is_used)
        return Factor(self.name, codes if used.all() else (np.cumsum(used) - 1)[codes], levels)

    @property
    def description(self) -> str:
        text = f"a factor with {len(self.levels)} level{'s' * (len(self.levels) != 1)}: {listed(self.levels, 8)}"
        sizes = np.bincount(self.codes)
        if sizes.min() == 1 and sizes.mean() >= 3:  # such a label may be misspelt
            text += f" (in one row only: {listed((self.levels[code] for code in np.flatnonzero(sizes == 1)), 3)})"
        return text

    def find(self, label: object) -> int:
        """The code of the level that a user names: 0.5 finds '0,50', and 'ctrl' finds 'Ctrl' if nothing else fits."""
        text = tidy(label)
        if text in self.levels:
            return self.levels.index(text)
        alike = [code for code, level in enumerate(self.levels) if _likeness(level) == _likeness(text)]
        if len(alike) != 1:
            raise BadInput(f"{self.name!r} has no level {text!r}; {suggestion(text, self.levels)}")
        return alike[0]


def read_factor(column: pd.Series, similar: Similar | None = None) -> Factor:
    """A column as a factor, with the code -1 where a label is missing. A pandas Categorical is taken at its word."""
    if similar not in (None, "merge", "keep"):
        raise BadInput(f"similar must be 'merge' or 'keep', not {similar!r}")
    declared = isinstance(column.dtype, pd.CategoricalDtype)
    codes, distinct = pd.factorize(column, sort=column.dtype.kind in "iu")
    if column.dtype.kind in "iu":  # whole numbers have one spelling
        return Factor(tidy(column.name), codes, tuple(map(str, distinct.tolist())))
    labels = [tidy(cell) for cell in distinct]

    def where(label: str) -> str:
        return place(column, int(np.argmax(codes == labels.index(label))))

    spellings: dict[tuple[Decimal, str], list[str]] = defaultdict(list)
    for label in dict.fromkeys(labels):
        if reason := fault(label):
            raise BadInput(f"{where(label)}: {reason}")
        if declared or label not in MISSING:
            spellings[_likeness(label)].append(label)

    level_of: dict[str, str] = {}
    for _, alike in sorted(spellings.items()):
        if len(alike) > 1 and similar is None and not declared:
            merge, keep = (option(f"--similar {choice}", f"similar={choice!r}") for choice in ("merge", "keep"))
            raise BadInput(
                f"{where(alike[1])}: the labels {listed(alike)} differ only in case or in how they are written. "
                f"Use {merge} if they are one level, or {keep} if they are not"
            )
        level_of |= {label: min(alike) if similar == "merge" else label for label in sorted(alike)}
    levels = {level: code for code, level in enumerate(dict.fromkeys(level_of.values()))}
    recoded = np.array([levels[level_of[label]] if label in level_of else -1 for label in labels] + [-1], np.intp)
    return Factor(tidy(column.name), recoded[codes], tuple(levels))


def refuse_measurements(factor: Factor) -> None:
    """Text that nobody called a factor is not one if it is numbers with a unit, or differs in every row."""
    name, levels, rows = factor.name, factor.levels, int((factor.codes >= 0).sum())
    amounts = list(filter(_WITH_UNIT.fullmatch, levels[:200]))
    if len(levels) > min(8, max(3, rows / 2)) and len(amounts) > 0.8 * len(levels[:200]):
        raise BadInput(
            f"column {name!r} holds numbers with a unit, such as {amounts[0]!r}; remove the unit, "
            f"or write C({name}) for a factor with {len(levels)} levels"
        )
    if len(levels) == rows > 5:
        raise BadInput(
            f"column {name!r} holds a different text in every row, such as {levels[0][:60]!r}, so it is neither "
            f"numbers nor groups; leave it out, or write C({name}) for a factor with a level for each row"
        )


def _likeness(label: str) -> tuple[Decimal, str]:
    """What is left of a label without case, a final stop or a number's notation. It also sorts the levels."""
    text = fold(label)
    if NUMBER.fullmatch(text) and len(text.partition("e")[2]) < 6:
        return Decimal(text.replace(",", ".")), ""
    return Decimal("Infinity"), text.removesuffix(".")


def crossed(factors: Sequence[Factor]) -> Factor:
    """The cells of several factors that hold data, as the levels of one, named like 'VC:0.5'."""
    cells = factors[0]
    for factor in factors[1:]:
        count = len(factor.levels)
        codes, used = pd.factorize(cells.codes * count + factor.codes, sort=True)
        levels = tuple(f"{cells.levels[cell // count]}:{factor.levels[cell % count]}" for cell in used)
        cells = Factor(f"{cells.name}:{factor.name}", codes, levels)
        if len(set(levels)) < len(levels):
            raise BadInput(f"colons in the labels give two cells of {cells.name!r} the same name")
    return cells
