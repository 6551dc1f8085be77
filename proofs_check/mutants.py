"""Mutants: small mechanical changes to a proved statement, which show that the checker can fail.

The kernel and the search each get the mutant alone, so no numeric check helps the kernel to refuse it.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from random import Random
from typing import Any, Literal, NamedTuple, TypeAlias, get_args

from derive.kernel.terms import Term
from derive.lemma import Lemma
from proofs_check.mutations import KINDS, mutations
from proofs_check.search import THOROUGH, Findings, Witness, search

Outcome: TypeAlias = Literal["refuted", "equivalent", "still_proved", "unresolved"]
_IMPLIED = "No point was found that breaks it alone: the others seem to imply it, or to need it. Not proved."
_EFFORT = replace(THOROUGH, points=100, patience=37, steps=1_500_000, digits=6, shrinking=10_000)


@dataclass(frozen=True)
class Mutant:
    kind: str
    change: str  # in words
    lemma: Lemma
    outcome: Outcome
    reason: str
    witness: Witness | None = None
    dropped: Term | None = None  # the hypothesis that it lacks

    def to_json(self) -> dict[str, Any]:
        words = {"kind": self.kind, "change": self.change, "outcome": self.outcome, "reason": self.reason}
        return words | {"witness": self.witness and self.witness.to_json()}


def _count(outcome: Outcome) -> Any:
    return property(lambda self: sum(mutant.outcome == outcome for mutant in self.each))


@dataclass(frozen=True)
class Mutants:
    """The mutants of one claim. `still_proved` counts the false ones that keep their proof, and must be 0."""

    each: tuple[Mutant, ...]
    refuted, equivalent, still_proved, unresolved = map(_count, get_args(Outcome))

    @property
    def total(self) -> int:
        return len(self.each)

    def to_json(self) -> dict[str, Any]:
        counts = {name: getattr(self, name) for name in ("total", *get_args(Outcome))}
        return counts | {"each": [mutant.to_json() for mutant in self.each]}


class Change(NamedTuple):
    kind: str
    words: str
    lemma: Lemma
    dropped: Term | None = None


def changes(lemma: Lemma, *, seed: int = 0, per_kind: int = 1) -> Iterator[Change]:
    """Mutants of each kind that applies. The seed picks the places."""
    statement, hypotheses = lemma.statement, lemma.hypotheses
    for kind in KINDS:
        for changed, words in islice(mutations(statement, kind, Random(f"{seed} {lemma.name} {kind}")), per_kind):
            yield Change(kind, words, lemma.changed(changed, hypotheses))
    for dropped in Random(f"{seed} {lemma.name}").sample(hypotheses, min(per_kind, len(hypotheses))):
        others = [hypothesis for hypothesis in hypotheses if hypothesis is not dropped]
        yield Change("dropped hypothesis", f"{dropped} is not assumed", lemma.changed(statement, others), dropped)


def judge_mutants(lemma: Lemma, *, seed: int = 0, per_kind: int = 1) -> Mutants:
    return Mutants(tuple(judge_mutant(change, seed) for change in changes(lemma, seed=seed, per_kind=per_kind)))


def judge_mutant(change: Change, seed: int = 0) -> Mutant:
    lemma, proved = change.lemma, _goes_through(change.lemma)
    effort = replace(_EFFORT, digits=27, glance=0) if change.kind == "factor of 1 + 1e-20" else _EFFORT
    found = search(lemma.statement, lemma.hypotheses, effort=effort, seed=seed, breaking=change.dropped)
    return Mutant(change.kind, change.words, lemma, *_outcome(change, proved, found), found.witness, change.dropped)


def _outcome(change: Change, proved: bool, found: Findings) -> tuple[Outcome, str]:
    if found.witness:
        return "still_proved" if proved else "refuted", str(found.witness)
    if proved:
        return "equivalent", "It is true: the same proof goes through."
    if change.dropped is None:
        why = "The two matrices commute" if change.kind == "swapped matrices" else "The change has no effect"
        why += " wherever it was tried."
    elif found.admissible or found.doubt:
        why = "The statement survived each point that breaks this hypothesis."
    elif _goes_through(Lemma("implied", "", change.lemma.hypotheses, change.dropped, lambda proof: None)):
        return "equivalent", "It is true: the other hypotheses imply this one."
    else:
        return "equivalent", _IMPLIED
    return ("equivalent", f"{why} Not proved. {found}") if found.conclusive else ("unresolved", str(found))


def _goes_through(lemma: Lemma) -> bool:
    try:
        lemma.prove()
    except Exception:  # a script that takes its statement apart may fail in any way on another one
        return False
    return True
