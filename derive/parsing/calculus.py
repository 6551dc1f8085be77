"""Typed sums, products, integrals, limits and derivatives."""

import ast
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from derive import functions, vocabulary
from derive import language as say
from derive.kernel.terms import Term, fresh, make, substitute, subterms
from derive.parsing import arithmetic, joint
from derive.parsing.declarations import Enclosure
from derive.parsing.reader import Form, Reader, exactly, finite, unrounded
from derive.parsing.syntax import Unreadable

HIGHEST_ORDER = 12  # of a derivative
_SIDES = {"+": say.FromAbove, "-": say.FromBelow, "+-": say.Toward, "-+": say.Toward}

Body = Callable[[Reader], Term]


def _over_limits(single: Callable[[Reader, ast.expr, Body], Term]) -> Form:
    def nested(reader: Reader, limits: Sequence[ast.expr], read: Body, unsigned: Sequence[str] = ()) -> Term:
        """An integral whose sign may turn with a variable named in `unsigned` is taken in absolute value."""
        if not limits:
            return read(reader)
        with reader.at(limits[-1]) as inner:  # of several limits, the first is the innermost
            t = single(inner, limits[-1], lambda r: nested(r, limits[:-1], read, unsigned))
        ends = t.args[:2] if t.op == "call" and t.data is functions.oriented_integral else ()
        around = [reader.indices[name] for name in unsigned if name in reader.indices]
        return say.Abs(t) if any(not end.free.isdisjoint(x.free) for end in ends for x in around) else t

    def form(reader: Reader, arguments: Sequence[ast.expr]) -> Term:
        if len(arguments) < 2:
            raise Unreadable("it needs its limits, as in Sum(x[j], (j, 1, k)) or Integral(f, (x, 0, oo))")
        body, *limits = arguments
        innermost: list[tuple[Reader, Term]] = []

        def read(inner: Reader) -> Term:
            innermost.append((inner, inner.value(body)))
            return innermost[0][1]

        value = nested(reader, limits, read)
        (inner, integrand), names = innermost[0], [reader.word(_named(node)) for node in limits]
        if not limits[1:] or single is _product or (single is _sum and _are_finite(reader, limits[1:])):
            return value

        def indices(r: Reader) -> list[Term]:
            return [x.args[0] if (x := r.indices[name]).shape else x for name in names]

        def again(t: Term, unsigned: Sequence[str] = ()) -> Term:
            def moved(r: Reader) -> Term:
                return substitute(t, dict(zip(indices(inner), indices(r), strict=True)))

            return nested(reader, limits, moved, unsigned)

        def jointly(t: Term) -> Term:
            variables, whole, middle = indices(inner), reader.declared.expanded(t), names[1:-1]
            may_turn = bool(middle) and again(t, middle) is not again(t)  # reversed limits cancel, as signs do
            has_one_sign = not may_turn and joint.cannot_cancel(inner, whole, variables[:-1])
            if has_one_sign or _is_bounded(inner, whole, variables, limits):
                return again(t)
            parts = [again(joint.magnitude(inner, make("mul", *fs)), middle) for fs in joint.summands(whole, variables)]
            return joint.joint(reader, again(t), again(joint.magnitude(inner, t), middle), make("add", *parts))

        return arithmetic.entrywise(jointly, integrand, reader.declared)

    return form


def _named(limits: ast.expr) -> ast.expr:
    return limits.elts[0] if isinstance(limits, ast.Tuple) and limits.elts else limits


def _ends(limits: Sequence[ast.expr]) -> list[ast.expr]:
    return [end for node in limits if isinstance(node, ast.Tuple) for end in node.elts[1:]]


def _are_finite(reader: Reader, limits: Sequence[ast.expr]) -> bool:
    return len(ends := _ends(limits)) == 2 * len(limits) and not any(map(reader.infinity, ends))


def _is_bounded(reader: Reader, integrand: Term, variables: Sequence[Term], limits: Sequence[ast.expr]) -> bool:
    """Whether it is plain that the region and the integrand both are."""
    return _are_finite(reader, limits) and all(
        joint.grows_polynomially(t, variables) for t in (integrand, *map(reader.number, _ends(limits)))
    )


def _limits(reader: Reader, limits: ast.expr) -> tuple[str, ast.expr, ast.expr]:
    if not isinstance(limits, ast.Tuple) or len(limits.elts) != 3:
        raise Unreadable("limits are written as (j, 1, k) or (x, 0, oo)")
    return reader.name(limits.elts[0], "be summed or integrated over"), limits.elts[1], limits.elts[2]


