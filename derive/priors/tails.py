"""Whether the integral of a positive function converges, from its limits at the ends of the interval.

Each interval is first stretched into the line, on which a power of the distance from an end becomes an exponential.
"""

from collections.abc import Sequence
from contextlib import suppress

from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.notation import Eventually, Limit, Toward, upward
from derive.kernel.terms import Refused, fresh, function, make, subterms
from derive.kernel.theorem import Theorem
from derive.language import Converges, Eq, In, Not, Term, exp, log, positives, reals, term
from derive.priors.values import closed
from derive.proof.scope import Scope, chained, from_premises
from derive.proof.simplify import plain_form
from derive.proposers.proofs import carried, cut
from derive.tactics.auto.goals import Goals
from derive.tactics.nearby.continuity import Continuity
from derive.tactics.nearby.steps import applied, met
from derive.tactics.prover import Prover

_ZERO = term(0)


class Unsettled(Exception):
    """The behaviour at an end is not known, or may differ between values of the constants."""


def on_half_line(prover: Prover, scope: Scope, integral: Term) -> Theorem:
    """An integral over an interval with an end = one over the positive numbers."""
    region, f = integral.args
    if region is positives:
        return kernel.reflexive(integral)
    ends = dict(zip({"above": "a", "below": "b", "between": "ab"}[region.op], region.args, strict=True))
    return met(prover, scope, rules.RULES[f"substitute_{region.op}"], f=f, **ends)


def _on_line(prover: Prover, scope: Scope, integral: Term) -> Theorem:
    if integral.args[0] is reals:
        return kernel.reflexive(integral)
    step = on_half_line(prover, scope, integral)
    return chained(step, applied(rules.substitute_exp, f=step.sides[1].args[1]))


def _place(region: Term, u: Term) -> Term:
    """The point of an interval that the substitutions put at u on the line."""
    if region is reals or region is positives:
        return u if region is reals else exp(u)
    a, b = region.args[0], region.args[-1]
    return {"above": a + exp(u), "below": b - exp(u), "between": (a + b * exp(u)) / (1 + exp(u))}[region.op]


def with_polygamma_bounds(scope: Scope, *terms: Term) -> Scope:
    """The scope, with ψ(x) < log x and ψ′(x) > 1/x for each positive x at which the terms take them."""
    bounds = {term(0): rules.digamma_below_log, term(1): rules.trigamma_above_reciprocal}
    for part in dict.fromkeys(part for t in terms for part in subterms(t) if part.op == "polygamma" and not part.loose):
        order, x = part.args
        if order in bounds and scope.holds(x > 0):
            bound = applied(bounds[order], scope.logic(x > 0), x=x)
            for place in (0, 1) if x.op == "num" else ():  # as the prover writes it: ψ(1) is −γ
                bound = carried(bound, closed(Goals(), scope, bound.conclusion.args[place]), place)
            scope = scope.knowing(bound)
    return scope


def known_throughout(prover: Prover, scope: Scope, x: Term, region: Term, *terms: Term) -> tuple[Scope, list[Theorem]]:
    """The scope in which x is in the region and the signs within these terms are known, and what it says of x."""
    inner = prover.with_signs(with_polygamma_bounds(scope.given(In(x, region)), *terms), *terms)
    return inner, [known for known in inner.theorems if x in known.conclusion.free and known.step != "assume"]


def converges(prover: Prover, scope: Scope, integral: Term, power: Term, *throughout: Theorem) -> Theorem:
    """That it converges, since on the line its tails fall faster than 1/u^`power`.

    The theorems in `throughout` say what holds at each point of its interval, and keeps the integrand continuous.
    """
    region, step = integral.args[0], _on_line(prover, scope, integral)
    f, (u, inner), v = step.sides[1].args[1], scope.enter(reals, "u"), fresh("v")
    place = _place(region, u)
    gaps = [place - end for end in region.args]
    inner = prover.with_signs(inner, *(log(gap) for gap in gaps[:1]), *(log(-gap) for gap in gaps[1:]))
    within = prover.prove(inner, In(place, region))
    inner = inner.knowing(within, *(cut(kernel.specialise(known, place), [within]) for known in throughout))
    continuous = kernel.generalise(Continuity(prover, inner, Toward(u), v).limit(f[v]), u, reals)
    tails = [prover.prove(scope, Eq(Limit(upward, function(v, v**power * f[end])), 0)) for end in (v, -v)]
    theorem = met(prover, scope, rules.tails_converge, continuous, *tails, f=f, p=power)
    return kernel.transport(kernel.symmetric(kernel.congruent(Converges(integral), 0, step)), theorem)


def diverges(prover: Prover, scope: Scope, integral: Term, poles: Sequence[Term] = ()) -> Theorem:
    """That it does not converge, since on the line a tail stays above 1/u: its own, or that beside a pole."""
    step, u = _on_line(prover, scope, integral), fresh("u")
    f = step.sides[1].args[1]
    for way in map(term, (1, -1)):
        with suppress(Refused):
            heavy = prover.prove(scope, Eventually(upward, function(u, u * f[way * u] > 1)))
            return carried(met(prover, scope, rules.tail_diverges, heavy, f=f, c=way), kernel.symmetric(step))
    for pole in poles if integral.args[0].op == "above" else ():
        with suppress(Refused):
            split = met(prover, scope, rules.integral_split, f=integral.args[1], a=integral.args[0].args[0], b=pole)
            parts = kernel.convergence(split.sides[1]), diverges(prover, scope, split.sides[1].args[1])
            return carried(from_premises(Not(Converges(split.sides[1])), parts), kernel.symmetric(split))
    raise Refused(lambda: f"no tail of {integral} is shown to be heavy")


def least_exponent(prover: Prover, scope: Scope, weight: Term, bases: Sequence[Term]) -> Term | None:
    """A proposal for the infimum of the q > 0 at which an integral, `weight`, converges once divided by base^q.

    It must do so for each base, which is a family that is at least 1. None says that no q will do.
    """
    u, region, w = fresh("u"), weight.args[0], _on_line(prover, scope, weight).sides[1].args[1]
    found, unsettled = [], False
    for end, base in ((end, base) for end in (u, -u) for base in bases):
        try:
            found.append(_at_end(prover, scope, u, w[end], base[_place(region, end)]))
        except Unsettled:
            unsettled = True
    exponents = [q for q in found if q is not None]
    if len(exponents) < len(found):
        return None
    for q in () if unsettled else exponents:
        if all(other is q or prover.glance(scope, other <= q) for other in exponents):
            return q
    raise Unsettled


def _at_end(prover: Prover, scope: Scope, u: Term, weight: Term, base: Term) -> Term | None:
    """u · weight is base to this power as u → ∞, so that dividing by any greater power leaves less than 1/u."""

    def limit(t: Term) -> Term:
        return prover.evaluated(scope, Limit(upward, function(u, t))).sides[1]

    if limit(u**2 * weight) is _ZERO:
        return _ZERO
    ratio = log(u * weight) / log(base)
    value = limit(ratio)
    if not value.partial and not any(part.op == "cases" for part in subterms(value)):
        if prover.glance(scope, value <= 0):
            return _ZERO
        if prover.glance(scope, value >= 0):
            return plain_form(scope, value)
    elif limit(1 / ratio) is _ZERO:
        with suppress(Refused):
            prover.prove(scope, Eventually(upward, function(u, ratio > 0)))
            return None
    raise Unsettled


def integral_of(body: Term, x: Term, region: Term) -> Term:
    return make("integral", region, function(x, body))
