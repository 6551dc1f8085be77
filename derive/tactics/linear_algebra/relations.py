"""Equations between products of matrices, completed by Buchberger's algorithm for letters that do not commute.

Each relation rewrites its leading word, the longest, to shorter ones. Where two leading words overlap, the two ways to
rewrite give a new relation. That is how Woodbury's identity, say, follows from the definitions of its inverses.
"""

from __future__ import annotations

import heapq
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import TypeAlias

from derive.kernel import theorem as kernel
from derive.kernel.notation import Zero
from derive.kernel.polynomials import Ratio, Words, collected
from derive.kernel.terms import Refused, Term
from derive.kernel.theorem import Theorem
from derive.order import order
from derive.proposers.algebra import Algebra
from derive.proposers.matrices import Word, product, total
from derive.proposers.proofs import Deferred, chained
from derive.proposers.ratios import constant_of

_MOST_RELATIONS, _MOST_OVERLAPS, _LONGEST_OVERLAP = 160, 1500, 12


def rank(word: Word) -> tuple[object, ...]:
    return len(word), *map(order, word)


@dataclass(frozen=True, eq=False)
class Relation:
    """A combination of words that is zero. Its leading word has the coefficient 1."""

    words: Words
    zero: Term  # the zero matrix of its shape
    proof: Deferred


Multiple: TypeAlias = tuple[Ratio, Word, Relation, Word]  # a relation between two words, times a number


class Relations:
    def __init__(self, forms: Algebra, is_nonzero: Callable[[Ratio], bool], keep_time: Callable[[], None]) -> None:
        self.forms, self._is_nonzero, self._keep_time = forms, is_nonzero, keep_time
        self._by_lead: dict[Word, Relation] = {}
        self._overlaps: list[tuple[int, int, Word, Word, int]] = []  # a heap, the shortest first
        self._serials, self._tried = count(), 0

    def assume(self, equation: Theorem) -> None:
        """Add an equation of matrices, and its transpose."""
        for each in equation, kernel.congruent(equation.sides[0].T, 0, equation):
            difference = self.forms.of(each.sides[0] - each.sides[1])
            proof = Deferred(lambda each=each, difference=difference: self.forms.vanishing(each, difference))  # type: ignore[misc]
            zero = Zero(*difference.term.shape)
            self._add([(self.forms.laws.one, (), Relation(difference.value, zero, proof), ())], zero)

    # Rewriting

    def _reduced(self, words: Words) -> tuple[Words, list[Multiple]]:
        """The words that no relation rewrites, and the multiples that were added to get them."""
        pending, done, used = dict(words), dict[Word, Ratio](), list[Multiple]()
        lengths = sorted({len(lead) for lead in self._by_lead})
        while pending:
            c = pending.pop(word := max(pending, key=rank))
            places = ((i, i + n) for n in lengths for i in range(len(word) - n + 1))
            start, end = next((place for place in places if word[place[0] : place[1]] in self._by_lead), (0, 0))
            if not end:
                done[word] = c
                continue
            used.append((-c, word[:start], self._by_lead[word[start:end]], word[end:]))
            pending = collected([*pending.items(), (word, c), *_expanded(used[-1])])
        return done, used

    def words(self, t: Term) -> Words:
        return self._reduced(self.forms.of(t).value)[0]

    def normal(self, t: Term) -> Theorem:
        """t = its words, rewritten as far as they go."""
        form = self.forms.of(t)
        words, used = self._reduced(form.value)
        target = self.forms.written(words, t)
        if not used:
            return self.forms.equation(form)
        zero = self._vanishing([(-c, *rest) for c, *rest in used], Zero(*t.shape))  # type: ignore[misc]
        whole = self.forms.identity(t, target + zero.sides[0], form.rewrites())
        dropped = kernel.congruent(target + zero.sides[0], 1, zero)
        return chained(whole, dropped, self.forms.identity(dropped.sides[1], target))

    def are_equal(self, a: Term, b: Term) -> bool:
        while self.words(a - b):
            if not self.extend():
                return False
        return True

    def equal(self, a: Term, b: Term) -> Theorem:
        if not self.are_equal(a, b):
            raise Refused(lambda: f"no relation makes {a} equal to {b}")
        one, other = self.normal(a), self.normal(b)
        return chained(one, self.forms.identity(one.sides[1], other.sides[1]), kernel.symmetric(other))

    # Completion

    def complete(self) -> None:
        while self.extend():
            pass

    def extend(self) -> bool:
        """Find one more relation, if there is one within bounds."""
        one = self.forms.laws.one
        while self._overlaps and self._tried < _MOST_OVERLAPS and len(self._by_lead) < _MOST_RELATIONS:
            self._keep_time()
            self._tried += 1
            *_, first, second, shared = heapq.heappop(self._overlaps)
            if first in self._by_lead and second in self._by_lead:
                ways = [
                    (one, (), self._by_lead[first], second[shared:]),
                    (-one, first[:-shared], self._by_lead[second], ()),
                ]
                if self._add(list(ways), Zero(first[0].shape[0], second[-1].shape[1])):
                    return True
        return False

    def _add(self, multiples: list[Multiple], zero: Term) -> bool:
        words, used = self._reduced(collected(pair for multiple in multiples for pair in _expanded(multiple)))
        lead = max(words, key=rank, default=())
        if not lead or not (constant_of(words[lead]) or self._is_nonzero(words[lead])):
            return False
        scale = words[lead] ** -1
        words = {word: scale * c for word, c in words.items()}

        def prove() -> Theorem:
            combination = self._vanishing([(scale * c, *rest) for c, *rest in multiples + used], zero)  # type: ignore[misc]
            return chained(self.forms.identity(self.forms.written(words, zero), combination.sides[0]), combination)

        outdated = [self._by_lead.pop(old) for old in list(self._by_lead) if _holds(old, lead)]
        self._by_lead[lead] = Relation(words, zero, Deferred(prove))
        for other in self._by_lead:
            for first, second in dict.fromkeys([(lead, other), (other, lead)]):
                for shared in range(1, min(len(first), len(second))):
                    length = len(first) + len(second) - shared
                    if first[-shared:] == second[:shared] and length <= _LONGEST_OVERLAP:
                        heapq.heappush(self._overlaps, (length, next(self._serials), first, second, shared))
        for relation in outdated:
            self._add([(self.forms.laws.one, (), relation, ())], relation.zero)
        return True

    def _vanishing(self, multiples: list[Multiple], zero: Term) -> Theorem:
        """That a sum of multiples of relations is zero."""
        rows, columns = zero.shape
        parts = [
            self.forms.written(c) * (product(before, rows) @ relation.proof().sides[0] @ product(after, columns))
            for c, before, relation, after in multiples
        ]
        proofs = dict.fromkeys(relation.proof() for _, _, relation, _ in multiples)
        return self.forms.identity(total(parts, zero.shape), zero, list(proofs))


def _expanded(multiple: Multiple) -> Iterator[tuple[Word, Ratio]]:
    c, before, relation, after = multiple
    return ((before + word + after, c * d) for word, d in relation.words.items())


def _holds(word: Word, part: Word) -> bool:
    return any(word[i : i + len(part)] == part for i in range(len(word) - len(part) + 1))
