"""The ledger covers both papers, and each claim gets the verdict that is expected of it."""

import inspect
from dataclasses import replace

import pytest

from derive.lemma import ProofError
from numeric.formulas import lee, minsun, mixtures
from proofs_check.ledger import CLAIMS
from proofs_check.search import THOROUGH, replay, search
from proofs_check.verdicts import judge

BY_ID = {claim.id: claim for claim in CLAIMS}
ERRATA = [claim for claim in CLAIMS if claim.erratum]
DISPLAYS_IN = {"A": 3, "B": 13, "C": 10, "1": 8, "2": 8, "3": 4, "4": 4}
FURTHER = replace(THOROUGH, points=12, steps=600_000, steps_per_point=100_000, deep=False)


def each(claims):
    return pytest.mark.parametrize("claim", claims, ids=lambda claim: claim.id)


def displays(claims):
    return {display for claim in claims for display in claim.displays}


def test_every_display_is_to_be_proved_or_only_defines():
    every = {f"{appendix}.{place + 1}" for appendix, count in DISPLAYS_IN.items() for place in range(count)}
    definitions = {"B.9", "1.1", "1.2", "2.2", "2.3", "2.5", "3.1", "3.2", "4.2"}
    assert len(BY_ID) == len(CLAIMS)
    assert displays(claim for claim in CLAIMS if claim.expected == "definition") == definitions
    assert displays(claim for claim in CLAIMS if claim.expected == "proved") == every - definitions
    assert displays(ERRATA) == {"1.7", "3.4"}


@each(CLAIMS)
def test_gets_its_verdict_with_evidence(claim):
    result = judge(claim)
    assert result.as_expected, result
    assert replay(claim.lemma, result.witness) if claim.erratum else result.points
    assert all(replay(claim.lemma, needed.witness, without=needed.need.hypothesis) for needed in result.needs)


@each([claim for claim in CLAIMS if not claim.erratum])
def test_holds_at_further_points(claim):
    found = search(claim.lemma.statement, claim.lemma.hypotheses, effort=FURTHER, seed=1)
    assert found.points and not found.witness, found


@each(ERRATA)
def test_an_erratum_has_a_correction_whose_proof_does_not_prove_it(claim):
    corrected = BY_ID[claim.erratum.corrected]
    assert (f"{corrected.id}.printed", corrected.form, corrected.displays) == (claim.id, "corrected", claim.displays)
    with pytest.raises(ProofError):
        corrected.lemma.changed(claim.lemma.statement, claim.lemma.hypotheses).prove()


@pytest.mark.parametrize(("paper", "module"), [("minsun", minsun), ("lee", lee), ("lee", mixtures)])
def test_each_formula_that_numeric_runs_has_a_claim(paper, module):
    formulas = [name for name, _ in inspect.getmembers(module, inspect.isfunction) if not name.startswith("_")]
    assert formulas
    assert {f"{paper}.numeric.{name}" for name in formulas} <= BY_ID.keys()
