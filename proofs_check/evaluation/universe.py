"""Everything that a term can evaluate to."""

from collections.abc import Callable
from typing import TypeAlias

from proofs_check.evaluation.cells import Cell, Formula, Solution
from proofs_check.evaluation.limits import Approach
from proofs_check.evaluation.matrices import EntryFormula, Matrix
from proofs_check.evaluation.scalars import Number, Undefined
from proofs_check.evaluation.sets import Element, Region
from proofs_check.evaluation.truth import Truth

Family: TypeAlias = Callable[..., "Value"]
_Unshaped: TypeAlias = EntryFormula | Cell  # a matrix whose shape is not yet known
_Absent: TypeAlias = Undefined | str | None  # an undefined argument, `DIVERGES`, or a bound variable that is not read
Value: TypeAlias = Number | Element | Truth | Region | Approach | Family | Matrix | _Unshaped | _Absent
Supplied: TypeAlias = Value | Formula | Solution  # what a source gives for a cell
