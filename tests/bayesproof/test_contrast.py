import json
import re
from decimal import Decimal
from fractions import Fraction

import mpmath
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats

from bayesproof import contrast, contrast_from_summary, read_data
from bayesproof.errors import BadInput

TREATMENTS = {"trt2": 1, "trt1": -1}

# Computed from the definitions by separate code, to 25 digits.
KNOWN = [
    ("PlantGrowth", "weight ~ group", "trt2=1/2,ctrl=-1,trt1=0.5", 0,
     "-1.925651372315477385310971", "-1.511601017271013250183989"),
    ("PlantGrowth", "weight ~ group", "ctrl=0,trt1=-1,trt2=1", 0,
     "2.057550665536555702916685", "2.375036927906843825945087"),
    ("mtcars", "mpg ~ C(cyl)", "4=1,6=-2,8=1", 1.5,
     "-1.949005805324076318649000", "-1.412946233999783587241463"),
]  # fmt: skip


@pytest.fixture(scope="module")
def plants(data):
    return pd.read_csv(data / "PlantGrowth.csv")


@pytest.mark.parametrize(("name", "formula", "weights", "null", "divergence", "intrinsic"), KNOWN)
def test_known_values(run, data, name, formula, weights, null, divergence, intrinsic):
    command = ("contrast", data / f"{name}.csv", formula, "--weights", weights, "--null", null, "--json")
    expected = {"divergence": float(divergence), "intrinsic": float(intrinsic)}
    found = json.loads(run(*command).stdout)["log_bf"]
    assert {prior: found[prior] for prior in expected} == pytest.approx(expected, rel=1e-14)
    certified = json.loads(run(*command, "--digits", 25).stdout)
    assert [certified["log_bf"][prior] for prior in expected] == [divergence, intrinsic]
    assert certified["certified"]
    assert float(certified["radius"]["intrinsic"]) < 1e-24


@pytest.mark.parametrize("alternative", ["two-sided", "greater", "less"])
def test_two_groups_give_students_test(plants, alternative):
    two = plants[plants.group != "ctrl"]
    result = contrast(two, "weight ~ group", TREATMENTS, alternative=alternative, level=0.9)
    samples = [two.weight[two.group == level] for level in TREATMENTS]
    student = stats.ttest_ind(*samples, alternative=alternative)
    assert (result.t, result.p_value, result.df) == pytest.approx((student.statistic, student.pvalue, student.df))
    assert result.interval == pytest.approx(tuple(stats.ttest_ind(*samples).confidence_interval(0.9)))


@pytest.mark.parametrize(("alternative", "low", "high"), [("greater", 0, 15), ("less", -15, 0), ("two-sided", -15, 15)])
def test_the_plotted_priors_give_the_bayes_factors(plants, alternative, low, high):
    """The Bayes factor is also the prior's mean of the noncentral t density, over the central one."""
    result = contrast(plants, "weight ~ group", {"ctrl": 3, "trt1": -1}, null=10, alternative=alternative)
    nodes, weights = np.polynomial.legendre.leggauss(200)
    z = low + (high - low) * (nodes + 1) / 2
    ratio = np.nan_to_num(stats.nct.pdf(result.t, result.df, z)) / stats.t.pdf(result.t, result.df)
    for prior, log_bf in result.log_bf.items():
        expected = (high - low) / 2 * weights @ (ratio * result.test.densities(z)[prior])
        assert log_bf == pytest.approx(np.log(expected), abs=1e-9)
        assert result.posterior[prior] == pytest.approx(expected / (1 + expected))
    assert result.test.densities(z)["likelihood"] == pytest.approx(stats.t.pdf(z - result.t, result.df))


