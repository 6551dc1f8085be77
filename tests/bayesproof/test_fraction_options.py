"""Every number that an analysis takes may be a fraction, and then means what its decimal does."""

import json
import re
import shlex
from fractions import Fraction

import pandas as pd
import pytest

import bayesproof

PLANTS = "examples/data/PlantGrowth.csv 'weight ~ group'"
TEETH = "examples/data/ToothGrowth.csv 'len ~ supp + C(dose)'"


@pytest.mark.parametrize(
    "command",
    [
        f"contrast {PLANTS} --weights ctrl=1,trt1=-1/2,trt2=-1/2 --null 1/4 --scale 1/2 --level 9/10",
        f"contrast {PLANTS} --pairs --null-interval -1/8,1/4",
        "contrast --sizes 20/2,12 --means 11/2,25/4 --sds 5/4,9/8",
        "contrast --sizes 10,12 --t -5/2",
        "contrast --sizes 9,9,9 --f 7/2",
        f"select {TEETH} --scale 1/2 --scale dose=1/4 --odds 1/5 --tolerance 1/1000000000 --effects --level 4/5",
        f"select {TEETH} --prior hyper-g --a 7/2 --odds 1/2,3/2",
        f"select {TEETH} --prior fixed --g 25/2",
        "simulate contrast --sizes 5,5 --weights 1/2,-1/2 --theta 0:1:1/2 --alpha 1/10 --threshold 5/2 --scale 1/2"
        " --replicates 200/2",
        "simulate contrast --theta 1/2 --chance 4/5",
        "simulate two-way --levels 2x2 --per-cell 6/2 --effects 1/4 --true-models a --replicates 20",
    ],
)
def test_in_a_command(command, run):
    def printed(text):
        done = run(*shlex.split(text), "--json")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    decimals = re.sub(r"\d+/\d+", lambda ratio: f"{float(Fraction(ratio[0])):g}", command)
    assert printed(command) == printed(decimals)


def _results(number):
    plants, teeth = (pd.read_csv(f"examples/data/{name}.csv") for name in ("PlantGrowth", "ToothGrowth"))
    half, formula = number(1, 2), "len ~ supp + C(dose)"
    shared = {"scale": half, "null_interval": (-half, half), "level": number(9, 10)}
    yield bayesproof.contrast(plants, "weight ~ group", {"ctrl": half, "trt1": -half}, null=half, **shared)
    yield bayesproof.contrast_from_summary([9, 9], [half, 1], [half, half], null_interval=half)
    yield bayesproof.contrast_from_statistic([9, 9], t=number(5, 2), **shared)
    options = {"scale": half, "scales": {"dose": number(1, 4)}, "odds": number(1, 5), "tolerance": number(1, 10**9)}
    yield (selection := bayesproof.select(teeth, formula, **options))
    yield selection.effects(level=half)
    yield bayesproof.select(teeth, formula, "hyper-g", a=number(7, 2), odds=(half, half))
    yield bayesproof.select(teeth, formula, "fixed", g=number(25, 2))
    options = {"alpha": number(1, 10), "threshold": number(5, 2), "scale": half}
    yield bayesproof.simulate_contrast([5, 5], [half, -half], half, replicates=50, **options)
    yield bayesproof.simulate_contrast(theta=[half], chance=number(4, 5))
    yield (study := bayesproof.simulate_two_way("2x2", 3, number(1, 10), "a", replicates=20))
    assert "f = 0.1" in study.plot(effect=number(1, 10)).get_suptitle()


def test_in_python():
    for exact, rounded in zip(_results(Fraction), _results(lambda a, b: a / b), strict=True):
        assert json.dumps(exact.to_dict()) == json.dumps(rounded.to_dict())
