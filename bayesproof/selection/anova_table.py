"""From the ANOVA table of a balanced design to its strata."""

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from itertools import combinations, compress
from typing import Any

import numpy as np
import pandas as pd

from bayesproof.display import Table
from bayesproof.errors import BadInput
from bayesproof.files.anova import DF, SQUARES, headed
from bayesproof.files.cells import MISSING_NUMBER, fold, listed, suggestion, tidy
from bayesproof.files.numbers import Numbers, read_numbers
from bayesproof.selection.terms import FormulaTerms
from numeric.models.design import Block, Factors
from numeric.models.layouts import strata_of_table
from numeric.models.strata import StrataSums

_RESIDUAL = ("residual", "residuals", "error", "residual error", "within", "within groups")
_TOTALS = ("total", "corrected total", "c. total", "corrected model", "overall model", "model")
_IGNORED = ("", "intercept", "(intercept)", "lack-of-fit", "pure error")  # the last two are parts of the residual
_ONE_WAY = ("between", "between groups")
_FOOTNOTE = re.compile(r"(?<=\d) ?(\^?[a-dᵃᵇᶜᵈ]|\([a-d]\))$")
_NEEDS_DATA = "An unbalanced design needs the raw data"
_REPEATED = (
    "this is a table of repeated measures, with more than one error term; use the raw data, with a random subject"
)
_SUM_CODED = re.compile(r", ?(Sum|Helmert|Poly|Diff)\)")


@dataclass(frozen=True)
class _Row:
    rank: int
    squares: Fraction


class AnovaTable:
    """The ANOVA table of a balanced design: a label, degrees of freedom and a sum of squares in each row."""

    def __init__(self, frame: pd.DataFrame, terms: FormulaTerms) -> None:
        self.rows, self.residual = _read_rows(frame, terms.columns)
        self.n = 1 + self.residual.rank + sum(row.rank for row in self.rows.values())
        self.factors = frozenset(terms.columns)
        if not self.residual.squares + sum(row.squares for row in self.rows.values()):
            raise BadInput("the response has no variation: every sum of squares is 0")
        for term in terms.every:
            if frozenset(term.columns) not in self.rows or len(term.columns) > len(term.variables):
                names = map(_name, self.rows)
                raise BadInput(f"the table has no row {term.name!r}; {suggestion(term.name, names)}")
        self._check_balance()

    def reduced(self, blocks: Sequence[Block], kept: Sequence[Block]) -> StrataSums:
        for block in blocks:
            if any(len(block.factors) > 1 and block.factors - {name} not in self.rows for name in block.contrasts):
                raise BadInput(f"under rouder, {block.name} needs a row for each of its margins, or the raw data")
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
                raise BadInput(f"the table has {_name(first)} and {_name(second)} but not {_name(first & second)}")
        for factors, row in self.rows.items():
            cells = self._cells(factors)
            full = not self._is_crossed(factors) or row.rank == math.prod(
                self.rows[frozenset([name])].rank for name in factors
            )
            if self.n % cells or not full:
                raise BadInput(
                    f"the degrees of freedom do not fit a balanced design: {_name(factors)} has {row.rank}, and "
                    f"{cells} cells for {self.n} rows. {_NEEDS_DATA}"
                )
        for first, second in combinations(self.rows, 2):
            if self.n * self._cells(first & second) % (self._cells(first) * self._cells(second)):
                raise BadInput(
                    f"{_name(first)} and {_name(second)} cannot be crossed evenly in {self.n} rows. {_NEEDS_DATA}"
                )


