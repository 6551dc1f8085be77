"""The Python calls behind `bayesproof derive divergence-prior`, `intrinsic-prior` and `bayes-factor`."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeAlias

from bayesproof.arguments import texts
from bayesproof.derivations.result import Derivation, gathered
from bayesproof.errors import BadInput

DEFAULT_SECONDS = 30.0

Texts: TypeAlias = Iterable[str] | str
Constant: TypeAlias = str | float | Fraction
Sizes: TypeAlias = Iterable[str | int] | str | int


@dataclass(frozen=True, repr=False)
class DerivedBayesFactors(Derivation):
    """The marginal likelihoods, `result["bayes_factor"]` and `result["fractional_bayes_factor"]`."""

    goal = "fractional_bayes_factor"


def divergence_prior(
    density: Texts,
    support: Texts,
    reference: str | None = None,
    *,
    parameter: str = "theta",
    null: Constant | None = None,
    nuisance: Texts = (),
    assume: Texts = (),
    divergence: str | None = None,
    variable: Texts = "x",
    size: Sizes = (),
    timeout: float = DEFAULT_SECONDS,
) -> Derivation:
    """The divergence-based prior for testing `parameter` = `null`, from the density of one observation of each sample.

    >>> result = divergence_prior("exp(-(x - theta)^2/2) / sqrt(2*pi)", "(-oo, oo)", null=0)
    >>> result.verdict, result["prior"].to_sympy()
    ('proved', 1/(pi*(theta**2 + 1)))
    """
    if divergence not in ("sum", "min", None):
        raise BadInput(f"the divergence is sum or min, not {divergence!r}")
    typed = _typed(density, support, reference, parameter, null, nuisance, assume, variable, size)
    return Derivation(**gathered(timeout, "proofs_check.priors.divergence:reports", typed, divergence))


def intrinsic_prior(
    density: Texts,
    support: Texts,
    reference: str | None = None,
    *,
    parameter: str = "theta",
    null: Constant | None = None,
    nuisance: Texts = (),
    assume: Texts = (),
    variable: Texts = "x",
    timeout: float = DEFAULT_SECONDS,
) -> Derivation:
    """The intrinsic prior of `parameter` and the `nuisance` parameters, given their values under the null.

    >>> intrinsic_prior("exp(-x/theta)/theta", "(0, oo)", "1/theta", assume="theta > 0")["prior"].text
    'θ₀/(θ + θ₀)²'
    """
    typed = _typed(density, support, reference, parameter, null, nuisance, assume, variable, ())
    return Derivation(**gathered(timeout, "proofs_check.priors.intrinsic:reports", typed))


def derive_bayes_factor(
    density: Texts,
    support: Texts,
    reference: str | None = None,
    *,
    parameter: str = "theta",
    null: Constant | None = None,
    nuisance: Texts = (),
    assume: Texts = (),
    variable: Texts = "x",
    size: Sizes = (),
    fraction: Constant | None = None,
    timeout: float = DEFAULT_SECONDS,
) -> DerivedBayesFactors:
    """Both marginal likelihoods of samples of any size, the Bayes factor against the null, and the fractional one.

    >>> result = derive_bayes_factor("exp(-x/theta)/theta", "(0, oo)", assume="theta > 0")
    >>> result["marginal_alternative"].text
    'Γ(n)/(Σ_{j=1}^n xⱼ)^n'
    """
    typed = _typed(density, support, reference, parameter, null, nuisance, assume, variable, size)
    share = _constant("the fraction", fraction)
    return DerivedBayesFactors(**gathered(timeout, "proofs_check.priors.bayes_factors:reports", typed, share))


def _constant(role: str, value: Constant | None) -> str | None:
    if isinstance(value, float) and not math.isfinite(value):
        raise BadInput(f"{role} must be finite, not {value}")
    return None if value is None else str(value)


def _typed(
    density: Texts,
    support: Texts,
    reference: str | None,
    parameter: str,
    null: Constant | None,
    nuisance: Texts,
    assume: Texts,
    variable: Texts,
    size: Sizes,
) -> dict[str, Any]:
    texts("a model", [parameter] if reference is None else [parameter, reference])
    lists = {"density": density, "support": support, "observation": variable, "nuisance": nuisance, "assume": assume}
    sizes = size if isinstance(size, Iterable) and not isinstance(size, str) else [size]
    return {
        **{name: texts("a model", given) for name, given in lists.items()},
        "reference": reference,
        "parameter": parameter,
        "null": _constant("the null value", null),
        "size": list(map(str, sizes)),
    }
