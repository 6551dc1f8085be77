"""The Bayes factors against routes that share nothing with the integrator."""

import json
import math
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from pathlib import Path

import flint
import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, stats

import numeric
from bayesproof.errors import BadInput
from numeric.quadrature import balls

CASES = json.loads((Path(__file__).parent / "values.json").read_text())


@pytest.fixture(autouse=True, scope="module")
def precise_references():
    with mpmath.workdps(70):
        yield


def powers_of_ten(low, high):
    return st.floats(low, high).map(lambda exponent: 10**exponent)


def error(value, truth):
    return abs(mpmath.mpf(value) - truth) / max(1, abs(truth))


def assert_holds(number, truth, slack=1e-65):
    assert number.certified
    assert abs(number - truth) <= number.radius + slack * max(1, abs(truth))
    assert number.radius < abs(truth) / mpmath.mpf(10) ** number.digits


def elementary_intrinsic(t, sizes, weights, i):
    """(2/π) ∫₀^√(ρ/a) (1+κ+κx²)^(ν/2)/(1+x²) dx, by the recurrence that lowers ν by 2."""
    t, weights, dof = mpmath.mpf(t), [mpmath.mpf(w) for w in weights], sum(sizes) - len(sizes)
    a = (sum(w * w for w in weights) - weights[i] ** 2 / 2) / sum(
        w * w / n for w, n in zip(weights, sizes, strict=True)
    )
    rho = 1 + t * t / dof
    kappa, end = a * (rho - 1) / (rho + a), mpmath.sqrt(rho / a)
    top = 1 + kappa + kappa * end**2
    if dof % 2:
        power, plain = -1, mpmath.asinh(end * mpmath.sqrt(kappa / (1 + kappa))) / mpmath.sqrt(kappa)
        total = mpmath.atan(end / mpmath.sqrt(top))
    else:
        power, plain, total = 0, end, mpmath.atan(end)
    while power < dof:
        total += kappa * plain
        power += 2
        plain = (end * mpmath.sqrt(top) ** power + power * (1 + kappa) * plain) / (power + 1)
    return 2 * total / mpmath.pi


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['name']}-{case['value'][:8]}")
def test_reference_cases(case):
    function, truth = getattr(numeric, case["name"]), mpmath.mpf(case["value"])
    number = function(**case["inputs"], digits=28)
    assert number.certified
    assert Fraction(str(number)) == Fraction(case["value"])
    assert error(function(**case["inputs"]), truth) < 1e-14


@given(st.floats(0, 0.999), st.integers(1, 150), st.integers(1, 30), st.sampled_from([2.001, 2.5, 3, 4, 37.25]))
def test_hyper_g_is_a_hypergeometric_function(r2, residual, p, a):
    n, exact_a = residual + p + 1, mpmath.mpf(a)
    truth = mpmath.log(
        (exact_a - 2) / (p + exact_a - 2) * mpmath.hyp2f1(mpmath.mpf(n - 1) / 2, 1, (p + exact_a) / 2, r2)
    )
    assert_holds(numeric.log_bf_hyper_g(r2, n, p, a, digits=45), truth)
    assert error(numeric.log_bf_hyper_g(r2, n, p, a), truth) < 1e-14


@settings(max_examples=10)
@given(st.floats(-4, 4), st.integers(2, 30), st.integers(1, 30), st.floats(0.2, 2))
def test_t_test_is_a_normal_effect_with_a_half_normal_precision(t, n1, n2, r):
    size, dof = n1 * n2 / (n1 + n2), n1 + n2 - 2

    def integrand(x):  # a Cauchy(0, r) effect is N(0, r²/x²) for a half-normal x
        return stats.t.pdf(t, dof, scale=math.sqrt(1 + size * (r / x) ** 2)) * 2 * stats.norm.pdf(x)

    truth = math.log(integrate.quad(integrand, 0, 10, epsabs=0, epsrel=1e-12)[0] / stats.t.pdf(t, dof))
    assert numeric.log_bf_t(t, n1, n2, r) == pytest.approx(truth, abs=1e-11)


