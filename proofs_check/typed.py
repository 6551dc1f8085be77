"""The verdict on a typed statement: the search and the automatic prover, each within its share of the time."""

import time
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from derive.kernel.terms import Term
from derive.language import Integer
from derive.lemma import Lemma, ProofError
from derive.matching import heads
from derive.parsing import TypedIdentity, parse_identity
from derive.printing import Page
from derive.proof import Proof
from derive.tactics.auto import auto, with_values
from proofs_check.claim import Verdict
from proofs_check.echo import echo, ranges
from proofs_check.readings import ambiguity, meant_to_hold, satisfiable
from proofs_check.search import QUICK, SCAN, THOROUGH, Findings, Witness, search
from proofs_check.time_limit import OutOfTime, run_within
from proofs_check.verdicts import IN_TIME, NO_POINT, ONE_READING, ProofGap, gap_in, verdict_without_proof


@dataclass(frozen=True)
class Conclusion:
    verdict: Verdict
    reason: str
    witness: Witness | None = None
    rules: Sequence[str] = ()
    satisfiable: bool | None = True  # whether some values meet the assumptions; None if that is not known
    missing: str | None = None
    reached: str | None = None
    suspect: Witness | None = None


def reports(text: str, assumptions: Sequence[str], seconds: float) -> Iterator[dict[str, Any]]:
    """The echo, the evidence so far, then each better outcome, as plain data. Whoever stops this keeps the last."""
    deadline = time.monotonic() + seconds
    identity = parse_identity(text, assumptions)
    yield echo(identity)
    for found in outcomes(identity, deadline):
        if isinstance(found, Findings):
            yield {"evidence": str(found), "satisfiable": True}
        else:
            points = {"witness": found.witness, "suspect": found.suspect}
            yield vars(found) | {name: point and point.to_json() for name, point in points.items()}


def outcomes(identity: TypedIdentity, deadline: float) -> Iterator[Findings | Conclusion]:
    """The evidence, then the verdict. A refutation that k ≥ 0 or the like would mend is repeated with that advice."""
    outcome = yield from _judging(identity, deadline)
    if outcome.verdict == "refuted" and identity.wider:
        outcome = _on_both_readings(identity.ambiguous, outcome, _returned(_judging(identity.wider, deadline)))
    yield outcome
    for wanted in _remedies(identity.statement, outcome.witness.values if outcome.witness else {}):
        known = Proof(identity.hypotheses).scope
        more = tuple(condition for condition in wanted if not known.holds(condition))
        narrower = replace(identity, conditions=identity.conditions + more)
        if more and _returned(_judging(narrower, deadline, thorough=False)).verdict == "proved":
            missing = " and ".join(map(str, more))
            yield replace(outcome, reason=f"{outcome.reason} It is proved if also {missing}.", missing=missing)
            return


def _returned(judging: Generator[Findings, None, Conclusion]) -> Conclusion:
    try:
        while True:
            next(judging)
    except StopIteration as end:
        outcome: Conclusion = end.value
        return outcome


def _on_both_readings(ambiguous: Sequence[Term], narrow: Conclusion, wide: Conclusion) -> Conclusion:
    """A refutation stands only if it does not turn on whether x[t] > 0 speaks of one member or of all."""
    if wide.verdict == "refuted" or wide.satisfiable is False:
        return wide if wide.witness else narrow
    return Conclusion("undecided", ambiguity(ambiguous, wide.verdict), missing=ONE_READING)


def _remedies(statement: Term, witness: Mapping[str, str]) -> Iterator[list[Term]]:
    """Conditions on the variables of the limits, if the witness has one that is a fraction or not positive."""
    limits = sorted({x for r in ranges(statement) for x in r.free if not x.arity}, key=str)
    if any(not witness.get(k.data.name, "1").lstrip("0").isdigit() for k in limits):
        whole = [Integer(k) for k in limits]
        yield whole
        yield from (whole + [k >= least for k in limits] for least in (0, 1))


def _share(deadline: float, part: float) -> float:
    now = time.monotonic()
    return now + part * (deadline - now)


