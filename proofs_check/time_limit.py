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


def run_within(seconds: float, work: Callable[[], T]) -> T:
    """`work()`, or `OutOfTime` if it takes longer than `seconds`. Limits may be nested.

    >>> run_within(0.01, lambda: any(False for _ in iter(int, 1)))
    Traceback (most recent call last):
    proofs_check.time_limit.OutOfTime
    """

    class Interrupt(BaseException):
        """Neither `except Exception` nor an inner limit catches it."""

    thread, done, firing = threading.get_ident(), threading.Event(), threading.Lock()

    def watch() -> None:
        delay = min(seconds, threading.TIMEOUT_MAX)
        while not done.wait(delay):
            delay = _AGAIN_SECONDS
            with firing:
                if not done.is_set() and not _is_delicate(thread, caller):
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(Interrupt))

    def disarm() -> None:
        with firing:
            done.set()
        watchdog.join()

    if seconds <= 0:
        raise OutOfTime
    caller, watchdog = sys._getframe(), threading.Thread(target=watch, daemon=True)
    try:
        try:
            watchdog.start()
            return work()
        finally:
            disarm()
    except Interrupt:
        disarm()
        raise OutOfTime from None


def _is_delicate(thread: int, caller: object) -> bool:
    """An interrupted import would leave a broken module behind, and a weak reference's callback would only complain."""
    frame = sys._current_frames().get(thread)
    if frame is not None and "weakref" in frame.f_globals.get("__name__", ""):
        return True
    while frame is not None and frame is not caller:
        if frame.f_code.co_filename.startswith("<frozen importlib"):
            return True
        frame = frame.f_back
    return False
