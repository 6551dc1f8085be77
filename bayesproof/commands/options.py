"""The settings and options that commands share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

_READING = "Reading the file"

MAY_START_WITH_MINUS = {"ignore_unknown_options": True}  # for a command that takes an expression


def new_app() -> typer.Typer:
    return typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode="markdown")


JsonFlag = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
SheetOption = Annotated[
    str | None, typer.Option("--sheet", help="The sheet, if a workbook has several tables.", rich_help_panel=_READING)
]
DecimalOption = Annotated[
    Literal[".", ","] | None,
    typer.Option(
        "--decimal", help="The decimal mark, if numbers such as 1,234 leave it open.", rich_help_panel=_READING
    ),
]
SimilarOption = Annotated[
    Literal["merge", "keep"] | None,
    typer.Option(
        "--similar", help="Whether labels such as Ctrl and ctrl are one level or two.", rich_help_panel=_READING
    ),
]
PlotOption = Annotated[Path | None, typer.Option("--plot", help="Draw the result in this PNG, SVG or PDF file.")]
JobsOption = Annotated[
    int | None, typer.Option("--jobs", help="Workers; -1 for every core. By default, every core if the work is long.")
]
