"""Inverses, traces and determinants too large to write out. They can be differentiated, and values complete them."""

import sympy

from derive.export.values import Value


class Inverse(sympy.Inverse):  # type: ignore[misc]
    def doit(self, **hints: object) -> Value:
        """Only once it holds no symbol: SymPy calls this even to print a product."""
        return self if self.free_symbols else self.arg.doit().inv()

    def _eval_transpose(self) -> Value:
        return Inverse(self.arg.T)


class Trace(sympy.Trace):  # type: ignore[misc]
    def __new__(cls, matrix: Value) -> Value:
        return sympy.Trace(matrix.doit()).doit() if _is_ready(matrix) else super().__new__(cls, matrix)

    def _eval_derivative(self, x: Value) -> Value:
        return Trace(_derivative(self.arg, x))


class Determinant(sympy.Determinant):  # type: ignore[misc]
    def __new__(cls, matrix: Value) -> Value:
        ready = not matrix.free_symbols and _is_ready(matrix)
        return sympy.Determinant(matrix.doit()).doit() if ready else super().__new__(cls, matrix)

    def _eval_derivative(self, x: Value) -> Value:
        """Jacobi's formula, which holds where the matrix is invertible."""
        return self * Trace(sympy.MatMul(Inverse(self.arg), _derivative(self.arg, x)))


def _is_ready(matrix: Value) -> bool:
    """Its sizes are fixed, and it inverts numbers only."""
    parts = matrix.atoms(sympy.MatrixSymbol, sympy.Identity, sympy.Inverse)
    return all(isinstance(part, sympy.Inverse) and not part.free_symbols for part in parts)


def _derivative(matrix: Value, x: Value) -> Value:
    if not matrix.has(x):
        return sympy.ZeroMatrix(*matrix.shape)
    if isinstance(matrix, sympy.MatAdd):
        return sympy.MatAdd(*(_derivative(part, x) for part in matrix.args if part.has(x)))
    if isinstance(matrix, sympy.MatMul):
        parts = matrix.args
        changed = {i: _derivative(p, x) if p.is_Matrix else p.diff(x) for i, p in enumerate(parts) if p.has(x)}
        return sympy.MatAdd(*(sympy.MatMul(*parts[:i], part, *parts[i + 1 :]) for i, part in changed.items()))
    if isinstance(matrix, sympy.Inverse):
        return sympy.MatMul(-1, matrix, _derivative(matrix.arg, x), matrix)
    if isinstance(matrix, sympy.Transpose):
        return sympy.Transpose(_derivative(matrix.arg, x))
    if isinstance(matrix, sympy.BlockMatrix):
        return sympy.BlockMatrix([[_derivative(block, x) for block in row] for row in matrix.blocks.tolist()])
    return matrix.diff(x)
