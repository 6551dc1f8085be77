"""Integrals over a vector of exp(a quadratic form), times a polynomial of degree 2 at most: complete the square."""

from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.terms import Refused, Term, term
from derive.kernel.theorem import Theorem
from derive.language import Eq, Matrix, PositiveDefinite, exp, trace
from derive.proof.closing import cite
from derive.proof.scope import Scope, chained
from derive.proof.simplify import simplify
from derive.proposers.algebra import Algebra, with_algebra
from derive.tactics.linear_algebra.knowledge import with_relations
from derive.tactics.linear_algebra.normal_forms import normalised
from derive.tactics.linear_algebra.quadratics import coefficients, symmetric_part
from derive.tactics.prover import Prover


def gaussian_integral(prover: Prover, scope: Scope, t: Term) -> Theorem:
    """An integral over `Vectors(n)` = its value."""
    region, (point, inner) = t.args[0], scope.enter(t.args[0], "x")
    body, x = t.args[1][point], Matrix(point, region.args[0], 1)
    inner = prover.with_signs(inner, body)
    (c, b, B), (level, slope, curvature) = with_algebra(inner.facts, lambda forms: _split(forms, body, x))
    k, shape = with_relations(prover, scope, [curvature], lambda known: symmetric_part(known, -2 * curvature))
    A, mean = shape if k is term(1) else k * shape, shape.inv @ slope / k
    for needed in k > 0, PositiveDefinite(shape), PositiveDefinite(A):
        scope = scope.knowing(prover.prove(scope, needed))
    height = exp(level + trace(slope.T @ mean) / 2)
    values = {"c": height * c, "b": height * b, "B": height * B, "y": mean, "A": A, "n": region.args[0]}
    standard = cite(scope, rules.gaussian_vector_moments, **values)
    point, inner = scope.enter(region, "x")
    same = prover.prove(inner, Eq(t.args[1][point], standard.sides[0].args[1][point]))
    value = chained(kernel.congruent_body(t, kernel.generalise(same, point, region)), standard)
    scope, normal = normalised(prover, scope, value.sides[1])
    return chained(value, normal, simplify(scope, normal.sides[1]))


def _split(forms: Algebra, body: Term, x: Term) -> tuple[tuple[Term, Term, Term], tuple[Term, Term, Term]]:
    """The integrand as one quadratic times the exponential of another."""
    laws, form, (point,) = forms.laws, forms.tidy(forms.form(body)), x.args[:1]
    varying = [atom for atom in laws.within(form.top) if point in atom.free and atom in laws.exponents]
    if len(varying) != 1 or len(parts := laws.collect(form.top, varying)) != 1:
        raise Refused(lambda: f"{body} is not a Gaussian integrand")
    factor = parts[0][1] * laws.whole(form.bottom) ** -1
    return coefficients(forms, factor, x), coefficients(forms, laws.exponents[varying[0]], x)
