"""exp, log, the absolute value, the trigonometric functions and erf."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from flint import acb, arb, fmpq

from proofs_check.evaluation import scalars
from proofs_check.evaluation.functions.records import (
    COMPLEX_NAN,
    NAN,
    NONNEGATIVE,
    POSITIVE,
    Function,
    any_sign,
    enclosed,
    enveloping,
    named,
    only_if,
    require,
    rising,
)
from proofs_check.evaluation.monomials import UP_TO_ONE
from proofs_check.evaluation.scalars import (
    HALF,
    Constant,
    Number,
    Unknown,
    exp,
    is_whole,
    is_zero,
    log,
    power,
    rank,
)
from proofs_check.evaluation.symbolic import half_turns, pi

if TYPE_CHECKING:
    from proofs_check.evaluation.asymptotics import Asymptotic

_sin = named("sin")
_cos = named("cos")
_asin = named("asin")
_atan = named("atan")


def _fixing_zero(name: str) -> Callable[[Constant], Constant]:
    return lambda x: 0 if is_zero(x) else enclosed(name, x)


def _wave(name: str, quarter_turns: int, x: Constant) -> Constant:
    """sin(x + quarter_turns · π/2), which is exact at the multiples of π/2."""
    turns = fmpq(0) if is_zero(x) else half_turns(x)
    if turns is not None and is_whole(2 * turns):
        return (0, 1, 0, -1)[(int(2 * turns) + quarter_turns) % 4]
    return enclosed(name, x)


def _asin_value(x: Constant) -> Constant:
    require(scalars.absolute(x) <= 1, scalars.absolute(x) > 1, "the arcsine of a number outside [-1, 1]")
    return x * HALF * pi() if x in (-1, 0, 1) else enclosed("asin", x)


def _asin_asymptotic(x: Asymptotic) -> Number | None:
    end = x.tends()
    return end * (HALF * pi() - 2 * _asin(power((1 - end * x) * HALF, HALF))) if end in (1, -1) else None


def _oscillating(x: Asymptotic) -> Number | None:
    return None if x.is_bounded() else x.within(arb(0, 1))


def _atan_asymptotic(x: Asymptotic) -> Number | None:
    return None if x.is_bounded() else x.compared() * HALF * pi() - _atan(power(x, -1))


def _erf_asymptotic(x: Asymptotic) -> Number | None:
    """The asymptotic series of erfc, §7.12(i)."""
    if x.is_bounded():
        return None
    side, step = x.compared(), -power(x, -2)
    series = enveloping(x, [rising(HALF, n) for n in range(x.order + 1)], step)
    return side - exp(-x * x) * power(x, -1) * series * (1 / arb.pi().sqrt())


def _step_value(x: Constant) -> int:
    if not (x > 0 or x < 0):
        raise Unknown("a condition is too close to call")
    return int(x > 0)


def _same(sign: int) -> int:
    return sign


RECORDS = {
    "exp": Function(exp, arb.exp, acb.exp, exp, lambda _: POSITIVE),
    "log": Function(log, arb.log, lambda x: x.log(analytic=True), lambda x: power(x, -1), any_sign, edges=(0,)),
    "abs": Function(
        scalars.absolute,
        abs,
        lambda x: x.real_abs(analytic=True),
        lambda x: x * power(scalars.absolute(x), -1),
        lambda sign: abs(sign) or NONNEGATIVE,
        edges=(0,),
    ),
    "step": Function(  # the indicator of x > 0. It stands for `Cases` in an integrand, and is not the kernel's.
        _step_value,
        lambda x: arb(int(x > 0)) if x != 0 else UP_TO_ONE if x.is_finite() else NAN,
        lambda x: acb(int(x.real > 0)) if x.real != 0 else COMPLEX_NAN,
        lambda x: 0 if not rank(x) else 0 * x.compared(),
        lambda _: NONNEGATIVE,
        lambda x: int(x.compared() > 0),
        edges=(0,),
    ),
    "sin": Function(partial(_wave, "sin", 0), arb.sin, acb.sin, _cos, any_sign, _oscillating),
    "cos": Function(partial(_wave, "cos", 1), arb.cos, acb.cos, lambda x: -_sin(x), any_sign, _oscillating),
    "asin": Function(
        _asin_value,
        arb.asin,
        only_if(lambda x: abs(x.real) < 1 or x.imag != 0, acb.asin, COMPLEX_NAN),
        lambda x: power(1 - x * x, -HALF),
        _same,
        _asin_asymptotic,
        edges=(-1, 1),
    ),
    "atan": Function(
        _fixing_zero("atan"),
        arb.atan,
        only_if(lambda x: abs(x.imag) < 1 or x.real != 0, acb.atan, COMPLEX_NAN),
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
}
