"""Matrices: sizes that stay fixed, and factors that must be defined."""

import pytest

import bayesproof
from bayesproof.errors import BadInput
from derive.claims_text import parse_claims
from derive.parsing import parse_identity


@pytest.mark.parametrize(
    "text",
    [
        "Limit(y.T*y/n, n, oo) = 0",  # it is 1 for a column of ones
        "Limit(Integral(exp(-y.T*y/2), (y, -oo, oo))/n, n, oo) = 0",
        "Subs(trace(A), n, 3) = trace(A)",
        "Sum(rank(A), (n, 1, 2)) = 2*rank(A)",
        "E(trace(A), n ~ Poisson(1)) = trace(A)",
    ],
)
def test_a_declared_size_cannot_be_bound(text):
    with pytest.raises(BadInput, match="are fixed, so n cannot be bound"):
        parse_identity(text, ["Vector(y, n)", "Matrix(A, n, n)"])


@pytest.mark.parametrize(
    "text",
    [
        "let m(y) = Limit(y.T*y/n, n, oo)\nclaim a: m(y) = 0",
        "let T = trace(A)\nclaim a: Subs(T, n, 3) = T",
        "claim a: Integral(Subs(y.T*y, n, 3)*exp(-y.T*y/2), (y, -oo, oo)) = n*(2*pi)^(n/2)",
    ],
)
def test_a_declared_size_cannot_be_bound_behind_a_let_or_an_integral(text):
    with pytest.raises(BadInput, match="are fixed, so n cannot be bound"):
        parse_claims(f"assume Vector(y, n)\nassume Matrix(A, n, n)\n{text}")


def test_the_sizes_of_a_family_follow_its_subscript():
    assert parse_identity("Sum(trace(X[n]), (n, 1, k)) = 0", ["Matrix(X[n], n, n)"]).sizes


def test_a_factor_must_be_defined_though_it_also_stands_under_a_case():
    text = "inv(A)*Derivative(Piecewise((trace(inv(A)), det(A) != 0), (0, True)), y) = 0"
    assert bayesproof.check(text, ["Vector(y, n)", "Matrix(A, n, n)"]).verdict == "refuted"


@pytest.mark.parametrize("zero", ["Derivative(c, y)", "Integral(ZeroMatrix(n, n), (x, 0, 1))"])
def test_what_multiplies_a_zero_gradient_or_integral_must_be_defined(zero):
    declared = ["Vector(y, n)", "Matrix(A, n, n)"]
    assert bayesproof.check(f"inv(A)*{zero} = 0", declared).verdict == "refuted"
    assert bayesproof.check(f"inv(A)*{zero} = 0", [*declared, "Invertible(A)"]).verdict == "proved"


def test_an_inner_expectation_leaves_the_size_of_its_factor_alone():
    total = "E(OneMatrix(1, k)*OneMatrix(k, 2)*E(k*OneMatrix(2, 1)))"  # 2 E(k)², where 2 E(k²) is 5
    assert bayesproof.check(f"{total} = 9/2", "k ~ DiscreteUniform(1, 2)").verdict == "proved"
    assert bayesproof.check(f"{total} = 5", "k ~ DiscreteUniform(1, 2)").verdict == "refuted"


@pytest.mark.parametrize("text", ["E(OneMatrix(1, k)*E(k*OneMatrix(k, 1))) = 5/2", "Var(k*OneMatrix(k, 1)) = 0"])
def test_a_matrix_of_random_size_has_no_moments(text):
    with pytest.raises(BadInput, match="whose size is random"):
        parse_identity(text, ["k ~ DiscreteUniform(1, 2)"])


def test_a_distribution_of_random_size_has_no_mean():
    with pytest.raises(BadInput, match="whose size is random"):
        parse_identity("E(Normal(0, Identity(k))) = 0", ["k ~ DiscreteUniform(1, 2)"])


@pytest.mark.parametrize(
    ("text", "size"),
    [
        ("(x[2]*a).T*Derivative(a, x[2]) = a.T*a", "floor(x[1])"),
        ("(x*a).T*Derivative(a, x) = a.T*a", "ceiling(x)"),
        ("(x*a).T*Derivative(x, a, x) = 0", "floor(x)"),
    ],
)
def test_there_is_no_derivative_by_a_variable_in_a_rounded_size(text, size):
    with pytest.raises(BadInput, match="x is in the size of a matrix"):
        parse_identity(text, [f"Vector(a, {size})"])
