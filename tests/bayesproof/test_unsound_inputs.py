"""Inputs that invite a wrong verdict, end to end through `verify --claims` and `check`."""

import json
from pathlib import Path

import mpmath
import pytest

import bayesproof

FILES = Path(__file__).with_name("claims")


def verdicts(run, name, *options):
    done = run("verify", "--claims", FILES / f"{name}.py", "--json", *options)
    assert done.returncode != 0 and "Internal error" not in done.stdout
    return {claim["id"]: claim["verdict"] for claim in json.loads(done.stdout)["claims"]}


def checked(run, statement, *assumptions):
    return json.loads(run("check", statement, *(f"--assume={one}" for one in assumptions), "--json").stdout)


@pytest.mark.parametrize("name", ["zero_is_one", "false_claims", "numpy_integers"])
def test_false_claims_are_refuted(run, name):
    assert set(verdicts(run, name).values()) == {"refuted"}


def test_the_limits_in_a_hypothesis_cannot_vouch_for_themselves(run):
    assert "proved" not in verdicts(run, "limits_in_hypothesis").values()


def test_sets_are_not_numbers(run):
    done = run("verify", "--claims", FILES / "sets_as_numbers.py", "--json")
    claims = json.loads(done.stdout)["claims"]
    assert done.returncode == 3 and len(claims) == 3
    assert all(claim["verdict"] == "undecided" and "ill-formed" in claim["reason"] for claim in claims)


def test_a_proof_from_hypotheses_that_nothing_meets_is_undecided(run):
    assert verdicts(run, "vacuous", "--timeout", 2) == {"vacuous": "undecided"}


def test_an_endless_proof_is_undecided(run, tmp_path):
    assert verdicts(run, "endless", "--timeout", 0.3, "--html", tmp_path / "report.html") == {"spin": "undecided"}
    assert "time limit" in str(bayesproof.show("spin", claims=FILES / "endless.py", timeout=0.3))


def test_a_false_mutant_is_not_called_equivalent(monkeypatch):
    monkeypatch.setattr("proofs_check.mutants.KINDS", ["dropped factor"])  # the others are true, and slow
    (outcome,) = bayesproof.verify("rate_positive", claims=FILES / "conjugate_regression.py", mutants=True)
    (mutant,) = [mutant for mutant in outcome.mutants["each"] if mutant["kind"] == "dropped factor"]
    assert (mutant["change"], mutant["outcome"]) == ("the factor L is dropped from L m", "refuted")


def test_a_size_of_zero_is_tried(run):
    first, second = "Product(x[j]*exp(y/k),(j,1,k))", "Product(x[j]*exp(y/k),(j,0,k-1))"
    result = checked(run, f"{first} + {second} = {first} + exp(y)*Product(x[j],(j,0,k-1))", "k >= 0")
    assert (result["verdict"], result["witness"]["values"]["k"]) == ("refuted", "0")


def test_fifty_digits_of_pi_are_not_pi(run):
    with mpmath.workdps(50):
        digits = str(+mpmath.pi)
    assert checked(run, f"x = {digits}", "x = pi", f"x = {digits}")["verdict"] == "undecided"


def test_an_empty_interval_at_an_irrational_point_refutes_nothing(run):
    assert checked(run, "Integral(log(x),(x,-pi,-pi)) = 0")["verdict"] in ("proved", "numeric", "undecided")


def test_gamma_has_one_domain(run):
    assert checked(run, "Gamma(-1/2) = -2*sqrt(pi)")["verdict"] in ("proved", "numeric")
    assert checked(run, "Gamma(-1/2) = Gamma(-1/2)")["verdict"] == "proved"
    assert checked(run, "Gamma(-1) = Gamma(-1)")["verdict"] == "refuted"
