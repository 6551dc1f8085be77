"""Statements about matrices of any size: equations, traces, determinants, definiteness and Gaussian integrals."""

from contextlib import suppress
from functools import partial

from derive.functions import ones
from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.terms import Refused, Term, make, term
from derive.kernel.theorem import Theorem
from derive.language import Ne, PositiveDefinite, det
from derive.matching import heads
from derive.proof.closing import cite
from derive.proof.rewriting import rewritten
from derive.proof.scope import Scope
from derive.proposers.definedness import Stuck
from derive.proposers.proofs import carried, forced
from derive.tactics.instances import first_success
from derive.tactics.linear_algebra.bounds import by_standard_bounds
from derive.tactics.linear_algebra.definite import Definiteness, definite
from derive.tactics.linear_algebra.entries import by_entries
from derive.tactics.linear_algebra.gaussians import gaussian_integral
from derive.tactics.linear_algebra.knowledge import matrix_equations, parts_of, with_relations
from derive.tactics.linear_algebra.normal_forms import by_denial, normalised
from derive.tactics.linear_algebra.quadratics import with_squares
from derive.tactics.nearby.steps import met
from derive.tactics.prover import Prover

__all__ = ["gaussian_integral", "prepared", "prove"]


def prepared(prover: Prover, scope: Scope, formula: Term) -> Scope:
    """The scope, with which matrices of the formula are definite or invertible, and the signs that its forms need."""
    if heads(formula).isdisjoint(("matrix", "entries")):
        return scope
    scope = _with_invertible_factors(prover, _with_full_ranks(scope, formula))
    for part in parts_of([*matrix_equations(scope), formula], "inverse", "det", "trace", "log", "pow"):
        argument = part.args[0]
        with suppress(Refused):
            if part.op == "trace":
                scope = scope if scope.holds(part >= 0) else scope.knowing(*_trace_signs(prover, scope, part))
            elif part.op in ("log", "pow"):
                scope = _with_positive_base(prover, scope, part)
            elif not scope.holds(PositiveDefinite(argument)):
                scope = _with_determinant(prover, scope, argument, needed=part.op == "inverse")
    if "integral" in heads(formula):  # whose value comes in normal form
        scope = normalised(prover, scope, make("add", *parts_of([formula], "det")))[0]
    return scope


def _with_full_ranks(scope: Scope, formula: Term) -> Scope:
    """The scope, knowing that X has full rank just when X′X, or XX′, is invertible."""
    for (matrix,) in (t.args for t in parts_of([formula, *scope.hypotheses], "rank")):
        n, p = matrix.shape
        for both in (cite(scope, rule, Z=matrix, n=n, p=p) for rule in (rules.full_rank, rules.full_row_rank)):
            for known, other in both.sides, both.sides[::-1]:
                if scope.holds(known) and not scope.holds(other):
                    scope = scope.knowing(forced(other, both, scope.logic(known)))
    return scope


def _trace_signs(prover: Prover, scope: Scope, t: Term) -> list[Theorem]:
    return with_relations(prover, scope, [t], lambda known: list(Definiteness(prover, scope, known).signs_of_trace(t)))


def _with_positive_base(prover: Prover, scope: Scope, t: Term) -> Scope:
    base, is_polynomial = t.args[0], t.op == "pow" and t.args[1].op == "num" and t.args[1].data in range(1000)
    if is_polynomial or base.op != "add" or "trace" not in heads(base) or base.partial or scope.holds(Ne(base, 0)):
        return scope
    scope, normal = normalised(prover, with_squares(prover, scope, base), base)
    return scope.knowing(carried(scope.logic(base > 0), normal, 1))


def _with_determinant(prover: Prover, scope: Scope, matrix: Term, needed: bool) -> Scope:
    with suppress(Refused):
        return scope.knowing(definite(prover, scope, matrix))
    invertible = Ne(det(matrix), 0)
    return scope.knowing(prover.prove(scope, invertible)) if needed and not scope.holds(invertible) else scope


