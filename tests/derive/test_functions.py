"""Defined functions against mpmath, and named densities against SciPy. Definitions are written out first."""

from fractions import Fraction

import mpmath
import pytest
import sympy
from scipy import stats

import bayesproof
from derive import export, printing, vocabulary
from derive.distributions import DISTRIBUTIONS
from derive.export import from_sympy, to_sympy
from derive.kernel import operations
from derive.kernel.definitions import unfolded
from derive.kernel.terms import transform
from derive.language import Matrix, term, variable, variables
from derive.parsing import parse_expression
from derive.parsing.unparsing import typed


def _written_out(t):
    return transform(t, lambda part: _written_out(unfolded(part)) if part.op == "call" else part)


def _value(t):
    return float(to_sympy(_written_out(t)).evalf(17))


_IN_MPMATH = {
    "Min": min,
    "Max": max,
    "Beta": mpmath.beta,
    "Phi": mpmath.ncdf,
    "Abs": abs,
    "Gamma": mpmath.gamma,
    "ceiling": mpmath.ceil,
    "trigamma": lambda x: mpmath.psi(1, x),
    "logit": lambda p: mpmath.log(p) - mpmath.log1p(-p),
    "expit": mpmath.sigmoid,
    "Heaviside": lambda x: (1 + mpmath.sign(x)) / 2,
    "lowergamma": lambda a, x: mpmath.gammainc(a, 0, x),
    "uppergamma": mpmath.gammainc,
    "E1": mpmath.e1,
    "betainc_regularized": lambda a, b, x: mpmath.betainc(a, b, 0, x, regularized=True),
    "multigamma": lambda x, p: mpmath.sqrt(mpmath.pi) * mpmath.gamma(x) * mpmath.gamma(x - 0.5),
}
_CALLS = """
    tan(0.7) cot(0.7) sec(2) csc(-2) acos(-0.3) acot(-2) acot(0) asin(0.3) atan(3) sin(1) cos(1) sinh(-1.5) cosh(1.5)
    tanh(-0.4) coth(0.4) sech(2) asinh(-2) acosh(2.5) atanh(-0.6) logit(0.2) expit(-1) Min(2,-1,3) Max(2,-1,3)
    sign(-2) sign(0) Heaviside(0) Heaviside(-1) floor(2.5) floor(-2.5) floor(-2) floor(0) ceiling(2.5) ceiling(-2.5)
    ceiling(3) Beta(0.5,2.5) digamma(0.3) trigamma(2.5) polygamma(2,1.5) harmonic(4) multigamma(2.5,2) rf(0.5,3)
    rf(-2,4) rf(1.5,0.5) ff(5.5,2) loggamma(2.5) factorial(3.5) binomial(-1.5,3) erf(0.5) erfc(1.5) Phi(-1)
    lowergamma(1.5,2) uppergamma(1.5,2) uppergamma(-0.5,2) betainc(1.5,2.5,0.1,0.4) betainc_regularized(1.5,2.5,0.4)
    hyp1f1(0.5,1.5,-2) hyp2f1(0.5,1,2.5,-3) besselk(0.3,2) besseli(1,0.8) expint(2,0.7) E1(0.7) zeta(3) log(8,2)
    root(5,3) cbrt(5) hyper([],[],2) hyper([1.5],[],0.3) hyper([0.5],[1.5],-2) hyper([0.5,1],[2.5],0.3)
    hyper([],[1.5],0.3)
"""


@pytest.mark.parametrize("call", _CALLS.split())
def test_each_function_has_its_usual_values(call):
    name, _, arguments = call.partition("(")
    expected = (_IN_MPMATH.get(name) or getattr(mpmath, name))(*eval(f"({arguments[:-1]},)"))
    expression = to_sympy(_written_out(parse_expression(call)))
    for series in expression.atoms(sympy.Sum):  # SymPy is slow at these, and they converge quickly or are known
        (k, first, last), summand = series.limits[0], series.function
        if last == sympy.oo and name != "zeta":
            expression = expression.xreplace({series: sum(summand.subs(k, first + j).doit() for j in range(12))})
    value = (expression.doit() if name == "zeta" else expression).evalf(15)
    assert float(value) == pytest.approx(float(expected), rel=1e-11, abs=1e-14)


def test_every_operation_is_printed_and_exported():
    assert printing.OPERATIONS == export.OPERATIONS == set(operations.OPERATIONS)
    assert {op for op in vocabulary.FUNCTIONS if isinstance(op, str)} == set(operations.FUNCTIONS)


