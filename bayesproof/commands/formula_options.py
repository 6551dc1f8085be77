"""The options with which `value`, `table` and `audit` take a typed expression."""

import re
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperOption

_PANEL = "A typed expression"
_EXPRESSION = re.compile(r"-(?!-|o.*\.(csv|json)$)", re.IGNORECASE)  # neither --option nor -oFILE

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


class TakesExpression(TyperCommand):
    """A command that reads `-log(x)` as an expression, and not as short options, among which it would find `-o`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        options = [option for option in self.get_params(ctx) if isinstance(option, TyperOption)]
        names = {name for option in options for name in option.opts}
        with_value = {name for option in options if not option.is_flag for name in option.opts}
        words = [
            f" {word}" if _EXPRESSION.match(word) and word not in names and before not in with_value else word
            for before, word in zip(["", *args], args, strict=False)
        ]
        return super().parse_args(ctx, words)
