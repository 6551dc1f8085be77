"""A derived design, to read, to typeset and to evaluate."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Context
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np

import numeric
from bayesproof.display import Displayed, Table
from bayesproof.errors import BadInput
from derive import printing
from derive.designs.closed_form import SS, THEOREMS, g, marginal_likelihood
from derive.designs.design import Strata, Stratum, at_sizes
from derive.designs.layouts import Layout
from derive.language import Term, term
from derive.parsing.unparsing import typed
from numeric.exact import exact
from numeric.minsun import G

if TYPE_CHECKING:
    from bayesproof.files import Columns


@dataclass(frozen=True, repr=False)
class Design(Displayed):
    """`marginal` is m(y|g), in g[j] for each of `names`, SS[s] for each of `strata`, and SSE. A call gives its log."""

    found: Strata
    marginal: Term
    rules: frozenset[str]  # that Theorem 2 rests on
    layout: Layout | None = None
    squares: tuple[list[Fraction], Fraction] | None = None  # of the data's response, if there is one
    data: Columns | None = None

    @staticmethod
    def of(
        found: Strata, layout: Layout | None = None, y: Sequence[Fraction] | None = None, data: Columns | None = None
    ) -> Design:
        rules = frozenset[str]().union(*(theorem.prove().rules for theorem in THEOREMS))
        squares = None if y is None else found.sums_of_squares(y, {})
        return Design(found, marginal_likelihood(found), rules, layout, squares, data)

    @property
    def names(self) -> tuple[str, ...]:
        """Those of the blocks."""
        return self.found.blocks

    @property
    def strata(self) -> tuple[Stratum, ...]:
        return self.found.strata

    @property
    def latex(self) -> str:
        return r"m(y \mid g) = " + printing.latex(self.marginal)

    def to_sympy(self, **values: object) -> Any:
        """m(y|g), with values for any of g, SS, SSE and the symbolic counts."""
        from derive.export import to_sympy

        return to_sympy(self.marginal, **values)

    def __call__(
        self, g: Any, y: Any = None, *, squares: Any = None, sse: Any = None, digits: int | None = None, **counts: int
    ) -> Any:
        """log m(y|g), from `y` or from the strata's sums of `squares` and `sse`; by default, from the data's response.

        `g` has a value for each block, by name or in order. In float64 its other axes broadcast.
        """
        sizes, found = self._sizes(counts), self.found
        if y is not None and squares is None and sse is None:
            squares, sse = found.sums_of_squares([exact(value, "each value of y") for value in y], sizes)
        elif y is None and squares is None and sse is None and self.squares:
            squares, sse = self.squares
        elif y is not None or squares is None or (sse is None and at_sizes(found.residual_rank, sizes)):
            raise BadInput("give either y, or the strata's sums of squares as squares= and the residual one as sse=")
        ranks = [int(at_sizes(stratum.rank, sizes)) for stratum in self.strata]
        if np.shape(squares)[-1:] != (len(ranks),):
            raise BadInput(f"squares needs a value for each stratum: {', '.join(s.name for s in self.strata)}")
        if isinstance(g, Mapping):
            if g.keys() != set(self.names):
                raise BadInput(f"g needs a value for each block: {', '.join(self.names)}")
            g = np.stack(np.broadcast_arrays(*(np.asarray(g[name], object) for name in self.names)), -1).tolist()
        g = G.read(g) if digits is None else G.read_exactly(g)
        if g.shape[-1] != len(self.names):
            raise BadInput(f"g needs a value for each block: {', '.join(self.names)}")
        holds = np.array([[j in stratum.blocks for stratum in self.strata] for j in range(1, len(self.names) + 1)])
        n, determinant = (at_sizes(t, sizes) for t in (found.n, found.base_determinant))
        sums = g @ holds.astype(int)
        return numeric.log_marginal_strata(
            n, found.base_rank, determinant, 0 if sse is None else sse, ranks, squares, sums, digits=digits
        )

    def _sizes(self, counts: Mapping[str, int]) -> dict[Term, int]:
        symbols = {x.data.name: x for x in self.layout.variables} if self.layout else {}
        if counts.keys() != symbols.keys():
            raise BadInput(f"the counts to give are: {', '.join(symbols) or 'none'}")
        for name, count in counts.items():
            least = 2 if self.layout and symbols[name] in self.layout.levels.values() else 1
            if not isinstance(count, int | np.integer) or count < least:
                raise BadInput(f"{name} must be a whole number from {least} up, not {count!r}")
        return {symbols[name]: int(count) for name, count in counts.items()}

    def verdicts(self) -> list[tuple[str, str, str]]:
        """Each part, its verdict, and how far that reaches."""
        where = "in exact arithmetic, on this design's own rows"
        if self.found.only_there:
            sizes = "; ".join(f"({', '.join(map(str, counts.values()))})" for counts in self.found.checked)
            where = f"derived by counting, and checked exactly at ({', '.join(self.found.checked[0])}) = {sizes}"
        return [
            ("Theorem 2", "proved", "for commuting projections, each g > 0, and y outside the span of the base"),
            ("commuting, and ranks", "exact", where),
            ("m(y|g)", "exact", "Theorem 2 at these ranks"),
        ]

    def to_dict(self) -> dict[str, Any]:
        found = self.found
        squares = [*self.squares[0], self.squares[1]] if self.squares else [None] * (len(self.strata) + 1)
        strata = [
            {"name": s.name, "blocks": [self.names[j - 1] for j in s.blocks], "rank": _typed(s.rank)} | _ss(ss)
            for s, ss in zip(self.strata, squares, strict=False)
        ]
        return {
            "verdict": "exact",
            "blocks": list(self.names),
            "levels": self.layout and {name: _typed(count) for name, count in self.layout.levels.items()},
            "row_order": self.layout and self.layout.row_order,
            "n": _typed(found.n),
            "strata": strata,
            "residual": {"rank": _typed(found.residual_rank)} | _ss(squares[-1]),
            "marginal": {"text": str(self.marginal), "latex": self.latex, "expression": _typed(self.marginal)},
            "verdicts": [dict(zip(("part", "verdict", "reach"), row, strict=True)) for row in self.verdicts()],
            "checked_at": list(found.checked),
            "rules": sorted(self.rules),
            "data": self.data and self.data.to_dict(),
        }

    def blocks(self) -> Iterator[str | Table]:
        found, layout = self.found, self.layout
        if layout:
            counts = ", ".join(f"{name}: {count}" for name, count in layout.levels.items())
            square = f" {', '.join(n for n in layout.levels if n in layout.latin)} form a Latin square."
            size = f"{'Rows:' if 'n' in map(str, layout.variables) else 'n ='} {found.n}"
            yield f"Levels of {counts}. Replicates: {layout.replicates}.{square * bool(layout.latin)} {size}."
            yield layout.row_order
        else:
            yield self.data.table() if self.data else f"n = {found.n}."
        yield "Blocks: " + ", ".join(f"{g[j]} for {name}" for j, name in enumerate(self.names, 1))
        rows = [
            (s.name, str(s.rank), " + ".join(str(g[j]) for j in s.blocks), str(SS[place]))
            for place, s in enumerate(self.strata, 1)
        ]
        rows.append(("residual", str(found.residual_rank), "", "SSE" if found.residual_rank is not term(0) else ""))
        if self.squares:
            values = [*self.squares[0], self.squares[1]]
            rows = [(*row[:3], row[3] and f"{row[3]} = {_decimal(x)}") for row, x in zip(rows, values, strict=True)]
        yield Table("", ("stratum", "rank", "sum of g", "sum of squares"), rows, text_columns=4)
        yield f"m(y|g) = {self.marginal}"
        yield Table("", ("part", "verdict", ""), self.verdicts(), text_columns=3)


def _decimal(x: Fraction) -> str:
    return f"{Context(prec=10).divide(x.numerator, x.denominator):g}"


def _ss(square: Fraction | None) -> dict[str, str]:
    return {} if square is None else {"sum_of_squares": str(square)}


def _typed(t: Term) -> int | str:
    """A whole number, or else the term in the syntax of `check`."""
    return int(t.data) if t.op == "num" and t.data.denominator == 1 else typed(t)
