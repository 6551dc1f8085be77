"""The search: what it refutes, what it must not, how it meets hypotheses, and how witnesses replay."""

import json
import pickle
import time
from dataclasses import replace

import pytest

from bayesproof.errors import BadInput
from derive.language import (
    And,
    Eq,
    ForAll,
    Identity,
    In,
    Integer,
    Matrix,
    Meet,
    Natural,
    Orderings,
    PositiveDefinite,
    Range,
    Size,
    Subset,
    Subsets,
    Sum,
    Union,
    Vectors,
    Zero,
    define,
    exp,
    families,
    rank,
    reals,
    trace,
    variables,
)
from derive.lemma import Lemma
from derive.parsing import parse_identity
from proofs_check.search import QUICK, THOROUGH, replay, search
from proofs_check.verdicts import Inconsistent, assert_claim, judge

SHORT = replace(THOROUGH, points=12)


def typed(line):
    text, *assumptions = line.split("; ")
    identity = parse_identity(text, assumptions)
    return Lemma("typed", "", identity.hypotheses, identity.statement)


def look(lemma, **options):
    return search(lemma.statement, lemma.hypotheses, **options)


@pytest.mark.parametrize(
    ("line", "sentence"),
    [
        ("sqrt(x^2) = x", "At x = -1: the sides differ (1 against -1)."),
        ("(x - 7.31)/(x - 7.31) = 1", "At x = 731/100: division by zero."),
        ("Abs(x - 1000) = 1000 - x", "At x = 1001: the sides differ (1 against -1)."),
        ("exp(x) = exp(x)*(1 + 1e-60)", "At x = 1: the sides differ by 2.72e-60 (2.71828 against 2.71828)."),
        ("exp(-1000) = 2*exp(-1000)", "The sides differ (5.07596e-435 against 1.01519e-434)."),
        ("Sum(binomial(e, j)*(-1)^j, (j, 0, e)) = 0; e >= 0", "At e = 0: the sides differ (1 against 0)."),
        ("Product(1 - j/11, (j, 1, k)) = 1/Product(11/(11 - j), (j, 1, k)); k >= 0", "At k = 11: division by zero."),
        ("Integral(exp(-a*x^2), (x, -oo, oo)) = sqrt(pi/a); a >= 0", "At a = 0: an integral diverges."),
        ("y = 2*exp(x); y = exp(x)", "At x = 1, y = ≈2.71828182846: the sides differ (2.71828 against 5.43656)."),
    ],
)
def test_witnesses_are_small_and_replay(line, sentence):
    witness = look(typed(line)).witness
    assert str(witness) == sentence
    assert replay(typed(line), json.loads(json.dumps(witness.to_json())))
    assert pickle.loads(pickle.dumps(witness)) == witness


@pytest.mark.parametrize(
    "line",
    [
        "1 + exp(-x) = 1; x > 5000",
        "log(exp(x)) - x = 1e-70",
        "sqrt(x^2) = x; x > -1e-30",
        "Sum(x[j], (j, 1, k))/Sum(x[j], (j, 1, k)) = 1; k >= 3; x[j] != 0",
        "Sum(g[j]*m[j]^2, (j, 1, k)) = t^2; Sum(g[j]*m[j], (j, 1, k)) = t; Sum(g[j], (j, 1, k)) = 1",
        "Integral((1 + x^2)^(-q), (x, -oo, oo)) = sqrt(pi)*Gamma(q - 1/2)/Gamma(q); q > 0.49",
        "Integral(x/(exp(x) - 1), (x, 0, oo)) = pi^2/6 + 1e-60",
        "Integral(1/(1 + x^2) + exp(-1000000*(x - 116)^2), (x, -oo, oo)) = pi",
    ],
)
def test_hidden_mistakes_are_found(line):
    assert replay(typed(line), look(typed(line)).witness)


