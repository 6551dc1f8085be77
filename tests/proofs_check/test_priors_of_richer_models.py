"""Several samples, nuisance parameters and moving supports, against SciPy's densities and quadrature."""

from math import exp, inf, log, pi, sqrt

import numpy as np
import pytest
from scipy import special, stats
from scipy.integrate import dblquad, quad, tanhsinh

import bayesproof
from bayesproof.errors import BadInput
from derive.export import to_sympy
from derive.language import positives, term, variable
from derive.lemma import ProofError
from derive.parsing import parse_expression
from derive.priors.divergence import overflows
from derive.priors.intrinsic import divergence_of, finiteness
from derive.priors.model import read_model
from derive.priors.tails import integral_of
from proofs_check.priors import bayes_factors, divergence, intrinsic
from proofs_check.priors.estimates import estimate

HALF_LINE, POSITIVE = "(0, oo)", "theta > 0"
MODELS = {  # density, support, reference, assumptions, nuisance
    "log-normal": ("exp(-(log(x)-theta)^2/(2*v))/(x*sqrt(2*pi*v))", HALF_LINE, "1/v", ["v > 0"], ["v"]),
    "ratio": (["exp(-x/(theta*v))/(theta*v)", "exp(-x/v)/v"], HALF_LINE, None, [POSITIVE, "v > 0"], ["v"]),
    "inverse Gaussian": ("exp(-(x-theta)^2/(2*theta^2*x))/sqrt(2*pi*x^3)", HALF_LINE, "theta^(-3/2)", [POSITIVE], []),
    "gamma shape": ("x^(theta-1)*exp(-x)/gamma(theta)", HALF_LINE, None, [POSITIVE], []),
    "shifted": ("exp(-(x-theta)/v)/v", "(theta, oo)", "1/v", ["v > 0"], ["v"]),
    "uniform": ("1/theta", "(0, theta)", None, [POSITIVE], []),
    "Lomax": ("theta/(1+x)^(theta+1)", HALF_LINE, None, [POSITIVE], []),
    "conjugate": ("theta*exp(-theta*x)", HALF_LINE, "theta*exp(-theta)", [POSITIVE], []),
}
THETA, NULL, V, V_0 = 1.4, 0.8, 0.7, 1.3
POINT = {"theta": THETA, "theta_0": NULL, "v": V, "v_0": V_0}


def derived(module, name, *options, **changes):
    typed = dict(zip(("density", "support", "reference", "assume", "nuisance"), MODELS[name], strict=True)) | changes
    reports = module.reports(typed, *options, 120)
    return dict((content["name"], content) if label == "formula" else (label, content) for label, content in reports)


def at(formula, point=POINT, **arrays):
    return float(to_sympy(formula["term"], **arrays).subs(point).doit())


def total(f, low=0.0, high=inf):
    return quad(f, low, high, epsabs=0, epsrel=1e-9, limit=200)[0]


def kullback_leibler(true, other):
    return float(tanhsinh(lambda x: true.pdf(x) * (true.logpdf(x) - other.logpdf(x)), *true.support()).integral)


def on_log_scale(f, reach=80):
    return sum(total(lambda u: exp(u) * f(exp(u)), *ends) for ends in ((-reach, 0), (0, reach)))


# Divergence-based priors


@pytest.mark.parametrize(
    ("name", "law", "reference", "summed", "q_star"),
    [
        ("inverse Gaussian", stats.invgauss, lambda t: t**-1.5, lambda t: (t - 1) ** 2 * (t + 1) / (2 * t * t), 0.75),
        ("Lomax", stats.lomax, lambda t: 1 / t, lambda t: (t - 1) ** 2 / t, 0.5),
    ],
)
def test_a_divergence_and_its_normaliser(name, law, reference, summed, q_star):
    found = derived(divergence, name, None, null="1")
    expected = kullback_leibler(law(THETA), law(1)) + kullback_leibler(law(1), law(THETA))
    assert at(found["divergence"]) == pytest.approx(expected, rel=1e-6) == summed(THETA)
    assert (at(found["q_star"]), found["q_star"]["verdict"]) == (q_star, "proved")
    normaliser = on_log_scale(lambda t: reference(t) * (1 + summed(t)) ** -q_star)
    assert float(found["normaliser"]["shown"]) == pytest.approx(normaliser, rel=1e-8)


