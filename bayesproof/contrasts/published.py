"""Bayes factors from a published t or F and its sample sizes."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from scipy import special

from bayesproof.contrasts.result import Contrast, Named, certificate, evidence_table, written
from bayesproof.contrasts.settings import Settings, decimal
from bayesproof.contrasts.summaries import PerGroup, per_group, read_size
from bayesproof.contrasts.weights import plan
from bayesproof.display import Displayed, Table
from bayesproof.errors import BadInput
from bayesproof.figures import probability_text
from numeric.contrast import ContrastTest, log_bf_one_way, posterior_probability


def contrast_from_statistic(
    sizes: PerGroup | int,
    *,
    t: Any = None,
    f: Any = None,
    weights: PerGroup | None = None,
    alternative: str = "two-sided",
    scale: Any = "medium",
    null_interval: Any = None,
    level: Any = 0.95,
    digits: int | None = None,
) -> Any:
    """`contrast`, from Student's `t` or an `f`, and each group's size. For paired data, give the number of pairs.

    Three or more groups need the contrast's `weights`. Without them, `f` is that of a one-way analysis of variance of
    equally large groups, and the result is a `OneWayTest`.

    >>> round(contrast_from_statistic([43, 35], t=2.319, alternative="greater")["jzs"], 6)
    1.518905
    """
    settings = Settings.read(0, alternative, scale, null_interval, level, digits)
    if (t is None) == (f is None):
        raise BadInput("give either t or f")
    statistic = decimal(f, "f") if t is None else decimal(t, "t")
    if f is not None and statistic < 0:
        raise BadInput(f"f cannot be negative, as {f} is")
    if f is not None and (alternative != "two-sided" or (settings.null_interval and sum(settings.null_interval))):
        raise BadInput("f does not tell the direction of the effect, which this hypothesis needs; give t")
    factor, (listed,), typed = per_group(weights, sizes=[sizes] if isinstance(sizes, int) else sizes)
    counts = tuple(map(read_size, listed, factor.levels))
    if max(counts) == 1:
        raise BadInput("every group has one observation, which leaves no degrees of freedom")
    if typed is None and len(counts) > 2:
        if f is None:
            raise BadInput(f"a t for {len(counts)} groups needs the weights of its contrast")
        return OneWayTest.of(statistic, counts, settings)

    gammas = plan(factor, typed, False, None, None)[""]
    ordered = tuple(gammas.get(code, Fraction()) for code in range(len(counts)))
    test = ContrastTest.of_statistic(statistic if t is None else statistic * abs(statistic), counts, ordered)
    remarks = ["F has no sign, so the effect is taken as positive."] * (t is None)
    return Contrast.of_test(test, factor.levels, settings, remarks)


@dataclass(frozen=True, repr=False, eq=False)
class OneWayTest(Displayed):
    """That the means of several equally large groups differ. `log_bf` has the one prior, "jzs"."""

    f: float
    df: tuple[int, int]
    log_bf: Named
    settings: Settings

    @classmethod
    def of(cls, f: Fraction, sizes: tuple[int, ...], settings: Settings) -> "OneWayTest":
        if len(set(sizes)) > 1:
            raise BadInput(
                "with unequal groups, the F of a one-way analysis does not settle the JZS Bayes factor; "
                "use select on the raw data, or value log_bf_zellner_siow with R². For a contrast's F, give its weights"
            )
        if settings.null_interval:
            raise BadInput("a null interval needs one contrast; give its weights")
        value = log_bf_one_way(f, sizes, settings.scale, settings.digits)
        log_bf = Named(jzs=value if settings.digits else float(value))
        return cls(float(f), (len(sizes) - 1, sum(sizes) - len(sizes)), log_bf, settings)

    @property
    def p_value(self) -> float:
        return float(special.fdtrc(*self.df, self.f))

    @property
    def certified(self) -> bool:
        return bool(self.settings.digits and self.log_bf["jzs"].certified)

    def __getitem__(self, name: str) -> Any:
        return Named(self.log_bf, f=self.f, df=self.df, p=self.p_value)[name]

    def to_dict(self) -> dict[str, Any]:
        classical = {"f": self.f, "df": self.df, "p_value": self.p_value, "scale": float(self.settings.scale)}
        posterior = {"jzs": posterior_probability(float(self.log_bf["jzs"]))}
        return classical | written(self.log_bf) | {"posterior": posterior, "certified": self.certified}

    def blocks(self) -> Iterator[str | Table]:
        yield f"H0: all {self.df[0] + 1} means are equal, against H1: they differ"
        row = (f"{self.f:.5g}", "{}, {}".format(*self.df), probability_text(self.p_value))
        yield Table("Classical test", ("F", "df", "p"), [row], text_columns=0)
        yield evidence_table({"JZS": self.log_bf["jzs"]})
        yield f"Under JZS, the effect size of any pair of groups is Cauchy(0, {float(self.settings.scale):.4g})."
        if self.settings.digits:
            yield certificate(self.settings.digits, self.certified)

    def plot(self) -> Any:
        raise BadInput("a plot shows one contrast; give its weights")
