"""Every lemma that a user may cite is proved by itself, and is defined wherever its hypotheses hold."""

import importlib
import pkgutil

import pytest

import derive.lee
import derive.library
import derive.minsun
from derive.lemma import Lemma

MODULES = [
    module.name
    for package in (derive.library, derive.minsun, derive.lee)
    for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}.")
]


def lemmas(name):
    values = vars(importlib.import_module(name)).values()
    return [value for value in values if isinstance(value, Lemma) and value.script.__module__ == name]


@pytest.mark.parametrize("lemma", [one for name in MODULES for one in lemmas(name)], ids=lambda lemma: lemma.name)
def test_is_proved(lemma):
    theorem = lemma.prove().theorem
    assert theorem.conclusion is lemma.statement
    assert theorem.hypotheses <= set(lemma.hypotheses)
