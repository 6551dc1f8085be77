"""What `select` returns."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from bayesproof.display import Displayed, Table
from bayesproof.selection.anova_table import AnovaTable
from bayesproof.selection.problem import Problem
from numeric.models.compare import Estimates
from numeric.models.integrator import Method
from numeric.models.laws import Floats
from numeric.models.space import Probabilities, probabilities

if TYPE_CHECKING:
    from bayesproof.plotting import Plot
    from numeric.certified import Certified

SHOWN = 20  # models in the text, beside the null


class Model(NamedTuple):
    terms: tuple[str, ...]  # without those that are in every model
    log_bf: float  # against the null, as a natural logarithm
    error: float
    prior: float
    posterior: float
    method: str
    value: "Certified | None" = None  # the log Bayes factor to the digits asked for, if its blocks are orthogonal

    @property
    def name(self) -> str:
        return " + ".join(f"({term})" if "+" in term else term for term in self.terms) or "(null)"


class Inclusion(NamedTuple):
    prior: float
    probability: float
    log_bf: float  # the log of the posterior odds of inclusion over the prior odds


@dataclass(frozen=True, eq=False, repr=False)
class Selection(Displayed):
    """The models of a formula, most probable first. `result["a + b"]` is one of them, and `result["1"]` the null."""

    formula: str
    problem: Problem
    estimates: Estimates
    certified: "list[Certified | None] | None"
    beta: tuple[float, float] | None
    log_odds: Floats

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
        terms = self.problem.prior.terms
        wanted = False if formula.strip() == "1" else terms.models([formula])[1]
        rows = np.flatnonzero((self.problem.models == wanted).all(axis=1))
        if not rows.size:
            raise ValueError(f"the model {formula!r} is not among those that were compared")
        return self._models(rows)[0]

    @cached_property
    def inclusion(self) -> dict[str, Inclusion]:
        """For each term that is in some model."""
        _, _, *columns = self._probabilities
        rows = zip(self._names, zip(*(column.tolist() for column in columns), strict=True), strict=True)
        return {name: Inclusion(*row) for name, row in rows if not math.isnan(row[-1])}

    @cached_property
    def order(self) -> Any:
        """The rows of `problem.models`, most probable first."""
        return np.argsort(-(self.estimates.log_bf + self.log_odds), kind="stable")

    @property
    def within_tolerance(self) -> bool:
        """Whether every error is as small as was aimed at."""
        return not self._short.any()

    @property
    def any_certified(self) -> bool:
        """Whether `digits` was met for some model beside the null."""
        return any(value is not None and value.certified for value in (self.certified or ())[1:])

    @property
    def notes(self) -> list[str]:
        notes = []
        if isinstance(self.problem.data, AnovaTable):
            notes.append(
                "The design is assumed to be balanced, which a table cannot prove. If the cells have unequal numbers "
                "of rows, these results do not hold: use the raw data."
            )
        if short := int(self._short.sum()):
            notes.append(
                f"The error of {short} of the models is above the {self.estimates.target[self._short].min():g} aimed "
                "at, because float64 or the limit on Sobol points allows no less. The errors shown still hold."
            )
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
            "models": [self._described(model) for model in self.models],
            "inclusion": {name: row._asdict() for name, row in self.inclusion.items()},
            "data": self.problem.data.to_dict(),
            "notes": self.notes,
        }

    def plot(self) -> "Plot":
        """The probabilities of the best models, and each term's inclusion probability."""
        from bayesproof.selection.plots import probabilities_plot

        return probabilities_plot(self)

    def plot_scale(self) -> "Plot":
        """The Bayes factors of the best models against the prior's scale."""
        from bayesproof.selection.plots import scale_plot

        return scale_plot(self)

    def blocks(self) -> Iterator[str | Table]:
        terms, count = self.problem.prior.terms, len(self.order)
        shown = self._models(self.order[(np.arange(count) < SHOWN) | (self.order == 0)])
        title = f"Models of {self.formula}" + (f": the best {SHOWN} of {count:,}" if count > len(shown) else "")
        header = ("model", "log BF", "error", "prior", "posterior", *["certified"] * (self.certified is not None))
        yield Table(title, header, [self._cells(model)[: len(header)] for model in shown])
        rows = [
            (name, _probability(row.prior), _probability(row.probability), f"{row.log_bf:.3f}")
            for name, row in self.inclusion.items()
        ]
        yield Table("Inclusion", ("term", "prior", "posterior", "log BF"), rows)
        methods = Counter(self.estimates.methods[1:])
        lines = [f"Prior: {self.problem.prior}", f"Odds on models: {self._odds}"]
        for label, group in (("Random, in every model", terms.random), ("Kept in every model", terms.kept)):
            lines += [f"{label}: {', '.join(term.name for term in group)}"] * bool(group)
        lines += [f"Method: {method} ({n:,} model{'s' * (n > 1)})" for method, n in methods.most_common()]
        yield "\n".join([*lines, "Bayes factors are against the null, as natural logarithms."])
        yield self.problem.data.table()
        yield from self.notes

    @cached_property
    def _probabilities(self) -> Probabilities:
        return probabilities(self.problem.models, self.estimates.log_bf, self.log_odds)

    @cached_property
    def _names(self) -> list[str]:
        return [term.name for term in self.problem.prior.terms.compared]

    @property
    def _odds(self) -> str:
        return "uniform" if self.beta is None else "beta-binomial({:g}, {:g})".format(*self.beta)

    @cached_property
    def _short(self) -> Any:
        return self.estimates.error > self.estimates.target

    def _models(self, rows: Any) -> list[Model]:
        estimates, (prior, posterior, *_) = self.estimates, self._probabilities
        terms = [tuple(compress(self._names, flags)) for flags in self.problem.models[rows].tolist()]
        columns = (column[rows].tolist() for column in (estimates.log_bf, estimates.error, prior, posterior))
        models = list(map(Model, terms, *columns, map(str, estimates.methods[rows])))
        if self.certified is None:
            return models
        return [model._replace(value=self.certified[row]) for model, row in zip(models, rows, strict=True)]

    def _described(self, model: Model) -> dict[str, Any]:
        described = model._asdict() | {"terms": list(model.terms)}
        del described["value"]
        if model.value is not None:
            described["value"], described["radius"] = model.value.decimal_strings()
        if self.certified is not None:
            described["certified"] = model.value is not None and model.value.certified
        return described

    def _cells(self, model: Model) -> tuple[str, ...]:
        if model.method == Method.NULL:
            value = error = "0"
        elif model.value is not None:
            value, error = model.value.decimal_strings()
        else:
            value = f"{model.log_bf:.{min(max(-math.floor(math.log10(model.error)), 1), 12)}f}"
            error = _rounded_up(model.error + abs(float(value) - model.log_bf))  # of the figure as it is shown
        certified = "yes" if model.value is not None and model.value.certified else "no"
        return model.name, value, error, _probability(model.prior), _probability(model.posterior), certified


def _rounded_up(error: float) -> str:
    unit = 10.0 ** math.floor(math.log10(error))
    return f"{math.ceil(error / unit) * unit:.0e}"


def _probability(p: float) -> str:
    return f"{p:.4f}" if p >= 1e-3 or p == 0 else f"{p:.1e}"
