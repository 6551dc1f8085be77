"""From a syntax tree to a term. Any node that is not named here is refused."""

from __future__ import annotations

import ast
import difflib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import reduce

from derive import language as say
from derive.kernel.facts import NOTHING
from derive.kernel.terms import Refused, Term, fresh, function, make
from derive.library.binomials import binomial
from derive.parsing.sizes import checked, exact
from derive.parsing.syntax import TOO_DEEP, Unreadable, syntax

MOST_LEVELS = 50

_FUNCTIONS: dict[str, Callable[..., Term]] = {
    "exp": say.exp,
    "log": say.log,
    "sqrt": say.sqrt,
    "Abs": say.Abs,
    "Gamma": say.Gamma,
    "factorial": lambda n: say.Gamma(n + 1),
    "binomial": binomial,
}
_BINDERS = {"Sum": "sum", "Product": "prod", "Integral": "integral"}
_RELATIONS: dict[type, Callable[[Term, Term], Term]] = {
    ast.Eq: say.Eq,
    ast.NotEq: say.Ne,
    ast.Lt: Term.__lt__,
    ast.LtE: Term.__le__,
    ast.Gt: Term.__gt__,
    ast.GtE: Term.__ge__,
}
INFINITIES = {"inf", "infty", "infinity"}  # as other programs spell it, in any case
RESERVED = {*_FUNCTIONS, *_BINDERS, "pi", "π", "oo"}


def parse_expression(text: str) -> Term:
    """A number, such as `x^(a-1) * exp(-x) / Gamma(a)`. Its variables are `variable(name)`, or `families(name)`."""
    with reading(text) as (reader, tree):
        return reader.number(tree)


def parse_condition(text: str) -> Term:
    """A formula, such as `0 < p < 1 and Integer(n)`."""
    with reading(text) as (reader, tree):
        return reader.condition(tree)


def parse_interval(text: str) -> Term:
    """A region of integration, such as `(0, oo)` or `-oo, oo`."""
    with reading(text) as (reader, tree):
        if not isinstance(tree, ast.Tuple) or len(tree.elts) != 2:
            raise Unreadable("an interval is written as (0, oo)")
        region = reader.region(*tree.elts)
        if region is None or (region.op == "between" and region.args[0] is region.args[1]):
            raise Unreadable("the interval is empty")
        return region


@contextmanager
def reading(text: str) -> Iterator[tuple[Reader, ast.expr]]:
    """A reader and the tree to give it. Every refusal inside the block names the text."""
    if not isinstance(text, str):
        raise ValueError(f"a formula is given as text, not as {type(text).__name__}")
    try:
        parsed = syntax(text)
        yield Reader(parsed.words), parsed.tree
    except (Unreadable, Refused) as cause:
        raise ValueError(f"cannot read {text if len(text) <= 60 else text[:57] + '...'!r}: {cause}") from None


