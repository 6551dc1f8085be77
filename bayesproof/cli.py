"""The `bayesproof` program: it loads the one command that was asked for, and turns failures into exit statuses."""

import difflib
import importlib
import io
import os
import sys
import traceback
from contextlib import suppress
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperGroup

from bayesproof.arguments import ON_COMMAND_LINE
from bayesproof.display import printable
from bayesproof.errors import BadInput
from bayesproof.installation import refuse_hidden_packages
from bayesproof.terminal import Status

COMMANDS = ["verify", "replay", "show", "lemmas", "check", "derive", "value", "table", "audit"]
COMMANDS += ["contrast", "select", "simulate"]


class _LazyCommands(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in COMMANDS:
            hint = "".join(f" did you mean {name}?" for name in difflib.get_close_matches(cmd_name, COMMANDS, 1))
            raise BadInput(f"there is no command {cmd_name!r};{hint or ' the commands are ' + ', '.join(COMMANDS)}")
        command = typer.main.get_command(importlib.import_module(f"bayesproof.commands.{cmd_name}").app)
        command.name = cmd_name
        for each in (command, *getattr(command, "commands", {}).values()):
            _flags_unlabelled(each.get_params(ctx))
        return command

    def get_params(self, ctx: Any) -> Any:
        return _flags_unlabelled(super().get_params(ctx))

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:  # Typer would exit with 1, which says that something is refuted
            _fail(Status.CLOSED_PIPE)


def _flags_unlabelled(parameters: Any) -> Any:
    """Typer's help would show `--json <bool>`, though a flag takes no value."""
    for parameter in parameters:
        if getattr(parameter, "is_flag", False):
            parameter.metavar = ""
    return parameters


app = typer.Typer(cls=_LazyCommands, add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print("bayesproof", version("bayesproof"), flush=True)
        raise typer.Exit


@app.callback()
def _program(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Machine-checked proofs and certified values of Bayes factor formulas.

    Example: bayesproof verify

    The exit status is 0 if done or proved, 1 if refuted or out of tolerance, 2 for bad input, and 3 if undecided.
    """


def main() -> None:
    """Run the program. Only `BadInput` and a file that fails are the user's fault; any other exception is ours."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    before = ON_COMMAND_LINE.set(True)
    try:
        refuse_hidden_packages()
        app(prog_name="bayesproof")
    except BadInput as error:
        _fail(Status.BAD_INPUT, str(error))
    except OSError as error:
        _fail(Status.BAD_INPUT, f"{error.filename}: " * bool(error.filename) + (error.strerror or str(error)))
    except MemoryError:
        _fail(Status.UNDECIDED, "there is not enough memory")
    except Exception as error:  # Python, too, would exit with 1
        place = traceback.extract_tb(error.__traceback__)[-1]
        _fail(Status.UNDECIDED, f"internal error; please report it: {error!r}, in {place.filename}:{place.lineno}")
    finally:
        ON_COMMAND_LINE.reset(before)


def _fail(status: Status, message: str = "") -> NoReturn:
    if message:
        with suppress(OSError):
            print(f"bayesproof: {printable(message)}", file=sys.stderr)
    try:
        print(end="", flush=True)
    except OSError:  # or Python would try again at exit, and complain
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(status)
