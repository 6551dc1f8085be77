"""Theorems 2 and 4. Given g, the prior θ₁ ~ N(θ₁₀, gσ²V) has the Bayes factor B(g), and each test is a mean of B(g)."""

from derive.distributions import Normal
from derive.kernel import rules
from derive.kernel.terms import function
from derive.kernel.theorem import Theorem
from derive.language import *
from derive.lee.divergence import divergence_prior
from derive.lee.intrinsic import (
    TRAINING,
    VARIANCES,
    W,
    any_group,
    over_the_null_means,
    pi_I,
    spread,
    variance_prior,
    variances_positive,
)
from derive.lee.marginals import (
    DATA,
    S,
    alternative_marginal,
    delta,
    estimate,
    integrated_likelihood,
    m_1,
    m_2,
    nu,
    null_marginal,
    over_the_variance,
    predictive,
    reference_marginal,
    residual_freedom,
    weighted,
    within,
)
from derive.lee.model import (
    V,
    f_2,
    g,
    gamma,
    omega,
    over,
    reference_prior,
    sigma2,
    sigma2_0,
    tau,
    theta,
    theta_1,
    theta_10,
    total,
)
from derive.lemma import derivation, lemma
from derive.library.mixtures import (
    InverseGamma,
    VarianceRatio,
    cauchy_as_mixture,
    inverse_gamma_mass,
    show_convergence,
    variance_ratio_mass,
)
from derive.library.normal import normal_overlap
from derive.proof import Proof
from derive.proof.citing import at

c = variable("c")
t2 = named("t2", "t^2", nu * delta**2 / (V * S))
B = define("B", "B(#1)", lambda g: (1 + g) ** (nu / 2) * (1 + g / (1 + t2 / nu)) ** (-(nu + 1) / 2))


@lemma(Eq(predictive(V * (1 + g)), predictive(V) * B(g)), *DATA, g > 0)
def given_g(p: Proof) -> None:
    """The Bayes factor, given g."""
    p.use(residual_freedom)
    p.have(Eq(*p.sides), predictive, B, t2)


def _mean_converges(p: Proof, mixture: Term, mass: Theorem, g: Term) -> None:
    """B is at most (1 + t²/ν)^((ν+1)/2). `g` is a function of the mixture's variable."""
    decay = Lambda(lambda x: log(1 + g[x]) / 2 + (nu + 1) / 2 * log(1 + t2 / nu / (1 + g[x])))
    show_convergence(p, mixture, mass, (1 + t2 / nu) ** ((nu + 1) / 2), decay, B)


# The divergence-based prior

pi_S = divergence_prior(theta_1, sigma2)
m_S = named("m_S", r"m^S(\mathbf{x})", over(reference_prior(sigma2) * pi_S * f_2, theta, theta_1, sigma2))
B_S = named("B_S_21", "B_{21}^S", m_S / m_1)
_zellner_siow = InverseGamma(g, half, total / 2)
divergence_mixture = over(_zellner_siow * B(g), g)


@lemma(Converges(divergence_mixture), *DATA)
def divergence_mixture_converges(p: Proof) -> None:
    """The mean of B(g) under the divergence-based prior is finite."""
    p.use(residual_freedom)
    _mean_converges(p, divergence_mixture, p.use(inverse_gamma_mass, a=half, b=total / 2), function(g, g))


@derivation(*DATA, c > 0)
def against_the_cauchy_prior(p: Proof) -> None:
    """Integrating over θ₁ and σ², with the Cauchy prior as a mixture."""
    p.use(residual_freedom)
    p.use(divergence_mixture_converges)
    outside = c * _zellner_siow
    kernel = outside * reference_prior(sigma2) * Abs(gamma[1]) * within(sigma2)
    normals = Normal(theta_1, estimate, sigma2 * V) * Normal(theta_1, theta_10, g * (sigma2 * V))
    chain = p.calc(over(c * weighted(theta_1, V) * pi_S, theta_1, sigma2)).by(divergence_prior).by(cauchy_as_mixture)
    chain.by(rules.tonelli).to(over(kernel * normals, theta_1, g, sigma2), Normal)
    chain.by(rules.integral_scale, normal_overlap).by(rules.tonelli)
    chain.to(over(outside * weighted(theta_10, V * (1 + g)), sigma2, g))
    chain.by(rules.integral_scale, over_the_variance, given_g).to(over(c * predictive(V) * (_zellner_siow * B(g)), g))
    chain.by(rules.integral_scale).done()


