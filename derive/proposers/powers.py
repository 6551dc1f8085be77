"""The laws of powers, exp, log and absolute values.

A power of a positive base is exp(e log b); exponentials in a product merge; and the logarithm or the size of a number
splits over its factors. Each law is used only where its side condition is shown.
"""

from __future__ import annotations

from fractions import Fraction
from functools import partial, reduce
from math import floor, prod
from typing import Any, TypeAlias

from flint import fmpz

from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.notation import Abs, Converges, Eq, Integer, Natural, Ne, exp, false, log
from derive.kernel.polynomials import LARGEST_POWER, Polynomial, Ratio
from derive.kernel.signs import NEGATIVE, NONNEGATIVE, NONZERO, POSITIVE, STATEMENTS, ZERO
from derive.kernel.terms import Term, make, rebuild, term
from derive.kernel.theorem import Theorem
from derive.proposers.forms import Form, Forms, added, multiplied
from derive.proposers.proofs import Deferred, carried, chained, denied, instance
from derive.proposers.ratios import constant_of, fraction, gathered

Number: TypeAlias = Form[Ratio]
Factors: TypeAlias = list[tuple[Number, int]]
_MOST_PASSES, _MINUS_ONE = 8, term(-1)


class Powers(Forms):
    def _by_laws(self, t: Term) -> Form[Any]:
        match t.op:
            case "pow":
                return self._power(t)
            case "exp":
                return self.exponential(self.of(t.args[0]))
            case "log" if self.signs(t.args[0]) <= POSITIVE:
                return self._log(t)
            case "abs":
                return self._abs(t)
        return self.opaque(t)

    def number(self, value: Fraction | int) -> Number:
        return self.of(term(value))

    # Atoms

    def normal(self, t: Term) -> tuple[Term, Deferred]:
        """The tidy normal form of `t` as a term, and the proof that `t` equals it."""
        form = self.tidied(self.of(t))
        return self.written(form.value), Deferred(partial(self.equation, form))

    def with_normal_arguments(self, t: Term, places: range | None = None) -> tuple[Term, Deferred]:
        if t.op == "call" and any(a.sort == "matrix" for a in t.args):
            places = range(0)  # its other arguments may be the sizes of that matrix
        changes = {}
        for place in range(len(t.args)) if places is None else places:
            a = t.args[place]
            is_value = a.sort == "value" and not a.arity and (not a.partial or self.facts.holds(Converges(a)))
            if is_value and (change := self.normal(a))[0] is not a:
                changes[place] = change

        def prove() -> Theorem:
            step = kernel.reflexive(t)
            for place, (_, proof) in changes.items():
                step = chained(step, kernel.congruent(step.sides[1], place, proof()))
            return step

        return rebuild(t, [changes[i][0] if i in changes else a for i, a in enumerate(t.args)]), Deferred(prove)

    def opaque(self, t: Term) -> Number:
        atom, same = self.with_normal_arguments(t) if t.args else (t, None)
        return self.atom(t) if atom is t or same is None else self.rewritten(t, same, self.atom(atom))

    # Merging exponentials, and squares that have a simpler form

    def tidied(self, form: Number) -> Number:
        """The same number, with at most one exponential in each term, and no square that has a simpler form."""
        laws = self.laws
        for _ in range(_MOST_PASSES):
            top, bottom = form.value.top, form.value.bottom
            content = {} if bottom.is_one() else laws.within(bottom.term_content())
            moved = {atom: n for atom, n in content.items() if atom in laws.exponents}
            if not (moved or self._untidy(top) or (not bottom.is_one() and self._untidy(bottom))):
                break
            bottom = laws.whole(bottom / laws.monomial(moved).top)
            merged = self._merged(top, moved)
            if not bottom.top.is_one():
                below = self._merged(bottom.top, {})
                self.know_nonzero(below.term, Deferred(partial(self._nonzero_as_written, bottom, below.term)))
                merged = multiplied(merged, self.raised(below, -1))
            form = self.rewritten(form.term, Deferred(partial(self._regrouped, form, merged.term)), merged)
        return form

    def _nonzero_as_written(self, polynomial: Ratio, t: Term) -> Theorem:
        plain = self.plain(polynomial)
        return carried(self._by_factors(plain), self.identity(plain.term, t))

    def _regrouped(self, form: Number, t: Term) -> Theorem:
        """The proof that the term of a form equals `t`, which multiplies out to its normal form."""
        return self.identity(form.term, t, form.rewrites())

    def _untidy(self, polynomial: Polynomial) -> bool:
        laws = self.laws
        if not (laws.exponents or self.squares):
            return False
        degrees = laws.within(polynomial)
        if any(n > 1 and (atom in self.squares or atom in laws.exponents) for atom, n in degrees.items()):
            return True
        exponentials = [atom for atom in degrees if atom in laws.exponents]
        return len(exponentials) > 1 and any(len(powers) > 1 for powers, _ in laws.collect(polynomial, exponentials))

    def _merged(self, polynomial: Polynomial, divisor: dict[Term, int]) -> Number:
        """polynomial / divisor, as a term that multiplies out to just that, and whose form has the laws applied."""
        laws, summands = self.laws, []
        special = [atom for atom in laws.within(polynomial) if atom in laws.exponents or atom in self.squares]
        for powers, coefficient in laws.collect(polynomial, special):
            summand = self.plain(coefficient)
            for atom, n in powers.items():
                if atom in self.squares:
                    summand = multiplied(summand, self.raised(self.squares[atom], n // 2)) if n > 1 else summand
                    summand = multiplied(summand, Form(atom, laws.atom(atom))) if n % 2 else summand
            net = {a: powers.get(a, 0) - divisor.get(a, 0) for a in powers | divisor if a in laws.exponents}
            net = {atom: n for atom, n in net.items() if n}
            summands.append(multiplied(summand, self._product_of_exponentials(net)) if net else summand)
        return Form(make("add", *(s.term for s in summands)), sum((s.value for s in summands), laws.zero), (*summands,))

    def _product_of_exponentials(self, powers: dict[Term, int]) -> Number:
        if list(powers.values()) == [1]:
            return self.plain(self.laws.monomial(powers))
        product, exponent = term(1), self.number(0)
        for atom, n in powers.items():
            if n < 0:
                self.is_nonzero(atom)
            product *= atom**n
            exponent = added(exponent, multiplied(self.number(n), Form(atom.args[0], self.laws.exponents[atom])))

        def prove() -> Theorem:
            step = self.cite(rules.exp_zero)
            for atom, n in powers.items():
                step = self.cite(
                    rules.exp_of_terms, step, a=step.sides[0].args[0], y=step.sides[1], b=atom.args[0], n=n
                )
            return kernel.symmetric(step)

        return self.rewritten(product, Deferred(prove), self.exponential(exponent))

    # Powers

    def _power(self, t: Term) -> Number:
        base, exponent = t.args
        power = self.tidied(self.of(exponent))
        n = constant_of(power.value)
        if n is not None and n.denominator == 1 and abs(n) <= LARGEST_POWER:
            if exponent is not term(n):
                return self._with_exponent(t, power, self.of(base**n))
        elif self.signs(base) <= POSITIVE:
            return self.by_rule(t, rules.power_as_exp, self.of(exp(exponent * log(base))), x=base, a=exponent)
        elif self.signs(exponent) <= POSITIVE and not (zero := self.tidied(self.of(base))).value:
            vanishes = self.by_rule(0**exponent, rules.power_of_zero, self.number(0), a=exponent)
            return self.rewritten(t, Deferred(lambda: kernel.congruent(t, 0, self.equation(zero))), vanishes)
        elif self.signs(base) <= NEGATIVE and self._is_integer_polynomial(power.value):
            whole = self.written(power.value)
            if base is _MINUS_ONE:
                return self._with_exponent(t, power, self._parity(power.value))
            split = multiplied(self._parity(power.value), self.of((_MINUS_ONE * base) ** whole))
            return self._with_exponent(
                t, power, self.by_rule(base**whole, rules.power_of_negative, split, x=base, n=whole)
            )
        elif (product := self.normal(base))[0].op == "mul" and self.facts.holds(Natural(exponent)):
            (x, *others), same = product[0].args, product[1]
            y = gathered("mul", others)
            law = Deferred(lambda: kernel.congruent(t, 0, chained(same(), self.identity(product[0], x * y))))
            split = self.of(x**exponent * y**exponent)
            return self.rewritten(
                t, law, self.by_rule((x * y) ** exponent, rules.power_of_product, split, x=x, y=y, n=exponent)
            )
        return self.opaque(t)

    def _with_exponent(self, t: Term, power: Number, result: Number) -> Number:
        return self.rewritten(t, Deferred(lambda: kernel.congruent(t, 1, self.equation(power))), result)

    def _is_integer_polynomial(self, power: Ratio) -> bool:
        whole = power.bottom.is_one() and all(c.denominator == 1 for c, _ in self.laws.monomials(power.top))
        return whole and all(self.facts.holds(Integer(atom)) for atom in self.laws.within(power.top))

    def _parity(self, power: Ratio) -> Number:
        """(−1)^power for an integer polynomial, by atoms (−1)^m in which m is a product of distinct integers."""
        laws, exponent = self.laws, self.written(power)
        t, ((c, powers), *others) = _MINUS_ONE**exponent, list(laws.monomials(power.top)) or [(Fraction(0), {})]

        def through(regrouped: Term, rule: rules.Rule, result: Number, **values: Term | int) -> Number:
            same = Deferred(lambda: kernel.congruent(t, 1, self.identity(exponent, regrouped)))
            return self.rewritten(t, same, self.by_rule(_MINUS_ONE**regrouped, rule, result, **values))

        monomial = laws.monomial(powers)
        if others or (c % 2 and c != 1):
            first = laws.number(c) * monomial if others else monomial
            a, b = self.written(first), self.written(power - first)
            both = multiplied(self._parity(first), self._parity(power - first))
            return through(a + b, rules.parity_of_sum, both, a=a, b=b)
        if not c % 2:
            half = self.written(laws.number(c / 2) * monomial)
            return through(2 * half, rules.parity_even, self.number(1), n=half)
        if repeated := [(atom, n) for atom, n in powers.items() if n > 1]:
            (atom, n), *_ = repeated
            rest = laws.monomial({other: k for other, k in powers.items() if other is not atom})
            a, lower = self.written(rest), rest * laws.atom(atom)
            lowered = self._with_exponent(_MINUS_ONE ** (a * atom), Form(a * atom, lower), self._parity(lower))
            return through(a * atom**n, rules.parity_of_power, lowered, a=a, b=atom, n=n)
        if not powers:
            return self.of(t)
        self.squares[t] = self.by_rule(t**2, rules.parity_square, self.number(1), n=exponent)
        return self.atom(t)

    def exponential(self, exponent: Number) -> Number:
        """exp(E), with the whole powers taken out: exp((n + 3/2) log x) is x exp((n + 1/2) log x)."""
        exponent = self.tidied(exponent)
        logarithms = [a for a in self.laws.within(exponent.value.top) if a.op == "log" and a in self.laws.magnitudes]
        return self._without_whole_powers(exponent, logarithms)

    def _without_whole_powers(self, exponent: Number, logarithms: list[Term]) -> Number:
        laws, t, value = self.laws, exp(exponent.term), exponent.value
        for place, atom in enumerate(logarithms):
            slope = value.top.derivative(laws.index(atom)) // value.bottom
            n, x = floor(fraction(slope[(0,) * laws.ring.nvars()])), atom.args[0].args[0]
            if 0 < abs(n) <= LARGEST_POWER and self.is_nonzero(x):
                logarithm = multiplied(self.number(n), Form(atom, laws.atom(atom)))
                rest = added(exponent, multiplied(self.number(-1), logarithm))
                size = self._power_of_size(Form(x, laws.magnitudes[atom]), n)
                split = multiplied(size, self._without_whole_powers(rest, logarithms[place + 1 :]))
                return self.by_rule(t, rules.exp_whole_power, split, a=exponent.term, x=x, n=n)
        atom = exp(self.written(value))
        if value:
            laws.exponents[atom] = value
        result = self.atom(atom) if value else self.by_rule(atom, rules.exp_zero, self.number(1))
        if atom is t:
            return result
        return self.rewritten(t, Deferred(lambda: kernel.congruent(t, 0, self.equation(exponent))), result)

    # Absolute values and logarithms

    def factorised(self, form: Number) -> tuple[Fraction, Factors]:
        """The constant and the factors of a tidy form. Those that divide are noted as nonzero."""
        constant, factors = self.laws.factors(form.value)
        plain = [(self.plain(factor), n) for factor, n in factors]
        for factor, n in plain:
            if n < 0:
                self.nonzero_by_factors(factor)
        return constant, plain

    def _abs(self, t: Term) -> Number:
        (x,) = t.args
        if self.signs(x) <= NONNEGATIVE:
            return self.by_rule(t, rules.abs_of_nonnegative, self.of(x), x=x)
        if self.signs(x) <= NEGATIVE | ZERO:
            return self.by_rule(t, rules.abs_of_nonpositive, self.of(_MINUS_ONE * x), x=x)
        form = self.tidied(self.of(x))
        constant, factors = self.factorised(form)
        start = self._size(self.number(constant))

        def prove() -> Theorem:
            step = kernel.reflexive(start.term)
            for factor, n in factors:
                y, a = step.sides[0].args[0], step.sides[1]
                step = self.cite(rules.abs_of_factors, step, y=y, a=a, x=factor.term, n=n)
            return chained(kernel.congruent(t, 0, self._regrouped(form, step.sides[0].args[0])), step)

        return self.rewritten(t, Deferred(prove), reduce(multiplied, [self._power_of_size(*f) for f in factors], start))

    def _power_of_size(self, factor: Number, n: int) -> Number:
        x = factor.term
        if n < 0:
            self.know_nonzero(
                Abs(x), Deferred(lambda: kernel.sign(Ne(Abs(x), 0), [self.cite(rules.abs_positive, x=x)]))
            )
        return self.raised(self._size(factor), n)

    def _size(self, factor: Number) -> Number:
        """|f|, for a constant or an irreducible f that is written plainly."""
        x, t = factor.term, Abs(factor.term)
        if self.signs(x) <= NONNEGATIVE:
            return self.by_rule(t, rules.abs_of_nonnegative, factor, x=x)
        if self.signs(x) <= NEGATIVE | ZERO:
            return self.by_rule(t, rules.abs_of_nonpositive, multiplied(self.number(-1), factor), x=x)
        if unit := self._as_unit(x):
            return self.rewritten(t, unit, self.of(exp(0)))
        self.laws.magnitudes[t] = factor.value
        self.squares[t] = self.by_rule(t**2, rules.abs_square, self.raised(factor, 2), x=x)
        return self.atom(t)

    def _as_unit(self, x: Term) -> Deferred | None:
        """The proof that |x| = exp(0), if x is an atom whose square is 1."""
        if x in self.squares and constant_of((square := self.squares[x]).value) == 1:
            return Deferred(lambda: self.cite(rules.abs_of_unit, self.equation(square), x=x))
        return None

    def _log(self, t: Term) -> Number:
        """The logarithm of a term that is known to be positive."""
        (x,) = t.args
        if x.op == "mul" and len(x.args) == 2 and all(self.signs(a) <= POSITIVE for a in x.args):
            a, b = x.args
            return self.by_rule(t, rules.log_of_product, self.of(log(a) + log(b)), x=a, y=b)
        if x.op == "pow" and self.signs(x.args[0]) <= POSITIVE:
            base, power = x.args
            return self.by_rule(t, rules.log_of_power, self.of(power * log(base)), x=base, a=power)
        self.is_nonzero(x)
        form = self.tidied(self.of(x))
        self.inverted.append(form)
        constant, factors = self.factorised(form)
        unit = term(1 if constant > 0 else -1)
        self._learn_signs(form, constant, factors)
        factors += [(self.number(p), n) for p, n in _prime_powers(abs(constant))]
        total = reduce(added, [multiplied(self.number(n), self._log_of_size(f)) for f, n in factors], self.number(0))

        def prove() -> Theorem:
            step = self.cite(rules.abs_of_unit, self.identity(unit**2, term(1)), x=unit)
            for factor, n in factors:
                y, a = step.sides[0].args[0], step.sides[1].args[0]
                step = self.cite(rules.abs_as_exp, step, y=y, a=a, x=factor.term, n=n)
            size = chained(kernel.congruent(Abs(x), 0, self._regrouped(form, step.sides[0].args[0])), step)
            inside = kernel.congruent(t, 0, kernel.symmetric(self.cite(rules.abs_of_nonnegative, x=x)))
            return chained(inside, self.cite(rules.log_of_exp, size, y=x, a=total.term))

        return self.rewritten(t, Deferred(prove), total)

    def _learn_signs(self, positive: Number, constant: Fraction, factors: Factors) -> None:
        """Each factor of a positive number is nonzero, and the signs of the others may give its sign."""
        for factor, _ in factors:
            if not self.is_nonzero(factor.term):
                self.nonzero_by_factors(factor)
            self.learn(factor.term, NONZERO, Deferred(partial(self.prove, Ne(factor.term, 0))))
        found = {factor.term: self.signed(factor.term) for factor, _ in factors}
        odd = [factor.term for factor, n in factors if n % 2]
        unknown = [t for t in odd if len(found[t].signs) != 1]
        if len(unknown) != 1 or not found[unknown[0]].signs:
            return
        sign = prod((min(found[t].signs) for t in odd if t not in unknown), start=1 if constant > 0 else -1)
        (t,), product = unknown, make("mul", term(constant), *(factor.term**n for factor, n in factors))

        def prove() -> Theorem:
            wrong = STATEMENTS[frozenset({-sign})](t)
            premises = [premise for each in found.values() for premise in each.premises()]
            right = carried(self.prove(positive.term > 0), self._regrouped(positive, product), 1)
            absurd = self.facts.settled(kernel.sign(product < 0, [*premises, kernel.assume(wrong)]))
            excluded = denied(wrong, kernel.linear(false, [(right, 1), (absurd, 1)]))
            return self.facts.settled(kernel.sign(STATEMENTS[frozenset({sign})](t), [*premises, excluded]))

        self.learn(t, frozenset({sign}), Deferred(prove))

    def _log_of_size(self, factor: Number) -> Number:
        """log|f|, for an irreducible f that is written plainly, and is not 0."""
        laws, x = self.laws, factor.term
        t = log(Abs(x))
        if x in laws.exponents:
            law = Deferred(lambda: self.cite(rules.log_of_exp, self.cite(rules.abs_of_nonnegative, x=x)))
            return self.rewritten(t, law, Form(x.args[0], laws.exponents[x]))
        if unit := self._as_unit(x):
            return self.rewritten(t, Deferred(lambda: self.cite(rules.log_of_exp, unit())), self.number(0))
        if x.op == "abs" and x in laws.magnitudes:
            (inside,) = x.args
            zero = Deferred(lambda: self.facts.settled(instance(rules.abs_zero, x=inside)))
            self.know_nonzero(inside, Deferred(lambda: denied(Eq(inside, 0), zero(), self.prove(Ne(x, 0)))))
            self.learn(inside, NONZERO, Deferred(partial(self.prove, Ne(inside, 0))))
            self.inverted.append(Form(inside, laws.magnitudes[x]))
            law = Deferred(lambda: kernel.congruent(t, 0, self.cite(rules.abs_of_nonnegative, x=x)))
            return self.rewritten(t, law, self._log_of_size(Form(inside, laws.magnitudes[x])))
        laws.magnitudes[t] = factor.value
        return self.atom(t)


def _prime_powers(number: Fraction) -> list[tuple[int, int]]:
    """Small primes, and whatever is left."""
    sides = ((number.numerator, 1), (number.denominator, -1))
    return [(int(p), sign * int(n)) for whole, sign in sides if whole for p, n in fmpz(whole).factor_smooth(20)]
