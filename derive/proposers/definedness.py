"""Proving what the kernel demands before it certifies a statement."""

from derive.kernel import theorem as kernel
from derive.kernel.defined import Condition
from derive.kernel.terms import Refused, Term
from derive.kernel.theorem import Theorem
from derive.proposers.facts import Facts
from derive.proposers.formulas import negation
from derive.proposers.proofs import forced, generalised, without_witnesses
from derive.proposers.tableau import follows


class Stuck(Refused):
    """A proof lacks one fact. `reached` is what the goal had become, if that is another formula."""

    def __init__(self, missing: Term, reached: Term | None = None) -> None:
        self.missing, self.reached = missing, reached

    def __str__(self) -> str:
        return f"cannot show that {self.missing}"


class MaybeUndefined(Stuck):
    """A statement is proved, except that a part of it may be undefined."""

    def __init__(self, missing: Term, part: Term) -> None:
        super().__init__(missing)
        self.part = part

    def __str__(self) -> str:
        return f"{self.part} may be undefined: {super().__str__()}"


def established(facts: Facts, condition: Condition) -> Theorem:
    def prove(facts: Facts, goal: Term) -> Theorem:
        args = goal.args
        if goal.op == "forall" and goal not in facts.known:
            element, inner = facts.enter(args[0])
            return generalised(prove(inner, args[1][element]), element, args[0])
        if goal.op == "implies" and goal not in facts.known:
            if never := facts.justify(negation(args[0])):
                return forced(goal, never())
            return kernel.discharge(prove(facts.assume(args[0]), args[1]), args[0])
        if (proof := follows(facts, goal)) is None:
            raise MaybeUndefined(condition.formula, condition.part)
        return proof()

    return without_witnesses(prove(facts, condition.formula))
