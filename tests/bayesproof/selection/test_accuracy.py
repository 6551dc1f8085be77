"""Values and their errors, against references that share no code with `select`."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from bayesproof import select

CASES = json.loads(Path(__file__).with_name("models.json").read_text())  # computed from the definitions
PRIORS = ["zellner-siow", "hyper-g", "fixed", "rouder"]
COMMUTING = [
    "balanced",
    "one per cell",
    "nested",
    "nested with its own labels",
    "latin square",
    "confounded",
    "split plot",
    "random slopes",
]
OTHERS = ["unbalanced", "empty cell", "saturated with an empty cell", "covariates", "slopes", "regression"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['prior']} {case['formula']}")
def test_reference_values(case, data):
    frame = pd.read_csv(data / case["file"])
    for tolerance in (None, 1e-10):
        result = select(frame, case["formula"], case["prior"], random=case["random"], slopes=False, tolerance=tolerance)
        found = {frozenset(model.terms): model for model in result.models}
        for expected in case["models"]:
            model = found[frozenset(expected["terms"])]
            assert abs(model.log_bf - expected["log_bf"]) <= model.error + expected["error"]
            assert model.error <= (tolerance or (1e-8 if len(model.terms) == 1 else 1e-6))


@pytest.mark.parametrize("prior", PRIORS)
@pytest.mark.parametrize("name", [*COMMUTING, *OTHERS, "proportional"])
def test_the_error_covers_the_truth(name, prior, generate, by_definition):
    seed = len(name) + PRIORS.index(prior)
    frame, formula, random = generate(name, seed, effect=[0, 1, 8][seed % 3])
    result = select(frame, formula, prior, random=random)
    always = result.to_dict()["random"]
    for model in result.models:
        assert abs(model.log_bf - by_definition(frame, model.terms, prior, always, random)) <= model.error <= 1e-6


@pytest.mark.parametrize("prior", ["zellner-siow", "rouder"])
def test_a_random_factor_with_many_levels(prior, generate, by_definition):
    frame, formula, random = generate("many levels", effect=0.3)
    result = select(frame, formula, prior, random=random, slopes=False)
    for term in "ax":
        assert abs(result[term].log_bf - by_definition(frame, [term], prior, random, random)) <= result[term].error


@pytest.mark.parametrize("name", ["three-way", "unbalanced three-way"])
def test_every_subset_of_seven_terms_at_a_fixed_g(name, generate, by_definition):
    frame, formula, _ = generate(name)
    models = select(frame, formula, "fixed", models="all").models
    assert len(models) == 128
    for model in models[::3]:
        assert model.log_bf == pytest.approx(by_definition(frame, model.terms, "fixed"), abs=1e-10)


@pytest.mark.parametrize("prior", PRIORS)
@pytest.mark.parametrize(("name", "keep"), [("balanced", "a"), ("unbalanced", "b"), ("slopes", "x"), ("slopes", "u")])
def test_kept_terms(name, keep, prior, generate, by_definition):
    frame, formula, _ = generate(name)
    result = select(frame, formula, prior, keep=keep)
    assert keep not in result.inclusion
    for model in result.models:
        assert abs(model.log_bf - by_definition(frame, model.terms, prior, keep=[keep])) <= model.error <= 1e-6


@pytest.mark.parametrize("name", COMMUTING + OTHERS)
def test_the_structure_is_found(name, generate):
    frame, formula, random = generate(name)
    largest = max(select(frame, formula, "zellner-siow", random=random).models, key=lambda model: len(model.terms))
    assert largest.method.startswith("Theorem 2" if name in COMMUTING else "Theorem 1")


def test_proportional_counts_have_strata(generate):
    frame, formula, _ = generate("proportional")
    assert select(frame, formula, "zellner-siow")["a * b"].method.startswith("Theorem 2")


def test_orthogonal_covariates_have_strata(generate, by_definition):
    frame = generate("balanced")[0].assign(x=np.tile([-1.0, 0.0, 1.0], 6))
    model = select(frame, "y ~ a + b + x", "zellner-siow")["a + b + x"]
    assert model.method.startswith("Theorem 2")
    assert abs(model.log_bf - by_definition(frame, model.terms, "zellner-siow")) <= model.error <= 1e-8


def test_orthogonal_blocks_reach_1e_8(generate):
    frame, formula, _ = generate("three-way")
    assert max(model.error for model in select(frame, formula, "rouder", models="all").models) <= 1e-8


@pytest.mark.parametrize("prior", ["rouder", "zellner-siow"])
def test_sampling_is_repeatable_and_agrees_with_the_grid(prior, generate):
    frame = generate("unbalanced three-way")[0]
    arguments = {"frame": frame, "formula": "y ~ a * b + x", "prior": prior, "models": ["a * b + x"]}
    sampled, again, fine = (select(**arguments, tolerance=t)["a * b + x"] for t in (None, None, 1e-5))
    assert sampled == again and "Sobol" in sampled.method and "trapezoid" in fine.method
    assert abs(sampled.log_bf - fine.log_bf) <= sampled.error <= 1e-3
    assert fine.error <= 1e-5


@pytest.mark.parametrize("prior", ["zellner-siow", "hyper-g"])
def test_sampling_of_correlated_covariates_agrees_with_the_grid(prior, cars):
    terms = "wt + disp + hp + qsec"
    sampled, fine = (select(cars, f"mpg ~ {terms}", prior, models=[terms], tolerance=t)[terms] for t in (None, 5e-5))
    assert "Sobol" in sampled.method and "trapezoid" in fine.method
    assert abs(sampled.log_bf - fine.log_bf) <= sampled.error <= 1e-3


def test_a_target_beyond_float64_is_reported():
    x = np.arange(1000.0)
    frame = pd.DataFrame({"x": x, "y": x + 1e-7 * np.sin(x)})
    result, truth = select(frame, "y ~ x", tolerance=1e-12), select(frame, "y ~ x", digits=20)
    assert not result.within_tolerance and "above" in result.notes[0]
    assert abs(result["x"].log_bf - truth["x"].value) <= result["x"].error <= 1e-9
    assert truth.within_tolerance
