import itertools
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.interpolate import CubicSpline
from scipy.special import gammaln, logsumexp

from numeric.models.design import Block, CodedDesign
from numeric.models.factorised import log_bf_factorised
from numeric.models.grid import log_bf_grid
from numeric.models.layouts import strata_of_layout, strata_of_table
from numeric.models.matrices import MatrixLikelihood
from numeric.models.reduction import Reduction
from numeric.models.sampling import log_bf_sampled
from numeric.priors import HyperG, InverseGamma

LAWS = [InverseGamma(), HyperG()]
TERMS = ["a", "b", "c", "ab", "ac", "bc", "abc"]


def blocks_of(names, scale=1, projected=True):
    contrasts = [frozenset(() if projected else name) for name in names]
    return [Block(n, frozenset(n), ((),), Fraction(scale), projected, c) for n, c in zip(names, contrasts, strict=True)]


def design_of(seed, replicates=2, **levels):
    random = np.random.default_rng(seed)
    codes = np.array(list(itertools.product(*map(range, levels.values())))).repeat(replicates, axis=0).T
    y = random.integers(-20, 20, codes.shape[1]) + 15 * codes[0]
    response = SimpleNamespace(centred=y - y.mean(), exact=(y.astype(object), 1))
    return CodedDesign(response, dict(zip(levels, codes, strict=True)), {})


@pytest.mark.parametrize("law", LAWS)
@pytest.mark.parametrize("projected", [True, False])
@pytest.mark.parametrize("replicates", [1, 3])
def test_both_theorems_and_all_rules_agree(law, projected, replicates):
    design, blocks = design_of(0, replicates, a=3, b=4), blocks_of(["a", "b", "ab"], 5, projected)
    model = np.ones(3, bool)
    strata, matrices = strata_of_layout(design, blocks).in_floats(), Reduction(design, blocks).matrices().only(model)
    expected = log_bf_factorised(strata, model[None], [law] * 3, 1e-10)[0].item()
    for likelihood in (strata, matrices, matrices.strata()):
        log_bf, error = log_bf_grid(likelihood, [law] * 3, 1e-7)[:2]
        assert abs(log_bf - expected) <= error <= 1e-7
        for near_tree in (False, True):
            log_bf, error = log_bf_sampled(likelihood, [law] * 3, 2e-3, 12 * (replicates - 1), near_tree)[:2]
            assert abs(log_bf - expected) <= error <= 2e-3


@pytest.mark.parametrize(("size", "widths"), [(6, [3, 3, 4]), (30, [9, 12, 20]), (12, [7, 2, 3]), (40, [14, 13, 13])])
def test_theorem_1_at_small_and_huge_g(size, widths):
    random = np.random.default_rng(size)
    roots = [np.linalg.qr(random.normal(size=(size, w)))[0] * np.linspace(2, 1, w) for w in widths]
    y = random.normal(size=size)
    y *= 0.8 / np.linalg.norm(y)
    none = strata_of_table({}, {}, 1, 1.0, blocks_of("abc")).in_floats()
    h = np.exp(random.uniform(-5, 24, (3, 40)))
    for point, value in zip(h.T, MatrixLikelihood(50, roots, y, 0.36, none, 0).at(h), strict=True):
        basis, sizes, _ = np.linalg.svd(np.hstack([root * np.sqrt(x) for root, x in zip(roots, point, strict=True)]))
        expected = -np.log1p(sizes**2).sum() / 2 - 25 * np.log(0.36 + ((y @ basis) ** 2 / (1 + sizes**2)).sum())
        assert value == pytest.approx(expected, abs=1e-6)


def test_a_batch_is_its_data_sets_one_by_one():
    terms, blocks = [frozenset(name) for name in ("a", "b", "ab")], blocks_of(["a", "b", "ab"], 12)
    models = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [1, 1, 1]], bool)
    squares = np.random.default_rng(0).lognormal(0, 3, (4, 2, 150))

    def strata(squares):
        ranks, table = dict(zip(terms, (1, 2, 2), strict=True)), dict(zip(terms, squares, strict=False))
        return strata_of_table(ranks, table, 18, squares[3], blocks).in_floats()

    log_bf, error = log_bf_factorised(strata(squares), models, LAWS[:1] * 3, 1e-4)
    assert log_bf.shape == (2, 150, 4) and not log_bf[..., 0].any() and error.max() <= 1e-4
    for index, row in itertools.product(range(0, 150, 30), (1, 2, 3)):
        expected = log_bf_grid(strata(squares[:, 1, index]).only(models[row]), LAWS[:1] * row, 1e-8)[0]
        assert abs(log_bf[1, index, row] - expected) <= error[1, index, row]


