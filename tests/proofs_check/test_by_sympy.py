"""SymPy alone settles the papers' main identities at small sizes, and can fail."""

import pytest

import bayesproof
from derive.language import Eq, variable
from derive.lemma import Lemma
from proofs_check.by_sympy import second_opinion
from proofs_check.ledger import CLAIMS

BY_ID = {claim.id: claim.lemma for claim in CLAIMS}
MAIN = ["minsun.eq24", "minsun.u_recurrence", "minsun.u_alternating", "minsun.eq22", "minsun.eq28"]
MAIN += ["lee.kl_forward", "lee.kl_backward"]


@pytest.mark.parametrize("name", MAIN)
def test_it_is_exact(name):
    assert second_opinion(BY_ID[name], 120).verdict == "exact"


@pytest.mark.parametrize("name", ["minsun.eq24", "minsun.eq28", "lee.kl_forward"])
def test_it_refutes_a_doubled_side(name):
    lemma = BY_ID[name]
    equation = lemma.statement.args[-1] if lemma.statement.op == "and" else lemma.statement
    wrong = lemma.changed(Eq(equation.args[0], 2 * equation.args[1]), lemma.hypotheses)
    assert second_opinion(wrong, 120).verdict == "refuted"


def test_terms_that_diverge_apart_refute_nothing():
    assert second_opinion(BY_ID["lee.numeric.log_hyper_g"], 120).verdict != "refuted"


def test_it_is_undecided_at_the_time_limit():
    assert second_opinion(BY_ID["lee.kl_forward"], 0.001) == ("undecided", "The time limit was reached.")


def test_a_point_outside_the_hypotheses_refutes_nothing():
    x, y = variable("x"), variable("y")
    assert second_opinion(Lemma("", "", [x * y > 1, x > 0], y > 0), 60).verdict != "refuted"


def test_a_disagreement_with_the_kernel_is_an_internal_error(monkeypatch):
    x = variable("x")
    true = Lemma("true", "", [], Eq(x + x, 2 * x), lambda p: None)
    assert bayesproof.verify(claims=[true], sympy=True).to_dict()["claims"][0]["sympy"] == "exact"
    monkeypatch.setattr("proofs_check.by_sympy.decide", lambda *given: (False, {}))
    (outcome,) = bayesproof.verify(claims=[true], sympy=True)
    assert (outcome.verdict, outcome.sympy) == ("undecided", "refuted") and "Internal error" in outcome.reason
