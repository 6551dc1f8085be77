"""Work in other processes. Each way meets a need that the others cannot.

- `parallel`: joblib, for tasks that can be pickled, and so can also go to a cluster.
- `forking`: for proofs, which cannot be pickled, and which share the lemmas that a process has already proved.
- `limited`: one process that is kept between calls, and can be killed, for a hard time limit.

A worker never runs the user's script, starts another worker, or outlives its parent: see `lifetime`.
"""

import os
from numbers import Real
from typing import SupportsIndex

from bayesproof.errors import BadInput

MOST_SECONDS = 86_400
TOO_LATE, TOO_LARGE = "The time limit was reached.", "The work stopped, perhaps for lack of memory."


def checked_jobs(jobs: int | None) -> int | None:
    """The number of workers that was asked for, up to two for each core; more would only fill the memory."""
    if jobs is None:
        return None
    if not isinstance(jobs, SupportsIndex) or (jobs < 1 and jobs != -1):
        raise BadInput(f"jobs must be a positive number, or -1 for every core, not {jobs!r}")
    return min(jobs, 2 * (os.cpu_count() or 1))


def checked_seconds(seconds: object) -> float:
    if not (isinstance(seconds, Real) and 0 < float(seconds) <= MOST_SECONDS):
        raise BadInput(f"the time limit must be a number of seconds in (0, {MOST_SECONDS}], not {seconds!r}")
    return float(seconds)
