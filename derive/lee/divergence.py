"""Appendix 1: from the Kullback–Leibler divergences to the divergence-based prior of Theorem 1."""

from derive.distributions import Normal
from derive.kernel import rules
from derive.kernel.theorem import Theorem
from derive.language import *
from derive.lee.model import (
    MODEL,
    V,
    V_positive,
    by_groups,
    f,
    f_2,
    gamma,
    groups,
    loading,
    mu,
    n,
    observations,
    over,
    sigma2,
    sigma2_0,
    tau,
    theta,
    theta_1,
    theta_10,
    total,
    x,
)
from derive.lee.parameters import contrast_of_means
from derive.lemma import derivation, lemma
from derive.library.independence import joint_mass, log_ratios_add
from derive.library.mixtures import Cauchy, student_diverges, student_integral
from derive.library.normal import normal_log_ratio, normal_mass
from derive.priors.definitions import damping, kullback_leibler_of, min_divergence_of, sum_divergence_of
from derive.proof import Proof
from derive.proof.citing import at

a, b, q = variables("a b q")


def _group(j: Term, sample_j: Term, effect: Term, nuisance: Term, variance: Term) -> Term:
    return Product(observations(j), lambda r: Normal(sample_j[r], mu(j, effect, nuisance), variance))


def _group_space(j: Term) -> Term:
    return Space(observations(j))


_group_mass = ForAll(groups, lambda j: Eq(Integral(_group_space(j), lambda x: _group(j, x, theta_1, theta, sigma2)), 1))


@lemma(_group_mass, *MODEL, sigma2 > 0)
def group_mass(p: Proof) -> None:
    """Each group's density integrates to 1."""
    p.use(V_positive)
    with p.fix("j", groups) as j:
        p.use(normal_mass, m=mu(j, theta_1, theta), v=sigma2)
        p.use(joint_mass, J=observations(j), U=lambda r: reals, f=lambda r, x: Normal(x, mu(j, theta_1, theta), sigma2))


@derivation(*MODEL, sigma2 > 0)
def model_mass(p: Proof) -> None:
    """The model's density integrates to 1."""
    p.use(V_positive)
    p.use(group_mass)
    p.calc(over(f_2, x)).by(by_groups).by(at(joint_mass, f=lambda j, x: _group(j, x, theta_1, theta, sigma2))).done()


@derivation(*MODEL, sigma2 > 0, sigma2_0 > 0)
def expected_log_ratio(p: Proof) -> None:
    """The expected log ratio of the model at two values of θ₁.

    It does not depend on the true θ₂, …, θₖ₊₁, nor on the `tau` of the models that are compared.
    """
    p.use(V_positive)
    models = {"f": (theta_1, theta, sigma2), "g": (a, tau, sigma2_0), "h": (b, tau, sigma2_0)}

    def share(j: Term) -> Term:
        return (a - b) / (2 * V * sigma2_0) * gamma[j] * (2 * mu(j, theta_1, theta) - mu(j, a, tau) - mu(j, b, tau))

    with p.fix("j", groups) as j:
        true, upper, lower = mu(j, theta_1, theta), mu(j, a, tau), mu(j, b, tau)
        gap = p.have(Eq(upper, lower + gamma[j] / n[j] / V * (a - b)), mu, loading)
        p.use(normal_mass, m=true, v=sigma2)
        each = p.use(normal_log_ratio, a=upper, b=lower, s=sigma2_0, m=true, v=sigma2).sides[1]
        group = p.use(
            log_ratios_add,
            J=observations(j),
            U=lambda r: reals,
            f=lambda r, x: Normal(x, true, sigma2),
            g=lambda r, x: Normal(x, upper, sigma2_0),
            h=lambda r, x: Normal(x, lower, sigma2_0),
            d=lambda r: each,
        )
        p.calc(group.sides[0]).by(group).to(share(j), using=[gap]).done()
    p.use(group_mass)
    contrasts = [p.use(contrast_of_means, theta_1=effect, theta=nuisance) for effect, nuisance, _ in models.values()]
    densities = {name: Lambda(lambda j, x, model=model: _group(j, x, *model)) for name, model in models.items()}
    chain = p.calc(over(log(f(a, tau, sigma2_0) / f(b, tau, sigma2_0)) * f_2, x)).by(by_groups)
    chain.by(at(log_ratios_add, d=share, **densities))
    chain.to((a - b) * (2 * theta_1 - a - b) / (2 * V * sigma2_0), using=contrasts).done()


