"""Sets of models, their prior and posterior probabilities, and each term's inclusion probability.

A set of models is an array of flags, with a row for each model and a column for each term. The null comes first.
"""

from typing import NamedTuple

import numpy as np

from bayesproof.errors import BadInput
from numeric.arrays import Flags, Floats, log_sum_exp

MAX_MODELS = 1 << 17


class Probabilities(NamedTuple):
    prior: Floats  # of each model
    posterior: Floats
    prior_inclusion: Floats  # of each term
    inclusion: Floats
    log_inclusion_bf: Floats  # NaN for a term that is in no model


def models_with_margins(needs: Flags) -> Flags:
    """All models in which each term i comes with every term j for which `needs[i, j]`, where j < i.

    >>> models_with_margins(np.array([[0, 0, 0], [0, 0, 0], [1, 1, 0]], bool)).astype(int).tolist()
    [[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0], [1, 1, 1]]
    """
    models = np.zeros((1, len(needs)), bool)
    for term, margins in enumerate(needs):
        extended = models[models[:, margins].all(axis=1)]
        if len(models) + len(extended) > MAX_MODELS:
            raise BadInput(
                f"these {len(needs)} terms make more than {MAX_MODELS:,} models, which is the limit. List the models "
                "to compare, keep some terms in every model, join covariates with group(...), or drop interactions"
            )
        extended[:, term] = True
        models = np.vstack([models, extended])
    return models


def matched_log_bfs(models: Flags, log_bf: Floats, log_odds: Floats, margins: Flags) -> Floats:
    """Each term's inclusion Bayes factor among the pairs of models that differ in it alone, or NaN if there is none.

    Term j is a margin of term i if `margins[i, j]`. Models with an interaction above the term are left out.
    """
    codes = np.random.default_rng(0).integers(1 << 63, size=(models.shape[1],), dtype=np.uint64)
    keys = models @ codes  # a hash of each model, from which a term's code can be taken away
    order, result = np.argsort(keys), np.full(models.shape[1], np.nan)
    keys, models = keys[order], models[order]
    logs = np.array([log_odds, log_odds + (log_bf - log_bf.max())])[:, order]
    for term, code in enumerate(codes):
        rows = np.flatnonzero(models[:, term] & ~models[:, margins[:, term]].any(axis=1))
        without = np.searchsorted(keys, keys[rows] - code).clip(max=len(keys) - 1)
        if (paired := keys[without] == keys[rows] - code).any():
            before, after = log_sum_exp(logs[:, rows[paired]]) - log_sum_exp(logs[:, without[paired]])
            result[term] = after - before
    return result


def inclusion_error(models: Flags, posterior: Floats, error: Floats) -> Floats:
    """To first order, how far errors in the models' log Bayes factors can move each inclusion probability."""
    inclusion, slack = posterior @ models, posterior * error
    return np.asarray(np.abs((1 - inclusion) * (slack @ models) + inclusion * (slack @ ~models)))


def probabilities(models: Flags, log_bf: Floats, log_odds: Floats) -> Probabilities:
    """Model and inclusion probabilities. They are summed on the log scale, so no Bayes factor overflows.

    It is the ratio of a term's posterior odds of inclusion to its prior odds.
    """
    logs = np.array([log_odds, log_odds + (log_bf - log_bf.max())])
    logs -= log_sum_exp(logs)[:, None]
    log_inclusion, log_ratio = np.full((2, models.shape[1]), -np.inf), np.full(models.shape[1], np.nan)
    for term, flags in enumerate(models.T):
        if flags.any():
            log_inclusion[:, term] = log_sum_exp(logs[:, flags])
            before, after = log_inclusion[:, term] - log_sum_exp(logs[:, ~flags])
            log_ratio[term] = after - before
    prior, posterior = np.exp(logs)
    prior_inclusion, inclusion = np.exp(np.minimum(log_inclusion, 0))
    return Probabilities(prior, posterior, prior_inclusion, inclusion, log_ratio)
