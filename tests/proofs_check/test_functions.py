"""Each record of a function against mpmath: values, derivatives, signs and the continuation to complex balls."""

from fractions import Fraction

import mpmath
import pytest
from flint import acb, arb, fmpq

from derive.kernel.operations import FUNCTIONS as KERNEL_FUNCTIONS
from numeric.precision import working_precision
from proofs_check.evaluation import graphs, jets
from proofs_check.evaluation.functions import FUNCTIONS, POSITIVE, apply

mp = mpmath.MPContext()
mp.dps = 40

# mpmath's function, and some arguments.
CASES = {
    "exp": (mp.exp, ["-7/3", "40"]),
    "log": (mp.log, ["1/1000", "1001/1000", "12"]),
    "abs": (abs, ["-2", "1/3"]),
    "sin": (mp.sin, ["-1/3", "100"]),
    "cos": (mp.cos, ["-1/3", "100"]),
    "asin": (mp.asin, ["-99/100", "1/3"]),
    "atan": (mp.atan, ["-50", "1/3"]),
    "erf": (mp.erf, ["-2", "1/3"]),
    "gamma": (mp.gamma, ["-1/2", "-7/3", "6", "201/2"]),
    "polygamma": (mp.psi, ["0 1/3", "0 -1/2", "1 5", "3 -7/3"]),
    "lowergamma": (lambda a, x: mp.gammainc(a, 0, x), ["1/3 2", "7 1/10"]),
    "betainc": (lambda a, b, x: mp.betainc(a, b, 0, x), ["1/2 1/3 9/10", "3 5/2 1/4"]),
    "hyp1f1": (mp.hyp1f1, ["1/3 5/2 -8", "-2 -1/2 3", "2 3 4"]),
    "hyp2f1": (mp.hyp2f1, ["1/3 1/5 2 1/2", "1/3 4/5 5/2 -6", "-3 2 -1/2 1/2"]),
    "besselk": (mp.besselk, ["1/3 1/10", "-5/2 7"]),
}
POINTS = [(name, text) for name, (_, texts) in CASES.items() for text in texts]


def arguments(text):
    fractions = [Fraction(word) for word in text.split()]
    return [fmpq(*x.as_integer_ratio()) for x in fractions], [mp.mpf(x.numerator) / x.denominator for x in fractions]


def agrees(ball, truth, digits=25):
    return abs(arb(ball) - arb(mp.nstr(truth, 40))) < (abs(arb(ball)) + 1e-12) * 10.0**-digits


def test_gauss_s_function_where_its_parameters_differ_by_a_whole_number():
    exact, floats = arguments("1/3 2/3 1 9/10")
    with working_precision(200):
        assert agrees(apply("hyp2f1", *exact), mp.hyp2f1(*floats))


def test_every_function_is_here():
    assert CASES.keys() == KERNEL_FUNCTIONS.keys()


@pytest.mark.parametrize(("name", "text"), POINTS)
def test_value_sign_and_derivatives(name, text):
    (*parameters, x), (*floats, y) = arguments(text)
    truth, record = CASES[name][0], FUNCTIONS[name]
    with working_precision(200):
        found = jets.coefficients(lambda u: apply(name, *parameters, u), x, 4)
        assert all(map(agrees, found, mp.taylor(lambda u: truth(*floats, u), y, 3)))
        assert agrees(record.ball(*map(arb, (*parameters, x))), truth(*floats, y))
        sign = record.sign(*map(graphs.sign, (*parameters, x)))
        assert not sign or sign == POSITIVE * mp.sign(truth(*floats, y))


@pytest.mark.parametrize("name", ["lowergamma", "betainc", "hyp1f1", "hyp2f1", "besselk"])
def test_derivatives_in_a_parameter(name):
    (a, *others), (b, *floats) = arguments(CASES[name][1][0])
    with working_precision(128):
        found = jets.coefficients(lambda u: apply(name, u, *others), a, 3)
        assert all(map(agrees, found, mp.taylor(lambda u: CASES[name][0](u, *floats), b, 2)))


@pytest.mark.parametrize(
    ("name", "text", "on_the_cut"),
    [
        ("log", "", -1),
        ("abs", "", 0),
        ("asin", "", 2),
        ("asin", "", -2),
        ("atan", "", 2j),
        ("gamma", "", -3),
        ("polygamma", "1", -3),
        ("lowergamma", "1/3", -1),
        ("betainc", "1/2 1/3", 2),
        ("betainc", "1/2 1/3", -1),
        ("hyp2f1", "1/3 2/3 3/2", 2),
        ("besselk", "1/3", -1),
    ],
)
def test_the_continuation_is_refused_where_it_is_not_analytic(name, text, on_the_cut):
    parameters, floats = arguments(text)
    with working_precision(200):
        near = acb(arb(0, 0.01), arb(0, 0.01))
        assert not FUNCTIONS[name].analytic(*map(acb, parameters), on_the_cut + near).is_finite()
        truth = mp.mpc(0.5, 0.25) if name == "abs" else CASES[name][0](*floats, mp.mpc(0.5, 0.25))
        found = FUNCTIONS[name].analytic(*map(acb, parameters), acb(0.5, 0.25))
        assert agrees(found.real, truth.real) and agrees(found.imag, truth.imag)
