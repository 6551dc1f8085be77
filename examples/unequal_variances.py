"""The contrast test when group j has the variance ρⱼσ², with the ratios ρⱼ known. Neither paper has this result.

`bayesproof verify --claims examples/unequal_variances.py` checks it, and running the file writes reference values.
docs/guides/proof_by_hand.md explains each part.
"""

import bayesproof
from bayesproof.claims import *
from derive.lee.marginals import delta, estimate, nu, squares, ybar
from derive.lee.model import (
    MODEL,
    V_positive,
    g,
    gamma,
    groups,
    mu,
    n,
    over,
    sample,
    sigma2,
    theta,
    theta_1,
    theta_10,
    total,
)
from derive.lee.parameters import only_the_contrast_remains
from derive.library.normal import Normal, normal_sample
from derive.library.sums import sum_positive

(rho,) = families("rho")
RATIOS = (*MODEL, ForAll(groups, lambda j: rho[j] > 0))
means = Product(groups, lambda j: Normal(ybar(j), mu(j, theta_1, theta), rho[j] * sigma2 / n[j]))


def contrast_claim(V):
    """Only the estimated contrast remains of the group means, and its variance is σ²V."""
    return Eq(over(means, theta), Abs(gamma[1]) * Normal(estimate, theta_1, sigma2 * V))


V = named("V_rho", r"V_\rho", Sum(groups, lambda j: gamma[j] ** 2 * rho[j] / n[j]))


@lemma(V > 0, *RATIOS)
def variance_positive(p):
    """The estimated contrast has a positive variance."""
    p.use(sum_positive, J=groups, i=1, f=lambda j: gamma[j] ** 2 * rho[j] / n[j])


@lemma(contrast_claim(V), *RATIOS, sigma2 > 0)
def contrast_density(p):
    """The density of the estimated contrast."""
    p.use(V_positive)
    p.use(variance_positive)
    left, right = p.sides
    p.calc(left).by(only_the_contrast_remains).to(right, estimate, V).done()


S = named("S_rho", r"S_\rho", Sum(groups, lambda j: squares(j) / rho[j]))
c = named("c", "c", Product(groups, lambda j: (2 * pi * rho[j]) ** (-(n[j] - 1) / 2) / sqrt(n[j])))
f = Definition(
    "f",
    "f(#1, #2, #3)",
    (theta_1, theta, sigma2),
    Product(groups, lambda j: sample(j, mu(j, theta_1, theta), rho[j] * sigma2)),
)


@derivation(*RATIOS, sigma2 > 0)
def integrated_likelihood(p):
    """The likelihood, integrated over the other contrasts."""
    p.use(V_positive)
    p.use(variance_positive)
    within = c * sigma2 ** (-nu / 2) * exp(-S / (2 * sigma2))
    chain = p.calc(over(f(theta_1, theta, sigma2), theta)).by(f, normal_sample)
    chain.to(over(within * means, theta), c, S, total, squares, ybar)
    chain.by(rules.integral_scale, contrast_density).done()


prior = Normal(theta_1, theta_10, g * sigma2 * V)
null = over(over(f(theta_10, theta, sigma2), theta) / sigma2, sigma2)
alternative = over(over(over(f(theta_1, theta, sigma2), theta) * prior, theta_1) / sigma2, sigma2)
t2 = named("t2", "t^2", nu * delta**2 / (V * S))
B = (1 + g) ** (nu / 2) * (1 + g / (1 + t2 / nu)) ** (-(nu + 1) / 2)


@lemma(Eq(alternative / null, B), *RATIOS, nu > 0, S > 0, g > 0)
def bayes_factor(p):
    """The Bayes factor is that of equal variances, at a weighted t statistic."""
    p.use(V_positive)
    p.use(variance_positive)
    marginals = [p.calc(m).by(integrated_likelihood, Normal, integrated).done() for m in (alternative, null)]
    p.have(Eq(*p.sides), *marginals, t2)


def reference_values(data, weights, ratios, gs):
    """Certified values of log B, from the exact value of the t² that the theorem uses."""
    sizes = [len(group) for group in data]
    d = bayesproof.to_sympy(t2 / nu, k=len(data), n=sizes, x=data, gamma=weights, rho=ratios, theta_10=0)
    freedom = sum(sizes) - len(data)
    return bayesproof.table("log_bf_block", d=str(d), n=freedom + 2, p=1, prior="fixed", parameter=gs)


if __name__ == "__main__":
    table = reference_values([[1, 2, 4], [3, 7, 8, 12]], weights=[1, -1], ratios=[1, 4], gs=[1, 7, 100])
    table.save("unequal_variances.csv")
