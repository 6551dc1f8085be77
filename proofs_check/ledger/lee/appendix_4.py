"""Appendix 4, the proof of Theorem 4: displays 4.1 to 4.4. Then both Bayes factors as mixtures, which is ours."""

from derive.distributions import Normal
from derive.kernel import rules
from derive.language import *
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
    solve_recursion,
)
from derive.lemma import lemma
from derive.library.mixtures import VarianceRatio
from derive.proof import Proof
from derive.proof.citing import at, backwards
from proofs_check.claim import Claim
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


# (30) and (31), for given sequences pⱼ and dⱼ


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


_eq31 = _integral(p_sequence, precisions)

# The paper's dᵢ for the doubled group, and its d_{j≠i} for the others. If i ≥ 2, then p₁ = d₁ is the printed p₁.
_d = define("d", "d_{#1}", lambda j: Cases(Eq(j, i), _doubled(j), _single(j)))
_printed_precisions = Lambda(lambda j: _d(j))
_printed_sequence = pooled("p", _printed_precisions)
_printed_eq31 = _integral(_printed_sequence, _printed_precisions)
_printed_d = And(
    Eq(group_precision(i), _doubled(i)), ForAll(Without(groups, i), lambda j: Eq(group_precision(j), _single(j)))
)


@lemma(And(Eq(p_sequence[1], _single(1)), _printed_d), *TRAINING, _LATER, omega > 0)
def printed_values(p: Proof) -> None:
    """For i ≥ 2, our p₁ and dⱼ are the printed ones."""
    p.use(variances_positive)
    p.use(p_solved)
    p.calc(p_sequence[1]).by(p_sequence[1]).to(group_precision(1)).to(_single(1), group_precision, m).done()
    p.have(_printed_d, group_precision, m)


@lemma(_eq30(p_sequence, precisions), *TRAINING, *VARIANCES)
def eq30(p: Proof) -> None:
    """(30), whichever group is doubled."""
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
    """(31), whichever group is doubled."""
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


@lemma(
    And(
        ForAll(groups, lambda j: _printed_sequence[j] > 0),
        ForAll(groups, lambda j: _d(j) > 0),
        Eq(pivots(_printed_sequence, _printed_precisions), pivots(p_sequence, precisions)),
        Eq(_printed_sequence[k], p_sequence[k]),
    ),
    *TRAINING,
    omega > 0,
)
def printed_recursion(p: Proof) -> None:
    """The printed dᵢ and d_{j≠i} give the same recursion as dⱼ = mⱼnⱼ/(2(nⱼ(1+ω)+mⱼ))."""
    same = p.have(ForAll(groups, lambda j: Eq(_d(j), group_precision(j))), _d, group_precision, m)
    p.have(ForAll(groups, lambda j: _d(j) > 0), same)
    printed = solve_recursion(p, _printed_sequence, _printed_precisions)
    general = solve_recursion(p, p_sequence, precisions)
    chain = p.calc(pivots(_printed_sequence, _printed_precisions)).by(printed).by(same)
    chain.to(pivots(p_sequence, precisions), general).done()
    p.calc(_printed_sequence[k]).by(printed).by(same).to(p_sequence[k], general).done()


@lemma(_eq30(_printed_sequence, _printed_precisions), *TRAINING, _LATER, *VARIANCES)
def eq30_as_printed(p: Proof) -> None:
    """The joint density, integrated over all the means."""
    p.use(variances_positive)
    p.use(p_solved, omega=_ratio)
    p.calc(given_variances).by(eq30).to(p.sides[1], p.use(printed_recursion, omega=_ratio)).done()


def _as_printed(p: Proof, doubled: Like = i) -> None:
    """From (31) for every i to (31) with the printed dᵢ and d_{j≠i}."""
    _know_the_recursion(p, doubled)
    with p.fix("omega", positives) as ratio:
        p.have(And(*p.use(printed_recursion, omega=ratio, i=doubled).conclusion.args[:2]))
    p.use(intrinsic_marginal, i=doubled)
    general = p.use(eq31, i=doubled)
    p.calc(p.sides[1]).by(at(printed_recursion, i=doubled)).by(backwards(general)).done()
    p.have(Eq(*p.sides), p.result)


@lemma(Eq(m_I, _printed_eq31), *INTRINSIC, _LATER)
def eq31_as_printed(p: Proof) -> None:
    """The marginal likelihood under an intrinsic prior."""
    _as_printed(p)


@lemma(substitute(Eq(m_I, _printed_eq31), {i: term(1)}), *DATA)
def first_group_as_printed(p: Proof) -> None:
    """(31) for i = 1, with the printed dᵢ and d_{j≠i}, and p₁ = d₁."""
    _as_printed(p, 1)


@lemma(Eq(B_I, _eq31 / g_1), *INTRINSIC)
def theorem_4(p: Proof) -> None:
    """The intrinsic Bayes factor."""
    _know_the_recursion(p)
    p.use(c_solved)
    p.use(intrinsic_bayes_factor)
    p.use(intrinsic_marginal)
    p.have(Eq(*p.sides), B_I, g_1, p.use(eq31), p.use(g_1_formula))


_NOTATION = (
    "The recursion uses i both as its index and for the doubled group: each step takes its own group's d, which is dᵢ "
    "or d_{j≠i}. The printed p₁ is d₁."
)
_LEFT_SIDE = (
    "Our left side integrates over θ₁, …, θₖ; the paper first changes to μ₁, …, μₖ. It drops the constant c₁ here, so "
    "that is 1. Its sᵢ² is Sᵢ², ω is σ₀²/σ², and j ≠ i takes in j = 1."
)
_EVERY_GROUP = "With mⱼ = 2 for the doubled group and else 1, one form covers i = 1 too."
_FIRST_GROUP = 'The paper leaves i = 1 to "similarly". Its p₁ is for i ≥ 2; here p₁ = n₁/(n₁(1+ω)+2).'

CLAIMS = (
    Claim("lee.eq29", joint_density, ("4.1",), "printed", needs=(LATER_GROUP,)),
    Claim("lee.means_again", means_give_parameters, ("4.2",), "printed", defines=(mu(variable("j"), theta_1, theta),)),
    Claim("lee.eq30.printed", eq30_as_printed, ("4.3",), "printed", note=f"{_LEFT_SIDE} {_NOTATION}"),
    Claim("lee.eq30", eq30, note=_EVERY_GROUP),
    Claim("lee.p_values", printed_values, form="printed", needs=(LATER_GROUP,)),
    Claim("lee.p_recursion", p_solved),
    Claim("lee.eq31.printed", eq31_as_printed, ("4.4",), "printed", needs=(FIRST_WEIGHT,), note=_NOTATION),
    Claim("lee.eq31", eq31, note=_EVERY_GROUP),
    Claim("lee.first_group.printed", first_group_as_printed, form="reconstructed", note=_FIRST_GROUP),
    Claim("lee.first_group", first_group, note=_FIRST_GROUP),
    Claim("lee.theorem4", theorem_4, form="reconstructed"),
    Claim("lee.divergence_mixture", divergence_bayes_factor),
    Claim("lee.intrinsic_mixture", intrinsic_bayes_factor),
)
