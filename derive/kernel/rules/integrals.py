"""Integrals. A variable never diverges, so a hypothesis "∫f = a" also says that the integral converges."""

from derive.kernel.notation import *
from derive.kernel.rules.rule import Rule, rule
from derive.kernel.rules.variables import J, U, V, a, b, c, e, f, f2, f_, h, i, n, p, q, r, regions, s, w, z
from derive.kernel.terms import Term

_unit = Between(0, 1)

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


substitute_unit = rule(
    "substitute_unit",
    "The substitution x = a + (b − a)u between a and b",
    Eq(Integral(Between(a, b), f_), Integral(_unit, lambda u: (b - a) * f_[a + (b - a) * u])),
    a < b,
)
substitute_unit_power = rule(
    "substitute_unit_power",
    "The substitution x = uʳ between 0 and 1",
    Eq(Integral(_unit, f), Integral(_unit, lambda u: r * u ** (r - 1) * f[u**r])),
    r > 0,
)
substitute_inverse_power = rule(
    "substitute_inverse_power",
    "The substitution x = 1/uʳ between 0 and 1",
    Eq(Integral(_unit, f), Integral(Above(1), lambda u: r * u ** (-r - 1) * f[u**-r])),
    r > 0,
)
substitute_odds = rule(
    "substitute_odds",
    "The substitution x = bu/(1 − u) on the half-line",
    Eq(Integral(positives, f_), Integral(_unit, lambda u: b / (1 - u) ** 2 * f_[b * u / (1 - u)])),
    b > 0,
)
substitute_decay = rule(
    "substitute_decay",
    "The substitution x = −log(u)/c on the half-line",
    Eq(Integral(positives, f), Integral(_unit, lambda u: f[-log(u) / c] / (c * u))),
    c > 0,
)
substitute_growth = rule(
    "substitute_growth",
    "The substitution x = log(u)/c on the line",
    Eq(Integral(reals, f), Integral(positives, lambda u: f[log(u) / c] / (Abs(c) * u))),
    Ne(c, 0),
)
substitute_tangent = rule(
    "substitute_tangent",
    "The substitution x = a + 2(b − a) arctan(u)/π between a and b",
    Eq(
        Integral(Between(a, b), f),
        Integral(positives, lambda u: 2 * (b - a) / (pi * (1 + u**2)) * f[a + 2 * (b - a) * atan(u) / pi]),
    ),
    a < b,
)


# Parts of a region

interval_empty = rule("interval_empty", "An empty interval", Eq(Integral(Between(a, b), f), 0), b <= a)
line_split = rule(
    "line_split", "The line, cut at a point", Eq(Integral(reals, f), Integral(Below(z), f) + Integral(Above(z), f))
)
below_split = rule(
    "below_split",
    "A half-line as a half-line and an interval",
    Eq(Integral(Below(b), f), Integral(Below(z), f) + Integral(Between(z, b), f)),
    z <= b,
)
below_moved = rule(
    "below_moved",
    "Moving the end of a half-line, in either direction",
    Eq(Integral(Below(z), f), a + (z - c) * b),
    Eq(Integral(Below(c), f), a),
    Eq(Integral(_unit, lambda u: f[c + (z - c) * u]), b),
)
integral_periodic = rule(
    "integral_periodic",
    "A period may start anywhere",
    Eq(Integral(Between(a, b), f), Integral(Between(c, c + b - a), f)),
    ForAll(reals, lambda x: Eq(f[x + b - a], f[x])),
)
integral_of_zero = rule("integral_of_zero", "The integral of 0", Eq(Integral(U, lambda x: 0), 0))
integral_multiple = rule(
    "integral_multiple",
    "A multiple of a convergent integral, which may hold another",
    Eq(Integral(U, lambda x: c * f_[x]), c * a),
    Eq(Integral(U, f_), a),
)


# Convergence

comparison_test = rule(
    "comparison_test",
    "The comparison test, for one factor of an integrand",
    Converges(Integral(U, lambda x: f[x] * h[x])),
    Converges(Integral(U, lambda x: f[x] * w[x])),
    ForAll(U, lambda x: Abs(h[x]) <= w[x]),
)
quadratic_test = rule(
    "quadratic_test",
    "For convergence on the half-line, a + (x − b)² is as good as (1 + x)²",
    Converges(Integral(positives, lambda x: f[x] * ((a + (x - b) ** 2) / (1 + x) ** 2) ** p)),
    Converges(Integral(positives, f)),
    a > 0,
)
binomial_test = rule(
    "binomial_test",
    "For convergence on the half-line, a + bxʳ is as good as (1 + x)ʳ",
    Converges(Integral(positives, lambda x: f[x] * ((a + b * x**r) / (1 + x) ** r) ** p)),
    Converges(Integral(positives, f)),
    a > 0,
    b > 0,
    r > 0,
)
power_test = rule(
    "power_test",
    "Convergence at 0 and at infinity, by a power or by an exponential",
    Converges(Integral(positives, lambda x: x ** (s - 1) * (1 + x) ** p * exp(-a * x**r - b * x**-q + c * x**e))),
    And(a >= 0, b >= 0, r > 0, q > 0),
    Or(b > 0, s > 0),
    Or(a > 0, s + p < 0),
    Or(Eq(c, 0), And(a > 0, e > 0, e < r)),
)


# The fundamental theorem of calculus


def _fundamental(name: str, words: str, region: Term, upper: Term, *order: Term) -> Rule:
    return rule(
        name,
        f"The fundamental theorem of calculus, {words}",
        Eq(Integral(region, f), e - c),
        ForAll(region, lambda x: Eq(Derivative(x, h), f[x])),
        Eq(Limit(FromAbove(a), h), c),
        Eq(Limit(upper, h), e),
        Or(Converges(Integral(region, f)), ForAll(region, lambda x: f[x] >= 0)),
        *order,
    )


fundamental_between = _fundamental("fundamental_between", "between two points", Between(a, b), FromBelow(b), a < b)
fundamental_above = _fundamental("fundamental_above", "on a half-line", Above(a), upward)
power_integral = rule(
    "power_integral",
    "The integral of a natural power",
    Eq(Integral(Between(a, b), lambda x: x**n), (b ** (n + 1) - a ** (n + 1)) / (n + 1)),
    a <= b,
    Natural(n),
)
