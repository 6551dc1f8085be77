"""Mutants: small mechanical changes to a proved statement, which show that the checker can fail.

The kernel and the search each get the mutant alone, so no numeric check helps the kernel to refuse it. A mutant is
`refuted` by a witness, `equivalent` by a proof, and else `unresolved`.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from random import Random
from typing import Any, Literal, NamedTuple, TypeAlias, TypeVar, get_args

from derive.kernel.terms import Term
from derive.lemma import Lemma
from proofs_check.claim import Method
from proofs_check.mutations import KINDS, Mutation, mutations
from proofs_check.search import THOROUGH, Witness, search
from proofs_check.time_limit import DEFAULT_SECONDS, OutOfTime, run_within

T = TypeVar("T")
Outcome: TypeAlias = Literal["refuted", "equivalent", "still_proved", "unresolved"]
_NEVER_BROKEN = "No point was found that breaks this hypothesis and meets the others."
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
    """A mutant that has not yet been judged."""

    kind: str
    words: str
    lemma: Lemma
    original: Lemma
    mutation: Mutation | None = None
    dropped: Term | None = None


def changes(lemma: Lemma, *, seed: int = 0, per_kind: int = 1) -> Iterator[Change]:
    """Mutants of each kind that applies. The seed picks the places."""
    statement, hypotheses = lemma.statement, lemma.hypotheses
    for kind in KINDS:
        for mutation in islice(mutations(statement, kind, Random(f"{seed} {lemma.name} {kind}")), per_kind):
            yield Change(kind, mutation.words, lemma.changed(mutation.statement, hypotheses), lemma, mutation)
    for dropped in Random(f"{seed} {lemma.name}").sample(hypotheses, min(per_kind, len(hypotheses))):
        weaker = lemma.changed(statement, [hypothesis for hypothesis in hypotheses if hypothesis is not dropped])
        yield Change("dropped hypothesis", f"{dropped} is not assumed", weaker, lemma, dropped=dropped)


def judge_mutants(lemma: Lemma, *, seed: int = 0, per_kind: int = 1) -> Mutants:
    return Mutants(tuple(judge_mutant(change, seed) for change in changes(lemma, seed=seed, per_kind=per_kind)))


def judge_mutant(
    change: Change, seed: int = 0, method: Method | None = None, seconds: float = DEFAULT_SECONDS
) -> Mutant:
    """`method` is a claim's own way to prove that a changed part equals the original."""
    try:
        outcome, reason, witness = run_within(seconds, lambda: _judged(change, seed, method, seconds))
    except OutOfTime:
        outcome, reason, witness = "unresolved", "The time limit was reached.", None
    return Mutant(change.kind, change.words, change.lemma, outcome, reason, witness, change.dropped)


def _judged(change: Change, seed: int, method: Method | None, seconds: float) -> tuple[Outcome, str, Witness | None]:
    lemma = change.lemma
    proved = _in_time(seconds / 3, lambda: _goes_through(lemma))
    effort = replace(_EFFORT, digits=27, glance=0) if change.kind == "factor of 1 + 1e-20" else _EFFORT
    found = search(lemma.statement, lemma.hypotheses, effort=effort, seed=seed, breaking=change.dropped)
    if not found.witness:
        if why := "the same proof goes through" if proved else _in_time(seconds / 3, lambda: why_true(change, method)):
            return "equivalent", f"It is true: {why}.", None
        found = search(lemma.statement, lemma.hypotheses, effort=THOROUGH, seed=seed, breaking=change.dropped)
    if found.witness:
        return "still_proved" if proved else "refuted", str(found.witness), found.witness
    untested = change.dropped is not None and not found.admissible and not found.doubt
    return "unresolved", f"Not proved. {_NEVER_BROKEN if untested else found}", None


def _in_time(seconds: float, attempt: Callable[[], T]) -> T | None:
    with suppress(OutOfTime):
        return run_within(seconds, attempt)
    return None


def why_true(change: Change, method: Method | None) -> str:
    """Empty unless the kernel proves that the mutant is true."""
    from proofs_check import equivalence  # the prover is slow to load

    if change.mutation:
        attempts = equivalence.for_changed(change.lemma, change.original, change.mutation, method)
    else:
        assert change.dropped is not None
        attempts = equivalence.for_dropped(change.lemma, change.dropped)
    return next((why for lemma, why in attempts if _goes_through(lemma)), "")


def _goes_through(lemma: Lemma) -> bool:
    try:
        lemma.prove()
    except Exception:  # a script that takes its statement apart may fail in any way on another one
        return False
    return True
