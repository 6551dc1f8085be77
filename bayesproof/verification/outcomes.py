"""Judging claims, and keeping of each verdict only plain data, which can leave a worker process."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from bayesproof.workers.forking import map_forked
from derive.lemma import ProofError
from proofs_check.claim import Claim, Verdict
from proofs_check.search import Witness
from proofs_check.verdicts import Inconsistent, Result, judge

_WORTH_SPREADING = 12  # claims


@dataclass(frozen=True, repr=False)
class Outcome:
    """The verdict on a claim. `needs` has a witness, or None, for each hypothesis that its paper leaves unstated."""

    id: str
    verdict: Verdict
    reason: str
    as_expected: bool
    witness: Witness | None
    needs: tuple[Witness | None, ...]
    untested: bool  # it is proved, but the search found no point that meets its hypotheses
    record: dict[str, Any]  # for --json

    @property
    def mutants(self) -> dict[str, Any] | None:
        return self.record.get("mutants")

    @property
    def explained(self) -> str:
        """The verdict, then its reason."""
        rest = self.reason.removeprefix(self.verdict.capitalize())
        return self.verdict + (f". {rest}" if rest == self.reason else rest)

    def __repr__(self) -> str:
        return f"{self.id}: {self.explained}"


@contextmanager
def rarely_collecting() -> Iterator[None]:
    """Proofs make many terms that live to the end, and the garbage collector would take a third of the time."""
    thresholds = gc.get_threshold()
    gc.set_threshold(1_000_000)
    try:
        yield
    finally:
        gc.freeze()  # with the next line, this makes them old, and so spares a collection now
        gc.unfreeze()
        gc.set_threshold(*thresholds)


def outcome_of(claim: Claim, mutants: bool = False, seed: int = 0) -> Outcome:
    try:
        result = judge(claim, mutants=mutants, seed=seed)
    except ProofError as error:
        result = Result(claim, "undecided", f"The derivation arrives at nothing: {error}")
    except Inconsistent as error:
        result = Result(claim, "undecided", f"Internal error; please report it. {error}")
    needs = tuple(need.witness for need in result.needs) or (None,) * len(claim.needs)
    untested = result.verdict in ("proved", "definition") and not result.admissible
    return Outcome(
        claim.id, result.verdict, result.reason, result.as_expected, result.witness, needs, untested, result.to_json()
    )


def outcomes_of(claims: Sequence[Claim], mutants: bool, seed: int, jobs: int | None) -> list[Outcome]:
    """An outcome for each claim, the same for any number of `jobs`."""
    if jobs is None and len(claims) < (2 if mutants else _WORTH_SPREADING):
        jobs = 1
    return map_forked(lambda claim: outcome_of(claim, mutants, seed), claims, "Verifying", jobs)
