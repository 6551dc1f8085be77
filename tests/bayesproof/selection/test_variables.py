"""Variable selection through `select`. crime.json was computed from the priors' definitions by separate code."""

import json
import math
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest

import numeric
from bayesproof import select
from bayesproof.errors import BadInput

CRIME = json.loads((Path(__file__).parent / "crime.json").read_text())


@pytest.fixture(scope="module")
def crime(data):
    return pd.read_csv(data / "UScrime_log.csv")


def noise(rows, columns, **effects):
    random = np.random.default_rng(rows)
    frame = pd.DataFrame(random.normal(size=(rows, columns))).add_prefix("x")
    return frame.assign(y=sum(size * frame[name] for name, size in effects.items()) + random.normal(size=rows))


def odds_of_fit(y, x, null):
    """The columns' sum of squares outside the null's, over the residual one."""
    before, after = (np.sum((y - t @ np.linalg.lstsq(t, y)[0]) ** 2) for t in (null, np.column_stack([null, x])))
    return before / after - 1


def inclusion(result, field="probability"):
    return np.array([getattr(row, field) for row in result.inclusion.values()])


@pytest.mark.parametrize("prior", CRIME)
def test_the_textbook_priors(prior, crime):
    result = select(crime, "y ~ .", prior, shared_g=True)
    full = result[" + ".join(crime.columns[1:])]
    assert abs(full.log_bf - CRIME[prior]["full_log_bf"]) <= full.error <= 1e-8
    np.testing.assert_allclose(inclusion(result), CRIME[prior]["inclusion"], atol=1e-10)


def test_a_listing_that_keeps_only_the_best_gives_the_same(crime, monkeypatch):
    monkeypatch.setattr("bayesproof.selection.exploring.MAX_MODELS", 100)
    result = select(crime, "y ~ .", "robust")
    np.testing.assert_allclose(inclusion(result), CRIME["robust"]["inclusion"], atol=1e-10)
    assert (result.count, len(result.models)) == (32768, 10001)
    assert result.mass == pytest.approx(sum(model.posterior for model in result.models)) and 0.99 < result.mass < 1
    assert result["LF"].log_bf == pytest.approx(numeric.log_bf_robust(crime.y.corr(crime.LF) ** 2, 47, 1), abs=1e-10)
    assert "the best 20 of 32,768" in str(result) and result.to_dict()["space"]["kept"] == 10001


def test_the_default_prior_lists_more_than_it_can_hold():
    frame = noise(60, 19, x0=1, x18=1)
    result = select(frame, "y ~ .", odds=0.2)
    same = select(frame, "y ~ .", "zellner-siow", shared_g=True, scale="sqrt(2)/4", odds="1/5")
    assert result.count == 2**19 and result.best.terms == ("x0", "x18")
    assert result.best.prior == pytest.approx(0.2**2 * 0.8**17)
    np.testing.assert_allclose(inclusion(result, "prior"), 0.2)
    np.testing.assert_allclose(inclusion(result), inclusion(same), atol=1e-12)


def test_groups_factors_and_kept_terms_share_one_g(cars):
    result = select(cars, "mpg ~ group(disp, hp) + C(cyl) * C(am)", "robust", keep="wt", scale=2)
    x = np.column_stack([cars.disp, cars.hp, pd.get_dummies(cars.cyl * 10 + cars.am)])
    d, rho = odds_of_fit(cars.mpg, x, np.column_stack([np.ones(32), cars.wt])), 4 * 33 / (7 + 2)

    def density(ops, g):  # of 4g, where g has the robust prior
        return ops.log(rho) / 2 - ops.log(2) - 3 * ops.log(4 + g) / 2

    truth = numeric.log_bf_custom(d, 31, 7, density, support=("32/3", math.inf))
    assert result["group(disp, hp) + cyl * am"].log_bf == pytest.approx(truth, abs=1e-9)
    assert result.count == 10


@pytest.mark.parametrize("formula", ["mpg ~ wt + group(disp, hp)", "mpg ~ wt * C(am) + C(cyl) * C(am)"])
def test_digits_with_one_g(formula, cars):
    floats, exact = (select(cars, formula, "hyper-g-n", keep="qsec", digits=digits) for digits in (None, 30))
    assert all(model.value.certified for model in exact.models)
    assert [float(m.value) for m in exact.models] == pytest.approx([m.log_bf for m in floats.models], abs=1e-10)


@pytest.mark.parametrize(("formula", "levels"), [("a + x0", 60), ("a / b + x0", 3)])
def test_many_levels_and_nesting_share_one_g(formula, levels):
    frame = noise(240, 1, x0=1).assign(a=[f"a{i % levels}" for i in range(240)], b=["u"] * 100 + ["v"] * 140)
    cells = pd.get_dummies(frame.a + frame.b if "b" in formula else frame.a)
    d = odds_of_fit(frame.y, np.column_stack([cells, frame.x0]), np.ones((240, 1)))
    truth = numeric.log_bf_block(d, 240, cells.shape[1], "hyper-g-n")
    assert select(frame, f"y ~ {formula}", "hyper-g-n")[formula].log_bf == pytest.approx(truth, abs=1e-9)


