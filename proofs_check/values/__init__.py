"""Reference values: a term at exact values of its variables, to any number of digits, with a proved error bound.

>>> from derive.parsing import parse_expression
>>> print(reference_value(parse_expression("Integral(x^a/(exp(x) - 1), (x, 0, oo))"), {"a": 1}, digits=30).number)
1.64493406684822643647241516665
"""

from proofs_check.values.enclosing import ReferenceValue, reference_value

__all__ = ["ReferenceValue", "reference_value"]
