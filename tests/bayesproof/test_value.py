import json
import subprocess
import sys
from fractions import Fraction

import pytest

import numeric


def test_the_radius_holds_the_truth_about_the_printed_value(run):
    result = json.loads(run("value", "u_gamma", "g=1/3,7", "--digits", 60, "--json").stdout)
    truth = 1 - Fraction(3, 4) - Fraction(1, 8) + Fraction(3, 25)
    assert result["certified"] is True
    assert result["value"] == "0.245".ljust(62, "0")
    assert abs(Fraction(result["value"]) - truth) <= Fraction(result["radius"]) < Fraction(1, 10**60)


@pytest.mark.parametrize("scale", [[], ["r=sqrt(2)/2"]])
def test_text_output(run, scale):
    result = run("value", "log_bf_t", "t=3.5", "n1=20", *scale, "--digits", 28)
    assert result.returncode == 0
    assert result.stdout.startswith("2.844014548669130280993950323\n± ")


def test_with_no_name_it_lists_the_formulas(run):
    assert "log_bf_t t n1 [n2] [r]" in run("value").stdout
    assert [entry["name"] for entry in json.loads(run("value", "--json").stdout)["formulas"]] == list(numeric.CATALOGUE)


@pytest.mark.parametrize("name", numeric.CATALOGUE)
def test_the_example_that_each_formula_offers_works(run, name):
    example = run("value", name).stderr.split("Example: bayesproof ")[1]
    assert json.loads(run(*example.split(), "--json").stdout)["certified"] is True


def test_a_value_that_is_not_certified_says_so(run):
    result = run("value", "log_bf_block", "d=2", "n=3", "p=1", "prior=fixed", "parameter=3", "--json")  # B = 2/2
    assert result.returncode == 3
    assert json.loads(result.stdout)["certified"] is False


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("log_bf_tt t=1", "did you mean log_bf_t"),
        ("log_bf_t t=1", "needs n1"),
        ("log_bf_t t=1 n=5", "no input 'n'"),
        ("log_bf_t t=1 t=2 n1=5", "t is given twice"),
        ("log_bf_t 1 5", "not key=value"),
        ("log_bf_t t=2,5 n1=5", "t must be a finite number"),
        ("log_bf_t t=1 n1=5 --digits 1001", "digits must"),
        ("u_gamma g=1,,2", "g[1] must be a finite number"),
        ("u_gamma g=1,-2", "g[1] must be a number in [0, 1e100], not -2"),
    ],
)
def test_bad_input(run, words, message):
    result = run("value", *words.split())
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr


def test_it_loads_no_heavy_library():
    program = """
import sys
from bayesproof.cli import app
app(["value", "log_bf_t", "t=1", "n1=5"], standalone_mode=False)
sys.exit(sorted({"sympy", "pandas", "scipy", "matplotlib"} & set(sys.modules)) or None)
"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    assert "certified" in result.stdout


def test_a_log_says_so_below_the_value(run):
    first, _, last = run("value", "log_bf_t", "t=3.5", "n1=20", "--digits", 5).stdout.splitlines()
    assert (first, last) == ("2.8440", "a natural log: BF₁₀ = 17.18")
    assert "log" not in run("value", "u_gamma", "g=1").stdout


@pytest.mark.parametrize("command", ["", "value", "simulate", "simulate contrast"])
def test_help_shows_no_value_for_a_flag(run, command):
    shown = run(*command.split(), "--help").stdout
    assert "--help" in shown and "bool" not in shown
