"""A layout in which P_τ P_σ = P_{τ∩σ}: each column of the common basis then belongs to one effect."""

from derive.kernel import rules
from derive.language import *
from derive.lemma import Lemma, lemma
from derive.library.subsets import alternation, moebius_over_subsets
from derive.library.sums import both_by_indicators, sum_by_fibres
from derive.minsun import filters, model, projections
from derive.minsun.filters import closed, every, generated, least, no_factor_0
from derive.minsun.model import P, commute, p_
from derive.minsun.terms import Γ, above, factors, for_terms, tau, terms, xi
from derive.proof import Proof
from derive.proof.citing import Citation, at, backwards
from derive.tactics.spectral import diagonalised, projection

gamma = variable("gamma")
Q, columns = for_terms(projections.Q), projections.columns


def S(r: Term) -> Term:
    return for_terms(projections.S(r))


def for_layout(general: Lemma) -> Citation:
    """A lemma about any blocks, for the terms of a layout."""
    return at(general, J=terms, o=empty)


effect = define("e", "e_{#1}", lambda r: least(S(r)))
lattice = ForAll(every, lambda tau: ForAll(every, lambda sigma: Eq(P(tau) @ P(sigma), P(Meet(tau, sigma)))))
LAYOUT = (*map(for_terms, model.DESIGN[1:]), no_factor_0, lattice)
_blocks = for_terms(model.K)


@lemma(And(Subset(every, _blocks), Subset(_blocks, every), *map(for_terms, model.COMMUTING)), *LAYOUT)
def terms_commute(p: Proof) -> None:
    """The projections of two terms commute."""
    p.have(Subset(every, _blocks))
    p.have(Subset(_blocks, every))
    with p.fix("tau", every) as tau, p.fix("sigma", every) as sigma:
        swap = p.have(Eq(Meet(tau, sigma), Meet(sigma, tau)))
        p.have(commute(tau, sigma), p.recall(lattice), swap)


def diagonalising(p: Proof) -> None:
    p.use(terms_commute)
    p.use(for_layout(projections.common_basis))


single_diagonal = for_layout(projections.common_basis)[1]


@lemma(ForAll(columns, lambda r: And(Subset(S(r), every), closed(S(r)))), *LAYOUT)
def blocks_closed(p: Proof) -> None:
    """The terms that keep a column are closed under intersection."""
    diagonalising(p)
    with p.fix("r", columns) as r:
        with p.fix("a", every) as a, p.fix("b", every) as b:
            product = p.use(p.recall(lattice), tau=a, sigma=b).conclusion
            p.use(p.calc(product).by(diagonalised(Q, single_diagonal), rules.diagonal_equality).so(), r=r)
            p.use(both_by_indicators, A=In(a, S(r)), B=In(b, S(r)), C=In(Meet(a, b), S(r)))
        p.have(And(Subset(S(r), every), closed(S(r))))


@lemma(ForAll(columns, lambda r: And(Subset(S(r), every), generated(S(r), effect(r)))), *LAYOUT)
def by_effects(p: Proof) -> None:
    """A term keeps a column just when it holds that column's effect."""
    p.use(blocks_closed)
    with p.fix("r", columns) as r:
        p.use(filters.is_generated, held=S(r))
        p.have(And(Subset(S(r), every), generated(S(r), effect(r))), effect)


def at_column(general: Lemma, r: Term) -> Citation:
    return at(general, held=S(r), x=effect(r))


def with_effects(p: Proof) -> None:
    diagonalising(p)
    p.use(by_effects)


@lemma(Eq(P(tau), projection(Q, lambda r: Subset(effect(r), tau))), *LAYOUT, Subset(tau, factors))
def term_diagonal(p: Proof) -> None:
    """The eigenvalues of a term's projection."""
    with_effects(p)
    p.calc(P(tau)).by(single_diagonal).by(by_effects).done()


_stratum = for_terms(model.A(above(tau)))


@lemma(Eq(_stratum, projection(Q, lambda r: Eq(effect(r), tau))), *LAYOUT, In(tau, terms))
def effect_diagonal(p: Proof) -> None:
    """The eigenvalues of the stratum of the terms above τ."""
    with_effects(p)
    with p.fix("r", columns) as r:
        p.use(at_column(filters.same_generator, r))
    same = p.result
    p.calc(_stratum).by(for_layout(projections.stratum_diagonal)).by(same).done()


by_effect = diagonalised(Q, term_diagonal, effect_diagonal)


def count(tau: Term) -> Term:
    return Sum(columns, lambda r: Indicator(Eq(effect(r), tau)))


def rank_of(tau: Term) -> Term:
    return Sum(Subsets(tau), lambda sigma: alternation(tau, sigma) * p_[sigma])


@lemma(Eq(count(tau), rank_of(tau)), *LAYOUT, Subset(tau, factors))
def effect_counted(p: Proof) -> None:
    """The number of columns of an effect, by Möbius inversion."""
    diagonalising(p)
    with p.fix("sigma", Subsets(tau)) as sigma:
        fibres = p.use(sum_by_fibres, K=Subsets(sigma), J=columns, phi=lambda r: effect(r), f=lambda r, xi: 1)
        chain = p.calc(Sum(Subsets(sigma), count)).by(fibres).to(trace(P(sigma)), by_effect)
        chain.by(for_layout(projections.trace_of_projection)).done()
    widths = p.result
    p.calc(count(tau)).by(backwards(p.use(moebius_over_subsets, J=tau, f=count))).by(widths).done()


@lemma(Eq(model.P_of(gamma), P(xi(gamma))), *LAYOUT, In(gamma, Γ))
def product_of_terms(p: Proof) -> None:
    """The product of some terms' projections is that of their intersection."""
    diagonalising(p)
    p.use(blocks_closed)
    p.have(Subset(gamma, every))
    p.have(Eq(*p.sides), for_layout(projections.product_diagonal), single_diagonal, filters.intersection_held)