@given(st.integers(1, 60), powers_of_ten(0, 9), powers_of_ten(-3, 3))
def test_zellner_siow_with_no_fit_is_tricomis_function(p, residual, r):
    n = int(residual) + p + 1
    b, s = n * mpmath.mpf(r) ** 2 / 2, mpmath.mpf(p + 1) / 2
    truth = mpmath.log(mpmath.sqrt(b / mpmath.pi) * mpmath.gamma(s) * mpmath.hyperu(s, 1.5, b))
    assert_holds(numeric.log_bf_zellner_siow(0, n, p, r, digits=45), truth)


@given(powers_of_ten(-2, 6), st.lists(st.integers(1, 40), min_size=2, max_size=2), st.integers(2, 9))
def test_intrinsic_is_elementary(t, sizes, last):
    sizes, weights = [*sizes, last], [-2, 0, 0.75]
    each = [elementary_intrinsic(t, sizes, weights, i) for i in range(3)]
    assert_holds(numeric.log_bf_intrinsic(t, sizes, weights, digits=40), mpmath.log(sum(each) / 3), slack=1e-60)
    by_group = numeric.log_bf_intrinsic(t, sizes, weights, doubled_group=[1, 2, 3])
    assert max(error(value, mpmath.log(truth)) for value, truth in zip(by_group, each, strict=True)) < 1e-14


@pytest.mark.parametrize("bits", [4, 8, 20, 40])
def test_radius_holds_the_truth_when_the_method_and_not_rounding_limits_it(bits, monkeypatch):
    plan = balls._plan
    monkeypatch.setattr(balls, "_plan", lambda shape, _, precision: plan(shape, bits, precision))
    monkeypatch.setattr(balls, "_weighted_nodes", balls._weighted_nodes.__wrapped__)
    monkeypatch.setattr("numeric.certified._rounds_alike", lambda ball, digits: True)
    for case in CASES:
        number = getattr(numeric, case["name"])(**case["inputs"], digits=30)
        assert 2.0 ** (-bits - 4) < number.radius < 2.0 ** (-bits + 2)
        assert abs(number - mpmath.mpf(case["value"])) <= number.radius
    u = numeric.u_gamma([1] * 14, digits=30)
    assert abs(u - mpmath.mpf(1) / 15) <= u.radius < 2.0**-bits


def test_a_thousand_digits():
    with mpmath.workdps(1020):
        truth = mpmath.log(elementary_intrinsic("1.5", [3], [1], 0))
        assert str(numeric.log_bf_intrinsic("1.5", [3], [1], digits=1000)) == mpmath.nstr(
            truth, 1000, strip_zeros=False
        )


def test_digits_are_right_where_the_value_is_nearly_zero():
    with mpmath.workdps(120):
        t = mpmath.nstr(mpmath.findroot(lambda t: elementary_intrinsic(t, [7], [1], 0) - 1, 1.5), 60)
        truth = mpmath.log(elementary_intrinsic(t, [7], [1], 0))
    assert abs(truth) < 1e-58
    assert str(numeric.log_bf_intrinsic(t, [7], [1], digits=25)) == mpmath.nstr(truth, 25, strip_zeros=False)


@settings(max_examples=150)
@given(powers_of_ten(0, 9), st.integers(1, 20), powers_of_ten(-3, 3), st.floats(0.5, 1.5))
def test_floats_match_balls_where_large_terms_cancel(residual, p, r, nearness):
    n = int(residual) + p + 1
    r2 = min(-math.expm1(-nearness * p * (1 + math.log1p(n * r * r / p)) / n), 1 - 1e-12)
    assert error(numeric.log_bf_zellner_siow(r2, n, p, r), numeric.log_bf_zellner_siow(r2, n, p, r, digits=20)) < 1e-14


