"""The contrast study: three Bayes factors beside the t test."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar

from bayesproof.errors import BadInput
from bayesproof.simulation.sample_sizes import SampleSizes
from bayesproof.simulation.study import Study, limit_study, read_numbers, typed_list
from numeric.bayes_factors import ALTERNATIVE, SIZES, read_scale
from numeric.inputs import Input
from numeric.studies.contrasts import METHODS, ContrastSetting

if TYPE_CHECKING:
    from bayesproof.plotting import Plot

MAX_GROUPS = 100

_WEIGHTS = Input("weights", "each group's weight", low="-1e6", high="1e6", is_list=True)
_THETA = Input("theta", "the true contrast, in units of σ", low="-1e6", high="1e6")
_ALPHA = Input("alpha", "the level of the t test", low="1e-12", high="1", open_ends=("1",))
_THRESHOLD = Input("threshold", "the Bayes factor above which the null is rejected", low="1e-12", high="1e12")
_CHANCE = Input("chance", "the chance to reach", low="0.5", high="0.999999")
_LEGENDS = ("divergence-based", "intrinsic", "t test", "JZS")
_SIZES = ("5,5", "50,50", "3,7", "10,90", "10,10,10", "3,7,20", "10,10,10,10,10,10", "3,3,5,9,20,20")

SizesAndWeights = tuple[tuple[int, ...], tuple[float, ...]]


class ContrastStudy(Study):
    """For each setting and method: how often the null is `rejected` and `supported`, and H1's mean `posterior`."""

    name = "contrast"
    methods: ClassVar[Mapping[str, str]] = dict(zip(METHODS, _LEGENDS, strict=True))
    measures: ClassVar[Mapping[str, str]] = {
        "rejected": "How often the null is rejected",
        "posterior": "Mean posterior probability of the alternative",
        "supported": "How often the evidence is for the null",
    }
    setting_columns = ("k", "sizes", "weights", "theta")

    def plot(self, measure: str = "rejected") -> "Plot":
        """A measure against the true θ, with a panel for each design."""
        from bayesproof.plotting import drawing

        meaning, designs = self._meaning(measure), self.distinct("sizes", "weights")
        if measure == "rejected":
            meaning += ": BF > {threshold:g}, or p < {alpha:g}".format(**self.options)
        elif measure == "supported":
            meaning += f": BF < {min(self.options['threshold'], 1 / self.options['threshold']):.3g}"
        if self.options["alternative"] != "two-sided":
            meaning += " (one-sided)"
        columns = min(4, len(designs))
        lines = math.ceil(len(designs) / columns)
        with drawing(max(6.4, 0.6 + 2.3 * columns), max(4, 1.1 + 2.1 * lines)) as figure:
            for index, design in enumerate(designs):
                axes = figure.add_subplot(lines, columns, index + 1)
                self._draw(axes, [r for r in self.results if (r["sizes"], r["weights"]) == design], "theta", measure)
                sizes, weights = (text if len(text) <= 28 else text[:27] + "…" for text in design)
                axes.set_title(f"n = {sizes}\nγ = {weights.replace('-', '−')}", fontsize=9)
                axes.set_xlabel("true θ / σ" if index + columns >= len(designs) else "")
                axes.tick_params(labelleft=index % columns == 0)
            figure.suptitle(meaning)
            figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=len(METHODS))
        return figure


