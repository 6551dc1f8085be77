"""A verdict on a typed statement, or on one of SymPy's."""

import sys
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
    witness: dict[str, Any] | None = None  # its "values" name a point at which the statement fails
    suspect: dict[str, Any] | None = None  # the same for a point at which it only seems to, with both estimates
    missing: str | None = None  # the fact that a proof still needs
    reached: str | None = None  # how far the prover got
    satisfiable: bool | None = None  # whether some values meet the assumptions; None if that is not known
    variables: Sequence[str] = ()  # those that range over the real numbers
    matrices: Sequence[str] = ()  # each with its size
    densities: Sequence[str] = ()  # of the named distributions, with their supports and parameters
    integers: Sequence[str] = ()  # what the limits of sums, and subscripts, imply
    sizes: Sequence[str] = ()  # what the sizes of matrices imply
    constraints: Sequence[str] = ()  # what the distributions demand of their parameters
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
        rows += [("matrices", ", ".join(self.matrices))] * bool(self.matrices)
        rows += [("density", density) for density in self.densities]
        rows += [("implied", f"{fact}, as a limit or a subscript") for fact in self.integers]
        rows += [("implied", f"{', '.join(self.sizes)}, as sizes of matrices")] * bool(self.sizes)
        rows += [("implied", f"{fact}, by a distribution") for fact in self.constraints]
        rows += [("assuming", assumption) for assumption in self.assumptions]
        rows += [("note", note) for note in self.notes]
        yield Table("", ("statement", self.statement), rows, text_columns=2)
        progress = {"reached": self.reached, "missing": self.missing} if self.verdict != "refuted" else {}
        yield "\n".join([f"{self.verdict}: {self.reason}", *(f"  {k}  {v}" for k, v in progress.items() if v)])


def check(identity: Any, assume: Any = (), *, timeout: float = DEFAULT_SECONDS) -> Checked:
    """Prove or refute an equation or inequality under some assumptions, in at most `timeout` seconds.

    The statement and each assumption is text, or a SymPy relation. What a SymPy symbol assumes is assumed too, and a
    SymPy expression is claimed to be 0.

    >>> check("sqrt(x^2) = x", assume="x >= 0").verdict
    'proved'
    >>> check("sqrt(x^2) = x").witness["values"]
    {'x': '-1'}
    """
    text, *assumptions = _as_texts(identity, assume)
    fields: dict[str, Any] = {"statement": text}
    try:
        for report in within(timeout, "proofs_check.typed:reports", text, assumptions):
            fields |= report
    except Stopped as cause:
        evidence = f" {fields['evidence']}" if "evidence" in fields else ""
        fields = {
            "verdict": "undecided",
            "reason": f"{cause}{evidence}",
            "missing": "a proof within the time limit",
        } | fields
    fields.pop("evidence", None)
    return Checked(**fields)


def _as_texts(identity: Any, assume: Any) -> list[str]:
    several = isinstance(assume, Iterable) and not isinstance(assume, str)
    given = [identity, *(assume if several else [assume])]
    sympy = sys.modules.get("sympy")  # it is slow to load, and nothing can be its own unless it is loaded
    if sympy is None or not any(isinstance(one, sympy.Basic | bool) for one in given):
        return texts("an identity or assumption", given)
    from derive.export import as_typed

    statement = sympy.Eq(identity, sympy.S.Zero, evaluate=False) if isinstance(identity, sympy.Expr) else identity
    text, assumptions = as_typed(statement, given[1:])
    return [text, *assumptions]
