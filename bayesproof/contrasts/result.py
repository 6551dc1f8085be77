"""The outcome of a contrast test, as numbers, JSON and text."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from bayesproof.contrasts.remarks import on_variances, on_weights
from bayesproof.contrasts.samples import Fit, GroupSummary
from bayesproof.contrasts.settings import Settings
from bayesproof.display import Displayed, Table
from bayesproof.errors import BadInput
from bayesproof.figures import beside, exp_text, fraction_text, probability_text
from bayesproof.files import Columns
from bayesproof.files.cells import fold, suggestion
from numeric.bayes_factors import T
from numeric.contrast import ContrastTest, posterior_probability, root
from numeric.effect_size import EffectSize
from numeric.exact import exact

if TYPE_CHECKING:
    from bayesproof.plotting import Plot

PRIORS = {"divergence": "divergence-based", "intrinsic": "intrinsic", "jzs": "JZS"}
_RELATIONS = {"two-sided": "≠", "greater": ">", "less": "<"}


class Named(dict[str, Any]):
    """Values that are also found by their names as printed: in any case, and with either kind of minus sign."""

    def __missing__(self, name: Any) -> Any:
        found = [key for key in self if _plain(str(name)) in (_plain(key), _plain(PRIORS.get(key, key)))]
        if len(found) != 1:
            raise KeyError(f"there is no {name!r}; {suggestion(str(name), self)}")
        return self[found[0]]


def _plain(name: str) -> str:
    return re.sub(r"[\s_]", "", fold(name)).replace("−", "-")


class EffectSizeSummary(NamedTuple):
    """The posterior of the effect size δ, with an equal-tailed interval."""

    mean: float
    sd: float
    median: float
    lower: float
    upper: float


@dataclass(frozen=True, repr=False, eq=False)
class Contrast(Displayed):
    """A contrast test. Bayes factors are natural logs, alternative over null: floats, or `Certified` with `digits`.

    `result[name]` gives what is printed under a name: "JZS", "doubling ctrl", "t", "effect size", or a level.
    """

    test: ContrastTest
    levels: tuple[str, ...]
    settings: Settings
    log_bf: Named  # "jzs"; without covariates also "divergence", and "intrinsic" for the equal mixture
    remarks: tuple[str, ...]
    fit: Fit | None = None  # None if only a statistic is known
    columns: Columns | None = None

    @classmethod
    def of(cls, fit: Fit, settings: Settings, remarks: Sequence[str], columns: Columns | None) -> Self:
        typed = (fit.conditions or fit.tested).weights
        notes = (*fit.remarks, *remarks, *on_weights(typed, settings.null), *on_variances(fit.tested))
        return replace(cls.of_test(fit.test, fit.tested.levels, settings, notes), fit=fit, columns=columns)

    @classmethod
    def of_test(cls, test: ContrastTest, levels: tuple[str, ...], settings: Settings, remarks: Sequence[str]) -> Self:
        test, digits = replace(test, null=settings.null, alternative=settings.alternative), settings.digits
        if abs(test.estimate - test.null) > exact(T.high) * test.standard_error:
            raise BadInput(
                f"|t| is over {T.high}: the response varies within groups by no more than rounding would, "
                "beside the estimate's distance from the null"
            )
        log_bf = Named()
        if test.sizes:
            log_bf.update(divergence=test.log_bf_divergence(digits), intrinsic=test.log_bf_intrinsic(digits))
        log_bf["jzs"] = test.log_bf_jzs(settings.scale, digits)
        return cls(test, levels, settings, log_bf, tuple(remarks))

    @property
    def estimate(self) -> float | None:
        return float(self.test.estimate) if self.fit else None

    @property
    def standard_error(self) -> float | None:
        return float(self.test.standard_error) if self.fit else None

    @property
    def interval(self) -> tuple[float, float] | None:
        low, high = self.test.interval(self.level)
        return (float(low), float(high)) if self.fit else None

    @property
    def level(self) -> float:
        return self.settings.level

    @property
    def t(self) -> float:
        return self.test.t

    @property
    def df(self) -> int:
        return self.test.dof

    @property
    def p_value(self) -> float:
        return self.test.p_value

    @cached_property
    def log_bf_doubled(self) -> Named:
        """The intrinsic Bayes factor, by the level that the training sample doubles."""
        values = self.test.log_bf_each_doubled(self.settings.digits) if self.test.sizes else ()
        return Named(zip(self.levels, values, strict=False))

    @cached_property
    def log_bf_interval(self) -> float | None:
        """For an effect size outside the null interval, against one inside it, under the JZS prior."""
        ends = self.settings.null_interval
        return self.effect_posterior.log_bf_outside(*ends, self.test.alternative) if ends else None

    @cached_property
    def effect_posterior(self) -> EffectSize:
        return self.test.effect_size(self.settings.scale)

    @cached_property
    def effect_size(self) -> EffectSizeSummary:
        """Under the two-sided JZS prior, whatever the alternative."""
        posterior = self.effect_posterior
        shares = 0.5, (1 - self.level) / 2, (1 + self.level) / 2
        return EffectSizeSummary(posterior.mean, posterior.sd, *map(posterior.quantile, shares))

    @property
    def posterior(self) -> Named:
        """The alternative's posterior probability under each prior, at even prior odds."""
        return Named({prior: posterior_probability(float(value)) for prior, value in self.log_bf.items()})

    @property
    def certified(self) -> bool:
        """Whether `digits` were asked for, and all are proved right."""
        return self.settings.digits is not None and all(
            value.certified for value in (*self.log_bf.values(), *self.log_bf_doubled.values())
        )

    def __getitem__(self, name: str) -> Any:
        summary = self.fit and (self.fit.conditions or self.fit.tested)
        levels = Named({record["level"]: record for record in (_records(summary) if summary else ())})
        printed = Named(estimate=self.estimate, SE=self.standard_error, t=self.t, df=self.df, p=self.p_value)
        printed.update(dict.fromkeys(["interval", f"{self._percent} interval"], self.interval))
        printed.update(dict.fromkeys(["effect size", "δ"], self.effect_size))
        printed.update({f"doubling {level}": value for level, value in self.log_bf_doubled.items()})
        printed.update(self.log_bf, **self._interval_evidence)
        return Named({**levels, **printed})[name]

    def to_dict(self) -> dict[str, Any]:
        """The JSON of the command. With `digits`, log Bayes factors are decimal strings, and each has a radius."""
        result = {
            "null": str(self.test.null),
            "alternative": self.test.alternative,
            "estimate": self.estimate,
            "standard_error": self.standard_error,
            "interval": self.interval,
            "level": self.level,
            "t": self.t,
            "df": self.df,
            "p_value": self.p_value,
            "scale": float(self.settings.scale),
            **written(self.log_bf),
            **written(self.log_bf_doubled, "_doubled", bool(self.settings.digits)),
            "posterior": self.posterior,
            "effect_size": self.effect_size._asdict(),
            "certified": self.certified,
            "remarks": list(self.remarks),
        }
        if self.settings.null_interval:
            ends = [end if abs(end) < float("inf") else None for end in self.settings.null_interval]
            result |= {"null_interval": ends, "log_bf_interval": self.log_bf_interval}
        if self.fit:
            result["groups"] = _records(self.fit.conditions or self.fit.tested)
            result |= {"scores": _records(self.fit.tested)} if self.fit.conditions else {}
        return result | ({"data": self.columns.to_dict()} if self.columns else {})

    @property
    def hypotheses(self) -> str:
        null = fraction_text(self.test.null)
        return f"H0: θ = {null} against H1: θ {_RELATIONS[self.test.alternative]} {null}"

    def blocks(self) -> Iterator[str | Table]:
        yield f"{self.hypotheses}, where θ = Σ weight × mean"
        yield from self.remarks
        if self.fit and self.fit.conditions:
            yield self.summary_table("Conditions", self.fit.conditions)
        if self.fit:
            yield self.summary_table("Subjects' own contrasts" if self.fit.conditions else "Groups", self.fit.tested)

        header, row = ["t", "df", "p"], [f"{self.t:.5g}", str(self.df), probability_text(self.p_value)]
        if self.fit:
            header, row = ["estimate", "SE", f"{self._percent} interval", *header], [*self.estimates(), *row]
        yield Table("Classical test", header, [row], text_columns=0)
        yield evidence_table(self._evidence())
        if self.settings.digits:
            remark = " That of the interval null is not." * bool(self.settings.null_interval)
            yield certificate(self.settings.digits, self.certified) + remark * self.certified

        mean, sd, median, lower, upper = (beside(Fraction(x), Fraction(self.effect_size.sd)) for x in self.effect_size)
        yield Table(
            f"Effect size δ, under the two-sided JZS prior Cauchy(0, {float(self.settings.scale):.4g})",
            ("mean", "SD", "median", f"{self._percent} credible interval"),
            [(mean, sd, median, f"{lower} to {upper}")],
            text_columns=0,
        )
        if self.columns:
            yield self.columns.table()

    def estimates(self) -> tuple[str, str, str]:
        """The estimate, its standard error and its interval, as text."""
        test = self.test
        estimate, error, low, high = (
            beside(x, test.standard_error) for x in (test.estimate, test.standard_error, *test.interval(self.level))
        )
        return estimate, error, f"{low} to {high}"

    def summary_table(self, title: str, summary: GroupSummary) -> Table:
        spread, groups = root(self.test.residual_variance), summary.groups
        columns = {
            "level": summary.levels,
            "weight": map(fraction_text, summary.weights),
            "n": map(str, groups.sizes),
            "mean": (beside(mean, spread) for mean in groups.means),
            "SD": ("" if sd is None else beside(sd, spread) for sd in groups.sds),
        }
        if summary.adjusted_means:
            columns["adjusted mean"] = (beside(mean, spread) for mean in summary.adjusted_means)
        return Table(title, list(columns), list(zip(*columns.values(), strict=True)))

    def plot(self) -> "Plot":
        """The priors with the likelihood, and the prior and posterior of the effect size."""
        from bayesproof.contrasts.plots import plot_contrast

        labels = {
            prior: f"{PRIORS[prior]} prior, BF = {exp_text(float(value))}" for prior, value in self.log_bf.items()
        }
        return plot_contrast(self.test, self.settings, labels, self.effect_size[3:], in_units=bool(self.fit))

    @property
    def _percent(self) -> str:
        return f"{100 * self.level:.10g}%"

    @property
    def _interval_evidence(self) -> dict[str, Any]:
        ends = self.settings.null_interval
        return {"JZS, H0: {:g} < δ < {:g}".format(*ends): self.log_bf_interval} if ends else {}

    def _evidence(self) -> dict[str, Any]:
        """Each log Bayes factor by its printed name."""
        shown = {PRIORS[prior]: value for prior, value in self.log_bf.items() if prior != "jzs"}
        if len(self.log_bf_doubled) > 1:
            shown |= {f"  doubling {level}": value for level, value in self.log_bf_doubled.items()}
        return shown | {"JZS": self.log_bf["jzs"]} | self._interval_evidence


