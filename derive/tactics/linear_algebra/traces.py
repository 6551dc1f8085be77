"""A normal form for traces: words are rewritten, rotated and transposed, and a product of 1 × 1 matrices splits."""

from collections.abc import Iterator

from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.polynomials import Ratio
from derive.kernel.terms import Term, make, term
from derive.kernel.theorem import Theorem
from derive.language import Identity, trace
from derive.proposers.matrices import Word, product
from derive.proposers.proofs import Deferred, chained
from derive.proposers.ratios import constant_of
from derive.tactics.linear_algebra.relations import Relations, rank

_MOST_WORDS = 300


def letters(t: Term) -> Word:
    return (*letters(t.args[0]), *letters(t.args[1])) if t.op == "mmul" else (t,)


class Traces:
    """Linear relations between the traces of words, in echelon form."""

    def __init__(self, relations: Relations) -> None:
        self.relations, self.forms, self.laws = relations, relations.forms, relations.forms.laws
        self._seen: set[Term] = set()
        self._rows: dict[Term, tuple[Ratio, dict[Deferred, Ratio]]] = {}  # by leading trace: 0, and as what combination

    def explore(self, t: Term) -> None:
        """Learn the relations that bear on a trace."""
        pending = self._traces(self._value(t.args[0]))
        for atom in pending:
            if atom not in self._seen and len(self._seen) < _MOST_WORDS:
                self._seen.add(atom)
                for other, equation in self._variants(atom):
                    self._learn(self.laws.atom(atom) - other, equation)
                    pending += self._traces(other)

    def _traces(self, ratio: Ratio) -> list[Term]:
        return [atom for atom in self.laws.within(ratio.top) if atom.op == "trace"]

    def _value(self, matrix: Term) -> Ratio:
        return self.forms.form(trace(self.forms.written(self.relations.words(matrix), matrix)))

    def _rewritten(self, matrix: Term) -> Theorem:
        return kernel.congruent(trace(matrix), 0, self.relations.normal(matrix))

    def _variants(self, atom: Term) -> Iterator[tuple[Ratio, Deferred]]:
        """Other values of the trace of a word, each with the proof of that."""
        (matrix,), forms = atom.args, self.forms
        word, n = letters(matrix), matrix.shape[0]

        def transposed() -> Theorem:
            return chained(
                kernel.symmetric(forms.cite(rules.trace_transpose, A=matrix, n=n)), self._rewritten(matrix.T)
            )

        def rotated(start: Term, end: Term) -> Deferred:
            def prove() -> Theorem:
                turned = forms.cite(rules.trace_cyclic, Z=start, W=end, n=n, p=start.shape[1])
                return chained(
                    kernel.congruent(atom, 0, forms.identity(matrix, start @ end)), turned, self._rewritten(end @ start)
                )

            return Deferred(prove)

        def split(start: Term, end: Term) -> Deferred:
            def prove() -> Theorem:
                number = kernel.congruent(start @ end, 0, forms.cite(rules.trace_one_by_one, u=start))
                return kernel.congruent(atom, 0, chained(forms.identity(matrix, start @ end), number))

            return Deferred(prove)

        yield self._value(matrix.T), Deferred(transposed)
        halves = [(product(word[:i], n), product(word[i:], n)) for i in range(1, len(word))]
        for start, end in halves:
            if start.shape[1] is n is term(1):
                yield forms.form(trace((trace(start) * Identity(1)) @ end)), split(start, end)
            if n is not term(1) or start.shape[1] is not n:
                yield self._value(end @ start), rotated(start, end)

    def _learn(self, zero: Ratio, equation: Deferred) -> None:
        zero, used = self._reduced(zero)
        if lead := self._traces(zero):
            atom = max(lead, key=_rank)
            slope = Ratio(zero.top.derivative(self.laws.index(atom)), zero.bottom)
            if constant_of(slope):
                parts = {equation: self.laws.one} | {row: -c for row, c in used.items()}
                self._rows[atom] = zero * slope**-1, {row: c * slope**-1 for row, c in parts.items()}

    def _reduced(self, ratio: Ratio) -> tuple[Ratio, dict[Deferred, Ratio]]:
        """What remains of a ratio, and the multiples of the differences of equations that were taken from it."""
        laws, used = self.laws, dict[Deferred, Ratio]()
        while known := [atom for atom in self._traces(ratio) if atom in self._rows]:
            atom = max(known, key=_rank)
            powers, coefficient = max(laws.collect(ratio.top, [atom]), key=lambda pair: pair[0].get(atom, 0))
            multiple = coefficient * laws.atom(atom) ** (powers[atom] - 1) * laws.whole(ratio.bottom) ** -1
            ratio -= multiple * self._rows[atom][0]
            for equation, c in self._rows[atom][1].items():
                used[equation] = used.get(equation, laws.zero) + multiple * c
        return ratio, used

    def normal(self, t: Term) -> Theorem:
        """A trace that has been explored = a combination of the least traces."""
        forms, first = self.forms, self._rewritten(t.args[0])
        value, used = self._reduced(forms.form(first.sides[1]))
        gaps = {}
        for equation, c in used.items():
            if c:
                left, right = equation().sides
                same = chained(equation(), forms.equation(forms.of(right)))
                gap = left - same.sides[1]
                gaps[
                    chained(kernel.congruent(gap, 0, same), forms.identity(same.sides[1] - same.sides[1], term(0)))
                ] = c
        rest = make("add", *(forms.written(c) * gap.sides[0] for gap, c in gaps.items()))
        expanded, target = forms.equation(forms.of(first.sides[1])), forms.written(value)
        dropped = kernel.congruent(target + rest, 1, forms.identity(rest, term(0), list(gaps)))
        return chained(
            first,
            expanded,
            forms.identity(expanded.sides[1], target + rest),
            dropped,
            forms.identity(target + 0, target),
        )


def _rank(atom: Term) -> tuple[object, ...]:
    """Shorter words are less, and of one length a quadratic form x′Ax is less than the trace of Axx′."""
    length, *rest = rank(letters(atom.args[0]))
    return length, atom.args[0].shape[0] is not term(1), *rest
