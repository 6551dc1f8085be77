"""Powers, the gamma function and the trigonometric functions."""

from derive.kernel.notation import *
from derive.kernel.rules.rule import rule
from derive.kernel.rules.variables import a, b, n, x, y
from derive.kernel.terms import Term

power_add = rule("power_add", "Natural exponents add", Eq(x ** (a + b), x**a * x**b), Natural(a), Natural(b))
power_of_zero = rule("power_of_zero", "A positive power of 0", Eq(0**a, 0), a > 0)
gamma_step = rule("gamma_step", "The recurrence of Γ", Eq(Gamma(x + 1), x * Gamma(x)), x > 0)
gamma_one = rule("gamma_one", "Γ at 1", Eq(Gamma(1), 1))
gamma_half = rule("gamma_half", "Γ at ½", Eq(Gamma(half), sqrt(pi)))

gamma_step_between_poles = rule(
    "gamma_step_between_poles", "The recurrence of Γ between its poles", Eq(Gamma(x + 1), x * Gamma(x)), Not(Integer(x))
)
gamma_duplication = rule(
    "gamma_duplication",
    "Legendre's duplication formula",
    Eq(Gamma(2 * x), 2 ** (2 * x - 1) * Gamma(x) * Gamma(x + half) / sqrt(pi)),
    x > 0,
)
gamma_reflection = rule(
    "gamma_reflection", "Euler's reflection formula", Eq(Gamma(x), pi / (sin(pi * x) * Gamma(1 - x))), Not(Integer(x))
)
log_growth = rule("log_growth", "A bound on log", Abs(log(x)) <= x + 1 / a, a > 0, a <= x)
log_gamma_growth = rule("log_gamma_growth", "A bound on log Γ", Abs(log(Gamma(x))) <= x**2 + 1 / a, a > 0, a <= x)


def whole_part(x: Term) -> Term:
    return Cases(x >= 0, Size(Range(1, x)), -Size(Where(Range(x, 0), lambda k: x < k)))


floor_bounds = rule(
    "floor_bounds",
    "⌊x⌋, as a count of integers",
    And(Integer(whole_part(x)), whole_part(x) <= x, x < whole_part(x) + 1),
)

# Trigonometry

sin_of_sum = rule("sin_of_sum", "The sine of a sum", Eq(sin(x + y), sin(x) * cos(y) + cos(x) * sin(y)))
cos_of_sum = rule("cos_of_sum", "The cosine of a sum", Eq(cos(x + y), cos(x) * cos(y) - sin(x) * sin(y)))
sin_odd = rule("sin_odd", "The sine is odd", Eq(sin(-x), -sin(x)))
cos_even = rule("cos_even", "The cosine is even", Eq(cos(-x), cos(x)))
pythagoras = rule("pythagoras", "The squares of sine and cosine", Eq(sin(x) ** 2 + cos(x) ** 2, 1))
sin_of_turns = rule("sin_of_turns", "The sine of a multiple of π", Eq(sin(n * pi), 0), Integer(n))
cos_of_turns = rule("cos_of_turns", "The cosine of a multiple of π", Eq(cos(n * pi), (-1) ** n), Integer(n))
cos_as_sin = rule("cos_as_sin", "The cosine is the sine of the complement", Eq(cos(x), sin(pi / 2 - x)))
sin_values = rule(
    "sin_values",
    "The sines of π/6, π/4, π/3 and π/2",
    And(Eq(sin(pi / 6), half), Eq(sin(pi / 4), sqrt(2) / 2), Eq(sin(pi / 3), sqrt(3) / 2), Eq(sin(pi / 2), 1)),
)
_within_one = And(x >= -1, x <= 1)
sin_of_asin = rule("sin_of_asin", "The sine undoes the arcsine", Eq(sin(asin(x)), x), _within_one)
cos_of_asin = rule("cos_of_asin", "The cosine of an arcsine", Eq(cos(asin(x)), sqrt(1 - x**2)), _within_one)
sin_of_atan = rule("sin_of_atan", "The sine of an arctangent", Eq(sin(atan(x)), x / sqrt(1 + x**2)))
cos_of_atan = rule("cos_of_atan", "The cosine of an arctangent", Eq(cos(atan(x)), 1 / sqrt(1 + x**2)))
asin_of_sin = rule("asin_of_sin", "The arcsine undoes the sine", Eq(asin(sin(x)), x), And(-pi / 2 <= x, x <= pi / 2))
atan_of_tan = rule(
    "atan_of_tan", "The arctangent undoes the tangent", Eq(atan(sin(x) / cos(x)), x), And(-pi / 2 < x, x < pi / 2)
)
asin_odd = rule("asin_odd", "The arcsine is odd", Eq(asin(-x), -asin(x)), _within_one)
atan_odd = rule("atan_odd", "The arctangent is odd", Eq(atan(-x), -atan(x)))
atan_reciprocal = rule("atan_reciprocal", "The arctangent of a reciprocal", Eq(atan(1 / x), pi / 2 - atan(x)), x > 0)
asin_as_atan = rule(
    "asin_as_atan", "The arcsine as an arctangent", Eq(asin(x), atan(x / sqrt(1 - x**2))), And(x > -1, x < 1)
)
sin_range = rule("sin_range", "The range of the sine", And(sin(x) >= -1, sin(x) <= 1))
cos_range = rule("cos_range", "The range of the cosine", And(cos(x) >= -1, cos(x) <= 1))
asin_range = rule("asin_range", "The range of the arcsine", And(-pi / 2 <= asin(x), asin(x) <= pi / 2), _within_one)
atan_range = rule("atan_range", "The range of the arctangent", And(-pi / 2 < atan(x), atan(x) < pi / 2))
