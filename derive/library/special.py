"""Values of special functions that follow from their symmetries."""

from derive.kernel import rules
from derive.kernel.notation import *
from derive.kernel.terms import term
from derive.lemma import lemma
from derive.proof import Proof

a, n, x = variables("a n x")
quarter = term(half.data / 2)


@lemma(Not(Integer(x)), Integer(n), n < x, x < n + 1)
def between_integers(p: Proof) -> None:
    """A number between consecutive integers is not one."""
    with p.assume(Integer(x)):
        p.use(rules.integer_gap, a=n, b=x)
        p.have(false)


@lemma(Eq(betainc(a, a, half), Gamma(a) ** 2 / (2 * Gamma(2 * a))), a > 0)
def betainc_median(p: Proof) -> None:
    """Half of a symmetric beta integral."""
    p.have(Eq(*p.sides), using=[p.use(rules.betainc_reflection, a=a, b=a, x=half)])


@lemma(Eq(polygamma(0, quarter), -EulerGamma - pi / 2 - 3 * log(2)))
def digamma_quarter(p: Proof) -> None:
    """The digamma function at ¼."""
    p.use(between_integers, n=0, x=quarter)
    p.use(rules.polygamma_values)
    at_half = p.recall(rules.polygamma_values.statement.args[1])
    equal = p.have(Eq(cos(pi / 4), sin(pi / 4)), using=[p.use(rules.cos_as_sin, x=pi / 4)])
    p.have(sin(pi * quarter) > 0)
    mirror = p.use(rules.digamma_reflection, x=quarter)
    mirror = p.have(Eq(polygamma(0, 1 - quarter), polygamma(0, quarter) + pi), using=[equal, mirror])
    p.have(Eq(*p.sides), using=[at_half, mirror, p.use(rules.digamma_duplication, x=quarter)])
