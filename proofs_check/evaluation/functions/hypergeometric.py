"""Kummer's and Gauss's functions, and Bessel's K."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from flint import acb, arb, ctx, fmpq

from numeric.precision import working_precision
from proofs_check.evaluation import scalars
from proofs_check.evaluation.functions.gammas import gamma, polygamma
from proofs_check.evaluation.functions.records import (
    COMPLEX_NAN,
    NAN,
    POSITIVE,
    Function,
    enclosed,
    enveloping,
    fixed,
    frugal,
    if_positive,
    named,
    only_if,
    require,
    require_no_pole,
    require_positive,
    rising,
    terms_past,
)
from proofs_check.evaluation.scalars import (
    HALF,
    Constant,
    Number,
    Unknown,
    exp,
    finite,
    is_whole,
    is_zero,
    log,
    power,
)

if TYPE_CHECKING:
    from proofs_check.evaluation.asymptotics import Asymptotic

_hyp1f1 = named("hyp1f1")
_hyp2f1 = named("hyp2f1")
_besselk = named("besselk")
_KUMMER, _GAUSS, _BESSEL = map(frugal, ("hypgeom_1f1", "hypgeom_2f1", "bessel_k"))


def _hyp1f1_value(a: Constant, c: Constant, x: Constant) -> Constant:
    require_no_pole(c, "₁F₁")
    return 1 if is_zero(x) or is_zero(a) else enclosed("hyp1f1", a, c, x)


def _hyp1f1_asymptotic(a: Number, c: Number, x: Asymptotic) -> Number | None:
    """Only a bound, from its series: |(a)ₖ/(c)ₖ| ≤ K · (17/16)ᵏ. Kummer's transformation covers negative x."""
    a, c = fixed(a, c)
    if x.is_bounded():
        return None
    if x.compared() < 0:
        return exp(x) * _hyp1f1(c - a, c, -x)
    require_no_pole(c, "₁F₁")
    ratio = most = arb(1)
    for k in range(17 * (terms_past(a, x) + terms_past(c, x))):  # after which the ratio only falls
        ratio *= abs(arb(a + k) / (c + k)) * 16 / 17
        most = most.max(ratio)
    return x.within(arb(0, most.upper())) * exp(x * fmpq(17, 16))


def _hyp2f1_value(a: Constant, b: Constant, c: Constant, x: Constant) -> Constant:
    require_no_pole(c, "₂F₁")
    require(x < 1, x >= 1, "₂F₁ at a number that is not below 1")
    if is_zero(x) or is_zero(a) or is_zero(b):
        return 1
    if not all(scalars.absolute(parameter) < 10**6 for parameter in (a, b, c)):  # Arb can take minutes there
        raise Unknown("a parameter of ₂F₁ is too large")
    whole = {"ab": a - b, "ac": a - c, "bc": b - c, "abc": a + b - c}  # which Arb cannot tell from balls
    return finite(_GAUSS(*map(arb, (a, b, c, x)), **{key: is_whole(gap) for key, gap in whole.items()}))


