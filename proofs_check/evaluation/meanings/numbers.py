"""Arithmetic, functions, and finite sums and products."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

from flint import arb, fmpq

from derive.kernel.terms import Term, memoised
from proofs_check.evaluation import functions, graphs, partial_sums, scalars, symbolic
from proofs_check.evaluation.asymptotics import Asymptotic
from proofs_check.evaluation.cells import Bound
from proofs_check.evaluation.graphs import Node
from proofs_check.evaluation.meanings.scope import Environment, loose
from proofs_check.evaluation.ratios import UnknownSign
from proofs_check.evaluation.scalars import Number, Undefined, Unknown, is_zero, rank, tidy

if TYPE_CHECKING:
    from proofs_check.evaluation.universe import Value

_ARBITRARY = fmpq(17, 7)  # inside a proof, the value of a function outside its domain


class NumberMeanings(Environment):
    def _num(self, t: Term, bound: Bound) -> Number:
        return _exact(t)

    def _pi(self, t: Term, bound: Bound) -> Number:
        return symbolic.pi()

    def _euler(self, t: Term, bound: Bound) -> Number:
        return arb.const_euler()

    def _add(self, t: Term, bound: Bound) -> Number:
        return scalars.total([self.number(a, bound) for a in t.args])

    def _mul(self, t: Term, bound: Bound) -> Number:
        return scalars.product([self.number(a, bound) for a in t.args])

    def function(self, t: Term, bound: Bound) -> Number:
        """A power, or any function that has a record."""
        arguments = [self.number(a, bound) for a in t.args]
        try:
            return functions.apply(t.op, *arguments)
        except Undefined:
            if not self.evaluation.in_proof:
                raise
            return 0 if t.op == "pow" and is_zero(arguments[0]) else _ARBITRARY

    def _cases(self, t: Term, bound: Bound) -> Value:
        try:
            holds = self.sure(t.args[0], bound)
        except UnknownSign:
            with suppress(Undefined):
                branches = [self.number(branch, bound) for branch in t.args[1:]]
                if all(rank(x) <= Node.rank and graphs.is_total(x) for x in branches):
                    return sum(
                        self.indicator(t.args[0], bound, way) * x for way, x in zip((1, -1), branches, strict=True)
                    )
            raise
        return self.value(t.args[1 if holds else 2], bound)

    def indicator(self, condition: Term, bound: Bound, way: int) -> Number:
        """The indicator of a condition on variables of integration (`way` 1) or of its negation (−1), up to ties."""
        if condition.op == "and":
            every = scalars.product([self.indicator(part, bound, 1) for part in condition.args])
            return every if way > 0 else 1 - every
        if condition.op == "not":
            return self.indicator(condition.args[0], bound, -way)
        if condition.op in ("lt", "le"):
            low, high = (self.number(side, bound) for side in condition.args)
            if type(gap := high - low) is Node:
                return functions.apply("step", way * gap)
        return int(self.sure(condition, bound) == (way > 0))

    def _sum(self, t: Term, bound: Bound) -> Number:
        if ends := self.growing_range(t, bound):
            return partial_sums.partial_sum(self.body(t, bound), *ends, self.evaluation.numerics)
        return scalars.total(self.each(self.number, t, bound))

    def _prod(self, t: Term, bound: Bound) -> Number:
        if ends := self.growing_range(t, bound):
            return partial_sums.partial_product(self.body(t, bound), *ends, self.evaluation.integrator.variable("line"))
        return scalars.product(self.each(self.number, t, bound))

    def growing_range(self, t: Term, bound: Bound) -> tuple[int, Asymptotic] | None:
        """The ends of a binder's range, if the upper one depends on the variable of a limit or a series."""
        domain = t.args[0]
        if domain.op == "range" and type(high := self.value(domain.args[1], bound)) is Asymptotic:
            outer = (bound[place] for place in loose(t))
            if any(isinstance(x, scalars.Varying) and x.rank > high.rank for x in outer):
                raise Unknown("a sum or a product with a growing range depends on the index of another")
            return -scalars.floor(-self.number(domain.args[0], bound)), high
        return None


@memoised
def _exact(number: Term) -> Number:
    return tidy(fmpq(number.data.numerator, number.data.denominator))
