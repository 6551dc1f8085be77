"""The formulas that `numeric` runs, run on terms instead: each is the quantity that was derived."""

from derive.distributions import Normal
from derive.kernel import rules
from derive.kernel.theorem import Theorem
from derive.language import *
from derive.lee.bayes_factors import B, t2
from derive.lee.divergence import KL, divergence_prior, kullback_leibler, sum_divergence, sum_of_divergences
from derive.lee.intrinsic import (
    TRAINING,
    VARIANCES,
    intrinsic_prior,
    mean,
    null_mean,
    pi_I,
    training_sizes,
    variance_prior,
)
from derive.lee.marginals import (
    DATA,
    S,
    alternative_marginal,
    delta,
    m_1,
    m_2,
    nu,
    null_marginal,
    predictive,
    residual_freedom,
)
from derive.lee.model import (
    LAYOUT,
    MODEL,
    V,
    V_positive,
    g,
    gamma,
    groups,
    n,
    omega,
    over,
    sigma2,
    sigma2_0,
    theta_1,
    theta_10,
    total,
)
from derive.lee.one_sided import tail, tail_converges, wrong_side
from derive.lemma import lemma
from derive.library.mixtures import Cauchy, InverseGamma, VarianceRatio, beta_kernel
from derive.proof import Proof
from numeric.formulas import lee, mixtures
from proofs_check.claim import Claim
from proofs_check.ledger.tracing import Symbolic, run, vector

a, b, r = variables("a b r")
_weights, _sizes = vector(groups, gamma), vector(groups, n)
_divergence = (theta_1 - theta_10, sigma2, _weights, _sizes)


@lemma(Eq(run(lee.contrast_variance, _weights, _sizes), V), *LAYOUT)
def contrast_variance_runs(p: Proof) -> None:
    """numeric's variance of the contrast."""
    p.have(Eq(*p.sides), V)


def _square(p: Proof, value: Term) -> Theorem:
    return p.have(Eq(value * value, value**2))


def _know_the_variance(p: Proof) -> Theorem:
    p.use(V_positive)
    return p.use(contrast_variance_runs)


@lemma(Eq(run(lee.kl_divergence, *_divergence), KL(theta_10, theta_1)), *MODEL, sigma2 > 0)
def kl_divergence_runs(p: Proof) -> None:
    """numeric's Kullback–Leibler divergence."""
    p.have(Eq(*p.sides), _know_the_variance(p), kullback_leibler)


@lemma(Eq(run(lee.sum_divergence, *_divergence), sum_divergence), *MODEL, sigma2 > 0)
def sum_divergence_runs(p: Proof) -> None:
    """numeric's sum divergence."""
    p.have(Eq(*p.sides), _know_the_variance(p), sum_of_divergences)


@lemma(Eq(run(lee.log_divergence_prior, *_divergence), log(divergence_prior(theta_1, sigma2))), *MODEL, sigma2 > 0)
def divergence_prior_runs(p: Proof) -> None:
    """numeric's divergence-based prior."""
    p.have(Eq(*p.sides), _know_the_variance(p), _square(p, theta_1 - theta_10), divergence_prior, Cauchy, total)


_deviations = vector(groups, lambda j: mean(j) - null_mean(j))


@lemma(
    Eq(
        run(lee.log_intrinsic_prior, _deviations, sigma2, sigma2_0, gamma[1], vector(groups, training_sizes)), log(pi_I)
    ),
    *TRAINING,
    *VARIANCES,
)
def intrinsic_prior_runs(p: Proof) -> None:
    """numeric's intrinsic prior."""
    p.use(V_positive)
    p.have(Eq(*p.sides), intrinsic_prior, variance_prior, Normal)


def _know_the_freedom(p: Proof) -> Theorem:
    p.use(residual_freedom)
    return p.have(Eq(Sum(groups, lambda j: n[j] - 1), nu), total)


