import pickle
from decimal import Decimal
from fractions import Fraction

import flint
import mpmath
import numpy as np
import pytest
from flint import arb

from bayesproof.errors import BadInput
from numeric.certified import certify
from numeric.exact import SquareRoot, exact


@pytest.mark.parametrize(
    ("value", "digits", "text"),
    [
        ("2/3", 3, "0.667"),
        ("1/4", 1, "0.2"),
        ("1/4", 4, "0.2500"),
        ("0.99996", 4, "1.000"),
        ("-12345e30", 2, "-1.2e+34"),
    ],
)
def test_fractions_are_rounded_correctly(value, digits, text):
    number = certify(lambda: Fraction(value), digits)
    assert str(number) == text
    assert abs(Fraction(text) - Fraction(value)) <= Fraction(number.decimal_strings()[1])


@pytest.mark.parametrize(("side", "text"), [(1, "0.3"), (-1, "0.2")])
def test_a_near_tie_is_resolved(side, text):
    number = certify(lambda: arb(1) / 4 + side * arb.pi() / 10**90, 1)
    assert number.certified
    assert str(number) == text


def test_what_cannot_be_told_from_zero_is_not_certified():
    number = certify(lambda: arb.pi().sin(), 10)
    assert not number.certified
    assert abs(number) <= number.radius
    assert "not certified" in number._repr_html_()


def test_it_is_an_mpmath_number_that_keeps_its_digits_and_pickles():
    number = pickle.loads(pickle.dumps(certify(arb.pi, 5000)))
    assert isinstance(number, mpmath.mpf)
    assert number.certified
    assert len(str(number)) == 5001
    with mpmath.workdps(5020):
        assert abs(number - mpmath.pi) <= number.radius < mpmath.mpf("1e-5000")


def test_the_precision_is_put_back_after_a_failure():
    with flint.ctx.workprec(77):
        with pytest.raises(BadInput, match="no finite value"):
            certify(arb.nan, 5)
        assert flint.ctx.prec == 77


@pytest.mark.parametrize(
    "value", ["-1.25", " −5/4 ", "-.125e1", "-2.5/2", Decimal("-1.25"), np.float32(-1.25), mpmath.mpf(-1.25)]
)
def test_exact_reading(value):
    assert exact(value) == Fraction(-5, 4)


@pytest.mark.parametrize("value", ["", "1/0", "nan", "1,5", "2**3", "1e999999999", True, None, np.inf, mpmath.nan])
def test_what_is_no_number_is_refused(value):
    with pytest.raises(BadInput, match="width"):
        exact(value, "width")


def test_square_roots():
    assert pickle.loads(pickle.dumps(SquareRoot("sqrt(2)/4"))).square == Fraction(1, 8)
    for text in ("sqrt(-1)", "sqrt(2)/0", "sqrt 2"):
        with pytest.raises(BadInput, match="not the root"):
            SquareRoot(text)


def test_a_format_specification_shows_known_digits_only():
    number = certify(lambda: Fraction("1234.54951"), 7)
    assert (
        f"{number}|{number:>9}|{number:.1f}|{number:+.2e}|{number:,.3f}"
        == "1234.550| 1234.550|1234.5|+1.23e+3|1,234.550"
    )
    assert f"{number:.9f}" == "1234.550"
