"""Priors of typed models, against known results and against mpmath's quadrature of formulas worked out separately."""

import time

import mpmath
import pytest
import sympy
from mpmath import exp, inf, log, quad, sqrt

from bayesproof.errors import BadInput
from derive.export import to_sympy
from derive.language import Eq, substitute, term, variable
from derive.lee import intrinsic as lemma_1
from derive.lemma import Lemma, ProofError
from derive.parsing import parse_expression
from derive.priors.divergence import threshold
from derive.priors.model import read_model
from proofs_check.priors import divergence, intrinsic
from proofs_check.priors.formulas import confirmed

POSITIVE, UNIT = ["theta > 0"], ["0 < theta < 1"]
MODELS = {
    "mean": ("exp(-(x-theta)^2/(2*s^2))/(s*sqrt(2*pi))", "reals", "1", ["s > 0"]),
    "variance": ("exp(-(x-m)^2/(2*theta))/sqrt(2*pi*theta)", "(-oo, oo)", "1/theta", POSITIVE),
    "unknown variance": ("exp(-(x-theta)^2/(2*v))/sqrt(2*pi*v)", "reals", "1/v", ["v > 0"]),
    "exponential": ("exp(-x/theta)/theta", "[0, oo)", "1/theta", POSITIVE),
    "gamma": ("x^2*exp(-x/theta)/(2*theta^3)", "(0, oo)", "1/theta", POSITIVE),
    "rayleigh": ("x/theta^2*exp(-x^2/(2*theta^2))", "(0, oo)", "1/theta", POSITIVE),
    "laplace": ("exp(-Abs(x-theta))/2", "reals", "1", []),
    "bernoulli": ("theta^x*(1-theta)^(1-x)", "{0, 1}", "1/sqrt(theta*(1-theta))", UNIT),
    "haldane": ("theta^x*(1-theta)^(1-x)", "{0, 1}", "1/(theta*(1-theta))", UNIT),
    "logit": ("exp(theta*x)/(1+exp(theta))", "{0, 1}", "exp(theta/2)/(1+exp(theta))", []),
    "poisson": ("theta^x*exp(-theta)/factorial(x)", "naturals", "1/sqrt(theta)", POSITIVE),
    "geometric": ("theta*(1-theta)^(x-1)", "{1, 2, ...}", "1/(theta*sqrt(1-theta))", UNIT),
}
theta, theta_0 = sympy.symbols("theta theta_0")


def derived(name, kind=None, **changes):
    typed = dict(zip(("density", "support", "reference", "assume"), MODELS[name], strict=True)) | changes
    reports = divergence.reports(typed, kind, 60) if kind else intrinsic.reports(typed, 60)
    return dict((content["name"], content) if label == "formula" else (label, content) for label, content in reports)


def assert_same(formula, expected):
    point = {"theta": "3/7", "theta_0": "5/8", "s": "4/3", "v": "2/3", "v_0": "9/5"}
    found, wanted = (to_sympy(t).subs(point) for t in (formula["term"], parse_expression(expected)))
    assert float(found) == pytest.approx(float(wanted), rel=1e-13)


def test_a_normal_mean_gets_a_cauchy_prior():
    found = derived("mean", "sum")
    assert_same(found["kl_null"], "(theta - theta_0)^2/(2*s^2)")
    assert_same(found["prior"], "1/(pi*s*(1 + ((theta - theta_0)/s)^2))")
    assert (found["q_star"]["term"], found["prior"]["verdict"]) == (term(1), "proved")
    assert derived("mean", "min")["prior"]["term"] is found["prior"]["term"]


def test_a_normal_variance_has_a_closed_normaliser():
    found = derived("variance", "sum")
    assert found["prior"]["verdict"] == "proved"
    with mpmath.workdps(25):
        expected = quad(lambda u: mpmath.cosh(u) ** -0.5, [-200, -20, 0, 20, 200])
    assert float(to_sympy(found["normaliser"]["term"])) == pytest.approx(float(expected), rel=1e-13)


def test_an_exponential_mean():
    found = derived("exponential", "sum")
    assert_same(found["kl_alternative"], "theta/theta_0 - 1 - log(theta/theta_0)")
    assert_same(found["kl_null"], "theta_0/theta - 1 + log(theta/theta_0)")
    assert (found["q_star"]["verdict"], found["prior"]["verdict"]) == ("proved", "numeric")
    assert (str(found["q_star"]["term"]), found["normaliser"]["shown"]) == ("1/2", "4.313031295")


def _bernoulli_kl(p, q):
    return p * log(p / q) + (1 - p) * log((1 - p) / (1 - q))


def _arcsine(divergence, null):
    """The normaliser at q = ½ under Jeffreys's prior, in the angle whose squared sine is θ."""
    cuts = sorted(mpmath.asin(sqrt(p)) for p in (null, 1 - null))
    return quad(lambda a: 2 / sqrt(1 + divergence(mpmath.sin(a) ** 2, null)), [1e-20, *cuts, mpmath.pi / 2 - 1e-14])


