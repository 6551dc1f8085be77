"""Arithmetic, functions, and finite sums and products."""

from functools import cache

from flint import arb, fmpq

from derive.kernel.terms import Term
from proofs_check.evaluation import functions, partial_sums, scalars, symbolic
from proofs_check.evaluation.asymptotics import Asymptotic
from proofs_check.evaluation.cells import Bound
from proofs_check.evaluation.meanings.scope import Scope
from proofs_check.evaluation.scalars import Undefined, Value, is_zero, tidy

_ARBITRARY = fmpq(17, 7)  # inside a proof, the value of a function outside its domain


class NumberMeanings(Scope):
    def _num(self, t: Term, bound: Bound) -> Value:
        return _exact(t)

    def _pi(self, t: Term, bound: Bound) -> Value:
        return symbolic.pi()

    def _euler(self, t: Term, bound: Bound) -> Value:
        return arb.const_euler()

    def _add(self, t: Term, bound: Bound) -> Value:
        return scalars.total([self.number(a, bound) for a in t.args])

    def _mul(self, t: Term, bound: Bound) -> Value:
        return scalars.product([self.number(a, bound) for a in t.args])

    def function(self, t: Term, bound: Bound) -> Value:
        """A power, or any function that has a record."""
        arguments = [self.number(a, bound) for a in t.args]
        try:
            return functions.apply(t.op, *arguments)
        except Undefined:
            if not self.evaluation.in_proof:
                raise
            return 0 if t.op == "pow" and is_zero(arguments[0]) else _ARBITRARY

    def _cases(self, t: Term, bound: Bound) -> Value:
        return self.value(t.args[1 if self.sure(t.args[0], bound) else 2], bound)

    def _sum(self, t: Term, bound: Bound) -> Value:
        if ends := self.growing_range(t, bound):
            return partial_sums.partial_sum(self.body(t, bound), *ends, self.evaluation.numerics)
        return scalars.total(self.each(t, bound))

    def _prod(self, t: Term, bound: Bound) -> Value:
        if ends := self.growing_range(t, bound):
            return partial_sums.partial_product(self.body(t, bound), *ends, self.evaluation.integrator.variable("line"))
        return scalars.product(self.each(t, bound))

    def growing_range(self, t: Term, bound: Bound) -> tuple[int, Asymptotic] | None:
        """The ends of a binder's range, if the upper one depends on the variable of a limit or a series."""
        domain = t.args[0]
        if domain.op == "range" and type(high := self.value(domain.args[1], bound)) is Asymptotic:
            return -scalars.floor(-self.number(domain.args[0], bound)), high
        return None


@cache
def _exact(number: Term) -> Value:
    return tidy(fmpq(number.data.numerator, number.data.denominator))
