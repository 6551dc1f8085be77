"""Verdicts: what the kernel and the search, which know nothing of each other, say of a claim together."""

import threading
import time
from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import dataclass, replace
from html import escape
from os import PathLike
from typing import Any, NamedTuple

from derive.kernel.sorts import IllSorted, check_sorts
from derive.kernel.terms import Term
from derive.lemma import Lemma, ProofError, Proved
from derive.proposers.definedness import MaybeUndefined, Stuck
from proofs_check.claim import Claim, FailedHint, Need, Verdict
from proofs_check.mutants import Mutant, Mutants, changes, judge_mutant
from proofs_check.search import QUICK, THOROUGH, Effort, Findings, Witness, search
from proofs_check.time_limit import DEFAULT_SECONDS, OutOfTime, run_within

FEWEST_POINTS = 3  # of agreement, for the verdict `numeric`
ONE_AT_A_TIME = threading.RLock()  # threads share the lemmas that are being proved, and Arb's precision
NO_POINT, IN_TIME = "values that provably meet the assumptions", "a proof within the time limit"
ONE_READING = "the indices at which an assumption is meant"

_PROOF_ENDS, _SEARCH_ENDS = 0.7, 0.95  # shares of the time limit
_LONGEST_GAP = 600  # characters
_CONTRADICTORY = "The hypotheses contradict each other: nothing satisfies them."
_UNMET = (
    "It follows from its hypotheses, but no point was found that provably meets them: they may contradict each other."
)


class Inconsistent(RuntimeError):
    """A claim has both a proof and a counterexample, so the kernel or the evaluator is at fault."""


class ProofGap(NamedTuple):
    """Where a proof stopped."""

    missing: str  # the fact that it still needs
    reached: str | None = None


def gap_in(error: ProofError, write: Callable[[Term], str] = str) -> ProofGap:
    cause, hint = error.__cause__ or error, ""
    if isinstance(cause, FailedHint):
        hint, cause = f", for the hint on line {cause.line}", cause.cause
    if isinstance(cause, MaybeUndefined):
        return ProofGap(
            _shortened(write(cause.missing)), f"the statement, provided that {write(cause.part)} is defined"
        )
    if isinstance(cause, Stuck):
        reached = None if cause.reached is None else _shortened(write(cause.reached))
        return ProofGap(_shortened(write(cause.missing)) + hint, reached)
    return ProofGap(_shortened(f"a step where the proof stopped{hint}: {cause}"))


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_GAP else f"{text[:_LONGEST_GAP]}…"


@dataclass(frozen=True)
class Needed:
    """A needed hypothesis, and a point at which the claim fails without it, if one was found."""

    need: Need
    witness: Witness | None

    def to_json(self) -> dict[str, Any]:
        witness = self.witness and self.witness.to_json()
        return {"hypothesis": str(self.need.hypothesis), "words": self.need.words, "witness": witness}


@dataclass(frozen=True)
class Judgement:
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
    gap: ProofGap | None = None
    suspect: Witness | None = None  # a point at which it seems to fail, with both estimates
    links: tuple["Judgement", ...] = ()  # of a chain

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
            "equation": claim.equation or None,
            "form": claim.form,
            "verdict": self.verdict,
            "expected": claim.expected,
            "as_expected": self.as_expected,
            "reason": self.reason,
            "rules": self.rules,
            "witness": self.witness and self.witness.to_json(),
            "erratum": claim.erratum and {"words": claim.erratum.words, "corrected": claim.erratum.corrected},
            "needs": [need.to_json() for need in self.needs],
            "missing": self.gap and self.gap.missing,
            "reached": self.gap and self.gap.reached,
            "suspect": self.suspect and self.suspect.to_json(),
            "links": [
                link.to_json() | {"statement": link.claim.write(link.claim.lemma.statement)} for link in self.links
            ],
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
) -> Judgement:
    """Run a claim's proof, and search for a counterexample, in `timeout` seconds. Each link of a chain, and each
    mutant, gets as long again.

    By default a proved claim is evaluated at a few points (`QUICK`), and any other at many (`THOROUGH`).
    """
    claim = Claim(claim.name, claim) if isinstance(claim, Lemma) else claim
    with ONE_AT_A_TIME:
        links = tuple(judge(link, effort=effort, seed=seed, timeout=timeout) for link in claim.links)
        try:
            result = _broken_chain(claim, links) or run_within(timeout, lambda: _judged(claim, effort, seed, timeout))
        except OutOfTime:
            result = Judgement(claim, "undecided", "The time limit was reached.", late=True, gap=ProofGap(IN_TIME))
        result = replace(result, links=links)
        return replace(result, mutants=Mutants(tuple(mutants_of(result, seed, timeout)))) if mutants else result


