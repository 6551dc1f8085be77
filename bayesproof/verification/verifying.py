"""Verdicts on many claims, as a table."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from bayesproof.arguments import option, texts
from bayesproof.display import Displayed, Table
from bayesproof.errors import BadInput
from bayesproof.saving import replacing
from bayesproof.terminal import Status
from bayesproof.verification import wording
from bayesproof.verification.finding import Claims, cited_by, load, running_users_code, select, unknown
from bayesproof.verification.outcomes import Checks, Outcome, outcomes_of, proving, readable
from bayesproof.verification.wording import wrapped
from bayesproof.workers import checked_seconds
from proofs_check.claim import Claim
from proofs_check.time_limit import DEFAULT_SECONDS

_MOST_ROWS = 45  # of a table that is printed unasked
_WIDEST_CELL = 64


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
    full: bool = False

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
        from derive.stored.packing import packed

        if not self.proved:
            raise BadInput(f"cannot write {path}: no claim is proved")
        stored = (
            StoredClaim(
                c.id, c.lemma.title, c.lemma.hypotheses, c.lemma.statement, c.lemma.prove().evidence, bool(c.defines)
            )
            for c in self.proved
        )
        with replacing(path) as draft:
            draft.write_bytes(packed(stored))

    def in_full(self) -> "Verification":
        """The same, printed with a row for each claim however many there are."""
        return replace(self, full=True)

    def blocks(self) -> Iterator[str | Table]:
        """What matters most comes last, where a terminal leaves it in view."""
        brief = not self.full and len(self.claims) > _MOST_ROWS and any(claim.displays for claim in self.claims)
        for paper, claims in wording.by_paper(self.claims).items():
            yield from [self._overview(paper, claims)] if brief else self._tables(paper, claims)
        if brief:
            full, show = option("--full", "in_full()"), option("bayesproof show ID", "show(ID)")
            yield f"`{full}` gives a row for each claim, and `{show}` gives one claim with its proof."
        sections = {
            "Assumptions that are needed; `bayesproof show ID` gives a witness for each": self._needs(),
            f"Mutants that no witness refutes{', and that are not proved' * brief}": self._survivors(brief),
            "Errata": self._errata(),
            "Not as expected": self._faults(),
        }
        for heading, section in sections.items():
            if paragraphs := list(section):
                yield "\n".join([heading, *paragraphs])
        yield "\n".join(wording.summary(self.claims, list(self)))

    def _overview(self, paper: wording.Paper, claims: Sequence[Claim]) -> str:
        """The displays with each verdict, and the number of other claims with it."""
        lines, displays = [wrapped(", ".join(filter(None, paper)))], wording.by_display(claims)
        for verdict in wording.VERDICTS:
            named = [display for display, claim in displays.items() if self[claim.id].verdict == verdict]
            others = sum(not claim.displays and self[claim.id].verdict == verdict for claim in claims)
            rest = [wording.counted(others, "other claim" if named else "claim")] * bool(others)
            if named or others:
                lines.append(wrapped(f"{verdict:10}  {', and '.join([' '.join(named)] * bool(named) + rest)}", 2, 12))
        return "\n".join(lines)

    def _tables(self, paper: wording.Paper, claims: Sequence[Claim]) -> Iterator[Table]:
        heading, displayed = ", ".join(filter(None, paper)), [claim for claim in claims if claim.displays]
        if displayed:
            yield self._table(heading, sorted(displayed, key=lambda claim: wording.display_order(claim.displays[0])))
        if others := [claim for claim in claims if not claim.displays]:
            yield self._table(
                f"{paper.authors}: theorems, and identities in the text" if displayed else heading, others
            )

    def _table(self, heading: str, claims: Sequence[Claim]) -> Table:
        names = "display", "eq.", "verdict", "SymPy", "mutants refuted", "id", "claim"
        rows = [row for claim in claims for row in self._rows(claim)]
        columns = {name: cells for name, cells in zip(names, zip(*rows, strict=True), strict=True) if any(cells)}
        return Table(heading, list(columns), list(zip(*columns.values(), strict=True)), len(columns))

    def _rows(self, claim: Claim) -> Iterator[tuple[str, ...]]:
        outcome, place = self[claim.id], (" ".join(claim.displays), wording.equation(claim))
        title = _brief(claim.write(claim.lemma.statement)) if claim.typed and claim.lemma.title == claim.id else None
        yield (
            *place,
            self._verdict(claim),
            outcome.sympy or "",
            self._mutants(claim),
            claim.id,
            title or claim.lemma.title,
        )
        for link in outcome.links:
            yield "", "", f"  {link['verdict']}", "", "", f"  {link['id']}", f"  {_brief(link['statement'])}"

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

    def _survivors(self, brief: bool) -> Iterator[str]:
        for outcome in self:
            for mutant in outcome.mutants["each"] if outcome.mutants else ():
                if mutant["outcome"] != "refuted" and not (brief and mutant["outcome"] == "equivalent"):
                    verdict = mutant["outcome"].replace("_", " ")
                    yield wrapped(f"{outcome.id}, {mutant['change']}: {verdict}. {mutant['reason']}", 2)

    def _faults(self) -> Iterator[str]:
        for claim in self.claims:
            yield from (wrapped(f"{claim.id}: {fault}", 2) for fault in wording.faults(claim, self[claim.id]))


def _brief(formula: str) -> str:
    return (
        formula if len(formula) <= _WIDEST_CELL else f"{formula[: _WIDEST_CELL // 2]} … {formula[-_WIDEST_CELL // 2 :]}"
    )