def _integers(reader: Reader, low: ast.expr, high: ast.expr) -> tuple[Term | None, Term | None]:
    """The first and last index, with None for no end."""
    if reader.infinity(low) > 0 or reader.infinity(high) < 0:
        raise Unreadable("a sum or product cannot start at oo, or end at -oo")
    first, last = (None if reader.infinity(end) else finite(reader.integer(end)) for end in (low, high))
    return first, last


def _running(reader: Reader, name: str, *ends: Term | None) -> tuple[Term, Reader]:
    return reader.binding(name, integrated=any(end is None or reader.varies(end) for end in ends))


def _within(index: Term, first: Term | None, last: Term | None) -> list[Term]:
    if first is not None and last is not None:
        return [say.In(index, say.Range(first, last))]
    return [
        say.Integer(index),
        *([] if first is None else [index >= first]),
        *([] if last is None else [index <= last]),
    ]


def _sum(reader: Reader, limits: ast.expr, read: Body) -> Term:
    name, low, high = _limits(reader, limits)
    first, last = _integers(reader, low, high)
    index, inner = _running(reader, name, first, last)
    summand = read(inner.knowing(*_within(index, first, last)))

    def series(start: Term, body: Term, direction: int = 1) -> Term:
        return make(
            "integral",
            say.From(start),
            reader.family(index, substitute(body, {index: -index}) if direction < 0 else body),
        )

    def total(body: Term) -> Term:
        if first is None:
            downward = series(say.term(1) if last is None else -last, body, -1)
            return downward if last is not None else series(say.term(0), body) + downward
        if last is None:
            return series(first, body)
        return make("msum" if body.shape else "sum", say.Range(first, last), reader.family(index, body))

    if (
        first is None
        or last is None
        or arithmetic.is_number(summand)
        or arithmetic.has_placeholder(summand, reader.declared)
    ):
        return arithmetic.entrywise(total, summand, reader.declared)
    return total(summand)


def _product(reader: Reader, limits: ast.expr, read: Body) -> Term:
    name, low, high = _limits(reader, limits)
    first, last = _integers(reader, low, high)
    index, inner = _running(reader, name, first, last)
    if first is None:
        raise Unreadable("a product cannot start at -oo")
    factor = reader.family(
        index, arithmetic.as_number(read(inner.knowing(*_within(index, first, last))), reader.declared)
    )
    if last is None:
        return say.Limit(say.upward, lambda n: make("prod", say.Range(first, functions.floor(n)), factor))
    return make("prod", say.Range(first, last), factor)


def interval(reader: Reader, low: ast.expr, high: ast.expr) -> tuple[Term, int]:
    """The interval between two limits, and 1 if they are in order, −1 if they are reversed, or 0 if that is unknown."""
    below, above = reader.infinity(low), reader.infinity(high)
    if below == above != 0:
        raise Unreadable("both limits of an integral are the same infinity")
    ends = [finite(reader.number(end)) for end, infinite in ((low, below), (high, above)) if not infinite]
    if below or above:
        return make(
            {0: "line", 1: "above" if below + above > 0 else "below"}[len(ends)], *ends
        ), 1 if below < above else -1
    if reader.holds(ends[0] <= ends[1]):
        return say.Between(*ends), 1
    return (say.Between(*ends[::-1]), -1) if reader.holds(ends[1] <= ends[0]) else (say.Between(*ends), 0)


def _integral(reader: Reader, limits: ast.expr, read: Body) -> Term:
    named = _named(limits)
    if reader.word(named) in reader.declared.matrices:
        return _over_vectors(reader, reader.word(named), limits, read)
    name, low, high = _limits(reader, limits)
    (region, order), (index, inner) = (
        interval(reader, low, high),
        reader.binding(name, continuous=True, integrated=True),
    )
    bounded = order and not any(end.partial for end in region.args)

    def integral(integrand: Term) -> Term:
        family = reader.family(index, integrand)
        if not order and reader.signed_integrals:
            return functions.oriented_integral(*region.args, family)
        return -make("integral", region, family) if order < 0 else make("integral", region, family)

    return arithmetic.entrywise(
        integral, read(inner.knowing(say.In(index, region)) if bounded else inner), reader.declared
    )


def _over_vectors(reader: Reader, name: str, limits: ast.expr, read: Body) -> Term:
    subscripts, rows, columns = reader.declared.matrices[name]
    ends = limits.elts[1:] if isinstance(limits, ast.Tuple) else []
    if subscripts or columns is not say.term(1) or [reader.infinity(end) for end in ends] not in ([], [-1, 1]):
        raise Unreadable(
            f"{name} is a matrix; only a column can be integrated over, as in Integral(f, ({name}, -oo, oo))"
        )
    rows = reader.size_of(name, rows)
    index, inner = reader.binding(name, continuous=True, integrated=True)
    inner = replace(inner, indices={**inner.indices, name: say.Matrix(index, rows, 1)})
    return arithmetic.entrywise(
        lambda body: make("integral", say.Vectors(rows), reader.family(index, body)), read(inner), reader.declared
    )


