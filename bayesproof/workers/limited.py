"""Work under a hard time limit. It runs in another process, since nothing else can stop a long call into C."""

import atexit
import faulthandler
import os
import pickle
import pkgutil
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

MOST_SECONDS, MOST_BYTES = 86_400, 4 << 30
_WIND_UP = 0.1  # the share of the time that the work is not told of, so that it can end by itself

_idle: list[subprocess.Popen[bytes]] = []  # workers are kept, so that only the first call pays for starting one


class Stopped(Exception):
    """The worker was stopped before it had finished."""


def within(seconds: float, generator: str, *arguments: object) -> Iterator[Any]:
    """What `generator(*arguments, seconds left)` yields in that time. It is named as in "package.module:function"."""
    if not (isinstance(seconds, int | float) and 0 < seconds <= MOST_SECONDS):
        raise ValueError(f"the time limit must be a number of seconds in (0, {MOST_SECONDS}], not {seconds!r}")
    try:
        worker = _idle.pop()
    except IndexError:
        worker = _start()
    if worker.poll() is not None:
        _stop(worker)
        worker = _start()
    assert worker.stdin is not None and worker.stdout is not None
    end, finished = time.monotonic() + seconds, False
    timer = threading.Timer(seconds, worker.kill)
    timer.daemon = True
    timer.start()
    try:
        pickle.dump((generator, arguments, seconds, end), worker.stdin)
        worker.stdin.flush()
        while (message := pickle.load(worker.stdout))[0] == "item":
            yield message[1]
        finished = True
    except (EOFError, pickle.UnpicklingError, BrokenPipeError):
        late = time.monotonic() >= end
        raise Stopped(
            "The time limit was reached." if late else "The work stopped, perhaps for lack of memory."
        ) from None
    finally:
        timer.cancel()
        if finished and time.monotonic() < end:
            _idle.append(worker)
        else:
            _stop(worker)
    if message[1] is not None:
        raise message[1]


def _start() -> subprocess.Popen[bytes]:
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "OPENBLAS_NUM_THREADS": "1"}
    return subprocess.Popen(
        [sys.executable, "-P", "-c", f"from {__name__} import _serve; _serve()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=environment,
    )


def _stop(worker: subprocess.Popen[bytes]) -> None:
    with suppress(BrokenPipeError), worker:
        worker.kill()


@atexit.register
def _stop_all() -> None:
    while _idle:
        _stop(_idle.pop())


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_idle.clear)


def _serve() -> None:
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # a lower limit is already in force
            resource.setrlimit(resource.RLIMIT_AS, (MOST_BYTES, MOST_BYTES))

    def send(kind: str, content: object) -> None:
        pickle.dump((kind, content), sys.stdout.buffer)
        sys.stdout.buffer.flush()

    while True:
        generator, arguments, seconds, end = pickle.load(sys.stdin.buffer)
        faulthandler.dump_traceback_later(seconds + 1, exit=True)  # in case the caller has been killed
        try:
            for item in pkgutil.resolve_name(generator)(*arguments, (end - time.monotonic()) * (1 - _WIND_UP)):
                send("item", item)
            send("end", None)
        except (MemoryError, RecursionError):
            send("end", Stopped("The work grew too large."))
        except ValueError as error:
            send("end", ValueError(str(error)))
        except Exception as error:
            send("end", Stopped(f"An internal error; please report it: {error!r}."))
        faulthandler.cancel_dump_traceback_later()
