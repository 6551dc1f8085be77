"""Estimates and predictions: against n × n matrices, and without algebra, against effects drawn from the prior."""

import itertools
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import linalg, optimize, special, stats

from bayesproof import select
from bayesproof.errors import BadInput
from numeric.effects import posterior

CRIME = json.loads(Path(__file__).with_name("crime_slopes.json").read_text())  # means and SDs, from the definitions
FORMULA = "len ~ supp * C(dose)"


def by_dense_matrices(frame, roots, flat):
    """Weights, each row's mean and variance over σ², y'V⁻¹y and ν, on a grid in the log h's."""
    outside, y = linalg.null_space(flat.T), frame.y.to_numpy()
    grids = []
    for _, prior in roots:
        u = np.arange(-10 if prior == "hyper-g" else -3.6, 17, 0.8 if len(roots) == 3 else 0.4)
        density = u - 1.5 * np.log1p(np.exp(u)) if prior == "hyper-g" else -(u + np.exp(-u)) / 2
        grids.append([(0, 0)] if prior == "fixed" else list(zip(u, density, strict=True)))
    u, log_prior = np.array(list(itertools.product(*grids))).T
    kernels = np.array([outside.T @ root @ root.T @ outside for root, _ in roots])
    v = np.eye(outside.shape[1]) + np.tensordot(np.exp(u), kernels, (0, 0))
    residuals = outside @ np.linalg.inv(v) @ outside.T
    quadratics, dof = residuals @ y @ y, outside.shape[1]
    weights = special.softmax(log_prior.sum(axis=0) - (np.linalg.slogdet(v)[1] + dof * np.log(quadratics)) / 2)
    used = weights > 1e-10
    return weights[used], (y - residuals @ y)[used], 1 - residuals.diagonal(0, 1, 2)[used], quadratics[used], dof


def quantile(weights, law, p):
    ends = law.ppf(p)
    return optimize.brentq(lambda x: weights @ law.cdf(x) - p, ends.min() - 1e-9, ends.max() + 1e-9, xtol=1e-7)


@pytest.mark.parametrize(
    ("name", "prior", "keep"),
    [
        ("unbalanced", "rouder", None),
        ("empty cell", "zellner-siow", None),
        ("empty cell", "rouder", "a"),
        ("slopes", "rouder", None),
        ("slopes", "hyper-g", "x"),
        ("regression", "rouder", None),
        ("regression", "rouder", "u"),
        ("covariates", "fixed", None),
        ("random slopes", "rouder", None),
        ("split plot", "fixed", None),
    ],
)
def test_against_dense_matrices(name, prior, keep, generate, definitions):
    frame, formula, random = generate(name, effect=0.7)
    result = select(frame, formula, prior, keep=keep, random=random)
    effects = result.effects(formula, level=0.9)
    roots = definitions.roots_of(frame, [*result[formula].terms, *result.to_dict()["random"]], prior, random)
    flat = np.column_stack([np.ones(len(frame)), *([definitions.columns_of(frame, keep)] if keep else [])])
    weights, means, variances, quadratics, dof = by_dense_matrices(frame, roots, flat)

    predicted = effects.predict(frame)
    for row in (0, -1):
        found, mean = predicted.iloc[row], weights @ means[:, row]
        sd = np.sqrt(weights @ (variances[:, row] * quadratics / (dof - 2) + (means[:, row] - mean) ** 2))
        laws = (stats.t(dof, means[:, row], np.sqrt((variances[:, row] + k) * quadratics / dof)) for k in (0, 1))
        ends = [quantile(weights, law, p) for law in laws for p in (0.05, 0.95)]
        assert list(found) == pytest.approx([mean, sd, *ends], abs=0.01 * sd)
    variance, law = effects["sigma2"], stats.invgamma(dof / 2, scale=quadratics / 2)
    expected = weights @ quadratics / (dof - 2), quantile(weights, law, 0.05), quantile(weights, law, 0.95)
    assert (variance.mean, variance.lower, variance.upper) == pytest.approx(expected, abs=0.01 * variance.sd)


@pytest.mark.parametrize("prior", ["rouder", "zellner-siow"])
def test_effects_sum_to_zero_and_add_up_to_the_predictions(prior, generate):
    frame = generate("unbalanced")[0]
    effects = select(frame, "y ~ a * b + x", prior).effects()
    table = effects.to_frame().query("term == 'a:b'")
    assert np.abs(table["mean"].to_numpy().reshape(2, 3).sum(axis=0)).max() < 1e-6
    for row, predicted in zip(frame.itertuples(), effects.predict(frame)["mean"], strict=True):
        parts = effects["(intercept)"], effects["a", row.a], effects["b", row.b], effects["a:b", f"{row.a}, {row.b}"]
        slope = effects["x"].mean * (row.x - frame.x.mean())
        assert sum(part.mean for part in parts) + slope == pytest.approx(predicted, abs=1e-6)


