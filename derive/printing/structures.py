"""How sets, regions and matrices are written."""

from __future__ import annotations

from collections.abc import Sequence

from derive import functions
from derive.kernel.terms import Term, term
from derive.printing.calculus import CalculusWriter
from derive.printing.names import joined
from derive.printing.pieces import Level, Piece
from derive.printing.styles import Symbol

_SETS = {"range", "set", "union", "meet", "minus", "filter", "put", "eigenspace"}
_SETS |= {"line", "vectors", "above", "below", "between", "from"}
_MATRICES = {"matrix", "identity", "zero", "transpose", "inverse", "entries", "diagonal", "eigenbasis"}
_MATRICES |= {"first", "second", "part"}


class StructureWriter(CalculusWriter):
    OPERATIONS = CalculusWriter.OPERATIONS | _SETS | _MATRICES

    def piece(self, t: Term) -> Piece:
        t = joined(t)
        if t.op == "call" and t.data is functions.entry:
            matrix, *subscripts = t.args[: 2 if t.args[4] is term(1) is t.args[2] else 3]
            whole = self.at(matrix, Level.ATOM)
            return Piece(
                self.style.symbol(
                    Symbol(whole if "_" not in whole else self.style.fence(whole), tuple(map(self.small, subscripts)))
                )
            )
        return self._set(t) if t.op in _SETS else self._matrix(t) if t.op in _MATRICES else super().piece(t)

    # Sets and regions

    def _set(self, t: Term) -> Piece:
        style, args, infinity = self.style, t.args, self.style("infinity")
        match t.op:
            case "range":
                return Piece(style.fence(style("dots", *map(self.at, args)), "{}"))
            case "set":
                return Piece(style.fence(", ".join(map(self.at, args)), "{}") if args else style("empty"))
            case "union" | "meet" | "minus":
                sides = (self.at(side, Level.PRODUCT) for side in args)
                return Piece(style("setminus" if t.op == "minus" else t.op, *sides), Level.SUM)
            case "filter":
                with self.element(*args) as j:
                    return Piece(style.fence(f"{self.ranging(args[0], j)} : {self.at(args[1][j])}", "{}"))
            case "put":
                change = style("put", self.at(args[1]), self.at(args[2]))
                return Piece(self.at(args[0], Level.ATOM) + style.fence(change, "[]"), Level.POWER)
            case "eigenspace":
                family = self.gathered(style("eigenspace"), args[0], args[1])
                return Piece(family.body + style.fence(self.at(args[2]), "[]"), Level.POWER)
            case "from":
                return Piece(style.fence(style("onward", self.at(args[0])), "{}"))
            case "line":
                return Piece(style("reals"))
            case "vectors":
                return Piece(style.scripts(style("reals"), above=self.small(args[0])), Level.POWER)
        ends = [style("negative", infinity)] * (t.op == "below") + [*map(self.at, args)]
        return Piece(style.fence(", ".join(ends + [infinity] * (t.op == "above"))))

    # Matrices

    def gathered(self, name: str, domain: Term, member: Term, *, index: str = "") -> Piece:
        """An operation on a whole family, such as diag_{j∈J}(A_j)."""
        with self.element(domain, member, name=index) as j:
            return Piece(self.over(name, domain, j) + self.style.fence(self.at(member[j])), Level.POWER)

    def _matrix(self, t: Term) -> Piece:
        style, args = self.style, t.args
        match t.op:
            case "matrix":
                return self.piece(args[0])
            case "identity":
                return Piece(self._identity(args[0]))
            case "zero":
                return Piece(self._zero(args))
            case "transpose":
                return self.raised(args[0], "′")
            case "inverse":
                return self.raised(args[0], style("negative", "1"))
            case "entries" if rows := _listed(t):
                row = " & " if style.is_latex else ", "
                between = r" \\ " if style.is_latex else "; "
                return Piece(style("listed", between.join(row.join(map(self.at, entries)) for entries in rows)))
            case "entries":
                with self.index("r") as r, self.index("s") as s:
                    entry, place = self.at(args[2][r][s]), f"{self.at(r)},{self.at(s)}"
                return Piece(style.scripts(style.fence(entry, "[]"), f"{place}: {self.size(args[:2])}"))
            case "diagonal":
                middle = self.gathered(style("diag"), args[0], args[1], index="r")
                return self.juxtaposed([self.piece(args[2]), middle, self.raised(args[2], "′")])
            case "eigenbasis":
                return self.gathered(style("eigenbasis"), *args)
            case "first" | "second":
                own, other = args if t.op == "first" else args[::-1]
                blocks = [self._identity(own), self._zero([own, other])]
                return Piece(style("beside", *(blocks if t.op == "first" else blocks[::-1])))
        return Piece(style.scripts(style.symbol(style.name("part")), self.small(args[2])))

    def _identity(self, size: Term) -> str:
        return self.style.scripts("I", "" if size.op in ("sum", "prod") else self.small(size))

    def _zero(self, sizes: Sequence[Term]) -> str:
        """With its size, unless that would outweigh it."""
        return self.style.scripts("0", self.size(sizes) if all(s.op in ("var", "num") for s in sizes) else "")

    def size(self, sizes: Sequence[Term]) -> str:
        with self.in_script():
            return self.style("by", *(self.at(size, Level.POWER) for size in sizes))


def _listed(t: Term) -> list[list[Term]]:
    """The rows of a matrix that is given entry by entry, or none."""
    if any(size.op != "num" or size.data not in range(1, 13) for size in t.shape):
        return []
    rows, columns = (range(1, int(size.data) + 1) for size in t.shape)
    return [[_chosen(t.args[2][r][s]) for s in columns] for r in rows]


def _chosen(t: Term) -> Term:
    if t.op == "cases" and t.args[0].op == "eq" and all(side.op == "num" for side in t.args[0].args):
        return _chosen(t.args[1 if t.args[0].args[0] is t.args[0].args[1] else 2])
    return t
