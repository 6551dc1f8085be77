"""The settings and options that commands share."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

_READING = "Reading the file"

MAY_START_WITH_MINUS = {"ignore_unknown_options": True}  # for a command that takes an expression


def new_app() -> typer.Typer:
    return typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode="markdown")


JsonFlag = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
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

Reader = Callable[[Path], Any]  # `read_data`, with the options that were typed
FILE_HELP = "A CSV or TSV file, a workbook, or an SPSS, Stata, SAS, R or Parquet file."


def _reading(name: str, kind: Any, text: str, metavar: str | None = None, default: Any = None) -> inspect.Parameter:
    option = typer.Option(f"--{name.replace('_', '-')}", metavar=metavar, help=text, rich_help_panel=_READING)
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, option])


_ANY_FILE = (
    _reading("sheet", str | None, "The sheet, if a workbook has several tables.", "NAME"),
    _reading("decimal", Literal[".", ","] | None, "The decimal mark, if numbers such as 1,234 leave it open."),
    _reading("encoding", str | None, "The encoding, if it is neither Unicode nor Windows-1252: shift_jis.", "NAME"),
)
_OBSERVATIONS = (
    _reading("missing", list[str] | None, "A code for a missing value: -999, or age=99. Repeat it.", "[COLUMN=]CODE"),
    _reading("wide", str | None, "Stack repeated measures: score=pre,post or y=first..last.", "NAME=COLUMNS"),
    _reading("within", str | None, "The factors in the names of those columns: a,b for a1_b2.", "FACTORS"),
    _reading("all_rows", bool, "Take every row as data, even one that looks like a total.", default=False),
)


def reads_file(*, observations: bool = True) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command the options of `read_data`, in place of its first parameter, which is a `Reader`."""
    options = _ANY_FILE + _OBSERVATIONS * observations

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(command)
        def run(**given: Any) -> None:
            typed = {option.name: value for option in options if (value := given.pop(option.name))}

            def read(path: Path) -> Any:
                from bayesproof.files import read_data

                return read_data(path, **typed)

            command(read, **given)

        _, *own = inspect.signature(command).parameters.values()
        run.__signature__ = inspect.Signature([*own, *options])  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in (*own, *options)}
        return run

    return decorate