@pytest.mark.parametrize(
    "line",
    [
        "log(exp(x)) - x = 0",
        "x^2 = 1 - y^2; x^2 + y^2 = 1",
        "(x^2 - 2)/(x^2 - 2) = 1; x^2 != 2",
        "Integral(exp(-(x - 116)^2/2), (x, 0, oo)) + Integral(exp(-(x - 116)^2/2), (x, -oo, 0)) = sqrt(2*pi)",
        "Integral(exp(-x), (x, 0, t)) = 1 - exp(-t); t >= 0",
        "Integral(log(x)/(1 + x^2), (x, 0, oo)) = 0",
        "Integral(1/sqrt(1 - x^2), (x, -1, 1)) = pi",
    ],
)
def test_true_identities_agree(line):
    found = look(typed(line), effort=SHORT)
    assert found.conclusive and not found.witness, str(found)


@pytest.mark.parametrize(
    "line",
    [
        "(x^2 - 2)/(x^2 - 2) = 1",
        "(exp(x) - 5)/(exp(x) - 5) = 1",
        "Integral(1/(x^2 - 2)^2, (x, 0, oo)) = 0",
        "Integral(Integral((x^2 - y^2)/(x^2 + y^2)^2, (y, 0, 1)), (x, 0, 1)) = -pi/4",
    ],
)
def test_a_mistake_with_no_exact_witness_is_undecided(line):
    assert judge(typed(line)).verdict == "undecided"


def test_hypotheses_that_nothing_meets():
    found = look(typed("x = 1; x > 2; x < 1"), effort=QUICK)
    assert not found.admissible and not found.conclusive and "contradict" in str(found)


def test_a_deadline_leaves_it_open():
    found = look(typed("Sum(j, (j, 1, k)) = k*(k + 1)/2; k >= 0"), deadline=time.monotonic() - 1)
    assert not found.conclusive and "time" in str(found)


def test_replay_checks_the_hypotheses_the_statement_and_the_text():
    lemma = typed("sqrt(x^2) = x; x > -5")
    assert replay(lemma, {"values": {"x": "-0.25"}})
    assert not replay(lemma, {"values": {"x": "-7"}}) and not replay(lemma, {"values": {"x": "2"}})
    for record in ({"values": {}}, {"values": {"x": "open('f')"}}, {"values": {"x": "1/0"}}, {}, {"format": 2}):
        with pytest.raises(BadInput, match=r"no value for x|not an exact number|not a witness"):
            replay(lemma, record)


m, n, q, S, T = variables("m n q S T")
X, p = families("X p")
y = Matrix("y", n, 1)


def block(j):
    return Matrix(X[j], n, p[j])


P = define("P", "P", lambda j: block(j) @ (block(j).T @ block(j)).inv @ block(j).T)


def full_rank(indices):
    return ForAll(indices, lambda j: And(Natural(p[j]), p[j] >= 1, PositiveDefinite(block(j).T @ block(j))))


def commute(indices):
    return ForAll(indices, lambda i: ForAll(indices, lambda j: Eq(P(i) @ P(j), P(j) @ P(i))))


BLOCKS = (Integer(m), m >= 2, Natural(n), full_rank(Range(0, m)), commute(Range(0, m)))
TERMS = Subsets(Range(1, q))
MEETS = ForAll(TERMS, lambda s: ForAll(TERMS, lambda t: Eq(P(s) @ P(t), P(Meet(s, t)))))
LAYOUT = (Integer(q), q >= 2, Natural(n), full_rank(TERMS), MEETS)
ALL = Range(1, q)


@pytest.mark.parametrize(
    ("statement", "hypotheses"),
    [
        pytest.param(Eq(P(0) @ P(1), Zero(n, n)), BLOCKS, id="blocks overlap the base"),
        pytest.param(rank(P(1) @ P(2)) < p[2], BLOCKS, id="blocks are nested"),
        pytest.param(Eq(p[1], p[2]), BLOCKS, id="sizes are unequal"),
        pytest.param(trace(y.T @ (Identity(n) - P(0)) @ y) > 0, BLOCKS, id="y is in the span"),
        pytest.param(Eq(P(ALL), Identity(n)), LAYOUT, id="cells have replicates"),
        pytest.param(Eq(Size(Union(S, T)), Size(S) + Size(T)), (), id="sets meet"),
        pytest.param(Eq(Size(S), Size(Orderings(S))), (Subset(S, TERMS), Natural(q)), id="sets of sets"),
    ],
)
def test_designs_are_varied(statement, hypotheses):
    lemma = Lemma("design", "", hypotheses, statement)
    assert replay(lemma, look(lemma).witness.to_json())


