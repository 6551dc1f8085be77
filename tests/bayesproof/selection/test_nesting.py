"""Nested terms under rouder, against their covariances written out."""

import numpy as np
import pandas as pd
import pytest
from scipy.linalg import null_space

from bayesproof import select
from bayesproof.errors import BadInput


def nested(unique, dropped=0):
    random = np.random.default_rng(0)
    a, b = np.arange(24) // 8, np.arange(24) // 2 % 4
    frame = pd.DataFrame({"a": [f"A{i}" for i in a], "b": [f"B{i}" for i in b + 4 * a * unique]})
    return frame.assign(x=random.normal(size=24), y=random.normal(size=24) + b).iloc[dropped:]


def log_expectation(frame, *covariances):
    """Each covariance is multiplied by its own h ~ InvGamma(1/2, 1/2)."""
    outside, u = null_space(np.ones((1, len(frame)))), np.arange(-5, 24, 0.4)
    y, meshes = outside.T @ frame.y, np.meshgrid(*[u] * len(covariances), sparse=True)
    v = np.eye(len(y)) + sum(
        np.exp(mesh)[..., None, None] * (outside.T @ k @ outside) for mesh, k in zip(meshes, covariances, strict=True)
    )
    log_b = -(np.linalg.slogdet(v)[1] + len(y) * np.log(np.linalg.solve(v, y) @ y / (y @ y))) / 2
    return np.log(np.exp(log_b + sum(np.log(0.4 / np.sqrt(2 * np.pi)) - (m + np.exp(-m)) / 2 for m in meshes)).sum())


def same(frame, *names):
    labels = frame[list(names)].sum(axis=1).to_numpy()
    return np.equal.outer(labels, labels).astype(float)


@pytest.mark.parametrize("dropped", [0, 1])
@pytest.mark.parametrize("unique", [False, True])
def test_a_fixed_factor_has_contrasts_within_each_parent(unique, dropped):
    frame = nested(unique, dropped)
    expected = log_expectation(frame, same(frame, "a") / 4, (same(frame, "a", "b") - same(frame, "a") / 4) / 4)
    for formula in ("y ~ a / b", "y ~ b:a + a"):
        result = select(frame, formula, "rouder")
        assert abs(result["a / b"].log_bf - expected) <= result["a / b"].error
        assert "b is nested in a" in str(result)


@pytest.mark.parametrize("unique", [False, True])
def test_a_random_factor_has_an_effect_for_each_cell(unique):
    frame = nested(unique, 3)
    cells = same(frame, "a", "b")
    result = select(frame, "y ~ a / b", "rouder", random="b")
    assert result.to_dict()["random"] == ["a:b"]
    expected = log_expectation(frame, same(frame, "a") / 4, cells) - log_expectation(frame, cells)
    assert abs(result["a"].log_bf - expected) <= result["a"].error


@pytest.mark.parametrize("formula", ["y ~ a / x", "y ~ a:x"])
def test_slopes_are_free_if_nested_and_else_sum_to_zero(formula):
    frame = nested(False)
    x = (frame.x - frame.x.mean()).to_numpy()
    slopes = np.outer(x, x) * (same(frame, "a") - ("/" not in formula) / 3)
    centred = (np.eye(24) - 1 / 24) @ slopes
    expected = log_expectation(frame, 24 / 8 * centred @ np.linalg.pinv(centred, rtol=1e-10))
    plain, certified = (select(frame, formula, "rouder", models=["a:x"], digits=d)["a:x"] for d in (None, 12))
    assert plain.log_bf == pytest.approx(expected, abs=1e-8)
    assert float(certified.value) == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize(
    ("formula", "cause"),
    [("y ~ a / b", "from 3 to 4 levels in each"), ("y ~ a / b + c / b", "a:b is neither crossed nor nested")],
)
def test_refusals(formula, cause):
    with pytest.raises(BadInput, match=cause):
        select(nested(True, 2).assign(c=["p", "q"] * 11), formula, "rouder")
