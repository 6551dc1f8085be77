"""The formulas that `numeric` runs are the derived ones."""

from derive.language import *
from derive.lemma import lemma
from derive.library.subsets import alternation
from derive.minsun import balanced, bayes_factor, cells, closed_form, effects, orthogonal, stacked, strata, terms
from derive.minsun import coefficients as u_forms
from derive.minsun.bayes_factor import error, null_marginal, squares
from derive.minsun.coefficients import gamma, u, within
from derive.minsun.marginal import theorem_1
from derive.minsun.model import (
    COMMUTING_MODEL,
    MODEL,
    Γ,
    J,
    N,
    R,
    dimension,
    form,
    g,
    gram,
    inflation,
    marginal,
    nu,
    o,
    p_,
    positive,
    precision,
    total,
    unexplained,
    y,
)
from derive.minsun.terms import above, tau
from derive.proof import Proof
from numeric.formulas import minsun, mixtures
from proofs_check.ledger.minsun.indexing import claim
from proofs_check.ledger.tracing import run, vector

_ranks, _sums, _squares = vector(Γ, lambda s: dimension(s)), vector(Γ, total), vector(Γ, lambda s: squares(s))


@lemma(
    Eq(u(gamma), run(minsun.u_step, vector(gamma, g), vector(gamma, lambda j: u(Without(gamma, j))))),
    *u_forms.recurrence.hypotheses,
)
def u_step(p: Proof) -> None:
    p.use(u_forms.recurrence)


@lemma(Eq(Integral(positives, lambda t: run(minsun.u_integrand, t, vector(gamma, g))), u(gamma)), positive, within)
def u_integrand(p: Proof) -> None:
    p.calc(p.sides[0]).through(u_forms.as_integral).done()


_signs = vector(above(tau), lambda sigma: alternation(sigma, tau))


@lemma(
    Eq(terms.U(tau), run(minsun.u_tau, _signs, vector(above(tau), lambda sigma: total(above(sigma))))),
    *terms.by_inversion.hypotheses,
)
def u_tau(p: Proof) -> None:
    p.use(terms.by_inversion)


@lemma(Eq(det(inflation), exp(run(minsun.log_determinant, _ranks, _sums))), *COMMUTING_MODEL)
def log_determinant(p: Proof) -> None:
    p.use(strata.determinant)


@lemma(Eq(form(y, R), run(minsun.quadratic_form, error, _squares, _sums)), *COMMUTING_MODEL)
def quadratic_form(p: Proof) -> None:
    p.use(stacked.precision_definite)
    p.use(bayes_factor.quadratic_by_strata)


_blocks = vector(J, lambda j: det(gram(j))), vector(J, p_), vector(J, g)


@lemma(Eq(marginal, exp(run(minsun.log_marginal, nu, form(y, R), det(precision), *_blocks))), *MODEL, unexplained)
def log_marginal(p: Proof) -> None:
    p.use(stacked.precision_definite)
    p.use(stacked.residual_positive)
    p.use(theorem_1)


@lemma(
    Eq(marginal, exp(run(minsun.log_marginal_strata, nu, det(gram(o)), error, _ranks, _squares, _sums))),
    *COMMUTING_MODEL,
    unexplained,
)
def log_marginal_strata(p: Proof) -> None:
    p.use(stacked.precision_definite)
    p.use(stacked.residual_positive)
    p.calc(marginal).by(closed_form.theorem_2).by(p.use(bayes_factor.quadratic_by_strata)).done()


@lemma(
    Eq(substitute(effects.rank_of(tau), balanced.FULL), run(minsun.anova_rank, vector(tau, cells.a))),
    *balanced.degrees_of_freedom.hypotheses,
)
def anova_rank(p: Proof) -> None:
    p.use(balanced.degrees_of_freedom)


def _main_squares(j: Term) -> Term:
    return substitute(orthogonal.block_squares(j), balanced.MAIN)


_main = vector(terms.factors, cells.a), vector(terms.factors, _main_squares), vector(terms.factors, g)
_main_error = substitute(orthogonal.error, balanced.MAIN)


@lemma(
    Eq(
        substitute(marginal, balanced.MAIN),
        exp(run(minsun.log_marginal_main_effects, cells.observations, _main_error, *_main)),
    ),
    *balanced.main_effects.hypotheses,
)
def log_marginal_main_effects(p: Proof) -> None:
    p.use(balanced.main_layout)
    for fact in stacked.precision_definite, stacked.residual_positive, orthogonal.quadratic_by_blocks:
        quadratic = p.use(balanced.in_design(fact, balanced.MAIN))
    p.calc(p.sides[0]).by(p.use(balanced.main_effects)).by(quadratic, balanced.sample_size).done()


_ratio = run(mixtures.log_likelihood_ratio, nu, error, _ranks, _squares, _sums)


@lemma(Eq(marginal, null_marginal * exp(_ratio)), *COMMUTING_MODEL, unexplained)
def log_likelihood_ratio(p: Proof) -> None:
    p.use(stacked.precision_definite)
    p.use(stacked.residual_positive)
    p.use(bayes_factor.null_model)
    quadratic, whole = p.use(bayes_factor.quadratic_by_strata), p.use(bayes_factor.total_by_strata)
    explained = Sum(Γ, lambda gamma: squares(gamma) / (1 + total(gamma)) * total(gamma))
    rest = Sum(Γ, lambda gamma: squares(gamma) - squares(gamma) / (1 + total(gamma)))
    fit = p.have(
        Eq(1 + explained / quadratic.sides[1], form(y, N) / quadratic.sides[1]), p.have(Eq(explained, rest)), whole
    )
    p.calc(marginal).by(bayes_factor.given_g).to(p.sides[1], fit).done()


CLAIMS = tuple(
    claim(f"numeric.{proved.name}", f"numeric's {proved.name} is the derived formula", proved, form="extension")
    for proved in (
        u_step,
        u_integrand,
        u_tau,
        log_determinant,
        quadratic_form,
        log_marginal,
        log_marginal_strata,
        anova_rank,
        log_marginal_main_effects,
        log_likelihood_ratio,
    )
)