def _broken_chain(claim: Claim, links: tuple[Judgement, ...]) -> Judgement | None:
    """A chain has the verdict of its weakest link, unless all are proved."""
    for verdict in ("refuted", "undecided", "numeric"):
        for place, link in enumerate(links, 1):
            if link.verdict == verdict:
                reason = f"Link {place} of {len(links)} is {verdict}. {link.reason}"
                return replace(link, claim=claim, reason=reason, proved=None, late=any(one.late for one in links))
    return None


def mutants_of(result: Judgement, seed: int, timeout: float) -> Iterator[Mutant]:
    for change in changes(result.claim.lemma, seed=seed) if result.proved else ():
        yield judge_mutant(change, seed, result.claim.method, timeout)


def _judged(claim: Claim, effort: Effort | None, seed: int, seconds: float) -> Judgement:
    deadline = time.monotonic() + _SEARCH_ENDS * seconds
    lemma, proved, error, late, gap = claim.lemma, None, "", False, ProofGap(NO_POINT)
    try:
        proved = run_within(_PROOF_ENDS * seconds, lemma.prove)
    except ProofError as failure:
        gap = gap_in(failure, claim.write) if lemma.script else ProofGap("a proof")
        error = f" Missing: {gap.missing}" if claim.typed else f" The proof fails: {failure}" if lemma.script else ""
    except OutOfTime:
        lemma, late, gap = without_proof(lemma), True, ProofGap(IN_TIME)
    try:
        statement = lemma.statement
    except ProofError as failure:
        why = "it reached the time limit." if late else failure
        return Judgement(claim, "undecided", f"The derivation arrives at nothing: {why}", late=late, gap=gap)
    try:
        check_sorts([*lemma.hypotheses, statement])
    except IllSorted as fault:
        return Judgement(claim, "undecided", f"The statement is ill-formed: {fault}.", gap=ProofGap("a meaning"))
    effort = effort or (QUICK if proved else THOROUGH)
    found = search(statement, lemma.hypotheses, effort=effort, seed=seed, deadline=deadline)
    if proved and not found.admissible and not found.witness and effort is QUICK and not _contradict(lemma.hypotheses):
        found = search(statement, lemma.hypotheses, effort=replace(THOROUGH, points=2), seed=seed, deadline=deadline)
    if proved and found.witness:
        raise Inconsistent(f"{claim.id} is proved, and yet: {found.witness}")
    verdict, reason = _verdict(claim, proved, found, late)
    reason += error * (verdict != "refuted")
    if claim.typed and (misread := _misread(claim, verdict, deadline)):
        return misread
    needs = tuple(Needed(need, _witness_without(lemma, need, seed, deadline)) for need in claim.needs)
    result = Judgement(claim, verdict, reason, proved, found.witness, needs, found.points, found.digits)
    unsettled = verdict in ("numeric", "undecided")
    return replace(
        result, admissible=found.admissible, late=late, gap=gap if unsettled else None, suspect=found.suspect
    )