def _read_rows(frame: pd.DataFrame, names: Collection[str]) -> tuple[dict[Factors, _Row], _Row]:
    if headed(map(str, frame.columns), r"eps|sphericity\w*"):
        raise BadInput(_REPEATED)
    df, squares = (headed(map(str, frame.columns), heading) for heading in (DF, SQUARES))
    if not df or not squares:
        raise BadInput(f"an ANOVA table needs the columns df and SS, and this has {listed(map(str, frame.columns))}")
    columns = ([tidy(cell) for cell in cells] for cells in (frame.index, *frame.to_numpy().T))
    labels = next((texts for texts in columns if any(fold(text) in _RESIDUAL for text in texts)), None)
    if labels is None:
        raise BadInput("the ANOVA table has no row named Residual or Error; if none is left, give it 0 df")
    if sum(fold(label).partition("(")[0].strip() in ("residual", "residuals", "error") for label in labels) > 1:
        raise BadInput(_REPEATED)
    spelt = {fold(name): name for name in names}
    totalled = np.array([fold(label) in _TOTALS and fold(label) not in spelt for label in labels], bool)
    blank = (
        frame.iloc[:, [df[0], squares[0]]].map(lambda cell: pd.isna(cell) or tidy(cell) in MISSING_NUMBER).to_numpy()
    )
    noted = blank.all(axis=1) & ~np.isin(list(map(fold, labels)), _RESIDUAL)
    used = ~(noted | (totalled & blank.any(axis=1))) & ~np.isin(list(map(fold, labels)), _IGNORED)
    has_intercept = any("intercept" in fold(label) for label in compress(labels, ~used))
    labels = list(compress(labels, used))
    ranks, first, *others = (_numbers(frame.iloc[:, place][used]) for place in (df[0], *squares))
    for label, rank, value in zip(labels, ranks.values, first.values, strict=True):
        if not (0 <= rank < 1e12 and rank % 1 == 0 and value >= 0 and (rank or not value)):
            raise BadInput(f"the row {label!r} needs a whole number for df, and a sum of squares of at least 0")
    for other in others:
        for label, one, two in zip(labels, first.values, other.values, strict=True):
            if not (math.isnan(two) or _adds_up([one], two)):
                raise BadInput(f"{first.name!r} and {other.name!r} differ for {label!r}. {_NEEDS_DATA}")

    rows: dict[Factors, _Row] = {}
    totals: dict[str, _Row] = {}
    if len(names) == 1:
        spelt = dict.fromkeys(_ONE_WAY, *names) | spelt
    for label, rank, value, is_total in zip(labels, ranks.values, first.fractions(), totalled[used], strict=True):
        factors = frozenset(spelt.get(fold(name), name) for name in _factors(label) if fold(label) not in _RESIDUAL)
        if factors in rows:
            raise BadInput(f"the ANOVA table has more than one row for {label!r}")
        if factors and not rank:
            raise BadInput(f"the row {label!r} has no degrees of freedom")
        if is_total:
            totals[label] = _Row(int(rank), value)
        else:
            rows[factors] = _Row(int(rank), value)
    residual = rows.pop(frozenset())
    parts = [part for label in labels if len(_factors(label)) > 1 for part in label.split(":")]
    if has_intercept and not totals and not all(map(_SUM_CODED.search, parts)):
        raise BadInput(
            "this looks like a type III table, whose main effects are wrong under the default contrasts of R and "
            "statsmodels; give the type I or II table, or delete the intercept's row if the contrasts summed to zero"
        )
    for label, total in totals.items():
        _check_total(label, total, [*rows.values(), *[residual] * ("total" in fold(label))])
    return rows, residual


def _numbers(column: pd.Series) -> Numbers:
    """A column's numbers, without the footnote marks that SPSS and JASP put on them."""
    unmarked = column.map(lambda cell: _FOOTNOTE.sub("", cell) if isinstance(cell, str) else cell)
    unmarked.attrs = column.attrs
    return read_numbers(unmarked, one_scale=False)


def _check_total(label: str, total: _Row, parts: Sequence[_Row]) -> None:
    """Refuse sums of squares that miss their total, as unbalanced ones do. A total with the mean's df is ignored."""
    rank, squares = sum(row.rank for row in parts), [float(row.squares) for row in parts]
    if total.rank not in (rank, rank + 1):
        raise BadInput(f"the row {label!r} has {total.rank} df, but its parts have {rank}; is a row missing?")
    if total.rank == rank and not _adds_up(squares, float(total.squares)):
        raise BadInput(
            f"the sums of squares add up to {sum(squares):.10g}, but the row {label!r} has "
            f"{float(total.squares):.10g}. {_NEEDS_DATA}"
        )


def _adds_up(parts: Sequence[float], total: float) -> bool:
    """Whether the sums of squares add up to the total, but for the rounding of each number's last digit."""
    units = (10.0 ** int(Decimal(str(value)).normalize().as_tuple().exponent) for value in (*parts, total))
    return abs(sum(parts) - total) <= sum(min(unit, max(1, total / 1000)) for unit in units) / 2 + 1e-6 * total


def _factors(label: str) -> Factors:
    """The factors of a:b, C(a, Sum) * C(b), a × b, a#b, or b(a) for b nested in a."""
    plain = re.sub(r"\b(?:C|Q|(?:as\.)?factor)\((.*?)(?:, ?\w+)?\)", r"\1", label)
    return frozenset(part.strip(" `'\"") for part in re.split(r"[:*×✻#]| [xX] |(?<=\w)\((.*)\)$", plain) if part)


def _name(factors: Factors) -> str:
    return ":".join(sorted(factors))
