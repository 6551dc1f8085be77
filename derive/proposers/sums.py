"""The laws of cases, finite sums and finite products. A sum is linear, and a positive product is exp Σ log."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce
from typing import Any

from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.notation import Eq, Indicator, Integer, Ne, Not, Size, exp, log
from derive.kernel.polynomials import Ratio
from derive.kernel.signs import POSITIVE
from derive.kernel.terms import Term, function, make, term
from derive.kernel.theorem import Theorem
from derive.order import order
from derive.proposers.forms import Form, added, multiplied
from derive.proposers.formulas import expansion, links, negation
from derive.proposers.powers import Number, Powers
from derive.proposers.proofs import Deferred, chained, equivalent, forced, generalised, turned


class Sums(Powers):
    def _by_laws(self, t: Term) -> Form[Any]:
        if t.op == "cases":
            return self._cases(t)
        if t.op not in ("sum", "prod") or t.partial:
            return super()._by_laws(t)
        moved, same = self.with_normal_arguments(t)
        form = self._sum(moved) if t.op == "sum" else self._product(moved)
        return form if moved is t else self.rewritten(t, same, form)

    # Cases

    def _cases(self, t: Term) -> Number:
        test, a, b = t.args
        for condition, rule, value in ((test, rules.case_holds, a), (Not(test), rules.case_fails, b)):
            if proof := self.facts.justify(condition if condition is test else negation(test)):
                law = Deferred(lambda: self.cite(rule, forced(condition, proof()), phi=test, s=a, t=b))  # noqa: B023
                return self.rewritten(t, law, self.of(value))
        if t.partial:
            return self.atom(t)
        chosen = Indicator(test)
        if t is chosen:
            return self._indicator(test)
        return self.by_rule(t, rules.cases_by_indicator, self.of(chosen * a + (1 - chosen) * b), phi=test, a=a, b=b)

    def _indicator(self, test: Term) -> Number:
        t, args = Indicator(test), test.args

        def as_for(other: Term, *reasons: Deferred) -> Number:
            same = Deferred(lambda: equivalent(test, other, *links(test), *(reason() for reason in reasons)))
            return self.rewritten(t, Deferred(lambda: kernel.congruent(t, 0, same())), self.of(Indicator(other)))

        if test.op == "not":
            return self.by_rule(t, rules.indicator_not, self.of(1 - Indicator(args[0])), phi=args[0])
        if test.op in ("and", "or") and len(args) != 2:
            return as_for(make(test.op, args[0], make(test.op, *args[1:])) if args[1:] else args[0])
        if test.op in ("and", "or"):
            p, q = map(Indicator, args)
            rule, value = (
                (rules.indicator_and, p * q) if test.op == "and" else (rules.indicator_or, 1 - (1 - p) * (1 - q))
            )
            return self.by_rule(t, rule, self.of(value), phi=args[0], psi=args[1])
        simpler = expansion(test)
        if simpler is not None and simpler.op != "forall" and not (test.op == "member" and args[1].op == "range"):
            return as_for(simpler)
        if test.op == "eq" and order(args[1]) < order(args[0]):
            return as_for(Eq(*args[::-1]), Deferred(lambda: turned(*args)), Deferred(lambda: turned(*args[::-1])))
        self.squares[t] = self.by_rule(t**2, rules.indicator_square, Form(t, self.laws.atom(t)), phi=test)
        return self.atom(t)

    # Sums

    def separated(self, domain: Term, form: Number) -> tuple[list[tuple[Term, Term]], Deferred]:
        """A form inside `domain` as a sum of (free of the index) × (the rest), with the proof of that."""
        index, inner = self.enter(domain)
        laws, form = inner.laws, inner.tidied(form)
        divisors, inside = list[Term](), laws.whole(form.value.bottom) ** -1
        for factor, n in [] if form.value.bottom.is_one() else inner.factorised(Form(form.term, inside))[1]:
            if index not in factor.term.free and self._may_divide(factor.term, domain):  # the domain may be empty
                divisors.append(factor.term**n)
                inside *= factor.value**-n
        scale = laws.whole(laws.unit * inside.top.leading_coefficient())
        inside, pairs, total = inside * scale**-1, [], laws.zero
        for powers, fixed in laws.collect(form.value.top, [a for a in laws.within(form.value.top) if index in a.free]):
            varying = inside
            for atom, n in powers.items():
                if atom in laws.exponents and laws.exponents[atom].bottom.is_one():
                    top = laws.exponents[atom].top
                    constant = top.subs({laws.index(a): 0 for a in laws.within(top) if index in a.free})
                    if not constant.is_zero():
                        fixed *= inner.exp(laws.whole(constant * n))
                        varying *= inner.exp(laws.whole((top - constant) * n))
                        continue
                varying *= laws.atom(atom) ** n
            pairs.append((reduce(Term.__mul__, divisors, inner.written(fixed * scale)), inner.written(varying)))
            total += fixed * varying * laws.whole(form.value.bottom) ** -1 * inside**-1
        target = Form(make("add", *(a * b for a, b in pairs)), total)
        return pairs, Deferred(lambda: chained(inner.equation(form), kernel.symmetric(inner.same(target, form.value))))

    def exp(self, exponent: Ratio) -> Ratio:
        return self.exponential(self.plain(exponent)).value

    def same(self, form: Number, value: Ratio) -> Theorem:
        """The proof that the term of a form equals another normal form, written out."""
        if not form.value - value:
            return self.equation(form)
        target = self.plain(value)
        zero = self.equation(self.tidied(added(form, multiplied(self.number(-1), target))))
        return self.cite(rules.difference_zero, zero, a=form.term, b=target.term)

    def _may_divide(self, factor: Term, domain: Term) -> bool:
        """Whether a divisor from inside a sum is nonzero outside it too."""
        if not self.is_nonzero(factor):
            index, inner = self.enter(domain)
            for source in {part: None for form in inner.inverted for part in _factors(form.term)}:
                if index not in source.free and self.is_nonzero(source):
                    self.inverted.append(self.tidied(self.of(source)))
            form = self.tidied(self.of(factor))
            if not (form.value and self.divides_nonzero(self.laws.whole(form.value.top))):
                return False
            self.know_nonzero(factor, Deferred(lambda: self.nonzero_form(form)))
        return True

    def _sum(self, t: Term) -> Number:
        domain, (index, inner) = t.args[0], self.enter(t.args[0])
        body = t.args[1][index]
        if body is term(1):
            return self._size_of(domain)
        splits = [self.separated(domain, inner.of(summand)) for summand in dict.fromkeys(_summands(body))]
        by_summand = dict(zip(dict.fromkeys(_summands(body)), splits, strict=True))
        pairs = [(a, function(index, b)) for summand in _summands(body) for a, b in by_summand[summand][0]]
        total = self.number(0)
        for fixed, family in pairs:
            whole = make("sum", domain, family)
            total = added(
                total, multiplied(self.of(fixed), self._size_of(domain) if whole is Size(domain) else self.atom(whole))
            )

        def prove() -> Theorem:
            step = self.cite(rules.sum_of_zeros, J=domain)
            for fixed, family in pairs:
                f, a = step.sides[0].args[1], step.sides[1]
                step = self.cite(rules.sum_of_terms, step, J=domain, f=f, a=a, c=fixed, h=family)
            each = inner.identity(body, step.sides[0].args[1][index], [proof() for _, proof in splits])
            return chained(kernel.congruent_body(t, generalised(each, index, domain)), step)

        if pairs == [(term(1), t.args[1])]:
            return self.atom(t)
        return self.rewritten(t, Deferred(prove), total)

    def _size_of(self, domain: Term) -> Number:
        if domain.op == "range":
            low, high = domain.args
            if all(map(self.facts.holds, (Integer(low), Integer(high), low <= high + 1))):
                count = added(added(self.of(high), multiplied(self.number(-1), self.of(low))), self.number(1))
                return self.by_rule(Size(domain), rules.range_size, count, a=low, b=high)
        return self.atom(Size(domain))

    # Products

    def _product(self, t: Term) -> Number:
        (domain, family), (index, inner) = t.args, self.enter(t.args[0])
        body = family[index]
        if index not in body.free:
            return self.by_rule(t, rules.product_of_constant, self.of(body ** Size(domain)), J=domain, c=body)
        if inner.signs(body) <= POSITIVE:
            positive = Deferred(lambda: generalised(inner.prove(body > 0), index, domain))
            law = Deferred(lambda: self.cite(rules.product_as_exp, positive(), J=domain, f=family))
            return self.rewritten(t, law, self.of(exp(make("sum", domain, function(index, log(body))))))
        form = inner.tidied(inner.of(body))
        constant, factors = inner.factorised(form)
        start = make("prod", domain, function(index, term(constant)))
        total = self.of(start)
        for factor, n in factors:
            part = make("prod", domain, function(index, factor.term))
            if n < 0:
                self.know_nonzero(part, Deferred(lambda part=part: self._nonzero_product(part)))  # type: ignore[misc]
            simple = index not in factor.term.free or inner.signs(factor.term) <= POSITIVE
            total = multiplied(total, self.raised(self.of(part) if simple and part is not t else self.atom(part), n))

        def prove() -> Theorem:
            step = kernel.reflexive(start)
            for factor, n in factors:
                f, a, h = step.sides[0].args[1], step.sides[1], function(index, factor.term)
                step = self.cite(rules.product_of_factors, step, J=domain, f=f, a=a, h=h, n=n)
            each = inner._regrouped(form, step.sides[0].args[1][index])
            return chained(kernel.congruent_body(t, generalised(each, index, domain)), step)

        return self.rewritten(t, Deferred(prove), total)

    def _nonzero_product(self, t: Term) -> Theorem:
        (domain, family), (index, inner) = t.args, self.enter(t.args[0])
        each = generalised(inner.prove(Ne(family[index], 0)), index, domain)
        return self.cite(rules.factors_nonzero, each, J=domain, f=family)


def _summands(t: Term) -> list[Term]:
    return [part for a in t.args for part in _summands(a)] if t.op == "add" else [t]


def _factors(t: Term) -> Iterator[Term]:
    """`t`, and whatever it is written as a product or power of."""
    yield t
    for part in t.args if t.op == "mul" else t.args[:1] if t.op == "pow" else ():
        yield from _factors(part)
