"""A limit on work."""

import math
import time

from flint import ctx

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


def at_precision(steps: int) -> int:
    """The steps that some arithmetic takes at the working precision, if it takes these at a low one."""
    return int(steps * (1 + (ctx.prec / 600) ** 1.5))
