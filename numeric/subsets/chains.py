"""Tempered Gibbs sampling in the manner of Zanella and Roberts (2019), for many chains at once.

Every step flips a term, chosen by how much the flip would raise the posterior. Each state then has an importance
weight. A term's inclusion is averaged from its conditional probability given the others, which the choice needs anyway.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Protocol

import numpy as np
from scipy.special import log_expit

from numeric.arrays import Flags, Floats, Integers, log_sum_exp
from numeric.subsets.hierarchy import NOTHING, UNDERFLOW, Hierarchy
from numeric.subsets.regression import Regression
from numeric.subsets.shared_g import SharedG
from numeric.subsets.sweeps import Sweeps

_TEMPERED = 0.25  # the weight of the rates that cross between correlated terms


class State(NamedTuple):
    models: Flags
    nodes: Integers | None = None  # of each term's own g


class Target(Protocol):
    """How the Bayes factor changes from a model to its neighbours."""

    block: ClassVar[int]  # steps, after which any g's are drawn, and the sweeps start afresh, free of rounding

    def start(self, state: State) -> Sweeps: ...

    def log_ratios(self, sweeps: Sweeps, state: State) -> tuple[Floats, Floats]:
        """Each chain's log Bayes factor (given its g's, if it has any), and the change at each flip."""

    def redrawn(self, state: State, random: np.random.Generator) -> State | None:
        """A reversible move of the g's, if the state has any."""


@dataclass(frozen=True)
class OneG:
    """The `Target` in which g is integrated out."""

    regression: Regression
    prior: SharedG

    block: ClassVar[int] = 48

    def start(self, state: State) -> Sweeps:
        return Sweeps(self.regression, state.models, self.block)

    def log_ratios(self, sweeps: Sweeps, state: State) -> tuple[Floats, Floats]:
        (sse, determinant), ranks = sweeps.neighbours(), self.regression.ranks
        interpolant, rank = self.prior.interpolant(self.regression), (sweeps.models @ ranks)[:, None]
        after = np.hstack([rank + np.where(sweeps.models, -ranks, ranks), rank])
        logs = interpolant(np.hstack([sse, sweeps.sse[:, None]]), interpolant.offsets(after))
        ratios = logs[:, :-1] - logs[:, -1:]
        return logs[:, -1], ratios if determinant.all() else np.where(determinant > 0, ratios, NOTHING)

    def redrawn(self, state: State, random: np.random.Generator) -> None:
        return None


class Visits(NamedTuple):
    """States of the chains, with a first axis of chains and a second of steps."""

    models: Flags
    log_odds: Floats  # of the posterior
    log_weights: Floats


class Run(NamedTuple):
    state: State  # at the end
    sums: Floats  # for each chain, the four sums of `hierarchy`, weighted
    thinned: Visits
    best: Visits  # one of each chain


class _Step(NamedTuple):
    log_odds: Floats
    log_ratios: Floats  # of the posterior, at each flip
    ratios: Floats
    rates: Floats  # cumulative over the terms, and scaled
    log_weights: Floats


