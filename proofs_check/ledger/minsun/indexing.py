"""The derivations hold for any finite set of blocks or factors. The paper numbers them."""

from collections.abc import Mapping

from derive.language import *
from derive.lemma import Lemma
from derive.minsun import effects, model, projections, terms
from derive.proof import Proof
from derive.proof.citing import at
from derive.tactics.spectral import diagonalised
from proofs_check.claim import Claim, Form, Need

m, q = variables("m q")
NUMBERED = {model.J: Range(1, m), model.o: term(0), terms.factors: Range(1, q)}


def _by_eigenvalues(p: Proof, equation: Term) -> None:
    """Commuting projections have a common basis, in which an equation of matrices is one of numbers."""
    blocks = {model.J: NUMBERED[model.J], model.o: NUMBERED[model.o]}
    if substitute(effects.lattice, NUMBERED) in p.scope.hypotheses:
        blocks = {variable: substitute(value, NUMBERED) for variable, value in terms.AS_BLOCKS.items()}
        p.use(effects.terms_commute, F=NUMBERED[terms.factors])
    values = {variable.data.name: value for variable, value in blocks.items()}
    p.use(projections.common_basis, **values)
    known = (at(projections.common_basis)[1], projections.product_diagonal, projections.stratum_diagonal)
    p.have(equation, diagonalised(substitute(projections.Q, blocks), *(at(source, **values) for source in known)))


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
        method=_by_eigenvalues,
    )
