"""The plot of `select`'s estimates."""

from collections.abc import Sequence

import numpy as np

from bayesproof.plotting import COLOURS, GREY, Plot, drawing, plain
from bayesproof.selection.effect_rows import Effect

_MOST_ROWS = 60


def effects_plot(rows: Sequence[Effect], response: str, title: str) -> Plot:
    """A panel for each term, since slopes have units of their own. The intercept, σ² and R² are left out."""
    effects = rows[1:-2]
    clearest = sorted(effects, key=lambda row: -abs(row.mean) / (row.sd or 1))[:_MOST_ROWS]
    terms: dict[str, list[Effect]] = {}
    for row in (row for row in effects if row in clearest):
        is_group = "+" in row.term and row.level is not None
        terms.setdefault(f"{row.term} {row.level}" if is_group else row.term, []).append(row)
    heights = [0.1 + 0.24 * len(own) for own in terms.values()]
    with drawing(7, 0.9 + sum(heights) + 0.3 * len(terms)) as figure:
        panels = figure.subplots(len(terms), height_ratios=heights, squeeze=False)[:, 0]
        for panel, own in zip(panels, terms.values(), strict=True):
            places = np.arange(len(own))
            panel.axvline(0, color=GREY, linewidth=0.8)
            panel.hlines(places, [row.lower for row in own], [row.upper for row in own], color=COLOURS[0], linewidth=2)
            panel.plot([row.mean for row in own], places, "o", color=COLOURS[0])
            labels = [plain(f"{row.term} = {row.level}" if row.level else row.term)[:60] for row in own]
            reach = 1.08 * max(abs(value) for row in own for value in (row.lower, row.mean, row.upper)) or 1
            panel.set(yticks=places, yticklabels=labels, ylim=(len(own) - 0.4, -0.6), xlim=(-reach, reach))
            panel.tick_params(axis="x", labelsize=8)
        part = f" (the {len(clearest)} clearest of {len(effects):,} effects)" * (len(clearest) < len(effects))
        panels[-1].set_xlabel(plain(f"Effect on {response}{part}"))
        figure.suptitle(plain(title), wrap=True)
    return figure
