"""The laws behind the normal form of algebra.

A rule whose first hypothesis has the form of its statement adds one more factor or term to what is already shown.
"""

from derive.kernel.notation import *
from derive.kernel.rules.rule import rule
from derive.kernel.rules.variables import J, a, b, c, f, h, n, p, phi, psi, q, r, v, w, x, y
from derive.kernel.terms import Term

# Equations

difference_zero = rule("difference_zero", "Numbers whose difference is 0", Eq(a, b), Eq(a - b, 0))
multiple_of_zero = rule("multiple_of_zero", "Dropping a multiple of 0", Eq(x, v), Eq(x, v + a * c), Eq(a, 0))
factor_nonzero = rule("factor_nonzero", "A factor of a nonzero number", Ne(x, 0), Eq(a, x * y), Ne(a, 0))

# Powers, exp and log

power_as_exp = rule("power_as_exp", "A power of a positive number", Eq(x**a, exp(a * log(x))), x > 0)
power_of_negative = rule(
    "power_of_negative", "A whole power of a negative number", Eq(x**n, (-1) ** n * (-x) ** n), x < 0, Integer(n)
)
power_of_product = rule(
    "power_of_product", "A natural power of a product", Eq((x * y) ** n, x**n * y**n), Integer(n), n >= 0
)
parity_of_sum = rule(
    "parity_of_sum", "The parity of a sum", Eq((-1) ** (a + b), (-1) ** a * (-1) ** b), Integer(a), Integer(b)
)
parity_even = rule("parity_even", "An even power of −1", Eq((-1) ** (2 * n), 1), Integer(n))
parity_square = rule("parity_square", "A whole power of −1, squared", Eq(((-1) ** n) ** 2, 1), Integer(n))
parity_of_power = rule(
    "parity_of_power",
    "A positive power of an integer has its parity",
    Eq((-1) ** (a * b**n), (-1) ** (a * b)),
    Integer(a),
    Integer(b),
    Integer(n),
    n > 0,
)
exp_zero = rule("exp_zero", "exp at 0", Eq(exp(0), 1))
exp_of_terms = rule("exp_of_terms", "Exponents add", Eq(exp(a + n * b), y * exp(b) ** n), Eq(exp(a), y), Integer(n))
exp_whole_power = rule(
    "exp_whole_power",
    "A whole power leaves an exponential",
    Eq(exp(a), Abs(x) ** n * exp(a - n * log(Abs(x)))),
    Ne(x, 0),
    Integer(n),
)
log_of_product = rule("log_of_product", "The logarithm of a product", Eq(log(x * y), log(x) + log(y)), x > 0, y > 0)
log_of_power = rule("log_of_power", "The logarithm of a power", Eq(log(x**a), a * log(x)), x > 0)
log_of_exp = rule("log_of_exp", "log undoes exp", Eq(log(Abs(y)), a), Eq(Abs(y), exp(a)))

# Absolute values

abs_of_nonnegative = rule("abs_of_nonnegative", "The size of a number that is not negative", Eq(Abs(x), x), x >= 0)
abs_of_nonpositive = rule("abs_of_nonpositive", "The size of a number that is not positive", Eq(Abs(x), -x), x <= 0)
abs_of_unit = rule("abs_of_unit", "The size of ±1", Eq(Abs(x), exp(0)), Eq(x**2, 1))
abs_square = rule("abs_square", "The square of a size", Eq(Abs(x) ** 2, x**2))
abs_of_factors = rule(
    "abs_of_factors", "The size of a product", Eq(Abs(y * x**n), a * Abs(x) ** n), Eq(Abs(y), a), Integer(n)
)
abs_as_exp = rule(
    "abs_as_exp",
    "The size of a product, as an exponential",
    Eq(Abs(y * x**n), exp(a + n * log(Abs(x)))),
    Eq(Abs(y), exp(a)),
    Ne(x, 0),
    Integer(n),
)

# Indicators

