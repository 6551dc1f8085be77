"""The tactics that simplify, integrate and sum. Each value is compared with mpmath's, from the integrand alone."""

from fractions import Fraction

import mpmath
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from derive.export import to_sympy
from derive.kernel.notation import Series
from derive.kernel.terms import Refused
from derive.language import Gamma, Range, Sum, substitute, variable
from derive.lemma import Lemma
from derive.library import integrals, series
from derive.parsing import parse_assumptions, parse_expression, parse_identity
from derive.priors.closed_forms import scope_of
from derive.proof.simplify import plain_form
from derive.tactics.integrals import evaluate, gamma_reduce, integrated
from derive.tactics.series import summed

VALUES = {"a": "7/4", "b": "5/2", "c": "-2/3", "m": "1/3", "n": "9/2", "r": "3/2", "v": "4/5", "p": "2/7"}


def read(text, assumptions=""):
    identity = parse_identity(f"{text} = 0", [part for part in assumptions.split(";") if part])
    return scope_of(identity.hypotheses), identity.statement.args[0]


def exported(t, **values):
    known = VALUES | values
    return to_sympy(t, **{v.data.name: sympy.Rational(known[v.data.name]) for v in t.free if v.data.name in known})


def as_function(text, name):
    return sympy.lambdify(sympy.Symbol(name), exported(parse_expression(text)), "mpmath")


def number(text):
    return float(text.replace("oo", "inf")) if "oo" in text else float(exported(parse_expression(text)))


@pytest.mark.parametrize(
    ("integrand", "ends", "assumptions"),
    [
        ("exp(c*(x^2 + 2*x))", "-oo, oo", "c < 0"),
        ("x^4 * exp(-(x-m)^2/(2*v))", "-oo, oo", "v > 0"),
        ("Abs(x-m)^3 * exp(-(x-m)^2/(2*v))", "-oo, oo", "v > 0"),
        ("exp(-(c-x)^2/a) * exp(-(x-m)^2/v)", "-oo, oo", "a > 0;v > 0"),
        ("p*exp(-(x-a)^2) + (1-p)*exp(-(x-b)^2/2)", "-oo, oo", ""),
        ("x * exp(-x^2)", "-oo, 0", ""),
        ("x^2 * exp(-Abs(x-m)/b)", "-oo, oo", "b > 0"),
        ("Abs(x-a) * exp(-Abs(x-m))", "-oo, oo", "a > m"),
        ("b^a/Gamma(a) * x^(a+1) * exp(-b*x)", "0, oo", "a > 0;b > 0"),
        ("x^(-n/2-1) * exp(-b/(2*x))", "0, oo", "n > 0;b > 0"),
        ("x^a * exp(-b*x^r)", "0, oo", "a > -1;b > 0;r > 0"),
        ("exp(-(c-m)^2/(2*x) - 1/(2*x)) / x^2", "0, oo", ""),
        ("x^(a-1) * (1-x)^(b-1) * (x + c)^2", "0, 1", "a > 0;b > 0"),
        ("x^(a-1) / (v+x)^(a+b)", "0, oo", "a > 0;b > 0;v > 0"),
        ("x^2 * (1 + (x-m)^2/n)^(-(n+1)/2)", "-oo, oo", "n > 2"),
        ("1/(x^2 + x + 1)", "-oo, oo", ""),
        ("1/(1+x^3) + 3/(1+x^2)", "0, oo", ""),
        ("sqrt(1 - x^2)", "-1, 1", ""),
        ("x^2 + 3*x", "a, b", "a <= b"),
        ("Abs(x - m)", "-1, 2", "0 < m < 1"),
        ("x * exp(c*x)", "a, b", "a < b;c != 0"),
        ("x * exp(-b*x)", "c, oo", "b > 0"),
        ("x^r + 1/x", "a, b", "0 < a < b;r > 0"),
        ("x^(-a-1) * log(x)", "1, oo", "a > 0"),
        ("log(v + x)/(v + x)^(b+1)", "0, oo", "b > 0;v > 0"),
        ("x^(a-1) * log(x)", "0, 1", "a > 0"),
        ("exp(-(log(x)-m)^2/(2*v))", "0, oo", "v > 0"),
        ("exp(-x)/(1 + exp(-x))^2", "-oo, oo", ""),
    ],
)
def test_integrals_agree_with_quadrature(integrand, ends, assumptions):
    scope, integral = read(f"Integral({integrand}, (x, {ends}))", assumptions)
    theorem = integrated.convert(scope, integral)
    low, high = map(number, ends.split(", "))
    corners = [x for x in (number("m"), number("a")) if low < x < high]
    expected = mpmath.quad(as_function(integrand, "x"), [low, *corners, high])
    assert theorem.sides[0] is integral
    assert theorem.hypotheses <= scope.hypotheses
    assert float(exported(theorem.sides[1])) == pytest.approx(float(expected), rel=1e-9)


@pytest.mark.parametrize(
    ("integrand", "ends", "assumptions"),
    [
        ("exp(-a*x^2)", "-oo, oo", ""),
        ("exp(-a*x^2)", "-oo, oo", "a >= 0"),
        ("x^(a-1) * exp(-x)", "0, oo", "a > -1"),
        ("1/x", "0, oo", ""),
        ("1/x", "0, 1", ""),
        ("1/x^2", "-1, 1", ""),
        ("x/(1 + x^2)", "-oo, oo", ""),
        ("x^2 * (1 + x^2/n)^(-(n+1)/2)", "-oo, oo", "n > 0"),
        ("exp(c*x)", "0, 1", ""),
        ("Abs(x - m) * exp(-x)", "0, oo", ""),
    ],
)
def test_no_value_where_an_integral_may_diverge_or_change_its_form(integrand, ends, assumptions):
    scope, integral = read(f"Integral({integrand}, (x, {ends}))", assumptions)
    assert integrated.convert(scope, integral) is None
    with pytest.raises(Refused):
        evaluate(scope, integral)


