"""One-sided JZS tests and the effect size, against separate code, the noncentral t, and simulation."""

import itertools
import math

import mpmath
import numpy as np
import pytest
from scipy import integrate, stats

from numeric import log_bf_t
from numeric.effect_size import EffectSize

MEDIUM = math.sqrt(0.5)

# t, n1, n2, then from separate code: greater, less, outside against inside ±0.1, and the mean effect size.
KNOWN = [
    (-0.754, 48, 54, -2.047900593520653, -0.8912133118423351, -1.593087288784143, -0.13278021223055372),
    (4.062, 10, None, 3.5383909760508523, -2.2943650357294945, 2.848284392474131, 1.0952049339362342),
    (2.319, 43, 35, 1.5189050140071954, -2.5562435930888396, 0.7691928042664986, 0.4677940363675901),
]


@pytest.mark.parametrize(("t", "n1", "n2", "greater", "less", "outside", "mean"), KNOWN)
def test_known_values(t, n1, n2, greater, less, outside, mean):
    for side, expected in (("greater", greater), ("less", less)):
        assert log_bf_t([t], n1, n2, alternative=side)[0] == pytest.approx(expected, abs=1e-12)
        assert float(log_bf_t(str(t), n1, n2, alternative=side, digits=20)) == pytest.approx(expected, abs=1e-12)
    posterior = EffectSize(t, n1 + n2 - 2, n1 * n2 / (n1 + n2), MEDIUM) if n2 else EffectSize(t, n1 - 1, n1, MEDIUM)
    assert (posterior.log_bf_outside(-0.1, 0.1), posterior.mean) == pytest.approx((outside, mean), abs=1e-10)


def test_one_sided_digits_against_the_parabolic_cylinder_function():
    """The ratio of t's densities is exp((x² − 2λ²)/4) D(−ν−1, −x)/D(−ν−1, 0), with x = λt/√(ν+t²)."""
    with mpmath.workdps(30):
        t, dof, scale = mpmath.mpf("-4.062"), 9, mpmath.sqrt(5)

        def integrand(shift):
            x = shift * t / mpmath.sqrt(dof + t * t)
            ratio = mpmath.exp((x * x - 2 * shift**2) / 4) * mpmath.pcfd(-dof - 1, -x) / mpmath.pcfd(-dof - 1, 0)
            return ratio * 2 * scale / (mpmath.pi * (scale**2 + shift**2))

        truth = mpmath.log(mpmath.quad(integrand, [0, 1, 3, 10], method="gauss-legendre"))
        found = log_bf_t("-4.062", 10, alternative="greater", digits=24)
        assert found.certified and abs(found - truth) < 1e-24


@pytest.mark.parametrize("t", [0, 0.3, -2.5, 7, 60, -1e4, 1e15])
@pytest.mark.parametrize(("n", "scale"), [(2, 0.7), (3, 1e-6), (12, 1e6), (400, 0.1), (10**12, 1)])
def test_the_two_sides_have_the_odds_of_the_one_sided_tests(t, n, scale):
    """The integral over δ shares nothing with the one over g."""
    expected = log_bf_t(t, n, r=scale, alternative="greater") - log_bf_t(t, n, r=scale, alternative="less")
    assert EffectSize(t, n - 1, n, scale).log_bf_outside(-math.inf, 0) == pytest.approx(expected, rel=1e-9, abs=1e-9)


@pytest.mark.parametrize(("t", "n"), [(1.2, 3), (-3, 25), (9, 150)])
def test_quantiles_and_an_uneven_interval_against_the_noncentral_t(t, n):
    def mass(low, high, power=0):
        def density(delta):
            return delta**power * np.nan_to_num(stats.nct.pdf(t, n - 1, delta * n**0.5)) * stats.cauchy.pdf(delta)

        edges = np.linspace(max(low, -8), min(high, 8), 41)
        return sum(integrate.fixed_quad(density, *ends, n=20)[0] for ends in itertools.pairwise(edges))

    posterior, total = EffectSize(t, n - 1, n, 1), mass(-8, 8)
    for share in (0.001, 0.5, 0.975):
        assert mass(-8, posterior.quantile(share)) / total == pytest.approx(share, abs=1e-9)
    assert posterior.sd**2 + posterior.mean**2 == pytest.approx(mass(-8, 8, 2) / total, rel=1e-9)
    prior_odds = stats.cauchy.sf(0.3) / (stats.cauchy.cdf(0.3) - stats.cauchy.cdf(-0.1))
    expected = math.log(mass(0.3, 8) / mass(-0.1, 0.3) / prior_odds)
    assert posterior.log_bf_outside(-0.1, 0.3, "greater") == pytest.approx(expected, abs=1e-7)


def test_intervals_cover_effects_that_are_drawn_from_the_prior():
    random = np.random.default_rng(4)
    effects = 0.5 * random.standard_cauchy(400)
    ts = stats.ttest_1samp(random.normal(effects, 1, (6, 400)), 0).statistic
    posteriors = [EffectSize(t, 5, 6, 0.5) for t in ts]
    covered = [one.quantile(0.1) < delta < one.quantile(0.9) for one, delta in zip(posteriors, effects, strict=True)]
    assert np.mean(covered) == pytest.approx(0.8, abs=3 * 0.02)