def run(
    target: Target, hierarchy: Hierarchy, attention: Floats, blocks: int, stride: int, state: State, seed: Sequence[int]
) -> Run:
    """Take `blocks` blocks of steps, and record every `stride`-th state. `attention` multiplies each term's rates."""
    random, (chains, terms), steps = np.random.default_rng(seed), state.models.shape, target.block
    sums, thinned, every = np.full((chains, 4, terms), NOTHING), [], np.arange(chains)
    best = Visits(state.models.copy(), np.full(chains, NOTHING), np.full(chains, NOTHING))
    models, log_odds, log_weights = np.empty((steps, chains, terms), bool), *np.empty((2, steps, chains))
    log_ratios, ratios = np.empty((2, steps, chains, terms))
    for block in range(blocks):
        sweeps = target.start(state)
        for index, uniform in enumerate(random.random((steps, chains, 1))):
            step = _look(target, hierarchy, attention, sweeps, state)
            models[index], log_odds[index], log_weights[index] = sweeps.models, step.log_odds, step.log_weights
            log_ratios[index], ratios[index] = step.log_ratios, step.ratios
            sweeps.flip((step.rates > uniform * step.rates[:, -1:]).argmax(axis=1), step.rates[:, -1] > 0)
        state = state._replace(models=sweeps.models)
        if (moved := target.redrawn(state, random)) is not None:
            # That move keeps the posterior, whereas the chain's own law is the posterior over the weight.
            before = _look(target, hierarchy, attention, sweeps, state).log_weights
            after = _look(target, hierarchy, attention, target.start(moved), moved).log_weights
            accepted = random.exponential(size=chains) > after - before
            state = State(state.models, np.where(accepted[:, None], np.asarray(moved.nodes), np.asarray(state.nodes)))
        sums = np.logaddexp(sums, _sums(models, log_ratios, ratios, log_weights))
        recorded = np.flatnonzero((block * steps + np.arange(steps)) % stride == 0)
        thinned.append([part[recorded].swapaxes(0, 1) for part in (models, log_odds, log_weights)])
        peaks = log_odds.argmax(axis=0)
        better = log_odds[peaks, every] > best.log_odds
        best.models[better], best.log_odds[better] = models[peaks, every][better], log_odds[peaks, every][better]
    visits = Visits(*(np.concatenate(parts, axis=1) for parts in zip(*thinned, strict=True)))
    return Run(state, sums, visits, Visits._make(np.expand_dims(part, 1) for part in best))


def _look(target: Target, hierarchy: Hierarchy, attention: Floats, sweeps: Sweeps, state: State) -> _Step:
    """With r for a flip's posterior ratio, a term enters at the rate √r + cr and leaves at the rate √r + c."""
    models, (log_bf, log_ratios) = sweeps.models, target.log_ratios(sweeps, state)
    sizes, odds = models.sum(axis=1), np.append(hierarchy.log_odds, NOTHING)
    log_ratios += np.where(models, (odds[sizes - 1] - odds[sizes])[:, None], (odds[sizes + 1] - odds[sizes])[:, None])
    if not hierarchy.is_free.all():
        log_ratios[~hierarchy.can_flip(models)] = NOTHING
    roots, shift = np.exp(log_ratios.clip(-600, 600) / 2), np.zeros((len(models), 1))
    ratios = roots * roots
    if log_ratios.max() < 600:
        rates = roots + _TEMPERED * np.where(models, 1, ratios)
    else:
        logs = np.logaddexp(log_ratios / 2, math.log(_TEMPERED) + np.where(models, 0, log_ratios))
        shift = logs.max(axis=1, keepdims=True)
        rates = np.exp(logs - shift)
    rates = (rates * attention * (log_ratios > NOTHING / 2)).cumsum(axis=1)
    return _Step(log_bf + odds[sizes], log_ratios, ratios, rates, -np.log(rates[:, -1]) - shift[:, 0])


def _sums(models: Flags, log_ratios: Floats, ratios: Floats, log_weights: Floats) -> Floats:
    """Each chain's four sums over a block of steps. A state's weight is split between it and each neighbour."""
    top = log_weights.max(axis=0)
    weights, stay, matched = np.exp(log_weights - top), 1 / (1 + ratios), log_ratios > NOTHING / 2
    move = ratios * stay
    parts = [np.where(models, stay, move), np.where(models, move, stay)]
    parts += [] if matched.all() else [part * matched for part in parts]
    sums = np.stack([np.einsum("sc,sct->ct", weights, part) for part in parts], axis=1)
    logs = np.log(np.maximum(sums, UNDERFLOW)) + top[:, None, None]
    if (small := np.nonzero(sums < UNDERFLOW))[0].size:
        chains, kinds, terms = small
        stays = models[:, chains, terms] == (kinds % 2 == 0)
        shares = log_expit(np.where(stays, -1, 1) * log_ratios[:, chains, terms])
        counted = matched[:, chains, terms] | (kinds < 2)
        logs[small] = log_sum_exp(np.where(counted, shares + log_weights[:, chains], NOTHING), 0)
    return np.tile(logs, (1, 4 // len(parts), 1))
