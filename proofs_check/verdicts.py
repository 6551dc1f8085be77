"""Verdicts: what the kernel and the search, which know nothing of each other, say of a claim together."""

import threading
import time
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, replace
from html import escape
from typing import Any

from derive.kernel.sorts import IllSorted, check_sorts
from derive.kernel.terms import Term
from derive.lemma import Lemma, ProofError, Proved
from proofs_check.claim import Claim, Need, Verdict
from proofs_check.mutants import Mutant, Mutants, changes, judge_mutant
from proofs_check.search import QUICK, THOROUGH, Effort, Findings, Witness, search
from proofs_check.time_limit import DEFAULT_SECONDS, OutOfTime, run_within

FEWEST_POINTS = 3  # of agreement, for the verdict `numeric`
ONE_AT_A_TIME = threading.RLock()  # threads share the lemmas that are being proved, and Arb's precision

_PROOF_ENDS, _SEARCH_ENDS = 0.7, 0.95  # shares of the time limit
_CONTRADICTORY = "The hypotheses contradict each other: nothing satisfies them."
_UNMET = (
    "It follows from its hypotheses, but no point was found that provably meets them: they may contradict each other."
)


class Inconsistent(RuntimeError):
    """A claim has both a proof and a counterexample, so the kernel or the evaluator is at fault."""


@dataclass(frozen=True)
class Needed:
    """A needed hypothesis, and a point at which the claim fails without it, if one was found."""

    need: Need
    witness: Witness | None

    def to_json(self) -> dict[str, Any]:
        witness = self.witness and self.witness.to_json()
        return {"hypothesis": str(self.need.hypothesis), "words": self.need.words, "witness": witness}


@dataclass(frozen=True)
class Result:
    """The verdict on a claim, with its evidence."""

    claim: Claim
    verdict: Verdict
    reason: str
    proved: Proved | None = None
    witness: Witness | None = None
    needs: tuple[Needed, ...] = ()
    points: int = 0  # admissible points at which the sides agree
    digits: int | None = None  # the fewest digits of agreement among them; None if all agree exactly
    mutants: Mutants | None = None
    admissible: int = 0  # points found that provably meet the hypotheses
    late: bool = False  # its proof was stopped at the time limit

    @property
    def rules(self) -> list[str]:
        return sorted(self.proved.rules) if self.proved else []

    @property
    def as_expected(self) -> bool:
        """The verdict is the expected one, each need has its witness, and no false mutant keeps its proof."""
        sound = self.mutants is None or not self.mutants.still_proved
        return self.verdict == self.claim.expected and all(need.witness for need in self.needs) and sound

    def to_json(self) -> dict[str, Any]:
        claim = self.claim
        return {
            "id": claim.id,
            "title": claim.lemma.title,
            "displays": list(claim.displays),
            "form": claim.form,
            "verdict": self.verdict,
            "expected": claim.expected,
            "as_expected": self.as_expected,
            "reason": self.reason,
            "rules": self.rules,
            "witness": self.witness and self.witness.to_json(),
            "erratum": claim.erratum and {"words": claim.erratum.words, "corrected": claim.erratum.corrected},
            "needs": [need.to_json() for need in self.needs],
            "points": self.points,
            "digits": self.digits,
        } | ({} if self.mutants is None else {"mutants": self.mutants.to_json()})

    def __repr__(self) -> str:
        return f"{self.claim.id}: {self.verdict}. {self.reason}"

    def _repr_html_(self) -> str:
        return f"<p><code>{escape(self.claim.id)}</code>: <b>{self.verdict}</b>. {escape(self.reason)}</p>"


def judge(
    claim: Claim | Lemma,
    *,
    effort: Effort | None = None,
    mutants: bool = False,
    seed: int = 0,
    timeout: float = DEFAULT_SECONDS,
) -> Result:
    """Run a claim's proof, and search for a counterexample, in `timeout` seconds. Each mutant gets as long again.

    By default a proved claim is evaluated at a few points (`QUICK`), and any other at many (`THOROUGH`).
    """
    claim = Claim(claim.name, claim) if isinstance(claim, Lemma) else claim
    with ONE_AT_A_TIME:
        try:
            result = run_within(timeout, lambda: _judged(claim, effort, seed, timeout))
        except OutOfTime:
            result = Result(claim, "undecided", "The time limit was reached.", late=True)
        return replace(result, mutants=Mutants(tuple(mutants_of(result, seed, timeout)))) if mutants else result


