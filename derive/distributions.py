"""Named distributions, as data: a density, its support, and what its parameters must meet.

>>> from derive.language import variable
>>> DISTRIBUTIONS["Exponential"].at(variable("b")).expectation(lambda x: x**2)
∫₀^∞ x² Exp(x | b) dx
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from derive.functions import Beta, binomial, undefined
from derive.kernel.definitions import Definition
from derive.kernel.notation import *
from derive.kernel.terms import Like, Term, fresh, function, make, substitute, term

Normal = define(
    "Normal", r"N\left(#1 \mid #2, #3\right)", lambda x, m, v: exp(-((x - m) ** 2) / (2 * v)) / sqrt(2 * pi * v)
)


@dataclass(frozen=True)
class Distribution:
    names: tuple[str, ...]  # as typed; the first is the usual one
    density: Definition  # of a value in the support, then of the parameters
    support: Term  # a region or a range; it and the constraints are in terms of the density's indices
    constraints: tuple[Term, ...]
    light_tailed: tuple[int, ...] | None = None  # None unless it has all moments; see `_LIGHT_TAILED`

    @property
    def parameters(self) -> tuple[Term, ...]:
        return self.density.indices[1:]

    def at(self, *parameters: Like) -> Law:
        return Law(self, (*map(term, parameters), *self.density.variables[len(self.density.indices) :]))


@dataclass(frozen=True)
class Law:
    """A distribution at some values of its parameters, and of any other variables of its density."""

    distribution: Distribution
    arguments: tuple[Term, ...]
    doubts: tuple[Term, ...] = ()  # constraints that nothing ensures; the density is undefined where they fail

    def _here(self, t: Term) -> Term:
        return substitute(t, dict(zip(self.distribution.density.variables[1:], self.arguments, strict=True)))

    @property
    def support(self) -> Term:
        return self._here(self.distribution.support)

    @property
    def constraints(self) -> tuple[Term, ...]:
        return tuple(map(self._here, self.distribution.constraints))

    @property
    def is_discrete(self) -> bool:
        return self.support.op in ("range", "from")

    def value(self, x: Term) -> Term:
        """The variable `x` as a value of this law: a number, or a column."""
        return Matrix(x, self.support.args[0], 1) if self.support.op == "vectors" else x

    def contains(self, x: Term) -> Term:
        if self.support.op == "from":
            return And(Integer(x), x >= self.support.args[0])
        return true if self.support.op in ("line", "vectors") else In(x, self.support)

    def density(self, x: Term) -> Term:
        """At a value in the support."""
        call = make("call", x, *self.arguments, data=self.distribution.density)
        return Cases(And(*self.doubts), call, undefined) if self.doubts else call

    def density_anywhere(self, x: Term) -> Term:
        return self.density(x) if self.contains(x) is true else Cases(self.contains(x), self.density(x), 0)

    def total(self, body: Callable[[Term], Term]) -> Term:
        """The integral, series or sum of `body` over the support."""
        x = fresh("x")
        return make("sum" if self.support.op == "range" else "integral", self.support, function(x, body(self.value(x))))

    def expectation(self, of: Callable[[Term], Term]) -> Term:
        return self.total(lambda x: of(x) * self.density(x))

    def entropy(self) -> Term:
        return -self.total(lambda x: self.density(x) * log(self.density(x)))


# Those with all moments, and the places of the parameters in which each moment is below a polynomial.
_LIGHT_TAILED: dict[str, tuple[int, ...]] = {
    **dict.fromkeys(["Exponential", "LogNormal", "InverseGaussian", "Geometric", "Logarithmic"], ()),
    **dict.fromkeys(
        ["Gamma", "ChiSquared", "HalfNormal", "Rayleigh", "Poisson", "Bernoulli", "NegativeBinomial"], (0,)
    ),
    **dict.fromkeys(["Normal", "MultivariateNormal", "Laplace", "Logistic", "Gumbel", "Beta", "Uniform"], (0, 1)),
    "Weibull": (1,),
    "Binomial": (0, 1),
    "DiscreteUniform": (0, 1),
    "BetaBinomial": (0, 1, 2),
}


def _distribution(
    names: str,
    symbol: str,
    density: Callable[..., Term] | Definition,
    support: Term | Callable[..., Term],
    constraints: Callable[..., list[Term]],
) -> Distribution:
    if not isinstance(density, Definition):
        slots = ", ".join(f"#{place}" for place in range(2, density.__code__.co_argcount + 1))
        density = define(f"{names.split()[0]}_density", rf"\operatorname{{{symbol}}}(#1 \mid {slots})", density)
    parameters = density.indices[1:]
    domain = support if isinstance(support, Term) else support(*parameters)
    typed = tuple(names.split())
    return Distribution(typed, density, domain, tuple(constraints(*parameters)), _LIGHT_TAILED.get(typed[0]))


def _positive(*parameters: Term) -> list[Term]:
    return [parameter > 0 for parameter in parameters]


def _last_positive(*parameters: Term) -> list[Term]:
    return _positive(parameters[-1])


def _probability(p: Term) -> list[Term]:
    return [And(p > 0, p < 1)]


def _multivariate_normal(x: Term, m: Term, Sigma: Term, n: Term) -> Term:
    residual, covariance = Matrix(x, n, 1) - Matrix(m, n, 1), Matrix(Sigma, n, n)
    return exp(-trace(residual.T @ covariance.inv @ residual) / 2) / sqrt((2 * pi) ** n * det(covariance))


def _student(z: Term, nu: Term) -> Term:
    return Gamma((nu + 1) / 2) / (Gamma(nu / 2) * sqrt(nu * pi)) * (1 + z**2 / nu) ** (-(nu + 1) / 2)


MULTIVARIATE_NORMAL = _distribution(
    "MultivariateNormal MVN",
    "N",
    define("MultivariateNormal_density", r"N_{#4}(#1 \mid #2, #3)", _multivariate_normal),
    lambda m, Sigma, n: Vectors(n),
    lambda m, Sigma, n: [PositiveDefinite(Matrix(Sigma, n, n))],
)
_ALL = (
    _distribution("Normal N Gaussian", "N", Normal, reals, _last_positive),
    MULTIVARIATE_NORMAL,
    _distribution(
        "Gamma Gam", "Gam", lambda x, a, b: b**a / Gamma(a) * x ** (a - 1) * exp(-b * x), positives, _positive
    ),
    _distribution(
        "InverseGamma InvGamma",
        "InvGam",
        lambda x, a, b: b**a / Gamma(a) * x ** (-a - 1) * exp(-b / x),
        positives,
        _positive,
    ),
    _distribution(
        "Beta", "Beta", lambda x, a, b: x ** (a - 1) * (1 - x) ** (b - 1) / Beta(a, b), Between(0, 1), _positive
    ),
    _distribution(
        "BetaPrime", "BetaPrime", lambda x, a, b: x ** (a - 1) * (1 + x) ** (-a - b) / Beta(a, b), positives, _positive
    ),
    _distribution("Exponential Exp", "Exp", lambda x, b: b * exp(-b * x), positives, _positive),
    _distribution(
        "ChiSquared ChiSquare Chi2",
        "ChiSq",
        lambda x, k: x ** (k / 2 - 1) * exp(-x / 2) / (2 ** (k / 2) * Gamma(k / 2)),
        positives,
        _positive,
    ),
    _distribution("StudentT Student", "t", lambda x, nu: _student(x, nu), reals, _positive),
    _distribution(
        "ScaledStudentT",
        "t",
        lambda x, nu, m, s: _student((x - m) / s, nu) / s,
        reals,
        lambda nu, m, s: _positive(nu, s),
    ),
    _distribution(
        "FDistribution F",
        "F",
        lambda x, m, n: (m / n) ** (m / 2) * x ** (m / 2 - 1) * (1 + m * x / n) ** (-(m + n) / 2) / Beta(m / 2, n / 2),
        positives,
        _positive,
    ),
    _distribution("Cauchy", "Cauchy", lambda x, m, s: 1 / (pi * s * (1 + ((x - m) / s) ** 2)), reals, _last_positive),
    _distribution(
        "LogNormal",
        "LogN",
        lambda x, m, v: exp(-((log(x) - m) ** 2) / (2 * v)) / (x * sqrt(2 * pi * v)),
        positives,
        _last_positive,
    ),
    _distribution(
        "HalfNormal", "HalfN", lambda x, v: 2 * exp(-(x**2) / (2 * v)) / sqrt(2 * pi * v), positives, _positive
    ),
    _distribution("Uniform U", "U", lambda x, a, b: 1 / (b - a), Between, lambda a, b: [a < b]),
    _distribution("Laplace", "Laplace", lambda x, m, s: exp(-Abs(x - m) / s) / (2 * s), reals, _last_positive),
    _distribution(
        "Logistic",
        "Logistic",
        lambda x, m, s: exp(-(x - m) / s) / (s * (1 + exp(-(x - m) / s)) ** 2),
        reals,
        _last_positive,
    ),
    _distribution("Gumbel", "Gumbel", lambda x, m, s: exp(-(x - m) / s - exp(-(x - m) / s)) / s, reals, _last_positive),
    _distribution("Rayleigh", "Rayleigh", lambda x, s: x / s**2 * exp(-(x**2) / (2 * s**2)), positives, _positive),
    _distribution(
        "Weibull", "Weibull", lambda x, k, s: k / s * (x / s) ** (k - 1) * exp(-((x / s) ** k)), positives, _positive
    ),
    _distribution("Pareto", "Pareto", lambda x, m, a: a * m**a * x ** (-a - 1), lambda m, a: Above(m), _positive),
    _distribution(
        "InverseGaussian Wald",
        "InvGauss",
        lambda x, m, s: sqrt(s / (2 * pi * x**3)) * exp(-s * (x - m) ** 2 / (2 * m**2 * x)),
        positives,
        _positive,
    ),
    _distribution("Poisson", "Poisson", lambda x, m: m**x * exp(-m) / Gamma(x + 1), From(0), _positive),
    _distribution(
        "Binomial Bin",
        "Bin",
        lambda x, n, p: binomial(n, x) * p**x * (1 - p) ** (n - x),
        lambda n, p: Range(0, n),
        lambda n, p: [Natural(n), *_probability(p)],
    ),
    _distribution("Bernoulli", "Bern", lambda x, p: p**x * (1 - p) ** (1 - x), Range(0, 1), _probability),
    _distribution("Geometric", "Geom", lambda x, p: p * (1 - p) ** (x - 1), From(1), _probability),
    _distribution(
        "NegativeBinomial NegBin",
        "NegBin",
        lambda x, r, p: binomial(x + r - 1, x) * p**r * (1 - p) ** x,
        From(0),
        lambda r, p: [r > 0, *_probability(p)],
    ),
    _distribution(
        "BetaBinomial",
        "BetaBin",
        lambda x, n, a, b: binomial(n, x) * Beta(a + x, b + n - x) / Beta(a, b),
        lambda n, a, b: Range(0, n),
        lambda n, a, b: [Natural(n), *_positive(a, b)],
    ),
    _distribution(
        "DiscreteUniform",
        "DiscreteU",
        lambda x, a, b: 1 / (b - a + 1),
        Range,
        lambda a, b: [And(Integer(a), Integer(b)), a <= b],
    ),
    _distribution("Logarithmic", "Logarithmic", lambda x, p: -(p**x) / (x * log(1 - p)), From(1), _probability),
)
DISTRIBUTIONS = {name: distribution for distribution in _ALL for name in distribution.names}