def simulate_contrast(
    sizes: Any = None,
    weights: Any = None,
    theta: Any = "0:2:0.2",
    *,
    alternative: str = "two-sided",
    alpha: Any = 0.05,
    threshold: Any = 1,
    scale: Any = "medium",
    chance: Any = None,
    replicates: int = 250_000,
    seed: int = 0,
    jobs: int | None = None,
) -> Any:
    """Simulate tests of θ = Σγⱼμⱼ = 0 by the divergence-based, intrinsic and JZS Bayes factors, and by the t test.

    `sizes` and `weights` are each a list, or several. Each list of sizes meets every list of weights of its length,
    at each true `theta`, in units of σ. By default the weights compare the first group with the last, and with the mean
    of the others. A Bayes factor above `threshold` rejects the null, and so does a p-value below `alpha`. A Bayes
    factor below 1/`threshold` supports it. `scale` is that of the JZS prior. The result is a `ContrastStudy`.

    With `chance`, nothing is drawn, and the result is `SampleSizes`: the multiple of `sizes` (by default 1, 1) at which
    each test has that chance of rejecting a false null, or of supporting a true one.

    >>> study = simulate_contrast([10, 10, 20], weights=[1, 1, -2], theta=0, replicates=100_000)
    >>> study.results[2]["method"], round(study.results[2]["rejected"], 2)
    ('classical', 0.05)
    >>> simulate_contrast(theta=0.5, chance=0.8).results[2]["sizes"]
    '64,64'
    """
    designs, thetas = _designs(sizes, weights, as_ratios=chance is not None), read_numbers(_THETA, theta)
    limit_study(len(designs), len(thetas))
    options: dict[str, Any] = {
        "alternative": ALTERNATIVE.read(alternative),
        "alpha": float(_ALPHA.read_exactly(alpha)),
        "threshold": float(_THRESHOLD.read_exactly(threshold)),
        "scale": float(read_scale(scale)),
    }
    settings = {
        ContrastSetting(ns, gammas, true, **options): (len(ns), typed_list(ns), typed_list(gammas), true)
        for ns, gammas in designs
        for true in thetas
    }
    if chance is not None:
        return SampleSizes.find(list(settings), float(_CHANCE.read_exactly(chance)), jobs, **options)
    return ContrastStudy.run(settings, replicates, seed, jobs, **options)


def _designs(sizes: Any, weights: Any, as_ratios: bool) -> list[SizesAndWeights]:
    contrasts = [] if weights is None else read_numbers(_WEIGHTS, weights)
    lengths = dict.fromkeys(map(len, contrasts))
    if sizes is None and as_ratios:
        sizes = [[1] * k for k in lengths or [2]]
    elif sizes is None:
        sizes = [groups for k in lengths for groups in ([10] * k, range(5, 5 * k + 1, 5))] or _SIZES
    samples = read_numbers(SIZES, sizes)
    if as_ratios:
        samples = list(dict.fromkeys(tuple(n // math.gcd(*ns) for n in ns) for ns in samples))
    limit_study(max(len(samples), len(contrasts)), 1)
    for gammas in contrasts:
        if max(map(abs, gammas)) < 1e-6:
            raise BadInput(f"the weights {typed_list(gammas)} test nothing: one must be at least 1e-6 in size")
        if all(len(ns) != len(gammas) for ns in samples):
            raise BadInput(f"the weights {typed_list(gammas)} are for {len(gammas)} groups, and no list of sizes is")
    designs = []
    for ns in samples:
        if len(ns) > MAX_GROUPS:
            raise BadInput(f"a design has {len(ns):,} groups, and the limit is {MAX_GROUPS}")
        if max(ns) == 1 and not as_ratios:
            raise BadInput(f"the sizes {typed_list(ns)} leave no degrees of freedom: some size must exceed 1")
        fitting = [gammas for gammas in contrasts or _usual_weights(len(ns)) if len(gammas) == len(ns)]
        if not fitting:
            raise BadInput(f"the sizes {typed_list(ns)} are for {len(ns)} groups, and no list of weights is")
        designs += [(ns, gammas) for gammas in dict.fromkeys(fitting)]
    return designs


def _usual_weights(k: int) -> list[tuple[float, ...]]:
    """The first group against the last, and against the mean of the others."""
    return [(1.0,)] if k == 1 else [(1.0, *[0.0] * (k - 2), -1.0), (1.0, *[-1 / (k - 1)] * (k - 1))]
