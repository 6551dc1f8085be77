"""The parts of a typed formula, each with the sums and products that stand around it."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from derive.index_names import IndexNames
from derive.kernel.notation import reals
from derive.kernel.operations import BINDERS
from derive.kernel.terms import Term, fresh, function, make

Pairs: TypeAlias = tuple[tuple[Term, Term], ...]


class Use(NamedTuple):
    """A part of a formula, with the index and domain of each binder around it, outermost first."""

    part: Term
    binders: Pairs


def uses_in(formula: Term, names: IndexNames | None = None) -> list[Use]:
    found: dict[Use, None] = {}
    indices: dict[tuple[Term, int, int], Term] = {}

    def visit(t: Term, binders: Pairs) -> None:
        if Use(t, binders) not in found:
            found[Use(t, binders)] = None
            if t.op == "lambda":  # the second index of a matrix's entries
                return visit(t[indices.setdefault((reals, -len(binders), 0), fresh("j"))], binders)
            for part in t.args:
                if not part.arity or t.op == "apply":
                    visit(part, binders)
                elif t.op == "derivative":
                    visit(part[t.args[0]], binders)
                else:
                    domain = t.args[0] if t.op in BINDERS else reals
                    name = next(iter(names.of(part, exactly=True) if names else []), "j")
                    index = indices.setdefault((domain, len(binders), part.arity), fresh(name))
                    visit(part[index], (*binders, (index, domain)))

    visit(formula, ())
    return list(found)


def closed(formula: Term, binders: Sequence[tuple[Term, Term]], names: IndexNames | None = None) -> Term:
    """The formula, for all values of those indices that it depends on."""
    for index, domain in reversed(binders):
        if index in formula.free:
            family = function(index, formula)
            formula = make("forall", domain, names.add(family, index.data.name) if names else family)
    return formula
