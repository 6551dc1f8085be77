"""Tasks that cannot be pickled, and whose neighbours share work, as the proofs of one paper do."""

import math
import os
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing, suppress
from itertools import chain, groupby, islice
from multiprocessing.connection import Pipe, wait
from typing import Any, Generic, NamedTuple, TypeVar

from bayesproof.terminal import progress
from bayesproof.workers import TOO_LARGE, TOO_LATE, checked_jobs
from bayesproof.workers.lifetime import Lifeline, become_worker, in_worker

Task = TypeVar("Task")
Done = TypeVar("Done")


class Reached(NamedTuple, Generic[Done]):
    """How far the work on a task got."""

    latest: Done | None
    stopped: str = ""  # why it went no further, unless it finished


def map_forked(
    function: Callable[[Task], Done], tasks: Sequence[Task], description: str, jobs: int | None
) -> list[Done]:
    """`[function(task) for task in tasks]` on `jobs` workers, or one for each core."""
    reached = map_in_stages(lambda task: [function(task)], tasks, description, jobs)
    return [function(task) if one.latest is None else one.latest for task, one in zip(tasks, reached, strict=True)]


def map_in_stages(
    stages: Callable[[Task], Iterable[Done]],
    tasks: Sequence[Task],
    description: str,
    jobs: int | None,
    seconds: float = math.inf,
) -> list[Reached[Done]]:
    """The last of what `stages` yields for each task. A worker is killed if one stage takes longer than `seconds`.

    Only Linux forks. If other threads are running, a fork may hang, so it is then made only under a time limit.
    """
    jobs, done, limited = checked_jobs(jobs), dict[int, Reached[Done]](), seconds < math.inf
    if sys.platform == "linux" and not in_worker() and (limited or threading.active_count() == 1):
        workers = min(len(tasks), len(os.sched_getaffinity(0)) if jobs is None or jobs == -1 else jobs)
        if workers > 1 or limited:
            with closing(_in_workers(lambda place: stages(tasks[place]), len(tasks), workers, seconds)) as finished:
                first = list(islice(finished, 1))  # fork before the progress bar starts its thread
                done = dict(progress(chain(first, finished), description, len(tasks)))
    # A task that raised an exception in its worker does so again here, where its traceback is known.
    if left := [place for place in range(len(tasks)) if place not in done]:
        done |= {place: Reached([*stages(tasks[place])][-1]) for place in progress(left, description)}
    return [done[place] for place in range(len(tasks))]


class _Worker:
    """A forked process, and the task that it has in hand."""

    def __init__(self, stages: Callable[[int], Iterable[object]]) -> None:
        self.pipe, theirs = Pipe()
        self.lifeline, self.place, self.heard = Lifeline(), -1, 0.0
        self.latest: Any = None
        _flush()
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # of other threads
            self.process = os.fork()
        if not self.process:
            try:
                self.pipe.close()
                become_worker()
                while True:
                    _serve(stages, theirs)
            finally:
                os._exit(1)
        self.lifeline.tie(self.process)
        theirs.close()

    def take(self, place: int) -> None:
        self.place, self.heard, self.latest = place, time.monotonic(), None
        with suppress(OSError):  # if it has died, the next read says so
            self.pipe.send(place)

    def stop(self) -> None:
        with suppress(ProcessLookupError, ChildProcessError):
            os.kill(self.process, signal.SIGKILL)
            os.waitpid(self.process, 0)
        self.pipe.close()
        self.lifeline.cut()


def _serve(stages: Callable[[int], Iterable[object]], pipe: Any) -> None:
    place, ending = pipe.recv(), "finished"
    try:
        for stage in stages(place):
            pipe.send(("stage", stage))
    except MemoryError:
        raise
    except (Exception, SystemExit):
        ending = "raised"
    _flush()
    pipe.send((ending, None))


def _flush() -> None:
    for stream in (sys.stdout, sys.stderr):
        with suppress(AttributeError, OSError, ValueError):
            stream.flush()


def _in_workers(
    stages: Callable[[int], Iterable[Done]], count: int, most: int, seconds: float
) -> Generator[tuple[int, Reached[Done]], None, None]:
    """Each place in `range(count)` with what was reached there, except those that raise an exception."""
    taken, busy = [0] * count, list[_Worker]()

    def hand_out(worker: _Worker) -> None:
        worker.take(next_place(taken, worker.place))
        taken[worker.place] = 1

    try:
        while busy or not all(taken):
            while len(busy) < most and not all(taken):
                busy.append(_Worker(stages))
                hand_out(busy[-1])
            patience = min(worker.heard for worker in busy) + seconds - time.monotonic()
            ready = wait([worker.pipe for worker in busy], None if seconds == math.inf else max(patience, 0))
            for worker in [w for w in busy if w.pipe in ready or time.monotonic() >= w.heard + seconds]:
                try:
                    news, stage = worker.pipe.recv() if worker.pipe.poll() else (TOO_LATE, None)
                except (EOFError, OSError):
                    news, stage = TOO_LARGE, None
                if news == "stage":
                    worker.heard, worker.latest = time.monotonic(), stage
                    continue
                lost = news in (TOO_LATE, TOO_LARGE)
                finished = worker.place, Reached(worker.latest, news if lost else "")
                if lost or all(taken):
                    busy.remove(worker)
                    worker.stop()
                else:
                    hand_out(worker)
                if news != "raised":
                    yield finished
    finally:
        for worker in busy:
            worker.stop()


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