@pytest.mark.parametrize("record", [r for r in vocabulary.FUNCTIONS.values() if r.names], ids=lambda r: r.names[0])
def test_a_function_survives_being_typed_printed_and_exported(record):
    t = record(*variables("a b c d")[: record.arity])
    asks_a_sign = record.names[0] in ("uppergamma", "multigamma", "besseli")  # read plainly only where that is known
    plain = record(term(2), term(3)) if asks_a_sign else t
    assert parse_expression(typed(plain)) is plain
    assert all(x.data.name in printing.text(t).translate(str.maketrans("ₐ", "a")) for x in t.free)
    assert "\\" not in printing.text(t) and "#" not in printing.latex(t)
    if record.sympy:
        exported = to_sympy(t)
        assert exported == getattr(sympy, record.sympy)(*sympy.symbols("a b c d")[: record.arity])
        assert from_sympy(exported).free == t.free


_IN_SCIPY = {
    "Normal": ((1, 4), stats.norm(1, 2)),
    "Gamma": ((3, 2), stats.gamma(3, scale=1 / 2)),
    "InverseGamma": ((3, 2), stats.invgamma(3, scale=2)),
    "Beta": ((3, 2), stats.beta(3, 2)),
    "BetaPrime": ((3, 2), stats.betaprime(3, 2)),
    "Exponential": ((2,), stats.expon(scale=1 / 2)),
    "ChiSquared": ((5,), stats.chi2(5)),
    "StudentT": ((5,), stats.t(5)),
    "ScaledStudentT": ((5, 1, 2), stats.t(5, 1, 2)),
    "FDistribution": ((3, 5), stats.f(3, 5)),
    "Cauchy": ((1, 2), stats.cauchy(1, 2)),
    "LogNormal": ((1, 4), stats.lognorm(2, scale=float(mpmath.e))),
    "HalfNormal": ((4,), stats.halfnorm(scale=2)),
    "Uniform": ((-1, 3), stats.uniform(-1, 4)),
    "Laplace": ((1, 2), stats.laplace(1, 2)),
    "Logistic": ((1, 2), stats.logistic(1, 2)),
    "Gumbel": ((1, 2), stats.gumbel_r(1, 2)),
    "Rayleigh": ((2,), stats.rayleigh(scale=2)),
    "Weibull": ((3, 2), stats.weibull_min(3, scale=2)),
    "Pareto": (("1/2", 3), stats.pareto(3, scale=1 / 2)),
    "InverseGaussian": ((3, 2), stats.invgauss(3 / 2, scale=2)),
    "Poisson": ((3,), stats.poisson(3)),
    "Binomial": ((5, "1/3"), stats.binom(5, 1 / 3)),
    "Bernoulli": (("1/3",), stats.bernoulli(1 / 3)),
    "Geometric": (("1/3",), stats.geom(1 / 3)),
    "NegativeBinomial": (("5/2", "1/3"), stats.nbinom(5 / 2, 1 / 3)),
    "BetaBinomial": ((5, 3, 2), stats.betabinom(5, 3, 2)),
    "DiscreteUniform": ((-1, 4), stats.randint(-1, 5)),
    "Logarithmic": (("1/3",), stats.logser(1 / 3)),
}


@pytest.mark.parametrize("name", sorted({d.names[0] for d in DISTRIBUTIONS.values()} - {"MultivariateNormal"}))
def test_each_density_and_support_is_the_usual_one(name):
    parameters, reference = _IN_SCIPY[name]
    law = DISTRIBUTIONS[name].at(*map(Fraction, parameters))
    assert all(to_sympy(constraint) is sympy.true for constraint in law.constraints)
    for x in ["-2", "0", "1", "2", "5", "6", "3/2"] if law.is_discrete else ["-3/2", "1/4", "3/4", "7/2"]:
        expected = (reference.pmf if law.is_discrete else reference.pdf)(float(Fraction(x)))
        assert _value(law.density_anywhere(parse_expression(x))) == pytest.approx(expected, rel=1e-12)


def test_the_multivariate_normal_density():
    n = variable("n")
    x, m, S = Matrix("x", n, 1), Matrix("m", n, 1), Matrix("S", n, n)
    values = {"x": [1, 3], "m": [-1, 2], "S": [[4, 1], [1, 2]]}
    density = to_sympy(DISTRIBUTIONS["MVN"].at(m, S, n).density(x), n=2, **values)
    assert float(density) == pytest.approx(stats.multivariate_normal(values["m"], values["S"]).pdf(values["x"]))


@pytest.mark.parametrize(("order", "x"), [(-1, 2), (-3, -1), (-2, 0), (-1.5, 2)])
def test_a_bessel_function_has_negative_orders(order, x):
    value = float(mpmath.besseli(order, x).real)
    assert bayesproof.check(f"Abs(besseli({order}, {x}) - ({value})) < 1e-9").verdict in ("proved", "numeric")


def test_a_bessel_function_has_a_derivative_by_its_order():
    statement = "Subs(Derivative(besseli(v, 2), v), v, 0) = -besselk(0, 2)"  # DLMF 10.38.4
    assert bayesproof.check(statement).verdict in ("proved", "numeric")


def test_a_bessel_function_is_even_in_a_whole_order():
    assert bayesproof.check("besseli(-k, x) = besseli(k, x)", ["x > 0", "Integer(k)"]).verdict == "proved"
