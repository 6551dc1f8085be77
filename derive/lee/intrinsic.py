"""Appendix 3: the intrinsic prior of Lemma 1, for the training sample that doubles any group i, the first included.

The training sample has an observation `z[j]` from each group, and a second one, `zstar`, from group i.
"""

from collections.abc import Callable

from derive.distributions import Normal
from derive.kernel import rules
from derive.kernel.terms import function
from derive.language import *
from derive.lee.model import (
    MODEL,
    V,
    V_positive,
    contrast,
    contrast_variance,
    contrast_variance_positive,
    first_factor,
    gamma,
    groups,
    mu,
    omega,
    others,
    over,
    reference_prior,
    sigma2,
    sigma2_0,
    tau,
    theta,
    theta_1,
    theta_10,
    z,
    zstar,
)
from derive.lee.parameters import contrast_of_means, only_the_contrast_remains
from derive.lemma import derivation, lemma
from derive.library.independence import integral_multiple
from derive.library.mixtures import (
    InverseGamma,
    VarianceRatio,
    inverse_gamma_mass,
    show_convergence,
    variance_ratio_mass,
)
from derive.library.normal import normal_mass, normal_overlap, normal_pair_overlap
from derive.proof import Proof
from derive.proof.citing import at

i, c_1, c_2 = variables("i c_1 c_2")
any_group = In(i, groups)
remaining = Without(others, i)  # the paper's l ≠ i
TRAINING = (*MODEL, any_group)
VARIANCES = (sigma2 > 0, sigma2_0 > 0)
distinct_pair = Ne(z[i], zstar)

m = define("m", "m_{#1}", lambda j: Cases(Eq(j, i), 2, 1))
training_sizes = Lambda(lambda j: m(j))
W = named("W_i", "W_i", contrast_variance(training_sizes))
doubled_apart = at(rules.product_split, J=groups, i=i)

f_z = Definition(
    "f_z",
    r"f(\mathbf{z} \mid #1, #2, #3)",
    (theta_1, theta, sigma2),
    Normal(zstar, mu(i, theta_1, theta), sigma2)
    * Product(groups, lambda j: Normal(z[j], mu(j, theta_1, theta), sigma2)),
)
null_z, alternative_z = f_z(theta_10, tau, sigma2_0), f_z(theta_1, theta, sigma2)
m_2_z = named(
    "m_2_z", r"m_2^N(\mathbf{z})", over(c_2 * reference_prior(sigma2) * alternative_z, theta, theta_1, sigma2)
)


def mean(j: Term) -> Term:
    return mu(j, theta_1, theta)


def null_mean(j: Term) -> Term:
    return mu(j, theta_10, tau)


@lemma(And(V > 0, W > 0), *MODEL)
def variances_positive(p: Proof) -> None:
    """V and Wᵢ are positive."""
    p.use(V_positive)
    p.use(contrast_variance_positive, m=training_sizes)


_factor = variable("h", 1)


@lemma(Eq(Product(groups, _factor), _factor[1] * _factor[i] * Product(remaining, _factor)), In(i, others))
def first_and_doubled(p: Proof) -> None:
    """The first group and the doubled one, apart from a product."""
    chain = p.calc(p.sides[0]).by(first_factor).to(_factor[1] * Product(others, _factor))
    chain.by(at(rules.product_split, i=i)).done()


@derivation(*TRAINING, c_2 > 0, distinct_pair)
def training_marginal(p: Proof) -> None:
    """The marginal density of a training sample."""
    p.use(variances_positive)
    average = define("zbar", r"\bar{z}_{#1}", lambda j: Cases(Eq(j, i), (z[i] + zstar) / 2, z[j]))
    gap, value = Normal(z[i] - zstar, 0, 2 * sigma2), c_2 * Abs(gamma[1]) / Abs(z[i] - zstar)
    averages = Product(groups, lambda j: Normal(average(j), mean(j), sigma2 / m(j)))
    prior, centre = c_2 * reference_prior(sigma2), contrast(lambda j: average(j))
    chain = p.calc(m_2_z).by(m_2_z)
    chain.to(over(prior * gap * averages, theta, theta_1, sigma2), f_z, doubled_apart, average, m, Normal)
    chain.by(rules.integral_scale, only_the_contrast_remains)
    chain.to(over(prior * gap * Abs(gamma[1]) * Normal(theta_1, centre, sigma2 * W), theta_1, sigma2), Normal, W)
    chain.by(rules.integral_scale, normal_mass)
    posterior = InverseGamma(sigma2, half, (z[i] - zstar) ** 2 / 4)
    chain.to(over(value * posterior, sigma2), reference_prior, Normal, InverseGamma, rules.gamma_half)
    chain.by(rules.integral_scale, inverse_gamma_mass).to(value).done()


# B₁₂ᴺ(z) = f₁(z)/m₂ᴺ(z), in the form that also holds on the null set where the pair is equal.
B_12 = named("B_12", r"B_{12}^N(\mathbf{z})", Abs(z[i] - zstar) / (c_2 * Abs(gamma[1])) * null_z)
expected_B_12 = named("E_B_12", r"E^{M_2}[B_{12}^N(\mathbf{z})]", over(B_12 * alternative_z, z, zstar))
spread = sigma2 + sigma2_0
_closeness = Product(groups, lambda j: Normal(mean(j), null_mean(j), spread / m(j)))


@derivation(*TRAINING, c_2 > 0, distinct_pair, sigma2_0 > 0)
def training_bayes_factor(p: Proof) -> None:
    """The Bayes factor of a training sample."""
    p.use(V_positive)
    p.calc(null_z / m_2_z).by(p.use(training_marginal)).to(B_12, B_12).done()


