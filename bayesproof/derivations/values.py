"""The Python calls behind `bayesproof derive closed-form` and `information`."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from bayesproof.arguments import texts
from bayesproof.derivations.priors import DEFAULT_SECONDS
from bayesproof.derivations.result import Derivation, DerivedFormula, gathered
from bayesproof.display import Table
from bayesproof.errors import BadInput


@dataclass(frozen=True, repr=False)
class ClosedForm(Derivation):
    """The value of an expression, as `result["value"]`. True if one was found."""

    goal = "value"

    def blocks(self) -> Iterator[str | Table]:
        yield from super().blocks()
        if self:
            yield textwrap.fill(f"The proof rests on: {', '.join(self['value'].rules) or 'nothing'}.", 120)


@dataclass(frozen=True, repr=False)
class Information(Derivation):
    """Fisher's information, as `result["I[mu, sigma]"]` or `result.matrix()`, and Jeffreys's `result["prior"]`."""

    parameters: Sequence[str] = ()

    def entry(self, a: str, b: str) -> DerivedFormula:
        return self[f"I[{b}, {a}]" if f"I[{b}, {a}]" in self.formulas else f"I[{a}, {b}]"]

    def matrix(self, **values: object) -> Any:
        """As a SymPy matrix, in the order of `parameters`, at any values given."""
        import sympy

        rows = [[self.entry(a, b).to_sympy() for b in self.parameters] for a in self.parameters]
        whole = sympy.Matrix(rows)
        if unknown := values.keys() - {*self.parameters, *(symbol.name for symbol in whole.free_symbols)}:
            raise BadInput(f"there is no variable {min(unknown)} in the matrix")
        return whole.subs({sympy.Symbol(name): sympy.sympify(value, strict=True) for name, value in values.items()})

    @property
    def orthogonal(self) -> list[tuple[str, str]]:
        """The pairs of parameters whose entry is proved to be 0."""
        pairs = [(a, b) for a, b in combinations(self.parameters, 2) if f"I[{a}, {b}]" in self.formulas]
        return [(a, b) for a, b in pairs if self.entry(a, b).text == "0"]

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"parameters": list(self.parameters), "orthogonal": list(map(list, self.orthogonal))}

    def blocks(self) -> Iterator[str | Table]:
        yield from super().blocks()
        if self and self.parameters[1:]:
            pairs = "; ".join(f"{a} and {b}" for a, b in self.orthogonal)
            yield (
                f"Orthogonal: {pairs}." if pairs else "No entry is found to be 0, so no pair is shown to be orthogonal."
            )


def closed_form(expression: str, assume: Iterable[str] | str = (), *, timeout: float = DEFAULT_SECONDS) -> ClosedForm:
    """The value of an integral, sum, limit, derivative or expectation, with any conditions that its proof needs.

    >>> found = closed_form("Integral(x*exp(-a*x), (x, 0, oo))")["value"]
    >>> found.text, found.conditions
    ('1/a²', ('a > 0',))
    """
    expression, *assumptions = texts("an expression or assumption", [expression], assume)
    return ClosedForm(**gathered(timeout, "proofs_check.priors.values:reports", expression, assumptions))


def information(
    density: str,
    support: str | None = None,
    *,
    parameters: Iterable[str] | str = (),
    assume: Iterable[str] | str = (),
    variable: str = "x",
    timeout: float = DEFAULT_SECONDS,
) -> Information:
    """The Fisher information of one observation, and Jeffreys's prior. Without a support, `density` names a law.

    >>> result = information("Normal(mu, v)")
    >>> result.matrix(), result.orthogonal
    (Matrix([
    [1/v,          0],
    [  0, 1/(2*v**2)]]), [('mu', 'v')])
    """
    texts("a model", [density, variable, *([] if support is None else [support])])
    lists = {"parameters": texts("a model", parameters), "assume": texts("a model", assume)}
    typed = {"density": density, "support": support, "observation": variable, **lists}
    return Information(**gathered(timeout, "proofs_check.priors.information:reports", typed))
