"""A time limit on Python code, in any thread and on any platform.

One long call into C is interrupted only when it returns. To stop that too, `bayesproof.workers` kills the process.
"""

import ctypes
import sys
import threading
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")
DEFAULT_SECONDS = 30.0  # for one claim, or one mutant
_AGAIN_SECONDS = 0.1


class OutOfTime(Exception):
    """The work was interrupted at its time limit."""


class _PerThread(threading.local):
    def __init__(self) -> None:
        self.firing = threading.Lock()  # while the thread holds it, none of its limits interrupts it


_THREAD = _PerThread()


def run_within(seconds: float, work: Callable[[], T]) -> T:
    """`work()`, or `OutOfTime` if it takes longer than `seconds`. Limits may be nested.

    >>> run_within(0.01, lambda: any(False for _ in iter(int, 1)))
    Traceback (most recent call last):
    proofs_check.time_limit.OutOfTime
    """

    class Interrupt(BaseException):
        """Neither `except Exception` nor an inner limit catches it."""

    def watch() -> None:
        delay = min(seconds, threading.TIMEOUT_MAX)
        while not done.acquire(timeout=delay):
            delay = _AGAIN_SECONDS
            with firing:
                if is_armed and not _is_delicate(thread, caller):
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(Interrupt))

    if seconds <= 0:
        raise OutOfTime
    thread, caller, firing = threading.get_ident(), sys._getframe(), _THREAD.firing
    done, is_armed = threading.Lock(), True  # an `Event` is Python code, which an interrupt could leave locked
    done.acquire()
    try:
        try:
            with firing:  # a thread bears its parent's id until it has started, and would take the parent's interrupt
                threading.Thread(target=watch, daemon=True).start()
            return work()
        finally:
            with firing:  # no call comes before the release, so no interrupt can
                is_armed = False
                done.release()
    except Interrupt:
        raise OutOfTime from None


def _is_delicate(thread: int, caller: object) -> bool:
    """An interrupt would break an import or a lock, and a weak reference's callback would only complain of it."""
    frame = sys._current_frames().get(thread)
    if frame is not None and frame.f_globals.get("__name__") in ("weakref", "_weakrefset", "threading"):
        return True
    while frame is not None and frame is not caller:
        if frame.f_code.co_filename.startswith("<frozen importlib"):
            return True
        frame = frame.f_back
    return False
