"""Appendix 2: the marginal likelihoods m₁ and m₂ under the reference priors."""

from derive.distributions import Normal
from derive.kernel import rules
from derive.language import *
from derive.lee.model import (
    MODEL,
    V,
    V_positive,
    by_groups,
    contrast,
    f_1,
    f_2,
    gamma,
    groups,
    k,
    mu,
    n,
    observations,
    over,
    reference_prior,
    sample,
    sigma2,
    theta,
    theta_1,
    theta_10,
    total,
    x,
)
from derive.lee.parameters import only_the_contrast_remains
from derive.lemma import derivation, lemma
from derive.library.mixtures import InverseGamma, inverse_gamma_mass
from derive.library.normal import normal_mass, normal_sample
from derive.library.sums import sum_last, sum_positive
from derive.proof import Proof

ybar = define("ybar", r"\bar{y}_{#1}", lambda j: Sum(observations(j), x[j]) / n[j])
squares = define("S2", "S_{#1}^2", lambda j: Sum(observations(j), lambda r: (x[j][r] - ybar(j)) ** 2))
S = named("S", "S", Sum(groups, lambda j: squares(j)))
estimate = named("thetahat", r"\hat{\theta}_1", contrast(lambda j: ybar(j)))
delta = estimate - theta_10
nu = total - k

some_variation = S > 0
DATA = (*MODEL, some_variation)
NULL_DATA = (*MODEL, Or(some_variation, Ne(delta, 0)))  # the null model does not fit perfectly

within = define(  # the factor of the likelihood that is free of the means
    "K", "K(#1)", lambda sigma2: (2 * pi * sigma2) ** (-nu / 2) / sqrt(Product(groups, n)) * exp(-S / (2 * sigma2))
)
m_1 = named("m_1", r"m_1(\mathbf{x})", over(reference_prior(sigma2) * f_1, theta, sigma2))
m_2 = named("m_2", r"m_2(\mathbf{x})", over(reference_prior(sigma2) * f_2, theta, theta_1, sigma2))


@lemma(And(V > 0, nu > 0), *DATA)
def residual_freedom(p: Proof) -> None:
    """Variation within the groups needs n > k."""
    p.use(V_positive)
    spare = Sum(groups, lambda j: n[j] - 1)
    p.have(Eq(spare, nu), total)
    with p.assume(nu <= 0):
        with p.fix("j", groups) as j:
            with p.assume(n[j] > 1):
                p.use(sum_positive, J=groups, i=j, f=spare.args[1])
            p.have(n[j] <= 1)
            alone = p.recall(Eq(n[j], 1))
            p.have(Eq(squares(j), 0), squares, ybar, alone, sum_last, sum_last, rules.sum_empty)
        p.calc(S).by(S).by(p.result).to(0).done()
    p.have(nu > 0)


@derivation(*MODEL, sigma2 > 0)
def by_sample_means(p: Proof) -> None:
    """The likelihood, by the groups' means and sums of squares."""
    p.use(V_positive)
    with p.fix("j", groups) as j:
        mean = mu(j, theta_1, theta)
        free = (2 * pi * sigma2) ** (-(n[j] - 1) / 2) / sqrt(n[j]) * exp(-squares(j) / (2 * sigma2))
        p.have(Eq(sample(j, mean, sigma2), free * Normal(ybar(j), mean, sigma2 / n[j])), normal_sample, squares, ybar)
    means = Product(groups, lambda j: Normal(ybar(j), mu(j, theta_1, theta), sigma2 / n[j]))
    p.calc(f_2).by(by_groups).by(p.result).to(within(sigma2) * means, within, S, total).done()


@derivation(*MODEL, sigma2 > 0)
def integrated_likelihood(p: Proof) -> None:
    """The likelihood, integrated over θ₂, …, θₖ."""
    p.use(V_positive)
    chain = p.calc(over(f_2, theta)).by(by_sample_means).by(rules.integral_scale)
    chain.by(only_the_contrast_remains)
    chain.to(Abs(gamma[1]) * within(sigma2) * Normal(estimate, theta_1, sigma2 * V), estimate, V).done()


a = variable("a")
predictive = define(  # the marginal likelihood if the estimate is N(θ₁₀, aσ²)
    "M",
    "M(#1)",
    lambda a: (
        Abs(gamma[1])
        / sqrt(a * Product(groups, n))
        * Gamma((nu + 1) / 2)
        * (pi * (S + delta**2 / a)) ** (-(nu + 1) / 2)
    ),
)


def weighted(mean: Term, spread: Term) -> Term:
    """What is left of prior × likelihood once the estimate is N(`mean`, `spread` σ²)."""
    return reference_prior(sigma2) * (Abs(gamma[1]) * within(sigma2) * Normal(estimate, mean, sigma2 * spread))


@lemma(And(nu >= 0, S + delta**2 / a > 0), *NULL_DATA, a > 0)
def null_residual(p: Proof) -> None:
    """The null model leaves a positive sum of squares."""
    spare = Sum(groups, lambda j: n[j] - 1)
    p.have(Eq(spare, nu), total)
    p.have(spare >= 0)
    p.have(nu >= 0)
    p.have(S >= 0, S, squares)
    with p.assume(some_variation):
        p.have(S + delta**2 / a > 0)
    with p.assume(Ne(delta, 0)):
        p.have(S + delta**2 / a > 0)
    p.have(S + delta**2 / a > 0)


@derivation(*NULL_DATA, a > 0)
def over_the_variance(p: Proof) -> None:
    """The integral over σ²."""
    p.use(V_positive)
    p.use(null_residual)
    posterior = InverseGamma(sigma2, (nu + 1) / 2, (S + delta**2 / a) / 2)
    chain = p.calc(over(weighted(theta_10, a), sigma2))
    chain.to(over(predictive(a) * posterior, sigma2), reference_prior, within, predictive, Normal, InverseGamma)
    chain.by(rules.integral_scale, inverse_gamma_mass).to(predictive(a)).done()


@derivation(*NULL_DATA)
def null_marginal(p: Proof) -> None:
    """The marginal likelihood of the null model."""
    p.use(V_positive)
    p.use(null_residual, a=V)
    p.calc(m_1).by(m_1).by(rules.integral_scale, integrated_likelihood).by(over_the_variance).done()


reference_marginal = Abs(gamma[1]) / sqrt(Product(groups, n)) * Gamma(nu / 2) * (pi * S) ** (-nu / 2)


def _posterior() -> Term:
    return InverseGamma(sigma2, nu / 2, S / 2) * Normal(theta_1, estimate, sigma2 * V)


@derivation(*DATA)
def alternative_marginal(p: Proof) -> None:
    """The marginal likelihood of the alternative model."""
    p.use(residual_freedom)
    variance, effect = _posterior().args
    chain = p.calc(m_2).by(m_2).by(rules.integral_scale, integrated_likelihood)
    chain.to(
        over(reference_marginal * variance * effect, theta_1, sigma2), reference_prior, within, Normal, InverseGamma
    )
    chain.by(rules.integral_scale, normal_mass).to(over(reference_marginal * variance, sigma2))
    chain.by(rules.integral_scale, inverse_gamma_mass).to(reference_marginal).done()
