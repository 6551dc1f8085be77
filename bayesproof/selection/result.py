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
from bayesproof.errors import BadInput
from bayesproof.files.cells import suggestion
from bayesproof.selection import figures, remarks
from bayesproof.selection.effects import Effects
from bayesproof.selection.odds import Odds
from bayesproof.selection.problem import Problem
from bayesproof.selection.records import Inclusion, Model
from bayesproof.selection.terms import FormulaTerms
from numeric.arrays import Flags, Floats
from numeric.models.compare import Estimates
from numeric.models.space import Probabilities, inclusion_error, matched_log_bfs, probabilities
from numeric.subsets.summary import SubsetPosterior

if TYPE_CHECKING:
    from bayesproof.plotting import Plot
    from numeric.certified import Certified

SHOWN = 20  # models in the text, beside the null


class _ByTerm(dict[str, Inclusion]):
    """Also finds a term as a formula or a model's name spells it."""

    def __init__(self, rows: dict[str, Inclusion], terms: FormulaTerms) -> None:
        super().__init__(rows)
        self._terms = terms

    def __missing__(self, name: str) -> Inclusion:
        try:
            found = [term.name for term in self._terms.model(str(name))]
        except BadInput:
            found = []
        if len(found) != 1 or found[0] not in self:
            raise KeyError(f"there is no term {name!r}; {suggestion(str(name), self)}")
        return self[found[0]]