def _hyp2f1_asymptotic(a: Number, b: Number, c: Number, x: Asymptotic) -> Number | None:
    """With positive parameters it rises to Gauss's value at 1, §15.4.20; and §15.8.1."""
    a, b, c = fixed(a, b, c)
    if not x.is_bounded():
        a, b = (a, b) if a < b else (b, a)
        return power(1 - x, -a) * _hyp2f1(a, c - b, c, 1 - power(1 - x, -1))
    if x.tends() != 1:
        return None
    gap = scalars.rate(1 - x, False)
    if c - a - b < 0:
        return power(gap, c - a - b) * _hyp2f1(c - a, c - b, c, x)
    if is_zero(a) or is_zero(b):
        return 1
    farthest = x.like(gap).range().upper().max(arb(2) ** (-ctx.prec // 2))
    if a > 0 and b > 0 and c == a + b and farthest < 1:  # B(a, b) ₂F₁ + log(1 − x) has negative Taylor coefficients
        beta = gamma(a) * gamma(b) * power(gamma(c), -1)
        at_one = 2 * polygamma(0, 1) - polygamma(0, a) - polygamma(0, b)
        at_farthest = beta * _hyp2f1(a, b, c, 1 - farthest) + log(farthest)
        return (x.within(arb(at_one).union(at_farthest)) - log(gap)) * power(beta, -1)
    if not (a > 0 and b > 0 and c - a - b > 0):
        raise Unknown("₂F₁ cannot be bounded near 1")
    at_one = gamma(c) * gamma(c - a - b) * power(gamma(c - a) * gamma(c - b), -1)
    return x.within(arb(at_one).union(_hyp2f1(a, b, c, 1 - farthest)))


def _besselk_value(p: Constant, x: Constant) -> Constant:
    require_positive("Bessel's K at a number that is not positive", x)
    if not scalars.absolute(p) < 10**5:
        raise Unknown("the order of Bessel's K is too large")
    return enclosed("besselk", p, x)


def _besselk_ball(p: arb, x: arb) -> arb:
    """K on a ball, from its values at exact points: Arb's own formula is slow on balls. K falls as x grows.

    Its derivatives in p and x are at most K of order |p| + 1, which is at most K · (1 + (2|p| + 1)/x).
    """

    def at(point: arb) -> arb:
        with working_precision(ctx.prec + 20 + (int(3 * float(point)) if point < ctx.prec else 0)):
            return point.bessel_k(p.mid())

    slope = 1 + (2 * abs(p) + 1) / x.lower()
    if x.rel_accuracy_bits() > 20:
        return at(x.mid()) * arb(0, ((p.rad() + x.rad()) * slope).upper()).exp()
    with working_precision(30):
        return at(x.lower()).union(at(x.upper())) * arb(0, (p.rad() * slope).upper()).exp()


def _besselk_analytic(p: acb, x: acb) -> acb:
    """On a wide ball, |K(x)| ≤ K(Re x) for a real order, by §10.32.9."""
    if x.rel_accuracy_bits() > 20 or not p.imag.is_zero():
        return _BESSEL(p, x)  # type: ignore[no-any-return]
    with working_precision(40):
        bound = arb(0, _besselk_ball(p.real, x.real.lower()).abs_upper())
    return acb(bound, bound)


def _besselk_asymptotic(p: Number, x: Asymptotic) -> Number | None:
    """§10.40(ii) at infinity. Near 0, xᵖ K(x) falls as x grows, and for p = 0, K(x) + log x rises."""
    (p,) = fixed(p)
    scalars.rate(x, False)
    if not x.is_bounded():
        terms = [
            rising(HALF - p, n) * rising(HALF + p, n) * fmpq(1, math.factorial(n)) for n in range(terms_past(p, x) + 1)
        ]
        return (arb.pi() / 2).sqrt() * power(x, -HALF) * exp(-x) * enveloping(x, terms, -HALF * power(x, -1))
    if x.tends() != 0:
        return None
    p, most = scalars.absolute(p), x.range().upper().max(arb(2) ** -400)
    if is_zero(p):
        return x.within((arb(2).log() - arb.const_euler()).union(_besselk(0, most) + log(most))) - log(x)
    return x.within(arb(power(2, p - 1) * gamma(scalars.rate(p, False))).union(most**p * _besselk(p, most))) * power(
        x, -p
    )


RECORDS = {
    "hyp1f1": Function(
        _hyp1f1_value,
        _KUMMER,
        _KUMMER,
        lambda a, c, x: a * power(c, -1) * _hyp1f1(a + 1, c + 1, x),
        if_positive,
        _hyp1f1_asymptotic,
        cost=40,
    ),
    "hyp2f1": Function(
        _hyp2f1_value,
        only_if(lambda a, b, c, x: x < 1, _GAUSS, NAN),
        only_if(lambda a, b, c, x: x.real < 1, _GAUSS, COMPLEX_NAN),
        lambda a, b, c, x: a * b * power(c, -1) * _hyp2f1(a + 1, b + 1, c + 1, x),
        if_positive,
        _hyp2f1_asymptotic,
        edges=(1,),
        cost=100,
    ),
    "besselk": Function(
        _besselk_value,
        only_if(lambda p, x: x > 0, _besselk_ball, NAN),
        only_if(lambda p, x: x.real > 0, _besselk_analytic, COMPLEX_NAN),
        lambda p, x: -HALF * (_besselk(p - 1, x) + _besselk(p + 1, x)),
        lambda _p, _x: POSITIVE,
        _besselk_asymptotic,
        edges=(0,),
        cost=200,
    ),
}
