"""A term, written out in SymPy at given values."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial, reduce

import sympy
from sympy import oo

from bayesproof.errors import BadInput
from derive import functions
from derive.export import matrices, sets
from derive.export.functions import IN_SYMPY
from derive.export.values import Changed, Filtered, Listed, NotExportable, SymbolicRange, Unassigned, Value, is_symbolic
from derive.index_names import IndexNames
from derive.kernel.definitions import Definition
from derive.kernel.rules.blocks import BESIDE, BLOCKS
from derive.kernel.terms import Term
from derive.printing.names import index_name

_PLAIN: dict[str, Callable[..., Value]] = {
    "pi": lambda: sympy.pi,
    "euler": lambda: sympy.EulerGamma,
    "add": sympy.Add,
    "mul": sympy.Mul,
    "pow": sympy.Pow,
    "not": sympy.Not,
    "lt": sympy.Lt,
    "le": sympy.Le,
    "integer": lambda x: sympy.Eq(sympy.floor(x), x),
    "range": sets.between,
    "det": matrices.det,
    "trace": matrices.trace,
    "rank": matrices.rank,
    "posdef": matrices.positive_definite,
    "identity": matrices.identity,
    "zero": matrices.zero,
    "madd": matrices.add,
    "mmul": matrices.multiply,
    "scale": matrices.scale,
    "transpose": matrices.transpose,
    "inverse": matrices.inverse,
    "first": lambda *sizes: matrices.part(sizes, 0),
    "second": lambda *sizes: matrices.part(sizes, 1),
}
_ON_SETS: dict[str, Callable[..., Value]] = {
    "union": sets.union,
    "meet": sets.meet,
    "minus": sets.minus,
    "subset": sets.subset,
    "subsets": sets.subsets,
    "orderings": sets.orderings,
}
_SIDES = {"toward": "+-", "from_above": "+", "from_below": "-", "upward": "-", "downward": "+"}
_INTERVALS = ("line", "above", "below", "between")
_MATRICES = ("matrix", "entries", "msum", "mprod", "kron", "part", "diagonal")
_BEYOND_SYMPY = ("eventually", "converges", "eigenbasis", "eigenspace")  # each is refused by name
_INFINITE = {functions.tends_to_infinity: oo, functions.tends_to_minus_infinity: -oo, functions.infinite_integral: oo}
OPERATIONS = frozenset(
    {*_PLAIN, *_ON_SETS, *_SIDES, *_INTERVALS, *_MATRICES, *_BEYOND_SYMPY}
    | {op for op in IN_SYMPY if isinstance(op, str)}
    | {"num", "at", "put", "cases", "and", "or", "implies", "eq", "set", "member", "filter", "sum", "prod", "forall"}
    | {"integral", "from", "space", "vectors", "limit", "derivative"}
)


class Export:
    """The names and remembered calls of one export."""

    def __init__(
        self, taken: set[str], least: Mapping[str, Value], indexed: set[str], tables: Sequence[IndexNames] = ()
    ) -> None:
        self.tables = tables  # the authors' names for bound variables
        self.taken = taken  # names that a bound variable must not have
        self.least = least  # lower bounds that the hypotheses put on sizes
        self.indexed = indexed  # families that some symbolic index reaches; all their members are then `Indexed`
        self._labels: dict[str, Unassigned] = {}
        self._calls: dict[tuple[Definition, tuple[Value, ...]], Value] = {}

    def label(self, unknown: Unassigned) -> str:
        """A name of its own: θ[1] is `theta_1` unless that is another variable."""
        label = unknown.label
        while (unknown.indices and label in self.taken) or self._labels.setdefault(label, unknown) != unknown:
            label += "_"
        return label

    def scalar(self, value: Value) -> Value:
        if isinstance(value, Listed | frozenset):
            raise BadInput(f"{getattr(value, 'name', 'a set')} is used as one number, but was given several")
        if not isinstance(value, Unassigned):
            return value
        if any(map(is_symbolic, value.indices)):
            self.indexed.add(value.name)
        if value.name not in self.indexed or not value.indices:
            return sympy.Symbol(self.label(value))
        indices = (sympy.FiniteSet(*map(self.scalar, i)) if isinstance(i, frozenset) else i for i in value.indices)
        return sympy.IndexedBase(value.name)[tuple(map(self.scalar, indices))]

    def matrix(self, value: Value, rows: Value, columns: Value) -> Value:
        if isinstance(value, Unassigned) and any(map(is_symbolic, value.indices)):
            raise NotExportable(f"SymPy has no families of matrices, so give the number of matrices {value.name}")
        if isinstance(value, Unassigned) and not matrices.is_fixed(rows, columns):
            return sympy.MatrixSymbol(self.label(value), rows, columns)
        if isinstance(value, Unassigned):
            column = columns == 1
            return sympy.ImmutableMatrix(
                rows, columns, lambda r, s: self.scalar(value(r + 1) if column else value(r + 1)(s + 1))
            )
        name = getattr(value, "name", "a matrix")
        if isinstance(value, Listed):
            value = sympy.ImmutableMatrix([r.in_order() if isinstance(r, Listed) else [r] for r in value.in_order()])
        if getattr(value, "shape", None) != (rows, columns):
            raise BadInput(f"{name} must be {rows} × {columns}; give its sizes too, and check that they fit")
        return value

    @contextmanager
    def bound(self, name: str) -> Iterator[Value]:
        while name in self.taken or name in self._labels:
            name += "_"
        self.taken.add(name)
        yield sympy.Symbol(name)
        self.taken.remove(name)

    def call(self, definition: Definition, arguments: tuple[Value, ...]) -> Value:
        if (definition, arguments) not in self._calls:
            values = dict(zip(definition.variables, arguments, strict=True))
            if definition.itself is not None:
                if is_symbolic(arguments[0]):
                    raise sets.needs(self.scalar(arguments[0]), f"the recursion for {definition.name}")
                values[definition.itself] = partial(self._again, definition, arguments[len(definition.indices) :], ())
            try:
                self._calls[definition, arguments] = Valuation(self, values).value(definition.body, ())
            except NotExportable:
                indices = arguments[: len(definition.indices)]
                if definition.body.op != "rank" or any(map(is_symbolic, indices)):
                    raise
                with self.bound(Unassigned("rank", indices).label) as unknown_rank:
                    self._calls[definition, arguments] = unknown_rank
                self.taken.add(unknown_rank.name)
        return self._calls[definition, arguments]

    def _again(self, definition: Definition, hidden: tuple[Value, ...], had: tuple[Value, ...], index: Value) -> Value:
        if len(had) + 1 < len(definition.indices):
            return partial(self._again, definition, hidden, (*had, index))
        return self.call(definition, (*had, index, *hidden))


class Valuation:
    """Values for the free variables of a term. `bound` holds those of its enclosing indices, innermost first."""

    def __init__(self, export: Export, values: Mapping[Term, Value]) -> None:
        self.export, self.values = export, values
        self._known: dict[tuple[Term, tuple[Value, ...]], Value] = {}

    def value(self, t: Term, bound: tuple[Value, ...]) -> Value:
        key = t, bound[: t.loose]
        if key not in self._known:
            self._known[key] = self._work_out(*key)
        return self._known[key]

    def expression(self, t: Term, bound: tuple[Value, ...]) -> Value:
        value = self.value(t, bound)
        if t.sort == "truth" and isinstance(value, Unassigned):
            return sympy.Symbol(self.export.label(value))
        return self.export.scalar(value)

    def _element(self, t: Term, bound: tuple[Value, ...]) -> Value:
        """A number, set or point."""
        value = self.value(t, bound)
        return self.export.scalar(value) if isinstance(value, Unassigned) else value

    def _work_out(self, t: Term, bound: tuple[Value, ...]) -> Value:
        args = t.args
        value, expression, element = (partial(f, bound=bound) for f in (self.value, self.expression, self._element))
        if functions.is_joint_integral(t):
            return value(args[0])
        if t.op in _PLAIN:
            return _PLAIN[t.op](*map(expression, args))
        if (meaning := t.data if t.op == "call" else t.op) in IN_SYMPY:
            return IN_SYMPY[meaning](*map(expression, args))
        if t.op in _ON_SETS:
            return _ON_SETS[t.op](*map(value, args))
        match t.op:
            case "num":
                return sympy.Rational(t.data.numerator, t.data.denominator)
            case "var":
                return self.values.get(t, Unassigned(t.data.name))
            case "bound":
                return bound[t.data]
            case "lambda":
                return lambda index: self.value(args[0], (index, *bound))
            case "apply" | "at":
                return self._member(value(args[0]), element(args[1]))
            case "put":
                return _put(value(args[0]), element(args[1]), value(args[2]))
            case "call" if t.data in (BESIDE, BLOCKS):
                corners = [*map(value, args[: 2 if t.data is BESIDE else 4])]
                if not any(isinstance(corner, Unassigned | Listed) for corner in corners):
                    return matrices.blocks([corners[:2], corners[2:]][: len(corners) // 2])
                return self.export.call(t.data, tuple(map(value, args)))
            case "call" if t.data is functions.oriented_integral:
                with self.export.bound("x") as x:
                    return sympy.Integral(self._at(args[2], x, bound), (x, *map(expression, args[:2])))
            case "call" if t.data in _INFINITE:
                whole = self._integral if t.data is functions.infinite_integral else self._limit
                return sympy.Eq(whole(args[0], args[1], bound), _INFINITE[t.data], evaluate=False)
            case "call":
                return self.export.call(t.data, tuple(map(value, args)))
            case "cases":
                test = expression(args[0])
                if test in (sympy.true, sympy.false):
                    return value(args[1 if test else 2])
                return sympy.Piecewise((expression(args[1]), test), (expression(args[2]), True))
            case "and" | "or":  # a later part may make sense only once the earlier ones are settled
                join, decisive = (sympy.And, sympy.false) if t.op == "and" else (sympy.Or, sympy.true)
                parts = list(itertools.takewhile(lambda part: part is not decisive, map(expression, args)))
                return join(*parts) if len(parts) == len(args) else decisive
            case "implies":
                test = expression(args[0])
                return sympy.true if test is sympy.false else sympy.Implies(test, expression(args[1]))
            case "eq" if args[0].sort == "truth":
                return sympy.Equivalent(*map(expression, args))
            case "eq":
                return (matrices.equal if args[0].shape else sets.equal)(*map(element, args))
            case "set":
                return sets.of(list(map(element, args)))
            case "member" if args[1].op in (*_INTERVALS, "from"):
                x, ends = expression(args[0]), [*map(expression, args[1].args)]
                if args[1].op == "from":
                    return sympy.And(sympy.Eq(sympy.floor(x), x), x >= ends[0])
                above = [x > ends[0]] if args[1].op in ("above", "between") else []
                return sympy.And(*above, *([x < ends[-1]] if args[1].op in ("below", "between") else []))
            case "member":
                return sets.holds(value(args[1]), element(args[0]))
            case "filter":
                return sets.kept(value(args[0]), lambda j: self.expression(args[1].args[0], (j, *bound)))
            case "sum" | "prod":
                return self._over(t, value(args[0]), lambda j: self.expression(args[1].args[0], (j, *bound)))
            case "forall" if args[0].sort == "value":
                members = sets.members(value(args[0]), "a statement about every index")
                return sympy.And(*(self.expression(args[1].args[0], (j, *bound)) for j in members))
            case "integral":
                return self._integral(args[0], args[1], bound)
            case "limit":
                return self._limit(args[0], args[1], bound)
            case "derivative":
                return self._derivative(expression(args[0]), args[1], bound)
        if t.op in _MATRICES:
            return self._matrix(t, bound)
        if t.op not in OPERATIONS:
            raise NotImplementedError(f"the operation '{t.op}' has no form in SymPy")
        raise NotExportable(f"SymPy has no way to say {t}" if not t.loose else f"SymPy has no '{t.op}'")

    def _name(self, domain: Term, family: Term) -> str:
        return index_name(domain, family, self.export.tables, set()) if family.op == "lambda" else "x"

    def _at(self, family: Term, index: Value, bound: tuple[Value, ...]) -> Value:
        return self.export.scalar(self._member(self.value(family, bound), index))

    def _integral(self, region: Term, integrand: Term, bound: tuple[Value, ...]) -> Value:
        if region.op == "from":
            first = self.expression(region.args[0], bound)
            with self.export.bound(self._name(region, integrand)) as k:
                return sympy.Sum(
                    self._at(integrand, k, bound), (k, sets.limits(SymbolicRange(first, first), {})[0], oo)
                )
        with ExitStack() as names:
            point, limits = self._point(region, bound, self._name(region, integrand), names)
            body = self._at(integrand, point, bound)
        return sympy.Integral(body, *limits) if limits else body

    def _limit(self, approach: Term, value: Term, bound: tuple[Value, ...]) -> Value:
        if approach.op not in _SIDES:
            raise NotExportable("SymPy cannot take a limit along an unspecified approach")
        point = self.expression(approach.args[0], bound) if approach.args else oo if approach.op == "upward" else -oo
        with self.export.bound(self._name(approach, value)) as x:
            return sympy.Limit(self._at(value, x, bound), x, point, _SIDES[approach.op])

    def _derivative(self, point: Value, value: Term, bound: tuple[Value, ...]) -> Value:
        with self.export.bound("u") as u:
            body = self._at(value, u, bound)
        if isinstance(point, sympy.Symbol) and not body.has(point):
            return sympy.Derivative(body.xreplace({u: point}), point)
        return sympy.Subs(sympy.Derivative(body, u), u, point)

    def _member(self, family: Value, index: Value) -> Value:
        if isinstance(family, Changed):
            same = sets.equal(index, family.index)
            if same in (sympy.true, sympy.false):
                return family.value if same else self._member(family.point, index)
            other = self.export.scalar(self._member(family.point, index))
            return sympy.Piecewise((self.export.scalar(family.value), same), (other, True))
        if isinstance(family, sympy.Basic | frozenset):  # one value was given for all members
            return family
        return family(index)

    def _over(self, t: Term, domain: Value, body: Callable[[Value], Value]) -> Value:
        join, Over, unit = (sympy.Add, sympy.Sum, 0) if t.op == "sum" else (sympy.Mul, sympy.Product, 1)
        if isinstance(domain, Filtered):

            def guarded(j: Value) -> Value:
                test = domain.keeps(j)
                return unit if test is sympy.false else sympy.Piecewise((body(j), test), (unit, True))

            return self._over(t, domain.whole, guarded)
        if not isinstance(domain, SymbolicRange):
            return join(*map(body, sets.members(domain, f"a {'product' if unit else 'sum'} over a set")))
        with self.export.bound(self._name(*t.args)) as j:
            return Over(body(j), (j, *sets.limits(domain, self.export.least)))

    def _point(self, region: Term, bound: tuple[Value, ...], name: str, names: ExitStack) -> tuple[Value, list[Value]]:
        """A symbolic point of the region, and the limits of each of its coordinates."""
        if region.op == "space":
            members = sets.members(self.value(region.args[0], bound), "an integral over several coordinates")
            parts = [
                self._point(region.args[1].args[0], (j, *bound), Unassigned(name)(j).label, names) for j in members
            ]
            point = Listed(name, frozenset(zip(members, (part for part, _ in parts), strict=True)))
            return point, [limit for _, limits in parts for limit in limits]
        ends = [self.expression(end, bound) for end in region.args]
        if region.op == "vectors":
            rows = sets.members(sets.between(sympy.S.One, ends[0]), "an integral over vectors")
            xs = [names.enter_context(self.export.bound(f"{name}_{row}")) for row in rows]
            return sympy.ImmutableMatrix(len(xs), 1, xs), [(x, -oo, oo) for x in xs]
        if region.op not in _INTERVALS:
            raise NotExportable(f"SymPy cannot integrate over the unspecified region {region}")
        low = ends[0] if region.op in ("above", "between") else -oo
        high = ends[-1] if region.op in ("below", "between") else oo
        x = names.enter_context(self.export.bound(name))
        return x, [(x, low, sympy.Max(low, high) if region.op == "between" else high)]  # a reversed interval is empty

    def _matrix(self, t: Term, bound: tuple[Value, ...]) -> Value:
        first, rule = (self.value(arg, bound) for arg in t.args[:2])
        rows, columns = (self.expression(size, bound) for size in t.shape)
        if t.op == "matrix":
            return self.export.matrix(first, rows, columns)
        if t.op == "entries":
            if not matrices.is_fixed(rows, columns):
                raise sets.needs(sympy.Tuple(rows, columns), "a matrix given by its entries")
            entry = self.value(t.args[2], bound)
            return sympy.ImmutableMatrix(rows, columns, lambda r, s: self.export.scalar(entry(r + 1)(s + 1)))
        members = sets.members(first, "a sum, product or stack of matrices")
        parts = [self.export.scalar(rule(j)) for j in members]
        match t.op:
            case "msum":
                return reduce(matrices.add, parts) if parts else matrices.zero(rows, columns)
            case "mprod":
                return reduce(matrices.multiply, parts) if parts else matrices.identity(rows)
            case "kron":
                return matrices.kronecker(parts)
            case "part":
                return matrices.part(parts, members.index(self._element(t.args[2], bound)))
        basis = self.value(t.args[2], bound)
        return basis * sympy.ImmutableMatrix.diag(*parts) * basis.T


def _put(point: Value, index: Value, value: Value) -> Value:
    if not isinstance(point, Listed) or is_symbolic(index):
        return Changed(point, index, value)
    return Listed(point.name, frozenset((dict(point.members) | {index: value}).items()))
