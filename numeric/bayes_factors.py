"""Log Bayes factors with one g, alternative over null: one likelihood and one integrator, under different priors.

Without `digits`, each returns float64 and broadcasts over arrays. With it, each returns a `Certified` number.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import partial, reduce
from typing import Any

import numpy as np

from bayesproof.errors import BadInput
from numeric import one_block, priors
from numeric.arguments import Arguments
from numeric.arrays import Array
from numeric.exact import SquareRoot
from numeric.formulas.lee import contrast_variance
from numeric.inputs import Input, Numbers
from numeric.one_block import OneBlock
from numeric.operations import BALLS, FLOATS, Number, Operations
from numeric.priors import Family, HyperG, HyperGOverN, Parameter, Robust, Sizes, ZellnerSiow, square

MAX_DIGITS = 1000
MAX_MIXED_GROUPS = 10_000
MEDIUM = SquareRoot("sqrt(2)/2")
NAMED_SCALES = {"medium": "sqrt(2)/2", "wide": "1", "ultrawide": "sqrt(2)"}  # as R's BayesFactor has them

T = Input("t", "the t statistic", low="-1e15", high="1e15")
N1 = Input("n1", "the size of the sample, or of the first of two", "integer", "1", "1e12")
N2 = Input("n2", "the size of the second sample, if there is one", "integer", "1", "1e12", optional=True)
R, A = priors.SCALE, priors.A
R2 = Input("r2", "the coefficient of determination R²", low="0", high="1", open_ends=("1",), delicate=True)
N = Input("n", "the number of observations", "integer", "2", "1e12")
P = Input("p", "the number of covariates, without the intercept", "integer", "1", "1e4")
SIZES = Input("sizes", "the size of each group", "integer", "1", "1e12", is_list=True)
WEIGHTS = Input("weights", "each group's weight γⱼ in the contrast", is_list=True)
DOUBLED = Input(
    "doubled_group", "the group that the training sample doubles, counted from 1", "integer", "1", "1e9", optional=True
)
DOF = Input("dof", "the degrees of freedom", "integer", "1", "1e16")
SIZE = Input("size", "the effective sample size", low="1e-30", high="1e16")
ALTERNATIVE = Input("alternative", "the side of the null", "choice", choices=("two-sided", "greater", "less"))
SIDE = replace(ALTERNATIVE, optional=True)  # a table of t tests names it only where it is given

Integral = Callable[[OneBlock[Number]], Number]


def log_bf_t(
    t: Numbers,
    n1: Numbers,
    n2: Numbers | None = None,
    r: Numbers = MEDIUM,
    *,
    alternative: str = "two-sided",
    digits: int | None = None,
) -> Any:
    """The JZS t test, for one sample (or paired differences) or two: a Cauchy(0, r) prior on the effect size.

    It is log E[(1+g)^(ν/2) (1 + g/(1+t²/ν))^(−(ν+1)/2)] with g ~ InvGamma(½, Nr²/2). For one sample N = n₁ and
    ν = n₁ − 1; for two, N = n₁n₂/(n₁+n₂) and ν = n₁ + n₂ − 2. The `alternative` "greater" or "less" keeps the half of
    the prior on that side of 0.

    >>> log_bf_t([0, 3.5], 20).round(6)
    array([-1.459612,  2.844015])
    >>> print(log_bf_t(1000, 3, digits=25))
    6.537399030185271743191480
    >>> print(log_bf_t("4.062", 10, alternative="less", digits=10))
    -2.294365036
    """
    arguments = Arguments({T: t, N1: n1, N2: n2, R: r, ALTERNATIVE: alternative}, digits, MAX_DIGITS)
    if n2 is None:
        arguments.require(lambda n1: n1 >= 2, (N1,), "no degrees of freedom: one sample needs n1 ≥ 2")
    else:
        arguments.require(lambda n1, n2: n1 + n2 >= 3, (N1, N2), "no degrees of freedom: n1 + n2 must be at least 3")
    return integrate(arguments, _t_test)


def _t_test(
    ops: Operations[Number], integral: Integral[Number], t: Number, n1: Number, n2: Number | None, r: Number, side: str
) -> Number:
    size, dof = (n1, n1 - 1) if n2 is None else (n1 * n2 / (n1 + n2), n1 + n2 - 2)
    return _jzs(ops, integral, t, dof, size, r, side)


def log_bf_jzs(
    t: Numbers,
    dof: Numbers,
    size: Numbers,
    r: Numbers = MEDIUM,
    *,
    alternative: str = "two-sided",
    digits: int | None = None,
) -> Any:
    """`log_bf_t` for any t statistic, which has `dof` degrees of freedom and the noncentrality δ√`size`."""
    return integrate(Arguments({T: t, DOF: dof, SIZE: size, R: r, ALTERNATIVE: alternative}, digits, MAX_DIGITS), _jzs)


def _jzs(
    ops: Operations[Number], integral: Integral[Number], t: Number, dof: Number, size: Number, r: Number, side: str
) -> Number:
    return _contrast(ops, integral, t, dof, priors.inverse_gamma(size * square(ops, r) / 2), side)


def read_scale(scale: Any) -> Fraction | SquareRoot:
    """One scale of the JZS prior, by its name or as a number. A float means the decimal that it prints as."""
    try:
        number: Fraction | SquareRoot = R.read_exactly(NAMED_SCALES.get(str(scale), str(scale)))
    except BadInput:
        raise BadInput(f"scale must be {R.domain} or one of {', '.join(NAMED_SCALES)}, not {scale!r}") from None
    return number


def log_bf_zellner_siow(r2: Numbers, n: Numbers, p: Numbers, r: Numbers = 1, *, digits: int | None = None) -> Any:
    """A block of p covariates against the intercept alone, under the Zellner–Siow prior.

    It is log E[(1+g)^((n−1−p)/2) (1 + g(1−R²))^(−(n−1)/2)] with g ~ InvGamma(½, nr²/2).

    >>> print(log_bf_zellner_siow("0.36", 20, 1, digits=20))
    2.1067454946851904000
    """
    return _from_r2(ZellnerSiow, {R2: r2, N: n, P: p, R: r}, digits)


def log_bf_hyper_g(r2: Numbers, n: Numbers, p: Numbers, a: Numbers = 3, *, digits: int | None = None) -> Any:
    """A block of p covariates against the intercept alone, under the hyper-g prior (a−2)/2 · (1+g)^(−a/2).

    It is log[(a−2)/(p+a−2) · ₂F₁((n−1)/2, 1; (p+a)/2; R²)].

    >>> print(log_bf_hyper_g("0.5", 10000, 5, digits=20))
    3439.8392500503629399
    """
    return _from_r2(HyperG, {R2: r2, N: n, P: p, A: a}, digits)


def log_bf_hyper_g_n(r2: Numbers, n: Numbers, p: Numbers, a: Numbers = 3, *, digits: int | None = None) -> Any:
    """A block of p covariates against the intercept alone, under the hyper-g/n prior (a−2)/(2n) · (1+g/n)^(−a/2).

    >>> print(log_bf_hyper_g_n("0.36", 20, 1, digits=10))
    1.980114652
    """
    return _from_r2(HyperGOverN, {R2: r2, N: n, P: p, A: a}, digits)


def log_bf_robust(r2: Numbers, n: Numbers, p: Numbers, *, digits: int | None = None) -> Any:
    """A block of p covariates against the intercept alone, under the robust prior of Bayarri and others (2012).

    With ρ = (n+1)/(p+1), g has the density √ρ/2 · (1+g)^(−3/2) above ρ − 1.

    >>> print(log_bf_robust("0.36", 20, 1, digits=10))
    2.131081894
    """
    return _from_r2(Robust, {R2: r2, N: n, P: p}, digits)


def regression(
    family: type[Family],
    ops: Operations[Number],
    integral: Integral[Number],
    d: Number,
    n: Number,
    p: Number,
    value: Parameter = None,
) -> Number:
    """p covariates against the intercept, from d = R²/(1−R²) and the `value` of the prior's parameter."""
    return integral(OneBlock(d, n - 1, p, family.prior(ops, value, Sizes(n, p))))


