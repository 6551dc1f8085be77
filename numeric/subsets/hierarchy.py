"""Which subsets of the terms are models, and their prior probabilities, without listing them.

Inclusion rests on four sums for each term: over the models with it, over those without it, and the same two over the
matched models, in which that term alone can be added or dropped. Arrays of such sums hold logs, in that order.
"""

import math
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from scipy.special import gammaln

from numeric.arrays import Flags, Floats, Integers, log_sum_exp
from numeric.models.space import models_with_margins

NOTHING = -1e290  # the logarithm of 0, in a form that differences leave finite
UNDERFLOW = 1e-200  # a sum of scaled terms below this is done again on the log scale


@dataclass(frozen=True, eq=False)
class Hierarchy:
    """The models in which each term i comes with every term j < i for which `needs[i, j]`."""

    needs: Flags
    log_odds: Floats  # of one model, by its number of terms; NOTHING where there are too many

    @cached_property
    def is_free(self) -> Flags:
        """Which terms have no margin, and are the margin of no other."""
        return np.asarray(~(self.needs.any(axis=0) | self.needs.any(axis=1)))

    @cached_property
    def most_terms(self) -> int:
        return int(np.flatnonzero(self.log_odds > NOTHING)[-1])

    def count(self, most_terms: int | None = None) -> int:
        """The number of models, or of those with at most so many terms."""
        margins, eligible = self._margins
        pairs, counts = np.unique(np.column_stack([margins.sum(axis=1), eligible.sum(axis=1)]), False, False, True, 0)
        most = len(self.needs) if most_terms is None else most_terms
        return sum(
            count * sum(math.comb(free, extra) for extra in range(min(free, most - size) + 1))
            for (size, free), count in zip(pairs.tolist(), counts.tolist(), strict=True)
        )

    def allows(self, model: Flags) -> bool:
        return bool(model.sum() <= self.most_terms and not (self.needs[model] & ~model).any())

    def can_flip(self, models: Flags) -> Flags:
        """Which terms each model can gain or lose."""
        if self.is_free.all():
            return np.ones_like(models)
        needs, present = self.needs.astype(np.float32), models.astype(np.float32)
        return np.asarray(np.where(models, present @ needs, (1 - present) @ needs.T) == 0)

    def sums(self, models: Flags, logs: Floats) -> Floats:
        """The four sums of exp(logs) over these models."""
        if self.is_free.all():
            return np.tile(log_sums(np.hstack([models, ~models]).T, logs).reshape(2, -1), (2, 1))
        matched = self.can_flip(models)
        return log_sums(np.hstack([models, ~models, models & matched, ~models & matched]).T, logs).reshape(4, -1)

    def log_prior(self, models: Flags) -> Floats:
        return np.asarray(self.log_odds[models.sum(axis=1)] - self.log_total)

    @cached_property
    def log_total(self) -> float:
        """The log of the total prior odds of all models."""
        margins, eligible = self._margins
        return float(log_sum_exp(self._log_completions(margins.sum(axis=1), eligible.sum(axis=1))))

    @cached_property
    def prior_sums(self) -> Floats:
        """The four sums of the prior probabilities."""
        margins, eligible = self._margins
        size, free, is_margin = margins.sum(axis=1), eligible.sum(axis=1), self.needs.any(axis=0)

        def total(chosen: Flags, more: int, fewer: int) -> Floats:
            return log_sums(chosen.T, self._log_completions(size + more, np.maximum(free - fewer, 0)))

        addable = ~margins & self.can_flip(margins)
        of_margins = total(margins, 0, 0), total(~margins, 0, 0), total(addable, 1, 0), total(addable, 0, 0)
        present, absent = total(eligible, 1, 1), total(eligible, 0, 1)
        of_others = present, np.logaddexp(absent, total(~eligible, 0, 0)), present, absent
        return np.where(is_margin, of_margins, of_others) - self.log_total

    @cached_property
    def _margins(self) -> tuple[Flags, Flags]:
        """Each choice among the terms that are margins, and the other terms that are then free to enter."""
        is_margin = np.asarray(self.needs.any(axis=0))
        choices = models_with_margins(self.needs[is_margin][:, is_margin])
        margins = np.zeros((len(choices), len(is_margin)), bool)
        margins[:, is_margin] = choices
        return margins, self.can_flip(margins) & ~is_margin

    def _log_completions(self, sizes: Integers, free: Integers) -> Floats:
        """The odds of all the models that add any of `free` terms to a model of each size."""
        log_odds = np.append(self.log_odds, NOTHING)

        @cache
        def completions(size: int, free: int) -> float:
            extra = np.arange(free + 1)
            ways = gammaln(free + 1) - gammaln(extra + 1) - gammaln(free - extra + 1)
            return float(log_sum_exp(ways + log_odds[size + extra]))

        return np.array(list(map(completions, sizes.tolist(), free.tolist())))


def log_sums(chosen: Flags, logs: Floats) -> Floats:
    """log Σ exp(logs) over each row's choice, however far below the greatest term that lies."""
    top = logs.max()
    sums = chosen @ np.exp(logs - top)
    result: Floats = np.log(np.maximum(sums, UNDERFLOW)) + top
    if (small := sums < UNDERFLOW).any():
        result[small] = NOTHING
        small &= chosen.any(axis=1)
        result[small] = log_sum_exp(np.where(chosen[small], logs, NOTHING))
    return result
