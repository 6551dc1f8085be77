"""Lee, Kang and Kim (2019). `weights`, `sizes` and `training` hold γⱼ, nⱼ and mⱼ for each group.

`shift` is θ₁ − θ₁₀, `estimate` is δ = Σγⱼȳⱼ − θ₁₀, `sse` is S = ΣSⱼ², and `first_weight` is γ₁.
"""

from numeric.operations import Number, Operations


def contrast_variance(ops: Operations[Number], weights: Number, sizes: Number) -> Number:
    """V = Σ γⱼ²/nⱼ. With a training sample's sizes it is Wᵢ."""
    return ops.sum(weights * weights / sizes)


def kl_divergence(ops: Operations[Number], shift: Number, variance: Number, weights: Number, sizes: Number) -> Number:
    """(θ₁−θ₁₀)²/(2σ²V): the Kullback–Leibler divergence between the two models, in either direction."""
    return shift * shift / (2 * variance * contrast_variance(ops, weights, sizes))


def sum_divergence(ops: Operations[Number], shift: Number, variance: Number, weights: Number, sizes: Number) -> Number:
    """D^S, the sum of the divergences in the two directions."""
    return 2 * kl_divergence(ops, shift, variance, weights, sizes)


def log_divergence_prior(
    ops: Operations[Number], shift: Number, variance: Number, weights: Number, sizes: Number
) -> Number:
    """The log density of Theorem 1's prior on θ₁: Cauchy(θ₁₀, σ√(nV))."""
    n = ops.sum(sizes)
    log_scale = ops.log(variance * n * contrast_variance(ops, weights, sizes)) / 2
    return -ops.log(ops.pi) - log_scale - ops.log1p(sum_divergence(ops, shift, variance, weights, sizes) / n)


def log_intrinsic_prior(
    ops: Operations[Number],
    deviations: Number,
    variance: Number,
    null_variance: Number,
    first_weight: Number,
    training: Number,
) -> Number:
    """The log of Lemma 1's density √τ/(π|γ₁|√θ(θ+τ)) ∏ N(μⱼ | μⱼ⁰, (θ+τ)/mⱼ), where `deviations` holds μⱼ − μⱼ⁰."""
    total = variance + null_variance
    normals = ops.sum(ops.log(training / (2 * ops.pi * total)) - training * deviations * deviations / total) / 2
    return ops.log(null_variance / variance) / 2 - ops.log(ops.pi * ops.abs(first_weight) * total) + normals


def log_m1(
    ops: Operations[Number], estimate: Number, sse: Number, first_weight: Number, weights: Number, sizes: Number
) -> Number:
    """The log of m₁ = |γ₁| (V∏nⱼ)^(−1/2) Γ((ν+1)/2) (π(S + δ²/V))^(−(ν+1)/2), the null's marginal likelihood."""
    v = contrast_variance(ops, weights, sizes)
    dof = ops.sum(sizes - 1) + 1
    return _log_reference_marginal(ops, dof, sse + estimate * estimate / v, first_weight, sizes) - ops.log(v) / 2


def log_m2(ops: Operations[Number], sse: Number, first_weight: Number, sizes: Number) -> Number:
    """The log of m₂ = |γ₁| (∏nⱼ)^(−1/2) Γ(ν/2) (πS)^(−ν/2), the alternative's, under the reference prior."""
    return _log_reference_marginal(ops, ops.sum(sizes - 1), sse, first_weight, sizes)


def _log_reference_marginal(
    ops: Operations[Number], dof: Number, squares: Number, first_weight: Number, sizes: Number
) -> Number:
    jacobian = ops.log(ops.abs(first_weight))
    return jacobian - ops.sum(ops.log(sizes)) / 2 + ops.loggamma(dof / 2) - dof / 2 * ops.log(ops.pi * squares)