def _summed(p, q):
    return _bernoulli_kl(p, q) + _bernoulli_kl(q, p)


def _line(f):
    return quad(f, [-150, -20, -3, 0, 3, 20, 150])


def _slow_tails():
    return 2 * quad(lambda w: 2 * w * (2 * w**2 - 1 + 2 * exp(-(w**2))) ** -1.5, [0, 1, 3, 10, inf])


@pytest.mark.parametrize(
    ("name", "kind", "null", "q_star", "normaliser"),
    [
        ("gamma", "sum", None, "1/2", lambda: _line(lambda u: (6 * mpmath.cosh(u) - 5) ** -0.5)),
        ("rayleigh", "sum", "3", "1/2", lambda: _line(lambda u: (2 * mpmath.cosh(2 * u) - 1) ** -0.5)),
        ("exponential", "min", None, "3/2", _slow_tails),
        ("laplace", "sum", None, "3/2", _slow_tails),
        ("poisson", "sum", "2", "1", lambda: _line(lambda u: sqrt(2 * exp(u)) / (1 + 2 * u * mpmath.expm1(u)))),
        ("bernoulli", "sum", "1/4", "1/2", lambda: _arcsine(_summed, 0.25)),
        ("logit", "sum", "-log(3)", "1/2", lambda: _arcsine(_summed, 0.25)),
        (
            "bernoulli",
            "min",
            "1/4",
            "1/2",
            lambda: _arcsine(lambda p, q: 2 * min(_bernoulli_kl(p, q), _bernoulli_kl(q, p)), 0.25),
        ),
    ],
)
def test_numeric_normalisers(name, kind, null, q_star, normaliser):
    found = derived(name, kind, null=null)
    with mpmath.workdps(35):
        expected = float(normaliser())
    assert (str(found["q_star"]["term"]), found["normaliser"]["verdict"]) == (q_star, "numeric")
    assert float(found["normaliser"]["value"]) == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize(
    ("reference", "bounds", "q_star"),
    [("(1+theta^2)^a", "3 <= a <= 10", "a + 1"), ("(1+theta^2)^-a", "1/10 <= a <= 1/2", "1 − a")],
)
def test_a_constant_in_the_tail_stays_in_q_star(reference, bounds, q_star):
    found = derived(
        "mean", "sum", density="exp(-(x-theta)^2/2)/sqrt(2*pi)", reference=reference, assume=[bounds], null="0"
    )
    assert str(found["q_star"]["term"]) == q_star
    assert_same(found["prior"], "1/(pi*(1 + theta^2))")
    assert found["q_star"]["verdict"] == "proved"


@pytest.mark.parametrize("power", ["sqrt(2)", "log(2)", "sqrt(1 + 1e-12)"])
def test_an_irrational_power_is_only_a_power(power):
    found, s = derived("exponential", "sum", reference=f"theta^({power})", null="1"), float(sympy.sympify(power))
    assert float(to_sympy(found["q_star"]["term"])) == pytest.approx(s + 1.5, rel=1e-15, abs=0)
    expected = _line(lambda u: exp((s + 1) * u) * (2 * mpmath.cosh(u) - 1) ** -(s + 1.5))
    assert float(found["normaliser"]["value"]) == pytest.approx(float(expected), rel=1e-12)


def test_a_pole_inside_the_range_gives_no_q_star():
    assert "q_star" not in derived("mean", "sum", reference="1/Abs(exp(theta) - 3)", null="0")


def test_a_normaliser_that_varies_is_no_number():
    found = derived("geometric", "sum")
    assert_same(found["divergence"], "(1/theta - 1/theta_0) * log((1 - theta)/(1 - theta_0))")
    assert found["normaliser"]["value"] is None
    assert found["normaliser"]["shown"].endswith(" at θ₀ = 1/2")


@pytest.mark.parametrize(
    ("name", "verdict", "prior"),
    [
        ("mean", "proved", "exp(-(theta - theta_0)^2/(4*s^2))/sqrt(4*pi*s^2)"),
        ("exponential", "proved", "theta_0/(theta + theta_0)^2"),
        ("variance", "proved", "sqrt(theta_0/theta)/(pi*(theta + theta_0))"),
        ("bernoulli", "proved", "2*(theta*theta_0 + (1 - theta)*(1 - theta_0))/(pi*sqrt(theta*(1 - theta)))"),
        (
            "poisson",
            "proved",
            "(exp(-(sqrt(theta) - sqrt(theta_0))^2) + exp(-(sqrt(theta) + sqrt(theta_0))^2))/sqrt(4*pi*theta)",
        ),
    ],
)
def test_intrinsic_priors(name, verdict, prior):
    found = derived(name)
    assert_same(found["prior"], prior)
    assert (found["training_size"]["term"], found["prior"]["verdict"]) == (term(1), verdict)


