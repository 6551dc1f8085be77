"""Where an error could miss the truth: ranks that rest on rounding, remote modes, and rules out of their range."""

import itertools

import numpy as np
import pandas as pd
import pytest

from bayesproof import select
from bayesproof.errors import BadInput
from numeric.models.integrator import ModelIntegrator
from numeric.models.tree import Tree


@pytest.fixture
def frame():
    values = np.random.default_rng(0).normal(size=(18, 4)).round(2)
    return pd.DataFrame(values, columns=list("yxuv")).assign(a=list("pqr") * 6)


def test_a_product_that_is_zero_stays_zero_in_decimals(frame):
    """In each row one covariate is at its mean, which float64 misses by a little."""
    levels = np.array([0.1, 0.2, 0.3])
    frame = frame.assign(x=levels[[0, 2, 1, 1, 1, 1] * 3], u=levels[[1, 1, 0, 2, 1, 1] * 3])
    with pytest.raises(BadInput, match="x:u adds nothing"):
        select(frame, "y ~ x:u")
    assert select(frame, "y ~ v", keep="x:u")["v"].log_bf == pytest.approx(select(frame, "y ~ v")["v"].log_bf, abs=1e-8)


@pytest.mark.parametrize(("formula", "keep"), [("y ~ v", "x + u"), ("y ~ group(u, v)", "x"), ("y ~ a:w", None)])
def test_rounding_errors_are_never_certified_as_a_column(formula, keep, frame, by_definition):
    frame = frame.assign(u=frame.x / 3, w=np.log([3, 6, 12] * 6))
    if keep:
        model = select(frame, formula, "zellner-siow", keep=keep)[formula]
        assert model.log_bf == pytest.approx(by_definition(frame, model.terms, "zellner-siow", keep=["x"]), abs=1e-8)
    with pytest.raises(BadInput, match="nearly but not exactly collinear"):
        select(frame, formula, "zellner-siow", keep=keep, digits=15)


@pytest.mark.parametrize(("formula", "keep"), [("y ~ v", "x + u"), ("y ~ group(u, v)", "x")])
def test_a_small_difference_is_not_dropped_in_silence(formula, keep, frame):
    with pytest.raises(BadInput, match="nearly but not exactly collinear"):
        select(frame.assign(u=frame.x + 1e-11 * frame.u), formula, keep=keep)


def test_the_error_covers_a_term_that_lies_close_to_a_kept_one(frame):
    frame = frame.assign(u=frame.x + 2.0**-30 * frame.u, y=frame.y + 1000 * frame.u)
    rough, exact = (select(frame, "y ~ u", keep="x", digits=digits)["u"] for digits in (None, 20))
    assert abs(rough.log_bf - float(exact.value)) <= rough.error <= 1e-8


def test_a_regression_on_many_rows_with_even_evidence():
    """The terms of such a log Bayes factor cancel."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(20_000, 12))).add_prefix("x")
    model = " + ".join(frame)
    frame["y"] = 0.0195 * frame.sum(axis=1) + random.normal(size=len(frame))
    found = select(frame, "y ~ .", "rouder", models=[model])[model]
    alone = select(frame, f"y ~ group({model.replace(' +', ',')})", scale="sqrt(2)/4")
    expected = next(other for other in alone.models if other.terms)
    assert abs(expected.log_bf) < 2
    assert abs(found.log_bf - expected.log_bf) <= found.error + expected.error


@pytest.mark.parametrize(
    ("rows", "effects"), [(26, [1] * 6), (15, [1, 1, 1, 1, 100, 100]), (12, [1, 1, 1, 1, 100, 100])]
)
def test_sampling_finds_a_mode_that_needs_several_blocks(rows, effects, monkeypatch):
    """Orthogonal blocks have a rule of their own, which gives the truth."""
    random = np.random.default_rng(4)
    columns = random.normal(size=(rows, 6))
    frame = pd.DataFrame(np.linalg.qr(columns - columns.mean(axis=0))[0]).add_prefix("x")
    model = " + ".join(frame)
    frame["y"] = 1e4 * frame.dot(effects) + random.normal(size=rows)
    truth = select(frame, "y ~ .", "zellner-siow", models=[model], scale=0.001)[model]
    monkeypatch.setattr(ModelIntegrator, "are_quick", lambda self, strata, models: np.zeros(len(models), bool))
    sampled = select(frame, "y ~ .", "zellner-siow", models=[model], scale=0.001, tolerance=0.01)[model]
    assert "Sobol" in sampled.method and truth.log_bf > 1
    assert abs(sampled.log_bf - truth.log_bf) <= sampled.error


def test_a_prior_that_reaches_past_float64_is_refused_without_a_residual(frame):
    cells = pd.DataFrame(list(itertools.product("pqr", "stu"))[1:], columns=["a", "b"]).assign(y=frame.y)
    with pytest.raises(BadInput, match="leaves no residual"):
        select(cells, "y ~ a * b", "hyper-g", a=2.2)


def test_an_error_that_may_not_cover_is_marked(monkeypatch):
    """Huge effects meet two residual degrees of freedom, and the tree that would follow the ridge is turned down."""
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(7, 5)), columns=list("pqrsy"))
    frame["y"] += 1e4 * (frame.p + frame.q + frame.r + frame.s)
    monkeypatch.setattr(Tree, "fitted", lambda *_: None)
    result = select(frame, "y ~ .", "zellner-siow", models=["p + q + r + s"], tolerance=0.05)
    assert "may not cover the truth" in result.notes[0] and "?" in str(result).splitlines()[4]
    assert not result.within_tolerance and result.to_dict()["models"][0]["error_may_not_cover"]
