"""Guessing, from its normal form, which standard integrand a term is. Nothing here is trusted."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from math import prod
from typing import TypeVar

from derive.kernel import rules
from derive.kernel.polynomials import Ratio
from derive.kernel.signs import NEGATIVE
from derive.kernel.terms import Refused, Term, substitute, term
from derive.library.integrals import generalised_beta, generalised_gamma
from derive.proof.citing import Citation, at
from derive.proof.plain_forms import PlainForms
from derive.proof.scope import Scope
from derive.proposers.algebra import Algebra, with_algebra
from derive.proposers.ratios import constant_of

T = TypeVar("T")


@dataclass(frozen=True)
class Standard:
    """`coefficient` times the integrand of `integral`."""

    coefficient: Term
    integral: Citation


class Integrand:
    """A term in normal form, as a function of `x`."""

    def __init__(self, forms: Algebra, x: Term, body: Term) -> None:
        self.forms, self.laws, self.x = forms, forms.laws, x
        self.write = PlainForms(forms, body)
        self.form = forms.tidy(forms.form(body))

    def _varying(self, ratio: Ratio) -> list[Term]:
        return [atom for atom in self.laws.within(ratio.top) | self.laws.within(ratio.bottom) if self.x in atom.free]

    def _collected(self, ratio: Ratio, atoms: list[Term]) -> list[Ratio]:
        laws, bottom = self.laws, self.laws.whole(ratio.bottom) ** -1
        return [c * laws.monomial(powers) * bottom for powers, c in laws.collect(ratio.top, atoms)]

    def _by_exponential(self, ratio: Ratio) -> list[Ratio]:
        return self._collected(ratio, [atom for atom in self._varying(ratio) if atom in self.laws.exponents])

    def summands(self) -> list[Term]:
        """One part for each exponential."""
        return [self.write(part) for part in self._by_exponential(self.form)]

    def _powers(self, ratio: Ratio) -> tuple[dict[Term, Ratio], Ratio]:
        """A product as ∏ base^power × exp(exponent) × a constant. A base is in normal form, up to its sign."""
        laws, powers, exponent = self.laws, dict[Term, Ratio](), self.laws.zero
        for factor, n in laws.factors(ratio)[1]:
            if (base := laws.term(factor)) in laws.exponents:
                exponent += laws.number(n) * laws.exponents[base]
            elif self.x in base.free:
                powers[base] = laws.number(n)
        for atom, slope in self.write.logarithms(exponent)[0].items():
            if self.x in atom.free and atom in laws.magnitudes and not self._varying(slope):
                base = laws.term(laws.magnitudes[atom])
                powers[base] = powers.get(base, laws.zero) + slope
                exponent -= slope * laws.atom(atom)
        return powers, exponent

    def _monomials(self, ratio: Ratio) -> list[Ratio]:
        """`ratio`, with the factors that are mere polynomials multiplied out."""
        laws, parts = self.laws, []
        for part in self._by_exponential(ratio):
            powers = {base: constant_of(n) for base, n in self._powers(part)[0].items()}
            whole = {base: int(n) for base, n in powers.items() if n and n > 0 and n.denominator == 1}
            polynomial = prod((self.forms.form(base) ** n for base, n in whole.items()), start=laws.one)
            rest = part * polynomial**-1
            parts += [self.forms.tidy(rest * each) for each in self._collected(polynomial, self._varying(polynomial))]
        return parts

    def _binomial(self, ratio: Ratio) -> tuple[Ratio, Ratio, Ratio]:
        """c, b and r, if `ratio` is c + b xʳ."""
        laws, constant, slope, power = self.laws, self.laws.zero, self.laws.zero, None
        for part in self._monomials(ratio):
            powers, exponent = self._powers(part)
            r = powers.pop(self.x, laws.zero)
            if powers or self._varying(exponent) or (r and power is not None and r - power):
                raise Refused(f"{self.write(ratio)} is not a constant plus a power of {self.x}")
            if r:
                slope, power = slope + part * self.forms.form(self.x ** -self.write(r)), r
            else:
                constant += part
        if power is None:
            raise Refused(f"{self.write(ratio)} is constant")
        return constant, slope, power

    def _standard(self, ratio: Ratio, source: Citation, **values: Ratio) -> Standard:
        citation = at(source, **{name: self.write(value) for name, value in values.items()})
        shape = substitute(citation.theorem.sides[0], citation.chosen).args[1][self.x]
        coefficient = self.forms.tidy(ratio * self.forms.form(shape) ** -1)
        if self._varying(coefficient):
            raise Refused(f"cannot show that {self.write(ratio)} is a multiple of {shape}")
        return Standard(self.write(coefficient), citation)

    def on_half_line(self) -> list[Standard]:
        """The integrand as a sum of gamma and beta integrands."""
        return [self._gamma_or_beta(part) for part in self._monomials(self.form)]

    def _gamma_or_beta(self, ratio: Ratio) -> Standard:
        laws, (powers, exponent) = self.laws, self._powers(ratio)
        order = powers.pop(self.x, laws.zero) + laws.one
        if not powers and self._varying(exponent):
            _, b, r = self._binomial(exponent)
            return self._standard(ratio, at(generalised_gamma), s=order * r**-1, b=-b, r=r)
        if not powers or self._varying(exponent):
            raise Refused(f"{self.write(ratio)} is neither a gamma nor a beta integrand")
        c, b, r = self._binomial(self.forms.tidy(prod(map(self.forms.form, powers), start=laws.one)))
        if not c:
            raise Refused(f"{self.write(ratio)} is not a beta integrand")
        if self.forms.signs(self.write(b)) <= NEGATIVE:
            c, b = -c, -b
        s, total = order * r**-1, -next(iter(powers.values()))
        return self._standard(ratio, at(generalised_beta), s=s, t=total - s, b=b, c=c, r=r)

    def _slope(self, ratio: Ratio) -> Ratio:
        """The derivative of a polynomial in x; 0 for anything else."""
        if self._varying(ratio) != [self.x] or self.x in self.laws.within(ratio.bottom):
            return self.laws.zero
        return Ratio(ratio.top.derivative(self.laws.index(self.x)), ratio.bottom)

    def _root(self, line: Ratio) -> Ratio | None:
        slope = self._slope(line)
        return self.laws.atom(self.x) - line * slope**-1 if slope and not self._varying(slope) else None

    def gaussian(self) -> list[Standard]:
        exponent = self._powers(self.form)[1]
        centre = self._root(self._slope(exponent))
        if centre is None:
            raise Refused(f"the exponent is not quadratic in {self.x}")
        rate = self._slope(self._slope(exponent)) * self.laws.number(-2) ** -1
        return [self._standard(self.form, at(rules.gaussian_integral), a=rate, b=centre)]

    def corner(self) -> Term | None:
        """Where an absolute value that holds x turns."""
        lines = (form for atom, form in self.laws.magnitudes.items() if self.x in atom.free and atom.op == "abs")
        return next((self.write(root) for root in map(self._root, lines) if root is not None), None)

    def centre(self) -> Term:
        """The corner of an absolute value, or else the turning point of a quadratic."""
        laws, (powers, exponent) = self.laws, self._powers(self.form)
        lines = [form for atom, form in laws.magnitudes.items() if self.x in atom.free]
        lines += [self._slope(exponent)]
        lines += [self._slope(self.forms.form(base)) for base, n in powers.items() if (constant_of(n) or -1) < 0]
        roots = (root for root in map(self._root, lines) if root is not None)
        return self.write(next(roots, laws.zero))

    def growth(self) -> Term | None:
        """c, if the integrand holds exp(cx)."""
        slope = self._slope(self._powers(self.form)[1])
        return self.write(slope) if slope and not self._varying(slope) else None

    def weighted(self, weight: Term) -> dict[str, Term]:
        """c, e and z, if the term is (c + ex) zˣ `weight`."""
        laws = self.laws
        first = next(iter(self._by_exponential(self.form)), laws.one)
        z = self.write(self.forms.exp(self._slope(self._powers(first)[1])))
        line = self.forms.tidy(self.form * self.forms.form(z**self.x * weight) ** -1)
        e = self._slope(line)
        c = line - e * laws.atom(self.x)
        if self._varying(c) or self._varying(e):
            raise Refused(f"{self.write(self.form)} is not the term of a standard series")
        return {"c": self.write(c), "e": self.write(e), "z": z}

    def gamma_offset(self) -> Term:
        """a, if Γ(x + a) is a factor; else 1."""
        gammas = (atom for atom in self.laws.within(self.form.top) if atom.op == "gamma" and self.x in atom.free)
        return next((self.write(self.forms.form(atom.args[0] - self.x)) for atom in gammas), term(1))


def examine(scope: Scope, integral: Term, question: Callable[[Integrand], T]) -> T:
    """Ask about the body of an integral or a sum."""
    x, inner = scope.enter(integral.args[0])
    body = inner.facts.resolved(integral.args[1][x])
    return with_algebra(inner.facts, lambda forms: question(Integrand(forms, x, body)))
