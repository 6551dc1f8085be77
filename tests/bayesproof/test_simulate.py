import inspect
import json
import sys

import joblib
import numpy as np
import pandas as pd
import pytest
import typer
from scipy import stats

from bayesproof import select, simulate_contrast, simulate_two_way
from bayesproof.commands import simulate
from bayesproof.errors import BadInput
from numeric.studies.contrasts import ContrastSetting
from numeric.studies.two_way import TOLERANCE, TwoWayLayout


def small_studies(**options):
    return [
        simulate_two_way("2x3", 4, 0.5, "null,a*b", replicates=1100, **options).results,
        simulate_contrast([4, 7, 3], theta=[0, 1], replicates=70_000, **options).results,
    ]


@pytest.fixture(scope="module")
def in_one_process():
    return small_studies(seed=5, jobs=1)


def test_a_seed_gives_the_same_results_on_any_number_of_workers(in_one_process):
    assert small_studies(seed=5, jobs=2) == in_one_process
    assert all(other != first for other, first in zip(small_studies(seed=6), in_one_process, strict=True))


def test_a_dask_cluster_gives_the_same_results(in_one_process, dask_client):
    with joblib.parallel_config(backend="dask"):
        assert small_studies(seed=5) == in_one_process
    assert any(dask_client.run(lambda: "numeric.studies.two_way" in sys.modules).values())


def test_a_setting_does_not_depend_on_the_others(in_one_process):
    assert simulate_two_way((2, 3), 4, "1/2", "a*b", replicates=1100, seed=5).results == in_one_process[0][5:]


@pytest.mark.parametrize(
    ("method", "prior", "scales"),
    [
        ("zellner-siow", "zellner-siow", {}),
        ("zellner-siow-scaled", "zellner-siow", {"a": 2**-0.5, "b": 3**-0.5, "a:b": 6**-0.5}),
        ("hyper-g", "hyper-g", {}),
        ("rouder", "rouder", {}),
    ],
)
def test_the_study_has_the_priors_of_select(data, method, prior, scales):
    teeth = pd.read_csv(data / "ToothGrowth.csv").rename(columns={"supp": "a", "dose": "b"})
    models = select(teeth, "len ~ a * C(b)", prior, scales=scales)
    squares, sse = np.array([[205.35], [2426.434333], [108.319]]), np.array([712.106])  # as R's aov gives them
    expected = [0, *(models[terms].log_bf for terms in ("a", "b", "a + b", "a + b + a:b"))]
    assert TwoWayLayout(2, 3, 10).log_bf(method, squares, sse)[0] == pytest.approx(expected, abs=TOLERANCE)


@pytest.mark.parametrize(("alternative", "theta"), [("two-sided", 0), ("two-sided", 2), ("greater", 2), ("less", -2)])
def test_the_t_test_has_its_known_power(alternative, theta):
    study = simulate_contrast([3, 8, 5], [2, 0, -1], theta, alternative=alternative, alpha=0.1, replicates=50_000)
    law = stats.nct(13, abs(theta) / np.sqrt(4 / 3 + 1 / 5))
    critical = stats.t.isf(0.05 if alternative == "two-sided" else 0.1, 13)
    power = law.sf(critical) + (alternative == "two-sided") * law.cdf(-critical)
    classical = study.results[2]
    assert classical["rejected_error"] == pytest.approx(np.sqrt(power * (1 - power) / 50_000), rel=0.03)
    assert abs(classical["rejected"] - power) < 4 * classical["rejected_error"]
    assert classical["posterior"] is None


def test_a_higher_threshold_judges_the_same_data():
    low, high = (simulate_contrast([9, 9], theta=1, threshold=bf, replicates=999).results[0] for bf in (1, 10))
    assert high["rejected"] < low["rejected"]
    assert high["posterior"] == low["posterior"]


@pytest.mark.parametrize("truth", ["a", "b", "a+b", "a*b"])
def test_large_effects_are_found(truth):
    default = simulate_two_way("3x4", 500, 1, truth, replicates=50).results[0]
    assert (default["correct"], default["correct_error"]) == (1, 1 / 50)
    assert default["posterior"] > 0.98


def test_sizes_meet_the_weights_of_their_length():
    study = simulate_contrast([[5, 5], [4, 5, 6], [9, 9, 9]], [[1, -1], ["1/3", 1, -2]], theta=0, replicates=2)
    assert study.distinct("sizes", "weights") == [("5,5", "1,-1"), ("4,5,6", "1/3,1,-2"), ("9,9,9", "1/3,1,-2")]
    assert simulate_contrast(weights=[1, 1, -2], theta=0, replicates=2).distinct("sizes") == [
        ("10,10,10",),
        ("5,10,15",),
    ]


