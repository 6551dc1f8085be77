"""What is read from a SymPy object has the value that SymPy gives it, or is refused."""

import itertools

import pytest
import sympy
from sympy import Eq, Mul, Pow, Product, Q, Rational, Sum

import bayesproof
from bayesproof.errors import BadInput
from derive.export import as_typed

x, y = sympy.symbols("x y")
i, j = sympy.symbols("i j", integer=True)
p = sympy.Symbol("p", integer=True, positive=True)


def verdict(left, right):
    return bayesproof.check(Eq(left, right, evaluate=False)).verdict


def test_unevaluated_divisors_keep_their_brackets():
    bases = [Rational(1, 2), Rational(-2, 3), 1 / x, 1 / sympy.sqrt(x), x * y, x + y, Mul(2, 3, evaluate=False)]
    exponents = [-1, -2, Rational(-1, 2), 1, 2, Mul(-1, -1, evaluate=False), -y]
    point = {"x": Rational(4), "y": Rational(3)}
    for factor, base, exponent in itertools.product([-1, Rational(-2, 3), y], bases, exponents):
        product = Mul(factor, Pow(base, exponent, evaluate=False), evaluate=False)
        text, _ = as_typed(product)
        assert complex(sympy.sympify(text, point)) == pytest.approx(complex(product.doit().subs(point))), text


def test_dividing_by_a_half_doubles():
    quotient = Mul(x, Pow(Rational(1, 2), -1, evaluate=False), evaluate=False)
    assert (verdict(quotient, 2 * x), verdict(quotient, x / 2)) == ("proved", "refuted")


@pytest.mark.parametrize(
    ("total", "right", "wrong"),
    [
        (Sum(1, (i, 1, j), (j, 0, -3)), -(-2 - 1), 0),
        (Product(2, (i, 1, j), (j, 0, -3)), 1 / (2**-2 * 2**-1), 1),
        (Sum(2 * Sum(1, (i, 1, p)), (p, -3, -1)), 2 * (-3 - 2 - 1), 0),
        (sympy.Subs(Sum(1, (i, 1, p)), p, -3), -3, 0),
        (Sum(1, (i, 1, Sum(p, (p, -3, -2)))), -5, 0),
        (Sum(1, (i, 1, sympy.Min(j, 0)), (j, Sum(p, (p, -3, -2)), -5)), -5, 0),
    ],
)
def test_an_outer_index_may_reverse_an_inner_sum(total, right, wrong):
    assert verdict(total, Rational(right)) in ("proved", "numeric")
    assert verdict(total, wrong) == "refuted"


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        (Eq(sympy.Derivative(sympy.exp(x), (x, p)), 0), "order of the derivative"),
        ("Derivative(exp(x), (x, n)) = 0", "order of the derivative"),
        (Eq(sympy.IndexedBase(sympy.MatrixSymbol("A", 2, 2))[0, 0], 0), "label of an IndexedBase"),
        (sympy.Gt(sympy.IndexedBase(x, positive=True)[1] + sympy.IndexedBase(x)[2], 0), "both named x"),
        (Eq(sympy.harmonic(x, 2), sympy.harmonic(sympy.floor(x), 2)), "known to be an integer"),
        (Eq(sympy.Subs(sympy.harmonic(i, 2), i, x), 0), "known to be an integer"),
        (Eq(sympy.Idx("i", (1, 3)), sympy.Idx("i", (3, 5))), "both named i"),
    ],
)
def test_what_would_be_read_as_something_else_is_refused(statement, cause):
    with pytest.raises(BadInput, match=cause):
        bayesproof.check(statement)


def test_to_be_real_is_to_be_defined():
    assert bayesproof.check(Q.real(sympy.sqrt(x))).verdict == "refuted"
    assert bayesproof.check(Q.real(sympy.sqrt(x)), x > 0).verdict == "proved"


def test_an_extended_sign_is_assumed():
    w = sympy.Symbol("w", extended_positive=True)
    assert bayesproof.check(sympy.Gt(w + x**2, 0, evaluate=False)).verdict == "proved"


def test_a_dummy_family_keeps_its_assumptions_to_itself():
    own, other = sympy.IndexedBase(sympy.Dummy("a"), positive=True), sympy.IndexedBase("a")
    assert bayesproof.check(sympy.Gt(own[1] * other[1] ** 3, -own[1], evaluate=False)).verdict == "refuted"
    assert bayesproof.check(sympy.Gt(own[1] + other[1] ** 2, 0, evaluate=False)).verdict == "proved"


def test_a_harmonic_number_has_poles_below_zero():
    assert verdict(sympy.harmonic(-2, 2, evaluate=False), 0) == "refuted"
    assert verdict(sympy.harmonic(3, 2, evaluate=False), 1 + Rational(1, 4) + Rational(1, 9)) == "proved"
    assert verdict(sympy.harmonic(p + 1, 2) - sympy.harmonic(p, 2), 1 / (p + 1) ** 2) == "proved"


def test_loggamma_is_real_only_above_zero():
    left = sympy.loggamma(Rational(-3, 2), evaluate=False)
    assert complex(left.doit().evalf()).imag != 0
    assert verdict(left, sympy.log(4 * sympy.sqrt(sympy.pi) / 3)) != "proved"
    assert verdict(sympy.loggamma(p + 1), sympy.loggamma(p) + sympy.log(p)) == "proved"


def test_a_multivariate_gamma_function_has_no_negative_dimension():
    assert bayesproof.check("multigamma(x, -1) = sqrt(pi)").verdict == "refuted"
    assert bayesproof.check("multigamma(x, 1) = Gamma(x)", "x > 0").verdict == "proved"


def test_a_negative_index_counts_from_the_end():
    numbers, a = sympy.ImmutableMatrix([[1, 2], [3, 4]]), sympy.MatrixSymbol("A", 2, 2)
    for total in (Sum(numbers[i - 1, 0], (i, 0, 1)), Sum(numbers[p, 0], (p, -1, 0))):
        assert verdict(total, 3 + 1) in ("proved", "numeric")
        assert verdict(total, 1) == "refuted"
    assert verdict(a[-1, 0], a[1, 0]) == "proved"
    assert verdict(sympy.Subs(a[i, 0], i, -1), 0) == "refuted"
    assert bayesproof.check(Eq(a[i, 0], 0), i < 0).verdict == "refuted"
