"""A normal form for matrices: a combination of words in letters that do not commute. Sums and traces are linear."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from typing import Any, TypeAlias

from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.notation import Identity, Range, Size, Zero, trace
from derive.kernel.polynomials import Ratio, Words, by_matrix_arithmetic, collected, flipped
from derive.kernel.terms import Refused, Term, function, make, term
from derive.kernel.theorem import Theorem
from derive.proposers.forms import Form, added, multiplied
from derive.proposers.powers import Number
from derive.proposers.proofs import Deferred, chained, generalised
from derive.proposers.ratios import constant_of
from derive.proposers.sums import Sums

Word: TypeAlias = tuple[Term, ...]
_MOST_REWRITES = 5000


def product(word: Word, size: Term) -> Term:
    return reduce(Term.__matmul__, word) if word else Identity(size)


def total(parts: Sequence[Term], shape: tuple[Term, ...]) -> Term:
    """A sum of matrices, as a shallow tree."""
    middle = len(parts) // 2
    return (
        total(parts[:middle], shape) + total(parts[middle:], shape) if middle else parts[0] if parts else Zero(*shape)
    )


class Matrices(Sums):
    def _form(self, t: Term) -> Form[Any]:
        if t.op == "trace":
            return self._trace(t)
        if t.op == "msum":
            return self._matrix_sum(t)
        if t.op == "transpose" and any(x.op == "msum" for word in self.of(t.args[0]).value for x in word):
            return self._transposed_sums(t)
        if not t.shape:
            return super()._form(t)
        return self._combined(t, *(map(self.of, t.args) if t.op in ("madd", "mmul", "scale", "transpose") else ()))

    def _combined(self, t: Term, *parts: Form[Any]) -> Form[Words]:
        values = {part.term: part.value for part in parts}
        return Form(t, by_matrix_arithmetic(t, values.__getitem__, values.__getitem__, self.laws.one), parts)

    def _joined(self, op: str, a: Form[Any], b: Form[Words]) -> Form[Words]:
        return self._combined(make(op, a.term, b.term), a, b)

    def written(self, value: Any, like: Term | None = None) -> Term:
        if like is None or not like.shape:
            return super().written(value)
        return total([self.written(c) * product(word, like.shape[0]) for word, c in value.items()], like.shape)

    def _transposed_sums(self, t: Term) -> Form[Words]:
        def letter(x: Term) -> Form[Words]:
            if x.op != "msum":
                return self._combined(flipped(x)) if x.op == "transpose" else self._combined(x.T, self._combined(x))
            index, _ = self.enter(x.args[0])
            inside = self.of(make("msum", x.args[0], function(index, x.args[1][index].T)))
            n, p = x.shape
            return self.by_rule(x.T, rules.matrix_sum_transposed, inside, J=x.args[0], f=x.args[1], n=n, p=p)

        form, result = self.of(t.args[0]), self.of(Zero(*t.shape))
        for word, c in form.value.items():
            letters = [letter(x) for x in reversed(word)] or [self.of(Identity(t.shape[0]))]
            turned = reduce(lambda a, b: self._joined("mmul", a, b), letters)
            result = self._joined("madd", result, self._joined("scale", self.plain(c), turned))
        return self.rewritten(t, Deferred(lambda: self.identity(t, result.term, form.rewrites())), result)

    def _matrix_sum(self, t: Term) -> Form[Words]:
        (domain, family), (index, inner), (n, p) = t.args, self.enter(t.args[0]), t.shape
        form, result = inner.of(family[index]), self.of(Zero(n, p))
        steps, splits = list[tuple[rules.Rule, dict[str, Term]]](), list[Deferred]()
        for word, c in form.value.items():
            places = [i for i, letter in enumerate(word) if index in letter.free]
            coefficient = inner.plain(c)
            if not places:
                weights, matrix = function(index, coefficient.term), product(word, n)
                splits.append(Deferred(None, kernel.reflexive(coefficient.term)))
                steps.append((rules.matrix_sum_of_multiples, {"w": weights, "B": matrix}))
                piece = self._joined("scale", self.of(make("sum", domain, weights)), self.of(matrix))
                result = self._joined("madd", result, piece)
                continue
            left, right = product(word[: places[0]], n), product(word[places[-1] + 1 :], p)
            middle = product(word[places[0] : places[-1] + 1], n)
            pairs, proof = self.separated(domain, coefficient)
            splits.append(proof)
            for fixed, varying in pairs:
                h, (q, r) = function(index, varying * middle), middle.shape
                steps.append((rules.matrix_sum_of_terms, {"c": fixed, "L": left, "h": h, "R": right, "q": q, "r": r}))
                piece = self._joined("mmul", self.of(left), self._combined(make("msum", domain, h)))
                piece = self._joined("scale", self.of(fixed), self._joined("mmul", piece, self.of(right)))
                result = self._joined("madd", result, piece)

        def prove() -> Theorem:
            step = self.cite(rules.matrix_sum_of_zeros, J=domain, n=n, p=p)
            for rule, values in steps:
                step = self.cite(rule, step, J=domain, n=n, p=p, f=step.sides[0].args[1], A=step.sides[1], **values)
            expanded = inner.equation(form)
            each = inner.identity(expanded.sides[1], step.sides[0].args[1][index], [split() for split in splits])
            return chained(kernel.congruent_body(t, generalised(chained(expanded, each), index, domain)), step)

        return self.rewritten(t, Deferred(prove), result)

    def _trace(self, t: Term) -> Number:
        form, n, result = self.of(t.args[0]), t.args[0].shape[0], self.number(0)
        pieces = [(self.plain(c), product(word, n), bool(word)) for word, c in form.value.items()]
        for c, matrix, is_word in pieces:
            size = None if is_word else self.of(Size(Range(1, n)))
            each = self.by_rule(trace(matrix), rules.trace_of_identity, size, n=n) if size else self.atom(trace(matrix))
            result = added(result, multiplied(c, each))

        def prove() -> Theorem:
            step = self.cite(rules.trace_of_zero, n=n)
            for c, matrix, _ in pieces:
                done, a = step.sides[0].args[0], step.sides[1]
                step = self.cite(rules.trace_of_terms, step, n=n, A=done, a=a, c=c.term, B=matrix)
            return chained(
                kernel.congruent(t, 0, self.identity(form.term, step.sides[0].args[0], form.rewrites())), step
            )

        if [(c.term, matrix, is_word) for c, matrix, is_word in pieces] == [(term(1), t.args[0], True)]:
            return self.atom(t)
        return self.rewritten(t, Deferred(prove), result)

    def remainder(self, t: Term, equations: list[Theorem]) -> tuple[Words, Deferred]:
        """The form of `t`, where each equation replaces the longest word of its left side, for as long as one applies.

        With it comes the proof that `t` is zero, which holds if nothing remains.
        """
        relations: dict[Word, tuple[Theorem, Form[Words]]] = {}
        for equation in equations:
            difference = self.of(equation.sides[0] - equation.sides[1])
            left = self.of(equation.sides[0]).value
            if words := [w for w in left if w and w in difference.value and constant_of(difference.value[w])]:
                relations.setdefault(max(words, key=len), (equation, difference))
        form, used = self.of(t), dict[tuple[Word, Word, Word], Ratio]()
        pending, done = dict(form.value), dict[Word, Ratio]()
        for _ in range(_MOST_REWRITES):
            if not pending:
                break
            c = pending.pop(word := max(pending, key=len))
            found = next(((i, w) for w in relations for i in range(len(word)) if word[i : i + len(w)] == w), None)
            if found is None:
                done = collected([*done.items(), (word, c)])
                continue
            (i, old), relation = found, relations[found[1]][1].value
            before, after, multiple = word[:i], word[i + len(old) :], c * relation[old] ** -1
            used[before, old, after] = used.get((before, old, after), self.laws.zero) + multiple
            others = ((before + new + after, -(multiple * d)) for new, d in relation.items() if new != old)
            pending = collected([*pending.items(), *others])
        else:
            raise Refused("the equations rewrite these matrices without end")
        coefficients = {word: self.tidied(self.plain(c)) for word, c in done.items()}

        def prove() -> Theorem:
            zeros = {old: self.vanishing(*relations[old]) for old in {old: None for _, old, _ in used}}
            (n, p), rest = t.shape, self.written(done, t)
            multiples = [
                self.written(c) * (product(before, n) @ zeros[old].sides[0] @ product(after, p))
                for (before, old, after), c in used.items()
            ]
            combination = total(multiples, t.shape)
            vanishing = [self.identity(combination, Zero(n, p), list(zeros.values()))]
            vanishing.append(self.identity(rest, Zero(n, p), [self.equation(c) for c in coefficients.values()]))
            whole = self.identity(t, combination + rest, form.rewrites())
            return chained(whole, self.identity(combination + rest, Zero(n, p), vanishing))

        return {word: c.value for word, c in coefficients.items() if c.value}, Deferred(prove)

    def vanishing(self, equation: Theorem, difference: Form[Words]) -> Theorem:
        """The proof that the normal form of the difference of an equation's sides is zero."""
        (left, right), expanded = equation.sides, self.equation(difference)
        equal = kernel.congruent(left - right, 0, equation)
        return chained(kernel.symmetric(expanded), equal, kernel.polynomial(right - right, Zero(*left.shape)))
