"""Printing a result, and refusing an output path before the work starts."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from bayesproof.errors import BadInput
from bayesproof.saving import replacing, table_format


class _Abandoned(Exception):
    pass


def print_json(result: object) -> None:
    print(json.dumps(result, indent=2, ensure_ascii=False, allow_nan=False), flush=True)


def print_result(result: Any, as_json: bool, instead: str | None = None) -> None:
    """Print a result's JSON, or else its text, or what stands `instead` of that."""
    if as_json:
        print_json(result.to_dict())
    else:
        print(instead or result, flush=True)


def check_writable(path: Path, source: Path | None = None) -> None:
    """Refuse a path that cannot be written, or that is the file being read."""
    if source and path.exists() and source.exists() and path.samefile(source):
        raise BadInput(f"cannot write {path}: it is the file that is being read")
    with suppress(_Abandoned), replacing(path):
        raise _Abandoned


def check_table(path: Path | None, source: Path | None = None) -> None:
    """Refuse a name for a CSV or JSON file that will not do."""
    if path:
        table_format(path)
        check_writable(path, source)


def check_plot(path: Path | None) -> None:
    """Refuse a name for a plot that will not do."""
    if path:
        from bayesproof.plotting import plot_format

        plot_format(path)
        check_writable(path)
