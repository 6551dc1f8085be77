"""From a syntax tree to a term. Any node that is not named here, or among the reader's forms, is refused."""

from __future__ import annotations

import ast
import difflib
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import TypeAlias

from derive import functions, vocabulary
from derive import language as say
from derive.distributions import Law
from derive.kernel.definitions import Definition, unfolded
from derive.kernel.terms import Refused, Term, fresh, function, substitute, subterms, transform
from derive.parsing import arithmetic
from derive.parsing.declarations import Binder, Declarations, Enclosure
from derive.parsing.sizes import checked, exact
from derive.parsing.subscripts import conjuncts
from derive.parsing.syntax import TOO_DEEP, Syntax, Unreadable
from derive.proposers.facts import Facts

MOST_LEVELS = 50
INFINITIES = {"inf", "infty", "infinity"}  # as other programs spell it, in any case
_CONSTANTS = {"pi": say.pi, "π": say.pi, "EulerGamma": say.EulerGamma}
# These are never variables. The name of any other function is one, unless it is applied.
RESERVED = {*_CONSTANTS, "oo", "exp", "log", "sqrt", "Abs", "Gamma", "factorial", "binomial"}
RESERVED |= {"Sum", "Product", "Integral"}
_MISPLACED = "an integral, a limit or a derivative cannot be rounded, count terms, or be the point of a derivative"
_METHODS = {"T": "transpose", "I": "inv"} | {name: name for name in ("transpose", "inv", "det", "trace", "rank")}

Form: TypeAlias = "Callable[[Reader, Sequence[ast.expr]], Term]"  # it reads its own arguments