def test_an_anova_table_with_one_g(teeth):
    rows = {"term": ["supp", "dose", "supp:dose", "Residuals"], "df": [1, 2, 2, 54], "SS": [205, 2426, 108, 712]}
    result = select(pd.DataFrame(rows), "supp * dose", "robust", anova=True, digits=20)
    assert str(result["supp + dose"].value) == str(numeric.log_bf_robust("2631/3451", 60, 3, digits=20))
    assert result["dose"].log_bf == pytest.approx(numeric.log_bf_robust("2426/3451", 60, 2), abs=1e-12)


def test_a_search_is_repeatable_and_within_its_errors(crime, run, data):
    options = {"shared_g": True, "search": True, "tolerance": 0.1}
    result = select(crime, "y ~ .", "fixed", **options)
    assert (abs(inclusion(result) - CRIME["fixed"]["inclusion"]) <= 4 / 3 * inclusion(result, "error")).all()
    assert result.within_tolerance and "Monte Carlo" in str(result)
    with joblib.parallel_config(backend="threading", n_jobs=2):
        assert select(crime, "y ~ .", "fixed", **options).inclusion == result.inclusion
    flags = "--prior", "fixed", "--shared-g", "--search", "--tolerance", "0.1", "--seed", "1", "--json"
    printed = json.loads(run("select", str(data / "UScrime_log.csv"), "y ~ .", *flags).stdout)
    assert printed["space"]["method"] == "search"
    assert 0 < abs(printed["inclusion"]["M"]["probability"] - result.inclusion["M"].probability) < 0.03


def test_more_covariates_than_rows():
    result = select(noise(40, 62, x3=2, x60=-2), "y ~ .", tolerance=0.1)
    assert [name for name, row in result.inclusion.items() if row.probability > 0.5] == ["x3", "x60"]
    assert str(result.odds) == "beta-binomial(1, 1)" and "up to 38" in result.notes[0]
    few = select(noise(8, 9, x3=20), "y ~ .", "hyper-g", shared_g=True, odds="uniform")
    assert few.count == sum(math.comb(9, size) for size in range(7))


@pytest.mark.parametrize("prior", ["zellner-siow", "fixed"])
def test_many_terms_with_a_g_for_each(prior, crime, monkeypatch):
    formula = "y ~ group(Ed, So) + Po1 + Po2 + Ineq"
    alone = select(crime, formula, prior)
    monkeypatch.setattr("numeric.subsets.variables._MANY", 0)
    together = select(crime, formula, prior)
    assert together.best.error <= 1e-3 and ("batches" in together.best.method) == (prior != "fixed")
    assert all(abs(m.log_bf - alone[m.name].log_bf) <= m.error + alone[m.name].error for m in together.models)
    found = select(crime, formula, prior, search=True, tolerance=0.03)
    slack = 4 / 3 * inclusion(found, "error") + inclusion(alone, "error")
    assert (abs(inclusion(found) - inclusion(alone)) <= slack).all()


@pytest.mark.parametrize("columns", [5, 20, 41])
@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda f: {"x4": 2 * f.x1}, "'x1' and 'x4' share one g but are collinear"),
        (lambda f: {"x4": 7.0}, "'x4' has no variation"),
        (lambda f: {"y": f.x1 - f.x2}, r"the model x1 \+ x2 fits the response perfectly"),
    ],
    ids=["collinear", "constant", "perfect"],
)
def test_degenerate_columns_are_named(columns, change, cause):
    frame = noise(40, columns, x0=1)
    with pytest.raises(BadInput, match=cause):
        select(frame.assign(**change(frame)), "y ~ .", "robust", tolerance=0.1)


def test_a_search_with_a_g_for_each_finds_a_perfect_fit():
    with pytest.raises(BadInput, match=r"the model x1 \+ x2 fits the response perfectly"):
        select(noise(16, 18).assign(y=lambda f: f.x1 - f.x2), "y ~ .", "zellner-siow", tolerance=0.1)


@pytest.mark.parametrize(
    ("formula", "options", "cause"),
    [
        ("mpg ~ wt", {"odds": 1}, "prior inclusion probability"),
        ("mpg ~ wt", {"prior": "robust", "a": 4}, "a belongs to the prior 'hyper-g' or 'hyper-g-n'"),
        ("mpg ~ wt", {"prior": "robust", "random": "cyl"}, "no room for random terms"),
        ("mpg ~ wt + C(am)", {"shared_g": True}, "For one g, name a prior"),
        ("mpg ~ wt + hp", {"prior": "robust", "scales": {"wt": 1, "hp": 2}}, "all terms share one g"),
        ("mpg ~ C(cyl) * C(gear)", {"prior": "robust"}, "empty cell"),
        ("mpg ~ wt + hp", {"search": True, "models": ["wt"]}, "cannot be given a list"),
        ("mpg ~ wt + hp", {"search": True, "tolerance": 1e-6}, "at least 0.001"),
        ("mpg ~ wt + C(am)", {"search": True}, "covariates alone or factors alone"),
    ],
)
def test_refusals(formula, options, cause, cars):
    with pytest.raises(BadInput, match=cause):
        select(cars, formula, **options)
