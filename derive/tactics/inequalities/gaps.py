"""An inequality as the sign of one gap, and what each method may ask of the search for that sign."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from derive.kernel.polynomials import Ratio
from derive.kernel.terms import Term
from derive.kernel.theorem import Theorem
from derive.proof.scope import Scope
from derive.proposers.algebra import Algebra
from derive.tactics.abstraction import by_abstraction
from derive.tactics.prover import Prover


class Gap(NamedTuple):
    """The goal that a term is positive, or that it is not negative."""

    term: Term
    strict: bool

    @property
    def formula(self) -> Term:
        return self.term > 0 if self.strict else self.term >= 0


class SignSearch(Protocol):
    prover: Prover

    def shown(self, scope: Scope, gap: Gap) -> Theorem:
        """The gap's formula, by every method that may still be tried."""

    def concluded(self, scope: Scope, gap: Gap, other: Term, *facts: Theorem) -> Theorem:
        """The gap's formula, if its term equals `other` by algebra, and the facts show the sign of that."""


def in_variables(search: SignSearch, scope: Scope, gap: Gap, parts: Sequence[Term]) -> Theorem:
    """The gap's formula, from the same with a variable for each of these parts."""
    return by_abstraction(
        scope, gap.formula, parts, lambda inner, goal: search.shown(inner, Gap(goal.args[1], gap.strict))
    )


def slope(forms: Algebra, ratio: Ratio, atom: Term) -> Ratio | None:
    """The coefficient of an atom in which a ratio is linear."""
    laws = forms.laws
    if laws.within(ratio.top).get(atom) != 1 or atom in laws.within(ratio.bottom):
        return None
    return Ratio(ratio.top.derivative(laws.index(atom)), ratio.bottom)
