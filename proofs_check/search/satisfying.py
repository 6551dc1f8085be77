"""Satisfying hypotheses by local search: walk through them, and repair the assignment wherever one fails."""

from collections.abc import Callable, Sequence, Set
from contextlib import suppress
from typing import TypeAlias

from flint import fmpq, fmpq_mat

from derive.kernel.definitions import unfolded
from derive.kernel.terms import Term, make, memoised, subterms
from proofs_check.evaluation import matrices, regions, sets
from proofs_check.evaluation.budget import Budget
from proofs_check.evaluation.cells import Bound, Cell, Formula, Solution
from proofs_check.evaluation.interpreter import Evaluation
from proofs_check.evaluation.ratios import zeros
from proofs_check.evaluation.scalars import CONSTANTS, EXACT, NUMBERS, Number, TooLarge, Undefined, Unknown, tidy
from proofs_check.evaluation.sets import Region, element, in_order
from proofs_check.evaluation.truth import Truth
from proofs_check.evaluation.universe import Supplied, Value
from proofs_check.search.assignment import Assignment
from proofs_check.search.designs import SQUARE, STYLES, Style, linear_solution
from proofs_check.search.numbers import Edge, Limits
from proofs_check.search.probing import landmarks, short_fraction, with_unknown

Condition: TypeAlias = tuple[Term, bool]  # a formula, and whether it is to hold
_WALKS, _REPAIRS = 8, 60


class _Unrepairable(Exception):
    pass


def satisfy(assignment: Assignment, conditions: Sequence[Condition], budget: Budget) -> Evaluation | None:
    """Change the assignment until it seems to meet the conditions. Returns the evaluation that checked them."""
    repairer = _Repairer(assignment, budget)
    conditions = sorted(conditions, key=lambda condition: _is_universal(condition[0]))
    with suppress(_Unrepairable):
        for formula, wanted in conditions:
            repairer.walk(formula, (), wanted, noting=True)
        for _ in range(_WALKS):
            before = repairer.repairs
            for formula, wanted in conditions:
                repairer.walk(formula, (), wanted)
            if repairer.repairs == before:
                assignment.styles, assignment.layout_sizes = {}, {}  # what the hypotheses have not read is free
                return repairer.evaluation
    return None


def define_missing(assignment: Assignment, hypotheses: Sequence[Term], rounded: Callable[[Cell], float | None]) -> None:
    """Give each cell that is known only rounded its formula, or the equation among the hypotheses that it solves."""
    repairer, equations = _Repairer(assignment, Budget()), list[tuple[Term, Bound]]()

    def define(side: Term, other: Term, bound: Bound) -> bool:
        cell = repairer.cell(side, bound)
        if not cell or rounded(cell) is None or side in subterms(other) or type(assignment.values.get(cell)) is Formula:
            return False
        assignment.values[cell] = Formula(other, bound)
        return True

    def visit(formula: Term, bound: Bound) -> None:
        args = formula.args
        if formula.op == "eq" and not (define(args[0], args[1], bound) or define(args[1], args[0], bound)):
            equations.append((formula, bound))
        for part in args if formula.op == "and" else ():
            visit(part, bound)
        if formula.op == "forall" and type(domain := repairer.value(args[0], bound)) is frozenset:
            for x in domain:
                visit(args[1].args[0], (x, *bound))

    for hypothesis in hypotheses:
        visit(hypothesis, ())
    for equation, bound in equations:
        for cell in repairer.reads(equation, bound):
            if type(assignment.values[cell]) not in (Formula, Solution) and (near := rounded(cell)):
                assignment.values[cell] = Solution(equation, bound, near)
                break


def boundaries(hypothesis: Term, whole: Set[Term]) -> list[Term]:
    """For each `≤` that a hypothesis asserts, the formula that it holds with equality.

    A numeral below one of the `whole` variables is left out, since the least sizes are tried anyway.
    """
    args = hypothesis.args
    if hypothesis.op == "le":
        return [] if args[0].op == "num" and _head(args[1]) in whole else [make("eq", *args)]
    if hypothesis.op == "forall":
        return [make("forall", args[0], make("lambda", edge)) for edge in boundaries(args[1].args[0], whole)]
    return [edge for part in args for edge in boundaries(part, whole)] if hypothesis.op == "and" else []


