"""Appendix 1, the proof of Theorem 1: displays 1.1 to 1.8."""

from derive.language import *
from derive.lee.divergence import (
    KL,
    c_S,
    divergence_per_observation,
    divergence_prior,
    know_kernel_and_constant,
    kullback_leibler,
    least_exponent,
    min_divergence,
    min_is_sum,
    model_mass,
    normalised_kernel,
    normalising_constant,
    prior_is_cauchy,
    q,
    sum_divergence,
    sum_of_divergences,
    unitary_divergence,
)
from derive.lee.model import MODEL, V, V_positive, f_1, f_2, integral, over, sigma2, theta_1, theta_10, total, x
from derive.lemma import Lemma, lemma
from derive.library.mixtures import Cauchy, cauchy_mass
from derive.proof import Proof
from proofs_check.claim import Claim, Erratum
from proofs_check.ledger.lee.needs import FIRST_WEIGHT

GIVEN = (*MODEL, sigma2 > 0)
_shift = theta_1 - theta_10
_directed = 1 / V * (_shift**2 / (2 * sigma2))
_unitary = 1 / (total * V) * (_shift**2 / sigma2)


@lemma(Eq(over(f_1, x), 1), *GIVEN)
def null_model(p: Proof) -> None:
    """The null model's density integrates to 1."""
    p.use(V_positive)
    p.use(model_mass, theta_1=theta_10)


def _divergence(p: Proof) -> None:
    p.use(V_positive)
    name, written, value = p.sides
    definition = p.have(Eq(written, name), KL)
    p.have(Eq(name, value), kullback_leibler)
    p.calc(written).by(definition).to(value).done()


@lemma(Eq(KL(theta_10, theta_1), over(log(f_2 / f_1) * f_2, x), _directed), *GIVEN)
def kl_forward(p: Proof) -> None:
    """The Kullback–Leibler divergence under the alternative."""
    _divergence(p)


@lemma(Eq(KL(theta_1, theta_10), over(log(f_1 / f_2) * f_1, x), _directed), *GIVEN)
def kl_backward(p: Proof) -> None:
    """The Kullback–Leibler divergence under the null."""
    _divergence(p)


@lemma(Eq(sum_divergence, 1 / V * (_shift**2 / sigma2)), *GIVEN)
def summed(p: Proof) -> None:
    """The sum divergence."""
    p.use(V_positive)
    p.use(sum_of_divergences)


@lemma(Eq(unitary_divergence, _unitary), *GIVEN)
def unitary(p: Proof) -> None:
    """The unitary symmetrised divergence."""
    p.use(V_positive)
    p.use(divergence_per_observation)


_value = Gamma(q - half) * Gamma(half) / Gamma(q) * sqrt(sigma2) * sqrt(total * V)
constant_as_printed = Lemma(
    "constant_as_printed",
    "c_S, integrated over (0, ∞)",
    (*GIVEN, q > half),
    Eq(c_S(q), integral((1 + _unitary) ** -q, theta_1, positives), _value),
)


_by_divergence, _written = (over((1 + divergence) ** -q, theta_1) for divergence in (unitary_divergence, _unitary))


@lemma(Eq(c_S(q), _by_divergence, _written, _value), *GIVEN, q > half)
def constant(p: Proof) -> None:
    """c_S, integrated over the whole line."""
    p.use(V_positive)
    base = Eq(1 + unitary_divergence, 1 + _unitary)
    bases = p.have(ForAll(reals, lambda t: substitute(base, {theta_1: t})), unitary)
    p.have(Eq(c_S(q), _by_divergence), c_S, bases)
    p.calc(_by_divergence).by(bases).done()
    p.calc(_written).to(c_S(q), c_S).by(normalising_constant).to(_value).done()


@lemma(Eq(normalised_kernel, pi**-1 * sigma2**-half * (total * V) ** -half * (1 + _unitary) ** -1), *GIVEN)
def conditional_prior(p: Proof) -> None:
    """The sum divergence-based prior."""
    know_kernel_and_constant(p)
    p.have(Eq(*p.sides), prior_is_cauchy, divergence_prior, Cauchy)


_cauchy = Cauchy(theta_1, theta_10, sqrt(total * (sigma2 * V)))


@lemma(And(Eq(over(_cauchy, theta_1), 1), Eq(min_divergence, sum_divergence), Eq(normalised_kernel, _cauchy)), *GIVEN)
def theorem_1(p: Proof) -> None:
    """Both divergence-based priors are one Cauchy density."""
    know_kernel_and_constant(p)
    p.calc(normalised_kernel).by(prior_is_cauchy).by(divergence_prior).done()
    p.use(min_is_sum)
    p.have(Eq(over(_cauchy, theta_1), 1), cauchy_mass)


CLAIMS = (
    Claim(
        "lee.eq22",
        null_model,
        ("1.1",),
        "printed",
        defines=(f_1,),
        needs=(FIRST_WEIGHT,),
        note="σ² stands for the paper's θₖ₊₁, θ for θ₂, …, θₖ, and V for Σγⱼ²/nⱼ.",
    ),
    Claim("lee.eq23", model_mass, ("1.2",), "printed", defines=(f_2,)),
    Claim("lee.kl_forward", kl_forward, ("1.3",), "printed"),
    Claim("lee.kl_backward", kl_backward, ("1.4",), "printed"),
    Claim("lee.sum_divergence", summed, ("1.5",), "printed"),
    Claim("lee.min_divergence", min_is_sum, form="printed", note="D^M is twice the smaller of the two divergences."),
    Claim("lee.unitary_divergence", unitary, ("1.6",), "printed"),
    Claim(
        "lee.c_s.printed",
        constant_as_printed,
        ("1.7",),
        "printed",
        erratum=Erratum(
            "c_S is integrated over (0, ∞), but θ₁ ranges over the whole line. The value given is that of the line.",
            "lee.c_s",
        ),
    ),
    Claim("lee.c_s", constant, ("1.7",), "corrected"),
    Claim("lee.q_star", least_exponent, form="printed", note="q* is ½ more than the largest q at which c_S diverges."),
    Claim("lee.divergence_prior", conditional_prior, ("1.8",), "printed"),
    Claim("lee.theorem1", theorem_1, form="reconstructed"),
)
