"""A claim with all its formulas written out in one style, ready to be laid out."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from bayesproof.verification.finding import proof_of
from derive.kernel.terms import Term
from derive.language import And
from derive.lemma import ProofError, Proved, Step
from derive.printing import Page, Style
from derive.printing.pieces import Level
from proofs_check.claim import Claim


@dataclass(frozen=True)
class Line:
    """A step of a proof."""

    kind: str
    formula: str
    reason: str
    cites: tuple[str, ...]
    inner: tuple["Line", ...]


@dataclass(frozen=True)
class Entry:
    title: str
    statement: str  # empty if a derivation fails, and so arrives at nothing
    rows: tuple[str, ...]  # the statement again: a row for each link of a chain, or each part of a conjunction
    links: tuple[str, ...]  # of a chain whose links have verdicts of their own
    hypotheses: tuple[str, ...]
    sizes: tuple[str, ...]  # of its matrices
    defines: tuple[str, ...]
    definitions: tuple[str, ...]
    proof_definitions: tuple[str, ...]
    steps: tuple[Line, ...]
    proved: Proved | None

    @property
    def sections(self) -> dict[str, tuple[str, ...]]:
        """The formulas that come before the proof, by heading."""
        sections = {
            "Defines": self.defines,
            "Well formed, since" if self.defines else "Statement": self.rows,
            "Hypotheses": self.hypotheses,
            "Where": self.definitions + self.sizes,
        }
        return {heading: formulas for heading, formulas in sections.items() if formulas}

    @property
    def length(self) -> int:
        return _count(self.steps)

    def against(self, other: "Entry") -> list[str]:
        """The statement, and its definitions of what the other defines otherwise."""
        rivals = {line.partition(" = ")[0] for line in other.definitions if line not in self.definitions}
        return [*self.rows, *(line for line in self.definitions if line.partition(" = ")[0] in rivals)]

    def to_dict(self) -> dict[str, Any]:
        return {
            "statement": self.statement,
            "hypotheses": list(self.hypotheses),
            "sizes": list(self.sizes),
            "definitions": [*self.defines, *self.definitions, *self.proof_definitions],
            "steps": list(map(_line_json, self.steps)),
            "lemmas": [lemma.name for lemma in self.proved.lemmas] if self.proved else [],
        }


def _count(lines: Sequence[Line]) -> int:
    return sum((line.kind in ("equals", "have")) + _count(line.inner) for line in lines)


def _line_json(line: Line) -> dict[str, Any]:
    return vars(line) | {"cites": list(line.cites), "inner": list(map(_line_json, line.inner))}


def write_entry(claim: Claim, style: Style) -> Entry:
    source, defines, proved, statement = claim.lemma, claim.defines, proof_of(claim.lemma), []
    with suppress(ProofError):
        statement = [source.statement]
    steps = proved.steps if proved else ()
    stated, used = [*defines, *statement, *source.hypotheses], list(_terms(steps, ()))
    page = claim.page([*stated, *used], style)
    definitions = page.definitions(*stated)
    own = [page.definitions(t)[0] for t in defines if t.op == "call"]
    lines = [_line(step, page) for step in steps]
    if len(steps) > 1 and steps[-1].kind == "have" and steps[-1].term is source.statement:
        lines[-1] = replace(lines[-1], formula=style.words("The statement"))
    return Entry(
        title=source.title,
        statement="".join(map(page.write, statement)),
        rows=tuple(row for t in statement for row in page.rows(t)),
        links=tuple(page.write(link.lemma.statement) for link in claim.links),
        hypotheses=tuple(map(page.write, source.hypotheses)),
        sizes=tuple(page.sizes(*stated)),
        defines=tuple(own),
        definitions=tuple(line for line in definitions if line not in own),
        proof_definitions=tuple(line for line in page.definitions(*used) if line not in definitions),
        steps=tuple(lines),
        proved=proved,
    )


def _terms(steps: Sequence[Step], enclosing: tuple[Term, ...]) -> Iterator[Term]:
    for step in steps:
        yield step.term
        if step.inner:  # a variable that is fixed inside a block must not share a name with those outside it
            yield And(*enclosing, step.term)
            yield from _terms(step.inner, (*enclosing, step.term))


def _line(step: Step, page: Page) -> Line:
    formula = page.write(step.term, Level.CONNECTIVE if step.kind == "equals" else Level.QUANTIFIED)
    return Line(step.kind, formula, step.reason, step.cites, tuple(_line(inner, page) for inner in step.inner))
