"""Mutants: small mechanical changes to a proved statement, which show that the checker can fail."""

from dataclasses import dataclass
from typing import Any, Literal

from derive.lemma import Lemma
from proofs_check.search import Witness


@dataclass(frozen=True)
class Mutant:
    kind: str
    change: str  # in words
    lemma: Lemma
    outcome: Literal["refuted", "equivalent", "still_proved", "unresolved"]
    reason: str
    witness: Witness | None = None


@dataclass(frozen=True)
class Mutants:
    """The mutants of one claim. `still_proved` counts the false ones that keep their proof, and must be 0."""

    each: tuple[Mutant, ...]
    total = refuted = equivalent = still_proved = unresolved = 0

    def to_json(self) -> dict[str, Any]:
        raise NotImplementedError


def judge_mutants(lemma: Lemma, *, seed: int = 0) -> Mutants:
    raise NotImplementedError
