"""One claim, lemma or rule in full: its statement, verdict, hypotheses and steps."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from bayesproof.arguments import texts
from bayesproof.display import Displayed
from bayesproof.errors import BadInput
from bayesproof.verification import wording
from bayesproof.verification.entries import Entry, Line, write_entry
from bayesproof.verification.finding import Claims, as_claim, find, load, running_users_code
from bayesproof.verification.outcomes import Checks, Outcome, outcomes_of, proving, readable
from bayesproof.verification.wording import PAPERS, paper_of, wrapped
from bayesproof.workers import checked_seconds
from derive.kernel.rules import Rule
from derive.lemma import Lemma
from derive.printing import LATEX, TEXT, Style
from proofs_check.claim import Claim
from proofs_check.search import Witness, replay
from proofs_check.time_limit import DEFAULT_SECONDS

_STEPS = {"start": "• {}", "equals": "  = {}", "have": "• {}", "fix": "For any {}:", "assume": "If {}:"}


def show(name: str, *, claims: Claims = None, timeout: float = DEFAULT_SECONDS) -> "Shown":
    """The claim with this id, or the lemma or rule of this name. `claims` and `timeout` are as for `verify`."""
    first, *others = show_all(name, claims=claims, timeout=timeout)
    if any(other.id != first.id for other in others):
        raise BadInput(f"{name} has several claims; name one: {', '.join(one.id for one in (first, *others))}")
    return first


@proving()
def show_all(name: str, *, claims: Claims = None, timeout: float = DEFAULT_SECONDS) -> list["Shown"]:
    """As `show`, but a display such as "B.3" gives every claim about it."""
    checks = Checks(timeout=checked_seconds(timeout))
    loaded = load(claims, checks.timeout)
    with running_users_code(claims):
        found = find(loaded, texts("an id", [name])[0], checks.timeout)
        if isinstance(found, Rule):
            return [Shown(as_claim(found), None)]
        outcomes = outcomes_of(found, checks, 1, ours=claims is None)
        return [Shown(readable(claim, outcome), outcome) for claim, outcome in zip(found, outcomes, strict=True)]


@dataclass(frozen=True, repr=False)
class Shown(Displayed):
    """A claim and its outcome. A rule has none, since it is assumed."""

    claim: Claim
    outcome: Outcome | None

    @property
    def id(self) -> str:
        return self.claim.id

    @property
    def lemma(self) -> Lemma:
        """What a proof of one's own can cite."""
        return self.claim.lemma

    @property
    def variables(self) -> list[str]:
        """The names to which `to_sympy` can give values."""
        free = self.lemma.statement.free.union(*(hypothesis.free for hypothesis in self.lemma.hypotheses))
        return sorted({variable.data.name for variable in free})

    def to_sympy(self, side: int = -1, /, **values: object) -> Any:
        """The result as a SymPy expression, with values for the sizes and any other `variables`.

        The result is the last side of an equation; `side` picks another, counting from 0. See `derive.export.to_sympy`.
        """
        from derive.export import to_sympy

        return to_sympy(self.lemma, side, **values)

    def replay(self, witness: Witness | Mapping[str, Any]) -> bool:
        """Whether a witness, or its JSON, meets the hypotheses and makes the statement fail."""
        return replay(self.lemma, witness)

    def entry(self, style: Style) -> Entry:
        with proving():
            return write_entry(self.claim, style)

    def latex(self) -> str:
        """LaTeX for the body of a document that loads amsmath and amssymb."""
        from bayesproof.verification.typesetting import section

        return section(self.claim, self.entry(LATEX), self._remarks())

    def to_dict(self, *, latex: bool = False) -> dict[str, Any]:
        record = self.outcome.record if self.outcome else {"id": self.id, "title": self.lemma.title, "verdict": None}
        return record | self.entry(LATEX if latex else TEXT).to_dict() | ({"latex": self.latex()} if latex else {})

    def _repr_html_(self) -> str:
        from bayesproof.verification.report import notebook_card

        with proving():
            return notebook_card(self.claim, self.outcome)

    def _remarks(self) -> list[str]:
        claim, outcome = self.claim, self.outcome
        if outcome is None:
            return ["A rule: the kernel assumes it."]
        remarks = [wording.origin(claim) and f"{wording.origin(claim)}.", claim.note]
        remarks.append(f"Verdict: {outcome.explained}")
        remarks += [f"Link {n}, {link['verdict']}: {link['statement']}" for n, link in enumerate(outcome.links, 1)]
        if claim.erratum:
            remarks.append(f"Erratum: {claim.erratum.words} The right form is {claim.erratum.corrected}.")
        for need, witness in zip(claim.needs, outcome.needs, strict=True):
            evidence = f"Without it: {witness}" if witness else "No witness shows that it is needed."
            remarks.append(f"A needed assumption: {need.words} {evidence}")
        return list(filter(None, remarks))

    def blocks(self) -> Iterator[str]:
        entry = self.entry(TEXT)
        yield "\n".join([wrapped(f"{self.id}: {entry.title}"), *(wrapped(remark, 2) for remark in self._remarks())])
        for heading, formulas in entry.sections.items():
            lines = wording.listed(formulas, 2) if heading == "Hypotheses" else [wrapped(f, 2, 4) for f in formulas]
            yield "\n".join([heading, *lines])
        if entry.proved:
            yield "\n".join(["Proof", *_steps(entry.steps, 2)])
            if entry.proof_definitions:
                yield "\n".join(["In the proof", *(wrapped(formula, 2, 4) for formula in entry.proof_definitions)])
            cited = {"lemmas": [lemma.name for lemma in entry.proved.lemmas], "rules": sorted(entry.proved.rules)}
            lines = [wrapped(f"{kind}: {', '.join(names)}", 2) for kind, names in cited.items() if names]
            yield "\n".join(["Rests on", *lines])
        if entry.statement and self.outcome and paper_of(self.claim) in PAPERS.values():
            names = f"; its variables are {', '.join(self.variables)}" if self.variables else ""
            yield wrapped(f'In SymPy: bayesproof.show("{self.id}").to_sympy(){names}')


def _steps(lines: Sequence[Line], indent: int) -> Iterator[str]:
    for line in lines:
        text = _STEPS[line.kind].format(line.formula)
        whole = wrapped(f"{text}    [{line.reason}]" if line.reason else text, indent, 4)
        yield from (
            [wrapped(text, indent, 4), wrapped(f"[{line.reason}]", indent + 6)]
            if line.reason and "\n" in whole
            else [whole]
        )
        yield from _steps(line.inner, indent + 2)
