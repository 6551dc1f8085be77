"""What the formulas that are read together share: the names that were declared, and what the echo must say."""

from __future__ import annotations

import ast
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from derive.distributions import DISTRIBUTIONS, Distribution, Law
from derive.index_names import IndexNames
from derive.kernel.definitions import Definition, unfolded
from derive.kernel.terms import Term, transform
from derive.language import variable
from derive.parsing.sizes import checked
from derive.parsing.syntax import Syntax

# A name runs over a range, as in a sum or an integral; tends to a limit; is given a value, as an argument is; or
# is the variable of a derivative.
Binder = Literal["range", "limit", "value", "derivative"]


class Enclosure(NamedTuple):
    """A variable that stands where a name is bound."""

    name: str
    binder: Binder
    variable: Term


class DeclaredMatrix(NamedTuple):
    subscripts: tuple[Term, ...]  # of a family of matrices, on which the sizes may depend
    rows: Term
    columns: Term


class DeclaredLaw(NamedTuple):
    """What follows `X ~`. It is read where X is used, so that a limit or an integral there binds its parameters."""

    syntax: Syntax
    node: ast.expr


@dataclass
class Declarations:
    matrices: dict[str, DeclaredMatrix] = field(default_factory=dict)
    random: dict[str, DeclaredLaw] = field(default_factory=dict)
    definitions: dict[str, Definition] = field(default_factory=dict)
    distributions: dict[str, Distribution] = field(default_factory=lambda: dict(DISTRIBUTIONS))
    names: IndexNames = field(default_factory=lambda: IndexNames(verbatim=True))
    bound: set[str] = field(default_factory=set)  # the names of all indices
    words: set[str] = field(default_factory=set)  # all that were typed
    notes: dict[str, None] = field(default_factory=dict)
    # A gradient, or an integral of a matrix, is no term. A placeholder G stands for it, with its map H ↦ tr(G′H).
    pairings: dict[Term, Callable[[Term], Term]] = field(default_factory=dict)
    directions: dict[tuple[Term, ...], Term] = field(default_factory=dict)  # the H of each shape
    hessians: set[Term] = field(default_factory=set)  # the placeholders that need H to be a column times a row
    doubts: set[Term] = field(default_factory=set)  # had one been known, something would have been read more simply
    outcomes: dict[tuple[str, tuple[Term, ...]], Term] = field(default_factory=dict)  # random variables, as read
    enclosed: set[Enclosure] = field(default_factory=set)
    enclosed_in: dict[str, set[Enclosure]] = field(default_factory=dict)  # the same, inside each definition
    demands: list[Term] = field(default_factory=list)  # the constraints of the distributions that are assumed
    expansions: dict[Term, Term] = field(default_factory=dict)

    def law_of(self, t: Term) -> Law | None:
        """The law of which `t` is the density, if it is one."""
        found = (each for each in self.distributions.values() if t.op == "call" and each.density is t.data)
        return next((Law(distribution, t.args[1:]) for distribution in found), None)

    def inner(self) -> Declarations:
        """For one claim of several: it knows these names, and what it declares or notes stays its own."""
        names = IndexNames(verbatim=True, outer=self.names)
        return Declarations(
            dict(self.matrices),
            dict(self.random),
            self.definitions,
            self.distributions,
            names,
            words=set(self.words),
            enclosed_in=self.enclosed_in,
        )

    def new_variable(self, stem: str) -> Term:
        """A variable whose name was not typed."""
        name = next(n for n in (stem, *(f"{stem}{i}" for i in range(1, len(self.words) + 2))) if n not in self.words)
        return variable(name)

    def expanded(self, t: Term) -> Term:
        """`t`, with the author's own definitions written out."""
        own, done = set(self.definitions.values()), self.expansions

        def written_out(part: Term) -> Term:
            if part.op == "call" and part.data in own and part not in done:
                done[part] = checked(transform(unfolded(part), written_out))
            return done.get(part, part)

        return transform(t, written_out) if own else t
