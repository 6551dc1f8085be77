"""The derivations hold for any finite set of blocks or factors. The paper numbers them."""

from collections.abc import Mapping

from derive.language import Range, Term, substitute, term, variables
from derive.lemma import Lemma
from derive.minsun import model, terms
from proofs_check.claim import Claim, Form, Need

m, q = variables("m q")
NUMBERED = {model.J: Range(1, m), model.o: term(0), terms.factors: Range(1, q)}


def claim(
    name: str,
    title: str,
    derived: Lemma,
    printed: Term | None = None,
    *,
    display: str | None = None,
    form: Form = "printed",
    needs: Mapping[Term, str] = {},
    defines: tuple[Term, ...] = (),
    note: str = "",
) -> Claim:
    """What `derived` proves, with numbered blocks and factors. `printed` is the paper's own form of it."""
    lemma = derived.specialised(NUMBERED)
    if printed is not None:
        lemma = lemma.changed(substitute(printed, NUMBERED), lemma.hypotheses)
    lemma.name, lemma.title = f"minsun.{name}", title
    return Claim(
        lemma.name,
        lemma,
        () if display is None else (display,),
        form,
        tuple(substitute(defined, NUMBERED) for defined in defines),
        needs=tuple(Need(substitute(hypothesis, NUMBERED), words) for hypothesis, words in needs.items()),
        note=note,
    )
