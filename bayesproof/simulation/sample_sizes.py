"""The sample size at which each test of a contrast reaches a wanted power."""

import csv
import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from bayesproof.display import Displayed, Table
from bayesproof.saving import save_table
from bayesproof.simulation.study import Record, typed_list
from bayesproof.workers.parallel import map_parallel
from numeric.studies.contrasts import MAX_ROWS, METHODS, ContrastSetting

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False)
class SampleSizes(Displayed):
    """`results` has a record for each setting and method: the `sizes`, their total `n`, and the `chance` they give."""

    options: dict[str, Any]  # what all settings share
    results: list[Record]

    @classmethod
    def find(cls, settings: Sequence[ContrastSetting], chance: float, jobs: int | None, **options: Any) -> Self:
        found = map_parallel(_records, [(setting, chance) for setting in settings], "Finding sample sizes", jobs=jobs)
        return cls({"wanted_chance": chance, **options}, [record for records in found for record in records])

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.results)

    def to_dict(self) -> dict[str, Any]:
        """The JSON of the command."""
        return {**self.options, "results": self.results}

    def to_csv(self) -> str:
        text = io.StringIO()
        writer = csv.DictWriter(text, [*self.results[0], *self.options], lineterminator="\n")
        writer.writeheader()
        writer.writerows(record | self.options for record in self.results)
        return text.getvalue()

    def save(self, path: str | Path) -> None:
        """Write a CSV or JSON file, as the name's ending says, whole or not at all."""
        save_table(path, self.to_dict, self.to_csv)

    def blocks(self) -> Iterator[str | Table]:
        settings = [self.results[start : start + len(METHODS)] for start in range(0, len(self.results), len(METHODS))]
        shared = ("ratio", "weights", "theta", "goal")
        rows = [[str(each[0][key]) for key in shared] + [one["sizes"] or "none" for one in each] for each in settings]
        title = f"The group sizes that give a chance of {self.options['wanted_chance']:g} of the goal"
        yield Table(title, (*shared, *METHODS), rows, len(shared))
        rules = (
            "A Bayes factor rejects H0 above {threshold:g}, and supports it below {low:.4g}. "
            "The t test rejects at p < {alpha:g}, and never supports.\n"
            "The alternative is {alternative}, and the JZS scale {scale:.4g}."
        )
        low = min(self.options["threshold"], 1 / self.options["threshold"])
        yield rules.format(**self.options, low=low) + f" The chances are exact. The search ends at n = {MAX_ROWS:,}."


def _records(task: tuple[ContrastSetting, float]) -> list[Record]:
    setting, chance = task
    shared = {
        "ratio": ":".join(map(str, setting.sizes)),
        "weights": typed_list(setting.weights),
        "theta": setting.theta,
    }
    shared["goal"] = "support H0" if setting.is_null else "reject H0"
    found = ((method, setting.reaching(method, chance)) for method in METHODS)
    return [
        {
            **shared,
            "method": method,
            "sizes": enough and typed_list(enough.sizes),
            "n": enough and sum(enough.sizes),
            "chance": enough and enough.chance(method),
        }
        for method, enough in found
    ]
