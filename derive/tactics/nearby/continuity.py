"""Limits that come from the limits of a term's parts."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.notation import Derivative, Integer, Not
from derive.kernel.operations import FUNCTIONS
from derive.kernel.terms import Like, Refused, Term, function, make
from derive.kernel.theorem import Theorem
from derive.proof.scope import Scope
from derive.proposers.proofs import chained
from derive.tactics.nearby.steps import always, applied, in_pairs, met, restored
from derive.tactics.prover import Prover


@dataclass
class Continuity:
    """Proves `Limit(approach, x ↦ t) = value`, where each operation in t is continuous at the limits of its parts."""

    prover: Prover
    scope: Scope
    approach: Term
    x: Term
    known: Mapping[Term, Theorem] = field(default_factory=dict)  # the limits of some parts

    def __post_init__(self) -> None:
        self._found = dict(self.known)

    def limit(self, t: Term) -> Theorem:
        if t not in self._found:
            self._found[t] = self._limit(t)
        return self._found[t]

    def same(self, equation: Theorem) -> Theorem:
        """The limit of the left side = that of the right, if they are equal for every x."""
        f, h = (function(self.x, side) for side in equation.sides)
        return applied(rules.limit_congruent, always(equation, self.x, self.approach), F=self.approach, f=f, h=h)

    def _by(self, rule: rules.Rule, *premises: Theorem, **values: Like) -> Theorem:
        return met(self.prover, self.scope, rule, *premises, F=self.approach, **values)

    def _of_two(self, rule: rules.Rule, t: Term) -> Theorem:
        one, other = map(self.limit, t.args)
        f, h = (function(self.x, part) for part in t.args)
        return self._by(rule, one, other, f=f, h=h, a=one.sides[1], b=other.sides[1])

    def _limit(self, t: Term) -> Theorem:
        x, args = self.x, t.args
        if x not in t.free:
            return self._by(rules.limit_constant, c=t)
        match t.op:
            case "var" if self.approach.op == "toward":
                return applied(rules.limit_toward, a=self.approach.args[0])
            case "add" | "mul" if len(args) != 2:
                step = in_pairs(t)
                regrouped = kernel.symmetric(in_pairs(make(t.op, *(self.limit(part).sides[1] for part in args))))
                return chained(self.same(step), self.limit(step.sides[1]), regrouped)
            case "add" | "mul":
                return self._of_two(rules.limit_add if t.op == "add" else rules.limit_mul, t)
            case "pow" if x not in args[1].free and self.scope.holds(Integer(args[1])):
                base = self.limit(args[0])
                return self._by(rules.limit_whole_power, base, f=function(x, args[0]), a=base.sides[1], n=args[1])
            case "pow":
                return self._of_two(rules.limit_power, t)
            case "polygamma" if x not in args[0].free:
                return self._polygamma(t)
            case "cases" if x not in args[0].free:
                return self._cases(t)
            case "sum" | "prod" if x not in args[0].free:
                return self._finite(t)
            case "call" if t.data.itself is None:
                step = kernel.write_out(t)
                return chained(self.same(step), self.limit(step.sides[1]))
            case "trace" | "det" if self.approach.op == "toward":
                limit = self.differentiable(self.approach.args[0], function(x, t))
                return chained(limit, restored(self.scope, limit.sides[1]))
            case op if op in FUNCTIONS and op != "polygamma":
                return self._function(t)
        raise Refused(lambda: f"{t} is not known to be continuous")

    def _function(self, t: Term) -> Theorem:
        rule, limits = rules.RULES[f"{t.op}_continuous"], [self.limit(part) for part in t.args]
        values: dict[str, Term] = {}
        for variable, part, limit in zip(rule.statement.args[1].args, t.args, limits, strict=True):
            values |= {variable.data.name: limit.sides[1], f"f_{variable.data.name}": function(self.x, part)}
        return self._by(rule, *limits, **values)

    def _polygamma(self, t: Term) -> Theorem:
        inner, outer = self.limit(t.args[1]), function(self.x, make(t.op, t.args[0], self.x))
        continuous = self.differentiable(inner.sides[1], outer)
        return self._by(
            rules.limit_composed, inner, continuous, f=function(self.x, t.args[1]), h=outer, a=inner.sides[1]
        )

    def differentiable(self, point: Term, family: Term) -> Theorem:
        slope = self.prover.evaluated(self.scope, Derivative(point, family))
        if slope.sides[1].partial:
            raise Refused(lambda: f"{family} is not known to be continuous at {point}")
        return applied(rules.differentiable_continuous, slope, x=point, f=family, a=slope.sides[1])

    def _cases(self, t: Term) -> Theorem:
        test, tests = t.args[0], (t.args[0], Not(t.args[0]))
        limits = [replace(self, scope=self.scope.given(c)).limit(v) for c, v in zip(tests, t.args[1:], strict=True)]
        (f, h), (a, b) = (function(self.x, v) for v in t.args[1:]), (limit.sides[1] for limit in limits)
        theorem = self._by(rules.limit_cases, *map(kernel.discharge, limits, tests), phi=test, f=f, h=h, a=a, b=b)
        return chained(theorem, restored(self.scope, theorem.sides[1]))

    def _finite(self, t: Term) -> Theorem:
        j, inner = self.scope.enter(t.args[0])
        each = replace(self, scope=inner).limit(t.args[1][j])
        rule = rules.limit_sum if t.op == "sum" else rules.limit_product
        terms, limits = function(j, each.sides[0].args[1]), function(j, each.sides[1])
        return self._by(rule, kernel.generalise(each, j, t.args[0]), J=t.args[0], f=terms, w=limits)
