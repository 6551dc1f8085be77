"""The report: every claim typeset, with its verdict, its proof and all that the proof rests on, in one HTML file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from urllib.parse import quote

import jinja2
from markupsafe import Markup

from bayesproof.verification import wording
from bayesproof.verification.entries import Entry, write_entry
from bayesproof.verification.finding import as_claim, cited_by, proof_of
from bayesproof.verification.mathml import mathml
from bayesproof.verification.outcomes import Outcome
from bayesproof.workers.forking import map_forked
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
    outcome: Outcome | None
    anchors: Mapping[Lemma, str]

    @cached_property
    def entry(self) -> Entry:
        return write_entry(self.claim, LATEX)

    @cached_property
    def links(self) -> dict[str, str]:
        """From the name of each lemma and rule that it rests on, to its anchor."""
        if not self.anchors or not self.entry.proved:
            return {}
        rules = {name: f"rule-{name}" for name in self.entry.proved.rules}
        return rules | {lemma.name: self.anchors[lemma] for lemma in self.entry.proved.lemmas}


def report(claims: Sequence[Claim], outcomes: Mapping[str, Outcome], jobs: int | None) -> str:
    anchors: dict[Lemma, str] = {}
    cards = {one.id: Card(f"claim-{quote(one.id, safe='')}", one, outcomes[one.id], anchors) for one in claims}
    for card in cards.values():
        anchors.setdefault(card.claim.lemma, card.anchor)
    cited = [lemma for lemma in cited_by(claim.lemma for claim in claims) if lemma not in anchors]
    anchors |= {lemma: f"lemma-{place}" for place, lemma in enumerate(cited, 1)}
    used = {name for proved in map(proof_of, anchors) if proved for name in proved.rules}
    lemmas = [Card(anchors[lemma], as_claim(lemma), None, anchors) for lemma in cited]
    rules = [Card(f"rule-{name}", as_claim(rule), None, {}) for name, rule in RULES.items() if name in used]
    everything = [*cards.values(), *lemmas, *rules]
    articles = map_forked(_article, everything, "Typesetting", jobs)
    return _TEMPLATES.get_template("report.html").render(
        papers=wording.by_paper(claims),
        cards=cards,
        lemmas=lemmas,
        rules=rules,
        articles={card.anchor: Markup(article) for card, article in zip(everything, articles, strict=True)},
        summary=wording.summary(claims, list(outcomes.values())),
        verdicts={outcome.verdict for outcome in outcomes.values()},
        version=version("bayesproof"),
    )


def notebook_card(claim: Claim, outcome: Outcome | None) -> str:
    return _TEMPLATES.get_template("notebook.html").render(card=Card("", claim, outcome, {}))


def _article(card: Card) -> str:
    return str(vars(_TEMPLATES.get_template("cards.html").module)["whole"](card))
