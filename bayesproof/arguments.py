"""What a caller gives: checks on its types, and the name that a message has for it."""

from collections.abc import Iterable
from contextvars import ContextVar

from bayesproof.errors import BadInput

ON_COMMAND_LINE = ContextVar("on_command_line", default=False)


def option(flag: str, argument: str) -> str:
    """An option as the caller would write it: the flag on the command line, and the argument in Python.

    >>> option("--random id", "random='id'")
    "random='id'"
    """
    return flag if ON_COMMAND_LINE.get() else argument


def texts(what: str, *given: Iterable[str] | str) -> list[str]:
    """All that is `given`, each as one text or as several.

    >>> texts("an id", "a", ["b", "c"])
    ['a', 'b', 'c']
    """
    lists = (one if isinstance(one, Iterable) and not isinstance(one, str) else [one] for one in given)
    found = [text for each in lists for text in each]
    for text in found:
        if not isinstance(text, str):
            raise BadInput(f"{what} is given as text, not as {type(text).__name__}")
    return found
