"""Enclosures of a function on all of 0 < t ≤ ε, which bound the end of an integral or show that it diverges."""

from __future__ import annotations

from contextlib import suppress
from typing import NamedTuple

from flint import arb

from proofs_check.evaluation.scalars import (
    EXACT,
    FUNCTIONS,
    Divergent,
    Unknown,
    Value,
    Varying,
    exp,
    finite,
    gamma,
    is_zero,
    log,
    power,
)

_UP_TO_ONE = arb(0.5, 0.5)


class Growth(NamedTuple):
    """The functions c(t) · tᵃ · Lᵏ · exp(e(t)), where L = log(1/t) and c(t) stays in the ball `c`."""

    c: Value
    a: Value = 0
    k: Value = 0
    e: Growth | None = None


class Tail(Varying):
    """`limit` + `rest`, for L ≥ `depth` > 1. The limit is kept apart, if the rest vanishes, so that it can cancel."""

    __slots__ = ("depth", "limit", "rest")

    def __init__(self, limit: Value, rest: Growth, depth: int) -> None:
        self.limit, self.rest, self.depth = limit, rest, depth
        if not is_zero(limit) and not self._vanishes():
            self.limit, self.rest = 0, self._whole()

    def _vanishes(self) -> bool:
        _, a, k, e = self.rest
        return bool(e.c < 0) if e else (a, -k) > (0, 0)

    def _whole(self) -> Growth:
        return self.rest if is_zero(self.limit) else self._sum(Growth(self.limit), self.rest)

    def _bound(self, g: Growth) -> arb:
        """A ball that holds every value of tᵃ Lᵏ exp(e). Raises `Unknown` unless they are bounded."""
        _, a, k, e = g
        if e:
            if not e.c < 0:
                raise Unknown("an integrand may be unbounded")
            a += (-e.c / self._bound(Growth(1, -e.a, 1 - e.k)).upper()).lower()  # exp(e) ≤ t to this power
        if is_zero(a) and is_zero(k):
            return arb(1)
        if not (a >= 0 and a * self.depth >= k):  # else tᵃ Lᵏ falls as L grows
            raise Unknown("an integrand may be unbounded")
        return _UP_TO_ONE * finite((arb(self.depth).log() * k - a * self.depth).upper().exp())

    def _times(self, f: Growth, g: Growth) -> Growth:
        return Growth(f.c * g.c, f.a + g.a, f.k + g.k, self._sum(f.e, g.e) if f.e and g.e else f.e or g.e)

    def _sum(self, f: Growth, g: Growth) -> Growth:
        if f.e is g.e:
            f, g = (f, g) if (f.a, -f.k) <= (g.a, -g.k) else (g, f)
            return f._replace(c=f.c + g.c * self._bound(Growth(1, g.a - f.a, g.k - f.k)))
        for large, small in ((f, g), (g, f)):
            with suppress(Unknown):
                ratio = self._times(small, _raised(large._replace(c=1), -1))
                return large._replace(c=large.c + small.c * self._bound(ratio))
        return Growth(sum(h.c * self._bound(h._replace(a=h.a - 100)) for h in (f, g)), 100)  # both decay fast

    def __add__(self, other: Value) -> Value:
        if type(other) is Tail:
            return Tail(self.limit + other.limit, self._sum(self.rest, other.rest), self.depth)
        return Tail(self.limit + other, self.rest, self.depth)

    def __mul__(self, other: Value) -> Value:
        if type(other) is not Tail:
            limit = 0 if is_zero(self.limit) else self.limit * other
            return 0 if is_zero(other) else Tail(limit, self.rest._replace(c=self.rest.c * other), self.depth)
        return Tail(0, self._times(self.rest, other._whole()), self.depth) + other * self.limit

    def apply(self, function: str, parameter: Value = None) -> Value:
        if function in ("exp", "log", "power") and (self._vanishes() if function == "exp" else self.limit != 0):
            with suppress(Unknown):
                return self._by_mean_value(function, parameter)
        g = self._whole()
        if function == "power" and (isinstance(parameter, EXACT) or not (g.a or g.k)):
            return Tail(0, _raised(g, parameter), self.depth)
        if function == "power":
            return exp(self.apply("log") * parameter)
        if function in ("absolute", "rate"):
            return Tail(0, g._replace(c=FUNCTIONS[function](g.c, parameter)), self.depth)
        if function == "log" and not g.k:
            rest = [part for part in (g.e, Growth(-g.a, 0, 1) if g.a else None) if part]
            return Tail(0, Growth(log(g.c)), self.depth) + sum(Tail(0, part, self.depth) for part in rest)
        if function == "exp" and not g.e and (g.a, -g.k) < (0, 0):
            return Tail(0, Growth(1, 0, 0, g), self.depth)
        if function in ("exp", "gamma"):
            return Tail(0, Growth((exp if function == "exp" else gamma)(g.c * self._bound(g))), self.depth)
        raise Unknown("the end of an integral cannot be bounded")

    def _by_mean_value(self, function: str, parameter: Value) -> Tail:
        between = self.limit + _UP_TO_ONE * self.rest.c * self._bound(self.rest)
        if function == "exp":
            slope = exp(between)
        elif between.contains(0):
            raise Unknown("a singularity is too near")
        else:
            slope = power(between, -1) if function == "log" else parameter * power(between, parameter - 1)
        return Tail(FUNCTIONS[function](self.limit, parameter), self.rest._replace(c=self.rest.c * slope), self.depth)

    def integral(self) -> arb:
        """An enclosure of ∫₀^ε. Raises `Divergent` if that certainly does not converge."""
        c, a, k, e = g = self._whole()
        if not e and a > -1:
            return finite(c * arb((a + 1) * self.depth).gamma_upper(k + 1) / arb(a + 1) ** (k + 1))
        if not e and a == -1 and k < -1:
            return finite(c * arb(self.depth) ** (k + 1) / -(k + 1))
        if e and not e.c > 0:
            return finite(c * self._bound(g) * arb(-self.depth).exp())
        if not (c > 0 or c < 0):
            raise Unknown("an integral may diverge")
        if e:
            self._bound(_raised(Growth(1, a + 1, k, e), -1))  # so it is above a multiple of 1/t
        raise Divergent


def _raised(g: Growth, exponent: Value) -> Growth:
    a, k = (part * exponent if part else 0 for part in (g.a, g.k))
    return Growth(power(g.c, exponent), a, k, g.e and g.e._replace(c=g.e.c * exponent))


def near_zero(depth: int) -> Tail:
    """The variable t itself, on 0 < t ≤ exp(−depth)."""
    return Tail(0, Growth(1, 1), depth)
