"""Several contrasts of the same data: all pairs of levels, or one contrast within each level of another factor."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from bayesproof.contrasts.result import PRIORS, Contrast, Named, certificate, log_text
from bayesproof.display import Displayed, Table
from bayesproof.figures import exp_text, fraction_text, probability_text
from numeric.contrast import holm, posterior_probability

if TYPE_CHECKING:
    from bayesproof.plotting import Plot

_MOST_REMARKS = 8


@dataclass(frozen=True, repr=False, eq=False)
class ContrastFamily(Displayed):
    """`family[name]` is the `Contrast` that is printed under a name, such as "ctrl - trt1" or "dose = 2"."""

    contrasts: Mapping[str, Contrast]
    pair_odds: float | None  # the corrected prior odds that a pair differs, if the contrasts are pairs

    def __getitem__(self, name: str) -> Contrast:
        found: Contrast = Named(self.contrasts)[name]
        return found

    def __iter__(self) -> Iterator[str]:
        return iter(self.contrasts)

    def __len__(self) -> int:
        return len(self.contrasts)

    @property
    def prior_odds(self) -> float:
        return self.pair_odds or 1.0

    @cached_property
    def posterior(self) -> Named:
        """By contrast and prior, the alternative's posterior probability at `prior_odds`."""
        shift = math.log(self.prior_odds)
        return Named(
            (name, Named({prior: posterior_probability(float(x) + shift) for prior, x in one.log_bf.items()}))
            for name, one in self.contrasts.items()
        )

    @cached_property
    def p_holm(self) -> Named:
        """By contrast, the p-value adjusted for the whole family by Holm's method."""
        return Named(zip(self.contrasts, holm([one.p_value for one in self.contrasts.values()]), strict=True))

    @property
    def certified(self) -> bool:
        return all(one.certified for one in self.contrasts.values())

    @cached_property
    def remarks(self) -> list[str]:
        """Those that hold for every contrast, then the others with their contrast's name."""
        shared = [text for text in self._first.remarks if all(text in one.remarks for one in self.contrasts.values())]
        own = (f"{name}: {text}" for name, one in self.contrasts.items() for text in one.remarks if text not in shared)
        return [*shared, *own]

    def to_dict(self) -> dict[str, Any]:
        """The JSON of the command. Each contrast's `posterior` is at the family's prior odds."""
        contrasts = [
            {"name": name, **one.to_dict(), "posterior": self.posterior[name], "p_holm": self.p_holm[name]}
            for name, one in self.contrasts.items()
        ]
        data = [record.pop("data") for record in contrasts if "data" in record]
        result = {"prior_odds": self.prior_odds, "certified": self.certified, "remarks": self.remarks}
        return result | {"contrasts": contrasts} | ({"data": data[0]} if data else {})

    def blocks(self) -> Iterator[str | Table]:
        first, settings = self._first, self._first.settings
        yield f"{first.hypotheses}, for each contrast θ"
        yield from self.remarks[:_MOST_REMARKS]
        if len(self.remarks) > _MOST_REMARKS:
            yield f"There are {len(self.remarks) - _MOST_REMARKS} more remarks in the JSON."
        if self.pair_odds is None and first.fit:
            summary = first.fit.conditions or first.fit.tested
            weights = (f"{name}={fraction_text(w)}" for name, w in zip(*summary[:2], strict=True) if w)
            yield f"The weights of the first: {', '.join(weights)}"

        percent = f"{100 * settings.level:.10g}%"
        yield Table(
            "Classical tests",
            ("contrast", "estimate", "SE", f"{percent} interval", "t", "df", "p", "Holm's p"),
            [
                (name, *one.estimates(), f"{one.t:.5g}", str(one.df), *map(probability_text, (one.p_value, adjusted)))
                for (name, one), adjusted in zip(self.contrasts.items(), self.p_holm.values(), strict=True)
            ],
        )
        priors = [PRIORS[prior] for prior in first.log_bf]
        corrected = ", which allow for the number of pairs" * bool(self.pair_odds)
        yield Table(
            f"Bayes factors for H1 over H0. P(H1) is under JZS, at the prior odds {self.prior_odds:.4g}{corrected}",
            (
                "contrast",
                *priors,
                *["JZS, interval null"] * bool(settings.null_interval),
                "P(H1)",
                "δ",
                f"{percent} interval",
            ),
            [(name, *self._evidence(name)) for name in self.contrasts],
        )
        scale = float(settings.scale)
        yield f"δ is the effect size's posterior mean, under the two-sided JZS prior Cauchy(0, {scale:.4g})."
        if settings.digits:
            rows = [(name, *map(log_text, one.log_bf.values())) for name, one in self.contrasts.items()]
            yield Table("Natural logs of the Bayes factors", ("contrast", *priors), rows)
            yield certificate(settings.digits, self.certified)
        if first.columns:
            yield first.columns.table()

    def plot(self) -> "Plot":
        """Each contrast's effect size with its credible interval, beside its JZS Bayes factor."""
        from bayesproof.contrasts.plots import plot_family

        rows = {
            name: (one.effect_size.mean, *one.effect_size[3:], exp_text(float(one.log_bf["jzs"])))
            for name, one in self.contrasts.items()
        }
        return plot_family(rows, self._first.level)

    @property
    def _first(self) -> Contrast:
        return next(iter(self.contrasts.values()))

    def _evidence(self, name: str) -> tuple[str, ...]:
        one = self.contrasts[name]
        logs = [float(log) for log in (*one.log_bf.values(), one.log_bf_interval) if log is not None]
        effect, chance = one.effect_size, probability_text(self.posterior[name]["jzs"])
        return *map(exp_text, logs), chance, f"{effect.mean:.3f}", f"{effect.lower:.3f} to {effect.upper:.3f}"
