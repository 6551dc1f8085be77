"""Terms: immutable trees that are never simplified behind the author's back.

Terms are interned, so equal terms are the same object. Bound variables are de Bruijn indices: they have no names, and
no substitution can capture one.
"""

from __future__ import annotations

import itertools
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from numbers import Rational
from typing import Any, ClassVar, Literal, NamedTuple, TypeAlias
from weakref import WeakValueDictionary

from derive.kernel.operations import OPERATIONS, PARTIAL, Argument, Sort

# What a term shows of its sort. Whether a value is a number, a set or a point is inferred, by `sorts.py`.
Kind: TypeAlias = Literal["value", "truth", "matrix", "region", "approach"]
Like: TypeAlias = "Term | int | Fraction"
_KINDS: dict[object, Kind] = {"truth": "truth", "matrix": "matrix", "region": "region", "approach": "approach"}

memoised = lru_cache(maxsize=1 << 11)  # for functions of terms alone


class Refused(ValueError):
    """The kernel will not build this term, or take this step. A function words the reason only if it is read."""

    def __str__(self) -> str:
        return str(self.args[0]() if callable(self.args[0]) else self.args[0])


class Mark:
    """Sets a fresh variable apart from every other."""

    _serials = itertools.count()

    def __init__(self) -> None:
        self.serial = next(self._serials)


class Variable(NamedTuple):
    name: str
    arity: int = 0  # a family such as g[j] has arity 1
    sort: Kind = "value"
    mark: Mark | None = None
    partial: bool = False  # it may stand for something that diverges; any other variable has a value


