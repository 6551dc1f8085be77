"""The Python calls behind `bayesproof derive divergence-prior` and `intrinsic-prior`."""

import math
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

from bayesproof.arguments import texts
from bayesproof.derivations.result import Derivation, Formula
from bayesproof.workers.limited import Stopped, within

DEFAULT_SECONDS = 30.0


def divergence_prior(
    density: str,
    support: str,
    reference: str,
    *,
    parameter: str = "theta",
    null: str | float | Fraction | None = None,
    assume: Iterable[str] | str = (),
    divergence: str = "sum",
    variable: str = "x",
    timeout: float = DEFAULT_SECONDS,
) -> Derivation:
    """The divergence-based prior for testing `parameter` = `null`, from the density of one observation.

    >>> result = divergence_prior("exp(-(x - theta)^2/2) / sqrt(2*pi)", "(-oo, oo)", "1", null=0)
    >>> result.verdict, result["prior"].to_sympy()
    ('proved', 1/(pi*(theta**2 + 1)))
    """
    if divergence not in ("sum", "min"):
        raise ValueError(f"the divergence is sum or min, not {divergence!r}")
    typed = _typed(density, support, reference, parameter, null, (), assume, variable)
    return _derived(timeout, "proofs_check.priors.divergence:reports", typed, divergence)


def intrinsic_prior(
    density: str,
    support: str,
    reference: str,
    *,
    parameter: str = "theta",
    null: str | float | Fraction | None = None,
    nuisance: Iterable[str] | str = (),
    assume: Iterable[str] | str = (),
    variable: str = "x",
    timeout: float = DEFAULT_SECONDS,
) -> Derivation:
    """The intrinsic prior of `parameter` and the `nuisance` parameters, given their values under the null.

    >>> intrinsic_prior("exp(-x/theta)/theta", "(0, oo)", "1/theta", assume="theta > 0")["prior"].text
    'θ₀/(θ + θ₀)²'
    """
    typed = _typed(density, support, reference, parameter, null, nuisance, assume, variable)
    return _derived(timeout, "proofs_check.priors.intrinsic:reports", typed)


def _typed(
    density: str,
    support: str,
    reference: str,
    parameter: str,
    null: str | float | Fraction | None,
    nuisance: Iterable[str] | str,
    assume: Iterable[str] | str,
    variable: str,
) -> dict[str, Any]:
    parts = {
        "density": density,
        "support": support,
        "reference": reference,
        "parameter": parameter,
        "observation": variable,
    }
    texts("a model", parts.values())
    lists = {"nuisance": texts("a model", nuisance), "assume": texts("a model", assume)}
    if isinstance(null, float) and not math.isfinite(null):
        raise ValueError(f"the null value must be finite, not {null}")
    return {**parts, **lists, "null": None if null is None else str(null)}


def _derived(timeout: float, generator: str, *arguments: object) -> Derivation:
    model, formulas, obstacle = {}, {}, None
    try:
        for kind, content in within(timeout, generator, *arguments):
            if kind == "model":
                model = content
            elif kind == "formula":
                formulas[content["name"]] = Formula(**content)
            else:
                obstacle = content
    except Stopped as cause:
        obstacle = str(cause)
    return Derivation(model, formulas, obstacle)
