"""Checking an identity by multiplying out. Anything but arithmetic is an opaque atom, of which nothing is known.

A number expands to a rational function of atoms, and a matrix to a combination of words in letters that do not commute.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from functools import reduce
from typing import Any, TypeAlias, TypeVar

from flint import fmpq, fmpq_mpoly_ctx

from derive.kernel.terms import Refused, Term

T = TypeVar("T")
Polynomial: TypeAlias = Any  # a flint.fmpq_mpoly
Words: TypeAlias = "dict[tuple[Term, ...], Ratio]"  # the nonzero coefficient of each product of letters
LARGEST_POWER, _MOST_TERMS, _MOST_ATOMS = 1024, 200_000, 4000


class Ratio:
    """`top / bottom`, in lowest terms. Whoever divides has shown that the divisor is not 0, so `bottom` never is."""

    __slots__ = ("bottom", "top")

    def __init__(self, top: Polynomial, bottom: Polynomial) -> None:
        if not bottom.is_one():
            if bottom.is_zero():
                raise Refused("the hypotheses contradict each other")
            common = top.gcd(bottom) * bottom.leading_coefficient()
            if not common.is_one():
                top, bottom = top / common, bottom / common
        self.top, self.bottom = top, bottom

    def __add__(self, other: Ratio) -> Ratio:
        if self.bottom == other.bottom:
            return Ratio(self.top + other.top, self.bottom)
        return Ratio(_times(self.top, other.bottom) + _times(other.top, self.bottom), _times(self.bottom, other.bottom))

    def __neg__(self) -> Ratio:
        return Ratio(-self.top, self.bottom)

    def __sub__(self, other: Ratio) -> Ratio:
        return self + -other

    def __mul__(self, other: Ratio) -> Ratio:
        bottom = self.bottom if other.bottom.is_one() else _times(self.bottom, other.bottom)
        return Ratio(_times(self.top, other.top), bottom)

    def __pow__(self, n: int) -> Ratio:
        if abs(n) < 2:
            return self if n == 1 else Ratio(self.bottom**-n, self.top**-n)
        root = self ** (n // 2)
        return root * root * self if n % 2 else root * root

    def __bool__(self) -> bool:
        return not self.top.is_zero()


def _times(a: Polynomial, b: Polynomial) -> Polynomial:
    if len(a) * len(b) > 50 * _MOST_TERMS or len(product := a * b) > _MOST_TERMS:
        raise Refused("a polynomial grew too large")
    return product


class _Full(Exception):
    """A ring has no generator left."""


class Ring:
    """The atoms met so far, each a generator of one polynomial ring."""

    def __init__(self, room: int) -> None:
        self.ring: Any = fmpq_mpoly_ctx.get(("x", room), "lex")
        self.places: dict[Term, int] = {}
        self.unit = self.ring.constant(1)
        self.zero, self.one = self.whole(self.ring.constant(0)), self.whole(self.unit)

    def whole(self, polynomial: Polynomial) -> Ratio:
        return Ratio(polynomial, self.unit)

    def number(self, value: Fraction | int) -> Ratio:
        return self.whole(self.ring.constant(fmpq(value.numerator, value.denominator)))

    def atom(self, atom: Term) -> Ratio:
        if atom not in self.places and len(self.places) == self.ring.nvars():
            raise _Full
        return self.whole(self.ring.gen(self.places.setdefault(atom, len(self.places))))


def with_room(work: Callable[[int], T], room: int) -> T:
    """Run `work` with enough generators for its ring. FLINT fixes their number in advance."""
    while room < _MOST_ATOMS:
        try:
            return work(room)
        except _Full:
            room *= 2
    raise Refused("an expression has too many different parts")


def whole_exponent(t: Term) -> int | None:
    """n, if `t` is a power whose exponent is written as a whole number n of moderate size."""
    n = t.args[1].data if t.op == "pow" and t.args[1].op == "num" else None
    return int(n) if n is not None and n.denominator == 1 and abs(n.numerator) <= LARGEST_POWER else None


def collected(parts: Iterable[tuple[tuple[Term, ...], Ratio]]) -> Words:
    words: Words = {}
    for word, coefficient in parts:
        words[word] = words[word] + coefficient if word in words else coefficient
    return {word: coefficient for word, coefficient in words.items() if coefficient}


def by_matrix_arithmetic(
    t: Term, words_of: Callable[[Term], Words], ratio_of: Callable[[Term], Ratio], one: Ratio
) -> Words:
    """The expansion of a matrix, from those of its arguments."""
    args = t.args
    match t.op:
        case "zero":
            return {}
        case "identity":
            return {(): one}
        case "madd":
            return collected([*words_of(args[0]).items(), *words_of(args[1]).items()])
        case "mmul":
            left, right = map(words_of, args)
            return collected((start + end, c * d) for start, c in left.items() for end, d in right.items())
        case "scale":
            factor = ratio_of(args[0])
            return collected((word, factor * c) for word, c in words_of(args[1]).items())
        case "transpose":
            return {tuple(map(flipped, reversed(word))): c for word, c in words_of(args[0]).items()}
    return {(t,): one}


def flipped(letter: Term) -> Term:
    return letter.args[0] if letter.op == "transpose" else letter.T


class Expansion:
    """Expands terms. It divides only by those in `nonzero`: any other negative power is an atom."""

    def __init__(self, ring: Ring, nonzero: frozenset[Term]) -> None:
        self.ring, self.nonzero = ring, nonzero
        self.done: dict[Term, Any] = {}

    def __call__(self, t: Term) -> Any:
        if t not in self.done:
            self.done[t] = by_matrix_arithmetic(t, self, self, self.ring.one) if t.shape else self._number(t)
        return self.done[t]

    def _number(self, t: Term) -> Ratio:
        if t.op == "num":
            return self.ring.number(t.data)
        if t.op == "add":
            return sum(map(self, t.args), self.ring.zero)
        if t.op == "mul":
            return reduce(Ratio.__mul__, map(self, t.args)) if t.args else self.ring.one
        n = whole_exponent(t)
        if n is not None and (n >= 0 or t.args[0] in self.nonzero or (t.args[0].op == "num" and t.args[0].data)):
            return Ratio.__pow__(self(t.args[0]), n)
        return self.ring.atom(t)


def common_atoms(left: Term, right: Term, rewrites: Mapping[Term, Term], nonzero: frozenset[Term]) -> list[Term]:
    """Check that the sides expand alike, once `rewrites` are made in the left one. Returns the atoms that they hold."""

    def check(room: int) -> list[Term]:
        ring = Ring(room)
        plain, rewritten = Expansion(ring, nonzero), Expansion(ring, nonzero)
        rewritten.done = {old: plain(new) for old, new in rewrites.items()}
        a, b = rewritten(left), plain(right)
        if collected([*a.items(), *((word, -c) for word, c in b.items())]) if left.shape else a - b:
            raise Refused(lambda: f"{left} and {right} do not multiply out alike")
        return list(ring.places)

    return with_room(check, 12)
