"""Whether a quadratic polynomial in several variables is nowhere negative, decided exactly."""

from itertools import product

from flint import fmpq, fmpq_mat

from proofs_check.evaluation import graphs, matrices
from proofs_check.evaluation.graphs import Node
from proofs_check.evaluation.scalars import EXACT, Number, constant, exact


def is_nonnegative(f: Number, variables: list[Node]) -> bool | None:
    """`None` unless `f` has exact coefficients and degree at most 2, in these variables alone, each on the line."""
    if type(f) is not Node or f.mask & ~sum(x.mask for x in variables) or any(x.domain != "line" for x in variables):
        return None
    steps, degrees = graphs.schedule(f, f.mask), dict.fromkeys(variables, 1)
    for node in (step for step in steps if step.op != "variable"):
        if node.op not in ("add", "mul", "pow") or not all(isinstance(a, (Node, *EXACT)) for a in node.args):
            return None
        left, right = (degrees[a] if type(a) is Node else 0 for a in node.args)
        degrees[node] = max(left, right) if node.op == "add" else left + right if node.op == "mul" else 2 * left
        if degrees[node] > 2 or (node.op == "pow" and node.right != 2):
            return None

    def at(*places: int) -> fmpq:
        """f at the sum of these unit vectors, where the place 0 stands for the origin."""
        return exact(graphs.run(steps, {x: places.count(i) for i, x in enumerate(variables, 1)}))

    def second(i: int, j: int) -> fmpq:
        return (at(i, j) - at(i) - at(j) + at()) / 2

    def entry(i: int, j: int) -> fmpq:
        """An entry of the matrix M with f(x) = (1, x)′ M (1, x)."""
        k = i + j
        return second(i, j) if i and j else (at(k) - at() - second(k, k)) / 2 if k else at()

    size = len(variables) + 1
    form = fmpq_mat(size, size, [entry(i, j) for i, j in product(range(size), repeat=2)])
    return all(constant(c) >= 0 for c in matrices.positive_if_definite(form))