KL = define(
    "KL_divergence",
    "KL[#1 : #2]",
    lambda a, b: kullback_leibler_of(f(b, theta, sigma2), f(a, theta, sigma2), lambda t: over(t, x)),
)


@derivation(*MODEL, sigma2 > 0)
def kullback_leibler(p: Proof) -> None:
    """The Kullback–Leibler divergence, in either direction."""
    p.use(V_positive)
    p.calc(KL(a, b)).by(KL).by(expected_log_ratio).to((b - a) ** 2 / (2 * V * sigma2)).done()


_forward, _backward = KL(theta_10, theta_1), KL(theta_1, theta_10)
sum_divergence = named("D_S", "D^S", sum_divergence_of(_forward, _backward))
min_divergence = named("D_M", "D^M", min_divergence_of(_forward, _backward))
unitary_divergence = named("Dbar_S", r"\bar{D}^S", sum_divergence / total)
_unitary = (theta_1 - theta_10) ** 2 / (total * V * sigma2)


@derivation(*MODEL, sigma2 > 0)
def sum_of_divergences(p: Proof) -> None:
    """The sum divergence."""
    p.use(V_positive)
    p.calc(sum_divergence).by(sum_divergence).by(kullback_leibler).to((theta_1 - theta_10) ** 2 / (V * sigma2)).done()


@derivation(*MODEL, sigma2 > 0)
def min_is_sum(p: Proof) -> None:
    """The min divergence is the sum divergence."""
    p.use(V_positive)
    value = p.use(sum_of_divergences)
    same = p.calc(min_divergence).by(min_divergence).by(kullback_leibler).to(sum_divergence, value).done()
    p.have(And(same.conclusion, value.conclusion))


@derivation(*MODEL, sigma2 > 0)
def divergence_per_observation(p: Proof) -> None:
    """The unitary symmetrised divergence."""
    p.use(V_positive)
    chain = p.calc(unitary_divergence).by(unitary_divergence).by(sum_of_divergences)
    chain.to(_unitary).done()


c_S = define("c_S", "c_S(#1)", lambda q: over(damping(_unitary, q), theta_1))


@derivation(*MODEL, sigma2 > 0, q > half)
def normalising_constant(p: Proof) -> None:
    """The normalising constant of the divergence-based prior."""
    p.use(V_positive)
    p.calc(c_S(q)).by(c_S).by(student_integral).done()


@lemma(Eq(Converges(c_S(q)), q > half), *MODEL, sigma2 > 0)
def least_exponent(p: Proof) -> None:
    """c_S(q) is finite just if q > ½, so q* = 1."""
    p.use(V_positive)
    with p.assume(q > half):
        p.use(normalising_constant)
        p.have(Converges(c_S(q)))
    with p.assume(q <= half):
        p.use(student_diverges, m=theta_10, s=total * V * sigma2)
        p.have(Not(Converges(c_S(q))), c_S)


divergence_prior = define(
    "pi_S", r"\pi^S(#1 \mid #2)", lambda theta_1, sigma2: Cauchy(theta_1, theta_10, sqrt(total * (sigma2 * V)))
)
normalised_kernel = damping(unitary_divergence, 1) / c_S(1)  # π^N(θ₁ | ν) is 1, and so is q*


def know_kernel_and_constant(p: Proof) -> tuple[Theorem, Theorem]:
    """Record the values of 1 + D̄ and c_S(1), so that `normalised_kernel` is defined."""
    p.use(V_positive)
    base = p.have(Eq(1 + unitary_divergence, 1 + _unitary), divergence_per_observation)
    return base, p.use(normalising_constant, q=1)


@derivation(*MODEL, sigma2 > 0)
def prior_is_cauchy(p: Proof) -> None:
    """The divergence-based prior is a Cauchy density."""
    base, constant = know_kernel_and_constant(p)
    gammas = [p.use(rules.gamma_half), p.use(rules.gamma_one)]
    chain = p.calc(normalised_kernel).by(constant, base)
    chain.to(divergence_prior(theta_1, sigma2), divergence_prior, Cauchy, using=gammas).done()
