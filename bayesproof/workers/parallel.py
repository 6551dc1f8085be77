"""Mapping a function over tasks with a progress bar, on every core or a cluster when that pays."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from bayesproof.terminal import progress
from bayesproof.workers import checked_jobs
from bayesproof.workers.lifetime import follow_parent, in_worker

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

_TRIAL_SECONDS = 0.3  # of work in this process, from which the rest is forecast
_WORTH_SPREADING_SECONDS = 4.0  # several times what it takes to start workers


def map_parallel(
    function: Callable[[Task], Outcome], tasks: Sequence[Task], description: str, *, jobs: int | None = None
) -> list[Outcome]:
    """`[function(task) for task in tasks]`, whatever the number of workers.

    `jobs` is that number, and -1 means every core. By default, short work stays in this process and long work goes to
    every core. Inside `joblib.parallel_config(backend=...)`, such as Dask's, all work goes to that backend.

    >>> map_parallel(abs, [-1, 2, -3], "Working")
    [1, 2, 3]
    """
    return list(progress(_outcomes(function, tasks, checked_jobs(jobs)), description, len(tasks)))


def _outcomes(function: Callable[[Task], Outcome], tasks: Sequence[Task], jobs: int | None) -> Iterator[Outcome]:
    jobs = 1 if in_worker() else jobs or _configured_jobs()
    done, start = 0, time.perf_counter()
    while done < len(tasks) and jobs in (None, 1):
        yield function(tasks[done])
        done += 1
        spent = time.perf_counter() - start
        left = len(tasks) - done
        if jobs is None and left > 1 and spent > _TRIAL_SECONDS and spent / done * left > _WORTH_SPREADING_SECONDS:
            jobs = -1
    if done < len(tasks):
        from joblib import Parallel, delayed
        from joblib.parallel import LokyBackend, get_active_backend

        backend, _ = get_active_backend()
        local = {"initializer": follow_parent, "initargs": (os.getpid(),)} if isinstance(backend, LokyBackend) else {}
        parallel = Parallel(jobs, return_as="generator" if backend.supports_return_generator else "list", **local)
        with _ignoring_interrupts():
            outcomes = parallel(delayed(function)(task) for task in tasks[done:])
        yield from outcomes


@contextmanager
def _ignoring_interrupts() -> Iterator[None]:
    """Workers that start in this block never see Ctrl-C, so they print no traceback. joblib stops them instead."""
    handler = signal.getsignal(signal.SIGINT)
    if handler is None or threading.current_thread() is not threading.main_thread():
        yield
        return
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def _configured_jobs() -> int | None:
    """The workers that an enclosing `joblib.parallel_config` asks for, if there is one."""
    if "joblib" not in sys.modules:
        return None
    from joblib.parallel import LokyBackend, get_active_backend

    backend, jobs = get_active_backend()
    return jobs or (None if isinstance(backend, LokyBackend) else -1)