def evidence_table(log_bfs: Mapping[str, Any]) -> Table:
    def row(name: str, value: Any) -> tuple[str, ...]:
        chances = (probability_text(posterior_probability(side * float(value))) for side in (1, -1))
        return name, log_text(value), exp_text(float(value)), *chances

    title = "Bayes factors for H1 over H0, and posterior probabilities at even prior odds"
    return Table(title, ("prior", "log BF", "BF", "P(H1)", "P(H0)"), [row(*item) for item in log_bfs.items()])


def log_text(value: Any) -> str:
    return f"{value:.4f}" if isinstance(value, float) else str(value)


def certificate(digits: int, certified: bool) -> str:
    if certified:
        return f"Each log BF is certified to {digits} digits."
    return "Not certified: a log BF is too near 0, or a tie between two roundings."


def written(log_bfs: Mapping[str, Any], suffix: str = "", has_digits: bool = False) -> dict[str, Any]:
    """Log Bayes factors for JSON: floats, or decimal strings with their radii."""
    if not has_digits and all(isinstance(value, float) for value in log_bfs.values()):
        return {f"log_bf{suffix}": dict(log_bfs)}
    return {
        f"log_bf{suffix}": {name: str(value) for name, value in log_bfs.items()},
        f"radius{suffix}": {name: value.decimal_strings()[1] for name, value in log_bfs.items()},
    }


def _records(summary: GroupSummary) -> list[dict[str, Any]]:
    groups = summary.groups
    records = [
        {"level": level, "weight": str(weight), "n": n, "mean": float(mean), "sd": None if sd is None else float(sd)}
        for level, weight, n, mean, sd in zip(*summary[:2], groups.sizes, groups.means, groups.sds, strict=True)
    ]
    for record, mean in zip(records, summary.adjusted_means or (), strict=False):
        record["adjusted_mean"] = float(mean)
    return records
