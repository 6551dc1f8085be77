"""Theorem 2: R and the marginal likelihood in closed form, where the projections commute."""

from derive.kernel.theorem import Theorem
from derive.language import *
from derive.lemma import derivation, lemma
from derive.library.matrices import sylvester
from derive.library.sums import product_with
from derive.minsun import stacked, strata
from derive.minsun.marginal import theorem_1, variance_integral
from derive.minsun.model import (
    COMMUTING_MODEL,
    MODEL,
    Γ,
    I,
    J,
    K,
    N,
    P,
    R,
    base_commutes,
    commute,
    dimension,
    g,
    gram,
    inflation,
    marginal,
    o,
    p_,
    precision,
    total,
    unexplained,
)
from derive.minsun.projections import projects
from derive.minsun.stacked import O, fitted, precision_definite, reduced_definite, residual_positive
from derive.minsun.strata import correction
from derive.proof import Proof
from derive.proof.citing import at


@lemma(
    Eq(*[link.args[0] for link in stacked.prior_covariance.statement.args], stacked.prior_covariance.result, inflation),
    *MODEL,
    base_commutes,
)
def covariance_commuting(p: Proof) -> None:
    """I + O, where each projection commutes with the base's."""
    p.use(reduced_definite)
    p.use(stacked.prior_covariance)
    base = p.use(projects, j=o)
    with p.fix("j", J) as j:
        swap = p.have(commute(o, j))
        p.have(Eq(g[j] * (N @ P(j)), g[j] * (N @ P(j) @ N)), using=[base, swap])
    p.have(Eq(p.sides[2], inflation), p.result)


def _to_inflation(p: Proof) -> Theorem:
    return p.calc(I + O).by(*[at(covariance_commuting)[link] for link in range(3)]).done()


@derivation(*COMMUTING_MODEL)
def fitted_in_projections(p: Proof) -> None:
    """The fitted part of R, by (26), (27) and Lemma 2(d)."""
    p.use(reduced_definite)
    same = _to_inflation(p)
    chain = p.calc(fitted).by(at(stacked.fitted_by_woodbury)[0], at(stacked.fitted_by_woodbury)[1])
    chain.by(same).by(strata.inverse).to(-correction).done()


@derivation(*COMMUTING_MODEL)
def residual(p: Proof) -> None:
    """R as a sum of projections."""
    p.use(precision_definite)
    chain = p.calc(R).by(at(stacked.residual_reduced)[0], at(stacked.residual_reduced)[1])
    chain.by(fitted_in_projections).to(N + correction).done()


@derivation(*COMMUTING_MODEL)
def residual_by_strata(p: Proof) -> None:
    """R as a sum over strata."""
    p.use(precision_definite)
    p.calc(R).by(residual).by(strata.residual_in_strata).done()


_grams, _g_powers = Product(K, lambda j: det(gram(j))), Product(J, lambda j: g[j] ** -p_[j])


@lemma(Eq(det(I + O), det(inflation)), *MODEL)
def same_determinant(p: Proof) -> None:
    """I + O has the determinant of Lemma 2(c), even if no projections commute."""
    p.use(reduced_definite)
    base, weighted = p.use(projects, j=o), Sum(J, lambda j: g[j] * P(j))
    chain = p.calc(det(I + O)).by(at(stacked.prior_covariance)[0], at(stacked.prior_covariance)[1])
    chain.to(det(I + (N @ weighted) @ N)).by(sylvester).to(det(inflation), using=[base]).done()


@derivation(*MODEL)
def determinant_inflated(p: Proof) -> None:
    """|X′X + M| by the determinant of Lemma 2(c)."""
    chain = p.calc(det(precision)).by(stacked.determinant_by_sylvester).by(stacked.prior_determinant, same_determinant)
    chain.to(_grams * _g_powers * det(inflation), product_with).done()


@derivation(*COMMUTING_MODEL)
def determinant_factorised(p: Proof) -> None:
    """|X′X + M| as a product over strata."""
    p.calc(det(precision)).by(determinant_inflated).by(strata.determinant).done()


strata_factor = Product(Γ, lambda gamma: (1 + total(gamma)) ** -(dimension(gamma) / 2))


@derivation(*COMMUTING_MODEL, unexplained)
def theorem_2(p: Proof) -> None:
    """Theorem 2: the marginal likelihood by strata."""
    p.use(precision_definite)
    p.use(residual_positive)
    chain = p.calc(marginal).by(theorem_1).by(determinant_factorised, product_with)
    chain.to(variance_integral / sqrt(det(gram(o))) * strata_factor).done()
