"""Writing an integral as c(u) ∫ g(y) exp(r(u) s(y)) dy, which may be differentiated under the sign."""

from functools import partial

from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.notation import exp
from derive.kernel.terms import Refused, Term, function, term
from derive.kernel.theorem import Theorem
from derive.proof.scope import Scope
from derive.proposers.algebra import Algebra, with_algebra
from derive.proposers.proofs import chained
from derive.proposers.ratios import gathered
from derive.tactics.nearby.steps import met
from derive.tactics.prover import Prover


def tilted(prover: Prover, u: Term, scope: Scope, t: Term) -> Theorem | None:
    if t.op != "integral" or u in t.args[0].free or u not in t.free:
        return None
    (region, integrand), (y, inner) = t.args, scope.enter(t.args[0])
    inner = prover.with_signs(inner, integrand[y])
    c, g, r, s = with_algebra(inner.facts, partial(_parts, integrand[y], u, y))
    rest = g * exp(r * s)
    same = kernel.congruent_body(t, kernel.generalise(inner.algebra(integrand[y], c * rest), y, region))
    return chained(same, met(prover, scope, rules.integral_scale, U=region, c=c, f=function(y, rest)))


def _parts(integrand: Term, u: Term, y: Term, forms: Algebra) -> tuple[Term, Term, Term, Term]:
    laws, outside, inside, mixed = forms.laws, list[Term](), list[Term](), list[tuple[Term, Term]]()

    def place(factor: Term) -> None:
        if {u, y} <= factor.free:
            raise Refused(lambda: f"no derivative is known for the integral of {integrand}")
        (outside if u in factor.free else inside).append(factor)

    number, factors = laws.factors(forms.tidy(forms.form(integrand)))
    inside.append(term(number))
    for factor, n in factors:
        if (atom := laws.term(factor)) not in laws.exponents:
            place(atom**n)
            continue
        exponent = laws.exponents[atom] * laws.number(n)
        unit, below = laws.factors(laws.whole(exponent.bottom) ** -1)
        scale = [term(unit), *(laws.term(part) ** k for part, k in below)]
        varying = [each for each in laws.within(exponent.top) if u in each.free]
        for powers, coefficient in laws.collect(exponent.top, varying):
            r = gathered("mul", [laws.term(laws.monomial(powers)), *(part for part in scale if u in part.free)])
            s = gathered("mul", [laws.term(coefficient), *(part for part in scale if u not in part.free)])
            if u in r.free and y in s.free and y not in r.free:
                mixed.append((r, s))
            else:
                place(exp(r * s))
    if len(mixed) != 1:
        raise Refused(lambda: f"no derivative is known for the integral of {integrand}")
    return gathered("mul", outside), gathered("mul", inside), *mixed[0]
