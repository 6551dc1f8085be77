"""A typed expression as an entry like the catalogue's. It is read and evaluated in a worker that can be stopped."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from bayesproof.arguments import texts
from bayesproof.errors import BadInput
from bayesproof.values import DEFAULT_SECONDS
from bayesproof.workers import checked_seconds
from numeric.catalogue import CATALOGUE, CatalogueEntry, find
from numeric.certified import Certified
from numeric.inputs import Input

_WORK = "bayesproof.values.typed_work"
_LARGEST = "1e10000"


class Evaluated(NamedTuple):
    number: Certified | None  # None if not even an estimate was found
    reason: str = ""  # why it is not certified

    @property
    def certified(self) -> bool:
        return self.number is not None and self.number.certified

    def strings(self) -> tuple[str, str] | tuple[None, None]:
        """The value and its radius, as decimals."""
        return (None, None) if self.number is None else self.number.decimal_strings()


@dataclass(frozen=True)
class TypedText:
    """All that fixes the meaning of an expression. It is parsed, and never run."""

    expression: str
    assumptions: tuple[str, ...] = ()
    definitions: str = ""  # in the format of a `.claims` file


@dataclass(frozen=True)
class TypedEntry(CatalogueEntry):
    text: TypedText

    @property
    def name(self) -> str:
        return self.text.expression

    @property
    def is_log(self) -> bool:
        return False

    @property
    def defaults(self) -> dict[str, Any]:
        return {}

    def parse(self, texts: Mapping[str, str]) -> dict[str, Any]:
        if texts and not self.inputs:
            raise BadInput(f"{self.name} has no variables, so it takes no value for {next(iter(texts))}")
        return super().parse(texts)

    @property
    def hard_cases(self) -> list[dict[str, str]]:
        """A constant has one case, and an expression with variables has none of its own."""
        self.parse({})
        return [{}]


def entry_of(
    name: str,
    assume: Iterable[str] | str = (),
    claims: str | PathLike[str] | None = None,
    timeout: float = DEFAULT_SECONDS,
) -> CatalogueEntry:
    """The catalogue's formula of this name, or else the expression that it is, with the definitions in `claims`."""
    [name], assumptions = texts("a formula", [name]), tuple(texts("an assumption", assume))
    if name in CATALOGUE and claims is None:
        if assumptions:
            raise BadInput(f"{name} takes no assumptions; they are for a typed expression")
        return find(name)
    if claims is not None:
        return typed_entry(TypedText(name, assumptions, _read(claims)), timeout, Path(claims).name)
    entry = typed_entry(TypedText(name, assumptions), timeout)
    return find(name) if [spec.name for spec in entry.inputs] == [name] else entry  # a lone word is a misspelt name


def typed_entry(text: TypedText, timeout: float, file: str = "") -> TypedEntry:
    from bayesproof.workers.limited import Stopped, within

    seconds = max(checked_seconds(timeout), DEFAULT_SECONDS)  # it includes the start of the worker
    try:
        [(text, variables)] = within(seconds, f"{_WORK}:read", text, file)
    except Stopped as cause:
        raise BadInput(f"the expression could not be read. {cause}") from None
    inputs = tuple(
        Input(name, meaning, low=f"-{_LARGEST}", high=_LARGEST, is_list=is_list) for name, meaning, is_list in variables
    )
    return TypedEntry(
        _TypedFunction(text, inputs, timeout), inputs, "A typed expression", text.expression, "none", text
    )


@dataclass(frozen=True)
class _TypedFunction:
    text: TypedText
    inputs: tuple[Input, ...]
    timeout: float

    def __call__(self, /, *, digits: int, **given: Any) -> Evaluated:
        from bayesproof.workers.limited import Stopped, within

        values = {spec.name: _argument(spec, given[spec.name]) for spec in self.inputs}
        try:
            [found] = within(self.timeout, f"{_WORK}:evaluate", self.text, values, digits)
        except Stopped as cause:
            return Evaluated(None, str(cause)[0].lower() + str(cause)[1:].removesuffix("."))
        return Evaluated(*found)


def _argument(spec: Input, given: str | list[str]) -> Any:
    """A fraction or a list of them; or text such as "pi/4", which the worker reads as a constant."""
    if spec.is_list:
        return list(spec.read_exactly(given))
    try:
        return spec.read_exactly(given)
    except BadInput:
        return given


def evaluated(entry: CatalogueEntry, case: dict[str, str], digits: int) -> Evaluated:
    """A formula of either kind, at inputs that are given as text."""
    found = entry.function(**entry.parse(case), digits=digits)
    if isinstance(found, Evaluated):
        return found
    return Evaluated(found, "" if found.certified else "too near 0, or a tie between two roundings")


def _read(path: str | PathLike[str]) -> str:
    try:
        with Path(path).open(encoding="utf-8-sig") as file:
            return file.read(2_000_000)  # past the limit of a claims file, which its reader states
    except (OSError, UnicodeError) as error:
        raise BadInput(f"cannot read {path}: {getattr(error, 'strerror', 'it is not UTF-8 text')}") from None
