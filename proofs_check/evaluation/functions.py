"""The one record of each real function: its domain, its values in Arb, its derivative, its sign and its asymptotics.

The arguments are in the kernel's order, with parameters first and x last. Section numbers are those of the DLMF.
"""

import math
import operator
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from flint import acb, arb, ctx, fmpq, fmpz

from proofs_check.evaluation import scalars
from proofs_check.evaluation.scalars import (
    EXACT,
    HALF,
    Undefined,
    Unknown,
    Value,
    Varying,
    exp,
    finite,
    is_whole,
    is_zero,
    log,
    power,
    rank,
    tidy,
)
from proofs_check.evaluation.symbolic import half_turns, pi

POSITIVE, NONNEGATIVE = 2, 1  # signs; their negatives are the opposite signs, and 0 is "not known"
_LARGEST_FACTORIAL = 1000
_NAN, _COMPLEX_NAN, _UP_TO_ONE = arb("nan"), acb("nan"), arb(0.5, 0.5)


class Function(NamedTuple):
    value: Callable[..., Value]  # at numbers, exact where it can be; it checks the domain
    ball: Callable[..., arb]  # at balls, with no check but that it is not finite outside the domain
    analytic: Callable[..., acb]  # its continuation, not finite on a complex ball where it may fail to be analytic
    slope: Callable[..., Value] | None  # its derivative in x
    sign: Callable[..., int]  # from the signs of its arguments
    asymptotic: Callable[..., Value] | None = None  # where x grows or nears an edge; None where Taylor's series serves
    edges: tuple[int, ...] = ()  # the values of x at which it has a kink, its first pole, or an end of its domain
    cost: int = 1  # of one value, in steps of a `Budget`


def apply(name: str, *arguments: Value) -> Value:
    """A function at any kinds of number. One with no record raises `KeyError`."""
    function = FUNCTIONS[name]
    if name in _ARITHMETIC or not isinstance(highest := max(arguments, key=rank), Varying):
        return function.value(*arguments)
    return highest.apply(name, *arguments)


gamma, polygamma, _sin, _cos, _asin, _atan = (
    partial(apply, name) for name in ("gamma", "polygamma", "sin", "cos", "asin", "atan")
)
_betainc, _hyp1f1, _hyp2f1, _besselk = (partial(apply, name) for name in ("betainc", "hyp1f1", "hyp2f1", "besselk"))


# Domains


def _require(inside: bool, outside: bool, fault: str) -> None:
    """Of a ball, it may be that neither is known."""
    if not inside:
        raise Undefined(fault) if outside else Unknown("an argument is too near the edge of its function's domain")


def _off_the_poles(x: Value, name: str) -> None:
    x = tidy(x)
    inside = x > 0 or type(x) is fmpq or (isinstance(x, arb) and not x.contains_integer())
    _require(inside, type(x) is int or (isinstance(x, arb) and x.is_exact()), f"a pole of {name}")


def _positive(fault: str, *numbers: Value) -> None:
    for x in numbers:
        _require(x > 0, x <= 0, fault)


def _enclosed(name: str, *arguments: Value) -> arb:
    return finite(FUNCTIONS[name].ball(*map(arb, arguments)))


def _fixing_zero(name: str) -> Callable[[Value], Value]:
    return lambda x: 0 if is_zero(x) else _enclosed(name, x)


def _only_if(condition: Callable[..., bool], function: Callable[..., Any], otherwise: Any) -> Callable[..., Any]:
    return lambda *arguments: function(*arguments) if condition(*arguments) else otherwise


def _constant(*parameters: Value) -> None:
    if any(map(rank, parameters)):
        raise Unknown("the asymptotics of a special function in its parameters are not known")


def _enveloping(x: Any, terms: list[Value]) -> Value:
    """The sum of an asymptotic series whose remainder lies between 0 and the last of these terms."""
    return sum(terms[:-1]) + x.within(_UP_TO_ONE) * terms[-1]


def _rising(a: Value, n: int) -> Value:
    return math.prod(a + i for i in range(n))


# Trigonometric functions and erf


