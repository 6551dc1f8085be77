import io
import json
import os
import signal
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import joblib
import pandas as pd
import pytest

from bayesproof import read_data, read_table, table
from bayesproof.errors import BadInput
from bayesproof.values import tables
from bayesproof.workers import parallel
from bayesproof.workers.parallel import map_parallel
from numeric import CATALOGUE

STORED = Path(__file__).parent / "stored"

# Computed from the definitions by separate code.
ONE_SAMPLE, TWO_SAMPLES = "2.844014548669130280993950323", "3.286293180946008684630896698"
INTRINSIC = "1.146409392261034623504276353"


def exact_inputs(result):
    return [case["exact"] for case in result.cases]


@pytest.mark.parametrize("name", CATALOGUE)
def test_hard_cases_are_certified_and_survive_both_formats(name, tmp_path):
    result = table(name, digits=12, jobs=1)
    assert result.certified
    for kind in ("csv", "json"):
        result.save(tmp_path / f"table.{kind}")
        assert read_table(tmp_path / f"table.{kind}") == result


@pytest.mark.parametrize("kind", ["csv", "json"])
def test_stored_tables_of_format_1_load(kind):
    stored = read_table(STORED / f"table_format_1.{kind}")
    assert (stored.name, stored.digits, stored.versions["bayesproof"]) == ("log_bf_intrinsic", 28, "0.1.0")
    assert stored.cases[0]["value"] == INTRINSIC
    assert stored.cases[1]["exact"] == "t=-6/5 sizes=5,5,5,5 weights=3,-1,-1,-1 alternative=two-sided"
    fresh = table(stored.name, t="2.5,-6/5", sizes=[5] * 4, weights="3,-1,-1,-1", digits=28)
    assert fresh.to_frame().drop(columns="radius").equals(stored.to_frame().drop(columns="radius"))


@pytest.mark.parametrize(
    ("kind", "damage", "message"),
    [
        ("csv", lambda text: text.replace("format_version: 1", "format_version: 3"), "format version 3"),
        ("json", lambda text: text.replace('"format_version": 1', '"format_version": 3'), "format version 3"),
        ("csv", lambda text: text[:-9], "cut short"),
        ("json", lambda text: text[:-9], "damaged"),
        ("csv", lambda text: "t,n1\n1,2\n", "not a reference table"),
    ],
)
def test_other_files_are_refused(tmp_path, kind, damage, message):
    (tmp_path / "table").write_text(damage((STORED / f"table_format_1.{kind}").read_text()))
    with pytest.raises(BadInput, match=message):
        read_table(tmp_path / "table")


def test_printed_csv_loads_as_numbers(run):
    frame = pd.read_csv(io.StringIO(run("table", "log_bf_t", "t=7/2", "n1=20").stdout), comment="#")
    assert frame.loc[0, ["t", "n1", "r", "value"]].tolist() == pytest.approx([3.5, 20, 0.5**0.5, float(ONE_SAMPLE)])
    assert frame.certified.tolist() == [True]


def test_the_radius_holds_the_truth():
    case = table("log_bf_t", t=3.5, n1=20, digits=9).cases[0]
    assert abs(Fraction(case["value"]) - Fraction(ONE_SAMPLE)) <= Fraction(case["radius"]) <= Fraction("6e-9")


@pytest.mark.parametrize(
    ("axis", "values"),
    [
        ("0:0.3:0.1", "0 0.1 0.2 0.3"),
        ("1:0:-1/3", "1 2/3 1/3 0"),
        ("1:3,10", "1 2 3 10"),
        ("1e-2:50:x10", "0.01 0.1 1 10"),
        ([0.1, Fraction(1, 3)], "0.1 1/3"),
        (range(2), "0 1"),
    ],
)
def test_grids_are_exact(axis, values):
    result = table("log_bf_t", t=axis, n1=5, r=1, digits=5)
    assert exact_inputs(result) == [f"t={t} n1=5 r=1" for t in values.split()]


def test_a_list_is_one_value_until_it_is_repeated(run):
    cases = json.loads(run("table", "u_gamma", "g=1,2", "g=3", "--json", "--digits", 6).stdout)["cases"]
    assert [(case["g"], case["value"]) for case in cases] == [("1,2", "0.416667"), ("3", "-0.750000")]


def test_a_file_of_cases(run, tmp_path):
    (tmp_path / "cases.csv").write_text("My cases\n\nT;size;n2\n3,5;20;NA\n7/2;20;20\n")
    done = run("table", "log_bf_t", "n1=size", "--cases", tmp_path / "cases.csv", "--digits", 28, "--json")
    assert [case["value"] for case in json.loads(done.stdout)["cases"]] == [ONE_SAMPLE, TWO_SAMPLES]


