"""Normal forms that can prove themselves: the bookkeeping that every law of algebra shares."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial, reduce
from typing import Any, Generic, Self, TypeVar

from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.notation import Ne
from derive.kernel.polynomials import Ratio, whole_exponent
from derive.kernel.rules import Rule
from derive.kernel.signs import NONZERO, STATEMENTS, Signs, read_sign
from derive.kernel.terms import Like, Refused, Term, make, memoised, term
from derive.kernel.theorem import Theorem
from derive.order import order
from derive.proposers.facts import Facts
from derive.proposers.proofs import Deferred, carried, chained, cut, instance
from derive.proposers.ratios import Atoms
from derive.proposers.signs import Signed, by_signs, signed

V = TypeVar("V")
_ARITHMETIC = frozenset({"add", "mul", "madd", "mmul", "scale", "transpose"})


@dataclass(eq=False, slots=True)
class Form(Generic[V]):
    """A term and its normal form, a ratio or words.

    A `proof` shows that the term equals its normal form, written out. Without one, the term multiplies out to its
    normal form once the `parts` that have proofs are rewritten.
    """

    term: Term
    value: V
    parts: tuple[Form[Any], ...] = ()
    proof: Deferred | None = None

    def rewrites(self) -> list[Theorem]:
        pending, proofs = {self: None}, []
        for form in (queue := [self]):
            if form.proof is not None:
                proofs.append(form.proof())
            for part in form.parts if form.proof is None else ():
                if part not in pending:
                    pending[part] = None
                    queue.append(part)
        return proofs


def added(a: Form[Ratio], b: Form[Ratio]) -> Form[Ratio]:
    return Form(a.term + b.term, a.value + b.value, (a, b))


def multiplied(a: Form[Ratio], b: Form[Ratio]) -> Form[Ratio]:
    return Form(a.term * b.term, a.value * b.value, (a, b))


@memoised
def _divisors(t: Term) -> frozenset[Term]:
    """The bases of the negative powers that multiplying `t` out would meet."""
    n = whole_exponent(t)
    if n is None and t.op not in _ARITHMETIC:
        return frozenset()
    own = frozenset(t.args[:1] if n is not None and n < 0 and t.args[0].op != "num" else ())
    return own.union(*map(_divisors, t.args))


class Forms:
    """Normal forms under some facts. Here every operation but arithmetic is an atom; each subclass adds laws."""

    def __init__(self, facts: Facts, laws: Atoms, outer: Self | None = None) -> None:
        self.facts, self.laws, self.outer = facts, laws, outer
        self.solved: dict[Term, Form[Ratio]] = dict(outer.solved) if outer else {}  # atoms that an equation replaces
        self.squares: dict[Term, Form[Ratio]] = dict(outer.squares) if outer else {}  # of |f|, (−1)ⁿ and indicators
        self.inverted: list[Form[Ratio]] = []  # all that has been found nonzero, and so its factors too
        self._learned: dict[Term, Signed] = {}  # signs that the facts alone do not give
        self._nonzero: dict[Term, Deferred] = {}
        self._forget()

    def _forget(self) -> None:
        self._forms: dict[Term, Form[Any]] = {}
        self._inner: dict[Term, tuple[Term, Self]] = {}

    def release(self) -> None:
        """Drop the remembered forms. They refer back to this object, so only the garbage collector would free them."""
        for _, inner in self._inner.values():
            inner.release()
        self._forms.clear()

    def enter(self, domain: Term) -> tuple[Term, Self]:
        """An arbitrary element, and the forms that hold for it. Only terms, never ratios, come out of that scope."""
        if domain not in self._inner:
            index, facts = self.facts.enter(domain)
            self._inner[domain] = index, type(self)(facts, self.laws.copy(), self)
        return self._inner[domain]

    def _scopes(self) -> list[Self]:
        """This scope and those around it, the outermost first."""
        return [*self.outer._scopes(), self] if self.outer else [self]

    # Forms

    def of(self, t: Term) -> Form[Any]:
        if t not in self._forms:
            self._forms[t] = self._form(t)
        return self._forms[t]

    def _form(self, t: Term) -> Form[Any]:
        if t.op == "num":
            return Form(t, self.laws.number(t.data))
        if t.op in ("add", "mul"):
            parts = tuple(map(self.of, t.args))
            join, unit = (Ratio.__add__, self.laws.zero) if t.op == "add" else (Ratio.__mul__, self.laws.one)
            return Form(t, reduce(join, [part.value for part in parts] or [unit]), parts)
        n = whole_exponent(t)
        if n is not None and (n >= 0 or self.is_nonzero(t.args[0])):
            return self.raised(self.of(t.args[0]), n)
        return self._by_laws(t)

    def _by_laws(self, t: Term) -> Form[Any]:
        raise NotImplementedError

    def atom(self, t: Term) -> Form[Ratio]:
        return self.solved.get(t) or Form(t, self.laws.atom(t))

    def raised(self, base: Form[Ratio], n: int) -> Form[Ratio]:
        """A whole power. For n < 0 the base must have been found nonzero."""
        if n < 0 and base.term.op != "num":
            self.inverted.append(base)
        return Form(base.term**n, base.value**n, (base,))

    def written(self, value: Any, like: Term | None = None) -> Term:
        """A normal form as a term. `like` has the shape of a matrix."""
        t = self.laws.term(value)
        if not value.bottom.is_one():
            self.nonzero_by_factors(Form(t.args[1].args[0], self.laws.whole(value.bottom)))
        return t

    def plain(self, ratio: Ratio) -> Form[Ratio]:
        return Form(self.written(ratio), ratio)

    def rewritten(self, t: Term, law: Deferred, result: Form[V]) -> Form[V]:
        """The form of `t`, which `law` proves equal to the term of `result`."""
        return Form(t, result.value, (), Deferred(lambda: chained(law(), self.equation(result))))

    def by_rule(self, t: Term, rule: Rule, result: Form[V], **values: Like) -> Form[V]:
        return self.rewritten(t, Deferred(lambda: self.cite(rule, **values)), result)

    # Signs

    def signed(self, t: Term) -> Signed:
        found = signed(self.facts, t)
        for scope in self._scopes() if len(found.signs) > 1 else ():
            if (more := scope._learned.get(t)) and not found.signs <= more.signs:
                found = Signed(found.signs & more.signs, (), (found, more))
        return found

    def signs(self, t: Term) -> Signs:
        return self.signed(t).signs

    def learn(self, t: Term, allowed: Signs, proof: Deferred) -> None:
        if t not in self._learned or allowed < self._learned[t].signs:
            self._learned[t] = Signed(allowed, (proof,))

    def shown(self, formula: Term) -> Deferred | None:
        reading = read_sign(formula)
        if reading and (found := self.signed(reading[0])).signs <= reading[1]:
            return by_signs(self.facts, formula, found)
        return self.facts.justify(formula)

    def nonzero(self, t: Term) -> Deferred | None:
        """The proof that `t` is not 0, if that has been found."""
        return next((scope._nonzero[t] for scope in self._scopes() if t in scope._nonzero), None)

    def is_nonzero(self, t: Term) -> bool:
        if self.nonzero(t) is None and self.signs(t) <= NONZERO:
            self._nonzero[t] = by_signs(self.facts, Ne(t, 0), self.signed(t))
        return self.nonzero(t) is not None

    def know_nonzero(self, t: Term, proof: Deferred) -> None:
        if self.nonzero(t) is None:
            self._nonzero[t] = proof

    def _multiple(self, factor: Ratio) -> Form[Ratio] | None:
        """The first nonzero number that was found of which this is a factor."""
        found = (form for scope in self._scopes() for form in scope.inverted)
        multiples = (form for form in found if (form.value.top % factor.top).is_zero())
        return next((form for form in multiples if (proof := self.nonzero(form.term)) and not proof.busy), None)

    def divides_nonzero(self, polynomial: Ratio) -> bool:
        return all(self._multiple(factor) for factor, _ in self.laws.factors(polynomial)[1])

    def nonzero_by_factors(self, polynomial: Form[Ratio]) -> None:
        """Note that a polynomial is not 0, because each of its factors divides something that is not."""
        self.know_nonzero(polynomial.term, Deferred(partial(self._by_factors, polynomial)))

    def _by_factors(self, polynomial: Form[Ratio]) -> Theorem:
        t = polynomial.term
        constant, factors = self.laws.factors(polynomial.value)
        irreducible = [n for _, n in factors] == [1]
        if irreducible and (whole := self._multiple(polynomial.value)):
            split = self.identity(self.written(whole.value), t * self.written(whole.value * polynomial.value**-1))
            return self.cite(rules.factor_nonzero, chained(self.equation(whole), split), self.prove(Ne(whole.term, 0)))
        if irreducible and constant == 1:
            return self.facts.prove(Ne(t, 0))
        parts = [(self.plain(factor), n) for factor, n in factors]
        for part, _ in parts:
            self.nonzero_by_factors(part)
        product = make("mul", term(constant), *(part.term**n for part, n in parts))
        each = [self.prove(Ne(part.term, 0)) for part, _ in parts]
        return carried(self.facts.settled(kernel.sign(Ne(product, 0), each)), self.identity(product, t))

    def nonzero_form(self, form: Form[Ratio]) -> Theorem:
        """The proof that a number is not 0, if each factor of its normal form divides something that is not."""
        t = self.written(form.value)
        parts = [self.laws.whole(p) for p in (form.value.top, form.value.bottom) if not p.is_constant()]
        each = [self._by_factors(self.plain(part)) for part in parts]
        return carried(self.facts.settled(kernel.sign(Ne(t, 0), each)), kernel.symmetric(self.equation(form)))

    # Proofs

    def prove(self, formula: Term) -> Theorem:
        reading = read_sign(formula)
        proof = self.nonzero(reading[0]) if reading and formula is STATEMENTS[NONZERO](reading[0]) else None
        if (proof := proof or self.shown(formula)) is None:
            raise Refused(lambda: f"cannot show that {formula}")
        return proof()

    def cite(self, rule: Rule, *premises: Theorem, **values: Like) -> Theorem:
        """An instance of a rule, with the hypotheses proved that the premises leave."""
        theorem = instance(rule, *premises, **values)
        others = theorem.hypotheses.difference(premise.conclusion for premise in premises)
        return cut(theorem, [*premises, *map(self.prove, sorted(others, key=order))])

    def identity(self, left: Term, right: Term, rewrites: list[Theorem] | None = None) -> Theorem:
        """The kernel's check that two terms multiply out alike, with a theorem for each divisor that is known."""
        if left is right and not rewrites:
            return kernel.reflexive(left)
        terms = [left, right, *(equation.sides[1] for equation in rewrites or ())]
        proofs = map(self.nonzero, sorted(frozenset[Term]().union(*map(_divisors, terms)), key=order))
        nonzero = [proof() for proof in proofs if proof and not proof.busy]
        return self.facts.settled(kernel.polynomial(left, right, rewrites or (), nonzero))

    def equation(self, form: Form[Any]) -> Theorem:
        """The proof that a term equals its normal form, written out."""
        if form.proof is not None:
            return form.proof()
        return self.identity(form.term, self.written(form.value, form.term), form.rewrites())
