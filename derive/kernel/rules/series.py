"""Infinite series. A series is an integral over the integers, so the rules of integrals hold for it too."""

from collections.abc import Callable

from derive.kernel.notation import *
from derive.kernel.rules.rule import rule
from derive.kernel.rules.variables import a, b, c, f, h, n, z
from derive.kernel.terms import Term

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
series_shift = rule(
    "series_shift", "A series, counted from 0", Eq(Integral(From(a), f), Series(lambda k: f[k + a])), Integer(a)
)
series_split = rule(
    "series_split",
    "A series as a finite sum and a tail",
    Eq(Integral(From(a), f), Sum(Range(a, b - 1), f) + Integral(From(b), f)),
    Integer(a),
    Integer(b),
    a <= b,
)
ratio_test = rule(
    "ratio_test",
    "The ratio test",
    Converges(Series(f)),
    ForAll(From(0), lambda k: Eq(f[k + 1], h[k] * f[k])),
    Eq(Limit(upward, h), a),
    Abs(a) < 1,
)
zeta_test = rule("zeta_test", "A series of powers", Converges(Series(lambda k: (k + a) ** -c)), a > 0, c > 1)
digamma_series = rule(
    "digamma_series",
    "The series for a difference of digammas",
    Eq(Series(lambda k: 1 / (k + a) - 1 / (k + b)), polygamma(0, b) - polygamma(0, a)),
    a > 0,
    b > 0,
)
polygamma_series = rule(
    "polygamma_series",
    "The series for the polygamma functions",
    Eq(Series(lambda k: (k + a) ** -(n + 1)), (-1) ** (n + 1) * polygamma(n, a) / Gamma(n + 1)),
    a > 0,
    Integer(n),
    n >= 1,
)


# Hypergeometric series. Each starts at 1, and is given by the ratio of term j + 1 to term j.


def _by_ratio(ratio: Callable[[Term], Term]) -> Term:
    return Series(lambda k: Product(Range(0, k - 1), ratio))


_no_pole, _within_one = Or(c > 0, Not(Integer(c))), And(z > -1, z < 1)
series_0f0 = rule("series_0f0", "The exponential series, for either sign", Eq(_by_ratio(lambda j: z / (j + 1)), exp(z)))
series_1f0 = rule(
    "series_1f0",
    "The binomial series, for either sign",
    Eq(_by_ratio(lambda j: z * (j + a) / (j + 1)), (1 - z) ** -a),
    _within_one,
)
series_1f1 = rule(
    "series_1f1",
    "Kummer's series",
    Eq(_by_ratio(lambda j: z * (j + a) / ((j + c) * (j + 1))), hyp1f1(a, c, z)),
    _no_pole,
)
series_0f1 = rule(
    "series_0f1",
    "The series of Bessel's I, by Kummer's second transformation",
    Eq(_by_ratio(lambda j: z**2 / ((j + c) * (j + 1))), exp(-2 * z) * hyp1f1(c - half, 2 * c - 1, 4 * z)),
    2 * c > 1,
)
series_2f1 = rule(
    "series_2f1",
    "Gauss's series",
    Eq(_by_ratio(lambda j: z * (j + a) * (j + b) / ((j + c) * (j + 1))), hyp2f1(a, b, c, z)),
    _no_pole,
    _within_one,
)
gauss_sum = rule(
    "gauss_sum",
    "Gauss's series at 1",
    Eq(
        _by_ratio(lambda j: (j + a) * (j + b) / ((j + c) * (j + 1))),
        Gamma(c) * Gamma(c - a - b) / (Gamma(c - a) * Gamma(c - b)),
    ),
    And(c > 0, c - a > 0, c - b > 0, c - a - b > 0),
)
cosh_series = rule(
    "cosh_series",
    "The series of cosh",
    Eq(_by_ratio(lambda j: z**2 / ((2 * j + 1) * (2 * j + 2))), (exp(z) + exp(-z)) / 2),
)
cos_series = rule(
    "cos_series", "The series of cos", Eq(_by_ratio(lambda j: -(z**2) / ((2 * j + 1) * (2 * j + 2))), cos(z))
)
sinh_series = rule(
    "sinh_series",
    "The series of sinh",
    Eq(_by_ratio(lambda j: z**2 / ((2 * j + 2) * (2 * j + 3))), (exp(z) - exp(-z)) / (2 * z)),
    Ne(z, 0),
)
sin_series = rule(
    "sin_series",
    "The series of sin",
    Eq(_by_ratio(lambda j: -(z**2) / ((2 * j + 2) * (2 * j + 3))), sin(z) / z),
    Ne(z, 0),
)
