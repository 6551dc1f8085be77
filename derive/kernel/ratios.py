"""Rational functions of opaque atoms, in lowest terms."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from typing import Any, TypeAlias

from flint import fmpq, fmpq_mpoly_ctx

from derive.kernel.terms import Refused, Term, make, term
from derive.order import order

Polynomial: TypeAlias = Any  # a flint.fmpq_mpoly
_MOST_TERMS = 200_000


class TooManyAtoms(Refused):
    pass


class Ratio:
    """`top / bottom`. Whoever divides has shown that the divisor is not 0, so `bottom` never is."""

    __slots__ = ("bottom", "top")

    def __init__(self, top: Polynomial, bottom: Polynomial) -> None:
        if not bottom.is_one():
            if bottom.is_zero():
                raise Refused("the hypotheses contradict each other")
            common = top.gcd(bottom) * bottom.leading_coefficient()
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
        return Ratio(_times(self.top, other.top), _times(self.bottom, other.bottom))

    def __pow__(self, n: int) -> Ratio:
        if abs(n) < 2:
            return self if n == 1 else Ratio(self.bottom**-n, self.top**-n)
        root = self ** (n // 2)
        return root * root * self if n % 2 else root * root

    def __bool__(self) -> bool:
        return not self.top.is_zero()

    def number(self) -> Fraction | None:
        if not (self.top.is_constant() and self.bottom.is_one()):
            return None
        return fraction(self.top.leading_coefficient()) if self else Fraction(0)


def _times(a: Polynomial, b: Polynomial) -> Polynomial:
    if len(a) * len(b) > 50 * _MOST_TERMS or len(product := a * b) > _MOST_TERMS:
        raise Refused("a polynomial grew too large")
    return product


def fraction(number: Any) -> Fraction:
    return Fraction(int(number.p), int(number.q))


class Atoms:
    """The atoms met so far, each a generator of one polynomial ring."""

    def __init__(self, room: int) -> None:
        self.ring: Any = fmpq_mpoly_ctx.get(("x", room), "lex")
        self.terms: list[Term] = []
        self._index: dict[Term, int] = {}
        self.unit = self.ring.constant(1)

    def whole(self, polynomial: Polynomial) -> Ratio:
        return Ratio(polynomial, self.unit)

    def number(self, value: Fraction | int) -> Ratio:
        return self.whole(self.ring.constant(fmpq(value.numerator, value.denominator)))

    def index(self, atom: Term) -> int:
        if atom not in self._index:
            if len(self.terms) == self.ring.nvars():
                raise TooManyAtoms("an expression has too many different parts")
            self._index[atom] = len(self.terms)
            self.terms.append(atom)
        return self._index[atom]

    def atom(self, atom: Term) -> Ratio:
        return self.whole(self.ring.gen(self.index(atom)))

    def within(self, polynomial: Polynomial) -> dict[Term, int]:
        """The atoms of a polynomial, with their degrees."""
        return {atom: int(degree) for atom, degree in zip(self.terms, polynomial.degrees(), strict=False) if degree > 0}

    def monomials(self, polynomial: Polynomial) -> Iterator[tuple[Fraction, dict[Term, int]]]:
        for powers, coefficient in polynomial.terms():
            yield fraction(coefficient), {atom: int(n) for atom, n in zip(self.terms, powers, strict=False) if n}

    def collect(self, polynomial: Polynomial, atoms: list[Term]) -> list[tuple[dict[Term, int], Ratio]]:
        """`polynomial` as a polynomial in `atoms`: each monomial, with its coefficient."""
        places = [self._index[atom] for atom in atoms]
        groups: dict[tuple[int, ...], dict[tuple[Any, ...], Any]] = {}
        for powers, coefficient in polynomial.terms():
            rest = list(powers)
            for place in places:
                rest[place] = 0
            groups.setdefault(tuple(int(powers[place]) for place in places), {})[tuple(rest)] = coefficient
        return [
            ({atom: n for atom, n in zip(atoms, key, strict=True) if n}, self.whole(self.ring.from_dict(group)))
            for key, group in groups.items()
        ]

    def factors(self, ratio: Ratio) -> tuple[Fraction, list[tuple[Ratio, int]]]:
        """The constant, and the irreducible factors with their powers."""
        (above, tops), (below, bottoms) = ratio.top.factor(), ratio.bottom.factor()
        powers = [(self.whole(f), int(n)) for f, n in tops] + [(self.whole(f), -int(n)) for f, n in bottoms]
        return fraction(above / below), powers

    def term(self, ratio: Ratio) -> Term:
        top, bottom = (
            gathered("add", [_monomial(*monomial) for monomial in self.monomials(p)]) for p in (ratio.top, ratio.bottom)
        )
        return top if ratio.bottom.is_one() else top / bottom


def _monomial(coefficient: Fraction, powers: dict[Term, int]) -> Term:
    factors = [atom if n == 1 else atom**n for atom, n in powers.items()]
    return gathered("mul", factors if coefficient == 1 else [term(coefficient), *factors])


def gathered(op: str, parts: list[Term]) -> Term:
    """The sum or product of `parts`, in a fixed order."""
    if len(parts) < 2:
        return parts[0] if parts else term(int(op == "mul"))
    return make(op, *sorted(parts, key=lambda part: ((part.op == "num") == (op == "add"), order(part))))
