"""Certified digits against closed forms from tables, which mpmath evaluates; and what is not certified says so."""

import time
from fractions import Fraction

import mpmath
import pytest
from flint import ctx

from bayesproof.errors import BadInput
from derive.parsing import parse_quantity
from proofs_check.values import reference_value

mp = mpmath.MPContext()
mp.dps = 70
half, third = mp.mpf(1) / 2, mp.mpf(1) / 3


def value(text, digits=50, assuming=(), **values):
    typed = parse_quantity(text, assuming)
    return reference_value(typed.statement, values, digits, hypotheses=typed.hypotheses)


@pytest.mark.parametrize(
    ("text", "truth"),
    [
        ("Integral(exp(-(x-116)^2/2), (x, 0, oo))", mp.sqrt(2 * mp.pi)),
        ("Integral(exp(-(x-5000)^2) + 1/(1+x^2), (x, 0, oo))", mp.sqrt(mp.pi) + mp.pi / 2),
        ("Integral(x^(-51)*exp(-1000/x - x), (x, 0, oo))", 2 * mp.besselk(50, 2 * mp.sqrt(1000)) / mp.mpf(1000) ** 25),
        (
            "Integral(exp(2*x)*x^(-1/2)*(1-x)^(-1/3), (x, 0, 1))",
            mp.beta(half, 2 * third) * mp.hyp1f1(half, 7 * third / 2, 2),
        ),
        ("Integral(x^(-0.999)*exp(-x), (x, 0, 1))", mp.gammainc("0.001", 0, 1)),
        ("Integral(x^pi/(1+x)^5, (x, 0, oo))", mp.beta(mp.pi + 1, 4 - mp.pi)),
        ("Integral(1/((x-2)*((1-x)*(1+x)^3)^(1/4)), (x, -1, 1))", -mp.pi * mp.sqrt(2) / mp.mpf(3) ** 0.75),
        ("Integral(log(sin(x)), (x, 0, pi))", -mp.pi * mp.log(2)),
        ("Integral(1/(cos(x)+2), (x, 0, 2*pi))", 2 * mp.pi / mp.sqrt(3)),
        ("Integral(x^3/(exp(x)-1), (x, 0, oo))", mp.pi**4 / 15),
        ("Integral(x*exp(-x-exp(-x)), (x, -oo, oo))", mp.euler),
        ("Integral(Phi(x-1)*exp(-x^2/2), (x, -oo, oo))", mp.sqrt(2 * mp.pi) * mp.ncdf(-mp.sqrt(half))),
        ("Integral(Abs(x^2-2), (x, 0, 2))", (8 * mp.sqrt(2) - 4) / 3),
        ("Integral(Max(x-1/3, 0)*exp(-x), (x, 0, oo))", mp.exp(-third)),
        ("Integral(exp(-x^2/2), (x, 40, oo))", mp.sqrt(mp.pi / 2) * mp.erfc(40 / mp.sqrt(2))),
        ("Integral(Gamma(x+2)/Gamma(x+1)*exp(-x), (x, 0, oo))", mp.mpf(2)),
        ("Integral(besselk(1/2, x)*sqrt(x), (x, 1, oo))", mp.sqrt(mp.pi / 2) / mp.e),
        ("Sum(factorial(4*n)/factorial(4*n+4), (n, 1, oo))", mp.log(2) / 4 - mp.pi / 24 - mp.mpf(1) / 24),
        ("Sum(log(k)/k^(3/2), (k, 1, oo))", -mp.zeta(1.5, 1, 1)),
        ("Sum((-1)^k/(2*k+1)^3, (k, 0, oo))", mp.pi**3 / 32),
        ("Sum((-40)^k/factorial(k), (k, 0, oo))", mp.exp(-40)),
        ("Sum(300^k/factorial(k) + 1/2^k/10^200, (k, 0, oo))", mp.exp(300)),
        ("Sum(binomial(k-1/2, k)/3^k, (k, 0, oo))", mp.sqrt(1.5)),
        ("Limit(Gamma(x) - 1/x, x, 0, '+')", -mp.euler),
        ("Limit(binomial(7/2, 2)*Gamma(2*n+1)*sqrt(n)/(4^n*Gamma(n+1)^2), n, oo)", 35 / mp.sqrt(mp.pi) / 8),
        ("Subs(Derivative(log(Gamma(x)), x, 5), x, 1)", -24 * mp.zeta(5)),
        ("erfc(30)", mp.erfc(30)),
        ("1/3", third),
    ],
    ids=lambda x: x if isinstance(x, str) else "",
)
def test_fifty_digits_are_right(text, truth):
    found = value(text)
    assert found.number.certified and not found.reason
    assert mp.mpf(str(found.number)) == mp.mpf(mp.nstr(truth, 50))


