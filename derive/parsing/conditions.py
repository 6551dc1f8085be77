"""Typed formulas that are true or false, and the functions that test one."""

import ast
from collections.abc import Callable, Sequence

from derive import functions
from derive import language as say
from derive.kernel.terms import Term, make, subterms
from derive.parsing import arithmetic
from derive.parsing.reader import Form, Reader, exactly, finite
from derive.parsing.syntax import Unreadable

_RELATIONS: dict[type, Callable[[Term, Term], Term]] = {
    ast.Eq: say.Eq,
    ast.NotEq: say.Ne,
    ast.Lt: Term.__lt__,
    ast.LtE: Term.__le__,
    ast.Gt: Term.__gt__,
    ast.GtE: Term.__ge__,
}
_NAMED_RELATIONS = {"Eq": ast.Eq, "Ne": ast.NotEq, "Lt": ast.Lt, "Le": ast.LtE, "Gt": ast.Gt, "Ge": ast.GtE}
_OF_A_NUMBER: dict[str, Callable[[Term], Term]] = {
    "Integer": say.Integer,
    "Natural": say.Natural,
    "Converges": say.Converges,
}


def _semidefinite(A: Term) -> Term:
    n = A.shape[0]
    form = say.ForAll(say.Vectors(n), lambda x: say.trace(say.Matrix(x, n, 1).T @ A @ say.Matrix(x, n, 1)) >= 0)
    return say.And(say.Eq(A.T, A), form)


_OF_A_SQUARE_MATRIX: dict[str, Callable[[Term], Term]] = {
    "Symmetric": lambda A: say.Eq(A.T, A),
    "Invertible": lambda A: say.Ne(say.det(A), 0),
    "Idempotent": lambda A: say.Eq(A @ A, A),
    "Orthogonal": lambda A: say.Eq(A.T @ A, say.Identity(A.shape[0])),
    "PositiveDefinite": say.PositiveDefinite,
    "PositiveSemidefinite": _semidefinite,
}


def condition(reader: Reader, node: ast.expr, *, claimed: bool = False) -> Term:
    """With `claimed`, the formula is to be shown for all values of its variables, so it may bring in a new one."""
    with reader.at(node) as inner:
        return arithmetic.refuse_placeholders(_condition(inner, node, claimed), reader.declared)


def links_of(formula: Term, node: ast.expr) -> tuple[Term, ...]:
    """The links of `formula`, if it was typed as a chain; else the formula itself."""
    return formula.args if isinstance(node, ast.Compare) and node.ops[1:] else (formula,)


def _condition(reader: Reader, node: ast.expr, claimed: bool) -> Term:
    match node:
        case ast.Compare(_, [ast.Is() | ast.IsNot(), *_]):
            raise Unreadable("X ~ Normal(0, 1) must be an assumption of its own, or follow a comma in E(...)")
        case ast.Compare(left, relations, others) if all(type(r) in _RELATIONS for r in relations):
            return _chain(reader, [left, *others], [type(r) for r in relations], claimed)
        case ast.BoolOp(ast.And(), parts):
            return say.And(*(condition(reader, part, claimed=claimed) for part in parts))
        case ast.BoolOp(ast.Or(), parts):
            return say.Or(*(condition(reader, part) for part in parts))
        case ast.BinOp(left, ast.BitAnd() | ast.BitOr() as sign, right):
            return (say.And if isinstance(sign, ast.BitAnd) else say.Or)(*(condition(reader, p) for p in (left, right)))
        case ast.UnaryOp(ast.Not() | ast.Invert(), part):
            return say.Not(condition(reader, part))
        case ast.Name() if reader.word(node) in ("True", "False"):
            return say.true if reader.word(node) == "True" else say.false
    match reader.called(node):
        case name, [left, right] if name in _NAMED_RELATIONS:
            return _chain(reader, [left, right], [_NAMED_RELATIONS[name]], claimed)
        case (
            ("And" | "Or" as name, [_, *_] as parts)
            | ("Not" as name, [_] as parts)
            | ("Implies" as name, [_, _] as parts)
        ):
            return make(name.lower(), *(condition(reader, part) for part in parts))
        case name, [part] if name in _OF_A_NUMBER:
            return _OF_A_NUMBER[name](reader.number(part))
        case name, [part] if name in _OF_A_SQUARE_MATRIX:
            matrix = reader.matrix(part)
            if matrix.shape[0] is not matrix.shape[1]:
                raise Unreadable(f"{name} needs a square matrix, not {arithmetic.size_of(matrix)}")
            return _OF_A_SQUARE_MATRIX[name](matrix)
        case "ForAll", [body, limits]:
            return _for_all(reader, body, limits)
        case "Matrix" | "Vector", [ast.Name() | ast.Subscript(), *_]:
            raise Unreadable("a matrix is declared by an assumption of its own: Matrix(X, n, p) or Vector(y, n)")
    reader.value(node)
    raise Unreadable("it states nothing; write an identity as LHS = RHS, and an assumption as a > 0 or Integer(n)")


