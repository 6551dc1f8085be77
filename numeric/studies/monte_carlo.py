"""Means over replicates, in batches that may run anywhere and in any order."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from numeric.arrays import Floats

_DECIMALS = 9  # far below any Monte Carlo error, and far above what differs between two machines' arithmetic


class Setting(Protocol):
    """One point of a study."""

    @property
    def batch_size(self) -> int: ...

    @property
    def key(self) -> tuple[object, ...]:
        """What decides the law of the data. With the seed, it names the random stream."""

    def outcomes(self, random: np.random.Generator, count: int) -> Floats:
        """An array (measures, methods, count), such as whether each method picks a model, and its probability."""


class Batch(NamedTuple):
    setting: Setting
    seed: int
    start: int
    stop: int


def batches(setting: Setting, replicates: int, seed: int) -> list[Batch]:
    size = setting.batch_size
    return [Batch(setting, seed, start, min(start + size, replicates)) for start in range(0, replicates, size)]


def sums(batch: Batch) -> Floats:
    """The sums of a batch's outcomes, and of their squares. No other batch or setting affects them."""
    stream = np.random.SeedSequence(batch.seed, spawn_key=(batch.start, *repr(batch.setting.key).encode()))
    outcomes = batch.setting.outcomes(np.random.default_rng(stream), batch.stop - batch.start)
    return np.array([outcomes.sum(axis=-1), np.square(outcomes).sum(axis=-1)])


def means_and_errors(parts: Sequence[Floats], replicates: int) -> tuple[Floats, Floats]:
    """Each mean and its standard error. If all replicates agree, the error is what one that did not would give."""
    mean, square = np.sum(parts, axis=0) / replicates
    error = np.sqrt(np.maximum(square - mean**2, 0) / (replicates - 1))
    error = np.where(square == mean, np.maximum(error, 1 / replicates), error)  # outcomes that are 0 or 1
    return mean.round(_DECIMALS), error.round(_DECIMALS)
