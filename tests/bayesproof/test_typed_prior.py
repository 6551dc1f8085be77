import json
import subprocess
import sys

import mpmath
import pytest

import numeric
from bayesproof import log_bf_with_prior
from bayesproof.errors import BadInput

CASE = {"r2": "0.36", "n": 20, "p": 2}


@pytest.mark.parametrize(
    ("density", "named", "parameter"),
    [
        ("sqrt(n/2)/Gamma(1/2) * g^(-3/2) * exp(-n/(2*g))", numeric.log_bf_zellner_siow, 1),
        ("(1+g)^(-3/2)/2", numeric.log_bf_hyper_g, 3),
        ("(1 - g/(1+g))^1.5/2", numeric.log_bf_hyper_g, 3),  # this cancels at large g
    ],
)
def test_against_the_certified_values(density, named, parameter):
    assert str(log_bf_with_prior(density, **CASE, digits=25)) == str(named("0.36", 20, 2, parameter, digits=25))


def test_a_bounded_support_with_a_parameter():
    truth = mpmath.log(mpmath.quad(lambda g: (1 + g) ** 8.5 * (1 + 0.64 * g) ** -9.5 / 8, [2, 10]))
    assert log_bf_with_prior("1/(b-2)", support="2, b", b=10, **CASE) == pytest.approx(float(truth), rel=1e-12)


@pytest.mark.parametrize(
    ("density", "options", "message"),
    [
        ("1/(1+g)", {}, "improper"),
        ("1/g", {}, "improper"),
        ("2*exp(-g)", {}, "its integral is 2"),
        ("(2-g)*exp(-g)", {}, "negative"),
        ("sqrt(1-g)", {}, "no density at g"),
        ("a*exp(-a*g)", {}, "needed for a"),
        ("exp(-g)", {"b": 1}, "b is not used"),
        ("exp(-g)", {"r2": 1}, "r2 must be"),
        ("1", {"support": "-oo, 1"}, "support of g"),
        ("1", {"support": "-1, 0"}, "support"),
        ("exit()", {}, "not a function"),
    ],
)
def test_what_is_no_proper_density_is_refused(density, options, message, monkeypatch):
    monkeypatch.setattr("numeric.quadrature.adaptive.MAX_NODES", 2000)
    with pytest.raises(BadInput, match=message):
        log_bf_with_prior(density, **CASE | options)


def test_the_command_needs_neither_sympy_nor_pandas():
    code = "import sys; sys.modules.update(sympy=None, pandas=None); from bayesproof.cli import main; main()"
    arguments = ["value", "log_bf_block", "d=1", "n=12", "p=3", "--prior", "1/(1+g)^2", "--json"]
    result = json.loads(
        subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, check=True).stdout
    )
    assert result["value"] == str(numeric.log_bf_hyper_g("0.5", 12, 3, 4, digits=20)) and result["certified"]


def test_a_typed_prior_goes_with_one_formula(run):
    assert run("value", "log_bf_t", "t=2", "n1=9", "--prior", "exp(-g)").returncode == 2


def rare(width):
    """An exponential density, with a share of 10⁻³⁰ moved to a lognormal one at e¹⁴."""
    return f"(1 - 1e-30)*exp(-g) + 1e-30*exp(-(log(g) - 14)^2/(2*{width}^2))/(g*{width}*sqrt(2*pi))"


@pytest.mark.parametrize(("width", "certified"), [("0.05", False), ("0.05", True), ("1e-5", True)])
def test_a_rare_component_that_holds_the_posterior_is_found(width, certified, monkeypatch):
    def ratio(g):
        return (1 + g) ** 7 / (1 + g / (1 + 10**6)) ** 7.5

    monkeypatch.setattr("bayesproof.values.typed_prior._SECONDS", 60 if certified else -1)
    with mpmath.workdps(30):
        bulk = mpmath.quad(lambda g: mpmath.exp(-g) * ratio(g), [0, 7, 30, 200])
        part = mpmath.quad(lambda z: mpmath.npdf(z) * ratio(mpmath.exp(14 + mpmath.mpf(width) * z)), range(-20, 21, 5))
        found = log_bf_with_prior(rare(width), d=10**6, n=16, p=1, digits=10)
        assert found.certified == certified and abs(found - mpmath.log(bulk + part / 10**30)) < found.radius


def test_a_rare_component_that_is_too_narrow_to_estimate_is_refused(monkeypatch):
    monkeypatch.setattr("bayesproof.values.typed_prior._SECONDS", -1)
    monkeypatch.setattr("numeric.quadrature.adaptive.MAX_NODES", 4000)
    with pytest.raises(BadInput, match="spike"):
        log_bf_with_prior(rare("1e-5"), d=10**6, n=16, p=1)


@pytest.mark.parametrize("n", [20, 5000])
def test_a_typed_prior_is_certified(n):
    found = log_bf_with_prior("(a-2)/2 * (1+g)^(-a/2)", a=3, r2="0.36", n=n, p=2, digits=50)
    with mpmath.workdps(80):
        truth = mpmath.log(mpmath.hyp2f1(mpmath.mpf(n - 1) / 2, 1, 2.5, mpmath.mpf("0.36"), maxterms=10**6) / 3)
        assert found.certified and abs(found - truth) <= found.radius < abs(truth) / 10**50


def test_a_prior_that_cannot_be_enclosed_in_time_is_estimated(monkeypatch):
    monkeypatch.setattr("bayesproof.values.typed_prior._SECONDS", -1)
    found = log_bf_with_prior("1/(1+g)^2", **CASE, digits=15)
    assert not found.certified and str(found) == str(numeric.log_bf_hyper_g("0.36", 20, 2, 4, digits=15))
