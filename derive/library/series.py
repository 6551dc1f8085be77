"""The sums behind the Poisson, negative binomial and binomial distributions, each with a linear factor."""

from derive.kernel import rules
from derive.kernel.notation import Series
from derive.language import *
from derive.lemma import lemma
from derive.library.binomials import binomial_gammas, binomial_moment, binomial_theorem
from derive.proof import Proof
from derive.proof.simplify import gamma_reduce

a, b, c, e, n, z = variables("a b c e n z")
f, h = families("f h")


@lemma(Eq(Series(lambda k: c * f[k] + e * h[k]), c * a + e * b), Eq(Series(f), a), Eq(Series(h), b))
def series_linear(p: Proof) -> None:
    """Linearity of convergent series."""
    p.use(rules.integral_linear, U=From(0), c=c, e=e, f=f, h=h, a=a, b=b)


def _with_line(p: Proof, rule: rules.Rule, **shifted: Term) -> None:
    """Prove the goal from a series, which gives its own first moment, over z, at the values `shifted`."""
    series, mass = p.use(rule).sides
    moved, value = p.use(rule, **shifted).sides
    summand = series.args[1]
    scaled = p.use(series_linear, c=z, e=0, f=moved.args[1], h=moved.args[1], a=value, b=value)
    moment = Series(lambda k: k * summand[k])
    chain = p.calc(moment).by(rules.series_first)
    chain.to(0 * summand[0] + scaled.sides[0], gamma_reduce).by(scaled).to(z * value).done()
    both = p.use(series_linear, c=c, e=e, f=summand, h=moment.args[1], a=mass, b=z * value)
    p.calc(p.sides[0]).to(both.sides[0]).by(both).to(p.sides[1]).done()


@lemma(Eq(Series(lambda k: (c + e * k) * z**k / Gamma(k + 1)), (c + e * z) * exp(z)), z > 0)
def poisson_sum(p: Proof) -> None:
    """The exponential series, with a linear factor."""
    _with_line(p, rules.exponential_series)


@lemma(
    Eq(
        Series(lambda k: (c + e * k) * z**k * Gamma(k + a) / Gamma(k + 1)),
        c * Gamma(a) / (1 - z) ** a + e * z * Gamma(a + 1) / (1 - z) ** (a + 1),
    ),
    a > 0,
    z > 0,
    z < 1,
)
def negative_binomial_sum(p: Proof) -> None:
    """The binomial series, with a linear factor."""
    _with_line(p, rules.binomial_series, a=a + 1)


@lemma(
    Eq(
        Sum(Range(0, n), lambda k: (c + e * k) * z**k / (Gamma(k + 1) * Gamma(n - k + 1))),
        (c + e * n * z / (z + 1)) * (z + 1) ** n / Gamma(n + 1),
    ),
    Integer(n),
    n >= 1,
    z > 0,
)
def binomial_sum(p: Proof) -> None:
    """The binomial theorem, with a linear factor."""
    moment = p.use(binomial_moment, x=z, y=1, f=lambda j: 1)
    whole, fewer = (p.use(binomial_theorem, x=z, y=1, n=size) for size in (n, n - 1))
    chain = p.calc(p.sides[0]).to((c * whole.sides[0] + e * moment.sides[0]) / Gamma(n + 1), binomial_gammas)
    chain.by(moment).to(p.sides[1], using=[whole, fewer]).done()
