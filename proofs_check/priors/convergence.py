"""Whether an integral is finite at the ends of its range: derived for all constants, and bounded at values of them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial

from derive.language import Term, term
from derive.priors.closed_forms import scope_of
from derive.priors.definitions import damping
from derive.priors.divergence import Normaliser
from derive.priors.orders import End, T, Unsettled, ends
from numeric.operations import working_precision
from proofs_check.evaluation import tails
from proofs_check.evaluation.asymptotics import near_zero
from proofs_check.evaluation.scalars import Divergent, Undefined, Unknown
from proofs_check.priors.points import BITS, meets, value_of

MARGIN = Fraction(1, 10**6)
_DEPTHS = (64, 4096, 1 << 30)  # an end is 0 < t ≤ exp(−depth)


def _holds(hypotheses: Sequence[Term], formula: Term) -> bool:
    return scope_of(hypotheses).holds(formula) if formula.free else meets({}, [formula])


def _exponents(
    x: Term, region: Term, weight: Term, bases: Sequence[Term], hypotheses: Sequence[Term]
) -> Iterator[Term | Unsettled | None]:
    for place, slope in ends(region):
        end = End(x, place, region, hypotheses, partial(_holds, hypotheses))
        for base in bases:
            try:
                yield end.least_exponent(weight * slope, base)
            except Unsettled as cause:
                yield cause


def least_exponent(normaliser: Normaliser, hypotheses: Sequence[Term]) -> Term | None:
    """The infimum of the q > 0 at which it is finite, for all constants that meet the hypotheses, if there is any.

    With several divergences, it is finite just when it is so for each of them.
    """
    bases = [1 + divergence for divergence in normaliser.divergences]
    found = list(_exponents(normaliser.parameter, normaliser.region, normaliser.weight, bases, hypotheses))
    if None in found:
        return None
    exponents = [q for q in found if isinstance(q, Term)]
    for q in exponents if len(exponents) == len(found) else ():
        if all(other in (q, term(0)) or _holds(hypotheses, other <= q) for other in exponents):
            return q
    raise Unsettled


def finite_at_ends(x: Term, region: Term, integrand: Term, hypotheses: Sequence[Term]) -> bool | None:
    """Whether the integral of a positive term is finite at both ends. None if that may depend on the constants."""
    found = list(_exponents(x, region, integrand, [term(1)], hypotheses))
    return False if None in found else all(isinstance(q, Term) for q in found) or None


def finite_by_bounds(normaliser: Normaliser, q: Term) -> bool:
    """Whether a normaliser without constants is finite at q, from rigorous bounds. Raises `Unknown` if they fail."""
    answers = set[bool | None]()
    with working_precision(BITS):
        for place, slope in ends(normaliser.region):
            end = normaliser.at({normaliser.parameter: place})
            answers |= {_bounded(damping(divergence, q) * end.weight * slope) for divergence in end.divergences}
    if None in answers and False not in answers:
        raise Unknown("an end of the range cannot be bounded")
    return False not in answers


def _bounded(integrand: Term) -> bool | None:
    for depth in _DEPTHS:
        with suppress(Unknown, Undefined):
            t = near_zero(depth)
            try:
                tails.integral(value_of(integrand, {T: t}), t)
            except Divergent:
                return False
            return True
    return None