def _with_invertible_factors(prover: Prover, scope: Scope) -> Scope:
    """The scope, with det A ≠ 0 if an equation such as A′A = I shows that."""
    for equation in matrix_equations(scope):
        side, other = equation.args
        first = side.args[1] if side.op == "mmul" else side
        if side.op == "mmul" and first.shape == side.shape == side.shape[::-1] and not scope.holds(Ne(det(first), 0)):
            with suppress(Refused):
                inner = scope.knowing(
                    scope.logic(Ne(det(other), 0)) if other.op == "matrix" else _nonsingular(prover, scope, other),
                    kernel.congruent(det(side), 0, scope.logic(equation)),
                    cite(scope, rules.det_product, A=side.args[0], B=first, n=side.shape[0]),
                )
                scope = scope.knowing(*filter(None, (by_denial(inner, Ne(det(factor), 0)) for factor in side.args)))
    return scope


def _nonsingular(prover: Prover, scope: Scope, matrix: Term) -> Theorem:
    return scope.knowing(definite(prover, scope, matrix)).logic(Ne(det(matrix), 0))


def prove(prover: Prover, scope: Scope, goal: Term) -> Theorem:
    """A formula that holds a matrix."""
    scope = prover.with_signs(prepared(prover, scope, goal), goal)
    if scope.holds(goal):
        return scope.logic(goal)
    entries = parts_of([goal], "entries")
    ways = [_by_words, by_entries] if "entries" in heads(goal) else [_by_words]
    if goal.op not in ("lt", "le") and any(matrix is not ones(*matrix.shape) for matrix in entries):
        ways.reverse()
    return first_success(scope, (partial(way, prover, scope, goal) for way in ways))


def _by_words(prover: Prover, scope: Scope, goal: Term) -> Theorem:
    for t in (t for t in parts_of([goal], "rank") if t.args[0].shape[0] is t.args[0].shape[1]):
        projection = met(prover, scope, rules.rank_of_projection, A=t.args[0], n=t.args[0].shape[0])
        step = rewritten(scope, goal, projection)
        return kernel.transport(kernel.symmetric(step), prover.prove(scope, step.sides[1]))
    if goal.op == "posdef":
        return definite(prover, scope, goal.args[0])
    if goal.op == "eq" and goal.args[0].shape:
        return with_relations(
            prover, _with_numbers(scope, parts_of([goal], "trace")), [goal], lambda known: known.equal(*goal.args)
        )
    normal, step = normalised(prover, scope, goal)
    if step.sides[1] is not goal:
        try:
            return kernel.transport(kernel.symmetric(step), prover.prove(normal, step.sides[1]))
        except Refused:  # the inverse of an update of rank 1 is known only through the forms that divide it
            divisors = parts_of([t.args[0] for t in parts_of([goal], "pow")], "trace")
            if goal.op != "eq" or not divisors or "inverse" not in heads(goal):
                raise
            normal, step = normalised(prover, _with_numbers(scope, divisors), goal)
            left, right = step.sides[1].args
            return kernel.transport(kernel.symmetric(step), normal.algebra(left, right))
    scope = normal
    if goal.op in ("lt", "le"):
        with suppress(Refused):
            scope = with_squares(prover, scope, goal.args[1] - goal.args[0])
            return scope.logic(goal)
        return by_standard_bounds(prover, scope, goal)
    if scope.holds(goal):
        return scope.logic(goal)
    raise Stuck(goal)


def _with_numbers(scope: Scope, traces: list[Term]) -> Scope:
    """The scope, knowing that each 1 × 1 matrix is its trace, which commutes with the others."""
    matrices = [t.args[0] for t in traces if t.args[0].shape[0] is term(1)]
    return scope.knowing(*(cite(scope, rules.trace_one_by_one, u=matrix) for matrix in matrices))
