"""What a record of a function holds, and what several records share."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, overload

from flint import acb, arb, ctx, fmpq

from numeric.precision import working_precision
from proofs_check.evaluation import scalars
from proofs_check.evaluation.monomials import UP_TO_ONE
from proofs_check.evaluation.scalars import (
    Constant,
    Number,
    Undefined,
    Unknown,
    Varying,
    constant,
    finite,
    power,
    rank,
    tidy,
)

if TYPE_CHECKING:
    from proofs_check.evaluation.asymptotics import Asymptotic

POSITIVE, NONNEGATIVE = 2, 1  # signs; their negatives are the opposite signs, and 0 is "not known"
NAN, COMPLEX_NAN = arb("nan"), acb("nan")


class Function(NamedTuple):
    value: Callable[..., Number]  # at constants, exact where it can be; it checks the domain
    ball: Callable[..., arb]  # at balls, with no check but that it is not finite outside the domain
    analytic: Callable[..., acb]  # its continuation, not finite on a complex ball where it may fail to be analytic
    slope: Callable[..., Number] | None  # its derivative in x
    sign: Callable[..., int]  # from the signs of its arguments
    asymptotic: Callable[..., Number | None] | None = None  # where x grows or nears an edge; else Taylor's series
    edges: tuple[int, ...] = ()  # the values of x at which it has a kink, its first pole, or an end of its domain
    cost: int = 1  # of one value, in steps of a `Budget`


def _power_ball(x: arb, exponent: arb) -> arb:
    if x.contains(0) and exponent > 0 and exponent.is_integer():
        return arb(0, (x.abs_upper() ** exponent).upper())
    return x**exponent


def if_positive(*signs: int) -> int:
    return POSITIVE if min(signs) == POSITIVE else 0


def any_sign(*_: int) -> int:
    return 0


# Each kind of number does these itself. `rate` is the identity on positive numbers, and guards a closed form.
_ARITHMETIC = {
    "add": Function(operator.add, operator.add, operator.add, None, any_sign),
    "mul": Function(operator.mul, operator.mul, operator.mul, None, any_sign),
    "pow": Function(power, _power_ball, lambda x, e: x.pow(e, analytic=not e.real.is_integer()), None, any_sign),
    "rate": Function(
        scalars.rate,
        lambda x, _: x if x > 0 else NAN,
        lambda x, _: x if x.real > 0 or x.imag != 0 else COMPLEX_NAN,
        None,
        lambda *_: POSITIVE,
    ),
}
FUNCTIONS = dict(_ARITHMETIC)  # the package adds the others


def apply(name: str, *arguments: Number) -> Number:
    """A function at any kinds of number. One with no record raises `KeyError`."""
    function = FUNCTIONS[name]
    if name in _ARITHMETIC or not isinstance(highest := max(arguments, key=rank), Varying):
        return function.value(*arguments)
    return highest.apply(name, *arguments)


class RealFunction(Protocol):
    @overload
    def __call__(self, *arguments: Constant) -> Constant: ...
    @overload
    def __call__(self, *arguments: Number) -> Number: ...


def named(name: str) -> RealFunction:
    function: Callable[..., Any] = partial(apply, name)
    return function


def require(inside: bool, outside: bool, fault: str) -> None:
    """Check a domain. `inside` and `outside` are what is certain; for a ball, both can be false."""
    if not inside:
        raise Undefined(fault) if outside else Unknown("an argument is too near the edge of its function's domain")


def require_no_pole(x: Constant, name: str) -> None:
    x = tidy(x)
    inside = x > 0 or type(x) is fmpq or (isinstance(x, arb) and not x.contains_integer())
    require(inside, type(x) is int or (isinstance(x, arb) and x.is_exact()), f"a pole of {name}")


def require_positive(fault: str, *numbers: Constant) -> None:
    for x in numbers:
        require(x > 0, x <= 0, fault)


def enclosed(name: str, *arguments: Constant) -> arb:
    return finite(FUNCTIONS[name].ball(*map(arb, arguments)))


def only_if(condition: Callable[..., bool], function: Callable[..., Any], otherwise: Any) -> Callable[..., Any]:
    return lambda *arguments: function(*arguments) if condition(*arguments) else otherwise


def frugal(method: str) -> Callable[..., Any]:
    """A method of x, with few more bits than its arguments have. Otherwise Arb can spend seconds on a wide ball."""

    def call(*arguments: Any, **flags: bool) -> Any:
        *parameters, x = arguments
        with working_precision(min(ctx.prec, 30 + max(0, min(a.rel_one_accuracy_bits() for a in arguments)))):
            return getattr(x, method)(*parameters, **flags)

    return call


def fixed(*parameters: Number) -> list[Constant]:
    """The parameters of a function whose asymptotics are known in x alone."""
    if any(map(rank, parameters)):
        raise Unknown("the asymptotics of a special function in its parameters are not known")
    return list(map(constant, parameters))


def enveloping(x: Asymptotic, coefficients: Sequence[Number], step: Number) -> Number:
    """Σ coefficients[n] · stepⁿ, of an asymptotic series whose remainder lies between 0 and the last of these terms."""
    result = x.within(UP_TO_ONE) * coefficients[-1]
    for coefficient in reversed(coefficients[:-1]):
        result = result * step + coefficient
    return result


def rising(a: Number, n: int) -> Number:
    return math.prod(a + i for i in range(n))


def terms_past(parameter: Constant, x: Asymptotic) -> int:
    """Enough terms for an asymptotic series to envelop its function."""
    if not scalars.absolute(parameter) < 200:
        raise Unknown("a parameter of a special function is too large for its asymptotic series")
    return int(max(x.order, float(scalars.absolute(parameter)) + 2))
