"""Theorem 3's two simplifications, for any layout in which P_τ P_σ = P_{τ∩σ} (Appendix C)."""

from derive.kernel import rules
from derive.language import *
from derive.lemma import derivation, lemma
from derive.library.subsets import supersets
from derive.library.sums import product_by_fibres
from derive.minsun import closed_form, filters, model, projections, stacked, strata
from derive.minsun.coefficients import u
from derive.minsun.effects import (
    LAYOUT,
    Q,
    S,
    at_column,
    by_effect,
    columns,
    count,
    diagonalising,
    effect,
    effect_counted,
    for_layout,
    product_of_terms,
    rank_of,
    single_diagonal,
    terms_commute,
    with_effects,
)
from derive.minsun.filters import proper_subsets
from derive.minsun.model import I, P, n, total
from derive.minsun.terms import (
    Γ,
    U,
    above,
    factors,
    for_terms,
    grouped_by_term,
    positive,
    supersets_are_terms,
    tau,
    terms,
    xi,
)
from derive.proof import Proof
from derive.proof.citing import at, backwards
from derive.tactics.spectral import diagonalised

gamma = variable("gamma")
N = for_terms(model.N)
_A, _none = for_terms(model.A(gamma)), Zero(n, n)


@lemma(And(In(xi(gamma), terms), Eq(gamma, above(xi(gamma)))), *LAYOUT, In(gamma, Γ), Ne(_A, _none))
def _stratum_is_an_effect(p: Proof) -> None:
    """A stratum that is not 0 belongs to a term."""
    with_effects(p)
    with p.assume(ForAll(columns, lambda r: Ne(S(r), gamma))):
        p.have(Eq(_A, _none), for_layout(projections.stratum_diagonal), at(rules.diagonal_zero, Q=Q))
    with p.fix("r", columns) as r, p.assume(Eq(S(r), gamma)):
        p.use(at_column(filters.of_a_stratum, r), gamma=gamma)
    p.have(_stratum_is_an_effect.statement)


@lemma(Implies(Ne(_A, _none), Eq(gamma, supersets(factors, xi(gamma)))), *LAYOUT, In(gamma, Γ))
def strata_that_remain(p: Proof) -> None:
    """A stratum is 0 unless it is all the terms above one."""
    with p.assume(Ne(_A, _none)):
        p.use(_stratum_is_an_effect)
        p.have(Eq(gamma, supersets(factors, xi(gamma))), supersets_are_terms)


def _as_products(tau: Term) -> list[Term]:
    return [
        P(tau) @ Product(proper_subsets(tau), lambda sigma: I - P(sigma)),
        Product(proper_subsets(tau), lambda sigma: P(tau) - P(Meet(sigma, tau))),
        Product(tau, lambda j: P(tau) - P(Without(tau, j))),
    ]


@lemma(Eq(for_terms(model.A(above(tau))), *_as_products(tau)), *LAYOUT, In(tau, terms))
def _effect_as_products(p: Proof) -> None:
    """The stratum of an effect, from the projections of the terms inside it."""
    diagonalising(p)
    with p.fix("r", columns) as r:
        p.use(filters.exactly_by_subsets, x=effect(r))
    by_subsets = p.result
    stratum, first, second, third = p.sides
    p.have(Eq(stratum, first), by_effect, by_subsets, at(by_subsets)[1])
    p.have(Eq(first, second), by_effect, at(by_subsets)[0])
    p.have(Eq(second, third), by_effect, at(by_subsets)[1], filters.exactly_by_factors)


@lemma(Eq(_A, *_as_products(xi(gamma))), *LAYOUT, In(gamma, Γ), Ne(_A, _none))
def stratum_as_products(p: Proof) -> None:
    """A stratum, from the projections of the terms inside its intersection."""
    p.use(terms_commute)
    p.use(_stratum_is_an_effect)
    products = p.use(_effect_as_products, tau=xi(gamma))
    p.calc(_A).to(for_terms(model.A(above(xi(gamma))))).by(at(products)[0]).done()


@lemma(Eq(for_terms(model.dimension(gamma)), rank_of(xi(gamma))), *LAYOUT, In(gamma, Γ), Ne(_A, _none))
def stratum_rank(p: Proof) -> None:
    """The rank of a stratum, by inclusion and exclusion."""
    diagonalising(p)
    p.use(_stratum_is_an_effect)
    chain = p.calc(p.sides[0]).to(for_terms(model.dimension(above(xi(gamma))))).by(model.dimension, by_effect)
    chain.to(count(xi(gamma))).by(effect_counted).done()


@derivation(*LAYOUT, positive)
def product_by_effects(p: Proof) -> None:
    """The product in Theorem 2, effect by effect."""
    with_effects(p)
    with p.fix("r", columns) as r:
        p.use(at_column(filters.same_inflation, r))
    same = p.result
    grouped = p.use(
        product_by_fibres, K=terms, J=columns, phi=lambda r: effect(r), f=lambda xi: 1 + total(above(xi)), c=-half
    )
    by_strata = p.use(for_layout(strata.powers_by_strata), c=-half)
    chain = p.calc(for_terms(closed_form.strata_factor)).to(by_strata.sides[1]).by(backwards(by_strata))
    chain.by(same).by(backwards(grouped)).by(effect_counted).done()


@lemma(Eq(N @ P(empty), _none), *LAYOUT)
def intercept_vanishes(p: Proof) -> None:
    """Sets of terms with no common factor add nothing to R."""
    p.have(Eq(*p.sides), using=[p.use(for_layout(projections.projects), j=empty)])


@derivation(*LAYOUT, positive)
def correction_by_terms(p: Proof) -> None:
    """The sum in (17), term by term."""
    diagonalising(p)
    single = diagonalised(Q, single_diagonal)
    chain = p.calc(for_terms(strata.correction)).by(product_of_terms, single)
    target = Sum(terms, lambda tau: U(tau) * (N @ P(tau)))
    with p.fix("r", columns) as r:

        def kept(tau: Term) -> Term:
            return (1 - Indicator(In(empty, S(r)))) * Indicator(In(tau, S(r)))

        grouped = p.use(grouped_by_term, G=terms, w=kept)
        with p.fix("gamma", Γ) as gamma:
            claim = Eq(u(gamma) * kept(xi(gamma)), grouped.sides[1].args[1][gamma])
            with p.assume(Eq(xi(gamma), empty)):
                nothing = p.recall(Eq(xi(gamma), empty))
                p.have(claim, nothing)
            with p.assume(Ne(xi(gamma), empty)):
                p.have(claim)
            p.have(claim)
        each = p.result
        p.calc(chain.term.args[1][r]).to(Sum(Γ, lambda gamma: u(gamma) * kept(xi(gamma)))).by(each).by(
            backwards(grouped)
        ).done()
    chain.by(p.result).to(target, single).done()


@derivation(*LAYOUT, positive)
def residual(p: Proof) -> None:
    """Theorem 3: R, term by term."""
    p.use(terms_commute)
    p.use(for_layout(stacked.precision_definite))
    p.calc(for_terms(model.R)).by(for_layout(closed_form.residual)).by(correction_by_terms).done()


@derivation(*LAYOUT, positive, for_terms(model.unexplained))
def marginal(p: Proof) -> None:
    """Theorem 3: the marginal likelihood, effect by effect."""
    p.use(terms_commute)
    p.use(for_layout(stacked.precision_definite))
    p.use(for_layout(stacked.residual_positive))
    p.calc(for_terms(model.marginal)).by(for_layout(closed_form.theorem_2)).by(product_by_effects).done()