class Term:
    """A number, finite set, point, formula, matrix, region or approach. Build one with `derive.language`."""

    __slots__ = ("__weakref__", "args", "arity", "data", "free", "loose", "op", "partial", "shape", "sort")
    op: str
    args: tuple[Term, ...]
    data: Any
    sort: Kind
    arity: int  # indices still to be supplied
    shape: tuple[Term, ...]  # rows and columns of a matrix, else empty
    free: frozenset[Term]
    loose: int  # how many enclosing binders it refers to
    partial: bool  # it is a number that rests on an integral, a limit or a derivative, so it may diverge

    # How messages show a term, which decides nothing. The package `derive` puts ordinary notation here.
    printer: ClassVar[Callable[[Term], str]] = lambda t: f"{t.op}{t.args or [t.data]}"

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a term cannot be changed")

    def __bool__(self) -> bool:
        raise TypeError("a formula has no truth value in Python; write And(a < b, b < c) for a < b < c")

    def __repr__(self) -> str:
        return Term.printer(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return _interned, (self.op, self.args, self.data)

    def __getitem__(self, index: Like) -> Term:
        return make("apply" if self.arity else "at", self, term(index))

    __iter__ = None

    def __add__(self, other: Like) -> Term:
        return make("madd" if self.shape else "add", self, term(other))

    def __radd__(self, other: Like) -> Term:
        return term(other) + self

    def __neg__(self) -> Term:
        return _number(-self.data.numerator, self.data.denominator) if self.op == "num" else term(-1) * self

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


_TERMS: WeakValueDictionary[tuple[str, Any, tuple[Term, ...]], Term] = WeakValueDictionary()
_INTERNING = threading.Lock()
_CLOSED: frozenset[Term] = frozenset()
_set = object.__setattr__


def term(value: Like) -> Term:
    if isinstance(value, Term):
        return value
    if type(value) is int:
        return _number(value, 1)
    if not isinstance(value, Rational):
        raise Refused(f"{value!r} is not an exact number or a term; write Fraction(1, 2), not 0.5")
    return _number(int(value.numerator), int(value.denominator))


@memoised
def _number(numerator: int, denominator: int) -> Term:
    return make("num", data=Fraction(numerator, denominator))


def make(op: str, *args: Term, data: Any = None) -> Term:
    """The one constructor. It checks kinds and shapes, and applies a family to its index."""
    return _interned(op, tuple(map(_contract, args)) if op == "call" else args, data)


@lru_cache(maxsize=1 << 14)  # keeps the latest alive, since a search builds them again and again
def _interned(op: str, args: tuple[Term, ...], data: Any) -> Term:
    known = _TERMS.get((op, data, args))
    if known is not None:
        return known
    if op == "matrix" and len(args) == 3 and args[0].shape:  # a matrix has been put for a matrix variable
        _same_shape(args[0].shape, args[1:])
        return args[0]
    sort, arity = _kind(op, args, data)
    if op == "apply" and args[0].op == "lambda":
        return _fill(args[0].args[0], args[1], 0)
    partial = op in PARTIAL or (op == "var" and data.partial) or (op == "call" and data.body.partial)
    free, loose = _CLOSED, data + 1 if op == "bound" else 0
    for a in args:
        free = a.free if free <= a.free else free if a.free <= free else free | a.free  # shared, to save memory
        loose, partial = a.loose if a.loose > loose else loose, partial or a.partial
    new = object.__new__(Term)
    _set(new, "op", op)
    _set(new, "args", args)
    _set(new, "data", data)
    _set(new, "sort", sort)
    _set(new, "arity", arity)
    _set(new, "shape", _shape(op, args, data) if sort == "matrix" and not arity else ())
    _set(new, "free", frozenset((new,)) if op == "var" else free)
    _set(new, "loose", max(loose - 1, 0) if op == "lambda" else loose)
    _set(new, "partial", sort == "value" and partial)
    with _INTERNING:
        return _TERMS.setdefault((op, data, args), new)


def _kind(op: str, args: tuple[Term, ...], data: Any) -> tuple[Kind, int]:
    """The kind and arity of a new term, if it is well formed."""
    if op in OPERATIONS and (_is_exact(data) if op == "num" else data is None):
        result, arguments, variadic = OPERATIONS[op]
        arguments *= len(args) if variadic else 1
        if op == "eq" and len(args) == 2 and args[0].sort == args[1].sort and not args[0].arity + args[1].arity:
            _same_shape(args[0].shape, args[1].shape)
            return "truth", 0
        if len(arguments) == len(args) and all(map(_fits, args, arguments)):
            if op in ("det", "trace", "posdef"):
                _square(args[0].shape)
            return _KINDS.get(result[0], "value"), 0
    elif op == "var" and not args and type(data) is Variable and type(data.arity) is int and data.arity >= 0:
        return _KINDS.get(data.sort, "value"), data.arity
    elif op == "bound" and not args and type(data) is int and data >= 0:
        return "value", 0
    elif op == "lambda" and len(args) == 1 and data is None:
        return args[0].sort, args[0].arity + 1
    elif op == "apply" and len(args) == 2 and data is None and args[0].arity:
        if _fits(args[1], Argument(("a",), partial=args[0].op == "lambda")):
            return args[0].sort, args[0].arity - 1
    elif op == "call" and isinstance(data, Callee) and data.accepts(args):
        return data.body.sort, 0
    kinds = ", ".join("integral" if a.partial else "family" if a.arity else a.sort for a in args)
    raise Refused(f"'{op}' cannot be applied to: {kinds}")


def _is_exact(number: object) -> bool:
    """NumPy's integers can get into a `Fraction`, and they wrap round."""
    return type(number) is Fraction and type(number.numerator) is type(number.denominator) is int


def _fits(t: Term, argument: Argument) -> bool:
    sort: Sort | Any = argument.sort
    if t.partial and not argument.partial:
        return False
    while sort[0] == "family":
        if t.op != "lambda":
            return False
        t, sort = t.args[0], sort[2]
    return not t.arity and (t.sort == _KINDS.get(sort[0], "value") or (sort[0], t.sort) == ("domain", "region"))


def stands_for(value: Term, variable: Term) -> bool:
    """Whether `value` is of the kind of `variable`. A matrix may stand for the array of a matrix variable."""
    sorts = value.sort == variable.sort or (value.sort, variable.sort) == ("matrix", "value")
    return sorts and value.arity == variable.arity


class Callee(ABC):
    """What a term needs to know of the definition that it calls: see `definitions.py`."""

    body: Term

    @abstractmethod
    def accepts(self, args: tuple[Term, ...]) -> bool: ...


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
    return make(t.op, *args, data=t.data)


@memoised
def shift(t: Term, by: int, depth: int) -> Term:
    """`t`, moved under `by` more binders, or out of one that it does not refer to."""
    if t.loose <= depth or not by:
        return t
    if t.op != "bound":
        return rebuild(t, [shift(a, by, depth + (t.op == "lambda")) for a in t.args])
    if t.data + by < depth:
        raise Refused("a size depends on the index that is summed or multiplied over")
    return make("bound", data=t.data + by)


@memoised
def _fill(t: Term, value: Term, depth: int) -> Term:
    if t.loose <= depth:
        return t
    if t.op == "bound":
        return shift(value, depth, 0) if t.data == depth else make("bound", data=t.data - 1)
    return rebuild(t, [_fill(a, value, depth + (t.op == "lambda")) if a.loose else a for a in t.args])


@memoised
def _close(t: Term, variable: Term, depth: int) -> Term:
    if t is variable:
        return make("bound", data=depth)
    return rebuild(t, [_close(a, variable, depth + (t.op == "lambda")) if variable in a.free else a for a in t.args])


def _contract(t: Term) -> Term:
    """g for (j ↦ g[j])."""
    if t.op == "lambda":
        body = _contract(t.args[0])
        if body.op == "apply" and body.args[1].op == "bound" and body.args[1].data == 0:
            with suppress(Refused):  # unless g itself depends on j
                return shift(body.args[0], -1, 0)
    return t


def function(variable: Term, body: Term) -> Term:
    """The family `variable ↦ body`."""
    if variable.op != "var" or not _fits(variable, Argument(("a",))) or body.loose:
        raise Refused(f"{variable} cannot be an index")
    return make("lambda", _close(body, variable, 0))


def substitute(t: Term, values: Mapping[Term, Term]) -> Term:
    """Put values for variables, all at once."""
    return _substituted(t, values, 0, {})


def _substituted(t: Term, values: Mapping[Term, Term], depth: int, done: dict[tuple[Term, int], Term]) -> Term:
    if t.free.isdisjoint(values):
        return t
    if t.op == "var":
        if not stands_for(values[t], t):
            raise Refused(f"{values[t]} cannot stand for {t}")
        return shift(values[t], depth, 0) if values[t].loose else values[t]
    if (t, depth) not in done:
        done[t, depth] = rebuild(t, [_substituted(a, values, depth + (t.op == "lambda"), done) for a in t.args])
    return done[t, depth]


def transform(t: Term, change: Callable[[Term], Term]) -> Term:
    """Rebuild `t` from the leaves up, passing each part through `change`."""
    done: dict[Term, Term] = {}

    def visit(t: Term) -> Term:
        if t not in done:
            done[t] = change(rebuild(t, [visit(a) for a in t.args]) if t.args else t)
        return done[t]

    return visit(t)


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
    return make("var", data=Variable(name, arity, "value", Mark()))
