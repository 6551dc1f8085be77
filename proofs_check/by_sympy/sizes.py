"""Small values for what SymPy cannot leave symbolic: sizes, indices, sets, and matrices with a structure."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from random import Random
from typing import Any, NamedTuple

import sympy
from flint import fmpq, fmpq_mat

from derive.kernel.terms import Term, subterms
from derive.lemma import Lemma
from numeric.precision import working_precision
from proofs_check.evaluation.budget import Budget
from proofs_check.evaluation.cells import Cell
from proofs_check.evaluation.scalars import Exhausted, Unknown
from proofs_check.evaluation.universe import Supplied
from proofs_check.search import value_text
from proofs_check.search.assignment import Assignment
from proofs_check.search.kinds import infer
from proofs_check.search.numbers import PointPlan
from proofs_check.search.satisfying import satisfy

_DRAWS, _STEPS = 8, 100_000


class Instance(NamedTuple):
    values: Mapping[str, Any]  # as `to_sympy` takes them
    words: str


def small_instances(lemma: Lemma, seed: int) -> list[Instance]:
    """One of size 2; and one of size 3, unless that would enlarge a matrix or a multiple integral."""
    instances: dict[str, Instance] = {}
    for size in (2,) if _grows_fast(lemma.statement) else (2, 3):
        if drawn := list(_draws(lemma, size, seed)):
            instance = _instance(max(drawn, key=_richness))
            instances[instance.words] = instance
    return list(instances.values())


def _grows_fast(t: Term) -> bool:
    parts = subterms(t)
    return any(p.sort == "matrix" or p.op == "space" or (p.op == "call" and _grows_fast(p.data.body)) for p in parts)


def _draws(lemma: Lemma, size: int, seed: int) -> Iterator[dict[Cell, Supplied]]:
    """The discrete cells of points that the search proposes. SymPy checks the hypotheses for itself."""
    kinds = infer([lemma.statement, *lemma.hypotheses])
    for number in range(_DRAWS):
        assignment = Assignment(kinds, PointPlan(size), Random(f"{seed} {number}"))
        with working_precision(128), suppress(Unknown, Exhausted):
            if satisfy(assignment, [(hypothesis, True) for hypothesis in lemma.hypotheses], Budget(_STEPS)):
                for variable in sorted(lemma.statement.free, key=str):
                    if not variable.arity:
                        assignment(Cell(variable))
                discrete = {cell.variable for cell in assignment.values if _is_discrete(assignment, cell)}
                yield {cell: value for cell, value in assignment.values.items() if cell.variable in discrete}


def _is_discrete(assignment: Assignment, cell: Cell) -> bool:
    kind = assignment.kinds[cell.variable].applied(cell.variable.arity)[1]
    counts = bool(kind.roles - {"real", "integrated"} or assignment.limits[cell].whole)
    return type(assignment.values[cell]) in (frozenset, fmpq_mat) or (type(assignment.values[cell]) is int and counts)


def _richness(cells: Mapping[Cell, Supplied]) -> tuple[int, int, int]:
    """Large sets hide the least, and so do numbers other than 0 and 1. Beyond that, smaller is quicker."""
    sets = sum(len(value) for value in cells.values() if type(value) is frozenset)
    numbers = [abs(value) for value in cells.values() if type(value) is int]
    return sets, -sum(number < 2 for number in numbers), -sum(numbers)


def _instance(cells: Mapping[Cell, Supplied]) -> Instance:
    values: dict[Any, Any] = {}
    for cell, value in cells.items():
        *path, last = [cell.variable.data.name, *cell.indices]
        family = values
        for key in path:
            family = family.setdefault(key, {})
        family[last] = _plain(value)
    return Instance(
        values, ", ".join(sorted(f"{value_text.name(c)} = {value_text.write(v)}" for c, v in cells.items()))
    )


def _plain(value: Supplied) -> Any:
    if type(value) is fmpq_mat:
        return sympy.ImmutableMatrix(value.nrows(), value.ncols(), list(map(_plain, value.entries())))
    return Fraction(int(value.p), int(value.q)) if type(value) is fmpq else value
