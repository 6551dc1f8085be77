"""The Bayes factor of one block, under a prior on g that is typed as an expression."""

import math
import time
from contextlib import suppress
from fractions import Fraction
from typing import Any

import numpy as np

from bayesproof.errors import BadInput
from derive.parsing import parse_quantity
from numeric.any_prior import END, D, log_bf_custom
from numeric.arguments import Arguments
from numeric.bayes_factors import MAX_DIGITS, N, P, require_residual_dof
from numeric.certified import Certified
from numeric.exact import exact
from proofs_check.densities import TypedDensity
from proofs_check.values import reference_value

_SECONDS = 10.0  # of trying to certify, after which the value is estimated
_FLOAT_DIGITS = 17


def log_bf_with_prior(density: str, /, *, support: str = "0, oo", digits: int | None = None, **inputs: Any) -> Any:
    """log BF of `p` covariates against the intercept, from `n` and either `r2` or `d` = R²/(1−R²).

    `density` is the prior of g on `support`, in the syntax of `check`. Both may use n, p and any other keyword given.
    It must never be negative, and integrate to 1; `BadInput` says so if it does not. With `digits`, the result is
    certified if its integral can be enclosed, and otherwise estimated.

    >>> print(log_bf_with_prior("(a-2)/2 * (1+g)^(-a/2)", a=4, r2="0.5", n=12, p=3, digits=10))
    0.3065505568
    """
    prior = TypedDensity(density, support)
    wanted = {"n", "p", "r2" if "r2" in inputs else "d"} | prior.parameters
    if extra := sorted(inputs.keys() - wanted):
        raise BadInput(f"{extra[0]} is not used: give n, p, one of r2 and d, and the density's parameters")
    if missing := sorted(wanted - inputs.keys()):
        raise BadInput(f"a value is needed for {'r2, or d' if missing[0] == 'd' else missing[0]}")
    values = {name: exact(value, name) for name, value in inputs.items()}
    if not 0 <= values.get("r2", 0) < 1:
        raise BadInput(f"r2 must be a number in [0, 1), not {inputs['r2']}")
    d = values["r2"] / (1 - values["r2"]) if "r2" in values else values["d"]
    require_residual_dof(Arguments({D: d, N: values["n"], P: values["p"]}, digits, MAX_DIGITS, exactly=True))
    low, high = ends = prior.ends(values)
    if END.read_exactly(low) < high:
        with suppress(BadInput):  # the estimate below finds the cause, if the density is at fault
            found = _enclosed(density, f"{low}, {'oo' if high == math.inf else high}", values, digits or _FLOAT_DIGITS)
            if found is not None:
                return found if digits else np.float64(float(found))
    return log_bf_custom(d, values["n"], values["p"], prior.log_density(values), support=ends, digits=digits)


def _enclosed(density: str, ends: str, values: dict[str, Fraction], digits: int) -> Certified | None:
    """The certified value, if the integrals of the density and of its absolute value are also certified to be 1."""
    deadline = time.monotonic() + _SECONDS

    def certified(text: str, digits: int) -> Certified | None:
        number = reference_value(parse_quantity(text).statement, values, digits, deadline=deadline).number
        return number if number.certified else None

    for integrand in (density, f"Abs({density})"):
        total = certified(f"Integral({integrand}, (g, {ends}))", max(digits, _FLOAT_DIGITS) + 3)
        if total is None or Fraction(str(total)) != 1:
            return None
    ratio = f"(1+g)^((n-1-p)/2) * (1 + g*({'1-r2' if 'r2' in values else '1/(1+d)'}))^(-(n-1)/2)"
    return certified(f"log(Integral({ratio} * ({density}), (g, {ends})))", digits)
