"""What both studies share: reading settings, running them on any workers, and the result."""

import csv
import io
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar

import numpy as np

from bayesproof.display import Displayed, Table
from bayesproof.errors import BadInput
from bayesproof.saving import save_table
from bayesproof.values.cases import axis_values
from bayesproof.workers.parallel import map_parallel
from numeric.exact import exact
from numeric.inputs import Input
from numeric.studies.monte_carlo import Setting, batches, means_and_errors, sums

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

FORMAT = "bayesproof-simulation"
FORMAT_VERSION = 1
MAX_DESIGNS = 100  # each has its own panels in the plot
MAX_SETTINGS = 20_000
MAX_BATCHES = 1_000_000

_REPLICATES = Input("replicates", "the number of data sets for each setting", "integer", "2", "1e9")
_SEED = Input("seed", "the seed", "integer", "0", "1e40")

Record = dict[str, Any]
S = TypeVar("S", bound=Setting)


@dataclass(frozen=True, repr=False)
class Study(Displayed):
    """`results` has a record for each setting and method. Each figure's Monte Carlo standard error follows it."""

    replicates: int
    seed: int
    options: dict[str, Any]  # what all settings share
    results: list[Record]

    name: ClassVar[str]
    methods: ClassVar[Mapping[str, str]]  # each with its name in a legend
    measures: ClassVar[Mapping[str, str]]  # each with its meaning
    setting_columns: ClassVar[tuple[str, ...]]

    @classmethod
    def run(
        cls, settings: Mapping[S, Sequence[Any]], replicates: Any, seed: Any, jobs: int | None, **options: Any
    ) -> Self:
        """Simulate each setting, which is mapped to its values in `setting_columns`."""
        replicates, seed = int(_REPLICATES.read_exactly(replicates)), int(_SEED.read_exactly(seed))
        size = next(iter(settings)).batch_size
        each = math.ceil(replicates / size)
        if each * len(settings) > MAX_BATCHES:
            most = MAX_BATCHES // len(settings) * size
            raise BadInput(f"with {len(settings):,} settings, the limit is {most:,} replicates; take fewer of either")
        tasks = [batch for setting in settings for batch in batches(setting, replicates, seed)]
        parts = iter(map_parallel(sums, tasks, "Simulating", jobs=jobs))

        results = []
        for labels in settings.values():
            means, errors = means_and_errors(list(islice(parts, each)), replicates)
            for index, method in enumerate(cls.methods):
                record = dict(zip(cls.setting_columns, labels, strict=True), method=method)
                for measure, mean, error in zip(cls.measures, means[:, index], errors[:, index], strict=True):
                    figures = (None, None) if math.isnan(mean) else (float(mean), float(error))
                    record[measure], record[f"{measure}_error"] = figures
                results.append(record)
        return cls(replicates, seed, options, results)

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.results)

    def to_dict(self) -> dict[str, Any]:
        """The JSON of the command."""
        return {"format": FORMAT, **self._notes(), "results": self.results}

    def to_csv(self) -> str:
        """A plain CSV file, in which each row also says how it was made."""
        text, notes = io.StringIO(), self._notes()
        writer = csv.DictWriter(text, [*self.results[0], *notes], lineterminator="\n")
        writer.writeheader()
        writer.writerows(record | notes for record in self.results)
        return text.getvalue()

    def save(self, path: str | Path) -> None:
        """Write a CSV or JSON file, as the name's ending says, whole or not at all."""
        save_table(path, self.to_dict, self.to_csv)

    def blocks(self) -> Iterable[str | Table]:
        count = len(self.methods)
        settings = [self.results[start : start + count] for start in range(0, len(self.results), count)]
        places = max(3, math.ceil(math.log10(self.replicates) / 2) + 1)
        for measure, meaning in self.measures.items():
            shown = [index for index, record in enumerate(settings[0]) if record[measure] is not None]
            rows = [
                [str(records[0][column]) for column in self.setting_columns]
                + [_figure(records[index], measure, places) for index in shown]
                for records in settings
            ]
            header = [*self.setting_columns, *(settings[0][index]["method"] for index in shown)]
            yield Table(meaning, header, rows, len(self.setting_columns))
        options = "".join(
            f", {name} {value:.4g}" if name == "scale" else f", {name} {value}" for name, value in self.options.items()
        )
        yield f"{self.replicates:,} replicates of each setting, seed {self.seed}{options}. ± is one Monte Carlo SE."

    def distinct(self, *columns: str) -> list[tuple[Any, ...]]:
        """The values that these columns take together, in order of appearance."""
        return list(dict.fromkeys(tuple(record[column] for column in columns) for record in self.results))

    def _draw(self, axes: "Axes", records: Sequence[Record], x: str, measure: str) -> None:
        """A line for each method, in a band of two standard errors each way."""
        from bayesproof.plotting import COLOURS

        styles = zip(COLOURS, "os^Dv", ("-", "--", "-.", "-", ":"), strict=False)
        for (method, label), (colour, marker, dashes) in zip(self.methods.items(), styles, strict=False):
            own = (record for record in records if record["method"] == method and record[measure] is not None)
            if points := sorted((record[x], record[measure], 2 * record[f"{measure}_error"]) for record in own):
                xs, means, reaches = np.transpose(points)
                axes.plot(xs, means, color=colour, marker=marker, ls=dashes, ms=3.5, lw=1.3, label=label)
                axes.fill_between(xs, means - reaches, means + reaches, color=colour, alpha=0.25, lw=0)
        axes.set_ylim(-0.03, 1.03)
        axes.grid(axis="y", lw=0.4, alpha=0.5)

    def _meaning(self, measure: str) -> str:
        if measure not in self.measures:
            raise BadInput(f"the measure must be one of {', '.join(self.measures)}, not {measure!r}")
        return self.measures[measure]

    def _notes(self) -> Record:
        made = {"study": self.name, "replicates": self.replicates, "seed": self.seed}
        return {"format_version": FORMAT_VERSION, **made, **self.options}


def _figure(record: Record, measure: str, places: int) -> str:
    """A figure with its error, which is never shown as 0."""
    return f"{record[measure]:.{places}f} ±{max(record[f'{measure}_error'], 10**-places):.{places}f}"


def read_numbers(spec: Input, given: Any) -> list[Any]:
    """An option's distinct values: whole numbers or floats, or tuples of them if each value is a list."""
    kind = int if spec.kind == "integer" else float
    if given is None:
        raise BadInput(f"{spec.name} has no value")
    values = (tuple(kind(exact(item)) for item in text.split(",")) for text in axis_values(spec, given))
    return list(dict.fromkeys(items if spec.is_list else items[0] for items in values))


def limit_study(designs: int, each: int) -> None:
    """Refuse too many designs, or too many settings, of which there are `each` for a design."""
    for what, count, most in (("designs", designs, MAX_DESIGNS), ("settings", designs * each, MAX_SETTINGS)):
        if count > most:
            raise BadInput(f"that is {count:,} {what}, and the limit is {most:,}; split them among several studies")


def typed_list(numbers: tuple[float, ...]) -> str:
    """A list of numbers as a user would type it.

    >>> typed_list((1.0, -1 / 3, -0.5, 0.123456))
    '1,-1/3,-1/2,0.123456'
    """
    simple = (Fraction(number).limit_denominator(100) for number in numbers)
    return ",".join(str(ratio if float(ratio) == x else x) for x, ratio in zip(numbers, simple, strict=True))