def test_far_into_the_wrong_tail():
    """With σ integrated out, the noncentral t's ratio is a mean of exp(δx − δ²/2) over a chi variable."""
    result = contrast_from_summary([500, 500], [0, 4], [1, 1], [1, -1], alternative="greater")
    t, dof = result.t, result.df
    assert t < -60

    def given_chi(chi):
        slope = t * chi / np.sqrt(dof + t * t)
        prior = stats.cauchy(scale=np.sqrt(1000))
        return integrate.fixed_quad(lambda z: np.exp(z * slope - z * z / 2) * 2 * prior.pdf(z), 0, 2, n=60)[0]

    expected = integrate.fixed_quad(lambda chi: stats.chi.pdf(chi, dof + 1) * list(map(given_chi, chi)), 25, 39, n=80)
    assert result.log_bf["divergence"] == pytest.approx(np.log(expected[0]), abs=1e-9)
    certified = contrast_from_summary([500, 500], [0, 4], [1, 1], [1, -1], alternative="greater", digits=30)
    assert certified.certified
    assert float(certified.log_bf["divergence"]) == pytest.approx(np.log(expected[0]), abs=1e-9)


def test_each_doubled_group_against_the_elementary_integral():
    sizes, weights = {"a": 4, "b": 1, "c": 9}, {"c": -1, "b": 2, "a": 0}
    result = contrast_from_summary(sizes, [0, "1.1", "0.3"], [1, None, "0.7"], weights, digits=60)
    with mpmath.workdps(70):
        variance = mpmath.mpf(37) / 9
        rho = 1 + mpmath.mpf("1.9") ** 2 / (variance * mpmath.mpf("6.92"))
        for level, weight in weights.items():
            a = (5 - mpmath.mpf(weight) ** 2 / 2) / variance
            kappa = a * (rho - 1) / (rho + a)
            area = mpmath.quad(lambda x, k=kappa: (1 + k + k * x * x) ** 5.5 / (1 + x * x), [0, mpmath.sqrt(rho / a)])
            truth, found = mpmath.log(2 / mpmath.pi * area), result.log_bf_doubled[level]
            assert abs(found - truth) <= found.radius < 1e-60
            assert str(found) == mpmath.nstr(truth, 60, strip_zeros=False, min_fixed=-9)


@given(st.randoms(use_true_random=False), st.sampled_from([0, 10**12, -(10**20)]), st.integers(-30, 30))
def test_order_origin_and_units_do_not_matter(plants, random, offset, power):
    moved = plants.sample(frac=1, random_state=random.randrange(100))
    moved["weight"] = [f"{Decimal(str(y)) + offset}e{power}" for y in moved.weight]
    moved["group"] = moved.group.replace({"ctrl": "z"})
    result = contrast(moved, "weight ~ group", {"trt1": 1 / 3, "trt2": 1 / 3, "z": -2 / 3}, digits=25)
    assert str(result.log_bf["intrinsic"]) == KNOWN[0][-1]


def test_an_offset_in_floats_loses_nothing(plants):
    result = contrast(plants.assign(weight=plants.weight + 1e12), "weight ~ group", TREATMENTS, digits=25)
    assert str(result.log_bf["divergence"]) == KNOWN[1][-2]
    assert "1000000000005.0320" in str(result)


def test_summaries_agree_with_raw_data(run, plants, tmp_path):
    summary = plants.groupby("group").weight.agg(["size", "mean", "std"])
    summary[::-1].to_csv(tmp_path / "summary.csv")
    lists = [",".join(f"{level}={x}" for level, x in summary[column].items()) for column in summary]
    results = [
        run("contrast", tmp_path / "summary.csv", "mean ~ group", "--sizes", "size", "--sds", "std", *common).stdout
        if from_file
        else run("contrast", "--sizes", lists[0], "--means", lists[1], "--sds", lists[2], *common).stdout
        for common in [("--weights", "trt2=1,trt1=-1", "--json")]
        for from_file in (True, False)
    ]
    in_python = contrast_from_summary(summary["size"], summary["mean"][::-1], summary["std"], TREATMENTS)
    for result in (*map(json.loads, results), in_python.to_dict()):
        assert result["log_bf"]["intrinsic"] == pytest.approx(float(KNOWN[1][-1]), rel=1e-12)


