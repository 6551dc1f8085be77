"""A limit on work."""

import math
import time

from proofs_check.evaluation.scalars import Exhausted, TooLarge


class Budget:
    """Work, counted in steps of about a microsecond so that results do not depend on the machine."""

    def __init__(self, steps: float = math.inf, deadline: float | None = None) -> None:
        self.steps, self.deadline, self.spent = steps, deadline or math.inf, 0

    def spend(self, steps: int) -> None:
        if self.spent + steps > self.steps:
            raise TooLarge
        self.spent += steps
        if time.monotonic() > self.deadline:
            raise Exhausted
