"""Words that the table, a single claim and the report share."""

import re
import shutil
import textwrap
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from bayesproof.verification.outcomes import Outcome
from proofs_check.claim import Claim, Verdict


class Paper(NamedTuple):
    authors: str
    title: str


PAPERS = {
    "minsun": Paper("Min and Sun (2016)", "Bayesian model selection for a linear model with grouped covariates"),
    "lee": Paper("Lee, Kang and Kim (2019)", "Objective Bayesian testing for the linear combinations of normal means"),
    "regression": Paper("Priors on the g of a regression", "Liang and others (2008); Bayarri and others (2012)"),
}
NO_PAPER = Paper("Claims", "")

VERDICTS: dict[Verdict, str] = {
    "proved": "for every size and all values that meet the hypotheses",
    "exact": "with symbolic parameters, at the sizes listed",
    "numeric": "the sides agree at the points tried, but there is no proof",
    "refuted": "a witness meets the hypotheses, and the statement fails there",
    "undecided": "neither proved nor refuted",
    "definition": "asserts nothing, and is proved to be well formed",
}
FORMS = {
    "printed": "as printed",
    "corrected": "corrected",
    "reconstructed": "reconstructed from the proofs in the appendices",
    "extension": "not in the paper",
}
PROCEDURES = {
    "algebra": "Both sides have one normal form",
    "logic": "First-order logic, sets, signs and linear arithmetic",
}
_SHORT_BRACKETS = r"\((?:[^()]|\([^()]{0,20}\)){0,36}\)|\{[^{}]{0,30}\}|\[[^][]{0,30}\]"
_SHORT_RELATION = r" [∈∉⊆≠≤≥<>] |(?<![^ ])\S{1,6} = |[=+−] "


def paper_of(claim: Claim) -> Paper:
    if claim.typed:
        return Paper(claim.paper, "") if claim.paper else NO_PAPER
    return PAPERS.get(claim.id.partition(".")[0], NO_PAPER)


def by_paper(claims: Sequence[Claim]) -> dict[Paper, list[Claim]]:
    papers: dict[Paper, list[Claim]] = {}
    for claim in claims:
        papers.setdefault(paper_of(claim), []).append(claim)
    return papers


def equation(claim: Claim) -> str:
    """The number that the paper prints beside it, which the id of a Python claim holds."""
    if claim.typed:
        return claim.equation and f"({claim.equation})"
    number = re.search(r"\.eq(\d+)(?!\w)", claim.id)
    return f"({number[1]})" if number else ""


def by_display(claims: Sequence[Claim]) -> dict[str, Claim]:
    """For each display in order, the claim that speaks for it: an erratum if there is one, else the first."""
    chosen: dict[str, Claim] = {}
    for claim in sorted(claims, key=lambda claim: claim.erratum is None):
        chosen = dict.fromkeys(claim.displays, claim) | chosen
    return {display: chosen[display] for display in sorted(chosen, key=display_order)}


def display_order(display: str) -> list[str]:
    return [part.zfill(9) for part in display.split(".")]


def origin(claim: Claim, form: bool = True) -> str:
    """As in `Min and Sun (2016), equation (24), display B.3, as printed`. Empty for a claim of no paper."""
    paper = paper_of(claim)
    parts = [
        paper is not NO_PAPER and paper.authors,
        equation(claim) and f"equation {equation(claim)}",
        claim.displays and f"display{'s' * (len(claim.displays) > 1)} {', '.join(claim.displays)}",
        form and (paper in PAPERS.values() or claim.form != "extension") and FORMS[claim.form],
    ]
    return ", ".join(part for part in parts if part and isinstance(part, str))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def faults(claim: Claim, outcome: Outcome) -> list[str]:
    """Why the outcome is not the expected one."""
    expected = "" if claim.typed else f"Expected {claim.expected}, but "
    found = [f"{expected}{outcome.explained}"] * (outcome.verdict != claim.expected)
    if outcome.late and outcome.verdict != "refuted":
        return found
    for need, witness in zip(claim.needs, outcome.needs, strict=True):
        if witness is None:
            found.append(f"No witness shows that this hypothesis is needed: {need.hypothesis}.")
    if outcome.mutants and outcome.mutants["still_proved"]:
        found.append(f"Its proof also goes through for {counted(outcome.mutants['still_proved'], 'false mutant')}.")
    return found or [outcome.explained] * (not outcome.as_expected)


def mutant_totals(outcomes: Sequence[Outcome]) -> dict[str, int]:
    """Empty if no mutants were asked for."""
    judged = [outcome.mutants for outcome in outcomes if outcome.mutants is not None]
    keys = ("total", "refuted", "equivalent", "unresolved", "still_proved")
    return {key: sum(mutants[key] for mutants in judged) for key in keys} if judged else {}


def summary(claims: Sequence[Claim], outcomes: Sequence[Outcome]) -> list[str]:
    """The counts, in sentences of which the last says whether all is as expected."""
    sentences = []
    if totals := mutant_totals(outcomes):
        unresolved = f" {totals['unresolved']:,} unresolved," if totals["unresolved"] else ""
        sentences.append(
            f"{counted(totals['total'], 'mutant')}: {totals['refuted']:,} refuted, {totals['equivalent']:,} equivalent,"
            f"{unresolved} {totals['still_proved']:,} false but still proved."
        )
    if opinions := Counter(outcome.sympy for outcome in outcomes if outcome.sympy):
        said = ", ".join(f"{opinions[word]} {word}" for word in ("exact", "refuted", "undecided") if word in opinions)
        sentences.append(f"SymPy, at small sizes: {said}.")
    counts = Counter(outcome.verdict for outcome in outcomes)
    verdicts = ", ".join(
        counted(counts[verdict], verdict) if verdict == "definition" else f"{counts[verdict]} {verdict}"
        for verdict in VERDICTS
        if verdict in counts
    )
    displays = {(paper_of(claim), display) for claim in claims for display in claim.displays}
    about = f" on {counted(len(displays), 'display')}" if displays else ""
    unexpected = sum(not outcome.as_expected for outcome in outcomes)
    ending = f"{unexpected} not as expected." if unexpected else "All as expected."
    return [*sentences, f"{counted(len(claims), 'claim')}{about}: {verdicts}. {ending}"]


def wrapped(text: str, indent: int = 0, hanging: int = 2) -> str:
    """Text folded to the terminal, but not inside a word, a number, short brackets or a relation of short terms."""
    width = min(max(shutil.get_terminal_size((120, 0)).columns, indent + 50), 120)
    for pattern in (_SHORT_BRACKETS, _SHORT_RELATION):
        text = re.sub(pattern, lambda part: part[0].replace(" ", "\xa0"), text)
    first, later = " " * indent, " " * (indent + hanging)
    return textwrap.fill(
        text, width, initial_indent=first, subsequent_indent=later, break_long_words=False, break_on_hyphens=False
    ).replace("\xa0", " ")


def listed(items: Sequence[str], indent: int) -> list[str]:
    """Short items share a line."""
    lines: list[str] = []
    for item in items:
        if lines and "\n" not in wrapped(together := f"{lines[-1]};   {item}", indent):
            lines[-1] = together
        else:
            lines.append(item)
    return [wrapped(line, indent, 4) for line in lines]
