"""The rules of differentiation, applied part by part."""

from dataclasses import dataclass, replace

from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.notation import Integer, Ne, Not, Or, Toward
from derive.kernel.operations import FUNCTIONS
from derive.kernel.terms import Like, Refused, Term, fresh, function, make, substitute
from derive.kernel.theorem import Theorem
from derive.proof.scope import Scope
from derive.proposers.proofs import chained
from derive.tactics.nearby.continuity import Continuity
from derive.tactics.nearby.steps import always, applied, in_pairs, met, restored
from derive.tactics.prover import Prover

Slope = tuple[Theorem, Term]  # that a matrix has a derivative, and what it is


@dataclass
class Differentiation:
    """Proves `Derivative(point, u ↦ t) = value`."""

    prover: Prover
    scope: Scope
    point: Term
    u: Term

    def __post_init__(self) -> None:
        self._found: dict[Term, Theorem] = {}

    def of(self, t: Term) -> Theorem:
        if t not in self._found:
            self._found[t] = self._of(t)
        return self._found[t]

    def _at_point(self, t: Term) -> Term:
        return substitute(t, {self.u: self.point})

    def _by(self, rule: rules.Rule, *premises: Theorem, **values: Like) -> Theorem:
        return met(self.prover, self.scope, rule, *premises, **{"x": self.point, **values})

    def _of(self, t: Term) -> Theorem:
        u, args = self.u, t.args
        if u not in t.free:
            return self._by(rules.derivative_constant, c=t)
        match t.op:
            case "var":
                return self._by(rules.derivative_variable)
            case "add" | "mul" if len(args) != 2:
                return self._through(in_pairs(t))
            case "add" | "mul":
                return self._of_two(rules.derivative_add if t.op == "add" else rules.derivative_mul, t)
            case "log" if t.partial:  # the chain rule does not reach inside an integral that has no value
                inner = self.of(args[0])
                return self._by(rules.derivative_logarithmic, inner, f=function(u, args[0]), a=inner.sides[1])
            case "pow" if u in args[1].free or t.partial:
                return self._of_two(rules.derivative_exponential, t)
            case "pow":
                return self._power(*args)
            case "cases" if u not in args[0].free:
                return self._cases(t)
            case "sum" | "prod" if u not in args[0].free:
                return self._finite(t)
            case "integral" if u not in args[1].free:
                return self._integral(*args)
            case "integral" if u not in args[0].free:
                return self._transform(*args)
            case "trace" | "det":
                theorem, slope = self._matrix(args[0])
                rule = rules.derivative_trace if t.op == "trace" else rules.derivative_det
                return self._by(rule, theorem, f=function(u, args[0]), A=slope, n=slope.shape[0])
            case op if op in FUNCTIONS and not any(u in parameter.free for parameter in args[:-1]):
                rule = rules.RULES[f"derivative_{op}"]
                names = [parameter.data.name for parameter in rule.statement.args[0].args[1].args[0].args[:-1]]
                return self._chained(args[-1], rule, **dict(zip(names, args, strict=False)))
        raise Refused(lambda: f"no derivative is known for {t}")

    def _through(self, equation: Theorem) -> Theorem:
        """The derivative of the left side of an equation that holds everywhere, from that of the right."""
        f, h = (function(self.u, side) for side in equation.sides)
        around, at = always(equation, self.u, Toward(self.point)), kernel.instantiate(equation, {self.u: self.point})
        same = applied(rules.derivative_congruent, around, at, x=self.point, f=f, h=h)
        return chained(same, self.of(equation.sides[1]))

    def _of_two(self, rule: rules.Rule, t: Term) -> Theorem:
        one, other = map(self.of, t.args)
        f, h = (function(self.u, part) for part in t.args)
        return self._by(rule, one, other, f=f, h=h, a=one.sides[1], b=other.sides[1])

    def _chained(self, inner: Term, rule: rules.Rule, **values: Like) -> Theorem:
        """The derivative of a function of `inner`, given the rule for that of the function itself."""
        if inner is self.u:
            return self._by(rule, **values)
        first, value = self.of(inner), restored(self.scope, self._at_point(inner))
        y = value.sides[1]
        second = self._by(rule, x=y, **values)
        f, h = function(self.u, inner), second.sides[0].args[1]
        return self._by(rules.chain_rule, first, value, second, f=f, h=h, y=y, a=first.sides[1], b=second.sides[1])

    def _power(self, base: Term, exponent: Term) -> Theorem:
        whole = self.scope.holds(Integer(exponent))
        if whole and (exponent.op == "num" or self.scope.holds(Or(exponent >= 0, Ne(self._at_point(base), 0)))):
            return self._chained(base, rules.derivative_a_whole_power, n=exponent)
        return self._chained(base, rules.derivative_a_power, a=exponent)

    def _cases(self, t: Term) -> Theorem:
        tests = t.args[0], Not(t.args[0])
        slopes = [replace(self, scope=self.scope.given(c)).of(v) for c, v in zip(tests, t.args[1:], strict=True)]
        (f, h), (a, b) = (function(self.u, v) for v in t.args[1:]), (slope.sides[1] for slope in slopes)
        return self._by(rules.derivative_cases, *map(kernel.discharge, slopes, tests), phi=tests[0], f=f, h=h, a=a, b=b)

    def _finite(self, t: Term) -> Theorem:
        (j, inner), domain = self.scope.enter(t.args[0]), t.args[0]
        each, rule = replace(self, scope=inner).of(t.args[1][j]), rules.derivative_sum
        if t.op == "prod":
            nonzero = self.prover.glance(inner, Ne(self._at_point(t.args[1][j]), 0))
            rule = rules.derivative_nonzero_product if nonzero else rules.derivative_product
        terms, slopes = function(j, each.sides[0].args[1]), function(j, each.sides[1])
        return self._by(rule, kernel.generalise(each, j, domain), J=domain, f=terms, w=slopes)

    def _integral(self, region: Term, integrand: Term) -> Theorem:
        """By the fundamental theorem of calculus, if just one limit varies."""
        varying = [place for place, end in enumerate(region.args) if self.u in end.free]
        if region.op not in ("between", "above", "below") or len(varying) != 1:
            raise Refused(lambda: f"no derivative is known for an integral over {region}")
        end, fixed = region.args[varying[0]], region.args[varying[0] - 1]
        rule = {
            "above": rules.derivative_above,
            "below": rules.derivative_below,
            "between": rules.derivative_upper_limit if varying[0] else rules.derivative_lower_limit,
        }[region.op]
        y = self._at_point(end)
        continuous = Continuity(self.prover, self.scope, Toward(y), self.u).limit(integrand[self.u])
        first, second = self.of(end), self._by(rule, continuous, x=y, f=integrand, a=fixed, b=fixed)
        f, h = function(self.u, end), second.sides[0].args[1]
        premises = first, kernel.reflexive(y), second
        return self._by(rules.chain_rule, *premises, f=f, h=h, y=y, a=first.sides[1], b=second.sides[1])

    def _transform(self, region: Term, integrand: Term) -> Theorem:
        """Of an integral in the form that `tilted` gives it."""
        y = fresh("y")
        g, growth = integrand[y].args
        r, s = growth.args[0].args
        return self._chained(r, rules.derivative_transform, U=region, f=function(y, g), h=function(y, s))

    def _matrix(self, t: Term) -> Slope:
        u, args, (n, p) = self.u, t.args, t.shape
        if u not in t.free:
            return self._by(rules.derivative_fixed_matrix, A=t, n=n, p=p), make("zero", n, p)
        if t.op == "msum" and u not in args[0].free:
            j, inner = self.scope.enter(args[0])
            each, slope = replace(self, scope=inner)._matrix(args[1][j])
            f, h = function(j, function(u, args[1][j])), function(j, slope)
            every = kernel.generalise(each, j, args[0])
            return self._by(rules.derivative_msum, every, J=args[0], f=f, h=h, n=n, p=p), make("msum", args[0], h)
        if t.op not in ("madd", "mmul", "scale", "transpose", "inverse"):
            raise Refused(lambda: f"no derivative is known for {t}")
        parts = [self._matrix(part) if part.shape else (self.of(part), self.of(part).sides[1]) for part in args]
        (first, last), (a, b) = map(self._at_point, (args[0], args[-1])), (parts[0][1], parts[-1][1])
        values = {"f": function(u, args[0]), "h": function(u, args[-1]), "A": a, "a": a, "B": b, "n": n, "p": p}
        match t.op:
            case "madd":
                slope = a + b
            case "mmul":
                slope, values = a @ last + first @ b, values | {"p": first.shape[1], "q": p}
            case "scale":
                slope = a * last + first * b
            case "transpose":
                slope, values = a.T, values | {"n": p, "p": n}
            case _:
                slope = -1 * (first.inv @ a @ first.inv)
        return self._by(rules.RULES[f"derivative_{t.op}"], *(theorem for theorem, _ in parts), **values), slope
