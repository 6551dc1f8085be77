"""Sums of the monomials tᵃ L⁻ᵇ (log L)⁻ᶜ, where L = log(1/t), with a remainder that is bounded on all of 0 < t ≤ ε."""

from __future__ import annotations

from operator import itemgetter
from typing import NamedTuple, TypeAlias

from flint import arb

from proofs_check.evaluation.scalars import Constant, Exact, Unknown, finite, is_zero, modest, tidy

Monomial: TypeAlias = tuple[Exact, Exact, Exact]  # (a, b, c). Of two, the greater tuple vanishes faster.
ONE: Monomial = (0, 0, 0)
LOG: Monomial = (0, -1, 0)
LOG_LOG: Monomial = (0, 0, -1)
UP_TO_ONE = arb(0.5, 0.5)


class Unbounded(Unknown):
    def __init__(self) -> None:
        super().__init__("a function cannot be bounded near the end of its range")


class Terms(NamedTuple):
    """Σ coefficient · monomial, from the largest. If `rough`, the last coefficient varies within its ball."""

    items: list[tuple[Monomial, Constant]]
    rough: bool = False

    def scaled(self, by: Constant) -> Terms:
        return Terms([(m, modest(c * by)) for m, c in self.items], self.rough)

    def same(self, other: Terms) -> bool:
        """Whether the two are certainly one function."""
        if self is other:
            return True
        alike = not (self.rough or other.rough) and len(self.items) == len(other.items)
        return alike and all(m == n and (c is d or c == d) for (m, c), (n, d) in zip(self.items, other.items))  # noqa: B905


NOTHING = Terms([])


def times(m: Monomial, n: Monomial) -> Monomial:
    return m[0] + n[0], m[1] + n[1], m[2] + n[2]


def raised(m: Monomial, exponent: Exact) -> Monomial:
    return tidy(m[0] * exponent), tidy(m[1] * exponent), tidy(m[2] * exponent)


def logarithm(m: Monomial) -> Terms:
    """The logarithm of the monomial, without its power of log L."""
    return Terms([(n, -c) for n, c in ((LOG, m[0]), (LOG_LOG, m[1])) if c])


class NearZero:
    """The t with L ≥ `depth`, which is at least 3. Taylor's series are taken to the degree `order`.

    If it is `discrete`, 1/t is a whole number.
    """

    def __init__(self, depth: Constant | float, order: int, discrete: bool = False) -> None:
        self.depth, self.order, self.discrete = arb(depth), order, discrete
        self._log_depth = self.depth.log()
        self._log_log_depth = self._log_depth.log()

    def supremum(self, m: Monomial) -> arb:
        """An upper bound on a monomial that vanishes."""
        a, b, c = m
        if not (b or c):
            return arb(-a * self.depth).exp().upper()
        if a * self.depth >= max(-b, 0) + max(-c, 0) if a else b * self._log_depth >= -c:  # it falls as L grows
            return arb(-a * self.depth - b * self._log_depth - c * self._log_log_depth).exp().upper()
        rate, degree = (a, max(-b, 0) + max(-c, 0)) if a else (b, -c)  # the maximum of xᵈ exp(−rx)
        return finite((arb(degree) / rate / arb.const_e()) ** degree).upper()

    def range(self, m: Monomial) -> Constant:
        if m < ONE:
            raise Unbounded
        return 1 if m == ONE else UP_TO_ONE * self.supremum(m)

    def collected(self, items: list[tuple[Monomial, Constant]], rough_from: Monomial | None) -> Terms:
        """Like terms added. Those from `rough_from` on, or past a number that suits the order, join the remainder."""
        items.sort(key=itemgetter(0))
        merged: list[tuple[Monomial, Constant]] = []
        for m, c in items:
            if merged and merged[-1][0] == m:
                merged[-1] = m, merged[-1][1] + c
            else:
                merged.append((m, c))
        merged = [item for item in merged if not is_zero(item[1])]
        if len(merged) > (most := 2 * self.order + 4):
            rough_from = merged[most - 1][0] if rough_from is None else min(rough_from, merged[most - 1][0])
        if rough_from is None or not merged or merged[-1][0] < rough_from:
            return Terms(merged)
        kept, inverse = [item for item in merged if item[0] < rough_from], raised(rough_from, -1)
        rest = sum(c * self.range(times(m, inverse)) for m, c in merged[len(kept) :])
        return Terms([*kept, (rough_from, arb(rest))], True)

    def add(self, f: Terms, g: Terms) -> Terms:
        if not (f.items and g.items):
            return f if f.items else g
        return self.collected(f.items + g.items, min((h.items[-1][0] for h in (f, g) if h.rough), default=None))

    def multiply(self, f: Terms, g: Terms) -> Terms:
        products = [(times(m, n), modest(c * d)) for m, c in f.items for n, d in g.items]
        rough = [times(h.items[-1][0], other.items[0][0]) for h, other in ((f, g), (g, f)) if h.rough]
        return self.collected(products, min(rough, default=None))

    def log_size(self, exponent: Terms, m: Monomial) -> Terms:
        """log(exp(exponent) · m), without the power of log L in m."""
        return self.add(exponent, logarithm(m))

    def exponential_range(self, exponent: Terms, m: Monomial) -> Constant:
        """A ball that holds every value of exp(exponent) · m."""
        if not exponent.items:
            return self.range(m)
        items = self.log_size(exponent, (m[0], m[1] + min(m[2], 0), 0)).items  # since 1 ≤ log L ≤ L
        if not items:
            return UP_TO_ONE
        inverse = raised(items[0][0], -1)
        slope = arb(items[0][1]).upper()
        slope += sum(arb(c).upper() * self.supremum(times(n, inverse)) for n, c in items[1:] if not c <= 0)
        if not slope < 0:
            raise Unbounded
        greatest = (slope.upper() / self.supremum(inverse)).upper()
        return UP_TO_ONE * greatest.max(arb(-(2**40))).exp().upper()


def leading_sign(terms: Terms) -> int:
    """The sign that the sum comes to have, or 0 if it is 0."""
    if not terms.items:
        return 0
    c = terms.items[0][1]
    if not (c > 0 or c < 0):
        raise Unknown("two terms may cancel")
    return 1 if c > 0 else -1
