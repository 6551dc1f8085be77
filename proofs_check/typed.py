"""The verdict on a typed identity: the automatic prover and the search, and what the reader must be told."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from derive.kernel.terms import Term, subterms
from derive.language import Integer, true
from derive.lemma import Lemma
from derive.parsing import TypedIdentity, parse_identity
from derive.printing import LATEX, Page
from derive.proposers.facts import Facts
from derive.tactics.auto import auto, contradictory
from proofs_check.claim import Verdict
from proofs_check.search import QUICK, THOROUGH, Effort, Witness, search
from proofs_check.verdicts import Inconsistent, judge


@dataclass(frozen=True)
class Outcome:
    verdict: Verdict
    reason: str
    witness: Witness | None = None
    rules: Sequence[str] = ()
    satisfiable: bool | None = None  # whether some values meet the assumptions; None if that is not known


def reports(text: str, assumptions: Sequence[str], seconds: float) -> Iterator[dict[str, Any]]:
    """The echo, then each better outcome, as plain data. Whoever stops this early keeps the last."""
    deadline = time.monotonic() + seconds
    identity = parse_identity(text, assumptions)
    yield echo(identity)
    for outcome in outcomes(identity, deadline):
        yield asdict(outcome) | {"witness": outcome.witness and outcome.witness.to_json()}


def outcomes(identity: TypedIdentity, deadline: float) -> Iterator[Outcome]:
    """The verdict; then, if it is refuted only for want of k ≥ 0 or the like, the same with that advice."""
    outcome = _outcome(identity, deadline)
    if outcome.verdict == "refuted" and identity.wider:
        outcome = _on_both_readings(identity.ambiguous, outcome, _outcome(identity.wider, deadline))
    yield outcome
    facts = Facts().assume(*identity.hypotheses)
    for wanted in _remedies(identity.statement, outcome.witness.values if outcome.witness else {}):
        more = tuple(condition for condition in wanted if not facts.holds(condition))
        narrower = replace(identity, conditions=identity.conditions + more)
        if more and _outcome(narrower, deadline, QUICK).verdict == "proved":
            yield replace(outcome, reason=f"{outcome.reason} It is proved if also {' and '.join(map(str, more))}.")
            return


def _on_both_readings(ambiguous: Sequence[Term], narrow: Outcome, wide: Outcome) -> Outcome:
    """A refutation stands only if it does not turn on whether x[t] > 0 speaks of one member or of all."""
    if wide.verdict == "refuted" or wide.satisfiable is False:
        return wide if wide.witness else narrow
    reason = (
        f"It is not clear whether {' and '.join(map(str, ambiguous))} is meant at the identity's own index or at every"
        f" index. On the first reading it fails; on the second it is {wide.verdict}. For every index, write the"
        " assumption with a subscript that is not a variable of the identity, or with ForAll."
    )
    return Outcome("undecided", reason, satisfiable=True)


def _remedies(statement: Term, witness: Mapping[str, str]) -> Iterator[list[Term]]:
    """Conditions on the variables of the limits, if the witness has one that is a fraction or not positive."""
    limits = sorted({x for r in _ranges(statement) for x in r.free if not x.arity}, key=str)
    if any(not witness.get(k.data.name, "1").lstrip("0").isdigit() for k in limits):
        whole = [Integer(k) for k in limits]
        yield whole
        yield from (whole + [k >= least for k in limits] for least in (0, 1))


def _share(deadline: float, part: float) -> float:
    now = time.monotonic()
    return now + part * (deadline - now)


def _outcome(identity: TypedIdentity, deadline: float, effort: Effort | None = None) -> Outcome:
    statement, hypotheses = identity.statement, identity.hypotheses
    assumed = hypotheses + identity.at_one_index + _some_terms(hypotheses)
    if contradictory(assumed):
        return Outcome("undecided", "The assumptions contradict each other: nothing satisfies them.", satisfiable=False)
    if not any(search(true, assumed, effort=e, deadline=_share(deadline, 0.3)).admissible for e in (QUICK, THOROUGH)):
        if witness := search(statement, assumed, deadline=deadline).witness:
            return Outcome("refuted", str(witness), witness, satisfiable=True)
        return Outcome(
            "undecided", "No values were found that satisfy the assumptions: they may contradict each other."
        )

    glance = search(statement, hypotheses, effort=QUICK, seed=1, deadline=_share(deadline, 0.2))
    if glance.witness:
        return Outcome("refuted", str(glance.witness), glance.witness, satisfiable=True)
    proof_deadline = _share(deadline, 0.4)
    lemma = Lemma("identity", "A typed identity", hypotheses, statement, lambda p: auto(p, deadline=proof_deadline))
    try:
        result = judge(lemma, effort=effort, timeout=deadline - time.monotonic())
    except Inconsistent as fault:
        return Outcome("undecided", f"An internal error; please report it. The {fault}", satisfiable=True)
    if result.verdict == "proved":
        return Outcome("proved", "For all values that meet the assumptions.", None, result.rules, True)
    if result.verdict != "refuted" and time.monotonic() >= deadline:
        return Outcome("undecided", "The time limit was reached.", satisfiable=True)
    reason = result.reason.partition(" The proof fails:")[0]
    return Outcome(result.verdict, reason, result.witness, satisfiable=True)


def _some_terms(hypotheses: tuple[Term, ...]) -> tuple[Term, ...]:
    """That the ranges of the assumptions on n[j] are not empty, unless the others say so: empty sums meet anything."""
    ranges = dict.fromkeys(h.args[0] for h in hypotheses if h.op == "forall")
    inhabited = tuple(r.args[0] <= r.args[1] for r in ranges)
    return () if contradictory(tuple(h for h in hypotheses if h.op != "forall") + inhabited) else inhabited


def _ranges(t: Term) -> list[Term]:
    return [part for part in subterms(t) if part.op == "range"]


def echo(identity: TypedIdentity) -> dict[str, Any]:
    """What was read, in words that leave nothing implied."""
    statement, hypotheses = identity.statement, identity.hypotheses
    page, facts = Page([statement, *hypotheses], unfold=False), Facts().assume(*hypotheses)
    variables = sorted(statement.free.union(*(h.free for h in hypotheses)), key=lambda x: (x.data.name, x.arity))
    names = [x.data.name for x in variables]
    real = [x for x in variables if x.arity or not facts.holds(Integer(x))]
    notes = [
        f"{x.data.name} is in the assumptions, but not in the identity." for x in variables if x not in statement.free
    ]
    notes += [
        f"{name} and {name}[j] are different variables." for name in dict.fromkeys(names) if names.count(name) > 1
    ]
    notes += [
        f"{x.data.name} is a variable; Euler's number is exp(1)." for x in real if x.data[:2] in (("e", 0), ("E", 0))
    ]
    notes += [f"{name} is a variable; the number π is pi." for name in dict.fromkeys(names) if name in ("Pi", "PI")]
    notes += [f"{c} is taken at the identity's own index, not at every index." for c in identity.ambiguous]
    if any(r.loose or not facts.holds(r.args[0] <= r.args[1]) for r in _ranges(statement)):
        notes.append("If its upper limit is below its lower one, a sum is 0 and a product is 1.")
    return {
        "statement": page.write(statement),
        "latex": Page([statement], LATEX, unfold=False).write(statement),
        "variables": [page.write(x) + f"[{', '.join('·' * x.arity)}]" * bool(x.arity) for x in real],
        "integers": [page.write(h) for h in identity.integers],
        "assumptions": [page.write(h) for h in identity.conditions],
        "notes": notes,
    }
