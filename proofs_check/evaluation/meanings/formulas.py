"""The meanings of connectives, quantifiers and relations."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial, wraps
from typing import TypeAlias

from flint import arb

from derive.kernel.terms import Term
from proofs_check.evaluation import limits, matrices, quadratics, regions, truth
from proofs_check.evaluation.asymptotics import Asymptotic
from proofs_check.evaluation.cells import Bound
from proofs_check.evaluation.graphs import Node
from proofs_check.evaluation.limits import Approach
from proofs_check.evaluation.meanings.scope import Environment
from proofs_check.evaluation.scalars import NUMBERS, Divergent, Meaningless, Undefined, Unknown
from proofs_check.evaluation.sets import element
from proofs_check.evaluation.truth import FALSE, TRUE, Truth, every
from proofs_check.evaluation.universe import Value

_Predicate: TypeAlias = Callable[["FormulaMeanings", Term, Bound], Truth]


def _false_on_divergence(predicate: _Predicate) -> _Predicate:
    """Inside a proof, what diverges equals only what also diverges, and has no other property."""

    @wraps(predicate)
    def meaning(self: "FormulaMeanings", t: Term, bound: Bound) -> Truth:
        try:
            return predicate(self, t, bound)
        except Divergent:
            if not self.evaluation.in_proof:
                raise
            return Truth(t.op == "eq" and not any(self.converges(side, bound) for side in t.args), vanishing=True)

    return meaning


class FormulaMeanings(Environment):
    def _and(self, t: Term, bound: Bound) -> Truth:
        return every(partial(self.truth, a, bound) for a in t.args)

    def _not(self, t: Term, bound: Bound) -> Truth:
        return self.denial(t.args[0], bound)

    def denial(self, t: Term, bound: Bound) -> Truth:
        return self.truth(t, bound).denied()

    def _or(self, t: Term, bound: Bound) -> Truth:
        return every(partial(self.denial, a, bound) for a in t.args).denied()

    def _implies(self, t: Term, bound: Bound) -> Truth:
        condition, consequence = partial(self.truth, t.args[0], bound), partial(self.denial, t.args[1], bound)
        failure = every([condition, consequence])
        if failure.holds and failure.certain:
            return consequence().denied()
        return failure.denied()

    def _forall(self, t: Term, bound: Bound) -> Truth:
        def at(x: Value) -> Truth:
            return self.truth(t.args[1].args[0], (x, *bound))

        if t.args[0].op == "vectors" and (body := t.args[1].args[0]).op == "le":
            x, _, variables = regions.chart(self.region(t.args[0], bound), self.evaluation.integrator.variable)
            self.spend(15 * (1 + len(variables)) ** 4)
            with suppress(Unknown, Undefined):
                low, high = (self.number(side, (x, *bound)) for side in body.args)
                if (holds := quadratics.is_nonnegative(high - low, variables)) is not None:
                    return Truth(holds)
        if t.args[0].sort == "region":
            return regions.throughout(self.region(t.args[0], bound), at, self.evaluation.integrator.variable)
        return every(partial(at, x) for x in self.members(t, bound))

    def sides(self, t: Term, bound: Bound) -> tuple[Value, Value]:
        a, b = (self.remembered(side, bound) for side in t.args)
        self.evaluation.varying += [x for x in (a, b) if type(x) is Node]
        return a, b

    @_false_on_divergence
    def _eq(self, t: Term, bound: Bound) -> Truth:
        a, b = self.sides(t, bound)
        if self.evaluation.solved and self is self.evaluation.scope and (t, bound) in self.evaluation.solved:
            return Truth(True, sides=(a, b))
        return truth.equal(a, b)

    @_false_on_divergence
    def _lt(self, t: Term, bound: Bound) -> Truth:
        a, b = self.sides(t, bound)
        if not (isinstance(a, NUMBERS) and isinstance(b, NUMBERS)):
            raise Meaningless("something that is no number is used as one")
        if type(gap := b - a) is Node:
            self.evaluation.varying.append(Node("abs", (gap,), gap.mask, 0))  # its kinks are the ties
        return truth.below(a, b, t.op == "lt")

    _le = _lt

    @_false_on_divergence
    def _member(self, t: Term, bound: Bound) -> Truth:
        x, domain = self.value(t.args[0], bound), t.args[1]
        if domain.sort == "region":
            return regions.contains(self.region(domain, bound), x)
        if domain.op == "subsets" and type(x) is frozenset:
            return TRUE if x <= self.set(domain.args[0], bound) else FALSE
        return TRUE if element(x) in self.set(domain, bound) else FALSE

    def _subset(self, t: Term, bound: Bound) -> Truth:
        a, b = self.set(t.args[0], bound), self.set(t.args[1], bound)
        return Truth(a <= b, sides=(a, b))

    @_false_on_divergence
    def _integer(self, t: Term, bound: Bound) -> Truth:
        x = self.number(t.args[0], bound)
        if type(x) is Asymptotic and x.is_whole():
            return TRUE
        return FALSE if isinstance(x, arb) and not x.contains_integer() else Truth(type(element(x)) is int)

    def _posdef(self, t: Term, bound: Bound) -> Truth:
        a = self.matrix(t.args[0], bound)
        symmetric = truth.equal(a, a.transpose())
        if not symmetric.holds:
            return FALSE
        return every([lambda: symmetric, *(partial(truth.below, 0, x, True) for x in matrices.positive_if_definite(a))])

    def converges(self, t: Term, bound: Bound) -> bool:
        try:
            self.remembered(t, bound)
        except Divergent:
            return False
        return True

    def _converges(self, t: Term, bound: Bound) -> Truth:
        return Truth(self.converges(t.args[0], bound))

    def _eventually(self, t: Term, bound: Bound) -> Truth:
        return limits.eventually(
            lambda x: self.truth(t.args[1].args[0], (x, *bound)), self.typed(Approach, t.args[0], bound)
        )
