import json
import time

import pytest

import bayesproof
from bayesproof.workers import limited

GAUSSIAN = "Integral(exp(-a*x^2), (x, -oo, oo)) = sqrt(pi/a)"


@pytest.mark.parametrize(
    ("arguments", "status", "verdict"),
    [
        ([GAUSSIAN, "--assume", "a > 0"], 0, "proved"),
        (["-x = 0 - x"], 0, "proved"),
        ([GAUSSIAN, "--assume", "a != 0"], 1, "refuted"),
        (["Gamma(-1/2) = -2*sqrt(pi)"], 3, "numeric"),
        (["a = a", "--assume", "-a > 0", "--assume", "a > 0"], 3, "undecided"),
    ],
)
def test_verdicts_and_statuses(run, arguments, status, verdict):
    done = run("check", *arguments, "--json")
    result = json.loads(done.stdout)
    assert (done.returncode, result["verdict"], result["witness"] is None) == (status, verdict, status != 1)


def test_the_echo_comes_before_the_verdict(run):
    words = " ".join(
        run("check", "Sum(n[j]/n[j], (j, 1, k)) = k", "--assume", "n[j] > 0", "--assume", "k>0").stdout.split()
    )
    assert words.index("k ∈ ℤ") < words.index("nⱼ > 0 for all j ∈ {1, …, k}") < words.index("proved")


def test_text_is_not_run(run, tmp_path):
    done = run("check", f"open('{tmp_path}/made', 'w') = 1")
    assert done.returncode == 2 and done.stderr.count("\n") == 1 and not done.stdout and not list(tmp_path.iterdir())


@pytest.mark.parametrize("options", [{"timeout": 0}, {"timeout": float("nan")}, {"assume": 3}, {"assume": ["x >"]}])
def test_bad_input(options):
    with pytest.raises(ValueError):
        bayesproof.check("x = x", **options)


def test_only_a_proof_is_true_and_a_notebook_gets_plain_text():
    proved, refuted = bayesproof.check("x/x = 1", "x < 0"), bayesproof.check("x/x = 1")
    assert proved and not refuted and refuted.witness["values"] == {"x": "0"}
    assert "x &lt; 0" in proved._repr_html_()


def test_running_out_of_time_is_undecided():
    result = bayesproof.check("Sum(Sum(exp(i*j/1e12), (i, 1, 999999)), (j, 1, 999999)) = 5", timeout=0.001)
    assert result.verdict == "undecided" and "time limit" in result.reason


def test_the_limit_stops_a_call_into_c(tmp_path, monkeypatch):
    (tmp_path / "stuck.py").write_text("def work(seconds):\n    yield sum(range(10**14))\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(limited, "_idle", [])
    start = time.monotonic()
    with pytest.raises(limited.Stopped, match="time limit"):
        list(limited.within(0.5, "stuck:work"))
    assert time.monotonic() - start < 30 and not limited._idle