def test_a_normal_sample_of_symbolic_size_integrates_twice():
    likelihood = "Product(exp(-(y[j]-m)^2/(2*v))/sqrt(2*pi*v), (j, 1, k))"
    spread = "Sum((y[j] - Sum(y[i], (i, 1, k))/k)^2, (j, 1, k))"
    scope, integral = read(f"Integral({likelihood}/v, (m, -oo, oo), (v, 0, oo))", f"k >= 2;{spread} > 0")
    value = integrated.convert(scope, integral).sides[1]
    assert to_sympy(value, k=2, y=[1, 4]) == sympy.Rational(1, 3)  # for a pair it is 1/|y₁ − y₂|


def test_a_mixture_integrates_term_by_term():
    scope, integral = read("Integral(Sum(w[j] * exp(-b[j]*x), (j, 1, k)), (x, 0, oo))", "b[j] > 0")
    assert to_sympy(integrated.convert(scope, integral).sides[1], k=2, w=[1, 3], b=[2, 6]) == 1


def test_a_double_integral_is_turned():
    scope, integral = read("Integral(Abs(x - y) * exp(-(x^2 + y^2)/2)/(2*pi), (x, -oo, oo), (y, -oo, oo))")
    assert to_sympy(integrated.convert(scope, integral).sides[1]) == 2 / sympy.sqrt(sympy.pi)  # Gini's mean difference


@pytest.mark.parametrize(
    "summand",
    ["(c + k) * a^k/factorial(k)", "k * p * (1-p)^k", "(2*k - m) * binomial(k + b - 1, k) * p^k"],
)
def test_series_agree_with_partial_sums(summand):
    body, scope = parse_expression(summand), scope_of(parse_assumptions(["a > 0", "b > 0", "0 < p < 1"]))
    value = summed.convert(scope, Series(lambda k: substitute(body, {variable("k"): k}))).sides[1]
    expected = sum(float(exported(body, k=k)) for k in range(90 if "(1-p)" in summand else 25))
    assert float(exported(value)) == pytest.approx(expected, rel=1e-9)


def test_a_binomial_mean():
    scope, total = read("Sum(j * binomial(k, j) * p^j * (1-p)^(k-j), (j, 0, k))", "k >= 1;0 < p < 1")
    assert str(summed.convert(scope, total).sides[1]) == "k p"


def test_a_series_that_may_diverge_has_no_sum():
    z = variable("z")
    assert summed.convert(scope_of([z > 0]), Series(lambda k: z**k)) is None
    assert summed.convert(scope_of([z > 0]), Sum(Range(0, variable("k")), lambda k: z**k)) is None


@pytest.mark.parametrize(
    ("typed", "assumptions", "written"),
    [
        ("exp(a*log(x)) * x", "x > 0", "x^(a+1)"),
        ("sqrt(2)/(2*sqrt(pi)*sqrt(v))", "v > 0", "1/√(2 π v)"),
        ("(x^2 - m^2)/(x + m)", "x > 0;m > 0", "x − m"),
        ("log(a) - log(b)", "a > 0;b > 0", "log(a/b)"),
        ("x^2 - 2*x*m + m^2 + 1", "", "(m − x)² + 1"),
        ("sqrt(x^2)", "x != 0", "|x|"),
        ("x^3/x", "x < 0", "x²"),
        ("x/x", "", "x/x"),
    ],
)
def test_plain_forms(typed, assumptions, written):
    assert str(plain_form(*read(typed, assumptions))) == written


expressions = st.recursive(
    st.sampled_from(["a", "b", "v", "2", "(1/3)", "pi"]),
    lambda parts: st.builds(
        str.format,
        st.sampled_from(["({} + {})", "({} * {})", "({}/{})", "({}^{})", "(sqrt({}) + exp(-{}))"]),
        parts,
        parts,
    ),
    max_leaves=6,
)


@given(expressions)
def test_simplifying_keeps_the_value(text):
    scope, t = scope_of(parse_assumptions(["a > 0", "b > 0", "v > 0"])), parse_expression(text)
    assert float(exported(plain_form(scope, t))) == pytest.approx(float(exported(t)))


@pytest.mark.parametrize(
    ("typed", "assumptions", "written"),
    [
        ("Gamma(a + 2)/Gamma(a)", "a > 0", "a (a + 1)"),
        ("Gamma(a)/Gamma(a - 1)", "a > 1", "a − 1"),
        ("Gamma(7/2) * Gamma(5)", "", "45 √π"),
        ("Gamma(a + 1)", "a > -1", "Γ(a + 1)"),
    ],
)
def test_gamma_reduces_only_where_it_is_positive(typed, assumptions, written):
    scope, t = read(typed, assumptions)
    assert str(plain_form(scope, gamma_reduce.convert(scope, t).sides[1])) == written


def test_a_long_recurrence_is_left_alone():
    t = Gamma(Fraction(10**6))
    assert gamma_reduce.convert(scope_of([]), t).sides[1] is t


@pytest.mark.parametrize("module", [integrals, series])
def test_the_lemmas_are_proved(module):
    lemmas = [item for item in vars(module).values() if isinstance(item, Lemma)]
    assert lemmas
    assert all(lemma.prove().rules for lemma in lemmas)
