"""Values as text, and back. Exact values are written exactly; a ball is marked with ≈."""

import ast
import re
from fractions import Fraction

from flint import arb, fmpq, fmpq_mat

from bayesproof.errors import BadInput
from proofs_check.evaluation import matrices
from proofs_check.evaluation.cells import Cell
from proofs_check.evaluation.limits import Approach
from proofs_check.evaluation.scalars import EXACT, Value, tidy
from proofs_check.evaluation.sets import Integers, Interval, Point, in_order
from proofs_check.evaluation.truth import Truth
from proofs_check.search.curves import PROFILES, Curve

_CURVE = "x ↦ "


def name(cell: Cell) -> str:
    return str(cell.variable.data.name) + "".join(f"[{write(index)}]" for index in cell.indices)


def write(x: Value) -> str:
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
    if isinstance(x, Approach | Integers):
        return repr(x)
    if isinstance(x, str):
        return x
    if isinstance(x, Curve):
        return _CURVE + x.profile
    if matrices.is_matrix(x):
        return "[" + ", ".join("[" + ", ".join(map(write, row)) + "]" for row in x.tolist()) + "]"
    return "≈" + brief(x, 12)


def brief(x: Value, digits: int = 6) -> str:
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
        value = _value(ast.parse(text.strip(), mode="eval").body, text.strip())
        if shape:
            if [len(row) for row in value] != [shape[1]] * shape[0]:
                raise ValueError
            return fmpq_mat(shape[0], shape[1], [x for row in value for x in row])
    except (SyntaxError, ValueError, TypeError, ZeroDivisionError, RecursionError, MemoryError):
        wanted = f"a {shape[0]} × {shape[1]} matrix of exact numbers" if shape else "an exact number or a set"
        raise BadInput(f"{text[:60]!r} is not {wanted}") from None
    return value


def _value(node: ast.expr, text: str) -> Value:
    match node:
        case ast.Constant(bool(holds)):
            return Truth(holds)
        case ast.Constant(None):
            return None
        case ast.Constant(int() | float()) if not re.search(
            r"[eE].?\d{5}", digits := ast.get_source_segment(text, node) or ""
        ):
            return tidy(fmpq(*Fraction(digits).as_integer_ratio()))
        case ast.UnaryOp(ast.USub(), operand):
            return -_value(operand, text)
        case ast.BinOp(top, ast.Div(), bottom):
            return tidy(fmpq(_value(top, text)) / _value(bottom, text))
        case ast.Dict(keys=[]):
            return frozenset()
        case ast.Set(members):
            return frozenset(_value(member, text) for member in members)
        case ast.List(entries):
            return [_value(entry, text) for entry in entries]
        case ast.Tuple(pairs) if all(isinstance(pair, ast.Tuple) for pair in pairs):
            return Point(dict([_value(x, text) for x in pair.elts] for pair in pairs))  # type: ignore[attr-defined,misc]
        case ast.Call(ast.Name("Interval"), ends):
            return Interval(*(_value(end, text) for end in ends))
    raise ValueError
