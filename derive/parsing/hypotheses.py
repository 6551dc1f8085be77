"""A statement with its hypotheses: the assumptions at each index, and all that the notation implies."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from derive.distributions import Distribution
from derive.index_names import IndexNames
from derive.kernel.terms import Term, fresh, subterms
from derive.language import And, Converges, Integer, substitute
from derive.parsing import subscripts
from derive.parsing.declarations import Declarations
from derive.parsing.dependence import held_fixed, refuse_hidden_dependence, ties_in
from derive.parsing.integers import implied_integers, implied_sizes
from derive.parsing.subscripts import Running, conjuncts, limited
from derive.parsing.uses import closed, uses_in
from derive.printing import TEXT, Page, Style
from derive.printing.densities import density_line
from derive.proposers.facts import Facts


@dataclass(frozen=True)
class TypedIdentity:
    statement: Term  # any formula, such as a chain of equations or inequalities; from `parse_quantity`, a number
    at_one_index: tuple[Term, ...]  # assumptions such as n[j] > 0 at some j, to be met even if every sum is empty
    integers: tuple[Term, ...]  # that limits of sums, and subscripts, are integers
    conditions: tuple[Term, ...]  # the assumptions, with n[j] > 0 taken at each j where n is used
    ambiguous: tuple[Term, ...] = ()  # assumptions such as x[t] > 0, taken at the identity's own t only
    wider: TypedIdentity | None = None  # the reading in which those hold at every index
    sizes: tuple[Term, ...] = ()  # that the sizes of matrices are whole, and at least 1
    constraints: tuple[Term, ...] = ()  # what the distributions demand of their parameters, unless it is assumed
    densities: tuple[Distribution, ...] = ()  # those that are used
    notes: tuple[str, ...] = ()  # what the reader must be told of how it was read
    names: IndexNames = field(default_factory=IndexNames, compare=False)  # of bound variables, for a `Page`

    def page(self, style: Style = TEXT, *, unfold: bool = False) -> Page:
        """A page for the statement and hypotheses, with bound variables as they were typed."""
        return Page([self.statement, *self.hypotheses], style, unfold=unfold, names=[self.names])

    def density_lines(self, style: Style = TEXT) -> list[str]:
        """Each density that is used, with its formula, support and parameters."""
        return [density_line(distribution, style) for distribution in self.densities]

    @property
    def hypotheses(self) -> tuple[Term, ...]:
        return tuple(dict.fromkeys(self.integers + self.sizes + self.conditions + self.constraints))


def plain_hypotheses(identity: TypedIdentity) -> list[Term]:
    """Those that hold no integral, limit or derivative, and so may decide how one is read."""
    return [h for h in identity.hypotheses if not any(part.partial for part in subterms(h))]


def bearing_on(terms: Sequence[Term], optional: Sequence[Term]) -> list[Term]:
    """The formulas that share a variable with `terms`, directly or through each other, and those that have none."""
    reached = {x for t in terms for x in t.free}
    while True:
        kept = [formula for formula in optional if not formula.free or not reached.isdisjoint(formula.free)]
        if (wider := reached.union(*(subscripts.without_subscripts(formula) for formula in kept))) == reached:
            return kept
        reached = wider


def with_hypotheses(
    statement: Term, assumptions: Sequence[Term], declared: Declarations, in_place: Mapping[Term, Term]
) -> TypedIdentity:
    """The statement, with the assumptions at each index that they speak of, and with all that the notation implies.

    `in_place` has the simpler forms of assumptions that hold only at the subscripts that were typed.
    """
    whole = declared.expanded(statement if statement.sort == "truth" else Converges(statement))
    assumed = tuple(dict.fromkeys(map(declared.expanded, assumptions)))
    subscripts.refuse_mixed_subscripts(whole, assumed)
    subscripts.refuse_lookalikes(And(whole, *assumed), declared.bound)
    ties = ties_in(assumed, whole)
    refuse_hidden_dependence(whole, ties, declared)
    notes = (*declared.notes, *held_fixed(ties, declared))
    running, doubtful, general = subscripts.readings(whole, assumed, declared.bound)
    identity = _at_reading(statement, whole, running, declared, in_place, notes)
    if not doubtful:
        return identity
    wider = _at_reading(statement, whole, running | general, declared, in_place, notes)
    wider = replace(wider, conditions=limited(identity.conditions + wider.conditions))
    return replace(identity, ambiguous=tuple(doubtful), wider=wider)


def _at_reading(
    statement: Term,
    whole: Term,
    running: Running,
    declared: Declarations,
    in_place: Mapping[Term, Term],
    notes: tuple[str, ...],
) -> TypedIdentity:
    conditions = subscripts.at_each_index(whole, running, declared.names)
    for general, simpler in in_place.items():
        if (parts := set(conjuncts(general))).issubset(conditions):
            conditions = limited(new for c in conditions for new in (conjuncts(simpler) if c in parts else [c]))
    sizes = limited(implied_sizes([whole, *conditions]))
    integers = limited(implied_integers(whole, sizes + conditions, declared.names))
    densities, demanded = _densities([whole, *conditions], declared)
    facts = Facts().assume(*integers, *sizes, *conditions) if demanded else Facts()
    j = fresh("j")
    at_one_index = [substitute(c, dict.fromkeys(indices, j)) for c, indices in running.items() if indices]
    return TypedIdentity(
        statement,
        (Integer(j), *at_one_index) if at_one_index else (),
        integers,
        conditions,
        sizes=sizes,
        constraints=limited(c for c in demanded if not facts.holds(c)),
        densities=densities,
        notes=notes,
        names=declared.names,
    )


def _densities(formulas: Sequence[Term], declared: Declarations) -> tuple[tuple[Distribution, ...], list[Term]]:
    """The distributions that are used, and their constraints on the variables of the formulas."""
    used, demanded = densities_in(formulas, declared)
    free = {x for formula in formulas for x in formula.free}
    demanded += [c for c in declared.demands if c.free and c.free <= free]
    return used, [c for c in demanded if all(x.data.mark is None for x in c.free)]


def densities_in(terms: Sequence[Term], declared: Declarations) -> tuple[tuple[Distribution, ...], list[Term]]:
    """The distributions that are used, and their constraints at each index of the finite sums around them."""
    used, demanded = {}, []
    for part, binders in (use for t in terms for use in uses_in(t)):
        if found := declared.law_of(part):
            used[part.data] = found.distribution
            counted = [(index, domain) for index, domain in binders if domain.op == "range"]
            for constraint in conjuncts(And(*found.constraints)):
                demanded.append(closed(constraint, counted))
    return tuple(used.values()), demanded
