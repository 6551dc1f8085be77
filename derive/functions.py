"""Functions and notation that are defined from the kernel's operations, and so need no trust.

>>> from derive.language import variable
>>> from derive.kernel.definitions import unfolded
>>> unfolded(erfc(variable("x")))
1 − erf(x)
"""

from functools import cache, reduce

from derive.kernel.definitions import Definition
from derive.kernel.notation import *
from derive.kernel.rules.functions import whole_part
from derive.kernel.rules.matrices import unit_vector
from derive.kernel.terms import Like, Refused, Term, fresh, function, make, substitute, term, transform

# Elementary functions
tan = define("tan", r"\tan(#1)", lambda x: sin(x) / cos(x))
cot = define("cot", r"\cot(#1)", lambda x: cos(x) / sin(x))
sec = define("sec", r"\sec(#1)", lambda x: 1 / cos(x))
csc = define("csc", r"\csc(#1)", lambda x: 1 / sin(x))
acos = define("acos", r"\arccos(#1)", lambda x: pi / 2 - asin(x))
acot = define("acot", r"\operatorname{arccot}(#1)", lambda x: Cases(Eq(x, 0), pi / 2, atan(1 / x)))
sinh = define("sinh", r"\sinh(#1)", lambda x: (exp(x) - exp(-x)) / 2)
cosh = define("cosh", r"\cosh(#1)", lambda x: (exp(x) + exp(-x)) / 2)
tanh = define("tanh", r"\tanh(#1)", lambda x: (exp(2 * x) - 1) / (exp(2 * x) + 1))
coth = define("coth", r"\coth(#1)", lambda x: (exp(2 * x) + 1) / (exp(2 * x) - 1))
sech = define("sech", r"\operatorname{sech}(#1)", lambda x: 2 / (exp(x) + exp(-x)))
asinh = define("asinh", r"\operatorname{arsinh}(#1)", lambda x: log(x + sqrt(x**2 + 1)))
acosh = define("acosh", r"\operatorname{arcosh}(#1)", lambda x: log(x + sqrt(x**2 - 1)))
atanh = define("atanh", r"\operatorname{artanh}(#1)", lambda x: log((1 + x) / (1 - x)) / 2)
logit = define("logit", r"\operatorname{logit}(#1)", lambda p: log(p / (1 - p)))
expit = define("expit", r"\operatorname{expit}(#1)", lambda x: 1 / (1 + exp(-x)))

# Functions with kinks and steps
Min = define("Min", r"\min(#1, #2)", lambda a, b: Cases(a <= b, a, b))
Max = define("Max", r"\max(#1, #2)", lambda a, b: Cases(a <= b, b, a))
sign = define("sign", r"\operatorname{sign}(#1)", lambda x: Cases(x > 0, 1, Cases(x < 0, -1, 0)))
Heaviside = define("Heaviside", r"\operatorname{Heaviside}(#1)", lambda x: Cases(x > 0, 1, Cases(x < 0, 0, half)))
floor = define("floor", r"\lfloor #1 \rfloor", whole_part)
ceiling = define("ceiling", r"\lceil #1 \rceil", lambda x: -floor(-x))
undefined = named("undefined", r"\text{undefined}", term(0) ** -1)  # where no case of a piecewise formula applies

