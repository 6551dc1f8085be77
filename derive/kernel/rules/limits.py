"""Limits, and what holds eventually. A hypothesis "lim f = a" also says that the limit exists."""

from collections.abc import Callable
from fractions import Fraction

from derive.kernel.notation import *
from derive.kernel.rules.rule import Rule, rule
from derive.kernel.rules.variables import F, J, a, b, c, f, f_, h, h_, holds, n, p, phi, w, x
from derive.kernel.terms import Term, make, substitute

_follows, _each, _f2 = variable("psi", 1, "truth"), variable("phi", 2, "truth"), variable("f", 2, partial=True)

# What holds eventually

eventually_always = rule(
    "eventually_always", "What always holds does so eventually", Eventually(F, holds), ForAll(reals, holds)
)
eventually_follows = rule(
    "eventually_follows",
    "A consequence of what holds eventually",
    Eventually(F, _follows),
    Eventually(F, holds),
    Eventually(F, lambda x: Implies(holds[x], _follows[x])),
)
eventually_all = rule(
    "eventually_all",
    "Finitely many conditions eventually hold together",
    Eventually(F, lambda x: ForAll(J, lambda j: _each[j][x])),
    ForAll(J, lambda j: Eventually(F, _each[j])),
)
eventually_large = rule("eventually_large", "Any bound is passed on the way to ∞", Eventually(upward, lambda x: x > c))
eventually_apart = rule("eventually_apart", "A point is never reached", Eventually(Toward(a), lambda x: Ne(x, a)))
eventually_positive = rule(
    "eventually_positive",
    "What has a positive limit is eventually positive",
    Eventually(F, lambda x: f_[x] > 0),
    Eq(Limit(F, f_), a),
    a > 0,
)

# Each approach, by the approach to ∞


def _by_infinity(name: str, words: str, approach: Term, value: Callable[[Term], Term]) -> tuple[Rule, Rule]:
    eventually = Eq(Eventually(approach, holds), Eventually(upward, lambda u: holds[value(u)]))
    limit = Eq(Limit(approach, f_), Limit(upward, lambda u: f_[value(u)]))
    return rule(f"eventually_{name}", f"Eventually {words}", eventually), rule(
        f"limit_{name}", f"A limit {words}", limit
    )


eventually_downward, limit_downward = _by_infinity("downward", "toward −∞", downward, lambda u: -u)
eventually_from_above, limit_from_above = _by_infinity("from_above", "from above", FromAbove(a), lambda u: a + 1 / u)
eventually_from_below, limit_from_below = _by_infinity("from_below", "from below", FromBelow(a), lambda u: a - 1 / u)
eventually_both_sides = rule(
    "eventually_both_sides",
    "What holds eventually on both sides",
    Eventually(Toward(a), holds),
    Eventually(FromAbove(a), holds),
    Eventually(FromBelow(a), holds),
)
limit_both_sides = rule(
    "limit_both_sides",
    "The same limit from both sides",
    Eq(Limit(Toward(a), f_), b),
    Eq(Limit(FromAbove(a), f_), b),
    Eq(Limit(FromBelow(a), f_), b),
)

# The algebra of limits

_to_a, _to_b = Eq(Limit(F, f_), a), Eq(Limit(F, h_), b)
limit_congruent = rule(
    "limit_congruent",
    "Functions that are eventually equal",
    Eq(Limit(F, f_), Limit(F, h_)),
    Eventually(F, lambda x: Eq(f_[x], h_[x])),
)
limit_constant = rule("limit_constant", "The limit of a constant", Eq(Limit(F, lambda x: c), c))
limit_toward = rule("limit_toward", "The limit of the variable", Eq(Limit(Toward(a), lambda x: x), a))
limit_add = rule("limit_add", "The limit of a sum", Eq(Limit(F, lambda x: f_[x] + h_[x]), a + b), _to_a, _to_b)
limit_mul = rule("limit_mul", "The limit of a product", Eq(Limit(F, lambda x: f_[x] * h_[x]), a * b), _to_a, _to_b)
limit_power = rule(
    "limit_power", "The limit of a power", Eq(Limit(F, lambda x: f_[x] ** h_[x]), a**b), _to_a, _to_b, a > 0
)
limit_whole_power = rule(
    "limit_whole_power",
    "The limit of a whole power",
    Eq(Limit(F, lambda x: f_[x] ** n), a**n),
    _to_a,
    Integer(n),
    Or(n >= 0, Ne(a, 0)),
)
limit_cases = rule(
    "limit_cases",
    "The limit in each case",
    Eq(Limit(F, lambda x: Cases(phi, f_[x], h_[x])), Cases(phi, a, b)),
    Implies(phi, _to_a),
    Implies(Not(phi), _to_b),
)
_termwise = ForAll(J, lambda j: Eq(Limit(F, _f2[j]), w[j]))
limit_sum = rule(
    "limit_sum", "The limit of a finite sum", Eq(Limit(F, lambda x: Sum(J, lambda j: _f2[j][x])), Sum(J, w)), _termwise
)
limit_product = rule(
    "limit_product",
    "The limit of a finite product",
    Eq(Limit(F, lambda x: Product(J, lambda j: _f2[j][x])), Product(J, w)),
    _termwise,
)
limit_squeezed = rule(
    "limit_squeezed",
    "What is smaller than something that vanishes",
    Eq(Limit(F, f_), 0),
    Eq(Limit(F, h_), 0),
    Eventually(F, lambda x: Abs(f_[x]) <= h_[x]),
)
limit_composed = rule(
    "limit_composed",
    "A continuous function of a limit",
    Eq(Limit(F, lambda x: h[f[x]]), h[a]),
    Eq(Limit(F, f), a),
    Eq(Limit(Toward(a), h), h[a]),
)
limit_composed_upward = rule(
    "limit_composed_upward",
    "A function of what tends to ∞",
    Eq(Limit(F, lambda x: h[f[x]]), b),
    Eventually(F, lambda x: f[x] > 0),
    Eq(Limit(F, lambda x: 1 / f[x]), 0),
    Eq(Limit(upward, h), b),
)
eventually_composed_upward = rule(
    "eventually_composed_upward",
    "What holds toward ∞ holds of whatever tends to ∞",
    Eventually(F, lambda x: holds[f[x]]),
    Eventually(F, lambda x: f[x] > 0),
    Eq(Limit(F, lambda x: 1 / f[x]), 0),
    Eventually(upward, holds),
)
partial_sums = rule(
    "partial_sums",
    "The partial sums of a convergent series",
    Eq(Limit(upward, lambda x: Sum(Range(a, x), f)), b),
    Eq(Integral(From(a), f), b),
)

