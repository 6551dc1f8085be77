"""One formula at one point."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from os import PathLike
from typing import Any

from bayesproof.display import Displayed
from bayesproof.errors import BadInput
from bayesproof.values import DEFAULT_SECONDS
from bayesproof.values.cases import Case, as_text, is_sequence, whole_digits
from bayesproof.values.listing import scale_lines
from bayesproof.values.typed import Evaluated, entry_of, evaluated
from numeric.catalogue import CatalogueEntry
from numeric.certified import Certified


@dataclass(frozen=True, repr=False)
class FormulaValue(Displayed):
    """A `number`, or None if not even an estimate was found. If it is not `certified`, `reason` says why."""

    name: str
    inputs: Case
    digits: int
    natural_log: bool
    number: Certified | None
    reason: str

    @property
    def certified(self) -> bool:
        return Evaluated(self.number).certified

    def __float__(self) -> float:
        if self.number is None:
            raise BadInput(f"no value was found: {self.reason}")
        return float(self.number)

    def to_dict(self) -> dict[str, Any]:
        """The JSON of the command."""
        text, radius = Evaluated(self.number).strings()
        asked = {"name": self.name, "inputs": self.inputs, "digits": self.digits, "natural_log": self.natural_log}
        return asked | {"value": text, "radius": radius, "reason": self.reason or None, "certified": self.certified}

    def blocks(self) -> Iterator[str]:
        yield str(self)

    def __str__(self) -> str:
        if self.number is None:
            return f"no value was found: {self.reason}"
        text, radius = self.number.decimal_strings()
        verdict = "certified" if self.certified else f"not certified: {self.reason}"
        return "\n".join([text, f"± {radius}, {verdict}", *(scale_lines(self.name, text) if self.natural_log else ())])


def value(
    formula: str,
    /,
    *,
    digits: int = 20,
    assume: Iterable[str] | str = (),
    claims: str | PathLike[str] | None = None,
    timeout: float = DEFAULT_SECONDS,
    **inputs: Any,
) -> FormulaValue:
    """Evaluate a typed expression, or a formula of `numeric`, with certified digits.

    The expression is in the syntax of `check`, and may use the definitions of the `.claims` file `claims`. Each input
    is a number, text such as "1/3", or a list. A float means the decimal that it prints as. The work stops after
    `timeout` seconds.

    >>> print(value("Integral(x^a/(exp(x) - 1), (x, 0, oo))", a=1, digits=25).number)
    1.644934066848226436472415
    """
    case = {name: _written(given) for name, given in inputs.items() if given is not None}
    return value_at(entry_of(formula, assume, claims, timeout), case, digits)


def value_at(entry: CatalogueEntry, case: Case, digits: int) -> FormulaValue:
    return FormulaValue(entry.name, case, digits, entry.is_log, *evaluated(entry, case, whole_digits(digits)))


def _written(given: Any) -> str:
    return ",".join(map(_written, given)) if is_sequence(given) else as_text(given)
