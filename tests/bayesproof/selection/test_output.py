"""What is printed, and what can be done with it."""

import math

import numpy as np
import pandas as pd
import pytest

from bayesproof import select

FORMULA = "len ~ supp * C(dose)"


def test_bayes_factors_have_four_digits_unless_more_are_asked_for(teeth):
    row = next(line for line in str(select(teeth, FORMULA)).splitlines() if "33.29" in line)
    assert row.split()[3:6] == [f"{math.exp(33.2921423):.3e}", f"{math.exp(33.2921423 - 34.2950992):.4f}", "33.292"]
    assert "33.292142298" in str(select(teeth, FORMULA, tolerance=1e-9))


def test_matched_models(teeth):
    result = select(teeth, FORMULA, odds=(1, 2))
    post, prior = ({model.name: getattr(model, key) for model in result.models} for key in ("posterior", "prior"))
    odds = [(p["supp"] + p["supp + dose"]) / (p["(null)"] + p["dose"]) for p in (post, prior)]
    assert result.inclusion["supp"].matched_log_bf == pytest.approx(math.log(odds[0] / odds[1]))
    assert result.inclusion["supp:dose"].matched_log_bf == pytest.approx(34.2950992 - 33.2921423, abs=1e-6)
    alone = select(teeth, FORMULA, models=["supp + dose"])
    assert alone.to_dict()["inclusion"]["supp"]["matched_log_bf"] is None


def test_a_result_is_indexed_by_the_names_that_it_prints(cars):
    result = select(cars.rename(columns={"wt": "weight (t)"}), "mpg ~ group(disp, hp) + `weight (t)` * C(am)")
    assert [result[model.name] for model in result.models] == result.models
    assert result["disp+hp"].terms == ("disp+hp",) and result["1"] == result["(null)"]
    assert result.inclusion["(disp+hp)"] == result.inclusion["group(hp, disp)"] == result.inclusion["disp+hp"]
    with pytest.raises(KeyError, match="no term 'qsec'"):
        result.inclusion["qsec"]


def test_collinear_covariates_with_their_own_g_are_remarked(cars):
    cars = cars.assign(both=cars.hp + 2 * cars.cyl)
    (note,) = select(cars, "mpg ~ hp + wt + cyl + both", "fixed").notes
    assert "'hp', 'cyl', 'both' are collinear" in note
    assert not select(cars, "mpg ~ hp + wt + both", "fixed").notes


def test_codes_that_are_used_as_a_slope_are_remarked_above_the_table(data, cars):
    sleep = pd.read_csv(data / "sleep.csv")
    assert str(select(sleep, "extra ~ C(group) + ID")).startswith("ID is used as a slope")
    assert not select(sleep, "extra ~ C(group) + C(ID)").notes and not select(cars, "mpg ~ hp + cyl + carb").notes


def test_long_names_are_plotted_as_dots(cars):
    result = select(cars.select_dtypes("number").add_suffix("_of_the_car"), "mpg_of_the_car ~ .")
    bars, _, dots, _ = result.plot().axes
    assert [bar.get_height() for bar in bars.patches] == [model.posterior for model in result.top(12)]
    assert len(dots.collections[0].get_offsets()) == sum(len(model.terms) for model in result.top(12))


@pytest.mark.parametrize("name", ["balanced", "unbalanced three-way", "regression", "many levels"])
def test_numpy_may_be_set_to_raise(name, generate):
    frame, formula, random = generate(name, effect=30)
    with np.errstate(all="raise"):
        result = select(frame, formula, random=random, slopes=False)
        assert "Inclusion" in str(result) and result.to_dict()["models"]