# Relatives of the gamma function
Beta = define("Beta", r"\mathrm{B}(#1, #2)", lambda a, b: Gamma(a) * Gamma(b) / Gamma(a + b))
digamma = define("digamma", r"\psi(#1)", lambda x: polygamma(0, x))
trigamma = define("trigamma", r"\psi'(#1)", lambda x: polygamma(1, x))
harmonic = define("harmonic", r"\operatorname{harmonic}(#1)", lambda n: polygamma(0, n + 1) + EulerGamma)
multigamma = define(
    "multigamma",
    r"\Gamma_{#2}(#1)",
    lambda x, p: pi ** (p * (p - 1) / 4) * Product(Range(1, p), lambda j: Gamma(x + (1 - j) / 2)),
)
rising = define(
    "rising",
    r"(#1)_{#2}",
    lambda x, k: Cases(Natural(k), Product(Range(1, k), lambda i: x + i - 1), Gamma(x + k) / Gamma(x)),
)
uppergamma = define("uppergamma", r"\Gamma(#1, #2)", lambda a, x: Gamma(a) - lowergamma(a, x))  # for a > 0
gamma_tail = define(  # the same function, for any a
    "gamma_tail", r"\Gamma(#1, #2)", lambda a, x: Integral(Above(x), lambda t: t ** (a - 1) * exp(-t))
)
betainc_regularized = define("betainc_regularized", r"I_{#3}(#1, #2)", lambda a, b, x: betainc(a, b, x) / Beta(a, b))


# Binomial coefficients
def binomial_as_product(n: Term, r: Like) -> Term:
    return Product(Range(1, r), lambda i: (n - i + 1) / i)


def binomial_as_gammas(n: Term, r: Term) -> Term:
    return Gamma(n + 1) / (Gamma(r + 1) * Gamma(n - r + 1))


def _is_pole(x: Term) -> Term:
    return Or(Eq(x, 0), And(Integer(x), x < 0))


binomial = define(
    "binomial",
    r"\binom{#1}{#2}",
    lambda n, r: Cases(
        Integer(r), Cases(r >= 0, binomial_as_product(n, r), 0), Cases(_is_pole(n - r + 1), 0, binomial_as_gammas(n, r))
    ),
)


# Other special functions
erfc = define("erfc", r"\operatorname{erfc}(#1)", lambda x: 1 - erf(x))
Phi = define("Phi", r"\Phi(#1)", lambda x: (1 + erf(x / sqrt(2))) / 2)
expint = define("expint", r"E_{#1}(#2)", lambda n, x: Integral(Above(1), lambda t: exp(-x * t) * t**-n))
zeta = define("zeta", r"\zeta(#1)", lambda s: Integral(From(1), lambda k: k**-s))
besseli = define(
    "besseli",
    r"I_{#1}(#2)",
    lambda p, x: Integral(From(0), lambda k: (x / 2) ** (2 * k + p) / (Gamma(k + 1) * Gamma(k + p + 1))),
)


@cache
def hypergeometric_series(p: int, q: int) -> Definition:
    """The series with p upper and q lower parameters, which its argument follows."""
    indices = (*(variable(f"a_{i + 1}") for i in range(p)), *(variable(f"b_{i + 1}") for i in range(q)), variable("z"))

    def summand(k: Term) -> Term:
        factors = [rising(a, k) for a in indices[:p]] + [rising(b, k) ** -1 for b in indices[p:-1]]
        return make("mul", *factors, indices[-1] ** k, Gamma(k + 1) ** -1)

    slots = [f"#{place + 1}" for place in range(p + q + 1)]
    latex = f"{{}}_{{{p}}}F_{{{q}}}({', '.join(slots[:p])}; {', '.join(slots[p:-1])}; {slots[-1]})"
    return Definition(f"hyp{p}f{q}_series", latex, indices, Integral(From(0), summand))


# Notation of the calculus. Each takes a family, such as `Lambda(lambda x: 1 / x)`, as its last argument.
_a, _b, _f = variable("a"), variable("b"), variable("f", 1)
_approach, _region = variable("A", sort="approach"), variable("U", sort="region")

