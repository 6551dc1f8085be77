import json
import time

import pytest
import sympy

import bayesproof
from bayesproof.errors import BadInput
from bayesproof.workers import limited

GAUSSIAN = "Integral(exp(-a*x^2), (x, -oo, oo)) = sqrt(pi/a)"
TRIPLICATION = "Gamma(x)*Gamma(x+1/3)*Gamma(x+2/3) = 2*pi*3^(1/2-3*x)*Gamma(3*x)"


@pytest.mark.parametrize(
    ("arguments", "status", "verdict"),
    [
        ([GAUSSIAN, "--assume", "a > 0"], 0, "proved"),
        (["-x = 0 - x"], 0, "proved"),
        ([GAUSSIAN, "--assume", "a != 0"], 1, "refuted"),
        ([TRIPLICATION, "--assume", "x > 0", "--timeout", 100], 3, "numeric"),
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
    with pytest.raises(BadInput):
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


def test_sympy_relations_bring_their_symbols_assumptions():
    x, y = sympy.Symbol("x", positive=True), sympy.Symbol("y")
    assert bayesproof.check(sympy.Eq(sympy.Integral(sympy.exp(-x * y), (y, 0, sympy.oo)), 1 / x))
    assert bayesproof.check(sympy.Eq(sympy.sqrt(y**2), y)).verdict == "refuted"
    assert bayesproof.check(sympy.sqrt(y**2) - y, [y > 2])
    assert bayesproof.check("sqrt(y^2) = y", y > 2)
    with pytest.raises(BadInput, match="evaluate=False"):
        bayesproof.check(sympy.Eq(x, x))


def test_the_echo_shows_densities_matrices_and_the_typed_indices():
    said = bayesproof.check("E(X) = 1/b", "X ~ Exponential(b)")
    assert said.constraints == ["b > 0"] and "b exp(−b x)" in said.densities[0] and "b exp(−b x)" in str(said)
    said = bayesproof.check("trace(A*A.T) = trace(A.T*A)", "Matrix(A, n, p)", timeout=5)
    assert (said.matrices, said.variables) == (["A ∈ ℝ^(n×p)"], []) and "n ≥ 1" in said.sizes
    assert bayesproof.check("Sum(x[r], (r, 1, k)) = 0").statement == "Σ_{r=1}^k xᵣ = 0"


def test_evidence_survives_a_worker_that_is_killed(monkeypatch):
    def stopped(*given):
        yield {"statement": "x = x"}
        yield {"evidence": "It holds exactly at 2 points."}
        raise limited.Stopped("The time limit was reached.")

    monkeypatch.setattr("bayesproof.checking.within", stopped)
    result = bayesproof.check("x = x")
    assert (result.verdict, result.reason) == ("undecided", "The time limit was reached. It holds exactly at 2 points.")
    assert result.missing
