import json

import pytest
import sympy

import bayesproof
from bayesproof.errors import BadInput

EXPONENTIAL = ("exp(-x/theta)/theta", "--support", "(0, oo)", "--reference", "1/theta", "--assume", "theta > 0")


def test_json_holds_each_formula_with_its_verdict(run):
    done = run("derive", "divergence-prior", *EXPONENTIAL, "--json")
    result = json.loads(done.stdout)
    formulas = result["formulas"]
    assert (done.returncode, result["verdict"], formulas["divergence"]["verdict"]) == (0, "numeric", "proved")
    assert formulas["q_star"]["expression"] == "1/2"
    assert float(formulas["normaliser"]["value"]) == pytest.approx(4.313031295, abs=5e-10)
    assert 0 < float(formulas["normaliser"]["radius"]) < 1e-14


def test_other_names_and_a_null_value(run):
    model = ("λ*exp(-λ*t)", "--support", "(0, oo)", "--reference", "1/λ", "--assume", "λ > 0")
    done = run("derive", "intrinsic-prior", *model, "--parameter", "λ", "--variable", "t", "--null", "0.5")
    assert done.returncode == 0
    assert "2/(2 λ + 1)²" in done.stdout


def test_a_density_that_does_not_integrate_to_one_exits_2(run):
    done = run("derive", "divergence-prior", "exp(-x/theta)", *EXPONENTIAL[1:])
    assert (done.returncode, done.stdout) == (2, "")
    assert "is θ, not 1" in done.stderr


def test_what_is_not_derived_exits_3(run):
    done = run("derive", "divergence-prior", "1", "--support", "(theta, theta + 1)", *EXPONENTIAL[3:], "--json")
    assert (done.returncode, json.loads(done.stdout)["verdict"]) == (3, "undecided")


def test_the_python_call_gives_sympy_and_html():
    result = bayesproof.divergence_prior("exp(-x/theta)/theta", "(0, oo)", "1/theta", assume="theta > 0", null=2)
    at_the_null = result["prior"].to_sympy(theta=2)
    assert at_the_null.replace(sympy.Integral, lambda *_: sympy.Symbol("c")) == 1 / (2 * sympy.Symbol("c"))
    assert r"\theta" in result["prior"].latex()
    assert "4.313031295" in result._repr_html_()
    with pytest.raises(KeyError, match="q_star"):
        result["q"]


@pytest.mark.parametrize("options", [{"divergence": "max"}, {"assume": [1]}, {"timeout": -1}, {"null": float("nan")}])
def test_bad_arguments(options):
    with pytest.raises(BadInput, match=r"sum or min|as text|time limit|finite"):
        bayesproof.divergence_prior("exp(-(x-theta)^2)/sqrt(pi)", "reals", "1", **options)


def test_the_time_limit_ends_in_undecided():
    result = bayesproof.divergence_prior("1/(pi*(1 + (x - theta)^2))", "reals", "1", timeout=0.01)
    assert (bool(result), result.verdict) == (False, "undecided")
    assert "time limit" in result.obstacle


def test_bayes_factors_of_two_samples_as_json(run):
    model = ("exp(-x/(theta*m))/(theta*m)", "exp(-x/m)/m", "--support", "(0, oo)", "--nuisance", "m")
    done = run("derive", "bayes-factor", *model, "--assume", "theta > 0", "--assume", "m > 0", "--size", "2", "--json")
    result = json.loads(done.stdout)
    assert (done.returncode, result["verdict"]) == (0, "proved")
    assert result["formulas"]["null_reference"]["expression"] == "1/m"


def test_a_misspelt_option_is_not_read_as_a_density(run):
    done = run("derive", "intrinsic-prior", *EXPONENTIAL, "--nuisanse", "v")
    assert (done.returncode, "no option --nuisanse" in done.stderr) == (2, True)
