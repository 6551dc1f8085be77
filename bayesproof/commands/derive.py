"""`bayesproof derive`: closed forms, and priors and marginal likelihoods for models that neither paper has."""

import sys
from typing import Annotated, Any, Literal

import typer

from bayesproof import derivations
from bayesproof.commands.design import design
from bayesproof.commands.options import MAY_START_WITH_MINUS, JsonFlag, new_app
from bayesproof.commands.outputs import print_result
from bayesproof.derivations.priors import DEFAULT_SECONDS
from bayesproof.errors import BadInput
from bayesproof.terminal import Status

app = new_app()

Densities = Annotated[
    list[str], typer.Argument(help="The density of one observation, written as for `check`; one for each sample.")
]
Supports = Annotated[
    list[str],
    typer.Option(
        help='Where it lies: "(0, oo)", "(theta, oo)", "{0, 1}", "{0, ..., n}" or "{0, 1, ...}". Once, or for each.'
    ),
]
Reference = Annotated[str | None, typer.Option(help="The reference prior, proper or not. By default, Jeffreys's.")]
Nuisance = Annotated[list[str] | None, typer.Option(help="Another unknown parameter. Repeat it.")]
Variables = Annotated[
    list[str] | None, typer.Option(help="The observation's name, if not x. Once, or for each sample.")
]
Sizes = Annotated[list[str] | None, typer.Option(help="A sample's size: a number or a name. Once, or for each sample.")]
Parameter = Annotated[str, typer.Option(help="The tested parameter.")]
Null = Annotated[str | None, typer.Option(help="Its value under the null. By default a symbol, such as `theta_0`.")]
Assume = Annotated[
    list[str] | None, typer.Option(help='A range or a condition, such as "0 < theta < 1" or "sigma > 0". Repeat it.')
]
Variable = Annotated[str, typer.Option(help="The name of the observation.")]
Timeout = Annotated[float, typer.Option(help="Seconds, after which the derivation stops.")]


@app.callback(no_args_is_help=True)
def derive() -> None:
    """Derive a closed form, or the information, a prior or a marginal likelihood of a new model.

    Example: `bayesproof derive intrinsic-prior "exp(-x/theta)/theta" --support "(0, oo)" --reference "1/theta"
    --assume "theta > 0"`
    """


@app.command(context_settings=MAY_START_WITH_MINUS)
def closed_form(
    expression: Annotated[str, typer.Argument(help="Any expression, written as for `check`.")],
    assume: Assume = None,
    latex: Annotated[bool, typer.Option("--latex", help="Print only the value, as LaTeX.")] = False,
    sympy: Annotated[bool, typer.Option("--sympy", help="Print only the value, as SymPy reads it.")] = False,
    timeout: Timeout = DEFAULT_SECONDS,
    as_json: JsonFlag = False,
) -> None:
    """Derive and prove the value of an integral, sum, limit, derivative or expectation. Exits 3 if it cannot.

    Example: `bayesproof derive closed-form "Integral(x^(a-1)*exp(-b*x), (x, 0, oo))" --assume "a > 0"`
    """
    if latex + sympy + as_json > 1:
        raise BadInput("choose one of --latex, --sympy and --json")
    result = derivations.closed_form(expression, assume or (), timeout=timeout)
    if not (result and (latex or sympy)):
        _finish(result, as_json)
    value = result["value"]
    print(value.latex() if latex else value.to_sympy())
    if value.conditions:
        print(f"bayesproof: provided that {' and '.join(value.conditions)}", file=sys.stderr)


@app.command(context_settings=MAY_START_WITH_MINUS)
def information(
    density: Annotated[
        str, typer.Argument(help='A distribution, such as "Gamma(a, b)"; or with --support, a density.')
    ],
    support: Annotated[str | None, typer.Option(help='Where the observation lies, such as "(0, oo)".')] = None,
    parameter: Annotated[
        list[str] | None, typer.Option(help="An unknown parameter. Repeat it. By default, each real variable is one.")
    ] = None,
    assume: Assume = None,
    variable: Variable = "x",
    timeout: Timeout = DEFAULT_SECONDS,
    as_json: JsonFlag = False,
) -> None:
    """Derive Fisher's information, the orthogonal parameters and Jeffreys's prior. Exits 3 if it cannot.

    Example: `bayesproof derive information "Normal(mu, sigma^2)" --assume "sigma > 0"`
    """
    chosen, assumed = parameter or (), assume or ()
    result = derivations.information(
        density, support, parameters=chosen, assume=assumed, variable=variable, timeout=timeout
    )
    _finish(result, as_json)


