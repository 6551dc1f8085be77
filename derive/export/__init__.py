"""Results as SymPy expressions, and SymPy expressions as terms. Nothing here decides a verdict."""

from derive.export.reading import from_sympy
from derive.export.results import to_sympy

__all__ = ["from_sympy", "to_sympy"]
