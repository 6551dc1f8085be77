"""Statements about matrices of any size: equations, traces, determinants, definiteness and Gaussian integrals."""

from contextlib import suppress

from derive.kernel import theorem as kernel
from derive.kernel.terms import Refused, Term
from derive.kernel.theorem import Theorem
from derive.language import Ne, PositiveDefinite, det
from derive.proposers.definedness import Stuck
from derive.tactics.linear_algebra.definite import Definiteness
from derive.tactics.linear_algebra.determinants import Determinants
from derive.tactics.linear_algebra.gaussians import gaussian_integral
from derive.tactics.linear_algebra.knowledge import definite_matrices, parts_of, with_relations
from derive.tactics.linear_algebra.relations import Relations
from derive.tactics.linear_algebra.traces import Traces
from derive.tactics.prover import Prover
from derive.tactics.rewriting import outermost
from derive.tactics.scope import Scope

__all__ = ["gaussian_integral", "prepared", "prove"]


def prepared(prover: Prover, scope: Scope, formula: Term) -> Scope:
    """The scope, with which of the matrices in the formula are definite or invertible, and the signs of its traces."""
    equations = [fact for fact in scope.facts.known if fact.op in ("eq", "posdef") and fact.args[0].shape]
    for part in parts_of([*equations, formula], "inverse", "det", "trace"):
        matrix = part.args[0]
        with suppress(Refused):
            if part.op == "trace":
                if not scope.holds(part >= 0):
                    scope = scope.knowing(*_trace_signs(prover, scope, part))
            elif not scope.holds(PositiveDefinite(matrix)):
                scope = _with_determinant(prover, scope, matrix, needed=part.op == "inverse")
    return scope


def _trace_signs(prover: Prover, scope: Scope, t: Term) -> list[Theorem]:
    return with_relations(prover, scope, [t], lambda known: list(Definiteness(prover, scope, known).signs_of_trace(t)))


def _with_determinant(prover: Prover, scope: Scope, matrix: Term, needed: bool) -> Scope:
    with suppress(Refused):
        return scope.knowing(_definite(prover, scope, matrix))
    invertible = Ne(det(matrix), 0)
    return scope.knowing(prover.prove(scope, invertible)) if needed and not scope.holds(invertible) else scope


def _definite(prover: Prover, scope: Scope, matrix: Term) -> Theorem:
    return with_relations(prover, scope, [matrix], lambda known: Definiteness(prover, scope, known).definite(matrix))


def prove(prover: Prover, scope: Scope, goal: Term) -> Theorem:
    """A formula that holds a matrix."""
    if goal.op == "posdef":
        return _definite(prover, prepared(prover, scope, goal), goal.args[0])
    scope = prover.with_signs(prepared(prover, scope, goal), goal)
    if scope.holds(goal):
        return scope.logic(goal)
    if goal.op == "eq" and goal.args[0].shape:
        return with_relations(prover, scope, [goal], lambda known: known.equal(*goal.args))
    equations = _normal_forms(prover, scope, goal)
    if not (step := outermost(lambda _, part: equations.get(part))(scope, goal)):
        raise Stuck(goal)
    return kernel.transport(kernel.symmetric(step), prover.prove(scope.knowing(*equations.values()), step.sides[1]))


def _normal_forms(prover: Prover, scope: Scope, goal: Term) -> dict[Term, Theorem]:
    """Equations to normal forms, for the traces and determinants of the goal and the determinants of the facts."""
    determinants = parts_of([goal], "det")
    if determinants:
        determinants = parts_of([goal, *scope.facts.known, *map(det, definite_matrices(scope))], "det")
    invertible = [d.args[0].inv for d in determinants if d.args[0].op == "matrix"]
    terms = [goal, *determinants, *invertible]

    def work(relations: Relations) -> dict[Term, Theorem]:
        relations.complete()
        split, traces = Determinants(scope, relations, parts_of(terms, "inverse")), Traces(relations)
        found = {t: split.normal(t) for t in determinants}
        every_trace = parts_of([goal], "trace")
        for t in every_trace:
            traces.explore(t)
        return found | {t: traces.normal(t) for t in every_trace}

    found = with_relations(prover, scope, terms, work)
    return {t: equation for t, equation in found.items() if equation.sides[1] is not t}
