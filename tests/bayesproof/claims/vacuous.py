"""Nothing meets the hypotheses."""

from derive.language import *
from derive.lemma import lemma

(x,) = variables("x")


@lemma(log(x) > 0, x > 0, log(x) > x)
def vacuous(p):
    """No x has log x > x."""
