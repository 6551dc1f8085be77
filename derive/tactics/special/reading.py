"""Questions about the arguments of special functions, and the terms that stand beside them. Nothing here is trusted."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache
from typing import NamedTuple, TypeAlias

from derive.kernel.rules import Rule
from derive.kernel.terms import Like, Term, subterms, term
from derive.proof.citing import Citation
from derive.proof.plain_forms import PlainForms
from derive.proof.scope import Scope
from derive.proposers.algebra import Algebra, with_algebra
from derive.proposers.ratios import constant_of

MOST_STEPS = 60  # of a recurrence

# Each is an equation, or several, whose left side may be the term at hand.
Rewrites: TypeAlias = Iterator[Rule | Citation]


class RationalMultiple(NamedTuple):
    coefficient: Fraction
    monomial: Term


class ArgumentReader:
    """`terms` are rewritten together. If they are `compared`, a common form matters more than a short one."""

    def __init__(self, scope: Scope, terms: Sequence[Term], compared: bool) -> None:
        self.scope, self.compared = scope, compared
        self.parts = [*dict.fromkeys(part for t in terms for part in subterms(t) if not (part.loose or part.partial))]
        self.number = cache(self._number)

    def beside(self, op: str) -> list[tuple[Term, ...]]:
        """The arguments of each use of a function."""
        return [part.args for part in self.parts if part.op == op]

    def before(self, t: Term) -> list[tuple[Term, ...]]:
        """The arguments of each use of the same function that comes before this one."""
        found = self.beside(t.op)
        return found[: found.index(t.args)] if t.args in found else []

    def _number(self, t: Term) -> Fraction | None:
        if t.op == "num":
            return Fraction(t.data)
        facts = self.scope.facts
        return with_algebra(facts, lambda forms: constant_of(forms.tidy(forms.form(facts.resolved(t)))))

    def whole(self, t: Term) -> int | None:
        number = self.number(t)
        return int(number) if number is not None and number.denominator == 1 and abs(number) <= MOST_STEPS else None

    def same(self, one: Sequence[Term], other: Sequence[Like]) -> bool:
        return all(a is b or self.number(a - b) == 0 for a, b in zip(one, other, strict=True))

    def plain(self, t: Term) -> Term:
        t = self.scope.facts.resolved(t)
        return with_algebra(self.scope.facts, lambda forms: PlainForms(forms, t)(forms.form(t)))

    def lowers(self, x: Term, others: Sequence[Term]) -> bool:
        """Whether a recurrence should lower x: it is a number above 1, or a whole number above one of the others."""
        if (number := self.number(x)) is not None:
            return 1 < number <= MOST_STEPS
        return any((self.whole(x - other) or 0) > 0 for other in others if other is not x)

    def turns(self, t: Term, place: int = 0) -> bool:
        """Whether a symmetry should change the sign of an argument: it is negative, or its negative came before."""
        x = t.args[place]
        if self.scope.holds(x >= 0):
            return False
        if self.scope.holds(x < 0) or self.scope.holds((plain := self.plain(x)) < 0):
            return True
        opposite = any(self.number(x + args[place]) == 0 for args in self.before(t))
        return opposite and not self.scope.holds(plain >= 0)

    def summands(self, t: Term) -> list[RationalMultiple]:
        def split(forms: Algebra) -> list[RationalMultiple]:
            laws, form = forms.laws, forms.tidy(forms.form(self.scope.facts.resolved(t)))
            below = laws.whole(form.bottom) ** -1
            return [
                RationalMultiple(c, laws.term(laws.monomial(powers) * below)) for c, powers in laws.monomials(form.top)
            ]

        return with_algebra(self.scope.facts, split) or [RationalMultiple(Fraction(0), term(1))]
