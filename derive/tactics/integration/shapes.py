"""Reading an integrand from its normal form: its terms, their factors, and what is inside those. None is trusted."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import gcd, lcm
from typing import TypeVar

from derive.kernel.polynomials import Ratio
from derive.kernel.terms import Refused, Term, subterms
from derive.proof.scope import Scope
from derive.proposers.algebra import Algebra, with_algebra
from derive.proposers.ratios import constant_of
from derive.tactics.integrands import Integrand

T = TypeVar("T")


@dataclass(frozen=True)
class Weight:
    """`ratio`, as a constant times x^`power` × ∏ base^power × exp(`exponent`) × ∏ function^count."""

    ratio: Ratio
    power: Ratio
    bases: dict[Term, Ratio]
    exponent: Ratio
    functions: dict[Term, int]


@dataclass(frozen=True)
class Group:
    """A weight times a polynomial, whose coefficients start with the constant one."""

    weight: Weight
    coefficients: list[Ratio]
    ratio: Ratio


@dataclass(frozen=True)
class Inside:
    """How x stands inside powers and functions: as powers of it, as rates of exponentials, or as its logarithm."""

    degrees: list[Ratio]
    rates: list[Ratio]
    logarithm: bool


class IntegrandShape(Integrand):
    def __init__(self, forms: Algebra, x: Term, body: Term) -> None:
        super().__init__(forms, x, body)
        self.body, self.variable = body, forms.laws.atom(x)
        # Merging the exponentials of (1 + eᶜx)² would hide its factors.
        raw, laws = forms.form(body), self.laws
        divisors = laws.factors(laws.whole(raw.bottom))[1] if len(raw.bottom) > 2 and laws.exponents else []
        self._is_raw = any(n > 1 and len(f.top) > 1 and laws.within(f.top).keys() & laws.exponents for f, n in divisors)
        self._is_raw &= not laws.within(self.form.bottom).keys().isdisjoint(laws.exponents)
        self.form = raw if self._is_raw else self.form

    def varies(self, ratio: Ratio) -> bool:
        return bool(self._varying(ratio))

    # Polynomials

    def coefficients(self, ratio: Ratio) -> dict[int, Ratio] | None:
        """The nonzero coefficients by degree, if `ratio` is a polynomial in x and 1/x."""
        laws = self.laws
        if self._varying(ratio) not in ([], [self.x]):
            return None
        (lowest, below), *others = laws.collect(ratio.bottom, [self.x])
        shift = lowest.get(self.x, 0)
        terms = laws.collect(ratio.top, [self.x])
        return None if others else {powers.get(self.x, 0) - shift: c * below**-1 for powers, c in terms}

    def listed(self, polynomial: Ratio) -> list[Ratio]:
        found = self.coefficients(polynomial)
        if found is None or min(found, default=0) < 0:
            raise Refused("not a polynomial")
        return [found.get(degree, self.laws.zero) for degree in range(max(found, default=0) + 1)]

    def divided(self, coefficients: list[Ratio], root: Ratio) -> tuple[list[Ratio], Ratio]:
        """The quotient and the remainder by x − `root`."""
        partial = [self.laws.zero]
        for c in reversed(coefficients):
            partial.append(partial[-1] * root + c)
        return partial[-2:0:-1], partial[-1]

    def in_basis(self, coefficients: list[Ratio], roots: Callable[[int], Ratio]) -> list[Ratio]:
        """A polynomial's coefficients in the basis 1, x − r₀, (x − r₀)(x − r₁), …"""
        found: list[Ratio] = []
        while coefficients:
            coefficients, remainder = self.divided(coefficients, roots(len(found)))
            found.append(remainder)
        return found

    def at(self, rational: Ratio, point: Ratio) -> Ratio:
        top, bottom = (self.divided(self.listed(self.laws.whole(p)), point)[1] for p in (rational.top, rational.bottom))
        return top * bottom**-1

    def root(self, t: Term) -> Ratio | None:
        return self._root(self.forms.form(t))

    def binomial(self, base: Term) -> tuple[Ratio, Ratio, Ratio]:
        """a, b and r, if the base is a + bxʳ."""
        return self._binomial(self.forms.form(base))

    def power_terms(self, ratio: Ratio) -> list[tuple[Ratio, Ratio]]:
        """Each degree but 0 with its coefficient, if `ratio` is a sum of powers of x."""
        found = []
        for part in self._collected(ratio, self._varying(self.laws.whole(ratio.top))):
            w = self.weight(part)
            if w.bases or w.functions or self.varies(w.exponent):
                raise Refused("not a sum of powers")
            if w.power:
                found.append((w.power, self.forms.tidy(part * self.forms.form(self.x ** -self.write(w.power)))))
        return found

    def partial_fractions(self, rational: Ratio) -> tuple[list[tuple[Ratio, Ratio, int]], Ratio]:
        """Each c/(x − root)ⁿ as (c, root, n), and the rest, which has no linear divisor."""
        found = []
        for factor, n in self.laws.factors(rational)[1]:
            if (root := self._root(factor)) is None:
                continue
            for order in range(-n, 0, -1):
                pole = (self.variable - root) ** order
                c = self.at(rational * pole, root)
                found.append((c, root, order))
                rational -= c * pole**-1
        return [fraction for fraction in found if fraction[0]], rational

    # Terms

    def weight(self, ratio: Ratio) -> Weight:
        powers, exponent = self._powers(ratio)
        powers = {base: n for base, n in powers.items() if n}
        counts = {base: constant_of(n) for base, n in powers.items() if base.op not in ("add", "var")}
        functions = {base: int(n) for base, n in counts.items() if n is not None and n.denominator == 1}
        bases = {base: n for base, n in powers.items() if base not in functions and base is not self.x}
        return Weight(ratio, powers.get(self.x, self.laws.zero), bases, exponent, functions)

    @cached_property
    def groups(self) -> list[Group]:
        """One for each product of exponentials and functions."""
        atoms = [atom for atom in self.laws.within(self.form.top) if self.x in atom.free and atom is not self.x]
        return [self._group(part) for part in self._collected(self.form, atoms)]

    def _group(self, ratio: Ratio) -> Group:
        polynomial = self.laws.one
        for base, power in self._powers(ratio)[0].items():
            n, form = constant_of(power), self.forms.form(base)
            if n and n > 0 and n.denominator == 1 and self._varying(form) == [self.x]:
                polynomial *= form ** int(n)
        rest = ratio * polynomial**-1
        return Group(self.weight(rest if self._is_raw else self.forms.tidy(rest)), self.listed(polynomial), ratio)

    def monomials(self, group: Group) -> list[Ratio]:
        """The terms of a group, with its polynomial multiplied out."""
        return [c * self.variable**n * group.weight.ratio for n, c in enumerate(group.coefficients) if c]

    def is_logarithm(self, atom: Term, root: int = 0) -> bool:
        """Whether an atom is log |x − `root`|."""
        size = self.laws.magnitudes.get(atom) if atom.op == "log" else None
        return size is not None and not size - self.variable + self.laws.number(root)

    def multiple(self, ratio: Ratio, t: Term) -> Term:
        """c, if `ratio` is c times `t`."""
        form = self.forms.form(self.forms.facts.resolved(t))
        c = self.forms.tidy(ratio * form**-1) if form else self.variable
        if self._varying(c) == [self.x]:  # merged exponentials can hide a common factor
            top, bottom = (self.listed(self.laws.whole(p))[-1] for p in (c.top, c.bottom))
            c = c if self.forms.tidy(c - top * bottom**-1) else top * bottom**-1
        if self.varies(c):
            raise Refused(lambda: f"cannot show that {self.write(ratio)} is a multiple of {t}")
        return self.write(c)

    # Inside

    def _arguments(self) -> Iterator[tuple[Term, bool]]:
        """What stands inside a power or a function, and whether it is an exponent."""
        for t in subterms(self.body):
            if self.x in t.free and not t.loose:
                if t.op == "exp":
                    yield t.args[0], True
                elif t.op == "log" or (t.op == "pow" and not _is_natural(t.args[1])):
                    yield t.args[0], False

    @cached_property
    def inside(self) -> Inside:
        degrees, rates, logarithm = [], [], False
        for argument, is_exponent in self._arguments():
            form = self.forms.form(argument)
            polynomials = [self.laws.whole(p) for p in (form.top, form.bottom)]
            is_whole = is_exponent and len(self.laws.collect(form.bottom, self._varying(form))) == 1
            for polynomial in [form] if is_whole else filter(None, polynomials):
                terms = self._collected(polynomial, self._varying(self.laws.whole(polynomial.top)))
                weights = [self.weight(self.forms.tidy(t)) for t in terms]
                pairs = [(w.power, self._slope(w.exponent)) for w in weights]
                least = (self.laws.zero,) * 2 if is_whole else pairs[-1]
                degrees += [power - least[0] for power, _ in pairs]
                rates += [rate - least[1] for _, rate in pairs]
                logarithm |= any(self.is_logarithm(atom) for w in weights for atom in w.functions)
        return Inside([d for d in degrees if d], [r for r in rates if r], logarithm)

    def origin(self) -> Term:
        """Where the first exponential in the integrand with a linear exponent is 1."""
        roots = (self.root(t) for t, is_exponent in reversed(list(self._arguments())) if is_exponent)
        return self.write(next((root for root in roots if root is not None), self.laws.zero))

    def common_measure(self, numbers: list[Ratio]) -> Ratio | None:
        """The largest number of which all these are whole multiples, with the sign of the first."""
        ratios = [constant_of(number * numbers[0] ** -1) for number in numbers]
        known = [ratio for ratio in ratios if ratio is not None]
        if not numbers or len(known) < len(ratios):
            return None
        share = Fraction(gcd(*(r.numerator for r in known)), lcm(*(r.denominator for r in known)))
        return numbers[0] * self.laws.number(share)


def _is_natural(t: Term) -> bool:
    return t.op == "num" and t.data >= 0 and t.data.denominator == 1


def with_shape(scope: Scope, integral: Term, work: Callable[[IntegrandShape], T]) -> T:
    x, inner = scope.enter(integral.args[0])
    body = inner.facts.resolved(integral.args[1][x])
    return with_algebra(inner.facts, lambda forms: work(IntegrandShape(forms, x, body)))
