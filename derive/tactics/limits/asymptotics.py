"""The expansion of any term as x → ∞, from those of its parts."""

from __future__ import annotations

from typing import Self

from derive.kernel.notation import (
    Sum,
    upward,
)
from derive.kernel.operations import FUNCTIONS
from derive.kernel.terms import Refused, Term, make
from derive.kernel.theorem import Theorem
from derive.proof.scope import Scope
from derive.proposers.proofs import chained
from derive.tactics.limits.constants import ONE
from derive.tactics.limits.expansions import Expanded, Summand
from derive.tactics.limits.growth import as_growth
from derive.tactics.limits.sums import SumExpansions
from derive.tactics.nearby.neighbourhood import Neighbourhood
from derive.tactics.nearby.steps import in_pairs
from derive.tactics.prover import Prover


class Asymptotics(SumExpansions):
    def _expand(self, t: Term, length: int) -> Expanded:
        x, args = self.near.x, t.args
        if x not in t.free and not t.partial:
            return self._constant(t)
        match t.op:
            case "var":
                return self.plain(Summand(ONE, as_growth(0)))
            case "add":
                return self.plus([self.expand(part, length) for part in args], length)
            case "mul" if len(args) != 2:
                return self._through(in_pairs(t), length)
            case "mul":
                return self.times([self.expand(part, length) for part in args], length)
            case "pow":
                return self._power(t, length)
            case "exp":
                return self._exp(t, length)
            case "log" if args[0].op == "gamma" and (stirling := self._at_edge(t, args[0].args[0], length)):
                return stirling
            case "log":
                return self._log(t, length)
            case "abs":
                return self._abs(t, length)
            case "cases" | "call":
                return self._cases(t, length)
            case "sum" | "prod" if x not in args[0].free:
                return self._finite(t, length)
            case "sum" if args[0].op == "range" and t is Sum(make("range", ONE, args[0].args[1]), lambda j: 1):
                return self._floor(t, length)
            case "sum" if args[0].op == "range" and x not in args[0].args[0].free | args[1].free:
                return self._partial_sum(t)
            case "trace" | "det":
                return self._of_matrices(t)
            case op if op in FUNCTIONS:
                return self._function(t, length)
        raise Refused(lambda: f"no expansion is known for {t}")


class NearInfinity(Neighbourhood):
    """Here the eventual sign of a term is that of the leading term of its expansion."""

    def __init__(self, prover: Prover, scope: Scope, questions: list[Term]) -> None:
        super().__init__(prover, scope, upward, questions)
        self.asymptotics = Asymptotics(self)

    def within(self, outer: Scope) -> Self:
        inner = super().within(outer)
        inner.asymptotics = Asymptotics(inner)
        return inner

    def settle(self, t: Term) -> None:
        self.asymptotics.sign(t)

    def limit(self, family: Term) -> Theorem:
        same = self.evaluated(family[self.x])
        return self.through(same, self.asymptotics.value(same.sides[1]))

    def through(self, equation: Theorem, limit: Theorem) -> Theorem:
        """The limit of the left side of an equation, from that of the right."""
        return limit if equation.sides[1] is equation.sides[0] else chained(self.same_limit(equation), limit)