@pytest.mark.parametrize("hypotheses", [BLOCKS, LAYOUT])
def test_a_needed_hypothesis_is_met_and_can_be_broken(hypotheses):
    a, b = (0, 1) if hypotheses is BLOCKS else (Range(1, 1), Range(2, 2))
    lemma, needed = Lemma("symmetric", "", hypotheses, Eq((P(a) @ P(b)).T, P(a) @ P(b))), hypotheses[-1]
    assert look(lemma, effort=QUICK).points >= QUICK.points
    witness = search(lemma.statement, hypotheses[:-1], breaking=needed).witness
    assert replay(lemma, witness, without=needed) and not replay(lemma, witness)


def test_verdicts(monkeypatch):
    true, false = Eq(Sum(S, lambda j: 2 * p[j]), 2 * Sum(S, p)), Eq(Sum(S, lambda j: 2 + p[j]), 2 + Sum(S, p))
    proved, unproved, wrong = (
        Lemma("l", "", (), statement, script)
        for statement, script in ((true, lambda proof: None), (true, None), (false, lambda proof: None))
    )
    assert [judge(lemma).verdict for lemma in (proved, unproved, wrong)] == ["proved", "numeric", "refuted"]
    with pytest.raises(AssertionError, match="Expected proved"):
        assert_claim(wrong)
    monkeypatch.setattr(wrong, "prove", proved.prove)
    with pytest.raises(Inconsistent):
        judge(wrong)


@pytest.mark.parametrize(
    "line",
    [
        pytest.param("Product(n[j], (j, 1, k)) = n[1]^k; k >= 1; Integer(n[j]); n[j] >= 1", id="unequal sizes"),
        pytest.param("Sum(Abs(w[j]), (j, 1, k)) = Sum(w[j], (j, 1, k)); k >= 1", id="a negative weight"),
        pytest.param("Sum(w[j]/w[j], (j, 1, k)) = k; k >= 1", id="a zero weight"),
        pytest.param("w[1]^2 + t = 1 + t; w[1] != 0", id="the first weight is not 1"),
        pytest.param("Abs(exp(-x^2/s) - 1e-100) = exp(-x^2/s) - 1e-100; s > 0", id="a tiny likelihood"),
    ],
)
def test_the_two_quick_points_are_awkward(line):
    assert look(typed(line), effort=QUICK).witness


def test_a_proof_from_contradictory_hypotheses_is_no_verdict():
    result = judge(Lemma("vacuous", "", [n > 0, n < 0], Eq(n, n), lambda proof: None))
    assert result.verdict == "undecided" and "contradict" in result.reason


def test_an_irrational_root_can_agree_but_meets_one_equation_only():
    assert look(typed("x^4 = 4; x^2 = 2"), effort=QUICK).points
    assert not look(typed("x = x; x^2 = 2; x^4 = 4 + 1e-90"), effort=QUICK).admissible


def test_a_negative_base_under_an_integral_refutes_nothing():
    assert not look(typed("Integral((-1)^(x - x), (x, 0, 1)) = 1")).witness


@pytest.mark.parametrize(
    "statement",
    [
        ForAll(Subsets(Range(1, 3)), lambda S: exp(S) > 0),
        ForAll(Range(1, 3), lambda j: Size(j) >= 0),
        ForAll(Vectors(2), lambda v: v**2 >= 0),
        In(Range(1, 3), reals),
    ],
    ids=str,
)
def test_a_statement_that_means_nothing_is_not_proved(statement):
    assert judge(Lemma("nonsense", "", [], statement, lambda p: None)).verdict != "proved"


def test_a_parameter_of_a_special_function_can_be_probed_under_a_limit():
    found = look(typed("Limit(lowergamma(a, x), x, oo) = Gamma(a); a > 0"), effort=replace(THOROUGH, points=9))
    assert found.points and not found.witness
