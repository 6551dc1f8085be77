"""The change from the means μ₁, …, μₖ to θ₁, …, θₖ: its inverse, its Jacobian, and integrals over θ₂, …, θₖ."""

from derive.distributions import Normal
from derive.kernel import rules
from derive.kernel.rules.blocks import BLOCKS
from derive.language import *
from derive.lee.model import (
    MODEL,
    V,
    V_positive,
    contrast,
    first_factor,
    first_mean,
    gamma,
    groups,
    k,
    loading,
    mu,
    n,
    others,
    over,
    sigma2,
    theta,
    theta_1,
    z,
)
from derive.lemma import derivation, lemma
from derive.library.matrices import det_lower_triangular
from derive.library.normal import normal_combination
from derive.library.sums import sum_first, sum_pick, sum_positive, sum_single
from derive.proof import Proof
from derive.proof.citing import at

v = variable("v", 1)
first_term = at(sum_first, a=1, b=k)


def _mu(j: Like) -> Term:
    return mu(j, theta_1, theta)


@lemma(Eq(Sum(others, lambda j: gamma[j] * loading(j)), 1 - gamma[1] * loading(1)), *MODEL)
def loadings_total(p: Proof) -> None:
    """Σγⱼg(γⱼ) = 1."""
    p.use(V_positive)
    whole = p.have(Eq(contrast(lambda j: loading(j)), 1), loading, V)
    p.have(Eq(*p.sides), using=[p.use(first_term, f=lambda j: gamma[j] * loading(j)), whole])


@lemma(Eq(contrast(_mu), theta_1), *MODEL)
def contrast_of_means(p: Proof) -> None:
    """θ₁ is the contrast Σγⱼμⱼ."""
    p.use(V_positive)
    p.have(Eq(*p.sides), first_term, mu, using=[p.use(loadings_total)])


_nuisance_from_means = ForAll(others, lambda i: Eq(loading(i) * theta_1 - _mu(i), theta[i]))


@lemma(And(Eq(contrast(_mu), theta_1), _nuisance_from_means), *MODEL)
def means_give_parameters(p: Proof) -> None:
    """The means determine θ₁, …, θₖ."""
    p.use(V_positive)
    p.use(contrast_of_means)
    p.have(_nuisance_from_means, mu)


_means = variable("mu", 1)
_effect = contrast(_means)


def _reached(j: Like) -> Term:
    return Eq(mu(j, _effect, Lambda(lambda i: loading(i) * _effect - _means[i])), _means[j])


@lemma(And(_reached(1), ForAll(others, _reached)), *MODEL)
def parameters_reach_all_means(p: Proof) -> None:
    """Any means arise from some θ₁, …, θₖ."""
    p.use(V_positive)
    p.have(ForAll(others, _reached), mu)
    p.have(_reached(1), mu, using=[p.use(loadings_total), p.use(first_term, f=lambda j: gamma[j] * _means[j])])


# The Jacobian

slope = define(
    "J",
    r"\frac{\partial\mu_{#1}}{\partial\theta_{#2}}",
    lambda r, s: Cases(Eq(s, 1), loading(r), Cases(Eq(r, 1), gamma[s] / gamma[1], -Indicator(Eq(r, s)))),
)
_corner, _row = Entries(1, 1, lambda r, s: slope(1, 1)), Entries(1, k - 1, lambda r, s: slope(1, s + 1))
_column = Entries(k - 1, 1, lambda r, s: slope(r + 1, 1))
_rest = Entries(k - 1, k - 1, lambda r, s: slope(r + 1, s + 1))
jacobian = Blocks(_corner, _row, _column, _rest)


def _linear(r: Term) -> Term:
    return Eq(_mu(r), slope(r, 1) * theta_1 + Sum(others, lambda s: slope(r, s) * theta[s]))


