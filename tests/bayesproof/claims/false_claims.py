"""Two false claims, each from a "proof" that 0 = 1."""

from derive.language import *
from derive.lemma import Lemma, lemma

x, y, k = variables("x y k")
E = exp(y / x)


def _absurd(p):
    cancel = Lemma("cancel", "", [], Eq(0 * E + 0 * Sum(Range(1, x), lambda j: E) + x * log(E), y), lambda p: None)
    bad = p.use(cancel, x=0, y=1)
    p.calc(0).to(bad.sides[0]).by(bad).done()
    p.have(false)


@lemma(Eq((x - 5) / (x - 5), 1))
def removable(p):
    """Undefined at x = 5."""
    _absurd(p)


@lemma(Eq(2**k, 1 + k + k * (k - 1) / 2 + k * (k - 1) * (k - 2) / 6), Natural(k), k <= 5)
def cubic(p):
    """False at k = 4 and k = 5."""
    _absurd(p)
