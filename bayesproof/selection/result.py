"""What `select` returns."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from bayesproof.display import Displayed, Table
from bayesproof.selection import figures, remarks
from bayesproof.selection.problem import Problem
from bayesproof.selection.records import Inclusion, Model
from numeric.models.compare import Estimates
from numeric.models.laws import Floats
from numeric.models.space import Probabilities, matched_log_bfs, probabilities

if TYPE_CHECKING:
    from bayesproof.plotting import Plot
    from numeric.certified import Certified

SHOWN = 20  # models in the text, beside the null


@dataclass(frozen=True, eq=False, repr=False)
class Selection(Displayed):
    """The models of a formula, most probable first. `result["a + b"]` is one of them, and `result["1"]` the null.

    Any name that the result prints for a model will do too.
    """

    formula: str
    problem: Problem
    estimates: Estimates
    certified: "list[Certified | None] | None"
    beta: tuple[float, float] | None
    log_odds: Floats
    in_full: bool = False  # whether more than about four digits were asked for

    @cached_property
    def models(self) -> list[Model]:
        return self.top(len(self.log_odds))

    @property
    def best(self) -> Model:
        return self.top(1)[0]

    def top(self, count: int) -> list[Model]:
        """The most probable models."""
        return self._models(self.order[:count])

    def __getitem__(self, formula: str) -> Model:
        return self._models([self._row(formula)])[0]

    def _row(self, formula: str) -> int:
        terms = self.problem.prior.terms
        wanted = terms.model(formula)
        rows = np.flatnonzero((self.problem.models == [term in wanted for term in terms.compared]).all(axis=1))
        if not rows.size:
            raise ValueError(f"the model {formula!r} is not among those that were compared")
        return int(rows[0])

    @cached_property
    @np.errstate(under="ignore")
    def inclusion(self) -> dict[str, Inclusion]:
        """For each term that is in some model."""
        _, _, *columns = self._probabilities
        matched = matched_log_bfs(
            self.problem.models, self.estimates.log_bf, self.log_odds, self.problem.prior.terms.margins
        )
        rows = zip(self._names, np.array([*columns, matched]).T.tolist(), strict=True)
        return {
            name: Inclusion(prior, posterior, log_bf, None if math.isnan(matched) else matched)
            for name, (prior, posterior, log_bf, matched) in rows
            if not math.isnan(log_bf)
        }

    @cached_property
    def order(self) -> Any:
        """The rows of `problem.models`, most probable first."""
        return np.argsort(-(self.estimates.log_bf + self.log_odds), kind="stable")

    @property
    def within_tolerance(self) -> bool:
        """Whether every error is as small as was aimed at."""
        return bool((self.estimates.error <= self.estimates.target).all() and self.estimates.sure.all())

    @property
    def any_certified(self) -> bool:
        """Whether `digits` was met for some model beside the null."""
        return any(value is not None and value.certified for value in (self.certified or ())[1:])

    @property
    def notes(self) -> list[str]:
        """Remarks on the data and on the errors. They are printed above the tables."""
        notes = [
            *remarks.about_data(self.problem.data, self.problem.prior.terms),
            *remarks.about_errors(self.estimates),
        ]
        if self.certified is not None and (missing := sum(value is None for value in self.certified[1:])):
            notes.append(
                f"Not certified: {missing} of the models. Digits need one block or orthogonal blocks, in the null too, "
                "and a residual."
            )
        return notes

    def to_frame(self) -> pd.DataFrame:
        """A row for each model."""
        frame = pd.DataFrame(self.models, index=pd.Index([model.name for model in self.models], name="model"))
        return frame.drop(columns="value") if self.certified is None else frame

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        terms = self.problem.prior.terms
        return {
            "formula": self.formula,
            "prior": self.problem.prior.to_dict(),
            "odds": self._odds,
            "random": [term.name for term in terms.random],
            "kept": [term.name for term in terms.kept],
            "models": self._described(),
            "inclusion": {name: row._asdict() for name, row in self.inclusion.items()},
            "data": self.problem.data.to_dict(),
            "notes": self.notes,
        }

    def plot(self) -> "Plot":
        """The probabilities of the best models, and each term's inclusion probability."""
        from bayesproof.selection.plots import BARS, probabilities_plot

        return probabilities_plot(self.top(BARS), len(self.order), self.inclusion, self.problem.prior.name)

    def plot_scale(self) -> "Plot":
        """The Bayes factors of the best models against the prior's scale."""
        from bayesproof.selection.plots import CURVES, scale_plot

        rows = self.order[self.order != 0][:CURVES]
        return scale_plot(replace(self.problem, models=self.problem.models[np.append(0, rows)]), self._models(rows))

    def blocks(self) -> Iterator[str | Table]:
        terms = self.problem.prior.terms
        yield from self.notes
        yield self._models_table()
        yield self._inclusion_table()
        methods = Counter(self.estimates.methods[1:])
        lines = [f"Prior: {self.problem.prior}", f"Odds on models: {self._odds}"]
        for label, group in (("Random, in every model", terms.random), ("Kept in every model", terms.kept)):
            lines += [f"{label}: {', '.join(term.name for term in group)}"] * bool(group)
        lines += [f"Method: {method} ({n:,} model{'s' * (n > 1)})" for method, n in methods.most_common()]
        yield "\n".join(
            [*lines, "BF10 is against the null. log BF is its natural logarithm, and the error is of that."]
        )
        yield self.problem.data.table()

    def _models_table(self) -> Table:
        count, best = len(self.order), self.best
        rows = self.order[(np.arange(count) < SHOWN) | (self.order == 0)]
        title = f"Models of {self.formula}" + (f": the best {SHOWN} of {count:,}" if count > len(rows) else "")
        header = ["model", "BF10", "BF vs best", "log BF", "error", "prior", "posterior"]
        header += ["certified"] * (self.certified is not None)
        cells = []
        for model, sure in zip(self._models(rows), self.estimates.sure[rows], strict=True):
            value, error = figures.log_bf_and_error(model, self.in_full)
            factors = map(figures.bayes_factor, (model.log_bf, model.log_bf - best.log_bf))
            shares = map(figures.probability, (model.prior, model.posterior))
            certified = "yes" if model.value is not None and model.value.certified else "no"
            cells.append((model.name, *factors, value, error + "?" * (not sure), *shares, certified)[: len(header)])
        return Table(title, header, cells)

    def _inclusion_table(self) -> Table:
        rows = [
            (name, *map(figures.probability, row[:2]), *map(figures.bayes_factor, (row.log_bf, row.matched_log_bf)))
            for name, row in self.inclusion.items()
        ]
        return Table("Inclusion", ("term", "prior", "posterior", "BF, all models", "BF, matched models"), rows)

    @cached_property
    @np.errstate(under="ignore")
    def _probabilities(self) -> Probabilities:
        return probabilities(self.problem.models, self.estimates.log_bf, self.log_odds)

    @cached_property
    def _names(self) -> list[str]:
        return [term.name for term in self.problem.prior.terms.compared]

    @property
    def _odds(self) -> str:
        return "uniform" if self.beta is None else "beta-binomial({:g}, {:g})".format(*self.beta)

    def _models(self, rows: Any) -> list[Model]:
        estimates, (prior, posterior, *_) = self.estimates, self._probabilities
        terms = [tuple(compress(self._names, flags)) for flags in self.problem.models[rows].tolist()]
        columns = (column[rows].tolist() for column in (estimates.log_bf, estimates.error, prior, posterior))
        models = list(map(Model, terms, *columns, map(str, estimates.methods[rows])))
        if self.certified is None:
            return models
        return [model._replace(value=self.certified[row]) for model, row in zip(models, rows, strict=True)]

    def _described(self) -> list[dict[str, Any]]:
        every, best = [], self.best
        for model, sure in zip(self.models, self.estimates.sure[self.order].tolist(), strict=True):
            described = model._asdict() | {"terms": list(model.terms)}
            del described["value"]
            described |= {"log_bf_against_best": model.log_bf - best.log_bf, "error_may_not_cover": not sure}
            if model.value is not None:
                described["value"], described["radius"] = model.value.decimal_strings()
            if self.certified is not None:
                described["certified"] = model.value is not None and model.value.certified
            every.append(described)
        return every
