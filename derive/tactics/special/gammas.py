"""Which identity to use on Γ, its logarithmic derivatives, its incomplete relatives, erf and K."""

from fractions import Fraction

from derive.kernel import rules
from derive.kernel.terms import Term
from derive.language import half
from derive.library.special import betainc_median, digamma_quarter
from derive.proof.citing import at
from derive.tactics.special.reading import MOST_STEPS, ArgumentReader, Rewrites


def _is_double(read: ArgumentReader, x: Term, others: list[Term]) -> bool:
    """Whether x is twice one of the others, up to a whole number."""
    number = read.number(x)
    return (number is None or number.denominator > 2) and any(
        read.whole(x - 2 * y) is not None and (number is None or read.number(y).denominator % 2 == 0)  # type: ignore[union-attr]
        for y in others
    )


def _mirrors(read: ArgumentReader, x: Term, earlier: list[Term]) -> bool:
    """Whether x is the negative of an earlier argument, up to a whole number. Of two numbers, the larger is turned."""
    if (number := read.number(x)) is not None:
        return half.data < number < 1
    return any(read.whole(x + y) is not None for y in earlier)


def gamma(read: ArgumentReader, t: Term) -> Rewrites:
    (x,) = t.args
    number, others = read.number(x), [y for (y,) in read.beside("gamma") if y is not x]
    if number is not None and number.denominator > 1 and number < 0:
        yield at(rules.gamma_reflection, x=read.plain(x))
    if not read.compared or (number is not None and number.denominator <= 2):
        return
    if number is not None and 1 < number <= MOST_STEPS:
        yield at(rules.gamma_step, x=number - 1)
    if _is_double(read, x, others):
        yield at(rules.gamma_duplication, x=read.plain(x / 2))
    if _mirrors(read, x, [y for (y,) in read.before(t)]):
        if read.scope.holds(x > 1):
            yield at(rules.gamma_step, x=read.plain(x - 1))
        yield at(rules.gamma_reflection, x=x)
    if not read.scope.holds(x > 1) and read.lowers(x, [y for y in others if not read.scope.holds(y > 0)]):
        yield at(rules.gamma_step_between_poles, x=read.plain(x - 1))


def polygamma(read: ArgumentReader, t: Term) -> Rewrites:
    n, x = t.args
    order, number = read.whole(n), read.number(x)
    others = [y for m, y in read.beside("polygamma") if m is n and y is not x]
    reflection = {0: rules.digamma_reflection, 1: rules.trigamma_reflection}.get(-1 if order is None else order)
    if number in (1, half.data):
        yield rules.polygamma_values
    if read.lowers(x, others):
        yield at(rules.polygamma_step, n=n, x=read.plain(x - 1))
    if reflection and number is not None and number < 0:
        yield at(reflection, x=number)
    if order == 0 and number == Fraction(1, 4):
        yield at(digamma_quarter)
    if read.compared and _is_double(read, x, others):
        yield (
            at(rules.digamma_duplication, x=read.plain(x / 2))
            if order == 0
            else at(rules.polygamma_duplication, n=n, x=read.plain(x / 2))
        )
    if read.compared and reflection and _mirrors(read, x, [y for m, y in read.before(t) if m is n]):
        yield at(reflection, x=x)


def erf(read: ArgumentReader, t: Term) -> Rewrites:
    if read.number(t.args[0]) == 0:
        yield rules.erf_zero
    elif read.turns(t):
        yield at(rules.erf_odd, x=read.plain(-t.args[0]))


def lowergamma(read: ArgumentReader, t: Term) -> Rewrites:
    a, x = t.args
    if read.number(x) == 0:
        yield at(rules.lowergamma_zero, a=a)
    if read.number(a) in (1, half.data):
        yield at(rules.lowergamma_one if read.number(a) == 1 else rules.lowergamma_half, x=x)
    if read.lowers(a, [b for b, _ in read.beside("lowergamma")]):
        yield at(rules.lowergamma_step, a=read.plain(a - 1), x=x)


def betainc(read: ArgumentReader, t: Term) -> Rewrites:
    a, b, x = t.args
    if read.number(x) in (0, 1):
        yield at(rules.betainc_one if read.number(x) else rules.betainc_zero, a=a, b=b)
    if read.number(b) == 1:
        yield at(rules.betainc_power, a=a, x=x)
    if read.number(x) == half.data and read.same([a], [b]):
        yield at(betainc_median, a=a)
    if read.same([a, b], [half, half]):
        yield at(rules.betainc_arcsine, x=x)
    mirrored = (
        read.same([1 - x], [y]) and (read.number(x) != half.data or read.same([a, b], [d, c]))
        for c, d, y in read.before(t)
    )
    if read.number(a) == 1 or any(mirrored):
        yield at(rules.betainc_reflection, a=a, b=b, x=x)
    others = [args for args in read.beside("betainc") if read.same([x], args[2:])]
    if read.lowers(b, [args[1] for args in others]):
        yield at(rules.betainc_second_step, a=a, b=read.plain(b - 1), x=x)
    if read.lowers(a, [args[0] for args in others]):
        yield at(rules.betainc_step, a=read.plain(a - 1), b=b, x=x)


def besselk(read: ArgumentReader, t: Term) -> Rewrites:
    p, x = t.args
    if read.turns(t):
        yield at(rules.besselk_even, p=read.plain(-p), x=x)
    if read.number(p) == half.data:
        yield at(rules.besselk_half, x=x)
    if read.lowers(p, [q + 1 for q, _ in read.beside("besselk")]):
        yield at(rules.besselk_step, p=read.plain(p - 1), x=x)