def test_a_gamma_shape_beside_its_mean():
    density = "(theta/v)^theta*x^(theta-1)*exp(-theta*x/v)/gamma(theta)"
    found = derived(
        divergence, "gamma shape", None, density=density, assume=[POSITIVE, "v > 0"], nuisance=["v"], null="1"
    )
    one, other = stats.gamma(THETA, scale=V / THETA), stats.gamma(1, scale=V)
    assert at(found["kl_alternative"]) == pytest.approx(kullback_leibler(one, other), rel=1e-6)
    assert (at(found["q_star"]), found["q_star"]["verdict"], "note" in found["model"]) == (1, "proved", False)

    def unnormalised(a):
        root = sqrt(a * special.polygamma(1, a) - 1) if a < 1e5 else (2 * a) ** -0.5
        return root / (1 + (a - 1) * (special.digamma(a) - log(a) + np.euler_gamma))

    assert float(found["normaliser"]["shown"]) == pytest.approx(on_log_scale(unnormalised), rel=1e-7)


def test_two_samples_count_by_their_sizes():
    found = derived(divergence, "ratio", None, size=["3", "1"])
    one, other = stats.expon(scale=THETA * V), stats.expon(scale=NULL * V)
    expected = 0.75 * (kullback_leibler(one, other) + kullback_leibler(other, one))
    assert at(found["divergence"]) == pytest.approx(expected, rel=1e-6)
    assert at(found["reference"]) == pytest.approx(1 / (THETA * V))
    assert "v is not shown to be orthogonal" in found["model"]["note"]


def test_a_moving_support_takes_the_min_divergence():
    found = derived(divergence, "shifted", None)
    expected = 2 * kullback_leibler(stats.expon(THETA, V), stats.expon(NULL, V))
    assert at(found["divergence"]) == pytest.approx(expected, rel=1e-6)
    normaliser = 2 * total(lambda gap: (1 + expected * gap / (THETA - NULL)) ** -1.5)
    assert at(found["prior"]) == pytest.approx((1 + expected) ** -1.5 / normaliser, rel=1e-6)
    assert (found["prior"]["verdict"], found["kl_null"]["conditions"]) == ("proved", ("θ ≤ θ₀",))


# Intrinsic priors


def test_a_log_normal_mean_has_the_prior_of_a_normal_one():
    found = derived(intrinsic, "log-normal")

    def both(y):
        return exp(-((y - THETA) ** 2) / (2 * V) - (y - NULL) ** 2 / (2 * V_0)) / (2 * pi * sqrt(V * V_0))

    expected = 2 * dblquad(lambda a, b: (b - a) * both(a) * both(b), -9, 9, -9, lambda b: b)[0] / V
    assert (at(found["prior"]), found["prior"]["verdict"]) == (pytest.approx(expected, rel=1e-6), "proved")


def test_a_ratio_of_exponential_means():
    found = derived(intrinsic, "ratio")

    def expected(mean, null):  # each observation's marginal is 1/x
        return total(lambda x: x * exp(-x / mean - x / null) / (mean * null))

    assert at(found["prior"]) == pytest.approx(expected(THETA * V, NULL * V_0) * expected(V, V_0) / (THETA * V))
    assert (found["training_size"]["shown"], found["prior"]["verdict"]) == ("1 + 1", "proved")