# Each function is continuous inside its domain, in all of its arguments together


def _continuous(op: str, limits: tuple[Term, ...], *inside: Term) -> Rule:
    arguments = [variable(f"f_{limit.data.name}", 1, partial=True) for limit in limits]
    statement = Eq(Limit(F, lambda x: make(op, *(each[x] for each in arguments))), make(op, *limits))
    converge = [Eq(Limit(F, each), limit) for each, limit in zip(arguments, limits, strict=True)]
    return rule(f"{op}_continuous", f"{op} is continuous", statement, *converge, *inside)


def no_pole(t: Term) -> Term:
    return Or(t > 0, Not(Integer(t)))


exp_continuous, abs_continuous, sin_continuous, cos_continuous, atan_continuous, erf_continuous = (
    _continuous(op, (x,)) for op in ("exp", "abs", "sin", "cos", "atan", "erf")
)
log_continuous = _continuous("log", (x,), x > 0)
asin_continuous = _continuous("asin", (x,), x > -1, x < 1)
gamma_continuous = _continuous("gamma", (x,), no_pole(x))
lowergamma_continuous = _continuous("lowergamma", (a, x), a > 0, x > 0)
betainc_continuous = _continuous("betainc", (a, b, x), a > 0, b > 0, x > 0, x < 1)
hyp1f1_continuous = _continuous("hyp1f1", (a, c, x), no_pole(c))
hyp2f1_continuous = _continuous("hyp2f1", (a, b, c, x), no_pole(c), x < 1)
besselk_continuous = _continuous("besselk", (p, x), x > 0)

# Growth


def _vanishes(name: str, words: str, value: Callable[[Term], Term], *hypotheses: Term) -> Rule:
    return rule(name, words, Eq(Limit(upward, value), 0), *hypotheses)


reciprocal_vanishes = _vanishes("reciprocal_vanishes", "1/x tends to 0", lambda x: 1 / x)
exp_vanishes = _vanishes("exp_vanishes", "exp tends to 0 at −∞", lambda x: exp(-x))
log_grows = _vanishes("log_grows", "log tends to ∞", lambda x: 1 / log(x))
log_grows_slowly = _vanishes("log_grows_slowly", "log grows more slowly than x", lambda x: log(x) / x)
sin_bounded = rule("sin_bounded", "sin is at most 1 in size", Abs(sin(x)) <= 1)
cos_bounded = rule("cos_bounded", "cos is at most 1 in size", Abs(cos(x)) <= 1)
count_near_end = rule(
    "count_near_end", "The number of integers from 1 to x is within 1 of x", Abs(Size(Range(1, x)) - x) <= 1, x >= 0
)

# Asymptotic expansions, each as "(function − approximation)/order of the error tends to 0"

EXPANSIONS: list[Rule] = []


def _expansion(name: str, words: str, function: Term, approximation: Term, error: Term, *hypotheses: Term) -> Rule:
    quotient = (function + -1 * approximation) / error
    EXPANSIONS.append(_vanishes(name, words, lambda u: substitute(quotient, {x: u}), *hypotheses))
    return EXPANSIONS[-1]


