"""Values as text, and back. Exact values are written exactly; a ball is marked with ≈."""

import ast
import re
from fractions import Fraction

from flint import arb, fmpq, fmpq_mat

from bayesproof.errors import BadInput
from proofs_check.evaluation import matrices
from proofs_check.evaluation.cells import Cell
from proofs_check.evaluation.scalars import EXACT, Constant, Exact, Unknown, tidy
from proofs_check.evaluation.sets import Interval, Point, element, in_order
from proofs_check.evaluation.truth import Truth
from proofs_check.evaluation.universe import Supplied, Value
from proofs_check.search.curves import PROFILES, Curve

_CURVE = "x ↦ "


def name(cell: Cell) -> str:
    return str(cell.variable.data.name) + "".join(f"[{write(index)}]" for index in cell.indices)


def write(x: Supplied) -> str:
    if isinstance(x, Truth | bool):
        return str(x.holds if isinstance(x, Truth) else x)
    if isinstance(x, EXACT):
        return re.sub(r"^(-?)1(/1)?(0{4,})$", lambda m: f"{m[1]}1e{'-' * bool(m[2])}{len(m[3])}", str(fmpq(x)))
    if isinstance(x, frozenset):
        return "{" + ", ".join(map(write, in_order(x))) + "}"
    if isinstance(x, Point):
        return (
            "("
            + "".join(f"({write(j)}, {write(x.coordinates[j])}), " for j in in_order(frozenset(x.coordinates)))
            + ")"
        )
    if isinstance(x, Interval):
        return f"Interval({', '.join('None' if end is None else write(end) for end in x)})"
    if isinstance(x, str):
        return x
    if isinstance(x, Curve):
        return _CURVE + x.profile
    if matrices.is_matrix(x):
        return "[" + ", ".join("[" + ", ".join(map(write, row)) + "]" for row in x.tolist()) + "]"
    return "≈" + brief(x, 12) if isinstance(x, arb) else repr(x)


def brief(x: Constant, digits: int = 6) -> str:
    """A number exactly if that is short, else to at most `digits` digits, all of which are right to one unit."""
    if isinstance(x, EXACT) and fmpq(x).height_bits() < 4 * digits:
        return write(x)
    if isinstance(x, arb) and x != 0 and x.rel_accuracy_bits() < 4:
        return f"between {x.lower().str(3, radius=False)} and {x.upper().str(3, radius=False)}"
    return "about 0" if arb(x).contains(0) else str(arb(x).str(digits, radius=False))


def read(text: str, shape: tuple[int, ...] = ()) -> Value:
    """What `write` wrote. The text is never run."""
    if text.removeprefix(_CURVE) in PROFILES and text.startswith(_CURVE):
        return Curve(text.removeprefix(_CURVE))
    try:
        node = ast.parse(text := text.strip(), mode="eval").body
        return _matrix(node, text, shape) if shape else _value(node, text)
    except (SyntaxError, ValueError, TypeError, ZeroDivisionError, RecursionError, MemoryError, Unknown):
        wanted = f"a {shape[0]} × {shape[1]} matrix of exact numbers" if shape else "an exact number or a set"
        raise BadInput(f"{text[:60]!r} is not {wanted}") from None


def _matrix(node: ast.expr, text: str, shape: tuple[int, ...]) -> fmpq_mat:
    return fmpq_mat(
        shape[0], shape[1], [_number(x, text) for row in _listed(node, shape[0]) for x in _listed(row, shape[1])]
    )


def _listed(node: ast.expr, length: int) -> list[ast.expr]:
    if not (isinstance(node, ast.List | ast.Tuple) and len(node.elts) == length):
        raise ValueError
    return node.elts


def _number(node: ast.expr, text: str) -> Exact:
    match node:
        case ast.Constant(int() | float()) if not re.search(
            r"[eE].?\d{5}", digits := ast.get_source_segment(text, node) or ""
        ):
            return tidy(fmpq(*Fraction(digits).as_integer_ratio()))
        case ast.UnaryOp(ast.USub(), operand):
            return -_number(operand, text)
        case ast.BinOp(top, ast.Div(), bottom):
            return tidy(fmpq(_number(top, text)) / _number(bottom, text))
    raise ValueError


def _value(node: ast.expr, text: str) -> Value:
    match node:
        case ast.Constant(bool(holds)):
            return Truth(holds)
        case ast.Dict(keys=[]):
            return frozenset()
        case ast.Set(members):
            return frozenset(element(_value(member, text)) for member in members)
        case ast.Tuple(pairs):
            listed = (_listed(pair, 2) for pair in pairs)
            return Point({element(_value(index, text)): _value(x, text) for index, x in listed})
        case ast.Call(ast.Name("Interval"), ends):
            return Interval(*(None if ast.unparse(end) == "None" else _number(end, text) for end in ends))
    return _number(node, text)
