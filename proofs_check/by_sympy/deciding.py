"""Deciding a SymPy formula with SymPy. Nothing here knows of terms, the kernel or the evaluator."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from random import Random
from typing import Any, TypeAlias

import sympy
from sympy import oo
from sympy.core.relational import Relational
from sympy.polys.matrices import DomainMatrix

Expression: TypeAlias = Any
Point: TypeAlias = dict[sympy.Symbol, sympy.Rational]

_VALUES = tuple(map(sympy.Rational, ("2", "3", "1/2", "3/2", "1/3", "5", "2/3", "-1", "-2", "-1/2")))
_TRIES, _POINTS = 60, 3


def decide(statement: Expression, hypotheses: Sequence[Expression]) -> tuple[bool | None, Point]:
    """True if it holds for all values of its symbols; False, with a point that meets the hypotheses; or None."""
    facts = [fact for hypothesis in hypotheses for fact in sympy.And.make_args(hypothesis)]
    if sympy.false in facts:
        return None, {}
    symbols = sympy.Tuple(statement, *facts).free_symbols
    signed = {x: sympy.Symbol(x.name, **_assumptions(x, facts)) for x in symbols if x.is_Symbol}
    statement, *facts = (formula.xreplace(signed) for formula in (statement, *facts))
    while solved := next((dict([fact.args]) for fact in facts if _defines_a_symbol(fact)), None):
        statement, *facts = (formula.xreplace(solved) for formula in (statement, *facts))
    parts = [_worked_out(part) for part in sympy.And.make_args(statement)]
    for point in _points(sympy.Tuple(*parts, *facts).free_symbols, facts):
        if any(_fails(part, point) for part in parts):
            return False, point
    return all(map(_holds, parts)) or None, {}


def _assumptions(x: Expression, facts: Sequence[Expression]) -> dict[str, bool]:
    """Those that a fact about `x` alone implies."""
    found = {"real": True}
    for fact in facts:
        if fact == sympy.Ne(x, 0) or fact == sympy.Ne(0, x):
            found["zero"] = False
        elif isinstance(fact, Relational) and fact.rel_op in ("<", "<=", ">", ">="):
            strict = len(fact.rel_op) == 1
            if fact.gts == x and fact.lts.is_nonnegative:
                found["positive" if strict or fact.lts.is_positive else "nonnegative"] = True
            if fact.lts == x and fact.gts.is_nonpositive:
                found["negative" if strict or fact.gts.is_negative else "nonpositive"] = True
    return found


def _defines_a_symbol(fact: Expression) -> bool:
    return bool(fact.is_Equality and fact.lhs.is_Symbol and not fact.rhs.has(fact.lhs))


def _worked_out(formula: Expression) -> Expression:
    """With each inverse, determinant, trace and integral done, from the inside out."""
    if not formula.args or isinstance(formula, sympy.MatrixBase):
        return formula
    if isinstance(formula, sympy.Integral):
        return _integral(formula)
    parts = list(map(_worked_out, formula.args))
    if isinstance(formula, sympy.Determinant | sympy.Inverse):
        exact = DomainMatrix.from_Matrix(parts[0]).to_field()
        if isinstance(formula, sympy.Inverse):
            return exact.inv().to_Matrix().as_immutable()
        return exact.domain.to_sympy(exact.det())
    if isinstance(formula, Relational):
        return formula.func(*parts, evaluate=False)
    done = formula.func(*parts) if parts != list(formula.args) else formula
    return done.doit() if isinstance(done, sympy.MatrixExpr | sympy.Trace | sympy.Limit | sympy.Derivative) else done


def _integral(integral: Expression) -> Expression:
    inside = {x: sympy.Dummy(real=True, positive=low.is_nonnegative or None) for x, low, _ in integral.limits}
    integrand = sympy.expand_log(_worked_out(integral.function.xreplace(inside)))
    for x, low, high in integral.limits:
        gaussian = _gaussian(integrand, inside[x]) if (low, high) == (-oo, oo) else None
        limits = inside[x], low.xreplace(inside), high.xreplace(inside)
        integrand = sympy.integrate(sympy.expand_mul(integrand), limits) if gaussian is None else gaussian
        if integrand.replace(sympy.Integral, lambda *_: sympy.Dummy()).has(oo, -oo, sympy.zoo, sympy.nan):
            return integral  # SymPy takes a sum term by term, and its terms may diverge where it does not
    return integrand


def _gaussian(integrand: Expression, x: Expression) -> Expression | None:
    """A polynomial times exp(−ax² + bx + c). `integrate` is slow there, and can be wrong, until x is centred."""
    factors = sympy.Mul.make_args(integrand)
    exponent = sympy.Add(*(factor.exp for factor in factors if isinstance(factor, sympy.exp) and factor.has(x)))
    rest = sympy.Mul(*(factor for factor in factors if not (isinstance(factor, sympy.exp) and factor.has(x))))
    constant, polynomial = rest.as_independent(x, as_Add=False)
    if not (exponent.is_polynomial(x) and polynomial.is_polynomial(x)) or exponent.diff(x, 3) != 0:
        return None
    a, b = sympy.factor(-exponent.diff(x, 2) / 2), exponent.diff(x).subs(x, 0)
    if not a.is_positive:
        return None
    centre = sympy.factor(b / (2 * a))
    mean, order = sympy.S.Zero, 0
    while polynomial != 0:  # Taylor's expansion about the centre
        mean += polynomial.subs(x, centre) / sympy.factorial(order) * (_moment(order) / _moment(0)) / a ** (order // 2)
        polynomial, order = polynomial.diff(x, 2), order + 2
    return constant * _moment(0) / sympy.sqrt(a) * sympy.exp(sympy.factor(exponent.subs(x, centre))) * mean


@cache
def _moment(order: int) -> Expression:
    z = sympy.Dummy(real=True)
    return sympy.integrate(z**order * sympy.exp(-(z**2)), (z, -oo, oo))


def _points(symbols: set[Expression], facts: Sequence[Expression]) -> Iterator[Point]:
    random, found = Random(0), 0
    for _ in range(_TRIES if symbols else 1):
        point = {x: random.choice([v for v in _VALUES if _allows(x, v)]) for x in sorted(symbols, key=str)}
        if found < _POINTS and all(fact.subs(point) is sympy.true for fact in facts):
            found += 1
            yield point


def _allows(x: Expression, value: Expression) -> bool:
    return not (x.is_nonpositive if value > 0 else x.is_nonnegative)


def _differences(relation: Expression) -> list[Expression]:
    difference = relation.lhs - relation.rhs
    return list(difference.as_explicit()) if difference.is_Matrix else [difference]


def _fails(formula: Expression, point: Point) -> bool:
    if formula.has(sympy.Integral, sympy.Sum, sympy.Product, sympy.Limit):  # they would be estimated in floats
        return False
    if not formula.is_Equality:
        return formula.doit().subs(point) is sympy.false
    values = (difference.subs(point) for difference in _differences(formula))
    return any(value.is_comparable and abs(value.evalf(30, chop=True)) > 1e-25 for value in values)


def _holds(formula: Expression) -> bool:
    if formula.is_Equality:
        return all(any(form(difference) == 0 for form in _FORMS) for difference in _differences(formula))
    if isinstance(formula, Relational):
        return formula.func(sympy.factor(formula.lhs - formula.rhs), 0) is sympy.true
    return sympy.simplify(formula) is sympy.true


def _in_field(expression: Expression) -> Expression:
    """In the field of fractions, which cancels as it goes."""
    symbols = sorted(expression.free_symbols, key=str)
    try:
        return sympy.field(symbols, sympy.QQ)[0].from_expr(expression)
    except ValueError:  # it is not a rational function
        return expression


def _powers_apart(expression: Expression) -> Expression:
    """With the argument of each root, exponential and logarithm factored, so that equal ones look alike."""
    factored = expression.replace(
        lambda part: isinstance(part, sympy.exp | sympy.log) or (part.is_Pow and not part.exp.is_Integer),
        lambda part: part.func(*map(sympy.factor, part.args)),
    )
    return _in_field(sympy.powsimp(sympy.expand_log(factored)))


_FORMS: tuple[Callable[[Expression], Expression], ...] = (_in_field, _powers_apart, sympy.simplify)
