"""`bayesproof value`: one formula at one point, with certified digits."""

from typing import Annotated

import typer

from bayesproof.terminal import JsonFlag, Status, new_app, print_json

app = new_app()


@app.command()
def value(
    name: Annotated[str | None, typer.Argument(help="A formula. Leave it out to list them all.")] = None,
    inputs: Annotated[
        list[str] | None, typer.Argument(help="As in t=2.5 or sizes=5,5,5. Leave them out to see what they are.")
    ] = None,
    digits: Annotated[int, typer.Option(help="Significant digits, correctly rounded.")] = 20,
    as_json: JsonFlag = False,
) -> None:
    """Evaluate a formula, with a proved bound on the error. Decimals and fractions are read exactly.

    Example: bayesproof value log_bf_t t=3.5 n1=20 --digits 50
    """
    from bayesproof import values
    from numeric.catalogue import CATALOGUE, find

    if name is None:
        if as_json:
            return print_json({"formulas": [values.describe(entry) for entry in CATALOGUE.values()]})
        return print(values.listing(CATALOGUE.values()), flush=True)
    entry = find(name)
    texts = values.read_assignments(inputs or ())
    if not texts:
        raise ValueError(values.explanation(entry))
    number = entry.function(**entry.parse(texts), digits=digits)
    text, radius = number.decimal_strings()
    if as_json:
        result = {"value": text, "radius": radius, "certified": number.certified}
        print_json({"name": name, "inputs": texts, "digits": digits, **result})
    elif number.certified:
        print(f"{text}\n± {radius}, certified", flush=True)
    else:
        print(f"{text}\n± {radius}, not certified: too near 0, or a tie between two roundings", flush=True)
    raise typer.Exit(Status.DONE if number.certified else Status.UNDECIDED)
