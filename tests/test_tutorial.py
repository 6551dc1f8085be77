import re
import runpy
from pathlib import Path

import numpy as np
import pytest

import bayesproof

ROOT = Path(__file__).parents[1]
EXAMPLE = ROOT / "examples" / "unequal_variances.py"


def test_the_tutorial_shows_its_file():
    page = (ROOT / "docs/guides/verify.md").read_text(encoding="utf-8")
    blocks = re.findall(r"^```text\n(.*?)^```$", page, re.M | re.S)
    assert "\n".join(blocks) == (ROOT / "examples" / "tutorial.claims").read_text(encoding="utf-8")


def test_the_python_tutorial_shows_the_example():
    page = (ROOT / "docs/guides/proof_by_hand.md").read_text(encoding="utf-8")
    blocks = re.findall(r"^```python\n(.*?)^```$", page, re.M | re.S)
    assert blocks and all(block in EXAMPLE.read_text(encoding="utf-8") for block in blocks)


def test_the_exported_values_are_those_of_weighted_least_squares(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(EXAMPLE), run_name="__main__")
    cases = bayesproof.read_table("unequal_variances.csv").cases
    scale = np.sqrt([1] * 3 + [4] * 4)
    y, null = np.array([1, 2, 4, 3, 7, 8, 12]) / scale, 1 / scale
    effect = np.array([1] * 3 + [0] * 4) / scale
    effect -= null * (null @ effect) / (null @ null)

    def log_marginal(g):
        inverse = np.linalg.inv(np.eye(7) + g * np.outer(effect, effect) / (effect @ effect))
        residual = y @ inverse @ y - (null @ inverse @ y) ** 2 / (null @ inverse @ null)
        return (np.log(np.linalg.det(inverse) / (null @ inverse @ null)) - 6 * np.log(residual)) / 2

    expected = [log_marginal(g) - log_marginal(0) for g in (1, 7, 100)]
    assert [float(case["value"]) for case in cases] == pytest.approx(expected, rel=1e-12)
