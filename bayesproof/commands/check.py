"""`bayesproof check`: a verdict on a typed identity."""

from typing import Annotated

import typer

from bayesproof import checking
from bayesproof.terminal import JsonFlag, Status, new_app, print_json

app = new_app()

_STATUSES = {"proved": Status.DONE, "refuted": Status.REFUTED}


@app.command(context_settings={"ignore_unknown_options": True})  # an identity may start with a minus sign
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
    if as_json:
        print_json(result.to_json())
    else:
        print(result, flush=True)
    raise typer.Exit(_STATUSES.get(result.verdict, Status.UNDECIDED))
