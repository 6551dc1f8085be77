"""From a frame of raw data to what `numeric.models` takes."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd

from bayesproof.display import Table
from bayesproof.errors import BadInput
from bayesproof.files import Columns, Factor, Kind, Numbers, Similar, read_columns
from bayesproof.selection.nesting import find_parents, numbered_within
from bayesproof.selection.terms import FormulaTerms
from numeric.models.design import Block, CodedDesign


class RawData:
    """The named columns of a frame, checked for what every model needs."""

    def __init__(
        self, frame: pd.DataFrame, response: str, terms: FormulaTerms, factors: Collection[str], similar: Similar | None
    ) -> None:
        if response in terms.columns:
            raise BadInput(f"{response!r} is the response, so it cannot be random or kept")
        grouped = {name for term in terms.every for v in term.variables if len(v) > 1 for name in v}
        if both := sorted(grouped.intersection(factors)):
            raise BadInput(f"group(...) joins covariates, but {both[0]!r} is a factor")
        kinds: dict[str, Kind] = {response: "numbers"}
        for name in terms.columns:
            kinds[name] = "factor" if name in factors else "numbers" if name in grouped else "either"
        self.columns = read_columns(frame, kinds, similar=similar)
        _check_columns(self.columns, response)
        self.factors, self.n = frozenset(self.columns.factors), len(self.columns.rows)
        self.response, self._parents = response, find_parents(terms.every, self.factors)
        self._designs: dict[frozenset[str], CodedDesign] = {}  # by the nested factors that are numbered afresh

    def reduced(self, blocks: Sequence[Block], kept: Sequence[Block]) -> CodedDesign:
        """The coded design. It is the same for every scale of a prior, so it is made once."""
        coded = frozenset(name for block in blocks for name in block.contrasts if self._parents[name])
        if coded not in self._designs:
            covariates = dict(self.columns.numbers)
            codes = {name: factor.codes for name, factor in self.columns.factors.items()}
            codes = numbered_within(codes, self._parents, coded)
            self._designs[coded] = CodedDesign(covariates.pop(self.response), codes, covariates)
        return self._designs[coded]

    def to_dict(self) -> dict[str, Any]:
        return self.columns.to_dict()

    def table(self) -> Table:
        return self.columns.table()


def _check_columns(columns: Columns, response: str) -> None:
    after = f" in the {len(columns.rows)} complete rows" if len(columns.dropped) else ""
    seen: dict[str, str] = {}
    every: dict[str, Numbers | Factor] = {**columns.numbers, **columns.factors}
    for name, read in every.items():
        if seen.setdefault(read.name, name) != name:
            raise BadInput(f"{seen[read.name]!r} and {name!r} are the same column; spell it one way")
    for name, numbers in columns.numbers.items():
        if np.ptp(numbers.centred) == 0:
            raise BadInput(f"the {'response' if name == response else 'covariate'} {name!r} has no variation{after}")
    for name, factor in columns.factors.items():
        if len(factor.levels) == 1:
            raise BadInput(f"the factor {name!r} has only one level{after}, {factor.levels[0]!r}; leave it out")