@derivation(*DATA)
def divergence_bayes_factor(p: Proof) -> None:
    """The divergence-based Bayes factor, as a mean of B(g)."""
    p.use(residual_freedom)
    p.use(divergence_mixture_converges)
    null = p.use(null_marginal)
    chain = p.calc(m_S).by(m_S).by(rules.integral_scale, integrated_likelihood)
    marginal = chain.to(over(1 * weighted(theta_1, V) * pi_S, theta_1, sigma2)).by(against_the_cauchy_prior).done()
    p.calc(B_S).by(B_S).by(marginal, null).to(divergence_mixture).done()


posterior = define(
    "pi_N_posterior",
    r"\pi^N(#1, #2 \mid \mathbf{x})",
    lambda t, v: substitute(over(reference_prior(sigma2) * f_2, theta), {theta_1: t, sigma2: v}) / m_2,
)
expected_prior = over(pi_S * posterior(theta_1, sigma2), theta_1, sigma2)


@lemma(Eq(B_S, m_2 / m_1 * expected_prior), *DATA)
def theorem_2(p: Proof) -> None:
    """The divergence-based Bayes factor."""
    p.use(residual_freedom)
    p.use(divergence_mixture_converges)
    null, alternative, mixture = p.use(null_marginal), p.use(alternative_marginal), p.use(divergence_bayes_factor)
    chain = p.calc(expected_prior).by(posterior).by(alternative).by(rules.integral_scale, integrated_likelihood)
    chain.to(over(1 / reference_marginal * weighted(theta_1, V) * pi_S, theta_1, sigma2))
    p.have(Eq(*p.sides), chain.by(against_the_cauchy_prior).done(), mixture, null, alternative)


# The intrinsic prior. The null's reference prior has the constant c₁ = 1, which a Bayes factor does not depend on.

INTRINSIC = (*DATA, any_group)
given_variances = over(reference_prior(sigma2_0) * f_2 * pi_I, tau, theta, theta_1)
m_I = named("m_I", r"m_2^I(\mathbf{x})", over(given_variances, sigma2_0, sigma2))
B_I = named("B_I_21", "B_{21}^I", m_I / m_1)
intrinsic_g = (1 + omega) * W / V
intrinsic_mixture = over(VarianceRatio(omega) * B(intrinsic_g), omega)


@derivation(*TRAINING, *VARIANCES)
def over_all_means(p: Proof) -> None:
    """Likelihood times intrinsic prior, integrated over all the means."""
    p.use(variances_positive)
    variances = reference_prior(sigma2_0) * variance_prior(sigma2, sigma2_0)
    effect = Normal(theta_1, theta_10, spread * W)
    chain = p.calc(given_variances).by(rules.integral_scale, over_the_null_means)
    chain.to(over(variances * effect * f_2, theta, theta_1)).by(rules.integral_scale, integrated_likelihood)
    constant = variances * Abs(gamma[1]) * within(sigma2)
    chain.to(over(constant * (Normal(theta_1, estimate, sigma2 * V) * effect), theta_1), Normal)
    chain.by(rules.integral_scale, normal_overlap).done()


@lemma(Converges(intrinsic_mixture), *INTRINSIC)
def intrinsic_mixture_converges(p: Proof) -> None:
    """The mean of B(g) under an intrinsic prior is finite."""
    p.use(residual_freedom)
    p.use(variances_positive)
    _mean_converges(p, intrinsic_mixture, p.use(variance_ratio_mass), function(omega, intrinsic_g))


@derivation(*INTRINSIC)
def intrinsic_marginal(p: Proof) -> None:
    """The marginal likelihood under an intrinsic prior."""
    p.use(residual_freedom)
    p.use(variances_positive)
    p.use(intrinsic_mixture_converges)
    with p.fix("sigma2", positives) as v:
        by_variance = over(over_all_means.result, sigma2_0)
        by_ratio = over(VarianceRatio(omega) * weighted(theta_10, V * (1 + intrinsic_g)), omega)
        chain = p.calc(substitute(by_variance, {sigma2: v})).by(at(rules.substitute_power, b=v, r=1))
        chain.to(substitute(by_ratio, {sigma2: v}), reference_prior, variance_prior, VarianceRatio).done()
    substitution = p.result
    chain = p.calc(m_I).by(m_I).by(over_all_means).by(substitution)
    chain.by(rules.tonelli).by(rules.integral_scale, over_the_variance, given_g)
    chain.to(over(predictive(V) * (VarianceRatio(omega) * B(intrinsic_g)), omega)).by(rules.integral_scale).done()


@derivation(*INTRINSIC)
def intrinsic_bayes_factor(p: Proof) -> None:
    """The intrinsic Bayes factor, as a mean of B(g)."""
    p.use(residual_freedom)
    p.use(variances_positive)
    p.use(intrinsic_mixture_converges)
    null, marginal = p.use(null_marginal), p.use(intrinsic_marginal)
    p.calc(B_I).by(B_I).by(marginal, null).to(intrinsic_mixture).done()
