"""How accurately integrals, series and limits are to be found, and what the results so far rest on."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum


class Caveat(Enum):
    """Why a ball may be less than a proof. Each value is a clause for a message."""

    ESTIMATE = "an integral, a series or a limit can only be estimated"
    MARGIN = "the far tail of an integral or a series is not bounded"
    CANCELLATION = "terms of a limit that cancel to the working precision are taken to cancel exactly"
    EXISTENCE = "it is not shown that a limit exists"


@dataclass
class Numerics:
    spend: Callable[[int], None]
    digits: int = 15  # of what has no closed form
    rigorous: bool = True  # enclose an integral, where a quick estimate would do otherwise
    margins: bool = False  # where there is no enclosure, give a safeguarded estimate with a wide radius
    cancelling: bool = True  # take coefficients that are balls around 0 to be 0, in a limit
    cancellations: int = 0  # the limits in which that mattered
    truncated: bool = False  # some ball is only as tight as `digits`, whatever the working precision
    caveats: set[Caveat] = field(default_factory=set)
