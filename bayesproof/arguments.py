"""Checks on the types of what a Python caller gives."""

from collections.abc import Iterable


def texts(what: str, *given: Iterable[str] | str) -> list[str]:
    """All that is `given`, each as one text or as several.

    >>> texts("an id", "a", ["b", "c"])
    ['a', 'b', 'c']
    """
    lists = (one if isinstance(one, Iterable) and not isinstance(one, str) else [one] for one in given)
    found = [text for each in lists for text in each]
    for text in found:
        if not isinstance(text, str):
            raise ValueError(f"{what} is given as text, not as {type(text).__name__}")
    return found