def _misread(claim: Claim, verdict: Verdict, deadline: float) -> Judgement | None:
    """A verdict must not rest on a reading of n[j] > 0 that the author can hardly have meant."""
    from proofs_check.readings import ambiguity, meant_to_hold, satisfiable  # the prover is slow to load

    typed = claim.typed
    assert typed is not None
    if verdict == "refuted" and (wider := typed.wider):
        found = search(wider.statement, wider.hypotheses, deadline=deadline)
        if found.admissible and not found.witness:
            return Judgement(claim, "undecided", ambiguity(typed.ambiguous, "not refuted"), gap=ProofGap(ONE_READING))
    assumed = meant_to_hold(typed) if verdict in ("proved", "numeric") else typed.hypotheses
    if assumed != typed.hypotheses and not satisfiable(assumed, deadline):
        reason = "Its assumptions were met only where they speak of no index: they may contradict each other."
        return Judgement(claim, "undecided", reason, gap=ProofGap(NO_POINT))
    return None


def without_proof(lemma: Lemma) -> Lemma:
    """A copy that can be read without running a script that may never end."""
    unproved = copy(lemma)
    unproved.script = None
    return unproved


def _verdict(claim: Claim, proved: Proved | None, found: Findings, late: bool) -> tuple[Verdict, str]:
    if found.witness:
        return "refuted", str(found.witness)
    if late:
        return "undecided", f"The proof reached the time limit. {found}"
    if not proved or found.nonsense:
        return verdict_without_proof(claim.lemma.statement, found)
    if not found.admissible:
        return "undecided", _CONTRADICTORY if _contradict(claim.lemma.hypotheses) else _UNMET
    if claim.defines:
        return "definition", f"A definition, proved to be well formed. {found}"
    return "proved", f"Proved wherever the hypotheses hold. {found}"


def verdict_without_proof(statement: Term, found: Findings) -> tuple[Verdict, str]:
    """The verdict on a statement that has neither a proof nor a counterexample."""
    if found.nonsense:
        return "undecided", f"The statement has no meaning: {found.nonsense}."
    if found.points >= (FEWEST_POINTS if statement.free else 1) and found.conclusive:
        return "numeric", f"Not proved. {found}"
    return "undecided", f"Neither proved nor refuted. {found}"


def _contradict(hypotheses: tuple[Term, ...]) -> bool:
    from derive.tactics.auto import contradictory  # seldom needed, and slow to load

    return contradictory(hypotheses)


def _witness_without(lemma: Lemma, need: Need, seed: int, deadline: float | None) -> Witness | None:
    others = [hypothesis for hypothesis in lemma.hypotheses if hypothesis is not need.hypothesis]
    return search(lemma.statement, others, seed=seed, deadline=deadline, breaking=need.hypothesis).witness


def assert_claim(claim: Claim | Lemma, *, mutants: bool = False, timeout: float = 10 * DEFAULT_SECONDS) -> Judgement:
    """Fail a test unless the claim gets the verdict expected of it (`proved`, for a lemma), after a thorough search."""
    __tracebackhide__ = True  # pytest then points at the caller
    result = judge(claim, effort=THOROUGH, mutants=mutants, timeout=timeout)
    faults = [f"No witness shows that this is needed: {n.need.hypothesis}." for n in result.needs if not n.witness]
    if result.mutants and result.mutants.still_proved:
        faults.append("A false mutant keeps its proof.")
    if faults or not result.as_expected:
        raise AssertionError(" ".join([f"Expected {result.claim.expected}. {result}", *faults]))
    return result


def assert_claims(path: str | PathLike[str], *, mutants: bool = False) -> list[Judgement]:
    """`assert_claim`, for each claim of a `.claims` file. A failure lists all that are not proved."""
    __tracebackhide__ = True
    from proofs_check.text_claims import claims_in  # the prover is slow to load

    results, failures = [], []
    for claim in claims_in(path):
        try:
            results.append(assert_claim(claim, mutants=mutants))
        except AssertionError as failure:
            failures.append(str(failure))
    if failures:
        raise AssertionError("\n".join(failures))
    return results
