"""Data, models and a prior, ready to be evaluated."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import call
from typing import TYPE_CHECKING

import numpy as np

from bayesproof.selection.anova_table import AnovaTable
from bayesproof.selection.priors import Prior
from bayesproof.selection.raw_data import RawData
from bayesproof.workers.parallel import map_parallel
from numeric.models.compare import Estimates, Task, compare, in_turn
from numeric.models.design import Block
from numeric.models.integrator import Fits
from numeric.models.laws import Flags

if TYPE_CHECKING:
    from numeric.certified import Certified

_WORTH_WORKERS = 10  # seconds, as forecast; the first tasks are a poor guide, since they pay for imports


@dataclass(frozen=True, eq=False)
class Problem:
    data: RawData | AnovaTable
    prior: Prior
    models: Flags  # over the compared terms, with the null first

    @np.errstate(under="ignore")
    def estimates(self, tolerance: float | None, quiet: bool = False) -> Estimates:
        blocks, kept, models = self.arranged
        data, run = self.data.reduced(blocks, kept), in_turn if quiet else _with_progress
        return compare(data, blocks, models, self.prior.law, kept=kept, tolerance=tolerance, run=run)

    def certified(self, digits: int) -> "list[Certified | None]":
        from numeric.models.digits import certified_log_bfs

        blocks, kept, models = self.arranged
        return certified_log_bfs(self.data.reduced(blocks, kept), blocks, models, self.prior.law, digits, kept)

    @cached_property
    def arranged(self) -> tuple[list[Block], list[Block], Flags]:
        """The blocks in use, in an order that does not depend on the formula's; the kept ones; the models' flags."""
        terms = self.prior.terms
        blocks = [self.prior.block(term) for term in terms.with_g]
        flags = np.hstack([self.models, np.ones((len(self.models), len(terms.random)), bool)])
        order = sorted(np.flatnonzero(flags.any(axis=0)), key=lambda i: (sorted(blocks[i].factors), blocks[i].products))
        return [blocks[i] for i in order], [self.prior.block(term) for term in terms.kept], flags[:, order]


def _with_progress(tasks: Sequence[Task], seconds: float) -> Sequence[Fits]:
    return map_parallel(call, tasks, "Integrating", jobs=None if seconds > _WORTH_WORKERS else 1)
