"""The last check of a proof: the statement is well sorted, it is defined, and it is what was proved."""

from collections.abc import Iterable
from functools import lru_cache

from derive.kernel.defined import Condition, conditions, limits_in_order, within_domain
from derive.kernel.sorts import check_sorts
from derive.kernel.terms import Refused, Term
from derive.kernel.theorem import Theorem, require_formula


@lru_cache(maxsize=16)
def obligations(hypotheses: tuple[Term, ...], statement: Term) -> tuple[tuple[frozenset[Term], Condition], ...]:
    """All that must be proved, each with the hypotheses that its proof may use. The statement itself comes last.

    An integral in a hypothesis must have its limits in order, and that may not be derived from the hypothesis itself.
    """
    for formula in (*hypotheses, statement):
        require_formula(formula)
        if any(variable.partial for variable in formula.free):
            raise Refused(f"{formula} has a variable that may diverge")
    check_sorts([*hypotheses, statement])
    allowed, found = frozenset(h for h in hypotheses if not conditions(h, limits_in_order)), []
    for hypothesis in hypotheses:
        found += [(allowed, condition) for condition in conditions(hypothesis, limits_in_order)]
        allowed |= {hypothesis}
    found += [(allowed, condition) for condition in conditions(statement, within_domain)]
    return *found, (allowed, Condition(statement, statement))


def certify(hypotheses: Iterable[Term], statement: Term, theorems: Iterable[Theorem]) -> None:
    """Raise `Refused` unless the theorems meet the obligations, one by one."""
    needed, theorems = obligations(tuple(hypotheses), statement), tuple(theorems)
    if len(needed) != len(theorems) or any(type(theorem) is not Theorem for theorem in theorems):
        raise Refused(f"the statement needs {len(needed)} theorems")
    for (allowed, condition), theorem in zip(needed, theorems, strict=True):
        if theorem.conclusion is not condition.formula:
            raise Refused(f"the proof ends at {theorem.conclusion}, not at {condition.formula}")
        if extra := theorem.hypotheses - allowed:
            raise Refused(f"the proof assumes {', '.join(sorted(map(str, extra)))}")
