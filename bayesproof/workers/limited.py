"""Work under a hard time limit. It runs in another process, since nothing else can stop a long call into C."""

import atexit
import faulthandler
import gc
import os
import pickle
import pkgutil
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from bayesproof.errors import BadInput
from bayesproof.installation import ROOT, refuse_hidden_packages
from bayesproof.workers import TOO_LARGE, TOO_LATE, checked_seconds
from bayesproof.workers.lifetime import Lifeline, become_worker, in_worker

_WIND_UP = 0.1  # the share of the time that the work is not told of, so that it can end by itself


class Stopped(Exception):
    """The worker was stopped before it had finished."""


class _Server(NamedTuple):
    process: "subprocess.Popen[bytes]"
    lifeline: Lifeline


_idle: list[_Server] = []  # workers are kept, so that only the first call pays for starting one


def within(seconds: float, generator: str, *arguments: object) -> Iterator[Any]:
    """What `generator(*arguments, seconds left)` yields in that time. It is named as in "package.module:function"."""
    seconds = checked_seconds(seconds)
    if in_worker():  # which has a limit of its own
        yield from pkgutil.resolve_name(generator)(*arguments, seconds)
        return
    server = _available()
    worker = server.process
    assert worker.stdin is not None and worker.stdout is not None
    end, finished = time.monotonic() + seconds, False
    timer = threading.Timer(seconds, worker.kill)
    timer.daemon = True
    try:
        timer.start()
        pickle.dump((generator, arguments, seconds, end), worker.stdin)
        worker.stdin.flush()
        while (message := pickle.load(worker.stdout))[0] == "item":
            yield message[1]
        finished = True
    except (EOFError, pickle.UnpicklingError, BrokenPipeError):
        raise Stopped(TOO_LATE if time.monotonic() >= end else TOO_LARGE) from None
    finally:
        timer.cancel()
        if finished and time.monotonic() < end:
            _idle.append(server)
        else:
            _stop(server)
    if message[1] is not None:
        raise message[1]


def _available() -> _Server:
    with suppress(IndexError):
        while (server := _idle.pop()).process.poll() is not None:
            _stop(server)
        return server
    refuse_hidden_packages()
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(_import_path()), "OPENBLAS_NUM_THREADS": "1"}
    lifeline = Lifeline()
    process = subprocess.Popen(
        [sys.executable, "-P", "-c", f"from {__name__} import _serve; _serve()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=environment,
        pass_fds=() if sys.platform == "win32" else (lifeline.workers_end,),
    )
    lifeline.tie(process.pid)
    return _Server(process, lifeline)


def _import_path() -> list[str]:
    """The caller's, without the folder of its script: an import could run that, if it is named like a library."""
    script = getattr(sys.modules.get("__main__"), "__file__", None)
    own = {Path(script).resolve().parent} - {ROOT} if script else set()
    return [*(folder for folder in sys.path if folder and Path(folder).resolve() not in own), str(ROOT)]


def _stop(server: _Server) -> None:
    with suppress(BrokenPipeError), server.process:
        server.process.kill()
    server.lifeline.cut()


@atexit.register
def _stop_all() -> None:
    while _idle:
        _stop(_idle.pop())


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_idle.clear)


def _serve() -> None:
    become_worker()
    gc.set_threshold(50_000)  # proofs make many objects, and few cycles

    def send(kind: str, content: object) -> None:
        pickle.dump((kind, content), sys.stdout.buffer)
        sys.stdout.buffer.flush()

    while True:
        generator, arguments, seconds, end = pickle.load(sys.stdin.buffer)
        if sys.platform != "linux":  # where no lifeline ends it if the caller is killed
            faulthandler.dump_traceback_later(seconds + 1, exit=True)
        try:
            for item in pkgutil.resolve_name(generator)(*arguments, (end - time.monotonic()) * (1 - _WIND_UP)):
                send("item", item)
            send("end", None)
        except (MemoryError, RecursionError):
            send("end", Stopped("The work grew too large."))
        except BadInput as error:
            send("end", BadInput(str(error)))
        except Exception as error:
            send("end", Stopped(f"An internal error; please report it: {error!r}."))
        faulthandler.cancel_dump_traceback_later()
