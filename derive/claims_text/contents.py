"""What a claims text holds, as terms."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TypeAlias

from derive.kernel.definitions import Definition
from derive.kernel.terms import Term
from derive.parsing import TypedIdentity
from derive.parsing.declarations import Declarations
from derive.parsing.identities import Assumption, read_quantity
from derive.parsing.syntax import Source

Place: TypeAlias = Source  # `place.error(cause)` is an error that names the file, line and column


@dataclass(frozen=True)
class IntermediateFact:
    """`have ...`: to be proved first, under the claim's hypotheses, and then used."""

    links: tuple[Term, ...]  # one formula, or the links of a chain
    place: Place


@dataclass(frozen=True)
class Substitution:
    """`substitute t = g/(1+g)`. Either side may be the variable of an integral as it stands."""

    variable: str  # t
    argument: str  # g
    function: Term  # the family g ↦ g/(1+g)
    place: Place


@dataclass(frozen=True)
class UseLine:
    """`use name`, or `use name at x = 1, y = 2`."""

    name: str
    claim: TextClaim | None  # an earlier claim of this text; if None, the name must be that of a lemma or a rule
    values: tuple[tuple[str, Term], ...]  # for some of its variables, by name
    place: Place


Hint: TypeAlias = IntermediateFact | Substitution | UseLine


@dataclass(frozen=True, eq=False)
class TextClaim:
    name: str
    title: str  # empty if none is given, as is the next
    equation: str  # its number in the paper
    identity: TypedIdentity  # the whole statement, under its own assumptions and the shared ones that bear on it
    links: tuple[TypedIdentity, ...]  # one for each link of a chain, with the same hypotheses; else only `identity`
    hints: tuple[Hint, ...]  # in the order given
    place: Place


@dataclass(frozen=True)
class ClaimsText:
    title: str
    claims: tuple[TextClaim, ...]
    declared: Declarations = field(repr=False)
    shared: tuple[Assumption, ...] = field(repr=False)

    @property
    def definitions(self) -> dict[str, Definition]:
        """Each `let`, by name."""
        return self.declared.definitions

    def quantity(self, text: str, assumptions: tuple[str, ...] = ()) -> TypedIdentity:
        """An expression such as `B(3)`, read with the text's definitions, densities and shared assumptions."""
        return read_quantity(text, assumptions, self.declared.inner(), self.shared)
