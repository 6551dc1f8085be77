"""A verdict on a typed identity."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from bayesproof.arguments import texts
from bayesproof.display import Displayed, Table
from bayesproof.workers.limited import Stopped, within

DEFAULT_SECONDS = 20.0


@dataclass(frozen=True, repr=False)
class Checked(Displayed):
    """What was read, and the verdict on it: `proved`, `refuted`, `numeric` or `undecided`. True only if proved."""

    statement: str
    verdict: str
    reason: str
    witness: dict[str, Any] | None = None  # its "values" name a point at which the identity fails
    satisfiable: bool | None = None  # whether some values meet the assumptions; None if that is not known
    variables: Sequence[str] = ()  # those that range over the real numbers
    integers: Sequence[str] = ()  # what the limits of sums, and subscripts, imply
    assumptions: Sequence[str] = ()
    notes: Sequence[str] = ()
    rules: Sequence[str] = ()  # that the proof rests on
    latex: str = ""

    def __bool__(self) -> bool:
        return self.verdict == "proved"

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def blocks(self) -> Iterator[str | Table]:
        rows = [("real", ", ".join(self.variables))] * bool(self.variables)
        rows += [("implied", f"{fact}, as a limit or a subscript") for fact in self.integers]
        rows += [("assuming", assumption) for assumption in self.assumptions]
        rows += [("note", note) for note in self.notes]
        yield Table("", ("identity", self.statement), rows, text_columns=2)
        yield f"{self.verdict}: {self.reason}"


def check(identity: str, assume: Iterable[str] | str = (), *, timeout: float = DEFAULT_SECONDS) -> Checked:
    """Prove or refute `LHS = RHS` under some assumptions, in at most `timeout` seconds.

    >>> check("sqrt(x^2) = x", assume="x >= 0").verdict
    'proved'
    >>> check("sqrt(x^2) = x").witness["values"]
    {'x': '-1'}
    """
    identity, *assumptions = texts("an identity or assumption", [identity], assume)
    fields: dict[str, Any] = {"statement": identity}
    try:
        for report in within(timeout, "proofs_check.typed:reports", identity, assumptions):
            fields |= report
    except Stopped as cause:
        fields = {"verdict": "undecided", "reason": str(cause)} | fields
    return Checked(**fields)
