"""Judging claims, and keeping of each verdict only plain data, which can leave a worker process."""

import gc
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from bayesproof.workers.forking import Reached, map_in_stages
from bayesproof.workers.garbage import deferred_collection
from proofs_check.claim import Claim, Verdict
from proofs_check.mutants import Mutants
from proofs_check.search import Witness
from proofs_check.time_limit import DEFAULT_SECONDS
from proofs_check.verdicts import ONE_AT_A_TIME, Inconsistent, Judgement, judge, mutants_of, without_proof

_WORTH_SPREADING = 12  # claims
_GRACE_SECONDS = 2.0  # past the time limit, before a worker that has not stopped by itself is killed
_SYMPY_SHARE = _REPAIR_SHARE = 1 / 3  # of the time limit
_INTERNAL = "Internal error; please report it."


@dataclass(frozen=True)
class Checks:
    """What is done to each claim."""

    mutants: bool = False
    sympy: bool = False
    seed: int = 0
    timeout: float = DEFAULT_SECONDS


@dataclass(frozen=True, repr=False)
class Outcome:
    """The verdict on a claim. `needs` has a witness, or None, for each hypothesis that the claim says is needed."""

    id: str
    verdict: Verdict
    reason: str
    as_expected: bool
    witness: Witness | None
    needs: tuple[Witness | None, ...]
    late: bool  # its proof was stopped, and so must not be run again
    record: dict[str, Any]  # for --json

    @property
    def mutants(self) -> dict[str, Any] | None:
        return self.record.get("mutants")

    @property
    def sympy(self) -> str | None:
        """What SymPy made of it, if it was asked: `exact`, `undecided` or `refuted`."""
        return self.record.get("sympy")

    @property
    def links(self) -> list[dict[str, Any]]:
        """For a chain: the `statement`, `verdict` and `reason` of each link."""
        return list(self.record["links"])

    @property
    def repair(self) -> dict[str, str] | None:
        """A small `change` after which a refuted claim is proved, and the `statement` that it gives."""
        return self.record.get("repair")

    @property
    def explained(self) -> str:
        """The verdict, then its reason."""
        rest = self.reason.removeprefix(self.verdict.capitalize())
        advice = (
            f" {'That link' if self.links else 'It'} is proved if {self.repair['change']}: {self.repair['statement']}"
            if self.repair
            else ""
        )
        return self.verdict + (f". {rest}" if rest == self.reason else rest) + advice

    def __repr__(self) -> str:
        return f"{self.id}: {self.explained}"


@contextmanager
def proving() -> Iterator[None]:
    """One thread at a time, while the garbage collector rests."""
    with ONE_AT_A_TIME, deferred_collection():
        yield


def outcomes_of(claims: Sequence[Claim], checks: Checks, jobs: int | None, *, ours: bool) -> list[Outcome]:
    """An outcome for each claim, the same for any number of `jobs`. Unless they are `ours`, they run in a worker."""
    if jobs is None and len(claims) < (2 if checks.mutants or checks.sympy else _WORTH_SPREADING):
        jobs = 1
    if checks.sympy:
        import proofs_check.by_sympy  # noqa: F401  # once, and not within each worker's first time limit
    seconds = math.inf if ours else checks.timeout * (1 + max(len(claim.links) for claim in claims)) + _GRACE_SECONDS
    reached = map_in_stages(lambda claim: _stages(claim, checks), claims, "Verifying", jobs, seconds)
    return [_final(claim, one, checks) for claim, one in zip(claims, reached, strict=True)]


def readable(claim: Claim, outcome: Outcome) -> Claim:
    """The claim, in a form that can be printed in a bounded time."""
    return replace(claim, lemma=without_proof(claim.lemma)) if outcome.late else claim


def _stages(claim: Claim, checks: Checks) -> Iterator[Outcome]:
    """Outcomes that are ever more complete. Each comes within the time limit of the one before."""
    try:
        result = judge(claim, seed=checks.seed, timeout=checks.timeout)
    except Inconsistent as error:
        result = Judgement(claim, "undecided", f"{_INTERNAL} {error}")
    more = _unasked(checks, "The time limit was reached.")
    yield _outcome(result, more)
    if result.witness and not claim.erratum:
        more["repair"] = _repair(result, _REPAIR_SHARE * checks.timeout)
        yield _outcome(result, more)
    if checks.sympy and not result.late:
        from proofs_check.by_sympy import second_opinion

        opinion = second_opinion(claim.lemma, _SYMPY_SHARE * checks.timeout, checks.seed)
        more |= {"sympy": opinion.verdict, "sympy_reason": opinion.reason}
        if result.proved and opinion.verdict == "refuted":
            reason = f"{_INTERNAL} The kernel proves it, and SymPy disagrees: {opinion.reason}"
            result = Judgement(claim, "undecided", reason)
        yield _outcome(result, more)
    if checks.mutants:
        each = []
        for mutant in mutants_of(result, checks.seed, checks.timeout):
            each.append(mutant)
            yield _outcome(result, more)
        gc.collect(0)  # failed proofs and searches leave much garbage
        yield _outcome(replace(result, mutants=Mutants(tuple(each))), more)


def _repair(result: Judgement, seconds: float) -> dict[str, str] | None:
    """For a chain, that of its first refuted link."""
    from proofs_check.repairs import repair  # the prover is slow to load

    refuted = next((link for link in result.links if link.witness), result)
    assert refuted.witness is not None
    lemma = without_proof(refuted.claim.lemma) if refuted.late else refuted.claim.lemma
    found = repair(lemma, refuted.witness, seconds)
    return found and {"change": found.words, "statement": refuted.claim.write(found.statement)}


def _final(claim: Claim, reached: Reached[Outcome], checks: Checks) -> Outcome:
    outcome = reached.latest
    if outcome is None:
        return _outcome(Judgement(claim, "undecided", reached.stopped, late=True), _unasked(checks, reached.stopped))
    if checks.mutants and outcome.mutants is None:
        changes = {"as_expected": False, "reason": f"{outcome.reason} Its mutants were not judged. {reached.stopped}"}
        return replace(outcome, **changes, record=outcome.record | changes)  # type: ignore[arg-type]
    return outcome


def _unasked(checks: Checks, reason: str) -> dict[str, Any]:
    return {"sympy": "undecided", "sympy_reason": reason} if checks.sympy else {}


def _outcome(result: Judgement, more: dict[str, Any]) -> Outcome:
    claim, record = result.claim, result.to_json() | {"repair": None} | more
    needs = tuple(need.witness for need in result.needs) or (None,) * len(claim.needs)
    return Outcome(
        claim.id, result.verdict, result.reason, result.as_expected, result.witness, needs, result.late, record
    )
