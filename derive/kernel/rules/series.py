"""Infinite series. A series is an integral over the integers, so the rules of integrals hold for it too."""

from derive.kernel.notation import Eq, Gamma, Series, exp
from derive.kernel.rules.rule import rule
from derive.kernel.rules.variables import a, f, z

series_first = rule(
    "series_first", "The first term apart from a series", Eq(Series(f), f[0] + Series(lambda k: f[k + 1]))
)
exponential_series = rule(
    "exponential_series", "The exponential series", Eq(Series(lambda k: z**k / Gamma(k + 1)), exp(z)), z > 0
)
binomial_series = rule(
    "binomial_series",
    "The binomial series",
    Eq(Series(lambda k: Gamma(k + a) * z**k / Gamma(k + 1)), Gamma(a) / (1 - z) ** a),
    a > 0,
    z > 0,
    z < 1,
)
