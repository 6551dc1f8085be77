"""Random terms and slopes. The two files beside this one are simulated; their values come from the definitions."""

import itertools
import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from bayesproof import select
from bayesproof.errors import BadInput
from numeric.models import subjects
from numeric.models.integrator import ModelIntegrator

HERE = Path(__file__).parent


def subjects_with(count, replicates, dropped, seed=0, **levels):
    """Subjects c, each in every cell of the factors, and a covariate x."""
    random = np.random.default_rng(seed)
    cells = itertools.product(range(count), *map(range, levels.values()), range(replicates))
    codes = pd.DataFrame([cell[:-1] for cell in cells], columns=["c", *levels])
    frame = ("L" + codes.astype(str)).assign(x=random.normal(size=len(codes)).round(2))
    y = random.normal(size=count)[codes.c] * (1 + frame.x / 2) + codes.a / 2 + random.normal(size=len(codes))
    return frame.assign(y=y.round(2)).sample(len(frame) - dropped, random_state=seed)


def test_a_factor_between_subjects_is_found_under_every_prior():
    frame = pd.read_csv(HERE / "between.csv")
    assert select(frame, "y ~ g", random="id")["g"].log_bf == pytest.approx(4.394233678, abs=1e-6)
    for prior in ("zellner-siow", "hyper-g", "fixed"):
        assert select(frame, "y ~ g", prior, random="id")["g"].log_bf > math.log(20)


def test_a_missing_cell():
    result = select(pd.read_csv(HERE / "within_3x2_one_missing.csv"), "y ~ a * b", random="id")
    assert "Random, in every model: id, a:id, b:id" in str(result) and result.within_tolerance
    for model, expected, error in [("a", 12.1325, 44e-4), ("b", 0.0601, 34e-4), ("a * b", 10.3304, 98e-4)]:
        assert result[model].log_bf == pytest.approx(expected, abs=error)


@pytest.mark.parametrize(
    ("formula", "replicates", "options", "expected"),
    [
        ("y ~ a * b", 1, {}, "c a:c b:c"),
        ("y ~ a * b", 2, {}, "c a:c b:c a:b:c"),
        ("y ~ a * b + c", 2, {"slopes": False}, "c"),
        ("y ~ a * d", 1, {}, "c a:c"),
        ("y ~ d + x", 1, {}, "c x:c"),
        ("y ~ a * x", 1, {}, "c a:c x:c"),
        ("y ~ b + c * a", 1, {}, "c c:a b:c"),
        ("y ~ a / b", 2, {}, "c a:c a:b:c"),
    ],
)
def test_which_slopes_are_added(formula, replicates, options, expected):
    frame = subjects_with(4, replicates, 0, a=2, b=2).assign(d=lambda f: f.c.isin(["L0", "L1"]).map(str))
    result = select(frame, formula, random="c", tolerance=0.1, models=[formula], **options)
    assert result.to_dict()["random"] == expected.split() and not result.notes


@pytest.mark.parametrize("prior", ["rouder", "zellner-siow", "hyper-g", "fixed"])
@pytest.mark.parametrize(("term", "replicates"), [("a", 2), ("x", 2), ("a * c", 1)])
def test_slopes_against_the_definition(term, replicates, prior, by_definition):
    frame = subjects_with(4, replicates, 1, a=2)
    result = select(frame, f"y ~ {term}", prior, random="c")
    model, always = result[term], result.to_dict()["random"]
    assert "by subject" in model.method and len(always) == 2
    assert abs(model.log_bf - by_definition(frame, model.terms, prior, always, ["c"])) <= model.error <= 1e-6
    assert ("a:c is confounded with the residual" in str(result)) == (replicates == 1)


@pytest.mark.parametrize("wide", [1, 48])
@pytest.mark.parametrize("formula", ["y ~ a", "y ~ x"])
def test_crossed_factors_by_subject_and_by_dense_matrices(formula, wide, monkeypatch):
    frame = subjects_with(7, 1, 9, a=2, b=6)
    options = {"random": ["c", "b"], "prior": "fixed", "slopes": False}
    monkeypatch.setattr(subjects, "_WIDE", wide)
    found = select(frame, formula, **options)[formula]
    monkeypatch.setattr(subjects.BySubject, "subject_of", lambda *_: None)
    dense = select(frame, formula, **options)[formula]
    assert found.method != dense.method and abs(found.log_bf - dense.log_bf) <= found.error + dense.error


def test_sampled_slopes_agree_with_the_grid():
    frame = subjects_with(6, 1, 5, a=3, b=2)
    sampled, fine = (select(frame, "y ~ a + b", random="c", models=["a"], tolerance=t)["a"] for t in (None, 9e-5))
    assert "Sobol" in sampled.method and "trapezoid" in fine.method
    assert abs(sampled.log_bf - fine.log_bf) <= sampled.error <= 1e-3


def test_slices_agree_with_the_factorised_rule_where_no_residual_is_left(monkeypatch):
    arguments = {"frame": subjects_with(5, 1, 0, a=2, b=2), "formula": "y ~ a * b * c"}
    arguments |= {"random": "c", "models": ["a"]}
    expected = select(**arguments)["a"]
    monkeypatch.setattr(ModelIntegrator, "are_quick", lambda self, strata, models: np.zeros(len(models), bool))
    sliced = select(**arguments, tolerance=0.05)["a"]
    assert "factorised" in expected.method and "Sobol" in sliced.method
    assert abs(sliced.log_bf - expected.log_bf) <= sliced.error <= 0.05


def test_slopes_do_not_depend_on_units():
    frame = subjects_with(5, 2, 0, a=2)
    plain, other = (select(f, "y ~ x", random="c")["x"] for f in (frame, frame.assign(x=frame.x * 37 + 100)))
    assert plain.log_bf == pytest.approx(other.log_bf, abs=1e-6)


def test_the_forecast_counts_the_tolerance():
    with pytest.raises(BadInput, match="minutes, and the limit is 10"):
        select(subjects_with(60, 2, 30, a=3, b=2), "y ~ a * b", random="c", tolerance=1e-9)
