"""Rewriting parts of a term, under its binders and inside its cases."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeAlias

from derive.kernel import theorem as kernel
from derive.kernel.operations import BINDERS
from derive.kernel.terms import Refused, Term
from derive.kernel.theorem import Theorem
from derive.matching import head, heads, match
from derive.proof.citing import Citation, Show, parts
from derive.proof.scope import Scope, chained
from derive.proposers.formulas import negation

Conversion: TypeAlias = Callable[[Scope, Term], Theorem | None]  # proves t = something, or does not apply to t


@dataclass(frozen=True)
class Tactic:
    """A conversion of a whole term, with the words that a proof shows for it."""

    words: str
    convert: Conversion


def in_arguments(scope: Scope, t: Term, convert: Conversion) -> Theorem | None:
    """Apply `convert` to each argument of `t`, and to the body of a binder."""
    steps = []
    for place in range(
        len(t.args) if t.op not in ("matrix", "identity", "zero", "diagonal") else 2 * (t.op == "diagonal")
    ):
        step = in_argument(scope, t, place, convert)
        if step is not None:
            steps.append(step)
            t = step.sides[1]
    return chained(*steps) if steps else None


def in_argument(scope: Scope, t: Term, place: int, convert: Conversion) -> Theorem | None:
    argument = t.args[place]
    if t.op in BINDERS and place == 1:
        index, inner = scope.enter(t.args[0])
        step = convert(inner, argument[index])
        return step and kernel.congruent_body(t, kernel.generalise(step, index, t.args[0]))
    if argument.arity:
        return None
    if t.op != "cases" or not place or t.partial:
        step = convert(scope, argument)
        return step and kernel.congruent(t, place, step)
    condition = t.args[0] if place == 1 else negation(t.args[0])
    step = convert(scope.given(condition), argument)
    if step is None:
        return None
    inside = kernel.congruent(t, place, step)
    if condition not in inside.hypotheses:
        return inside
    return scope.by_cases(
        condition, lambda case: inside if case is scope.given(condition) else case.algebra(*inside.sides)
    )


def outermost(convert: Conversion, among: Iterable[object] = ()) -> Conversion:
    """Convert each largest part that `convert` applies to. `among` names the operations worth looking for."""
    wanted = frozenset(among)

    def everywhere(scope: Scope, t: Term) -> Theorem | None:
        if wanted and wanted.isdisjoint(heads(t)):
            return None
        return convert(scope, t) or in_arguments(scope, t, everywhere)

    return everywhere


def rewritten(scope: Scope, t: Term, equation: Theorem) -> Theorem:
    """t = the same with the right side of the equation for its left side."""
    return outermost(lambda _, part: equation if part is equation.sides[0] else None)(scope, t) or kernel.reflexive(t)


def innermost(convert: Conversion, descend: Callable[[Term], bool]) -> Conversion:
    """Convert from the leaves up, inside the terms that `descend` accepts."""

    def everywhere(scope: Scope, t: Term) -> Theorem | None:
        if not descend(t):
            return None
        inside = in_arguments(scope, t, everywhere)
        top = convert(scope, t if inside is None else inside.sides[1])
        return chained(inside, top) if inside and top else inside or top

    return everywhere


class Rewriter:
    """Replaces a term that is one side of a cited equation by the other side."""

    def __init__(self, citations: Iterable[Citation], show: Show) -> None:
        self.show = show
        self.obstacle: Refused | None = None  # the last hypothesis that could not be met
        self.equations = []
        for citation in citations:
            links = [part for part in parts(citation.theorem.conclusion) if part.formula.op == "eq"]
            for part in links if citation.link is None else [links[citation.link]]:
                variables = citation.variables.union(part.indices)
                self.equations.append(
                    (part.formula.args[citation.backwards], variables, citation.chosen, citation, part)
                )

    @property
    def heads(self) -> list[object]:
        """The operations that a match must start with; none, if it could be any."""
        found = [head(pattern) for pattern, *_ in self.equations]
        return [] if {"var", "apply", "matrix"} & set(found) else found

    def __call__(self, scope: Scope, t: Term) -> Theorem | None:
        for pattern, variables, chosen, citation, part in self.equations:
            if head(pattern) != head(t) and pattern.op not in ("var", "apply", "matrix"):
                continue
            values = match(pattern, t, variables, chosen)
            if values is not None and values.keys() >= set(part.indices):
                try:
                    equation = citation.instance(scope, values, self.show, part)
                except Refused as obstacle:
                    self.obstacle = obstacle
                else:
                    return kernel.symmetric(equation) if citation.backwards else equation
        return None
