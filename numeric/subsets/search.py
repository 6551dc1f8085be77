"""Rounds of independent chains, until their spread shows that every inclusion probability is known well enough.

The seeds and the grouping of the chains are fixed, so the result does not depend on the number of workers.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from numeric.arrays import Flags, Floats, Integers, log_sum_exp
from numeric.models.compare import Runner, in_turn
from numeric.subsets.chains import OneG, Run, State, Target, Visits, run
from numeric.subsets.hierarchy import Hierarchy, log_sums
from numeric.subsets.own_g import OwnG
from numeric.subsets.regression import Regression
from numeric.subsets.shared_g import SharedG
from numeric.subsets.summary import (
    DRAWS,
    KEPT,
    MOST_ROUNDING,
    SubsetPosterior,
    keys_of,
    rounding_in,
    too_close,
    with_null_first,
)

TOLERANCE = 0.01
STANDARD_ERRORS = 3
MOST_WORK = 2e9  # steps × terms, which is a few minutes of one core
KEPT_WITH_OWN_G = 1000  # models, each of which needs an integral

_PER_SECOND = 5e6  # steps × terms
_ENTRIES = 8000  # chains × terms in one task, at most
_RECORDED = 1 << 22  # states × terms, of one round
_LEAST_ATTENTION = 0.01
_BURN_IN = 0.2  # the first rounds are dropped, up to this share of all steps

Weigh = Callable[[Flags], tuple[Floats, Floats]]
"""The log Bayes factors and errors of models, which are the null and then the best, in order."""


class _Round(NamedTuple):
    """One round of the chains. Its weights sum to its number of blocks, as their scale changes with the flip rates."""

    blocks: int
    sums: Floats  # of each chain
    visits: Visits  # in one list
    chains: Integers  # of each visit

    @classmethod
    def of(cls, blocks: int, runs: Sequence[Run]) -> "_Round":
        sums = np.concatenate([each.sums for each in runs])
        models, log_odds, log_weights = (
            np.concatenate([np.concatenate([each.thinned[field], each.best[field]], axis=1) for each in runs])
            for field in range(3)
        )
        log_weights += math.log(blocks) - log_sum_exp(log_weights.ravel())
        visits = Visits(models.reshape(-1, models.shape[-1]), log_odds.ravel(), log_weights.ravel())
        sums += math.log(blocks) - log_sum_exp(sums[:, :2, 0].ravel())
        return cls(blocks, sums, visits, np.arange(len(sums)).repeat(log_odds.shape[1]))


def search(
    regression: Regression,
    prior: SharedG | OwnG,
    hierarchy: Hierarchy,
    weigh: Weigh,
    tolerance: float = TOLERANCE,
    spread: Runner = in_turn,
    seed: int = 0,
) -> SubsetPosterior:
    """Inclusion probabilities whose errors are within the `tolerance`, unless `MOST_WORK` is too little for that."""
    target: Target = prior if isinstance(prior, OwnG) else OneG(regression, prior)
    if isinstance(prior, SharedG):
        regression.check()
    terms = len(regression.widths)
    chains = 128 if terms <= 64 else 64
    models = _starts(regression, hierarchy, chains, np.random.default_rng(seed))
    groups = np.split(models, min(1 << max(math.ceil(math.log2(chains * terms / _ENTRIES)), 1), 8))
    states = [prior.first_state(group) if isinstance(prior, OwnG) else State(group) for group in groups]
    rounds: list[_Round] = []
    attention = np.ones(terms)
    blocks, most = (96 + terms) // target.block, MOST_WORK / (chains * terms * target.block)
    while True:
        stride = (
            blocks * target.block * chains * max(terms, 64) // _RECORDED | 1
        )  # odd, since sizes alternate between odd and even
        advance = partial(run, target, hierarchy, attention, blocks, stride)
        tasks = [partial(advance, state, (seed, len(rounds), group)) for group, state in enumerate(states)]
        runs = spread(tasks, blocks * target.block * chains * terms / _PER_SECOND)
        rounds.append(_Round.of(blocks, runs))
        states, ends = [each.state for each in runs], np.cumsum([each.blocks for each in rounds])
        # For independent terms, this gives each the share of the flips that makes the sum of the variances least.
        attention = np.sqrt(attention) * (_inclusion_error(rounds[-1].sums) + 1e-9)
        attention = np.maximum(attention / attention.max(), _LEAST_ATTENTION)
        used = rounds[max(1, int((ends <= _BURN_IN * ends[-1]).sum())) :]
        if not used:
            blocks *= 2
            continue
        by_chain = log_sum_exp(np.array([each.sums for each in used]), 0)
        error = _inclusion_error(by_chain)
        if error.max() <= tolerance or ends[-1] >= most:
            break
        missing = sum(each.blocks for each in used) * (1.15 * (error.max() / tolerance) ** 2 - 1)
        blocks = math.ceil(min(missing, 2 * ends[-1], most - ends[-1]))

    sums = log_sum_exp(by_chain, 0)
    visits = Visits(*map(np.concatenate, zip(*(each.visits for each in used), strict=True)))
    owners = np.concatenate([each.chains for each in used])
    models, log_bf, log_bf_error, log_total, total_error = _best_models(
        weigh, isinstance(prior, OwnG), hierarchy, visits, owners
    )
    weights = np.exp(visits.log_weights - visits.log_weights.max())
    draws = visits.models[np.random.default_rng(seed).choice(len(weights), DRAWS, p=weights / weights.sum())]
    return SubsetPosterior(
        hierarchy,
        models,
        log_bf,
        log_bf_error,
        log_total - hierarchy.log_total,
        total_error,
        sums - np.logaddexp(*sums[:2]),
        error,
        draws.copy,
        int(ends[-1]) * target.block * chains,
        tolerance,
    )


def _starts(regression: Regression, hierarchy: Hierarchy, chains: int, random: np.random.Generator) -> Flags:
    """Starting models of all sizes up to 40, so that chains which are stuck are likely to disagree."""
    terms = len(regression.widths)
    sizes = np.arange(chains) % (min(terms, hierarchy.most_terms // 2, 40) + 1)
    models = random.random((chains, terms)).argsort(axis=1) < random.permutation(sizes)[:, None]
    for term in np.flatnonzero(hierarchy.needs.any(axis=1)):
        models[:, term] &= models[:, hierarchy.needs[term]].all(axis=1)
    if regression.least_singular_value < 1e-5:
        for model in models:
            chosen = np.flatnonzero(model.repeat(regression.widths))
            model &= np.linalg.eigvalsh(regression.gram[chosen][:, chosen]).min(initial=1) > 1e-8
    return models


def _inclusion_error(by_chain: Floats) -> Floats:
    """The error of each inclusion probability: the delta method, for a ratio of sums over independent chains."""
    present, absent = np.exp(by_chain[:, :2] - by_chain[:, :2].max(axis=(0, 1))).swapaxes(0, 1)
    residuals = (present * absent.sum(axis=0) - absent * present.sum(axis=0)) / (present + absent).sum(axis=0) ** 2
    return np.asarray(STANDARD_ERRORS * residuals.std(axis=0, ddof=1) * math.sqrt(len(by_chain)))


def _best_models(
    weigh: Weigh, own_g: bool, hierarchy: Hierarchy, visits: Visits, chains: Integers
) -> tuple[Flags, Floats, Floats, float, float]:
    """The best models that were visited, their log Bayes factors and errors; the log odds of all models, and its error.

    The odds of all models are those of a set of them, divided by the share of the visits that fall in that set. Each
    half of the chains chooses a set and the other half measures its share, since a set's own visits overstate it.
    """
    _, first, which = np.unique(keys_of(visits.models), return_index=True, return_inverse=True)
    weights, odd = np.exp(visits.log_weights - visits.log_weights.max()), chains % 2 == 1
    shares = np.array([np.bincount(which, weights * half) / (weights @ half) for half in (odd, ~odd)])
    if own_g:  # a state's odds depend on its g's, so the visits rank the models
        sets = [np.argsort(-share, kind="stable")[: KEPT_WITH_OWN_G // 2] for share in shares]
        sets = [chosen[share[chosen] > 0] for chosen, share in zip(sets, shares, strict=True)]
        kept = np.union1d(*sets)
        kept = kept[np.argsort(-shares[:, kept].sum(axis=0), kind="stable")]
    else:
        kept = np.argsort(-visits.log_odds[first], kind="stable")[:KEPT]
        sets = [kept[np.isin(kept, which[half])] for half in (odd, ~odd)]
    best = visits.models[first[kept]]
    models = with_null_first(best)
    log_bf, error = weigh(models)
    rows = np.cumsum(best.any(axis=1)) * best.any(axis=1)
    log_odds = (log_bf + hierarchy.log_odds[models.sum(axis=1)])[rows]
    if not own_g and rounding_in(visits.log_odds[first[kept]], log_odds) > MOST_ROUNDING:
        raise too_close()

    of_kept = float(log_sum_exp(log_odds))
    of_sets = log_sums(np.array([np.isin(kept, chosen) for chosen in sets]), log_odds)
    share = shares[1, sets[0]].sum() + shares[0, sets[1]].sum()
    if not share > 0:  # the posterior is so diffuse that the halves never met
        return models, log_bf, error, of_kept - math.log(max(shares[:, kept].sum() / 2, 1e-300)), math.inf
    log_total = max(float(log_sum_exp(of_sets)) - math.log(share), of_kept)
    hits = np.where(odd, np.isin(which, sets[1]), np.isin(which, sets[0]))
    residuals = np.bincount(chains, weights * (hits / (weights @ hits) - 1 / weights.sum()))
    slack = float(np.exp(log_odds - of_kept) @ error[rows])
    return models, log_bf, error, log_total, STANDARD_ERRORS * float(np.linalg.norm(residuals)) + slack
