"""For which q the integral of (1 + D)^−q π is finite, from rigorous bounds on both ends of the parameter's range."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from flint import arb, fmpq

from derive.kernel.terms import fresh
from derive.language import Term, term
from derive.priors.definitions import damping
from derive.priors.divergence import Normaliser
from derive.priors.model import ends_of
from numeric.operations import working_precision
from proofs_check.evaluation.scalars import EXACT, Divergent, Undefined, Unknown, Value
from proofs_check.evaluation.tails import Growth, Tail, near_zero
from proofs_check.priors.points import BITS, value_of

MARGIN = Fraction(1, 10**6)
_DEPTHS = (64, 4096, 1 << 30)  # an end is 0 < t ≤ exp(−depth)
_T = fresh("t")


class NeverFinite(Exception):
    """The integral diverges at every q."""


def least_exponent(normaliser: Normaliser) -> Fraction:
    """The infimum of those q ≥ 0. It is shown to converge `MARGIN` above that, and to diverge `MARGIN` below.

    With several divergences, it is finite just when it is so for each of them.
    """
    with working_precision(BITS):
        ends = [(normaliser.at({normaliser.parameter: place}), slope) for place, slope in _ends(normaliser.region)]
        return max(_at_end(divergence, end.weight * slope) for end, slope in ends for divergence in end.divergences)


def _ends(region: Term) -> Iterator[tuple[Term, Term]]:
    """The parameter and its slope in t, which tends to 0 at that end."""
    for end, inwards in zip(ends_of(region), (1, -1), strict=True):
        yield (-inwards / _T, _T**-2) if end is None else (end + inwards * _T, term(1))


def _at_end(divergence: Term, weight: Term) -> Fraction:
    for depth in _DEPTHS:
        with suppress(Unknown, Undefined):
            given = {_T: near_zero(depth)}
            least = _balance(_growth(value_of(weight, given)), _growth(value_of(1 + divergence, given)))
            above, below = (damping(divergence, least + step) * weight for step in (MARGIN, -MARGIN))
            if _converges(value_of(above, given)) and not (least and _converges(value_of(below, given))):
                return least
    raise Unknown("an end of the range cannot be bounded")


def _converges(integrand: Value) -> bool:
    try:
        if isinstance(integrand, Tail):
            integrand.integral()
    except Divergent:
        return False
    return True


def _growth(value: Value) -> Growth:
    if not isinstance(value, Tail):
        return Growth(value)
    growth = value.rest if value.limit == 0 else Growth(value.limit)
    if not growth.c > 0:
        raise Unknown("the leading terms cancel")
    return growth


def _balance(weight: Growth, base: Growth) -> Fraction:
    """The q at which weight/base^q starts to be integrable: by exponentials, else powers of t, else of log t."""
    rates = [g.e.c if g.e else 0 for g in (weight, base)]
    if weight.e and base.e and (orders := [(-g.a, g.k) for g in (weight.e, base.e)])[0] != orders[1]:
        rates[orders[0] > orders[1]] = 0
    for excess, gain in (rates, (-weight.a - 1, -base.a), (weight.k + 1, base.k)):
        if excess < 0 or (excess == 0 and gain > 0):
            return Fraction(0)
        if gain > 0:
            if isinstance(excess, EXACT) and isinstance(gain, EXACT):
                return Fraction(str(fmpq(excess) / gain))
            return Fraction(float(arb(excess) / gain)).limit_denominator(100)
        if excess > 0:
            break
        if not (excess == 0 and gain == 0):
            raise Unknown("the growth of the integrand is not known well enough")
    raise NeverFinite
