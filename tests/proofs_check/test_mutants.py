"""Mutants: each kind is made, each is resolved, and one that kept its proof would be counted."""

from random import Random

import pytest

from derive.kernel import theorem as kernel
from derive.language import Eq, Integer, Matrix, Range, Sum, families, named, variables
from derive.lemma import Lemma, derivation, lemma
from proofs_check.ledger import CLAIMS
from proofs_check.mutants import changes, judge_mutant, judge_mutants, why_true
from proofs_check.mutations import KINDS
from proofs_check.search import replay

a, k, n = variables("a k n")
(w,) = families("w")
A, B = Matrix("A", 2, 2), Matrix("B", 2, 2)
total = named("total", "t", Sum(Range(1, k), lambda j: w[j] ** 2 / a))


@lemma(Eq((a * total * (A @ B)).T, Sum(Range(1, k), lambda j: w[j] ** 2) * (B.T @ A.T)), a > 0)
def transposed(p):
    p.have(Eq(*p.sides), total)


@derivation(a > 0)
def arrived_at(p):
    p.calc(a * total).to(Sum(Range(1, k), lambda j: w[j] ** 2), total).done()


def test_every_kind_is_made_and_refuted():
    mutants = judge_mutants(transposed, per_kind=3)
    assert {mutant.kind for mutant in mutants.each} == {*KINDS, "dropped hypothesis"}
    assert mutants.refuted == mutants.total == mutants.to_json()["total"]
    assert all(replay(mutant.lemma, mutant.witness) for mutant in mutants.each)


def test_a_derivation_is_mutated_inside_its_definitions_too():
    mutants = judge_mutants(arrived_at, per_kind=20)
    assert mutants.refuted == mutants.total
    assert any("1/a" in mutant.change for mutant in mutants.each if mutant.kind == "exponent")


def test_a_true_mutant_is_equivalent_with_its_reason():
    spare = Lemma("spare", "", [Integer(n)], Eq(a + a, 2 * a), lambda proof: None)
    (mutant,) = [mutant for mutant in judge_mutants(spare).each if mutant.dropped is not None]
    assert (mutant.outcome, mutant.reason) == ("equivalent", "It is true: the same proof goes through.")


def test_a_gullible_kernel_would_be_caught(monkeypatch):
    monkeypatch.setattr(kernel, "common_atoms", lambda *arguments: [])
    double = Lemma("double", "", [], Eq(a + a, 2 * a), lambda p: p.add(kernel.polynomial(*p.sides)))
    assert judge_mutants(double).still_proved >= 3


@pytest.mark.parametrize("claim", Random(0).sample([c for c in CLAIMS if not c.erratum], 12), ids=lambda c: c.id)
def test_a_sample_of_the_ledger(claim):
    made = list(changes(claim.lemma))
    for change in Random(claim.id).sample(made, min(3, len(made))):
        mutant = judge_mutant(change)
        assert mutant.outcome != "still_proved", f"{mutant.change}: {mutant.reason}"
        assert mutant.outcome != "refuted" or replay(mutant.lemma, mutant.witness, without=mutant.dropped)


@pytest.mark.parametrize(
    ("name", "kind", "why"),
    [
        ("minsun.eq22", "swapped matrices", "the two matrices commute"),
        ("minsun.by_terms", "swapped matrices", "the two matrices commute"),
        ("minsun.eq22", "dropped hypothesis", "wherever the other hypotheses are defined, they imply this one"),
    ],
)
def test_equivalence_is_proved(name, kind, why):
    (claim,) = [claim for claim in CLAIMS if claim.id == name]
    (change,) = [change for change in changes(claim.lemma) if change.kind == kind]
    assert judge_mutant(change, method=claim.method).reason == f"It is true: {why}."


def test_a_mutant_with_neither_proof_nor_witness_is_unresolved():
    (claim,) = [claim for claim in CLAIMS if claim.id == "minsun.eq22"]
    (change,) = [change for change in changes(claim.lemma) if change.kind == "swapped matrices"]
    assert judge_mutant(change, seconds=0.001).outcome == "unresolved"


def test_no_false_mutant_has_a_proof_of_equivalence():
    for change in changes(transposed, per_kind=2):
        assert not why_true(change, None), change.words
