"""What the meanings of all operations share: memory, and ways to evaluate their arguments."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, ClassVar, TypeAlias, TypeVar

from flint import fmpq_mat

from derive.kernel.terms import Term, memoised
from proofs_check.evaluation.cells import Bound, Cell
from proofs_check.evaluation.graphs import Node
from proofs_check.evaluation.integrals import Integrator
from proofs_check.evaluation.matrices import Dense, Matrix
from proofs_check.evaluation.numerics import Numerics
from proofs_check.evaluation.scalars import NUMBERS, BadSize, Meaningless, Number, TooLarge, Unknown
from proofs_check.evaluation.sets import Box, Element, FiniteSet, Integers, Interval, Region, element, in_order
from proofs_check.evaluation.truth import Truth
from proofs_check.evaluation.universe import Family, Value

T = TypeVar("T")
LARGEST_SIZE = 200  # of a matrix
Meanings: TypeAlias = dict[str, Callable[[Any, Term, Bound], Value]]


class Context:
    """What the scopes of one evaluation share."""

    scope: Environment  # that of the statement itself

    def __init__(self, numerics: Numerics, in_proof: bool) -> None:
        self.numerics, self.integrator, self.in_proof = numerics, Integrator(numerics), in_proof
        self.varying: list[Node] = []  # what has been compared, if it depends on an unknown
        self.solved: list[tuple[Term, Bound]] = []  # the equations that a cell was made to solve

    def cell(self, cell: Cell) -> Value:
        raise NotImplementedError


def identity(x: Value) -> Any:
    """A key for `x`. Whoever stores it also keeps `x`, so that no other object takes its address."""
    return x if type(x) is int or type(x) is frozenset else (id(x),)


@memoised
def loose(t: Term) -> tuple[int, ...]:
    """The bound variables that `t` uses."""
    if t.op == "bound" or not t.loose:
        return (t.data,) if t.loose else ()
    inner = t.op == "lambda"
    return tuple({i - inner for a in t.args for i in loose(a) if i >= inner})


def as_family(x: Value) -> Family:
    if not callable(x):
        raise Meaningless("something that is no family is given an index")
    return x


def _checked(kind: type[T], x: Value) -> T:
    if not isinstance(x, kind):
        raise Meaningless("a number, a set or a point is used as another of these")
    return x


class Environment:
    """The statement itself, or the body of one call, with `values` for its variables."""

    meanings: ClassVar[Meanings]
    quick: ClassVar[Meanings]  # those that are quicker to repeat than to remember

    def __init__(self, evaluation: Context, values: dict[Term, Value]) -> None:
        self.evaluation, self.values, self.spend = evaluation, values, evaluation.numerics.spend
        self.memory: dict[Any, tuple[Value, Bound]] = {}

    def value(self, t: Term, bound: Bound = ()) -> Value:
        return self.quick.get(t.op, Environment.remembered)(self, t, bound)

    def remembered(self, t: Term, bound: Bound) -> Value:
        key = (t, *[identity(bound[i]) for i in loose(t)]) if t.loose else t
        known = self.memory.get(key)
        if known is None:
            known = self.memory[key] = self.meanings[t.op](self, t, bound), bound
        return known[0]

    def number(self, t: Term, bound: Bound) -> Number:
        x = self.quick.get(t.op, Environment.remembered)(self, t, bound)
        if not isinstance(x, NUMBERS):
            raise Meaningless("something that is no number is used as one")
        return x

    def typed(self, kind: type[T], t: Term, bound: Bound) -> T:
        return _checked(kind, self.value(t, bound))

    def set(self, t: Term, bound: Bound) -> FiniteSet:
        return self.typed(frozenset, t, bound)

    def truth(self, t: Term, bound: Bound = ()) -> Truth:
        return self.typed(Truth, t, bound)

    def matrix(self, t: Term, bound: Bound) -> Matrix:
        x = self.value(t, bound)
        return x if isinstance(x, Dense) else _checked(fmpq_mat, x)

    def region(self, t: Term, bound: Bound) -> Region:
        x = self.value(t, bound)
        return x if isinstance(x, Box | Integers) else _checked(Interval, x)

    def size(self, t: Term, bound: Bound) -> int:
        n = element(self.number(t, bound))
        if type(n) is not int or n < 0:
            raise BadSize
        if n > LARGEST_SIZE:
            raise TooLarge
        self.spend(n * n // 8)
        return n

    def sure(self, t: Term, bound: Bound) -> bool:
        condition = self.truth(t, bound)
        if not condition.certain:
            raise Unknown("a condition is too close to call")
        return condition.holds

    def members(self, t: Term, bound: Bound) -> tuple[Element, ...]:
        """The members of a binder's domain, in order."""
        domain = self.set(t.args[0], bound)
        self.spend(2 + 8 * len(domain))
        return in_order(domain)

    def body(self, t: Term, bound: Bound) -> Callable[[Value], Number]:
        """A binder's function, whose values are numbers."""
        return lambda x: self.number(t.args[1].args[0], (x, *bound))

    def each(self, value: Callable[[Term, Bound], T], t: Term, bound: Bound) -> list[T]:
        """The values of a binder's function on its domain."""
        body = t.args[1].args[0]
        return [value(body, (index, *bound)) for index in self.members(t, bound)]

    def shape(self, t: Term, bound: Bound) -> tuple[int, int]:
        return self.size(t.shape[0], bound), self.size(t.shape[1], bound)