def log_bf_divergence(t: Numbers, sizes: Numbers, *, alternative: str = "two-sided", digits: int | None = None) -> Any:
    """A contrast of k normal means under the divergence-based prior of Lee, Kang and Kim.

    It is log E[(1+g)^(ν/2) (1 + g/(1+t²/ν))^(−(ν+1)/2)] with ν = n − k and g ~ InvGamma(½, n/2). The `alternative`
    "greater" or "less" keeps the half of the prior on that side of the null.

    >>> print(log_bf_divergence("2.5", [5, 5, 5, 5], digits=20))
    0.79408839948098448552
    """
    arguments = Arguments({T: t, SIZES: sizes, ALTERNATIVE: alternative}, digits, MAX_DIGITS)
    require_error_dof(arguments)
    return integrate(arguments, _divergence)


def _divergence(
    ops: Operations[Number], integral: Integral[Number], t: Number, sizes: Array, alternative: str
) -> Number:
    return _contrast(ops, integral, t, ops.sum(sizes - 1), priors.inverse_gamma(ops.sum(sizes) / 2), alternative)


def log_bf_intrinsic(
    t: Numbers,
    sizes: Numbers,
    weights: Numbers,
    *,
    doubled_group: Numbers | None = None,
    alternative: str = "two-sided",
    digits: int | None = None,
) -> Any:
    """A contrast Σγⱼμⱼ of k normal means under the intrinsic priors of Lee, Kang and Kim.

    With group i doubled in the training sample (`doubled_group`, counted from 1), it is `log_bf_divergence`'s
    expectation with g = (1+ω) Wᵢ/V, where ω has the density 1/(π√ω(1+ω)), V = Σγⱼ²/nⱼ and Wᵢ = Σγⱼ² − γᵢ²/2.
    By default the k priors are mixed equally, which gives the mean of the k Bayes factors.

    >>> print(log_bf_intrinsic("2.5", [5, 5, 5, 5], [3, -1, -1, -1], digits=20))
    1.1464093922610346235
    """
    given = {T: t, SIZES: sizes, WEIGHTS: weights, DOUBLED: doubled_group, ALTERNATIVE: alternative}
    arguments = Arguments(given, digits, MAX_DIGITS)
    k = require_contrast(arguments)
    require_error_dof(arguments)
    if doubled_group is not None:
        arguments.require(lambda i: i <= k, (DOUBLED,), f"doubled_group must be one of the groups, 1 to {k}")
    elif k > MAX_MIXED_GROUPS:
        raise BadInput(f"sizes has {k:,} groups, and the limit for mixing their priors is {MAX_MIXED_GROUPS:,}")
    return integrate(arguments, _intrinsic)


