"""The automatic prover on limits and derivatives. The true statements are textbook facts."""

from pathlib import Path

import pytest

from derive.lemma import Lemma, ProofError
from derive.parsing import parse_identity
from derive.tactics.auto import auto


def listed(name):
    lines = Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def lemma_of(line):
    statement, *assumptions = line.split("; ")
    typed = parse_identity(statement, assumptions)
    return Lemma("statement", "", typed.hypotheses, typed.statement, auto)


@pytest.mark.parametrize("line", listed("analysis_statements.txt"))
def test_a_true_statement_is_proved(line):
    rules = lemma_of(line).prove().rules
    assert any(name.startswith(("limit", "derivative", "reciprocal", "eventually")) for name in rules)


@pytest.mark.parametrize("line", listed("false_analysis_statements.txt"))
def test_a_false_statement_is_not_proved(line):
    with pytest.raises(ProofError):
        lemma_of(line).prove()
