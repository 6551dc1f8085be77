"""Appendix 4, the proof of Theorem 4: displays 4.1 to 4.4. Then both Bayes factors as mixtures, which is ours."""

from derive.kernel import rules
from derive.language import (
    Abs,
    And,
    Cases,
    Definition,
    Eq,
    ForAll,
    Gamma,
    Lambda,
    Like,
    Product,
    Sum,
    Term,
    Without,
    define,
    exp,
    half,
    pi,
    positives,
    sqrt,
    substitute,
    term,
    variable,
)
from derive.lee.bayes_factors import (
    B_I,
    INTRINSIC,
    B,
    divergence_bayes_factor,
    given_g,
    given_variances,
    intrinsic_bayes_factor,
    intrinsic_g,
    intrinsic_marginal,
    intrinsic_mixture_converges,
    m_I,
    over_all_means,
)
from derive.lee.intrinsic import (
    TRAINING,
    VARIANCES,
    c_1,
    first_and_doubled,
    i,
    intrinsic_prior,
    m,
    pi_I,
    remaining,
    spread,
    variance_prior,
    variances_positive,
)
from derive.lee.marginals import DATA, S, delta, nu, predictive, residual_freedom, within
from derive.lee.model import (
    V,
    V_positive,
    f_2,
    gamma,
    groups,
    k,
    loading,
    mu,
    n,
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
)
from derive.lee.parameters import means_give_parameters
from derive.lee.recursion import (
    c_solved,
    group_factors,
    group_precision,
    p_sequence,
    p_solved,
    pivots,
    pooled,
    precisions,
)
from derive.lemma import Lemma, lemma
from derive.library.mixtures import VarianceRatio
from derive.library.normal import Normal
from derive.proof import Proof
from proofs_check.claim import Claim, Erratum
from proofs_check.ledger.lee.appendix_2 import g_1, g_1_formula
from proofs_check.ledger.lee.needs import FIRST_WEIGHT, LATER_GROUP

_LATER = LATER_GROUP.hypothesis
_variances = sigma2_0**-half / (sqrt(sigma2) * spread)


def _offset(nuisance: Term) -> Term:
    return Sum(others, lambda j: gamma[j] / gamma[1] * nuisance[j])


def _near_null(j: Term, variance: Term) -> Term:
    return Normal(theta[j], tau[j] - loading(j) * theta_10 + loading(j) * theta_1, variance)


@lemma(
    Eq(
        f_2 * pi_I * (c_1 * reference_prior(sigma2_0)),
        c_1
        / (pi * Abs(gamma[1]))
        * _variances
        * f_2
        * Normal(loading(1) * theta_1, loading(1) * theta_10 + _offset(tau) - _offset(theta), spread)
        * _near_null(i, spread / 2)
        * Product(remaining, lambda ell: _near_null(ell, spread)),
    ),
    *TRAINING,
    _LATER,
    *VARIANCES,
)
def joint_density(p: Proof) -> None:
    """Likelihood, intrinsic prior and reference prior, multiplied."""
    p.use(V_positive)
    p.have(Eq(*p.sides), intrinsic_prior, variance_prior, reference_prior, first_and_doubled, mu, m, Normal)


# (30) and (31), for a reading of the recursion


def _single(j: Like) -> Term:
    return n[j] / (2 * n[j] * (1 + omega) + 2)


def _doubled(j: Like) -> Term:
    return n[j] / (n[j] * (1 + omega) + 2)


def _constants(sequence: Term, precision: Term) -> Term:
    return pi**-1 * (2 * pi) ** (-(nu + 1) / 2) * 2 ** (-(k - 2) / 2) * pivots(sequence, precision)


def _squares(sequence: Term) -> Term:
    return S / 2 + gamma[1] ** -2 * sequence[k] * delta**2


_ratio = sigma2_0 / sigma2


def _eq30(sequence: Term, precision: Term) -> Term:
    value = (
        _constants(sequence, precision)
        * sigma2 ** (-(nu + 1) / 2)
        * _variances
        * group_factors
        * exp(-(1 / sigma2) * _squares(sequence))
    )
    return Eq(given_variances, substitute(value, {omega: _ratio}))


def _integral(sequence: Term, precision: Term) -> Term:
    kernel = _constants(sequence, precision) * Gamma((nu + 1) / 2) * _squares(sequence) ** (-(nu + 1) / 2)
    return over(kernel * (1 + omega) ** -1 * omega**-half * group_factors, omega)


def _reading(precision: Definition) -> tuple[Term, Term]:
    family = Lambda(lambda j: precision(j))
    return pooled("p", family), family


_running_index = _reading(define("d", "d_{#1}", lambda j: Cases(Eq(j, 1), _single(1), _doubled(j))))
_printed_start = _reading(define("d", "d_{#1}", _single))
_eq31 = _integral(p_sequence, precisions)

eq30_as_printed = Lemma(
    "eq30_as_printed",
    "(30), with dᵢ at every step of the recursion",
    (*TRAINING, _LATER, *VARIANCES),
    _eq30(*_running_index),
)
eq31_as_printed = Lemma(
    "eq31_as_printed",
    "(31), with dᵢ at every step of the recursion",
    (*INTRINSIC, _LATER),
    Eq(m_I, _integral(*_running_index)),
)
first_group_as_printed = Lemma(
    "first_group_as_printed",
    "(31) for i = 1, with the printed p₁",
    DATA,
    substitute(Eq(m_I, _integral(*_printed_start)), {i: term(1)}),
)


