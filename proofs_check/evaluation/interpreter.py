"""The value of a term at a point."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from derive.functions import undefined
from derive.kernel.definitions import Definition
from derive.kernel.terms import Term
from proofs_check.evaluation.budget import Budget
from proofs_check.evaluation.cells import DIVERGES, Bound, Cell, Formula, Solution
from proofs_check.evaluation.functions import FUNCTIONS, INTERNAL
from proofs_check.evaluation.meanings.calculus import CalculusMeanings
from proofs_check.evaluation.meanings.formulas import FormulaMeanings
from proofs_check.evaluation.meanings.matrices import MatrixMeanings
from proofs_check.evaluation.meanings.numbers import NumberMeanings
from proofs_check.evaluation.meanings.scope import Context, Meanings, as_family, identity
from proofs_check.evaluation.meanings.sets import SetMeanings
from proofs_check.evaluation.numerics import Numerics
from proofs_check.evaluation.roots import enclosed_root
from proofs_check.evaluation.scalars import Divergent, Number, Undefined, Unknown, tidy
from proofs_check.evaluation.sets import element
from proofs_check.evaluation.universe import Supplied, Value

__all__ = ["HANDLED", "Budget", "Cell", "Evaluation"]  # all that a caller needs


class Evaluation(Context):
    """Terms at one point, at Arb's current precision. `source` gives each cell's value, or the cell if it is a matrix.

    Integrals with no closed form are found to `digits` digits: enclosed if `rigorous`, else estimated. A result is a
    rigorous enclosure if `numerics.caveats` is empty afterwards. With `in_proof`, terms mean what they do inside a
    proof, where nothing is undefined.
    """

    def __init__(
        self,
        source: Callable[[Cell], Supplied],
        budget: Budget | None = None,
        digits: int = 15,
        rigorous: bool = True,
        in_proof: bool = False,
    ) -> None:
        self.source, self.budget = source, budget or Budget()
        super().__init__(Numerics(self.budget.spend, digits, rigorous), in_proof)
        self.read: dict[Cell, Value] = {}
        self.calls: dict[tuple[Any, ...], tuple[Value, Bound]] = {}
        self.solving = False  # it only tries a value for the `Solution` of an equation
        self.scope = Interpreter(self, {})

    def cell(self, cell: Cell) -> Value:
        if cell not in self.read:
            self.read[cell] = self._found(cell, self.source(cell))
        if self.read[cell] is DIVERGES:
            raise Divergent
        return self.read[cell]

    def _found(self, cell: Cell, supplied: Supplied) -> Value:
        if isinstance(supplied, Formula):
            try:
                return self.scope.remembered(*supplied)
            except Divergent:
                raise Unknown("a variable is defined by something that diverges") from None
        return self._solved(cell, supplied) if isinstance(supplied, Solution) else supplied

    def _solved(self, cell: Cell, solution: Solution) -> Value:
        if self.solving:
            raise Unknown("two equations must be solved together")

        def gap(x: Number) -> Number:
            other = Evaluation(self.source, self.budget, max(self.numerics.digits, 15))
            other.read[cell], other.solving = x, True
            left, right = (other.scope.number(side, solution.bound) for side in solution.equation.args)
            if other.numerics.caveats:
                raise Unknown("an equation can only be estimated")
            self.read |= {known: value for known, value in other.read.items() if value is self.source(known)}
            self.numerics.truncated |= other.numerics.truncated
            return left - right

        root = enclosed_root(gap, solution.near)
        self.solved.append((solution.equation, solution.bound))
        return root

    def family(self, variable: Term) -> Value:
        if self.source(Cell(variable)) is not None:  # a function of a real argument is one cell
            return _curried(variable.arity, lambda indices: as_family(self.cell(Cell(variable)))(*indices))
        return _curried(variable.arity, lambda indices: self.cell(Cell(variable, tuple(map(element, indices)))))

    def call(self, definition: Definition, arguments: Bound) -> Value:
        key = (definition, *map(identity, arguments))
        if key not in self.calls:
            self.budget.spend(10)
            values, count = dict(zip(definition.variables, arguments, strict=True)), len(definition.indices)
            if definition.itself is not None:
                again = lambda indices: self.call(definition, (*map(tidy, indices), *arguments[count:]))  # noqa: E731
                values[definition.itself] = _curried(count, again)
            self.calls[key] = Interpreter(self, values).value(definition.body, ()), arguments
        return self.calls[key][0]


def _curried(arity: int, function: Callable[[Bound], Value], given: Bound = ()) -> Value:
    if arity == 1:
        return lambda index: function((*given, index))
    return lambda index: _curried(arity - 1, function, (*given, index))


class Interpreter(NumberMeanings, SetMeanings, FormulaMeanings, CalculusMeanings, MatrixMeanings):
    """All the meanings, with those of variables, families and definitions."""

    evaluation: Evaluation

    def _var(self, t: Term, bound: Bound) -> Value:
        value = self.values.get(t)
        if value is None:
            value = self.values[t] = self.evaluation.family(t) if t.arity else self.evaluation.cell(Cell(t))
        elif isinstance(value, Undefined):
            raise value
        return value

    def _bound(self, t: Term, bound: Bound) -> Value:
        place: int = t.data
        return bound[place]

    def _lambda(self, t: Term, bound: Bound) -> Value:
        return lambda index: self.value(t.args[0], (index, *bound))

    def _apply(self, t: Term, bound: Bound) -> Value:
        return as_family(self.value(t.args[0], bound))(tidy(self.value(t.args[1], bound)))

    def _call(self, t: Term, bound: Bound) -> Value:
        if t is undefined and not self.evaluation.in_proof:
            raise Undefined("no case applies, or a parameter is outside its range")
        return self.evaluation.call(t.data, tuple([self.argument(a, bound) for a in t.args]))

    def argument(self, t: Term, bound: Bound) -> Value:
        """An argument's value. An undefined one is passed as its exception, since the definition may not use it."""
        try:
            return tidy(self.value(t, bound))
        except Undefined as cause:
            return cause


_MEANINGS: Meanings = {name: Interpreter.function for name in FUNCTIONS if name not in INTERNAL}
_MEANINGS |= {name[1:]: getattr(Interpreter, name) for name in dir(Interpreter) if name[0] == "_" and name[1] != "_"}
_QUICK = ("var", "bound", "num", "apply", "at", "add", "mul", "cases", "set", "member")
Interpreter.meanings, Interpreter.quick = _MEANINGS, {op: _MEANINGS[op] for op in _QUICK}

HANDLED = frozenset(_MEANINGS)
"""The operations that have a meaning. Evaluating any other raises `KeyError`."""
