"""`bayesproof replay`: stored proofs, checked by the kernel alone."""

from pathlib import Path
from typing import Annotated

import typer

from bayesproof import replaying
from bayesproof.commands.options import JsonFlag, new_app
from bayesproof.commands.outputs import print_result

app = new_app()


@app.command()
def replay(
    file: Annotated[Path, typer.Argument(help="A file that `verify --proofs` wrote.")],
    timeout: Annotated[
        float, typer.Option("--timeout", "--time-limit", help="Seconds, after which the file is refused.")
    ] = replaying.DEFAULT_SECONDS,
    as_json: JsonFlag = False,
) -> None:
    """Check stored proofs with the kernel alone, and print what they prove. Nothing in the file is run.

    The status is 0 if every proof is right, and 2 if the file is refused.

    Example: bayesproof replay paper.proofs
    """
    print_result(replaying.replay(file, timeout=timeout), as_json)