def test_a_two_parameter_exponential():
    found = derived(intrinsic, "shifted")
    marginal = dblquad(lambda t, v: exp(-(1 + 3 - 2 * t) / v) / v**3, 0, inf, lambda v: 1 - 30 * v, 1)[0]
    assert at(found["marginal"], {"x_1": 1, "x_2": 3}) == pytest.approx(marginal, rel=1e-6) == 1 / (2 * 2)
    assert (found["training_size"]["term"], found["prior"]["verdict"]) == (term(2), "proved")
    for theta in (THETA, -0.5):

        def both(x, theta=theta):
            return exp(-(x - theta) / V - (x - NULL) / V_0) / (V * V_0)

        start = max(theta, NULL)
        expected = 2 * dblquad(lambda a, b: 2 * (b - a) * both(a) * both(b), start, 30, start, lambda b: b)[0] / V
        assert at(found["prior"], POINT | {"theta": theta}) == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize(
    ("name", "density", "reference"),
    [
        (
            "inverse Gaussian",
            lambda x, t: exp(-((x - t) ** 2) / (2 * t * t * x)) / sqrt(2 * pi * x**3),
            lambda t: t**-1.5,
        ),
        (
            "gamma shape",
            lambda x, t: exp((t - 1) * log(x) - x - special.gammaln(t)),
            lambda t: sqrt(special.zeta(2, t)),
        ),
    ],
)
def test_a_prior_without_a_closed_form_stays_an_integral(name, density, reference):
    found = derived(intrinsic, name, null="1")

    def ratio(u):
        x = exp(u)
        return x * density(x, 1) ** 2 / on_log_scale(lambda t: x * density(x, x * t) * reference(x * t), 40)

    expected = reference(1) * quad(ratio, -5 if name == "inverse Gaussian" else -25, 4, epsrel=1e-4)[0]
    assert (found["marginal"]["verdict"], found["prior"]["verdict"]) == ("proved", "numeric")
    assert f"estimates {expected:.3g} at θ = 1" in found["prior"]["reason"]


@pytest.mark.parametrize(
    ("integrand", "is_finite"),
    [("1/(1+t)^(11/10)", True), ("1/(1+t)", False), ("exp(-t)/t", False), ("1/(t*(1+log(t)^2)^2)", True)],
)
def test_only_what_is_true_of_a_tail_is_proved(integrand, is_finite):
    integral = integral_of(parse_expression(integrand), variable("t"), positives)
    true, false = [finiteness(integral, []), divergence_of(integral, [], [term(1)])][:: 1 if is_finite else -1]
    assert true.prove()
    assert (estimate(integral) is None) == (not is_finite or "11" in integrand)  # a slow tail leaves the grids apart
    with pytest.raises(ProofError):
        false.prove()


def test_a_pole_inside_does_not_pass_for_finite():
    integral = integral_of(parse_expression("exp(-t)/(t-1)^2"), variable("t"), positives)
    with pytest.raises(ProofError):
        finiteness(integral, []).prove()


# Bayes factors

X, Y = [1.9, 2.6, 1.2, 3.3], [0.4, 1.1, 0.9]


def factors(alternative, null, b):
    """Both Bayes factors, from the marginals as functions of the likelihood's power."""
    return alternative(1) / null(1), alternative(1) / alternative(b) * null(b) / null(1)


def assert_factors(found, expected, point, **arrays):
    names = ("bayes_factor", "fractional_bayes_factor")
    assert [at(found[name], point, **arrays) for name in names] == pytest.approx(expected, rel=1e-6)
    assert {found[name]["verdict"] for name in names} == {"proved"}


def test_the_bayes_factors_of_a_two_parameter_exponential():
    def likelihood(theta, v):
        return exp(-sum(x - theta for x in X) / v) / v**4

    def null(b, theta=NULL):
        return total(lambda v: likelihood(theta, v) ** b / v)

    expected = factors(lambda b: total(lambda theta: null(b, theta), -inf, min(X)), null, 3 / 4)
    found = derived(bayes_factors, "shifted", "3/n")
    assert_factors(found, expected, {"theta_0": NULL, "x_min": min(X)}, n=4, x=X)
    assert "n − 1 > 0" in found["marginal_alternative"]["conditions"]
    assert "arbitrary constant" in found["bayes_factor"]["reason"]


def test_the_bayes_factors_of_two_samples():
    def null(b, theta=NULL):
        return total(lambda v: (exp(-sum(X) / (theta * v) - sum(Y) / v) / (theta**4 * v**7)) ** b / v)

    expected = factors(lambda b: total(lambda theta: null(b, theta) / theta), null, 0.6)
    found = derived(
        bayes_factors, "ratio", None, observation=["x", "y"], density=[MODELS["ratio"][0][0], "exp(-y/v)/v"]
    )
    assert_factors(found, expected, {"theta_0": NULL, "b": 0.6}, n_1=4, n_2=3, x=X, y=Y)


