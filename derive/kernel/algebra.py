"""A normal form for numbers: a rational function of atoms.

A power of a positive base is exp(e log b); exponentials in a product merge; the logarithm of a positive number splits
over its factors; a finite sum is linear; and a product of positive numbers is exp Σ log. Each law is used only where
the facts give its side condition. Anything else is an atom, so a failure to simplify is never a wrong answer.
"""

from __future__ import annotations

from fractions import Fraction
from functools import cache
from math import floor, prod

from flint import fmpz

from derive.kernel.facts import Facts
from derive.kernel.formulas import expansion, negation
from derive.kernel.notation import Abs, Cases, Eq, Indicator, Integer, Size, exp, log
from derive.kernel.ratios import Atoms, Polynomial, Ratio, fraction, gathered
from derive.kernel.signs import NEGATIVE, NONNEGATIVE, NONZERO, POSITIVE, ZERO, Signs, signs
from derive.kernel.terms import Term, function, make, rebuild, term
from derive.order import order

_LARGEST_POWER = 1024


class Laws(Atoms):
    """Atoms, with what is known of them wherever they stand."""

    def __init__(self, room: int) -> None:
        super().__init__(room)
        self.exponents: dict[Term, Ratio] = {}  # exp(E): E
        self.magnitudes: dict[Term, Ratio] = {}  # |f| or log|f|: f
        self.squares: dict[Term, Ratio] = {}  # |f|, (−1)^n or an indicator: its square
        self.solved: dict[Term, Ratio] = {}  # an atom that a given equation replaces: its value
        self.zero, self.one = self.number(0), self.number(1)

    def atom(self, atom: Term) -> Ratio:
        return self.solved[atom] if atom in self.solved else super().atom(atom)

    def monomial(self, powers: dict[Term, int]) -> Ratio:
        return prod((self.atom(atom) ** n for atom, n in powers.items()), start=self.one)


