"""The inputs of an evaluation."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from derive.kernel.terms import Term
from proofs_check.evaluation.sets import Element

if TYPE_CHECKING:
    from proofs_check.evaluation.universe import Value

Bound: TypeAlias = tuple["Value", ...]  # the values of the bound variables, from the innermost out


class Cell(NamedTuple):
    """What takes a value: a variable, or one member of a family. A matrix is asked for again, with its shape."""

    variable: Term
    indices: tuple[Element, ...] = ()
    shape: tuple[int, ...] = ()


class Formula(NamedTuple):
    """The value of a cell that is known only as a term in the other cells."""

    term: Term
    bound: Bound


class Solution(NamedTuple):
    """The value of a cell that is known only as the root of an equation, near a number."""

    equation: Term
    bound: Bound
    near: float


DIVERGES = "diverges"
"""The value of a partial variable of a rule that stands for something divergent."""
