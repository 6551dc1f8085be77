import numpy as np
import pytest
from scipy import linalg, special, stats

from numeric.studies import contrasts, two_way
from numeric.studies.contrasts import ContrastSetting
from numeric.studies.monte_carlo import batches, means_and_errors, sums
from numeric.studies.two_way import TwoWayLayout, TwoWaySetting

LAYOUT = TwoWayLayout(2, 3, 3)
A, B = np.repeat(np.eye(2), 9, axis=0), np.tile(np.repeat(np.eye(3), 3, axis=0), (2, 1))
COLUMNS = [A, B, linalg.khatri_rao(A.T, B.T).T]


def anova(y):
    """The sums of squares of rows of raw data, from their means."""
    y = y.reshape(-1, 2, 3, 3)
    grand, a, b, cell = (y.mean(axis=axes, keepdims=True) for axes in ((1, 2, 3), (2, 3), (1, 3), 3))
    parts = (a - grand, b - grand, cell - a - b + grand, y - cell)
    *squares, sse = (np.broadcast_to(part**2, y.shape).sum(axis=(1, 2, 3)) for part in parts)
    return np.array(squares), sse


def effects_from_prior(method, random, count):
    """Each term's contribution to the rows' means, at σ = 1, as the prior defines it."""
    bases = [linalg.null_space(np.ones((1, levels))) for levels in (2, 3)]
    for x, basis in zip(COLUMNS, [*bases, np.kron(*bases)], strict=True):
        if method == "hyper-g":
            g = random.random(count) ** -2 - 1
        else:
            scale = {"zellner-siow": 18, "zellner-siow-scaled": 18 / x.shape[1], "rouder": 1 / 4}[method]
            g = scale / random.chisquare(1, count)
        if method == "rouder":
            beta = random.normal(size=(count, basis.shape[1])) @ basis.T
        else:
            beta = random.multivariate_normal(np.zeros(x.shape[1]), np.linalg.inv(x.T @ x), count)
        yield np.sqrt(g)[:, None] * beta @ x.T


def miscalibration(probabilities, happened):
    """The largest gap between how often events happen and their probability, in standard errors, over five bins."""
    bins = np.digitize(probabilities, [0.1, 0.3, 0.5, 0.8])
    gaps = np.bincount(bins, happened - probabilities)
    return np.max(np.abs(gaps) / np.sqrt(np.bincount(bins, probabilities * (1 - probabilities)) + 1))


@pytest.mark.parametrize("method", two_way.METHODS[:4])
def test_two_way_posteriors_are_calibrated(method):
    random, count = np.random.default_rng(1), 5000
    truth = random.integers(5, size=count)
    present = np.array([(0, 0, 0), (1, 0, 0), (0, 1, 0), (1, 1, 0), (1, 1, 1)])[truth]
    means = np.einsum("tcr,ct->cr", np.array(list(effects_from_prior(method, random, count))), present)
    data = anova(7 + 3 * (means + random.normal(size=means.shape)))

    def worst(analysis):
        posterior = special.softmax(LAYOUT.log_bf(analysis, *data), axis=1)
        return max(miscalibration(posterior[:, model], truth == model) for model in range(5))

    assert worst(method) < 4
    assert worst("zellner-siow" if method in ("hyper-g", "rouder") else "rouder") > 5  # a wrong prior is noticed


@pytest.mark.parametrize("alternative", ["two-sided", "less"])
@pytest.mark.parametrize("method", contrasts.METHODS[:2])
def test_contrast_posteriors_are_calibrated(method, alternative):
    random, count = np.random.default_rng(2), 40_000
    sizes, weights = np.array([2, 4, 9]), np.array([2.0, 0, -1])
    variance = np.sum(weights**2 / sizes)
    if method == "divergence":
        theta = np.sqrt(15 * variance) * random.standard_cauchy(count)
    else:  # Lemma 1: each mean lies about the null's, with the variance (σ² + τ)/m
        training = 1 + np.eye(3)[random.integers(3, size=count)]
        theta = random.normal(0, np.sqrt((1 + random.standard_cauchy((count, 1)) ** 2) / training)) @ weights
    differs = random.random(count) < 0.5
    theta = differs * (theta if alternative == "two-sided" else -np.abs(theta))
    groups = [random.normal(mean, 1, (size, count)) for mean, size in zip((theta / 2 + 1, 5, 2), sizes, strict=True)]
    pooled = sum(size * group.var(axis=0) for size, group in zip(sizes, groups, strict=True)) / 12
    t = weights @ [group.mean(axis=0) for group in groups] / np.sqrt(pooled * variance)

    posteriors = ContrastSetting((2, 4, 9), tuple(weights), 0, alternative).judge(t)[1]
    own = contrasts.METHODS.index(method)
    assert miscalibration(posteriors[own], differs) < 4
    assert miscalibration(posteriors[1 - own], differs) > 5


def test_drawn_sums_of_squares_have_the_law_of_raw_data():
    random = np.random.default_rng(3)
    a, b = A @ [1, -1], B @ [3, -1, -2]
    squares, sse = anova(0.4 * (a / a.std() + b / b.std()) + random.normal(size=(5000, 18)))
    drawn, drawn_sse = TwoWaySetting(LAYOUT, "a+b", 0.4).draw(random, 5000)
    assert stats.ks_2samp([*squares, sse], [*drawn, drawn_sse], axis=1).pvalue.min() > 0.001


def test_bic_against_least_squares():
    y = np.random.default_rng(4).normal(size=18)
    scores = []
    for columns in ([np.ones((18, 1))], [A], [B], [A, B], COLUMNS):
        beta, _, rank, _ = np.linalg.lstsq(x := np.hstack(columns), y)
        scores.append(18 * np.log(np.sum((y - x @ beta) ** 2)) + rank * np.log(18))
    assert LAYOUT.log_bf("bic", *anova(y))[0] == pytest.approx((scores[0] - np.array(scores)) / 2)


def test_errors_are_the_spread_over_seeds():
    setting = ContrastSetting((6, 9), (1, -1), 0.8)
    runs = [means_and_errors(list(map(sums, batches(setting, 100, seed))), 100) for seed in range(300)]
    means, errors = np.swapaxes(runs, 0, 1)[..., :2]
    assert means.std(axis=0) == pytest.approx(errors.mean(axis=0), rel=0.15)


def test_batches_cover_the_replicates_with_different_draws():
    setting = TwoWaySetting(LAYOUT, "a", 1.0)
    first, second, last = batches(setting, 2 * setting.batch_size + 1, 0)
    assert (first.start, first.stop, second.stop, last.stop) == (0, second.start, last.start, last.start + 1)
    assert not np.allclose(sums(first), sums(second))
