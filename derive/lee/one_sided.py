"""B(g) for a contrast that is restricted to the side of the null on which the estimate does not lie.

By symmetry it is enough to take δ ≥ 0 and θ₁ < θ₁₀. The prior is then twice N(θ₁₀, gσ²V), on that side.
"""

from derive.distributions import Normal
from derive.kernel import rules
from derive.kernel.definitions import unfolded
from derive.language import *
from derive.lee.marginals import (
    DATA,
    S,
    delta,
    integrated_likelihood,
    m_1,
    nu,
    null_marginal,
    predictive,
    residual_freedom,
    within,
)
from derive.lee.model import V, f, g, gamma, groups, integral, n, over, reference_prior, sigma2, theta, theta_10
from derive.lemma import lemma
from derive.library.mixtures import InverseGamma, beta_kernel, inverse_gamma_mass, show_convergence
from derive.proof import Proof
from derive.proof.citing import at

u, r = variables("u r")
total_squares = named("SST", r"\mathrm{SST}", S + delta**2 / V)
rho = named("rho", r"\rho", delta * sqrt(g / ((1 + g) * V * total_squares)))  # ρ² = R²g/(1+g)
tail = define("J", "J(#1)", lambda r: Integral(positives, lambda v: (1 + 2 * r * v + v**2) ** (-(nu + 2) / 2)))

_prior = reference_prior(sigma2) * 2 * Normal(u, 0, g * sigma2 * V)
m_wrong_side = named(
    "m_wrong",
    r"m^-(\mathbf{x})",
    over(integral(over(_prior * f(theta_10 - u, theta, sigma2), theta), u, positives), sigma2),
)
_half_student = sqrt(pi) * Gamma((nu + 1) / 2) / (2 * Gamma((nu + 2) / 2))


@lemma(Eq(tail(0), _half_student), nu > 0)
def tail_at_zero(p: Proof) -> None:
    """J(0) is half of Student's integral."""
    kernel = beta_kernel(half, (nu + 1) / 2).args[1]
    chain = p.calc(tail(0)).by(tail).by(at(rules.substitute_power, b=1, r=half))
    chain.to(Integral(positives, lambda u: half * kernel[u]))
    chain.by(rules.integral_scale, rules.beta_integral, rules.gamma_half).done()


@lemma(Converges(tail(r)), nu > 0, r >= 0)
def tail_converges(p: Proof) -> None:
    """J(r) is finite, as it is at most J(0)."""
    mass = p.calc(unfolded(tail(0))).to(tail(0), tail).by(tail_at_zero).done()
    decay = Lambda(lambda v: (nu + 2) / 2 * log(1 + 2 * r * v / (1 + v**2)))
    show_convergence(p, unfolded(tail(r)), mass, term(1), decay)
    p.have(Converges(tail(r)), tail)


@lemma(Eq(m_wrong_side / m_1, tail(rho) / tail(0) / sqrt(1 + g)), *DATA, g > 0, delta >= 0)
def wrong_side(p: Proof) -> None:
    """The Bayes factor, given g, on the side away from the estimate."""
    p.use(residual_freedom)
    p.use(tail_converges, r=rho)
    null, whole = p.use(null_marginal), p.use(tail_at_zero)
    shape, squares = (nu + 2) / 2, S + (delta + u) ** 2 / V + u**2 / (g * V)
    constant = 2 * Abs(gamma[1]) * Gamma(shape) / (V * sqrt(g * Product(groups, n)))
    by_distance = constant * (pi * squares) ** -shape
    chain = p.calc(m_wrong_side).by(m_wrong_side).by(rules.integral_scale, integrated_likelihood).by(rules.tonelli)
    posterior = InverseGamma(sigma2, shape, squares / 2)
    chain.to(
        integral(over(by_distance * posterior, sigma2), u, positives), reference_prior, within, Normal, InverseGamma
    )
    chain.by(rules.integral_scale, inverse_gamma_mass)
    chain.by(at(rules.substitute_power, b=sqrt(g * V * total_squares / (1 + g)), r=1))
    height, kernel = predictive(V) / (sqrt(1 + g) * _half_student), unfolded(tail(rho)).args[1]
    chain.to(Integral(positives, lambda v: height * kernel[v]), predictive, rho, total_squares)
    marginal = chain.by(rules.integral_scale).to(height * tail(rho), tail).done()
    p.have(Eq(*p.sides), marginal, null, whole)
