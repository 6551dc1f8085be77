"""Mapping over tasks that cannot be pickled, and whose neighbours share work, as the proofs of one paper do."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import groupby
from typing import Any, TypeVar

from bayesproof.terminal import progress

Task = TypeVar("Task")
Done = TypeVar("Done")

_worker: dict[str, Any] = {}  # filled in worker processes only


def map_forked(
    function: Callable[[Task], Done], tasks: Sequence[Task], description: str, jobs: int | None
) -> list[Done]:
    """`[function(task) for task in tasks]` on `jobs` workers, or one for each core. Here, if forking is not safe."""
    if jobs is not None and jobs < 1 and jobs != -1:
        raise ValueError(f"jobs must be a positive number, or -1 for every core, not {jobs}")
    done: dict[int, Done] = {}
    if sys.platform == "linux" and threading.active_count() == 1:
        workers = min(len(tasks), len(os.sched_getaffinity(0)) if jobs in (None, -1) else jobs or 1)
        if workers > 1:
            done = _in_workers(function, tasks, description, workers)
    left = [place for place in range(len(tasks)) if place not in done]
    if left:
        done |= {place: function(tasks[place]) for place in progress(left, description)}
    return [done[place] for place in range(len(tasks))]


def _in_workers(
    function: Callable[[Task], Done], tasks: Sequence[Task], description: str, workers: int
) -> dict[int, Done]:
    """What the workers finish. A task that fails is left out, so that it fails again where its traceback is known."""
    import multiprocessing
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed

    context, done = multiprocessing.get_context("fork"), dict[int, Done]()
    pool = ProcessPoolExecutor(workers, context, _start, (function, tasks, context.Array("b", len(tasks))))
    try:
        with suppress(BrokenExecutor):
            turns = [pool.submit(_take_turn) for _ in tasks]
            for turn in progress(as_completed(turns), description, len(turns)):
                done |= turn.result()
    finally:
        pool.shutdown(cancel_futures=True)
    return done


def _start(function: object, tasks: object, taken: object) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends a worker without a traceback
    _worker.update(function=function, tasks=tasks, taken=taken, place=-1)


def _take_turn() -> dict[int, Any]:
    taken = _worker["taken"]
    with taken.get_lock():
        place = _worker["place"] = next_place(taken[:], _worker["place"])
        taken[place] = 1
    with suppress(Exception, SystemExit):
        return {place: _worker["function"](_worker["tasks"][place])}
    return {}


def next_place(taken: Sequence[int], last: int) -> int:
    """The task after a worker's last; if another has that, the middle of the longest stretch that is left.

    >>> next_place([1, 0, 0, 0, 0], 0), next_place([1, 0, 0, 0, 0], -1)
    (1, 3)
    """
    if last + 1 < len(taken) and not taken[last + 1]:
        return last + 1
    stretches = (list(places) for is_taken, places in groupby(range(len(taken)), taken.__getitem__) if not is_taken)
    longest = max(stretches, key=len)
    return longest[len(longest) // 2]
