"""The residuals of all the neighbours of a model, kept up to date as terms enter and leave it, for many chains at once.

The sweep operator changes the Gram matrix by a matrix of rank one. Those changes are stored and never applied, except
to the entries that the neighbours need. So a step costs the number of columns times the number of sweeps so far.
"""

import numpy as np

from numeric.arrays import Flags, Floats, Integers
from numeric.subsets.regression import LEAST_PIVOT, Regression


class Sweeps:
    """A model for each chain, with room for `steps` flips. A `ridge` is added to each chain's diagonal."""

    def __init__(self, regression: Regression, models: Flags, steps: int, ridge: Floats | None = None) -> None:
        self.regression, self.gram, widths = regression, regression.gram, regression.widths
        self.models, self.chains = np.zeros_like(models), np.arange(len(models))
        self.widest, sizes = int(widths.max()), models.sum(axis=1)
        self.diagonal = np.tile(self.gram.diagonal(), (len(models), 1))
        if ridge is not None:
            self.diagonal[:, :-1] += ridge
        self.products = np.tile(self.gram[-1], (len(models), 1))  # with y
        room = (sizes.max() + steps) * self.widest
        self.changes, self.scales = np.empty((len(models), room, len(self.gram))), np.empty((len(models), room))
        self.count = 0
        # For each width: its terms, their columns, and each chain's entries within each of those terms.
        self.blocks = []
        for width in np.unique(widths[widths > 1]).tolist():
            terms = np.flatnonzero(widths == width)
            columns = regression.starts[terms] + np.arange(width)[:, None]
            self.blocks.append((terms, columns, np.zeros((width, width, len(models), len(terms)))))
        members = np.argsort(~models, axis=1, kind="stable")
        for place in range(sizes.max()):
            self.flip(members[:, place], place < sizes)

    @property
    def sse(self) -> Floats:
        return self.products[:, -1]

    def flip(self, terms: Integers, active: Flags) -> None:
        """Let one term enter or leave the model of each active chain."""
        leaving, widths = self.models[self.chains, terms], self.regression.widths[terms] * active
        for place in range(widths.max()):
            moving = place < widths
            self._sweep(self.regression.starts[terms] + place * moving, leaving, moving)
        self.models[self.chains, terms] = leaving ^ active

    def neighbours(self) -> tuple[Floats, Floats]:
        """For each chain and term: the residual after a flip, and the factor by which |X'X + ridge| then changes.

        That factor is 0 if the term is collinear with the model.
        """
        starts = self.regression.starts if self.blocks else slice(-1)
        gain, determinant = _one_column(self.diagonal[:, starts], self.products[:, starts])
        for terms, columns, block in self.blocks:
            block, products = block.copy(), self.products[:, columns].swapaxes(0, 1)
            block[np.diag_indices(len(block))] = self.diagonal[:, columns].swapaxes(0, 1)
            while len(block) > 1:
                ratios = block[0, 1:] / np.where(np.abs(block[0, 0]) > LEAST_PIVOT, block[0, 0], np.inf)
                block, products = block[1:, 1:] - block[0, 1:, None] * ratios, products[1:] - products[0] * ratios
                more, factor = _one_column(block[0, 0], products[0])
                gain[:, terms] += more
                determinant[:, terms] *= factor
        return self.sse[:, None] - gain, determinant

    def _sweep(self, columns: Integers, leaving: Flags, moving: Flags) -> None:
        chains, count = self.chains, self.count
        changes, pivots = self.changes[:, :count], np.where(moving, self.diagonal[chains, columns], np.inf)
        weights = changes[chains, :, columns] * self.scales[:, :count]
        change = self.gram[columns] - (weights[:, None] @ changes)[:, 0]
        change[chains, columns] = np.where(moving, pivots + np.where(leaving, 1, -1), 0)
        self.changes[:, count], self.scales[:, count] = change, 1 / pivots
        self.count += 1
        scaled = change / pivots[:, None]
        self.products -= scaled * change[:, -1:]
        self.diagonal -= scaled * change
        self.diagonal[chains[moving], columns[moving]] = -1 / pivots[moving]
        for _, within, block in self.blocks:
            block -= scaled[:, within].swapaxes(0, 1)[:, None] * change[:, within].swapaxes(0, 1)


def _one_column(pivots: Floats, products: Floats) -> tuple[Floats, Floats]:
    sizes = np.abs(pivots)
    if sizes.min() > LEAST_PIVOT:
        return products * products / pivots, sizes
    usable = sizes > LEAST_PIVOT
    return products * products / np.where(usable, pivots, np.inf), sizes * usable