def _wave(name: str, quarter_turns: int, x: Value) -> Value:
    """sin(x + quarter_turns · π/2), which is exact at the multiples of π/2."""
    turns = fmpq(0) if is_zero(x) else half_turns(x)
    if turns is not None and is_whole(2 * turns):
        return (0, 1, 0, -1)[(tidy(2 * turns) + quarter_turns) % 4]
    return _enclosed(name, x)


def _asin_value(x: Value) -> Value:
    _require(abs(x) <= 1, abs(x) > 1, "the arcsine of a number outside [-1, 1]")
    return x * HALF * pi() if x in (-1, 0, 1) else _enclosed("asin", x)


def _asin_asymptotic(x: Any) -> Value:
    end = x.tends()
    return end * (HALF * pi() - 2 * _asin(power((1 - end * x) * HALF, HALF))) if end in (1, -1) else None


def _oscillating(x: Any) -> Value:
    return None if x.is_bounded() else x.within(arb(0, 1))


def _atan_asymptotic(x: Any) -> Value:
    return None if x.is_bounded() else x.compared() * HALF * pi() - _atan(power(x, -1))


def _erf_asymptotic(x: Any) -> Value:
    """§7.12(i)."""
    if x.is_bounded():
        return None
    side, step = x.compared(), -power(x, -2)
    series = _enveloping(x, [_rising(HALF, n) * power(step, n) for n in range(x.order + 1)])
    return side - exp(-x * x) * power(x, -1) * series * (1 / arb.pi().sqrt())


# Γ and its relatives


def _gamma_value(x: Value) -> Value:
    _off_the_poles(x, "Γ")
    return fmpq(fmpz.fac_ui(tidy(x) - 1)) if is_whole(x) and x <= _LARGEST_FACTORIAL else _enclosed("gamma", x)


def _steps_from_pole(x: Any) -> int:
    """How far x must be moved up to tend to 1, if it tends to a pole. If it tends to any other number, 0."""
    end = tidy(x.tends())
    return 1 - end if type(end) is int and -100 < end <= 0 else 0


