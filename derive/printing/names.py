"""Choosing names: for indices, for the variables that a proof introduces, and for sets with a shorter one."""

import itertools
import re

from derive.kernel.facts import Reserved
from derive.kernel.notation import Range, Set, empty
from derive.kernel.terms import Term, term
from derive.order import order
from derive.printing.styles import is_symbol

_ALIKE = ("j i l r h", "r s t", "S T U", "gamma delta eta", "tau xi zeta", "x u v w z")  # what a taken name turns to
_UNSUITED = {"subsets": ("[a-z]", "S"), "orderings": ("[i-kA-Z]", "s"), "range": ("[u-zA-Z]|..+", "j")}


def index_name(domain: Term, hint: str) -> str:
    """The author's name for an index, unless it suggests another kind of thing.

    Equal terms are one object, which keeps the name that was used first, perhaps over another domain.
    """
    while (domain := joined(domain)).op in ("filter", "minus"):
        domain = domain.args[0]
    unsuited, usual = ("[i-k]", "x") if domain.sort == "region" else _UNSUITED.get(domain.op, ("[x-z]", "j"))
    return hint if is_symbol(hint) and not re.fullmatch(unsuited, hint.partition("_")[0]) else usual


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
