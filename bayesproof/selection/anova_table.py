"""From the ANOVA table of a balanced design to its strata."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from bayesproof.display import Table
from bayesproof.files.cells import fold, listed, suggestion, tidy
from bayesproof.files.numbers import read_numbers
from bayesproof.selection.terms import Terms
from numeric.models.design import Block, Factors
from numeric.models.layouts import strata_of_table
from numeric.models.strata import Strata

_DF = r"df|dof|degreesoffreedom"
_SQUARES = r"(type(i+|\d)|adj|seq)?(ss|sums?(of)?sq(uares)?)"
_RESIDUAL = ("residual", "residuals", "error", "within")
_IGNORED = ("", "total", "corrected total", "corrected model", "intercept", "(intercept)")


@dataclass(frozen=True)
class _Row:
    rank: int
    squares: Fraction


class AnovaTable:
    """The ANOVA table of a balanced design: a label, degrees of freedom and a sum of squares in each row."""

    def __init__(self, frame: pd.DataFrame, terms: Terms) -> None:
        self.rows, self.residual = _read_rows(frame)
        self.n = 1 + self.residual.rank + sum(row.rank for row in self.rows.values())
        self.factors = frozenset(terms.columns)
        if not self.residual.squares + sum(row.squares for row in self.rows.values()):
            raise ValueError("the response has no variation: every sum of squares is 0")
        for term in terms.with_g + terms.kept:
            if frozenset(term.columns) not in self.rows or len(term.columns) > len(term.variables):
                names = map(_name, self.rows)
                raise ValueError(f"the table has no row {term.name!r}; {suggestion(term.name, names)}")
        self._check_balance()

    def reduced(self, blocks: Sequence[Block], kept: Sequence[Block]) -> Strata:
        for block in blocks:
            if not block.projected and not self._is_crossed(block.factors):
                raise ValueError(f"under rouder, {block.name} needs a row for each of its margins, or the raw data")
        ranks = {factors: row.rank for factors, row in self.rows.items()}
        squares = {factors: row.squares for factors, row in self.rows.items()}
        return strata_of_table(ranks, squares, self.residual.rank, self.residual.squares, blocks, kept)

    def to_dict(self) -> dict[str, Any]:
        rows = {**{_name(factors): row for factors, row in self.rows.items()}, "residual": self.residual}
        table = [{"term": name, "df": row.rank, "sum_of_squares": float(row.squares)} for name, row in rows.items()]
        return {"rows": self.n, "table": table}

    def table(self) -> Table:
        rows = [(row["term"], str(row["df"]), f"{row['sum_of_squares']:.10g}") for row in self.to_dict()["table"]]
        return Table(f"Data: the ANOVA table of a balanced design with {self.n} rows", ("term", "df", "SS"), rows)

    def _cells(self, factors: Factors) -> int:
        return 1 + sum(row.rank for margin, row in self.rows.items() if margin <= factors)

    def _is_crossed(self, factors: Factors) -> bool:
        return sum(margin <= factors for margin in self.rows) == (1 << len(factors)) - 1

    def _check_balance(self) -> None:
        for first, second in combinations(self.rows, 2):
            if first & second and first & second not in self.rows:
                raise ValueError(f"the table has {_name(first)} and {_name(second)} but not {_name(first & second)}")
        for factors, row in self.rows.items():
            cells = self._cells(factors)
            full = not self._is_crossed(factors) or row.rank == math.prod(
                self.rows[frozenset([name])].rank for name in factors
            )
            if self.n % cells or not full:
                raise ValueError(
                    f"the degrees of freedom do not fit a balanced design: {_name(factors)} has {row.rank}, and "
                    f"{cells} cells for {self.n} rows. An unbalanced design needs the raw data"
                )
        for first, second in combinations(self.rows, 2):
            if self.n * self._cells(first & second) % (self._cells(first) * self._cells(second)):
                raise ValueError(
                    f"{_name(first)} and {_name(second)} cannot be crossed evenly in {self.n} rows. "
                    "An unbalanced design needs the raw data"
                )


def _read_rows(frame: pd.DataFrame) -> tuple[dict[Factors, _Row], _Row]:
    headers = [re.sub(r"[\W_]", "", fold(str(label))) for label in frame.columns]
    places = [
        next((i for i, header in enumerate(headers) if re.fullmatch(name, header)), None) for name in (_DF, _SQUARES)
    ]
    if places[0] is None or places[1] is None:
        raise ValueError(f"an ANOVA table needs the columns df and SS, and this has {listed(map(str, frame.columns))}")
    columns = ([tidy(cell) for cell in cells] for cells in (frame.index, *frame.to_numpy().T))
    labels = next((texts for texts in columns if any(fold(text) in _RESIDUAL for text in texts)), None)
    if labels is None:
        raise ValueError("the ANOVA table has no row named Residual or Error; if none is left, give it 0 df")
    used = np.array([fold(label) not in _IGNORED for label in labels], bool)
    ranks, squares = (read_numbers(frame.iloc[:, place][used]) for place in places if place is not None)
    labels = [label for label, is_used in zip(labels, used, strict=True) if is_used]
    for label, rank, value in zip(labels, ranks.values, squares.values, strict=True):
        if not (0 <= rank < 1e12 and rank % 1 == 0 and value >= 0 and (rank or not value)):
            raise ValueError(f"the row {label!r} needs a whole number for df, and a sum of squares of at least 0")

    rows: dict[Factors, _Row] = {}
    for label, rank, value in zip(labels, ranks.values, squares.fractions(), strict=True):
        factors = frozenset[str]() if fold(label) in _RESIDUAL else _factors(label)
        if factors in rows:
            raise ValueError(f"the ANOVA table has more than one row for {label!r}")
        if factors and not rank:
            raise ValueError(f"the row {label!r} has no degrees of freedom")
        rows[factors] = _Row(int(rank), value)
    residual = rows.pop(frozenset())
    return rows, residual


def _factors(label: str) -> Factors:
    """The factors of a:b, C(a) * C(b), a × b, or b(a) for b nested in a."""
    plain = re.sub(r"\b(?:C|(?:as\.)?factor)\((.*?)\)", r"\1", label)
    return frozenset(part.strip(" `") for part in re.split(r"[:*×✻]|(?<=\w)\((.*)\)$", plain) if part)


def _name(factors: Factors) -> str:
    return ":".join(sorted(factors))