oriented_integral = Definition(
    "oriented_integral",
    r"\int_{#1}^{#2} #3",
    (_a, _b, _f),
    Cases(_a <= _b, Integral(Between(_a, _b), _f), -Integral(Between(_b, _a), _f)),
)
tends_to_infinity = Definition(
    "tends_to_infinity",
    r"\lim_{#1} #2 = \infty",
    (_approach, _f),
    And(Eventually(_approach, lambda x: _f[x] > 0), Eq(Limit(_approach, lambda x: 1 / _f[x]), 0)),
)
tends_to_minus_infinity = Definition(
    "tends_to_minus_infinity",
    r"\lim_{#1} #2 = -\infty",
    (_approach, _f),
    And(Eventually(_approach, lambda x: _f[x] < 0), Eq(Limit(_approach, lambda x: 1 / _f[x]), 0)),
)
infinite_integral = Definition(
    "infinite_integral",
    r"\int_{#1} #2 = \infty",
    (_region, _f),
    And(Converges(Integral(_region, lambda x: Min(_f[x], 0))), Not(Converges(Integral(_region, _f)))),
)


def joint_integral(iterated: Term, absolute: Term, majorant: Term) -> Term:
    """An iterated integral, plus one that is 0 if `absolute` converges, and diverges if not.

    The majorant converges only if `absolute` does, and is easier to decide.
    """
    return make("add", iterated, Integral(reals, lambda _: Cases(Or(Converges(majorant), Converges(absolute)), 0, 1)))


def is_joint_integral(t: Term) -> bool:
    if t.op != "add" or len(t.args) != 2 or t.args[1].op != "integral":
        return False
    body = t.args[1].args[1][fresh("x")]
    tests = body.args[0].args if body.op == "cases" else ()
    return [test.op for test in tests] == ["converges"] * 2 and t is joint_integral(
        t.args[0], tests[1].args[0], tests[0].args[0]
    )


def family_and_subscripts(member: Term) -> tuple[Term, tuple[Term, ...]]:
    """y and (i, j), of y[i, j]."""
    if member.op != "apply":
        return member, ()
    family, subscripts = family_and_subscripts(member.args[0])
    return family, (*subscripts, member.args[1])


def derivative_by(value: Term, x: Term) -> Term:
    """The derivative of `value` by the variable `x`, or by one member of a family while the others stay fixed."""
    family, subscripts = family_and_subscripts(x)
    if family.op != "var" or x.arity or any(family in subscript.free for subscript in subscripts):
        raise Refused(lambda: f"a derivative is taken by a variable or a member of a family, not by {x}")
    u, indices = fresh("u"), [fresh("j") for _ in subscripts]
    if not subscripts:
        return make("derivative", x, function(u, substitute(value, {x: u})))
    tests = [Eq(j, h) for j, h in zip(indices, subscripts, strict=True)]
    changed = Cases(And(*tests) if tests[1:] else tests[0], u, reduce(Term.__getitem__, indices, family))
    for j in reversed(indices):
        changed = function(j, changed)
    itself = reduce(Term.__getitem__, subscripts, changed)
    body = transform(substitute(value, {family: changed}), lambda part: u if part is itself else part)
    return make("derivative", x, function(u, body))


def ones(rows: Term, columns: Term) -> Term:
    """A matrix of ones, as a column times a row, which shows that its rank is 1."""
    column, row = Entries(rows, 1, lambda r, s: 1), Entries(columns, 1, lambda r, s: 1).T
    return column if columns is term(1) else row if rows is term(1) else column @ row


_X, _i, _j, _n, _p = variables("X i j n p")
entry = Definition(  # of a matrix, whose rows and columns follow its two subscripts
    "entry",
    r"#1_{#2#3}",
    (_X, _i, _j, _n, _p),
    trace(unit_vector(_n, _i).T @ Matrix(_X, _n, _p) @ unit_vector(_p, _j)),
)


def listed_matrix(rows: list[list[Term]]) -> Term:
    """The matrix with these rows."""

    def pick(place: Term, parts: list[Term]) -> Term:
        chosen = parts[-1]
        for number, part in reversed(list(enumerate(parts[:-1], 1))):
            chosen = Cases(Eq(place, number), part, chosen)
        return chosen

    return Entries(len(rows), len(rows[0]), lambda r, s: pick(r, [pick(s, row) for row in rows]))


def generalised_harmonic(n: Term, power: Term) -> Term:
    return Sum(Range(1, n), lambda k: k**-power)