def _limit(reader: Reader, arguments: Sequence[ast.expr]) -> Term:
    if len(arguments) not in (3, 4):
        raise Unreadable("write a limit as Limit(f, x, oo), or from one side as Limit(f, x, 0, '+')")
    body, named, point, *side = arguments
    if side and isinstance(side[0], ast.Compare) and reader.word(side[0].left) == "dir":
        side = side[0].comparators
    name, sign = reader.name(named, "tend to a limit"), reader.word(side[0]).strip("'\"") if side else "+-"
    if sign not in _SIDES or name in reader.declared.matrices:
        raise Unreadable("a limit is taken in a number, and its side is '+', '-' or '+-'")
    index, inner = reader.binding(name, "limit", continuous=not reader.infinity(point))
    if infinity := reader.infinity(point):
        approach, near = (say.upward, [index > 1]) if infinity > 0 else (say.downward, [index < -1])
    else:
        if (a := finite(reader.number(point))).partial:
            raise Unreadable("the point of a limit cannot hold an integral, a limit or a derivative")
        approach, near = _SIDES[sign](a), {"+": [index > a], "-": [index < a]}.get(sign, [])
    value = inner.knowing(*near).value(body)

    def limit(t: Term) -> Term:
        whole = reader.declared.expanded(t)
        if index in _counting(whole) or (infinity and index in _alternating(whole)):
            if not infinity:
                raise Unreadable(f"{name} is a subscript or a limit of a sum, so it can only tend to infinity")
            t = substitute(t, {index: functions.floor(index)})
            reader.declared.notes[f"{name} counts terms or factors, so it runs through the integers."] = None
        laws = filter(None, map(reader.declared.law_of, subterms(whole)))
        if any(index in constraint.free for law in laws for constraint in law.constraints):
            reader.declared.notes[f"A density is taken as a formula, even where {name} leaves its range."] = None
        return make("limit", approach, reader.family(index, t))

    return arithmetic.entrywise(limit, value, reader.declared)


def _counting(t: Term) -> set[Term]:
    """The variables that stand, unrounded, in a subscript, a size or a limit of a sum."""
    integers = [
        number
        for part in subterms(t)
        for number in (
            part.args if part.op in ("range", "from") else part.args[1:] if part.op == "apply" else part.shape
        )
    ]
    return {x for number in integers for x in unrounded(number)}


def _alternating(t: Term) -> set[Term]:
    """The variables in the exponents of negative numbers, as the n of (−1)^n."""
    powers = [part.args for part in subterms(t) if part.op == "pow"]
    return {x for base, exponent in powers if base.op == "num" and base.data < 0 for x in unrounded(exponent)}


def _derivative(reader: Reader, arguments: Sequence[ast.expr]) -> Term:
    if len(arguments) < 2:
        raise Unreadable("write a derivative as Derivative(f, x), Derivative(f, x, 2) or Derivative(f, x, y)")
    body, *by = arguments
    points = _points(reader, by)
    while (inside := reader.called(body))[0] in ("Derivative", "diff") and len(inside[1]) > 1:
        body, points = inside[1][0], _points(reader, inside[1][1:]) + points
    if not 0 < len(points) <= HIGHEST_ORDER:
        raise Unreadable(f"the order of a derivative is from 1 to {HIGHEST_ORDER}")
    moving = {functions.family_and_subscripts(x.args[0] if x.shape else x)[0] for x in points}
    nearby = tuple(fact for fact in reader.given if moving.isdisjoint(fact.free) or _is_open(fact, moving))
    value, declared = replace(reader, given=nearby).value(body), reader.declared
    if fixed := sorted(x.data.name for x in moving & _counting(declared.expanded(value))):
        raise Unreadable(f"{fixed[0]} is a subscript or a limit of a sum, so there is no derivative by it")
    if fixed := sorted(x.data.name for t in (value, *points) for size in t.shape for x in moving & size.free):
        raise Unreadable(f"{fixed[0]} is in the size of a matrix, so there is no derivative by it")
    matrices = [x for x in points if x.shape]
    declared.enclosed.update(Enclosure(x.data.name, "derivative", y) for x in moving for y in value.free - {x})

    def derivative(t: Term, directions: Sequence[Term] = ()) -> Term:
        unused = iter(directions)
        for x in points:
            t = _directional(reader, t, x, next(unused)) if x.shape else functions.derivative_by(t, x)
            if x.op == "var":
                declared.names.add(t.args[1], x.data.name)
        return t

    if not matrices:
        return arithmetic.entrywise(derivative, value, declared)
    if not arithmetic.is_number(value):
        raise Unreadable("a gradient is taken of a number; for a vector f, take that of a.T*f with a new vector a")
    gradient = partial(derivative, arithmetic.as_number(value, declared))
    if not matrices[1:]:
        return arithmetic.placeholder(matrices[0].shape, lambda direction: gradient([direction]), declared)
    if matrices[2:] or any(x.shape[1] is not say.term(1) for x in matrices):
        raise Unreadable("of the higher derivatives by matrices, only the second by columns can be written")

    def hessian(direction: Term) -> Term:
        if (
            direction.op != "mmul"
            or direction.args[1].op != "transpose"
            or direction.args[0].shape != matrices[0].shape
        ):
            raise Unreadable("a matrix of second derivatives can only be added to others, or multiplied by a number")
        return gradient([direction.args[0], direction.args[1].args[0]])

    placeholder = arithmetic.placeholder([x.shape[0] for x in matrices], hessian, declared)
    declared.hessians.add(placeholder)
    return placeholder


