"""Which matrices are positive definite, and which forms are not negative: each is a sum of multiples of Z′AZ."""

from collections.abc import Iterator
from contextlib import suppress
from functools import reduce
from typing import NamedTuple

from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.terms import Refused, Term, term
from derive.kernel.theorem import Theorem
from derive.language import Identity, Ne, PositiveDefinite, det, trace
from derive.library.matrices import definite_identity
from derive.proof.closing import cite
from derive.proof.scope import Scope
from derive.proposers.definedness import Stuck
from derive.proposers.proofs import carried, forced
from derive.tactics.linear_algebra.knowledge import definite_matrices, with_relations
from derive.tactics.linear_algebra.relations import Relations
from derive.tactics.linear_algebra.traces import letters
from derive.tactics.prover import Prover


class Square(NamedTuple):
    """`weight` · outer′ · A · outer, where `middle` shows A to be positive definite."""

    weight: Term
    outer: Term
    middle: Theorem


def definite(prover: Prover, scope: Scope, matrix: Term) -> Theorem:
    return with_relations(prover, scope, [matrix], lambda known: Definiteness(prover, scope, known).definite(matrix))


class Definiteness:
    def __init__(self, prover: Prover, scope: Scope, relations: Relations) -> None:
        self.prover, self.scope, self.relations = prover, scope, relations

    def definite(self, matrix: Term) -> Theorem:
        scope, n = self.scope, matrix.shape[0]
        if found := self._plainly_definite(matrix):
            return found
        squares = self._squares(matrix)
        for first in squares:
            if positive := self._definite_square(first):
                for weight, outer, middle in (square for square in squares if square is not first):
                    values = {
                        "A": positive.conclusion.args[0],
                        "D": middle.conclusion.args[0],
                        "Z": outer.T,
                        "c": weight,
                    }
                    premises = positive, middle, self.prover.prove(scope, weight >= 0)
                    positive = cite(scope, rules.definite_sum_weakly, *premises, n=n, p=outer.shape[0], **values)
                return self._carried(positive, matrix)
        raise Stuck(PositiveDefinite(matrix))

    def _carried(self, definite: Theorem, matrix: Term) -> Theorem:
        return carried(definite, self.relations.equal(definite.conclusion.args[0], matrix))

    def _plainly_definite(self, matrix: Term) -> Theorem | None:
        scope, n = self.scope, matrix.shape[0]
        if scope.holds(PositiveDefinite(matrix)):
            return scope.logic(PositiveDefinite(matrix))
        if matrix.op == "identity":
            return cite(scope, definite_identity, n=n)
        for known in definite_matrices(scope):
            if known.shape == matrix.shape and not self.relations.words(known - matrix):
                return self._carried(scope.logic(PositiveDefinite(known)), matrix)
        if matrix.op == "inverse":
            with suppress(Refused):
                inside = self.definite(matrix.args[0])
                return forced(PositiveDefinite(matrix), cite(scope, rules.definite, inside, A=matrix.args[0], n=n))
        return None

    def _definite_square(self, square: Square) -> Theorem | None:
        """That a square is positive definite, if its weight is positive and its outer factor has full column rank."""
        scope, (weight, outer, middle) = self.scope, square
        (n, p), found = outer.shape, middle
        if (positive := self.prover.glance(scope, weight > 0)) is None:
            return None
        if outer.op != "identity":
            if (full_rank := self._full_rank(outer)) is None:
                return None
            found = cite(
                scope, rules.definite_congruent, middle, full_rank, A=middle.conclusion.args[0], Z=outer, n=n, p=p
            )
        if weight is term(1):
            return found
        return cite(scope, rules.definite_multiple, found, positive, A=found.conclusion.args[0], c=weight, n=p)

    def _full_rank(self, outer: Term) -> Theorem | None:
        """det(Z′Z) ≠ 0."""
        scope, gram = self.scope, outer.T @ outer
        for fact in scope.facts.known:
            known = fact.args[0] if fact.op == "posdef" else _nonsingular(fact)
            if known is not None and known.shape == gram.shape and not self.relations.words(known - gram):
                same = kernel.congruent(det(known), 0, self.relations.equal(known, gram))
                return carried(scope.logic(Ne(det(known), 0)), same)
        if outer.shape[0] is outer.shape[1]:
            with suppress(Refused):
                return self.prover.prove(scope, Ne(det(gram), 0))
        return None

    def _squares(self, matrix: Term) -> list[Square]:
        """The matrix as a sum of squares: as it is written, or else word by word."""
        forms = self.relations.forms
        for written in matrix, forms.written(self.relations.words(matrix), matrix):
            squares = [self._square(weight, part) for weight, part in _summands(written)]
            if all(squares):
                return [square for square in squares if square]
        if not self.relations.words(matrix.T @ matrix - matrix):  # a projection
            return [Square(term(1), matrix, self.definite(Identity(matrix.shape[0])))]
        raise Stuck(PositiveDefinite(matrix))

    def _square(self, weight: Term, matrix: Term) -> Square | None:
        factors, n = letters(matrix), matrix.shape[0]
        for depth in range(len(factors) // 2, -1, -1):
            inside = factors[depth : len(factors) - depth]
            outer = reduce(Term.__matmul__, factors[len(factors) - depth :]) if depth else Identity(n)
            middle = reduce(Term.__matmul__, inside) if inside else Identity(outer.shape[0])
            if middle.shape == (outer.shape[0],) * 2 and self.relations.are_equal(outer.T @ middle @ outer, matrix):
                with suppress(Refused):
                    if definite := self.definite(middle) if depth else self._plainly_definite(middle):
                        return Square(weight, outer, definite)
                if depth and not self.relations.words(middle.T @ middle - middle):  # a projection
                    return Square(weight, middle @ outer, self.definite(Identity(middle.shape[0])))
        return None

    def signs_of_trace(self, t: Term) -> Iterator[Theorem]:
        """That a trace is not negative, or is positive, if it is that of one square."""
        scope, (matrix,) = self.scope, t.args
        if (square := self._square(term(1), matrix)) is None:
            factors = letters(matrix)
            if len(factors) % 2 and (half := len(factors) // 2):
                with suppress(Refused):
                    A, Z = factors[half], reduce(Term.__matmul__, factors[half + 1 :])
                    same = kernel.congruent(trace(Z.T @ A @ Z), 0, self.relations.equal(Z.T @ A @ Z, matrix))
                    yield carried(cite(scope, rules.form_semidefinite, A=A, Z=Z, n=Z.shape[0], p=Z.shape[1]), same, 1)
            return
        _, outer, middle = square
        values = {"A": middle.conclusion.args[0], "Z": outer, "n": outer.shape[0], "p": outer.shape[1]}
        same = kernel.congruent(trace(form := outer.T @ values["A"] @ outer), 0, self.relations.equal(form, matrix))
        size = trace(outer.T @ outer)
        if outer.op == "identity":
            scope = scope.knowing(scope.algebra(size, outer.shape[0]))
        yield carried(
            cite(scope, rules.form_positive if scope.holds(size > 0) else rules.form_nonnegative, middle, **values),
            same,
            1,
        )


def _nonsingular(fact: Term) -> Term | None:
    """A, if the fact is det A ≠ 0."""
    is_about_det = fact.op == "not" and fact.args[0].op == "eq" and fact.args[0].args[0].op == "det"
    return fact.args[0].args[0].args[0] if is_about_det and fact.args[0].args[1] is term(0) else None


def _summands(t: Term) -> list[tuple[Term, Term]]:
    if t.op == "madd":
        return [summand for part in t.args for summand in _summands(part)]
    if t.op == "scale":
        return [(t.args[0] if weight is term(1) else t.args[0] * weight, part) for weight, part in _summands(t.args[1])]
    return [(term(1), t)]
