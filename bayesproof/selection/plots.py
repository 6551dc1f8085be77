"""The two plots of `select`."""

import math
import textwrap
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.ticker import FuncFormatter, NullLocator

from bayesproof.plotting import COLOURS, GREY, Plot, drawing, plain
from bayesproof.selection.result import Selection

_BARS = 12
_CURVES = 5
_STRETCHES = 2 ** np.linspace(-3, 3, 25)


def probabilities_plot(result: Selection) -> Plot:
    models = result.top(_BARS)
    terms = sorted(result.inclusion.items(), key=lambda item: -item[1].probability)[: 2 * _BARS]
    labels = [_label(model.name) for model in models]
    lines = max(label.count("\n") for label in labels) + 1
    heights = [len(models) * (0.14 + 0.16 * lines), len(terms) * 0.3]
    with drawing(7, 1.5 + sum(heights)) as figure:
        above, below = figure.subplots(2, sharex=True, height_ratios=heights)
        _bars(above, labels, [model.posterior for model in models], [model.prior for model in models], COLOURS[0])
        rows = [row for _, row in terms]
        names = [_label(name) for name, _ in terms]
        _bars(below, names, [row.probability for row in rows], [row.prior for row in rows], COLOURS[2])
        above.set_title("Models" + _part(len(models), len(result.order)))
        below.set_title("Inclusion of terms" + _part(len(terms), len(result.inclusion)))
        below.set(xlim=(0, 1.1), xticks=np.linspace(0, 1, 6))
        below.set_xlabel(f"Posterior probability under {result.problem.prior.name} (black marks: prior)")
    return figure


def scale_plot(result: Selection) -> Plot:
    problem = result.problem
    rows = result.order[result.order != 0][:_CURVES]
    best = replace(problem, models=problem.models[np.append(0, rows)])
    curves = np.array(
        [replace(best, prior=problem.prior.stretched(x)).estimates(0.01, quiet=True).log_bf[1:] for x in _STRETCHES]
    )
    scales = {float(problem.prior.scales[term]) for term in problem.prior.terms.compared}
    used = scales.pop() if len(scales) == 1 else None
    x, middle = _STRETCHES * (used or 1), len(_STRETCHES) // 2
    names = [model.name for model in result.top(_CURVES + 1) if model.terms][:_CURVES]
    labels = [_label(name, 70) for name in names]
    legend_height = 0.2 * sum(label.count("\n") + 1 for label in labels)
    with drawing(9 if len(rows) > 1 else 6.4, 3.8 + legend_height) as figure:
        panels = figure.subplots(1, 1 + (len(rows) > 1), sharex=True, squeeze=False)[0]
        titles = "Against the null", "Against the most probable of these"
        for panel, values, title in zip(panels, (curves, curves - curves[:, :1]), titles, strict=False):
            panel.axvline(x[middle], color=GREY, linewidth=0.8, linestyle=":")
            lines = panel.plot(x, values, marker="o", markevery=[middle])
            panel.set_xscale("log", base=2)
            panel.xaxis.set(major_formatter=FuncFormatter(lambda r, _: f"{r:.3g}"), minor_locator=NullLocator())
            panel.set(title=title, ylabel="log Bayes factor", xticks=x[::4])
            panel.set_xlabel(f"{'Scale r' if used else 'Multiple of each scale r'} under {problem.prior.name}")
        if len(rows) > 1:
            _focus(panels[1], curves - curves[:, :1])
        figure.legend(lines, labels, loc="outside lower center")
    return figure


def _focus(panel: Any, differences: Any) -> None:
    """Leave out models that are far behind at every scale, so that the close ones can be told apart."""
    close = differences[:, differences.max(axis=0) > -math.log(1e4)]
    if close.shape[1] > 1:
        margin = 0.08 * np.ptp(close) + 0.01
        panel.set_ylim(close.min() - margin, close.max() + margin)


def _bars(panel: Any, labels: list[str], values: list[float], priors: list[float], colour: str) -> None:
    places = np.arange(len(labels))
    panel.barh(places, values, color=colour, height=0.7)
    panel.vlines(priors, places - 0.42, places + 0.42, color="black", linewidth=1.2)
    for place, value, prior in zip(places, values, priors, strict=True):
        start = prior if 0 < prior - value < 0.1 else value
        panel.text(start + 0.01, place, f"{value:.3f}", verticalalignment="center", fontsize=9)
    panel.set(yticks=places, yticklabels=labels, ylim=(len(labels) - 0.4, -0.6))


def _label(name: str, width: int = 40) -> str:
    return "\n".join(map(plain, textwrap.wrap(name, width, max_lines=3, placeholder=" ...")))


def _part(shown: int, count: int) -> str:
    return f" (the best {shown} of {count:,})" if shown < count else ""
