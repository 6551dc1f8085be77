"""Input on which other Bayes factor software goes wrong, bad input, and limits."""

import json

import numpy as np
import openpyxl
import pandas as pd
import pytest

from bayesproof import read_data, select
from bayesproof.errors import BadInput

FORMULA = "len ~ supp * C(dose)"


@pytest.mark.parametrize("formula", ["len ~ supp + C(dose)", "len ~ C(dose) + supp"])
def test_one_value_for_either_order_of_terms(formula, teeth):
    assert select(teeth, formula, "rouder").best.log_bf == pytest.approx(33.2921422981, abs=1e-9)


def test_a_scale_finds_its_term_in_any_order(teeth):
    plain, one, other = (
        select(teeth, FORMULA, "rouder", scales=scales)["supp * dose"].log_bf
        for scales in ({}, {"supp:dose": 1}, {"dose:supp": 1})
    )
    assert one == other and abs(one - plain) > 0.1


def test_an_interaction_without_its_margins():
    frame = pd.DataFrame(
        {"a": list("ppppppqqqqqq"), "b": list("rrrsss") * 2, "y": [1, 2, 3, 5, 6, 7, 5, 6, 8, 1, 2, 4]}
    )
    assert select(frame, "y ~ a:b", "rouder")["a:b"].log_bf == pytest.approx(4.566, abs=5e-4)


def test_no_jump_where_the_method_changes(generate):
    """A covariate that is orthogonal to the factors has strata, and loses them to the least disturbance."""
    frame = generate("balanced")[0].assign(x=np.tile([-1.0, 0.0, 1.0], 6))
    moved = frame.assign(x=frame.x + 1e-9 * (frame.index == 0))
    before, after = (select(data, "y ~ a + b + x")["a + b + x"] for data in (frame, moved))
    assert before.method != after.method
    assert abs(before.log_bf - after.log_bf) <= before.error + after.error


@pytest.mark.parametrize("prior", ["zellner-siow", "hyper-g", "rouder"])
def test_overwhelming_evidence_stays_finite(prior):
    x = np.arange(1.0, 1001)
    result = select(pd.DataFrame({"x": x, "z": np.cos(3 * x), "y": x + 10 * np.sin(x)}), "y ~ x + z", prior)
    json.dumps(result.to_dict(), allow_nan=False)
    assert 3600 < result.inclusion["x"].log_bf < 3800 and result.inclusion["x"].probability == pytest.approx(1)


def test_a_level_spelt_none(teeth, tmp_path):
    teeth.replace({"OJ": "None"}).to_csv(tmp_path / "teeth.csv", index=False)
    result = select(read_data(tmp_path / "teeth.csv"), FORMULA, "zellner-siow")
    assert result["supp"].log_bf == pytest.approx(-0.5358979196, abs=1e-8)


def test_a_formula_cell_without_a_value(tmp_path):
    book = openpyxl.Workbook()
    for row in [("a", "y"), ("p", 1), ("p", "=1+1"), ("q", 4), ("q", 6), ("p", 3)]:
        book.active.append(row)
    book.save(tmp_path / "book.xlsx")
    with pytest.raises(BadInput, match="B3"):
        select(read_data(tmp_path / "book.xlsx"), "y ~ a")


def test_names_are_never_run(teeth):
    frame = teeth.set_axis(["yield", "exit(1)", "dose (mg)"], axis=1)
    result = select(frame, "yield ~ `exit(1)` * C(`dose (mg)`)", "zellner-siow")
    assert result.best.terms == ("exit(1)", "dose (mg)")
    assert result.best.log_bf == pytest.approx(33.8089454673, abs=1e-8)


@pytest.mark.parametrize(
    ("columns", "formula", "options", "cause"),
    [
        ({"mpg": 0.1}, "mpg ~ wt", {}, "response 'mpg' has no variation"),
        ({"x": 3.0}, "mpg ~ wt + x", {}, "covariate 'x' has no variation"),
        ({"a": "one"}, "mpg ~ wt + a", {}, "only one level"),
        ({"mpg": lambda f: f.wt / 3 + 1}, "mpg ~ wt + hp", {}, "model wt fits the response perfectly"),
        ({"mpg": lambda f: f.wt / 3 + 1}, "mpg ~ wt + hp", {"prior": "rouder"}, "wt fits the response perfectly"),
        ({"mpg": lambda f: f.cyl / 7}, "mpg ~ C(cyl)", {}, "cyl fits the response perfectly"),
        ({"mpg": lambda f: f.wt / 3}, "mpg ~ hp", {"keep": "wt"}, "kept in every model fit"),
        ({"x": lambda f: 2 * f.wt}, "mpg ~ wt + x", {"prior": "rouder"}, "'wt' and 'x' share one g"),
        ({"x": lambda f: 2 * f.wt}, "mpg ~ group(wt, x)", {}, "'wt' and 'x' share one g"),
        ({"x": lambda f: 2 * f.wt}, "mpg ~ hp + x", {"keep": "wt"}, "x adds nothing"),
        ({"x": lambda f: f.wt.astype(str).mask(f.index == 4, "heavy")}, "mpg ~ x", {}, "4.*'heavy' is not a number"),
        ({"a": ["Ctrl", "ctrl", "b", "b"] * 8}, "mpg ~ a", {}, "differ only in case"),
        ({}, "mpg ~ wtt", {}, "did you mean 'wt'"),
        ({}, "mpg ~ wt", {"random": "cyll"}, "did you mean 'cyl'"),
        ({}, "mpg ~ wt * hp", {"scales": {"hp:wtt": 1}}, "did you mean 'wt'"),
        ({}, "mpg ~ wt + hp", {"models": ["wt:hp"]}, "no term 'wt:hp'"),
        ({}, "mpg ~ wt + hp", {"prior": "rouder", "scales": {"wt": 1, "hp": 2}}, "share one g"),
        ({}, "mpg ~ group(wt, cyl) + C(cyl)", {}, "'cyl' is a factor"),
        ({}, "mpg ~ wt", {"prior": "ruoder"}, "did you mean 'rouder'"),
        ({}, "mpg ~ wt", {"a": 4}, "belongs to the prior 'hyper-g'"),
        ({}, "mpg ~ wt", {"scale": 0}, "scale"),
        ({}, "mpg ~ wt", {"scales": 0.5}, "use scale"),
        ({}, "mpg ~ wt", {"odds": "1,-1"}, "odds must be"),
        ({}, "mpg ~ wt", {"tolerance": 0}, "tolerance must be"),
        ({}, "mpg ~ wt", {"digits": 10**9}, "digits must be"),
        ({}, "mpg ~ wt", {"keep": "wt"}, "nothing to compare"),
        ({}, "wt + hp", {}, "no response"),
    ],
)
def test_refusals(columns, formula, options, cause, cars):
    with pytest.raises(BadInput, match=cause):
        select(cars.assign(**columns), formula, **options)


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("(" + " + ".join(f"x{i}" for i in range(18)) + ")**2", "more than 131,072 models"),
        ("group(x0, x14) + " + " + ".join(f"x{i}" for i in range(13)), "limit is 8,192"),
        ("C(a) + C(b) + C(c)", "3,000 columns"),
        ("C(d) + C(e) + C(f) + x0 + x1 + x2 + x3", "minutes, and the limit is 10"),
    ],
)
def test_limits(formula, cause):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(2500, 19))).add_prefix("x")
    frame[list("abcdef")] = random.integers([9000] * 3 + [305] * 3, size=(2500, 6))
    with pytest.raises(BadInput, match=cause):
        select(frame, f"x18 ~ {formula}", "zellner-siow")
