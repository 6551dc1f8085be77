"""Appendix C: Lemma 3 and Theorem 3."""

from derive.language import *
from derive.lemma import lemma
from derive.library.subsets import alternation
from derive.minsun import anova, balanced, effects, model
from derive.minsun import terms as lemma_3
from derive.minsun.coefficients import u
from derive.minsun.model import I, P, g, p_
from derive.minsun.terms import (
    Γ,
    U,
    above,
    factors,
    for_terms,
    induction_step,
    k,
    last,
    positive,
    strictly_above,
    tau,
    terms,
    xi,
)
from derive.proof import Proof
from proofs_check.ledger.minsun.indexing import NUMBERED, claim, q

LATTICE = {effects.lattice: "The layout is balanced, as the abstract says. Only P_τ P_σ = P_{τ∩σ} is needed of that."}
_positive, _all, _first_k, _but_last = substitute(positive, NUMBERED), Range(1, q), Range(1, k), Range(1, q - 1)


def _g_above(tau: Term) -> Term:
    return Sum(above(tau), g)


def _numbered(t: Term) -> Term:
    return substitute(t, NUMBERED)


_c3 = Eq(
    for_terms(Product(model.Γ, lambda gamma: (1 + Sum(gamma, g)) ** -(model.dimension(gamma) / 2))),
    Product(
        terms,
        lambda xi: (1 + _g_above(xi)) ** (-half * Sum(Subsets(xi), lambda tau: alternation(xi, tau) * p_[tau])),
    ),
)
_c4 = Eq(
    Sum(Γ, lambda gamma: u(gamma) * ((I - P(empty)) @ model.P_of(gamma))),
    Sum(
        terms,
        lambda tau: ((I - P(empty)) @ P(tau)) * Sum(Where(Γ, lambda gamma: Eq(xi(gamma), tau)), lambda gamma: u(gamma)),
    ),
)


@lemma(_c4, *effects.LAYOUT, positive)
def _term_by_term(p: Proof) -> None:
    p.calc(p.sides[0]).by(anova.correction_by_terms).by(U).done()


_c6 = Eq(
    U(tau),
    Cases(
        Eq(tau, factors),
        -1 + 1 / (1 + g[factors]),
        Sum(above(tau), lambda sigma: alternation(sigma, tau) * (1 / (1 + _g_above(sigma)))),
    ),
)


@lemma(_numbered(Eq(U(_but_last), 1 / (1 + g[_but_last] + g[_all]) - 1 / (1 + g[_all]))), _positive, Integer(q), q >= 2)
def _all_but_the_last(p: Proof) -> None:
    p.adopt(lemma_3.all_but_one_factor.proof(), NUMBERED | {tau: _but_last, last: q})


@lemma(_numbered(Eq(*induction_step(_first_k, k))), _positive, Integer(k), Integer(q), k >= 1, k < q)
def _induction_step(p: Proof) -> None:
    p.have(And(In(q, _all), Not(In(q, _first_k))))
    p.adopt(lemma_3.downward_induction.proof(), NUMBERED | {tau: _first_k})


CLAIMS = (
    claim("eq29", "The strata that are not 0", anova.strata_that_remain, display="C.1", needs=LATTICE),
    claim("stratum_products", "A stratum, from the terms inside it", anova.stratum_as_products, display="C.2"),
    claim("effect_rank", "The rank of a stratum", anova.stratum_rank),
    claim("by_effects", "The product in (16), by effects", anova.product_by_effects, _c3, display="C.3", needs=LATTICE),
    claim("term_product", "A product of terms' projections", effects.product_of_terms),
    claim(
        "by_terms",
        "The sum in (17), by terms",
        _term_by_term,
        display="C.4",
        note="Sets of terms with no common factor are left out, which is right by minsun.intercept_vanishes.",
    ),
    claim("intercept_vanishes", "The intercept adds nothing to R", anova.intercept_vanishes, form="extension"),
    claim(
        "eq30",
        "Lemma 3: the sum of U′ above a term",
        lemma_3.sum_above,
        Eq(Sum(above(tau), lambda sigma: U(sigma)), -1 + 1 / (1 + _g_above(tau))),
        display="C.5",
    ),
    claim("eq31", "Lemma 3: U′ in closed form", lemma_3.in_closed_form, _c6, display="C.6"),
    claim("intersection", "When an intersection holds a term", lemma_3.intersection_holds),
    claim("sum_above", "The sum of U′, by Lemma 2(e)", lemma_3.sum_by_lemma_2, display="C.7"),
    claim("all_but_last", "U′ for all factors but the last", _all_but_the_last, display="C.8"),
    claim(
        "U_recursion",
        "U′ from the terms above",
        lemma_3.recursion,
        Eq(U(tau), -1 + 1 / (1 + _g_above(tau)) - Sum(strictly_above(tau), lambda sigma: U(sigma))),
        display="C.9",
    ),
    claim(
        "U_induction",
        "The induction step for U′",
        _induction_step,
        display="C.10",
        note="The step uses (31) for every larger term, not only for those with k + 1 factors.",
    ),
    claim("balanced", "A balanced layout has P_τ P_σ = P_{τ∩σ}", balanced.full_layout, form="reconstructed"),
    claim("theorem3", "Theorem 3: the marginal likelihood", balanced.theorem_3, form="reconstructed"),
    claim("theorem3_residual", "Theorem 3: R", balanced.theorem_3_residual, form="reconstructed"),
    claim("main_effects", "Main effects: the marginal likelihood", balanced.main_effects, form="reconstructed"),
    claim("main_effects_residual", "Main effects: R", balanced.main_effects_residual, form="reconstructed"),
)
