"""The closed forms of Lee, Kang and Kim (2019), in float64 or to `digits` certified digits.

There are k normal groups of sizes nⱼ with one variance σ², and the null is θ₁ = Σγⱼμⱼ = θ₁₀. V is Σγⱼ²/nⱼ.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from numeric.arguments import Arguments
from numeric.arrays import Array
from numeric.bayes_factors import DOUBLED, SIZES, WEIGHTS, require_contrast, require_error_dof
from numeric.formulas import lee as formulas
from numeric.inputs import Input, Numbers
from numeric.operations import Operations

THETA = Input("theta", "the value θ₁ of the contrast", delicate=True)
NULL = Input("null", "its value θ₁₀ under the null", delicate=True)
ESTIMATE = Input("estimate", "the contrast of the sample means, Σγⱼȳⱼ", delicate=True)
VARIANCE = Input("variance", "the variance σ²", low="0", open_ends=("0",))
NULL_VARIANCE = replace(VARIANCE, name="null_variance", meaning="the variance τ of the null model")
SSE = replace(VARIANCE, name="sse", meaning="the sum of squares within groups")
MEANS = Input("means", "each group's mean μⱼ", is_list=True, delicate=True)
NULL_MEANS = replace(MEANS, name="null_means", meaning="each group's mean in the null model")
GROUP = replace(DOUBLED, optional=False)


def kl_divergence(
    theta: Numbers, variance: Numbers, sizes: Numbers, weights: Numbers, null: Numbers = 0, *, digits: int | None = None
) -> Any:
    """(θ₁−θ₁₀)²/(2σ²V): both Kullback–Leibler divergences, from the null to the alternative and back, which are equal.

    >>> float(kl_divergence(3, 2, [4, 4], [1, -1]))
    4.5
    """
    return _at_theta(formulas.kl_divergence, theta, variance, sizes, weights, null, digits, rational=True)


def sum_divergence(
    theta: Numbers, variance: Numbers, sizes: Numbers, weights: Numbers, null: Numbers = 0, *, digits: int | None = None
) -> Any:
    """D^S = (θ₁−θ₁₀)²/(σ²V), the sum of both divergences. The minimum divergence D^M is the same.

    >>> float(sum_divergence(3, 2, [4, 4], [1, -1]))
    9.0
    """
    return _at_theta(formulas.sum_divergence, theta, variance, sizes, weights, null, digits, rational=True)


def log_divergence_prior(
    theta: Numbers, variance: Numbers, sizes: Numbers, weights: Numbers, null: Numbers = 0, *, digits: int | None = None
) -> Any:
    """The log density at θ₁ of the divergence-based prior of Theorem 1: Cauchy(θ₁₀, σ√(nV)).

    >>> print(log_divergence_prior(0, "1/4", [4, 4], [1, -1], digits=12))  # −log π
    -1.14472988585
    """
    return _at_theta(formulas.log_divergence_prior, theta, variance, sizes, weights, null, digits, rational=False)


def _at_theta(
    formula: Callable[..., Any],
    theta: Numbers,
    variance: Numbers,
    sizes: Numbers,
    weights: Numbers,
    null: Numbers,
    digits: int | None,
    rational: bool,
) -> Any:
    arguments = Arguments({THETA: theta, NULL: null, VARIANCE: variance, WEIGHTS: weights, SIZES: sizes}, digits)
    require_contrast(arguments)
    return arguments.evaluate_formula(lambda ops, theta, null, *rest: formula(ops, theta - null, *rest), rational)


def log_intrinsic_prior(
    means: Numbers,
    variance: Numbers,
    null_means: Numbers,
    null_variance: Numbers,
    weights: Numbers,
    doubled_group: Numbers,
    *,
    digits: int | None = None,
) -> Any:
    """The log density of Lemma 1's intrinsic prior, given the null model: √τ/(π|γ₁|σ(σ²+τ)) ∏ N(μⱼ | μⱼ⁰, (σ²+τ)/mⱼ).

    mⱼ is 2 for `doubled_group`, counted from 1, and 1 for the others. It is a density in the paper's parameters
    (θ₁, ..., θ_k, σ²), hence the factor 1/|γ₁|, taken at the point whose group means are `means`.

    >>> print(log_intrinsic_prior([1, 0], 1, [0, 0], 1, [1, -1], 2, digits=12))
    -4.27232772310
    """
    given = {MEANS: means, NULL_MEANS: null_means, VARIANCE: variance, NULL_VARIANCE: null_variance}
    arguments = Arguments({**given, WEIGHTS: weights, GROUP: doubled_group}, digits)
    k = arguments.length(MEANS, NULL_MEANS, WEIGHTS)
    arguments.require(lambda i: i <= k, (GROUP,), f"doubled_group must be one of the groups, 1 to {k}")
    _require_first_weight(arguments)
    return arguments.evaluate_formula(_log_intrinsic_prior)


def _log_intrinsic_prior(
    ops: Operations[Array], means: Array, null_means: Array, variance: Array, tau: Array, weights: Array, doubled: Array
) -> Array:
    training = 1 + (np.asarray(doubled, float) == np.arange(1, means.shape[-1] + 1)).astype(means.dtype)
    return formulas.log_intrinsic_prior(ops, means - null_means, variance, tau, _first(ops, weights), training)


def log_m1(
    estimate: Numbers, sse: Numbers, sizes: Numbers, weights: Numbers, null: Numbers = 0, *, digits: int | None = None
) -> Any:
    """The null's marginal likelihood: the log of |γ₁| (V∏nⱼ)^(−1/2) Γ((ν+1)/2) (π(S + δ²/V))^(−(ν+1)/2).

    Here ν = n − k, S is `sse` and δ is `estimate` − `null`.

    >>> print(log_m1(1, 1, [2, 2], [1, -1], digits=12))
    -3.57074501781
    """
    arguments = Arguments({ESTIMATE: estimate, NULL: null, SSE: sse, WEIGHTS: weights, SIZES: sizes}, digits)
    arguments.length(SIZES, WEIGHTS)
    _require_first_weight(arguments)
    return arguments.evaluate_formula(
        lambda ops, estimate, null, sse, w, sizes: formulas.log_m1(ops, estimate - null, sse, _first(ops, w), w, sizes)
    )


def log_m2(sse: Numbers, sizes: Numbers, weights: Numbers, *, digits: int | None = None) -> Any:
    """The alternative's marginal likelihood under the reference prior: the log of |γ₁| (∏nⱼ)^(−1/2) Γ(ν/2) (πS)^(−ν/2).

    Under an intrinsic prior, (31), the log is `log_m1` + `log_bf_intrinsic`.

    >>> print(log_m2(1, [2, 2], [1, -1], digits=12))  # −log 2π
    -1.83787706641
    """
    arguments = Arguments({SSE: sse, WEIGHTS: weights, SIZES: sizes}, digits)
    arguments.length(SIZES, WEIGHTS)
    require_error_dof(arguments)
    _require_first_weight(arguments)
    return arguments.evaluate_formula(lambda ops, sse, w, sizes: formulas.log_m2(ops, sse, _first(ops, w), sizes))


def _first(ops: Operations[Array], vector: Array) -> Array:
    return ops.sum(vector[..., :1])


def _require_first_weight(arguments: Arguments) -> None:
    message = "the paper's parameters need a first weight other than 0"
    arguments.require(lambda weights: weights[..., 0] != 0, (WEIGHTS,), message)
