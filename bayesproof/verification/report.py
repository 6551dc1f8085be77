"""The report: every claim typeset, with its verdict, its proof and all that the proof rests on, in one HTML file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

import jinja2

from bayesproof.terminal import progress
from bayesproof.verification import wording
from bayesproof.verification.entries import Entry, write_entry
from bayesproof.verification.finding import as_claim, cited_by
from bayesproof.verification.mathml import mathml
from bayesproof.verification.outcomes import Outcome
from derive.kernel.rules import RULES
from derive.lemma import Lemma
from derive.printing import LATEX
from proofs_check.claim import Claim

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=jinja2.StrictUndefined,
)
_TEMPLATES.filters["mathml"] = mathml
_TEMPLATES.globals["wording"] = wording


@dataclass(frozen=True)
class Card:
    """A claim, lemma or rule on the page."""

    anchor: str
    claim: Claim
    entry: Entry
    outcome: Outcome | None
    links: dict[str, str]  # from the name of each lemma and rule that it rests on, to its anchor


def report(claims: Sequence[Claim], outcomes: Mapping[str, Outcome]) -> str:
    anchors: dict[Lemma, str] = {}
    for claim in claims:
        anchors.setdefault(claim.lemma, _anchor(claim))
    lemmas = [lemma for lemma in cited_by(claim.lemma for claim in claims) if lemma not in anchors]
    anchors |= {lemma: f"lemma-{place}" for place, lemma in enumerate(lemmas, 1)}
    wanted = [(_anchor(claim), claim, outcomes[claim.id]) for claim in claims]
    cards = [
        _card(*one, anchors)
        for one in progress([*wanted, *((anchors[lemma], as_claim(lemma), None) for lemma in lemmas)], "Typesetting")
    ]
    used = {name for card in cards if card.entry.proved for name in card.entry.proved.rules}
    return _render(
        "report.html",
        papers=wording.by_paper(claims),
        cards={card.claim.id: card for card in cards[: len(claims)]},
        lemmas=cards[len(claims) :],
        rules=[_card(f"rule-{name}", as_claim(rule), None, {}) for name, rule in RULES.items() if name in used],
        summary=wording.summary(claims, list(outcomes.values())),
        verdicts={outcome.verdict for outcome in outcomes.values()},
        version=version("bayesproof"),
    )


def card(claim: Claim, outcome: Outcome | None) -> str:
    """One claim, for a notebook."""
    return _render("notebook.html", card=Card("", claim, write_entry(claim, LATEX), outcome, {}))


def _anchor(claim: Claim) -> str:
    return f"claim-{quote(claim.id, safe='')}"


def _card(anchor: str, claim: Claim, outcome: Outcome | None, anchors: Mapping[Lemma, str]) -> Card:
    entry = write_entry(claim, LATEX)
    links = {}
    if entry.proved:
        links = {name: f"rule-{name}" for name in entry.proved.rules}
        links |= {lemma.name: anchors[lemma] for lemma in entry.proved.lemmas}
    return Card(anchor, claim, entry, outcome, links)


def _render(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(**values)