@lemma(ForAll(groups, _linear), *MODEL)
def means_are_linear(p: Proof) -> None:
    """The means are linear in θ, with the slopes ∂μ/∂θ."""
    p.use(V_positive)
    with p.fix("r", groups) as r:
        p.have(_linear(r), mu, slope, using=[p.use(sum_pick, J=others, i=r, f=theta)])


_q = variable("q")
_A, _Z, _W, _one, _I = Matrix("A", 1, 1), Matrix("Z", 1, _q), Matrix("W", _q, 1), Identity(1), Identity(_q)


@lemma(Eq(det(Blocks(_A, _Z, _W, -_I)), (-1) ** _q * (trace(_A) + trace(_Z @ _W))), Natural(_q))
def bordered_determinant(p: Proof) -> None:
    """The determinant of −I, bordered by a row and a column."""
    whole, shear = p.sides[0].args[0], Blocks(_one, Zero(1, _q), _W, _I)
    unit = p.have(Eq(det(shear), 1), det_lower_triangular, rules.det_identity)
    blocks = p.use(rules.two_blocks, n=1, p=_q)
    cleared = p.have(Eq(whole @ shear, Blocks(_A + _Z @ _W, _Z, Zero(_q, 1), -_I)), BLOCKS, using=[blocks])
    chain = p.calc(det(whole)).to(det(whole) * det(shear), unit).to(det(whole @ shear), rules.det_product)
    chain.by(cleared).by(rules.det_triangular).by(rules.det_scale, rules.det_identity, rules.one_by_one).done()


@derivation(*MODEL)
def jacobian_determinant(p: Proof) -> None:
    """The Jacobian determinant of the means."""
    p.use(V_positive)
    rest = p.have(Eq(_rest, -Identity(k - 1)), rules.entries_identity, rules.entries_scale, slope)
    shifted = p.use(rules.sum_shift, a=2, b=k, c=1, f=lambda j: gamma[j] * loading(j))
    loadings = p.use(loadings_total)
    chain = p.calc(det(jacobian)).by(rest).by(bordered_determinant).by(rules.entries_product, rules.entries_trace)
    chain.to((-1) ** (k - 1) / gamma[1], slope, using=[shifted, loadings]).done()


def _information(s: Term) -> Term:
    return Sum(groups, lambda r: n[r] / sigma2 * slope(r, 1) * slope(r, s))


@lemma(ForAll(others, lambda s: Eq(_information(s), 0)), *MODEL, sigma2 > 0)
def orthogonality(p: Proof) -> None:
    """The Fisher information between θ₁ and θ₂, …, θₖ is 0."""
    p.use(V_positive)
    with p.fix("s", others) as s:
        p.have(Eq(_information(s), 0), first_term, slope, at(sum_single, i=s), loading)


# Integrating over θ₂, …, θₖ


@lemma(
    Eq(
        over(Product(groups, lambda j: Normal(z[j], _mu(j), v[j])), theta),
        Abs(gamma[1]) * Normal(contrast(z), theta_1, Sum(groups, lambda j: gamma[j] ** 2 * v[j])),
    ),
    *MODEL,
    ForAll(groups, lambda j: v[j] > 0),
)
def only_the_contrast_remains(p: Proof) -> None:
    """Integrating normal densities over θ₂, …, θₖ leaves one for the contrast."""
    p.use(V_positive)
    p.use(sum_positive, J=groups, i=1, f=lambda j: gamma[j] ** 2 * v[j])
    loadings = p.use(loadings_total)
    first = Normal(z[1], first_mean(theta_1, theta), v[1])
    rest = Product(others, lambda j: Normal(theta[j], loading(j) * theta_1 - z[j], v[j]))
    chain = p.calc(p.sides[0]).to(over(first * rest, theta), first_factor, mu, Normal)
    chain.by(at(normal_combination, a=lambda j: gamma[j] / gamma[1]))
    chain.to(p.sides[1], first_term, Normal, using=[loadings]).done()
