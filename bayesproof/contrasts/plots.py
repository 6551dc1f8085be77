"""Plots of one contrast, and of a family."""

import math
from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes

from bayesproof.contrasts.settings import Settings
from bayesproof.errors import BadInput
from bayesproof.plotting import COLOURS, GREY, Plot, drawing, plain
from numeric.contrast import ContrastTest

MAX_ROWS = 100

_STYLES = dict(zip(("divergence", "intrinsic", "jzs"), zip(COLOURS, ("-", "--", "-."), strict=False), strict=True))


def plot_contrast(
    test: ContrastTest, settings: Settings, labels: Mapping[str, str], credible: tuple[float, ...], in_units: bool
) -> Plot:
    """`labels` names each prior. If the response's units are not known, θ is shown in standard errors."""
    t = test.t
    near = min(t, 0) - 4, max(t, 0) + 4
    reach = max(3 * math.sqrt(sum(test.sizes) if test.sizes else test.effective_size), abs(t) + 4)
    shifted = abs(test.null) > 10**4 * test.standard_error  # floats could not tell the ticks apart
    origin, unit = 0 if shifted else float(test.null), float(test.standard_error) if in_units else 1
    name = "θ, in standard errors" if not in_units else "θ − null" if shifted else "θ"
    with drawing(12, 3.8) as figure:
        wide, close, effect = figure.subplots(1, 3)
        for axes, (low, high) in ((wide, (-reach, reach)), (close, near)):
            detail = np.clip(np.r_[t + np.linspace(-8, 8, 201), -1e-9, 1e-9], low, high)
            z = np.unique(np.r_[np.linspace(low, high, 401), detail])
            theta = origin + z * unit
            heights = {curve: density / unit for curve, density in test.densities(z, float(settings.scale)).items()}
            axes.fill_between(theta, heights["likelihood"], color=GREY, alpha=0.3, lw=0, label="likelihood")
            for prior, label in labels.items():
                colour, style = _STYLES[prior]
                axes.plot(theta, heights[prior], style, color=colour, label=label)
            axes.axvline(origin, color="black", lw=0.8, ls=":", label="null")
            axes.set(xlabel=name, xlim=(theta[0], theta[-1]), ylim=(0, None))
        top = max(heights[prior].max() for prior in labels)
        wide.set(title="The priors, at the estimated σ", ylabel="density", ylim=(0, 1.25 * top))
        close.set_title("Between the null and the estimate")
        _draw_effect(effect, test, settings, credible)
        figure.legend(*close.get_legend_handles_labels(), loc="outside lower center", ncols=5)
    return figure


def _draw_effect(axes: Axes, test: ContrastTest, settings: Settings, credible: tuple[float, ...]) -> None:
    posterior, (lower, upper) = test.effect_size(settings.scale), credible
    margin, scale, colour = 3 * posterior.sd, posterior.scale, _STYLES["jzs"][0]
    delta = np.linspace(min(lower, 0) - margin, max(upper, 0) + margin, 300)
    delta = np.unique(np.r_[delta, np.linspace(lower - margin, upper + margin, 200), lower, upper])
    density = posterior.density(delta)
    axes.plot(delta, density, color=colour)
    axes.fill_between(
        delta, density, where=((lower <= delta) & (delta <= upper)).tolist(), color=colour, alpha=0.25, lw=0
    )
    axes.plot(delta, 1 / (np.pi * scale * (1 + (delta / scale) ** 2)), "-.", color=colour)
    axes.axvline(0, color="black", lw=0.8, ls=":")
    if settings.null_interval:
        axes.axvspan(
            *np.clip(settings.null_interval, delta[0], delta[-1]), facecolor="none", edgecolor=GREY, hatch="//", lw=0
        )
    title = f"JZS prior, posterior and {100 * settings.level:.10g}% interval"
    axes.set(title=title, xlabel="effect size δ", xlim=(delta[0], delta[-1]), ylim=(0, None))


def plot_family(rows: Mapping[str, tuple[float, float, float, str]], level: float) -> Plot:
    """`rows` holds each contrast's effect size, the ends of its interval, and its Bayes factor."""
    if len(rows) > MAX_ROWS:
        raise BadInput(f"a plot shows at most {MAX_ROWS} contrasts, and there are {len(rows):,}")
    means, lowers, uppers, factors = zip(*rows.values(), strict=True)
    places = range(len(rows))
    with drawing(7.5, 1.4 + 0.28 * len(rows)) as figure:
        axes = figure.subplots()
        axes.hlines(places, lowers, uppers, color=COLOURS[0])
        axes.plot(means, places, "o", color=COLOURS[0])
        axes.axvline(0, color="black", lw=0.8, ls=":")
        axes.set_yticks(places, [plain(name if len(name) <= 45 else name[:44] + "…") for name in rows])
        axes.set(xlabel="effect size δ", ylim=(len(rows) - 0.5, -0.5))
        axes.set_title(f"Posterior means and {100 * level:.10g}% intervals, under the JZS prior")
        beside = axes.secondary_yaxis("right")
        beside.set_yticks(places, [f"BF = {factor}" for factor in factors])
        beside.tick_params(length=0)
        beside.spines["right"].set_visible(False)
    return figure