_printed_d = And(
    Eq(group_precision(i), _doubled(i)), ForAll(Without(groups, i), lambda j: Eq(group_precision(j), _single(j)))
)


@lemma(And(Eq(p_sequence[1], _single(1)), _printed_d), *TRAINING, _LATER, omega > 0)
def printed_values(p: Proof) -> None:
    """For i ≥ 2, the corrected p₁ and dⱼ are the printed ones."""
    p.use(variances_positive)
    p.use(p_solved)
    p.calc(p_sequence[1]).by(p_sequence[1]).to(group_precision(1)).to(_single(1), group_precision, m).done()
    p.have(_printed_d, group_precision, m)


@lemma(_eq30(p_sequence, precisions), *TRAINING, *VARIANCES)
def eq30(p: Proof) -> None:
    """The joint density, integrated over all the means."""
    p.use(variances_positive)
    solved = p.use(p_solved, omega=_ratio)
    chain = p.calc(given_variances).by(over_all_means)
    chain.to(p.sides[1], solved, reference_prior, variance_prior, within, Normal).done()


def _know_the_recursion(p: Proof, doubled: Like = i) -> None:
    """Record what makes (31) defined."""
    p.use(residual_freedom)
    p.use(variances_positive, i=doubled)
    p.use(intrinsic_mixture_converges, i=doubled)
    with p.fix("omega", positives) as ratio:
        p.have(p.use(p_solved, omega=ratio, i=doubled).conclusion.args[0])


@lemma(Eq(m_I, _eq31), *INTRINSIC)
def eq31(p: Proof) -> None:
    """The marginal likelihood under an intrinsic prior."""
    _know_the_recursion(p)
    chain = p.calc(_eq31).by(p_solved)
    chain.to(over(VarianceRatio(omega) * predictive(V * (1 + intrinsic_g)), omega), predictive, VarianceRatio)
    chain.by(given_g).to(over(predictive(V) * (VarianceRatio(omega) * B(intrinsic_g)), omega))
    mixture = chain.by(rules.integral_scale).done()
    p.calc(m_I).by(intrinsic_marginal).to(_eq31, mixture).done()


@lemma(substitute(Eq(m_I, _eq31), {i: term(1)}), *DATA)
def first_group(p: Proof) -> None:
    """(31) for i = 1, with p₁ = d₁."""
    _know_the_recursion(p, 1)
    p.use(intrinsic_marginal, i=1)
    p.use(eq31, i=1)


@lemma(Eq(B_I, _eq31 / g_1), *INTRINSIC)
def theorem_4(p: Proof) -> None:
    """The intrinsic Bayes factor."""
    _know_the_recursion(p)
    p.use(c_solved)
    p.use(intrinsic_bayes_factor)
    p.use(intrinsic_marginal)
    p.have(Eq(*p.sides), B_I, g_1, p.use(eq31), p.use(g_1_formula))


_INDEX = (
    "The recursion for pᵢ uses i both as its index and for the doubled group, so as printed every step takes the "
    "doubled group's d. Each step must take its own group's: dⱼ = mⱼnⱼ/(2(nⱼ(1+ω)+mⱼ))."
)

CLAIMS = (
    Claim("lee.eq29", joint_density, ("4.1",), "printed", needs=(LATER_GROUP,)),
    Claim("lee.means_again", means_give_parameters, ("4.2",), "printed", defines=(mu(variable("j"), theta_1, theta),)),
    Claim("lee.eq30.printed", eq30_as_printed, ("4.3",), "printed", erratum=Erratum(_INDEX, "lee.eq30")),
    Claim(
        "lee.eq30",
        eq30,
        ("4.3",),
        "corrected",
        note="The paper drops the constant c₁ here, so it is 1. Its sᵢ² is Sᵢ², ω is σ₀²/σ², and j ≠ i takes in j = 1.",
    ),
    Claim("lee.p_values", printed_values, form="printed", needs=(LATER_GROUP,)),
    Claim("lee.p_recursion", p_solved),
    Claim("lee.eq31.printed", eq31_as_printed, ("4.4",), "printed", erratum=Erratum(_INDEX, "lee.eq31")),
    Claim("lee.eq31", eq31, ("4.4",), "corrected", needs=(FIRST_WEIGHT,)),
    Claim(
        "lee.first_group.printed",
        first_group_as_printed,
        ("4.4",),
        "printed",
        erratum=Erratum(
            "The printed formulas hold only if the doubled group is not the first, which the paper does not say. "
            "For i = 1, p₁ must be n₁/(n₁(1+ω)+2).",
            "lee.first_group",
        ),
    ),
    Claim("lee.first_group", first_group, ("4.4",), "corrected"),
    Claim("lee.theorem4", theorem_4, form="reconstructed"),
    Claim("lee.divergence_mixture", divergence_bayes_factor),
    Claim("lee.intrinsic_mixture", intrinsic_bayes_factor),
)