@pytest.mark.parametrize("t", [0, 2.5, 37.5, 39, 300])
@pytest.mark.parametrize("n", [3, 30, 300, 10**5])
def test_one_float_matches_its_ball_on_both_sides_of_overflow(t, n):
    assert error(numeric.log_bf_t(t, n), numeric.log_bf_t(t, n, digits=20)) < 4e-15


@pytest.mark.parametrize(
    ("function", "axes"),
    [
        (numeric.log_bf_t, ([0, -1e-9, 2, 1e6], [2, 3, 10**9], [1, 10**9], [1e-3, 1e3])),
        (numeric.log_bf_t, ([0, 5, 1e15], [2, 10**12], [10**12], [1e-6, 1e6])),
        (numeric.log_bf_zellner_siow, ([0, 1e-9, 0.5, 1 - 1e-12], [1002, 10**9], [1, 20, 1000], [1e-3, 1e3])),
        (numeric.log_bf_zellner_siow, ([0, 1 - 1e-16], [10002, 10**12], [10000], [1e-6, 1e6])),
        (numeric.log_bf_hyper_g, ([0, 1e-9, 0.5, 1 - 1e-12], [1002, 10**9], [1, 1000], [2 + 1e-12, 3, 1000])),
    ],
)
def test_corners_of_the_range(function, axes):
    grid = np.ix_(*axes)
    floats, exact = function(*grid), function(*grid, digits=18)
    assert floats.shape == exact.shape == tuple(map(len, axes))
    assert all(ball.certified and error(x, ball) < 1e-14 for x, ball in zip(floats.flat, exact.flat, strict=True))


@pytest.mark.parametrize(
    "function",
    [
        lambda t, **options: numeric.log_bf_t(t, 25, **options),
        lambda t, **options: numeric.log_bf_t(t, 2, r=1e3, **options),
        lambda t, **options: numeric.log_bf_t(t, 3000, r=1e-3, **options),
        lambda t, **options: numeric.log_bf_t(t, 10**9, r=1e3, **options),
        lambda t, **options: numeric.log_bf_zellner_siow(t * t / (2000 + t * t), 5000, 20, **options),
        lambda t, **options: numeric.log_bf_hyper_g(t * t / (20 + t * t), 60, 4, **options),
        lambda t, **options: numeric.log_bf_intrinsic(t, [9, 30], [1, -1], alternative="less", **options),
    ],
)
def test_large_batches_are_as_accurate_as_single_values(function):
    t = np.random.default_rng(0).normal(0, 5, 40_000)
    batch, some = function(t), np.arange(0, t.size, 101)
    singles = np.array([function(x) for x in t[some]])
    assert np.max(np.abs(batch[some] - singles) / np.maximum(1, np.abs(singles))) < 7e-15
    assert max(error(batch[i], function(t[i], digits=18)) for i in some[::40]) < 1e-14


NARROWED = """
import numpy as np
np.longdouble = np.float64  # as on Windows and Apple Silicon
import numeric
for function, first, *rest in [
    (numeric.log_bf_block, 8.179874931127669e-06, 27439776874, 9558, "fixed", 15799793521.585606),
    (numeric.log_bf_block, 4.3134e-05, 462_581_671, 1000, "fixed", 462_581_671),
    (numeric.log_bf_zellner_siow, 6.3e-7, 10**9, 20, 1000),
    (numeric.log_bf_hyper_g, 1.1725e-09, 53809971588, 5, 2.000000001),
    (numeric.log_bf_robust, 8.975e-06, 4947424199, 2834),
    (numeric.log_bf_t, 4.5, 10**9),
]:
    print(function(first, *rest, digits=20), function(first, *rest), function([0.5, first], *rest)[1])
"""


