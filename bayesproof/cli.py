"""The `bayesproof` program: it loads the one command that was asked for, and turns failures into exit statuses."""

import importlib
import io
import sys
from typing import Any

import typer
from typer.core import TyperGroup

from bayesproof.terminal import Status

COMMANDS = ("verify", "show", "check", "derive", "value", "table", "audit", "contrast", "select", "simulate")


class _LazyCommands(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in COMMANDS:
            return None
        command = typer.main.get_command(importlib.import_module(f"bayesproof.commands.{cmd_name}").app)
        command.name = cmd_name
        return command


app = typer.Typer(cls=_LazyCommands, add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)


@app.callback()
def _program() -> None:
    """Machine-checked proofs and certified values of Bayes factor formulas.

    Example: bayesproof verify
    """


def main() -> None:
    """Run the program. Every package reports bad input as a `ValueError` whose message names the cause."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8")
    try:
        app(prog_name="bayesproof")
    except (ValueError, OSError) as error:
        print(f"bayesproof: {error}", file=sys.stderr)
        sys.exit(Status.BAD_INPUT)
