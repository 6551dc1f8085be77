"""More rules, as data: changes of variable from one interval to another, and infinite series."""

from derive.kernel.definitions import Definition
from derive.kernel.notation import (
    Above,
    Below,
    Between,
    Eq,
    Gamma,
    Indexed,
    Integral,
    Lambda,
    Range,
    Sum,
    Where,
    exp,
    families,
    log,
    positives,
    reals,
    variables,
)
from derive.kernel.rules import Rule, _rule
from derive.kernel.terms import Term

a, b, z = variables("a b z")
(f,) = families("f")

substitute_above = _rule(
    "substitute_above",
    "The substitution x = a + u above a",
    Eq(Integral(Above(a), f), Integral(positives, lambda u: f[a + u])),
)
substitute_below = _rule(
    "substitute_below",
    "The substitution x = b − u below b",
    Eq(Integral(Below(b), f), Integral(positives, lambda u: f[b - u])),
)
substitute_between = _rule(
    "substitute_between",
    "The substitution x = (a + bu)/(1 + u) between a and b",
    Eq(Integral(Between(a, b), f), Integral(positives, lambda u: (b - a) / (1 + u) ** 2 * f[(a + b * u) / (1 + u)])),
    a <= b,
)
integral_split = _rule(
    "integral_split",
    "A half-line as an interval and a half-line",
    Eq(Integral(Above(a), f), Integral(Between(a, b), f) + Integral(Above(b), f)),
    a <= b,
)
interval_split = _rule(
    "interval_split",
    "An interval as two",
    Eq(Integral(Between(a, b), f), Integral(Between(a, z), f) + Integral(Between(z, b), f)),
    a <= z,
    z <= b,
)


def _exponential(name: str, words: str, region: Term, logarithms: Term, *hypotheses: Term) -> Rule:
    statement = Eq(Integral(region, f), Integral(logarithms, lambda u: exp(u) * f[exp(u)]))
    return _rule(name, f"The substitution x = eᵘ {words}", statement, *hypotheses)


substitute_exp = _exponential("substitute_exp", "on the half-line", positives, reals)
substitute_exp_above = _exponential("substitute_exp_above", "above a", Above(a), Above(log(a)), a > 0)
substitute_exp_below = _exponential("substitute_exp_below", "from 0 to b", Between(0, b), Below(log(b)), b > 0)
substitute_exp_between = _exponential(
    "substitute_exp_between", "between a and b", Between(a, b), Between(log(a), log(b)), a > 0, a <= b
)

# f(0) + f(1) + … is the integral of the step function f(⌊t⌋), so it converges absolutely or not at all.

SERIES = Definition(
    "series",
    r"\operatorname{series}\left(#1\right)",
    (f,),
    Integral(positives, lambda t: Sum(Where(Range(0, t), lambda k: t < k + 1), f)),
)


def Series(summand: Indexed) -> Term:
    return SERIES(Lambda(summand))


series_first = _rule(
    "series_first", "The first term apart from a series", Eq(Series(f), f[0] + Series(lambda k: f[k + 1]))
)
exponential_series = _rule(
    "exponential_series", "The exponential series", Eq(Series(lambda k: z**k / Gamma(k + 1)), exp(z)), z > 0
)
binomial_series = _rule(
    "binomial_series",
    "The binomial series",
    Eq(Series(lambda k: Gamma(k + a) * z**k / Gamma(k + 1)), Gamma(a) / (1 - z) ** a),
    a > 0,
    z > 0,
    z < 1,
)