def _single(j: Term, value: Term) -> Term:
    """Both models' densities at one observation of group j."""
    return Normal(value, mean(j), sigma2) * Normal(value, null_mean(j), sigma2_0)


def _pair(first: Term, second: Term) -> Term:
    """Both models' densities at the pair from group i, times its distance."""
    a, b = mean(i), null_mean(i)
    return Abs(first - second) * (
        Normal(first, a, sigma2) * Normal(second, a, sigma2) * Normal(first, b, sigma2_0) * Normal(second, b, sigma2_0)
    )


@derivation(*TRAINING, c_2 > 0, *VARIANCES)
def expected_bayes_factor(p: Proof) -> None:
    """The expected Bayes factor of a training sample."""
    p.use(V_positive)
    rest, constant = Without(groups, i), 1 / (c_2 * Abs(gamma[1]))
    with p.fix("j", rest) as j:
        p.use(normal_overlap, a=mean(j), b=null_mean(j), s=sigma2, v=sigma2_0)
    singles, overlaps = p.use(
        rules.integral_of_product,
        J=rest,
        U=lambda j: reals,
        f=_single,
        w=lambda j: Normal(mean(j), null_mean(j), spread),
    ).sides

    def over_the_pair(integrand: Callable[[Term], Term]) -> Term:
        return Integral(reals, lambda x_2: Integral(reals, lambda x_1: integrand(_pair(x_1, x_2))))

    chain = p.calc(expected_B_12).by(expected_B_12, B_12, f_z).by(at(rules.tonelli_coordinate, i=i))
    chain.to(
        over_the_pair(lambda both: Integral(Space(rest), lambda z: constant * both * singles.args[1][z])),
        doubled_apart,
        rules.put,
    )
    chain.by(at(integral_multiple, f=singles.args[1], a=overlaps))
    chain.to(over_the_pair(lambda both: constant * overlaps * both)).by(normal_pair_overlap)
    chain.to(constant * sqrt(sigma2 * sigma2_0) / (pi * spread) * _closeness, doubled_apart, m).done()


variance_prior = define(
    "pi_I_variance",
    r"\pi^I(#1 \mid #2)",
    lambda sigma2, sigma2_0: sqrt(sigma2_0) / (pi * sqrt(sigma2) * (sigma2 + sigma2_0)),
)
_variances = variance_prior(sigma2, sigma2_0)
intrinsic_prior = Definition(
    "pi_I",
    r"\pi_{2i}^I(#1, #2, #3 \mid #4, #5)",
    (theta_1, theta, sigma2, tau, sigma2_0),
    _variances / Abs(gamma[1]) * _closeness,
)
pi_I = intrinsic_prior(theta_1, theta, sigma2, tau, sigma2_0)


@derivation(*TRAINING, c_2 > 0, *VARIANCES)
def lemma_1(p: Proof) -> None:
    """The intrinsic prior for each training sample."""
    p.use(V_positive)
    chain = p.calc(c_2 * reference_prior(sigma2) * expected_B_12).by(expected_bayes_factor)
    chain.to(pi_I, intrinsic_prior, variance_prior, reference_prior).done()


_effect_prior = _variances * Normal(theta_1, theta_10, spread * W)


@derivation(*TRAINING, *VARIANCES)
def over_the_null_means(p: Proof) -> None:
    """The intrinsic prior, integrated over τ₂, …, τₖ."""
    p.use(variances_positive)
    chain = p.calc(over(pi_I, tau)).by(intrinsic_prior)
    chain.by(rules.integral_scale, only_the_contrast_remains, contrast_of_means).to(_effect_prior, W).done()


@derivation(*TRAINING, *VARIANCES)
def over_the_means(p: Proof) -> None:
    """The intrinsic prior, integrated over θ₂, …, θₖ."""
    p.use(variances_positive)
    mirrored = Product(groups, lambda j: Normal(null_mean(j), mean(j), spread / m(j)))
    chain = p.calc(over(pi_I, theta)).to(over(_variances / Abs(gamma[1]) * mirrored, theta), intrinsic_prior, Normal)
    chain.by(rules.integral_scale, only_the_contrast_remains, contrast_of_means).to(_effect_prior, W, Normal).done()


_by_ratio = at(rules.substitute_power, b=sigma2_0, r=1)


@derivation(*TRAINING, sigma2_0 > 0)
def intrinsic_mass(p: Proof) -> None:
    """The intrinsic prior integrates to 1."""
    p.use(variances_positive)
    chain = p.calc(over(pi_I, theta, theta_1, sigma2)).by(over_the_means).by(rules.integral_scale, normal_mass)
    chain.by(_by_ratio).to(over(VarianceRatio(omega), omega), variance_prior, VarianceRatio)
    chain.by(variance_ratio_mass).done()


@derivation(*TRAINING, sigma2_0 > 0)
def marginal_prior(p: Proof) -> None:
    """The marginal intrinsic prior of θ₁."""
    p.use(variances_positive)
    mixed = VarianceRatio(omega) * Normal(theta_1, theta_10, (1 + omega) * sigma2_0 * W)
    decay = log(1 + omega) / 2 + (theta_1 - theta_10) ** 2 / (2 * (1 + omega) * sigma2_0 * W)
    peak = 1 / sqrt(2 * pi * sigma2_0 * W)
    show_convergence(p, over(mixed, omega), p.use(variance_ratio_mass), peak, function(omega, decay), Normal)
    chain = p.calc(over(pi_I, theta, sigma2)).by(over_the_means).by(_by_ratio)
    chain.to(over(mixed, omega), variance_prior, VarianceRatio).done()
