"""Proving a formula with variables in place of some of its parts, which algebra then need not multiply out."""

from collections.abc import Callable, Sequence

from derive.kernel import theorem as kernel
from derive.kernel.signs import STATEMENTS
from derive.kernel.terms import Term, fresh, rebuild
from derive.kernel.theorem import Theorem
from derive.proof.scope import Scope
from derive.proposers.signs import signs


def replaced(t: Term, values: dict[Term, Term]) -> Term:
    """`t`, with a value for each largest part that has one."""
    done = dict(values)

    def visit(part: Term) -> Term:
        if part not in done:
            done[part] = rebuild(part, [visit(a) for a in part.args]) if part.args else part
        return done[part]

    return visit(t)


def _of_members(scope: Scope, parts: Sequence[Term]) -> list[Term]:
    """What is known of every member of a family, for those among the parts."""
    subscripts = dict.fromkeys(part.args[1] for part in parts if part.op == "apply")
    each = [fact.args[1][j] for fact in scope.facts.known if fact.op == "forall" for j in subscripts]
    return [fact for whole in each for fact in (whole.args if whole.op == "and" else [whole]) if scope.holds(fact)]


def by_abstraction(scope: Scope, goal: Term, parts: Sequence[Term], prove: Callable[[Scope, Term], Theorem]) -> Theorem:
    """Prove the goal for any values of these parts that have their signs, and meet the comparisons known of them."""
    variables = {part: fresh("s") for part in parts}
    facts = [*scope.facts.known, *_of_members(scope, parts)]
    known = [fact for fact in facts if fact.op in ("lt", "le", "eq", "integer")]
    known += [STATEMENTS[found](part) for part in parts if (found := signs(scope.facts, part)) in STATEMENTS]
    general = {fact: abstract for fact in known if (abstract := replaced(fact, variables)) is not fact}
    theorem = prove(scope.knowing(*map(kernel.assume, general.values())), replaced(goal, variables))
    particular = kernel.instantiate(theorem, {variable: part for part, variable in variables.items()})
    return scope.facts.settled(kernel.cut(particular, [scope.logic(f) for f in general if f in particular.hypotheses]))
