"""The options with which `value`, `table` and `audit` take a typed expression."""

from pathlib import Path
from typing import Annotated

import typer

_PANEL = "A typed expression"

FORMULA_HELP = "An expression in quotes, in the syntax of `check`; or a formula that `bayesproof value` lists."

ConditionsOption = Annotated[
    list[str] | None,
    typer.Option(
        "--assume", help='Such as "X ~ Normal(m, v)" or "Matrix(A, n, n)". Repeat it.', rich_help_panel=_PANEL
    ),
]
DefinitionsOption = Annotated[
    Path | None, typer.Option("--claims", help="A .claims file whose definitions it may use.", rich_help_panel=_PANEL)
]
SecondsOption = Annotated[
    float, typer.Option("--timeout", "--time-limit", help="Seconds for each value.", rich_help_panel=_PANEL)
]