@dataclass(frozen=True)
class Reader:
    syntax: Syntax
    forms: Mapping[str, Form]
    random_variable: Callable[[Reader, str], Term]
    declared: Declarations
    given: tuple[Term, ...] = ()  # what is known here: assumptions, and the ranges of the indices around
    indices: Mapping[str, Term] = field(default_factory=dict)  # bound by the sums and integrals around
    binders: Mapping[str, Binder] = field(default_factory=dict)  # how they are; none for the arguments of a definition
    points: frozenset[Term] = frozenset()  # those of them that vary continuously
    integrated: frozenset[Term] = frozenset()  # those of them whose values no assumption can list
    defining: tuple[str, ...] = ()  # the random variables whose distributions are being read
    averaging: tuple[str, ...] = ()  # those over which the nearest expectation around is taken
    named: tuple[str, ...] = ()  # those of them whose distributions it gives itself
    level: int = 0
    signed_integrals: bool = True  # if not, an integral is undefined where its limits are reversed

    @contextmanager
    def at(self, node: ast.expr) -> Iterator[Reader]:
        """A reader one level deeper. A refusal inside the block is placed at `node`."""
        try:
            if self.level >= MOST_LEVELS:
                raise Unreadable(f"{TOO_DEEP}: the limit is {MOST_LEVELS} levels")
            yield replace(self, level=self.level + 1)
        except (Unreadable, Refused) as cause:
            is_misplaced = re.search("cannot be applied to: .*integral", str(cause))
            raise self.syntax.error(_MISPLACED if is_misplaced else cause, node) from None
        except RecursionError:
            raise self.syntax.error(TOO_DEEP, node) from None

    def word(self, node: ast.expr) -> str:
        return self.syntax.words[node.id] if isinstance(node, ast.Name) else ""

    def called(self, node: ast.expr) -> tuple[str, list[ast.expr]]:
        """The name and arguments of `node` if it is a call, else an empty name."""
        return (self.word(node.func), node.args) if isinstance(node, ast.Call) and not node.keywords else ("", [])

    def name(self, node: ast.expr, role: str) -> str:
        word = self.word(node)
        if not word.isidentifier() or word in RESERVED:
            raise self.syntax.error(f"only the name of a variable can {role}", node)
        return word

    def holds(self, formula: Term) -> bool:
        known = not any(side.partial for side in formula.args) and Facts().assume(*self.given).holds(formula)
        if not known:
            self.declared.doubts.add(formula)
        return known

    def knowing(self, *formulas: Term) -> Reader:
        return replace(self, given=(*self.given, *formulas))

    def binding(
        self, name: str, binder: Binder = "range", *, continuous: bool = False, integrated: bool = False
    ) -> tuple[Term, Reader]:
        """A new index, and the reader for which `name` stands for it."""
        index = fresh(name)
        self.declared.bound.add(name)
        points = self.points | {index} if continuous else self.points
        unlisted = self.integrated | {index} if integrated else self.integrated
        indices, binders = {**self.indices, name: index}, {**self.binders, name: binder}
        return index, replace(self, indices=indices, binders=binders, points=points, integrated=unlisted)

    def varies(self, t: Term) -> bool:
        """Whether `t` is random, or depends on the variable of an integral or a series around here."""
        return not t.free.isdisjoint(self.integrated.union(map(say.variable, self.declared.random)))

    def with_doubts(self, of: Law) -> Law:
        """A constraint on what varies cannot be assumed, so it must be shown."""
        constraints = conjuncts(say.And(*of.constraints))
        return replace(of, doubts=tuple(c for c in constraints if self.varies(c) and (c.loose or not self.holds(c))))

    def family(self, index: Term, body: Term) -> Term:
        """`index ↦ body`, which will be printed with the name that was typed."""
        return self.declared.names.add(function(index, body), index.data.name)

    def in_scope(self, t: Term) -> Term:
        """`t`, which was read elsewhere, with its variables bound by the sums, integrals and limits around here."""
        for x in t.free:
            if x.data.mark is None:
                self._keep_sizes(x.data.name)
        captured = [x for x in t.free if x.data.mark is None and not x.arity and x.data.name in self.indices]
        return substitute(t, {x: self.indices[x.data.name] for x in captured})

    def enter(self, definition: Definition, arguments: Sequence[Term]) -> None:
        """Take note of the variables that a use of a `let` or a `density` puts where a name is bound."""
        passed = dict(zip(definition.indices, arguments, strict=True))
        meant = passed | {y: self.in_scope(y) for y in definition.variables[len(passed) :]}
        rebound = [x for x, argument in passed.items() if not _is_named(argument, x.data.name)]
        kept = [z for y, value in meant.items() if y not in rebound for z in value.free]
        self.declared.enclosed.update(Enclosure(x.data.name, "value", z) for x in rebound for z in kept)
        for name, binder, y in self.declared.enclosed_in.get(definition.name, ()):
            self.declared.enclosed.update(Enclosure(name, binder, z) for z in (meant[y].free if y in meant else ()))

    def value(self, node: ast.expr) -> Term:
        """A number or a matrix."""
        with self.at(node) as inner:
            t = checked(inner._value(node))
            bound = [(name, binder) for name, binder in self.binders.items() if name in self.indices]
            bound += [(name, "range") for name in self.named if name not in self.defining]
            self.declared.enclosed.update(Enclosure(name, binder, y) for name, binder in bound for y in t.free)
            if not t.shape:
                arithmetic.refuse_placeholders(t, self.declared)
            return t

    def number(self, node: ast.expr) -> Term:
        t = self.value(node)
        if not t.shape:
            return t
        with self.at(node):
            return arithmetic.as_number(t, self.declared)

    def matrix(self, node: ast.expr) -> Term:
        t = self.value(node)
        if not t.shape and not t.partial and any(part.shape for part in subterms(t)):  # such as 1 + x′Ax
            return t * say.Identity(1)
        if not t.shape:
            raise self.syntax.error(
                f"{t} is a number; declare a matrix with an assumption, as in Matrix(X, n, p)", node
            )
        return t

    def integer(self, node: ast.expr) -> Term:
        t = self.number(node)
        if t.partial or not self.points.isdisjoint(unrounded(t)) or (t.op == "num" and t.data.denominator > 1):
            raise self.syntax.error(f"a subscript, a size or a limit of a sum must be an integer, unlike {t}", node)
        return t

    def infinity(self, node: ast.expr) -> int:
        """1 for oo, −1 for -oo, and 0 for anything else."""
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub | ast.UAdd):
            return (self.word(node.operand) == "oo") * (-1 if isinstance(node.op, ast.USub) else 1)
        return int(self.word(node) == "oo")

    def _value(self, node: ast.expr) -> Term:
        match node:
            case ast.Name():
                return self._word(self.word(node))
            case ast.UnaryOp(ast.USub(), part):
                return -self.value(part)
            case ast.UnaryOp(ast.UAdd(), part):
                return self.value(part)
            case ast.BinOp(base, ast.Pow(), exponent):
                return arithmetic.power(self.value(base), self.number(exponent), self.declared)
            case ast.BinOp(_, ast.Add() | ast.Sub()):
                return arithmetic.total(self._run(node, ast.Add, ast.Sub), self.declared)
            case ast.BinOp(_, ast.Mult() | ast.Div()):
                return arithmetic.product(self._run(node, ast.Mult, ast.Div), self.declared)
            case ast.Subscript():
                return self._member(node)
            case ast.Attribute(part, method) | ast.Call(ast.Attribute(part, method), [], []):
                if (word := self.syntax.words[method]) not in _METHODS:
                    raise Unreadable(f".{word} is not allowed; a matrix has .T and .inv()")
                return self.forms[_METHODS[word]](self, [part])
            case ast.Call(ast.Name() as name, arguments, []):
                return self._call(self.word(name), arguments)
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
        return [(inverted, self.value(part)) for inverted, part in [(False, node), *reversed(parts)]]

    def _word(self, word: str) -> Term:
        if word[0] in "'\"":
            raise Unreadable(f"{word} can only be the side of a limit, as in Limit(f, x, 0, '+')")
        if not word.isidentifier():
            return say.term(exact(word))
        if word in _CONSTANTS:
            return _CONSTANTS[word]
        if word == "oo":
            raise Unreadable("oo can only be a limit of a sum or an integral, or the point or the value of a Limit")
        if word in RESERVED:
            raise Unreadable(f"{word} is a function; write {word}(...)")
        if word in self.indices:
            if self.indices[word].shape:
                self._keep_sizes(word)
            return self.indices[word]
        if word in self.declared.definitions:
            return self._defined(self.declared.definitions[word], [])
        if word in self.declared.random:
            return self.random_variable(self, word)
        return self._declared(word, [])

    def _declared(self, name: str, subscripts: list[Term]) -> Term:
        """A variable or a member of a family, with the sizes that were declared for it."""
        if name not in self.declared.matrices:
            return reduce(Term.__getitem__, subscripts, say.variable(name, len(subscripts)))
        own, *sizes = self.declared.matrices[name]
        if len(subscripts) < len(own):
            raise Unreadable(f"{name} is a family of matrices, so it needs its subscript")
        member = reduce(Term.__getitem__, subscripts[: len(own)], say.variable(name, len(own)))
        rows, columns = (self.size_of(name, substitute(n, dict(zip(own, subscripts, strict=False)))) for n in sizes)
        return _entry(say.Matrix(member, rows, columns), subscripts[len(own) :])

    def size_of(self, name: str, size: Term) -> Term:
        """A declared size of the matrix `name`. It would stay fixed while an index of the same name moved."""
        moving = self.indices.keys() | self.declared.random.keys()
        if names := sorted(moving & {x.data.name for x in size.free if x.data.mark is None and not x.arity}):
            raise Unreadable(
                f"the sizes of {name} are fixed, so {names[0]} cannot be bound or random here; "
                f"give that variable another name, or declare a family, as in Matrix({name}[j], n[j], p)"
            )
        return size

    def _keep_sizes(self, name: str) -> None:
        """Refuse `name` if it was declared a matrix, with a size that is bound here."""
        if name in self.declared.matrices:
            own, *sizes = self.declared.matrices[name]
            for size in sizes:
                self.size_of(name, substitute(size, {j: fresh(j.data.name) for j in own}))

    def _member(self, node: ast.expr) -> Term:
        parts: list[ast.expr] = []
        while isinstance(node, ast.Subscript):
            parts[:0] = (node.slice.elts if isinstance(node.slice, ast.Tuple) else []) or [node.slice]
            node = node.value
        if len(parts) > MOST_LEVELS:
            raise Unreadable(TOO_DEEP)
        name, subscripts = self.word(node), [self.integer(part) for part in parts]
        definition = self.declared.definitions.get(name)
        if definition and definition.indices and name not in self.indices:
            return self._defined(definition, subscripts)
        if name and not definition and name not in self.indices and name not in self.declared.random:
            return self._declared(self.name(node, "take a subscript"), subscripts)
        if not (whole := self.value(node)).shape:
            if name in self.indices:
                raise Unreadable(f"{name} is an index or a variable of integration here, so it takes no subscript")
            raise Unreadable("only a matrix or the name of a variable can take a subscript")
        return _entry(whole, subscripts)

    def _defined(self, definition: Definition, arguments: Sequence[Term]) -> Term:
        if len(arguments) != (count := len(definition.indices)):
            raise Unreadable(f"{definition.name} takes {count or 'no'} argument{'s' * (count != 1)}")
        self.enter(definition, arguments)
        call = self.in_scope(definition(*arguments))
        whole = self.declared.expanded(call)  # it is refused here if its arguments do not fit
        guarded = self._guarded(whole) if self.varies(whole) else whole
        return call if guarded is whole else guarded

    def _guarded(self, t: Term) -> Term:
        """`t`, which was read elsewhere, with each density undefined where a parameter that varies is out of range."""

        def guard(part: Term) -> Term:
            law = self.declared.law_of(part)
            return part if law is None else self.with_doubts(law).density(part.args[0])

        return transform(t, guard)

    def _call(self, name: str, arguments: Sequence[ast.expr]) -> Term:
        if name in self.declared.definitions:
            return self._defined(self.declared.definitions[name], [self.value(part) for part in arguments])
        if name in self.forms:
            return self.forms[name](self, arguments)
        if name in vocabulary.NAMES:
            t = vocabulary.applied(name, [self.number(part) for part in arguments], self.holds)
            if t.op == "call" and any(part.partial for part in t.args):
                unfolded(t)  # it is refused here if an integral would be a limit of a product
            return t
        if name in self.declared.distributions:
            raise Unreadable(f"{name}(...) is a distribution, not a number; write pdf({name}(...), x) for its density")
        known = {word.lower(): word for word in sorted({*vocabulary.NAMES, *self.forms, *self.declared.definitions})}
        near = [known[word] for word in difflib.get_close_matches(name.lower(), known, 1, 0.75)]
        raise Unreadable(
            f"{name} is not a function: write {f'{near[0]}, or ' if near else ''}{name}*(...) for a product"
        )


