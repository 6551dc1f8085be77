"""Verdicts on many claims, as a table."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bayesproof.arguments import texts
from bayesproof.display import Displayed, Table
from bayesproof.saving import replacing
from bayesproof.terminal import Status
from bayesproof.verification import wording
from bayesproof.verification.finding import Claims, cited_by, load, running_users_code, select, unknown
from bayesproof.verification.outcomes import Checks, Outcome, outcomes_of, proving, readable
from bayesproof.verification.wording import wrapped
from bayesproof.workers import checked_seconds
from proofs_check.claim import Claim
from proofs_check.time_limit import DEFAULT_SECONDS


@proving()
def verify(
    *ids: str | Iterable[str],
    mutants: bool = False,
    sympy: bool = False,
    claims: Claims = None,
    html: str | Path | None = None,
    proofs: str | Path | None = None,
    seed: int = 0,
    jobs: int | None = None,
    timeout: float = DEFAULT_SECONDS,
) -> "Verification":
    """Prove each claim afresh, and search for a counterexample to it.

    `ids` are claim ids, their beginnings, or displays such as "B.3"; without any, every claim is verified. `claims` is
    a claims file or a list of claims and lemmas, in place of the two papers. With `mutants`, each statement is also
    changed in small ways, to see its proof fail. With `sympy`, SymPy too decides each claim, at small sizes. `html`
    names a file for the report, and `proofs` one for the proofs, which `replay` checks again. `seed` picks the points
    of the search, and `jobs` counts processes. A claim is `undecided` after `timeout` seconds.
    """
    checks = Checks(mutants, sympy, seed, checked_seconds(timeout))
    chosen = select(load(claims, checks.timeout), texts("an id", *ids))
    with running_users_code(claims):
        if (html or proofs) and claims is None:  # this process needs every proof, so the workers may inherit them
            cited_by(claim.lemma for claim in chosen)
        outcomes = outcomes_of(chosen, checks, jobs, ours=claims is None)
        result = Verification(tuple(map(readable, chosen, outcomes)), {outcome.id: outcome for outcome in outcomes})
        if html:
            result.save_html(html, jobs=jobs)
        if proofs and result.proved:
            result.save_proofs(proofs)
    return result


@dataclass(frozen=True, repr=False)
class Verification(Displayed):
    """Claims and their outcomes. `verification["minsun.eq24"]` is one outcome, and iteration gives all."""

    claims: tuple[Claim, ...]
    outcomes: dict[str, Outcome]

    def __getitem__(self, claim_id: str) -> Outcome:
        if claim_id not in self.outcomes:
            raise unknown(claim_id, self.outcomes)
        return self.outcomes[claim_id]

    def __iter__(self) -> Iterator[Outcome]:
        return iter(self.outcomes.values())

    @property
    def as_expected(self) -> bool:
        return all(outcome.as_expected for outcome in self)

    def __bool__(self) -> bool:
        """So that `assert verify(...)` can fail."""
        return self.as_expected

    @property
    def status(self) -> Status:
        """1 if something is shown to be other than expected, and 3 if something is merely not shown."""
        unexpected = [outcome for outcome in self if not outcome.as_expected]
        for outcome in unexpected:
            contrary = {outcome.verdict, outcome.record["expected"]} == {"proved", "refuted"}
            if contrary or outcome.verdict == "refuted" or (outcome.mutants and outcome.mutants["still_proved"]):
                return Status.REFUTED
        return Status.UNDECIDED if unexpected else Status.DONE

    def to_dict(self) -> dict[str, Any]:
        totals = wording.mutant_totals(list(self))
        summary = {"as_expected": self.as_expected} | ({"mutants": totals} if totals else {})
        return summary | {"claims": [outcome.record for outcome in self]}

    @proving()
    def save_html(self, path: str | Path, *, jobs: int | None = None) -> None:
        """Write the report: one file that works offline."""
        from bayesproof.verification.report import report

        with replacing(path) as draft:
            draft.write_text(report(self.claims, self.outcomes, jobs), encoding="utf-8")

    @property
    def proved(self) -> list[Claim]:
        return [claim for claim in self.claims if self[claim.id].verdict in ("proved", "definition")]

    @proving()
    def save_proofs(self, path: str | Path) -> None:
        """Write the proof of each proved claim to one file, which `replay` checks with the kernel alone."""
        from derive.stored.format import StoredClaim
        from derive.stored.writing import packed

        if not self.proved:
            raise ValueError(f"cannot write {path}: no claim is proved")
        stored = (
            StoredClaim(
                c.id, c.lemma.title, c.lemma.hypotheses, c.lemma.statement, c.lemma.prove().evidence, bool(c.defines)
            )
            for c in self.proved
        )
        with replacing(path) as draft:
            draft.write_bytes(packed(stored))

    def blocks(self) -> Iterator[str | Table]:
        for paper, claims in wording.by_paper(self.claims).items():
            heading = ", ".join(filter(None, paper))
            displayed = [claim for claim in claims if claim.displays]
            displayed.sort(key=lambda claim: wording.display_order(claim.displays[0]))
            if displayed:
                yield self._table(heading, displayed)
            if others := [claim for claim in claims if not claim.displays]:
                yield self._table(
                    f"{paper.authors}: theorems, and identities in the text" if displayed else heading, others
                )
        sections = {
            "Errata": self._errata(),
            "Assumptions that are needed; `bayesproof show ID` gives a witness for each": self._needs(),
            "Mutants that no witness refutes": self._survivors(),
            "Not as expected": self._faults(),
        }
        for heading, section in sections.items():
            if paragraphs := list(section):
                yield "\n".join([heading, *paragraphs])
        yield "\n".join(wording.summary(self.claims, list(self)))

    def _table(self, heading: str, claims: Sequence[Claim]) -> Table:
        columns = {
            "display": [" ".join(claim.displays) for claim in claims],
            "eq.": [wording.equation(claim) for claim in claims],
            "verdict": [self._verdict(claim) for claim in claims],
            "SymPy": [self[claim.id].sympy or "" for claim in claims],
            "mutants refuted": [self._mutants(claim) for claim in claims],
            "id": [claim.id for claim in claims],
            "claim": [claim.lemma.title for claim in claims],
        }
        columns = {name: cells for name, cells in columns.items() if any(cells)}
        return Table(heading, list(columns), list(zip(*columns.values(), strict=True)), len(columns))

    def _verdict(self, claim: Claim) -> str:
        outcome = self[claim.id]
        if not outcome.as_expected:
            return f"{outcome.verdict} (!)"
        return f"{outcome.verdict}, corrected" if claim.form == "corrected" else outcome.verdict

    def _mutants(self, claim: Claim) -> str:
        mutants = self[claim.id].mutants
        return f"{mutants['refuted']} of {mutants['total']}" if mutants and mutants["total"] else ""

    def _errata(self) -> Iterator[str]:
        for claim in self.claims:
            if claim.erratum and (witness := self[claim.id].witness):
                right = self.outcomes.get(claim.erratum.corrected)
                yield wrapped(f"{wording.origin(claim, form=False) or claim.id}: {claim.erratum.words}", 2)
                yield wrapped(f"Witness: {witness}", 4)
                yield wrapped(f"Right form: {claim.erratum.corrected}{f', {right.verdict}' if right else ''}.", 4)

    def _needs(self) -> Iterator[str]:
        needed: dict[str, list[str]] = {}
        for claim in self.claims:
            for need, witness in zip(claim.needs, self[claim.id].needs, strict=True):
                if witness:
                    needed.setdefault(need.words, []).append(claim.id)
        return (wrapped(f"{words} ({', '.join(ids)})", 2) for words, ids in needed.items())

    def _survivors(self) -> Iterator[str]:
        for outcome in self:
            for mutant in outcome.mutants["each"] if outcome.mutants else ():
                if mutant["outcome"] != "refuted":
                    verdict = mutant["outcome"].replace("_", " ")
                    yield wrapped(f"{outcome.id}, {mutant['change']}: {verdict}. {mutant['reason']}", 2)

    def _faults(self) -> Iterator[str]:
        for claim in self.claims:
            yield from (wrapped(f"{claim.id}: {fault}", 2) for fault in wording.faults(claim, self[claim.id]))