def _judging(identity: TypedIdentity, deadline: float, thorough: bool = True) -> Generator[Findings, None, Conclusion]:
    """Search briefly for a counterexample and an admissible point, then try to prove, then search thoroughly."""
    statement, hypotheses = identity.statement, identity.hypotheses
    found = search(statement, hypotheses, effort=QUICK, seed=1, deadline=_share(deadline, 0.2))
    assumed = meant_to_hold(identity)
    if (assumed != hypotheses or not found.admissible) and (unmet := _if_unmet(statement, assumed, deadline)):
        return unmet
    if witness := found.witness or _scanned(statement, hypotheses, _share(deadline, 0.1)):
        return Conclusion("refuted", str(witness), witness)
    yield found
    lemma = Lemma("identity", "A typed identity", hypotheses, statement, auto)
    try:
        proved = run_within(_share(deadline, 0.5) - time.monotonic(), lemma.prove)
    except ProofError as error:
        gap = gap_in(error, _writer(identity))
    except OutOfTime:
        gap = ProofGap(IN_TIME)
    else:
        if found.suspect is None and not found.nonsense:
            return Conclusion("proved", "For all values that meet the assumptions.", rules=sorted(proved.rules))
        return _proved_despite_doubt(lemma, sorted(proved.rules), deadline)
    indirect = _once_evaluated(statement, hypotheses, _share(deadline, 0.3)) if thorough else None
    if thorough and (found.points or not indirect):
        deeper = search(statement, hypotheses, effort=THOROUGH, deadline=deadline)
        found = deeper if deeper.witness or deeper.suspect or deeper.points >= found.points else found
    if witness := found.witness or indirect:
        return Conclusion("refuted", str(witness), witness)
    verdict, reason = verdict_without_proof(statement, found)
    if time.monotonic() >= deadline:
        verdict, reason = "undecided", f"The time limit was reached. {found}"
    return Conclusion(verdict, reason, missing=gap.missing, reached=gap.reached, suspect=found.suspect)


def _scanned(statement: Term, hypotheses: Sequence[Term], deadline: float) -> Witness | None:
    """More points for an inequality, since the prover can spend seconds on one that is false."""
    if heads(statement).isdisjoint({"lt", "le"}):
        return None
    return search(statement, hypotheses, effort=SCAN, deadline=deadline).witness


def _once_evaluated(statement: Term, hypotheses: tuple[Term, ...], deadline: float) -> Witness | None:
    """A point where the sides differ, once the prover has given values to what the search cannot evaluate."""
    try:
        simpler = run_within(deadline - time.monotonic(), lambda: with_values(statement, hypotheses))
    except OutOfTime:
        return None
    witness = None if simpler is statement else search(simpler, hypotheses, effort=SCAN, deadline=deadline).witness
    if witness is None or witness.left is None:
        return None
    return replace(witness, reason=f"by the values that are proved for its parts, {witness.reason}")


def _proved_despite_doubt(lemma: Lemma, rules: Sequence[str], deadline: float) -> Conclusion:
    found = search(lemma.statement, lemma.hypotheses, effort=THOROUGH, deadline=_share(deadline, 0.5))
    if found.witness or found.nonsense:
        reason = f"An internal error; please report it. The statement is proved, and yet: {found.nonsense or found}"
        return Conclusion("undecided", reason, missing="agreement between the kernel and the search")
    return Conclusion("proved", "For all values that meet the assumptions.", rules=rules)


def _if_unmet(statement: Term, assumed: tuple[Term, ...], deadline: float) -> Conclusion | None:
    """The verdict if no values are known to meet the assumptions, or None if some provably do."""
    if met := satisfiable(assumed, _share(deadline, 0.4)):
        return None
    if met is False:
        reason = "The assumptions contradict each other: nothing satisfies them."
        return Conclusion("undecided", reason, satisfiable=False, missing=NO_POINT)
    if witness := search(statement, assumed, deadline=deadline).witness:
        return Conclusion("refuted", str(witness), witness)
    reason = "No values were found that satisfy the assumptions: they may contradict each other."
    return Conclusion("undecided", reason, satisfiable=None, missing=NO_POINT)


def _writer(identity: TypedIdentity) -> Callable[[Term], str]:
    """A printer of terms that uses the names that were typed."""
    return lambda t: Page([identity.statement, t], unfold=False, names=[identity.names]).write(t)