def test_an_unknown_variance_gives_lemma_1():
    found = derived("unknown variance", nuisance=["v"])
    assert (found["training_size"]["term"], found["prior"]["verdict"]) == (term(2), "proved")
    v, v_0 = sympy.symbols("v v_0")
    values = {
        "k": 1,
        "i": 1,
        "gamma": [1],
        "n": [5],
        "theta_1": theta,
        "theta_10": theta_0,
        "sigma2": v,
        "sigma2_0": v_0,
    }
    paper = lemma_1.intrinsic_prior(*lemma_1.intrinsic_prior.indices)
    point = {theta: 0.3, theta_0: -1.1, v: 0.7, v_0: 2.9}
    expected = float(to_sympy(paper, **values).subs(point))
    assert float(to_sympy(found["prior"]["term"]).subs(point)) == pytest.approx(expected, rel=1e-13)


@pytest.mark.parametrize(
    ("name", "kind", "changes", "words"),
    [
        ("haldane", "min", {}, "infinite for every q"),
        ("exponential", "sum", {"reference": "theta^-a"}, "may depend on the constants"),
        ("exponential", "sum", {"density": "1/theta", "support": "(0, theta)"}, "sum divergence is infinite"),
        ("haldane", None, {}, "m(x₁, x₂) is not finite at"),
        ("exponential", None, {"reference": "theta^2"}, "No training sample"),
        ("mean", "sum", {"reference": "(1+theta^2)^-a", "assume": ["s > 0", "1/10 <= a <= 1"]}, "in place of a"),
        ("mean", "sum", {"reference": "1 + (a-5)^2*theta^2"}, "may depend on the constants"),
        ("mean", "sum", {"reference": "exp(a*theta^2)", "assume": ["s > 0", "a <= 0"]}, "may depend on the constants"),
        ("exponential", "sum", {"reference": "exp(theta)"}, "infinite for every q"),
        ("exponential", None, {"reference": "theta^-a", "assume": [*POSITIVE, "-1/2 < a < 1e-9"]}, "in place of a"),
        ("poisson", None, {"reference": "1/theta"}, "some samples"),
    ],
)
def test_what_cannot_be_derived_is_said(name, kind, changes, words):
    found = derived(name, kind, **changes)
    assert "prior" not in found
    assert words in found["obstacle"]


@pytest.mark.parametrize(
    ("name", "changes", "words"),
    [
        ("exponential", {"density": "exp(-x/theta)"}, "is θ, not 1"),
        ("exponential", {"density": "exp(-x/theta)/theta * (1 + 1e-30)"}, "not 1"),
        ("exponential", {"support": "reals"}, "infinite, not 1"),
        ("poisson", {"support": "{1, 2, ...}", "density": "theta^x*exp(-theta)/factorial(x - 1)"}, "is θ, not 1"),
        ("bernoulli", {"support": "{0, 1, 2}"}, "not 1"),
        ("exponential", {"assume": []}, "is not a positive number at theta = "),
        ("exponential", {"reference": "log(theta)"}, "reference prior is not a positive number"),
        ("exponential", {"reference": "1/x"}, "cannot depend on the observation"),
        ("exponential", {"null": "-1"}, "not in the range"),
        ("exponential", {"null": "theta"}, "must be a constant"),
        ("exponential", {"parameter": "mu"}, "which has: theta, x"),
        ("exponential", {"parameter": "x"}, "names of their own"),
        ("exponential", {"assume": ["theta > 0", "thetta < 5"]}, "thetta.*not in the model"),
        ("exponential", {"assume": ["theta^2 > 0"]}, "one interval"),
        ("mean", {"assume": ["s > 0", "s < 0"]}, "no values"),
        ("exponential", {"support": "positive"}, "cannot read the support"),
        ("poisson", {"support": "{0, 2, ...}"}, "consecutive"),
        ("exponential", {"density": "__import__('os')"}, "cannot read"),
    ],
)
def test_a_faulty_model_is_refused(name, changes, words):
    with pytest.raises(BadInput, match=words):
        derived(name, "sum", **changes)


def test_a_wrong_proposal_is_not_returned():
    integral = parse_expression("Integral(exp(-a*(x^2 + 2*x)), (x, -oo, oo))")
    right, a = parse_expression("sqrt(pi/a) * exp(a)"), variable("a")

    def verdict(value):
        return confirmed("", "", [Lemma("", "", [a > 0], Eq(integral, value))], time.monotonic() + 60)

    assert verdict(right).verdict == "numeric"
    assert verdict(substitute(right, {a: a * parse_expression("1 + 1e-9")})) is None


@pytest.mark.parametrize("least", ["0", "1/4", "499/1000", "501/1000", "1"])
def test_a_wrong_threshold_is_not_proved(least):
    model = read_model("exp(-(x-theta)^2/2)/sqrt(2*pi)", "reals", "1")
    with pytest.raises(ProofError):
        threshold(model, parse_expression("(theta - theta_0)^2"), parse_expression(least)).prove()
