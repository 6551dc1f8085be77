"""`bayesproof verify`: a verdict on every claim of both papers, or of a user's file."""

import re
import sys
from pathlib import Path
from typing import Annotated

import typer

from bayesproof.commands.options import JobsOption, JsonFlag, new_app
from bayesproof.commands.outputs import check_writable, print_result
from bayesproof.errors import BadInput
from proofs_check.time_limit import DEFAULT_SECONDS

app = new_app()

TimeoutOption = Annotated[
    float, typer.Option("--timeout", "--time-limit", help="Seconds for each claim, after which it is undecided.")
]

_COLOURS = {"proved": "green", "refuted": "red", "numeric": "yellow", "undecided": "yellow"}


@app.command()
def verify(
    ids: Annotated[
        list[str] | None, typer.Argument(help="Ids, their beginnings, or displays: minsun.eq24, lee, B.3.")
    ] = None,
    mutants: Annotated[
        bool, typer.Option("--mutants", help="Also change each statement in small ways, and see its proof fail.")
    ] = False,
    sympy: Annotated[
        bool, typer.Option("--sympy", help="Also let SymPy alone decide each claim, at small sizes.")
    ] = False,
    html: Annotated[Path | None, typer.Option(help="Write a report to this file, which works offline.")] = None,
    proofs: Annotated[Path | None, typer.Option(help="Store the proofs in this file, for `replay`.")] = None,
    claims: Annotated[
        Path | None,
        typer.Option(help="Verify the claims of this file instead: a .claims text, or a .py file, which is run."),
    ] = None,
    full: Annotated[bool, typer.Option("--full", help="Print a row for each claim, however many.")] = False,
    seed: Annotated[int, typer.Option(help="Picks the points at which claims are evaluated.")] = 0,
    jobs: JobsOption = None,
    timeout: TimeoutOption = DEFAULT_SECONDS,
    as_json: JsonFlag = False,
) -> None:
    """Prove the equations of both papers, or of your own, and search each for a counterexample.

    The status is 0 if every verdict is the expected one, known errata included.

    Example: bayesproof verify lee --html report.html
    """
    from bayesproof import verification

    for path in filter(None, (html, proofs)):
        check_writable(path, claims)
    if html and proofs and html.resolve() == proofs.resolve():
        raise BadInput(f"cannot write both the report and the proofs to {html}")
    result = verification.verify(
        *ids or (),
        mutants=mutants,
        sympy=sympy,
        claims=claims,
        html=html,
        proofs=proofs,
        seed=seed,
        jobs=jobs,
        timeout=timeout,
    )
    result = result.in_full() if full else result
    print_result(result, as_json, _coloured(str(result)) if sys.stdout.isatty() else None)
    if proofs and not result.proved:
        print(f"bayesproof: no claim is proved, so {proofs} was not written", file=sys.stderr)
    raise typer.Exit(result.status)


def _coloured(table: str) -> str:
    verdict = rf"(?<=  )({'|'.join(_COLOURS)})(?=  |, corrected| \(!\))"
    return re.sub(verdict, lambda word: typer.style(word[0], _COLOURS[word[0]]), table)
