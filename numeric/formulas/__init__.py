"""Each formula once, as a pure function `f(ops, ...)` that runs on floats, balls, mpmath numbers and symbols.

A formula has no branch, loop or float literal. It combines vectors element by element, and reduces them only with
`ops.sum` and `ops.prod`. So passing symbols in gives the very expression that the numbers go through, at any size.
"""
