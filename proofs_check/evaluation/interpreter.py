"""The meaning of each operation of a term."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cache, partial, reduce
from typing import Any

from flint import arb, fmpq, fmpq_mat

from derive.kernel.definitions import Definition
from derive.kernel.terms import Term
from proofs_check.evaluation import matrices, regions, scalars, sets, truth
from proofs_check.evaluation.budget import Budget
from proofs_check.evaluation.cells import Bound, Cell, Formula
from proofs_check.evaluation.graphs import Node
from proofs_check.evaluation.integrals import Integrator
from proofs_check.evaluation.matrices import Matrix
from proofs_check.evaluation.scalars import NUMBERS, BadSize, Divergent, Meaningless, TooLarge, Unknown, Value, tidy
from proofs_check.evaluation.sets import Box, FiniteSet, Integers, Interval, Point, element, in_order
from proofs_check.evaluation.truth import FALSE, TRUE, Truth, every

__all__ = ["Budget", "Cell", "Evaluation"]  # all that a caller needs

LARGEST_SIZE = 200  # of a matrix


class Evaluation:
    """Terms at one point, at Arb's current precision. `source` gives each cell's value, or the cell if it is a matrix.

    Integrals with no closed form are found to `digits` digits: enclosed if `rigorous`, else estimated.
    """

    def __init__(
        self, source: Callable[[Cell], Value], budget: Budget | None = None, digits: int = 15, rigorous: bool = True
    ) -> None:
        self.source, self.spend = source, (budget or Budget()).spend
        self.integrator = Integrator(digits, rigorous, self.spend)
        self.read: dict[Cell, Value] = {}
        self.calls: dict[tuple[Any, ...], tuple[Value, Bound]] = {}
        self.varying: list[Node] = []  # what has been compared, if it depends on an unknown
        self.scope = Scope(self, {})

    def cell(self, cell: Cell) -> Value:
        if cell not in self.read:
            value = self.source(cell)
            self.read[cell] = self.scope.remembered(*value) if type(value) is Formula else value
        return self.read[cell]

    def family(self, variable: Term) -> Value:
        if self.source(Cell(variable)) is not None:  # a function of a real argument is one cell
            return _curried(variable.arity, lambda indices: self.cell(Cell(variable))(*indices))
        return _curried(variable.arity, lambda indices: self.cell(Cell(variable, tuple(map(element, indices)))))

    def call(self, definition: Definition, arguments: Bound) -> Value:
        key = (definition, *map(_key, arguments))
        if key not in self.calls:
            self.spend(10)
            values, count = dict(zip(definition.variables, arguments, strict=True)), len(definition.indices)
            if definition.itself is not None:
                again = lambda indices: self.call(definition, (*map(tidy, indices), *arguments[count:]))  # noqa: E731
                values[definition.itself] = _curried(count, again)
            self.calls[key] = Scope(self, values).value(definition.body, ()), arguments
        return self.calls[key][0]


def _curried(arity: int, function: Callable[[Bound], Value], given: Bound = ()) -> Value:
    if arity == 1:
        return lambda index: function((*given, index))
    return lambda index: _curried(arity - 1, function, (*given, index))


def _key(x: Value) -> Any:
    """Whoever stores this key also keeps `x`, so that no other object takes its address."""
    return x if type(x) is int or type(x) is frozenset else (id(x),)


@cache
def _loose(t: Term) -> tuple[int, ...]:
    """The bound variables that `t` uses."""
    if t.op == "bound" or not t.loose:
        return (t.data,) if t.loose else ()
    inner = t.op == "lambda"
    return tuple({i - inner for a in t.args for i in _loose(a) if i >= inner})


class Scope:
    """The statement itself, or the body of one call, with `values` for its variables."""

    def __init__(self, evaluation: Evaluation, values: dict[Term, Value]) -> None:
        self.evaluation, self.values, self.spend = evaluation, values, evaluation.spend
        self.memory: dict[Any, tuple[Value, Bound]] = {}

    def value(self, t: Term, bound: Bound = ()) -> Value:
        return _QUICK.get(t.op, Scope.remembered)(self, t, bound)

    def remembered(self, t: Term, bound: Bound) -> Value:
        key = (t, *[_key(bound[i]) for i in _loose(t)]) if t.loose else t
        known = self.memory.get(key)
        if known is None:
            known = self.memory[key] = _MEANINGS[t.op](self, t, bound), bound
        return known[0]

    def number(self, t: Term, bound: Bound) -> Value:
        x = _QUICK.get(t.op, Scope.remembered)(self, t, bound)
        if not isinstance(x, NUMBERS):
            raise Meaningless("something that is no number is used as one")
        return x

    def typed(self, kind: type, t: Term, bound: Bound) -> Value:
        x = self.value(t, bound)
        if type(x) is not kind:
            raise Meaningless("a number, a set or a point is used as another of these")
        return x

    def set(self, t: Term, bound: Bound) -> FiniteSet:
        members: FiniteSet = self.typed(frozenset, t, bound)
        return members

    def size(self, t: Term, bound: Bound) -> int:
        n = element(self.number(t, bound))
        if type(n) is not int or n < 0:
            raise BadSize
        if n > LARGEST_SIZE:
            raise TooLarge
        self.spend(n * n // 8)
        return n

    def sure(self, t: Term, bound: Bound) -> bool:
        condition: Truth = self.value(t, bound)
        if not condition.certain:
            raise Unknown("a condition is too close to call")
        return condition.holds

    def members(self, t: Term, bound: Bound) -> tuple[Value, ...]:
        """Those of a binder's domain."""
        domain = self.set(t.args[0], bound)
        self.spend(2 + 8 * len(domain))
        return in_order(domain)

    def each(self, t: Term, bound: Bound) -> list[Value]:
        """The values of a binder's function on its domain."""
        body = t.args[1].args[0]
        value = self.number if t.op in ("sum", "prod", "diagonal") else self.value
        return [value(body, (index, *bound)) for index in self.members(t, bound)]

    def shape(self, t: Term, bound: Bound) -> tuple[int, int]:
        return self.size(t.shape[0], bound), self.size(t.shape[1], bound)

    # Variables and functions

    def _var(self, t: Term, bound: Bound) -> Value:
        value = self.values.get(t)
        if value is None:
            value = self.values[t] = self.evaluation.family(t) if t.arity else self.evaluation.cell(Cell(t))
        return value

    def _bound(self, t: Term, bound: Bound) -> Value:
        return bound[t.data]

    def _lambda(self, t: Term, bound: Bound) -> Value:
        return lambda index: self.value(t.args[0], (index, *bound))

    def _apply(self, t: Term, bound: Bound) -> Value:
        return self.value(t.args[0], bound)(tidy(self.value(t.args[1], bound)))

    def _call(self, t: Term, bound: Bound) -> Value:
        return self.evaluation.call(t.data, tuple([tidy(self.value(a, bound)) for a in t.args]))

    # Numbers

    def _num(self, t: Term, bound: Bound) -> Value:
        return _exact(t)

    def _pi(self, t: Term, bound: Bound) -> Value:
        return arb.pi()

    def _add(self, t: Term, bound: Bound) -> Value:
        return scalars.total([self.number(a, bound) for a in t.args])

    def _mul(self, t: Term, bound: Bound) -> Value:
        return scalars.product([self.number(a, bound) for a in t.args])

    def _pow(self, t: Term, bound: Bound) -> Value:
        return scalars.power(self.number(t.args[0], bound), self.number(t.args[1], bound))

    def _exp(self, t: Term, bound: Bound) -> Value:
        return scalars.FUNCTIONS["absolute" if t.op == "abs" else t.op](self.number(t.args[0], bound), None)

    _log = _abs = _gamma = _exp

    def _cases(self, t: Term, bound: Bound) -> Value:
        return self.value(t.args[1 if self.sure(t.args[0], bound) else 2], bound)

    def _sum(self, t: Term, bound: Bound) -> Value:
        return scalars.total(self.each(t, bound))

    def _prod(self, t: Term, bound: Bound) -> Value:
        return scalars.product(self.each(t, bound))

    def _integral(self, t: Term, bound: Bound) -> Value:
        integrator = self.evaluation.integrator
        region = self.value(t.args[0], bound)
        if type(region) is Integers:
            return integrator.series(lambda k: self.number(t.args[1].args[0], (region.first + k, *bound)))
        x, slope, variables = regions.chart(region, integrator.variable)
        if scalars.is_zero(slope):
            return 0
        return integrator.integrate(self.number(t.args[1].args[0], (x, *bound)) * slope, variables)

    # Sets and points

    def _range(self, t: Term, bound: Bound) -> FiniteSet:
        low, high = -scalars.floor(-self.number(t.args[0], bound)), scalars.floor(self.number(t.args[1], bound))
        self.spend(max(high - low, 0))
        return frozenset(range(low, high + 1))

    def _set(self, t: Term, bound: Bound) -> FiniteSet:
        return frozenset([element(self.value(a, bound)) for a in t.args])

    def _union(self, t: Term, bound: Bound) -> FiniteSet:
        a, b = self.set(t.args[0], bound), self.set(t.args[1], bound)
        return a | b if t.op == "union" else a & b if t.op == "meet" else a - b

    _meet = _minus = _union

    def _filter(self, t: Term, bound: Bound) -> FiniteSet:
        return frozenset([x for x in self.members(t, bound) if self.sure(t.args[1].args[0], (x, *bound))])

    def _subsets(self, t: Term, bound: Bound) -> FiniteSet:
        return sets.subsets(self.set(t.args[0], bound), self.spend)

    def _orderings(self, t: Term, bound: Bound) -> FiniteSet:
        return sets.orderings(self.set(t.args[0], bound), self.spend)

    def _at(self, t: Term, bound: Bound) -> Value:
        return regions.coordinate(self.value(t.args[0], bound), element(self.value(t.args[1], bound)))

    def _put(self, t: Term, bound: Bound) -> Point:
        point, index = self.typed(Point, t.args[0], bound), element(self.value(t.args[1], bound))
        return Point({**point.coordinates, index: tidy(self.value(t.args[2], bound))})

    # Formulas

    def _and(self, t: Term, bound: Bound) -> Truth:
        return every(partial(self.value, a, bound) for a in t.args)

    def _not(self, t: Term, bound: Bound) -> Truth:
        return self._denial(t.args[0], bound)

    def _denial(self, t: Term, bound: Bound) -> Truth:
        return Truth.denied(self.value(t, bound))

    def _or(self, t: Term, bound: Bound) -> Truth:
        return every(partial(self._denial, a, bound) for a in t.args).denied()

    def _implies(self, t: Term, bound: Bound) -> Truth:
        condition, consequence = partial(self.value, t.args[0], bound), partial(self._denial, t.args[1], bound)
        failure = every([condition, consequence])
        if failure.holds and failure.certain:
            return consequence().denied()
        return failure.denied()

    def _forall(self, t: Term, bound: Bound) -> Truth:
        def at(x: Value) -> Truth:
            return self.value(t.args[1].args[0], (x, *bound))  # type: ignore[no-any-return]

        if t.args[0].sort == "region":
            return regions.throughout(self.value(t.args[0], bound), at, self.evaluation.integrator.variable)
        return every(partial(at, x) for x in self.members(t, bound))

    def _sides(self, t: Term, bound: Bound) -> tuple[Value, Value]:
        a, b = (self.remembered(side, bound) for side in t.args)
        self.evaluation.varying += [x for x in (a, b) if type(x) is Node]
        return a, b

    def _eq(self, t: Term, bound: Bound) -> Truth:
        return truth.equal(*self._sides(t, bound))

    def _lt(self, t: Term, bound: Bound) -> Truth:
        a, b = self._sides(t, bound)
        if not (isinstance(a, NUMBERS) and isinstance(b, NUMBERS)):
            raise Meaningless("something that is no number is used as one")
        if type(gap := b - a) is Node:
            self.evaluation.varying.append(Node("absolute", gap, None, gap.mask, 0))  # its kinks are the ties
        return truth.below(a, b, t.op == "lt")

    _le = _lt

    def _member(self, t: Term, bound: Bound) -> Truth:
        x, domain = self.value(t.args[0], bound), t.args[1]
        if domain.sort == "region":
            return regions.contains(self.value(domain, bound), x)
        if domain.op == "subsets" and type(x) is frozenset:
            return TRUE if x <= self.set(domain.args[0], bound) else FALSE
        return TRUE if element(x) in self.set(domain, bound) else FALSE

    def _subset(self, t: Term, bound: Bound) -> Truth:
        a, b = self.set(t.args[0], bound), self.set(t.args[1], bound)
        return Truth(a <= b, sides=(a, b))

    def _integer(self, t: Term, bound: Bound) -> Truth:
        x = self.number(t.args[0], bound)
        return FALSE if isinstance(x, arb) and not x.contains_integer() else Truth(type(element(x)) is int)

    def _posdef(self, t: Term, bound: Bound) -> Truth:
        a = self.value(t.args[0], bound)
        symmetric = truth.equal(a, a.transpose())
        if not symmetric.holds:
            return FALSE
        return every([lambda: symmetric, *(partial(truth.below, 0, x, True) for x in matrices.positive_if_definite(a))])

    def _converges(self, t: Term, bound: Bound) -> Truth:
        try:
            self.value(t.args[0], bound)
        except Divergent:
            return FALSE
        return Truth(True, not self.evaluation.integrator.estimated)

    # Regions

    def _line(self, t: Term, bound: Bound) -> Interval:
        ends = [self.number(a, bound) for a in t.args]
        return Interval(None, *ends) if t.op == "below" else Interval(*ends)

    _above = _below = _between = _line

    def _from(self, t: Term, bound: Bound) -> Integers:
        return Integers(-scalars.floor(-self.number(t.args[0], bound)))

    def _space(self, t: Term, bound: Bound) -> Box:
        return Box(dict(zip(self.members(t, bound), self.each(t, bound), strict=True)))

    def _vectors(self, t: Term, bound: Bound) -> Box:
        return Box(dict.fromkeys(range(1, self.size(t.args[0], bound) + 1), Interval()), column=True)

    # Matrices

    def _matrix(self, t: Term, bound: Bound) -> Matrix:
        a, shape = self.value(t.args[0], bound), self.shape(t, bound)
        if type(a) is Cell:
            a = self.evaluation.cell(a._replace(shape=shape))
        matrices.require(matrices.is_matrix(a) and matrices.shape(a) == shape)
        return a

    def _identity(self, t: Term, bound: Bound) -> Matrix:
        return matrices.identity(self.size(t.args[0], bound))

    def _zero(self, t: Term, bound: Bound) -> Matrix:
        return fmpq_mat(*self.shape(t, bound))

    def _madd(self, t: Term, bound: Bound) -> Matrix:
        return matrices.add(self.value(t.args[0], bound), self.value(t.args[1], bound))

    def _mmul(self, t: Term, bound: Bound) -> Matrix:
        return self._times(self.value(t.args[0], bound), self.value(t.args[1], bound))

    def _times(self, a: Matrix, b: Matrix) -> Matrix:
        self.spend(5 + a.nrows() * a.ncols() * b.ncols() // (16 if type(a) is type(b) is fmpq_mat else 1))
        return matrices.multiply(a, b)

    def _scale(self, t: Term, bound: Bound) -> Matrix:
        return matrices.scale(self.number(t.args[0], bound), self.value(t.args[1], bound))

    def _transpose(self, t: Term, bound: Bound) -> Matrix:
        return self.value(t.args[0], bound).transpose()

    def _det(self, t: Term, bound: Bound) -> Value:
        a = self.value(t.args[0], bound)
        self.spend(5 + a.nrows() ** 3 // (4 if type(a) is fmpq_mat else 1))
        return getattr(matrices, t.op)(a)

    _trace = _rank = _inverse = _det

    def _msum(self, t: Term, bound: Bound) -> Matrix:
        return reduce(matrices.add, self.each(t, bound) or [self._zero(t, bound)])

    def _mprod(self, t: Term, bound: Bound) -> Matrix:
        return reduce(self._times, self.each(t, bound) or [matrices.identity(self.size(t.shape[0], bound))])

    def _kron(self, t: Term, bound: Bound) -> Matrix:
        self.spend(math.prod(self.shape(t, bound)))
        return reduce(matrices.kronecker, self.each(t, bound) or [matrices.identity(1)])

    def _entries(self, t: Term, bound: Bound) -> Matrix:
        (rows, columns), entry = self.shape(t, bound), t.args[2].args[0].args[0]
        self.spend(4 * rows * columns)
        places = [(c, r, *bound) for r in range(1, rows + 1) for c in range(1, columns + 1)]
        return matrices.build(rows, columns, [self.number(entry, place) for place in places])

    def _diagonal(self, t: Term, bound: Bound) -> Matrix:
        return matrices.diagonal(self.value(t.args[2], bound), self.each(t, bound))

    def _eigenbasis(self, t: Term, bound: Bound) -> matrices.Basis:
        projections = dict(zip(self.members(t, bound), self.each(t, bound), strict=True))
        key = ("eigenbasis", *((index, str(p)) for index, p in projections.items()), t.args[1].args[0].shape[0])
        if key not in self.memory or not projections:
            n = self.size(t.args[1].args[0].shape[0], (None, *bound))
            self.spend(20 * n**3)
            self.memory[key] = matrices.eigenbasis(n, projections), ()
        return self.memory[key][0]  # type: ignore[no-any-return]

    def _eigenspace(self, t: Term, bound: Bound) -> FiniteSet:
        labels = dict(enumerate(self._eigenbasis(t, bound).labels, 1))
        return labels.get(element(self.value(t.args[2], bound)), frozenset())

    def _first(self, t: Term, bound: Bound) -> Matrix:
        a, b = self.size(t.args[0], bound), self.size(t.args[1], bound)
        return matrices.window(a, a + b) if t.op == "first" else matrices.window(b, a + b, a)

    _second = _first

    def _part(self, t: Term, bound: Bound) -> Matrix:
        members, index = self.members(t, bound), element(self.value(t.args[2], bound))
        if index not in members:
            raise Unknown("a block is picked that is not there")
        sizes, place = [self.size(t.args[1].args[0], (j, *bound)) for j in members], members.index(index)
        return matrices.window(sizes[place], sum(sizes), sum(sizes[:place]))


@cache
def _exact(number: Term) -> Value:
    return tidy(fmpq(number.data.numerator, number.data.denominator))


_MEANINGS: dict[str, Callable[[Scope, Term, Bound], Value]] = {
    name[1:]: method for name, method in vars(Scope).items() if name[0] == "_" and name[1] != "_"
}
_QUICK = {op: _MEANINGS[op] for op in ("var", "bound", "num", "apply", "at", "add", "mul", "cases", "set", "member")}
"""The operations that are quicker to repeat than to remember."""
