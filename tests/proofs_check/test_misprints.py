"""The search on limits, series, derivatives, inequalities and matrices: it refutes a misprint, and never the truth."""

from dataclasses import replace
from pathlib import Path

import pytest

from derive.language import Cases, Eq, define, log
from derive.lemma import Lemma
from derive.parsing import parse_identity
from proofs_check.search import QUICK, THOROUGH, replay, search

LINES = (Path(__file__).parent / "misprints.txt").read_text(encoding="utf-8").splitlines()[1:]


def typed(line):
    text, *assumptions = line.split("; ")
    identity = parse_identity(text, assumptions)
    return Lemma("typed", "", identity.hypotheses, identity.statement)


def look(line, effort=QUICK):
    lemma = typed(line)
    return search(lemma.statement, lemma.hypotheses, effort=effort)


def refuted(line):
    witness = look(line).witness or look(line, THOROUGH).witness
    return bool(witness) and replay(typed(line), witness.to_json())


@pytest.mark.parametrize("line", LINES)
def test_the_truth_holds_and_its_misprint_is_refuted(line):
    text, _, rest = line.partition(" @ ")
    change, *assumptions = rest.split("; ")
    old, new = change.split(" -> ")
    found = look("; ".join([text, *assumptions]))
    assert found.points and not found.witness and not found.suspect, str(found)
    assert refuted("; ".join([new.join(text.rsplit(old, 1)), *assumptions]))


@pytest.mark.parametrize(
    "line",
    [
        "Sum(r^k, (k, 0, oo)) = 1/(1 - r); -1 < r < 2; r != 1",
        "Sum(1/k, (k, 1, oo)) = 10",
        "Limit(Abs(x)/x, x, 0) = 1",
        "Limit(x - floor(x), x, oo) = 0",
        "Derivative(Abs(x), x) = sign(x)",
        "Gamma(x) = 1/x; x^2 = 2; x > 0",
        "Integral(Integral((1 - u/3 - w/2)^(-2), (u, 0, 1)), (w, 0, 1)) = 1.1*6*log(2)",
        "Sum(Sum(1/(2^i*3^j), (j, 0, oo)), (i, 0, oo)) = 3.3",
    ],
)
def test_refuted(line):
    assert refuted(line)


def test_the_indices_of_nested_growing_sums_are_kept_apart():
    assert not refuted("Limit(Sum(Sum((i - j)^2, (j, 1, n)), (i, 1, n))/n^4, n, oo) = 1/6")


@pytest.mark.parametrize(
    "line",
    [
        pytest.param("Limit((1 - exp(-10000))^n, n, oo) = 0", id="a base that is 1 to the working precision"),
        pytest.param("Limit(1/log(log(log(n))), n, oo) = 0", id="a very slow limit"),
        pytest.param("Sum(1/k^1.0001, (k, 1, oo)) > 10000", id="a very slow series"),
        pytest.param("Sum(1/2^k + exp(-900)*900^k/factorial(k), (k, 0, oo)) = 3", id="a second peak"),
        pytest.param("Derivative(Integral(a^3*exp(-a^2*x), (x, 0, oo)), a) = 1; a = 0", id="Leibniz's rule fails"),
        pytest.param("Derivative(sqrt(x^4), x) = 0; x = 0", id="a kink that cancels"),
        pytest.param("Integral(log(x), (x, -pi, -pi)) = 0", id="an empty interval"),
        pytest.param("Gamma(-1/2) = -2*sqrt(pi)", id="Gamma below 0"),
    ],
)
def test_not_refuted(line):
    assert not look(line, replace(QUICK, steps_per_point=300_000)).witness


@pytest.mark.parametrize("line", ["Sum((-1)^(k+1)/k, (k, 1, oo)) = log(2)", "Integral(sin(x)/x, (x, 0, oo)) = pi/2"])
def test_conditional_convergence_is_a_doubt(line):
    found = look(line)
    assert not found.witness and "conditionally" in found.doubt


def test_an_uncertain_failure_shows_its_point_and_both_estimates():
    found = look("Limit(Integral(1/(1 + x^2 + x^4/n), (x, 0, 1)), n, oo) = a*pi/4; a = 2")
    assert not found.witness and not found.conclusive
    assert (found.suspect.values, found.suspect.left[:5], found.suspect.right[:5]) == ({"a": "2"}, "0.785", "1.570")


@pytest.mark.parametrize(
    "line",
    [
        pytest.param("Product(exp(y/k), (j, 1, k)) = exp(y); k >= 0", id="size 0"),
        pytest.param("Sum(x[j], (j, 1, k))/(k - 1) >= Sum(x[j], (j, 1, k))/k; k >= 1; x[j] > 0", id="size 1"),
        pytest.param("(a + b - 7)/(a + b - 7) = 1; a + b <= 7", id="the edge of a hypothesis"),
    ],
)
def test_a_quick_search_tries_the_edges(line):
    assert look(line).witness


def test_an_argument_that_a_definition_does_not_use_may_be_undefined():
    second = define("second", "s", lambda a, b: Cases(b > 0, b, a))
    assert search(Eq(second(log(0), 1), 1)).points
    assert "logarithm" in search(Eq(second(log(0), -1), 1)).witness.reason


def test_a_point_must_provably_meet_the_hypotheses():
    fifty = "3.14159265358979323846264338327950288419716939937510"
    assert not look(f"x = c; x = pi; x = c; c = {fifty}").admissible
    nearly = look("x > 0; x = pi; exp(1)*exp(x) = exp(1 + x)")
    assert not nearly.admissible and "provably" in nearly.doubt
    assert look("x > 0; x = exp(y); y*exp(y) = 1").admissible
