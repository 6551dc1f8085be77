"""Derivatives. A hypothesis "f′(x) = a" also says that the derivative exists."""

from collections.abc import Callable

from derive.kernel.notation import *
from derive.kernel.rules.limits import no_pole
from derive.kernel.rules.rule import Rule, rule
from derive.kernel.rules.variables import J, U, a, b, c, f, f2, f_, h, h_, n, p, phi, q, w, x, y
from derive.kernel.terms import Like, Term, function

_f2 = variable("f", 2, partial=True)
_slope_a, _slope_b = Eq(Derivative(x, f_), a), Eq(Derivative(x, h_), b)
_slopes = ForAll(J, lambda j: Eq(Derivative(x, _f2[j]), w[j]))


def _slope(name: str, words: str, value: Callable[[Term], Like], slope: Like, *hypotheses: Term) -> Rule:
    return rule(f"derivative_{name}", words, Eq(Derivative(x, value), slope), *hypotheses)


derivative_congruent = rule(
    "derivative_congruent",
    "Functions that are equal at and around a point",
    Eq(Derivative(x, f_), Derivative(x, h_)),
    Eventually(Toward(x), lambda u: Eq(f_[u], h_[u])),
    Eq(f_[x], h_[x]),
)
differentiable_continuous = rule(
    "differentiable_continuous", "What has a derivative is continuous", Eq(Limit(Toward(x), f_), f_[x]), _slope_a
)
taylor_step = rule(
    "taylor_step",
    "L'Hôpital's rule, against a power of the variable",
    Eq(Limit(Toward(0), lambda u: f[u] / u ** (n + 1)), 0),
    Eq(Limit(Toward(0), f), 0),
    Eventually(Toward(0), lambda u: Eq(Derivative(u, f), h[u])),
    Eq(Limit(Toward(0), lambda u: h[u] / u**n), 0),
    Natural(n),
)

# The rules of differentiation

derivative_constant = _slope("constant", "The derivative of a constant", lambda u: c, 0)
derivative_variable = _slope("variable", "The derivative of the variable", lambda u: u, 1)
derivative_add = _slope("add", "The sum rule", lambda u: f_[u] + h_[u], a + b, _slope_a, _slope_b)
derivative_mul = _slope("mul", "The product rule", lambda u: f_[u] * h_[u], a * h_[x] + f_[x] * b, _slope_a, _slope_b)
chain_rule = rule(
    "chain_rule",
    "The chain rule",
    Eq(Derivative(x, lambda u: h_[f[u]]), b * a),
    Eq(Derivative(x, f), a),
    Eq(f[x], y),
    Eq(Derivative(y, h_), b),
)
derivative_exponential = _slope(
    "exponential",
    "A power whose exponent varies",
    lambda u: f_[u] ** h_[u],
    f_[x] ** h_[x] * (b * log(f_[x]) + h_[x] * a / f_[x]),
    *(_slope_a, _slope_b, f_[x] > 0),
)
derivative_logarithmic = _slope(
    "logarithmic", "The logarithm of a function", lambda u: log(f_[u]), a / f_[x], _slope_a, f_[x] > 0
)
derivative_cases = _slope(
    "cases",
    "The derivative in each case",
    lambda u: Cases(phi, f_[u], h_[u]),
    Cases(phi, a, b),
    *(Implies(phi, _slope_a), Implies(Not(phi), _slope_b)),
)
derivative_sum = _slope(
    "sum", "The derivative of a finite sum", lambda u: Sum(J, lambda j: _f2[j][u]), Sum(J, w), _slopes
)
derivative_product = _slope(
    "product",
    "The derivative of a finite product",
    lambda u: Product(J, lambda j: _f2[j][u]),
    Sum(J, lambda j: w[j] * Product(Without(J, j), lambda k: _f2[k][x])),
    _slopes,
)
derivative_nonzero_product = _slope(
    "nonzero_product",
    "The derivative of a product of nonzero factors",
    lambda u: Product(J, lambda j: _f2[j][u]),
    Product(J, lambda j: _f2[j][x]) * Sum(J, lambda j: w[j] / _f2[j][x]),
    *(_slopes, ForAll(J, lambda j: Ne(_f2[j][x], 0))),
)

# The derivative of each function by its last argument


def _table(value: Term, slope: Like, *hypotheses: Term, name: str = "") -> Rule:
    name = name or value.op
    statement = Eq(Derivative(x, function(x, value)), slope)
    return rule(f"derivative_{name}", f"The derivative of {name.replace('_', ' ')}", statement, *hypotheses)


