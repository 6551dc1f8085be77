"""Estimates of effects, σ² and R², and predictions of new rows."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from bayesproof.display import Displayed, Table
from bayesproof.errors import BadInput
from bayesproof.files.cells import listed
from bayesproof.selection.effect_rows import R_SQUARED, VARIANCE, Effect
from bayesproof.selection.new_rows import read_new_rows
from bayesproof.selection.problem import Problem, variables_of
from bayesproof.selection.raw_data import RawData
from bayesproof.selection.terms import FormulaTerms
from numeric.arrays import Flags, Floats
from numeric.effects.coding import INTERCEPT, Reported
from numeric.effects.posterior import Posterior
from numeric.inputs import Input
from numeric.models.design import CodedDesign, representatives

if TYPE_CHECKING:
    from bayesproof.plotting import Plot

_LEVEL = Input("level", "the intervals' probability", low="0.01", high="0.9999")


@dataclass(frozen=True, eq=False, repr=False)
class Effects(Displayed):
    """The posterior mean, SD and central interval of each effect. `effects["dose", "2"]` and `effects["wt"]` are rows.

    A factor's effects sum to zero, and covariates are centred, so the intercept is the mean at the covariates' means.
    """

    data: RawData
    terms: FormulaTerms
    posterior: Posterior
    source: str  # the model, or the models that are averaged
    level: float

    @classmethod
    @np.errstate(under="ignore")
    def of(cls, problem: Problem, models: Flags, weights: Floats, source: str, level: Any) -> "Effects":
        """Estimates over these models, each a row of flags for the compared terms. A term is listed if one holds it."""
        data, prior, level = problem.data, problem.prior, float(_LEVEL.read_exactly(level))
        if not isinstance(data, RawData):
            raise BadInput("an ANOVA table holds no means, so estimates need the raw data")
        blocks, kept, flags = replace(problem, models=models).arranged
        design = variables_of(data, blocks, kept).data
        assert isinstance(design, CodedDesign)
        shared = (lambda rank, dof: prior.one_g(dof).prior(rank)) if prior.has_one_g else None
        return cls(data, prior.terms, Posterior(design, blocks, kept, flags, weights, prior.law, shared), source, level)

    @cached_property
    @np.errstate(under="ignore")
    def rows(self) -> list[Effect]:
        """The intercept, the terms in the formula's order, σ² and R²."""
        effects, coefficients, variance, r_squared = self.posterior.estimates(self.level)
        values = np.transpose(coefficients)
        values[0] += self._origin * np.array([1, 0, 1, 1])
        places = {term.name: place for place, term in enumerate(self.terms.kept + self.terms.compared)}
        examples = representatives(self.posterior.design.cell)
        labelled = sorted(
            (places.get(effect.block.name, -1), *self._label(effect, examples[effect.cell]), effect.block.name, row)
            for effect, row in zip(effects, values.tolist(), strict=True)
        )
        rows = [Effect(name, label or None, *row) for _, _, label, name, row in labelled]
        return rows + [
            Effect(name, None, *np.ravel(row).tolist()) for name, row in ((VARIANCE, variance), (R_SQUARED, r_squared))
        ]

    def __getitem__(self, key: str | tuple[str, Any]) -> Effect:
        term, level = (key, None) if isinstance(key, str) else (key[0], str(key[1]))
        own = [row for row in self.rows if row.term == term]
        if not own:
            raise BadInput(f"there is no effect {term!r}; there are {listed(dict.fromkeys(r.term for r in self.rows))}")
        for row in own:
            if row.level == level:
                return row
        raise BadInput(f"{term} has {listed(row.level or 'no level' for row in own)}, and not {level!r}")

    @np.errstate(under="ignore")
    def predict(self, frame: pd.DataFrame) -> pd.DataFrame:
        """For each new row: the `mean` response with its `sd`, `lower` and `upper`, and an interval for an observation.

        The last is `new_lower` to `new_upper`. If a random factor's column is left out, the mean is that over its
        levels, and the observation comes from a new level.
        """
        levels, covariates = read_new_rows(frame, self.data, self.terms, self.posterior)
        mean, new = self.posterior.predictions(levels, covariates, len(frame), self.level)
        columns = {**mean._asdict(), "new_lower": new.lower, "new_upper": new.upper}
        return pd.DataFrame({name: v + self._origin * (name != "sd") for name, v in columns.items()}, frame.index)

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.rows)

    def to_dict(self) -> dict[str, Any]:
        """What `--effects` adds to the JSON."""
        return {"effects": [row._asdict() for row in self.rows], "effects_of": self.source, "interval": self.level}

    def plot(self) -> "Plot":
        """Each effect's mean and interval."""
        from bayesproof.selection.effects_plot import effects_plot

        return effects_plot(self.rows, self.data.response, f"Means and {100 * self.level:g}% intervals, {self.source}")

    def blocks(self) -> Iterator[str | Table]:
        rows = [(row.term, row.level or "", *_figures(row[2:], row.sd)) for row in self.rows]
        yield Table(f"Effects, {self.source}", ("term", "level", "mean", "SD", *self.ends), rows, text_columns=2)

    def predictions(self, frame: pd.DataFrame) -> "Predictions":
        """`predict`, as the command shows it."""
        return Predictions(self, self.predict(frame))

    @property
    def ends(self) -> tuple[str, str]:
        return f"{50 * (1 - self.level):.6g}%", f"{50 * (1 + self.level):.6g}%"

    @property
    def _origin(self) -> float:
        column = self.data.columns.numbers[self.data.response]
        return float((column.values - column.centred).mean())

    def _label(self, effect: Reported, row: int) -> tuple[list[int], str]:
        """The effect's place within its term, and its levels, with its covariates if the term has a group."""
        if effect.block is INTERCEPT:
            return [], ""
        term = next(term for term in self.terms.every if term.name == effect.block.name)
        factors = [self.data.columns.factors[name] for name in term.columns if name in effect.block.factors]
        grouped = [
            name for variable in term.variables if len(variable) > 1 for name in variable if name in effect.product
        ]
        place = [*(int(factor.codes[row]) for factor in factors), *map(term.columns.index, grouped)]
        return place, ", ".join([*(factor.levels[factor.codes[row]] for factor in factors), *grouped])


@dataclass(frozen=True, eq=False, repr=False)
class Predictions(Displayed):
    effects: Effects
    frame: pd.DataFrame

    def to_dict(self) -> dict[str, Any]:
        rows = self.frame.to_dict("records")
        return {"predictions": rows, "effects_of": self.effects.source, "interval": self.effects.level}

    def blocks(self) -> Iterator[str | Table]:
        effects, rows = self.effects, zip(self.frame.index, self.frame.to_numpy().tolist(), strict=True)
        yield Table(
            f"Predictions of the mean {effects.data.response} and of a new observation, {effects.source}",
            ("row", "mean", "SD", *effects.ends, *(f"new {end}" for end in effects.ends)),
            [(str(label), *_figures(row, row[1])) for label, row in rows],
        )


def _figures(values: Any, sd: float) -> list[str]:
    """The values as text, rounded to the third digit of the SD."""
    if not sd:
        return [f"{value:g}" for value in values]
    decimals = 2 - math.floor(math.log10(sd))
    if -6 <= decimals <= 9:
        return [f"{value:z.{max(decimals, 0)}f}" for value in values]
    return [f"{value:.{min(max(decimals + math.floor(math.log10(abs(value) or sd)), 0), 15)}e}" for value in values]
