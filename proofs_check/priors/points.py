"""Values of a model's constants at which to confirm what is not proved."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import islice, product
from typing import TypeAlias

from bayesproof.errors import BadInput
from derive.language import And, Eq, Not, Term, half, substitute, term
from derive.parsing import parse_expression
from derive.priors.closed_forms import scope_of
from derive.proof.simplify import plain_form
from numeric.precision import working_precision
from proofs_check.evaluation.interpreter import Budget, Cell, Evaluation
from proofs_check.evaluation.scalars import Number, Undefined, Unknown
from proofs_check.search import search

Point: TypeAlias = dict[Term, Term]
BITS = 160
_STEPS = 4_000_000
_VALUES = [term(Fraction(value)) for value in ("2/3", "7/3", "30", "1/1000", "1000", "-7/3", "-1/1000", "-1000")]
_SHARES = (0, Fraction(1, 1000), Fraction(1, 2))  # of the way from a bound
_STEPS_ASIDE = (1, -1, Fraction(1, 1000), Fraction(-1, 1000))


def value_of(
    t: Term, given: Mapping[Term, Number] | None = None, digits: int = 15, steps: int = _STEPS, rigorous: bool = True
) -> Number:
    """A term's value at the current precision, with each integral enclosed, or else estimated."""
    return Evaluation(lambda cell: (given or {})[cell.variable], Budget(steps), digits, rigorous).scope.number(t, ())


def meets(point: Point, hypotheses: Sequence[Term]) -> bool:
    with suppress(Unknown, Undefined), working_precision(BITS):
        truth = Evaluation(dict[Cell, Number]().__getitem__, Budget(_STEPS)).scope.truth(
            substitute(And(*hypotheses), point)
        )
        return truth.holds and truth.certain
    return False


def admissible_point(hypotheses: Sequence[Term], variables: frozenset[Term]) -> Point:
    """Simple values that meet the hypotheses."""
    names = sorted(variables, key=str)
    for values in islice(product((term(1), half), repeat=len(names)), 64):
        if meets(point := dict(zip(names, values, strict=True)), hypotheses):
            return point
    witness = search(Not(And(*hypotheses)), hypotheses).witness
    if witness is None:
        raise BadInput(f"no values were found that meet all of: {', '.join(map(str, hypotheses))}")
    return {v: parse_expression(witness.values.get(v.data.name, "1")) for v in names}


def points(hypotheses: Sequence[Term], variables: frozenset[Term], varied: frozenset[Term]) -> Iterator[Point]:
    """A simple point; then each of `varied` in turn, at small, large and negative values and near its own bounds."""
    yield (first := admissible_point(hypotheses, variables))
    for variable in sorted(varied, key=str):
        here = first[variable]
        bounds = [
            substitute(h.args[h.args[0] is variable], first)
            for h in hypotheses
            if h.op in ("lt", "le") and variable in h.args
        ]
        near = [bound + (here - bound) * share for bound in bounds for share in _SHARES]
        values = (
            plain_form(scope_of(()), value) for value in (*_VALUES, *near, *(here + step for step in _STEPS_ASIDE))
        )
        yield from (
            point
            for value in dict.fromkeys(values)
            if value is not here and meets(point := first | {variable: value}, hypotheses)
        )


def place(point: Point) -> str:
    return ", ".join(str(Eq(variable, value)) for variable, value in point.items())
