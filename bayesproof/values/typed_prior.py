"""The Bayes factor of one block, under a prior on g that is typed as an expression."""

from typing import Any

from numeric.any_prior import log_bf_custom
from numeric.exact import exact
from proofs_check.densities import TypedDensity


def log_bf_with_prior(density: str, /, *, support: str = "0, oo", digits: int | None = None, **inputs: Any) -> Any:
    """log BF of `p` covariates against the intercept, from `n` and either `r2` or `d` = R²/(1−R²).

    `density` is the prior of g on `support`, in the syntax of `check`. Both may use n, p and any other keyword given.
    It must be smooth, never negative, and integrate to 1; a `ValueError` says so if it does not.

    >>> print(log_bf_with_prior("(a-2)/2 * (1+g)^(-a/2)", a=4, r2="0.5", n=12, p=3, digits=10))
    0.3065505568
    """
    prior = TypedDensity(density, support)
    wanted = {"n", "p", "r2" if "r2" in inputs else "d"} | prior.parameters
    if extra := sorted(inputs.keys() - wanted):
        raise ValueError(f"{extra[0]} is not used: give n, p, one of r2 and d, and the density's parameters")
    if missing := sorted(wanted - inputs.keys()):
        raise ValueError(f"a value is needed for {'r2, or d' if missing[0] == 'd' else missing[0]}")
    values = {name: exact(value, name) for name, value in inputs.items()}
    if not 0 <= values.get("r2", 0) < 1:
        raise ValueError(f"r2 must be a number in [0, 1), not {inputs['r2']}")
    d = values["r2"] / (1 - values["r2"]) if "r2" in values else values["d"]
    return log_bf_custom(
        d, values["n"], values["p"], prior.log_density(values), support=prior.ends(values), digits=digits
    )
