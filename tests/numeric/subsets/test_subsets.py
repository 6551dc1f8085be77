"""Listing and search against sums over all models, each fitted by least squares and integrated on its own."""

import itertools
import pickle
import tracemalloc
from functools import partial

import numpy as np
import pytest
from scipy.special import betaln, logsumexp

import numeric
from numeric.priors import Fixed, HyperG, InverseGamma, Robust, ZellnerSiow
from numeric.subsets import listing
from numeric.subsets.hierarchy import NOTHING, Hierarchy
from numeric.subsets.listing import list_models
from numeric.subsets.own_g import OwnG
from numeric.subsets.regression import Regression
from numeric.subsets.search import search
from numeric.subsets.shared_g import SharedG


class Case:
    def __init__(self, n, widths, needs=(), effect=0.5, correlation=0.5):
        random, self.n, self.m = np.random.default_rng(n), n, len(widths)
        x = random.normal(size=(n, sum(widths))) + random.normal(size=(n, 1)) * np.sqrt(correlation / (1 - correlation))
        y = x[:, ::2].sum(axis=1) * effect + random.normal(size=n)
        self.blocks, self.y = np.split(x - x.mean(axis=0), np.cumsum(widths)[:-1], axis=1), y - y.mean()
        bases = [np.linalg.qr(block)[0] for block in self.blocks]
        names, unit = [f"x{j}" for j in range(self.m)], self.y / np.linalg.norm(self.y)
        self.regression = Regression(names, bases, unit, np.array(widths), n - 1)
        self.needs = np.zeros((self.m, self.m), bool)
        for term, margin in needs:
            self.needs[term, margin] = True
        sizes = np.arange(self.m + 1)
        odds = np.where(sizes <= self.regression.most_terms, betaln(1 + sizes, 2 + self.m - sizes), NOTHING)
        self.hierarchy = Hierarchy(self.needs, odds)

    def models(self):
        every = np.array(list(itertools.product([False, True], repeat=self.m)))
        return every[[self.allows(model) and model.sum() <= self.regression.most_terms for model in every]]

    def allows(self, model):
        return not (self.needs[model] & ~model).any()

    def log_bfs(self, name, value):
        odds, ranks = [], []
        for model in self.models()[1:]:
            x = np.hstack(list(itertools.compress(self.blocks, model)))
            fitted = x @ np.linalg.lstsq(x, self.y)[0]
            odds.append(fitted @ fitted / ((self.y - fitted) ** 2).sum())
            ranks.append(x.shape[1])
        return np.append(0, numeric.log_bf_block(odds, self.n, ranks, name, value))

    def truth(self, log_bf):
        """The log evidence, the inclusion probabilities, and both kinds of log inclusion Bayes factor."""
        models = self.models()
        prior = self.hierarchy.log_odds[models.sum(axis=1)]
        prior = prior - logsumexp(prior)
        evidence, rows = logsumexp(prior + log_bf), []
        for term, present in enumerate(models.T):
            matched = np.array([self.allows(model ^ (np.arange(self.m) == term)) for model in models])
            sets = present, ~present, present & matched, ~present & matched
            means = [logsumexp((prior + log_bf)[s]) - logsumexp(prior[s]) for s in sets]
            rows.append([means[0] - means[1], means[2] - means[3]])
        return evidence, np.exp(prior + log_bf - evidence) @ models, np.transpose(rows)


CASES = {
    "plain": lambda: Case(30, [1] * 9),
    "groups and margins": lambda: Case(40, [1, 2, 1, 3, 1, 1, 2, 1, 1], [(4, 0), (4, 1), (6, 0), (7, 0), (7, 4)]),
    "all constrained": lambda: Case(25, [1, 1, 1], [(2, 0), (2, 1)]),
    "more columns than rows": lambda: Case(8, [1] * 10),
    "overwhelming evidence": lambda: Case(3000, [1] * 9, effect=5),
    "a close fit": lambda: Case(30, [1] * 9, effect=1e5),
}


