"""Each class of the registry against its textbook density, and the nodes against the integrals that they stand for."""

import inspect
import itertools
from fractions import Fraction

import mpmath
import numpy as np
import pytest

import numeric
from bayesproof.errors import BadInput
from numeric import one_block
from numeric.certified import certify
from numeric.formulas import regression
from numeric.one_block import OneBlock
from numeric.operations import FLOATS
from numeric.priors import PRIORS, HyperG, InverseGamma, Prior, Sizes, VarianceRatio
from proofs_check.ledger import CLAIMS

N, P, R2 = 20, 3, Fraction(9, 25)
TEXTBOOK = {  # the parameter, the lower end of g, and the density
    "zellner-siow": (2, 0, lambda g: mpmath.sqrt(40 / mpmath.pi / g**3) * mpmath.exp(-40 / g)),
    "inverse-gamma": (7, 0, lambda g: mpmath.sqrt(7 / mpmath.pi / g**3) * mpmath.exp(-7 / g)),
    "hyper-g": (5, 0, lambda g: 1.5 * (1 + g) ** -2.5),
    "hyper-g-n": (5, 0, lambda g: 3 * (1 + g / N) ** -2.5 / (2 * N)),
    "robust": (None, 4.25, lambda g: mpmath.sqrt(5.25) / 2 * (1 + g) ** -1.5),
}


def expectation(name, f=lambda g: 1):
    _, low, density = TEXTBOOK[name]

    def integrand(g):
        return f(g) * (1 + g) ** ((N - 1 - P) / 2) * (1 + g * 16 / 25) ** (-(N - 1) / 2) * density(g)

    return mpmath.quad(integrand, [low, 10, 100, mpmath.inf])


@pytest.mark.parametrize("name", [name for name in PRIORS if name != "fixed"])
def test_value_and_posterior_mean_against_the_textbook_density(name):
    value, d = TEXTBOOK[name][0], R2 / (1 - R2)
    with mpmath.workdps(30):
        truth, shrinkage = mpmath.log(expectation(name)), expectation(name, lambda g: g / (1 + g)) / expectation(name)
        number = numeric.log_bf_block(d, N, P, name, value, digits=22)
        assert number.certified and abs(number - truth) < 1e-21
    assert numeric.log_bf_block(float(d), N, P, name, value) == pytest.approx(float(truth), abs=1e-14)
    prior = PRIORS[name].prior(FLOATS, value, Sizes(N, P))
    g, weights = one_block.posterior(OneBlock(np.array([float(d), 50]), N - 1, P, prior))
    assert weights[0] @ (g / (1 + g)) == pytest.approx(float(shrinkage), abs=1e-13)


@pytest.mark.parametrize(("r2", "n", "p"), [("0.36", 20, 1), ("0.9", 300, 12), ("0", 7, 5)])
def test_the_robust_prior_gives_a_hypergeometric_function(r2, n, p):
    with mpmath.workdps(60):
        left, rho, half = 1 - mpmath.mpf(r2), mpmath.mpf(n + 1) / (p + 1), mpmath.mpf(1) / 2
        series = mpmath.hyp2f1((p + 1) * half, (n - 1) * half, (p + 3) * half, (1 - 1 / left) / rho)
        truth = mpmath.log(rho ** (-p * half) * left ** (-(n - 1) * half) / (p + 1) * series)
        number = numeric.log_bf_robust(r2, n, p, digits=45)
        assert number.certified and abs(number - truth) <= number.radius


@pytest.mark.parametrize("law", [InverseGamma(), HyperG(3), HyperG(7), VarianceRatio()], ids=repr)
def test_floats_match_balls_for_any_stretch_and_offset(law):
    for stretch, offset, d in itertools.product([2**-10, 1, 2**12], [0, 5], [0, 0.5, 2**20]):
        block = OneBlock(d, 12, 3, Prior(law, stretch, offset))
        ball = float(certify(lambda block=block: one_block.enclose(block), 18))
        wide = one_block.estimate(block._replace(d=np.full(2, d, np.longdouble)))
        assert wide == pytest.approx([ball] * 2, abs=1e-14 * max(1, abs(ball)))


@pytest.mark.parametrize("function", [numeric.log_bf_hyper_g_n, numeric.log_bf_robust])
def test_corners_of_the_range(function):
    grid = np.ix_([0, 1e-9, 0.5, 1 - 1e-12], [1002, 10**12], [1, 1000])
    for x, ball in zip(function(*grid).flat, function(*grid, digits=18).flat, strict=True):
        assert ball.certified and abs(x - ball) < 1e-14 * max(1, abs(ball))


def test_each_formula_has_a_claim():
    formulas = {name for name, _ in inspect.getmembers(regression, inspect.isfunction)}
    assert formulas and {f"regression.numeric.{name}" for name in formulas} <= {claim.id for claim in CLAIMS}


def test_an_unknown_name_or_a_spare_parameter_is_refused():
    with pytest.raises(BadInput, match="prior must be one of zellner-siow, hyper-g, hyper-g-n, robust"):
        numeric.log_bf_block(1, 11, 2, "hyper-g/n")
    with pytest.raises(BadInput, match="robust has no parameter"):
        numeric.log_bf_block(1, 11, 2, "robust", 3)
