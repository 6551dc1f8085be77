"""Integrals of sines and cosines over a quarter, a half or the whole of a turn, by the tangent of an angle."""

from fractions import Fraction

from derive.kernel import rules
from derive.kernel.terms import Refused, Term
from derive.kernel.theorem import Theorem
from derive.language import pi
from derive.matching import heads
from derive.proof.scope import Scope
from derive.proposers.algebra import with_algebra
from derive.proposers.ratios import constant_of
from derive.tactics.integration.steps import Steps, inside, then


def turns(scope: Scope, t: Term) -> Fraction | None:
    """The length of the interval over 2π, if the integrand holds a sine or a cosine."""
    if t.args[0].op != "between" or heads(t.args[1]).isdisjoint(("sin", "cos")):
        return None
    a, b = t.args[0].args
    return with_algebra(scope.facts, lambda forms: constant_of(forms.form((b - a) / (2 * pi))))


def by_tangent(steps: Steps, scope: Scope, t: Term) -> Theorem:
    """Over a quarter or a half of a turn, the substitution makes the sines and cosines algebraic."""
    (a, b), f = t.args[0].args, t.args[1]
    step = steps.cite(scope, rules.substitute_tangent, f=f, a=a, b=b)
    step = then(step, lambda integral: inside(scope, integral, steps.tidy))
    if not heads(step.sides[1]).isdisjoint(("sin", "cos", "atan")):
        raise Refused("the integrand does not become algebraic")
    return step
