"""What each variable stands for, inferred by unification from how it is used. A kind only guides the proposals."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal, TypeAlias

from derive.kernel.definitions import Definition
from derive.kernel.operations import BINDERS, STRICT
from derive.kernel.terms import Term, memoised

Form: TypeAlias = Literal["open", "number", "set", "point", "family", "matrix", "truth", "region", "approach"]
Role: TypeAlias = Literal["index", "limit", "size", "rows", "columns", "real", "integrated"]
"""An index or member; a limit of a range; a size of a matrix, or of a matrix variable; a variable of a limit,
a derivative or a region; and one of integration in particular."""


class Kind:
    """A set has the kind of its members as its one part. A point or a family has those of its index and its value."""

    __slots__ = ("form", "merged", "parts", "roles")

    def __init__(self, form: Form = "open", *parts: Kind, roles: Iterable[Role] = ()) -> None:
        self.form, self.parts, self.roles = form, parts, frozenset(roles)
        self.merged: Kind | None = None

    @property
    def root(self) -> Kind:
        return self if self.merged is None else self.merged.root

    def unify(self, other: Kind) -> None:
        a, b = self.root, other.root
        if a.form == "open":
            a, b = b, a
        if a is not b and b.form in ("open", a.form) and not a.holds(b) and not b.holds(a):
            b.merged, a.roles = a, a.roles | b.roles
            for mine, theirs in zip(a.parts, b.parts, strict=False):
                mine.unify(theirs)

    def holds(self, other: Kind) -> bool:
        return any(part.root is other or part.root.holds(other) for part in self.parts)

    def copy(self, copies: dict[Kind, Kind]) -> Kind:
        root = self.root
        if root not in copies:
            copies[root] = Kind(root.form, *[part.copy(copies) for part in root.parts], roles=root.roles)
        return copies[root]

    def applied(self, count: int) -> tuple[list[Kind], Kind]:
        """The kinds of a family's first indices, and of what it then gives."""
        indices, kind = list[Kind](), self.root
        while len(indices) < count and kind.form == "family":
            indices.append(kind.parts[0].root)
            kind = kind.parts[1].root
        return indices, kind


Kinds: TypeAlias = dict[Term, Kind]


def infer(formulas: Iterable[Term]) -> Kinds:
    kinds: Kinds = {}
    for formula in formulas:
        copies: dict[Kind, Kind] = {}
        for variable, kind in _scheme(formula)[0].items():
            kinds.setdefault(variable, kind.copy(copies)).unify(kind.copy(copies))
    return {variable: kind.root for variable, kind in kinds.items()}


@memoised
def _scheme(t: Term) -> tuple[Kinds, Kind]:
    """The most general kinds of the variables of `t`, and of its value. Each use takes a copy."""
    inference, result = _KindInference(), Kind()
    inference.visit(t, (), result)
    return inference.kinds, result


def _set(member: Kind) -> Kind:
    member.root.roles |= {"index"}
    return Kind("set", member)


def _number(*roles: Role) -> Kind:
    return Kind("number", roles=roles)


