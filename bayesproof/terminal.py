"""Exit statuses and progress bars."""

import sys
from collections.abc import Iterable
from enum import IntEnum
from typing import TypeVar

T = TypeVar("T")


class Status(IntEnum):
    DONE = 0
    REFUTED = 1  # or out of tolerance
    BAD_INPUT = 2
    UNDECIDED = 3
    CLOSED_PIPE = 141  # as a shell reports it


def progress(items: Iterable[T], description: str, total: int | None = None) -> Iterable[T]:
    """Iterate with a progress bar on standard error, if that is a terminal."""
    if not sys.stderr.isatty():
        return items
    from rich.console import Console
    from rich.progress import track

    return track(items, description, total, console=Console(stderr=True), transient=True)
