"""Terms mean in SymPy what they mean here, also where SymPy's own conventions differ."""

from fractions import Fraction

import numpy as np
import pytest
import sympy
from sympy import Rational, oo

from bayesproof.errors import BadInput
from derive.export import from_sympy, to_sympy
from derive.language import (
    Abs,
    BlockDiagonal,
    BlockRow,
    Cases,
    Eq,
    Gamma,
    Identity,
    Integer,
    Integral,
    Kronecker,
    Matrix,
    Orderings,
    Product,
    Range,
    Size,
    Space,
    Subsets,
    Sum,
    Where,
    define,
    det,
    exp,
    families,
    log,
    positives,
    rank,
    recursive,
    sqrt,
    trace,
    variables,
)
from derive.lemma import Lemma

a, b, j, k, n, J = variables("a b j k n J")
g, p, X = families("g p X")
groups = Range(1, k)
g_1, g_2, g_3 = sympy.symbols("g_1:4")


def test_a_result_can_be_substituted_into_differentiated_and_printed():
    shrinkage = to_sympy(Product(groups, lambda j: g[j] / (1 + g[j])), k=2)
    assert shrinkage.subs({g_1: 1, g_2: 3}) == Rational(3, 8)
    assert shrinkage.diff(g_1).subs({g_1: 1, g_2: 3}) == Rational(3, 16)
    assert sympy.latex(shrinkage) == r"\frac{g_{1} g_{2}}{\left(g_{1} + 1\right) \left(g_{2} + 1\right)}"


def test_values_are_read_exactly():
    assert to_sympy(Sum(groups, g), k=4, g=["0.1", 0.2, Fraction(1, 3), np.int64(2)]) == Rational(79, 30)


def test_a_reversed_range_is_empty_also_when_its_end_is_given_later():
    total = Sum(Range(3, k), lambda j: j)
    assert to_sympy(total, k=1) == 0
    assert [to_sympy(total).subs("k", size).doit() for size in (0, 1, 4)] == [0, 0, 7]


def test_a_bound_variable_captures_nothing():
    t = sympy.Symbol("t")
    integral = to_sympy(Integral(positives, lambda t: a * exp(-t)), a=t)
    assert integral.doit() == t
    assert to_sympy(g[1] + variables("g_1")[0]).free_symbols == set(sympy.symbols("g_1 g_1_"))


def test_sets():
    assert sympy.expand(to_sympy(Sum(Subsets(J), lambda S: Product(S, g)), J={1, 2}) - (1 + g_1) * (1 + g_2)) == 0
    assert to_sympy(Sum(Orderings(J), lambda s: g[s[1]]), J={1, 2, 3}) == 2 * (g_1 + g_2 + g_3)
    positive = to_sympy(Size(Where(groups, lambda j: g[j] > 0)), k=2)
    assert [positive.subs({g_1: 1, g_2: value}) for value in (-1, 1)] == [1, 2]


def test_a_recursion_is_written_out():
    factorial = recursive("f", "f_{#1}", lambda f, i: Cases(i <= 0, 1, i * f[i - 1]), lambda i: Integer(i))
    assert to_sympy(factorial(k), k=6) == 720


def test_an_integral_over_several_coordinates():
    region = Space(groups, lambda j: positives)
    assert to_sympy(Integral(region, lambda x: exp(-Sum(groups, lambda j: j * x[j]))), k=3).doit() == Rational(1, 6)


def test_matrices_agree_with_numpy():
    blocks = [np.array([[1], [2], [0]]), np.array([[1, 0], [1, 3], [-1, 2]])]
    stacked, values = np.hstack(blocks), {"k": 2, "n": 3, "p": [1, 2], "X": blocks}

    def block(j):
        return Matrix(X[j], n, p[j])

    def exported(formula):
        return np.array(to_sympy(formula, **values).tolist(), float)

    assert (exported(BlockRow(groups, block)) == stacked).all()
    assert (exported(Kronecker(groups, block)) == np.kron(*blocks)).all()
    assert np.allclose(
        exported((BlockRow(groups, block).T @ BlockRow(groups, block)).inv), np.linalg.inv(stacked.T @ stacked)
    )
    assert to_sympy(det(BlockDiagonal(groups, lambda j: block(j).T @ block(j))), **values) == 5 * 38
    assert to_sympy(rank(BlockRow(groups, block)), **values) == 3


