"""Reading one typed expression, condition or interval."""

import ast
from collections.abc import Sequence

from derive.kernel.terms import Term
from derive.parsing import calculus, conditions, matrices, probability
from derive.parsing.declarations import Declarations
from derive.parsing.reader import Reader
from derive.parsing.syntax import Source, Syntax, Unreadable, syntax

FORMS = calculus.FORMS | conditions.FORMS | matrices.FORMS | probability.FORMS


def reader_of(parsed: Syntax, declared: Declarations, given: Sequence[Term] = (), *, signed: bool = True) -> Reader:
    declared.words.update(parsed.words.values())
    return Reader(parsed, FORMS, probability.random_variable, declared, tuple(given), signed_integrals=signed)


def _alone(text: str | Source) -> tuple[Reader, ast.expr]:
    parsed = syntax(text)
    return reader_of(parsed, Declarations(), signed=False), parsed.tree


def parse_expression(text: str) -> Term:
    """A number, such as `x^(a-1) * exp(-x) / Gamma(a)`. Its variables are `variable(name)`, or `families(name)`.

    An integral from a to b is `Integral(Between(a, b), ...)`, which is defined for a ≤ b, unless b < a is plain.
    """
    reader, tree = _alone(text)
    return reader.number(tree)


def parse_condition(text: str) -> Term:
    """A formula, such as `0 < p < 1 and Integer(n)`."""
    return conditions.condition(*_alone(text))


def parse_interval(text: str) -> Term:
    """A region of integration, such as `(0, oo)` or `-oo, oo`."""
    reader, tree = _alone(text)
    with reader.at(tree):
        if not isinstance(tree, ast.Tuple) or len(tree.elts) != 2:
            raise Unreadable("an interval is written as (0, oo)")
        region, order = calculus.interval(reader, *tree.elts)
        if order < 0 or (region.op == "between" and region.args[0] is region.args[1]):
            raise Unreadable("the interval is empty")
        return region