@pytest.mark.parametrize(
    ("name", "family", "value"),
    [("plain", Robust, None), ("plain", Fixed, 30), ("plain", HyperG, 4), *((name, ZellnerSiow, 1) for name in CASES)],
)
def test_listing_gives_the_sums_over_all_models(name, family, value, monkeypatch):
    for constant, small in {"_LAST_TERMS": 3, "_PIECE": 32, "_PER_TASK": 256, "_BATCH_ENTRIES": 4096}.items():
        monkeypatch.setattr(listing, constant, small)
    case = CASES[name]()
    log_bf = case.log_bfs(family.name, value)
    evidence, inclusion, log_inclusion_bfs = case.truth(log_bf)
    summary = list_models(case.regression, SharedG(family, value, case.n, case.n - 1), case.hierarchy, kept=4)
    assert case.hierarchy.count(case.regression.most_terms) == len(log_bf)
    assert abs(summary.log_evidence - evidence) <= summary.evidence_error < 1e-4
    assert (np.abs(summary.inclusion - inclusion) <= summary.inclusion_error).all()
    np.testing.assert_allclose(summary.log_inclusion_bfs, log_inclusion_bfs, atol=1e-7 + summary.evidence_error)
    posterior = np.exp(log_bf + case.hierarchy.log_prior(case.models()) - evidence)
    np.testing.assert_allclose(np.sort(summary.posterior)[-3:], np.sort(posterior)[-3:], rtol=1e-4)
    models, weights = summary.mixture()
    np.testing.assert_allclose(weights @ models, inclusion, atol=0.03)


@pytest.mark.parametrize("name", [name for name in CASES if name != "a close fit"])
def test_search_is_within_its_errors(name):
    case = CASES[name]()
    prior = SharedG(ZellnerSiow, 1, case.n, case.n - 1)
    evidence, inclusion, _ = case.truth(case.log_bfs("zellner-siow", 1))
    summary = search(case.regression, prior, case.hierarchy, partial(prior.estimates, case.regression), 0.04)
    assert summary.inclusion_error.max() <= 0.04
    assert (np.abs(summary.inclusion - inclusion) <= 4 / 3 * summary.inclusion_error + 1e-12).all()
    assert abs(summary.log_evidence - evidence) <= summary.evidence_error + 1e-3
    assert np.isfinite(summary.log_inclusion_bfs).all()


def test_tasks_give_the_same_in_any_process_and_order():
    def elsewhere(tasks, seconds):
        return [pickle.loads(pickle.dumps(task))() for task in reversed(tasks)][::-1]

    case, prior = CASES["plain"](), SharedG(Fixed, 30, 30, 29)
    arguments = case.regression, prior, case.hierarchy, partial(prior.estimates, case.regression), 0.1
    assert np.array_equal(search(*arguments).sums, search(*arguments, elsewhere).sums)
    assert np.array_equal(list_models(*arguments[:3]).sums, list_models(*arguments[:3], elsewhere).sums)


def test_listing_needs_little_memory():
    case = Case(60, [1] * 23)
    tracemalloc.start()
    list_models(case.regression, SharedG(Fixed, 60, 60, 59), case.hierarchy, kept=100)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 2**23  # one float for each model


def own_g_by_a_grid(case, model, scale, density):
    """Theorem 1 from the covariance of y, summed on a product grid in log h."""
    u = np.arange(-12, 14, 0.6)
    h = np.exp(np.array(list(itertools.product(u, repeat=model.sum()))))
    bases = list(itertools.compress(case.regression.bases, model))
    span = np.linalg.qr(np.column_stack([*bases, case.y]))[0]
    y, parts = case.regression.response @ span, np.array([span.T @ b @ b.T @ span for b in bases])
    covariance = np.eye(len(y)) + scale * np.tensordot(h, parts, 1)
    log_b = -(np.linalg.slogdet(covariance)[1] + (case.n - 1) * np.log(np.linalg.solve(covariance, y) @ y)) / 2
    return logsumexp(log_b + np.log(0.6 * h * density(h) + 1e-300).sum(axis=1))


@pytest.mark.parametrize(
    ("law", "scale", "density"),
    [
        (InverseGamma(), 20, lambda h: np.exp(-1 / h) / np.sqrt(np.pi * h**3)),
        (HyperG(3), 1, lambda h: (1 + h) ** -1.5 / 2),
    ],
    ids=["zellner-siow", "hyper-g"],
)
def test_a_g_for_each_term(law, scale, density):
    case = Case(40, [1, 2, 1], effect=0.25)
    prior, models = OwnG(case.regression, np.full(4, float(scale)), law), case.models()
    truth = np.array([0, *(own_g_by_a_grid(case, model, scale, density) for model in models[1:])])
    log_bf, error = prior.estimates(models, np.zeros(len(models)), 5e-3)
    assert error.max() <= 5e-3 and (np.abs(log_bf - truth) <= error + 3e-5).all()
    summary = search(
        case.regression, prior, case.hierarchy, lambda some: prior.estimates(some, np.zeros(len(some))), 0.04
    )
    assert (np.abs(summary.inclusion - case.truth(truth)[1]) <= 4 / 3 * summary.inclusion_error).all()
