"""Typed formulas, read as terms. Text is never run, and whatever cannot be read raises `BadInput` that says why.

>>> parse_expression("exp(-lambda*x^2) / 0.25")
exp(−λ x²)/(1/4)
>>> identity = parse_identity("Sum(n[j]/n[j], (j, 1, k)) = k", ["n[j] > 4", "k >= 1"])
>>> identity.hypotheses
(k ∈ ℤ, nⱼ > 4 for all j ∈ {1, …, k}, k ≥ 1)
"""

from derive.parsing.formulas import parse_condition, parse_expression, parse_interval
from derive.parsing.hypotheses import TypedIdentity
from derive.parsing.identities import parse_assumptions, parse_identity, parse_quantity
from derive.parsing.syntax import ParseError

__all__ = [
    "ParseError",
    "TypedIdentity",
    "parse_assumptions",
    "parse_condition",
    "parse_expression",
    "parse_identity",
    "parse_interval",
    "parse_quantity",
]
