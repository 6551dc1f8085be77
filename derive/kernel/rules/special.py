"""The special functions: the integrals that they stand for, their recurrences, their symmetries and their values."""

from derive.kernel.notation import *
from derive.kernel.rules.rule import rule
from derive.kernel.rules.variables import a, b, c, e, n, p, q, r, s, x, z
from derive.kernel.terms import Term

_unit, _positive, _B = Between(0, 1), And(a > 0, b > 0), Gamma(a) * Gamma(b) / Gamma(a + b)


def _gamma(x: Term) -> Term:
    return x ** (a - 1) * exp(-b * x)


def _beta(x: Term) -> Term:
    return x ** (a - 1) * (1 - x) ** (b - 1)


def _bell(x: Term) -> Term:
    return exp(-a * (x - b) ** 2)


def _no_pole(x: Term) -> Term:
    return Or(x > 0, Not(Integer(x)))


# The polygamma functions

_mean_log = polygamma(0, a) - log(b)
gamma_log_integral = rule(
    "gamma_log_integral",
    "The gamma integral with a logarithm",
    Eq(Integral(positives, lambda x: _gamma(x) * log(x)), Gamma(a) / b**a * _mean_log),
    _positive,
)
gamma_log_square_integral = rule(
    "gamma_log_square_integral",
    "The gamma integral with a squared logarithm",
    Eq(Integral(positives, lambda x: _gamma(x) * log(x) ** 2), Gamma(a) / b**a * (_mean_log**2 + polygamma(1, a))),
    _positive,
)


def _logs(p: Term, q: Term, x: Term) -> Term:
    return p * log(x) + q * log(1 - x)


def _cumulant(order: int, first: Term, second: Term, both: Term) -> Term:
    return first * polygamma(order, a) + second * polygamma(order, b) - both * polygamma(order, a + b)


beta_log_integral = rule(
    "beta_log_integral",
    "The beta integral with logarithms",
    Eq(Integral(_unit, lambda x: _beta(x) * _logs(p, q, x)), _B * _cumulant(0, p, q, p + q)),
    _positive,
)
beta_log_product_integral = rule(
    "beta_log_product_integral",
    "The beta integral with a product of logarithms",
    Eq(
        Integral(_unit, lambda x: _beta(x) * _logs(p, q, x) * _logs(r, s, x)),
        _B * (_cumulant(0, p, q, p + q) * _cumulant(0, r, s, r + s) + _cumulant(1, p * r, q * s, (p + q) * (r + s))),
    ),
    _positive,
)
polygamma_step = rule(
    "polygamma_step",
    "The recurrence of the polygamma functions",
    Eq(polygamma(n, x + 1), polygamma(n, x) + (-1) ** n * Gamma(n + 1) / x ** (n + 1)),
    Natural(n),
    _no_pole(x),
)
digamma_duplication = rule(
    "digamma_duplication",
    "The duplication formula of digamma",
    Eq(polygamma(0, 2 * x), (polygamma(0, x) + polygamma(0, x + half)) / 2 + log(2)),
    x > 0,
)
polygamma_duplication = rule(
    "polygamma_duplication",
    "The duplication formula of the higher polygamma functions",
    Eq(polygamma(n, 2 * x), (polygamma(n, x) + polygamma(n, x + half)) / 2 ** (n + 1)),
    Integer(n),
    n >= 1,
    x > 0,
)
digamma_reflection = rule(
    "digamma_reflection",
    "The reflection formula of digamma",
    Eq(polygamma(0, x), polygamma(0, 1 - x) - pi * cos(pi * x) / sin(pi * x)),
    Not(Integer(x)),
)
trigamma_reflection = rule(
    "trigamma_reflection",
    "The reflection formula of trigamma",
    Eq(polygamma(1, x), pi**2 / sin(pi * x) ** 2 - polygamma(1, 1 - x)),
    Not(Integer(x)),
)
polygamma_values = rule(
    "polygamma_values",
    "The polygamma functions at 1 and ½",
    And(
        Eq(polygamma(0, 1), -EulerGamma),
        Eq(polygamma(0, half), -EulerGamma - 2 * log(2)),
        Eq(polygamma(1, 1), pi**2 / 6),
        Eq(polygamma(1, half), pi**2 / 2),
        Eq(polygamma(3, 1), pi**4 / 15),
        Eq(polygamma(3, half), pi**4),
    ),
)
digamma_bounds = rule(
    "digamma_bounds",
    "Bounds on digamma",
    And(log(x) - 1 / x < polygamma(0, x), polygamma(0, x) < log(x) - 1 / (2 * x)),
    x > 0,
)
trigamma_bounds = rule(
    "trigamma_bounds",
    "Bounds on trigamma",
    And(1 / x + 1 / (2 * x**2) < polygamma(1, x), polygamma(1, x) < 1 / x + 1 / x**2),
    x > 0,
)

