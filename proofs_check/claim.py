"""A claim: a lemma, with its place in a paper and the verdict that is expected of it."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypeAlias

from derive.index_names import names_beside
from derive.kernel.terms import Refused
from derive.language import Term
from derive.lemma import Lemma
from derive.printing import TEXT, Page, Style
from derive.proof import Proof

if TYPE_CHECKING:
    from derive.parsing import TypedIdentity

Form: TypeAlias = Literal["printed", "corrected", "reconstructed", "extension"]
Verdict: TypeAlias = Literal["proved", "exact", "numeric", "refuted", "undecided", "definition"]
Method: TypeAlias = Callable[[Proof, Term], object]  # proves an equation, if it can


class FailedHint(Refused):
    """A proof fails, and so did the hint on this line of its claims file."""

    def __init__(self, line: int, cause: Exception) -> None:
        super().__init__(f"the hint on line {line} fails: {cause}")
        self.line, self.cause = line, cause.__cause__ or cause


@dataclass(frozen=True)
class Need:
    """A hypothesis that is easily overlooked. Without it, the search must find a witness."""

    hypothesis: Term
    words: str


@dataclass(frozen=True)
class Erratum:
    """What is wrong with a printed claim, and the id of its right form."""

    words: str
    corrected: str


@dataclass(frozen=True)
class Claim:
    """A lemma, with its place in a paper and the verdict that is expected of it."""

    id: str
    lemma: Lemma  # its title, hypotheses, statement and proof, if it has one
    displays: tuple[str, ...] = ()
    form: Form = "extension"
    defines: tuple[Term, ...] = ()  # a display that only defines these; the lemma then says that they are well formed
    erratum: Erratum | None = None
    needs: tuple[Need, ...] = ()
    note: str = ""
    method: Method | None = None  # for proving that the changed part of a mutant equals the original
    paper: str = ""  # the title of a user's paper
    equation: str = ""  # its number there
    typed: TypedIdentity | None = None  # how it was read, if it was given as text
    links: tuple[Claim, ...] = ()  # of a chain; each gets a verdict of its own

    def page(self, terms: Iterable[Term], style: Style = TEXT, *, unfold: bool = True) -> Page:
        """A page on which bound variables have the names that the claim's author gave them."""
        return Page(
            terms, style, unfold=unfold, names=[self.typed.names if self.typed else names_beside(self.lemma.script)]
        )

    def write(self, t: Term) -> str:
        return self.page([t], unfold=False).write(t)

    @property
    def expected(self) -> Verdict:
        return "refuted" if self.erratum else "definition" if self.defines else "proved"
