"""Terms: immutable, shared trees that are never simplified behind the author's back.

Equal terms are the same object. Bound variables are de Bruijn indices, so no substitution can capture one.
`docs/trust.md` gives the meaning of each operation.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any, Literal, NamedTuple, TypeAlias

Sort: TypeAlias = Literal["value", "truth", "matrix", "region"]
Like: TypeAlias = "Term | int | Fraction"


class Refused(ValueError):
    """The kernel will not build this term, or take this step. A function words the reason only if it is read."""

    def __str__(self) -> str:
        return str(self.args[0]() if callable(self.args[0]) else self.args[0])


class Variable(NamedTuple):
    name: str
    arity: int = 0  # a family such as g[j] has arity 1
    sort: Sort = "value"
    mark: object = None  # sets a fresh variable apart from every other


# The result and arguments of each operation. v: value, w: value that may hold an integral, t: truth, m: matrix,
# r: region, d: finite set or region; a capital is a function of one index with that result; *: any number of them.
_SIGNATURES: dict[Sort, str] = {
    "value": "num: pi: add:w* mul:w* pow:ww exp:w log:w abs:w gamma:w cases:tww sum:vW prod:vW integral:rW "
    "range:vv set:v* union:vv meet:vv minus:vv filter:vT subsets:v orderings:v at:vv put:vvv "
    "det:m trace:m rank:m eigenspace:vMv bound:",
    "truth": "and:t* or:t* not:t implies:tt forall:dT lt:vv le:vv member:vd subset:vv integer:v posdef:m converges:w",
    "matrix": "matrix:vvv identity:v zero:vv madd:mm mmul:mm scale:vm transpose:m inverse:m msum:vM mprod:vM kron:vM "
    "entries:vv2 diagonal:vVm eigenbasis:vM first:vv second:vv part:vVv",
    "region": "line: above:v below:v between:vv space:vR vectors:v",
}
_OPERATIONS = {
    op: (sort, kinds) for sort, row in _SIGNATURES.items() for op, kinds in (s.split(":") for s in row.split())
}
_SORTS = {"v": "value", "w": "value", "t": "truth", "m": "matrix", "r": "region", "d": "value region", "2": "value"}

# Each of these is (domain, function, ...), and looks at its function on that domain only.
BINDERS = frozenset({"sum", "prod", "integral", "filter", "forall", "msum", "mprod", "kron", "diagonal", "space"})


class Term:
    """A number, finite set, formula, matrix or region of integration. Build one with `derive.language`."""

    __slots__ = ("args", "arity", "data", "free", "hint", "integral", "loose", "op", "serial", "shape", "sort")
    op: str
    args: tuple[Term, ...]
    data: Any
    sort: Sort
    arity: int  # indices still to be supplied
    shape: tuple[Term, ...]  # rows and columns of a matrix, else empty
    free: frozenset[Term]
    loose: int  # how many enclosing binders it refers to
    integral: bool  # its value rests on an integral, which may diverge
    hint: str  # the name that a function's index is printed with
    serial: int

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a term cannot be changed")

    def __bool__(self) -> bool:
        raise TypeError("a formula has no truth value in Python; write And(a < b, b < c) for a < b < c")

    def __repr__(self) -> str:
        return printer(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (self.op, self.args, self.data, self.hint)

    def __getitem__(self, index: Like) -> Term:
        return make("apply" if self.arity else "at", self, term(index))

    __iter__ = None

    def __add__(self, other: Like) -> Term:
        return make("madd" if self.shape else "add", self, term(other))

    def __radd__(self, other: Like) -> Term:
        return term(other) + self

    def __neg__(self) -> Term:
        return term(-self.data) if self.op == "num" else -1 * self

    def __sub__(self, other: Like) -> Term:
        return self + -term(other)

    def __rsub__(self, other: Like) -> Term:
        return term(other) - self

    def __mul__(self, other: Like) -> Term:
        other = term(other)
        if self.shape:
            return make("scale", other, self)
        return make("scale" if other.shape else "mul", self, other)

    def __rmul__(self, other: Like) -> Term:
        return term(other) * self

    def __truediv__(self, other: Like) -> Term:
        return self * term(other) ** -1

    def __rtruediv__(self, other: Like) -> Term:
        return term(other) / self

    def __pow__(self, other: Like) -> Term:
        return make("pow", self, term(other))

    def __rpow__(self, other: Like) -> Term:
        return term(other) ** self

    def __matmul__(self, other: Term) -> Term:
        return make("mmul", self, other)

    def __lt__(self, other: Like) -> Term:
        return make("lt", self, term(other))

    def __le__(self, other: Like) -> Term:
        return make("le", self, term(other))

    def __gt__(self, other: Like) -> Term:
        return term(other) < self

    def __ge__(self, other: Like) -> Term:
        return term(other) <= self

    @property
    def T(self) -> Term:
        return make("transpose", self)

    @property
    def inv(self) -> Term:
        return make("inverse", self)


def printer(t: Term) -> str:
    """A term as text. Printing is no part of the kernel, and decides nothing."""
    from derive.printing import text

    return text(t)


_TERMS: dict[tuple[str, Any, tuple[Term, ...]], Term] = {}
_SERIALS = itertools.count()
_NONE: frozenset[Term] = frozenset()
_set = object.__setattr__


def term(value: Like) -> Term:
    if isinstance(value, Term):
        return value
    if not isinstance(value, int | Fraction):
        raise Refused(f"{value!r} is not an exact number or a term; write Fraction(1, 2), not 0.5")
    return _number(value)


@cache
def _number(value: int | Fraction) -> Term:
    return make("num", data=Fraction(value))


def make(op: str, *args: Term, data: Any = None, hint: str = "j") -> Term:
    """The one constructor. It checks sorts and shapes, and applies a function to its index."""
    if op == "call":
        args = tuple(map(_contract, args))
    known = _TERMS.get((op, data, args))
    if known is not None:
        return known
    if op == "matrix" and args[0].shape:  # a matrix has been put for a matrix variable
        _same_shape(args[0].shape, args[1:])
        return args[0]
    sort, arity = _sort(op, args, data)
    if op == "apply" and args[0].op == "lambda":
        return _fill(args[0].args[0], args[1], 0)
    new = object.__new__(Term)
    _set(new, "op", op)
    _set(new, "args", args)
    _set(new, "data", data)
    _set(new, "hint", hint)
    _set(new, "sort", sort)
    _set(new, "arity", arity)
    _set(new, "serial", next(_SERIALS))
    _set(new, "shape", _shape(op, args, data) if sort == "matrix" and not arity else ())
    _set(new, "free", frozenset((new,)) if op == "var" else _NONE.union(*[a.free for a in args]))
    loose = data + 1 if op == "bound" else max([a.loose for a in args], default=0)
    _set(new, "loose", max(loose - 1, 0) if op == "lambda" else loose)
    integral = op == "integral" or (op == "call" and data.body.integral) or any(a.integral for a in args)
    _set(new, "integral", integral and sort != "truth")
    return _TERMS.setdefault((op, data, args), new)


def _unpickle(op: str, args: tuple[Term, ...], data: Any, hint: str) -> Term:
    return make(op, *args, data=data, hint=hint)


def _fits(arg: Term, kind: str) -> bool:
    arity = 2 if kind == "2" else int(kind.isupper())
    explicit = not arity or (arg.op == "lambda" and (arity == 1 or arg.args[0].op == "lambda"))
    return explicit and arg.arity == arity and arg.sort in _SORTS[kind.lower()] and (kind in "wW" or not arg.integral)


def stands_for(value: Term, variable: Term) -> bool:
    """Whether `value` may be put for `variable`. An integral may not, since it need not be a number."""
    sorts = value.sort == variable.sort or (value.sort, variable.sort) == ("matrix", "value")
    return sorts and value.arity == variable.arity and not value.integral


def _sort(op: str, args: tuple[Term, ...], data: Any) -> tuple[Sort, int]:
    if op == "var":
        return data.sort, data.arity
    if op == "lambda":
        return args[0].sort, args[0].arity + 1
    if op == "apply" and args[0].arity and _fits(args[1], "v"):
        return args[0].sort, args[0].arity - 1
    if op == "call" and len(args) == len(data.variables) and all(map(stands_for, args, data.variables)):
        return data.body.sort, 0
    if op == "eq" and len(args) == 2 and args[0].sort == args[1].sort and not args[0].arity + args[1].arity:
        _same_shape(args[0].shape, args[1].shape)
        return "truth", 0
    if op in _OPERATIONS and (op != "num" or isinstance(data, Fraction)):
        sort, kinds = _OPERATIONS[op]
        kinds = kinds[0] * len(args) if kinds.endswith("*") else kinds
        if len(kinds) == len(args) and all(map(_fits, args, kinds)):
            if op in ("det", "trace", "posdef"):
                _square(args[0].shape)
            return sort, 0
    kinds = ", ".join("integral" if a.integral else "family" if a.arity else a.sort for a in args)
    raise Refused(f"'{op}' cannot be applied to: {kinds}")


def _same_shape(one: tuple[Term, ...], other: tuple[Term, ...]) -> tuple[Term, ...]:
    if one != other:
        raise Refused(lambda: f"the sizes of two matrices do not match: {one} and {other}")
    return one


def _square(shape: tuple[Term, ...]) -> tuple[Term, ...]:
    return _same_shape(shape, shape[::-1])


def _shape(op: str, args: tuple[Term, ...], data: Any) -> tuple[Term, ...]:
    match op:
        case "matrix" | "zero":
            return args[-2:]
        case "entries":
            return args[:2]
        case "identity":
            return args * 2
        case "madd":
            return _same_shape(args[0].shape, args[1].shape)
        case "mmul":
            _same_shape(args[0].shape[1:], args[1].shape[:1])
            return args[0].shape[0], args[1].shape[1]
        case "scale":
            return args[1].shape
        case "transpose":
            return args[0].shape[::-1]
        case "inverse":
            return _square(args[0].shape)
        case "msum" | "mprod" | "eigenbasis":
            shape = tuple(shift(size, -1, 0) for size in args[1].args[0].shape)
            return shape if op == "msum" else _square(shape)
        case "kron":
            return tuple(make("prod", args[0], make("lambda", size)) for size in args[1].args[0].shape)
        case "diagonal":
            _same_shape(args[:1], (make("range", term(1), args[2].shape[0]),))
            return _square(args[2].shape)
        case "first" | "second":
            return args[op == "second"], args[0] + args[1]
        case "part":
            return args[1][args[2]], make("sum", *args[:2])
        case "call":
            return tuple(substitute(size, dict(zip(data.variables, args, strict=True))) for size in data.body.shape)
    raise Refused(f"'{op}' is not a matrix")


def rebuild(t: Term, args: list[Term]) -> Term:
    return make(t.op, *args, data=t.data, hint=t.hint)


@cache
def shift(t: Term, by: int, depth: int) -> Term:
    """`t`, moved under `by` more binders, or out of one that it does not refer to."""
    if t.loose <= depth or not by:
        return t
    if t.op != "bound":
        return rebuild(t, [shift(a, by, depth + (t.op == "lambda")) for a in t.args])
    if t.data + by < depth:
        raise Refused("a size depends on the index that is summed or multiplied over")
    return make("bound", data=t.data + by)


@cache
def _fill(t: Term, value: Term, depth: int) -> Term:
    if t.loose <= depth:
        return t
    if t.op == "bound":
        return shift(value, depth, 0) if t.data == depth else make("bound", data=t.data - 1)
    return rebuild(t, [_fill(a, value, depth + (t.op == "lambda")) for a in t.args])


@cache
def _close(t: Term, variable: Term, depth: int) -> Term:
    if variable not in t.free:
        return t
    if t is variable:
        return make("bound", data=depth)
    return rebuild(t, [_close(a, variable, depth + (t.op == "lambda")) for a in t.args])


def _contract(t: Term) -> Term:
    """g for (j ↦ g[j])."""
    if t.op == "lambda":
        body = _contract(t.args[0])
        if body.op == "apply" and body.args[1].op == "bound" and body.args[1].data == 0:
            with suppress(Refused):  # unless g itself depends on j
                return shift(body.args[0], -1, 0)
    return t


def function(variable: Term, body: Term) -> Term:
    """The function `variable ↦ body`."""
    if variable.op != "var" or not _fits(variable, "v") or body.loose:
        raise Refused(f"{variable} cannot be an index")
    return make("lambda", _close(body, variable, 0), hint=variable.data.name)


def substitute(t: Term, values: Mapping[Term, Term]) -> Term:
    """Put values for variables, all at once."""
    done: dict[tuple[Term, int], Term] = {}

    def visit(t: Term, depth: int) -> Term:
        if t.free.isdisjoint(values):
            return t
        if t.op == "var":
            if not stands_for(values[t], t):
                raise Refused(f"{values[t]} cannot stand for {t}")
            return shift(values[t], depth, 0)
        if (t, depth) not in done:
            done[t, depth] = rebuild(t, [visit(a, depth + (t.op == "lambda")) for a in t.args])
        return done[t, depth]

    return visit(t, 0)


def subterms(t: Term) -> Iterator[Term]:
    """Each distinct part of `t`, outermost first. A part under a binder may refer to it."""
    seen, pending = set(), [t]
    while pending:
        part = pending.pop()
        if part not in seen:
            seen.add(part)
            yield part
            pending += reversed(part.args)


def fresh(name: str, arity: int = 0) -> Term:
    return make("var", data=Variable(name, arity, "value", object()))


@dataclass(frozen=True, eq=False)
class Definition:
    """A named expression. A call holds its indices, then every other variable of its body, so substitution sees them.

    A recursive body is `Cases(d <= number, base, step)`, where d is the first index and only `step` uses `itself`,
    always at d − 1. So the recursion ends, and the definition assumes nothing.
    """

    name: str
    latex: str  # a template, with #1, #2, ... for the indices
    indices: tuple[Term, ...]
    body: Term
    itself: Term | None = None
    requires: Term | None = None  # the indices at which a recursive definition is meant to be used

    def __post_init__(self) -> None:
        if self.body.arity or self.body.loose or len(set(self.variables)) < len(self.variables):
            raise Refused(f"the definition of {self.name} is malformed")
        if any(index.op != "var" for index in self.indices) or (self.itself is not None and not self._descends()):
            raise Refused(f"the recursion of {self.name} might not end")

    def _descends(self) -> bool:
        assert self.itself is not None
        if self.body.op != "cases" or self.body.integral or self.itself.arity != len(self.indices):
            return False
        (test, base, step), depth = self.body.args, self.indices[0]
        uses = {part for part in subterms(step) if any(a is self.itself for a in part.args)}
        stops = test.op == "le" and test.args[0] is depth and test.args[1].op == "num"
        return stops and self.itself not in base.free and uses <= {self.itself[depth - 1]}

    @property
    def variables(self) -> tuple[Term, ...]:
        return _variables(self)

    def __call__(self, *indices: Like) -> Term:
        return make("call", *map(term, indices), *self.variables[len(self.indices) :], data=self)


@cache
def _variables(definition: Definition) -> tuple[Term, ...]:
    free = definition.body.free | (_NONE if definition.requires is None else definition.requires.free)
    others = free - {*definition.indices, definition.itself}
    return definition.indices + tuple(sorted(others, key=lambda variable: variable.data[:3]))


@cache
def unfolded(call: Term) -> Term:
    """The body of a definition, at the arguments of `call`."""
    definition: Definition = call.data
    values = dict(zip(definition.variables, call.args, strict=True))
    if definition.itself is not None:
        indices = [fresh(index.data.name) for index in definition.indices]
        again = definition(*indices)
        for index in reversed(indices):
            again = function(index, again)
        return substitute(substitute(definition.body, {definition.itself: again}), values)
    return substitute(definition.body, values)


def transform(t: Term, change: Callable[[Term], Term]) -> Term:
    """Rebuild `t` from the leaves up, passing each part through `change`."""

    @cache
    def visit(t: Term) -> Term:
        return change(rebuild(t, [visit(a) for a in t.args]))

    return visit(t)
