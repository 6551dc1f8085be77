import math
import time
from fractions import Fraction
from pathlib import Path

import pytest

from derive.language import variable
from derive.lemma import Lemma
from derive.parsing import parse_identity
from derive.tactics.auto import Stuck
from proofs_check.echo import echo
from proofs_check.search import QUICK, replay, search
from proofs_check.typed import Conclusion, outcomes, reports

TESTS = Path(__file__).parents[1]


def lines(path):
    return [line for line in (TESTS / path).read_text().splitlines() if line and not line.startswith("#")]


def read(line):
    text, *assumptions = line.split("; ")
    return parse_identity(text, assumptions)


def outcome(line, seconds=600):
    return next(found for found in outcomes(read(line), time.monotonic() + seconds) if isinstance(found, Conclusion))


@pytest.mark.parametrize("line", lines("proofs_check/false_identities.txt"))
def test_a_false_identity_gets_a_witness_that_replays(line):
    found, identity = outcome(line), read(line)
    assert found.verdict == "refuted"
    assert replay(Lemma("typed", "", identity.hypotheses, identity.statement), found.witness)


def test_no_true_identity_gets_a_witness():
    for line in lines("derive/identities.txt"):
        identity = read(line)
        assert not search(identity.statement, identity.hypotheses, effort=QUICK).witness, line


@pytest.mark.parametrize(
    "line",
    [
        "x = x; x > 1; x < 0",
        "x = x + 1; x^2 < 0",
        "x = x; exp(x) < x",
        "Sum(j, (j,1,k)) = 7; 0 < k < 1",
        "Sum(n[j], (j,1,k)) = 0; n[j] > 0; n[j] < 0",
        "Sum(n[j], (j,1,k)) = 0; 1 < n[j] < j",
        "Sum(x[j], (j,1,k)) = 0; x[i] != x[j]",
    ],
)
def test_assumptions_that_nothing_satisfies(line):
    found = outcome(line, seconds=2)
    assert found.verdict == "undecided" and "contradict" in found.reason and not found.satisfiable


def test_a_true_identity_with_no_proof_is_only_numeric():
    assert outcome("Gamma(x)*Gamma(x+1/3)*Gamma(x+2/3) = 2*pi*3^(1/2-3*x)*Gamma(3*x); x > 0").verdict == "numeric"


def test_advice_on_a_limit_that_may_be_negative():
    *_, last = outcomes(read("Sum(j, (j,1,n)) = n*(n+1)/2"), time.monotonic() + 600)
    assert last.verdict == "refuted" and last.reason.endswith("It is proved if also n ≥ 0.")


def test_the_echo_leaves_nothing_implied():
    said = echo(read("Sum(n[j], (j,1,k)) + n[0] = E; n[j] > 17; sigma > 0"))
    assert said["integers"] == ["k ∈ ℤ"]
    assert said["assumptions"] == ["nⱼ > 17 for all j ∈ {1, …, k}", "n₀ > 17", "σ > 0"]
    assert all(word in " ".join(said["notes"]) for word in ("sigma is in the assumptions", "exp(1)", "a sum is 0"))


@pytest.mark.parametrize("guard", ["", "; t >= 1"])
def test_a_verdict_that_turns_on_the_reading_of_a_subscript_is_undecided(guard):
    found = outcome(f"log(x[t+1]/x[t]) = log(x[t+1]) - log(x[t]); x[t] > 0{guard}")
    assert found.verdict == "undecided" and "at every index" in found.reason and not found.witness


def test_advice_on_a_limit_whose_variable_may_be_a_fraction():
    *_, last = outcomes(read("Sum((-1)^j, (j,1,2*n)) = 0; n >= 0"), time.monotonic() + 600)
    assert last.verdict == "refuted" and last.reason.endswith("It is proved if also n ∈ ℤ.")


def test_the_echo_says_that_a_capital_pi_is_a_variable():
    assert echo(read("Gamma(1/2)^2 = Pi"))["notes"] == ["Pi is a variable; the number π is pi."]


def test_an_unproved_verdict_names_the_missing_fact(monkeypatch):
    def stuck(p):
        raise Stuck(variable("x") > 0, reached=p.goal.args[0] < 1)

    monkeypatch.setattr("proofs_check.typed.auto", stuck)
    found = outcome("x + x = 2*x")
    assert (found.verdict, found.missing, found.reached) == ("numeric", "x > 0", "x + x < 1")


def test_the_search_still_runs_if_the_prover_never_ends(monkeypatch):
    monkeypatch.setattr("proofs_check.typed.auto", lambda p: any(False for _ in iter(int, 1)))
    *_, found = outcomes(read("x + x = 2*x"), time.monotonic() + 2)
    assert "It holds exactly" in found.reason and "time limit" in found.missing


def test_an_inequality_that_holds_at_most_points_is_refuted_before_a_proof_is_tried():
    _, *later = reports("log(x) <= x - 11/10", ["x > 0"], 20)
    assert [report.get("verdict") for report in later] == ["refuted"]  # evidence would come before a proof
    x = Fraction(later[0]["witness"]["values"]["x"])
    assert math.log(x) > x - 1.1


def test_a_proved_value_refutes_what_the_search_cannot_evaluate():
    found = outcome("E(X) = b/a; L ~ Gamma(a, b); X ~ Poisson(L)")
    assert found.verdict == "refuted"
    a, b = (Fraction(found.witness.values[name]) for name in "ab")
    assert a / b != b / a  # the mean of a gamma mixture of Poissons is a/b


def test_reversed_limits_do_not_hide_that_a_triple_integral_diverges():
    assert outcome("Integral(1, (x, 0, y), (y, -1, 1), (z, 0, oo)) = 0").verdict == "refuted"
    assert outcome("Integral(exp(-z), (x, 0, y), (y, -1, 1), (z, 0, oo)) = 0").verdict == "proved"


@pytest.mark.parametrize(
    ("line", "verdict"),
    [
        ("Integral(pdf(Bernoulli(q), 1), (q, 0, a)) = a^2/2", "refuted"),
        ("Integral(pdf(Bernoulli(q), 1), (q, a, b)) = (b^2 - a^2)/2; 0 < a < 1; 0 < b < 1", "proved"),
        ("Integral(Subs(pdf(Bernoulli(p), 1), p, q), (q, 0, 2)) = 2", "refuted"),
        ("Integral(Subs(pdf(Bernoulli(p), 1), p, q), (q, 0, 1)) = 1/2", "proved"),
        ("Sum(E(x, x ~ Poisson(k - 5))/2^k, (k, 0, oo)) = -8", "refuted"),
        ("Sum(E(x, x ~ Poisson(k + 5))/2^k, (k, 0, oo)) = 12", "proved"),
        ("Integral(E(1, x ~ Exponential(a)), (a, -1, 0)) = 1", "refuted"),
        ("Sum(Sum(pdf(Bernoulli(j), 1), (j, k, k))/2^k, (k, 0, oo)) = 2", "refuted"),
    ],
)
def test_a_parameter_that_is_integrated_over_must_stay_in_its_range(line, verdict):
    assert outcome(line).verdict == verdict
