"""Powers and the gamma function."""

from derive.kernel.notation import Eq, Gamma, Integer, Natural, Not, half, pi, sqrt
from derive.kernel.rules.rule import rule
from derive.kernel.rules.variables import a, b, x

power_add = rule("power_add", "Natural exponents add", Eq(x ** (a + b), x**a * x**b), Natural(a), Natural(b))
power_of_zero = rule("power_of_zero", "A positive power of 0", Eq(0**a, 0), a > 0)
gamma_step = rule("gamma_step", "The recurrence of Γ", Eq(Gamma(x + 1), x * Gamma(x)), x > 0)
gamma_one = rule("gamma_one", "Γ at 1", Eq(Gamma(1), 1))
gamma_half = rule("gamma_half", "Γ at ½", Eq(Gamma(half), sqrt(pi)))

gamma_step_between_poles = rule(
    "gamma_step_between_poles", "The recurrence of Γ between its poles", Eq(Gamma(x + 1), x * Gamma(x)), Not(Integer(x))
)
