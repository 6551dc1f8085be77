"""Γ, polygamma, and the incomplete gamma and beta functions."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from flint import acb, arb, fmpq

from proofs_check.evaluation import scalars
from proofs_check.evaluation.functions.records import (
    COMPLEX_NAN,
    NAN,
    NONNEGATIVE,
    Function,
    any_sign,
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
from proofs_check.evaluation.monomials import UP_TO_ONE
from proofs_check.evaluation.scalars import (
    CONSTANTS,
    EXACT,
    HALF,
    Constant,
    Number,
    exp,
    is_zero,
    log,
    power,
    tidy,
)

if TYPE_CHECKING:
    from proofs_check.evaluation.asymptotics import Asymptotic

_LARGEST_FACTORIAL = 1000
gamma = named("gamma")
polygamma = named("polygamma")
_betainc = named("betainc")
_hyp1f1 = named("hyp1f1")
_hyp2f1 = named("hyp2f1")
_BETA, _LOWER = frugal("beta_lower"), frugal("gamma_lower")


def _gamma_value(x: Constant) -> Constant:
    require_no_pole(x, "Γ")
    n = tidy(x)
    return fmpq(math.factorial(n - 1)) if type(n) is int and n <= _LARGEST_FACTORIAL else enclosed("gamma", x)


def _steps_from_pole(x: Asymptotic) -> int:
    """How far x must be moved up to tend to 1, if it tends to a pole. If it tends to any other number, 0."""
    end = tidy(x.tends())
    return 1 - end if type(end) is int and -100 < end <= 0 else 0


def _gamma_asymptotic(x: Asymptotic) -> Number | None:
    """Stirling's series, §5.11(ii)."""
    if x.is_bounded():
        steps = _steps_from_pole(x)
        return gamma(x + steps) * power(rising(x, steps), -1) if steps else None
    if x.compared() < 0:  # the reflection formula, where x is a constant less a whole number
        offset = x.constant()
        return power(-1, x - offset) * arb.pi() * power(arb(offset).sin_pi(), -1) * power(gamma(1 - x), -1)
    inverse = power(x, -1)
    terms = [fmpq.bernoulli(2 * n) / (2 * n * (2 * n - 1)) for n in range(1, x.order // 2 + 2)]
    return exp((x - HALF) * log(x) - x + inverse * enveloping(x, terms, inverse * inverse)) * (2 * arb.pi()).sqrt()


def _loggamma_analytic(x: acb) -> acb:
    """By the mean value theorem. For Re x > 0, Binet's formula (§5.9.13) puts ψ(x) within 1/Re x of log x."""
    centre, spread = x.mid(), arb(0, (1 / x.real.lower()).upper())
    return centre.lgamma() + (x.log() + acb(spread, spread)) * (x - centre)


def _polygamma_value(n: Constant, x: Constant) -> Constant:
    n = tidy(n)
    require(type(n) is int and n >= 0, isinstance(n, EXACT) or n < 0, "the order of polygamma is not 0, 1, 2, …")
    require_no_pole(x, "polygamma")
    return enclosed("polygamma", n, x)


def _polygamma_ball(n: arb, x: arb) -> arb:
    return x.digamma() if n == 0 else acb(x).polygamma(acb(n)).real if n > 0 and n.is_integer() else NAN


def _polygamma_asymptotic(order: Number, x: Asymptotic) -> Number | None:
    """§5.11(ii), and its derivatives."""
    _polygamma_value(fixed(order)[0], 1)
    n = scalars.floor(order)
    side = 1 if n % 2 else -1
    if x.is_bounded():
        steps = _steps_from_pole(x)
        poles = sum(power(x + i, -n - 1) for i in range(steps))
        return polygamma(n, x + steps) + side * math.factorial(n) * poles if steps else None
    scalars.rate(x, False)
    terms = [
        fmpq.bernoulli(2 * k) * math.factorial(2 * k + n - 1) / math.factorial(2 * k)
        for k in range(1, x.order // 2 + 2)
    ]
    first = math.factorial(n - 1) * power(x, -n) if n else -log(x)
    return side * (
        first + HALF * math.factorial(n) * power(x, -n - 1) + power(x, -n - 2) * enveloping(x, terms, power(x, -2))
    )


def _lowergamma_value(a: Constant, x: Constant) -> Constant:
    require_positive("the incomplete gamma function of a shape that is not positive", a)
    require(x >= 0, x < 0, "the incomplete gamma function at a negative number")
    return 0 if is_zero(x) else enclosed("lowergamma", a, x)


def _lowergamma_asymptotic(a: Asymptotic | Constant, x: Asymptotic | Constant) -> Number | None:
    """Kummer's form near 0, §8.5.1, and the asymptotic series at infinity, §8.11(i)."""
    scalars.rate(a, False), scalars.rate(x, False)
    if isinstance(x, CONSTANTS):  # the integrand's e⁻ᵗ lies between e⁻ˣ and 1
        return None if isinstance(a, CONSTANTS) else a.within(arb(exp(-x)).union(1)) * power(x, a) * power(a, -1)
    if not isinstance(a, CONSTANTS):
        return a.within(UP_TO_ONE) * gamma(a)
    if x.is_bounded():
        return power(x, a) * power(a, -1) * _hyp1f1(a, a + 1, -x) if x.tends() == 0 else None
    terms = [rising(1 - a, n) for n in range(terms_past(a, x) + 1)]
    return gamma(a) - power(x, a - 1) * exp(-x) * enveloping(x, terms, -power(x, -1))


def _betainc_value(a: Constant, b: Constant, x: Constant) -> Constant:
    require_positive("the incomplete beta function of a shape that is not positive", a, b)
    require(0 <= x <= 1, x < 0 or x > 1, "the incomplete beta function at a number outside [0, 1]")
    if x == 1:
        return gamma(a) * gamma(b) * power(gamma(a + b), -1)
    return 0 if is_zero(x) else enclosed("betainc", a, b, x)


def _betainc_asymptotic(a: Number, b: Number, x: Asymptotic) -> Number | None:
    """The hypergeometric form near 0, §8.17.7, and by symmetry near 1, §8.17.4."""
    a, b = fixed(a, b)
    whole, end = _betainc_value(a, b, 1), x.tends()
    if end == 0:
        return power(scalars.rate(x, False), a) * power(a, -1) * _hyp2f1(a, 1 - b, a + 1, x)
    return whole - _betainc(b, a, 1 - x) if end == 1 else None


RECORDS = {
    "gamma": Function(
        _gamma_value,
        arb.gamma,
        acb.gamma,
        lambda x: gamma(x) * polygamma(0, x),
        if_positive,
        _gamma_asymptotic,
        edges=(0,),
        cost=10,
    ),
    "loggamma": Function(  # of x > 0. It is not the kernel's: a quadrature writes Γ as its exponential.
        lambda x: log(gamma(x)),
        only_if(lambda x: x > 0, arb.lgamma, NAN),
        only_if(lambda x: x.real > 0, _loggamma_analytic, COMPLEX_NAN),
        lambda x: polygamma(0, x),
        any_sign,
        cost=10,
    ),
    "polygamma": Function(
        _polygamma_value,
        _polygamma_ball,
        only_if(lambda n, x: n.is_exact() and x.real > 0, lambda n, x: x.polygamma(n), COMPLEX_NAN),
        lambda n, x: polygamma(n + 1, x),
        any_sign,
        _polygamma_asymptotic,
        edges=(0,),
        cost=30,
    ),
    "lowergamma": Function(
        _lowergamma_value,
        only_if(lambda a, x: a > 0 and x >= 0, _LOWER, NAN),
        only_if(lambda a, x: a.real > 0 and x.real > 0, _LOWER, COMPLEX_NAN),
        lambda a, x: power(x, a - 1) * exp(-x),
        lambda _, x: max(x, NONNEGATIVE),
        _lowergamma_asymptotic,
        edges=(0,),
        cost=40,
    ),
    "betainc": Function(
        _betainc_value,
        only_if(lambda a, b, x: a > 0 and b > 0 and 0 <= x <= 1, _BETA, NAN),
        only_if(
            lambda a, b, x: a.real > 0 and b.real > 0 and 0 < x.real < 1,
            _BETA,
            COMPLEX_NAN,
        ),
        lambda a, b, x: power(x, a - 1) * power(1 - x, b - 1),
        lambda _a, _b, x: max(x, NONNEGATIVE),
        _betainc_asymptotic,
        edges=(0, 1),
        cost=100,
    ),
}
