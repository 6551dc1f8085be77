"""`bayesproof value`: one formula at one point, with certified digits."""

from typing import Annotated

import typer

from bayesproof.commands.formula_options import (
    FORMULA_HELP,
    ConditionsOption,
    DefinitionsOption,
    SecondsOption,
    TakesExpression,
)
from bayesproof.commands.options import JsonFlag, new_app
from bayesproof.commands.outputs import print_json, print_result
from bayesproof.errors import BadInput
from bayesproof.terminal import Status
from bayesproof.values import DEFAULT_SECONDS

app = new_app()


@app.command(cls=TakesExpression)
def value(
    name: Annotated[str | None, typer.Argument(help=f"{FORMULA_HELP} Leave it out for that list.")] = None,
    inputs: Annotated[
        list[str] | None, typer.Argument(help="As in t=2.5 or sizes=5,5,5. Leave them out to see what they are.")
    ] = None,
    digits: Annotated[int, typer.Option(help="Significant digits, correctly rounded.")] = 20,
    prior: Annotated[
        str | None, typer.Option(help="For log_bf_block: any proper density of g, such as '1/(1+g)^2'.")
    ] = None,
    support: Annotated[str | None, typer.Option(help="The interval of that density; '0, oo' by default.")] = None,
    assume: ConditionsOption = None,
    claims: DefinitionsOption = None,
    timeout: SecondsOption = DEFAULT_SECONDS,
    as_json: JsonFlag = False,
) -> None:
    """Evaluate a formula, with a proved bound on the error. Decimals and fractions are read exactly.

    Example: `bayesproof value log_bf_t t=3.5 n1=20 --digits 50`

    Example: `bayesproof value "Integral(x^a/(exp(x) - 1), (x, 0, oo))" a=1/2 --digits 50`
    """
    from bayesproof.values import listing
    from bayesproof.values.single import value_at
    from bayesproof.values.typed import entry_of
    from numeric.catalogue import CATALOGUE

    if prior is not None or support is not None:
        if name != "log_bf_block" or prior is None or assume or claims:
            raise BadInput("a typed prior is given as in: value log_bf_block r2=0.4 n=20 p=2 --prior '1/(1+g)^2'")
        support = "0, oo" if support is None else support
        return _with_typed_prior(prior, support, listing.read_assignments(inputs or ()), digits, as_json)
    if name is None:
        if as_json:
            return print_json({"formulas": [listing.describe(entry) for entry in CATALOGUE.values()]})
        return print(listing.overview(CATALOGUE.values()), flush=True)
    texts = listing.read_assignments(inputs or ())
    entry = entry_of(name, assume or (), claims, timeout)
    if entry.inputs and not texts:
        raise BadInput(listing.explanation(entry))
    result = value_at(entry, texts, digits)
    print_result(result, as_json)
    raise typer.Exit(Status.DONE if result.certified else Status.UNDECIDED)


def _with_typed_prior(prior: str, support: str, texts: dict[str, str], digits: int, as_json: bool) -> None:
    from bayesproof.values.listing import scale_lines
    from bayesproof.values.typed_prior import log_bf_with_prior

    if options := sorted(texts.keys() & {"support", "digits"}):
        raise BadInput(f"write {options[0]} as an option: --{options[0]}")
    number = log_bf_with_prior(prior, support=support, digits=digits, **texts)
    text, radius = number.decimal_strings()
    if not as_json:
        error = f"± {radius}, {'certified' if number.certified else 'estimated: this prior could not be certified'}"
        return print(text, error, *scale_lines("log_bf_block", text), sep="\n", flush=True)
    asked = {"name": "log_bf_block", "inputs": texts, "prior": prior, "support": support, "digits": digits}
    print_json({**asked, "natural_log": True, "value": text, "radius": radius, "certified": number.certified})