@app.command(context_settings=MAY_START_WITH_MINUS)
def divergence_prior(
    density: Densities,
    support: Supports,
    reference: Reference = None,
    parameter: Parameter = "theta",
    null: Null = None,
    nuisance: Nuisance = None,
    assume: Assume = None,
    divergence: Annotated[
        Literal["sum", "min"] | None,
        typer.Option(help="How the two KL divergences combine. By default sum, or min if the support moves."),
    ] = None,
    variable: Variables = None,
    size: Sizes = None,
    timeout: Timeout = DEFAULT_SECONDS,
    as_json: JsonFlag = False,
) -> None:
    """Derive both KL divergences, q\\* and the divergence-based prior. Exits 3 if it cannot.

    Example: `bayesproof derive divergence-prior "exp(-x/theta)/theta" --support "(0, oo)" --assume "theta > 0"`
    """
    model = _model(density, support, reference, parameter, null, nuisance, assume, variable)
    _finish(derivations.divergence_prior(**model, divergence=divergence, size=size or (), timeout=timeout), as_json)


@app.command(context_settings=MAY_START_WITH_MINUS)
def intrinsic_prior(
    density: Densities,
    support: Supports,
    reference: Reference = None,
    parameter: Parameter = "theta",
    null: Null = None,
    nuisance: Nuisance = None,
    assume: Assume = None,
    variable: Variables = None,
    timeout: Timeout = DEFAULT_SECONDS,
    as_json: JsonFlag = False,
) -> None:
    """Derive the intrinsic prior from a minimal training sample. Exits 3 if it cannot.

    Example: `bayesproof derive intrinsic-prior "exp(-(x-theta)^2/(2*v))/sqrt(2*pi*v)" --support "(-oo, oo)"
    --reference "1/v" --nuisance v --assume "v > 0"`
    """
    model = _model(density, support, reference, parameter, null, nuisance, assume, variable)
    _finish(derivations.intrinsic_prior(**model, timeout=timeout), as_json)


@app.command(context_settings=MAY_START_WITH_MINUS)
def bayes_factor(
    density: Densities,
    support: Supports,
    reference: Reference = None,
    parameter: Parameter = "theta",
    null: Null = None,
    nuisance: Nuisance = None,
    assume: Assume = None,
    variable: Variables = None,
    size: Sizes = None,
    fraction: Annotated[str | None, typer.Option(help='The training fraction, such as "2/n". By default, b.')] = None,
    timeout: Timeout = DEFAULT_SECONDS,
    as_json: JsonFlag = False,
) -> None:
    """Derive the marginal likelihoods, the Bayes factor and the fractional one, for any size. Exits 3 if it cannot.

    Example: `bayesproof derive bayes-factor "exp(-x/theta)/theta" --support "(0, oo)" --assume "theta > 0"
    --fraction "1/n"`
    """
    model = _model(density, support, reference, parameter, null, nuisance, assume, variable)
    _finish(derivations.derive_bayes_factor(**model, size=size or (), fraction=fraction, timeout=timeout), as_json)


def _model(density: list[str], *given: object) -> dict[str, Any]:
    """The options that state a model, as the Python calls name them. Those that were left out keep their defaults."""
    for word in density:
        if word.startswith("--") and word[2:3].isalpha():  # a density may start with a minus, so options end up here
            raise BadInput(f"there is no option {word}")
    names = ("support", "reference", "parameter", "null", "nuisance", "assume", "variable")
    return {"density": density} | {name: value for name, value in zip(names, given, strict=True) if value is not None}


app.command()(design)


def _finish(result: derivations.Derivation, as_json: bool) -> None:
    print_result(result, as_json)
    raise typer.Exit(Status.DONE if result else Status.UNDECIDED)
