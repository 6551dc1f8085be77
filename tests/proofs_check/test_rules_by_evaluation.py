"""Each rule of the kernel against direct evaluation, with terms meaning what they do inside a proof."""

from dataclasses import replace

import pytest

from derive.kernel.rules import RULES
from derive.language import Eq, Lambda, Matrix, Ne, det, exp, substitute, variable, variables
from proofs_check.search import QUICK, THOROUGH, search

BROAD = replace(QUICK, plans=THOROUGH.plans, points=8, steps=150_000, steps_per_point=40_000, shrinking=0)
n, z = variables("n z")
f, h = variable("f", 1), variable("h", 1)
A = Matrix("A", n, n)

# Values for variables, and further hypotheses, where what is drawn at random would seldom meet the rule's own.
INSTANCES = {
    "ratio_test": (
        {
            variable("f", 1): Lambda(lambda k: (k + 1) * z**k),
            variable("h", 1): Lambda(lambda k: z * (k + 2) / (k + 1)),
            variable("a"): z,
        },
        [],
    ),
    "fundamental_above": (
        {
            variable("f", 1): Lambda(lambda x: exp(-x)),
            variable("h", 1): Lambda(lambda x: z - exp(-x)),
            variable("c"): z - exp(-variable("a")),
            variable("e"): z,
        },
        [],
    ),
    "inverse_unique": ({variable("B"): A.inv}, [Ne(det(A), 0)]),
    "series_first": ({variable("f", 1): Lambda(lambda k: (k + z) / 3**k)}, []),
    "taylor_step": ({f: Lambda(lambda u: z * u**3 + u**4), h: Lambda(lambda u: 3 * z * u**2 + 4 * u**3)}, []),
}


def instance(rule):
    values, extra = INSTANCES.get(rule.name, ({}, []))
    return substitute(rule.statement, values), [*extra, *(substitute(h, values) for h in rule.hypotheses)]


@pytest.mark.parametrize("name", RULES)
def test_rule_holds(name):
    statement, hypotheses = instance(RULES[name])
    numbers = [x for x in statement.free if x.sort == "value" and not x.partial]
    wanted = 3 if len(numbers) > 1 and not name.endswith("_empty") else 1
    for effort in (BROAD, replace(BROAD, points=wanted, steps=1_500_000, steps_per_point=100_000)):
        found = search(statement, hypotheses, effort=effort, in_proof=True)
        assert not found.witness and not found.suspect, str(found)
        if found.points >= wanted:
            return
    pytest.fail(f"too few points meet its hypotheses, so give it one of INSTANCES. {found}")


def _has_a_value(rule):
    statement = rule.statement
    zero = any(side.op == "zero" or (side.op == "num" and not side.data) for side in statement.args)
    diverges = any(h.op == "not" and h.args[0].op == "converges" for h in rule.hypotheses)
    return statement.op == "eq" and statement.args[0].sort in ("value", "matrix") and not (zero or diverges)


@pytest.mark.parametrize("name", [name for name, rule in RULES.items() if _has_a_value(rule)])
def test_rule_with_one_side_doubled_fails(name):
    """So the points at which it holds are not all ones where both sides vanish or diverge."""
    statement, hypotheses = instance(RULES[name])
    left, right = statement.args
    found = search(Eq(left, 2 * right), hypotheses, effort=replace(BROAD, points=40), in_proof=True)
    assert found.witness or found.suspect or found.nonsense, str(found)
