import math
from fractions import Fraction

import mpmath
import pytest

import numeric
from bayesproof.errors import BadInput


def hyper_g(a):
    return lambda ops, g: ops.log(ops.abs(a - 2) / 2) - a * ops.log1p(g) / 2


def test_named_priors():
    zellner_siow, hyper = "2.1067454946851903999516986", "3439.839250050362939866860"
    assert str(numeric.log_bf_block("9/16", 20, 1, digits=26)) == zellner_siow
    assert str(numeric.log_bf_block(Fraction(9, 16), 20, 1, "inverse-gamma", 10, digits=26)) == zellner_siow
    assert str(numeric.log_bf_block(1, 10000, 5, "hyper-g", digits=25)) == hyper
    fixed = 4 * math.log(4) - 5 * math.log(2.5)
    assert numeric.log_bf_block([1, 1], 11, 2, "fixed", 3) == pytest.approx([fixed] * 2, rel=1e-14)
    assert float(numeric.log_bf_block(1, 11, 2, "fixed", 3, digits=20)) == pytest.approx(fixed, rel=1e-14)
    with pytest.raises(BadInput, match="needs its parameter"):
        numeric.log_bf_block(1, 11, 2, "fixed")
    with pytest.raises(BadInput, match=r"parameter must be a number in \(2, 1000\]"):
        numeric.log_bf_block(1, 11, 2, "hyper-g", 1)


@pytest.mark.parametrize(("d", "n", "p", "a"), [(1, 12, 3, 4), (10**12, 40, 2, 3), (Fraction(1, 50), 300, 1, 2.125)])
def test_a_custom_prior_against_the_hypergeometric_function(d, n, p, a):
    number = numeric.log_bf_custom(d, n, p, hyper_g(a), digits=20)
    with mpmath.workdps(50):
        r2 = mpmath.mpf(d.numerator) / (d.numerator + d.denominator)
        truth = mpmath.log(mpmath.hyp2f1((n - 1) / 2, 1, (p + a) / 2, r2) * (a - 2) / (p + a - 2))
        assert abs(number - truth) < number.radius < abs(truth) * 1e-20
    assert not number.certified
    assert numeric.log_bf_custom([d], n, p, hyper_g(a)) == pytest.approx([float(truth)], rel=1e-14)


def test_a_narrow_prior_is_found():
    def log_normal(ops, g):  # log g ~ N(2.5, 0.02²)
        return -((50 * ops.log(g) - 125) ** 2) / 2 - ops.log(g * ops.sqrt(2 * ops.pi) / 50)

    g = math.exp(2.5)
    assert numeric.log_bf_custom(1, 11, 2, log_normal) == pytest.approx(
        math.log((1 + g) ** 4 / (1 + g / 2) ** 5), abs=1e-3
    )


def test_a_prior_on_part_of_the_line():
    def arcsine(ops, g):
        return -ops.log(ops.pi * ops.sqrt((g - 2) * (10 - g)))

    def pareto(ops, g):
        return ops.log(3 / g**2)

    with mpmath.workdps(30):

        def ratio(g):
            return (1 + g) ** 4 / (1 + g / 2) ** 5

        bounded = mpmath.log(mpmath.quad(lambda x: ratio(6 + 4 * mpmath.cospi(x)), [0, 1]))
        above = mpmath.log(mpmath.quad(lambda x: ratio(3 / x), [0, 1]))
        assert abs(numeric.log_bf_custom(1, 11, 2, arcsine, support=(2, "10"), digits=18) - bounded) < 1e-19
        assert abs(numeric.log_bf_custom(1, 11, 2, pareto, support=(3, math.inf), digits=18) - above) < 1e-19
    with pytest.raises(BadInput, match="not from 10 to 2"):
        numeric.log_bf_custom(1, 11, 2, arcsine, support=(10, 2))


@pytest.mark.parametrize(
    ("log_density", "message"),
    [
        (lambda ops, g: -ops.log1p(g), "improper"),
        (lambda ops, g: -3 * ops.log1p(g), "its integral is 0.5"),
        (lambda ops, g: 0 if g < 1 else -math.inf, "has not converged"),
        (lambda ops, g: ops.log(1 - g), "log density is"),
        (lambda ops, g: math.nan, "log density is nan"),
    ],
)
def test_a_bad_prior_is_refused(log_density, message, monkeypatch):
    monkeypatch.setattr("numeric.quadrature.adaptive.MAX_NODES", 2000)
    with pytest.raises(BadInput, match=message):
        numeric.log_bf_custom(1, 12, 3, log_density)
