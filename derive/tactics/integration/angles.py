"""Integrals of sines and cosines over a quarter, a half or the whole of a turn, by the tangent of an angle."""

from fractions import Fraction

from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.terms import Refused, Term, substitute, subterms
from derive.kernel.theorem import Theorem
from derive.language import pi
from derive.matching import heads
from derive.proof.scope import Scope, chained
from derive.proposers.algebra import with_algebra
from derive.proposers.ratios import constant_of
from derive.tactics.integration.steps import Steps, inside, then
from derive.tactics.nearby.steps import met


def turns(scope: Scope, t: Term) -> Fraction | None:
    """The length of the interval over 2π, if the integrand holds a sine or a cosine."""
    if t.args[0].op != "between" or heads(t.args[1]).isdisjoint(("sin", "cos")):
        return None
    a, b = t.args[0].args
    return with_algebra(scope.facts, lambda forms: constant_of(forms.form((b - a) / (2 * pi))))


def in_halves(steps: Steps, scope: Scope, t: Term) -> Theorem:
    """A whole turn as two halves, which start from m if the angle is x − m."""
    (a, b), f, (x, _) = t.args[0].args, t.args[1], scope.enter(t.args[0])
    angle = next(part.args[0] for part in subterms(f[x]) if part.op in ("sin", "cos"))
    step, phase = kernel.reflexive(t), substitute(angle, {x: a})
    if not angle.loose and with_algebra(scope.facts, lambda forms: constant_of(forms.form(phase / pi))) is None:
        step = met(steps.prover, scope, rules.integral_periodic, f=f, a=a, b=b, c=a - phase)
    a, b = step.sides[1].args[0].args
    return chained(step, steps.cite(scope, rules.interval_split, f=f, a=a, z=a + pi, b=b))


def by_tangent(steps: Steps, scope: Scope, t: Term) -> Theorem:
    """Over a quarter or a half of a turn, the substitution makes the sines and cosines algebraic."""
    (a, b), f = t.args[0].args, t.args[1]
    step = steps.cite(scope, rules.substitute_tangent, f=f, a=a, b=b)
    step = then(step, lambda integral: inside(scope, integral, steps.tidy))
    if not heads(step.sides[1]).isdisjoint(("sin", "cos", "atan")):
        raise Refused("the integrand does not become algebraic")
    return step
