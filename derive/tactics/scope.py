"""The theorems that a step may use, and how to go under a binder or into a case and come out again."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property

from derive.kernel import theorem as kernel
from derive.kernel.facts import Facts
from derive.kernel.formulas import negation
from derive.kernel.terms import Term, fresh
from derive.kernel.theorem import Theorem
from derive.language import In, false


class Scope:
    def __init__(self, theorems: tuple[Theorem, ...] = (), cited: list[object] | None = None) -> None:
        self.theorems = theorems
        self.cited = [] if cited is None else cited  # the rules and lemmas used so far, shared by inner scopes
        self._entered: dict[tuple[Term, str], tuple[Term, Scope]] = {}
        self._given: dict[Term, Scope] = {}

    @cached_property
    def facts(self) -> Facts:
        return kernel.facts_of(self.theorems)

    @cached_property
    def hypotheses(self) -> frozenset[Term]:
        return frozenset[Term]().union(*[theorem.hypotheses for theorem in self.theorems])

    def knowing(self, *theorems: Theorem) -> Scope:
        return Scope(self.theorems + theorems, self.cited)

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
        return kernel.logic(goal, self.theorems)

    def algebra(self, left: Term, right: Term, using: Sequence[Theorem] = ()) -> Theorem:
        return kernel.algebra(left, right, self.theorems, using)

    def absurdity(self, goal: Term) -> Theorem:
        """Anything, if the facts contradict each other."""
        return kernel.logic(goal, (self.logic(false),))

    def for_all(self, domain: Term, name: str, prove: Callable[[Term, Scope], Theorem]) -> Theorem:
        element, inner = self.enter(domain, name)
        return kernel.generalise(prove(element, inner), element, domain)

    def by_cases(self, condition: Term, prove: Callable[[Scope], Theorem]) -> Theorem:
        """What `prove` shows both when the condition holds and when it does not."""
        cases = tuple(kernel.discharge(prove(self.given(c)), c) for c in (condition, negation(condition)))
        return kernel.logic(cases[0].conclusion.args[1], cases)


def chained(first: Theorem, *others: Theorem) -> Theorem:
    for other in others:
        first = kernel.transitive(first, other)
    return first
