"""Written pieces of a formula, and how tightly each holds together."""

from __future__ import annotations

from enum import IntEnum
from typing import NamedTuple

from derive.kernel.terms import Term


class Level(IntEnum):
    """How tightly a piece of notation holds together."""

    QUANTIFIED = 0
    IMPLICATION = 1
    CONNECTIVE = 2
    RELATION = 3
    SUM = 4
    QUOTIENT = 5  # a/b on one line
    PRODUCT = 6
    POWER = 7
    ATOM = 8


class Piece(NamedTuple):
    body: str
    level: Level = Level.ATOM
    negative: bool = False  # a minus sign is still to be put in front
    open: bool = False  # it ends in a sum or product sign, which would take in a factor that followed
    factors: tuple[Piece, ...] = ()  # if it is a product


def chain(t: Term) -> list[Term]:
    """The sides of a = b = c or a < b ≤ c, or nothing if `t` is no such chain."""
    links = t.args if t.op == "and" else (t,)
    if not links or any(link.op not in ("eq", "lt", "le") or link.args[0].sort == "truth" for link in links):
        return []
    sides = [links[0].args[0], *(link.args[1] for link in links)]
    return sides if all(link.args[0] is side for link, side in zip(links, sides, strict=False)) else []