@pytest.mark.parametrize(
    ("arguments", "twin"),
    [
        (
            "two-way --levels 2x3 --levels 2X2 --per-cell 3:4 --effects 1/2 --true-models null,A+b",
            lambda **run: simulate_two_way([(2, 3), (2, 2)], [3, 4], 0.5, ["null", "a+b"], **run),
        ),
        (
            "contrast --sizes 4,5,6 --weights 1,-1/2,-1/2 --theta -1,1 --alternative less --alpha 0.1 --threshold 3",
            lambda **run: simulate_contrast(
                [4, 5, 6], [1, -0.5, -0.5], [-1, 1], alternative="less", alpha=0.1, threshold=3, **run
            ),
        ),
    ],
)
def test_every_output_holds_the_twins_results(run, tmp_path, arguments, twin):
    study, command = twin(replicates=40, seed=3), ("simulate", *arguments.split(), "--replicates", 40, "--seed", 3)
    done = run(*command, "--json", "-o", tmp_path / "a.csv", "--plot", tmp_path / "a.svg", "--measure", "posterior")
    assert json.loads(done.stdout)["results"] == study.results
    saved, frame = pd.read_csv(tmp_path / "a.csv", keep_default_na=False, na_values=""), study.to_frame()
    pd.testing.assert_frame_equal(saved[frame.columns], frame)
    assert set(saved.seed) == {3}
    assert "Mean posterior probability" in (tmp_path / "a.svg").read_text()
    first = study.results[0]
    assert f"{first['posterior']:.3f} ±{first['posterior_error']:.3f}" in run(*command).stdout


def test_the_plot_shows_the_chosen_effect():
    study = simulate_two_way("2x2", [5, 3], [0.2, 2], "a", replicates=20)
    frame = study.to_frame().query("effect == 0.2 and method == 'bic'")
    line = study.plot("posterior", effect=0.2).axes[0].lines[-1]
    assert (line.get_label(), line.get_xydata().tolist()) == (
        "BIC",
        sorted(frame[["per_cell", "posterior"]].values.tolist()),
    )
    with pytest.raises(BadInput, match="no effect 1;"):
        study.plot(effect=1)


@pytest.mark.parametrize(("name", "twin"), [("two-way", simulate_two_way), ("contrast", simulate_contrast)])
def test_help_shows_the_twins_defaults(name, twin):
    shown = {option.name: option.show_default for option in typer.main.get_command(simulate.app).commands[name].params}
    for parameter in inspect.signature(twin).parameters.values():
        if isinstance(shown[parameter.name], str) and parameter.default is not None:
            assert shown[parameter.name] == ",".join(map(str, np.atleast_1d(parameter.default)))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("two-way --levels 2,3", "both factors of each layout, as in 2x3"),
        ("two-way --levels 1x3", "levels[0] must be a whole number in [2, 100], not 1"),
        ("two-way --per-cell 1", "per_cell must be a whole number"),
        ("two-way --effects nan", "effects must be a finite number"),
        ("two-way --true-models a:b", "one of null, a, b, a+b, a*b"),
        ("two-way --per-cell 2:5000", "149,970 settings, and the limit is 20,000"),
        ("two-way --replicates 1", "replicates must be"),
        ("two-way --replicates 1000000000", "with 150 settings, the limit is"),
        ("two-way --seed -1", "seed must be"),
        ("two-way --jobs 0", "jobs must be"),
        ("two-way --plot a.gif", ".png, .svg or .pdf"),
        ("two-way -o no/such/folder.csv", "cannot write"),
        ("contrast --sizes 5,5 --weights 1,0,-1", "are for 3 groups, and no list of sizes is"),
        ("contrast --sizes 5,5 --sizes 5,5,5 --weights 1,-1", "are for 3 groups, and no list of weights is"),
        ("contrast --weights 0,0", "test nothing"),
        ("contrast --sizes 1,1", "no degrees of freedom"),
        ("contrast --alpha 5", "alpha must be"),
    ],
)
def test_refusals(run, arguments, message):
    done = run("simulate", *arguments.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


@pytest.mark.parametrize(
    ("alternative", "theta"), [("two-sided", 0), ("two-sided", 0.9), ("less", -0.9), ("less", 0.2)]
)
def test_the_sample_size_has_its_chance_in_simulation(alternative, theta):
    options = {"weights": [1, -0.5, -0.5], "theta": theta, "alternative": alternative, "threshold": 3, "scale": 1}
    for index, found in enumerate(simulate_contrast([4, 2, 2], chance=0.75, **options).results):
        measure = "supported" if found["goal"] == "support H0" else "rejected"
        if (found["method"], measure) == ("classical", "supported"):
            assert found["n"] is None
            continue
        assert found["sizes"] == "{0},{1},{1}".format(found["n"] // 2, found["n"] // 4)
        drawn = simulate_contrast(found["sizes"], replicates=20_000, **options).results[index]
        assert abs(drawn[measure] - found["chance"]) < 4 * drawn[f"{measure}_error"]
        fewer = ContrastSetting((found["n"] // 2 - 2, *[found["n"] // 4 - 1] * 2), **options)
        assert fewer.chance(found["method"]) < 0.75 <= found["chance"]


def test_sample_sizes_of_the_t_test_are_cohens(run, tmp_path):
    done = run("simulate", "contrast", "--theta", "0.2,0.8", "--chance", "4/5", "--json", "-o", tmp_path / "n.csv")
    results = json.loads(done.stdout)["results"]
    assert [record["sizes"] for record in results if record["method"] == "classical"] == ["394,394", "26,26"]
    assert pd.read_csv(tmp_path / "n.csv").n.tolist() == [record["n"] for record in results]


def test_the_study_has_the_jzs_prior_of_the_t_test():
    setting = ContrastSetting((43, 35), (2.0, -2.0), 0)
    assert setting.log_bf("jzs", 2.319) == pytest.approx(0.8426048125084095, rel=1e-12)
