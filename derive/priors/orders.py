"""The leading behaviour of a term at an end of a range, for all values of its constants at once."""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from typing import NamedTuple

from derive.kernel.terms import fresh
from derive.language import Abs, Gamma, In, Integer, Ne, Term, exp, log, substitute, term
from derive.priors.closed_forms import scope_of
from derive.priors.model import ends_of
from derive.tactics.simplify import plain_form

T = fresh("t")  # tends to 0 from above
_ZERO, _ONE = term(0), term(1)


class Unsettled(Exception):
    """The behaviour may differ between values of the constants, or its leading terms cancel."""


class Order(NamedTuple):
    """(c + o(1)) · tᵃ · Lᵏ · exp(e), where L = log(1/t). Only e holds t, and it is 0 or outgrows L. c may be 0."""

    c: Term
    a: Term = _ZERO
    k: Term = _ZERO
    e: Term = _ZERO


def ends(region: Term) -> Iterator[tuple[Term, Term]]:
    """For each end of an interval, a place that tends to it as `T` tends to 0, and the size of its slope."""
    for end, inwards in zip(ends_of(region), (1, -1), strict=True):
        yield (-inwards / T, T**-2) if end is None else (end + inwards * T, _ONE)


class End:
    """Where `x` is at `place`, near an end of `region`. `holds` says what is known of the constants."""

    def __init__(
        self, x: Term, place: Term, region: Term, hypotheses: Sequence[Term], holds: Callable[[Term], bool]
    ) -> None:
        self._at, self._holds = {x: place}, holds
        self._scope = scope_of((*hypotheses, T > 0, In(place, region)))

    def least_exponent(self, weight: Term, base: Term) -> Term | None:
        """The infimum of the q > 0 at which weight/base^q is integrable in `T`, if there is any. `base` is at least 1.

        Exponentials decide; else powers of t; else those of L.
        """
        top, bottom = (self._positive(self._order(self._plain(substitute(t, self._at)))) for t in (weight, base))
        if top.e is not _ZERO and self._sign((rate := self._order(top.e)).c) > 0:
            if bottom.e is _ZERO:
                return None
            ratio = self._times(rate, self._raised(self._order(bottom.e), -_ONE))
            return {-1: _ZERO, 0: ratio.c, 1: None}[self._trend(ratio)]
        if top.e is not _ZERO or bottom.e is not _ZERO:
            return _ZERO
        for excess, gain in ((-top.a - 1, -bottom.a), (top.k + 1, bottom.k)):
            excess, gain = self._plain(excess), self._plain(gain)
            if self._holds(excess < 0) or (self._holds(excess <= 0) and self._holds(gain > 0)):
                return _ZERO
            if self._sign(gain) > 0 and self._holds(excess >= 0):
                return self._plain(excess / gain)
            if gain is not _ZERO:
                raise Unsettled
            if self._sign(excess) > 0:
                break
        return None

    def _plain(self, t: Term) -> Term:
        return plain_form(self._scope, t)

    def _sign(self, constant: Term) -> int:
        if constant is _ZERO:
            return 0
        if self._holds(constant > 0):
            return 1
        if self._holds(constant < 0):
            return -1
        raise Unsettled

    def _positive(self, order: Order) -> Order:
        if self._sign(order.c) <= 0:
            raise Unsettled
        return order

    def _trend(self, order: Order) -> int:
        """Whether tᵃ Lᵏ exp(e) vanishes (−1), is 1 (0), or grows (1)."""
        if order.e is not _ZERO:
            return self._sign(self._order(order.e).c)
        return -self._sign(order.a) or self._sign(order.k)

    def _order(self, t: Term) -> Order:
        if T not in t.free:
            return Order(t)
        match t.op, t.args:
            case "var", _:
                return Order(_ONE, _ONE)
            case "add", parts:
                return reduce(self._plus, map(self._order, parts))
            case "mul", parts:
                return reduce(self._times, map(self._order, parts))
            case "pow", (base, exponent) if T in exponent.free:
                return self._exp(self._plain(exponent * log(base)))
            case "pow", (base, exponent):
                return self._raised(self._order(base), exponent)
            case "exp", (part,):
                return self._exp(part)
            case "log", (part,):
                return self._log(part)
            case "abs", (part,):
                return (order := self._order(part))._replace(c=self._plain(Abs(order.c)))
            case "gamma", (part,) if not self._trend(order := self._positive(self._order(part))):
                return Order(Gamma(order.c))
        raise Unsettled

    def _times(self, f: Order, g: Order) -> Order:
        rest = self._exp(self._plain(f.e + g.e))  # the two may cancel
        c, a, k = map(self._plain, (f.c * g.c * rest.c, f.a + g.a + rest.a, f.k + g.k + rest.k))
        return Order(c, a, k, rest.e)

    def _plus(self, f: Order, g: Order) -> Order:
        ratio = self._times(f, self._raised(g._replace(c=_ONE), -_ONE))
        return {-1: g, 0: g._replace(c=self._plain(g.c + ratio.c)), 1: f}[self._trend(ratio)]

    def _raised(self, f: Order, exponent: Term) -> Order:
        if not (self._holds(Integer(exponent)) and (self._holds(exponent > 0) or self._holds(Ne(f.c, 0)))):
            self._positive(f)
        powers = Order(*map(self._plain, (f.c**exponent, f.a * exponent, f.k * exponent)))
        return self._times(powers, Order(_ONE, e=f.e * exponent))

    def _exp(self, t: Term) -> Order:
        order = self._order(t)
        if (trend := self._trend(order)) <= 0:
            return Order(_ONE if trend else self._plain(exp(order.c)))
        if self._trend(order._replace(k=self._plain(order.k - 1))) > 0 and self._sign(order.c):
            return Order(_ONE, e=t)
        if order[1:] == (_ZERO, _ONE, _ZERO):  # exp(c L) is a power of t
            rest = self._plain(t + order.c * log(T))
            if self._trend(self._order(rest)) <= 0:
                return self._times(Order(_ONE, -order.c), self._exp(rest))
        raise Unsettled

    def _log(self, t: Term) -> Order:
        order = self._positive(self._order(t))
        if order.e is not _ZERO:
            return self._order(order.e)
        if order.a is not _ZERO or order.k is not _ZERO:
            return Order(self._plain(-order.a), k=_ONE)
        return self._order(self._plain(t - 1)) if order.c is _ONE else Order(self._plain(log(order.c)))
