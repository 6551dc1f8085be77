"""A long-running program holds steady in memory."""

import gc
import subprocess
import sys
import weakref

from bayesproof.workers import garbage

CHECKS = """
import functools, gc
from derive.kernel.terms import Term
from proofs_check.typed import reports

for text in (
    "Integral(exp(-mine*x), (x, 0, oo)) = 1/mine",
    "Sum(mine*k, (k, 1, 3)) = 7*mine",
    "Derivative(log(mine), mine) = 1/mine",
    "Limit(mine*n/(n + 1), n, oo) = mine",
    "mine + 1/mine >= 2",
):
    *_, outcome = reports(text, ["mine > 0"], 20)
    print(outcome["verdict"])
for cache in [one for one in gc.get_objects() if type(one) is type(functools.cache(len))]:
    if cache.cache_info().maxsize is not None:
        cache.cache_clear()
while gc.collect():
    pass
print(sum(type(t) is Term and t.op == "var" and t.data.name == "mine" for t in gc.get_objects()))
"""


def test_only_bounded_caches_hold_a_statement_once_it_is_checked():
    printed = subprocess.run([sys.executable, "-c", CHECKS], capture_output=True, text=True, check=True).stdout
    assert printed.split() == ["proved", "refuted", "proved", "proved", "proved", "0"]


def test_garbage_is_collected_once_the_allowance_is_spent(monkeypatch):
    class Cycle:
        def __init__(self):
            self.itself = self

    monkeypatch.setattr(garbage, "_made", garbage._ALLOWANCE + 1)
    thresholds = gc.get_threshold()
    with garbage.deferred_collection():
        cycles = [weakref.ref(Cycle()) for _ in range(5000)]
        assert all(cycle() for cycle in cycles)
    assert not any(cycle() for cycle in cycles) and gc.get_threshold() == thresholds