# Gaussian integrals and erf

gaussian_moment = rule(
    "gaussian_moment",
    "The central moments of the Gaussian integral",
    Eq(
        Integral(reals, lambda x: (x - b) ** n * _bell(x)),
        (1 + (-1) ** n) / 2 * Gamma((n + 1) / 2) / a ** ((n + 1) / 2),
    ),
    a > 0,
    Natural(n),
)
gaussian_below = rule(
    "gaussian_below",
    "The Gaussian integral up to a point",
    Eq(Integral(Below(z), _bell), sqrt(pi / a) * (1 + erf(sqrt(a) * (z - b))) / 2),
    a > 0,
)
gaussian_mean_below = rule(
    "gaussian_mean_below",
    "The first moment of the Gaussian integral up to a point",
    Eq(Integral(Below(z), lambda x: (x - b) * _bell(x)), -_bell(z) / (2 * a)),
    a > 0,
)
gaussian_moment_below = rule(
    "gaussian_moment_below",
    "The higher moments of the Gaussian integral up to a point, by parts",
    Eq(
        Integral(Below(z), lambda x: (x - b) ** (n + 2) * _bell(x)),
        ((n + 1) * Integral(Below(z), lambda x: (x - b) ** n * _bell(x)) - (z - b) ** (n + 1) * _bell(z)) / (2 * a),
    ),
    a > 0,
    Natural(n),
)
gaussian_erf_integral = rule(
    "gaussian_erf_integral",
    "The Gaussian mean of erf",
    Eq(Integral(reals, lambda x: _bell(x) * erf(c + e * x)), sqrt(pi / a) * erf((c + e * b) * sqrt(a / (a + e**2)))),
    a > 0,
)
gaussian_cos_integral = rule(
    "gaussian_cos_integral",
    "The Gaussian mean of a cosine",
    Eq(Integral(reals, lambda x: _bell(x) * cos(c + e * x)), sqrt(pi / a) * exp(-(e**2) / (4 * a)) * cos(c + e * b)),
    a > 0,
)
gaussian_by_parts = rule(
    "gaussian_by_parts",
    "Stein's identity for erf",
    Eq(
        Integral(reals, lambda x: (x - b) ** (n + 1) * _bell(x) * erf(c + e * x)),
        Integral(reals, lambda x: (x - b) ** n * _bell(x) * exp(-((c + e * x) ** 2))) * e / (a * sqrt(pi))
        + Integral(reals, lambda x: n * (x - b) ** (n - 1) * _bell(x) * erf(c + e * x)) / (2 * a),
    ),
    a > 0,
    Natural(n),
)
damped_cos_integral = rule(
    "damped_cos_integral",
    "The Laplace transform of a cosine",
    Eq(Integral(positives, lambda x: exp(-b * x) * cos(c + e * x)), (b * cos(c) - e * sin(c)) / (b**2 + e**2)),
    b > 0,
)
cauchy_below = rule(
    "cauchy_below",
    "The integral that gives the arctangent",
    Eq(Integral(Below(z), lambda x: 1 / (a + (x - b) ** 2)), (pi / 2 + atan((z - b) / sqrt(a))) / sqrt(a)),
    a > 0,
)
cauchy_cos_integral = rule(
    "cauchy_cos_integral",
    "The Cauchy mean of a cosine",
    Eq(
        Integral(reals, lambda x: cos(c + e * x) / (a + (x - b) ** 2)),
        pi / sqrt(a) * exp(-Abs(e) * sqrt(a)) * cos(c + e * b),
    ),
    a > 0,
)
erf_odd = rule("erf_odd", "erf is odd", Eq(erf(-x), -erf(x)))
erf_zero = rule("erf_zero", "erf at 0", Eq(erf(0), 0))
erf_increases = rule("erf_increases", "erf increases", erf(x) < erf(z), z - x > 0)
erf_range = rule("erf_range", "The range of erf", And(erf(x) > -1, erf(x) < 1))

