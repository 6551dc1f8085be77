"""Balanced q-way layouts: with every interaction (Theorem 3), and with main effects only."""

from collections.abc import Callable

from derive.language import *
from derive.lemma import Lemma, derivation, lemma
from derive.library.subsets import product_expanded
from derive.library.sums import product_of_one
from derive.minsun import anova, effects, model, orthogonal, stacked
from derive.minsun.cells import (
    a,
    axes,
    balanced_meet,
    cell_count,
    cell_means_by_factors,
    cells,
    cells_counted,
    cells_full_rank,
    intercept_gram,
    levels,
    observations,
    one_cell,
)
from derive.minsun.filters import every, no_factor_0
from derive.minsun.model import P, g, total
from derive.minsun.terms import above, factors, tau, terms
from derive.proof import Proof
from derive.proof.citing import Citation, at


def _design(term_of: Callable[[Term], Term], blocks: Term, base: Like) -> dict[Term, Term]:
    """Values for the general model, where block j holds the cell indicators of `term_of(j)`."""
    return {
        model.J: blocks,
        model.o: term(base),
        model.n: observations,
        model.p_: Lambda(lambda j: cell_count(term_of(j))),
        model.blocks: Lambda(lambda j: cells(term_of(j))),
    }


def _main_effect(j: Term) -> Term:
    return Meet(Set(j), factors)


FULL, MAIN = _design(lambda tau: tau, terms, empty), _design(_main_effect, factors, 0)


def in_design(general: Lemma, design: dict[Term, Term]) -> Citation:
    used = at(general).variables
    return at(general, **{x.data.name: value for x, value in design.items() if x in used})


def _hypotheses(design: dict[Term, Term], *general: Term) -> list[Term]:
    return [no_factor_0, levels, *(substitute(h, design) for h in general)]


@lemma(And(substitute(model.full_rank, FULL), substitute(effects.lattice, FULL)), levels)
def full_layout(p: Proof) -> None:
    """A balanced layout has P_τ P_σ = P_{τ∩σ}."""
    p.have(substitute(model.full_rank, FULL), cells_full_rank)
    p.have(ForAll(every, lambda tau: PositiveDefinite(cells(tau).T @ cells(tau))), cells_full_rank)
    p.have(substitute(effects.lattice, FULL), P, balanced_meet)


@derivation(levels, Subset(tau, factors))
def degrees_of_freedom(p: Proof) -> None:
    """The rank of an effect in a balanced layout."""
    p.calc(substitute(effects.rank_of(tau), FULL)).by(cells_counted).by(product_expanded).done()


@derivation(*_hypotheses(FULL, model.positive))
def theorem_3_residual(p: Proof) -> None:
    """Theorem 3: R in a balanced layout."""
    p.use(full_layout)
    p.use(in_design(stacked.precision_definite, FULL))
    p.use(in_design(anova.residual, FULL))


sample_size = named("n", "n", observations)


def _marginal(design: dict[Term, Term], product: Term) -> Term:
    nu, quadratic = sample_size - 1, substitute(model.form(model.y, model.R), design)
    return Gamma(nu / 2) * (pi * quadratic) ** -(nu / 2) / sqrt(sample_size) * product


@derivation(*_hypotheses(FULL, model.positive, model.unexplained))
def theorem_3(p: Proof) -> None:
    """Theorem 3: the marginal likelihood of a balanced layout."""
    p.use(full_layout)
    p.use(one_cell, tau=empty)
    p.have(Eq(sample_size, observations), sample_size)
    p.use(in_design(stacked.precision_definite, FULL))
    p.use(in_design(stacked.residual_positive, FULL))
    product = Product(terms, lambda xi: (1 + total(above(xi))) ** (-half * Product(xi, lambda i: a[i] - 1)))
    chain = p.calc(substitute(model.marginal, FULL)).by(p.use(in_design(anova.marginal, FULL)))
    chain.by(degrees_of_freedom, intercept_gram).to(_marginal(FULL, product), sample_size).done()


@lemma(And(*(substitute(h, MAIN) for h in (model.full_rank, orthogonal.orthogonal))), no_factor_0, levels)
def main_layout(p: Proof) -> None:
    """Main effects overlap only in the intercept."""
    p.have(substitute(model.full_rank, MAIN), cells_full_rank)
    with p.fix("i", axes) as i, p.fix("j", axes) as j, p.assume(Ne(i, j)):
        p.have(Eq(Meet(_main_effect(i), _main_effect(j)), empty))
        claim = substitute(Eq(P(i) @ P(j), P(model.o)), MAIN)
        p.have(claim, P, balanced_meet, cell_means_by_factors)


@derivation(*_hypotheses(MAIN, model.positive))
def main_effects_residual(p: Proof) -> None:
    """R for main effects in a balanced layout."""
    p.use(main_layout)
    p.use(in_design(stacked.precision_definite, MAIN))
    p.use(in_design(orthogonal.residual, MAIN))


@derivation(*_hypotheses(MAIN, model.positive, model.unexplained))
def main_effects(p: Proof) -> None:
    """The marginal likelihood for main effects in a balanced layout."""
    p.use(main_layout)
    p.have(Eq(sample_size, observations), sample_size)
    intercept = _main_effect(term(0))
    p.have(Eq(intercept, empty))
    one = p.have(Eq(cell_count(intercept), 1), at(one_cell, tau=intercept))
    p.use(in_design(stacked.precision_definite, MAIN))
    p.use(in_design(stacked.residual_positive, MAIN))
    with p.fix("j", factors) as j:
        p.have(
            Eq(cell_count(_main_effect(j)), a[j]), cells_counted, p.have(Eq(_main_effect(j), Set(j))), product_of_one
        )
    widths = p.result
    product = Product(factors, lambda j: (1 + g[j]) ** -((a[j] - 1) / 2))
    chain = p.calc(substitute(model.marginal, MAIN)).by(p.use(in_design(orthogonal.marginal_by_blocks, MAIN)))
    chain.by(widths, intercept_gram).to(_marginal(MAIN, product), sample_size, using=[one]).done()