def _is_named(t: Term, name: str) -> bool:
    """Whether `t` is the number or the matrix of that name."""
    array = t.args[0] if t.op == "matrix" else t
    return array.op == "var" and array.data.name == name


def _entry(matrix: Term, subscripts: Sequence[Term]) -> Term:
    if not subscripts:
        return matrix
    if len(subscripts) == 1 and matrix.shape[1] is say.term(1):
        subscripts = [*subscripts, say.term(1)]
    if len(subscripts) != 2:
        raise Unreadable("an entry of a matrix has two subscripts, and one of a column has one")
    return functions.entry(matrix, *subscripts, *matrix.shape)


def unrounded(t: Term) -> frozenset[Term]:
    """The variables of `t`, but for those that are only rounded."""
    if t.op == "call" and t.data in (functions.floor, functions.ceiling):
        return frozenset()
    return t.free if t.op == "var" else frozenset().union(*map(unrounded, t.args))


def finite(t: Term) -> Term:
    """`t`, unless it holds a variable that was surely meant as infinity."""
    if names := sorted(x.data.name for x in t.free if x.data.name.lower() in INFINITIES):
        raise Unreadable(f"{names[0]} would be a variable; write oo for infinity")
    return t


def exactly(count: int, arguments: Sequence[ast.expr], example: str) -> Sequence[ast.expr]:
    if len(arguments) != count:
        raise Unreadable(f"it has the wrong number of arguments; write it as {example}")
    return arguments
