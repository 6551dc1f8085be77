"""Finite sets and points."""

from derive.kernel.terms import Term
from proofs_check.evaluation import regions, scalars, sets
from proofs_check.evaluation.cells import Bound
from proofs_check.evaluation.meanings.scope import Environment
from proofs_check.evaluation.scalars import tidy
from proofs_check.evaluation.sets import FiniteSet, Point, element
from proofs_check.evaluation.universe import Value


class SetMeanings(Environment):
    def _range(self, t: Term, bound: Bound) -> FiniteSet:
        low, high = -scalars.floor(-self.number(t.args[0], bound)), scalars.floor(self.number(t.args[1], bound))
        self.spend(max(high - low, 0))
        return frozenset(range(low, high + 1))

    def _set(self, t: Term, bound: Bound) -> FiniteSet:
        return frozenset([element(self.value(a, bound)) for a in t.args])

    def _union(self, t: Term, bound: Bound) -> FiniteSet:
        a, b = self.set(t.args[0], bound), self.set(t.args[1], bound)
        return a | b if t.op == "union" else a & b if t.op == "meet" else a - b

    _meet = _minus = _union

    def _filter(self, t: Term, bound: Bound) -> FiniteSet:
        return frozenset([x for x in self.members(t, bound) if self.sure(t.args[1].args[0], (x, *bound))])

    def _subsets(self, t: Term, bound: Bound) -> FiniteSet:
        return sets.subsets(self.set(t.args[0], bound), self.spend)

    def _orderings(self, t: Term, bound: Bound) -> FiniteSet:
        return sets.orderings(self.set(t.args[0], bound), self.spend)

    def _at(self, t: Term, bound: Bound) -> Value:
        return regions.coordinate(self.value(t.args[0], bound), element(self.value(t.args[1], bound)))

    def _put(self, t: Term, bound: Bound) -> Point:
        point, index = self.typed(Point, t.args[0], bound), element(self.value(t.args[1], bound))
        return Point({**point.coordinates, index: tidy(self.value(t.args[2], bound))})