derivative_a_power = _table(x**a, a * x ** (a - 1), x > 0, name="a_power")
derivative_a_whole_power = _table(x**n, n * x ** (n - 1), Integer(n), Or(n >= 0, Ne(x, 0)), name="a_whole_power")
derivative_exp = _table(exp(x), exp(x))
derivative_log = _table(log(x), 1 / x, x > 0)
derivative_abs = _table(Abs(x), Abs(x) / x, Ne(x, 0))
derivative_sin = _table(sin(x), cos(x))
derivative_cos = _table(cos(x), -sin(x))
derivative_asin = _table(asin(x), 1 / sqrt((1 - x) * (1 + x)), x > -1, x < 1)
derivative_atan = _table(atan(x), 1 / (1 + x**2))
derivative_gamma = _table(Gamma(x), Gamma(x) * polygamma(0, x), no_pole(x))
derivative_polygamma = _table(polygamma(n, x), polygamma(n + 1, x), Natural(n), no_pole(x))
derivative_erf = _table(erf(x), 2 / sqrt(pi) * exp(-(x**2)))
derivative_lowergamma = _table(lowergamma(a, x), x ** (a - 1) * exp(-x), a > 0, x > 0)
derivative_betainc = _table(betainc(a, b, x), x ** (a - 1) * (1 - x) ** (b - 1), a > 0, b > 0, x > 0, x < 1)
derivative_hyp1f1 = _table(hyp1f1(a, c, x), a / c * hyp1f1(a + 1, c + 1, x), no_pole(c))
derivative_hyp2f1 = _table(hyp2f1(a, b, c, x), a * b / c * hyp2f1(a + 1, b + 1, c + 1, x), no_pole(c), x < 1)
derivative_besselk = _table(besselk(p, x), -(besselk(p - 1, x) + besselk(p + 1, x)) / 2, x > 0)

# An integral, by one of its limits


def _by_limit(name: str, words: str, region: Callable[[Term], Term], sign: int, *ordered: Term) -> Rule:
    given = Converges(Integral(region(x), f)), Eq(Limit(Toward(x), f), f[x])
    return _slope(name, f"An integral by {words}", lambda u: Integral(region(u), f), sign * f[x], *given, *ordered)


derivative_upper_limit = _by_limit("upper_limit", "its upper limit", lambda u: Between(a, u), 1, a < x)
derivative_lower_limit = _by_limit("lower_limit", "its lower limit", lambda u: Between(u, b), -1, x < b)
derivative_below = _by_limit("below", "the end of a lower half-line", Below, 1)
derivative_above = _by_limit("above", "the end of an upper half-line", Above, -1)


def _transform(u: Term) -> Term:
    return Integral(U, lambda y: f[y] * exp(u * h[y]))


derivative_transform = _slope(
    "transform",
    "A Laplace transform may be differentiated under the sign, inside the interval where it converges",
    _transform,
    Integral(U, lambda y: h[y] * f[y] * exp(x * h[y])),
    Eventually(Toward(x), lambda u: Converges(_transform(u))),
)

# Matrices, entry by entry


def matrix_slope(value: Callable[[Term], Term], slope: Term) -> Term:
    """The formula which says that `slope` is the derivative of a matrix at x."""
    rows, columns = slope.shape

    def entry(matrix: Term, i: Term, j: Term) -> Term:
        return trace(matrix @ Entries(columns, rows, lambda r, s: Indicator(Eq(r, j)) * Indicator(Eq(s, i))))

    def agrees(i: Term, j: Term) -> Term:
        return Eq(Derivative(x, lambda u: entry(value(u), i, j)), entry(slope, i, j))

    return ForAll(Range(1, rows), lambda i: ForAll(Range(1, columns), lambda j: agrees(i, j)))


def _varying(family: Term, name: str, rows: Term, columns: Term) -> tuple[Callable[[Term], Term], Term, Term]:
    """A matrix that varies, its derivative, and the formula which says so."""
    value, slope = lambda u: Matrix(family[u], rows, columns), Matrix(name, rows, columns)
    return value, slope, matrix_slope(value, slope)


def _of_matrix(name: str, words: str, value: Callable[[Term], Term], slope: Term, *hypotheses: Term) -> Rule:
    return rule(f"derivative_{name}", f"The derivative of {words}", matrix_slope(value, slope), *hypotheses)


(_F, _A, _F_has_A), (_H, _B, _H_has_B) = _varying(f, "A", n, p), _varying(h, "B", n, p)
(_S, _D, _S_has_D), (_R, _E, _R_has_E) = _varying(f, "A", n, n), _varying(h, "B", p, q)
derivative_fixed_matrix = _of_matrix("fixed_matrix", "a constant matrix", lambda u: _A, Zero(n, p))
derivative_madd = _of_matrix("madd", "a sum of matrices", lambda u: _F(u) + _H(u), _A + _B, _F_has_A, _H_has_B)
derivative_mmul = _of_matrix(
    "mmul", "a product of matrices", lambda u: _F(u) @ _R(u), _A @ _R(x) + _F(x) @ _E, _F_has_A, _R_has_E
)
derivative_scale = _of_matrix(
    "scale", "a multiple of a matrix", lambda u: f[u] * _H(u), a * _H(x) + f[x] * _B, Eq(Derivative(x, f), a), _H_has_B
)
derivative_transpose = _of_matrix("transpose", "a transpose", lambda u: _F(u).T, _A.T, _F_has_A)
derivative_inverse = _of_matrix(
    "inverse", "an inverse", lambda u: _S(u).inv, -1 * (_S(x).inv @ _D @ _S(x).inv), _S_has_D, Ne(det(_S(x)), 0)
)
derivative_msum = _of_matrix(
    "msum",
    "a finite sum of matrices",
    lambda u: Sum(J, lambda j: Matrix(f2[j][u], n, p)),
    Sum(J, _H),
    ForAll(J, lambda j: matrix_slope(lambda u: Matrix(f2[j][u], n, p), _H(j))),
)
derivative_trace = _slope("trace", "The derivative of a trace", lambda u: trace(_S(u)), trace(_D), _S_has_D)
derivative_det = _slope(
    "det",
    "Jacobi's formula",
    lambda u: det(_S(u)),
    det(_S(x)) * trace(_S(x).inv @ _D),
    *(_S_has_D, Ne(det(_S(x)), 0)),
)
