"""The Bayes factor of one block from d = R²/(1−R²), under a named prior or any proper one."""

import math
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import cache, partial
from typing import Any

import numpy as np
from flint import arb

from bayesproof.errors import BadInput
from numeric.arguments import Arguments
from numeric.bayes_factors import MAX_DIGITS, N, P, integrate, regression, require_residual_dof
from numeric.formulas.mixtures import log_likelihood_ratio
from numeric.inputs import Input, Numbers, shown
from numeric.operations import Operations, mpmath_operations
from numeric.precision import working_precision
from numeric.priors import PRIORS, ZellnerSiow
from numeric.quadrature import adaptive
from numeric.quadrature.adaptive import Support

MAX_CUSTOM_DIGITS = 100

D = Input("d", "R²/(1−R²): the block's sum of squares over the residual one", low="0")
PRIOR = Input("prior", "the prior on g", "choice", choices=tuple(PRIORS))
PARAMETER = Input("parameter", "r, a, the inverse gamma's scale, or the fixed g", "scale", "0", "1e30", optional=True)
END = Input("support", "an end of the prior's support", low="0")

_PARAMETERS = {
    name: family.parameter and replace(family.parameter, name="parameter") for name, family in PRIORS.items()
}


def log_bf_block(
    d: Numbers,
    n: Numbers,
    p: Numbers,
    prior: str = ZellnerSiow.name,
    parameter: Numbers | None = None,
    *,
    digits: int | None = None,
) -> Any:
    """log E[(1+g)^(−p/2) ((1+d)/(1 + d/(1+g)))^((n−1)/2)]: p covariates against the intercept, with d = R²/(1−R²).

    The `parameter` is r for "zellner-siow" (1 by default), a for "hyper-g" and "hyper-g-n" (3 by default), b for
    "inverse-gamma", which is InvGamma(½, b), and g itself for "fixed"; "robust" has none. Against a null with p₀
    columns, give n − p₀ + 1 for n, and use "inverse-gamma" to keep the scale nr²/2.

    >>> print(log_bf_block("9/16", 20, 1, digits=20))
    2.1067454946851904000
    """
    family, spec = PRIORS[PRIOR.read(prior)], _PARAMETERS[prior]
    value = family.default if parameter is None else parameter
    if (spec is None) != (value is None):
        raise BadInput(f"the prior {prior} {'needs its' if spec else 'has no'} parameter")
    arguments = Arguments({D: d, N: n, P: p, spec or PARAMETER: value}, digits, MAX_DIGITS)
    require_residual_dof(arguments)
    return integrate(arguments, partial(regression, family))


def log_bf_custom(
    d: Numbers,
    n: Numbers,
    p: Numbers,
    log_density: Callable[[Operations[Any], Any], Any],
    *,
    support: tuple[Numbers, Numbers] = (0, math.inf),
    digits: int | None = None,
) -> Any:
    """`log_bf_block` under any smooth, proper prior, whose log density at an mpmath number g is `log_density(ops, g)`.

    The prior lives on the interval `support`. The result is never certified. The step is halved until the answer has
    settled and the same nodes integrate the prior to 1; failing that, it raises `BadInput`.

    >>> log_bf_custom(1, 12, 3, lambda ops, g: -2 * ops.log1p(g), digits=10)  # hyper-g with a = 4
    0.3065505568 ± ... (not certified)
    """
    arguments = Arguments({D: d, N: n, P: p}, digits, MAX_CUSTOM_DIGITS, exactly=True)
    require_residual_dof(arguments)
    low, high = END.read_exactly(support[0]), None if support[1] == math.inf else END.read_exactly(support[1])
    if high is not None and high <= low:
        raise BadInput(f"support must run from low to high, not from {shown(low)} to {shown(high)}")
    return arguments.map(partial(_custom, log_density, (low, high), arguments.digits))


def _custom(
    log_density: Callable[..., Any], support: Support, digits: int | None, d: Fraction, n: Fraction, p: Fraction
) -> Any:
    import mpmath

    from numeric.certified import Certified

    context = mpmath.MPContext()  # its precision is ours alone
    ops = mpmath_operations(context)
    tolerance = context.mpf(10) ** (-digits - 3 if digits else -14)
    peak = d * (n - 1 - p) / p - 1

    @cache
    def at_precision(g: Any, bits: int) -> Any:
        dof, rank, odds = (adaptive.rounded(context, x) for x in (n - 1, p, d))
        return log_likelihood_ratio(ops.with_one_stratum(), dof, 1, rank, odds, g)

    def log_factor(g: Any) -> Any:
        return at_precision(g, context.prec)

    while True:
        nodes = adaptive.rule(context, log_factor, peak, partial(log_density, ops), support, tolerance)
        value = context.log(context.fsum(context.exp(log_weight + log_factor(g)) for g, log_weight in nodes))
        if digits is None:
            return np.float64(float(value))
        if tolerance < abs(value) / 10 ** (digits + 1):
            with working_precision(context.prec):
                return Certified.from_ball(arb(value, tolerance), digits, certified=False)
        if tolerance * 10 ** (2 * MAX_CUSTOM_DIGITS) < 1:
            raise BadInput("the log Bayes factor is too near 0 to find its digits")
        tolerance = max(abs(value), tolerance) / 10 ** (digits + 3)