def _is_universal(formula: Term) -> bool:
    return formula.op == "forall" or (formula.op == "and" and any(map(_is_universal, formula.args)))


class _Repairer:
    def __init__(self, assignment: Assignment, budget: Budget) -> None:
        self.assignment, self.budget, self.random, self.repairs = assignment, budget, assignment.random, 0
        self.evaluation = self._fresh()

    def _fresh(self) -> Evaluation:
        return Evaluation(self.assignment, self.budget, 8, in_proof=self.assignment.in_proof)

    def value(self, t: Term, bound: Bound) -> Value:
        """The value of a term, or `None` if it is undefined or cannot be found."""
        try:
            return self.evaluation.scope.value(t, bound)
        except TooLarge:
            raise
        except (Undefined, Unknown):
            return None

    def met(self, formula: Term, bound: Bound, wanted: bool) -> bool:
        truth = self.value(formula, bound)
        return not wanted if not isinstance(truth, Truth) else truth.holds == wanted

    def walk(self, formula: Term, bound: Bound, wanted: bool, noting: bool = False) -> None:
        """Repair the assignment until the formula holds or fails, as wanted. If `noting`, only record simple bounds."""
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
                self._repair(formula, bound, wanted)
        elif not noting and not self.met(formula, bound, wanted):
            guarded = op == "implies" and self.random.random() < 0.9
            if parts:
                self.walk(*(parts[1] if guarded else self.random.choice(parts)))
            else:
                self._repair(formula, bound, wanted)

    def cell(self, t: Term, bound: Bound) -> Cell | None:
        """The cell that `t` names, if `t` is a variable, a member of a family or a matrix variable."""
        with suppress(Unknown):
            if t.op == "var":
                return Cell(t)
            if (
                t.op == "apply"
                and (family := self.cell(t.args[0], bound))
                and self.assignment(Cell(family.variable)) is None
            ):
                return Cell(family.variable, (*family.indices, element(self.value(t.args[1], bound))))
            if t.op == "matrix" and (cell := self.cell(t.args[0], bound)):
                sizes = (tidy(self.value(size, bound)) for size in t.shape)
                shape = tuple(n for n in sizes if type(n) is int and n >= 0)
                return cell._replace(shape=shape) if len(shape) == 2 else None
        return None

    def _note(self, atom: Term, bound: Bound, wanted: bool, noting: bool) -> None:
        op, args, assignment = atom.op, atom.args, self.assignment
        if op == "posdef" or (op == "eq" and args[0].shape) or (op == "forall" and args[0].op == "vectors"):
            if wanted and noting:
                self._note_styles(atom)
            return
        for side, other in zip(args, args[::-1], strict=True) if op in _NOTED else ():
            if (noting and op in ("lt", "le", "eq") and other.free) or not (cell := self.cell(side, bound)):
                continue
            limits, key, first = assignment.limits[cell], (atom, *map(id, bound)), side is args[0]
            if op == "integer":
                limits.whole = wanted
            elif op in ("member", "subset"):
                if first and not noting and (choices := self._choices(op, other, bound, wanted)):
                    limits.choices = choices
            elif (value := self.value(other, bound)) is None or (cell.variable in other.free and other.op != "apply"):
                continue
            elif op == "eq" and not wanted:
                limits.avoided[key] = value
            elif op == "eq" and not other.free and isinstance(value, EXACT):
                limits.choices = [tidy(value)]
            elif op != "eq" and isinstance(value, CONSTANTS):
                limits.edges[key] = Edge(
                    value, strict=(op == "lt") == wanted, upper=first == wanted, fixed=not other.free
                )

    def _choices(self, op: str, container: Term, bound: Bound, wanted: bool) -> Sequence[Value]:
        """Members or subsets of the container; if not `wanted`, ones just outside it."""
        domain = self.value(container, bound)
        if wanted and isinstance(domain, Region):
            return [regions.sample(domain, number) for number in range(6)]
        if type(domain) is not frozenset:
            return ()
        members = in_order(domain)
        whole = [x for x in members if type(x) is int]
        beside = [whole[0] - 1, whole[-1] + 1] if 0 < len(whole) == len(members) else []
        if op == "member":
            return members if wanted else beside * (self.random.random() < 0.8)
        inside = [frozenset(x for x in members if self.random.random() < 0.6) for _ in range(8)]
        return inside if wanted else [chosen | {x} for chosen in inside for x in beside]

    def _note_styles(self, atom: Term) -> None:
        """A first guess at the structure that a hypothesis on matrices asks for."""
        assignment = self.assignment
        if atom.op == "posdef":
            if atom.args[0].op == "matrix":
                assignment.styles[_head(atom.args[0].args[0])] = "definite"
            return
        if atom.op == "forall":  # most likely, that a quadratic form is not negative
            square = [_head(block.args[0]) for block in _blocks(atom) if block.shape[0] is block.shape[1]]
            assignment.styles |= dict.fromkeys(square, self.random.choice(("definite", "projection")))
            return
        for block in _blocks(atom):
            variable, (rows, columns) = _head(block.args[0]), block.shape
            if variable.op != "var" or variable in assignment.styles or variable not in assignment.kinds:
                continue
            assignment.styles[variable] = "projection" if rows is columns else "commuting"
            by_terms = any(index.form == "set" for index in assignment.kinds[variable].applied(1)[0])
            if by_terms and rows is not columns and self.random.random() < 0.9:
                assignment.styles[variable] = "layout"
                assignment.layout_sizes |= {rows: "rows", _head(columns): "columns"}

    def _repair(self, atom: Term, bound: Bound, wanted: bool) -> None:
        self.repairs += 1
        if self.repairs > _REPAIRS:
            raise _Unrepairable
        random, assignment = self.random, self.assignment
        direct = [(cell, side) for side in atom.args if atom.op in _NOTED and (cell := self.cell(side, bound))]
        read = [cell for cell in self.reads(atom, bound) if not self._in_layout(cell)]
        if not read:
            raise _Unrepairable
        blocks = [cell for cell in read if cell.shape]
        if direct and random.random() < 0.8:
            cell, side = random.choice(direct)
            if not (atom.op == "eq" and wanted and self._define(cell, atom.args[side is atom.args[0]], bound)):
                assignment.values.pop(cell, None)
        elif (
            blocks and atom.op == "eq" and wanted and random.random() < 0.9 and self._solve_matrix(atom, bound, blocks)
        ):
            pass
        elif blocks and random.random() < 0.7:
            self._restyle(atom, wanted, blocks)
        elif not (
            self._normalise(atom, bound, cell := random.choice(read), read) or self._solve(atom, bound, wanted, cell)
        ):
            del assignment.values[cell]
        self.evaluation = self._fresh()
        self._note(atom, bound, wanted, False)

    def _in_layout(self, cell: Cell) -> bool:
        """The blocks and sizes of a factorial layout are drawn together, so none is drawn again alone."""
        return self.assignment.styles.get(cell.variable) == "layout" or cell.variable in self.assignment.layout_sizes

    def reads(self, t: Term, bound: Bound) -> list[Cell]:
        self.evaluation = self._fresh()
        self.value(t, bound)
        return [cell for cell in self.evaluation.read if cell in self.assignment.values]

    def _define(self, cell: Cell, other: Term, bound: Bound) -> bool:
        if cell in (read := self.reads(other, bound)) or (value := self.value(other, bound)) is None:
            return False
        if read and isinstance(value, NUMBERS) and not self.assignment.limits[cell].plausible(value):
            del self.assignment.values[self.random.choice(read)]  # the other side must change first
            return False
        exact = isinstance(value, (*EXACT, frozenset, fmpq_mat, sets.Point))
        self.assignment.values[cell] = tidy(value) if exact else Formula(other, bound)
        return True

    def _solve_matrix(self, atom: Term, bound: Bound, blocks: list[Cell]) -> bool:
        """Solve for a matrix whose inverse is one side, or in which the equation is linear."""
        for side, other in (atom.args, atom.args[::-1]):
            if side.op == "inverse" and (cell := self.cell(side.args[0], bound)):
                return self._define(cell, other.inv, bound)
        cell = self.random.choice(blocks)

        def gap(value: fmpq_mat) -> list[Number]:
            self.evaluation = self._fresh()
            self.evaluation.read[cell] = value
            scope, (a, b) = self.evaluation.scope, atom.args
            if not a.shape:
                return [scope.number(a, bound) - scope.number(b, bound)]
            return list(matrices.add(scope.matrix(a, bound), matrices.scale(-1, scope.matrix(b, bound))).entries())

        with suppress(Undefined, Unknown):
            known = self.assignment.values[cell]
            if type(known) is fmpq_mat and (solution := linear_solution(gap, known, self.random)) is not None:
                self.assignment.values[cell] = solution
                return True
        return False

    def _restyle(self, atom: Term, wanted: bool, blocks: list[Cell]) -> None:
        random, assignment = self.random, self.assignment
        cell = random.choice(blocks)
        if wanted and atom.op == "eq" and random.random() < 0.7:
            square = cell.shape[0] == cell.shape[1]
            style: Style = random.choice((*SQUARE, "orthogonal", "commuting", "sparse") if square else STYLES[1:4])
            assignment.styles |= {other.variable: style for other in (blocks if random.random() < 0.5 else [cell])}
            for other in blocks:
                del assignment.values[other]
        elif (
            wanted and atom.op != "eq" and type(known := assignment.values[cell]) is fmpq_mat and random.random() < 0.5
        ):
            assignment.values[cell] = known * random.choice((8, fmpq(1, 8)))
        elif wanted and random.random() < 0.8:
            del assignment.values[cell]
        else:
            assignment.values[cell] = assignment.designs.matrix(
                random.choice(("any", "any", *STYLES)), cell.shape[0], cell.shape[1]
            )

    def _normalise(self, atom: Term, bound: Bound, cell: Cell, read: list[Cell]) -> bool:
        """Scale all the members of a family that are read, so that the sides meet: weights then sum to 1."""
        values = self.assignment.values
        members = {
            other: x for other in read if other.variable is cell.variable and isinstance(x := values[other], EXACT)
        }
        if len(members) < 2 or not _compares_numbers(atom) or self.random.random() < 0.2:
            return False
        evaluation, x = with_unknown(self.assignment, list(members), self.budget)
        with suppress(Unknown, Undefined):
            a, b = (evaluation.scope.number(side, bound) for side in atom.args)
            for root in landmarks(zeros(a - b, x), x, Limits(), self.budget).exact:
                factor = root * (1 if atom.op == "eq" else self.random.choice((fmpq(2, 3), 2)))
                scaled = {member: tidy(value * factor) for member, value in members.items()}
                if factor and all(self.assignment.limits[member].allows(value) for member, value in scaled.items()):
                    values |= scaled
                    return True
        return False

    def _solve(self, atom: Term, bound: Bound, wanted: bool, cell: Cell) -> bool:
        """Put the cell where the two sides meet, or near it."""
        if not (_compares_numbers(atom) and isinstance(self.assignment(cell), EXACT)):
            return False
        evaluation, x = with_unknown(self.assignment, [cell], self.budget)
        limits, equation = self.assignment.limits[cell], atom.op == "eq" and wanted
        with suppress(Unknown, Undefined):
            a, b = (evaluation.scope.number(side, bound) for side in atom.args)
            exact, roots, _ = landmarks(zeros(a - b, x), x, limits, self.budget)
            if not equation:
                exact += [short_fraction(root, 3) for root in roots]
            steps = (0,) if equation else (0, 1, -1, 2, -2, fmpq(1, 1000), fmpq(-1, 1000))
            found: list[Supplied] = [
                value for root in exact for step in steps if limits.allows(value := tidy(root + step))
            ]
            if not found and equation and self.repairs > _REPAIRS // 6:
                found = [Solution(atom, bound, root) for root in roots if limits.allows(short_fraction(root))]
            if found:
                self.assignment.values[cell] = self.random.choice(found)
                return True
        return False


def _compares_numbers(atom: Term) -> bool:
    return atom.op in ("eq", "lt", "le") and atom.args[0].sort == "value"


_NOTED = ("lt", "le", "eq", "integer", "member", "subset", "posdef")


def _head(t: Term) -> Term:
    """g, for g[i][j]."""
    return _head(t.args[0]) if t.op == "apply" else t


@memoised
def _blocks(t: Term) -> list[Term]:
    """The matrix variables in `t`, with its definitions written out."""
    found = []
    for part in subterms(t):
        if part.op == "matrix":
            found.append(part)
        elif part.op == "call" and part.data.itself is None:
            found += _blocks(unfolded(part))
    return found
