"""A SymPy expression, read node by node as a term."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import reduce

import sympy
from sympy import oo

from bayesproof.errors import BadInput
from derive import language as say
from derive import vocabulary
from derive.export.values import Value
from derive.kernel.definitions import unfolded
from derive.kernel.terms import Term, fresh, function, make, transform


def _sum(*terms: Term) -> Term:
    return reduce(Term.__add__, terms)


def _product(*factors: Term) -> Term:
    """With divisors last, so that it prints as one fraction."""
    if factors[0].op == "num" and factors[0].data.denominator > 1:
        number = factors[0].data
        top = [say.term(number.numerator)] * (number.numerator != 1)
        factors = (*top, say.term(number.denominator) ** -1, *factors[1:])
    return reduce(Term.__mul__, sorted(factors, key=lambda f: f.op == "pow" and f.args[1] is say.term(-1)))


_OPERATIONS: dict[Value, Callable[..., Term]] = {
    sympy.Add: _sum,
    sympy.Mul: _product,
    sympy.Pow: pow,
    sympy.Equality: say.Eq,
    sympy.Unequality: say.Ne,
    sympy.StrictLessThan: Term.__lt__,
    sympy.LessThan: Term.__le__,
    sympy.StrictGreaterThan: Term.__gt__,
    sympy.GreaterThan: Term.__ge__,
    sympy.And: say.And,
    sympy.Or: say.Or,
    sympy.Not: say.Not,
    sympy.Implies: say.Implies,
}
_CONSTANTS = {
    sympy.pi: say.pi,
    sympy.E: say.exp(1),
    sympy.EulerGamma: say.EulerGamma,
    sympy.true: say.true,
    sympy.false: say.false,
}


def from_sympy(expression: Value, known: Mapping[Value, Term] | None = None) -> Term:
    """A scalar SymPy expression or condition as a term, for the kernel to judge.

    A symbol becomes the variable of its name, unless `known` gives a term for it. Its assumptions are dropped, which
    `identity_from_sympy` keeps. Functions come as the kernel's operations, but for the binomial coefficient. Between
    reversed symbolic limits, a sum is empty and an integral is undefined.

    >>> x, a = sympy.symbols("x a")
    >>> from_sympy(sympy.Integral(sympy.exp(-a * x), (x, 0, oo)) / 2)
    (∫₀^∞ exp(−a x) dx)/2
    """
    if isinstance(expression, int | Fraction):
        return say.term(expression)
    if not isinstance(expression, sympy.Basic):
        raise BadInput(f"from_sympy takes a SymPy expression, not {type(expression).__name__}")
    names = [s.name for s in expression.free_symbols if s.is_Symbol and s not in (known or {})]
    if twice := sorted({name for name in names if names.count(name) > 1}):
        raise BadInput(f"two different SymPy symbols are both named {twice[0]}")
    return _read(expression, {**_CONSTANTS, **(known or {})})


def _read(e: Value, known: Mapping[Value, Term]) -> Term:
    if e in known:
        return known[e]
    if e.is_Rational:
        return say.term(Fraction(int(e.p), int(e.q)))
    if isinstance(e, sympy.Symbol):
        return say.variable(e.name)
    if isinstance(e, sympy.Indexed):
        family = known[e.base] if e.base in known else say.variable(e.base.name, len(e.indices))
        return reduce(Term.__getitem__, (_read(index, known) for index in e.indices), family)
    if isinstance(e, sympy.Piecewise) and e.args[-1].cond is sympy.true:
        result = _read(e.args[-1].expr, known)
        for value, condition in reversed(e.args[:-1]):
            result = say.Cases(_read(condition, known), _read(value, known), result)
        return result
    if isinstance(e, sympy.Sum | sympy.Product | sympy.Integral) and all(len(limit) == 3 for limit in e.limits):
        return _over(e, e.limits, known)
    if isinstance(e, sympy.Limit):
        return _limit(e, known)
    if isinstance(e, sympy.Derivative) and all(order.is_Integer for _, order in e.variable_count):
        by = [_read(x, known) for x, order in e.variable_count for _ in range(order)]
        return reduce(say.derivative_by, by, _read(e.expr, known))
    if isinstance(e, sympy.Subs):
        indices = [fresh(x.name) for x in e.variables]
        body = _read(e.expr, {**known, **dict(zip(e.variables, indices, strict=True))})
        return say.substitute(body, {x: _read(a, known) for x, a in zip(indices, e.point, strict=True)})
    if isinstance(e, sympy.hyper):
        upper, lower = ([_read(a, known) for a in parameters] for parameters in (e.ap, e.bq))
        return vocabulary.hypergeometric(upper, lower, _read(e.argument, known))
    if (name := type(e).__name__) in vocabulary.NAMES and getattr(sympy, name, None) is type(e):
        parts = e.args[:1] if isinstance(e, sympy.Heaviside) and e.args[1] == sympy.S.Half else e.args
        t = vocabulary.applied(name, [_read(part, known) for part in parts], lambda _: bool(parts[0].is_positive))
        return transform(t, _written_out)
    if e.func in _OPERATIONS:
        parts = e.as_ordered_terms() if e.is_Add else e.args
        return _OPERATIONS[e.func](*(_read(part, known) for part in parts))
    if e.is_Float:
        raise BadInput(f"{e} is a float; write it as a sympy.Rational")
    raise BadInput(f"the language has no counterpart of SymPy's {e}")


def _written_out(t: Term) -> Term:
    record = vocabulary.record_of(t)
    return transform(unfolded(t), _written_out) if record and t.op == "call" and record.sympy != "binomial" else t


def _limit(e: Value, known: Mapping[Value, Term]) -> Term:
    body, symbol, point, side = e.args
    index = fresh(symbol.name)
    if point in (oo, -oo):
        approach = say.upward if point == oo else say.downward
    else:
        approach = {"+": say.FromAbove, "-": say.FromBelow, "+-": say.Toward}[str(side)](_read(point, known))
    return make("limit", approach, function(index, _read(body, {**known, symbol: index})))


def _over(e: Value, limits: Value, known: Mapping[Value, Term]) -> Term:
    if not limits:
        return _read(e.function, known)
    (symbol, low, high), index = limits[-1], fresh(limits[-1][0].name)
    if (high - low + (0 if isinstance(e, sympy.Integral) else 1)).is_negative:
        raise BadInput(f"the limits of {e} are reversed")
    body = function(index, _over(e, limits[:-1], {**known, symbol: index}))
    ends = [_read(end, known) for end, infinite in ((low, -oo), (high, oo)) if end != infinite]
    if isinstance(e, sympy.Integral):
        return make(
            "integral", make(("between", "above", "below", "line")[(high == oo) + 2 * (low == -oo)], *ends), body
        )
    if isinstance(e, sympy.Sum) and high == oo and ends:
        return make("integral", say.From(ends[0]), body)
    if len(ends) < 2:
        raise BadInput(f"only a sum can be infinite, and only upward, unlike {e}")
    return make("sum" if isinstance(e, sympy.Sum) else "prod", say.Range(*ends), body)
