"""What a term can stand for besides a SymPy expression: families, points, and sets that are not written out."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from numbers import Rational, Real
from typing import Any, NamedTuple, TypeAlias

import sympy

from bayesproof.errors import BadInput

Value: TypeAlias = Any  # a SymPy object, a frozenset of values, a function of one index, or one of the classes below


class NotExportable(BadInput):
    """SymPy has no faithful way to say this. The message names the value that would help."""


@dataclass(frozen=True)
class Unassigned:
    """A variable with no value, and the indices that it has been given so far."""

    name: str
    indices: tuple[Value, ...] = ()

    def __call__(self, index: Value) -> "Unassigned":
        return Unassigned(self.name, (*self.indices, index))

    @property
    def label(self) -> str:
        """g_1, x_1_2, and g_1_2 for the index {1, 2}."""
        return "_".join([self.name, *map(_label, self.indices)])


@dataclass(frozen=True)
class Listed:
    """A family, point or ordering whose members are known."""

    name: str
    members: frozenset[tuple[Value, Value]]

    def __call__(self, index: Value) -> Value:
        for key, member in self.members:
            if key == index:
                return member
        if is_symbolic(index):
            raise NotExportable(f"the members of {self.name} are given, so give their number too")
        raise BadInput(f"{self.name} has no member {_shown(index)} among the {len(self.members)} given")

    def in_order(self) -> list[Value]:
        return [self(key) for key in ordered(key for key, _ in self.members)]


@dataclass(frozen=True)
class Changed:
    """A point with one coordinate set."""

    point: Value
    index: Value
    value: Value


class SymbolicRange(NamedTuple):
    """The integers between two limits, of which one is symbolic."""

    low: Value
    high: Value


class Filtered(NamedTuple):
    """The members of a set that meet a symbolic condition."""

    whole: Value
    keeps: Callable[[Value], Value]


def listed(name: str, members: Iterable[Value]) -> Listed:
    return Listed(name, frozenset((sympy.Integer(place), member) for place, member in enumerate(members, 1)))


def is_symbolic(value: Value) -> bool:
    if isinstance(value, frozenset):
        return any(map(is_symbolic, value))
    return isinstance(value, Unassigned | SymbolicRange | Filtered) or bool(getattr(value, "free_symbols", None))


def ordered(elements: Iterable[Value]) -> list[Value]:
    return sorted(elements, key=_rank)


def _rank(value: Value) -> tuple[Any, ...]:
    if isinstance(value, frozenset):
        return 1, len(value), sorted(map(_rank, value))
    if isinstance(value, Listed):
        return 2, [*map(_rank, value.in_order())]
    return (0, value) if value.is_Rational else (3, sympy.default_sort_key(value))


def _label(index: Value) -> str:
    if isinstance(index, frozenset | Listed):
        return "_".join(map(_label, index.in_order() if isinstance(index, Listed) else ordered(index))) or "empty"
    return str(index)


def _shown(index: Value) -> str:
    return "{" + ", ".join(map(_shown, ordered(index))) + "}" if isinstance(index, frozenset) else str(index)


def given(name: str, value: object) -> Value:
    """A user's value. Numbers are read exactly, a list counts from 1, and a tuple that is a key stands for a set."""
    if hasattr(value, "tolist") and not isinstance(value, sympy.MatrixBase):
        value = value.tolist()
    if isinstance(value, sympy.MatrixBase):
        return sympy.ImmutableMatrix(value)
    if isinstance(value, sympy.Basic):
        return value
    if isinstance(value, set | frozenset | range):
        return frozenset(_key(name, element) for element in value)
    if isinstance(value, Mapping):
        return Listed(name, frozenset((_key(name, key), given(name, member)) for key, member in value.items()))
    if isinstance(value, list | tuple):
        return listed(name, (given(name, member) for member in value))
    if isinstance(value, Real | Decimal | str):
        try:
            number = Fraction(value if isinstance(value, Rational) else str(value))
        except (ValueError, ZeroDivisionError):
            pass
        else:
            return sympy.Rational(number.numerator, number.denominator)
    raise BadInput(f"{name} must be a number, a list, a set, a dict or a SymPy object, not {value!r}")


def _key(name: str, key: object) -> Value:
    return given(name, frozenset(key) if isinstance(key, tuple) else key)


def symbols_in(value: Value) -> set[str]:
    if isinstance(value, Listed):
        return {name for _, member in value.members for name in symbols_in(member)}
    return {str(symbol) for symbol in getattr(value, "free_symbols", ())}