def test_a_matrix_of_many_symbols_is_inverted():
    A = Matrix("A", n, n)
    point = dict(zip(to_sympy(A, n=3), [2, 1, 0, -1, 3, 5, 4, 0, 1], strict=True))
    assert to_sympy(A.inv, n=3).subs(point) == to_sympy(A, n=3).subs(point).inv()
    assert to_sympy(det(Identity(n) + A)).subs({"n": 3}).args[0].shape == (3, 3)


def test_a_large_inverse_waits_for_values_and_can_be_differentiated():
    """For I + a11′ of size n, the determinant is 1 + na, and 1′(I + a11′)⁻¹1 is n/(1 + na)."""
    ones, x = Matrix("y", n, 1), sympy.Symbol("a")
    inflated = Identity(n) + a * (ones @ ones.T)
    result = to_sympy(trace(ones.T @ inflated.inv.T @ ones) + det(inflated), n=9, y=[1] * 9)
    expected = 9 / (1 + 9 * x) + 1 + 9 * x
    assert result.has(sympy.Inverse) and "operatorname{tr}" in sympy.latex(result)
    for order in range(3):
        assert result.diff(x, order).subs(x, Rational(2, 3)) == expected.diff(x, order).subs(x, Rational(2, 3))


def test_an_unknown_rank_is_a_symbol():
    dimension = define("p", "p_{#1}", lambda j: rank(Matrix(X[j], n, n)))
    assert to_sympy(Sum(groups, lambda j: dimension(j)), k=2) == sum(sympy.symbols("rank_1:3"))


def test_a_lemma_gives_any_side_and_refuses_values_against_its_hypotheses():
    lemma = Lemma("l", "", [a > 0], Eq(Abs(a), sqrt(a**2), a))
    x = sympy.Symbol("a")
    assert [to_sympy(lemma, 0), to_sympy(lemma, 1), to_sympy(lemma)] == [abs(x), sympy.sqrt(x**2), x]
    with pytest.raises(BadInput, match="break the hypothesis a > 0"):
        to_sympy(lemma, a=-1)
    with pytest.raises(BadInput, match="no side 3"):
        to_sympy(lemma, 3)


@pytest.mark.parametrize(
    ("formula", "values", "message"),
    [
        (a, {"z": 1}, "no variable z; the variables are: a"),
        (a, {"a": "__import__('os')"}, "a must be a number"),
        (a + 1, {"a": [1, 2]}, "a is used as one number"),
        (Sum(groups, g), {"k": 3, "g": [1, 2]}, "g has no member 3"),
        (Sum(Subsets(groups), g), {}, "give a value for k"),
        (Sum(Subsets(groups), g), {"k": 40}, "too many to write out"),
        (Sum(J, g), {"J": [1, 2]}, "J is a set"),
        (Matrix("A", n, n).inv, {"n": 2, "A": [[1, 2], [2, 4]]}, "singular"),
        (Matrix("A", n, n), {"n": 3, "A": [[1, 2], [2, 4]]}, "A must be 3 × 3"),
    ],
)
def test_bad_values_are_named(formula, values, message):
    with pytest.raises(BadInput, match=message):
        to_sympy(formula, **values)


def test_reading_sympy():
    x, y, i = sympy.symbols("a b j")
    assert from_sympy(sympy.gamma(x) + sympy.log(y)) in (Gamma(a) + log(b), log(b) + Gamma(a))
    for expression in (
        sympy.Integral(x ** Rational(2, 3) * sympy.exp(-x * y), (x, 0, oo)),
        sympy.Piecewise((x, x < y), (y / 3, True)),
        sympy.Sum(i / x, (i, 1, 4)).doit(),
    ):
        assert to_sympy(from_sympy(expression)).dummy_eq(expression)


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        (sympy.Float(0.5), "is a float"),
        (sympy.LambertW(g_1), "no counterpart"),
        (sympy.Sum(g_1, (g_1, 3, 1)), "reversed"),
        (sympy.Product(g_1, (g_1, 1, oo)), "only a sum can be infinite"),
        (g_1 + sympy.Symbol("g_1", positive=True), "both named g_1"),
        ("a + b", "not str"),
    ],
)
def test_what_the_language_cannot_say_is_refused(expression, message):
    with pytest.raises(BadInput, match=message):
        from_sympy(expression)
