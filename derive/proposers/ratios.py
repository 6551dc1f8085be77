"""Rational functions of atoms: taking them apart, and writing them as terms."""

from __future__ import annotations

import copy
from collections.abc import Iterator
from fractions import Fraction
from math import prod
from typing import Any

from derive.kernel.polynomials import Polynomial, Ratio, Ring
from derive.kernel.terms import Term, make, term
from derive.order import order


def fraction(number: Any) -> Fraction:
    return Fraction(int(number.p), int(number.q))


def constant_of(ratio: Ratio) -> Fraction | None:
    """The number that a ratio is, if it holds no atom."""
    if not (ratio.top.is_constant() and ratio.bottom.is_one()):
        return None
    return fraction(ratio.top.leading_coefficient()) if ratio else Fraction(0)


class Atoms(Ring):
    """A ring, and what some of its atoms stand for. That may hold in one scope only, so each scope has a `copy`."""

    def __init__(self, room: int) -> None:
        super().__init__(room)
        self.exponents: dict[Term, Ratio] = {}  # exp(E): E
        self.magnitudes: dict[Term, Ratio] = {}  # |f| or log|f|: f
        self._written: dict[tuple[int, int], list[tuple[Polynomial, Term]]] = {}  # by length and degree

    def copy(self) -> Atoms:
        new = copy.copy(self)
        new.exponents, new.magnitudes = dict(self.exponents), dict(self.magnitudes)
        return new

    def index(self, atom: Term) -> int:
        self.atom(atom)
        return self.places[atom]

    def monomial(self, powers: dict[Term, int]) -> Ratio:
        return prod((self.atom(atom) ** n for atom, n in powers.items()), start=self.one)

    def within(self, polynomial: Polynomial) -> dict[Term, int]:
        """The atoms of a polynomial, with their degrees."""
        degrees = () if polynomial.is_constant() else polynomial.degrees()
        return {atom: int(degree) for atom, degree in zip(self.places, degrees, strict=False) if degree}

    def monomials(self, polynomial: Polynomial) -> Iterator[tuple[Fraction, dict[Term, int]]]:
        for powers, coefficient in zip(polynomial.monoms(), polynomial.coeffs(), strict=True):
            yield fraction(coefficient), {atom: int(n) for atom, n in zip(self.places, powers, strict=False) if n}

    def collect(self, polynomial: Polynomial, atoms: list[Term]) -> list[tuple[dict[Term, int], Ratio]]:
        """`polynomial` as a polynomial in `atoms`: each monomial, with its coefficient."""
        places = [self.places[atom] for atom in atoms]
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
        top = self._polynomial(ratio.top)
        return top if ratio.bottom.is_one() else top / self._polynomial(ratio.bottom)

    def _polynomial(self, polynomial: Polynomial) -> Term:
        # A polynomial has no hash, and its `str` cannot serve as one: python-flint 0.9 never frees that text.
        alike = self._written.setdefault((len(polynomial), int(polynomial.total_degree())), [])
        for other, t in alike:
            if other == polynomial:
                return t
        t = gathered("add", [_monomial(*monomial) for monomial in self.monomials(polynomial)])
        alike.append((polynomial, t))
        return t


def _monomial(coefficient: Fraction, powers: dict[Term, int]) -> Term:
    factors = [atom if n == 1 else atom**n for atom, n in powers.items()]
    return gathered("mul", factors if coefficient == 1 else [term(coefficient), *factors])


def gathered(op: str, parts: list[Term]) -> Term:
    """The sum or product of `parts`, in a fixed order."""
    if len(parts) < 2:
        return parts[0] if parts else term(int(op == "mul"))
    return make(op, *sorted(parts, key=lambda part: ((part.op == "num") == (op == "add"), order(part))))
