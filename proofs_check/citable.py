"""The rules and lemmas that a proof may cite, and those among them that hold a formula of a given shape."""

import importlib
import pkgutil
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from derive.kernel.definitions import unfolded
from derive.kernel.rules import RULES, Rule
from derive.kernel.terms import Term, subterms
from derive.lemma import Lemma

LIBRARY, PAPERS = ("derive.library",), ("derive.minsun", "derive.lee")
_COMMUTATIVE = frozenset({"add", "mul", "madd", "eq", "and", "or"})
_LEAST_LIKENESS = 0.5


class LibraryEntry(NamedTuple):
    module: str
    name: str
    source: Rule | Lemma

    @property
    def title(self) -> str:
        return self.source.words if isinstance(self.source, Rule) else self.source.title


def citables(packages: Sequence[str] = LIBRARY) -> Iterator[LibraryEntry]:
    """The rules, then the lemmas of these packages."""
    yield from (LibraryEntry("derive.kernel.rules", name, rule) for name, rule in RULES.items())
    for package in packages:
        for found in pkgutil.walk_packages(importlib.import_module(package).__path__, f"{package}."):
            for name, value in vars(importlib.import_module(found.name)).items():
                if isinstance(value, Lemma) and name[0] != "_" and _home(value, found.name) == found.name:
                    yield LibraryEntry(found.name, name, value)


def _home(lemma: Lemma, default: str) -> str:
    """The module that proves it, as against those that import it."""
    module = getattr(lemma.script, "__module__", default)
    return default if module == Lemma.__module__ else module


class _Pattern(NamedTuple):
    """A term in which any variable stands for anything, and sums and products are flat."""

    label: str  # empty for a variable
    parts: tuple["_Pattern", ...] = ()

    @property
    def size(self) -> int:
        return bool(self.label) + sum(part.size for part in self.parts)


@cache
def _shape(t: Term) -> _Pattern:
    if t.op in ("var", "apply", "at", "matrix"):
        return _Pattern("")
    if t.op == "lambda":
        return _shape(t.args[0])
    if t.op == "call":
        return _Pattern(t.data.name, tuple(map(_shape, t.args[: len(t.data.indices)])))
    parts = tuple(map(_shape, t.args))
    if t.op in ("add", "mul", "madd", "mmul"):
        parts = tuple(inner for part in parts for inner in (part.parts if part.label == t.op else [part]))
    return _Pattern(str(t.data) if t.op == "num" else t.op, parts)


def _overlap(a: _Pattern, b: _Pattern) -> int:
    """The number of operations that two shapes share, from the top down."""
    if not a.label or a.label != b.label:
        return max((_overlap(a, part) for part in b.parts), default=0) if a.label and b.label == "mul" else 0
    if a.label not in _COMMUTATIVE:
        return 1 + sum(map(_overlap, a.parts, b.parts))
    total, unused = 1, list(b.parts)
    for part in sorted(a.parts, key=lambda part: -part.size)[: len(unused)]:
        best = max(unused, key=lambda other: _overlap(part, other))
        total += _overlap(part, best)
        unused.remove(best)
    return total


def likeness(wanted: Term, statement: Term) -> float:
    """From 0 to 1: how much of `wanted` stands in `statement`, and how little else. 0 if that is under half of it."""
    shape, parts = _shape(wanted), list(subterms(statement))
    parts += [unfolded(part) for part in parts if part.op == "call" and not part.loose and part.data.itself is None]
    shared, size = max((_overlap(shape, _shape(part)), -_shape(part).size) for part in parts)
    if not shared or shared < _LEAST_LIKENESS * shape.size:
        return 0
    return shared / shape.size * (0.8 + 0.2 * shared / max(_shape(statement).size, -size))
