"""Appendix 3, the proof of Lemma 1: displays 3.1 to 3.4, and the formula that our copy has lost."""

from derive.distributions import Normal
from derive.language import *
from derive.lee.divergence import model_mass
from derive.lee.intrinsic import (
    B_12,
    TRAINING,
    VARIANCES,
    c_1,
    c_2,
    distinct_pair,
    expected_B_12,
    expected_bayes_factor,
    f_z,
    first_and_doubled,
    i,
    intrinsic_mass,
    intrinsic_prior,
    lemma_1,
    m,
    m_2_z,
    marginal_prior,
    mean,
    null_mean,
    null_z,
    remaining,
    spread,
    training_bayes_factor,
    training_marginal,
    variance_prior,
)
from derive.lee.model import (
    MODEL,
    V_positive,
    f,
    f_2,
    first_mean,
    first_weight_nonzero,
    gamma,
    groups,
    loading,
    mu,
    other_mean,
    over,
    reference_prior,
    sigma2,
    sigma2_0,
    tau,
    theta,
    theta_1,
    theta_10,
    x,
    z,
    zstar,
)
from derive.lemma import Lemma, derivation, lemma
from derive.library.normal import normal_overlap, normal_pair_overlap
from derive.proof import Proof
from derive.proof.citing import at
from proofs_check.claim import Claim, Erratum
from proofs_check.ledger.lee.needs import DISTINCT_PAIR, FIRST_WEIGHT, LATER_GROUP

LATER = (*TRAINING, LATER_GROUP.hypothesis)
_null, _null_prior, _prior = f(theta_10, tau, sigma2_0), c_1 * reference_prior(sigma2_0), c_2 * reference_prior(sigma2)


@lemma(And(Eq(over(_null, x), 1), _null_prior > 0), *MODEL, sigma2_0 > 0, c_1 > 0)
def null_model(p: Proof) -> None:
    """The null model is a density, and its prior is positive."""
    p.use(V_positive)
    p.use(model_mass, theta_1=theta_10, theta=tau, sigma2=sigma2_0)


@lemma(And(Eq(over(f_2, x), 1), _prior > 0), *MODEL, sigma2 > 0, c_2 > 0)
def alternative_model(p: Proof) -> None:
    """The alternative is a density, and its prior is positive."""
    p.use(V_positive)
    p.use(model_mass)


def _under_null(j: Term, value: Term) -> Term:
    return Normal(value, other_mean(j, theta_10, tau), sigma2_0)


_null_density = (
    Normal(z[1], first_mean(theta_10, tau), sigma2_0)
    * (_under_null(i, z[i]) * _under_null(i, zstar))
    * Product(remaining, lambda ell: _under_null(ell, z[ell]))
)


@lemma(Eq(null_z / m_2_z, B_12, 1 / m_2_z * _null_density), *LATER, c_2 > 0, distinct_pair, sigma2_0 > 0)
def training_factor(p: Proof) -> None:
    """The Bayes factor of a training sample."""
    p.use(V_positive)
    p.use(training_bayes_factor)
    p.have(Eq(*p.sides[1:]), p.use(training_marginal), B_12, f_z, first_and_doubled, mu)


_first, _first_null = first_mean(theta_1, theta), first_mean(theta_10, tau)
_constant = 1 / (c_2 * Abs(gamma[1]))


def _means(j: Term) -> tuple[Term, Term]:
    return other_mean(j, theta_1, theta), other_mean(j, theta_10, tau)


def _one_observation(mean: Term, null: Term) -> Term:
    height = 1 / (2 * pi) * sigma2_0**-half * sigma2**-half
    return Integral(reals, lambda x: height * exp(-((x - null) ** 2) / (2 * sigma2_0) - (x - mean) ** 2 / (2 * sigma2)))


def _two_observations(mean: Term, null: Term) -> Term:
    def integrand(x_1: Term, x_2: Term) -> Term:
        under_null, under_alternative = ((x_1 - centre) ** 2 + (x_2 - centre) ** 2 for centre in (null, mean))
        height = _constant / (2 * pi) ** 2 * sigma2_0**-1 * sigma2**-1
        return height * Abs(x_1 - x_2) * exp(-under_null / (2 * sigma2_0) - under_alternative / (2 * sigma2))

    return Integral(reals, lambda x_2: Integral(reals, lambda x_1: integrand(x_1, x_2)))