class Algebra:
    """Normal forms under some facts."""

    def __init__(self, facts: Facts, laws: Laws, outer: Algebra | None = None) -> None:
        self.facts, self.laws, self.outer = facts, laws, outer
        self._forms: dict[Term, Ratio] = {}
        self._learned: dict[Term, Signs] = {}
        self._inner: dict[Term, tuple[Term, Algebra]] = {}

    def enter(self, domain: Term) -> tuple[Term, Algebra]:
        if domain not in self._inner:
            index, facts = self.facts.enter(domain)
            self._inner[domain] = index, Algebra(facts, self.laws, self)
        return self._inner[domain]

    def signs(self, t: Term) -> Signs:
        found = signs(self.facts, t)
        scope: Algebra | None = self
        while scope is not None:
            found, scope = found & scope._learned.get(t, found), scope.outer
        return found

    def solve(self, left: Term, right: Term) -> None:
        """Use the equation left = right to replace an atom: the left side's last, if it can."""
        laws, preferred = self.laws, self.laws.within(self.form(left).top)
        difference = self.tidy(self.form(left) - self.form(right)).top
        atoms = [atom for atom, degree in laws.within(difference).items() if degree == 1]
        for atom in sorted(atoms, key=lambda atom: (atom in preferred, atom.op in ("sum", "prod"), laws.index(atom)))[
            ::-1
        ]:
            slope = laws.whole(difference.derivative(laws.index(atom)))
            if self.signs(laws.term(slope)) <= NONZERO:
                laws.solved[atom] = laws.atom(atom) - laws.whole(difference) * slope**-1
                self._forms, self._inner = {}, {}
                return

    def form(self, t: Term) -> Ratio:
        if t not in self._forms:
            self._forms[t] = self._form(t)
        return self._forms[t]

    def _form(self, t: Term) -> Ratio:
        laws, args = self.laws, t.args
        match t.op:
            case "num":
                return laws.number(t.data)
            case "add":
                return sum(map(self.form, args), laws.zero)
            case "mul":
                return prod(map(self.form, args), start=laws.one)
            case "pow":
                return self._power(*args)
            case "exp":
                return self.exp(self.form(args[0]))
            case "log" if self.signs(args[0]) <= POSITIVE:
                return self._log(args[0])
            case "abs":
                if self.signs(args[0]) <= NONNEGATIVE:
                    return self.form(args[0])
                constant, factors = laws.factors(self.tidy(self.form(args[0])))
                return prod((self._abs(f) ** n for f, n in factors), start=laws.number(abs(constant)))
            case "cases":
                chosen = self._indicator(args[0])
                options = ((chosen, args[1]), (laws.one - chosen, args[2]))
                return sum((weight * self.form(value) for weight, value in options if weight), laws.zero)
            case "sum":
                index, inner = self.enter(self.canonical(args[0]))
                parts = (inner.form(part) for part in _summands(args[1][index]))
                return sum((self.sum(self.canonical(args[0]), part) for part in parts), laws.zero)
            case "prod":
                return self._product(self.canonical(args[0]), args[1])
            case "trace":
                from derive.kernel.matrices import trace_form

                return trace_form(self, args[0])
        return laws.atom(self._opaque(t))

    def canonical(self, t: Term) -> Term:
        return self.laws.term(self.tidy(self.form(t)))

    def _opaque(self, t: Term) -> Term:
        if t.op == "call" and any(a.sort == "matrix" for a in t.args):
            return t  # its other arguments may be the sizes of that matrix
        return rebuild(t, [self.canonical(a) if a.sort == "value" and not a.arity else a for a in t.args])

    def tidy(self, ratio: Ratio) -> Ratio:
        """The same number, with at most one exponential in each term, and no square that has a simpler form."""
        laws = self.laws
        for _ in range(8):
            below = [a for a in laws.within(ratio.bottom.term_content()) if a in laws.exponents]
            if not (below or self._untidy(ratio.top) or self._untidy(ratio.bottom)):
                break
            degrees = laws.within(ratio.bottom.term_content())
            moved = {atom: degrees[atom] for atom in below}
            bottom = ratio.bottom / prod((laws.ring.gen(laws.index(a)) ** n for a, n in moved.items()), start=laws.unit)
            ratio = self._merged(ratio.top, moved) * self._merged(bottom, {}) ** -1
        return ratio

    def _untidy(self, polynomial: Polynomial) -> bool:
        laws, degrees = self.laws, self.laws.within(polynomial)
        if any(n > 1 and (atom in laws.squares or atom in laws.exponents) for atom, n in degrees.items()):
            return True
        exponentials = [atom for atom in degrees if atom in laws.exponents]
        return len(exponentials) > 1 and any(len(powers) > 1 for powers, _ in laws.collect(polynomial, exponentials))

    def _merged(self, polynomial: Polynomial, divisor: dict[Term, int]) -> Ratio:
        laws, total = self.laws, self.laws.zero
        special = [atom for atom in laws.within(polynomial) if atom in laws.exponents or atom in laws.squares]
        for powers, coefficient in laws.collect(polynomial, special):
            exponent = laws.zero
            for atom, n in [*powers.items(), *((atom, -n) for atom, n in divisor.items())]:
                if atom in laws.exponents:
                    exponent += laws.number(n) * laws.exponents[atom]
                else:
                    coefficient *= laws.squares[atom] ** (n // 2) * laws.atom(atom) ** (n % 2)
            total += coefficient * self.exp(exponent)
        return total

    def _power(self, base: Term, exponent: Term) -> Ratio:
        laws, power = self.laws, self.tidy(self.form(exponent))
        n = power.number()
        if n is not None and n.denominator == 1 and abs(n) <= _LARGEST_POWER:
            if n >= 0 or self.signs(base) <= NONZERO:
                return self.form(base) ** int(n)
        elif self.signs(base) <= POSITIVE:
            return self.exp(power * self._log(base))
        elif self.signs(base) <= NEGATIVE and (monomials := self._integer_monomials(power)) is not None:
            laws.squares |= {parity(m): laws.one for m in monomials}
            parities = (laws.number(-1) if m is term(1) else laws.atom(parity(m)) for m in monomials)
            return prod(parities, start=self.exp(power * self._log(-base)))
        return laws.atom(self.canonical(base) ** laws.term(power))

    def _integer_monomials(self, power: Ratio) -> list[Term] | None:
        """The monomials with odd coefficients, if `power` is an integer polynomial in integers."""
        laws = self.laws
        monomials = list(laws.monomials(power.top))
        whole = power.bottom.is_one() and all(c.denominator == 1 for c, _ in monomials)
        if whole and all(self.facts.holds(Integer(atom)) for atom in laws.within(power.top)):
            return [gathered("mul", list(powers)) for c, powers in monomials if c % 2]  # n^k has the parity of n
        return None

    def exp(self, exponent: Ratio) -> Ratio:
        """exp(E), with the whole powers taken out: exp((n + 3/2) log x) is x exp((n + 1/2) log x)."""
        laws, exponent, outside = self.laws, self.tidy(exponent), self.laws.one
        for atom in [atom for atom in laws.within(exponent.top) if atom.op == "log" and atom in laws.magnitudes]:
            slope = exponent.top.derivative(laws.index(atom)) // exponent.bottom
            n, base = floor(fraction(slope[(0,) * laws.ring.nvars()])), laws.magnitudes[atom]
            if 0 < abs(n) <= _LARGEST_POWER and self.signs(laws.term(base)) <= NONZERO:
                outside *= self._abs(base) ** n
                exponent -= laws.number(n) * laws.atom(atom)
        if not exponent:
            return outside
        atom = exp(laws.term(exponent))
        laws.exponents[atom] = exponent
        return outside * laws.atom(atom)

    def _abs(self, factor: Ratio) -> Ratio:
        laws, t = self.laws, self.laws.term(factor)
        if self.signs(t) <= NONNEGATIVE or self.signs(t) <= NEGATIVE | ZERO:
            return factor if self.signs(t) <= NONNEGATIVE else -factor
        if laws.squares.get(t) is laws.one:
            return laws.one
        laws.magnitudes[Abs(t)], laws.squares[Abs(t)] = factor, factor * factor
        return laws.atom(Abs(t))

    def _log(self, positive: Term) -> Ratio:
        """The logarithm of a term that is known to be positive."""
        laws, args = self.laws, positive.args
        if positive.op == "mul" and all(self.signs(a) <= POSITIVE for a in args):
            return sum(map(self._log, args), laws.zero)
        if positive.op == "pow" and self.signs(args[0]) <= POSITIVE:
            return self.form(args[1]) * self._log(args[0])
        constant, factors = laws.factors(self.tidy(self.form(positive)))
        odd = [self.signs(laws.term(f)) - ZERO for f, n in factors if n % 2]
        for factor, n in factors:  # each factor is nonzero, and the signs of the others may give its sign
            known = self.signs(laws.term(factor)) - ZERO
            if n % 2 and len(known) == 2 and sum(len(s) != 1 for s in odd) == 1:
                known = frozenset({prod((min(s) for s in odd if len(s) == 1), start=1 if constant > 0 else -1)})
            self._learned[laws.term(factor)] = known
        primes = [(laws.number(p), n) for p, n in _prime_powers(abs(constant))]
        return sum((laws.number(n) * self._log_abs(f) for f, n in factors + primes), laws.zero)

    def _log_abs(self, factor: Ratio) -> Ratio:
        laws, t = self.laws, self.laws.term(factor)
        if t in laws.exponents:
            return laws.exponents[t]
        if laws.squares.get(t) is laws.one:
            return laws.zero
        if t.op == "abs" and t in laws.magnitudes:
            self._learned[t.args[0]] = self.signs(t.args[0]) - ZERO
            return self._log_abs(laws.magnitudes[t])
        laws.magnitudes[log(Abs(t))] = factor
        return laws.atom(log(Abs(t)))

    def _indicator(self, condition: Term) -> Ratio:
        laws = self.laws
        if self.facts.holds(condition) or self.facts.holds(negation(condition)):
            return laws.one if self.facts.holds(condition) else laws.zero
        match condition.op:
            case "not":
                return laws.one - self._indicator(condition.args[0])
            case "and":
                return prod(map(self._indicator, condition.args), start=laws.one)
            case "or":
                return laws.one - prod((laws.one - self._indicator(c) for c in condition.args), start=laws.one)
        simpler = expansion(condition)
        if (
            simpler is not None
            and simpler.op != "forall"
            and not (condition.op == "member" and condition.args[1].op == "range")
        ):
            return self._indicator(simpler)
        if condition.op == "eq":
            condition = Eq(*sorted(condition.args, key=order))
        atom = Indicator(condition)
        laws.squares[atom] = laws.atom(atom)
        return laws.atom(atom)

    def separate(self, domain: Term, ratio: Ratio) -> list[tuple[Ratio, Ratio]]:
        """`ratio`, a form inside `domain`, as a sum of (free of the index) × (the rest)."""
        laws, (index, inner) = self.laws, self.enter(domain)
        ratio = inner.tidy(ratio)
        outside, inside = laws.one, laws.whole(ratio.bottom) ** -1
        for factor, n in [] if ratio.bottom.is_one() else laws.factors(laws.whole(ratio.bottom))[1]:
            if index not in (t := laws.term(factor)).free and self.signs(t) <= NONZERO:  # the domain may be empty
                outside, inside = outside * factor**-n, inside * factor**n
        scale = laws.whole(laws.unit * inside.top.leading_coefficient())
        outside, inside, pairs = outside * scale, inside * scale**-1, []
        for powers, fixed in laws.collect(ratio.top, [a for a in laws.within(ratio.top) if index in a.free]):
            varying = inside
            for atom, n in powers.items():
                if atom in laws.exponents and laws.exponents[atom].bottom.is_one():
                    top = laws.exponents[atom].top
                    constant = top.subs({laws.index(a): 0 for a in laws.within(top) if index in a.free})
                    fixed *= self.exp(laws.whole(constant * n))
                    varying *= inner.exp(laws.whole((top - constant) * n))
                else:
                    varying *= laws.atom(atom) ** n
            pairs.append((outside * fixed, varying))
        return pairs

    def sum(self, domain: Term, summand: Ratio) -> Ratio:
        laws, (index, _) = self.laws, self.enter(domain)
        total = laws.zero
        for fixed, varying in self.separate(domain, summand):
            body = laws.term(varying)
            total += fixed * (self.size(domain) if body is term(1) else laws.atom(closed("sum", domain, index, body)))
        return total

    def size(self, domain: Term) -> Ratio:
        if domain.op == "range":
            low, high = domain.args
            if all(map(self.facts.holds, (Integer(low), Integer(high), low <= high + 1))):
                return self.form(high - low + 1)
        return self.laws.atom(Size(domain))

    def _product(self, domain: Term, rule: Term) -> Ratio:
        laws, (index, inner) = self.laws, self.enter(domain)
        body = rule[index]
        if index not in body.free:
            return self._power(body, Size(domain))
        if inner.signs(body) <= POSITIVE:
            return self.exp(self.sum(domain, inner._log(body)))
        constant, factors = laws.factors(inner.tidy(inner.form(body)))
        result = self._power(term(constant), Size(domain))
        for factor, n in factors:
            t = laws.term(factor)
            simple = index not in t.free or inner.signs(t) <= POSITIVE
            result *= (
                self._product(domain, function(index, t)) if simple else laws.atom(closed("prod", domain, index, t))
            ) ** n
        return result


def parity(n: Term) -> Term:
    """(−1)^n for an integer n, in a form whose square is 1 for any n."""
    return Cases(Integer(n / 2), 1, -1)


def _summands(t: Term) -> list[Term]:
    return [part for a in t.args for part in _summands(a)] if t.op == "add" else [t]


def _prime_powers(number: Fraction) -> list[tuple[int, int]]:
    """Small primes, and whatever is left."""
    sides = ((number.numerator, 1), (number.denominator, -1))
    return [(int(p), sign * int(n)) for whole, sign in sides if whole for p, n in fmpz(whole).factor_smooth(20)]


def closed(op: str, domain: Term, index: Term, body: Term) -> Term:
    return make(op, domain, function(index, body))


@cache
def _ordered(t: Term) -> Term:
    """`t` with the sums and products that hold a bound variable in an order that does not depend on its name."""
    if t.op != "lambda" and (not t.loose or t.op in ("matrix", "call", "apply")):
        return t
    args = [_ordered(a) for a in t.args] if t.sort != "matrix" or t.op == "lambda" else list(t.args)
    if t.op == "eq":
        args.sort(key=order)
    return gathered(t.op, args) if t.op in ("add", "mul") else rebuild(t, args)
