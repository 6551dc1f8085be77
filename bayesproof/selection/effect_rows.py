"""The rows of the table of estimates."""

from typing import NamedTuple

VARIANCE, R_SQUARED = "sigma2", "R2"  # the names of their rows among the effects


class Effect(NamedTuple):
    """The posterior mean, SD and central interval of one effect."""

    term: str
    level: str | None  # the levels of the term's factors, and the member of a group of covariates
    mean: float
    sd: float
    lower: float
    upper: float
