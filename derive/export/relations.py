"""A SymPy expression or relation, with its symbols' assumptions, as the text that `check` reads."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import sympy
from sympy.printing.str import StrPrinter

from bayesproof.errors import BadInput
from derive import vocabulary
from derive.export.values import Value
from derive.parsing import TypedIdentity, parse_identity
from derive.parsing.reader import INFINITIES, RESERVED

_NOT_NAMES = {*RESERVED, *INFINITIES, "and", "or", "not", "True", "False"}
_BINDERS = (sympy.Sum, sympy.Product, sympy.Integral, sympy.Limit, sympy.Subs)
_AS_PRINTED = (
    *(sympy.Add, sympy.Mul, sympy.Pow, sympy.Rational, sympy.Tuple, sympy.Symbol, sympy.Indexed, sympy.IndexedBase),
    *(sympy.Idx, sympy.Derivative, sympy.hyper, *_BINDERS),
    *(sympy.Piecewise, sympy.core.relational.Relational, sympy.And, sympy.Or, sympy.Not, sympy.Implies),
    *(sympy.MatrixSymbol, sympy.MatPow, sympy.Transpose, sympy.Trace, sympy.Determinant, sympy.MatrixBase),
    *(sympy.Identity, sympy.ZeroMatrix, sympy.OneMatrix, sympy.matrices.expressions.matexpr.MatrixElement),
    sympy.AppliedPredicate,
)
_CONSTANTS = (sympy.pi, sympy.E, sympy.EulerGamma, sympy.oo, -sympy.oo, sympy.true, sympy.false)
# What SymPy can assume of a number or matrix. Of the signs, the first that holds says all.
_SIGNS = {"zero": "{} = 0", "positive": "{} > 0", "negative": "{} < 0", "nonnegative": "{} >= 0"}
_SIGNS |= {"nonpositive": "{} <= 0", "nonzero": "{} != 0"}
_WHOLE = {"integer": "Integer({})", "even": "Integer(({})/2)", "odd": "Integer(({} + 1)/2)"}
_PREDICATES = _SIGNS | _WHOLE | {"symmetric": "Symmetric({})", "invertible": "Invertible({})"}
_PREDICATES |= {"positive_definite": "PositiveDefinite({})", "orthogonal": "Orthogonal({})", "real": "{0} = {0}"}
_UNSAID = ("prime", "composite", "irrational", "transcendental", "noninteger", "imaginary", "infinite")
_Scope = Sequence[tuple[Value, Value]]  # the bound symbols around, innermost first, each with a lower bound or -oo


def as_typed(statement: object, assumptions: Iterable[object] = ()) -> tuple[str, list[str]]:
    """The text of a statement, and of its assumptions with those of its symbols. Text is passed on as it is.

    >>> a, x = sympy.Symbol("a", positive=True), sympy.Symbol("x")
    >>> as_typed(sympy.Eq(sympy.Integral(sympy.exp(-a * x), (x, 0, sympy.oo)), 1 / a))
    ('Integral(exp(-a*x), (x, 0, oo)) = 1/a', ['a > 0'])
    """
    if statement in (True, False, sympy.true, sympy.false) and not isinstance(statement, sympy.Expr):
        raise BadInput(
            f"the statement is already {statement}: SymPy decided it, or == compared its sides; "
            "write Eq(left, right, evaluate=False)"
        )
    parts, printer = [statement, *assumptions], _Typist()
    text, *assumed = (part if isinstance(part, str) else printer.doprint(_sympy_object(part)) for part in parts)
    own = [fact for part in parts if isinstance(part, sympy.Basic) for fact in printer.assumptions_of(part)]
    return text, list(dict.fromkeys([*own, *assumed]))


def identity_from_sympy(statement: object, assumptions: Iterable[object] = ()) -> TypedIdentity:
    """A SymPy relation under its symbols' assumptions, and under others that are relations, `Q` predicates or text."""
    return parse_identity(*as_typed(statement, assumptions))


def _sympy_object(part: object) -> Value:
    if isinstance(part, bool):
        return sympy.true if part else sympy.false
    if not isinstance(part, sympy.Basic | sympy.MatrixBase):
        raise BadInput(f"a formula is given as text or as a SymPy expression, not as {type(part).__name__}")
    return part


def _spelled(name: str) -> str:
    """The name without LaTeX's backslashes and braces."""
    plain = re.sub(r"[\\{}]", "", name)
    if not plain.isidentifier() or plain in _NOT_NAMES:
        raise BadInput(f"{name!r} cannot be the name of a variable; rename that symbol")
    return plain


