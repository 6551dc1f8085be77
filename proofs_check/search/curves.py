"""Proposals for a family whose index is real: functions to integrate, to differentiate, or to take a limit of."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from flint import fmpq

from proofs_check.evaluation import functions, matrices, scalars
from proofs_check.evaluation.matrices import EntryFormula
from proofs_check.evaluation.scalars import NUMBERS, Number, Unknown, exp, power
from proofs_check.evaluation.sets import Point, in_order
from proofs_check.evaluation.truth import FALSE, TRUE, Truth, below, every
from proofs_check.evaluation.universe import Value

INTEGRANDS: dict[str, Callable[[Number], Number]] = {
    "exp(-x^2)": lambda x: exp(-x * x),
    "x^2 exp(-2 x^2)": lambda x: x * x * exp(-2 * x * x),
    "exp(-(x - 1)^2)": lambda x: exp(-power(x - 1, 2)),
    "(x - 2) exp(-x^2)": lambda x: (x - 2) * exp(-x * x),
    "2 exp(-x^2/3)": lambda x: 2 * exp(x * x * fmpq(-1, 3)),
    "1": lambda x: 1,
}
CONVERGENT: dict[str, Callable[[Number], Number]] = {  # smooth, and most have a limit on every approach
    "1/(1 + x^2)": lambda x: power(1 + x * x, -1),
    "(2 + 3 x^2)/(1 + x^2)": lambda x: 3 - power(1 + x * x, -1),
    "x/(2 + x^2) - 1/2": lambda x: x * power(2 + x * x, -1) - fmpq(1, 2),
    "(1 + x^2)/(3 + 2 x^2)": lambda x: (1 + x * x) * power(3 + 2 * x * x, -1),
    "2 + atan(x)": lambda x: 2 + functions.apply("atan", x),
    "x^2/(1 + x^4)": lambda x: x * x * power(1 + power(x, 4), -1),
    "-x^2/(2 + 3 x^4)": lambda x: -x * x * power(2 + 3 * power(x, 4), -1),
    "1/x^2 + x^2": lambda x: power(x, -2) + x * x,
    "x": lambda x: x,
    "1 + x^2": lambda x: 1 + x * x,
}
CONDITIONS: dict[str, Callable[[Number], Truth]] = {
    "true": lambda x: TRUE,
    "x > 0": lambda x: below(0, x, True),
    "x > -10": lambda x: below(-10, x, True),
    "x < 10": lambda x: below(x, 10, True),
    "x <= 1": lambda x: below(x, 1, False),
    "false": lambda x: FALSE,
}
MATRICES: dict[str, Callable[[Number], EntryFormula]] = {
    "A[r][c] = x^(1 + r) + (r - 2 c) x + [r = c]": lambda x: EntryFormula(
        lambda r, c: power(x, 1 + r) + (r - 2 * c) * x + int(r == c)
    ),
    "A[r][c] = 1/(1 + c + x^2) + r c x": lambda x: EntryFormula(lambda r, c: power(1 + c + x * x, -1) + r * c * x),
}
_FUNCTIONS = INTEGRANDS | CONVERGENT
PROFILES = frozenset({*_FUNCTIONS, *CONDITIONS, *MATRICES})


@dataclass(frozen=True)
class Curve:
    """A function of real arguments: the product, or the conjunction, of one profile over all their coordinates."""

    profile: str

    def __call__(self, *arguments: Value) -> Value:
        coordinates = [x for a in arguments for x in _coordinates(a)]
        if self.profile in MATRICES:
            return MATRICES[self.profile](scalars.total(coordinates))
        if self.profile in CONDITIONS:
            return every(partial(CONDITIONS[self.profile], x) for x in coordinates)
        return scalars.product([_FUNCTIONS[self.profile](x) for x in coordinates])


def _coordinates(x: Value) -> list[Number]:
    if type(x) is Point:
        return [y for index in in_order(frozenset(x.coordinates)) for y in _coordinates(x.coordinates[index])]
    if matrices.is_matrix(x):
        return list(x.entries())
    if not isinstance(x, NUMBERS):
        raise Unknown("a function of a real argument is given a set")
    return [x]
