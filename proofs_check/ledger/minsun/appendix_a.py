"""Appendix A: the marginal likelihood."""

from derive.language import *
from derive.lemma import lemma
from derive.minsun import marginal as derived
from derive.minsun import stacked
from derive.minsun.model import (
    MODEL,
    J,
    M,
    R,
    X,
    coefficients,
    form,
    g,
    gram,
    marginal,
    n,
    nu,
    o,
    p_,
    precision,
    unexplained,
    width,
    y,
)
from derive.proof import Proof
from proofs_check.ledger.minsun.indexing import claim

OUTSIDE_THE_BASE = {unexplained: "y lies outside the span of X₀; else the integral over σ² diverges."}


def _a1(sigma2: Term) -> Term:
    def exponent(beta: Term) -> Term:
        return -1 / (2 * sigma2) * (form(y - X @ coefficients(beta)) + form(coefficients(beta), M))

    priors = Product(J, lambda j: det(gram(j)) ** half / (2 * pi * g[j] * sigma2) ** (p_[j] / 2))
    constant = 1 / sigma2 * (1 / (2 * pi * sigma2) ** (n / 2)) * priors
    return constant * Integral(Vectors(p_[o] + width), lambda beta: exp(exponent(beta)))


@lemma(Eq(marginal, Integral(positives, _a1)), *MODEL, unexplained)
def _joint(p: Proof) -> None:
    p.use(stacked.precision_definite)
    p.use(derived.theorem_1)
    p.calc(marginal).by(marginal).by(derived.joint_density).done()


_scales = Product(J, lambda j: det(gram(j)) ** half / g[j] ** (p_[j] / 2))


def _a3(sigma2: Term) -> Term:
    below = (2 * pi) ** (nu / 2) * sigma2 ** (nu / 2 + 1) * det(precision) ** half
    return exp(-1 / (2 * sigma2) * form(y, R)) / below * _scales


_closed = 1 / ((2 * pi) ** (nu / 2) * det(precision) ** half) * _scales * Gamma(nu / 2) * (2 / form(y, R)) ** (nu / 2)


@lemma(Eq(marginal, Integral(positives, _a3), _closed), *MODEL, unexplained)
def _integrated(p: Proof) -> None:
    p.use(stacked.precision_definite)
    p.use(stacked.residual_positive)
    start, middle, end = p.sides
    p.calc(start).by(marginal).by(derived.joint_density).by(derived.beta_integrated).to(middle).done()
    p.calc(middle).through(derived.sigma_integrated).to(end).done()


CLAIMS = (
    claim("joint_density", "The marginal likelihood as an integral", _joint, display="A.1"),
    claim("square", "Completing the square", derived.square_completed, display="A.2"),
    claim("integrated", "Integrating out β, then σ²", _integrated, display="A.3", needs=OUTSIDE_THE_BASE),
    claim("eq10", "Theorem 1: the marginal likelihood", derived.theorem_1, form="reconstructed"),
    claim("definite", "X′X + M is positive definite", stacked.precision_definite, form="extension"),
)
