"""Refusing an output path before the work starts."""

from contextlib import suppress
from pathlib import Path

from bayesproof.saving import replacing


class _Abandoned(Exception):
    pass


def check_writable(path: Path, source: Path | None = None) -> None:
    """Refuse a path that cannot be written, or that is the file being read."""
    if source and path.exists() and source.exists() and path.samefile(source):
        raise ValueError(f"cannot write {path}: it is the file that is being read")
    with suppress(_Abandoned), replacing(path):
        raise _Abandoned
