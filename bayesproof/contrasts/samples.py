"""From data and weights to a t statistic: among independent groups, or from each subject's own contrast."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bayesproof.errors import BadInput
from bayesproof.files import Factor, Numbers
from bayesproof.files.cells import listed
from bayesproof.files.factors import crossed
from numeric.adjustment import Adjustment, Dependent
from numeric.arrays import Flags, Objects
from numeric.contrast import ContrastTest, Groups

MAX_KEPT_COLUMNS = 200
MAX_CELLS = 20_000_000  # rows times kept columns, or subjects times conditions

Covariates = Mapping[str, Numbers | Factor]


class GroupSummary(NamedTuple):
    """Groups and their weights, for a report."""

    levels: tuple[str, ...]
    weights: tuple[Fraction, ...]
    groups: Groups
    adjusted_means: tuple[Fraction, ...] | None = None


@dataclass(frozen=True)
class Fit:
    """A contrast's t statistic, and what it was made from."""

    test: ContrastTest
    tested: GroupSummary  # the groups whose residuals give the variance
    conditions: GroupSummary | None = None  # if those are groups of subjects' own contrasts, the cells behind them
    remarks: tuple[str, ...] = ()


class Independent:
    """Groups of independent observations with one variance."""

    def __init__(self, levels: tuple[str, ...], groups: Groups, response: str, adjustment: Adjustment | None = None):
        self.levels, self.groups, self.adjustment = levels, groups, adjustment
        if groups.dof == 0:
            raise BadInput("every group has one observation, which leaves nothing to estimate the variance from")
        if not any(groups.squares):
            cause = "is constant" if len(set(groups.means)) == 1 else "is fitted perfectly by the groups' means"
            raise BadInput(f"{response} {cause}: it has no variation within groups to compare the contrast with")
        if adjustment and not adjustment.sse:
            raise BadInput(f"{response} is fitted perfectly by the groups and the kept columns")

    @classmethod
    def of_rows(
        cls, values: tuple[Objects, int], factor: Factor, response: str, kept: Sequence[tuple[str, Objects]]
    ) -> "Independent":
        if not kept:
            return cls(factor.levels, Groups.from_rows(*values, factor.codes), response)
        if len(factor.codes) <= len(factor.levels) + len(kept):
            raise BadInput("the groups and the kept columns leave nothing to estimate the variance from")
        try:
            adjustment = Adjustment(*values, factor.codes, [column for _, column in kept])
        except Dependent as dependent:
            raise BadInput(
                f"the kept column {kept[dependent.position][0]!r} is constant within each group, "
                "or collinear with the groups and the other kept columns; leave it out"
            ) from None
        return cls(factor.levels, adjustment.groups, response, adjustment)

    def fit(self, weights: tuple[Fraction, ...]) -> Fit:
        if self.adjustment:
            return Fit(
                self.adjustment.test(weights), GroupSummary(self.levels, weights, self.groups, self.adjustment.means)
            )
        return Fit(ContrastTest.of(self.groups, weights), GroupSummary(self.levels, weights, self.groups))


