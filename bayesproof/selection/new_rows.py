"""Rows to predict, coded as the data were."""

import numpy as np
import pandas as pd

from bayesproof.errors import BadInput
from bayesproof.files import Kind, read_columns
from bayesproof.files.cells import fold, tidy
from bayesproof.files.columns import column_names
from bayesproof.selection.nesting import find_parents
from bayesproof.selection.raw_data import RawData
from bayesproof.selection.terms import FormulaTerms
from numeric.arrays import Floats
from numeric.effects.posterior import Posterior
from numeric.models.design import Codes, combined


def read_new_rows(
    frame: pd.DataFrame, data: RawData, terms: FormulaTerms, posterior: Posterior
) -> tuple[dict[str, Codes], dict[str, Floats]]:
    """The design's codes of the factors, and the covariates less the data's means. A random factor may be absent."""
    present = set(map(fold, column_names(frame)))
    if not len(frame):
        raise BadInput("there are no new rows to predict")
    design, blocks = posterior.design, {block.name for block in (*posterior.blocks, *posterior.kept)}
    needed = dict.fromkeys(name for term in terms.every if term.name in blocks for name in term.columns)
    names = [name for name in needed if name not in terms.random_factors or fold(tidy(name)) in present]
    kinds: dict[str, Kind] = {name: "factor" if name in data.factors else "numbers" for name in names}
    try:
        columns = read_columns(frame, kinds, similar="keep")
        if len(columns.dropped):
            raise BadInput(f"row {columns.dropped[0]} has a missing value, so it cannot be predicted")
        codes = {
            name: np.array([data.columns.factors[name].find(label) for label in factor.levels])[factor.codes]
            for name, factor in columns.factors.items()
        }
    except BadInput as error:
        raise BadInput(f"in the new rows: {error}") from None

    # The design may number a nested factor's levels afresh within each of its parents.
    parents, levels = find_parents(terms.typed, data.factors), dict(codes)
    for name in codes:
        used = design.levels[name][design.cell]
        if not np.array_equal(used, data.columns.factors[name].codes):
            nest = sorted(parents[name] & codes.keys() | {name})
            cells = combined([np.append(data.columns.factors[f].codes, codes[f]) for f in nest], data.n + len(frame))
            known = np.full(cells.max() + 1, -1)
            known[cells[: data.n]] = used
            levels[name] = known[cells[data.n :]]
            if levels[name].min() < 0:
                raise BadInput(
                    f"new row {levels[name].argmin() + 1} has a combination of {' and '.join(nest)} that the data lack"
                )
    old = data.columns.numbers
    return levels, {
        name: new.values - old[name].values[0] + old[name].centred[0] for name, new in columns.numbers.items()
    }
