"""Theorem 1: the marginal likelihood, by integrating out β and then σ² (Appendix A)."""

from derive.kernel import rules
from derive.kernel.rules.blocks import BLOCK_DIAGONAL, BLOCKS
from derive.language import *
from derive.lemma import derivation, lemma
from derive.minsun.model import (
    M_1,
    MODEL,
    J,
    M,
    R,
    X,
    coefficients,
    form,
    g,
    g_prior,
    gram,
    likelihood,
    marginal,
    n,
    nu,
    o,
    over_coefficients,
    p_,
    part,
    precision,
    unexplained,
    width,
    y,
)
from derive.minsun.stacked import inverse_of, precision_definite, residual_positive
from derive.proof import Proof
from derive.proof.citing import at

beta, sigma2 = variables("beta sigma2")
_size = p_[o] + width
beta_tilde = named("betatilde", r"\tilde{\beta}", precision.inv @ X.T @ y)
block_scales = Product(J, lambda j: sqrt(det(gram(j))) / g[j] ** (p_[j] / 2))


def _penalised(beta: Term) -> Term:
    return form(y - X @ coefficients(beta)) + form(coefficients(beta), M)


def _constant(sigma2: Term) -> Term:
    priors = Product(J, lambda j: sqrt(det(gram(j))) / (2 * pi * g[j] * sigma2) ** (p_[j] / 2))
    return 1 / sigma2 * (1 / (2 * pi * sigma2) ** (n / 2)) * priors


def _over_beta(sigma2: Term) -> Term:
    return Integral(Vectors(_size), lambda beta: exp(-_penalised(beta) / (2 * sigma2)))


@lemma(Eq(form(coefficients(beta), M), Sum(J, lambda j: form(part(beta, j), gram(j)) / g[j])), *MODEL)
def penalty_by_blocks(p: Proof) -> None:
    """β′Mβ is the sum of the priors' exponents."""
    b = coefficients(beta)
    blocks = Sum(J, lambda j: (part(beta, j).T @ gram(j) @ part(beta, j)) / g[j])
    p.calc(p.sides[0]).by(p.have(Eq(b.T @ M @ b, blocks), M, M_1, BLOCKS, BLOCK_DIAGONAL), rules.trace_of_sum).done()


@lemma(Eq(_penalised(beta), form(coefficients(beta) - beta_tilde, precision) + form(y, R)), *MODEL)
def square_completed(p: Proof) -> None:
    """Completing the square in β."""
    p.use(precision_definite)
    b = coefficients(beta)
    left = (y - X @ b).T @ (y - X @ b) + b.T @ M @ b
    right = (b - beta_tilde).T @ precision @ (b - beta_tilde) + y.T @ R @ y
    square = p.have(Eq(left, right), using=[beta_tilde, R, inverse_of(p, precision)])
    p.calc(p.sides[0]).to(trace(left)).by(square).done()


def _given_sigma2(sigma2: Term) -> Term:
    below = (2 * pi) ** (nu / 2) * sigma2 ** (nu / 2 + 1) * sqrt(det(precision))
    return exp(-form(y, R) / (2 * sigma2)) / below * block_scales


@lemma(Eq(_constant(sigma2) * _over_beta(sigma2), _given_sigma2(sigma2)), *MODEL, sigma2 > 0)
def beta_integrated(p: Proof) -> None:
    """The Gaussian integral over β."""
    p.use(precision_definite)
    rate, rest = 1 / (2 * sigma2), exp(-form(y, R) / (2 * sigma2))
    chain = p.calc(_over_beta(sigma2)).by(square_completed)
    chain.to(
        Integral(Vectors(_size), lambda beta: rest * exp(-rate * form(coefficients(beta) - beta_tilde, precision)))
    )
    inner = chain.by(rules.integral_scale).by(rules.gaussian_vector_integral).done()
    p.calc(p.sides[0]).by(inner).done()


@lemma(Eq(over_coefficients(sigma2), _constant(sigma2) * _over_beta(sigma2)), *MODEL, sigma2 > 0)
def joint_density(p: Proof) -> None:
    """The likelihood and the priors as one exponential."""
    p.use(precision_definite)
    p.use(beta_integrated)
    chain = p.calc(p.sides[0]).by(likelihood, g_prior)
    joint = Integral(Vectors(_size), lambda beta: _constant(sigma2) * exp(-_penalised(beta) / (2 * sigma2)))
    chain.to(joint, penalty_by_blocks).by(rules.integral_scale).done()


@derivation(*MODEL, unexplained)
def sigma_integrated(p: Proof) -> None:
    """The inverse-gamma integral over σ²."""
    p.use(precision_definite)
    p.use(residual_positive)
    constant = 1 / ((2 * pi) ** (nu / 2) * sqrt(det(precision))) * block_scales
    chain = p.calc(Integral(positives, _given_sigma2)).by(at(rules.substitute_power, b=1, r=-1))
    chain.to(Integral(positives, lambda u: constant * (u ** (nu / 2 - 1) * exp(-(form(y, R) / 2) * u))))
    chain.by(rules.integral_scale).by(rules.gamma_integral)
    chain.to(constant * Gamma(nu / 2) * (2 / form(y, R)) ** (nu / 2)).done()


variance_integral = Gamma(nu / 2) * (pi * form(y, R)) ** -(nu / 2)


@derivation(*MODEL, unexplained)
def theorem_1(p: Proof) -> None:
    """Theorem 1: the marginal likelihood."""
    p.use(precision_definite)
    p.use(residual_positive)
    chain = p.calc(marginal).by(marginal).by(joint_density).by(beta_integrated).by(sigma_integrated)
    chain.to(variance_integral / sqrt(det(precision)) * block_scales).done()
