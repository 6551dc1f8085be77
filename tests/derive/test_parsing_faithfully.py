"""Operators keep their meaning in translation: what they bind, and what they leave undefined."""

import pytest
import sympy

from bayesproof.errors import BadInput
from derive import functions
from derive.export import as_typed, to_sympy
from derive.kernel.defined import conditions, within_domain
from derive.kernel.terms import subterms
from derive.language import Integer, Matrix, Ne, det, variables
from derive.parsing import parse_identity, parse_quantity

n, p, x = variables("n p x")


def _value(text, assumptions=()):
    return to_sympy(parse_quantity(text, assumptions).statement).doit()


@pytest.mark.parametrize(
    ("text", "demand"), [("inv(A)^0 = Identity(n)", Ne(det(Matrix("A", n, n)), 0)), ("Subs(1, y, 1/x) = 1", Ne(x, 0))]
)
def test_an_operand_that_is_not_used_must_still_be_defined(text, demand):
    statement = parse_identity(text, "Matrix(A, n, n)").statement
    assert demand in [condition.formula for condition in conditions(statement, within_domain)]


@pytest.mark.parametrize(
    ("text", "assumptions", "value"),
    [
        ("trace(Matrix([[x, 0], [0, 1]])*Derivative(Matrix([[x, 0], [0, 1]]), x)) - x", [], 0),
        ("E(Matrix([X, X]).T*E(Matrix([X, X])))", ["X ~ Bernoulli(1/2)"], sympy.Rational(1, 2)),
        ("Var(E(y, y ~ Uniform(0, 2*m)), m ~ DiscreteUniform(1, 2))", [], sympy.Rational(1, 4)),
        ("E(Beta(1, 2))", ["X ~ Normal(0, 1)"], sympy.Rational(1, 3)),
        ("P(X <= y, y ~ DiscreteUniform(2, 3))", ["X ~ Bernoulli(1/2)", "y = 1"], 1),
    ],
)
def test_an_operator_binds_only_its_own_variables(text, assumptions, value):
    assert sympy.simplify(_value(text, assumptions)) == value


def test_a_rounded_variable_of_a_limit_stays_real():
    statement = parse_quantity("Limit(x - Sum(1, (j, 1, floor(x))) + (-1)^floor(x), x, oo)").statement
    assert len([part for part in subterms(statement) if part.op == "call" and part.data is functions.floor]) == 1


def test_the_dimension_of_multigamma_is_whole():
    assert Integer(p) in parse_quantity("multigamma(x, p)").hypotheses


@pytest.mark.parametrize("operator", [sympy.Sum, sympy.Product])
@pytest.mark.parametrize("last", [1, 2, 4, 6])
def test_reversed_sums_of_sympy_keep_their_value(operator, last):
    j = sympy.Symbol("j")
    total = operator(j, (j, 5, last))
    assert _value(as_typed(total)[0]) == total.doit()


@pytest.mark.parametrize("assumption", [{"commutative": False}, {"real": False}])
def test_a_symbol_of_sympy_that_is_no_real_number_is_refused(assumption):
    with pytest.raises(BadInput, match="every variable is real"):
        as_typed(sympy.Eq(sympy.Symbol("A", **assumption), sympy.Symbol("B"), evaluate=False))


def test_an_order_does_not_belong_to_the_variable_of_an_inner_derivative():
    with pytest.raises(BadInput, match="is taken by a variable"):
        parse_identity("Derivative(Derivative(x^3, x), 1) = 3*x^2")
    assert _value("Derivative(Derivative(x^3, x), x, 2)") == 6
