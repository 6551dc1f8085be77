"""Definitions: names for expressions. A definition assumes nothing, since it can always be written out."""

from __future__ import annotations

from dataclasses import dataclass, field

from derive.kernel.terms import (
    Callee,
    Like,
    Refused,
    Term,
    fresh,
    function,
    make,
    memoised,
    stands_for,
    substitute,
    subterms,
    term,
)


@dataclass(frozen=True, eq=False)
class Definition(Callee):
    """A named expression. A call holds its indices, then every other variable of its body, so substitution sees them.

    A recursive body is `Cases(d <= number, base, step)`, where d is the first index and only `step` uses `itself`,
    always at d − 1. So the recursion ends.
    """

    name: str
    latex: str  # a template, with #1, #2, ... for the indices
    indices: tuple[Term, ...]
    body: Term
    itself: Term | None = None
    requires: Term | None = None  # the indices at which a recursive definition is meant to be used
    variables: tuple[Term, ...] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        free = self.body.free if self.requires is None else self.body.free | self.requires.free
        others = sorted(free - {*self.indices, self.itself}, key=_by_name)
        object.__setattr__(self, "variables", (*self.indices, *others))
        distinct = len(set(self.indices)) == len(self.indices) and all(index.op == "var" for index in self.indices)
        if self.body.arity or self.body.loose or not distinct:
            raise Refused(f"the definition of {self.name} is malformed")
        if self.itself is not None and not self._descends(self.itself):
            raise Refused(f"the recursion of {self.name} might not end")

    def _descends(self, itself: Term) -> bool:
        if self.body.op != "cases" or self.body.partial or self.requires is None or itself in self.requires.free:
            return False
        if self.requires.sort != "truth" or self.requires.arity or self.requires.loose:
            return False
        if itself.op != "var" or not itself.arity or itself.arity != len(self.indices):
            return False
        (test, base, step), depth = self.body.args, self.indices[0]
        uses = {part for part in subterms(step) if any(a is itself for a in part.args)}
        stops = test.op == "le" and test.args[0] is depth and test.args[1].op == "num"
        return stops and itself not in base.free and uses <= {itself[depth - 1]}

    def accepts(self, args: tuple[Term, ...]) -> bool:
        """Whether the body can be written out at these arguments. Only a matrix's array may be given as a matrix."""
        fits = len(args) == len(self.variables) and all(map(stands_for, args, self.variables))
        if fits and any(a.sort != variable.sort for a, variable in zip(args, self.variables, strict=True)):
            fits = substitute(self.body, dict(zip(self.variables, args, strict=True))).sort == self.body.sort
        return fits and (self.itself is None or not any(a.partial for a in args))

    def __call__(self, *indices: Like) -> Term:
        return make("call", *map(term, indices), *self.variables[len(self.indices) :], data=self)


def _by_name(variable: Term) -> tuple[object, ...]:
    name, arity, sort, mark, partial = variable.data
    return name, arity, sort, partial, -1 if mark is None else mark.serial


@memoised
def unfolded(call: Term) -> Term:
    """The body of a definition, at the arguments of `call`."""
    definition: Definition = call.data
    body = definition.body
    if definition.itself is not None:
        indices = [fresh(index.data.name) for index in definition.indices]
        again = definition(*indices)
        for index in reversed(indices):
            again = function(index, again)
        body = substitute(body, {definition.itself: again})
    return substitute(body, dict(zip(definition.variables, call.args, strict=True)))


def plain(t: Term) -> Term:
    """`t`, seen through the names that are not recursive."""
    return plain(unfolded(t)) if t.op == "call" and t.data.itself is None else t
