"""Lee, Kang and Kim's closed forms against normal densities and direct integration."""

import math

import numpy as np
import pytest
from scipy import integrate, stats

import numeric
from bayesproof.errors import BadInput

SIZES, WEIGHTS, NULL = np.array([2, 3]), np.array([-1.5, 0.5]), 0.25
DATA = np.array([0.3, 1.1, -0.4, 0.9, 2.0])
V = (WEIGHTS**2 / SIZES).sum()


def means(theta1, theta2):
    """The paper's parameters (22), as group means."""
    shares = WEIGHTS / SIZES / V * theta1
    return shares[0] + WEIGHTS[1] / WEIGHTS[0] * theta2, shares[1] - theta2


def both(function, *arguments):
    return [function(*arguments), float(function(*arguments, digits=20))]


def test_divergences_sum_those_of_the_observations():
    truth = (SIZES * np.subtract(means(2, 0.7), means(NULL, 0.7)) ** 2 / (2 * 3)).sum()
    assert both(numeric.kl_divergence, 2, 3, SIZES, WEIGHTS, NULL) == pytest.approx([truth] * 2, rel=1e-14)
    assert both(numeric.sum_divergence, 2, 3, SIZES, WEIGHTS, NULL) == pytest.approx([2 * truth] * 2, rel=1e-14)


def test_inputs_that_floats_would_spoil():
    assert numeric.kl_divergence("1000000000000.001", 1, [2], [1], "1e12") == 1e-6
    assert numeric.kl_divergence(1e-160, 1e-300, [2], [1]) == pytest.approx(1e-20, rel=1e-14, abs=0)
    zero = numeric.kl_divergence("1/3", 1, [2], [1], "1/3", digits=10)
    assert zero.certified
    assert zero.decimal_strings() == ("0", "0")


def test_divergence_prior_is_cauchy():
    theta, variance = np.array([[-3], [NULL], [1e9]]), np.array([1e-12, 1, 1e12])
    truth = stats.cauchy.logpdf(theta, NULL, np.sqrt(variance * 5 * V))
    assert numeric.log_divergence_prior(theta, variance, SIZES, WEIGHTS, NULL) == pytest.approx(truth, rel=1e-14)


def test_intrinsic_prior_is_half_cauchy_times_normals():
    mu, null_mu, variance, tau = [0.2, -1], [0.5, 2], np.array([0.01, 3, 40]), 1.5
    spread = stats.halfcauchy.logpdf(np.sqrt(variance), scale=math.sqrt(tau)) - np.log(2 * np.sqrt(variance))
    for group, training in ((1, [2, 1]), (2, [1, 2])):
        normals = stats.norm.logpdf(mu, null_mu, np.sqrt((variance[:, None] + tau) / training)).sum(axis=1)
        for values in (
            numeric.log_intrinsic_prior(mu, variance, null_mu, tau, WEIGHTS, group, digits=d) for d in (None, 20)
        ):
            assert values.astype(float) == pytest.approx(spread + normals - math.log(1.5), rel=1e-14)


def test_marginal_likelihoods_by_integration():
    def likelihood(theta1, theta2):  # integrated over σ² against 1/σ²
        squares = ((DATA - np.repeat(means(theta1, theta2), SIZES)) ** 2).sum()
        return math.gamma(2.5) * (math.pi * squares) ** -2.5

    def over_theta2(theta1):
        return integrate.quad(lambda theta2: likelihood(theta1, theta2), -np.inf, np.inf, epsabs=1e-14)[0]

    groups = np.split(DATA, [2])
    estimate, sse = WEIGHTS @ [x.mean() for x in groups], sum(x.var() * x.size for x in groups)
    m1, m2 = over_theta2(NULL), integrate.quad(over_theta2, -np.inf, np.inf)[0]
    assert both(numeric.log_m1, estimate, sse, SIZES, WEIGHTS, NULL) == pytest.approx([math.log(m1)] * 2, abs=1e-9)
    assert both(numeric.log_m2, sse, SIZES, WEIGHTS) == pytest.approx([math.log(m2)] * 2, abs=1e-7)


def test_bad_input_is_named():
    with pytest.raises(BadInput, match="first weight other than 0, but weights = 0,1"):
        numeric.log_m2(1, [2, 2], [0, 1])
    with pytest.raises(BadInput, match=r"variance must be a number in \(0, "):
        numeric.kl_divergence(1, 0, [2], [1])
