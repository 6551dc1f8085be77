"""One call's arguments: read and checked, then evaluated in floats or in balls, over their broadcast shape."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
from flint import arb
from numpy.typing import ArrayLike

from bayesproof.errors import BadInput
from numeric.arrays import Reals
from numeric.inputs import Input, shown
from numeric.operations import BALLS, FLOAT_COLUMNS, to_balls

CHUNK = 1 << 15  # elements evaluated at a time, which bounds the memory that a batch needs
MAX_DIGITS = 100_000
FLOAT_DIGITS = 18

_PYTHON_TYPES: dict[type, type] = {np.float64: float, np.int64: int}  # which are much faster, one at a time


Values = dict[Input, Any]


class Arguments:
    """Values are fractions if `digits` or `exactly` asks, or if rounding would spoil them, and floats otherwise."""

    shape: tuple[int, ...] = ()
    batched: tuple[Input, ...] = ()

    def __init__(self, given: Values, digits: int | None, max_digits: int = MAX_DIGITS, exactly: bool = False) -> None:
        if digits is not None and (digits is True or not (isinstance(digits, Integral) and 1 <= digits <= max_digits)):
            raise BadInput(f"digits must be a whole number from 1 to {max_digits:,}, not {digits!r}")
        self.values, self.digits = given.copy(), digits and int(digits)
        self.is_exact = exactly or digits is not None
        for spec, value in given.items():
            if self.is_exact or not spec.is_plain(value):
                value = _PYTHON_TYPES[type(value)](value) if type(value) in _PYTHON_TYPES else value
                self.values[spec] = value if not self.is_exact and spec.is_plain(value) else self._read(spec, value)
        if self.is_exact and digits is None and not exactly:
            self.values = _exactly(self.values)

    def _read(self, spec: Input, value: Any) -> Any:
        if value is None and spec.optional:
            return None
        value = spec.read_exactly(value) if self.is_exact else spec.read(value)
        if not self.is_exact and np.asarray(value).dtype == object:
            rounded = np.asarray(value, float)[()]
            self.is_exact = bool(np.any((rounded != value) & (spec.delicate | (np.abs(rounded) < 1e-300))))
            value = value if self.is_exact else rounded
        if getattr(value, "ndim", 0) > spec.is_list:
            shape = value.shape[: value.ndim - spec.is_list]
            try:
                self.shape = np.broadcast_shapes(self.shape, shape)
            except ValueError:
                others = " and ".join(other.name for other in self.batched)
                raise BadInput(f"{spec.name} has shape {shape}, which does not fit {self.shape} of {others}") from None
            self.batched += (spec,)
        elif spec.is_list and not self.is_exact:
            value = value.astype(float)
        return value

    def length(self, *lists: Input) -> int:
        """The length that these lists share."""
        lengths = {spec.name: self.values[spec].shape[-1] for spec in lists}
        if len(set(lengths.values())) > 1:
            counts = ", ".join(f"{name} has {length}" for name, length in lengths.items())
            raise BadInput(f"these lists must be equally long: {counts}")
        return int(lengths[lists[0].name])

    def require(self, holds: Callable[..., ArrayLike], inputs: tuple[Input, ...], message: str) -> None:
        """Refuse the first element at which `holds`, called on these inputs, is false."""
        if not self.shape and holds(*map(self.values.get, inputs)):
            return
        varies = any(spec in self.batched for spec in inputs)
        for start, values in self._chunks() if varies else [(0, self.values)]:
            passed = holds(*map(values.get, inputs))
            if not np.all(passed):
                first = start + int(np.argmin(passed))
                values = self._element(first) if varies else values
                found = ", ".join(f"{spec.name} = {shown(values[spec])}" for spec in inputs)
                index = ", ".join(map(str, np.unravel_index(first, self.shape))) if varies else ""
                raise BadInput(f"{message}, but {found}" + (f" at element [{index}]" if varies else ""))

    def evaluate(self, estimate: Callable[..., Reals] | None, enclose: Callable[..., arb | Fraction]) -> Any:
        """The result: by `estimate` from floats, or by `enclose`, which makes a ball or a fraction from fractions.

        `estimate` gives NaN where it cannot vouch for its accuracy. It is then tried on long doubles, before `enclose`.
        """
        if self.is_exact or estimate is None:
            return self.map(partial(self._certify, enclose))
        if not self.shape:
            if not math.isfinite(value := estimate(*self.values.values())):
                value = estimate(*_widened(self.values))
            return (
                np.float64(value) if math.isfinite(value) else self._certify(enclose, *_exactly(self.values).values())
            )
        results = np.empty(math.prod(self.shape))
        for start, values in self._chunks():
            part = results[start : start + CHUNK]
            part[:] = estimate(*values.values())
            if (doubtful := start + np.flatnonzero(~np.isfinite(part))).size:
                results[doubtful] = estimate(*_widened(self._element(doubtful)))
            for index in doubtful[~np.isfinite(results[doubtful])]:
                results[index] = self._certify(enclose, *_exactly(self._element(index)).values())
        return results.reshape(self.shape)

    def evaluate_formula(self, formula: Callable[..., Any], rational: bool = False) -> Any:
        """Evaluate `formula(ops, *values)`. One that is `rational` runs on fractions, which never lose a digit."""

        def estimate(*values: Any) -> Any:
            vectors = (
                x if spec.is_list else np.expand_dims(x * 1.0, -1) for spec, x in zip(self.values, values, strict=True)
            )
            with np.errstate(all="raise"), suppress(FloatingPointError):
                return formula(FLOAT_COLUMNS, *vectors)[..., 0]
            return math.nan

        return self.evaluate(estimate, lambda *values: formula(BALLS, *(values if rational else map(to_balls, values))))

    def map(self, function: Callable[..., Any]) -> Any:
        """Call `function` on the exact values of each element."""
        if not self.shape:
            return function(*(self.values if self.is_exact else _exactly(self.values)).values())
        results = np.empty(math.prod(self.shape), float if self.digits is None else object)
        for index in range(results.size):
            results[index] = function(*_exactly(self._element(index)).values())
        return results.reshape(self.shape)

    def _certify(self, enclose: Callable[..., arb | Fraction], *values: Any) -> Any:
        from numeric.certified import certify  # mpmath is slow to import, and floats seldom need it

        number = certify(partial(enclose, *values), self.digits or FLOAT_DIGITS)
        return number if self.digits else np.float64(float(number))

    def _chunks(self) -> Iterator[tuple[int, Values]]:
        for start in range(0, math.prod(self.shape), CHUNK):
            values = self._element(slice(start, start + CHUNK))
            for spec in () if self.is_exact else self.batched:
                values[spec] = values[spec].astype(float, copy=False)
            yield start, values

    def _element(self, where: Any) -> Values:
        """The values at an index, a slice or an array of indices of the flattened broadcast shape."""
        values = self.values.copy()
        for spec in self.batched:
            array = values[spec]
            tail = array.shape[-1:] if spec.is_list else ()
            if array.shape == self.shape + tail and array.flags.c_contiguous:
                values[spec] = array.reshape(-1, *tail)[where]
            else:
                flat = np.arange(*where.indices(math.prod(self.shape))) if isinstance(where, slice) else where
                values[spec] = np.broadcast_to(array, self.shape + tail)[np.unravel_index(flat, self.shape)]
        return values


def _exactly(values: Values) -> Values:
    return {spec: None if x is None else spec.read_exactly(x) for spec, x in values.items()}


def _widened(values: Values) -> list[Any]:
    return [x if x is None or isinstance(x, str) else np.asarray(x, np.longdouble)[()] for x in values.values()]