def test_without_a_wider_float_type_balls_take_over():
    done = subprocess.run([sys.executable, "-c", NARROWED], capture_output=True, text=True, check=True)
    rows = [line.split() for line in done.stdout.splitlines()]
    assert len(rows) == 6
    assert max(error(value, mpmath.mpf(truth)) for truth, *values in rows for value in values) < 1e-14


def test_a_batch_needs_little_memory():
    t = np.linspace(-6, 6, 2_000_000, dtype=np.float32)
    n = np.broadcast_to(30.0, t.shape)
    for arguments in ((t, 30), (t[:400_000], n[:400_000])):
        tracemalloc.start()
        results = numeric.log_bf_t(*arguments)
        assert tracemalloc.get_traced_memory()[1] - results.nbytes < 8e6
        tracemalloc.stop()


def test_designs_broadcast_along_their_leading_axes():
    sizes, weights = np.array([[4, 1, 9], [5, 5, 5]]), np.array([[[0, 2, -1]], [[1, 1, -2]], [[3, 0, 0]]])
    batch = numeric.log_bf_intrinsic(-1.2, sizes, weights)
    truth = [
        [mpmath.log(sum(elementary_intrinsic(-1.2, s, w[0], i) for i in range(3)) / 3) for s in sizes.tolist()]
        for w in weights.tolist()
    ]
    np.testing.assert_allclose(batch, np.array(truth, float), atol=1e-14, rtol=0)
    assert numeric.log_bf_t(np.empty((0, 3)), 5).shape == (0, 3)


@pytest.mark.parametrize("t", [-3.0, -0.4, 0.0, 1.7])
def test_one_sided_divergence_is_a_noncentral_t_mixed_over_half_a_cauchy(t):
    def integrand(effect):
        return stats.nct.pdf(t, 8, effect) * 2 * stats.cauchy.pdf(effect, scale=math.sqrt(11))

    truth = math.log(integrate.quad(integrand, 0, 20, epsrel=1e-11)[0] / stats.t.pdf(t, 8))
    assert numeric.log_bf_divergence(t, [2, 4, 5], alternative="greater") == pytest.approx(truth, abs=1e-9)
    assert float(numeric.log_bf_divergence(-t, [2, 4, 5], alternative="less", digits=15)) == pytest.approx(
        truth, abs=1e-9
    )


@pytest.mark.parametrize(("t", "size"), [(2, 6), (40, 60), (10**6, 3)])
def test_far_wrong_tail_against_the_incomplete_beta_function(t, size):
    with mpmath.workdps(28):
        d, half = mpmath.mpf(t) ** 2 / (size - 1), mpmath.mpf(size) / 2

        def integrand(angle):  # ω = tan² of a uniform angle, and W/V = n/2
            g = half / mpmath.cos(angle) ** 2
            gain = (1 + d) / (1 + d / (1 + g))
            return gain**half * mpmath.betainc(half, 0.5, 0, 1 / gain, regularized=True) / mpmath.sqrt(1 + g)

        truth = mpmath.log(mpmath.quad(integrand, [0, mpmath.pi / 2], method="gauss-legendre") * 2 / mpmath.pi)
    assert_holds(numeric.log_bf_intrinsic(t, [size], [1], alternative="less", digits=20), truth, slack=1e-25)


@given(powers_of_ten(-2, 6), powers_of_ten(0, 9), st.sampled_from(["greater", "less"]))
def test_one_sided_floats_match_balls(t, size, alternative):
    for function, design in ((numeric.log_bf_divergence, ()), (numeric.log_bf_intrinsic, ([1, -1],))):
        arguments = t, [int(size) + 1, 1], *design
        ball = function(*arguments, alternative=alternative, digits=18)
        assert ball.certified
        assert error(function(*arguments, alternative=alternative), ball) < 1e-14


