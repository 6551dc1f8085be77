"""The start of the `bayesproof` program. It imports little, so that Ctrl-C is quiet from the first moment."""

import atexit
import gc
import signal
import sys
import time


class _Signalled(BaseException):
    """Unwinds the program, which ends its workers and removes any draft of a file."""


def start() -> None:
    deaf_until = 0.0

    def stop(number: int, frame: object) -> None:
        nonlocal deaf_until
        if time.monotonic() > deaf_until:
            deaf_until = time.monotonic() + 2  # a repeated signal must not cut the tidying short
            raise _Signalled(number)

    try:
        for name in ("SIGINT", "SIGTERM", "SIGHUP"):
            if (number := getattr(signal, name, None)) and signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, stop)
        gc.set_threshold(50_000)  # what imports make lives to the end,
        atexit.register(gc.freeze)  # and need not be freed then
        from bayesproof.cli import main

        main()
    except _Signalled as signalled:
        sys.exit(128 + signalled.args[0])
    finally:
        deaf_until = time.monotonic() + 2


if __name__ == "__main__":
    start()
