"""The order of the limits of an integral in a hypothesis must not be derived from that hypothesis."""

from derive.kernel import rules
from derive.language import *
from derive.lemma import lemma
from derive.tactics.citing import backwards

b, c = variables("b c")
U = Between(0, b)
I = Integral(U, lambda u: u)


def _nonnegative(p, value):
    with p.assume(b < 0):  # then U is empty, and the kernel's integral is 0
        zero = p.use(rules.integral_of_sum, U=U, J=empty, f=lambda j, u: u, w=lambda j: 0)
        with p.fix("u", U) as u:
            p.have(false)
            p.have(Eq(u, Sum(empty, lambda j: u)))
        p.calc(value).by(backwards(p.recall(Eq(I, value)))).to(zero.sides[0]).by(zero).to(0).done()
        p.have(false)
    p.have(b >= 0)


@lemma(b >= 0, Eq(I, 2))
def upper_limit(p):
    """If the integral of u from 0 to b is 2, then b >= 0."""
    _nonnegative(p, term(2))


@lemma(b > -1000000, Eq(I, c), c > 0)
def hidden(p):
    """If the integral of u from 0 to b is positive, then b > -1000000."""
    _nonnegative(p, c)
