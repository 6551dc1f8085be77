"""One and two samples, subjects, covariates, pairs, trends and published statistics."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from bayesproof import contrast, contrast_from_statistic, contrast_from_summary, read_data, select
from bayesproof.errors import BadInput
from numeric import log_bf_t


@pytest.fixture(scope="module")
def sleep(data):
    return pd.read_csv(data / "sleep.csv")


@pytest.fixture(scope="module")
def teeth(data):
    return pd.read_csv(data / "ToothGrowth.csv")


@pytest.fixture(scope="module")
def plants(data):
    return pd.read_csv(data / "PlantGrowth.csv")


@pytest.fixture(scope="module")
def mixed():
    """14 subjects in two arms, each with two or three trials at each of three times."""
    random = np.random.default_rng(7)
    rows = [
        (f"s{subject}", "AB"[subject >= 6], time, 20 + subject % 5, subject + time * (1 + (subject >= 6)) + noise)
        for subject in range(14)
        for time in range(3)
        for noise in random.normal(size=random.integers(2, 4))
    ]
    return pd.DataFrame(rows, columns=["id", "arm", "time", "age", "y"])


def assert_is(result, classical, *sizes, **options):
    assert (result.t, result.p_value, result.df) == pytest.approx((classical.statistic, classical.pvalue, classical.df))
    assert result["jzs"] == pytest.approx(log_bf_t(classical.statistic, *sizes, **options))


def test_one_sample(sleep):
    result = contrast(sleep, "extra ~ 1", null=1, alternative="greater", scale="wide")
    assert_is(result, stats.ttest_1samp(sleep.extra, 1, alternative="greater"), 20, r=1, alternative="greater")
    assert "the values of 'ID' repeat" in result.remarks[0]
    assert contrast_from_summary([20], [sleep.extra.mean()], [sleep.extra.std()], null=1).t == pytest.approx(result.t)


def test_two_samples_need_no_weights(teeth):
    classical = stats.ttest_ind(teeth.len[teeth.supp == "OJ"], teeth.len[teeth.supp == "VC"])
    result = contrast(teeth, "len ~ supp")
    assert_is(result, classical, 30, 30)
    assert result.remarks[0].startswith("Rows are taken as independent")
    assert contrast(teeth, "len ~ supp", order="VC,OJ").t == -result.t
    assert contrast(teeth.astype({"supp": pd.CategoricalDtype(["VC", "OJ"])}), "len ~ supp").t == -result.t
    assert contrast(teeth, "len ~ supp", {"OJ": 5, "VC": -5})["jzs"] == result["jzs"]


def test_paired_in_any_order_long_or_wide(sleep, run, tmp_path):
    wide = sleep.pivot(index="ID", columns="group", values="extra").set_axis(["pre", "post"], axis=1)
    result = contrast(sleep.sample(frac=1, random_state=1), "extra ~ group", random="ID", digits=12)
    assert result.t == pytest.approx(stats.ttest_rel(wide.pre, wide.post).statistic)
    assert np.exp(float(result["jzs"])) == pytest.approx(17.25888, rel=1e-6)  # as R's ttestBF gives it
    assert result.certified
    wide.to_csv(tmp_path / "wide.csv", index=False)
    done = run("contrast", tmp_path / "wide.csv", "y ~ condition", "--wide", "y=pre,post", "--random", "id", "--json")
    assert json.loads(done.stdout)["t"] == result.t
    assert "add --random id" in run("contrast", tmp_path / "wide.csv", "y ~ condition", "--wide", "y=pre,post").stderr


def test_a_subject_is_left_out_only_where_a_weighted_condition_is_lacking(mixed):
    holed = mixed.query("not (id == 's3' and time == 1)")
    means = holed.pivot_table("y", "id", "time")
    assert_is(contrast(holed, "y ~ time", trend="linear", random="id"), stats.ttest_rel(means[2], means[0]), 14)
    curved = contrast(holed, "y ~ time", trend="quadratic", random="id")
    assert_is(curved, stats.ttest_1samp((means @ [1, -2, 1]).dropna(), 0), 13)
    assert "1 ('s3')" in curved.remarks[1]
    assert sum(int(row["weight"]) * row["mean"] for row in curved.to_dict()["groups"]) == pytest.approx(curved.estimate)


def test_groups_of_subjects(mixed):
    means = mixed.pivot_table("y", ["arm", "id"], "time")
    gains, averages = means[2] - means[0], mixed.groupby(["arm", "id"]).y.mean()
    interaction = contrast(mixed, "y ~ arm:time", {"A:2": 1, "A:0": -1, "B:2": -1, "B:0": 1}, random="id")
    assert_is(interaction, stats.ttest_ind(gains["A"], gains["B"]), 6, 8)
    assert_is(contrast(mixed, "y ~ arm", random="id"), stats.ttest_ind(averages["A"], averages["B"]), 6, 8)
    at_each_time = contrast(mixed, "y ~ arm", by="time", random="id")
    assert_is(at_each_time["time = 1"], stats.ttest_ind(means[1]["A"], means[1]["B"]), 6, 8)
    in_each_arm = contrast(mixed, "y ~ time", {2: 1, 0: -1}, by="arm", random="id")
    assert (in_each_arm["arm=B"].estimate, in_each_arm["arm=B"].df) == pytest.approx((gains["B"].mean(), 12))


def least_squares_t(design, y):
    """That of the first coefficient."""
    slopes, (sse,), rank, _ = np.linalg.lstsq(design, y)
    return slopes[0] / np.sqrt(sse / (len(y) - rank) * np.linalg.inv(design.T @ design)[0, 0])


def test_covariates(data):
    cars = pd.read_csv(data / "mtcars.csv")
    result = contrast(cars, "mpg ~ am", {1: 1, 0: -1}, keep="wt + C(cyl)", digits=20)
    design = np.c_[cars.am, cars.wt, pd.get_dummies(cars.cyl, dtype=float)]
    assert (result.t, result.df) == pytest.approx((least_squares_t(design, cars.mpg), 27))
    assert list(result.log_bf) == ["jzs"] and result.certified
    # Rouder's prior at r = 1/2 on a factor of two levels is the JZS prior at r = √2/2.
    expected = select(cars, "mpg ~ C(am)", "rouder", keep="wt + C(cyl)")["am"].log_bf
    assert float(result["jzs"]) == pytest.approx(expected, abs=1e-7)
    moved = contrast(cars.assign(wt=cars.wt + 1e9), "mpg ~ am", {1: 1, 0: -1}, keep=["C(cyl)", "wt"], digits=20)
    assert str(moved["jzs"]) == str(result["jzs"])


def test_a_subjects_covariate(mixed):
    subjects = mixed.groupby("id").agg({"y": "mean", "age": "first", "arm": "first"})
    expected = least_squares_t(np.c_[subjects.arm == "A", subjects.age, np.ones(14)], subjects.y)
    assert contrast(mixed, "y ~ arm", random="id", keep="age").t == pytest.approx(expected)


def test_all_pairs(plants):
    family = contrast(plants, "weight ~ group", pairs=True)
    assert list(family) == ["ctrl − trt1", "ctrl − trt2", "trt1 − trt2"]
    assert family["trt1 - trt2"]["divergence-based"] == pytest.approx(2.057550665536555)
    assert list(family.p_holm.values()) == pytest.approx([0.194, 0.175, 0.013], abs=5e-4)  # R's pairwise.t.test
    same = 1 / (1 + family.prior_odds)  # that two given levels both stay at the common mean
    assert same ** (3 / 2) == pytest.approx(0.5)
    odds = family.prior_odds * np.exp(family["ctrl-trt1"]["JZS"])
    assert family.to_dict()["contrasts"][0]["posterior"]["jzs"] == pytest.approx(odds / (1 + odds))


def test_trends_follow_the_levels_values_or_their_order(teeth):
    assert contrast(teeth, "len ~ dose", trend="linear").test.weights == (-4, -1, 5)
    named = teeth.assign(dose=teeth.dose.map({0.5: "low", 1: "mid", 2: "high"}))
    result = contrast(named, "len ~ dose", trend="quadratic", order=["low", "mid", "high"])
    assert [result[level]["weight"] for level in ("low", "mid", "high")] == ["1", "-2", "1"]
    for unordered in (named, named.astype({"dose": "category"})):
        with pytest.raises(BadInput, match="needs the order of the levels"):
            contrast(unordered, "len ~ dose", trend="linear")


def test_within_each_level_of_another_factor(teeth):
    typed = contrast(teeth, "len ~ supp:dose", {"OJ:1": 1, "VC:1": -1})
    assert contrast(teeth, "len ~ supp", by="dose")["dose = 1"].log_bf == typed.log_bf
    assert len(contrast(teeth, "len ~ dose", pairs=True, by="supp")) == 6


def test_published_statistics(run, plants):
    done = run("contrast", "--t", "-0.754", "--sizes", "48,54", "--null-interval", "1/10", "--json")
    result = json.loads(done.stdout)
    found = result["log_bf"]["jzs"], result["log_bf_interval"], result["effect_size"]["mean"]
    assert found == pytest.approx((-1.3108840480601387, -1.593087288784143, -0.13278021223055372), abs=1e-10)
    assert result["estimate"] is None

    raw = contrast(plants, "weight ~ group", {"ctrl": 2, "trt1": -1, "trt2": -1})
    assert contrast_from_statistic([10] * 3, f=raw.t**2, weights=[2, -1, -1]).log_bf == pytest.approx(raw.log_bf)
    by_f, by_t = contrast_from_statistic(20, f="12.25", digits=25), contrast_from_statistic(20, t="3.5", digits=25)
    assert str(by_f["jzs"]) == str(by_t["jzs"]) == "2.844014548669130280993950"
    assert contrast_from_statistic([5, 5], t=0).p_value == 1

    anova = stats.f_oneway(*(weights for _, weights in plants.groupby("group").weight))
    one_way = contrast_from_statistic([10] * 3, f=anova.statistic)
    expected = select(plants, "weight ~ group", "rouder")["group"].log_bf
    assert (one_way["JZS"], one_way.p_value) == pytest.approx((expected, anova.pvalue), abs=1e-7)


def test_a_result_is_indexed_by_every_name_in_its_table(plants):
    result = contrast(plants, "weight ~ group", {"trt2": 1, "trt1": -1}, null_interval=0.1)
    [table] = [block for block in result.blocks() if getattr(block, "title", None) and "Bayes" in str(block.title)]
    assert [f"{result[row[0].strip()]:.4f}" for row in table.rows] == [row[1] for row in table.rows]
    assert result.log_bf["divergence-based"] == result["Divergence"] == result.log_bf["divergence"]
    assert (result["p"], result["95% interval"], result["ctrl"]["n"]) == (result.p_value, result.interval, 10)
    with pytest.raises(KeyError, match="did you mean 'intrinsic'"):
        result["intrinsik"]


@pytest.mark.parametrize(
    ("weights", "null", "remark"),
    [
        ({"trt1": 1, "trt2": 1}, 0, "add up to 2, not 0.*minus sign"),
        ({"ctrl": 1, "trt1": -0.5, "trt2": 0.5}, 0, "minus sign"),
        ({"ctrl": 0.67, "trt1": -0.33, "trt2": -0.33}, 0, "rounded weight"),
        ({"trt1": 0.5, "trt2": 0.5}, 5, None),
        ({"trt1": 1}, 0, None),
    ],
)
def test_weights_that_do_not_cancel_are_pointed_out(plants, weights, null, remark):
    result = contrast(plants, "weight ~ group", weights, null=null)
    above = str(result).partition("Groups")[0]
    assert re.search(remark, above) if remark else "add up" not in above


def test_unequal_variances_are_pointed_out():
    assert "would be 2.3 times as large" in contrast_from_summary([10, 90], [0, 1], [4, 1.2]).remarks[0]
    assert contrast_from_summary([50, 50], [0, 1], [4, 1]).remarks == ()


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("y ~ time", {}, "3 levels .* give weights, or ask for all pairs or a trend"),
        ("y ~ time", {"pairs": True, "trend": "linear"}, "only one of"),
        ("y ~ time", {"trend": "cubic"}, "at least 4 levels"),
        ("y ~ time", {"pairs": True, "order": "0,1"}, "each level of 'time' once"),
        ("y ~ arm + age", {}, "to adjust for a column, keep it"),
        ("y ~ arm", {"keep": "ARM"}, "'arm' is given two roles"),
        ("y ~ arm", {"keep": "age:time"}, "single columns"),
        ("y ~ arm", {"keep": "id"}, "'id' is constant within each group, or collinear"),
        ("y ~ arm", {"keep": "twice"}, "fitted perfectly by the groups and the kept"),
        ("y ~ arm", {"keep": "time", "random": "id"}, "'time' varies within a subject"),
        ("y ~ arm", {"random": ["id", "age"]}, "one random factor"),
        ("y ~ arm", {"by": "id"}, "no row has the level 'B' where id = s0"),
        ("y ~ arm:time", {"weights": {"A:0": 1, "B:1": -1}, "random": "id"}, "in the same way"),
        ("y ~ arm", {"scale": "huge"}, "medium, wide, ultrawide"),
        ("y ~ arm", {"null_interval": -0.1}, "one positive effect size"),
        ("y ~ arm", {"null_interval": "0,inf", "alternative": "greater"}, "leaves no effect size"),
    ],
)
def test_refusals_name_the_cause(mixed, formula, options, message):
    frame = mixed.assign(y=mixed.y.round(2), twice=2 * mixed.y.round(2))
    with pytest.raises(BadInput, match=message):
        contrast(frame, formula, **options)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--t 2 --f 4 --sizes 9", "either t or f"),
        ("--f -4 --sizes 9", "cannot be negative"),
        ("--f 4 --sizes 9 --alternative less", "direction"),
        ("--t 2 --sizes 9,9,9", "needs the weights"),
        ("--f 2 --sizes 9,9,8", "unequal groups"),
        ("--t 2 --sizes 1,1", "no degrees of freedom"),
        ("--t 2 --sizes 9,9 --random id", "need a file"),
        ("--t 2", "--sizes with --t"),
    ],
)
def test_bad_statistics(run, arguments, message):
    done = run("contrast", *arguments.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


def test_plots(data):
    teeth = read_data(data / "ToothGrowth.csv")
    family = contrast(teeth, "len ~ supp", by="dose")
    assert family.plot().axes[0].lines[0].get_xdata().tolist() == [family[name].effect_size.mean for name in family]
    legend = contrast(teeth, "len ~ supp", keep="dose").plot().legends[0]
    assert [text.get_text().partition(",")[0] for text in legend.texts] == ["likelihood", "JZS prior", "null"]
