"""What users import: everything from `bayesproof`, loaded on first use, and every name that was released."""

import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

import bayesproof
import numeric
from bayesproof.display import Displayed
from derive import language

ROOT = Path(__file__).parents[1]
REFERENCE = ROOT / "docs" / "reference" / "python.md"
RELEASED = re.findall(r"^([\w.]+):(.*\n(?: .*\n)*)", (ROOT / "tests" / "released_names.txt").read_text(), re.M)


def python(*arguments):
    return subprocess.run([sys.executable, "-X", "utf8", *arguments], capture_output=True, encoding="utf-8", check=True)


@pytest.mark.parametrize(("module", "names"), RELEASED, ids=[module for module, _ in RELEASED])
def test_released_names_can_be_imported(module, names):
    assert [name for name in names.split() if not hasattr(import_module(module), name)] == []


def test_the_named_formulas_and_the_language_are_reached_from_bayesproof():
    assert all(getattr(bayesproof, name) is getattr(numeric, name) for name in numeric.__all__)
    assert all(getattr(bayesproof.claims, name) is getattr(language, name) for name in language.__all__)


def test_every_kind_of_result_is_public():
    public = {getattr(bayesproof, name) for name in bayesproof.__all__ if name[0].isupper() and not name.isupper()}
    ours = [result for result in Displayed.__subclasses__() if result.__module__.startswith("bayesproof.")]
    results = {result for result in ours if not set(result.__subclasses__()) & public}
    assert bayesproof.Selection in results
    assert {result.__name__ for result in results - public} == {"Predictions"}  # only the command makes these


def test_an_unknown_name_is_an_attribute_error():
    with pytest.raises(AttributeError, match="no attribute 'chekc'"):
        _ = bayesproof.chekc


@pytest.mark.parametrize(
    ("name", "unneeded"),
    [
        ("BadInput", {"derive", "numeric", "numpy"}),
        ("log_bf_t", {"derive", "pandas", "sympy"}),
        ("claims", {"pandas", "sympy"}),
    ],
)
def test_a_name_loads_only_what_it_needs(name, unneeded):
    loaded = python("-c", f"import sys; from bayesproof import {name}; print(*sys.modules)").stdout.split()
    assert not unneeded & set(loaded)


def test_the_reference_is_current():
    written = python(ROOT / "docs" / "write_reference.py").stdout
    assert REFERENCE.read_text(encoding="utf-8") == written, "run: python docs/write_reference.py > " + str(REFERENCE)


def test_the_reference_is_complete():
    page = REFERENCE.read_text(encoding="utf-8")
    names = {*bayesproof.__all__, *(name for name in vars(bayesproof.claims) if name[0].isalpha())} - {"claims"}
    assert [name for name in names if f"### {name}\n" not in page and f"`{name}`" not in page] == []
