"""The two-way study: how often each prior finds the true model."""

import re
from collections.abc import Mapping, Sequence
from itertools import product
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from bayesproof.errors import BadInput
from bayesproof.simulation.study import Study, limit_study, read_numbers
from numeric.exact import exact
from numeric.inputs import Input
from numeric.studies.two_way import METHODS, MODELS, TwoWayLayout, TwoWaySetting

if TYPE_CHECKING:
    from bayesproof.plotting import Plot

_LEVELS = Input("levels", "the levels of both factors", "integer", "2", "100", is_list=True)
_PER_CELL = Input("per_cell", "the observations in each cell", "integer", "2", "1e5")
_EFFECTS = Input("effects", "Cohen's f of each true term", low="0", high="100", open_ends=("0",))
_TRUE_MODEL = Input("a true model", "the model of the data", "choice", choices=tuple(MODELS))
_LEGENDS = ("Rouder (default)", "Zellner–Siow, r = 1", "Zellner–Siow, scaled", "hyper-g", "BIC")


class TwoWayStudy(Study):
    """For each setting and method, the share of replicates that is `correct`, and the true model's `posterior`."""

    name = "two-way"
    methods: ClassVar[Mapping[str, str]] = dict(zip(METHODS, _LEGENDS, strict=True))
    measures: ClassVar[Mapping[str, str]] = {
        "correct": "How often the true model is picked",
        "posterior": "Mean posterior probability of the true model",
    }
    setting_columns = ("levels", "true_model", "effect", "per_cell")

    def plot(self, measure: str = "correct", effect: Any = None) -> "Plot":
        """A measure against the cells' size, by layout and true model, at one effect: by default the middle one."""
        from bayesproof.plotting import drawing

        meaning = self._meaning(measure)
        effects = sorted(size for (size,) in self.distinct("effect") if size) or [0]
        effect = effects[len(effects) // 2] if effect is None else float(exact(effect, "effect"))
        if effect not in effects:
            raise BadInput(f"the study has no effect {effect:g}; it has {', '.join(map(str, effects))}")
        layouts, truths = self.distinct("levels"), self.distinct("true_model")
        sizes = sorted(size for (size,) in self.distinct("per_cell"))
        with drawing(max(8.5, 0.6 + 2.3 * len(truths)), 1.3 + 1.9 * len(layouts)) as figure:
            grid = figure.subplots(len(layouts), len(truths), sharex=True, sharey=True, squeeze=False)
            for axes, ((levels,), (truth,)) in zip(grid.flat, product(layouts, truths), strict=True):
                wanted = levels, truth, 0 if truth == "null" else effect
                records = [r for r in self.results if (r["levels"], r["true_model"], r["effect"]) == wanted]
                self._draw(axes, records, "per_cell", measure)
                axes.set(title=f"{levels.replace('x', ' × ')}, truth: {truth}", xscale="log")
            ticks = sizes[:: 1 + len(sizes) // 7]
            axes.set_xticks(ticks, map(str, ticks))
            axes.minorticks_off()
            for axes in grid[-1]:
                axes.set_xlabel("observations per cell")
            figure.suptitle(meaning + (f", when each true term has f = {effect:g}" if effect else ""))
            figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=len(METHODS))
        return figure


def simulate_two_way(
    levels: Any = ("2x2", "3x3", "5x5"),
    per_cell: Any = (2, 5, 10, 20, 50),
    effects: Any = (0.1, 0.25, 0.4),
    true_models: str | Sequence[str] = ("null", "a", "a+b", "a*b"),
    *,
    replicates: int = 4000,
    seed: int = 0,
    jobs: int | None = None,
) -> TwoWayStudy:
    """Simulate balanced two-way layouts, and choose among the null, a, b, a+b and a*b by four priors and by BIC.

    The settings are every combination of `levels` (as "2x3" or (2, 3)), observations `per_cell`, `true_models` and
    `effects`, which are Cohen's f of each true term. Each takes one value or several. A setting's results depend only
    on itself, `replicates` and `seed`, and not on the number of `jobs` or on an enclosing `joblib.parallel_config`.

    >>> study = simulate_two_way("2x3", per_cell=20, effects=1, true_models="a*b", replicates=100)
    >>> study.results[0]["method"], study.results[0]["correct"]
    ('rouder', 1.0)
    """
    layouts, sizes, effects = _layouts(levels), read_numbers(_PER_CELL, per_cell), read_numbers(_EFFECTS, effects)
    names = true_models.split(",") if isinstance(true_models, str) else true_models
    truths = dict.fromkeys(_TRUE_MODEL.read("".join(str(name).lower().split())) for name in names or [""])
    causes = [(truth, effect) for truth in truths for effect in ([0.0] if truth == "null" else effects)]
    limit_study(len(layouts), len(causes) * len(sizes))
    settings = {
        TwoWaySetting(TwoWayLayout(a, b, size), truth, effect): (f"{a}x{b}", truth, effect, size)
        for (a, b), (truth, effect), size in product(layouts, causes, sizes)
    }
    return TwoWayStudy.run(settings, replicates, seed, jobs)


def _layouts(levels: Any) -> list[tuple[int, int]]:
    """
    >>> _layouts("2x3,4x4"), _layouts((2, 3)), _layouts(["2x3", (4, 4)])
    ([(2, 3), (4, 4)], [(2, 3)], [(2, 3), (4, 4)])
    """
    if isinstance(levels, str):
        levels = levels.split(",")
    if np.iterable(levels):
        levels = [re.split("[xX×]", item) if isinstance(item, str) else item for item in levels]
    layouts = read_numbers(_LEVELS, levels)
    if any(len(layout) != 2 for layout in layouts):
        raise BadInput("levels are given for both factors of each layout, as in 2x3,4x4")
    return layouts
