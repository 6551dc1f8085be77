"""Derived formulas, each with its verdict."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from bayesproof.display import Displayed, Table
from bayesproof.workers.limited import Stopped, within

if TYPE_CHECKING:
    from derive.language import Term


@dataclass(frozen=True, repr=False)
class DerivedFormula(Displayed):
    """One result. It is `proved` by the kernel, or else `numeric`, and `reason` says how it was confirmed."""

    name: str
    title: str
    term: Term
    verdict: str
    reason: str
    shown: str | None = None  # the digits of an integral that has no closed form
    value: str | None = None  # more of them, with a radius, if it is a plain number
    radius: str | None = None
    conditions: Sequence[str] = ()  # what its proof needs, beyond the assumptions
    rules: Sequence[str] = ()  # that its proof rests on
    infinite: int = 0  # 1 for ∞ and −1 for −∞; the term is then the formula which says so
    noted: bool = False  # its reason must be read, though it is proved

    @property
    def text(self) -> str:
        return ("−∞", self.shown or str(self.term), "∞")[self.infinite + 1]

    def latex(self) -> str:
        from derive.printing import latex

        return (r"-\infty", latex(self.term), r"\infty")[self.infinite + 1]

    def to_sympy(self, **values: object) -> Any:
        """As a SymPy expression, at any values given. A normaliser without a closed form stays an `Integral`."""
        import sympy

        from derive.export import to_sympy

        return self.infinite * sympy.oo if self.infinite else to_sympy(self.term, **values)

    def to_dict(self) -> dict[str, Any]:
        written = {"text": self.text, "latex": self.latex(), "expression": str(self.to_sympy())}
        digits = {"value": self.value, "radius": self.radius} if self.value else {}
        proof = (
            {"conditions": list(self.conditions), "rules": list(self.rules)} if self.rules or self.conditions else {}
        )
        return {"title": self.title, **written, "verdict": self.verdict, "reason": self.reason, **digits, **proof}

    def blocks(self) -> Iterator[str]:
        yield f"{self.title} = {self.text}\n{self.verdict}: {self.reason}"


@dataclass(frozen=True, repr=False)
class Derivation(Displayed):
    """What was read, and the formulas by name, as in `result["prior"]`. True if the prior was derived."""

    model: Mapping[str, str]
    formulas: Mapping[str, DerivedFormula]
    obstacle: str | None = None  # why the derivation stops short of the prior
    goal: ClassVar[str] = "prior"

    def __bool__(self) -> bool:
        return self.goal in self.formulas

    def __getitem__(self, name: str) -> DerivedFormula:
        if name not in self.formulas:
            raise KeyError(
                f"{name} is not among the derived formulas: {', '.join(self.formulas)}. {self.obstacle or ''}"
            )
        return self.formulas[name]

    @property
    def verdict(self) -> str:
        """That of the prior, or `undecided`."""
        return self[self.goal].verdict if self else "undecided"

    def to_dict(self) -> dict[str, Any]:
        formulas = {name: formula.to_dict() for name, formula in self.formulas.items()}
        return {"verdict": self.verdict, "reason": self.obstacle, "model": dict(self.model), "formulas": formulas}

    def blocks(self) -> Iterator[str | Table]:
        if self.model:
            first, *rows = self.model.items()
            yield Table("", first, rows, text_columns=2)
        if formulas := self.formulas.values():
            rows_of = [(formula.verdict, formula.title, formula.text) for formula in formulas]
            yield Table("", ("verdict", "result", "formula"), rows_of, text_columns=3)
        if noted := [one for one in formulas if one.verdict != "proved" or one.conditions or one.noted]:
            yield "\n".join(f"{formula.title}: {formula.reason}" for formula in noted)
        if self.obstacle:
            yield f"undecided: {self.obstacle}"


def gathered(timeout: float, generator: str, *arguments: object) -> dict[str, Any]:
    """The fields of a derivation, from what a worker reports within the time limit."""
    fields: dict[str, Any] = {"model": {}, "formulas": {}}
    try:
        for kind, content in within(timeout, generator, *arguments):
            if kind == "formula":
                fields["formulas"][content["name"]] = DerivedFormula(**content)
            else:
                fields[kind] = content
    except Stopped as cause:
        fields["obstacle"] = None if "value" in fields["formulas"] else str(cause)
    return fields
