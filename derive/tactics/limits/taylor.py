"""Taylor's theorem, with a remainder that tends to 0, from L'Hôpital's rule."""

from fractions import Fraction
from math import factorial
from typing import NamedTuple

from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.notation import Cases, Derivative, Eq, Ne, Toward
from derive.kernel.terms import Term, function, substitute, term
from derive.kernel.theorem import Theorem
from derive.proof.scope import Scope
from derive.proof.simplify import simplify
from derive.proposers.proofs import chained
from derive.tactics import derivatives
from derive.tactics.nearby.continuity import Continuity
from derive.tactics.nearby.neighbourhood import Neighbourhood
from derive.tactics.nearby.steps import applied, met
from derive.tactics.prover import Prover

_ZERO = term(0)


class Taylor(NamedTuple):
    """f(v) = c₀ + v (c₁ + … v (cₙ + remainder(v))) for every v, and the remainder is continuous at 0, where it is 0."""

    v: Term
    coefficients: list[Term]
    equation: Theorem
    continuous: Theorem
    at_zero: Theorem

    def at(self, values: dict[Term, Term]) -> "Taylor":
        theorems = (kernel.instantiate(theorem, values) for theorem in self[2:])
        return Taylor(self.v, [substitute(c, values) for c in self.coefficients], *theorems)


def taylor(prover: Prover, scope: Scope, f: Term, degree: int) -> Taylor:
    near = Neighbourhood(prover, scope, Toward(0))
    v, slopes = near.x, [f[near.x]]

    def slope(t: Term) -> Theorem:
        near.learn_domain(t)
        return derivatives.value(prover, near.scope, Derivative(v, function(v, t)))

    def vanishing(t: Term) -> Theorem:
        limit = Continuity(prover, scope, near.approach, v).limit(t)
        return chained(limit, scope.algebra(limit.sides[1], _ZERO))

    for _ in range(degree):
        slopes.append(slope(slopes[-1]).sides[1])
    at_zero = [substitute(t, {v: _ZERO}) * Fraction(1, factorial(k)) for k, t in enumerate(slopes)]
    coefficients = [simplify(scope, c).sides[1] for c in at_zero]
    errors, steps = [f[v] - _horner(coefficients, v)], []
    for _ in range(degree):
        steps.append(slope(errors[-1]))
        errors.append(steps[-1].sides[1])
    near.add(Ne(v, 0), lambda: applied(rules.eventually_apart, a=0))

    def divided(limit: Theorem, error: Term, n: int) -> Theorem:
        return chained(near.same_limit(near.scope.algebra(error / v**n, limit.sides[0].args[1][v])), limit)

    small = divided(vanishing(errors[-1]), errors[-1], 0)
    for n, (error, step) in enumerate(zip(reversed(errors[:-1]), reversed(steps), strict=True)):
        premises = vanishing(error), near.eventually(step), small
        values = {"f": function(v, error), "h": function(v, step.sides[1]), "n": term(n)}
        small = divided(met(prover, scope, rules.taylor_step, *premises, **values), error, n + 1)
    return _with_remainder(near, f[v], coefficients, small)


def _horner(coefficients: list[Term], v: Term, remainder: Term = _ZERO) -> Term:
    value = coefficients[-1] + remainder
    for c in reversed(coefficients[:-1]):
        value = c + v * value
    return value


def _with_remainder(near: Neighbourhood, value: Term, coefficients: list[Term], small: Theorem) -> Taylor:
    v, scope = near.x, near.outer
    quotient = small.sides[0].args[1][v]
    remainder = Cases(Eq(v, 0), 0, quotient)
    at_zero = applied(rules.case_holds, kernel.reflexive(_ZERO), phi=Eq(0, 0), s=0, t=substitute(quotient, {v: _ZERO}))
    elsewhere = applied(rules.case_fails, phi=Eq(v, 0), s=0, t=quotient)
    continuous = chained(near.same_limit(elsewhere), small, kernel.symmetric(at_zero))
    equation = scope.by_cases(Eq(v, 0), lambda case: case.algebra(value, _horner(coefficients, v, remainder)))
    return Taylor(v, coefficients, equation, continuous, at_zero)
