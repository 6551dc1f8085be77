"""The functions of the notation, as SymPy has them."""

from collections.abc import Callable

import sympy

from derive import functions
from derive.export.values import Value
from derive.kernel.definitions import Definition
from derive.vocabulary import FUNCTIONS

# By operation or definition. A definition that is not here is written out.
IN_SYMPY: dict[str | Definition, Callable[..., Value]] = {
    meaning: getattr(sympy, record.sympy) for meaning, record in FUNCTIONS.items() if record.sympy
} | {
    "betainc": lambda a, b, x: sympy.betainc(a, b, 0, x),
    "hyp1f1": lambda a, c, x: sympy.hyper([a], [c], x),
    "hyp2f1": lambda a, b, c, x: sympy.hyper([a, b], [c], x),
    functions.betainc_regularized: lambda a, b, x: sympy.betainc_regularized(a, b, 0, x),
}