def _for_all(reader: Reader, body: ast.expr, limits: ast.expr) -> Term:
    if not isinstance(limits, ast.Tuple) or len(limits.elts) != 3:
        raise Unreadable("limits are written as (j, 1, k)")
    name, (low, high) = reader.name(limits.elts[0], "be an index"), limits.elts[1:]
    first = finite(reader.integer(low))
    domain = say.From(first) if reader.infinity(high) > 0 else say.Range(first, finite(reader.integer(high)))
    index, inner = reader.binding(name, integrated=domain.op == "from" or reader.varies(domain))
    return make("forall", domain, reader.family(index, condition(inner.knowing(say.In(index, domain)), body)))


def _chain(reader: Reader, nodes: Sequence[ast.expr], relations: Sequence[type], claimed: bool) -> Term:
    sides = [reader.infinity(node) or reader.value(node) for node in nodes]
    links = [
        _link(reader, relation, a, b, claimed) for relation, a, b in zip(relations, sides, sides[1:], strict=False)
    ]
    return links[0] if len(links) == 1 else say.And(*links)


def _link(reader: Reader, relation: type, a: Term | int, b: Term | int, claimed: bool) -> Term:
    declared = reader.declared
    if isinstance(a, int) or isinstance(b, int):
        return _with_infinity(reader, relation, a, b)
    if all(map(arithmetic.is_number, (a, b))):
        return _RELATIONS[relation](arithmetic.as_number(a, declared), arithmetic.as_number(b, declared))
    if relation not in (ast.Eq, ast.NotEq):
        raise Unreadable("matrices have no order; write PositiveDefinite(A - B) or PositiveSemidefinite(A - B)")
    a, b = (say.Zero(*other.shape) if side is say.term(0) else side for side, other in ((a, b), (b, a)))
    if a.shape != b.shape:
        raise Unreadable(f"{arithmetic.size_of(a)} cannot equal {arithmetic.size_of(b)}")
    if claimed and relation is ast.Eq and any(arithmetic.has_placeholder(side, declared) for side in (a, b)):
        direction = _direction(reader, a.shape)
        return say.Eq(*(arithmetic.paired(side, direction, declared) for side in (a, b)))
    return _RELATIONS[relation](a, b)


def _direction(reader: Reader, shape: Sequence[Term]) -> Term:
    """An arbitrary matrix, by which both sides of an equation are multiplied."""
    declared = reader.declared
    H = declared.directions.setdefault(tuple(shape), declared.new_variable("H" + "H" * len(declared.directions)))
    if not any(G.shape == tuple(shape) for G in declared.hessians):
        direction = say.Matrix(H, *shape)
    else:
        direction = say.Matrix(H, shape[0], 1) @ say.Matrix(declared.new_variable(f"{H.data.name}_2"), shape[1], 1).T
    note = (
        f"The equation between matrices A = B is read as tr(A′ {direction}) = tr(B′ {direction}) for an arbitrary "
        f"{direction}. For a gradient, that is the derivative in the direction {direction}."
    )
    declared.notes[note] = None
    return direction


def _with_infinity(reader: Reader, relation: type, a: Term | int, b: Term | int) -> Term:
    t, infinity = (a, b) if isinstance(b, int) else (b, a)
    if isinstance(t, Term) and isinstance(infinity, int):
        smaller = a if relation is ast.Lt else b if relation is ast.Gt else None
        if smaller is not None and (smaller is t) == (infinity > 0):
            return say.Converges(arithmetic.as_number(t, reader.declared))
        if relation is ast.Eq and t.op == "limit":
            return (functions.tends_to_infinity if infinity > 0 else functions.tends_to_minus_infinity)(*t.args)
        if relation is ast.Eq and t.op == "integral":
            if any(part.op == "integral" for part in subterms(t.args[1])):  # if that diverges, it has no sign
                raise Unreadable("only a single integral can equal oo; for several, write not Converges(...)")
            negated = make("lambda", -t.args[1].args[0])
            return functions.infinite_integral(t.args[0], t.args[1] if infinity > 0 else negated)
    raise Unreadable(
        "oo can only equal a Limit, an Integral or an infinite Sum that stands alone, as in Limit(...) = oo"
    )


def _piecewise(reader: Reader, pieces: Sequence[ast.expr]) -> Term:
    cases = []
    for piece in pieces or [ast.Tuple([])]:
        if not isinstance(piece, ast.Tuple) or len(piece.elts) != 2:
            raise Unreadable("write it as Piecewise((x, x > 0), (0, True))")
        test = condition(reader, piece.elts[1])
        cases.append((test, reader.number(piece.elts[0])))
    result = functions.undefined
    for test, value in reversed(cases):
        result = value if test is say.true else say.Cases(test, value, result)
    return result


def _indicator(reader: Reader, arguments: Sequence[ast.expr]) -> Term:
    return say.Indicator(condition(reader, exactly(1, arguments, "Indicator(x > 0)")[0]))


FORMS: dict[str, Form] = {"Piecewise": _piecewise, "Indicator": _indicator}
