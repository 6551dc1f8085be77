"""`value`, `table` and `audit` of typed expressions. Expected values are closed forms, evaluated by mpmath."""

import csv
import json
import math
import subprocess
import sys
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import mpmath
import pandas as pd
import pytest

from bayesproof import audit, read_data, read_table, table, value
from bayesproof.errors import BadInput

STORED = Path(__file__).parent / "stored"
PAPER = """# A paper
assume n > p + 1
let B(g) = (1+g)^((n-1-p)/2) * (1 + g*(1-R2))^(-(n-1)/2)  # the Bayes factor
claim zero: B(0)
        = 1
    assume R2 < 1
density prior(g | a) = (a-2)/2 * (1+g)^(-a/2) on (0, oo)
    assume a > 2
"""
DOUBLE = "Integral(exp(-x*y), (x, 0, 1), (y, 0, 1))"
mp = mpmath.MPContext()
mp.dps = 90
third = mp.mpf(1) / 3


@pytest.fixture
def paper(tmp_path):
    (tmp_path / "paper.claims").write_text(PAPER)
    return tmp_path / "paper.claims"


def assert_right(text, radius, truth, digits):
    assert Decimal(text) == Decimal(mp.nstr(truth, digits))
    assert abs(mp.mpf(text) - truth) <= mp.mpf(radius) + mp.mpf(10) ** -85 * abs(truth)


def hyper_g(n, p, r2, a):
    return mp.mpf(a - 2) / (p + a - 2) * mp.hyp2f1(mp.mpf(n - 1) / 2, 1, mp.mpf(p + a) / 2, mp.mpf(r2))


@pytest.mark.parametrize(
    ("expression", "inputs", "truth"),
    [
        ("pi", {}, +mp.pi),
        ("Integral(x^a/(exp(x) - 1), (x, 0, oo))", {"a": "1/3"}, mp.gamma(1 + third) * mp.zeta(1 + third)),
        ("Integral(x^(a-1) * (1-x)^(b-1), (x, 0, 1))", {"a": 0.01, "b": Fraction(1, 3)}, mp.beta("0.01", third)),
        ("Integral(exp(-x^2), (x, a, b))", {"a": 1, "b": 0}, -mp.sqrt(mp.pi) / 2 * mp.erf(1)),
        ("Integral(sin(x), (x, 0, b))", {"b": "pi/4", "assume": "b < 1"}, 1 - 1 / mp.sqrt(2)),
        ("Sum(1/k^s, (k, 1, oo))", {"s": 3}, mp.zeta(3)),
        ("besselk(lambda, x)", {"lambda": "1/2", "x": 1000}, mp.sqrt(mp.pi / 2000) * mp.exp(-1000)),
        ("Sum(log(x[j])*j, (j, 1, n))", {"x": [2, 3], "n": 2}, mp.log(18)),
        ("E(exp(X))", {"assume": "X ~ Normal(m, v)", "m": 1, "v": 4}, mp.exp(3)),
        ("X[1,2]/det(X.T*X)", {"assume": "Matrix(X, n, 2)", "n": 3, "X": [[1, 2], [3, 4], [5, 7]]}, mp.mpf(2) / 14),
    ],
)
def test_values_are_correctly_rounded(expression, inputs, truth):
    found = value(expression, digits=50, **inputs).to_dict()
    assert found["certified"] is True
    assert_right(found["value"], found["radius"], truth, 50)


def test_the_command_takes_definitions_and_a_leading_minus(run, paper):
    words = ("--claims", paper, "n=20", "p=2", "R2=0.36", "--digits", 40, "--json")
    found = json.loads(run("value", "-E(B(g), g ~ prior(3))", *words).stdout)
    assert found["certified"] is True
    assert_right(found["value"], found["radius"], -hyper_g(20, 2, "0.36", 3), 40)


def test_a_leading_minus_is_no_short_option(run, tmp_path):
    assert run("table", "--digits", 5, "-log(x)", "x=2", "-o", tmp_path / "t.csv").returncode == 0
    assert read_table(tmp_path / "t.csv").cases[0]["value"] == "-0.69315"


def test_a_bare_definition_has_its_own_arguments(paper):
    assert float(value("B", claims=paper, g=3, n=5, p=2, R2="1/3")) == pytest.approx(4 / 9)


def test_an_estimate_is_never_called_certified(run):
    result = run("value", DOUBLE, "--digits", 50, "--json")
    found = json.loads(result.stdout)
    assert (result.returncode, found["certified"]) == (3, False) and "several variables" in found["reason"]
    assert len(found["value"]) < 50
    assert abs(mp.mpf(found["value"]) - (mp.euler + mp.e1(1))) <= mp.mpf(found["radius"])


@pytest.mark.parametrize(
    ("expression", "inputs", "message"),
    [
        ("a*b", {"a": 1}, "needs b"),
        ("a", {"a": 1}, "no formula 'a'"),
        ("2*a", {"a": 1, "b": 1}, "no input 'b'"),
        ("pi", {"b": 1}, "no variables"),
        ("2*a", {"a": "2,5"}, "a must be a number"),
        ("2*a", {"a": "pi", "assume": "a < 3"}, "do not meet"),
        ("1/a", {"a": 0}, "no value"),
        ("Integral(1/x, (x, 0, 1))", {}, "diverges"),
        ("2*a", {"a": -1, "assume": "a > 0"}, "do not meet"),
        ("exit()", {}, "not a function"),
        ("pi", {"timeout": "long"}, "time limit"),
        ("log_bf_t", {"t": 1, "n1": 5, "assume": "t > 0"}, "no assumptions"),
    ],
)
def test_bad_input(expression, inputs, message):
    with pytest.raises(BadInput, match=message):
        value(expression, **inputs)


