"""`bayesproof value`: one formula at one point, with certified digits."""

from typing import Annotated

import typer

from bayesproof.commands.options import JsonFlag, new_app
from bayesproof.commands.outputs import print_json
from bayesproof.terminal import Status

app = new_app()


@app.command()
def value(
    name: Annotated[str | None, typer.Argument(help="A formula. Leave it out to list them all.")] = None,
    inputs: Annotated[
        list[str] | None, typer.Argument(help="As in t=2.5 or sizes=5,5,5. Leave them out to see what they are.")
    ] = None,
    digits: Annotated[int, typer.Option(help="Significant digits, correctly rounded.")] = 20,
    prior: Annotated[
        str | None, typer.Option(help="For log_bf_block: any proper density of g, such as '1/(1+g)^2'.")
    ] = None,
    support: Annotated[str | None, typer.Option(help="The interval of that density; '0, oo' by default.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Evaluate a formula, with a proved bound on the error. Decimals and fractions are read exactly.

    Example: bayesproof value log_bf_t t=3.5 n1=20 --digits 50
    """
    from bayesproof.values import listing
    from numeric.catalogue import CATALOGUE, find

    if prior is not None or support is not None:
        if name != "log_bf_block" or prior is None:
            raise ValueError("a typed prior is given as in: value log_bf_block r2=0.4 n=20 p=2 --prior '1/(1+g)^2'")
        support = "0, oo" if support is None else support
        return _with_typed_prior(prior, support, listing.read_assignments(inputs or ()), digits, as_json)
    if name is None:
        if as_json:
            return print_json({"formulas": [listing.describe(entry) for entry in CATALOGUE.values()]})
        return print(listing.overview(CATALOGUE.values()), flush=True)
    entry = find(name)
    texts = listing.read_assignments(inputs or ())
    if not texts:
        raise ValueError(listing.explanation(entry))
    number = entry.function(**entry.parse(texts), digits=digits)
    text, radius = number.decimal_strings()
    if as_json:
        result = {"natural_log": entry.is_log, "value": text, "radius": radius, "certified": number.certified}
        print_json({"name": name, "inputs": texts, "digits": digits, **result})
    else:
        verdict = "certified" if number.certified else "not certified: too near 0, or a tie between two roundings"
        print(text, f"± {radius}, {verdict}", *listing.scale_lines(name, text), sep="\n", flush=True)
    raise typer.Exit(Status.DONE if number.certified else Status.UNDECIDED)


def _with_typed_prior(prior: str, support: str, texts: dict[str, str], digits: int, as_json: bool) -> None:
    from bayesproof.values.listing import scale_lines
    from bayesproof.values.typed_prior import log_bf_with_prior

    if options := sorted(texts.keys() & {"support", "digits"}):
        raise ValueError(f"write {options[0]} as an option: --{options[0]}")
    text, radius = log_bf_with_prior(prior, support=support, digits=digits, **texts).decimal_strings()
    if not as_json:
        error = f"± {radius}, estimated: a typed prior is not certified"
        return print(text, error, *scale_lines("log_bf_block", text), sep="\n", flush=True)
    asked = {"name": "log_bf_block", "inputs": texts, "prior": prior, "support": support, "digits": digits}
    print_json({**asked, "natural_log": True, "value": text, "radius": radius, "certified": False})