@dataclass(frozen=True)
class Reader:
    words: dict[str, str]
    indices: dict[str, Term] = field(default_factory=dict)  # bound by the sums and integrals around
    points: frozenset[Term] = frozenset()  # those of them that are variables of integration
    level: int = 0
    bound_names: set[str] = field(default_factory=set)  # all that have been read; terms do not keep them

    def _deeper(self) -> Reader:
        if self.level >= MOST_LEVELS:
            raise Unreadable(f"{TOO_DEEP}: the limit is {MOST_LEVELS} levels")
        return replace(self, level=self.level + 1)

    def condition(self, node: ast.expr) -> Term:
        inner = self._deeper()
        match node:
            case ast.Compare(left, relations, others) if all(type(r) in _RELATIONS for r in relations):
                sides = [inner.number(side) for side in (left, *others)]
                links = [_RELATIONS[type(r)](a, b) for r, a, b in zip(relations, sides, sides[1:], strict=False)]
                return links[0] if len(links) == 1 else say.And(*links)
            case ast.BoolOp(connective, parts):
                return (say.And if isinstance(connective, ast.And) else say.Or)(*map(inner.condition, parts))
            case ast.UnaryOp(ast.Not(), part):
                return say.Not(inner.condition(part))
            case ast.Call(ast.Name(name), [number], []) if self.words[name] == "Integer":
                return say.Integer(inner.number(number))
            case ast.Call(ast.Name(name), [body, limits], []) if self.words[name] == "ForAll":
                return inner._bind("forall", limits, lambda reader: reader.condition(body))
        self.number(node)
        raise Unreadable("it states nothing; write an identity as LHS = RHS, and an assumption as a > 0 or Integer(n)")

    def number(self, node: ast.expr) -> Term:
        return checked(self._deeper()._number(node))

    def _number(self, node: ast.expr) -> Term:
        match node:
            case ast.Name(name):
                return self._word(self.words[name])
            case ast.UnaryOp(ast.USub(), part):
                return -self.number(part)
            case ast.UnaryOp(ast.UAdd(), part):
                return self.number(part)
            case ast.BinOp(base, ast.Pow(), exponent):
                return self.number(base) ** self.number(exponent)
            case ast.BinOp(_, ast.Add() | ast.Sub()):
                return make("add", *(-t if inverse else t for inverse, t in self._run(node, ast.Add, ast.Sub)))
            case ast.BinOp(_, ast.Mult() | ast.Div()):
                return _product(self._run(node, ast.Mult, ast.Div))
            case ast.Subscript():
                return self._member(node)
            case ast.Call(ast.Name(name), arguments, []):
                return self._call(self.words[name], arguments)
            case ast.Call():
                raise Unreadable("no operator stands before a bracket; a product needs its *")
            case ast.Tuple():
                raise Unreadable("a comma or an empty bracket is out of place; write decimals with a point")
            case ast.List():
                raise Unreadable("square brackets are for subscripts, as in x[j]; group with round ones")
        raise Unreadable("a number is wanted where a condition or a stray sign stands")

    def _run(self, node: ast.expr, direct: type, inverse: type) -> list[tuple[bool, Term]]:
        """The parts of a − b + c or a/b*c, side by side so that a long run is not deep."""
        parts = []
        while isinstance(node, ast.BinOp) and isinstance(node.op, (direct, inverse)):
            parts.append((isinstance(node.op, inverse), node.right))
            node = node.left
        return [(inverted, self.number(part)) for inverted, part in [(False, node), *reversed(parts)]]

    def _word(self, word: str) -> Term:
        if not word.isidentifier():
            return say.term(exact(word))
        if word in ("pi", "π"):
            return say.pi
        if word == "oo":
            raise Unreadable("oo can only be a limit of an integral: sums and products are finite")
        if word in RESERVED:
            raise Unreadable(f"{word} is a function; write {word}(...)")
        return self.indices[word] if word in self.indices else say.variable(word)

    def _name(self, node: ast.expr, role: str) -> str:
        word = self.words[node.id] if isinstance(node, ast.Name) else ""
        if not word.isidentifier() or word in RESERVED:
            raise Unreadable(f"only the name of a variable can {role}")
        return word

    def _member(self, node: ast.expr) -> Term:
        subscripts: list[ast.expr] = []
        while isinstance(node, ast.Subscript):
            subscripts[:0] = (node.slice.elts if isinstance(node.slice, ast.Tuple) else []) or [node.slice]
            node = node.value
        name = self._name(node, "take a subscript")
        if name in self.indices:
            raise Unreadable(f"{name} is an index or a variable of integration here, so it takes no subscript")
        if len(subscripts) > MOST_LEVELS:
            raise Unreadable(TOO_DEEP)
        return reduce(Term.__getitem__, map(self._integer, subscripts), say.variable(name, len(subscripts)))

    def _integer(self, node: ast.expr) -> Term:
        t = self.number(node)
        if t.partial or not self.points.isdisjoint(t.free) or (t.op == "num" and t.data.denominator > 1):
            raise Unreadable(f"a subscript or a limit of a sum must be an integer, unlike {t}")
        return t

    def _call(self, name: str, arguments: list[ast.expr]) -> Term:
        if name in _BINDERS:
            if len(arguments) < 2:
                raise Unreadable(f"{name} needs its limits, as in Sum(x[j], (j, 1, k)) or Integral(f, (x, 0, oo))")
            *rest, limits = arguments  # of several limits, the first is the innermost
            return self._bind(
                _BINDERS[name], limits, lambda r: r._deeper()._call(name, rest) if rest[1:] else r.number(rest[0])
            )
        if name not in _FUNCTIONS:
            known = {known.lower(): known for known in (*_FUNCTIONS, *_BINDERS)} | {"ln": "log"}
            near = [known[word] for word in difflib.get_close_matches(name.lower(), known, 1, 0.75)]
            hint = f"write {near[0]}" if near else f"the functions are {', '.join([*_FUNCTIONS, *_BINDERS])}"
            raise Unreadable(f"{name} is not a function: {hint}, or {name}*(...) for a product")
        if len(arguments) != 1 + (name == "binomial"):
            raise Unreadable(f"{name} takes {'two arguments' if name == 'binomial' else 'one argument'}")
        return _FUNCTIONS[name](*map(self.number, arguments))

    def _bind(self, op: str, limits: ast.expr, body: Callable[[Reader], Term]) -> Term:
        if not isinstance(limits, ast.Tuple) or len(limits.elts) != 3:
            raise Unreadable("limits are written as (j, 1, k) or (x, 0, oo)")
        name, ends = self._name(limits.elts[0], "be summed or integrated over"), limits.elts[1:]
        index = fresh(name)
        self.bound_names.add(name)
        inner = replace(self, indices=self.indices | {name: index})
        if op != "integral":
            return make(op, say.Range(*(_finite(self._integer(end)) for end in ends)), function(index, body(inner)))
        rule = function(index, body(replace(inner, points=self.points | {index})))
        if (region := self.region(*ends)) is not None:
            return make("integral", region, rule)
        if (region := self.region(*ends[::-1])) is not None:
            return -make("integral", region, rule)
        raise Unreadable("both limits of an integral are the same infinity")

    def region(self, low: ast.expr, high: ast.expr) -> Term | None:
        """The interval between two limits, or None if they are plainly in the wrong order."""
        below, above = self._infinity(low), self._infinity(high)
        if below > 0 or above < 0:
            return None
        ends = [_finite(self.number(end)) for end, infinite in ((low, below), (high, above)) if not infinite]
        if ends[1:] and not any(end.partial for end in ends) and NOTHING.holds(ends[1] < ends[0]):
            return None
        return make(("between", "above", "below", "line")[above - 2 * below], *ends)

    def _infinity(self, node: ast.expr) -> int:
        match node:
            case ast.Name(name):
                return int(self.words[name] == "oo")
            case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, ast.Name() as part):
                return self._infinity(part) * (-1 if isinstance(sign, ast.USub) else 1)
        return 0


def _finite(t: Term) -> Term:
    """`t`, unless it holds a variable that was surely meant as infinity."""
    if names := sorted(x.data.name for x in t.free if x.data.name.lower() in INFINITIES):
        raise Unreadable(f"{names[0]} would be a variable; write oo for infinity, which only an integral can reach")
    return t


def _product(parts: list[tuple[bool, Term]]) -> Term:
    (_, top), (divides, bottom) = parts[:2]
    if divides and top.op == "num" == bottom.op and bottom.data:  # 1/2 is a number
        parts = [(False, say.term(top.data / bottom.data)), *parts[2:]]
    factors = [t**-1 if inverse else t for inverse, t in parts]
    return make("mul", *factors) if factors[1:] else factors[0]
