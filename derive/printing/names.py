"""Choosing names: for indices, for the variables that a proof introduces, and for sets with a shorter one."""

import itertools
import re
from collections.abc import Iterable, Sequence

from derive.index_names import IndexNames, names_in
from derive.kernel.definitions import Definition
from derive.kernel.notation import Range, Set, empty
from derive.kernel.terms import Term, memoised, term
from derive.order import Reserved, order
from derive.printing.styles import is_symbol
from derive.vocabulary import record_of

_ALIKE = (
    "j i l r h",
    "k m l",
    "r s t",
    "S T U",
    "gamma delta eta",
    "tau xi zeta",
    "x u v w z",
)  # what a taken name turns to
# For each kind of domain: the names that would suggest another kind of thing, and the usual name
_KINDS = {
    "subsets": ("[a-z]", "S"),
    "orderings": ("[i-kA-Z]", "s"),
    "range": ("[u-zA-Z]|..+", "j"),
    "from": ("[A-Z]|..+", "k"),
    "value": ("[x-z]", "j"),
    "region": ("[i-k]", "x"),
    "approach": ("[ij]", "x"),
}


def index_name(domain: Term, family: Term, tables: Sequence[IndexNames], taken: set[str], before: str = "") -> str:
    """The author's name for the index of `family`; else `before`; else that of what it is passed as; else the usual."""
    while (domain := joined(domain)).op in ("filter", "minus"):
        domain = domain.args[0]
    unsuited, usual = _KINDS.get(domain.op) or _KINDS[domain.sort]

    def suits(name: str) -> bool:
        return is_symbol(name) and not re.fullmatch(unsuited, name.partition("_")[0])

    own = [name for table in tables for name in table.of(family, exactly=True) if table.verbatim or suits(name)]
    alike = [name for table in tables for name in table.of(family, exactly=False)]
    passed = _passed_as(family.args[0], 0)
    names = [*sorted(own, key=lambda name: not suits(name)), *filter(suits, [*alike, before, *passed]), usual]
    return next((name for name in names[: len(own)] if name not in taken), names[0])


@memoised
def _passed_as(t: Term, depth: int) -> tuple[str, ...]:
    """The names of the indices of definitions for which the variable that is bound `depth` levels up is given."""
    if t.loose <= depth:
        return ()
    given = zip(t.args, t.data.indices, strict=False) if t.op == "call" and not record_of(t) else ()
    own = [index.data.name for argument, index in given if _is_bound(argument, depth)]
    return tuple(dict.fromkeys([*own, *(name for a in t.args for name in _passed_as(a, depth + (t.op == "lambda")))]))


def _is_bound(t: Term, depth: int) -> bool:
    """Whether `t` is that variable, perhaps as a matrix or as the family of its coordinates."""
    if t.op == "lambda":
        return t.args[0].op == "at" and _is_bound(t.args[0].args[0], depth + 1)
    return _is_bound(t.args[0], depth) if t.op == "matrix" else t.op == "bound" and t.data == depth


def tables_of(terms: Iterable[Term]) -> list[IndexNames]:
    """The names in the modules that made the definitions which `terms` use, directly or not."""
    definitions = dict.fromkeys(definition for t in terms for definition in _definitions(t))
    return [table for table in dict.fromkeys(map(names_in, definitions)) if table is not None]


@memoised
def _definitions(t: Term) -> tuple[Definition, ...]:
    own = [t.data, *_definitions(t.data.body)] if t.op == "call" else []
    return tuple(dict.fromkeys([*own, *(definition for a in t.args for definition in _definitions(a))]))


def joined(t: Term) -> Term:
    """{0, …, m} for {1, …, m} ∪ {0}, and all subsets for the nonempty ones with ∅; else `t`."""
    if t.op == "union":
        rest, extra = t.args
        if rest.op == "range" and rest.args[0] is term(1) and extra is Set(0):
            return Range(0, rest.args[1])
        if rest.op == "minus" and rest.args[0].op == "subsets" and rest.args[1] is extra is Set(empty):
            return rest.args[0]
    return t


def contracted(t: Term) -> Term:
    """The variable x, if `t` is only the family j ↦ xⱼ, or the matrix x; else `t`."""
    inside, depth = t, 0
    while inside.op == "lambda":
        inside, depth = inside.args[0], depth + 1
    inside = inside.args[0] if inside.op == "matrix" else inside
    for place in range(depth):
        if inside.op not in ("at", "apply") or inside.args[1].op != "bound" or inside.args[1].data != place:
            return t
        inside = inside.args[0]
    return inside if inside.op == "var" else t


def free_name(hint: str, taken: set[str]) -> str:
    alike = next((names.split() for names in _ALIKE if hint in names.split()), [])
    letter, bar, below = hint.partition("_")
    accented = [letter + accent + bar + below for accent in ("tilde", "hat")]
    numbered = (f"{hint}_{number}" for number in itertools.count(1))
    return next(name for name in itertools.chain([hint], alike, accented, numbered) if name not in taken)


def distinct_names(terms: list[Term]) -> dict[Term, str]:
    """A name for each free variable. One that a proof introduces gives way to any that it appears with."""
    free = sorted({v for t in terms for v in t.free}, key=order)
    names = {v: v.data.name for v in free if v.data.mark is None}
    stated = set(names.values())
    for v in free:
        if v not in names:
            beside = {names[other] for t in terms if v in t.free for other in t.free if other in names}
            names[v] = free_name("j" if isinstance(v.data.mark, Reserved) else v.data.name, stated | beside)
    return names