@dataclass(frozen=True, eq=False, repr=False)
class Selection(Displayed):
    """The models of a formula, most probable first. `result["a + b"]` is one of them, and `result["1"]` the null.

    Any name that the result prints for a model will do too. Past 131,072 models, and in a search, `models` holds the
    best, which cover the posterior probability `mass`; the probabilities are still those among all `count` models.
    """

    formula: str
    problem: Problem
    estimates: Estimates
    certified: "list[Certified | None] | None"
    odds: Odds
    in_full: bool = False  # whether more than about four digits were asked for
    most_terms: int | None = None  # in a model
    summary: SubsetPosterior | None = None  # of all the models, if only the best are held

    @property
    def count(self) -> int:
        return self.summary.count if self.summary else len(self.problem.models)

    @property
    def mass(self) -> float:
        return self.summary.mass if self.summary else 1.0

    @np.errstate(under="ignore")
    def mixture(self) -> tuple[Flags, Floats]:
        """Models, as flags of the compared terms, with weights that sum to 1 and stand for the whole posterior."""
        return self.summary.mixture() if self.summary else (self.problem.models, self._probabilities.posterior)

    @cached_property
    def log_odds(self) -> Floats:
        """The log prior odds of each of `problem.models`."""
        return np.asarray(self.odds.by_size(len(self._names))[self.problem.models.sum(axis=1)])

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
        wanted = terms.model(formula)
        flags = np.array([term in wanted for term in terms.compared])
        if (rows := np.flatnonzero((self.problem.models == flags).all(axis=1))).size:
            return self._models(rows[:1])[0]
        if not (self.summary and self.summary.hierarchy.allows(flags)):
            raise BadInput(f"the model {formula!r} is not among those that were compared")
        alone = replace(self.problem, models=np.array([np.zeros_like(flags), flags]))
        estimates = alone.estimates(None, quiet=True)
        summary = replace(self.summary, models=alone.models, log_bf=estimates.log_bf, error=estimates.error)
        return replace(self, problem=alone, estimates=estimates, summary=summary)._models([1])[0]

    @cached_property
    @np.errstate(under="ignore")
    def inclusion(self) -> dict[str, Inclusion]:
        """For each term that is in some model."""
        (_, posterior, *columns), models = self._probabilities, self.problem.models
        if self.summary:
            matched, error = self.summary.log_inclusion_bfs[1], self.summary.inclusion_error
        else:
            matched = matched_log_bfs(models, self.estimates.log_bf, self.log_odds, self.problem.prior.terms.margins)
            error = inclusion_error(models, posterior, self.estimates.error)
        rows = zip(self._names, np.array([*columns, matched, error]).T.tolist(), strict=True)
        found = {
            name: Inclusion(prior, probability, _known(log_bf), _known(matched), slack)
            for name, (prior, probability, log_bf, matched, slack) in rows
            if prior or not math.isnan(log_bf)
        }
        return _ByTerm(found, self.problem.prior.terms)

    @cached_property
    def order(self) -> Any:
        """The rows of `problem.models`, most probable first."""
        return np.argsort(-(self.estimates.log_bf + self.log_odds), kind="stable")

    @property
    def within_tolerance(self) -> bool:
        """Whether every error is as small as was aimed at."""
        if self.summary and self.summary.steps:
            return bool(self.summary.inclusion_error.max() <= self.summary.tolerance)
        return bool((self.estimates.error <= self.estimates.target).all() and self.estimates.sure.all())

    @property
    def any_certified(self) -> bool:
        """Whether `digits` was met for some model beside the null."""
        return any(value is not None and value.certified for value in (self.certified or ())[1:])

    @property
    def notes(self) -> list[str]:
        """Remarks on the data and on the errors. They are printed above the tables."""
        data, prior = self.problem.data, self.problem.prior
        notes = [
            *remarks.about_data(data, prior.terms),
            *(remarks.about_collinearity(data, prior.terms) if not prior.has_one_g else ()),
            *remarks.about_errors(self.estimates),
            *remarks.about_space(self.most_terms, len(self._names), self.summary),
        ]
        if self.certified is not None and (missing := sum(value is None for value in self.certified[1:])):
            notes.append(
                f"Not certified: {missing} of the models. Digits need one block or orthogonal blocks, in the null too, "
                "and a residual."
            )
        return notes

    def effects(self, model: str | Model | None = None, level: Any = 0.95) -> Effects:
        """The posterior mean, SD and central interval of each effect, of σ² and of R².

        They are averaged over the models, with an effect at 0 where its term is absent, unless a `model` is chosen.

        >>> from bayesproof import select
        >>> result = select(pd.read_csv("examples/data/mtcars.csv"), "mpg ~ wt + hp + qsec")
        >>> [round(figure, 2) for figure in result.effects(result.best)["wt"][2:]]
        [-3.79, 0.66, -5.09, -2.47]
        """
        if model is None:
            models, weights = self.mixture()
            # A last row without weight names the terms that no draw of a search may hold.
            every = self.problem.models.any(axis=0) | bool(self.summary)
            models, weights = np.vstack([models, every]), np.append(weights, 0)
            return Effects.of(self.problem, models, weights, "averaged over the models", level)
        if not isinstance(model, str | Model):
            raise BadInput(f"model must be a formula such as 'a + b', or one of the models, not {model!r}")
        chosen = self[model] if isinstance(model, str) else model
        if not set(chosen.terms) <= set(self._names):
            raise BadInput(f"the model {chosen.name} is not among those that were compared")
        flags = np.array([[name in chosen.terms for name in self._names]])
        return Effects.of(self.problem, flags, np.ones(1), f"in the model {chosen.name}", level)

    def predict(self, frame: pd.DataFrame, model: str | Model | None = None, level: Any = 0.95) -> pd.DataFrame:
        """For each new row: the `mean` response with its `sd`, `lower` and `upper`, then `new_lower` and `new_upper`.

        The last two are the interval of a new observation. `model` and `level` are as for `effects`.
        """
        return self.effects(model, level).predict(frame)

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
            "odds": str(self.odds),
            "random": [term.name for term in terms.random],
            "kept": [term.name for term in terms.kept],
            "models": self._described(),
            "space": self._space(),
            "inclusion": {name: row._asdict() for name, row in self.inclusion.items()},
            "data": self.problem.data.to_dict(),
            "notes": self.notes,
        }

    def plot(self) -> "Plot":
        """The probabilities of the best models, and each term's inclusion probability."""
        from bayesproof.selection.plots import BARS, probabilities_plot

        return probabilities_plot(self.top(BARS), self.count, self.inclusion, self.problem.prior.name)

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
        lines = [f"Prior: {self.problem.prior}", f"Odds on models: {self.odds}"]
        for label, group in (("Random, in every model", terms.random), ("Kept in every model", terms.kept)):
            lines += [f"{label}: {', '.join(term.name for term in group)}"] * bool(group)
        lines += [f"Method: {method} ({n:,} model{'s' * (n > 1)})" for method, n in methods.most_common()]
        lines += remarks.about_cover(self.summary) if self.summary else []
        yield "\n".join(
            [*lines, "BF10 is against the null. log BF is its natural logarithm, and the error is of that."]
        )
        yield self.problem.data.table()

    def _models_table(self) -> Table:
        count, best = self.count, self.best
        rows = self.order[(np.arange(len(self.order)) < SHOWN) | (self.order == 0)]
        title = f"Models of {self.formula}" + (
            f": the best {min(SHOWN, len(rows))} of {figures.count(count)}" if count > len(rows) else ""
        )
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
        """The errors have a column only where they reach the digits shown."""
        inexact = bool(self.summary and self.summary.steps) or max(row.error for row in self.inclusion.values()) > 1e-3
        rows = [
            (
                name,
                *map(figures.probability, row[:2]),
                *[f"{math.ceil(row.error * 1e4) / 1e4:.4f}"] * inexact,
                *map(figures.bayes_factor, (row.log_bf, row.matched_log_bf)),
            )
            for name, row in self.inclusion.items()
        ]
        header = "term", "prior", "posterior", *["error"] * inexact, "BF, all models", "BF, matched models"
        return Table("Inclusion", header, rows)

    def _space(self) -> dict[str, Any]:
        summary = self.summary
        described = {"models": self.count, "kept": len(self.order), "mass": self.mass, "most_terms": self.most_terms}
        if not (summary and summary.steps):
            return described | {"method": "listing"}
        error = summary.evidence_error if math.isfinite(summary.evidence_error) else None
        return described | {"method": "search", "steps": summary.steps, "mass_relative_error": error}

    @cached_property
    @np.errstate(under="ignore")
    def _probabilities(self) -> Probabilities:
        if self.summary:
            return self.summary.probabilities
        return probabilities(self.problem.models, self.estimates.log_bf, self.log_odds)

    @cached_property
    def _names(self) -> list[str]:
        return [term.name for term in self.problem.prior.terms.compared]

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


def _known(log_bf: float) -> float | None:
    return None if math.isnan(log_bf) else log_bf
