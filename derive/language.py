"""The language of statements: everything needed to write a formula.

>>> from derive.language import Range, Sum, families, variable
>>> (x,), k = families("x"), variable("k")
>>> Sum(Range(1, k), lambda i: x[i]) is Sum(Range(1, k), lambda j: x[j])
True
"""

from derive.functions import *
from derive.functions import Phi as Phi  # not in __all__, since derive.library.matrices has a Phi too
from derive.index_names import authored, naming
from derive.kernel import notation
from derive.kernel.definitions import Definition
from derive.kernel.notation import *
from derive.kernel.rules.blocks import Beside, BlockDiagonal, BlockRow, Blocks
from derive.kernel.terms import Like, Term, substitute, term

Derivative = naming(notation.Derivative)
Eventually = naming(notation.Eventually)
Exists = naming(notation.Exists)
ForAll = naming(notation.ForAll)
Integral = naming(notation.Integral)
Kronecker = naming(notation.Kronecker)
Limit = naming(notation.Limit)
Product = naming(notation.Product)
Space = naming(notation.Space)
Sum = naming(notation.Sum)
Where = naming(notation.Where)
define = authored(notation.define)
named = authored(notation.named)
recursive = authored(notation.recursive)

__all__ = [
    "Above",
    "Abs",
    "And",
    "Below",
    "Beside",
    "Beta",
    "Between",
    "BlockDiagonal",
    "BlockRow",
    "Blocks",
    "Cases",
    "Converges",
    "Definition",
    "Derivative",
    "Diagonal",
    "Eigenbasis",
    "Eigenspace",
    "Entries",
    "Eq",
    "EulerGamma",
    "Eventually",
    "Exists",
    "First",
    "ForAll",
    "From",
    "FromAbove",
    "FromBelow",
    "Gamma",
    "Identity",
    "Implies",
    "In",
    "Indexed",
    "Indicator",
    "Integer",
    "Integral",
    "Kronecker",
    "Lambda",
    "Like",
    "Limit",
    "Matrix",
    "Max",
    "Meet",
    "Min",
    "Minus",
    "Natural",
    "Ne",
    "NonemptySubsets",
    "Not",
    "Or",
    "Orderings",
    "Part",
    "PositiveDefinite",
    "Product",
    "Put",
    "Range",
    "Second",
    "Series",
    "Set",
    "Size",
    "Space",
    "Subset",
    "Subsets",
    "Sum",
    "Term",
    "Toward",
    "Union",
    "Vectors",
    "Where",
    "With",
    "Without",
    "Zero",
    "acos",
    "acosh",
    "asin",
    "asinh",
    "atan",
    "atanh",
    "besselk",
    "betainc",
    "betainc_regularized",
    "ceiling",
    "cos",
    "cosh",
    "cot",
    "define",
    "derivative_by",
    "det",
    "digamma",
    "downward",
    "empty",
    "erf",
    "erfc",
    "exp",
    "false",
    "families",
    "floor",
    "half",
    "hyp1f1",
    "hyp2f1",
    "log",
    "lowergamma",
    "multigamma",
    "named",
    "pi",
    "polygamma",
    "positives",
    "rank",
    "reals",
    "recursive",
    "rising",
    "sign",
    "sin",
    "sinh",
    "sqrt",
    "substitute",
    "tan",
    "tanh",
    "tends_to_infinity",
    "tends_to_minus_infinity",
    "term",
    "trace",
    "trigamma",
    "true",
    "uppergamma",
    "upward",
    "variable",
    "variables",
]
