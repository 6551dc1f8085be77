"""Whether a normaliser is finite at the ends of its range, by rigorous bounds at values of its constants."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from derive.kernel.terms import fresh
from derive.language import Term, term
from derive.priors.definitions import damping
from derive.priors.divergence import Normaliser
from derive.priors.supports import ends_of
from numeric.precision import working_precision
from proofs_check.evaluation import tails
from proofs_check.evaluation.asymptotics import near_zero
from proofs_check.evaluation.scalars import Divergent, Undefined, Unknown
from proofs_check.priors.points import BITS, value_of

MARGIN = Fraction(1, 10**6)
_T = fresh("t")  # tends to 0 from above
_DEPTHS = (64, 4096, 1 << 30)  # an end is 0 < t ≤ exp(−depth)


def _ends(region: Term) -> Iterator[tuple[Term, Term]]:
    """For each end of an interval, a place that tends to it as t tends to 0, and the size of its slope."""
    for end, inwards in zip(ends_of(region), (1, -1), strict=True):
        yield (-inwards / _T, _T**-2) if end is None else (end + inwards * _T, term(1))


def finite_by_bounds(normaliser: Normaliser, q: Term) -> bool:
    """Whether a normaliser without constants is finite at q, from rigorous bounds. Raises `Unknown` if they fail."""
    answers = set[bool | None]()
    with working_precision(BITS):
        for place, slope in _ends(normaliser.region):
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
                tails.integral(value_of(integrand, {_T: t}), t)
            except Divergent:
                return False
            return True
    return None
