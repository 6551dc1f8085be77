"""That x ≠ 0 inside a sum over 1, …, x must not be used outside it."""

from derive.language import *
from derive.lemma import lemma

x, y = variables("x y")
E = exp(y / x)


@lemma(Eq(0 * E + 0 * Sum(Range(1, x), lambda j: E) + x * log(E), y))
def cancel(p):
    """Algebra cancels x in x * (y/x), though x may be 0."""


@lemma(Eq(0, 1))
def zero_is_one(p):
    """0 = 1."""
    bad = p.use(cancel, x=0, y=1)
    p.calc(0).to(bad.sides[0]).by(bad).done()
