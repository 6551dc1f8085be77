"""Meeting hypotheses: walk through them, and mend the point wherever one fails, until a walk changes nothing."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from typing import TypeAlias

from flint import fmpq, fmpq_mat

from derive.kernel.definitions import unfolded
from derive.kernel.terms import Term, subterms
from proofs_check.evaluation import regions, sets
from proofs_check.evaluation.budget import Budget
from proofs_check.evaluation.cells import Bound, Cell, Formula
from proofs_check.evaluation.interpreter import Evaluation
from proofs_check.evaluation.ratios import zeros
from proofs_check.evaluation.scalars import EXACT, NUMBERS, TooLarge, Undefined, Unknown, Value, tidy
from proofs_check.evaluation.sets import element, in_order
from proofs_check.search.designs import SQUARE, STYLES, Style
from proofs_check.search.draft import Draft
from proofs_check.search.numbers import Edge
from proofs_check.search.probing import solutions, with_unknown

Condition: TypeAlias = tuple[Term, bool]  # a formula, and whether it is to hold
_WALKS, _MENDS = 8, 60


class _GivenUp(Exception):
    pass


def meet(draft: Draft, conditions: Sequence[Condition], budget: Budget) -> Evaluation | None:
    """Change the draft until it seems to meet the conditions. Returns the evaluation that found it so."""
    meeting = _Meeting(draft, budget)
    conditions = sorted(conditions, key=lambda condition: _is_universal(condition[0]))
    with suppress(_GivenUp):
        for formula, wanted in conditions:
            meeting.walk(formula, (), wanted, noting=True)
        for _ in range(_WALKS):
            before = meeting.mends
            for formula, wanted in conditions:
                meeting.walk(formula, (), wanted)
            if meeting.mends == before:
                draft.styles, draft.layout_sizes = {}, {}  # what the hypotheses have not read is free
                return meeting.evaluation
    return None


def define_missing(draft: Draft, hypotheses: Sequence[Term], missing: Callable[[Cell], bool]) -> None:
    """Give each of these cells the formula that an equation among the hypotheses has for it."""
    meeting = _Meeting(draft, Budget())

    def visit(formula: Term, bound: Bound) -> None:
        for side, other in zip(formula.args, formula.args[::-1], strict=True):
            if formula.op == "eq" and (cell := meeting.cell(side, bound)) and missing(cell):
                draft.values.setdefault(cell, Formula(other, bound))
            elif formula.op == "and":
                visit(side, bound)
        if formula.op == "forall" and type(domain := meeting.value(formula.args[0], bound)) is frozenset:
            for x in domain:
                visit(formula.args[1].args[0], (x, *bound))

    for hypothesis in hypotheses:
        visit(hypothesis, ())


def _is_universal(formula: Term) -> bool:
    return formula.op == "forall" or (formula.op == "and" and any(map(_is_universal, formula.args)))


class _Meeting:
    def __init__(self, draft: Draft, budget: Budget) -> None:
        self.draft, self.budget, self.random, self.mends = draft, budget, draft.random, 0
        self.evaluation = Evaluation(draft, budget)

    def value(self, t: Term, bound: Bound) -> Value:
        """`None` if there is none."""
        try:
            return self.evaluation.scope.value(t, bound)
        except TooLarge:
            raise
        except (Undefined, Unknown):
            return None

    def met(self, formula: Term, bound: Bound, wanted: bool) -> bool:
        truth = self.value(formula, bound)
        return not wanted if truth is None else truth.holds == wanted

    def walk(self, formula: Term, bound: Bound, wanted: bool, noting: bool = False) -> None:
        """If `noting`, only learn the limits that can be read off before anything is drawn."""
        op, args = formula.op, formula.args
        if op == "not":
            return self.walk(args[0], bound, not wanted, noting)
        if op == "call" and formula.data.itself is None:
            return self.walk(unfolded(formula), bound, wanted, noting)
        parts: list[tuple[Term, Bound, bool]] | None = None
        if op in ("and", "or", "implies"):
            parts = [(a, bound, wanted != (op == "implies" and not i)) for i, a in enumerate(args)]
        elif op == "forall" and type(domain := self.value(args[0], bound)) is frozenset:
            self.budget.spend(20 * len(domain))
            parts = [(args[1].args[0], (x, *bound), wanted) for x in in_order(domain)]
        if parts is not None and wanted == (op in ("and", "forall")):
            for part in parts:
                self.walk(*part, noting)
        elif parts is None:
            self._note(formula, bound, wanted, noting)
            while not noting and not self.met(formula, bound, wanted):
                self._mend(formula, bound, wanted)
        elif not noting and not self.met(formula, bound, wanted):
            guarded = op == "implies" and self.random.random() < 0.9
            if parts:
                self.walk(*(parts[1] if guarded else self.random.choice(parts)))
            else:
                self._mend(formula, bound, wanted)

    def cell(self, t: Term, bound: Bound) -> Cell | None:
        """The cell that `t` is, if it is one."""
        with suppress(Unknown):
            if t.op == "var":
                return Cell(t)
            if (
                t.op == "apply"
                and (family := self.cell(t.args[0], bound))
                and self.draft(Cell(family.variable)) is None
            ):
                return Cell(family.variable, (*family.indices, element(self.value(t.args[1], bound))))
            if t.op == "matrix" and (cell := self.cell(t.args[0], bound)):
                shape = tuple(tidy(self.value(size, bound)) for size in t.shape)
                return cell._replace(shape=shape) if all(type(n) is int and n >= 0 for n in shape) else None
        return None

    def _note(self, atom: Term, bound: Bound, wanted: bool, noting: bool) -> None:
        op, args, draft = atom.op, atom.args, self.draft
        if op == "posdef" or (op == "eq" and args[0].shape):
            if wanted and noting:
                self._note_styles(atom)
            return
        for side, other in zip(args, args[::-1], strict=True) if op in _NOTED else ():
            if (noting and op in ("lt", "le", "eq") and other.free) or not (cell := self.cell(side, bound)):
                continue
            limits, key, first = draft.limits[cell], (atom, *map(id, bound)), side is args[0]
            if op == "integer":
                limits.whole = wanted
            elif op in ("member", "subset"):
                if first and not noting and (choices := self._choices(op, other, bound, wanted)):
                    limits.choices = choices
            elif (value := self.value(other, bound)) is None or (cell.variable in other.free and other.op != "apply"):
                continue
            elif op == "eq" and not wanted:
                limits.avoided[key] = value
            elif op != "eq" and isinstance(value, NUMBERS):
                limits.edges[key] = Edge(
                    value, strict=(op == "lt") == wanted, upper=first == wanted, fixed=not other.free
                )

    def _choices(self, op: str, container: Term, bound: Bound, wanted: bool) -> Sequence[Value]:
        """Members or subsets of the container; if not `wanted`, ones that just miss."""
        domain = self.value(container, bound)
        if wanted and domain is not None and container.sort == "region":
            return [regions.sample(domain, number) for number in range(6)]
        if type(domain) is not frozenset:
            return ()
        members = in_order(domain)
        beside = [members[0] - 1, members[-1] + 1] if members and all(type(x) is int for x in members) else []
        if op == "member":
            return members if wanted else beside * (self.random.random() < 0.8)
        inside = [frozenset(x for x in members if self.random.random() < 0.6) for _ in range(8)]
        return inside if wanted else [chosen | {x} for chosen in inside for x in beside]

    def _note_styles(self, atom: Term) -> None:
        """A first guess at the structure that a hypothesis on matrices asks for."""
        draft = self.draft
        if atom.op == "posdef":
            if atom.args[0].op == "matrix":
                draft.styles[_head(atom.args[0].args[0])] = "definite"
            return
        for block in _blocks(atom):
            variable, (rows, columns) = _head(block.args[0]), block.shape
            if variable.op != "var" or variable in draft.styles or variable not in draft.kinds:
                continue
            draft.styles[variable] = "projection" if rows is columns else "commuting"
            by_terms = any(index.form == "set" for index in draft.kinds[variable].applied(1)[0])
            if by_terms and rows is not columns and self.random.random() < 0.9:
                draft.styles[variable] = "layout"
                draft.layout_sizes |= {rows: "rows", _head(columns): "columns"}

    def _mend(self, atom: Term, bound: Bound, wanted: bool) -> None:
        self.mends += 1
        if self.mends > _MENDS:
            raise _GivenUp
        random, draft = self.random, self.draft
        direct = [(cell, side) for side in atom.args if atom.op in _NOTED and (cell := self.cell(side, bound))]
        read = [cell for cell in self._reads(atom, bound) if not self._in_layout(cell)]
        if not read:
            raise _GivenUp
        blocks = [cell for cell in read if cell.shape]
        if direct and random.random() < 0.8:
            cell, side = random.choice(direct)
            if not (atom.op == "eq" and wanted and self._define(cell, atom.args[side is atom.args[0]], bound)):
                draft.values.pop(cell, None)
        elif blocks and random.random() < 0.7:
            self._restyle(atom, wanted, blocks)
        elif not self._solve(atom, bound, wanted, cell := random.choice(read)):
            del draft.values[cell]
        self.evaluation = Evaluation(draft, self.budget)
        self._note(atom, bound, wanted, False)

    def _in_layout(self, cell: Cell) -> bool:
        """A layout stands or falls as a whole."""
        return self.draft.styles.get(cell.variable) == "layout" or cell.variable in self.draft.layout_sizes

    def _reads(self, t: Term, bound: Bound) -> list[Cell]:
        self.evaluation = Evaluation(self.draft, self.budget)
        self.value(t, bound)
        return [cell for cell in self.evaluation.read if cell in self.draft.values]

    def _define(self, cell: Cell, other: Term, bound: Bound) -> bool:
        if cell in self._reads(other, bound) or (value := self.value(other, bound)) is None:
            return False
        exact = isinstance(value, (*EXACT, frozenset, fmpq_mat, sets.Point))
        self.draft.values[cell] = tidy(value) if exact else Formula(other, bound)
        return True

    def _restyle(self, atom: Term, wanted: bool, blocks: list[Cell]) -> None:
        random, draft = self.random, self.draft
        cell = random.choice(blocks)
        if wanted and atom.op == "eq" and random.random() < 0.7:
            square = cell.shape[0] == cell.shape[1]
            style: Style = random.choice((*SQUARE, "orthogonal", "commuting", "sparse") if square else STYLES[1:4])
            draft.styles |= {other.variable: style for other in (blocks if random.random() < 0.5 else [cell])}
            for other in blocks:
                del draft.values[other]
        elif wanted and random.random() < 0.8:
            del draft.values[cell]
        else:
            draft.values[cell] = draft.designs.matrix(
                random.choice(("any", "any", *STYLES)), cell.shape[0], cell.shape[1]
            )

    def _solve(self, atom: Term, bound: Bound, wanted: bool, cell: Cell) -> bool:
        """Put the cell where the two sides meet, or near it."""
        if atom.op not in ("eq", "lt", "le") or atom.args[0].sort != "value" or not isinstance(self.draft(cell), EXACT):
            return False
        evaluation, x = with_unknown(self.draft, cell, self.budget)
        with suppress(Unknown, Undefined):
            a, b = (evaluation.scope.number(side, bound) for side in atom.args)
            exact, rough = solutions(zeros(a - b, x), x, self.budget)
            steps = (0,) if atom.op == "eq" and wanted else (0, 1, -1, 2, -2, fmpq(1, 1000), fmpq(-1, 1000))
            found = [tidy(root + step) for root in exact for step in steps]
            if not found and len(steps) == 1 and self.mends > _MENDS // 2:
                found = rough  # such a point can agree, but never refute
            if allowed := [value for value in found if self.draft.limits[cell].allows(value)]:
                self.draft.values[cell] = self.random.choice(allowed)
                return True
        return False


_NOTED = ("lt", "le", "eq", "integer", "member", "subset", "posdef")


def _head(t: Term) -> Term:
    """g, for g[i][j]."""
    return _head(t.args[0]) if t.op == "apply" else t


@cache
def _blocks(t: Term) -> list[Term]:
    """The matrix variables in `t`, with its definitions written out."""
    found = []
    for part in subterms(t):
        if part.op == "matrix":
            found.append(part)
        elif part.op == "call" and part.data.itself is None:
            found += _blocks(unfolded(part))
    return found