def test_faults_of_a_claims_file_keep_their_line(paper):
    with pytest.raises(BadInput, match="it defines B"):
        value("C", claims=paper)
    with pytest.raises(BadInput, match="do not meet"):
        value("B(1)", claims=paper, n=3, p=2, R2=0)
    paper.write_text(PAPER + "let C = (1 +\n")
    with pytest.raises(BadInput, match=r"paper\.claims, line 9"):
        value("B(1)", claims=paper)


@pytest.mark.parametrize("kind", ["csv", "json"])
def test_a_table_is_audited_after_its_claims_file_is_gone(run, paper, tmp_path, kind):
    made = table("E(B(g),g~prior(a))", claims=paper, assume="R2 < 1", a=3, n=[10, 20], p=2, R2="1/2", digits=25)
    made.save(stored := tmp_path / f"table.{kind}")
    paper.unlink()
    assert read_table(stored) == made and "claim" not in made.definitions
    (tmp_path / "results.csv").write_text(f"n,p,r2,a,out\n20,2,0.5,3,{hyper_g(20, 2, 0.5, 3)}\n10,2,0.5,3,1.5\n")
    result = run("audit", stored, tmp_path / "results.csv", "--json")
    assert (result.returncode, [row["passed"] for row in json.loads(result.stdout)["rows"]]) == (1, [True, False])


@pytest.mark.parametrize("kind", ["csv", "json"])
def test_stored_tables_of_format_2_load_and_hold(kind):
    stored = read_table(STORED / f"table_format_2.{kind}")
    assert (stored.formula, stored.assumptions) == ("E(B(g), g ~ hyper_g(a))", ["a <= 4"])
    assert_right(stored.cases[0]["value"], stored.cases[0]["radius"], hyper_g(20, 2, "0.36", 3), 25)
    assert audit(stored, stored.to_frame(), column="value", tolerance=1e-24)


def test_no_cell_of_a_table_starts_a_formula(tmp_path):
    made = table("Max(x,-x,+x)", assume=["x > -5", "Min(x,-1) < 0"], x=2)
    made.save(tmp_path / "table.csv")
    cells = [cell for line in made.to_csv().splitlines() for cell in next(csv.reader([line]))]
    assert not any(cell.startswith(("=", "+", "-", "@")) for cell in cells)
    assert read_table(tmp_path / "table.csv") == made
    assert audit(made, read_data(tmp_path / "table.csv"), column="value")


def test_a_variable_cannot_take_the_place_of_a_column():
    with pytest.raises(BadInput, match="its own column 'radius'"):
        table("pi*radius^2", radius=1)


def test_frames_of_numbers():
    made = table("exp(-x)/3", x=[0, 1], digits=25)
    assert made.to_frame("float").value.tolist() == pytest.approx([1 / 3, math.exp(-1) / 3], rel=1e-15)
    assert made.to_frame("decimal").value[0] == Decimal("0." + "3" * 25)
    row = table("log_bf_divergence", t=1, sizes=[5, 6]).to_frame("float").iloc[0]
    assert (row.t, row.sizes, row.alternative) == (1.0, (5.0, 6.0), "two-sided")
    assert math.isnan(table("log_bf_t", t=1, n1=5).to_frame("float").n2[0])
    with pytest.raises(BadInput, match="beyond the range"):
        table("exp(-x)", x=1000).to_frame("float")


def test_inputs_that_differ_in_case_keep_their_own_columns():
    assert audit("n/N", pd.DataFrame({"N": [4], "n": [1], "out": [0.25]}))
    with pytest.raises(BadInput, match="no column gives N"):
        audit("n/N", pd.DataFrame({"n": [1], "out": [1]}))


def test_a_cell_holds_a_number():
    with pytest.raises(BadInput, match=r"row 0, .* x must be a finite number"):
        audit("x^2", pd.DataFrame({"x": ["2*sqrt(3)"], "out": [11]}))


def test_a_header_does_not_rescale_a_typed_expression():
    assert audit("log(x)", pd.DataFrame({"x": [2], "log_bf": [math.log(2)]}))


def test_a_truth_of_zero_is_judged_absolutely():
    result = audit("log(x^2) - 2*log(x)", pd.DataFrame({"x": [3, 3], "out": [4e-16, 0.5]}), scale="raw")
    assert [row.error for row in result.rows] == pytest.approx([4e-16, 0.5], rel=1e-9, abs=0)


def test_a_row_with_no_certified_truth_does_not_pass():
    result = audit(f"Piecewise((1, a < 0), ({DOUBLE}, True))", pd.DataFrame({"a": [-1, 1], "out": [1, 0.7965996]}))
    assert not result and not result.failures and [row.label for row in result.unjudged] == [1]
    assert "cannot be judged" in str(result)


def test_the_time_limit_gives_no_digits():
    made = table("Integral(besselk(1/3, x)*exp(-x^2), (x, 1, oo))", digits=5000, timeout=0.2)
    assert not made.certified and made.cases[0]["value"] is None and "time" in made.cases[0]["reason"]


def test_a_named_formula_does_not_load_the_prover():
    code = """import sys, bayesproof
bayesproof.value("u_gamma", g=1), bayesproof.table("u_gamma", g=1)
assert not {"derive", "proofs_check"} & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", code], check=True)
