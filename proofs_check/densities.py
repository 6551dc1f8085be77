"""A typed density for g, as the function that `numeric` integrates."""

import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

from flint import arb, fmpq

from bayesproof.errors import BadInput
from derive.kernel.terms import Term
from derive.language import variable
from derive.parsing import parse_expression, parse_interval
from numeric.operations import Operations
from numeric.precision import working_precision
from proofs_check.evaluation.budget import Budget
from proofs_check.evaluation.cells import Cell
from proofs_check.evaluation.interpreter import Evaluation
from proofs_check.evaluation.scalars import EXACT, Number, TooLarge, Undefined, Unknown, as_ball, exact, tidy

_G = variable("g")
_MOST_BITS, _MOST_STEPS = 1 << 16, 20_000_000


class TypedDensity:
    """An expression in g and some parameters, on an interval of g ≥ 0.

    >>> density = TypedDensity("(a-2)/2 * (1+g)^(-a/2)", "0, oo")
    >>> density.parameters, density.ends({"a": Fraction(3)})
    ({'a'}, (Fraction(0, 1), inf))
    """

    def __init__(self, text: str, support: str) -> None:
        self.term, self.support = parse_expression(text), parse_interval(support)
        if self.support.op not in ("above", "between") or _G in self.support.free:
            raise BadInput(f"the support of g must be an interval such as (0, oo) or (1, n), not {support!r}")
        free = self.term.free | self.support.free
        if self.term.partial or self.support.partial or any(x.arity for x in free):
            raise BadInput("a density for g can hold neither an integral nor a subscript")
        self.parameters = {x.data.name for x in free} - {"g"}

    def ends(self, values: Mapping[str, Fraction]) -> tuple[Fraction, Fraction | float]:
        try:
            ends = [_value(end, values, 0, Budget(_MOST_STEPS)) for end in self.support.args]
        except (Undefined, Unknown) as cause:
            raise BadInput(f"the support {self.support} has no value: {cause}") from None
        if not all(isinstance(end, EXACT) for end in ends):
            raise BadInput(f"the ends of the support must be rational, unlike those of {self.support}")
        low, *high = (Fraction(int(exact(end).p), int(exact(end).q)) for end in ends)
        return low, high[0] if high else math.inf

    def log_density(self, values: Mapping[str, Fraction]) -> Callable[[Operations[Any], Any], Any]:
        """The log density at an mpmath number, right to that number's precision however the expression cancels."""
        budget = Budget(_MOST_STEPS)

        def at(ops: Operations[Any], g: Any) -> Any:
            context, bits = g.context, g.context.prec + 32
            try:
                while (found := self._log(values, g, bits, budget)) is None and bits < _MOST_BITS:
                    bits *= 4
            except (Undefined, TooLarge) as cause:
                raise BadInput(f"the prior has no density at g = {context.nstr(g)}: {cause}") from None
            if found is None:
                raise BadInput(f"the prior's density cannot be evaluated at g = {context.nstr(g)}")
            return context.mpf(found)

        return at

    def _log(self, values: Mapping[str, Fraction], g: Any, bits: int, budget: Budget) -> Any:
        """The logarithm, or None if this precision is too low."""
        with working_precision(bits):
            budget.spend(bits // 8)
            try:
                density = as_ball(_value(self.term, values, arb(g), budget))
            except TooLarge:
                raise
            except Unknown:
                return None
            if density < 0:
                raise Undefined("it is negative")
            if density.rel_accuracy_bits() >= g.context.prec and density > 0:
                return density.log().mid()
            return -math.inf if density.is_zero() or abs(density).upper().log() < -1e18 else None


def _value(t: Term, values: Mapping[str, Fraction], g: Number, budget: Budget) -> Number:
    def source(cell: Cell) -> Number:
        return g if cell.variable is _G else tidy(fmpq(*values[cell.variable.data.name].as_integer_ratio()))

    return Evaluation(source, budget).scope.number(t, ())
