"""The signs of functions, sums and products, and which of them are integers."""

from derive.kernel.notation import *
from derive.kernel.rules.rule import Rule, rule
from derive.kernel.rules.variables import J, U, a, b, c, f, n, p, phi, x
from derive.kernel.terms import Term

pi_positive = rule("pi_positive", "π is positive", pi > 0)
exp_positive = rule("exp_positive", "An exponential is positive", exp(x) > 0)
power_positive = rule("power_positive", "A power of a positive number", x**a > 0, x > 0)
power_nonnegative = rule("power_nonnegative", "A power of a number that is not negative", x**a >= 0, x >= 0)
power_nonzero = rule("power_nonzero", "A whole power of a nonzero number", Ne(x**n, 0), Ne(x, 0), Integer(n))
abs_positive = rule("abs_positive", "The size of a nonzero number", Abs(x) > 0, Ne(x, 0))
abs_nonnegative = rule("abs_nonnegative", "A size is not negative", Abs(x) >= 0)
abs_zero = rule("abs_zero", "The size of 0", Eq(Abs(x), 0), Eq(x, 0))
log_positive = rule("log_positive", "log above 1", log(x) > 0, x - 1 > 0)
log_negative = rule("log_negative", "log below 1", log(x) < 0, x > 0, x - 1 < 0)
log_nonnegative = rule("log_nonnegative", "log from 1", log(x) >= 0, x - 1 >= 0)
log_nonpositive = rule("log_nonpositive", "log up to 1", log(x) <= 0, x > 0, x - 1 <= 0)
log_nonzero = rule("log_nonzero", "log away from 1", Ne(log(x), 0), x > 0, Ne(x - 1, 0))
gamma_positive = rule("gamma_positive", "Γ is positive on the half-line", Gamma(x) > 0, x > 0)
gamma_nonzero = rule("gamma_nonzero", "Γ has no zero between its poles", Ne(Gamma(x), 0), Not(Integer(x)))
sin_positive = rule("sin_positive", "The sine from 0 to π", sin(x) > 0, x > 0, pi - x > 0)
cos_positive = rule("cos_positive", "The cosine within π/2 of 0", cos(x) > 0, pi / 2 + x > 0, pi / 2 - x > 0)
asin_positive = rule("asin_positive", "The arcsine above 0", asin(x) > 0, x > 0, x - 1 <= 0)
atan_positive = rule("atan_positive", "The arctangent above 0", atan(x) > 0, x > 0)
atan_negative = rule("atan_negative", "The arctangent below 0", atan(x) < 0, x < 0)
erf_positive = rule("erf_positive", "erf above 0", erf(x) > 0, x > 0)
erf_negative = rule("erf_negative", "erf below 0", erf(x) < 0, x < 0)
trigamma_positive = rule("trigamma_positive", "The trigamma function is positive", polygamma(1, x) > 0, x > 0)
lowergamma_positive = rule("lowergamma_positive", "An incomplete gamma integral", lowergamma(a, x) > 0, a > 0, x > 0)
betainc_positive = rule(
    "betainc_positive", "An incomplete beta integral", betainc(a, b, x) > 0, a > 0, b > 0, x > 0, x - 1 <= 0
)
besselk_positive = rule("besselk_positive", "Bessel's K is positive", besselk(p, x) > 0, x > 0)
hyp1f1_positive = rule("hyp1f1_positive", "₁F₁ where it is a mean", hyp1f1(a, c, x) > 0, a > 0, c - a > 0)
hyp2f1_positive = rule("hyp2f1_positive", "₂F₁ where it is a mean", hyp2f1(a, b, c, x) > 0, b > 0, c - b > 0, x - 1 < 0)
hyp2f1_terms_positive = rule(
    "hyp2f1_terms_positive", "₂F₁ with no negative term", hyp2f1(a, b, c, x) > 0, a > 0, b > 0, c > 0, x >= 0, x - 1 < 0
)
_A, _Z = Matrix("A", n, n), Matrix("Z", n, p)
det_positive = rule("det_positive", "The determinant of a definite matrix", det(_A) > 0, PositiveDefinite(_A))
rank_nonnegative = rule("rank_nonnegative", "A rank is not negative", rank(_Z) >= 0)

_positive, _negative = ForAll(J, lambda j: f[j] > 0), ForAll(J, lambda j: f[j] < 0)
_nonnegative, _nonpositive = ForAll(J, lambda j: f[j] >= 0), ForAll(J, lambda j: f[j] <= 0)
terms_positive = rule("terms_positive", "A sum of positive terms", Sum(J, f) > 0, _positive, Ne(J, empty))
terms_negative = rule("terms_negative", "A sum of negative terms", Sum(J, f) < 0, _negative, Ne(J, empty))
terms_nonnegative = rule("terms_nonnegative", "A sum with no negative term", Sum(J, f) >= 0, _nonnegative)
terms_nonpositive = rule("terms_nonpositive", "A sum with no positive term", Sum(J, f) <= 0, _nonpositive)
factors_positive = rule("factors_positive", "A product of positive factors", Product(J, f) > 0, _positive)
factors_nonnegative = rule("factors_nonnegative", "A product with no negative factor", Product(J, f) >= 0, _nonnegative)
factors_nonzero = rule(
    "factors_nonzero", "A product of nonzero factors", Ne(Product(J, f), 0), ForAll(J, lambda j: Ne(f[j], 0))
)


def _of_positive(name: str, words: str, region: Term, *order: Term) -> Rule:
    whole = Integral(region, f)
    return rule(f"{name}_positive", words, whole > 0, Converges(whole), ForAll(region, lambda x: f[x] > 0), *order)


line_positive = _of_positive("line", "The integral of a positive function over the line", reals)
above_positive = _of_positive("above", "The integral of a positive function above a point", Above(a))
below_positive = _of_positive("below", "The integral of a positive function below a point", Below(a))
between_positive = _of_positive("between", "The integral of a positive function over an interval", Between(a, b), a < b)
series_positive = _of_positive("series", "A series of positive terms", From(a))
integrand_nonnegative = rule(
    "integrand_nonnegative",
    "The integral of a function that is never negative",
    Integral(U, f) >= 0,
    Converges(Integral(U, f)),
    ForAll(U, lambda x: f[x] >= 0),
)

_whole = ForAll(J, lambda j: Integer(f[j]))
whole_abs = rule("whole_abs", "The size of an integer", Integer(Abs(n)), Integer(n))
whole_cases = rule("whole_cases", "An integer in either case", Integer(Cases(phi, a, b)), Integer(a), Integer(b))
whole_power = rule("whole_power", "A natural power of an integer", Integer(a**n), Integer(a), Natural(n))
whole_sum = rule("whole_sum", "A sum of integers", Integer(Sum(J, f)), _whole)
whole_product = rule("whole_product", "A product of integers", Integer(Product(J, f)), _whole)
whole_rank = rule("whole_rank", "A rank is an integer", Integer(rank(_Z)))
