from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from bayesproof import select


def values(result):
    return {frozenset(frozenset(term.split(":")) for term in model.terms): model.log_bf for model in result.models}


@pytest.mark.parametrize("prior", ["zellner-siow", "rouder"])
@pytest.mark.parametrize(
    ("name", "formula", "reordered"),
    [
        ("balanced", "y ~ a * b", "y ~ b:a + b + a"),
        ("empty cell", "y ~ a * b", "y ~ b * a"),
        ("slopes", "y ~ a * x", "y ~ x * a"),
        ("unbalanced", "y ~ a * b + x", "y ~ x + b * a"),
    ],
)
def test_order_of_rows_terms_and_levels(name, formula, reordered, prior, generate):
    frame = generate(name)[0]
    other = frame.sample(frac=1, random_state=1).replace({"L0": "z", "L1": "m"})
    expected = values(select(frame, formula, prior))
    assert values(select(other, reordered, prior)) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("prior", ["zellner-siow", "rouder"])
@pytest.mark.parametrize("name", ["balanced", "unbalanced", "slopes", "regression"])
@pytest.mark.parametrize(
    "change",
    [
        lambda column: [str(Decimal(str(x)) + 10**12) for x in column],
        lambda column: [float(Decimal(str(x)) - 10**12) for x in column],
        lambda column: column * -3e250,
        lambda column: column * 1e-250,
    ],
    ids=["offset in text", "offset in floats", "huge", "tiny"],
)
def test_origin_and_units(name, change, prior, generate):
    frame, formula, _ = generate(name)
    other = frame.assign(y=change(frame.y), x=change(frame.x))
    assert values(select(other, formula, prior)) == pytest.approx(values(select(frame, formula, prior)), abs=1e-9)


def test_missing_rows_are_dropped_for_every_model(generate):
    frame, formula, _ = generate("slopes")
    gaps = frame.assign(x=frame.x.mask(frame.index == 3), a=frame.a.mask(frame.index == 9), u=np.nan)
    result = select(gaps, formula)
    assert values(result) == pytest.approx(values(select(frame.drop([3, 9]), formula)), abs=1e-12)
    assert result.to_dict()["data"]["dropped_rows"] == 2 and "dropping 2" in str(result)


def test_many_rows_need_no_square_matrix():
    random, n = np.random.default_rng(0), 200_000
    frame = pd.DataFrame({"a": random.integers(3, size=n), "x": random.normal(size=n)})
    frame["y"] = frame.x / 10 + frame.a / 50 + random.normal(size=n)
    result = select(frame, "y ~ C(a) + x", "fixed", g=100)
    r2 = np.corrcoef(frame.x, frame.y)[0, 1] ** 2
    expected = (n - 2) / 2 * np.log(101) - (n - 1) / 2 * np.log1p(100 * (1 - r2))
    assert result["x"].log_bf == pytest.approx(expected, abs=1e-8)
    assert result.best.terms == ("a", "x")
