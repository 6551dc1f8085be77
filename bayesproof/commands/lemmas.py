"""`bayesproof lemmas`: the rules and lemmas that a proof may cite."""

from typing import Annotated

import typer

from bayesproof.commands.options import MAY_START_WITH_MINUS, JsonFlag, new_app
from bayesproof.commands.outputs import print_result

app = new_app()


@app.command(context_settings=MAY_START_WITH_MINUS)
def lemmas(
    query: Annotated[list[str] | None, typer.Argument(help="Words, or a formula in quotes.")] = None,
    assume: Annotated[
        list[str] | None, typer.Option(help='Declares a matrix of the formula: "Matrix(A, n, n)". Repeat it.')
    ] = None,
    papers: Annotated[bool, typer.Option("--papers", help="Include the lemmas of the two papers.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """List the rules and lemmas, or search them by word or by the shape of a formula.

    Example: `bayesproof lemmas "Integral(exp(-a*x^2), (x, -oo, oo))"`
    """
    from bayesproof.verification import listing

    print_result(listing.lemmas(" ".join(query or ()), assume=assume or (), papers=papers), as_json)
