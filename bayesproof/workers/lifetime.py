"""What keeps a worker in bounds: it knows that it is one, its memory is limited, and it dies with its parent."""

import os
import signal
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

MOST_BYTES = 4 << 30  # beyond what a worker starts with

_is_worker = False
_lifelines: set["Lifeline"] = set()


def in_worker() -> bool:
    """Whether this process is a worker. A worker starts no others."""
    return _is_worker


def become_worker() -> None:
    global _is_worker
    _is_worker = True
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends its workers
    if sys.platform == "linux":
        import resource

        with suppress(ValueError, OSError):  # a lower limit is already in force
            most = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize() + MOST_BYTES
            resource.setrlimit(resource.RLIMIT_AS, (most, most))


def follow_parent(parent: int) -> None:
    """Exit when the parent does. This is for a worker that joblib starts, which has no `Lifeline`."""
    global _is_worker
    _is_worker = True

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


class Lifeline:
    """A pipe that only the parent can write to. Once that end closes, Linux kills the worker, even inside C code."""

    def __init__(self) -> None:
        self.workers_end, self._parents_end = os.pipe()
        _lifelines.add(self)

    def tie(self, worker: int) -> None:
        """Call this once the worker has inherited its end."""
        if sys.platform == "linux":
            import fcntl

            fcntl.fcntl(self.workers_end, fcntl.F_SETOWN, worker)
            fcntl.fcntl(self.workers_end, fcntl.F_SETSIG, signal.SIGKILL)
            fcntl.fcntl(self.workers_end, fcntl.F_SETFL, os.O_ASYNC)
        os.close(self.workers_end)

    def cut(self) -> None:
        if self in _lifelines:
            _lifelines.remove(self)
            os.close(self._parents_end)


def _let_go() -> None:
    """A forked copy of the parent must not keep the parent's workers alive."""
    for lifeline in list(_lifelines):
        lifeline.cut()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_let_go)
