"""Arb's working precision. This module is apart so that a check of a formula need not load NumPy."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import flint

_precision_lock = threading.RLock()


@contextmanager
def working_precision(bits: int) -> Iterator[None]:
    """Hold Arb at `bits`, then put it back. All threads share Arb's precision, so they take turns."""
    with _precision_lock:
        before = flint.ctx.prec
        flint.ctx.prec = bits
        try:
            yield
        finally:
            flint.ctx.prec = before
