"""Sums over every model with one g, in bounded memory.

The first terms are decided depth first, in batches. A batch then takes every subset of the last terms at once, as a
piece that fits in the processor's cache: a row for each of those subsets, and a column for each member of the batch.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial, reduce
from typing import NamedTuple

import numpy as np

from numeric.arrays import Flags, Floats, Integers, log_sum_exp
from numeric.models.compare import Runner, in_turn
from numeric.subsets.hierarchy import NOTHING, UNDERFLOW, Hierarchy, log_sums
from numeric.subsets.regression import Regression, SubsetResiduals, pivots
from numeric.subsets.shared_g import SharedG
from numeric.subsets.summary import (
    DRAWS,
    KEPT,
    MOST_ROUNDING,
    SubsetPosterior,
    rounding_in,
    too_close,
    with_null_first,
)

MAX_LISTED = 1 << 30
MAX_TERMS = 62  # a model is the bits of an integer

_PIECE = 1 << 17  # models
_LAST_TERMS = 8
_PER_TASK, _PER_SECOND = 1 << 25, 2e7  # models
_BATCH_ENTRIES = 1 << 20  # of all the matrices in a batch
_ROUNDING = 1e-6  # of a log Bayes factor, past which the sums are done again in long doubles


def can_list(hierarchy: Hierarchy) -> bool:
    return len(hierarchy.needs) <= MAX_TERMS and hierarchy.count() <= MAX_LISTED


def list_models(
    regression: Regression, prior: SharedG, hierarchy: Hierarchy, spread: Runner = in_turn, kept: int = KEPT
) -> SubsetPosterior:
    """The sums over all models, and the `kept` best. Those are fitted again by QR, which measures the rounding."""
    regression.check()
    for dtype in (float, np.longdouble):
        tree = _Tree(regression, prior, hierarchy, kept, dtype)
        random = np.random.default_rng(0)
        tally = reduce(lambda a, b: a.merged(b, kept, random), spread(tree.tasks(), hierarchy.count() / _PER_SECOND))
        best = tree.flags(tally.codes)
        models = with_null_first(best)
        log_bf, error = prior.estimates(regression, models)
        exact = (log_bf + hierarchy.log_odds[models.sum(axis=1)])[np.cumsum(best.any(axis=1)) * best.any(axis=1)]
        if (rounding := rounding_in(tally.logs, exact)) <= _ROUNDING:
            break
    if rounding > MOST_ROUNDING:
        raise too_close()
    slack = 4 * rounding + float(error.max())
    return SubsetPosterior(
        hierarchy,
        models,
        log_bf,
        error,
        tally.log_total - hierarchy.log_total,
        slack,
        tally.sums - tally.log_total,
        np.full(models.shape[1], slack),
        partial(tree.completed, tally.draws),
    )


class _Tally(NamedTuple):
    """Running totals over some models: their log weight, their four sums, the best, and draws of the first terms."""

    log_total: float
    sums: Floats
    codes: Integers
    logs: Floats
    draws: Integers

    def merged(self, other: "_Tally", kept: int, random: np.random.Generator) -> "_Tally":
        log_total = float(np.logaddexp(self.log_total, other.log_total))
        draws = np.where(random.random(DRAWS) < np.exp(self.log_total - log_total), self.draws, other.draws)
        best = _best([self.codes, other.codes], [self.logs, other.logs], kept)
        return _Tally(log_total, np.logaddexp(self.sums, other.sums), *best, draws)


class _PartialModels(NamedTuple):
    """Choices among the first terms, and for each the Gram matrix that is left of the other terms and y."""

    depth: int
    codes: Integers
    grams: Floats

    def parts(self, size: int) -> Iterator["_PartialModels"]:
        for start in range(0, len(self.codes), size):
            yield _PartialModels(self.depth, self.codes[start : start + size], self.grams[..., start : start + size])


@dataclass(frozen=True, eq=False)
class _Tree:
    regression: Regression
    prior: SharedG
    hierarchy: Hierarchy
    kept: int
    dtype: type

    @cached_property
    def last(self) -> Integers:
        """The narrowest of the terms that no other term constrains."""
        free = np.flatnonzero(self.hierarchy.is_free)
        return free[np.argsort(-self.regression.widths[free], kind="stable")][-_LAST_TERMS:]

    @cached_property
    def first(self) -> Integers:
        return np.setdiff1d(np.arange(len(self.regression.widths)), self.last)

    def flags(self, codes: Integers) -> Flags:
        bits = np.unpackbits(codes.astype("<i8")[:, None].view(np.uint8), axis=1, bitorder="little")
        return bits[:, : len(self.regression.widths)].view(bool)

    @cached_property
    def row_codes(self) -> Integers:
        """The subsets of the last terms."""
        bits = np.arange(1 << len(self.last))[:, None] >> np.arange(len(self.last)) & 1
        return np.asarray(bits @ (1 << self.last))

    @cached_property
    def gram(self) -> Floats:
        """The Gram matrix, in the order in which the terms are decided."""
        columns = [*self.regression.columns_of(np.append(self.first, self.last)), -1]
        table: Floats = self.regression.table[:, columns].astype(self.dtype)
        return table.T @ table

    def tasks(self) -> list[partial[_Tally]]:
        batch = _PartialModels(0, np.zeros(1, np.int64), self.gram[..., None])
        while len(batch.codes) * _PER_TASK < self.hierarchy.count() and batch.depth < len(self.first):
            batch = self._deeper(batch)
        return [partial(self.tally, part) for part in batch.parts(1)]

    def tally(self, root: _PartialModels) -> _Tally:
        """The totals over all the models that begin with these choices."""
        row_codes, random = self.row_codes, np.random.default_rng([*root.codes, 1])
        of_rows, sums = np.full(len(row_codes), NOTHING), np.full((4, len(self.regression.widths)), NOTHING)
        best_codes: list[Integers] = []
        best_logs: list[Floats] = []
        log_total, threshold, draws = NOTHING, NOTHING / 2, np.zeros(DRAWS, np.int64)
        for batch in self._ends(root):
            of_columns = np.empty(len(batch.codes))
            for part, logs in self._pieces(batch):
                codes, tops = batch.codes[part], logs.max(axis=1)
                if (good := np.flatnonzero(tops > threshold)).size:
                    rows, columns = np.nonzero(logs[good] > threshold)
                    best_codes.append(row_codes[good[rows]] | codes[columns])
                    best_logs.append(logs[good[rows], columns])
                    if sum(map(len, best_codes)) > 2 * self.kept:
                        kept, values = _best(best_codes, best_logs, self.kept)
                        best_codes, best_logs, threshold = [kept], [values], values[-1]
                by_row, of_columns[part] = _margins(logs, tops)
                of_rows = np.logaddexp(of_rows, by_row)
            sums = np.logaddexp(sums, self.hierarchy.sums(self.flags(batch.codes), of_columns))
            if (log_batch := log_sum_exp(of_columns)) > NOTHING / 2:  # reservoir sampling
                log_total = float(np.logaddexp(log_total, log_batch))
                replaced = random.random(DRAWS) < np.exp(log_batch - log_total)
                weights = np.exp(of_columns - of_columns.max())
                draws[replaced] = random.choice(batch.codes, replaced.sum(), p=weights / weights.sum())
        last = self.flags(row_codes)[:, self.last].T
        sums[:, self.last] = np.tile(log_sums(np.vstack([last, ~last]), of_rows).reshape(2, -1), (2, 1))
        return _Tally(log_total, sums, *_best(best_codes, best_logs, self.kept), draws)

    def completed(self, codes: Integers) -> Flags:
        """Draws of whole models, from draws of the first terms."""
        random, drawn = np.random.default_rng([0, 2]), []
        for some in np.array_split(codes, 1 + len(codes) * self.gram.size // _BATCH_ENTRIES):
            grams = self.gram[..., None]
            for term, width in zip(self.first, self.regression.widths[self.first], strict=True):
                grams = np.where(some >> term & 1, _eliminated(grams, width), grams[width:, width:])
            batch = _PartialModels(len(self.first), some, np.broadcast_to(grams, (*grams.shape[:2], len(some))))
            for part, logs in self._pieces(batch):
                drawn.append(some[part] | self.row_codes[(logs + random.gumbel(size=logs.shape)).argmax(axis=0)])
        return self.flags(np.concatenate(drawn))

    def _pieces(self, batch: _PartialModels) -> Iterator[tuple[slice, Floats]]:
        """The columns of each piece, and the log of the prior odds times the Bayes factor of its models."""
        regression, log_odds = self.regression, self.hierarchy.log_odds
        flags, row_flags = self.flags(batch.codes), self.flags(self.row_codes)
        interpolant, across = self.prior.interpolant(regression), _PIECE // len(row_flags)
        ranks, row_ranks = flags @ regression.ranks, row_flags @ regression.ranks
        # Rows differ only in a few ranks and sizes, so these tables are small, and their rows are copied whole.
        distinct, which = np.unique(row_ranks, return_inverse=True)
        offsets, row_sizes = interpolant.offsets(distinct[:, None] + ranks), row_flags.sum(axis=1)
        odds = log_odds[np.arange(len(self.last) + 1)[:, None] + flags.sum(axis=1)]
        expansion = lru_cache(maxsize=1)(partial(SubsetResiduals, regression.widths[self.last], dtype=self.dtype))
        for start in range(0, len(flags), across):
            part = slice(start, start + across)
            grams = batch.grams[..., part]
            sse = expansion(grams.shape[-1])(grams).astype(float, copy=False)
            collinear = np.isnan(sse) if np.isnan(sse.max()) else None
            if collinear is not None:
                if not regression.is_wide:
                    raise too_close()
                sse[collinear] = 1
            logs = interpolant(sse, offsets[which, part])
            logs += odds[row_sizes, part] if np.ptp(log_odds) else log_odds[0]
            if collinear is not None:
                logs[collinear] = NOTHING
            yield part, logs

    def _ends(self, batch: _PartialModels) -> Iterator[_PartialModels]:
        """Batches in which all the first terms are decided."""
        if batch.depth == len(self.first):
            yield batch
            return
        for part in batch.parts(1 << max((_BATCH_ENTRIES // len(batch.grams) ** 2 // 2).bit_length() - 1, 0)):
            yield from self._ends(self._deeper(part))

    def _deeper(self, batch: _PartialModels) -> _PartialModels:
        depth, codes, grams = batch
        term = self.first[depth]
        width, margins = self.regression.widths[term], (1 << np.flatnonzero(self.hierarchy.needs[term])).sum()
        allowed = (codes & margins == margins) & (np.bitwise_count(codes) < self.hierarchy.most_terms)
        taken = _eliminated(grams if allowed.all() else grams[..., allowed], width)
        both = np.concatenate([grams[width:, width:], taken], axis=-1)
        return _PartialModels(depth + 1, np.append(codes, codes[allowed] | 1 << term), both)


def _eliminated(grams: Floats, width: int) -> Floats:
    """The Schur complements of the first `width` columns."""
    for _ in range(width):
        grams = grams[1:, 1:] - grams[0, 1:, None] * (grams[0, 1:] / pivots(grams[0, 0]))
    return grams


def _margins(logs: Floats, tops: Floats) -> tuple[Floats, Floats]:
    """log Σ exp(logs) along each row and each column, where `tops` holds the rows' greatest values."""
    weights = logs - tops[:, None]
    np.exp(np.maximum(weights, -600, out=weights), out=weights)  # underflow is slow
    top = tops.max()
    sums = np.exp(np.maximum(tops - top, -600)) @ weights
    by_column = np.log(sums) + top
    if (small := sums < UNDERFLOW).any():
        part = logs[:, small]
        peaks = part.max(axis=0)
        by_column[small] = np.log(np.exp(np.maximum(part - peaks, -600)).sum(axis=0)) + peaks
    return np.log(weights.sum(axis=1)) + tops, by_column


def _best(codes: list[Integers], logs: list[Floats], count: int) -> tuple[Integers, Floats]:
    every, values = np.concatenate([np.zeros(0, np.int64), *codes]), np.concatenate([np.zeros(0), *logs])
    chosen = np.argpartition(-values, count)[:count] if len(values) > count else np.arange(len(values))
    chosen = chosen[np.argsort(-values[chosen], kind="stable")]
    return every[chosen], values[chosen]
