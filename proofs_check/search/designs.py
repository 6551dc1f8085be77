"""Proposals for matrices. A random matrix meets no equation, so these have a structure, or solve a linear system."""

from collections.abc import Callable
from functools import cache, cached_property
from itertools import product
from random import Random
from typing import Literal, TypeAlias

from flint import fmpq, fmpq_mat

from proofs_check.evaluation import matrices
from proofs_check.evaluation.scalars import EXACT, Number, exact
from proofs_check.evaluation.sets import FiniteSet

Style: TypeAlias = Literal[
    "any", "sparse", "zero", "commuting", "projection", "oblique", "symmetric", "definite", "orthogonal", "layout"
]
SQUARE: tuple[Style, ...] = ("projection", "orthogonal", "symmetric", "definite", "oblique")
STYLES: tuple[Style, ...] = ("any", "sparse", "zero", "commuting", *SQUARE)
_MOST_UNKNOWNS = 16


class Designs:
    """The matrices of one point. Those in the styles `commuting` and `projection` share their eigenvectors."""

    def __init__(self, random: Random, size: int) -> None:
        self.random, self.size = random, size
        self._bases: dict[int, list[fmpq_mat]] = {}

    def matrix(self, style: Style, rows: int, columns: int, base: bool = False) -> fmpq_mat:
        """A `base`, such as X₀, is mostly orthogonal to the other blocks, so that their own overlap shows."""
        random = self.random
        if style == "zero" or not rows * columns:
            return fmpq_mat(rows, columns)
        if style == "commuting" and columns <= rows:
            return self._span(rows, columns, base) * self._invertible(columns)
        if rows != columns or style not in SQUARE:
            entries = (0, 0, 1) if style == "sparse" else (-2, -1, 0, 1, 1, 2, 3) if rows > 1 else (-2, 2, 3)
            return fmpq_mat(rows, columns, random.choices(entries, k=rows * columns))
        a = self._invertible(rows)
        if style in ("projection", "oblique"):
            rank = random.randint(1, max(1, rows - 1)) if random.random() < 0.9 else random.choice((0, rows))
            x = self._span(rows, rank, base) if style == "projection" else a * matrices.window(rank, rows).transpose()
            return x * (x.transpose() * x).inv() * x.transpose() if rank else fmpq_mat(rows, rows)
        if style == "orthogonal":  # Cayley's transform, and a reflection
            skew, one = a - a.transpose(), matrices.identity(rows)
            return (one - skew) * (one + skew).inv() * random.choice((1, -1))
        return a.transpose() * a if style == "definite" else a + a.transpose()

    def _invertible(self, n: int) -> fmpq_mat:
        while not (a := self.matrix("any", n, n)).det():
            pass
        return a

    def _span(self, rows: int, columns: int, base: bool) -> fmpq_mat:
        """Some of the shared vectors. The first are favoured, so that blocks overlap and nest."""
        if rows not in self._bases:
            contrasts = _contrasts(rows)
            self._bases[rows] = self.random.sample(contrasts, rows)
        apart = base and self.random.random() < 0.7
        chosen = sorted(range(rows), key=lambda i: self.random.random() * 2**i, reverse=apart)[:columns]
        return fmpq_mat(columns, rows, [x for i in chosen for x in self._bases[rows][i].entries()]).transpose()

    @cached_property
    def observations(self) -> list[tuple[int, ...]]:
        """The levels of each observation in a factorial layout, whose counts are balanced, proportional or neither."""
        random = self.random
        levels = random.choice([(2, 2, 2), (2, 3), (3, 2)] if self.size > 2 else [(2, 2), (2, 2), (2, 3)])
        balance = random.choices(("balanced", "proportional", "unbalanced"), (4, 4, 1))[0]
        rows = list(product(*map(range, levels)))
        return rows + {"balanced": [], "proportional": [r for r in rows if not r[0]], "unbalanced": rows[:1]}[balance]

    def indicators(self, factors: FiniteSet) -> fmpq_mat:
        """The layout's cell indicators for a term."""
        cells = [tuple(x for i, x in enumerate(row, 1) if i in factors) for row in self.observations]
        return fmpq_mat([[int(cell == other) for other in dict.fromkeys(cells)] for cell in cells])


def linear_solution(gap: Callable[[fmpq_mat], list[Number]], start: fmpq_mat, random: Random) -> fmpq_mat | None:
    """A matrix at which `gap` is 0, if that is an exact affine function. Free entries are those of `start`."""
    rows, columns = matrices.shape(start)
    places = random.sample(range(rows * columns), rows * columns)
    if len(places) > _MOST_UNKNOWNS:
        return None
    units = [fmpq_mat(rows, columns, [int(i == place) for i in range(len(places))]) for place in places]
    here, *moved = (gap(a) for a in (start, *(start + unit for unit in units)))
    if not all(isinstance(x, EXACT) for values in (here, *moved) for x in values):
        return None
    system = fmpq_mat([[*(exact(values[i] - x) for values in moved), exact(-x)] for i, x in enumerate(here)])
    solution = start
    for *coefficients, constant in system.rref()[0].tolist():
        if any(coefficients):
            solution = solution + units[coefficients.index(fmpq(1))] * constant
    return solution if all(isinstance(x, EXACT) and not x for x in gap(solution)) else None


@cache
def _contrasts(n: int) -> list[fmpq_mat]:
    """Orthogonal vectors of small integers: the constant, and Helmert's contrasts."""
    columns = [[1] * n, *([1] * i + [-i] + [0] * (n - i - 1) for i in range(1, n))]
    return [fmpq_mat(n, 1, column) for column in columns]
