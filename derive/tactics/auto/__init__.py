"""A prover for everyday identities. It only looks for steps: the kernel checks each, so it can fail but not err.

>>> from derive.language import Eq, Natural, Range, Sum, variable
>>> from derive.lemma import lemma
>>> k = variable("k")
>>> @lemma(Eq(Sum(Range(1, k), lambda j: 1 / (j * (j + 1))), k / (k + 1)), Natural(k))
... def reciprocals(p):
...     auto(p)
>>> "induction" in reciprocals.prove().rules
True
"""

import math
from contextlib import suppress

from derive.kernel.terms import Refused, Term
from derive.kernel.theorem import Theorem
from derive.proof import Proof
from derive.proposers.definedness import Stuck
from derive.tactics.auto.goals import Goals
from derive.tactics.auto.signs import absurdity, with_signs
from derive.tactics.auto.steps import DEADLINE, GivenUp

__all__ = ["Stuck", "auto", "contradictory", "with_values"]


def auto(p: Proof, formula: Term | None = None, *, deadline: float = math.inf) -> Theorem:
    """Prove a formula, by default the goal, with the facts that show it to be defined.

    The search is bounded in steps, and also stops at `deadline`, a reading of `time.monotonic()`.
    """
    formula = p.goal if formula is None else formula
    if formula is None:
        raise Refused("a derivation has no goal, so tell `auto` what to prove")
    prover, before = Goals(), DEADLINE.set(deadline)
    try:
        p.scope = prover.prepared(p.scope, formula)
        theorem = prover.prove_or_substitute(p.scope, formula)
    except (GivenUp, RecursionError) as limit:
        raise Refused(f"no proof was found: {limit}") from None
    finally:
        DEADLINE.reset(before)
    p.record("have", formula, "an automatic proof")
    return p.add(theorem)


def with_values(formula: Term, hypotheses: tuple[Term, ...]) -> Term:
    """What the kernel shows to be equivalent, with a value for each integral, limit and derivative that finds one."""
    prover = Goals()
    with suppress(Refused, GivenUp, RecursionError):
        step = prover.evaluated(prover.prepared(Proof(hypotheses).scope, formula), formula)
        if step.hypotheses <= set(hypotheses):
            return step.sides[1]
    return formula


def contradictory(hypotheses: tuple[Term, ...]) -> bool:
    """Whether the kernel shows that nothing meets the hypotheses."""
    scope = Proof(hypotheses).scope
    return absurdity(with_signs(scope, hypotheses)) is not None
