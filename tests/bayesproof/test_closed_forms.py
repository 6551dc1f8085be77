"""`derive closed-form` and `derive information`. The expected formulas are the textbook ones."""

import json

import pytest
import sympy
from typer.testing import CliRunner

import bayesproof
from bayesproof.commands.derive import app
from bayesproof.errors import BadInput
from derive.priors.information import read_family


def same(found, expected):
    point = {x: sympy.Rational(3 + place, 17) for place, x in enumerate(sorted(expected.free_symbols, key=str))}
    return abs((found - expected).subs(point).evalf(30)) < 1e-25


@pytest.mark.parametrize(
    ("expression", "assume", "expected", "conditions"),
    [
        ("Integral(x^(a-1)*exp(-b*x), (x, 0, oo))", ["a > 0"], "gamma(a)/b**a", ("b > 0",)),
        ("Limit((x^h - 1)/h, h, 0)", ["x > 0"], "log(x)", ()),
        ("Derivative(exp(m*t + v*t^2/2), t, 2)", ["t = 0"], "m**2 + v", ()),
        ("Sum(k^2, (k, 1, n))", ["n >= 0"], "n*(n + 1)*(2*n + 1)/6", ()),
        ("Var(Binomial(n, p))", [], "n*p*(1 - p)", ()),
    ],
)
def test_closed_forms(expression, assume, expected, conditions):
    value = bayesproof.closed_form(expression, assume)["value"]
    assert value.verdict == "proved" and value.conditions == conditions
    assert same(value.to_sympy(), sympy.sympify(expected))


def test_an_infinite_limit():
    value = bayesproof.closed_form("Limit(log(x), x, 0, '+')")["value"]
    assert (value.text, value.latex(), value.to_sympy()) == ("−∞", r"-\infty", -sympy.oo)


def test_what_has_no_value_is_undecided():
    result = CliRunner().invoke(app, ["closed-form", "Limit(sin(x), x, oo)", "--json"])
    assert result.exit_code == 3
    assert json.loads(result.stdout)["formulas"] == {}


def test_contradictory_assumptions_are_refused():
    with pytest.raises(BadInput, match="contradict"):
        bayesproof.closed_form("Limit(a/x, x, oo)", ["a > 1", "a < 0"])


def test_information_of_the_gamma_distribution():
    result, (a, b) = bayesproof.information("Gamma(a, b)"), sympy.symbols("a b")
    assert result.matrix() == sympy.Matrix([[sympy.polygamma(1, a), -1 / b], [-1 / b, a / b**2]])
    assert result.orthogonal == []


def test_information_of_a_typed_density():
    typed = ["information", "p^x*(1-p)^(1-x)", "--support", "{0, 1}", "--assume", "0 < p < 1", "--json"]
    prior = json.loads(CliRunner().invoke(app, typed).stdout)["formulas"]["prior"]
    assert prior["verdict"] == "proved"
    assert same(sympy.sympify(prior["expression"]), sympy.sympify("1/sqrt(p*(1 - p))"))


@pytest.mark.parametrize(("law", "cause"), [("Uniform(0, theta)", "not regular"), ("Normal(a + b, 1)", "singular")])
def test_models_without_jeffreyss_prior(law, cause):
    result = bayesproof.information(law)
    assert not result and cause in result.obstacle


def test_a_density_must_have_total_one():
    with pytest.raises(BadInput, match="is not 1"):
        bayesproof.information("exp(-x/theta)", "(0, oo)", assume="theta > 0")


def test_a_named_density_on_part_of_its_support_is_refused():
    with pytest.raises(BadInput, match="is not 1"):
        bayesproof.information("pdf(Normal(mu, 1), x)", "(0, oo)")


@pytest.mark.parametrize(
    ("model", "parameter", "assume"),
    [
        (["p^x*q^(1-x)", "{0, 1}"], "p", ["p > 0", "q > 0", "p + q = 1"]),  # not 1/p, but 1/(p q)
        (["Normal(mu, v)"], "mu", ["mu > 0", "v = mu^2"]),  # not 1/μ², but 3/μ²
        (["p^x*q^(1-x)", "{0, 1}"], "p", ["p > 0", "q > 0", "1 <= p + q <= 1"]),
        (["Normal(mu, v)"], "mu", ["mu > 0", "not v != mu^2"]),
        (["Normal(mu, v)"], "mu", ["mu > 0", "Implies(mu > 0, v = mu^2)"]),
        (["Normal(mu, v)"], "mu", ["mu > 0", "(v - mu^2)^2 <= 0"]),
        (["Normal(mu, v)"], "mu", ["Indicator(v = mu^2) > 0"]),
        (["Normal(mu, v)"], "mu", ["ceiling(Abs(v - mu^2)) < 1"]),
        (["Normal(a + m[1], 1)"], "a", ["ForAll(m[j] = a, (j, 1, 2))"]),  # not 1, but 4
    ],
)
def test_a_parameter_that_an_equation_ties_is_refused(model, parameter, assume):
    with pytest.raises(BadInput, match="must vary freely"):
        bayesproof.information(*model, parameters=parameter, assume=assume)


@pytest.mark.parametrize("assume", ["1 <= v <= 2", "not v < 1", "v != 1"])
def test_a_parameter_with_room_to_vary_is_kept(assume):
    result = bayesproof.information("Normal(0, v)", assume=assume)
    assert result.formulas["I[v, v]"].verdict == "proved"


def test_what_a_support_implies_is_shown():
    result = bayesproof.information("binomial(n, x)*p^x*(1-p)^(n-x)", "{0, ..., n}", assume="0 < p < 1")
    assert result.model["density"].endswith("where n ∈ ℤ, n > 0")


def test_a_kink_is_never_measured_by_the_second_derivative():
    laplace = read_family("exp(-Abs(x - m))/2", "(-oo, oo)", ["m"], [])
    (m,) = laplace.parameters
    assert laplace.curvature(m, m) is laplace.information(m, m)
    normal = read_family("exp(-(x - m)^2/2)/sqrt(2*pi)", "(-oo, oo)", ["m"], [])
    assert normal.curvature(m, m) is not normal.information(m, m)
