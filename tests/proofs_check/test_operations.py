"""Each operation is handled in every layer, and the kernel and the evaluator agree on where it is defined."""

import re
from fractions import Fraction
from itertools import product
from pathlib import Path

import pytest

from derive import export, printing, vocabulary
from derive.kernel.operations import FUNCTIONS, OPERATIONS
from derive.kernel.terms import make, term
from derive.language import Between, Cases, Entries, Eq, Identity, In, Integral, Part, Range, Zero, half, log, trace
from derive.lemma import Lemma, ProofError
from numeric.precision import working_precision
from proofs_check.evaluation import functions
from proofs_check.evaluation.interpreter import HANDLED, Evaluation
from proofs_check.evaluation.scalars import Undefined

SEMANTICS = (Path(__file__).parents[2] / "docs/trust/semantics.md").read_text(encoding="utf-8")
FIRST_COLUMNS = " ".join(re.findall(r"^\|([^|]*)\|", SEMANTICS, re.MULTILINE))
LAYERS = {
    "semantics": set(re.findall(r"`(\w+)`", FIRST_COLUMNS)),
    "evaluator": HANDLED,
    "export": export.OPERATIONS,
    "printer": printing.OPERATIONS,
}
STRUCTURAL = {"var", "bound", "lambda", "apply", "call"}


@pytest.mark.parametrize("layer", LAYERS)
def test_every_operation_is_handled(layer):
    assert set(LAYERS[layer]) - STRUCTURAL == set(OPERATIONS)


def test_every_function_has_a_record_in_each_layer():
    assert {name for name in vocabulary.FUNCTIONS if isinstance(name, str)} == set(FUNCTIONS)
    assert set(functions.FUNCTIONS) - {"add", "mul", "pow"} - functions.INTERNAL == set(FUNCTIONS)
    with pytest.raises(KeyError):
        functions.apply("zeta", 2)


def defined_in_kernel(t):
    try:
        Lemma("", "", [], Eq(t, t), lambda p: None).prove()
    except ProofError:
        return False
    return True


def defined_in_evaluator(t):
    try:
        with working_precision(128):
            Evaluation(None).scope.value(t)
    except Undefined:
        return False
    return True


EDGES = [term(Fraction(x)) for x in ("-2", "-1001/1000", "-1", "-1/2", "0", "1/1000", "1/2", "1", "1001/1000", "2")]


def near_the_edges(name):
    """Each argument in turn at each edge, with the others inside their domains."""
    inside = [term(1) if constraint == "natural" else half for constraint in FUNCTIONS[name]]
    return [make(name, *inside[:i], x, *inside[i + 1 :]) for i in range(len(inside)) for x in EDGES]


CASES = {name: near_the_edges(name) for name in FUNCTIONS} | {
    "pow": [base**exponent for base, exponent in product(EDGES[2:8], EDGES[:1] + EDGES[2:5] + EDGES[6:8])],
    "between": [In(0, Between(0, x)) for x in EDGES] + [Integral(Between(1, 0), lambda x: 0)],
    "cases": [Cases(x > 0, log(x), 1 / (x + 1)) for x in EDGES],
    "sizes": [trace(a) for n in EDGES for a in (Identity(n), Zero(n, n), Entries(n, n, lambda r, c: 1 / (r - 2)))],
    "inverse": [trace(a.inv) for a in (Zero(1, 1), Zero(2, 2))],
    "sum": [make("sum", Range(x, 1), make("lambda", log(make("bound", data=0)))) for x in EDGES[2:]],
    "part": [Part(Range(1, 2), lambda j: j, term(x)) for x in (1, 2)],
}


@pytest.mark.parametrize("name", CASES)
def test_kernel_and_evaluator_agree_at_the_edges(name):
    assert [t for t in CASES[name] if defined_in_kernel(t) != defined_in_evaluator(t)] == []
