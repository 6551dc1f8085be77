"""The value of a normaliser that has no closed form, by quadrature."""

from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

from flint import arb

from derive.kernel.terms import fresh, function, make
from derive.language import In, Term, exp, positives, reals, substitute, term
from derive.priors.closed_forms import scope_of
from derive.priors.definitions import damping
from derive.priors.divergence import Normaliser
from derive.priors.supports import ends_of
from derive.priors.tails import integral_of
from derive.proof.simplify import plain_form
from numeric.precision import working_precision
from proofs_check.evaluation.scalars import Exhausted, Unknown, as_ball, is_positive
from proofs_check.priors.points import BITS, value_of

_DIGITS = 18
_STEPS = 200_000  # for a bound, before an estimate will do
_HALVINGS = 50
_GRID = [Fraction(1, 2**i) for i in range(22, 2, -1)] + [Fraction(i, 4) for i in range(1, 160)]  # on a log scale


def quadrature(normaliser: Normaliser, q: Term) -> tuple[arb, bool]:
    """The integral, without its factor, and whether its radius is a bound. It raises `Unknown` if it finds no value."""
    if normaliser.divergences[1:]:
        return _between_crossings(normaliser, q), True
    (divergence,) = normaliser.divergences
    integral = integral_of(damping(divergence, q) * normaliser.weight, normaliser.parameter, normaliser.region)
    with working_precision(BITS):
        with suppress(Unknown, Exhausted):
            return as_ball(value_of(integral, digits=_DIGITS, steps=_STEPS)), True
        return as_ball(value_of(integral, digits=_DIGITS, rigorous=False)), False


def _between_crossings(normaliser: Normaliser, q: Term) -> arb:
    """Each piece is enclosed, but where two divergences cross is found on a grid."""
    low, high = ends_of(normaliser.region)
    with working_precision(2 * BITS):
        below, above = (_Side(normaliser, q, end, way) for end, way in ((low, -1), (high, 1)))
        return below.integral() + above.integral()


@dataclass(frozen=True)
class _Side:
    """The part of the range between the centre and one `end`, which is None if it is infinite."""

    normaliser: Normaliser
    q: Term
    end: Term | None
    way: int

    def _pole(self, start: Term, end: Term | None) -> tuple[Term, int]:
        """p and r of the path p + (start − p) exp(r s), which runs from `start` to `end` as s runs from 0 to ∞."""
        if end is not None:
            return end, -1
        return term(0) if is_positive(value_of(self.way * start)) else start - self.way, 1

    def _place(self, s: Fraction) -> Term:
        """An exact number on the path from the centre."""
        centre = self.normaliser.centre
        pole, rate = self._pole(centre, self.end)
        mantissa, exponent = as_ball(value_of(pole + (centre - pole) * exp(rate * s))).mid().man_exp()
        return term(int(mantissa) * Fraction(2) ** int(exponent))

    def _smallest(self, s: Fraction) -> Term:
        divergences = self.normaliser.divergences
        point = {self.normaliser.parameter: self._place(s)}
        return min(divergences, key=lambda divergence: as_ball(value_of(substitute(divergence, point))).mid())

    def integral(self) -> arb:
        total, start, chosen = arb(0), self.normaliser.centre, [(s, self._smallest(s)) for s in _GRID]
        for (near, divergence), (far, following) in pairwise(chosen):
            if following is not divergence:
                for _ in range(_HALVINGS):
                    middle = (near + far) / 2
                    near, far = (middle, far) if self._smallest(middle) is divergence else (near, middle)
                total += self._piece(divergence, start, start := self._place(near))
        return total + self._piece(chosen[-1][1], start, self.end)

    def _piece(self, divergence: Term, start: Term, end: Term | None) -> arb:
        """A tail such as 1/(θ log² θ) is bounded well only on a logarithmic scale, and exp(−θ²) on the plain one."""
        scales = (self._plain, self._logarithmic)
        first, second = scales if self.normaliser.region is reals else scales[::-1]
        with suppress(Unknown):
            return first(divergence, start, end)
        return second(divergence, start, end)

    def _plain(self, divergence: Term, start: Term, end: Term | None) -> arb:
        if end is None:
            region = make("above" if self.way > 0 else "below", start)
        else:
            region = make("between", *[start, end][:: self.way])
        return self._enclosed(region, self.normaliser.parameter, divergence, self.normaliser.weight)

    def _logarithmic(self, divergence: Term, start: Term, end: Term | None) -> arb:
        theta, s, (pole, rate) = self.normaliser.parameter, fresh("s"), self._pole(start, end)
        place, speed = pole + (start - pole) * exp(rate * s), self.way * rate * (theta - pole)
        scope = scope_of([In(place, self.normaliser.region)])
        moved = (plain_form(scope, substitute(t, {theta: place})) for t in (divergence, speed * self.normaliser.weight))
        return self._enclosed(positives, s, *moved)

    def _enclosed(self, region: Term, x: Term, divergence: Term, weight: Term) -> arb:
        integrand = function(x, damping(divergence, self.q) * weight)
        return as_ball(value_of(make("integral", region, integrand), digits=_DIGITS))
