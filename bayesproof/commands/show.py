"""`bayesproof show`: one claim in full."""

from pathlib import Path
from typing import Annotated

import typer

from bayesproof.commands.options import JsonFlag, new_app
from bayesproof.commands.outputs import print_json
from bayesproof.commands.verify import TimeoutOption
from proofs_check.time_limit import DEFAULT_SECONDS

app = new_app()


@app.command()
def show(
    name: Annotated[
        str, typer.Argument(metavar="ID", help="A claim's id, a display such as B.3, or the name of a lemma or rule.")
    ],
    latex: Annotated[bool, typer.Option("--latex", help="Print LaTeX for a paper.")] = False,
    claims: Annotated[
        Path | None,
        typer.Option(help="Look among the claims of this file: a .claims text, or a .py file, which is run."),
    ] = None,
    timeout: TimeoutOption = DEFAULT_SECONDS,
    as_json: JsonFlag = False,
) -> None:
    """Print a claim's statement, verdict, hypotheses and steps.

    Example: bayesproof show minsun.eq24
    """
    from bayesproof.verification.showing import show_all

    found = show_all(name, claims=claims, timeout=timeout)
    if as_json:
        first, *others = (one.to_dict(latex=latex) for one in found)
        print_json(first | {"others": others})
    else:
        print(*(one.latex() if latex else one for one in found), sep="\n\n\n", flush=True)