def test_cells_of_two_factors(data):
    teeth = read_data(data / "ToothGrowth.csv")
    weights = {"OJ:0.5": 1, "VC:0.5": -1, "OJ:2": -1, "VC:2": 1}
    result = contrast(teeth, "len ~ supp:dose", weights)
    assert result.df == 54
    assert result.test.estimate == Fraction("13.23") - Fraction("7.98") - Fraction("26.06") + Fraction("26.14")


def test_an_estimate_at_the_null():
    result = contrast_from_summary([3, 3], [1, 1], [1, 1], [1, -1], digits=20)
    assert (result.t, result.p_value, result.certified) == (0, 1, True)


def test_overwhelming_evidence_stays_finite(run):
    done = run("contrast", "--weights", "1,-1", "--sizes", "1e9,1e9", "--means", "0,100", "--sds", "1,1")
    assert done.returncode == 0
    assert "<1e-300" in done.stdout
    assert not re.search("inf|nan", done.stdout, re.IGNORECASE)


@pytest.mark.parametrize(
    ("y", "groups", "weights", "message"),
    [
        ([2, 2, 2, 2], "aabb", {"a": 1}, "y is constant"),
        ([0.1, 0.1, 3, 3], "aabb", {"a": 1}, "fitted perfectly"),
        ([1, 2, 3, 4], "aaaa", {"a": 1}, "only one level"),
        ([1, 2], "ab", {"a": 1, "b": -1}, "every group has one observation"),
        ([1, 2, 3, 5], "aabb", {"a": 0}, "every weight is 0"),
        ([1, 2, 3, 5], "aabb", {"aa": 1}, "no level 'aa'; did you mean 'a'"),
        ([1, 2, 3, 5], "aabb", {"a": 1, "A": 2}, "names the level 'a' twice"),
        ([1, 2, 3, 5], "aabb", {"a": "one"}, "the weight of 'a' must be a finite number"),
        ([1, 2, 3, 5], "aabb", [1, -1], "weights go by the names of levels"),
        ([1, 2, 3, 5, 4], "aabbv", {"a": 1, "b": -1}, "'v' of 'g' occurs only in row 4"),
        (range(2001), range(2001), {0: 1}, "the limit is 2,000"),
    ],
)
def test_refusals_name_the_cause(y, groups, weights, message):
    with pytest.raises(BadInput, match=message):
        contrast(pd.DataFrame({"y": y, "g": list(groups)}), "y ~ g", weights)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--sizes 5,5 --means 1,2", "give either a file"),
        ("--sizes 5,5,5 --means 1,2 --sds 1,1", "there are 2 groups, but sizes has 3"),
        ("--sizes 5,5.5 --means 1,2 --sds 1,1", "the size of 'b' must be a whole number"),
        ("--sizes 5,5 --means 1,2 --sds 1,-1", "the SD of 'b' is negative"),
        ("--sizes 5,5 --means 1,2 --sds 1,1 --level 95", "between 0 and 1"),
        ("--sizes 5,5 --means 1,2 --sds 1,1 --digits 0", "digits must be"),
        ("--sizes 5,5 --means 1,2 --sds 1,1 --digits -99", "digits must be"),
    ],
)
def test_bad_options(run, arguments, message):
    done = run("contrast", "--weights", "a=1,b=-1", *arguments.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


def test_plot_shows_both_priors_and_the_likelihood(run, data, plants, tmp_path):
    labels = [text.get_text() for text in contrast(plants, "weight ~ group", TREATMENTS).plot().legends[0].texts]
    assert labels[:3] == ["likelihood", "divergence-based prior, BF = 7.827", "intrinsic prior, BF = 10.75"]
    run("contrast", data / "PlantGrowth.csv", "weight ~ group", "--weights", "trt2=1", "--plot", tmp_path / "a.svg")
    assert "<svg" in (tmp_path / "a.svg").read_text()
