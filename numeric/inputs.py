"""The kinds and ranges of the functions' arguments, and their validation."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal, SupportsFloat

import numpy as np
from numpy.typing import ArrayLike

from bayesproof.errors import BadInput
from numeric.arrays import Array
from numeric.exact import SquareRoot, exact

Numbers = ArrayLike | SupportsFloat | Sequence["Numbers"]
"""What a user may give: a number of any type, text such as "2/9", or a list or an array of them."""

Kind = Literal["number", "integer", "scale", "choice"]


@dataclass(frozen=True, eq=False)
class Input:
    """An argument's name, kind and range. A `scale` is a number that may also be typed as `sqrt(2)/2`."""

    name: str
    meaning: str
    kind: Kind = "number"
    low: str = "-1e100"
    high: str = "1e100"
    is_list: bool = False  # the last axis runs over groups, blocks or strata
    open_ends: tuple[str, ...] = ()  # which of `low` and `high` are not allowed themselves
    choices: tuple[str, ...] = ()
    delicate: bool = False  # rounding it to float64 could spoil the result
    optional: bool = False  # it may be None, and a table does not write out its default
    may_be_empty: bool = False

    @property
    def domain(self) -> str:
        """The range in words, for one element."""
        if self.kind == "choice":
            return f"one of {', '.join(self.choices)}"
        noun = "a whole number" if self.kind == "integer" else "a number"
        left, right = "(" if self.low in self.open_ends else "[", ")" if self.high in self.open_ends else "]"
        return f"{noun} in {left}{self.low}, {self.high}{right}"

    def parse(self, text: str) -> str | list[str]:
        """The argument that a user means by `text`. Numbers stay text, which the functions read exactly."""
        return [item.strip() for item in text.split(",")] if self.is_list else text.strip()

    def is_plain(self, value: Any) -> bool:
        """Whether `value` is the common case that needs no reading: a choice, or a Python number inside the range."""
        types, low, high, whole = self._plain
        if type(value) in types:
            return value is None or (low < value < high and not (whole and value % 1))
        return type(value) is str and value in self.choices

    def read(self, value: Any) -> Any:
        """A float, an array of a numeric type, or what `read_exactly` gives; checked against the range."""
        if self.is_plain(value):
            return value
        if self.kind == "choice":
            if not (isinstance(value, str) and value in self.choices):
                raise self._refusal(repr(value), ())
            return value
        array = self._array(value)
        if array.dtype.kind not in "fiu":
            return self.read_exactly(value)
        if array.size and not (self._admits(array.min().item(), array.max().item()) and self._is_whole(array)):
            self._refuse_first_fault(array)
        return array if array.ndim else float(array)

    def read_exactly(self, value: Any) -> Any:
        """A fraction or an array of fractions, checked against the range. A `SquareRoot` stays as it is."""
        if self.kind == "choice":
            return self.read(value)
        if isinstance(value, str | float | int | Fraction) and not self.is_list:
            return self._read_element(value, ())
        given = self._array(value, object)
        array = np.empty(given.shape, object)
        for index in np.ndindex(given.shape):
            array[index] = self._read_element(given[index], index)
        return array[()]

    def _read_element(self, value: Any, index: tuple[int, ...]) -> Fraction | SquareRoot:
        if self.kind == "scale" and isinstance(value, str) and value.lstrip().startswith("sqrt"):
            value = SquareRoot(value)
        number = value if self.kind == "scale" and isinstance(value, SquareRoot) else exact(value, self._label(index))
        if not self._admits(number, number) or (self.kind == "integer" and number % 1):
            raise self._refusal(value, index)
        return number

    def _array(self, value: Any, dtype: type | None = None) -> Array:
        if hasattr(type(value), "filled"):  # a masked element is missing, like NaN
            value = value.astype(float).filled(np.nan)
        try:
            array = np.asarray(value, dtype)
        except ValueError:
            raise BadInput(f"{self.name} has rows of unequal length") from None
        if self.is_list and (array := np.atleast_1d(array)).shape[-1] == 0 and not self.may_be_empty:
            raise BadInput(f"{self.name} is empty")
        return array

    @cached_property
    def _bounds(self) -> tuple[Fraction, Fraction, float, float]:
        return exact(self.low), exact(self.high), float(self.low), float(self.high)

    @cached_property
    def _plain(self) -> tuple[set[type], float, float, bool]:
        types: set[type] = set() if self.is_list or self.kind == "choice" else {int, float, SquareRoot}
        return types | ({type(None)} if self.optional else set()), *self._bounds[2:], self.kind == "integer"

    def _admits(self, least: Any, greatest: Any) -> bool:
        low, high = self._bounds[:2] if isinstance(least, Fraction) else self._bounds[2:]
        if low < least and greatest < high:
            return True
        above = low < least or (self.low not in self.open_ends and least in (low, self._bounds[2]))
        return bool(above and (greatest < high or (self.high not in self.open_ends and greatest in self._bounds[1::2])))

    def _is_whole(self, array: Array) -> bool:
        if self.kind != "integer" or array.dtype.kind != "f":
            return True
        return all((np.rint(part) == part).all() for part in np.nditer(array, ["external_loop", "buffered"]))

    def _refuse_first_fault(self, array: Array) -> None:
        flat = array.reshape(-1)
        start, stop = 0, flat.size
        while stop - start > 1:
            half = flat[start : (middle := (start + stop) // 2)]
            fine = self._admits(half.min().item(), half.max().item()) and self._is_whole(half)
            start, stop = (middle, stop) if fine else (start, middle)
        raise self._refusal(flat[start], np.unravel_index(start, array.shape))

    def _label(self, index: tuple[Any, ...]) -> str:
        return f"{self.name}[{', '.join(map(str, index))}]" if index else self.name

    def _refusal(self, value: Any, index: tuple[Any, ...]) -> BadInput:
        return BadInput(f"{self._label(index)} must be {self.domain}, not {shown(value)}")


def shown(value: Any) -> str:
    """A value as a message quotes it."""
    if isinstance(value, np.ndarray) and value.ndim:
        text = ",".join(map(shown, value[:21]))
    elif isinstance(value, int | Fraction) and max(abs(value.numerator), value.denominator) > 10**1000:
        text = "a number of over 1,000 digits"
    else:
        text = str(value).removesuffix(".0")
    return text if len(text) <= 40 else text[:39] + "…"
