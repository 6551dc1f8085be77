"""Work in other processes. Each way meets a need that the others cannot.

- `parallel`: joblib, for tasks that can be pickled, and so can also go to a cluster.
- `forking`: for proofs, which cannot be pickled, and which share the lemmas that a process has already proved.
- `limited`: one process that can be killed, for a hard time limit.
"""

import os
from typing import SupportsIndex


def checked_jobs(jobs: int | None) -> int | None:
    """The number of workers that was asked for, up to two for each core; more would only fill the memory."""
    if jobs is None:
        return None
    if not isinstance(jobs, SupportsIndex) or (jobs < 1 and jobs != -1):
        raise ValueError(f"jobs must be a positive number, or -1 for every core, not {jobs!r}")
    return min(jobs, 2 * (os.cpu_count() or 1))