def mutants_of(result: Result, seed: int, timeout: float) -> Iterator[Mutant]:
    for change in changes(result.claim.lemma, seed=seed) if result.proved else ():
        yield judge_mutant(change, seed, result.claim.method, timeout)


def _judged(claim: Claim, effort: Effort | None, seed: int, seconds: float) -> Result:
    deadline = time.monotonic() + _SEARCH_ENDS * seconds
    lemma, proved, error, late = claim.lemma, None, "", False
    try:
        proved = run_within(_PROOF_ENDS * seconds, lemma.prove)
    except ProofError as failure:
        error = f" The proof fails: {failure}" if lemma.script else ""
    except OutOfTime:
        lemma, late = without_proof(lemma), True
    try:
        statement = lemma.statement
    except ProofError as failure:
        why = "it reached the time limit." if late else failure
        return Result(claim, "undecided", f"The derivation arrives at nothing: {why}", late=late)
    try:
        check_sorts([*lemma.hypotheses, statement])
    except IllSorted as fault:
        return Result(claim, "undecided", f"The statement is ill-formed: {fault}.")
    effort = effort or (QUICK if proved else THOROUGH)
    found = search(statement, lemma.hypotheses, effort=effort, seed=seed, deadline=deadline)
    if proved and not found.admissible and not found.witness and effort is QUICK and not _contradict(lemma.hypotheses):
        found = search(statement, lemma.hypotheses, effort=replace(THOROUGH, points=2), seed=seed, deadline=deadline)
    if proved and found.witness:
        raise Inconsistent(f"{claim.id} is proved, and yet: {found.witness}")
    verdict, reason = _verdict(claim, proved, found, late)
    reason += error * (verdict != "refuted")
    needs = tuple(Needed(need, _witness_without(lemma, need, seed, deadline)) for need in claim.needs)
    return Result(
        claim, verdict, reason, proved, found.witness, needs, found.points, found.digits, None, found.admissible, late
    )


def without_proof(lemma: Lemma) -> Lemma:
    """A copy that can be read without running a script that may never end."""
    unproved = copy(lemma)
    unproved.script = None
    return unproved


def _verdict(claim: Claim, proved: Proved | None, found: Findings, late: bool) -> tuple[Verdict, str]:
    if found.witness:
        return "refuted", str(found.witness)
    if found.nonsense:
        return "undecided", f"The statement has no meaning: {found.nonsense}."
    if late:
        return "undecided", f"The proof reached the time limit. {found}"
    if proved and not found.admissible:
        return "undecided", _CONTRADICTORY if _contradict(claim.lemma.hypotheses) else _UNMET
    if proved and claim.defines:
        return "definition", f"A definition, proved to be well formed. {found}"
    if proved:
        return "proved", f"Proved wherever the hypotheses hold. {found}"
    if found.points >= (FEWEST_POINTS if claim.lemma.statement.free else 1) and found.conclusive:
        return "numeric", f"Not proved. {found}"
    return "undecided", f"Neither proved nor refuted. {found}"


def _contradict(hypotheses: tuple[Term, ...]) -> bool:
    from derive.tactics.auto import contradictory  # seldom needed, and slow to load

    return contradictory(hypotheses)


def _witness_without(lemma: Lemma, need: Need, seed: int, deadline: float | None) -> Witness | None:
    others = [hypothesis for hypothesis in lemma.hypotheses if hypothesis is not need.hypothesis]
    return search(lemma.statement, others, seed=seed, deadline=deadline, breaking=need.hypothesis).witness


def assert_claim(claim: Claim | Lemma, *, mutants: bool = False, timeout: float = 10 * DEFAULT_SECONDS) -> Result:
    """Fail a test unless the claim gets the verdict expected of it (`proved`, for a lemma), after a thorough search."""
    __tracebackhide__ = True  # pytest then points at the caller
    result = judge(claim, effort=THOROUGH, mutants=mutants, timeout=timeout)
    faults = [f"No witness shows that this is needed: {n.need.hypothesis}." for n in result.needs if not n.witness]
    if result.mutants and result.mutants.still_proved:
        faults.append("A false mutant keeps its proof.")
    if faults or not result.as_expected:
        raise AssertionError(" ".join([f"Expected {result.claim.expected}. {result}", *faults]))
    return result
