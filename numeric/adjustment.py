"""Groups' means adjusted for covariates that have one slope in all groups, exactly."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat, fmpz_mat
from numpy.typing import NDArray

from bayesproof.errors import BadInput
from numeric.arrays import Objects
from numeric.contrast import ContrastTest, Groups


class Dependent(BadInput):
    """The covariate at this position is a linear function of the groups and of the covariates before it."""

    def __init__(self, position: int) -> None:
        super().__init__(f"covariate {position + 1} is collinear with the groups and the covariates before it")
        self.position = position


class Adjustment:
    """The least-squares fit of y = μⱼ + (x − x̄)'β. Row i has the response `integers[i] / denominator`.

    The covariates may be in any units, since the adjusted means do not depend on them.
    """

    def __init__(self, integers: Objects, denominator: int, codes: NDArray[np.intp], covariates: Sequence[Objects]):
        self.groups = Groups.from_rows(integers, denominator, codes)
        sizes, p = self.groups.sizes, len(covariates)
        rows = np.column_stack([*covariates, integers])[np.argsort(codes, kind="stable")]
        totals = np.add.reduceat(rows, np.cumsum((0, *sizes[:-1])))
        means = fmpq_mat([[fmpq(total, size) for total in row] for row, size in zip(totals, sizes, strict=True)])
        data = fmpz_mat(rows.tolist())
        within = (fmpq_mat(data.transpose() * data) - fmpq_mat(totals.T.tolist()) * means).tolist()

        self._gram = fmpq_mat([row[:p] for row in within[:p]])
        reduced, rank = self._gram.rref()
        if rank < p:
            raise Dependent(next(position for position in range(p) if reduced[position, position] == 0))
        products = fmpq_mat([row[p:] for row in within[:p]])
        slopes = self._gram.solve(products)
        grand = [fmpq(total, len(codes)) for total in totals.sum(axis=0)[:p]]
        self._offsets = fmpq_mat([[x - mean for x, mean in zip(row, grand, strict=False)] for row in means.tolist()])
        shifts = (_fraction(shift) / denominator for shift in (self._offsets * slopes).entries())
        self.means = tuple(mean - shift for mean, shift in zip(self.groups.means, shifts, strict=True))
        self.sse = _fraction(within[p][p] - (products.transpose() * slopes)[0, 0]) / denominator**2
        self.dof = self.groups.dof - p

    def test(self, weights: tuple[Fraction, ...]) -> ContrastTest:
        """A contrast of the adjusted means. The slopes' uncertainty adds to its variance."""
        gap = fmpq_mat([[fmpq(weight.numerator, weight.denominator) for weight in weights]]) * self._offsets
        added = _fraction((gap * self._gram.solve(gap.transpose()))[0, 0])
        factor = ContrastTest.of(self.groups, weights).variance_factor + added
        estimate = sum((weight * mean for weight, mean in zip(weights, self.means, strict=True)), Fraction())
        return ContrastTest(estimate, factor, self.sse / self.dof, self.dof, weights, None)


def _fraction(number: Any) -> Fraction:
    return Fraction(int(number.p), int(number.q))
