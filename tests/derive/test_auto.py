from pathlib import Path

import pytest

from derive.kernel.terms import Refused
from derive.lemma import Lemma, ProofError
from derive.library import binomials, elementary
from derive.parsing import parse_condition, parse_identity
from derive.proof import Proof
from derive.tactics.auto import auto, contradictory

TESTS = Path(__file__).parents[1]


def lines(path):
    return [line for line in (TESTS / path).read_text().splitlines() if line and not line.startswith("#")]


def prove(line, **options):
    text, *assumptions = line.split("; ")
    identity = parse_identity(text, assumptions)
    return Lemma("typed", "", identity.hypotheses, identity.statement, lambda p: auto(p, **options)).prove()


@pytest.mark.parametrize("line", lines("derive/identities.txt"))
def test_everyday_identities_are_proved(line):
    assert prove(line).theorem.conclusion is parse_identity(line.split("; ")[0], line.split("; ")[1:]).statement


@pytest.mark.parametrize("line", lines("proofs_check/false_identities.txt"))
def test_no_false_identity_is_proved(line, monkeypatch):
    monkeypatch.setattr("derive.tactics.auto.identities.MOST_GOALS", 25)
    with pytest.raises(ProofError):
        prove(line)


def test_the_search_stops_at_its_deadline():
    with pytest.raises(ProofError, match="time allowed"):
        prove("Sum(j, (j,1,n)) = n*(n+1)/2; n >= 0", deadline=0)


def test_an_inequality_on_the_way():
    p = Proof([parse_condition("x > 1")])
    assert auto(p, parse_condition("x^3 > x")).conclusion is parse_condition("x^3 > x")
    with pytest.raises(Refused):
        auto(p, parse_condition("x^3 > 2*x"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [("1 < x < 0", True), ("x^2 + 2*x + 2 < 0", True), ("Integer(k) and 0 < k < 1", True), ("x^2 + 2*x < 0", False)],
)
def test_contradictions(text, expected):
    assert contradictory((parse_condition(text),)) is expected


def test_the_lemmas_that_it_cites():
    lemmas = [
        found for module in (binomials, elementary) for found in vars(module).values() if isinstance(found, Lemma)
    ]
    assert all(lemma.theorem().conclusion is lemma.statement for lemma in lemmas) and len(lemmas) > 15