class Repeated:
    """Subjects who each give one score: the weighted sum of their own means in the conditions that vary within them.

    The other factors part the subjects into independent groups. So nothing is assumed of the correlations among
    conditions.
    """

    def __init__(
        self, response: Numbers, cells: Factor, factors: Sequence[Factor], subject: Factor, covariates: Covariates
    ) -> None:
        self.cells, self.subject, self.response = cells, subject, response.name
        self.first_rows = np.unique(subject.codes, return_index=True)[1]
        rows = len(subject.codes)
        between = [factor for factor in factors if self._is_constant(factor.codes)]
        self.between = cross(between, rows)
        self.within = cross([factor for factor in factors if factor not in between], rows)
        self.covariates = columns_of(covariates)
        for name, column in self.covariates:
            if not self._is_constant(column):
                raise BadInput(f"the kept column {name!r} varies within a subject; such a model needs select")

        shape = len(subject.levels), len(self.within.levels)
        if math.prod(shape) > MAX_CELLS:
            raise BadInput(f"{shape[0]:,} subjects in {shape[1]:,} conditions are over the limit of {MAX_CELLS:,}")
        integers, denominator = response.exact
        self.counts, totals = np.zeros(shape, int), np.zeros(shape, object)
        np.add.at(self.counts, (subject.codes, self.within.codes), 1)
        np.add.at(totals, (subject.codes, self.within.codes), integers)
        common = math.lcm(*np.unique(self.counts[self.counts > 0]).tolist())
        self.means, self.denominator = totals * (common // self.counts.clip(1).astype(object)), denominator * common

    def fit(self, weights: tuple[Fraction, ...]) -> Fit:
        place = np.unique(self.cells.codes, return_index=True)[1]  # a row of each cell
        places = self.between.codes[place], self.within.codes[place]
        across, own = self._factorised(weights, places)
        needed = np.flatnonzero(own)
        complete = self.counts[:, needed].min(axis=1) > 0
        group_of = self.between.codes[self.first_rows]
        present = np.bincount(group_of[complete], minlength=len(across)) > 0
        if any(across[~present]) or complete.sum() <= present.sum():
            raise BadInput(
                f"too few levels of {self.subject.name!r} have a value in each of the conditions "
                f"{listed(self.within.levels[code] for code in needed)}"
            )

        unit = math.lcm(*(weight.denominator for weight in own))
        scores = self.means[complete][:, needed].dot(np.array([int(w * unit) for w in own[needed]], object))
        groups = Factor(self.between.name, group_of, self.between.levels)[complete]
        kept = [(name, column[self.first_rows][complete]) for name, column in self.covariates]
        what = f"each subject's own contrast of {self.response}"
        fit = Independent.of_rows((scores, self.denominator * unit), groups, what, kept).fit(tuple(across[present]))
        if len(self.within.levels) == 1:
            return replace(fit, remarks=self._remarks(complete, needed))

        shown = [cell for cell, weight in enumerate(weights) if weight]
        columns = [self.means[complete & (group_of == places[0][cell]), places[1][cell]] for cell in shown]
        codes = np.repeat(np.arange(len(shown)), list(map(len, columns)))
        conditions = GroupSummary(
            tuple(self.cells.levels[cell] for cell in shown),
            tuple(weights[cell] for cell in shown),
            Groups.from_rows(np.concatenate(columns), self.denominator, codes),
        )
        return replace(fit, conditions=conditions, remarks=self._remarks(complete, needed))

    def _factorised(
        self, weights: Sequence[Fraction], places: tuple[NDArray[np.intp], NDArray[np.intp]]
    ) -> tuple[Objects, Objects]:
        """Each cell's weight as a product: of its group's weight, and of its condition's in a subject's score."""
        table = np.full((len(self.between.levels), len(self.within.levels)), Fraction())
        table[places] = weights
        own = table[np.flatnonzero(table.any(axis=1))[0]] if table.shape[1] > 1 else np.array([Fraction(1)])
        pivot = np.flatnonzero(own)[0]
        across = table[:, pivot] / own[pivot]
        if (np.outer(across, own) != table).any():
            raise BadInput(
                f"the weights must compare the levels of {self.within.name!r} in the same way in each weighted "
                f"level of {self.between.name!r}, since each subject gives one score"
            )
        return across, own

    def _remarks(self, complete: Flags, needed: NDArray[np.intp]) -> tuple[str, ...]:
        name, counts = self.subject.name, self.counts[complete][:, needed]
        score = "own contrast" if len(self.within.levels) > 1 else "mean"
        remarks = [f"Each of the {complete.sum():,} levels of {name!r} gives one value: its {score}."]
        if counts.max() > 1 and len(self.within.levels) > 1:
            remarks[0] += " Its rows in one condition are averaged first."
        if left_out := [self.subject.levels[code] for code in np.flatnonzero(~complete)]:
            remarks.append(f"Left out for lack of a weighted condition: {len(left_out):,} ({listed(left_out, 5)}).")
        return tuple(remarks)

    def _is_constant(self, column: NDArray[np.intp] | Objects) -> bool:
        """Whether the values are constant within each subject."""
        return bool((column == column[self.first_rows][self.subject.codes]).all())


def cross(factors: Sequence[Factor], rows: int) -> Factor:
    """The cells of the factors; or one group of all rows, if there are none."""
    return crossed(factors) if factors else Factor("", np.zeros(rows, np.intp), ("all",))


def columns_of(covariates: Covariates) -> list[tuple[str, Objects]]:
    """A covariate as exact integers, and a factor as the indicators of all its levels but the first."""
    count = sum(len(read.levels) - 1 if isinstance(read, Factor) else 1 for read in covariates.values())
    rows = max(
        (len(read.codes if isinstance(read, Factor) else read.values) for read in covariates.values()), default=0
    )
    if count > MAX_KEPT_COLUMNS or count * rows > MAX_CELLS:
        raise BadInput(
            f"the kept terms have {count:,} columns; the limits are {MAX_KEPT_COLUMNS}, and {MAX_CELLS:,} cells. "
            "If one of them names subjects, make it the random factor"
        )
    columns: list[tuple[str, Objects]] = []
    for name, read in covariates.items():
        if isinstance(read, Factor):
            columns += [(name, (read.codes == code).astype(int).astype(object)) for code in range(1, len(read.levels))]
        else:
            columns.append((name, read.exact[0]))
    return columns
