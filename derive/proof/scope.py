"""The theorems that a step may use, and how to go under a binder or into a case and come out again."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property

from derive.kernel import theorem as kernel
from derive.kernel.terms import Refused, Term, fresh
from derive.kernel.theorem import Theorem
from derive.language import In, false
from derive.proposers.algebra import algebra
from derive.proposers.facts import Facts
from derive.proposers.formulas import negation
from derive.proposers.proofs import chained as chained
from derive.proposers.proofs import forced
from derive.proposers.tableau import logic


class Scope:
    def __init__(
        self, theorems: tuple[Theorem, ...] = (), cited: list[object] | None = None, outer: Scope | None = None
    ) -> None:
        self.theorems = theorems
        self.cited = [] if cited is None else cited  # the rules and lemmas used so far, shared by inner scopes
        self._outer = outer  # whose theorems are the first of these
        self._entered: dict[tuple[Term, str], tuple[Term, Scope]] = {}
        self._given: dict[Term, Scope] = {}

    @cached_property
    def facts(self) -> Facts:
        outer = self._outer
        while outer is not None and "facts" not in vars(outer) and not outer._given:
            outer = outer._outer
        return (
            Facts().knowing(*self.theorems)
            if outer is None
            else outer.facts.knowing(*self.theorems[len(outer.theorems) :])
        )

    @cached_property
    def hypotheses(self) -> frozenset[Term]:
        return frozenset[Term]().union(*[theorem.hypotheses for theorem in self.theorems])

    def knowing(self, *theorems: Theorem) -> Scope:
        return Scope(self.theorems + theorems, self.cited, self)

    def given(self, formula: Term) -> Scope:
        if formula not in self._given:
            self._given[formula] = self.knowing(kernel.assume(formula))
        return self._given[formula]

    def enter(self, domain: Term, name: str = "j") -> tuple[Term, Scope]:
        """A new variable, and the scope in which it belongs to `domain`."""
        if (domain, name) not in self._entered:
            element = fresh(name)
            self._entered[domain, name] = element, self.given(In(element, domain))
        return self._entered[domain, name]

    def holds(self, formula: Term) -> bool:
        return self.facts.holds(formula)

    def logic(self, goal: Term) -> Theorem:
        return logic(self.facts, goal)

    def algebra(self, left: Term, right: Term, using: Sequence[Theorem] = ()) -> Theorem:
        return algebra(self.facts, left, right, tuple(using))

    def absurdity(self, goal: Term) -> Theorem:
        """Anything, if the facts contradict each other."""
        return forced(goal, self.logic(false))

    def for_all(self, domain: Term, name: str, prove: Callable[[Term, Scope], Theorem]) -> Theorem:
        element, inner = self.enter(domain, name)
        return kernel.generalise(prove(element, inner), element, domain)

    def by_cases(self, condition: Term, prove: Callable[[Scope], Theorem]) -> Theorem:
        """What `prove` shows both when the condition holds and when it does not."""
        cases = tuple(kernel.discharge(prove(self.given(c)), c) for c in (condition, negation(condition)))
        return forced(cases[0].conclusion.args[1], *cases)


def from_premises(goal: Term, premises: Sequence[Theorem]) -> Theorem:
    """What follows by logic from these theorems alone."""
    with suppress(Refused):
        return forced(goal, *premises)
    return Scope(tuple(premises)).logic(goal)
