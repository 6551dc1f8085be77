import json
import math
from decimal import Decimal

import mpmath
import pandas as pd
import pytest

from bayesproof import audit, read_data, table
from bayesproof.errors import BadInput

# log_bf_t at t = 3.5, n1 = 20 and at t = 1000, n1 = 3, computed from the definition by separate code.
TRUTHS = ["2.844014548669130280993950323", "6.537399030185271743191479666"]
LOGS = list(map(float, TRUTHS))


def results(**columns):
    return pd.DataFrame({"t": [3.5, 1000], "n1": [20, 3], **columns})


def test_correct_digits_of_each_row():
    result = audit("log_bf_t", results(log_bf=[LOGS[0] * (1 + 1e-9), 7.541]))
    assert [row.digits for row in result.rows] == pytest.approx([9, -math.log10(7.541 / LOGS[1] - 1)], abs=1e-5)
    assert not result.passed
    assert [row.label for row in result.worst(1)] == [row.label for row in result.failures] == [1]


def test_digits_beyond_float64_count():
    wrong = str(Decimal(TRUTHS[1]) + Decimal("6.5374e-22"))
    result = audit("log_bf_t", results(value=[TRUTHS[0], wrong]), tolerance=1e-25)
    assert [round(row.digits) for row in result.rows] == [28, 22]
    assert len(result.failures) == 1


@pytest.mark.parametrize(
    ("column", "convert"), [("BF10", math.exp), ("log10_bf", lambda x: x / math.log(10)), ("ours", float)]
)
def test_the_scale_comes_from_the_header(column, convert):
    assert audit("log_bf_t", results(**{column: map(convert, LOGS)}), tolerance=1e-14).passed


def test_a_header_that_misleads_needs_a_scale():
    with pytest.raises(BadInput, match="'bf' would be read as raw, but it looks log"):
        audit("log_bf_t", results(bf=LOGS))
    assert audit("log_bf_t", results(bf=LOGS), scale="log").passed
    assert not audit("log_bf_t", results(bf=LOGS), scale="raw").passed


@pytest.mark.parametrize("reported", ["Inf", "-Inf", "NaN", "NA", "", "0", "-0.5"])
def test_no_finite_value_fails_and_is_never_dropped(reported):
    result = audit("log_bf_t", results(bf=[str(math.exp(LOGS[0])), reported]), scale="raw")
    assert [(row.label, row.digits) for row in result.failures] == [(1, 0)]
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["worst"][0]["error"] is None


def test_raw_values_past_the_range_of_floats():
    raw = Decimal("757.9837431406197172684015695").exp()
    assert audit("log_bf_t", pd.DataFrame({"bf": [str(raw)]}), t=60, n1=1000, tolerance=1e-20).passed


def test_a_formula_that_is_no_logarithm_has_a_relative_error():
    result = audit("u_gamma", pd.DataFrame({"g": ["1e-12"], "u": [-1.001e-12]}))
    assert result.rows[0].error == pytest.approx(1e-3)


def test_the_rounding_of_inputs_is_not_held_against_a_program():
    r2 = "0.99999999999999"
    with mpmath.workdps(40):
        right = float(mpmath.log(mpmath.hyp2f1(5.5, 1, 3, float(r2)) / 4))
    frame = pd.DataFrame({"r2": r2, "n": 12, "p": 3, "log_bf": [right, right + 0.1]})
    result = audit("log_bf_hyper_g", frame, tolerance=1e-12)
    assert [(row.inputs_rounded, row.error < 1e-12) for row in result.rows] == [(True, True), (False, False)]


def test_a_table_with_a_column_added_is_judged_by_that_column(tmp_path):
    table("log_bf_t", results()).to_frame().assign(ours=[LOGS[0], 7.541]).to_csv(tmp_path / "a.csv", index=False)
    result = audit("log_bf_t", read_data(tmp_path / "a.csv"))
    assert (result.column, len(result.failures)) == ("ours", 1)


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (results(a=LOGS, b=LOGS), "column= which column holds the results: it may be 'a', 'b'"),
        (results(), "none is left"),
        (results(log_bf=LOGS, rscale=1), "add r=rscale"),
        (results(log_bf=LOGS).drop(columns="n1"), "no column gives n1"),
        (results(log_bf=LOGS, n1=[20, None]), "row 1: n1 is missing"),
        (results(log_bf=LOGS, n1=[20, 1]), "row 1, t=1000 n1=1: no degrees of freedom"),
        (results(log_bf=[1, "failed"]), "row 1: 'failed' is not a number"),
    ],
)
def test_refusals(frame, message):
    with pytest.raises(BadInput, match=message):
        audit("log_bf_t", frame)


@pytest.mark.parametrize("program", ["pingouin", "bayesfactor"])
def test_the_worked_audit(run, data, tmp_path, program):
    folder = data.parent / "audit"
    assert run("audit", "log_bf_t", folder / f"{program}_everyday.csv").returncode == 0
    files = ("--output", tmp_path / "rows.csv", "--plot", tmp_path / "errors.svg")
    hard = run("audit", "log_bf_t", folder / f"{program}_hard.csv", "--json", *files)
    rows = pd.read_csv(tmp_path / "rows.csv")
    assert hard.returncode == 1
    assert json.loads(hard.stdout)["failures"] == sum(~rows.passed)
    assert rows.passed[rows.t == 1000].tolist() == [False]
    assert "<svg" in (tmp_path / "errors.svg").read_text()
