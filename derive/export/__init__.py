"""Results as SymPy expressions, and SymPy expressions as terms. Nothing here decides a verdict."""

from derive.export.expansion import OPERATIONS
from derive.export.reading import from_sympy
from derive.export.relations import as_typed, identity_from_sympy
from derive.export.results import to_sympy

__all__ = ["OPERATIONS", "as_typed", "from_sympy", "identity_from_sympy", "to_sympy"]
