"""A SymPy expression, read node by node as a term."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import reduce

import sympy
from sympy import oo

from derive import language as say
from derive.export.values import Value
from derive.kernel.terms import Term, fresh, function, make


def _product(*factors: Term) -> Term:
    """With divisors last, so that it prints as one fraction."""
    if factors[0].op == "num" and factors[0].data.denominator > 1:
        number = factors[0].data
        top = [say.term(number.numerator)] * (number.numerator != 1)
        factors = (*top, say.term(number.denominator) ** -1, *factors[1:])
    return reduce(Term.__mul__, sorted(factors, key=lambda f: f.op == "pow" and f.args[1] is say.term(-1)))


_OPERATIONS: dict[Value, Callable[..., Term]] = {
    sympy.Add: lambda *terms: reduce(Term.__add__, terms),
    sympy.Mul: _product,
    sympy.Pow: Term.__pow__,
    sympy.exp: say.exp,
    sympy.log: say.log,
    sympy.Abs: say.Abs,
    sympy.gamma: say.Gamma,
    sympy.loggamma: lambda x: say.log(say.Gamma(x)),
    sympy.factorial: lambda x: say.Gamma(x + 1),
    sympy.beta: lambda a, b: say.Gamma(a) * say.Gamma(b) / say.Gamma(a + b),
    sympy.cosh: lambda x: (say.exp(x) + say.exp(-x)) / 2,
    sympy.sinh: lambda x: (say.exp(x) - say.exp(-x)) / 2,
    sympy.tanh: lambda x: (say.exp(2 * x) - 1) / (say.exp(2 * x) + 1),
    sympy.Min: lambda *xs: reduce(lambda a, b: say.Cases(a <= b, a, b), xs),
    sympy.Max: lambda *xs: reduce(lambda a, b: say.Cases(a <= b, b, a), xs),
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
_CONSTANTS = {sympy.pi: say.pi, sympy.E: say.exp(1), sympy.true: say.true, sympy.false: say.false}


def from_sympy(expression: Value, known: Mapping[Value, Term] | None = None) -> Term:
    """A scalar SymPy expression or condition as a term, for the kernel to judge.

    A symbol becomes the variable of its name, unless `known` gives a term for it. Its assumptions are dropped. A sum or
    an integral between symbolic limits takes our meaning: it is empty if they are reversed.

    >>> x, a = sympy.symbols("x a")
    >>> from_sympy(sympy.Integral(sympy.exp(-a * x), (x, 0, oo)) / 2)
    (∫₀^∞ exp(−a x) dx)/2
    """
    if isinstance(expression, int | Fraction):
        return say.term(expression)
    if not isinstance(expression, sympy.Basic):
        raise ValueError(f"from_sympy takes a SymPy expression, not {type(expression).__name__}")
    names = [s.name for s in expression.free_symbols if s.is_Symbol and s not in (known or {})]
    if twice := sorted({name for name in names if names.count(name) > 1}):
        raise ValueError(f"two different SymPy symbols are both named {twice[0]}")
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
    if e.func in _OPERATIONS:
        parts = e.as_ordered_terms() if e.is_Add else e.args
        return _OPERATIONS[e.func](*(_read(part, known) for part in parts))
    if e.is_Float:
        raise ValueError(f"{e} is a float; write it as a sympy.Rational")
    raise ValueError(f"the language has no counterpart of SymPy's {e}")


def _over(e: Value, limits: Value, known: Mapping[Value, Term]) -> Term:
    if not limits:
        return _read(e.function, known)
    (symbol, low, high), index = limits[-1], fresh(limits[-1][0].name)
    if (high - low + (0 if isinstance(e, sympy.Integral) else 1)).is_negative:
        raise ValueError(f"the limits of {e} are reversed")
    body = function(index, _over(e, limits[:-1], {**known, symbol: index}))
    ends = [_read(end, known) for end, infinite in ((low, -oo), (high, oo)) if end != infinite]
    if isinstance(e, sympy.Integral):
        return make(
            "integral", make(("between", "above", "below", "line")[(high == oo) + 2 * (low == -oo)], *ends), body
        )
    if len(ends) < 2:
        raise ValueError(f"the language has only finite sums and products, unlike {e}")
    return make("sum" if isinstance(e, sympy.Sum) else "prod", say.Range(*ends), body)
