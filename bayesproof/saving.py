"""Writing a file whole or not at all."""

import json
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from bayesproof.errors import BadInput


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """Yield a draft beside `path`, which takes its place only if the block ends well.

    Enter it before any long work: an unwritable path is refused at once.
    """
    target = Path(path).resolve()
    if target.exists() and not target.is_file():
        raise BadInput(f"cannot write {path}: it is not a regular file")
    if target.exists() and not os.access(target, os.W_OK):
        raise BadInput(f"cannot write {path}: it is read-only")
    draft = target.with_name(f".{target.stem}.{os.getpid()}.draft{target.suffix}")
    try:
        draft.touch()
    except OSError as error:
        raise BadInput(f"cannot write {path}: {error.strerror}") from None
    try:
        if target.exists():
            shutil.copymode(target, draft)
        yield draft
        draft.replace(target)
    except OSError as error:
        raise BadInput(f"cannot write {path}: {error.strerror}") from None
    finally:
        draft.unlink(missing_ok=True)


def save_table(path: str | Path, as_dict: Callable[[], object], as_csv: Callable[[], str]) -> None:
    """Write a JSON or CSV file, as the name's ending says."""
    is_json = table_format(path) == "json"
    with replacing(path) as draft:
        draft.write_bytes((json.dumps(as_dict(), indent=1) + "\n" if is_json else as_csv()).encode())


def table_format(path: str | Path) -> str:
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in ("csv", "json"):
        raise BadInput(f"cannot write {path}: the name must end in .csv or .json")
    return kind