cases_by_indicator = rule(
    "cases_by_indicator", "Cases, by an indicator", Eq(Cases(phi, a, b), Indicator(phi) * a + (1 - Indicator(phi)) * b)
)
indicator_not = rule("indicator_not", "The indicator of a denial", Eq(Indicator(Not(phi)), 1 - Indicator(phi)))
indicator_and = rule(
    "indicator_and", "The indicator of both", Eq(Indicator(And(phi, psi)), Indicator(phi) * Indicator(psi))
)
indicator_or = rule(
    "indicator_or",
    "The indicator of either",
    Eq(Indicator(Or(phi, psi)), 1 - (1 - Indicator(phi)) * (1 - Indicator(psi))),
)
indicator_square = rule("indicator_square", "The square of an indicator", Eq(Indicator(phi) ** 2, Indicator(phi)))

# Finite sums and products

sum_of_zeros = rule("sum_of_zeros", "A sum of zeros", Eq(Sum(J, lambda j: 0), 0))
sum_of_terms = rule(
    "sum_of_terms",
    "A finite sum is linear",
    Eq(Sum(J, lambda j: f[j] + c * h[j]), a + c * Sum(J, h)),
    Eq(Sum(J, f), a),
)
range_size = rule(
    "range_size", "The size of a range", Eq(Size(Range(a, b)), b - a + 1), Integer(a), Integer(b), a <= b + 1
)
product_of_constant = rule(
    "product_of_constant", "A product of equal factors", Eq(Product(J, lambda j: c), c ** Size(J))
)
product_as_exp = rule(
    "product_as_exp",
    "A product of positive factors",
    Eq(Product(J, f), exp(Sum(J, lambda j: log(f[j])))),
    ForAll(J, lambda j: f[j] > 0),
)
product_of_factors = rule(
    "product_of_factors",
    "A product of products",
    Eq(Product(J, lambda j: f[j] * h[j] ** n), a * Product(J, h) ** n),
    Eq(Product(J, f), a),
    Integer(n),
)

# Matrices

_A, _B, _L, _R = Matrix("A", n, p), Matrix("B", n, p), Matrix("L", n, q), Matrix("R", r, p)
_S, _T = Matrix("A", n, n), Matrix("B", n, n)


def _F(j: Term) -> Term:
    return Matrix(f[j], n, p)


def _H(j: Term) -> Term:
    return Matrix(h[j], q, r)


matrix_difference_zero = rule(
    "matrix_difference_zero", "Matrices whose difference is 0", Eq(_A, _B), Eq(_A - _B, Zero(n, p))
)
matrix_sum_of_zeros = rule(
    "matrix_sum_of_zeros", "A sum of zero matrices", Eq(Sum(J, lambda j: Zero(n, p)), Zero(n, p))
)
matrix_sum_of_multiples = rule(
    "matrix_sum_of_multiples",
    "A sum of multiples of one matrix",
    Eq(Sum(J, lambda j: _F(j) + w[j] * _B), _A + Sum(J, w) * _B),
    Eq(Sum(J, _F), _A),
)
matrix_sum_of_terms = rule(
    "matrix_sum_of_terms",
    "A finite sum of matrices is linear",
    Eq(Sum(J, lambda j: _F(j) + c * (_L @ _H(j) @ _R)), _A + c * (_L @ Sum(J, _H) @ _R)),
    Eq(Sum(J, _F), _A),
)
matrix_sum_transposed = rule(
    "matrix_sum_transposed", "The transpose of a sum", Eq(Sum(J, _F).T, Sum(J, lambda j: _F(j).T))
)
trace_of_zero = rule("trace_of_zero", "The trace of 0", Eq(trace(Zero(n, n)), 0))
trace_of_identity = rule("trace_of_identity", "The trace of I", Eq(trace(Identity(n)), Size(Range(1, n))))
trace_of_terms = rule(
    "trace_of_terms", "The trace is linear", Eq(trace(_S + c * _T), a + c * trace(_T)), Eq(trace(_S), a)
)