@pytest.mark.parametrize("sizes", ["5,5,5,5", "5 5 5 5", "c(5, 5, 5, 5)", "[5, 5, 5, 5]", [5, 5, 5, 5]])
def test_lists_in_cells(sizes):
    cases = pd.DataFrame({"t": [2.5], "sizes": [sizes]})
    assert table("log_bf_intrinsic", cases, weights=[3, -1, -1, -1], digits=28).cases[0]["value"] == INTRINSIC


def test_a_table_is_also_a_file_of_cases():
    assert table("log_bf_intrinsic", read_data(STORED / "table_format_1.csv"), digits=28).cases[0]["value"] == INTRINSIC


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("t=1", "needs n1"),
        ("t=1 n=5", "no input 'n'"),
        ("t=1 n1=5,1", "at t=1 n1=1: no degrees of freedom"),
        ("t=1, n1=5", "t has an empty value"),
        ("t=0:1e9 n1=5", "limit of 1,000,000"),
        ("t=0:2000 n1=2:2000", "limit of 1,000,000"),
        ("t=1:0 n1=5", "never reaches"),
        ("t=1:2:x1.0000001 n1=5", "grow too long"),
        ("--digits 0", "digits must be"),
        ("-o table.txt", ".csv or .json"),
        ("-o no/such/folder.csv", "cannot write"),
    ],
)
def test_refusals(run, arguments, message):
    done = run("table", "log_bf_t", *arguments.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


def test_the_file_of_cases_is_never_overwritten(run, tmp_path):
    path = tmp_path / "cases.csv"
    path.write_text("t,n1\n1,5\n")
    assert run("table", "log_bf_t", "--cases", path, "-o", path).returncode == 2
    assert path.read_text() == "t,n1\n1,5\n"


def test_a_replaced_file_keeps_its_permissions(run, tmp_path):
    path = tmp_path / "table.csv"
    path.touch(0o600)
    assert run("table", "u_gamma", "-o", path).returncode == 0
    assert path.stat().st_mode & 0o777 == 0o600


def test_an_interrupted_write_keeps_the_old_file(run, tmp_path, monkeypatch):
    def interrupt(self):
        raise KeyboardInterrupt

    (tmp_path / "table.csv").write_text("old")
    monkeypatch.setattr(tables.ReferenceTable, "to_csv", interrupt)
    assert run("table", "u_gamma", "-o", tmp_path / "table.csv").returncode == 130
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("table.csv", "old")]


def test_a_grid_loads_neither_pandas_nor_sympy():
    code = "import sys, bayesproof; bayesproof.table('u_gamma'); assert not {'pandas', 'sympy'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_only_long_work_is_spread(monkeypatch):
    assert set(map_parallel(lambda _: os.getpid(), range(4), "")) == {os.getpid()}
    monkeypatch.setattr(parallel, "_TRIAL_SECONDS", 0)
    monkeypatch.setattr(parallel, "_WORTH_SPREADING_SECONDS", 0)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "2")
    tasks, processes = zip(*map_parallel(lambda task: (task, os.getpid()), range(4), ""), strict=True)
    assert tasks == (0, 1, 2, 3)
    assert (len(set(processes)) > 1) == (joblib.cpu_count() > 1)


def test_workers_leave_ctrl_c_to_the_program():
    handler = signal.getsignal(signal.SIGINT)
    assert map_parallel(signal.getsignal, [signal.SIGINT] * 2, "", jobs=2) == [signal.SIG_IGN] * 2
    assert signal.getsignal(signal.SIGINT) == handler


def test_a_dask_cluster_gives_the_same_table(dask_client):
    with joblib.parallel_config(backend="dask"):
        spread = table("log_bf_t", t="0:9", n1=20)
    assert any(dask_client.run(lambda: "numeric.catalogue" in sys.modules).values())
    assert spread == table("log_bf_t", t="0:9", n1=20, jobs=1)


def test_one_sided_t_tests_in_a_table_and_its_audit(run, tmp_path):
    path = tmp_path / "sides.csv"
    run("table", "log_bf_t", "t=4.062", "n1=10", "alternative=greater,less", "--digits", 12, "-o", path)
    assert [case["value"] for case in read_table(path).cases] == ["3.53839097605", "-2.29436503573"]
    path.write_text("t,n1,alternative,log_bf\n4.062,10,two.sided,2.8481695022\n4.062,10,Less,2.8481695022\n")
    assert "1 of 2 rows" in run("audit", "log_bf_t", path).stdout


@pytest.mark.parametrize("backend", ["threading", "multiprocessing", "sequential"])
def test_any_of_joblibs_back_ends_gives_the_same_table(backend):
    alone = table("log_bf_t", t="1:4", n1=9, digits=12, jobs=1)
    with joblib.parallel_config(backend=backend, n_jobs=2):
        assert table("log_bf_t", t="1:4", n1=9, digits=12).cases == alone.cases