_second, _third = a**2 - a + Fraction(1, 6), a * (a - half) * (a - 1)  # Bernoulli's polynomials
stirling = _expansion(
    "stirling",
    "Stirling's series",
    log(Gamma(x + a)),
    (x + (a - half)) * log(x) - x + log(2 * pi) / 2 + _second / (2 * x) - _third / (6 * x**2),
    x**-2,
)
digamma_at_infinity = _expansion(
    "digamma_at_infinity", "ψ at ∞", polygamma(0, x), log(x) - 1 / (2 * x) - 1 / (12 * x**2), x**-3
)
polygamma_at_infinity = _expansion(
    "polygamma_at_infinity",
    "The derivatives of ψ at ∞",
    polygamma(n, x),
    (-1) ** (n + 1) * Gamma(n) * x**-n * (1 + n / (2 * x) + n * (n + 1) / (12 * x**2)),
    x ** -(n + 3),
    Natural(n),
    n > 0,
)
_tail = exp(-(x**2)) / (sqrt(pi) * x) * (1 - 1 / (2 * x**2) + Fraction(3, 4) / x**4)
erf_at_infinity = _expansion("erf_at_infinity", "erf at ∞", erf(x), 1 - _tail, exp(-(x**2)) * x**-5)
erf_at_minus_infinity = _expansion("erf_at_minus_infinity", "erf at −∞", erf(-x), _tail - 1, exp(-(x**2)) * x**-5)
atan_at_infinity = _expansion("atan_at_infinity", "arctan at ∞", atan(x), pi / 2 - 1 / x, x**-2)
atan_at_minus_infinity = _expansion("atan_at_minus_infinity", "arctan at −∞", atan(-x), 1 / x - pi / 2, x**-2)
asin_at_one = _expansion("asin_at_one", "arcsin at 1", asin(1 - 1 / x), pi / 2 - sqrt(2 / x), 1 / x)
asin_at_minus_one = _expansion("asin_at_minus_one", "arcsin at −1", asin(-1 + 1 / x), sqrt(2 / x) - pi / 2, 1 / x)
lowergamma_at_infinity = _expansion(
    "lowergamma_at_infinity",
    "The incomplete gamma function at ∞",
    lowergamma(a, x),
    Gamma(a) - x ** (a - 1) * exp(-x) * (1 + (a - 1) / x),
    x ** (a - 2) * exp(-x),
    a > 0,
)
lowergamma_at_zero = _expansion(
    "lowergamma_at_zero", "The incomplete gamma function at 0", lowergamma(a, 1 / x), x**-a / a, x**-a, a > 0
)
betainc_at_zero = _expansion(
    "betainc_at_zero", "The incomplete beta function at 0", betainc(a, b, 1 / x), x**-a / a, x**-a, a > 0, b > 0
)
betainc_at_one = _expansion(
    "betainc_at_one",
    "The incomplete beta function at 1",
    betainc(a, b, 1 - 1 / x),
    Gamma(a) * Gamma(b) / Gamma(a + b) - x**-b / b,
    x**-b,
    a > 0,
    b > 0,
)
besselk_at_infinity = _expansion(
    "besselk_at_infinity",
    "Bessel's K at ∞",
    besselk(p, x),
    sqrt(pi / (2 * x)) * exp(-x) * (1 + (4 * p**2 - 1) / (8 * x)),
    x ** Fraction(-3, 2) * exp(-x),
)
besselk_at_zero = _expansion(
    "besselk_at_zero",
    "Bessel's K at 0",
    besselk(p, 1 / x),
    Gamma(Abs(p)) * (2 * x) ** Abs(p) / 2,
    x ** Abs(p),
    Ne(p, 0),
)
hyp1f1_at_infinity = _expansion(
    "hyp1f1_at_infinity",
    "Kummer's function at ∞",
    hyp1f1(a, c, x),
    Gamma(c) / Gamma(a) * exp(x) * x ** (a - c),
    exp(x) * x ** (a - c),
    a > 0,
    c > 0,
)
hyp1f1_at_minus_infinity = _expansion(
    "hyp1f1_at_minus_infinity",
    "Kummer's function at −∞",
    hyp1f1(a, c, -x),
    Gamma(c) / Gamma(c - a) * x**-a,
    x**-a,
    c - a > 0,
    c > 0,
)
_near_one, _excess = hyp2f1(a, b, c, 1 - 1 / x), a + b - c
hyp2f1_finite_at_one = _expansion(
    "hyp2f1_finite_at_one",
    "Gauss's function at 1, where it is finite",
    _near_one,
    Gamma(c) * Gamma(-_excess) / (Gamma(c - a) * Gamma(c - b)),
    x**0,
    *(c > 0, _excess < 0, c - a > 0, c - b > 0),
)
hyp2f1_logarithmic_at_one = _expansion(
    "hyp2f1_logarithmic_at_one",
    "Gauss's function at 1, where it grows as a logarithm",
    _near_one,
    Gamma(c) / (Gamma(a) * Gamma(b)) * log(x),
    log(x),
    *(Eq(_excess, 0), a > 0, b > 0),
)
hyp2f1_infinite_at_one = _expansion(
    "hyp2f1_infinite_at_one",
    "Gauss's function at 1, where it grows as a power",
    _near_one,
    Gamma(c) * Gamma(_excess) / (Gamma(a) * Gamma(b)) * x**_excess,
    x**_excess,
    *(c > 0, _excess > 0, a > 0, b > 0),
)
