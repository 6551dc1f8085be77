"""An integral over several variables at once, which must converge absolutely.

It is computed one variable at a time. The inner integral may then cancel, and hide that the whole diverges, as E(XY)
does for a normal X and a Cauchy Y. So it is a `joint_integral`, which also demands convergence, unless that is plain.
"""

import itertools
import math
from collections.abc import Callable, Collection, Mapping

from derive import functions
from derive import language as say
from derive.distributions import Law
from derive.kernel.terms import Term, make
from derive.parsing.reader import Reader
from derive.parts import factors_of

MOST_SUMMANDS = 32
_BOUNDED = ("sin", "cos", "atan", "erf")
_POLYNOMIAL = ("add", "mul", "abs", "matrix", "madd", "mmul", "scale", "transpose", "trace")
_KINKED = (functions.entry, functions.Min, functions.Max)


def joint(reader: Reader, value: Term, absolute: Term, majorant: Term | None) -> Term:
    note = (
        "An expectation, integral or series over several variables at once must converge absolutely over all of them."
    )
    reader.declared.notes[note] = None
    return functions.joint_integral(value, absolute, absolute if majorant is None else majorant)


def _has_one_sign(reader: Reader, t: Term) -> bool:
    is_square = t.op == "pow" and t.args[1].op == "num" and t.args[1].data % 2 == 0
    return is_square or reader.holds(t >= 0) or reader.holds(t <= 0)


def cannot_cancel(reader: Reader, integrand: Term, inner: Collection[Term]) -> bool:
    """Whether its sign is the same for all values of the inner variables. Tonelli's theorem then applies."""
    return all(f.free.isdisjoint(inner) or _has_one_sign(reader, f) for f in factors_of(integrand))


def magnitude(reader: Reader, t: Term) -> Term:
    """|t|, with bars only around the factors that need them."""
    return make("mul", *(f if reader.holds(f >= 0) else say.Abs(f) for f in factors_of(t)))


def grows_polynomially(t: Term, variables: Collection[Term], allowed: Callable[[Term], bool] = lambda x: True) -> bool:
    """Whether |t| is below some polynomial in those of the variables that are allowed."""
    if t.free.isdisjoint(variables) or t.op in _BOUNDED:
        return True
    if t.op == "var":
        return allowed(t)
    is_power = t.op == "pow" and t.args[1].op == "num" and t.args[1].data >= 0
    if not (is_power or t.op in (*_POLYNOMIAL, "cases") or (t.op == "call" and t.data in _KINKED)):
        return False
    return all(grows_polynomially(part, variables, allowed) for part in t.args[t.op == "cases" :])


def has_all_moments(t: Term, laws: Mapping[Term, Law]) -> bool:
    """Whether that is plain from its form."""

    def is_light(x: Term) -> bool:
        places = laws[x].distribution.light_tailed
        return places is not None and all(
            has_all_moments(argument, laws) if place in places else argument.free.isdisjoint(laws)
            for place, argument in enumerate(laws[x].arguments)
        )

    return grows_polynomially(t, laws, is_light)


def summands(t: Term, variables: Collection[Term]) -> list[list[Term]]:
    """The factors of each summand, when whatever holds several of the variables is multiplied out."""
    if len(t.free.intersection(variables)) > 1:
        factors: tuple[Term, ...] = ()
        if t.op == "add":
            return [summand for part in t.args for summand in summands(part, variables)]
        if t.op == "mul":
            factors = t.args
        elif t.op == "pow" and t.args[1].op == "num" and t.args[1].data in (2, 3, 4):
            factors = t.args[:1] * int(t.args[1].data)
        parts = [summands(factor, variables) for factor in factors]
        if parts and math.prod(map(len, parts)) <= MOST_SUMMANDS:
            return [list(itertools.chain(*choice)) for choice in itertools.product(*parts)]
    return [[t]]
