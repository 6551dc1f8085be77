"""A normal form for matrices: a combination of words in letters that do not commute."""

from functools import reduce
from typing import TypeAlias

from derive.kernel.algebra import Algebra, closed
from derive.kernel.notation import Identity, Range, trace
from derive.kernel.ratios import Ratio
from derive.kernel.terms import Refused, Term

Word: TypeAlias = tuple[Term, ...]
Form: TypeAlias = dict[Word, Ratio]
_MOST_REWRITES = 5000


def _added(form: Form, word: Word, coefficient: Ratio) -> None:
    total = form.pop(word) + coefficient if word in form else coefficient
    if total:
        form[word] = total


def matrix_form(algebra: Algebra, t: Term, transposed: bool = False) -> Form:
    laws, args = algebra.laws, t.args
    form: Form = {}
    match t.op:
        case "zero":
            pass
        case "identity":
            form[()] = laws.one
        case "transpose":
            return matrix_form(algebra, args[0], not transposed)
        case "madd":
            for part in args:
                for word, c in matrix_form(algebra, part, transposed).items():
                    _added(form, word, c)
        case "scale":
            for word, c in matrix_form(algebra, args[1], transposed).items():
                _added(form, word, algebra.form(args[0]) * c)
        case "mmul":
            left, right = (matrix_form(algebra, a, transposed) for a in (args[::-1] if transposed else args))
            for start, c in left.items():
                for end, d in right.items():
                    _added(form, start + end, c * d)
        case "msum":
            index, inner = algebra.enter(args[0])
            for word, c in matrix_form(inner, args[1][index], transposed).items():
                places = [i for i, letter in enumerate(word) if index in letter.free]
                if not places:
                    _added(form, word, algebra.sum(args[0], c))
                    continue
                before, middle, after = word[: places[0]], word[places[0] : places[-1] + 1], word[places[-1] + 1 :]
                for fixed, varying in algebra.separate(args[0], c):
                    letter = closed("msum", args[0], index, laws.term(varying) * reduce(Term.__matmul__, middle))
                    _added(form, (*before, letter, *after), fixed)
        case _:
            form[(t.T if transposed else t,)] = laws.one
    return form


def trace_form(algebra: Algebra, t: Term) -> Ratio:
    total = algebra.laws.zero
    for word, c in matrix_form(algebra, t).items():
        product = reduce(Term.__matmul__, word) if word else Identity(t.shape[0])
        total += c * (algebra.laws.atom(trace(product)) if word else algebra.size(Range(1, t.shape[0])))
    return total


def remainder(algebra: Algebra, t: Term, equations: list[Term]) -> Form:
    """The form of `t`, where each equation replaces the longest word of its left side, for as long as one applies."""
    rules: dict[Word, Form] = {}
    for equation in equations:
        left, right = equation.args
        difference = matrix_form(algebra, left - right)
        words = [w for w in matrix_form(algebra, left) if w and w in difference and difference[w].number()]
        if words:
            word = max(words, key=len)
            scale = -(difference.pop(word) ** -1)
            rules.setdefault(word, {other: scale * c for other, c in difference.items()})
    pending, done = matrix_form(algebra, t), dict[Word, Ratio]()
    for _ in range(_MOST_REWRITES):
        if not pending:
            return {word: tidied for word, c in done.items() if (tidied := algebra.tidy(c))}
        c = pending.pop(word := max(pending, key=len))
        found = next(((i, w) for w in rules for i in range(len(word)) if word[i : i + len(w)] == w), None)
        if found is None:
            _added(done, word, c)
            continue
        i, old = found
        for new, d in rules[old].items():
            _added(pending, word[:i] + new + word[i + len(old) :], c * d)
    raise Refused("the equations rewrite these matrices without end")
