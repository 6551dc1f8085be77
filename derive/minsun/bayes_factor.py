"""The Bayes factor against the base block alone, given g, from each stratum's rank and sum of squares."""

from derive.kernel import rules
from derive.language import *
from derive.lemma import derivation
from derive.minsun import closed_form, stacked
from derive.minsun.model import (
    COMMUTING_MODEL,
    DESIGN,
    Γ,
    A,
    J,
    N,
    R,
    form,
    gram,
    marginal,
    nu,
    o,
    total,
    unexplained,
    y,
)
from derive.minsun.projections import PROJECTIONS, by_eigenvalues, common_basis, sum_of_strata
from derive.proof import Chain, Proof
from derive.proof.citing import Source, at

squares = define("SS", r"\mathit{SS}_{#1}", lambda gamma: form(y, A(gamma)))
error = squares(empty)
null_marginal = named("m(y)", "m_{0}(y)", substitute(marginal, {J: empty}))


def _by_strata(p: Proof, matrix: Term, weight: Indexed, expansion: Source) -> Chain:
    """y′·matrix·y, where `expansion` writes the matrix as a sum of the A's with these weights."""
    weights = Lambda(weight)
    inside = Sum(Subsets(J), lambda gamma: weights[gamma] * (y.T @ A(gamma) @ y))
    chain = p.calc(form(y, matrix)).by(p.have(Eq(y.T @ matrix @ y, inside), expansion), rules.trace_of_sum)
    return chain.to(Sum(Subsets(J), lambda gamma: weights[gamma] * squares(gamma)), squares).by(
        at(rules.sum_split, i=empty)
    )


@derivation(*COMMUTING_MODEL)
def quadratic_by_strata(p: Proof) -> None:
    """y′Ry, stratum by stratum."""
    p.use(stacked.precision_definite)
    nothing = p.have(Eq(total(empty), 0), rules.sum_empty)
    chain = _by_strata(p, R, lambda gamma: (1 + total(gamma)) ** -1, closed_form.residual_by_strata)
    chain.by(nothing).to(error + Sum(Γ, lambda gamma: squares(gamma) / (1 + total(gamma)))).done()


@derivation(*PROJECTIONS)
def total_by_strata(p: Proof) -> None:
    """The total sum of squares, stratum by stratum."""
    p.use(common_basis)
    whole = p.have(Eq(N, Sum(Subsets(J), lambda gamma: A(gamma))), sum_of_strata, by_eigenvalues)
    _by_strata(p, N, lambda gamma: 1, whole).to(error + Sum(Γ, lambda gamma: squares(gamma))).done()


@derivation(*DESIGN[1:], unexplained)
def null_model(p: Proof) -> None:
    """The marginal likelihood of the base block alone."""
    alone = {"J": empty}
    p.use(stacked.residual_positive, **alone)
    chain = p.calc(null_marginal).by(null_marginal).by(p.use(closed_form.theorem_2, **alone), rules.product_empty)
    chain.by(p.use(quadratic_by_strata, **alone), rules.sum_empty)
    chain.to(
        Gamma(nu / 2) * (pi * form(y, N)) ** -(nu / 2) / sqrt(det(gram(o))),
        p.use(total_by_strata, **alone),
        rules.sum_empty,
    ).done()


@derivation(*COMMUTING_MODEL, unexplained)
def given_g(p: Proof) -> None:
    """The marginal likelihood is the null's times B(g)."""
    p.use(stacked.precision_definite)
    p.use(stacked.residual_positive)
    p.use(null_model)
    quadratic = p.use(quadratic_by_strata)
    chain = p.calc(marginal).by(closed_form.theorem_2)
    chain.to(null_marginal * (closed_form.strata_factor * (form(y, R) / form(y, N)) ** -(nu / 2)), null_model)
    chain.by(quadratic).done()