def test_threads_get_their_own_digits_and_leave_the_precision_alone():
    jobs = [(t, digits) for t in (1, 2, 3, 4) for digits in (5, 60, 20, 35)]
    before = flint.ctx.prec, mpmath.mp.prec
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda job: numeric.log_bf_intrinsic(job[0], [6], [1], digits=job[1]), jobs))
    assert (flint.ctx.prec, mpmath.mp.prec) == before
    for (t, _), result in zip(jobs, results, strict=True):
        assert_holds(result, mpmath.log(elementary_intrinsic(t, [6], [1], 0)))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: numeric.log_bf_t(math.nan, 5), r"t must be a number in \[-1e15, 1e15\], not nan"),
        (lambda: numeric.log_bf_t(math.inf, 5, digits=5), "t must be a finite number"),
        (lambda: numeric.log_bf_t([[1, 2], [3, math.nan]], 5), r"t\[1, 1\] must"),
        (lambda: numeric.log_bf_t(np.ma.array([1, 2], mask=[0, 1]), 5), r"t\[1\] must"),
        (lambda: numeric.log_bf_t(["1", "two"], 5), r"t\[1\] must be a finite number"),
        (lambda: numeric.log_bf_t(None, 5), "t must be a finite number"),
        (lambda: numeric.log_bf_t(1j, 5), "t must be a finite number"),
        (lambda: numeric.log_bf_t(1, 10**5000), "n1 must be a whole number"),
        (lambda: numeric.log_bf_t(1, 1), "no degrees of freedom.*n1 = 1"),
        (lambda: numeric.log_bf_t(1, [3, 1], 1), r"no degrees of freedom.*n1 = 1, n2 = 1 at element \[1\]"),
        (lambda: numeric.log_bf_t(1, 5.5), "n1 must be a whole number"),
        (lambda: numeric.log_bf_t(1, [5, 5.5]), r"n1\[1\] must be a whole number"),
        (lambda: numeric.log_bf_t(1, 5, r=0), "r must"),
        (lambda: numeric.log_bf_t([1, 2], [5, 6, 7]), r"n1 has shape \(3,\)"),
        (lambda: numeric.log_bf_t(1, 5, digits=1001), "digits must be a whole number from 1 to 1,000"),
        (lambda: numeric.log_bf_t(1, 5, digits=0), "digits must"),
        (lambda: numeric.log_bf_t(1, 5, digits=True), "digits must"),
        (lambda: numeric.log_bf_intrinsic(1, [2] * 10_001, [1] * 10_001), "limit for mixing"),
        (lambda: numeric.log_bf_zellner_siow([0.1, -0.1], 9, 1), r"r2\[1\] must be a number in \[0, 1\), not -0.1"),
        (lambda: numeric.log_bf_zellner_siow(1, 9, 1), "r2 must"),
        (lambda: numeric.log_bf_zellner_siow("0." + "9" * 200, 9, 1), "r2 must be at most"),
        (lambda: numeric.log_bf_hyper_g(0.5, 9, 8), "no degrees of freedom.*n = 9, p = 8"),
        (lambda: numeric.log_bf_hyper_g(0.5, 9, 1, a=2), r"a must be a number in \(2, 1000\]"),
        (lambda: numeric.log_bf_divergence(1, [1, 1]), "no degrees of freedom.*sizes = 1,1"),
        (lambda: numeric.log_bf_divergence(1, []), "sizes is empty"),
        (lambda: numeric.log_bf_divergence(1, [3, 0]), r"sizes\[1\] must"),
        (lambda: numeric.log_bf_divergence(1, [3], alternative="up"), "alternative must be one of"),
        (lambda: numeric.log_bf_intrinsic(1, [3, 3], [0, 0]), "some weight must"),
        (lambda: numeric.log_bf_intrinsic(1, [3, 3], [1]), "sizes has 2, weights has 1"),
        (lambda: numeric.log_bf_intrinsic(1, [3, 3], [1, 2], doubled_group=0), "doubled_group must"),
        (lambda: numeric.log_bf_intrinsic(1, [3, 3], [1, 2], doubled_group=3), "1 to 2"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(BadInput, match=message):
        call()
