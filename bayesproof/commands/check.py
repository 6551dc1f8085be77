"""`bayesproof check`: a verdict on a typed identity."""

from typing import Annotated

import typer

from bayesproof import checking
from bayesproof.commands.options import MAY_START_WITH_MINUS, JsonFlag, new_app
from bayesproof.commands.outputs import print_result
from bayesproof.terminal import Status

app = new_app()

_STATUSES = {"proved": Status.DONE, "refuted": Status.REFUTED}


@app.command(context_settings=MAY_START_WITH_MINUS)
def check(
    identity: Annotated[str, typer.Argument(help="LHS = RHS, in quotes.")],
    assume: Annotated[
        list[str] | None, typer.Option(help='A condition, such as "a > 0", "n[j] >= 1" or "Integer(n)". Repeat it.')
    ] = None,
    timeout: Annotated[
        float, typer.Option("--timeout", "--time-limit", help="Seconds, after which the verdict is undecided.")
    ] = checking.DEFAULT_SECONDS,
    as_json: JsonFlag = False,
) -> None:
    """Prove an identity, or find values at which it fails. Exits 0 if it is proved, 1 if refuted, and else 3.

    It may use `+ - * / ^`, `exp`, `log`, `sqrt`, `Abs`, `Gamma`, `factorial`, `binomial`, `pi`, `x[j]`,
    `Sum(f, (j, 1, k))`, `Product` and `Integral(f, (x, 0, oo))`. Any other name is a real variable.

    Example: `bayesproof check "Integral(exp(-a*x^2), (x, -oo, oo)) = sqrt(pi/a)" --assume "a > 0"`
    """
    result = checking.check(identity, assume or (), timeout=timeout)
    print_result(result, as_json)
    raise typer.Exit(_STATUSES.get(result.verdict, Status.UNDECIDED))