def test_the_average_is_the_mixture_of_the_models(teeth):
    result = select(teeth, FORMULA)
    full, average = result.effects(result.best)["supp:dose", "OJ, 1"], result.effects()["supp:dose", "OJ, 1"]
    weight = result["supp * dose"].posterior  # in the other models this effect is 0
    assert average.mean == pytest.approx(weight * full.mean, abs=3e-3 * average.sd)
    assert average.sd**2 == pytest.approx(weight * (full.sd**2 + full.mean**2) - average.mean**2, rel=5e-3)
    # The weight at 0 lies between the ends, so each is the full model's at a tail that is larger by its probability.
    alone = result.effects("supp * dose", level=1 - 0.05 / weight)["supp:dose", "OJ, 1"]
    assert average[4:] == pytest.approx(alone[4:], abs=5e-3 * average.sd)
    assert result.effects(level=0.6)["supp:dose", "OJ, 1"].lower == 0


@pytest.mark.parametrize("random", [["c"], ["c", "b"]])
def test_random_terms_by_subject_and_as_columns(random, generate, monkeypatch):
    frame = generate("unbalanced three-way")[0]
    result = select(frame, "y ~ a", "fixed", random=random, slopes=len(random) == 1)
    found = result.effects("a").to_frame()
    monkeypatch.setattr(posterior, "choose_subject", lambda *_: None)
    expected = result.effects("a").to_frame()
    assert found.iloc[1:-1, 2:].to_numpy() == pytest.approx(expected.iloc[1:-1, 2:].to_numpy(), rel=1e-4)


def test_intervals_cover_effects_that_are_drawn_from_the_prior():
    """Unbalanced groups a, a covariate x and subjects c. The last row is held out, and has a subject of its own."""
    random, count, level = np.random.default_rng(0), 200, 0.8
    a, c = np.array([0, 0, 0, 1, 1, 2] * 3 + [1]), np.append(np.arange(18) // 3, 6)
    x = np.round(np.cos(np.arange(19.0) ** 2), 2)
    frame, centred = pd.DataFrame({"a": a.astype(str), "c": c, "x": x}), x - x[:-1].mean()
    covered = []
    for _ in range(count):
        g_a, g_x, g_c = np.array([1 / 4, 1 / 8, 1]) / random.chisquare(1, 3)
        sigma, levels = 3.0, random.normal(size=3)
        levels = sigma * np.sqrt(g_a) * (levels - levels.mean())
        slope = sigma * np.sqrt(g_x) * random.normal() / centred[:-1].std()
        fixed = 10 + levels[a] + slope * centred
        y = fixed + sigma * (np.sqrt(g_c) * random.normal(size=7)[c] + random.normal(size=19))
        result = select(frame.assign(y=y)[:-1], "y ~ C(a) + x", random="c", slopes=False, models=["a + x"])
        effects = result.effects("a + x", level)
        r_squared = fixed[:-1].var() / (fixed[:-1].var() + sigma**2 * (g_c + 1))
        truths = {"(intercept)": 10, ("a", "2"): levels[2], "x": slope, "sigma2": sigma**2, "R2": r_squared}
        new = effects.predict(frame.iloc[-1:].drop(columns="c")).iloc[0]
        inside = [effects[key].lower < truth < effects[key].upper for key, truth in truths.items()]
        covered.append([*inside, new.lower < fixed[-1] < new.upper, new.new_lower < y[-1] < new.new_upper])
    assert np.abs(np.mean(covered, axis=0) - level).max() < 3 * np.sqrt(level * (1 - level) / count)


@pytest.mark.parametrize("case", CRIME, ids=lambda case: case["prior"])
def test_slopes_averaged_over_all_subsets(case, data):
    effects = select(pd.read_csv(data / "UScrime_log.csv"), "y ~ .", case["prior"], shared_g=True).effects()
    for term, expected in case["slopes"].items():
        assert effects[term][2:4] == pytest.approx(expected, abs=1e-8)


def test_one_g_for_factors_beside_a_kept_term(cars):
    """At a fixed g the fit outside the kept term shrinks by g/(1+g)."""
    effects = select(cars, "mpg ~ C(cyl) + hp", "fixed", g=3, shared_g=True, keep="wt").effects("cyl + hp")
    kept = np.column_stack([np.ones(32), cars.wt])
    null, full = (
        x @ np.linalg.lstsq(x, cars.mpg)[0] for x in (kept, np.c_[kept, cars.hp, cars.cyl == 4, cars.cyl == 6])
    )
    assert list(effects.predict(cars)["mean"]) == pytest.approx(null + 0.75 * (full - null))


def test_a_search_with_more_covariates_than_rows():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 41))).add_prefix("x")
    frame["x40"] += 4 * frame.x0
    effects = select(frame, "x40 ~ .", "robust", tolerance=0.05).effects()
    assert len(effects.rows) == 43 and effects["x0"].lower < 4 < effects["x0"].upper < 5


