"""Each rule of the kernel against direct evaluation."""

from dataclasses import replace

import pytest

from derive.kernel.rules import RULES
from derive.language import And, Converges, Eq, Lambda, Matrix, Ne, det, substitute, variable, variables
from proofs_check.search import QUICK, THOROUGH, search

BROAD = replace(QUICK, plans=THOROUGH.plans, points=20, steps=300_000, steps_per_point=80_000)
n, z = variables("n z")
A = Matrix("A", n, n)

# Where a variable drawn at random would seldom meet the hypotheses, or converge.
INSTANCES = {
    "inverse_unique": ({variable("B"): A.inv}, [Ne(det(A), 0)]),
    "series_first": ({variable("f", 1): Lambda(lambda k: (k + z) / 3**k)}, []),
}


def instance(rule):
    values, extra = INSTANCES.get(rule.name, ({}, []))
    return substitute(rule.statement, values), [*extra, *(substitute(h, values) for h in rule.hypotheses)]


def may_diverge(statement):
    """Two integrals are also equal if both diverge."""
    return statement.op == "eq" and all(side.partial for side in statement.args)


@pytest.mark.parametrize("name", RULES)
def test_rule_holds(name):
    statement, hypotheses = instance(RULES[name])
    if may_diverge(statement):
        left, right = map(Converges, statement.args)
        statement = And(Eq(left, right), Eq(left, And(left, statement)))
    found = search(statement, hypotheses, effort=BROAD)
    assert not found.witness and not found.doubt, str(found)
    assert found.points >= (3 if statement.free and not name.endswith("_empty") else 1), str(found)


def _has_a_value(rule):
    statement = rule.statement
    zero = any(side.op == "zero" or (side.op == "num" and not side.data) for side in statement.args)
    return statement.op == "eq" and statement.args[0].sort != "truth" and not zero


@pytest.mark.parametrize("name", [name for name, rule in RULES.items() if _has_a_value(rule)])
def test_rule_with_one_side_doubled_fails(name):
    """So the points at which it holds are not all ones where both sides vanish or diverge."""
    statement, hypotheses = instance(RULES[name])
    left, right = statement.args
    converging = [Converges(left)] if may_diverge(statement) and "series" not in name else []
    found = search(Eq(left, 2 * right), [*hypotheses, *converging], effort=replace(BROAD, shrinking=0))
    assert "differ" in found.witness.reason if found.witness else "seems to fail" in found.doubt, str(found)