def _expectation(first_sign: int) -> Term:
    """Display 3.4, with this sign in the first group's exponent."""

    def gap(j: Term) -> Term:
        return theta[j] - loading(j) * theta_1 - tau[j] + loading(j) * theta_10

    height, first = 1 / (sqrt(2 * pi) * sqrt(spread)), (_first - _first_null) ** 2 / (2 * spread)
    return Eq(
        expected_B_12,
        _one_observation(_first, _first_null)
        * _two_observations(*_means(i))
        * Product(remaining, lambda ell: _one_observation(*_means(ell))),
        _constant
        * (1 / pi * (sqrt(sigma2_0) * sqrt(sigma2) / spread))
        * (height * exp(first if first_sign > 0 else -first))
        * (1 / (sqrt(pi) * sqrt(spread)) * exp(-(gap(i) ** 2) / spread))
        * Product(remaining, lambda ell: height * exp(-(gap(ell) ** 2) / (2 * spread))),
    )


_a, _b = variables("a b")


@lemma(Eq(_one_observation(_a, _b), Normal(_a, _b, spread)), *VARIANCES)
def one_observation(p: Proof) -> None:
    """The integral over one observation."""
    chain = p.calc(p.sides[0]).to(Integral(reals, lambda x: Normal(x, _a, sigma2) * Normal(x, _b, sigma2_0)), Normal)
    chain.by(normal_overlap).done()


_pair = at(normal_pair_overlap, a=_a, b=_b, s=sigma2, v=sigma2_0, c=_constant)


@derivation(first_weight_nonzero, c_2 > 0, *VARIANCES)
def two_observations(p: Proof) -> None:
    """The integral over the pair of observations."""
    overlap = p.use(_pair)
    p.calc(_two_observations(_a, _b)).to(overlap.sides[0], Normal).by(overlap).done()


_EXPECTATION = (*LATER, c_2 > 0, *VARIANCES)
expectation_as_printed = Lemma(
    "expectation_as_printed", "The expected Bayes factor, without a minus sign", _EXPECTATION, _expectation(+1)
)


@lemma(_expectation(-1), *_EXPECTATION)
def expectation(p: Proof) -> None:
    """The expected Bayes factor of a training sample."""
    p.use(V_positive)
    name, integrals, value = p.sides
    by_groups = p.calc(integrals).by(one_observation, two_observations)
    normals = by_groups.term
    p.calc(name).by(expected_bayes_factor).to(normals, first_and_doubled, mu, m).to(integrals, by_groups.done()).done()
    by_groups.to(value, Normal).done()


@lemma(
    Eq(
        _prior * expected_B_12,
        sqrt(sigma2_0)
        / (pi * Abs(gamma[1]) * sqrt(sigma2) * spread)
        * Product(groups, lambda j: Normal(mean(j), null_mean(j), spread / m(j))),
    ),
    *TRAINING,
    c_2 > 0,
    *VARIANCES,
)
def intrinsic_density(p: Proof) -> None:
    """The intrinsic prior, whichever group is doubled."""
    p.use(V_positive)
    p.calc(p.sides[0]).by(lemma_1).by(intrinsic_prior, variance_prior).done()


_SAMPLE = "zⱼ stands for the paper's xⱼ₁ (misprinted x₁ⱼ for j = 1), z* for xᵢ₂, and σ₀² for τₖ₊₁."
_REMAINING = "The product over l ≠ i also leaves out l = 1."

CLAIMS = (
    Claim(
        "lee.null_model",
        null_model,
        ("3.1",),
        "printed",
        defines=(_null, reference_prior(sigma2_0)),
        note="These c₁ and c₂ are arbitrary constants, not the cᵢ of Appendix 2.",
    ),
    Claim("lee.alternative_model", alternative_model, ("3.2",), "printed", defines=(f_2, reference_prior(sigma2))),
    Claim(
        "lee.training_bayes_factor",
        training_factor,
        ("3.3",),
        "printed",
        needs=(LATER_GROUP,),
        note=f"{_SAMPLE} {_REMAINING}",
    ),
    Claim("lee.training_marginal", training_marginal, form="printed", needs=(DISTINCT_PAIR,)),
    Claim(
        "lee.expected_bayes_factor.printed",
        expectation_as_printed,
        ("3.4",),
        "printed",
        erratum=Erratum(
            "The first group's exponent in the closed form has lost its minus sign. (29) has it right.",
            "lee.expected_bayes_factor",
        ),
    ),
    Claim(
        "lee.expected_bayes_factor",
        expectation,
        ("3.4",),
        "corrected",
        needs=(LATER_GROUP,),
        note=f"{_REMAINING} B₁₂ is taken as 0 where zᵢ = z*, which has probability 0.",
    ),
    Claim(
        "lee.lemma1",
        intrinsic_density,
        form="reconstructed",
        needs=(FIRST_WEIGHT,),
        note="Our copy has lost this formula. With the sizes mⱼ of the training sample, it covers i = 1 too.",
    ),
    Claim("lee.intrinsic_mass", intrinsic_mass),
    Claim(
        "lee.intrinsic_marginal_prior",
        marginal_prior,
        note="No appendix states Theorem 3. This marginal prior is our own.",
    ),
)