@pytest.mark.parametrize("centre", [1000, 10**6, 10**9])
@pytest.mark.parametrize(
    ("bump", "mass"),
    [("1/cosh({})", lambda c: 2 * mp.atan(mp.exp(c))), ("1/(1 + ({})^2)", lambda c: mp.pi / 2 + mp.atan(c))],
    ids=["hyperbolic", "rational"],
)
def test_a_distant_bump_is_not_missed(bump, mass, centre):
    found = value(f"Integral(1/(1 + exp(x)) + {bump.format(f'x - {centre}')}, (x, 0, oo))", 15)
    assert abs(mp.mpf(found.number) - mp.log(2) - mass(centre)) <= found.number.radius < 1e-6


def test_values_of_variables_families_and_matrices():
    given = {"n": 2, "x[1]": Fraction(1, 2), "x[2]": 3}
    assert str(value("Sum(x[j]^2, (j, 1, n))", 3, **given).number) == "9.25"
    assert str(value("det(A)", 2, ["Matrix(A, n, n)"], n=2, A=[[1, 2], [3, 4]]).number) == "-2.0"


@pytest.mark.parametrize(
    ("text", "truth", "words"),
    [
        ("Integral(log(x)/(1+x^2), (x, 0, oo))", 0, "told from 0"),
        ("Integral(Integral(1/(2+x*y), (y, 0, 1)), (x, 0, 1))", -mp.polylog(2, -half), "estimated"),
        ("Integral(cos(x)/(1+x^2), (x, 0, oo))", mp.pi / 2 / mp.e, "not tight enough"),
    ],
    ids=lambda x: x if isinstance(x, str) else "",
)
def test_what_is_not_certified_says_why(text, truth, words):
    found = value(text, 12)
    assert not found.number.certified and words in found.reason
    assert abs(mp.mpf(found.number) - truth) <= found.number.radius < 0.01


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Integral(1/x, (x, 0, 1))", "diverges"),
        ("Integral(sqrt(x-1/2), (x, 0, 1))", "negative"),
        ("Integral(sin(x)/x, (x, 0, oo))", "conditionally"),
        ("Sum((-1)^k/k, (k, 1, oo))", "conditionally"),
        ("Sum(1/(k*log(k)), (k, 2, oo))", "diverges"),
        ("Limit(Abs(x)/x, x, 0)", "does not exist"),
        ("Integral(0*log(x) + 1, (x, -1, 1))", "logarithm"),
        ("Integral(1/(1 + exp(x)) + 1/(1 + (x - 1e50)^2), (x, 0, oo))", "no value was found"),  # and not log 2
        ("Gamma(-1)", "pole"),
        ("a + 1", "no value is given for a"),
        ("exp(10^12)", "logarithm"),
    ],
)
def test_what_has_no_value_is_refused(text, words):
    before = ctx.prec
    with pytest.raises(BadInput, match=words):
        value(text)
    assert ctx.prec == before


def test_assumptions_digits_and_deadlines_are_checked():
    with pytest.raises(BadInput, match="do not meet the assumption"):
        value("a", 5, ["a > 2"], a=1)
    with pytest.raises(BadInput, match="digits"):
        value("1", 0)
    with pytest.raises(BadInput, match="time ran out"):
        reference_value(parse_quantity("Sum(1/k^2, (k, 1, oo))", []).statement, deadline=time.monotonic() - 1)