@pytest.mark.parametrize("law", LAWS)
@pytest.mark.parametrize("squares", [[90, 50, 600], [1e9, 60, 400]])
@pytest.mark.parametrize("ranks", [[30, 20, 600], [120, 1, 1]])
def test_the_grid_finds_narrow_peaks(law, squares, ranks):
    """In the second layout a:b adds so little to a that either can account for a's effect."""
    table = [dict(zip(map(frozenset, ["a", "b", "ab"]), v, strict=True)) for v in (ranks, map(float, squares))]
    strata = strata_of_table(*table, 500, 500.0, blocks_of(["a", "b", "ab"], 3)).in_floats()
    log_bf, error = log_bf_grid(strata, [law] * 3, 1e-4)[:2]
    expected, its_error = log_bf_factorised(strata, np.ones((1, 3), bool), [law] * 3, 1e-5)
    assert abs(log_bf - expected.item()) <= error + its_error.item() and error <= 1e-4


def three_way(ranks, squares, spare, sse, scale, law):
    """The full three-way model. Given 1/σ² and the top g, the sum over the two-way g's is the trace of a product."""
    u = np.arange(-15 if isinstance(law, HyperG) else -3.6, 27, 0.6)
    h, dof, total = np.exp(u), spare + sum(ranks), sse + sum(squares)
    density = (1 + h) ** -1.5 / 2 if isinstance(law, HyperG) else np.exp(-1 / h) / np.sqrt(np.pi * h**3)
    g, weights = scale * h, 0.6 * h * density
    knots = np.arange(0, np.log(4 * g[-1]), 0.05)
    step, logs = np.sqrt(2 / dof), []
    for tau in spare / sse * np.exp(step * np.arange(-12, 8)):

        def factor(term, spread, tau=tau):
            return np.exp(-ranks[term] / 2 * np.log(spread) - tau * squares[term] / 2 / spread)

        mains = [np.log(factor(term, np.exp(knots)[:, None] + g) @ weights + 1e-300) for term in range(3)]
        spreads = np.log(1 + g[:, None, None] + g[:, None] + g)  # by the top g, and two of the two-way g's
        a, b, c = np.exp(CubicSpline(knots, mains, axis=1)(spreads))
        ab, ac, bc = (factor(term, 1 + g[:, None] + g)[:, None] * weights for term in (3, 4, 5))
        given_top = np.einsum("tii->t", (a * ac) @ (c * bc) @ (b * ab))
        log_gamma = dof / 2 * np.log(tau * total / 2) - tau * sse / 2 - gammaln(dof / 2)
        logs.append(log_gamma + np.log(step * given_top @ (factor(6, 1 + g) * weights)))
    return logsumexp(logs)


@pytest.mark.parametrize(
    ("law", "scale", "ranks", "squares"),
    [
        (LAWS[0], 24, [1, 1, 2, 1, 2, 2, 2], [9, 0.3, 25, 4, 1, 2, 3]),
        (LAWS[0], 24, [1] * 7, [2e5, 9e5, 4e5, 1, 0.2, 2, 1]),
        (LAWS[1], 1, [1, 1, 2, 1, 2, 2, 2], [2000, 700, 1500, 4, 1, 2, 3]),
    ],
    ids=["one mode", "far modes", "near modes"],
)
def test_sampling_covers_the_truth_with_seven_gs(law, scale, ranks, squares):
    """Large main effects may be due to any interaction above them. Each choice is a mode, which a tree may lack."""
    table = [dict(zip(map(frozenset, TERMS), values, strict=True)) for values in (ranks, map(float, squares))]
    strata = strata_of_table(*table, 40, 38.0, blocks_of(TERMS, scale)).in_floats()
    log_bf, error = log_bf_sampled(strata, [law] * 7, 1e-3, 40, near_tree=True)[:2]
    assert abs(log_bf - three_way(ranks, squares, 40, 38.0, scale, law)) <= error <= 1e-3
