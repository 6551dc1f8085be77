"""The plots of `select`'s models."""

import math
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.ticker import FuncFormatter, NullLocator

from bayesproof.plotting import COLOURS, GREY, Plot, drawing, plain
from bayesproof.selection import figures
from bayesproof.selection.problem import Problem
from bayesproof.selection.records import Inclusion, Model
from bayesproof.selection.terms import model_name

BARS = 12
CURVES = 5

_MOST_TERMS = 30
_SHORT = 40  # characters of a name that fits on a line
_STRETCHES = 2 ** np.linspace(-3, 3, 25)


@np.errstate(under="ignore")
def probabilities_plot(models: Sequence[Model], count: int, inclusion: Mapping[str, Inclusion], prior: str) -> Plot:
    """The best of `count` models. If their names are long, a column of dots shows each one's terms."""
    terms = dict(sorted(inclusion.items(), key=lambda item: -item[1].probability)[:_MOST_TERMS])
    named = all(len(model.name) <= _SHORT for model in models)
    titles = "Models" + _part(len(models), count), "Inclusion of terms" + _part(len(terms), len(inclusion))
    heights = [0.3 * len(models), 0.3 * len(terms)] if named else [1.6, 0.26 * len(terms)]
    with drawing(7 if named else 10, 1.5 + sum(heights)) as figure:
        if named:
            above, below = figure.subplots(2, sharex=True, height_ratios=heights)
            _bars(above, [m.name for m in models], [m.posterior for m in models], [m.prior for m in models], COLOURS[0])
        else:
            (above, corner), (dots, below) = figure.subplots(2, 2, height_ratios=heights, width_ratios=[5, 3])
            corner.set_axis_off()
            _columns(above, dots, models, list(terms))
        rows = terms.values()
        _bars(below, list(terms), [row.probability for row in rows], [row.prior for row in rows], COLOURS[2])
        above.set_title(titles[0])
        below.set(title=titles[1], xlim=(0, 1.1 if named else 1.2), xticks=np.linspace(0, 1, 6))
        below.tick_params(labelleft=named)
        figure.supxlabel(f"Posterior probability under {prior} (black marks: prior)", fontsize="medium")
    return figure


@np.errstate(under="ignore")
def scale_plot(problem: Problem, models: Sequence[Model]) -> Plot:
    """The Bayes factors of the problem's models against the prior's scale."""
    curves = np.array(
        [replace(problem, prior=problem.prior.stretched(x)).estimates(0.01, quiet=True).log_bf[1:] for x in _STRETCHES]
    )
    scales = {float(problem.prior.scales[term]) for term in problem.prior.terms.compared}
    used = scales.pop() if len(scales) == 1 else None
    x, middle = _STRETCHES * (used or 1), len(_STRETCHES) // 2
    short = all(len(model.name) <= 2 * _SHORT for model in models)
    names = [model.name if short or model is models[0] else _difference(model, models[0]) for model in models]
    labels = [_label(name, 90) for name in names]
    legend_height = 0.2 * sum(label.count("\n") + 1 for label in labels)
    with drawing(9 if len(models) > 1 else 6.4, 3.8 + legend_height) as figure:
        panels = figure.subplots(1, 1 + (len(models) > 1), sharex=True, squeeze=False)[0]
        titles = "Against the null", "Against the most probable of these"
        for panel, values, title in zip(panels, (curves, curves - curves[:, :1]), titles, strict=False):
            panel.axvline(x[middle], color=GREY, linewidth=0.8, linestyle=":")
            lines = panel.plot(x, values, marker="o", markevery=[middle])
            panel.set_xscale("log", base=2)
            panel.xaxis.set(major_formatter=FuncFormatter(lambda r, _: f"{r:.3g}"), minor_locator=NullLocator())
            panel.set(title=title, ylabel="log Bayes factor", xticks=x[::4])
            panel.set_xlabel(f"{'Scale r' if used else 'Multiple of each scale r'} under {problem.prior.name}")
        if len(models) > 1:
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
        start = prior if 0 < prior - value < 0.16 else value
        panel.text(start + 0.01, place, f"{value:.3f}", verticalalignment="center", fontsize=9)
    panel.set(yticks=places, yticklabels=list(map(_label, labels)), ylim=(len(labels) - 0.4, -0.6))


def _columns(above: Any, dots: Any, models: Sequence[Model], terms: list[str]) -> None:
    """A bar for each model, over a dot for each of its terms."""
    places, values = np.arange(len(models)), [model.posterior for model in models]
    bars = above.bar(places, values, color=COLOURS[0])
    if min(values) >= 0.001 or max(values) >= 0.01:  # longer labels would run together; the axis has the scale
        above.bar_label(bars, fmt="{:.3f}" if max(values) >= 0.01 else "{:.4f}", fontsize=8)
    above.hlines([model.prior for model in models], places - 0.45, places + 0.45, color="black", linewidth=1.2)
    above.set(xlim=(-0.6, len(models) - 0.4), xticks=[], ylim=(0, 1.2 * max(*values, *(m.prior for m in models))))
    present = np.array([[term in model.terms for term in terms] for model in models])
    dots.scatter(*present.nonzero(), s=70, color=COLOURS[0])
    dots.scatter(*(~present).nonzero(), s=6, color=GREY)
    dots.set(xlim=above.get_xlim(), xticks=places, xticklabels=places + 1, xlabel="Rank of the model")
    dots.set(yticks=range(len(terms)), yticklabels=list(map(_label, terms)), ylim=(len(terms) - 0.4, -0.6))


def _difference(model: Model, best: Model) -> str:
    added, dropped = (
        [term for term in one.terms if term not in other.terms] for one, other in ((model, best), (best, model))
    )
    changes = [f"{word} {model_name(terms)}" for word, terms in (("with", added), ("without", dropped)) if terms]
    return f"The first, {' and '.join(changes)}"


def _label(name: str, width: int = _SHORT) -> str:
    return "\n".join(map(plain, textwrap.wrap(name, width, max_lines=3, placeholder=" ...")))


def _part(shown: int, count: int) -> str:
    return f" (the best {shown} of {figures.count(count)})" if shown < count else ""