@lemma(Eq(run(lee.log_m1, delta, S, gamma[1], _weights, _sizes), log(m_1)), *DATA)
def m_1_runs(p: Proof) -> None:
    """numeric's marginal likelihood of the null."""
    p.have(
        Eq(*p.sides), _know_the_variance(p), _square(p, delta), _know_the_freedom(p), p.use(null_marginal), predictive
    )


@lemma(Eq(run(lee.log_m2, S, gamma[1], _sizes), log(m_2)), *DATA)
def m_2_runs(p: Proof) -> None:
    """numeric's marginal likelihood of the alternative."""
    p.have(Eq(*p.sides), _know_the_freedom(p), p.use(alternative_marginal))


def _one_stratum(value: Like) -> Symbolic:
    return vector(Range(1, 1), lambda s: value)


_stratum = (_one_stratum(1), _one_stratum(delta**2 / V), _one_stratum(g))


@lemma(Eq(run(mixtures.log_likelihood_ratio, nu + 1, S, *_stratum), log(B(g))), *DATA, g > 0)
def likelihood_ratio_runs(p: Proof) -> None:
    """numeric's B(g), for a contrast as one stratum of rank 1."""
    p.use(residual_freedom)
    p.have(Eq(*p.sides), B, t2)


@lemma(Eq(run(mixtures.log_inverse_gamma, g, b), log(InverseGamma(g, half, b))), g > 0, b > 0)
def inverse_gamma_runs(p: Proof) -> None:
    """numeric's inverse gamma prior on g."""
    p.have(Eq(*p.sides), InverseGamma, rules.gamma_half)


_hyper_g = exp(run(mixtures.log_hyper_g, g, a))


@lemma(And(Eq(_hyper_g, (a - 2) / 2 * (1 + g) ** (-a / 2)), Eq(over(_hyper_g, g), 1)), g > 0, a > 2)
def hyper_g_runs(p: Proof) -> None:
    """numeric's hyper-g prior, which integrates to 1."""
    kernel, step = beta_kernel(1, a / 2 - 1).args[1], p.use(rules.gamma_step, x=a / 2 - 1)
    chain = p.calc(over(_hyper_g, g)).to(Integral(positives, lambda g: (a - 2) / 2 * kernel[g]))
    chain.by(rules.integral_scale, rules.beta_integral, rules.gamma_one).to(1, using=[step]).done()


@lemma(Eq(run(mixtures.log_variance_ratio, omega), log(VarianceRatio(omega))), omega > 0)
def variance_ratio_runs(p: Proof) -> None:
    """numeric's prior on the variance ratio ω."""
    p.have(Eq(*p.sides), VarianceRatio)


@lemma(
    Eq(Integral(positives, lambda v: run(mixtures.wrong_side_integrand, v, nu + 1, r)), tail(r)),
    *LAYOUT,
    nu > 0,
    r >= 0,
)
def wrong_side_runs(p: Proof) -> None:
    """numeric's integrand for the side away from the estimate."""
    p.use(tail_converges)
    p.have(Eq(*p.sides), tail)


CLAIMS = (
    Claim("lee.wrong_side", wrong_side),
    Claim("lee.numeric.contrast_variance", contrast_variance_runs),
    Claim("lee.numeric.kl_divergence", kl_divergence_runs),
    Claim("lee.numeric.sum_divergence", sum_divergence_runs),
    Claim("lee.numeric.log_divergence_prior", divergence_prior_runs),
    Claim("lee.numeric.log_intrinsic_prior", intrinsic_prior_runs),
    Claim("lee.numeric.log_m1", m_1_runs),
    Claim("lee.numeric.log_m2", m_2_runs),
    Claim("lee.numeric.log_likelihood_ratio", likelihood_ratio_runs),
    Claim("lee.numeric.log_inverse_gamma", inverse_gamma_runs),
    Claim("lee.numeric.log_hyper_g", hyper_g_runs),
    Claim("lee.numeric.log_variance_ratio", variance_ratio_runs),
    Claim("lee.numeric.wrong_side_integrand", wrong_side_runs),
)
