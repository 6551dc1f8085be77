"""Appendix B: Lemma 2 and Theorem 2."""

from derive.language import *
from derive.lemma import lemma
from derive.library import matrices
from derive.minsun import bayes_factor, closed_form, nesting, orthogonal, stacked, strata
from derive.minsun import coefficients as u_forms
from derive.minsun.coefficients import gamma, u
from derive.minsun.model import (
    M_1,
    MODEL,
    Γ,
    I,
    J,
    K,
    P,
    P_of,
    base_commutes,
    dimension,
    g,
    gram,
    inflation,
    o,
    p_,
    precision,
)
from derive.proof import Proof
from derive.proof.citing import backwards
from proofs_check.ledger.minsun.indexing import claim

WITH_THE_BASE = {base_commutes: "The projections commute with P₀ too. That is probably in (13), which we lack."}
DISTINCT = {nesting.distinct: "The indices j₁, …, jₖ of the nested sums are distinct."}
INVERTIBLE = {matrices.capacitance_invertible: "Δ⁻¹ + ω′Φ⁻¹ω is invertible too, as it is in the proof."}

_by_strata = Product(Γ, lambda gamma: (1 + Sum(gamma, g)) ** dimension(gamma))
_grams = Product(K, lambda j: det(gram(j))) * Product(J, lambda j: g[j] ** -p_[j])
_X_tilde = stacked.X_tilde


@lemma(
    Eq(
        det(precision),
        det(gram(o)) * det(M_1) * det(I + _X_tilde @ M_1.inv @ _X_tilde.T),
        _grams * det(inflation),
    ),
    *MODEL,
)
def _determinant(p: Proof) -> None:
    p.use(stacked.reduced_definite)
    start, middle, end = p.sides
    first = p.calc(start).by(stacked.determinant_by_sylvester).by(stacked.O).done()
    p.calc(middle).by(backwards(first)).by(closed_form.determinant_inflated).to(end).done()


CLAIMS = (
    claim("lemma2a", "Lemma 2(a): products and strata are projections", strata.are_projections),
    claim("lemma2b", "Lemma 2(b): strata are orthogonal", strata.are_orthogonal),
    claim("eq22", "Lemma 2(c): the determinant", strata.determinant, Eq(det(inflation), _by_strata), display="B.1"),
    claim(
        "eq23",
        "Lemma 2(d): the inverse",
        strata.inverse,
        Eq(inflation.inv, I + Sum(Γ, lambda gamma: u(gamma) * ((I - P(o)) @ P_of(gamma)))),
        display="B.2",
    ),
    claim(
        "eq24",
        "Lemma 2(e): the sum of u over subsets",
        u_forms.sum_over_nonempty_subsets,
        Eq(Sum(NonemptySubsets(gamma), lambda delta: u(delta)), -1 + 1 / (1 + Sum(gamma, g))),
        display="B.3",
    ),
    claim("strata_fill", "The strata add up to I", strata.fill_the_space),
    claim("block_in_strata", "A block as a sum of strata", strata.block_in_strata),
    claim("by_strata", "The matrix of Lemma 2, by strata", strata.inflation_in_strata, display="B.4"),
    claim("stratum_rank", "The rank of a stratum is its trace", strata.rank_is_trace),
    claim(
        "one_more_block",
        "A product of projections, times one more",
        strata.one_more_block,
        display="B.5",
    ),
    claim("u_one", "u for one block", u_forms.u_of_one),
    claim(
        "u_balance",
        "Each coefficient of the product is 0",
        u_forms.balance,
        note="That each coefficient is 0 suffices for Lemma 2(d). It is not necessary: see minsun.products_vanish.",
    ),
    claim("products_vanish", "A coefficient need not be 0", orthogonal.products_vanish, form="extension"),
    claim(
        "u_recurrence",
        "The recurrence for u",
        u_forms.recurrence,
        Eq(u(gamma), -(Sum(gamma, lambda j: g[j] * u(Without(gamma, j))) / (1 + Sum(gamma, g)))),
        display="B.6",
    ),
    claim(
        "eq18", "Only the sum over orderings obeys the recurrence", u_forms.recurrence_determines, form="reconstructed"
    ),
    claim("u_alternating", "u as an alternating sum", u_forms.alternating, form="extension"),
    claim("u_integral", "u as an integral", u_forms.as_integral, form="extension"),
    claim(
        "nested_sums",
        "The sum of u as nested sums",
        nesting.nested_sums,
        display="B.7",
        needs=DISTINCT,
        note="F and H write out the dots: each is 1 + Σ … with d sums, around 1 or around the collapsed innermost sum.",
    ),
    claim("last_collapse", "The last of the nested sums", nesting.last_collapse, display="B.8"),
    claim("eq25", "The matrix D", stacked.shear_keeps_volume, display="B.9", defines=(stacked.D,)),
    claim("sheared_inverse", "The inverse, after D", stacked.sheared_inverse),
    claim("residual_reduced", "R, with X₀ taken out", stacked.residual_reduced),
    claim("woodbury", "Woodbury's identity", matrices.woodbury, needs=INVERTIBLE),
    claim("eq26", "The fitted part of R, by Woodbury's identity", stacked.fitted_by_woodbury, display="B.10"),
    claim("eq27", "I + O by projections", closed_form.covariance_commuting, display="B.11", needs=WITH_THE_BASE),
    claim("fitted", "The fitted part of R, by projections", closed_form.fitted_in_projections),
    claim("eq17", "R as a sum of projections", closed_form.residual, form="reconstructed", needs=WITH_THE_BASE),
    claim("residual_by_strata", "R as a sum over strata", closed_form.residual_by_strata, form="extension"),
    claim("determinant_reduced", "|X′X + M|, with X₀ taken out", stacked.determinant_reduced),
    claim("determinant_lemma", "The matrix determinant lemma", matrices.determinant_lemma),
    claim("determinant", "|X′X + M| by the matrix of Lemma 2", _determinant, display="B.12"),
    claim(
        "eq28",
        "|X′X + M| as a product over strata",
        closed_form.determinant_factorised,
        Eq(det(precision), _grams * _by_strata),
        display="B.13",
    ),
    claim(
        "eq16", "Theorem 2: the marginal likelihood", closed_form.theorem_2, form="reconstructed", needs=WITH_THE_BASE
    ),
    claim("bayes_factor", "The Bayes factor B(g), by strata", bayes_factor.given_g, form="extension"),
)
