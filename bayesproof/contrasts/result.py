"""The outcome of a contrast test, as numbers, JSON, text and a plot."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np

from bayesproof.display import Displayed, Table
from bayesproof.files import Columns
from numeric.contrast import ContrastTest, posterior_probability, root

if TYPE_CHECKING:
    from bayesproof.plotting import Plot

_RELATIONS = {"two-sided": "≠", "greater": ">", "less": "<"}
_PRIORS = {"divergence": "divergence-based", "intrinsic": "intrinsic"}


@dataclass(frozen=True, repr=False, eq=False)
class Contrast(Displayed):
    """A contrast test. Bayes factors are natural logs, alternative over null: floats, or `Certified` with `digits`."""

    test: ContrastTest
    levels: tuple[str, ...]
    log_bf: dict[str, Any]  # "divergence", and "intrinsic" for the equal mixture
    log_bf_doubled: dict[str, Any]  # the intrinsic one, by the level that the training sample doubles
    level: float
    digits: int | None
    columns: Columns | None

    @property
    def estimate(self) -> float:
        return float(self.test.estimate)

    @property
    def standard_error(self) -> float:
        return float(self.test.standard_error)

    @property
    def interval(self) -> tuple[float, float]:
        low, high = self.test.interval(self.level)
        return float(low), float(high)

    @property
    def t(self) -> float:
        return self.test.t

    @property
    def df(self) -> int:
        return self.test.groups.dof

    @property
    def p_value(self) -> float:
        return self.test.p_value

    @property
    def posterior(self) -> dict[str, float]:
        """The alternative's posterior probability under each prior, at even prior odds."""
        return {prior: posterior_probability(float(value)) for prior, value in self.log_bf.items()}

    @property
    def certified(self) -> bool:
        """Whether `digits` were asked for, and all are proved right."""
        values = (*self.log_bf.values(), *self.log_bf_doubled.values())
        return self.digits is not None and all(value.certified for value in values)

    def to_dict(self) -> dict[str, Any]:
        """The JSON of the command. With `digits`, log Bayes factors are decimal strings, and each has a radius."""
        written = str if self.digits else float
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
            "log_bf": {prior: written(value) for prior, value in self.log_bf.items()},
            "log_bf_doubled": {level: written(value) for level, value in self.log_bf_doubled.items()},
            "posterior": self.posterior,
            "certified": self.certified,
            "groups": [
                {
                    "level": level,
                    "weight": str(weight),
                    "n": n,
                    "mean": float(mean),
                    "sd": None if sd is None else float(sd),
                }
                for level, weight, n, mean, sd in self._groups()
            ],
        }
        if self.digits:
            for key, values in (("radius", self.log_bf), ("radius_doubled", self.log_bf_doubled)):
                result[key] = {name: value.decimal_strings()[1] for name, value in values.items()}
        return result | ({"data": self.columns.to_dict()} if self.columns else {})

    def blocks(self) -> Iterator[str | Table]:
        test, null = self.test, _fraction(self.test.null)
        yield f"H0: θ = {null} against H1: θ {_RELATIONS[test.alternative]} {null}, where θ = Σ weight × mean"

        spread = root(test.groups.pooled_variance)
        rows = [
            (level, _fraction(weight), str(n), _beside(mean, spread), "" if sd is None else _beside(sd, spread))
            for level, weight, n, mean, sd in self._groups()
        ]
        yield Table("Groups", ("level", "weight", "n", "mean", "SD"), rows)

        estimate, error, low, high = (
            _beside(x, test.standard_error) for x in (test.estimate, test.standard_error, *test.interval(self.level))
        )
        yield Table(
            "Classical test",
            ("estimate", "SE", f"{100 * self.level:.10g}% interval", "t", "df", "p"),
            [(estimate, error, f"{low} to {high}", f"{self.t:.5g}", str(self.df), _probability(self.p_value))],
            text_columns=0,
        )

        priors = {_PRIORS[prior]: value for prior, value in self.log_bf.items()}
        priors |= {f"  doubling {level}": value for level, value in self.log_bf_doubled.items()}
        yield Table(
            "Bayes factors for H1 over H0, and posterior probabilities at even prior odds",
            ("prior", "log BF", "BF", "P(H1)", "P(H0)"),
            [(prior, *self._evidence(value)) for prior, value in priors.items()],
        )
        if self.digits:
            yield (
                f"Each log BF is certified to {self.digits} digits."
                if self.certified
                else "Not certified: a log BF is too near 0, or a tie between two roundings."
            )
        if self.columns:
            yield self.columns.table()

    def plot(self) -> "Plot":
        """Both priors with the likelihood: on the priors' scale, and near the null, where the test is decided."""
        from bayesproof.plotting import COLOURS, GREY, drawing

        test, t = self.test, self.t
        near = min(t, 0) - 4, max(t, 0) + 4
        reach = max(3 * math.sqrt(sum(test.groups.sizes)), abs(t) + 4)
        shifted = abs(test.null) > 10**4 * test.standard_error  # floats could not tell the ticks apart
        origin = 0 if shifted else float(test.null)
        with drawing(9, 3.8) as figure:
            for axes, (low, high) in zip(figure.subplots(1, 2), ((-reach, reach), near), strict=True):
                detail = np.clip(np.r_[t + np.linspace(-8, 8, 201), -1e-9, 1e-9], low, high)
                z = np.unique(np.r_[np.linspace(low, high, 401), detail])
                theta, curves = origin + z * self.standard_error, test.densities(z)
                heights = {name: curve / self.standard_error for name, curve in curves.items()}
                axes.fill_between(theta, heights["likelihood"], color=GREY, alpha=0.3, lw=0, label="likelihood")
                for (prior, name), colour, style in zip(_PRIORS.items(), COLOURS, ("-", "--"), strict=False):
                    label = f"{name} prior, BF = {_exp(float(self.log_bf[prior]))}"
                    axes.plot(theta, heights[prior], style, color=colour, label=label)
                axes.axvline(origin, color="black", lw=0.8, ls=":", label="null")
                axes.set(xlabel="θ − null" if shifted else "θ", xlim=(theta[0], theta[-1]), ylim=(0, None))
            wide, close = figure.axes
            top = max(heights[prior].max() for prior in _PRIORS)
            wide.set(title="The priors, at σ = pooled SD (likelihood cut off)", ylabel="density", ylim=(0, 1.25 * top))
            close.set_title("Between the null and the estimate")
            figure.legend(*close.get_legend_handles_labels(), loc="outside lower center", ncols=4)
        return figure

    def _groups(self) -> Iterator[tuple[str, Fraction, int, Fraction, Fraction | None]]:
        groups = self.test.groups
        return zip(self.levels, self.test.weights, groups.sizes, groups.means, groups.sds, strict=True)

    def _evidence(self, value: Any) -> tuple[str, ...]:
        log_bf = float(value)
        chances = (_probability(posterior_probability(side * log_bf)) for side in (1, -1))
        return str(value) if self.digits else f"{log_bf:.4f}", _exp(log_bf), *chances


def _fraction(number: Fraction) -> str:
    """As a user would type it: 1/3 and 1/2, but 0.35."""
    decimal = Context(prec=40).divide(number.numerator, number.denominator)
    return f"{decimal:g}" if decimal == number and (number.denominator > 9 or abs(number) > 1) else str(number)


def _beside(number: Fraction, uncertainty: Fraction) -> str:
    """Rounded at the fourth digit of its uncertainty, however large its offset."""
    last = Context().divide(uncertainty.numerator, uncertainty.denominator).adjusted() - 3
    rounded = Decimal(f"{round(number / Fraction(10) ** last)}e{last}")
    return f"{rounded:f}" if -10 < last < 7 else f"{rounded:e}"


def _probability(p: float) -> str:
    return "<1e-300" if p < 1e-300 else ">0.9999" if p > 0.9999 else f"{p:.4f}" if p >= 0.001 else f"{p:.2e}"


def _exp(log: float) -> str:
    """exp(log), with only the digits that a float's log determines."""
    if abs(log) > 1e9:
        return f"10^{log / math.log(10):.6g}"
    return f"{Context(4, None, MIN_EMIN, MAX_EMAX).exp(Decimal(log)):g}"
