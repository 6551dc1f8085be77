"""Mapping over tasks that cannot be pickled, and whose neighbours share work, as the proofs of one paper do."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Generator, Sequence
from contextlib import closing, suppress
from itertools import chain, groupby, islice
from multiprocessing import get_context
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

from bayesproof.terminal import progress
from bayesproof.workers import checked_jobs

Task = TypeVar("Task")
Done = TypeVar("Done")


def map_forked(
    function: Callable[[Task], Done], tasks: Sequence[Task], description: str, jobs: int | None
) -> list[Done]:
    """`[function(task) for task in tasks]` on `jobs` workers, or one for each core. Here, if forking is not safe."""
    jobs, done = checked_jobs(jobs), dict[int, Done]()
    if sys.platform == "linux" and threading.active_count() == 1:
        workers = min(len(tasks), len(os.sched_getaffinity(0)) if jobs is None or jobs == -1 else jobs)
        if workers > 1:
            with closing(_in_workers(lambda place: function(tasks[place]), len(tasks), workers)) as finished:
                first = list(islice(finished, 1))  # fork before the progress bar starts its thread
                done = dict(progress(chain(first, finished), description, len(tasks)))
    # A task that ended its worker fails again here, where its traceback is known.
    if left := [place for place in range(len(tasks)) if place not in done]:
        done |= {place: function(tasks[place]) for place in progress(left, description)}
    return [done[place] for place in range(len(tasks))]


def _in_workers(function: Callable[[int], Done], count: int, workers: int) -> Generator[tuple[int, Done], None, None]:
    """Each place in `range(count)` that a worker finishes, with its result."""
    context, taken, processes = get_context("fork"), [0] * count, []
    places: dict[Any, int] = {}  # by the pipe of each busy worker

    def hand_out(pipe: Connection, last: int) -> None:
        if not all(taken):
            place = places[pipe] = next_place(taken, last)
            taken[place] = 1
            pipe.send(place)

    try:
        for _ in range(workers):
            ours, theirs = context.Pipe()
            process = context.Process(target=_serve, args=(function, theirs, [ours, *places]))
            process.start()
            processes.append(process)
            theirs.close()
            hand_out(ours, -1)
        while places:
            for pipe in wait(list(places)):
                assert isinstance(pipe, Connection)
                place = places.pop(pipe)
                with suppress(EOFError, OSError):
                    result = pipe.recv()
                    hand_out(pipe, place)
                    yield place, result
    finally:
        for process in processes:
            process.kill()
            process.join()


def _serve(function: Callable[[int], object], pipe: Connection, inherited: Sequence[Connection]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the caller ends the workers
    for other in inherited:  # so that they also end if it is killed
        other.close()
    with suppress(BaseException):
        while True:
            pipe.send(function(pipe.recv()))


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