def test_the_command(run, data, tmp_path, teeth):
    (tmp_path / "new.csv").write_text("Dose;supp\n0,5;VC\n")
    options = "--effects", "--level", "9/10", "--predict", tmp_path / "new.csv", "--plot-effects", tmp_path / "e.svg"
    printed = json.loads(run("select", data / "ToothGrowth.csv", FORMULA, *options, "--json").stdout)
    effects = select(teeth, FORMULA).effects(level=0.9)
    assert printed["effects"] == effects.to_dict()["effects"] and (tmp_path / "e.svg").exists()
    assert printed["predictions"] == effects.predict(teeth[:1]).to_dict("records")


def test_units_and_origins_carry_over(cars):
    plain = select(cars, "mpg ~ wt * C(am)").effects()
    moved = select(cars.assign(mpg=cars.mpg * 1e3 + 1e9, wt=cars.wt / 7 + 1e4), "mpg ~ wt * C(am)").effects()
    assert moved["wt:am", 1][2:] == pytest.approx([7e3 * value for value in plain["wt:am", 1][2:]], rel=2e-3)
    assert moved["(intercept)"].mean == pytest.approx(plain["(intercept)"].mean * 1e3 + 1e9, abs=1e-2)


def test_huge_units_and_the_null_model(cars):
    variance = select(cars.assign(mpg=cars.mpg * 1e120), "mpg ~ wt", "robust").effects("1")["sigma2"]
    assert variance.mean == pytest.approx(cars.mpg.var() * 31 / 29 * 1e240)


def test_a_close_fit():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"x": random.normal(size=40), "a": list("pq") * 20})
    noise = 1e-9 * random.normal(size=40)
    for formula in ("y ~ x", "y ~ x + a"):
        effects = select(frame.assign(y=2 * frame.x + noise), formula).effects()
        assert abs(effects["x"].mean - 2) < 4 * effects["x"].sd < 1e-9
        assert effects["sigma2"].lower < noise.var() < effects["sigma2"].upper


@pytest.mark.parametrize("prior", ["rouder", "zellner-siow"])
def test_nested_levels_keep_their_labels(prior):
    b = np.arange(60) // 10
    frame = pd.DataFrame({"a": b // 3, "b": b, "y": np.cos(np.arange(60) ** 2) / 100 + b**2})
    effects = select(frame, "y ~ C(a) / C(b)", prior).effects()
    assert effects["a:b", "1, 5"].mean == pytest.approx(25 - (9 + 16 + 25) / 3, abs=0.01)
    assert list(effects.predict(pd.DataFrame({"a": [1, 0], "b": [4, 1]}))["mean"]) == pytest.approx([16, 1], abs=0.01)
    with pytest.raises(BadInput, match="combination of a and b that the data lack"):
        effects.predict(pd.DataFrame({"a": [0], "b": [4]}))


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ({"supp": ["OJJ"], "dose": [1]}, "'supp' has no level 'OJJ'; did you mean 'OJ'"),
        ({"supp": ["OJ"], "dose": [3]}, "'dose' has no level '3'"),
        ({"supp": ["OJ"]}, "no column 'dose'"),
        ({"supp": ["OJ", None], "dose": [1, 2]}, "row 1 has a missing value"),
        ({"supp": [], "dose": []}, "no new rows"),
    ],
)
def test_bad_new_rows(rows, cause, teeth):
    with pytest.raises(BadInput, match=cause):
        select(teeth, FORMULA).predict(pd.DataFrame(rows))


def test_refusals(cars):
    with pytest.raises(BadInput, match="effects of wt and x cannot be told apart"):
        str(select(cars.assign(x=2 * cars.wt), "mpg ~ hp", keep="wt + x").effects())
    with pytest.raises(BadInput, match="5 more rows"):
        select(cars[:5], "mpg ~ wt").effects()
    with pytest.raises(BadInput, match="level must"):
        select(cars, "mpg ~ wt").effects(level=95)


def test_the_plot_shows_the_intervals(teeth):
    with np.errstate(all="raise"):
        effects = select(teeth, FORMULA).effects()
        drawn = [tuple(line[:, 0]) for panel in effects.plot().axes for line in panel.collections[0].get_segments()]
    assert drawn == [row[4:] for row in effects.rows[1:-2]]
