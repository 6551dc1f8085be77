"""Appendix 2, the proof of Theorem 2: displays 2.1 to 2.8, and two formulas that our copy has lost."""

from derive.distributions import Normal
from derive.kernel.definitions import unfolded
from derive.language import *
from derive.lee.bayes_factors import theorem_2
from derive.lee.divergence import expected_log_ratio
from derive.lee.marginals import (
    DATA,
    NULL_DATA,
    S,
    alternative_marginal,
    by_sample_means,
    delta,
    m_1,
    m_2,
    nu,
    null_marginal,
    null_residual,
    predictive,
    residual_freedom,
    squares,
    within,
    ybar,
)
from derive.lee.model import (
    MODEL,
    V,
    V_positive,
    f_1,
    f_2,
    first_mean,
    gamma,
    groups,
    k,
    mu,
    n,
    other_mean,
    reference_prior,
    sigma2,
    theta,
    theta_1,
    theta_10,
    total,
)
from derive.lee.parameters import (
    jacobian_determinant,
    means_are_linear,
    means_give_parameters,
    orthogonality,
    parameters_reach_all_means,
)
from derive.lee.recursion import c_sequence, c_solved, pivots
from derive.lemma import lemma
from derive.proof import Proof
from proofs_check.claim import Claim
from proofs_check.ledger.lee.needs import FIRST_WEIGHT, VARIATION

T2 = define(
    "T2",
    "T_{#1}^2(#2)",
    lambda i, theta_1: Cases(
        Eq(i, 1),
        n[1] * (ybar(1) - first_mean(theta_1, theta)) ** 2,
        n[i] * (ybar(i) - other_mean(i, theta_1, theta)) ** 2,
    ),
)


def _likelihood(effect: Term) -> Term:
    height = Product(groups, lambda i: (1 / (2 * pi * sigma2)) ** (n[i] / 2))
    return height * exp(-Sum(groups, lambda i: 1 / (2 * sigma2) * (squares(i) + T2(i, effect))))


@lemma(Eq(f_2, _likelihood(theta_1)), *MODEL, sigma2 > 0)
def alternative_likelihood(p: Proof) -> None:
    """The likelihood of the alternative model."""
    p.use(V_positive)
    each = p.have(ForAll(groups, lambda i: Eq(T2(i, theta_1), n[i] * (ybar(i) - mu(i, theta_1, theta)) ** 2)), T2, mu)
    p.calc(f_2).by(by_sample_means).to(p.sides[1], each, within, S, total, Normal).done()


@lemma(Eq(f_1, _likelihood(theta_10)), *MODEL, sigma2 > 0)
def null_likelihood(p: Proof) -> None:
    """The likelihood of the null model."""
    p.use(V_positive)
    p.use(alternative_likelihood, theta_1=theta_10)


@lemma(reference_prior(sigma2) > 0, sigma2 > 0)
def reference_prior_positive(p: Proof) -> None:
    """The reference prior is positive."""


_g_2 = (
    (2 * pi) ** (-nu / 2)
    * Product(groups, lambda i: n[i] ** -half)
    * Gamma(nu / 2)
    * (S / 2) ** (-nu / 2)
    * Abs(gamma[1])
)
_null_squares = S + gamma[1] ** -2 * c_sequence[k] * delta**2
_g_1 = (
    (2 * pi) ** (-(nu + 1) / 2) * pivots(c_sequence, n) * Gamma((nu + 1) / 2) * (_null_squares / 2) ** (-(nu + 1) / 2)
)
g_1, g_2 = named("g_1", r"g_1(\mathbf{x})", _g_1), named("g_2", r"g_2(\mathbf{x})", _g_2)


@lemma(Eq(m_1, unfolded(predictive(V))), *NULL_DATA)
def null_formula(p: Proof) -> None:
    """The marginal likelihood of the null model."""
    p.use(V_positive)
    p.use(null_residual, a=V)
    p.calc(m_1).by(null_marginal).by(predictive).done()


@lemma(Eq(m_2, _g_2), *DATA)
def g_2_formula(p: Proof) -> None:
    """g₂ is the alternative's marginal likelihood."""
    p.use(residual_freedom)
    p.use(alternative_marginal)


@lemma(Eq(m_1, _g_1), *NULL_DATA)
def g_1_formula(p: Proof) -> None:
    """g₁ is the null's marginal likelihood."""
    p.use(V_positive)
    p.use(null_residual, a=V)
    solved = p.use(c_solved)
    bracket = p.have(Eq(_null_squares, S + delta**2 / V), solved)
    p.have(_null_squares > 0, bracket)
    p.calc(m_1).by(null_formula).to(_g_1, bracket, solved).done()


@lemma(Eq(m_2 / m_1, g_2 / g_1), *DATA)
def reference_bayes_factor(p: Proof) -> None:
    """The Bayes factor under the reference priors."""
    p.use(residual_freedom)
    p.use(c_solved)
    p.have(Eq(*p.sides), p.use(g_2_formula), p.use(g_1_formula), g_1, g_2)


_LOST = "Our copy has lost this formula."

CLAIMS = (
    Claim("lee.eq24", null_likelihood, ("2.1",), "printed"),
    Claim("lee.eq25", reference_prior_positive, ("2.2",), "printed", defines=(reference_prior(sigma2),)),
    Claim("lee.m1", null_formula, form="reconstructed", note=_LOST),
    Claim("lee.c_recursion", c_solved, needs=(FIRST_WEIGHT,)),
    Claim("lee.eq26", reference_prior_positive, ("2.3",), "printed", defines=(reference_prior(sigma2),)),
    Claim("lee.eq27", alternative_likelihood, ("2.4",), "printed"),
    Claim("lee.means", means_give_parameters, ("2.5",), "printed", defines=(mu(variable("j"), theta_1, theta),)),
    Claim("lee.parameters", parameters_reach_all_means, form="reconstructed", needs=(FIRST_WEIGHT,)),
    Claim("lee.slopes", means_are_linear, form="reconstructed"),
    Claim("lee.jacobian", jacobian_determinant, form="reconstructed"),
    Claim("lee.orthogonality", orthogonality, form="reconstructed"),
    Claim(
        "lee.expected_log_ratio",
        expected_log_ratio,
        note="Its slope in b is 0 at b = θ₁, whatever τ and σ₀² are. So θ₁ is orthogonal to σ² too.",
    ),
    Claim("lee.residual_freedom", residual_freedom),
    Claim("lee.m2", alternative_marginal, form="reconstructed", needs=(VARIATION,), note=_LOST),
    Claim(
        "lee.eq28",
        reference_bayes_factor,
        ("2.6",),
        "printed",
        note="This is not yet the divergence-based Bayes factor, which lee.theorem2 gives.",
    ),
    Claim("lee.g2", g_2_formula, ("2.7",), "printed", needs=(VARIATION,)),
    Claim("lee.g1", g_1_formula, ("2.8",), "printed", note="S may be 0, as long as the last bracket is not."),
    Claim("lee.theorem2", theorem_2, form="reconstructed", note="m₂/m₁ is g₂/g₁, by lee.eq28."),
)