class _Typist(StrPrinter):  # type: ignore[misc]
    """SymPy's own spelling, for those of its classes that mean the same in our syntax."""

    def __init__(self) -> None:
        super().__init__()
        self._named: dict[str, Value] = {}
        self._families: dict[str, Value] = {}
        self._scope: _Scope = ()

    def _print(self, e: Value, **settings: object) -> str:
        if isinstance(e, sympy.Float):
            raise BadInput(f"{e} is a float; write it as a sympy.Rational")
        ours = type(e).__name__ in vocabulary.NAMES and getattr(sympy, type(e).__name__, None) is type(e)
        is_piece = type(e).__name__ == "ExprCondPair" or not isinstance(e, sympy.Basic)
        if not (ours or is_piece or isinstance(e, _AS_PRINTED) or e in _CONSTANTS):
            raise BadInput(f"the language has no counterpart of SymPy's {e}")
        if isinstance(e, sympy.Idx):  # it would print itself as its label, which two of them may share
            return self._print_Symbol(e)
        if isinstance(e, sympy.IndexedBase):
            return self._family(e)
        with self._binding(_bound_by(e)):
            return str(super()._print(e, **settings))

    @contextmanager
    def _binding(self, symbols: _Scope) -> Iterator[None]:
        outer, self._scope = self._scope, (*symbols, *self._scope)
        yield
        self._scope = outer

    def _print_Symbol(self, e: Value) -> str:
        name = _spelled(e.name)
        while isinstance(e, sympy.Dummy) and self._named.setdefault(name := name + "_", e) != e:
            pass
        if self._named.setdefault(name, e) != e:
            raise BadInput(f"two different SymPy symbols are both named {name}")
        return name

    _print_Dummy = _print_Wild = _print_MatrixSymbol = _print_Symbol

    def _family(self, e: Value) -> str:
        if not isinstance(e.label, sympy.Symbol):
            raise BadInput(f"the label of an IndexedBase must be a name or a Symbol, unlike {e.label}")
        name = self._print(e.label)
        if self._families.setdefault(name, e) != e:
            raise BadInput(f"two different SymPy families are both named {name}")
        return name

    def _enclosed(self, e: Value) -> str:
        is_compound = e.is_Add or e.is_Mul or e.is_Pow or (e.is_Number and not (e.is_Integer and e >= 0))
        return f"({self._print(e)})" if is_compound else self._print(e)

    def _print_Mul(self, e: Value) -> str:
        """SymPy's own printer drops brackets that an unevaluated divisor needs: it writes x/(1/2) as x/1/2."""
        sign, top, bottom = "", [], []
        for place, factor in enumerate(sorted(e.args, key=sympy.default_sort_key)):
            if factor.is_Rational and not place:
                sign = "-" * (factor.p < 0)
                top += [str(abs(factor.p))] * (abs(factor.p) != 1)
                bottom += [str(factor.q)] * (factor.q != 1)
            elif factor.is_Pow and factor.exp.is_Rational and factor.exp < 0:
                bottom.append(self._power(factor.base, -factor.exp))
            else:
                top.append(self._enclosed(factor))
        divisor = f"/({'*'.join(bottom)})" if bottom[1:] else "".join(f"/{text}" for text in bottom)
        return sign + ("*".join(top) or "1") + divisor

    def _print_Pow(self, e: Value) -> str:
        if e.exp in (-1, -sympy.S.Half):
            return f"1/{self._power(e.base, -e.exp)}"
        return self._power(e.base, e.exp)

    def _power(self, base: Value, exponent: Value) -> str:
        if exponent is sympy.S.Half:
            return f"sqrt({self._print(base)})"
        return self._enclosed(base) + ("" if exponent is sympy.S.One else f"**{self._enclosed(exponent)}")

    def _print_loggamma(self, e: Value) -> str:
        """SymPy's is complex at negative numbers, even where Γ is positive."""
        x = self._print(e.args[0])
        return f"Piecewise((loggamma({x}), {x} > 0))"

    def _print_harmonic(self, e: Value) -> str:
        """SymPy's harmonic(n, m) has values between the integers, and ours is a sum."""
        if e.args[1:] and not e.args[0].is_integer:
            raise BadInput(f"in {e}, the first argument must be known to be an integer")
        return str(self._print_Function(e))

    def _print_Subs(self, e: Value) -> str:
        if any(h.args[1:] for h in e.expr.atoms(sympy.harmonic)) and not all(x.is_integer for x in e.point):
            raise BadInput(f"{e} holds a harmonic number, so its point must be known to be an integer")
        return str(super()._print_Subs(e))

    def _print_Limit(self, e: Value) -> str:
        return f"Limit({self.stringify(e.args[:3], ', ')}, '{e.args[3]}')"

    def _print_Sum(self, e: Value) -> str:
        """SymPy follows Karr: from a to b < a − 1 is minus the sum, or one over the product, from b + 1 to a − 1."""
        name, runs = type(e).__name__, [(index, low) for index, low, _ in e.limits]
        if any(_may_be_reversed(one, [*runs[place + 1 :], *self._scope]) for place, one in enumerate(e.limits)):
            return self._both_ways(e, e.limits)
        with self._binding(runs):
            text = self._print(e.function)
        with self._binding([(index, -sympy.oo) for index, _ in runs]):
            return f"{name}({text}, {self.stringify(e.limits, ', ')})"

    def _both_ways(self, e: Value, limits: Sequence[Value]) -> str:
        if not limits:
            return self._print(e.function)
        name, (index, low, high) = type(e).__name__, limits[-1]

        def run(first: Value, last: Value) -> str:
            with self._binding([(index, first)]):
                body = self._both_ways(e, limits[:-1])
            return f"{name}({body}, ({self.stringify([index, first, last], ', ')}))"

        if not _may_be_reversed(limits[-1], self._scope):
            return run(low, high)
        return f"({run(low, high)} {'-' if name == 'Sum' else '/'} {run(high + 1, low - 1)})"

    _print_Product = _print_Sum

    def _print_Exp1(self, e: Value) -> str:
        return "exp(1)"

    def _print_Relational(self, e: Value) -> str:
        if not all(isinstance(side, sympy.Expr | sympy.MatrixBase) for side in e.args):
            raise BadInput(f"the language has no counterpart of SymPy's {e}")
        return f"{self._print(e.lhs)} {e.rel_op.replace('==', '=')} {self._print(e.rhs)}"

    def _print_And(self, e: Value) -> str:
        return f"{type(e).__name__}({self.stringify(e.args, ', ')})"

    _print_Or = _print_Not = _print_Implies = _print_Identity = _print_ZeroMatrix = _print_OneMatrix = _print_And

    def _print_MatrixBase(self, e: Value) -> str:
        rows = (f"[{self.stringify(row, ', ')}]" for row in e.tolist())
        return f"Matrix([{', '.join(rows)}])"

    def _print_MatrixElement(self, e: Value) -> str:
        row, column = map(self._counted_from_one, e.indices, e.parent.shape)
        return f"({self._print(e.parent)})[{row}, {column}]"

    def _counted_from_one(self, index: Value, size: Value) -> str:
        """SymPy counts from 0, and a negative index from the end."""
        forward = self._print(index + 1)
        if not _may_be_negative(index, self._scope):
            return forward
        backward = self._print(index + 1 + size)
        return backward if index.is_Number else f"Piecewise(({forward}, {self._print(index)} >= 0), ({backward}, True))"

    def _print_AppliedPredicate(self, e: Value) -> str:
        if str(e.function.name) not in _PREDICATES:
            raise BadInput(f"the language has no counterpart of SymPy's {e}")
        return _PREDICATES[str(e.function.name)].format(self._print(e.arguments[0]))

    def assumptions_of(self, e: Value) -> Iterator[str]:
        """What the free symbols, families and matrices of `e` were declared to be."""
        matrices = sorted(e.atoms(sympy.MatrixSymbol), key=str)
        for matrix in matrices:
            yield f"Matrix({self.stringify([matrix, *matrix.shape], ', ')})"
        members = sorted(e.atoms(sympy.Indexed), key=str)
        labels = {member.base.label for member in members}
        free = e.free_symbols.union(*(size.free_symbols for matrix in matrices for size in matrix.shape))
        for x in sorted(free - labels, key=str):
            if isinstance(x, sympy.Symbol | sympy.Idx):
                yield from _facts(x, self._print(x))
            if isinstance(x, sympy.Idx) and x.lower is not None:
                yield f"{self._print(x.lower)} <= {self._print(x)} <= {self._print(x.upper)}"
        unused = [name for name in (*"ijlrh", *(f"j{n}" for n in range(50))) if name not in map(str, free)]
        for member in members:
            yield from _facts(member, f"{self._print(member.base)}[{', '.join(unused[: member.rank])}]")