class _KindInference:
    def __init__(self) -> None:
        self.kinds: Kinds = {}
        self.seen: dict[tuple[Term, tuple[Kind, ...], frozenset[Role]], Kind] = {}

    def visit(self, t: Term, bound: tuple[Kind, ...], kind: Kind) -> None:
        if not t.free and not t.loose and (t.sort != "value" or t.op in ("add", "mul", "pow")):
            return kind.unify(Kind("number" if t.sort == "value" else "open"))
        key = t, bound[: t.loose], kind.root.roles
        if (t.free or t.loose) and self.seen.setdefault(key, kind) is not kind:  # ∅ is a set of any kind
            kind.unify(self.seen[key])
            return
        own, arguments = self._signature(t, bound, kind)
        kind.unify(own)
        if t.op == "lambda":
            bound = (own.parts[0], *bound)
        for argument, wanted in zip(t.args, arguments, strict=False):
            self.visit(argument, bound, wanted)
        for argument in t.args[len(arguments) :]:
            self.visit(argument, bound, Kind())

    def _signature(self, t: Term, bound: tuple[Kind, ...], kind: Kind) -> tuple[Kind, list[Kind]]:
        """The kind of `t`, and those of its first arguments."""
        a, b, count = Kind(), Kind(), len(t.args)
        sizes = kind.root.roles - {"real", "integrated"}
        match t.op:
            case "var":
                return self.kinds.setdefault(t, _declared(t)), []
            case "bound":
                return bound[t.data], []
            case "lambda":
                own = kind.root if kind.root.form == "family" else Kind("family", a, b)
                return own, [own.parts[1]]
            case "apply" | "at":
                a.roles = frozenset({"index"})
                return kind, [Kind("family" if t.op == "apply" else "point", a, kind), a]
            case "call":
                return _instance(t.data)
            case "add" | "mul":
                return _number(), [_number(*sizes) for _ in range(count)]
            case op if op in STRICT or op in ("num", "pi", "euler", "lt", "le", "integer", "converges"):
                return _number() if t.sort == "value" else a, [_number() for _ in range(count)]
            case "limit" | "eventually" | "derivative":
                first, body = _number() if t.op == "derivative" else a, b if t.op == "eventually" else _number()
                return Kind() if t.op == "eventually" else _number(), [first, Kind("family", _number("real"), body)]
            case "toward" | "from_above" | "from_below":
                return a, [_number()]
            case "from":
                return Kind("region", _number()), [_number("limit")]
            case "cases":
                return kind, [a, kind, kind]
            case "range":
                return _set(_number()), [_number("limit"), _number("limit")]
            case "set":
                return _set(a), [a] * count
            case "union" | "meet" | "minus" | "subset":
                return b if t.op == "subset" else _set(a), [_set(a), _set(a)]
            case "subsets":
                return _set(_set(a)), [_set(a)]
            case "orderings":
                return _set(Kind("point", _number(), a)), [_set(a)]
            case "put":
                return Kind("point", a, b), [Kind("point", a, b), a, b]
            case "eq":
                return b, [a, a]
            case "member":
                return b, [a, _set(a) if t.args[1].sort == "value" else Kind("region", a)]
            case "line" | "above" | "below" | "between":
                return Kind("region", _number()), [_number() for _ in range(count)]
            case "space":
                return Kind("region", Kind("point", a, b)), [_set(a), Kind("family", a, Kind("region", b))]
            case "vectors":
                return Kind("region", Kind("matrix")), [_number("size", "rows")]
            case "matrix":
                return Kind("matrix"), [Kind("matrix"), _number("size", "rows"), _number("size", "columns")]
            case "identity" | "zero" | "first" | "second":
                return a, [_number("size") for _ in range(count)]
            case "entries":
                return a, [_number("size"), _number("size"), Kind("family", _number(), Kind("family", _number(), b))]
            case "part":
                return b, [_set(a), Kind("family", a, _number("size")), a]
            case "eigenspace":
                return _set(a), [_set(a), Kind("family", a, b), _number("index")]
            case "scale":
                return a, [_number()]
        if t.op not in BINDERS and t.op != "eigenbasis":
            return a, []
        if t.args[0].sort == "region":
            a.roles = frozenset({"real", "integrated"} if t.op == "integral" else {"real"})
        domain = _set(a) if t.args[0].sort == "value" else Kind("region", a)
        body = _number(*sizes) if t.op in ("sum", "prod", "integral", "diagonal") else b
        return domain if t.op == "filter" else Kind(), [domain, Kind("family", a, body)]


def _declared(variable: Term) -> Kind:
    sort = variable.sort
    kind = Kind(sort) if sort in ("truth", "approach") else Kind("region", Kind()) if sort == "region" else Kind()
    for _ in range(variable.arity):
        kind = Kind("family", Kind(), kind)
    return kind


def _instance(definition: Definition) -> tuple[Kind, list[Kind]]:
    (kinds, result), copies = _scheme(definition.body), dict[Kind, Kind]()
    return result.copy(copies), [kinds.get(variable, Kind()).copy(copies) for variable in definition.variables]
