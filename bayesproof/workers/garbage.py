"""When the garbage collector runs. During proofs it would take a fifth of the time, and free little."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_ALLOWANCE = 3_200_000  # objects, of about 130 bytes each; the proofs of both papers make fewer

_made = 0  # objects, in the life of this process


@contextmanager
def deferred_collection() -> Iterator[None]:
    """Collect once, after the work. The first objects are spared even that, since most programs end with them."""
    global _made
    thresholds = gc.get_threshold()
    gc.set_threshold(_ALLOWANCE)
    try:
        yield
    finally:
        before, _made = _made, _made + gc.get_count()[0]
        if _made > _ALLOWANCE:
            gc.collect(1 if before > _ALLOWANCE else 2)  # the young objects, or also those that were spared
        else:
            gc.freeze()  # with the next line, this makes the new objects old
            gc.unfreeze()
        gc.set_threshold(*thresholds)