def _bound_by(e: Value) -> _Scope:
    """The symbols that `e` binds, unless it is a sum or a product."""
    if isinstance(e, sympy.Limit):
        return [(e.args[1], sympy.S.One if e.args[2] == sympy.oo else -sympy.oo)]
    return [(x, -sympy.oo) for x in e.variables] if isinstance(e, sympy.Integral | sympy.Subs) else []


def _may_be_reversed(limits: Value, scope: _Scope) -> bool:
    return _may_be_negative(limits[2] - limits[1] + 1, scope)


def _may_be_negative(e: Value, scope: _Scope) -> bool:
    """A bound symbol takes every value of its range, whatever it was declared to be."""
    for index, low in scope:
        is_unknown = low.is_infinite or low.has(*_BINDERS)
        e = e.subs(index, sympy.Dummy() if is_unknown else low + sympy.Dummy(nonnegative=True))
    return e.has(*_BINDERS) or not e.is_extended_nonnegative


def _facts(x: Value, name: str) -> Iterator[str]:
    if unsaid := [kind for kind in _UNSAID if getattr(x, f"is_{kind}")]:
        raise BadInput(f"{x} is assumed to be {unsaid[0]}, which the language cannot say; every variable is real")
    if x.is_real is False or x.is_commutative is False:
        raise BadInput(f"{x} is assumed not to be a real number; every variable is real")
    yield from (fact.format(name) for kind, fact in _WHOLE.items() if getattr(x, f"is_{kind}"))
    signs = (fact for kind, fact in _SIGNS.items() if getattr(x, f"is_{'extended_' * (kind != 'zero')}{kind}"))
    yield from [fact.format(name) for fact in signs][:1]
