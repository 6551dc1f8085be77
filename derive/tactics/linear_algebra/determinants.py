"""A normal form for determinants: products split, and by Sylvester's identity a sum becomes det(I + a word)."""

from collections.abc import Iterator

from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.polynomials import Words
from derive.kernel.terms import Term, term
from derive.kernel.theorem import Theorem
from derive.language import Identity, Ne, det
from derive.library.matrices import det_inverse, sylvester
from derive.order import order
from derive.proof.closing import cite
from derive.proof.rewriting import outermost
from derive.proof.scope import Scope, chained
from derive.proposers.matrices import Word, product
from derive.proposers.ratios import constant_of
from derive.tactics.linear_algebra.relations import Relations, rank

_DEEPEST = 8


class Determinants:
    def __init__(self, scope: Scope, relations: Relations, inverses: list[Term]) -> None:
        self.scope, self.relations, self.forms = scope, relations, relations.forms
        self.inverses = [inverse for inverse in inverses if scope.holds(Ne(det(inverse.args[0]), 0))]

    def normal(self, t: Term, depth: int = _DEEPEST) -> Theorem:
        """A determinant = a product of powers of those that do not split."""
        (matrix,), words = t.args, self.relations.words(t.args[0])
        step = self._step(matrix, words) if depth else None
        if step is None:
            least = dict(sorted(words.items(), key=lambda pair: rank(pair[0])))
            is_word = [constant_of(c) for c in words.values()] == [1]
            return self._as(
                matrix, product(next(iter(words)), matrix.shape[0]) if is_word else self.forms.written(least, matrix)
            )
        further = outermost(lambda _, part: self.normal(part, depth - 1) if part.op == "det" else None)
        return chained(step, further(self.scope, step.sides[1]) or kernel.reflexive(step.sides[1]))

    def _as(self, matrix: Term, other: Term) -> Theorem:
        return kernel.congruent(det(matrix), 0, self.relations.equal(matrix, other))

    def _step(self, matrix: Term, words: Words) -> Theorem | None:
        n, scope = matrix.shape[0], self.scope
        if n is term(1):
            return cite(scope, rules.one_by_one, A=matrix)
        if len(words) != 1:
            return self._of_two(matrix, words) if len(words) == 2 else None
        ((word, c),) = words.items()
        whole = product(word, n)
        if constant_of(c) != 1:
            factor = self.forms.written(c)
            return chained(self._as(matrix, factor * whole), cite(scope, rules.det_scale, c=factor, A=whole, n=n))
        if not word:
            return chained(self._as(matrix, whole), cite(scope, rules.det_identity, n=n))
        for place in range(1, len(word)):
            if word[place].shape[0] is n:
                a, b = product(word[:place], n), product(word[place:], n)
                return chained(self._as(matrix, a @ b), cite(scope, rules.det_product, A=a, B=b, n=n))
        if whole in self.inverses:
            return chained(self._as(matrix, whole), cite(scope, det_inverse, A=whole.args[0], n=n))
        return self._transposed(matrix, word)

    def _transposed(self, matrix: Term, word: Word) -> Theorem | None:
        """det A = det A′, if that makes the word, its longest, a lesser one."""
        if max(map(rank, self.relations.words(matrix.T)), default=()) < rank(word):
            return kernel.symmetric(cite(self.scope, rules.det_transpose, A=matrix, n=matrix.shape[0]))
        return None

    def _of_two(self, matrix: Term, words: Words) -> Theorem | None:
        n = matrix.shape[0]
        for pivot, inverse in self._pivots(list(words), n):
            (other,) = (word for word in words if word != pivot)
            c = self.forms.written(words[pivot])
            if (pivot or c is not term(1)) and self.forms.is_nonzero(c):
                first, rest = (
                    c * product(pivot, n),
                    (self.forms.written(words[other]) / c) * (inverse @ product(other, n)),
                )
                split = cite(self.scope, rules.det_product, A=first, B=Identity(n) + rest, n=n)
                return chained(self._as(matrix, split.sides[0].args[0]), split)
            if not pivot and c is term(1):
                return self._rotated(matrix, self.forms.written(words[other]), other) or self._transposed(matrix, other)
        return None

    def _pivots(self, words: list[Word], n: Term) -> Iterator[tuple[Word, Term]]:
        """Words with a known inverse. The first of A + B is A, and of A⁻¹ + B⁻¹ is B⁻¹: both give det(I + A⁻¹B)."""
        inverted = all(len(word) == 1 and word[0].op == "inverse" for word in words)
        for word in sorted(
            words, key=lambda word: order(word[0].args[0]) if inverted else rank(word), reverse=inverted
        ):
            whole = product(word, n)
            if not word or whole in self.inverses:
                yield word, whole.args[0] if word else whole
            yield from (
                (word, x)
                for x in self.inverses
                if x.shape == whole.shape and not self.relations.words(x.args[0] - whole)
            )

    def _rotated(self, matrix: Term, c: Term, word: Word) -> Theorem | None:
        """det(I + c word) with the word rotated, if that makes the matrix 1 × 1, or the word a lesser one."""
        n, best, found = matrix.shape[0], rank(word), None
        for place in range(1, len(word)):
            start, end = product(word[:place], n), product(word[place:], n)
            turned = self.relations.words(end @ start)
            key = () if start.shape[1] is term(1) else max(map(rank, turned), default=())
            if len(turned) < 2 and key < best:
                best, found = key, (c * start, end)
        if found is None:
            return None
        step = cite(self.scope, sylvester, Z=found[0], W=found[1], n=n, q=found[0].shape[1])
        return chained(self._as(matrix, step.sides[0].args[0]), step)