def _intrinsic(
    ops: Operations[Any],
    integral: Integral[Any],
    t: Any,
    sizes: Array,
    weights: Array,
    doubled: Array | int | None,
    alternative: str,
) -> Any:
    weights = weights / np.abs(weights).max(axis=-1, keepdims=True)
    k, variance = sizes.shape[-1], contrast_variance(ops, weights, sizes)

    def with_doubled(i: Array | int) -> Any:
        training = 1 + np.equal.outer(i, np.arange(1, k + 1))
        prior = priors.intrinsic(contrast_variance(ops, weights, training) / variance)
        return _contrast(ops, integral, t, ops.sum(sizes - 1), prior, alternative)

    if doubled is not None:
        return with_doubled(doubled)
    # Groups whose weights are equally large have the same prior.
    first_alike: dict[Any, int] = {}
    columns = np.abs(weights).reshape(-1, k).T
    counts = Counter(first_alike.setdefault(tuple(column), i) for i, column in enumerate(columns, 1))
    logs = [with_doubled(i) for i in counts]
    peak = reduce(np.maximum, logs) if ops is FLOATS else logs[0].mid()
    return peak + ops.log(sum(count * ops.exp(x - peak) for count, x in zip(counts.values(), logs, strict=True)) / k)


def _contrast(
    ops: Operations[Number],
    integral: Integral[Number],
    t: Number,
    dof: Number,
    prior: priors.Prior[Number],
    alternative: str,
) -> Number:
    block = OneBlock(t * t / dof, dof + 1, 1, prior)
    if alternative == "two-sided":
        return integral(block)
    against = integral(block._replace(one_sided=True))
    agrees = np.asarray(t if alternative == "greater" else -t) > 0
    if not np.any(agrees):
        return against
    both = integral(block)  # the mean of the two one-sided Bayes factors
    where: Callable[..., Any] = np.where  # which takes balls too
    result: Number = where(agrees, both + ops.log(2 - ops.exp(against - both)), against)[()]
    return result


def integrate(arguments: Arguments, model: Callable[..., Any]) -> Any:
    """Evaluate `model(ops, integral, *values)` with the integrator that suits the values."""
    return arguments.evaluate(partial(model, FLOATS, one_block.estimate), partial(model, BALLS, one_block.enclose))


def require_contrast(arguments: Arguments) -> int:
    """Check that there is a weight for each group, and not all are zero. Return the number of groups."""
    k = arguments.length(SIZES, WEIGHTS)
    arguments.require(lambda weights: (weights != 0).any(axis=-1), (WEIGHTS,), "some weight must be other than 0")
    return k


def require_error_dof(arguments: Arguments) -> None:
    arguments.require(lambda sizes: sizes.max(axis=-1) > 1, (SIZES,), "no degrees of freedom: some size must exceed 1")


def require_residual_dof(arguments: Arguments) -> None:
    arguments.require(lambda n, p: n >= p + 2, (N, P), "no degrees of freedom: n must be at least p + 2")


def _from_r2(family: type[Family], given: dict[Input, Any], digits: int | None) -> Any:
    arguments = Arguments(given, digits, MAX_DIGITS)
    require_residual_dof(arguments)
    if arguments.is_exact:  # no float is this near 1
        arguments.require(lambda r2: (1 - r2) * 10**100 >= 1, (R2,), "r2 must be at most 1 − 1e-100")
    return integrate(
        arguments, lambda ops, integral, r2, *rest: regression(family, ops, integral, r2 / (1 - r2), *rest)
    )
