"""The priors on g that `numeric` makes from a hyper-g variable z have their textbook densities."""

from collections.abc import Callable

from derive.kernel import rules
from derive.language import *
from derive.lemma import lemma
from derive.library.mixtures import beta_kernel
from derive.proof import Proof
from derive.proof.citing import at
from numeric.formulas import mixtures, regression
from proofs_check.claim import Claim
from proofs_check.ledger.tracing import run

a, n, k, k0, z = variables("a n p p_0 z")
_rho = (n + 1) / (k + k0)


def _has_density(g: Callable[[Like], Term], density: Callable[[Term], Term], a: Like) -> Term:
    """g is affine in z, and the change of variable turns its `density` into the hyper-g density of z."""
    stretch = g(1) - g(0)
    return And(Eq(g(z), g(0) + stretch * z), Eq(density(g(z)) * stretch, exp(run(mixtures.log_hyper_g, z, a))))


def _hyper_g_n(g: Term) -> Term:
    return (a - 2) / (2 * n) * (1 + g / n) ** (-a / 2)


def _robust(g: Term) -> Term:
    return sqrt(_rho) / 2 * (1 + g) ** (-3 * half)


def _g_of_robust(z: Like) -> Term:
    return run(regression.g_of_robust, z, n, k, k0)


@lemma(_has_density(lambda z: run(regression.g_of_hyper_g_n, z, n), _hyper_g_n, a), z > 0, n > 0, a > 2)
def hyper_g_n_runs(p: Proof) -> None:
    """numeric's hyper-g/n prior has the density (a−2)/(2n) · (1+g/n)^(−a/2)."""


@lemma(Eq(Integral(positives, _hyper_g_n), 1), n > 0, a > 2)
def hyper_g_n_mass(p: Proof) -> None:
    """The hyper-g/n density integrates to 1."""
    kernel, step = beta_kernel(1, a / 2 - 1).args[1], p.use(rules.gamma_step, x=a / 2 - 1)
    chain = p.calc(p.sides[0]).by(at(rules.substitute_power, b=n, r=1))
    chain.to(Integral(positives, lambda u: (a - 2) / 2 * kernel[u]))
    chain.by(rules.integral_scale, rules.beta_integral, rules.gamma_one).to(1, using=[step]).done()


@lemma(And(Eq(_g_of_robust(0), _rho - 1), _has_density(_g_of_robust, _robust, 3)), z > 0, n > 0, k > 0, k0 > 0)
def robust_runs(p: Proof) -> None:
    """numeric's robust prior has the density √ρ/2 · (1+g)^(−3/2) above ρ − 1, where ρ = (n+1)/(p+p₀)."""


@lemma(Eq(Integral(positives, lambda u: _robust(_rho - 1 + u)), 1), n > 0, k > 0, k0 > 0)
def robust_mass(p: Proof) -> None:
    """The robust prior's density integrates to 1 above ρ − 1."""
    kernel, step = beta_kernel(1, half).args[1], p.use(rules.gamma_step, x=half)
    chain = p.calc(p.sides[0]).by(at(rules.substitute_power, b=_rho, r=1))
    chain.to(Integral(positives, lambda u: half * kernel[u]))
    chain.by(rules.integral_scale, rules.beta_integral, rules.gamma_one).to(1, using=[step]).done()


CLAIMS = (
    Claim("regression.hyper_g_n_mass", hyper_g_n_mass),
    Claim("regression.robust_mass", robust_mass),
    Claim("regression.numeric.g_of_hyper_g_n", hyper_g_n_runs),
    Claim("regression.numeric.g_of_robust", robust_runs),
)
