"""The kernel's normal form, written as a statistician would write it. Nothing here is trusted.

Of two ways to write a polynomial, the better is the one whose sign the kernel can see, and then the shorter.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property, reduce

from derive.kernel.operations import FUNCTIONS
from derive.kernel.polynomials import Ratio
from derive.kernel.signs import NEGATIVE, NONNEGATIVE, NONZERO, POSITIVE, ZERO
from derive.kernel.terms import Term, fresh, function, make, memoised, rebuild, subterms
from derive.language import Abs, exp, log, term
from derive.order import order
from derive.proposers.algebra import Algebra
from derive.proposers.ratios import constant_of
from derive.proposers.signs import signs

_MOST_TERMS = 60  # a longer polynomial is not searched for squares


class PlainForms:
    """Writes the normal forms of `forms`, and borrows the sums in `sources` where they read better."""

    def __init__(self, forms: Algebra, *sources: Term) -> None:
        self.forms, self.laws, self.sources = forms, forms.laws, sources
        self._polynomials: dict[Term, Term] = {}
        self._negatives: dict[Term, Term] = {}  # a factor of unknown sign: its negative
        self._multiples: dict[Term, tuple[Term, Term]] = {}  # a positive multiple of a known sum: both factors

    def __call__(self, ratio: Ratio) -> Term:
        laws, ratio = self.laws, self.forms.tidy(ratio)
        if (number := constant_of(ratio)) is not None:
            return term(number)
        constant, factors = laws.factors(ratio)
        exponents = (laws.number(n) * laws.exponents[t] for f, n in factors if (t := laws.term(f)) in laws.exponents)
        logarithms, exponent = self.logarithms(sum(exponents, laws.zero))
        powers, counts, pending = dict[Term, Ratio](), Counter[Term](), list(logarithms.items())
        for atom, slope in pending:
            if (base := self._base(atom)) in self._multiples:
                multiple, base = self._multiples[base]
                pending += [(a, slope * s) for a, s in self.logarithms(self.forms.form(log(multiple)))[0].items()]
            powers[base] = powers.get(base, laws.zero) + slope
        for factor, n in factors:
            if laws.term(factor) not in laws.exponents:
                sign, base = self._oriented(factor)
                if sign < 0 and len(factor.top) == 1 and base not in powers:
                    sign, base = 1, self.polynomial(factor)
                constant *= sign ** abs(n)
                if base in self._multiples:
                    multiple, base = self._multiples[base]
                    number, others = laws.factors(self.forms.form(multiple) ** n)
                    constant *= number
                    factors += others
                counts[base] += n
        for base in counts.keys() & powers.keys():
            powers[base] += laws.number(counts.pop(base))
        constant = self._absorb(constant, powers)
        whole = sorted(counts.items(), key=lambda power: _place(power[0]))
        turnable = [i for i, (base, n) in enumerate(whole) if n % 2 and base in self._negatives]
        if constant < 0 and turnable:
            base, n = whole[turnable[-1]]
            whole[turnable[-1]], constant = (self._negatives[base], n), -constant
        above = [_power(base, n) for base, n in whole if n > 0]
        below = [_power(base, -n) for base, n in whole if n < 0]
        for power, ups, downs in self._grouped(powers):
            written = self(power)
            (above if ups else below).append(_quotient(1, ups or downs, downs if ups else []) ** written)
        return _quotient(constant, above + ([exp(self(exponent))] if exponent else []), below)

    def logarithms(self, exponent: Ratio) -> tuple[dict[Term, Ratio], Ratio]:
        """An exponent as Σ slope × logarithm, and the rest."""
        laws, slopes = self.laws, {}
        for atom in filter(_is_logarithm, laws.within(exponent.top).keys() - laws.within(exponent.bottom).keys()):
            slope = Ratio(exponent.top.derivative(laws.index(atom)), exponent.bottom)
            if not any(map(_is_logarithm, laws.within(slope.top))):
                slopes[atom] = slope
        slopes = dict(sorted(slopes.items(), key=lambda item: order(item[0])))
        return slopes, exponent - sum((slope * laws.atom(atom) for atom, slope in slopes.items()), laws.zero)

    def _absorb(self, constant: Fraction, powers: dict[Term, Ratio]) -> Fraction:
        """Move powers of a prime out of the constant, as in 1/√(2π) for √2/(2√π)."""
        for base in [base for base in powers if base.op == "num"]:
            others = [sign * power for other, power in powers.items() if other.op != "num" for sign in self._units]
            gaps = [constant_of(other - powers[base]) for other in others]
            for gap in [*(gap for gap in gaps if gap and gap.denominator == 1 and abs(gap) < 8), Fraction(-1)]:
                if _height(constant / base.data**gap) < _height(constant):
                    constant /= base.data ** int(gap)
                    powers[base] += self.laws.number(gap)
                    break
        return constant

    @cached_property
    def _units(self) -> tuple[Ratio, Ratio]:
        return self.laws.one, -self.laws.one

    def _grouped(self, weights: dict[Term, Ratio]) -> list[tuple[Ratio, list[Term], list[Term]]]:
        """Each weight, with the terms that have it and those that have its negative."""
        groups: dict[Term, tuple[Ratio, list[Term], list[Term]]] = {}
        for t, weight in sorted(weights.items(), key=lambda item: _place(item[0])):
            if weight:
                down = weight.top.leading_coefficient() < 0
                size = -weight if down else weight
                _, ups, downs = groups.setdefault(self.laws.term(size), (size, [], []))
                (downs if down else ups).append(t)
        return list(groups.values())

    def _base(self, logarithm: Term) -> Term:
        """What an atom is the logarithm of."""
        if logarithm.op == "sum":
            index, inner = self.forms.enter(logarithm.args[0])
            body = PlainForms(inner)(inner.exp(inner.form(logarithm.args[1][index])))
            return make("prod", logarithm.args[0], function(index, body))
        if logarithm not in self.laws.magnitudes:
            return logarithm.args[0]
        base = self._oriented(self.laws.magnitudes[logarithm])[1]
        return base if self._signs(base) <= NONNEGATIVE else Abs(base)

    def _signs(self, t: Term) -> frozenset[int]:
        return signs(self.forms.facts, t)

    def _oriented(self, factor: Ratio) -> tuple[int, Term]:
        """An irreducible factor, as ±1 times a term that is positive or at least starts with a plus."""
        written = self.polynomial(factor)
        if self._signs(written) <= NEGATIVE | ZERO:
            return -1, self.polynomial(-factor)
        if not self._signs(written) <= NONNEGATIVE and len(factor.top) > 1:
            self._negatives[written] = turned = self.polynomial(-factor)
            self._negatives[turned] = written
            if _awkwardness(turned) < _awkwardness(written):
                return -1, turned
        return 1, written

    def polynomial(self, polynomial: Ratio) -> Term:
        key = self.laws.term(polynomial)
        if key not in self._polynomials:
            best = self._polynomials[key] = self._expanded(polynomial)
            if 1 < len(polynomial.top) <= _MOST_TERMS:
                options = [best, *self._regrouped(polynomial)]
                self._polynomials[key] = min(options, key=lambda t: (len(self._signs(t)), _size(t)))
        return self._polynomials[key]

    def _expanded(self, polynomial: Ratio) -> Term:
        laws = self.laws
        if len(polynomial.top) == 1:
            ((constant, powers),) = laws.monomials(polynomial.top)
            return _quotient(constant, [_power(self._atom(atom), n) for atom, n in powers.items()], [])
        atoms = laws.within(polynomial.top)
        special = [atom for atom in atoms if atom.op == "log"] or [a for a in atoms if a.op in ("exp", "gamma")]
        parts, logarithms = [], {}
        for powers, coefficient in laws.collect(polynomial.top, special):
            if [(atom.op, n) for atom, n in powers.items()] == [("log", 1)] and powers.keys() <= laws.magnitudes.keys():
                logarithms[self._base(*powers)] = coefficient
            elif powers:
                parts.append(self(coefficient * laws.monomial(powers)))
            else:
                parts += [self(laws.number(c) * laws.monomial(m)) for c, m in laws.monomials(coefficient.top)]
        for weight, ups, downs in self._grouped(logarithms):
            if not ups or (downs and _is_negative(self(weight))):
                weight, ups, downs = -weight, downs, ups
            written, logarithm = self(weight), log(_quotient(1, ups, downs))
            parts.append(logarithm if written is term(1) else written * logarithm)
        return _sum(parts)

    def _regrouped(self, polynomial: Ratio) -> Iterator[Term]:
        """The polynomial around a sum that has been seen before, or around a square."""
        laws, top = self.laws, polynomial.top
        for known, form in self._known:
            if len(form.top) >= len(top) and (form.top % top).is_zero() and self._signs(known) <= NONZERO:
                cofactor = laws.whole(form.bottom) * laws.whole(form.top / top) ** -1
                if len(cofactor.bottom) == 1 and len(cofactor.top) < len(top):
                    multiple, known = self(cofactor), self._term_by_term(known)
                    if (
                        multiple is not term(1)
                        and self._signs(multiple) <= POSITIVE
                        and laws.term(cofactor).op != "add"
                    ):
                        self._multiples[multiple * known] = multiple, known
                    yield _times(multiple, known)
            elif known.op == "sum":
                for atom, degree in laws.within(form.top).items():
                    slope = Ratio(form.top.derivative(laws.index(atom)), form.bottom)
                    if atom.op == "sum" and degree == 1 and constant_of(slope) and laws.within(top).get(atom) == 1:
                        weight = laws.whole(top.derivative(laws.index(atom))) * slope**-1
                        if len((rest := polynomial - weight * form).top) < len(top):
                            yield _sum([_times(self(weight), known), self(rest)])
                            break
        squares = []
        for atom in [atom for atom, degree in laws.within(top).items() if degree == 2]:
            slope = top.derivative(laws.index(atom))
            curvature = laws.whole(2 * slope.derivative(laws.index(atom)))
            if len(slope) > len(curvature.top) and self._signs(self(curvature)) <= NONZERO:
                squares.append(laws.whole(slope) ** 2 * curvature**-1)
        if squares:
            square = min(squares, key=lambda square: len((polynomial - square).top))
            if len((polynomial - square).top) < len(top) - 1:
                yield _sum([self(square), self(polynomial - square)])

    def _term_by_term(self, total: Term) -> Term:
        """A sum with each of its terms written on its own, unless that hides its sign."""
        if total.op != "add":
            return total
        written = _sum([self(self.forms.form(part)) for part in total.args])
        return written if self._signs(written) <= self._signs(total) else total

    @cached_property
    def _known(self) -> list[tuple[Term, Ratio]]:
        """The sums in the sources, the sums of squares that their products give, and what the facts call positive."""
        found = [t for source in self.sources for t in subterms(source) if t.op in ("add", "sum") and not t.loose]
        for product in (t for source in self.sources for t in subterms(source) if t.op == "prod" and not t.loose):
            index = fresh("j")
            squares = (t for t in subterms(product.args[1][index]) if t.op == "pow" and t.args[1] is term(2))
            found += [make("sum", product.args[0], function(index, t)) for t in squares if not t.loose]
        for fact in self.forms.facts.known:
            if fact.op == "lt":
                found.append(fact.args[1] if fact.args[0] is term(0) else fact.args[1] - fact.args[0])
        forms = ((t, self.forms.form(t)) for t in dict.fromkeys(found) if t.op != "var" and not t.partial)
        return [(t, form) for t, form in forms if len(form.top) > 1]

    def _atom(self, atom: Term) -> Term:
        laws = self.laws
        if atom in laws.exponents:
            return self(laws.atom(atom))
        if atom in laws.magnitudes:
            return log(self._base(atom)) if atom.op == "log" else Abs(self(laws.magnitudes[atom]))
        if atom.op == "pow" or (atom.op in FUNCTIONS and atom.op not in ("exp", "abs") and not atom.partial):
            return rebuild(atom, [self(self.forms.form(argument)) for argument in atom.args])
        if atom.op in ("sum", "prod"):
            index, inner = self.forms.enter(atom.args[0])
            return make(atom.op, atom.args[0], function(index, PlainForms(inner)(inner.form(atom.args[1][index]))))
        return atom


def _is_logarithm(atom: Term) -> bool:
    """Whether an atom is log|f|, or a sum of them."""
    if atom.op == "sum":
        return _is_logarithm(atom.args[1].args[0])
    return atom.op == "log" and atom.args[0].op == "abs"


def _height(number: Fraction) -> int:
    return abs(number.numerator) * number.denominator


@memoised
def _size(t: Term) -> int:
    return 1 + sum(map(_size, t.args)) if t.args else 1


def _place(t: Term) -> tuple[int, str, int]:
    """Numbers first, then letters in order, then the rest."""
    rank = {"num": 0, "pi": 1, "var": 2, "apply": 3, "add": 4}.get(t.op, 5)
    return rank, t.data.name if t.op == "var" else "", _size(t)


def _awkwardness(t: Term) -> tuple[bool, list[str]]:
    """Of a difference, least if it starts with a plus, and has its letters in order."""
    first = t
    while first.op == "add":
        first = first.args[0]
    return _is_negative(first), [part.data.name for part in subterms(first) if part.op == "var"] or ["~"]


def _power(base: Term, n: int) -> Term:
    return base if n == 1 else base**n


def _times(a: Term, b: Term) -> Term:
    return b if a is term(1) else a * b


def _quotient(constant: Fraction | int, above: list[Term], below: list[Term]) -> Term:
    if not above and not below:
        return term(constant)
    above = [term(constant.numerator)] * (constant.numerator != 1 or not above) + above
    below = [term(constant.denominator)] * (constant.denominator != 1) + below
    top = reduce(Term.__mul__, above)
    return top / reduce(Term.__mul__, below) if below else top


def _is_negative(t: Term) -> bool:
    return _is_negative(t.args[0]) if t.op == "mul" else t.op == "num" and t.data < 0


def _sum(parts: list[Term]) -> Term:
    parts = [part for part in parts if part is not term(0)] or [term(0)]
    return reduce(Term.__add__, sorted(parts, key=lambda part: (_is_negative(part), part.op == "num")))
