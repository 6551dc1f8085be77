"""The parts of a typed formula, each with the sums and products that stand around it."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from derive.kernel.operations import BINDERS
from derive.kernel.terms import Term, fresh, function, make

Pairs: TypeAlias = tuple[tuple[Term, Term], ...]


class Use(NamedTuple):
    """A part of a formula, with the index and domain of each binder around it, outermost first."""

    part: Term
    binders: Pairs


def uses_in(formula: Term) -> list[Use]:
    found: dict[Use, None] = {}
    indices: dict[tuple[Term, int], Term] = {}

    def visit(t: Term, binders: Pairs) -> None:
        if Use(t, binders) not in found:
            found[Use(t, binders)] = None
            for part in t.args[:1] if t.op in BINDERS else t.args:
                visit(part, binders)
            if t.op in BINDERS:
                index = indices.setdefault((t.args[0], len(binders)), fresh("j"))
                visit(t.args[1][index], binders if t.op == "integral" else (*binders, (index, t.args[0])))

    visit(formula, ())
    return list(found)


def closed(formula: Term, binders: Sequence[tuple[Term, Term]]) -> Term:
    """The formula, for all values of those indices that it depends on."""
    for index, domain in reversed(binders):
        if index in formula.free:
            formula = make("forall", domain, function(index, formula))
    return formula
