"""Data, models and a prior, ready to be evaluated."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from operator import call
from typing import TYPE_CHECKING, Any

import numpy as np

from bayesproof.selection.anova_table import AnovaTable
from bayesproof.selection.priors import NamedPrior
from bayesproof.selection.raw_data import RawData
from bayesproof.workers.parallel import map_parallel
from numeric.arrays import Flags, Floats
from numeric.models.compare import Estimates, compare, in_turn
from numeric.models.design import Block
from numeric.subsets.regression import COLLINEAR
from numeric.subsets.variables import Variables

if TYPE_CHECKING:
    from numeric.certified import Certified

_WORTH_WORKERS = 10  # seconds, as forecast; the first tasks are a poor guide, since they pay for imports


@dataclass(frozen=True, eq=False)
class Problem:
    data: RawData | AnovaTable
    prior: NamedPrior
    models: Flags  # over the compared terms, with the null first

    @np.errstate(under="ignore")
    def estimates(self, tolerance: float | None, quiet: bool = False, log_odds: Floats | None = None) -> Estimates:
        """Each model's Bayes factor. Among very many, the prior's `log_odds` choose those that get the least error."""
        (blocks, kept, models), prior = self.arranged, self.prior
        variables, run = variables_of(self.data, blocks, kept), in_turn if quiet else _with_progress
        if prior.shared:
            return variables.with_one_g(prior.one_g(variables.regression.dof), models, tolerance)
        if prior.has_one_g and len(models) > 2:
            regression = variables.regression
            if not regression.is_wide and regression.least_singular_value > COLLINEAR:
                quick = variables.with_one_g(prior.one_g(regression.dof), models, tolerance)
                if (quick.error <= quick.target).all():  # else `compare` may do better, in exact arithmetic
                    return quick
        elif prior.has_own_g and variables.suit_batches(models, tolerance):
            odds = np.zeros(len(models)) if log_odds is None else log_odds
            return variables.in_batches(prior.law, models, odds, tolerance, run)
        return compare(variables.data, blocks, models, prior.law, kept=kept, tolerance=tolerance, run=run)

    def certified(self, digits: int) -> "list[Certified | None]":
        from numeric.models.digits import certified_log_bfs
        from numeric.subsets.digits import certified_with_one_g

        blocks, kept, models = self.arranged
        data = variables_of(self.data, blocks, kept).data
        if self.prior.shared:
            return certified_with_one_g(data, blocks, kept, models, self.prior.exact_g, digits)
        return certified_log_bfs(data, blocks, models, self.prior.law, digits, kept)

    @cached_property
    def arranged(self) -> tuple[list[Block], list[Block], Flags]:
        """The blocks in use, in an order that does not depend on the formula's; the kept ones; the models' flags."""
        terms = self.prior.terms
        blocks = [self.prior.block(term) for term in terms.with_g]
        flags = np.hstack([self.models, np.ones((len(self.models), len(terms.random)), bool)])
        order = sorted(np.flatnonzero(flags.any(axis=0)), key=lambda i: (sorted(blocks[i].factors), blocks[i].products))
        return [blocks[i] for i in order], [self.prior.block(term) for term in terms.kept], flags[:, order]


def variables_of(data: RawData | AnovaTable, blocks: Sequence[Block], kept: Sequence[Block]) -> Variables:
    """The data reduced to these blocks. In an ANOVA table, a pooled block does not span its margins."""
    spans = [replace(block, projected=False) if block.pooled else block for block in blocks]
    return Variables(data.reduced(spans, kept), blocks, kept)


def _with_progress(tasks: Sequence[Callable[[], Any]], seconds: float) -> Sequence[Any]:
    return map_parallel(call, tasks, "Integrating", jobs=None if seconds > _WORTH_WORKERS else 1)
