"""Integrals. A variable never diverges, so a hypothesis "∫f = a" also says that the integral converges."""

from derive.kernel.notation import (
    Above,
    Abs,
    And,
    Below,
    Between,
    Converges,
    Eq,
    ForAll,
    Gamma,
    In,
    Integral,
    Ne,
    Not,
    Product,
    Put,
    Space,
    Sum,
    Without,
    exp,
    log,
    pi,
    positives,
    reals,
    sqrt,
)
from derive.kernel.rules.rule import Rule, rule
from derive.kernel.rules.variables import J, U, V, a, b, c, e, f, f2, h, i, r, regions, w, z
from derive.kernel.terms import Term

integral_scale = rule(
    "integral_scale", "A nonzero constant factor", Eq(Integral(U, lambda x: c * f[x]), c * Integral(U, f)), Ne(c, 0)
)
integral_linear = rule(
    "integral_linear",
    "Linearity of convergent integrals",
    Eq(Integral(U, lambda x: c * f[x] + e * h[x]), c * a + e * b),
    Eq(Integral(U, f), a),
    Eq(Integral(U, h), b),
)
integral_of_sum = rule(
    "integral_of_sum",
    "A finite sum of convergent integrals",
    Eq(Integral(U, lambda x: Sum(J, lambda j: f2[j][x])), Sum(J, w)),
    ForAll(J, lambda j: Eq(Integral(U, f2[j]), w[j])),
)
integral_of_product = rule(
    "integral_of_product",
    "Fubini's theorem, for one factor in each coordinate",
    Eq(Integral(Space(J, regions), lambda x: Product(J, lambda j: f2[j][x[j]])), Product(J, w)),
    ForAll(J, lambda j: Eq(Integral(regions[j], f2[j]), w[j])),
)
tonelli = rule(
    "tonelli",
    "Tonelli's theorem: the order of integration",
    Eq(Integral(U, lambda x: Integral(V, f2[x])), Integral(V, lambda y: Integral(U, lambda x: f2[x][y]))),
    ForAll(U, lambda x: ForAll(V, lambda y: f2[x][y] >= 0)),
)
tonelli_coordinate = rule(
    "tonelli_coordinate",
    "Tonelli's theorem: one coordinate apart",
    Eq(
        Integral(Space(J, regions), f),
        Integral(regions[i], lambda t: Integral(Space(Without(J, i), regions), lambda x: f[Put(x, i, t)])),
    ),
    In(i, J),
    ForAll(Space(J, regions), lambda x: f[x] >= 0),
)
dominated = rule(
    "dominated",
    "An integral below a convergent one converges",
    Converges(Integral(U, f)),
    Eq(Integral(U, h), a),
    ForAll(U, lambda x: And(f[x] >= 0, f[x] <= h[x])),
)
substitute_affine = rule(
    "substitute_affine",
    "The substitution x = a + bu on the line",
    Eq(Integral(reals, f), Integral(reals, lambda u: Abs(b) * f[a + b * u])),
    Ne(b, 0),
)
substitute_power = rule(
    "substitute_power",
    "The substitution x = buʳ on the half-line",
    Eq(Integral(positives, f), Integral(positives, lambda u: b * Abs(r) * u ** (r - 1) * f[b * u**r])),
    b > 0,
    Ne(r, 0),
)
integral_halves = rule(
    "integral_halves",
    "The line as two half-lines",
    Eq(Integral(reals, f), Integral(positives, f) + Integral(positives, lambda u: f[-u])),
)
gaussian_integral = rule(
    "gaussian_integral",
    "The Gaussian integral",
    Eq(Integral(reals, lambda x: exp(-a * (x - b) ** 2)), sqrt(pi / a)),
    a > 0,
)
gamma_integral = rule(
    "gamma_integral",
    "The gamma integral",
    Eq(Integral(positives, lambda x: x ** (a - 1) * exp(-b * x)), Gamma(a) / b**a),
    a > 0,
    b > 0,
)
beta_integral = rule(
    "beta_integral",
    "The beta integral, on the half-line",
    Eq(Integral(positives, lambda x: x ** (a - 1) * (1 + x) ** -(a + b)), Gamma(a) * Gamma(b) / Gamma(a + b)),
    a > 0,
    b > 0,
)
beta_diverges = rule(
    "beta_diverges",
    "Where the beta integral diverges",
    Not(Converges(beta_integral.statement.args[0])),
    b <= 0,
)


# Changes of variable from one interval to another

substitute_above = rule(
    "substitute_above",
    "The substitution x = a + u above a",
    Eq(Integral(Above(a), f), Integral(positives, lambda u: f[a + u])),
)
substitute_below = rule(
    "substitute_below",
    "The substitution x = b − u below b",
    Eq(Integral(Below(b), f), Integral(positives, lambda u: f[b - u])),
)
substitute_between = rule(
    "substitute_between",
    "The substitution x = (a + bu)/(1 + u) between a and b",
    Eq(Integral(Between(a, b), f), Integral(positives, lambda u: (b - a) / (1 + u) ** 2 * f[(a + b * u) / (1 + u)])),
    a <= b,
)
integral_split = rule(
    "integral_split",
    "A half-line as an interval and a half-line",
    Eq(Integral(Above(a), f), Integral(Between(a, b), f) + Integral(Above(b), f)),
    a <= b,
)
interval_split = rule(
    "interval_split",
    "An interval as two",
    Eq(Integral(Between(a, b), f), Integral(Between(a, z), f) + Integral(Between(z, b), f)),
    a <= z,
    z <= b,
)


def _exponential(name: str, words: str, region: Term, logarithms: Term, *hypotheses: Term) -> Rule:
    statement = Eq(Integral(region, f), Integral(logarithms, lambda u: exp(u) * f[exp(u)]))
    return rule(name, f"The substitution x = eᵘ {words}", statement, *hypotheses)


substitute_exp = _exponential("substitute_exp", "on the half-line", positives, reals)
substitute_exp_above = _exponential("substitute_exp_above", "above a", Above(a), Above(log(a)), a > 0)
substitute_exp_below = _exponential("substitute_exp_below", "from 0 to b", Between(0, b), Below(log(b)), b > 0)
substitute_exp_between = _exponential(
    "substitute_exp_between", "between a and b", Between(a, b), Between(log(a), log(b)), a > 0, a <= b
)
