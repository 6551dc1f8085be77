"""A Bayes factor is E[B(g)]: the likelihood ratio B, and the priors on g."""

from numeric.operations import Number, Operations


def log_likelihood_ratio(
    ops: Operations[Number], dof: Number, sse: Number, ranks: Number, squares: Number, g: Number
) -> Number:
    """log B(g) = −Σ (p_s/2) log(1+G_s) − (ν/2) log[(SSE + Σ SS_s/(1+G_s)) / SST], where ν = `dof` = n − p₀.

    `ranks`, `squares` and `g` hold p_s, SS_s and G_s for each stratum. SST is never formed, so nothing cancels in
    the second logarithm.
    """
    unexplained = squares / (1 + g)
    fit = ops.log1p(ops.sum(unexplained * g) / (sse + ops.sum(unexplained)))
    return dof / 2 * fit - ops.sum(ranks / 2 * ops.log1p(g))


def log_inverse_gamma(ops: Operations[Number], g: Number, scale: Number | int) -> Number:
    """The log density of InvGamma(½, scale): the Zellner–Siow, JZS and divergence-based priors."""
    return (ops.log(scale / ops.pi) - 3 * ops.log(g)) / 2 - scale / g


def log_hyper_g(ops: Operations[Number], g: Number, a: Number) -> Number:
    """The log of the hyper-g density (a−2)/2 · (1+g)^(−a/2)."""
    return ops.log((a - 2) / 2) - a / 2 * ops.log1p(g)


def log_variance_ratio(ops: Operations[Number], omega: Number) -> Number:
    """The log of 1/(π√ω(1+ω)). Under an intrinsic prior ω has this density, and g = (1+ω) Wᵢ/V."""
    return -ops.log(ops.pi) - ops.log(omega) / 2 - ops.log1p(omega)


def wrong_side_integrand(ops: Operations[Number], v: Number, dof: Number, rho: Number) -> Number:
    """(1 + 2ρv + v²)^(−(ν+1)/2), where ν = `dof` = n − p₀ and ρ² = R² g/(1+g).

    Its integral over v > 0, divided by that at ρ = 0, is √(1+g) B(g) for a contrast that is restricted to the side of
    the null on which the estimate does not lie.
    """
    return ops.exp(-(dof + 1) / 2 * ops.log1p(v * (2 * rho + v)))