@pytest.mark.parametrize(
    ("name", "law", "prior", "start"),
    [
        ("uniform", lambda t: stats.uniform(0, t), lambda t: 1 / t, max(X)),
        ("conjugate", lambda t: stats.expon(scale=1 / t), lambda t: t * exp(-t), 0),
    ],
)
def test_the_bayes_factors_without_a_nuisance(name, law, prior, start):
    def null(b, theta=4):
        return law(theta).pdf(X).prod() ** b

    expected = factors(lambda b: total(lambda theta: null(b, theta) * prior(theta), start), null, 0.5)
    found = derived(bayes_factors, name, "1/2", null="4")
    assert_factors(found, expected, {"x_max": max(X)}, n=4, **({} if name == "uniform" else {"x": X}))
    assert ("arbitrary" in found["bayes_factor"]["reason"]) == (name == "uniform")


def test_the_null_marginal_is_the_likelihood_whatever_the_prior():
    found = derived(bayes_factors, "conjugate", "(n - 2)/n", reference="theta^2 - theta + 1")
    assert at(found["marginal_null"], n=4, x=X) == pytest.approx(stats.expon(scale=1 / NULL).pdf(X).prod())
    assert "(n − 2)/n > 0" in found["fractional_bayes_factor"]["conditions"]


def test_a_null_value_that_may_be_undefined_is_an_obstacle():
    normal = {"density": "pdf(Normal(theta, 1), x)", "support": "reals", "reference": "1", "assume": []}
    found = derived(bayes_factors, "uniform", None, **normal, null="1/a")
    assert "marginal likelihood m₀" in found["obstacle"]


def test_the_normaliser_is_that_of_the_reference_that_is_shown():
    found = derived(divergence, "log-normal", None, reference="3/v")
    weight = float(found["model"]["reference, given nuisance"])
    assert at(found["normaliser"]) == pytest.approx(total(lambda t: weight / (1 + (t - NULL) ** 2 / V), -inf))


def test_jeffreyss_prior_says_that_it_takes_the_sizes_as_equal():
    assert "equal sizes" in derived(bayes_factors, "ratio", None)["reference"]["reason"]


@pytest.mark.parametrize(("end", "always_moves"), [("theta", True), ("Max(theta, 0)", False)])
def test_a_divergence_is_infinite_only_where_the_support_has_moved(end, always_moves):
    model = read_model(f"exp({end} - x)", f"({end}, oo)", "1")
    assert overflows(model, False, [variable("theta") >= variable("theta_0")]) == always_moves


@pytest.mark.parametrize(
    ("fraction", "changes", "words"),
    [
        ("2", {}, "the fraction lies"),
        ("theta", {}, "the fraction lies"),
        (None, {"size": "1/2"}, "positive whole number"),
        (None, {"size": "theta"}, "positive whole number"),
        (None, {"support": [HALF_LINE, HALF_LINE]}, "there are 2 for 1"),
        (None, {"density": ["exp(-x)", "theta*x*exp(-theta*x*y)"], "observation": ["x", "y"]}, "independent"),
        (None, {"density": []}, "from 1 to 4 densities"),
    ],
)
def test_a_faulty_request_is_refused(fraction, changes, words):
    with pytest.raises(BadInput, match=words):
        derived(bayes_factors, "conjugate", fraction, **changes)


@pytest.mark.parametrize("derive", [bayesproof.information, bayesproof.intrinsic_prior])
def test_no_formula_is_proved_on_a_total_probability_that_is_not(derive):
    one = "4*(atan(1/2) + atan(1/3))/pi"  # Euler's formula, for which the prover has no rule
    result = derive(f"{one} * exp(-x/theta)/theta", "(0, oo)", assume="theta > 0")
    assert {formula.verdict for formula in result.formulas.values()} == {"numeric"}