# The incomplete gamma and beta functions

lowergamma_integral = rule(
    "lowergamma_integral",
    "The incomplete gamma integral",
    Eq(Integral(Between(0, z), _gamma), lowergamma(a, b * z) / b**a),
    _positive,
    z >= 0,
)
lowergamma_step = rule(
    "lowergamma_step",
    "The recurrence of the incomplete gamma function",
    Eq(lowergamma(a + 1, x), a * lowergamma(a, x) - x**a * exp(-x)),
    a > 0,
    x >= 0,
)
lowergamma_one = rule(
    "lowergamma_one", "The incomplete gamma function of order 1", Eq(lowergamma(1, x), 1 - exp(-x)), x >= 0
)
lowergamma_half = rule(
    "lowergamma_half",
    "The incomplete gamma function of order ½",
    Eq(lowergamma(half, x), sqrt(pi) * erf(sqrt(x))),
    x >= 0,
)
lowergamma_zero = rule("lowergamma_zero", "The incomplete gamma function at 0", Eq(lowergamma(a, 0), 0), a > 0)
lowergamma_range = rule(
    "lowergamma_range",
    "The range of the incomplete gamma function",
    And(lowergamma(a, x) >= 0, lowergamma(a, x) < Gamma(a)),
    a > 0,
    x >= 0,
)
_share = And(x >= 0, x <= 1)
betainc_integral = rule(
    "betainc_integral",
    "The incomplete beta integral",
    Eq(Integral(Between(0, x), _beta), betainc(a, b, x)),
    _positive,
    _share,
)
betainc_reflection = rule(
    "betainc_reflection",
    "The symmetry of the incomplete beta function",
    Eq(betainc(a, b, x), _B - betainc(b, a, 1 - x)),
    _positive,
    _share,
)
betainc_step = rule(
    "betainc_step",
    "The recurrence of the incomplete beta function in its first parameter",
    Eq(betainc(a + 1, b, x), (a * betainc(a, b, x) - x**a * (1 - x) ** b) / (a + b)),
    _positive,
    _share,
)
betainc_second_step = rule(
    "betainc_second_step",
    "The recurrence of the incomplete beta function in its second parameter",
    Eq(betainc(a, b + 1, x), (b * betainc(a, b, x) + x**a * (1 - x) ** b) / (a + b)),
    _positive,
    _share,
)
betainc_power = rule(
    "betainc_power", "The incomplete beta function with b = 1", Eq(betainc(a, 1, x), x**a / a), a > 0, _share
)
betainc_arcsine = rule("betainc_arcsine", "The arcsine law", Eq(betainc(half, half, x), 2 * asin(sqrt(x))), _share)
betainc_zero = rule("betainc_zero", "The incomplete beta function at 0", Eq(betainc(a, b, 0), 0), _positive)
betainc_one = rule("betainc_one", "The complete beta function", Eq(betainc(a, b, 1), _B), _positive)

# Kummer's function

kummer_integral = rule(
    "kummer_integral",
    "Euler's integral for ₁F₁",
    Eq(Integral(_unit, lambda x: _beta(x) * exp(z * x)), _B * hyp1f1(a, a + b, z)),
    _positive,
)
kummer_transformation = rule(
    "kummer_transformation", "Kummer's transformation", Eq(hyp1f1(a, c, z), exp(z) * hyp1f1(c - a, c, -z)), _no_pole(c)
)
hyp1f1_trivial = rule(
    "hyp1f1_trivial", "₁F₁ with one term", Eq(hyp1f1(a, c, z), 1), _no_pole(c), Or(Eq(a, 0), Eq(z, 0))
)
hyp1f1_contiguous = rule(
    "hyp1f1_contiguous",
    "A contiguous relation of ₁F₁",
    Eq(hyp1f1(a + 1, c + 1, z), c * (hyp1f1(a + 1, c, z) - hyp1f1(a, c, z)) / z),
    _no_pole(c),
    Ne(z, 0),
)
hyp1f1_step = rule(
    "hyp1f1_step",
    "The recurrence of ₁F₁ in its first parameter",
    Eq(hyp1f1(a + 1, c, z), ((c - a) * hyp1f1(a - 1, c, z) + (2 * a - c + z) * hyp1f1(a, c, z)) / a),
    _no_pole(c),
    Ne(a, 0),
)
hyp1f1_as_lowergamma = rule(
    "hyp1f1_as_lowergamma",
    "₁F₁ as an incomplete gamma function",
    Eq(hyp1f1(a, a + 1, -x), a * lowergamma(a, x) / x**a),
    a > 0,
    x > 0,
)

