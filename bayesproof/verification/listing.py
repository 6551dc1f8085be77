"""The rules and lemmas that a proof may cite: all of them, or those with some words or a shape."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from bayesproof.arguments import texts
from bayesproof.display import Displayed, Table
from bayesproof.verification.outcomes import proving
from bayesproof.verification.wording import counted, wrapped
from derive.kernel.rules import Rule
from derive.kernel.terms import Term
from derive.parsing import ParseError, parse_identity, parse_quantity
from derive.printing import Page
from proofs_check.citable import LIBRARY, PAPERS, LibraryEntry, citables, likeness

_MOST_IN_FULL = 12


@dataclass(frozen=True)
class ListedLemma:
    """A rule or lemma that a proof may cite, and the module to import it from."""

    name: str
    kind: str  # "rule" or "lemma"
    module: str
    title: str
    statement: str
    hypotheses: Sequence[str]


@dataclass(frozen=True, repr=False)
class Lemmas(Displayed):
    """What `lemmas` found, best first. Iteration gives each, with its `name`, `statement` and `hypotheses`."""

    lemmas: Sequence[ListedLemma]

    def __iter__(self) -> Iterator[ListedLemma]:
        return iter(self.lemmas)

    def __len__(self) -> int:
        return len(self.lemmas)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def blocks(self) -> Iterator[str | Table]:
        if len(self) <= _MOST_IN_FULL:
            for one in self:
                lines = [wrapped(f"{one.name}: {one.title} ({one.module})"), wrapped(one.statement, 2, 4)]
                yield "\n".join(lines + [wrapped(f"if {'; '.join(one.hypotheses)}", 2, 4)] * bool(one.hypotheses))
        else:
            for module in dict.fromkeys(one.module for one in self):
                yield Table(module, ("name", "says"), [(x.name, x.title) for x in self if x.module == module], 2)
        rules = sum(one.kind == "rule" for one in self)
        counts = f"{counted(rules, 'rule')} and {counted(len(self) - rules, 'lemma')}."
        yield f"{counts} `bayesproof show NAME` prints one in full." if self.lemmas else "Nothing was found."


@proving()
def lemmas(query: str = "", *, assume: Sequence[str] | str = (), papers: bool = False) -> Lemmas:
    """List the rules and lemmas whose name or title has all the words of `query`; or, if it is a formula, its shape.

    `assume` declares the matrices of a formula, as in `check`. With `papers`, the two papers' lemmas are included.

    >>> [found.name for found in lemmas("woodbury")]
    ['woodbury']
    """
    query, *assumptions = texts("a query", [query], assume)
    found = list(citables(LIBRARY + PAPERS * bool(papers)))
    if re.search(r"[()=<>+*/^\[]", query):
        wanted = _formula(query, assumptions)
        scores = {one: score for one in found if (score := likeness(wanted, one.source.statement))}
        found = sorted(scores, key=lambda one: -scores[one])[:_MOST_IN_FULL]
    else:
        found = [one for one in found if all(word in _words(one) for word in query.casefold().split())]
    return Lemmas(list(map(_listed, found)))


def _formula(query: str, assumptions: Sequence[str]) -> Term:
    try:
        return parse_quantity(query, assumptions).statement
    except ParseError:
        if not re.search(r"[=<>]", query):
            raise
        return parse_identity(query, assumptions).statement


def _words(one: LibraryEntry) -> str:
    return f"{one.name} {one.title} {one.module.rpartition('.')[2]}".casefold().replace("γ", "γ gamma")


def _listed(one: LibraryEntry) -> ListedLemma:
    statement, hypotheses = one.source.statement, one.source.hypotheses
    page, kind = Page([statement, *hypotheses], unfold=False), "rule" if isinstance(one.source, Rule) else "lemma"
    return ListedLemma(one.name, kind, one.module, one.title, page.write(statement), list(map(page.write, hypotheses)))
