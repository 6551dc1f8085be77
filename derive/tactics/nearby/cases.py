"""Splitting into cases when a limit or derivative depends on a sign that the assumptions leave open."""

from collections.abc import Callable
from contextlib import suppress

from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.notation import Not
from derive.kernel.terms import Refused, Term
from derive.kernel.theorem import Theorem
from derive.proof.scope import Scope
from derive.proposers.proofs import chained, forced
from derive.tactics.nearby.steps import applied

_MOST_SPLITS = 4


def in_cases(scope: Scope, attempt: Callable[[Scope, list[Term]], Theorem], splits: int = _MOST_SPLITS) -> Theorem:
    """What `attempt` proves. If it fails, it is made again in both cases of the last question that it has listed.

    It may prove an equation whose right side differs from case to case.
    """
    questions: list[Term] = []
    try:
        return attempt(scope, questions)
    except Refused:
        still_open = [test for test in questions if not (scope.holds(test) or scope.holds(Not(test)))]
        if not (splits and still_open):
            raise
    tests = still_open[-1], Not(still_open[-1])
    other = in_cases(scope.given(tests[1]), attempt, splits - 1)
    cases = [in_cases(scope.given(tests[0]), attempt, splits - 1), other]
    if cases[0].conclusion is not other.conclusion:
        cases = _with_one_value(scope, tests, cases)
    return forced(cases[0].conclusion, *map(kernel.discharge, cases, tests))


def _with_one_value(scope: Scope, tests: tuple[Term, Term], cases: list[Theorem]) -> list[Theorem]:
    one, other = (case.sides[1] for case in cases)
    with suppress(Refused):
        return [chained(cases[0], scope.given(tests[0]).algebra(one, other)), cases[1]]
    return [
        chained(case, kernel.symmetric(applied(rule, phi=tests[0], s=one, t=other)))
        for case, rule in zip(cases, (rules.case_holds, rules.case_fails), strict=True)
    ]