def _points(reader: Reader, nodes: Sequence[ast.expr]) -> list[Term]:
    """The variables of `x, 2, y`, each as often as the derivative is taken by it."""
    for pair in (node for node in nodes if isinstance(node, ast.Tuple)):
        if len(pair.elts) != 2 or reader.value(pair.elts[1]).op != "num":
            cause = f"in (x, n), n is the order of the derivative, and must be a number from 1 to {HIGHEST_ORDER}"
            raise reader.syntax.error(cause, pair)
    points: list[Term] = []
    counted = True
    for node in (part for whole in nodes for part in (whole.elts if isinstance(whole, ast.Tuple) else [whole])):
        t = reader.value(node)
        if t.op == "num" and not counted and t.data.denominator == 1 and 1 <= t.data <= HIGHEST_ORDER:
            points += points[-1:] * (int(t.data) - 1)
        elif t.op in ("var", "apply") or (t.op == "matrix" and t.args[0].op == "var"):
            points.append(arithmetic.refuse_placeholders(t, reader.declared))
        else:
            cause = f"a derivative is taken by a variable, and its order is a number from 1 to {HIGHEST_ORDER}"
            raise reader.syntax.error(cause, node)
        counted = t.op == "num"
    return points


def _is_open(fact: Term, moving: set[Term]) -> bool:
    """Whether it surely holds around any point at which it holds, as some variables move."""
    if fact.op == "forall":
        domain, family = fact.args
        return domain.op == "range" and moving.isdisjoint(domain.free) and _is_open(family.args[0], moving)
    strict = fact.op == "lt" or (fact.op == "member" and fact.args[1].op in ("above", "below", "between"))
    plain = ("add", "mul", "num", "var", "bound", "apply", "above", "below", "between")
    return strict and all(part.op in plain for side in fact.args for part in subterms(side))


def _directional(reader: Reader, value: Term, matrix: Term, direction: Term) -> Term:
    t = fresh("s" if any(part.op == "derivative" for part in subterms(value)) else "t")
    return make(
        "derivative", say.term(0), reader.family(t, substitute(value, {matrix.args[0]: matrix + t * direction}))
    )


def _substituted(reader: Reader, arguments: Sequence[ast.expr]) -> Term:
    body, named, point = exactly(3, arguments, "Subs(f, x, 0)")
    name, value = reader.name(named, "be given a value"), reader.number(point)
    index, inner = reader.binding(name, "value", integrated=reader.varies(value))

    def at_the_value(t: Term) -> Term:
        """A value that is not used must still be defined."""
        return substitute(t, {index: value}) if index in t.free or not value.args else t + 0 * value

    return arithmetic.entrywise(at_the_value, inner.value(body), reader.declared)


def _hypergeometric(reader: Reader, arguments: Sequence[ast.expr]) -> Term:
    *lists, z = exactly(3, arguments, "hyper([a, b], [c], z)")
    parameters = [[reader.number(p) for p in part.elts] for part in lists if isinstance(part, ast.List | ast.Tuple)]
    if len(parameters) < 2:
        raise Unreadable("write it as hyper([a, b], [c], z)")
    return vocabulary.hypergeometric(parameters[0], parameters[1], reader.number(z))


FORMS: dict[str, Form] = {
    "Sum": _over_limits(_sum),
    "Product": _over_limits(_product),
    "Integral": _over_limits(_integral),
    "Limit": _limit,
    "limit": _limit,
    "Derivative": _derivative,
    "diff": _derivative,
    "Subs": _substituted,
    "hyper": _hypergeometric,
}