def _gamma_asymptotic(x: Any) -> Value:
    """Stirling's series, §5.11(ii)."""
    if x.is_bounded():
        steps = _steps_from_pole(x)
        return gamma(x + steps) * power(_rising(x, steps), -1) if steps else None
    if x.compared() < 0:  # the reflection formula, where x is a constant less a whole number
        offset = x.constant()
        return power(-1, x - offset) * arb.pi() * power(arb(offset).sin_pi(), -1) * power(gamma(1 - x), -1)
    terms = [fmpq.bernoulli(2 * n) / (2 * n * (2 * n - 1)) * power(x, 1 - 2 * n) for n in range(1, x.order // 2 + 2)]
    return exp((x - HALF) * log(x) - x + _enveloping(x, terms)) * (2 * arb.pi()).sqrt()


def _polygamma_value(n: Value, x: Value) -> Value:
    n = tidy(n)
    _require(type(n) is int and n >= 0, isinstance(n, EXACT) or n < 0, "the order of polygamma is not 0, 1, 2, …")
    _off_the_poles(x, "polygamma")
    return _enclosed("polygamma", n, x)


def _polygamma_ball(n: arb, x: arb) -> arb:
    return x.digamma() if n == 0 else acb(x).polygamma(acb(n)).real if n > 0 and n.is_integer() else _NAN


def _polygamma_asymptotic(n: Value, x: Any) -> Value:
    """§5.11(ii), and its derivatives."""
    _constant(n)
    _polygamma_value(n := tidy(n), 1)
    side = (-1) ** (n + 1)
    if x.is_bounded():
        steps = _steps_from_pole(x)
        poles = sum(power(x + i, -n - 1) for i in range(steps))
        return polygamma(n, x + steps) + side * math.factorial(n) * poles if steps else None
    scalars.rate(x, False)
    terms = [
        fmpq.bernoulli(2 * k) * math.factorial(2 * k + n - 1) / math.factorial(2 * k) * power(x, -2 * k - n)
        for k in range(1, x.order // 2 + 2)
    ]
    first = math.factorial(n - 1) * power(x, -n) if n else -log(x)
    return side * (first + HALF * math.factorial(n) * power(x, -n - 1) + _enveloping(x, terms))


def _lowergamma_value(a: Value, x: Value) -> Value:
    _positive("the incomplete gamma function of a shape that is not positive", a)
    _require(x >= 0, x < 0, "the incomplete gamma function at a negative number")
    return 0 if is_zero(x) else _enclosed("lowergamma", a, x)


def _lowergamma_asymptotic(a: Value, x: Any) -> Value:
    """§8.5.1 and §8.11(i)."""
    scalars.rate(a, False), scalars.rate(x, False)
    if rank(a):  # the integrand's e⁻ᵗ lies between e⁻ˣ and 1
        return (
            a.within(_UP_TO_ONE) * gamma(a) if rank(x) else a.within(arb(exp(-x)).union(1)) * power(x, a) * power(a, -1)
        )
    if x.is_bounded():
        return power(x, a) * power(a, -1) * _hyp1f1(a, a + 1, -x) if x.tends() == 0 else None
    terms = [_rising(1 - a, n) * power(-x, -n) for n in range(_terms_past(a, x) + 1)]
    return gamma(a) - power(x, a - 1) * exp(-x) * _enveloping(x, terms)


def _terms_past(parameter: Value, x: Any) -> int:
    """Enough terms for an asymptotic series to envelop its function."""
    if not abs(parameter) < 200:
        raise Unknown("a parameter of a special function is too large for its asymptotic series")
    return int(max(x.order, float(abs(parameter)) + 2))


def _betainc_value(a: Value, b: Value, x: Value) -> Value:
    _positive("the incomplete beta function of a shape that is not positive", a, b)
    _require(0 <= x <= 1, x < 0 or x > 1, "the incomplete beta function at a number outside [0, 1]")
    if x == 1:
        return gamma(a) * gamma(b) * power(gamma(a + b), -1)
    return 0 if is_zero(x) else _enclosed("betainc", a, b, x)


def _betainc_asymptotic(a: Value, b: Value, x: Any) -> Value:
    """§8.17.4 and §8.17.7."""
    _constant(a, b)
    whole, end = _betainc_value(a, b, 1), x.tends()
    if end == 0:
        return power(scalars.rate(x, False), a) * power(a, -1) * _hyp2f1(a, 1 - b, a + 1, x)
    return whole - _betainc(b, a, 1 - x) if end == 1 else None


# Hypergeometric and Bessel functions


def _hyp1f1_value(a: Value, c: Value, x: Value) -> Value:
    _off_the_poles(c, "₁F₁")
    return 1 if is_zero(x) or is_zero(a) else _enclosed("hyp1f1", a, c, x)


def _hyp1f1_asymptotic(a: Value, c: Value, x: Any) -> Value:
    """Only a bound, from its series: |(a)ₖ/(c)ₖ| ≤ K · (17/16)ᵏ. Kummer's transformation covers negative x."""
    _constant(a, c)
    if x.is_bounded():
        return None
    if x.compared() < 0:
        return exp(x) * _hyp1f1(c - a, c, -x)
    _off_the_poles(c, "₁F₁")
    ratio = most = arb(1)
    for k in range(17 * (_terms_past(a, x) + _terms_past(c, x))):  # after which the ratio only falls
        ratio *= abs(arb(a + k) / (c + k)) * 16 / 17
        most = most.max(ratio)
    return x.within(arb(0, most.upper())) * exp(x * fmpq(17, 16))


def _hyp2f1_value(a: Value, b: Value, c: Value, x: Value) -> Value:
    _off_the_poles(c, "₂F₁")
    _require(x < 1, x >= 1, "₂F₁ at a number that is not below 1")
    if is_zero(x) or is_zero(a) or is_zero(b):
        return 1
    if not all(abs(parameter) < 10**6 for parameter in (a, b, c)):  # Arb can take minutes there
        raise Unknown("a parameter of ₂F₁ is too large")
    whole = {"ab": a - b, "ac": a - c, "bc": b - c, "abc": a + b - c}  # which Arb cannot tell from balls
    return finite(arb(x).hypgeom_2f1(arb(a), arb(b), arb(c), **{key: is_whole(gap) for key, gap in whole.items()}))


def _hyp2f1_asymptotic(a: Value, b: Value, c: Value, x: Any) -> Value:
    """With positive parameters it rises to Gauss's value at 1, §15.4.20; and §15.8.1."""
    _constant(a, b, c)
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
    if not (a > 0 and b > 0 and c - a - b > 0):
        raise Unknown("₂F₁ cannot be bounded near 1")
    at_one = gamma(c) * gamma(c - a - b) * power(gamma(c - a) * gamma(c - b), -1)
    farthest = gap.range().upper().max(arb(2) ** (-ctx.prec // 2))
    return x.within(arb(at_one).union(_hyp2f1(a, b, c, 1 - farthest)))


def _besselk_value(p: Value, x: Value) -> Value:
    _positive("Bessel's K at a number that is not positive", x)
    if not abs(p) < 10**5:
        raise Unknown("the order of Bessel's K is too large")
    return _enclosed("besselk", p, x)


def _besselk_asymptotic(p: Value, x: Any) -> Value:
    """§10.40(ii) at infinity. Near 0, xᵖ K(x) falls as x grows, and for p = 0, K(x) + log x rises."""
    _constant(p)
    scalars.rate(x, False)
    if not x.is_bounded():
        terms = [
            _rising(HALF - p, n) * _rising(HALF + p, n) * fmpq(1, math.factorial(n)) * power(-2 * x, -n)
            for n in range(_terms_past(p, x) + 1)
        ]
        return (arb.pi() / 2).sqrt() * power(x, -HALF) * exp(-x) * _enveloping(x, terms)
    if x.tends() != 0:
        return None
    p, most = abs(p), x.range().upper().max(arb(2) ** -400)
    if is_zero(p):
        return x.within((arb(2).log() - arb.const_euler()).union(_besselk(0, most) + log(most))) - log(x)
    return x.within(arb(power(2, p - 1) * gamma(scalars.rate(p, False))).union(most**p * _besselk(p, most))) * power(
        x, -p
    )


# Powers


def _power_ball(x: arb, exponent: arb) -> arb:
    if x.contains(0) and exponent > 0 and exponent.is_integer():
        return arb(0, (x.abs_upper() ** exponent).upper())
    return x**exponent


def _same(sign: int) -> int:
    return sign


def _if_positive(*signs: int) -> int:
    return POSITIVE if min(signs) == POSITIVE else 0


def _unknown(*_: int) -> int:
    return 0


FUNCTIONS = {
    "exp": Function(exp, arb.exp, acb.exp, exp, lambda _: POSITIVE),
    "log": Function(log, arb.log, lambda x: x.log(analytic=True), lambda x: power(x, -1), _unknown, edges=(0,)),
    "abs": Function(
        scalars.absolute,
        abs,
        lambda x: x.real_abs(analytic=True),
        lambda x: x * power(scalars.absolute(x), -1),
        lambda sign: abs(sign) or NONNEGATIVE,
        edges=(0,),
    ),
    "sin": Function(partial(_wave, "sin", 0), arb.sin, acb.sin, _cos, _unknown, _oscillating),
    "cos": Function(partial(_wave, "cos", 1), arb.cos, acb.cos, lambda x: -_sin(x), _unknown, _oscillating),
    "asin": Function(
        _asin_value,
        arb.asin,
        _only_if(lambda x: abs(x.real) < 1 or x.imag != 0, acb.asin, _COMPLEX_NAN),
        lambda x: power(1 - x * x, -HALF),
        _same,
        _asin_asymptotic,
        edges=(-1, 1),
    ),
    "atan": Function(
        _fixing_zero("atan"),
        arb.atan,
        _only_if(lambda x: abs(x.imag) < 1 or x.real != 0, acb.atan, _COMPLEX_NAN),
        lambda x: power(1 + x * x, -1),
        _same,
        _atan_asymptotic,
    ),
    "erf": Function(
        _fixing_zero("erf"),
        arb.erf,
        acb.erf,
        lambda x: exp(-x * x) * (2 / arb.pi().sqrt()),
        _same,
        _erf_asymptotic,
        cost=8,
    ),
    "gamma": Function(
        _gamma_value,
        arb.gamma,
        acb.gamma,
        lambda x: gamma(x) * polygamma(0, x),
        _if_positive,
        _gamma_asymptotic,
        edges=(0,),
        cost=10,
    ),
    "polygamma": Function(
        _polygamma_value,
        _polygamma_ball,
        _only_if(lambda n, x: n.is_exact() and x.real > 0, lambda n, x: x.polygamma(n), _COMPLEX_NAN),
        lambda n, x: polygamma(n + 1, x),
        _unknown,
        _polygamma_asymptotic,
        edges=(0,),
        cost=30,
    ),
    "lowergamma": Function(
        _lowergamma_value,
        _only_if(lambda a, x: a > 0 and x >= 0, lambda a, x: x.gamma_lower(a), _NAN),
        _only_if(lambda a, x: a.real > 0 and x.real > 0, lambda a, x: x.gamma_lower(a), _COMPLEX_NAN),
        lambda a, x: power(x, a - 1) * exp(-x),
        lambda _, x: max(x, NONNEGATIVE),
        _lowergamma_asymptotic,
        edges=(0,),
        cost=40,
    ),
    "betainc": Function(
        _betainc_value,
        _only_if(lambda a, b, x: a > 0 and b > 0 and 0 <= x <= 1, lambda a, b, x: x.beta_lower(a, b), _NAN),
        _only_if(
            lambda a, b, x: a.real > 0 and b.real > 0 and 0 < x.real < 1,
            lambda a, b, x: x.beta_lower(a, b),
            _COMPLEX_NAN,
        ),
        lambda a, b, x: power(x, a - 1) * power(1 - x, b - 1),
        lambda _a, _b, x: max(x, NONNEGATIVE),
        _betainc_asymptotic,
        edges=(0, 1),
        cost=100,
    ),
    "hyp1f1": Function(
        _hyp1f1_value,
        lambda a, c, x: x.hypgeom_1f1(a, c),
        lambda a, c, x: x.hypgeom_1f1(a, c),
        lambda a, c, x: a * power(c, -1) * _hyp1f1(a + 1, c + 1, x),
        _if_positive,
        _hyp1f1_asymptotic,
        cost=40,
    ),
    "hyp2f1": Function(
        _hyp2f1_value,
        _only_if(lambda a, b, c, x: x < 1, lambda a, b, c, x: x.hypgeom_2f1(a, b, c), _NAN),
        _only_if(lambda a, b, c, x: x.real < 1, lambda a, b, c, x: x.hypgeom_2f1(a, b, c), _COMPLEX_NAN),
        lambda a, b, c, x: a * b * power(c, -1) * _hyp2f1(a + 1, b + 1, c + 1, x),
        _if_positive,
        _hyp2f1_asymptotic,
        edges=(1,),
        cost=100,
    ),
    "besselk": Function(
        _besselk_value,
        _only_if(lambda p, x: x > 0, lambda p, x: x.bessel_k(p), _NAN),
        _only_if(lambda p, x: x.real > 0, lambda p, x: x.bessel_k(p), _COMPLEX_NAN),
        lambda p, x: -HALF * (_besselk(p - 1, x) + _besselk(p + 1, x)),
        lambda _p, _x: POSITIVE,
        _besselk_asymptotic,
        edges=(0,),
        cost=200,
    ),
}

# Each kind of number does these itself. `rate` is the identity on positive numbers, and guards a closed form.
_ARITHMETIC = {
    "add": Function(operator.add, operator.add, operator.add, None, _unknown),
    "mul": Function(operator.mul, operator.mul, operator.mul, None, _unknown),
    "pow": Function(power, _power_ball, lambda x, e: x.pow(e, analytic=not e.real.is_integer()), None, _unknown),
    "rate": Function(
        scalars.rate,
        lambda x, _: x if x > 0 else _NAN,
        lambda x, _: x if x.real > 0 or x.imag != 0 else _COMPLEX_NAN,
        None,
        lambda *_: POSITIVE,
    ),
}
FUNCTIONS |= _ARITHMETIC
