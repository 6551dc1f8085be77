"""The standard inequalities of matrices: that of Cauchy and Schwarz, and the tangent of log det."""

from collections.abc import Iterator
from contextlib import suppress
from functools import reduce
from itertools import permutations

from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.terms import Refused, Term
from derive.kernel.theorem import Theorem
from derive.language import Identity
from derive.proof.scope import Scope
from derive.proposers.definedness import Stuck
from derive.tactics.abstraction import by_abstraction
from derive.tactics.linear_algebra.definite import definite
from derive.tactics.linear_algebra.knowledge import definite_matrices, parts_of
from derive.tactics.linear_algebra.normal_forms import normalised
from derive.tactics.linear_algebra.traces import letters
from derive.tactics.nearby.steps import met
from derive.tactics.prover import Prover


def by_standard_bounds(prover: Prover, scope: Scope, goal: Term) -> Theorem:
    """An inequality in normal form, from a standard one that has no other traces or determinants."""
    parts = parts_of([goal], "trace", "det")
    for rule, values in _instances(scope, goal):
        with suppress(Refused):
            bound = met(prover, scope, rule, **values)
            inner = scope.knowing(*(definite(prover, scope, A) for A in values.values() if A.op == "identity"))
            inner, step = normalised(prover, inner, bound.conclusion)
            if set(parts_of([step.sides[1]], "trace", "det")) <= set(parts):
                inner = inner.knowing(kernel.transport(step, bound))
                return by_abstraction(inner, goal, parts_of([goal, *inner.facts.known], "trace", "det"), prover.prove)
    raise Stuck(goal)


def _instances(scope: Scope, goal: Term) -> Iterator[tuple[rules.Rule, dict[str, Term]]]:
    known = [matrix for matrix in definite_matrices(scope) if matrix.op == "matrix" and matrix.free <= goal.free]
    for n in dict.fromkeys(matrix.shape[0] for matrix in known) if parts_of([goal], "det") else ():
        for A, B in permutations([*(matrix for matrix in known if matrix.shape[0] is n), Identity(n)], 2):
            yield rules.log_det_tangent, {"A": A, "B": B, "n": n}
    traces = parts_of([goal], "trace")
    for word in (letters(t.args[0]) for t in traces) if len(traces) > 2 else ():
        for place in range(1, len(word)) if word[0].T is not word[-1] and word[0] is not word[-1].T else ():
            start, end = reduce(Term.__matmul__, word[:place]), reduce(Term.__matmul__, word[place:])
            n, p = end.shape
            for A in (*(matrix for matrix in known if matrix.shape[0] is n), Identity(n)):
                for Z, W in (start.T, end), (end, start.T):
                    yield rules.cauchy_schwarz_form, {"A": A, "Z": Z, "W": W, "n": n, "p": p}