# Gauss's function

_gauss = And(_no_pole(c), z < 1)
euler_integral = rule(
    "euler_integral",
    "Euler's integral for ₂F₁",
    Eq(Integral(_unit, lambda x: _beta(x) * (1 - z * x) ** -c), _B * hyp2f1(c, a, a + b, z)),
    _positive,
    z < 1,
)
hyp2f1_symmetric = rule("hyp2f1_symmetric", "The symmetry of ₂F₁", Eq(hyp2f1(a, b, c, z), hyp2f1(b, a, c, z)), _gauss)
pfaff_transformation = rule(
    "pfaff_transformation",
    "Pfaff's transformation",
    Eq(hyp2f1(a, b, c, z), (1 - z) ** -a * hyp2f1(a, c - b, c, z / (z - 1))),
    _gauss,
)
hyp2f1_trivial = rule(
    "hyp2f1_trivial", "₂F₁ with one term", Eq(hyp2f1(a, b, c, z), 1), _gauss, Or(Eq(a, 0), Eq(b, 0), Eq(z, 0))
)
hyp2f1_bound = rule(
    "hyp2f1_bound", "A bound on ₂F₁ where it is a mean", hyp2f1(a, b, c, z) <= 1 + (1 - z) ** -a, b > 0, c > b, z < 1
)
hyp2f1_binomial = rule("hyp2f1_binomial", "₂F₁ as a power", Eq(hyp2f1(a, c, c, z), (1 - z) ** -a), _gauss)
hyp2f1_lowered = rule(
    "hyp2f1_lowered",
    "The contiguous relation of ₂F₁ that lowers c",
    Eq(hyp2f1(a, b, c + 1, z), c * (hyp2f1(a - 1, b, c, z) - (1 - z) * hyp2f1(a, b, c, z)) / ((c - b) * z)),
    _gauss,
    Ne(c - b, 0),
    Ne(z, 0),
)
hyp2f1_as_betainc = rule(
    "hyp2f1_as_betainc",
    "₂F₁ as an incomplete beta function",
    Eq(hyp2f1(a, 1 - b, a + 1, x), a * betainc(a, b, x) / x**a),
    _positive,
    And(x > 0, x < 1),
)
hyp2f1_as_log = rule("hyp2f1_as_log", "₂F₁ as a logarithm", Eq(hyp2f1(1, 1, 2, z), -log(1 - z) / z), z < 1, Ne(z, 0))
hyp2f1_as_atan = rule(
    "hyp2f1_as_atan", "₂F₁ as an arctangent", Eq(hyp2f1(half, 1, 1 + half, -(x**2)), atan(x) / x), Ne(x, 0)
)
hyp2f1_as_atanh = rule(
    "hyp2f1_as_atanh",
    "₂F₁ as an inverse hyperbolic tangent",
    Eq(hyp2f1(half, 1, 1 + half, x**2), log((1 + x) / (1 - x)) / (2 * x)),
    And(x > -1, x < 1),
    Ne(x, 0),
)

# Bessel's function K

besselk_integral = rule(
    "besselk_integral",
    "The generalised inverse Gaussian integral",
    Eq(
        Integral(positives, lambda x: x ** (p - 1) * exp(-a * x - b / x)),
        2 * (b / a) ** (p / 2) * besselk(p, 2 * sqrt(a * b)),
    ),
    _positive,
)
besselk_even = rule("besselk_even", "K is even in its order", Eq(besselk(-p, x), besselk(p, x)), x > 0)
besselk_half = rule("besselk_half", "K of order ½", Eq(besselk(half, x), sqrt(pi / (2 * x)) * exp(-x)), x > 0)
besselk_step = rule(
    "besselk_step", "The recurrence of K", Eq(besselk(p + 1, x), besselk(p - 1, x) + 2 * p / x * besselk(p, x)), x > 0
)
inverse_gaussian_integral = rule(
    "inverse_gaussian_integral",
    "The inverse Gaussian integral",
    Eq(Integral(positives, lambda x: x**-half * exp(-a * x - b / x)), sqrt(pi / a) * exp(-2 * sqrt(a * b))),
    a > 0,
    b >= 0,
)
