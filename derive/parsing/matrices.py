"""Typed matrices: their declarations, and the functions that make or take one."""

import ast
from collections.abc import Callable, Sequence

from derive import functions
from derive import language as say
from derive.kernel.terms import Term
from derive.parsing import arithmetic
from derive.parsing.declarations import DeclaredMatrix
from derive.parsing.reader import Form, Reader, exactly, finite
from derive.parsing.syntax import Unreadable

MOST_LISTED = 12  # rows or columns of a matrix that is typed entry by entry


def declare_matrix(reader: Reader, node: ast.expr) -> bool:
    """Take note of `Matrix(X, n, p)`, `Matrix(X[j], n[j], p)` or `Vector(y, n)`, if that is what `node` is."""
    kind, arguments = reader.called(node)
    if kind not in ("Matrix", "Vector") or not arguments or isinstance(arguments[0], ast.List):
        return False
    with reader.at(node):
        named, *sizes = exactly(3 if kind == "Matrix" else 2, arguments, "Matrix(X, n, p) or Vector(y, n)")
        subscripts: list[ast.expr] = []
        if isinstance(named, ast.Subscript):
            subscripts = named.slice.elts if isinstance(named.slice, ast.Tuple) else [named.slice]
            named = named.value
        name, shape = reader.name(named, "be a matrix"), [*(_size(reader, size) for size in sizes), say.term(1)]
        indices = tuple(say.variable(reader.name(j, "index a family of matrices")) for j in subscripts)
        matrix = DeclaredMatrix(indices, shape[0], shape[1])
        if name in reader.declared.definitions:
            raise Unreadable(f"{name} has a definition, which gives its sizes")
        if reader.declared.matrices.setdefault(name, matrix) != matrix:
            raise Unreadable(f"{name} has been declared with other sizes")
        sized_by = {x.data.name for _, *known in reader.declared.matrices.values() for size in known for x in size.free}
        if both := sorted(sized_by & reader.declared.matrices.keys()):
            raise Unreadable(f"{both[0]} cannot be both a matrix and a size")
    return True


def _size(reader: Reader, node: ast.expr) -> Term:
    size = finite(reader.integer(node))
    if size.op == "num" and not 1 <= size.data <= 10**6:
        raise reader.syntax.error("a matrix has from 1 to 1,000,000 rows and columns", node)
    return size


def _of_a_matrix(name: str, operation: Callable[[Term], Term], *, square: bool = True) -> Form:
    def form(reader: Reader, arguments: Sequence[ast.expr]) -> Term:
        matrix = reader.matrix(exactly(1, arguments, f"{name}(A)")[0])
        if square and matrix.shape[0] is not matrix.shape[1]:
            raise Unreadable(f"{name} needs a square matrix, not {arithmetic.size_of(matrix)}")
        if matrix.op == "scale" and matrix.args[1] is say.Identity(1) and name != "rank":
            return matrix.args[0] ** -1 if name == "inv" else matrix.args[0]
        if name == "trace":
            return arithmetic.paired(matrix, say.Identity(matrix.shape[0]), reader.declared)
        return operation(matrix)

    return form


def _of_sizes(example: str, matrix: Callable[..., Term]) -> Form:
    count = example.count(",") + 1
    return lambda reader, arguments: matrix(*(_size(reader, size) for size in exactly(count, arguments, example)))


def _listed(reader: Reader, arguments: Sequence[ast.expr]) -> Term:
    if len(arguments) != 1 or not isinstance(arguments[0], ast.List) or not arguments[0].elts:
        raise Unreadable("write a matrix as Matrix([[a, b], [c, d]]), or declare one by the assumption Matrix(X, n, p)")
    rows = [row.elts if isinstance(row, ast.List) else [row] for row in arguments[0].elts]
    if any(len(row) != len(rows[0]) for row in rows) or not 0 < len(rows[0]) <= MOST_LISTED >= len(rows):
        raise Unreadable(f"the rows of a matrix must be equally long, and it has at most {MOST_LISTED} each way")
    entries = [[reader.number(entry) for entry in row] for row in rows]
    if any(entry.partial for row in entries for entry in row):
        raise Unreadable("an entry of a matrix cannot hold an integral, a limit or a derivative")
    return functions.listed_matrix(entries)


_BY_NAMES: dict[str, Form] = {
    "transpose Transpose": _of_a_matrix("transpose", lambda A: A.T, square=False),
    "inv Inverse": _of_a_matrix("inv", lambda A: A.inv),
    "det Determinant": _of_a_matrix("det", say.det),
    "trace Trace tr": _of_a_matrix("trace", say.trace),
    "rank": _of_a_matrix("rank", say.rank, square=False),
    "Identity eye": _of_sizes("Identity(n)", say.Identity),
    "ZeroMatrix Zero zeros": _of_sizes("ZeroMatrix(n, p)", say.Zero),
    "OneMatrix Ones ones": _of_sizes("OneMatrix(n, p)", functions.ones),
    "Matrix": _listed,
}
FORMS = {name: form for names, form in _BY_NAMES.items() for name in names.split()}
