"""The two models, (22) and (23), and the notation that the appendices share.

`theta` holds θ₂, …, θₖ and `sigma2` is θₖ₊₁. Where the null has parameters of its own, `tau` holds τ₂, …, τₖ
and `sigma2_0` is τₖ₊₁.
"""

from derive.distributions import Normal
from derive.kernel.terms import fresh, function, make
from derive.language import *
from derive.lemma import lemma
from derive.library.sums import product_first, sum_positive
from derive.proof import Proof
from derive.proof.citing import at

k, theta_1, theta_10, sigma2, sigma2_0, omega, g = variables("k theta_1 theta_10 sigma2 sigma2_0 omega g")
gamma, n, theta, tau = families("gamma n theta tau")
x = variable("x", 2)
z, zstar = variable("z", 1), variable("zstar")  # a training sample: one observation from each group, and one more
groups, others = Range(1, k), Range(2, k)

LAYOUT = (Integer(k), k >= 1, ForAll(groups, lambda j: And(Integer(n[j]), n[j] >= 1)))
first_weight_nonzero = Ne(gamma[1], 0)
MODEL = (*LAYOUT, first_weight_nonzero)


def observations(j: Like) -> Term:
    return Range(1, n[j])


_REGIONS = {
    x: Space(groups, lambda j: Space(observations(j))),
    z: Space(groups),
    **dict.fromkeys((theta_1, zstar), reals),
    **dict.fromkeys((theta, tau), Space(others)),
    **dict.fromkeys((sigma2, sigma2_0, omega, g), positives),
}


def over(integrand: Term, *differentials: Term) -> Term:
    """∫ `integrand` d… d…, each variable over its whole range, the innermost first."""
    for bound in differentials:
        integrand = integral(integrand, bound, _REGIONS[bound])
    return integrand


def integral(integrand: Term, bound: Term, region: Term) -> Term:
    """∫ `integrand` d`bound`. A family stands for the coordinates of a point of the region."""
    point = fresh(bound.data.name)
    coordinates = (point, Lambda(point), Lambda(lambda j, r: point[j][r]))[bound.arity]
    return make("integral", region, function(point, substitute(integrand, {bound: coordinates})))


def contrast_variance(sizes: Term) -> Term:
    """The variance of the estimated contrast in groups of these sizes, in units of σ²."""
    return Sum(groups, lambda j: gamma[j] ** 2 / sizes[j])


def contrast(values: Indexed) -> Term:
    return Sum(groups, lambda j: gamma[j] * Lambda(values)[j])


V = named("V", "V", contrast_variance(n))
total = named("n", "n", Sum(groups, n))
loading = define("g", r"g(\gamma_{#1})", lambda i: gamma[i] / n[i] / V)

_j = variable("j")
_offset = Sum(others, lambda i: gamma[i] / gamma[1] * theta[i])
mu = Definition(
    "mu", r"\mu_{#1}(#2, #3)", (_j, theta_1, theta), loading(_j) * theta_1 + Cases(Eq(_j, 1), _offset, -theta[_j])
)


def first_mean(effect: Term, nuisance: Term) -> Term:
    """μ₁, written out."""
    return loading(1) * effect + Sum(others, lambda i: gamma[i] / gamma[1] * nuisance[i])


def other_mean(i: Term, effect: Term, nuisance: Term) -> Term:
    """μᵢ for i ≥ 2, written out."""
    return loading(i) * effect - nuisance[i]


def sample(j: Like, mean: Term, variance: Term) -> Term:
    """N(xⱼ | mean, variance), the density of all of group j."""
    return Product(observations(j), lambda r: Normal(x[j][r], mean, variance))


f = Definition(
    "f",
    r"f(\mathbf{x} \mid #1, #2, #3)",
    (theta_1, theta, sigma2),
    sample(1, first_mean(theta_1, theta), sigma2)
    * Product(others, lambda i: sample(i, other_mean(i, theta_1, theta), sigma2)),
)
f_1, f_2 = f(theta_10, theta, sigma2), f(theta_1, theta, sigma2)
reference_prior = define("pi_N", r"\pi^N(#1)", lambda sigma2: 1 / sigma2)

first_factor = at(product_first, a=1, b=k)
_sizes = variable("m", 1)


@lemma(contrast_variance(_sizes) > 0, *MODEL, ForAll(groups, lambda j: _sizes[j] > 0))
def contrast_variance_positive(p: Proof) -> None:
    """The estimated contrast has a positive variance."""
    p.use(sum_positive, J=groups, i=1, f=lambda j: gamma[j] ** 2 / _sizes[j])


V_positive = at(contrast_variance_positive, m=n)


@lemma(Eq(f_2, Product(groups, lambda j: sample(j, mu(j, theta_1, theta), sigma2))), *MODEL, sigma2 > 0)
def by_groups(p: Proof) -> None:
    """The model has one factor for each group."""
    p.use(V_positive)
    p.have(Eq(*p.sides), first_factor, f, mu)
