"""A claim: a lemma, with its place in a paper and the verdict that is expected of it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeAlias

from derive.language import Term
from derive.lemma import Lemma
from derive.proof import Proof

Form: TypeAlias = Literal["printed", "corrected", "reconstructed", "extension"]
Verdict: TypeAlias = Literal["proved", "exact", "numeric", "refuted", "undecided", "definition"]
Method: TypeAlias = Callable[[Proof, Term], object]  # proves an equation, if it can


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
    id: str
    lemma: Lemma  # its title, hypotheses, statement and proof, if it has one
    displays: tuple[str, ...] = ()
    form: Form = "extension"
    defines: tuple[Term, ...] = ()  # a display that only defines these; the lemma then says that they are well formed
    erratum: Erratum | None = None
    needs: tuple[Need, ...] = ()
    note: str = ""
    method: Method | None = None  # for proving that the changed part of a mutant equals the original

    @property
    def expected(self) -> Verdict:
        return "refuted" if self.erratum else "definition" if self.defines else "proved"
