"""What all commands share: exit statuses, `--json`, text output and progress bars."""

import json
import sys
from collections.abc import Iterable
from enum import IntEnum
from typing import Annotated, TypeVar

import typer

T = TypeVar("T")

JsonFlag = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]


class Status(IntEnum):
    DONE = 0
    REFUTED = 1  # or out of tolerance
    BAD_INPUT = 2
    UNDECIDED = 3


def new_app() -> typer.Typer:
    return typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode="markdown")


def print_json(result: object) -> None:
    print(json.dumps(result, indent=2, ensure_ascii=False, allow_nan=False), flush=True)


def show(*renderables: object) -> None:
    """Print text or Rich tables. Markup is off, so that users' text stays text."""
    from rich.console import Console

    Console(markup=False, highlight=False, emoji=False).print(*renderables)


def progress(items: Iterable[T], description: str, total: int | None = None) -> Iterable[T]:
    """Iterate with a progress bar on standard error, if that is a terminal."""
    if not sys.stderr.isatty():
        return items
    from rich.console import Console
    from rich.progress import track

    return track(items, description, total, console=Console(stderr=True), transient=True)
