"""Using a rule, a lemma or an earlier step: giving its variables values, and meeting its hypotheses."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Protocol, TypeAlias, runtime_checkable

from derive.index_names import names_of
from derive.kernel import theorem as kernel
from derive.kernel.rules import Rule
from derive.kernel.terms import Refused, Term, fresh, memoised
from derive.kernel.theorem import Theorem
from derive.language import Lambda, Like, term
from derive.order import order
from derive.proof.scope import Scope, from_premises
from derive.proposers.proofs import axiom

Value: TypeAlias = "Like | Callable[..., Like]"
Show: TypeAlias = Callable[[Scope, Term], Theorem]


@runtime_checkable
class Citable(Protocol):
    name: str
    hypotheses: tuple[Term, ...]

    def theorem(self) -> Theorem: ...


@dataclass(frozen=True)
class Citation:
    source: Rule | Citable | Theorem
    values: Mapping[str, Term] = field(default_factory=dict)
    backwards: bool = False
    link: int | None = None

    def __getitem__(self, link: int) -> Citation:
        """Only this one of the equations that the source states."""
        return replace(self, link=link)

    @property
    def theorem(self) -> Theorem:
        source = self.source
        return (
            source if isinstance(source, Theorem) else axiom(source) if isinstance(source, Rule) else source.theorem()
        )

    @property
    def variables(self) -> frozenset[Term]:
        """Those that may take other values. An earlier step of the same proof has none."""
        theorem = self.theorem
        return (
            frozenset()
            if self.source is theorem
            else theorem.conclusion.free.union(*[h.free for h in self.source.hypotheses])
        )

    @property
    def chosen(self) -> dict[Term, Term]:
        """The values that were given. A name may also be that of a variable under a leading ∀."""
        values = {x: t for x in self.variables if (t := self.values.get(x.data.name)) is not None}
        values = {x: t for x, t in values.items() if x.arity == t.arity}
        unknown = self.values.keys() - {x.data.name for x in values}
        for part in parts(self.theorem.conclusion):
            for name, index in part.named([name for name, t in self.values.items() if not t.arity], unknown).items():
                values[index] = self.values[name]
        if unused := [name for name in sorted(unknown) if self.values[name] not in values.values()]:
            raise Refused(f"{getattr(self.source, 'name', 'the step')} has no such variable: {', '.join(unused)}")
        return values

    def instance(self, scope: Scope, values: Mapping[Term, Term], show: Show, part: Part | None = None) -> Theorem:
        """The theorem, or one part of it, at `values`, with its hypotheses shown in `scope`."""
        theorem, variables = self.theorem, self.variables
        if changed := {x: t for x, t in values.items() if x in variables and t is not x}:
            theorem = kernel.instantiate(theorem, changed)
        for turn in () if part is None else part.path:
            formula = theorem.conclusion
            if isinstance(turn, Term):
                theorem = kernel.specialise(theorem, values[turn])
            else:
                premises = (kernel.assume(formula.args[0]),) if formula.op == "implies" else ()
                theorem = from_premises(formula.args[turn], (theorem, *premises))
        needed = sorted(theorem.hypotheses - scope.hypotheses, key=order)
        theorem = kernel.cut(theorem, [show(scope, h) for h in needed]) if needed else theorem
        scope.cited.append(self.source)
        return theorem


Source: TypeAlias = Rule | Citable | Theorem | Citation


def at(source: Source, **values: Value) -> Citation:
    """A rule or lemma, with values for some of its variables. Give a family as a Python function."""
    citation = source if isinstance(source, Citation) else Citation(source)
    terms = {name: Lambda(value) if callable(value) else term(value) for name, value in values.items()}
    return replace(citation, values={**citation.values, **terms})


def backwards(source: Source, **values: Value) -> Citation:
    """An equation, read from right to left."""
    return replace(at(source, **values), backwards=True)


@dataclass(frozen=True)
class Part:
    """A formula inside ∀, ∧ and ⟹, with the way to it."""

    formula: Term
    path: tuple[Term | int, ...] = ()
    families: tuple[Term, ...] = ()  # the body of each ∀ on the way

    def named(self, names: list[str], unknown: set[str]) -> dict[str, Term]:
        """The index that each name means: the one that its author called so, or, if it means nothing else, the next."""
        found: dict[str, Term] = {}
        for index, family in zip(self.indices, self.families, strict=True):
            found |= dict.fromkeys([n for n in names if n in names_of(family) and n not in found][:1], index)
        nameless = [x for x, family in zip(self.indices, self.families, strict=True) if not names_of(family)]
        return found | dict(zip([n for n in names if n in unknown and n not in found], nameless, strict=False))

    @property
    def indices(self) -> list[Term]:
        return [turn for turn in self.path if isinstance(turn, Term)]


@memoised
def parts(formula: Term) -> tuple[Part, ...]:
    def walk(formula: Term, path: tuple[Term | int, ...], families: tuple[Term, ...]) -> Iterator[Part]:
        if formula.op == "forall":
            index = fresh("j")
            yield from walk(formula.args[1][index], (*path, index), (*families, formula.args[1]))
        elif formula.op in ("and", "implies"):
            for place in range(formula.op == "implies", len(formula.args)):
                yield from walk(formula.args[place], (*path, place), families)
        else:
            yield Part(formula, path, families)

    return tuple(walk(formula, (), ()))
