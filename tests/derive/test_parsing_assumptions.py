"""Assumptions that name a quantity, run over an index, or tie one variable to another."""

import pytest

import bayesproof
from bayesproof.errors import BadInput
from derive.claims_text import parse_claims
from derive.kernel.terms import subterms
from derive.parsing import parse_identity, parse_quantity

POISSON_RATIO = ["B = pdf(Poisson(a), k)/pdf(Poisson(b), k)", "Natural(k)"]


@pytest.mark.parametrize(
    ("text", "assumptions", "verdict"),
    [
        ("B > 0", ["B = 1/pdf(Exponential(1), x)", "x > 0"], "proved"),
        ("B = exp(b - a)*(a/b)^k", POISSON_RATIO, "proved"),
        ("log(B) = b - a + k*log(a/b)", POISSON_RATIO, "proved"),
        ("B = exp(a - b)*(a/b)^k", POISSON_RATIO, "refuted"),
        (
            "l = Sum(log(pdf(Poisson(m), y[i])), (i, 1, n))",
            ["l = log(Product(pdf(Poisson(m), y[i]), (i, 1, n)))", "Natural(y[i])", "n >= 1"],
            "proved",
        ),
    ],
)
def test_an_assumption_may_name_a_likelihood(text, assumptions, verdict):
    assert bayesproof.check(text, assumptions).verdict == verdict


def test_an_assumption_that_is_read_twice_is_stated_once():
    checked = bayesproof.check("H + 1/(n + 1)^2 = harmonic(n + 1, 2)", ["H = harmonic(n, 2)", "Natural(n)"])
    assert (checked.verdict, list(checked.constraints)) == ("proved", [])


def test_a_subscript_does_not_bring_in_an_unrelated_shared_assumption():
    text = "assume 0 < w[j] < W\nassume n[j] >= 1\nclaim one: Integral(n*x, (x, 0, W)) = n*W^2/2"
    (claim,) = parse_claims(text).claims
    assert {v.data.name for h in claim.identity.hypotheses for v in h.free}.isdisjoint({"n"})


@pytest.mark.parametrize(
    ("text", "assumptions"),
    [
        ("Limit(y*x, x, 0) = 0", ["y = 1/x"]),
        ("Limit(y*x, x, 0) = 0", ["1/x = y"]),
        ("Integral(z, (x, 0, 1)) = z", ["z = 2*y", "y = x"]),
        ("Sum(y, (j, 1, n)) = n*y", ["y = j^2", "n >= 1"]),
        ("Limit(Sum(w[j], (j, 1, 3)), g, oo) = Sum(w[j], (j, 1, 3))", ["w[j] = 1/(1 + g*d[j])", "g > 0", "d[j] > 0"]),
        ("Limit(y, n, oo) = 1/n", ["y = w[n]", "w[n] = 1/n", "n >= 1"]),
        ("Limit(w[1], g, oo) = w[1]", ["ForAll(w[j] = 1/(1 + g), (j, 1, 3))", "g > 0"]),
        ("E(y, x ~ Normal(0, 1)) = y", ["y = x^2"]),
        ("Subs(y, x, 0) = y", ["y = x^2"]),
        ("Integral(trace(M), (x, 0, 1)) = trace(M)", ["Matrix(M, n, n)", "Matrix(A, n, n)", "M = x*A"]),
        ("Limit(y*x, x, 0) = 0", ["x*y = 1"]),
        ("Limit(y*x, x, 0) = 0", ["x = 1/y"]),
        ("Limit(y*x, x, 0) = 0", ["1/x = z = y"]),
        ("Limit(y*x, x, 0) = 0", ["x*y = c", "c = 1"]),
        ("Limit(y/x, x, oo) = 0", ["y = x or y = -x"]),
        ("Limit(y*x, x, 0) = 0", ["Implies(x != 0, y = 1/x)"]),
        ("Limit(s, n, oo) > 0", ["s^2 = v/n", "v > 0", "s > 0"]),
        ("Limit(p, x, oo) < 1", ["logit(p) = a + b*x", "b > 0", "0 < p < 1"]),
        ("Limit(y[1], g, oo) = 0", ["Vector(y, 2)", "y[1] = a/g"]),
        ("Integral(q, (p, 0, 1)) = 1/2", ["p = 1/4", "p + q = 1"]),
        ("Subs(p*q, p, 1/2) = 1/4", ["p + q = 1"]),
        ("Limit(h, n, oo) > 0", ["Matrix(H, n, n)", "n*h = trace(H)", "trace(H) = 2"]),
        ("Limit(n/g, g, oo) = 0", ["g = n"]),
        ("Integral(p*q, (p, 0, 1)) = q/2", ["p + q = 1"]),
        ("Integral(g*r, (r, 0, 1)) = g/2", ["r = g/(1 + g)"]),
        ("Limit((1 - p)^n, n, oo) = exp(-m)", ["m = n*p", "0 < p < 1"]),
    ],
)
def test_a_variable_that_depends_on_a_bound_name_is_no_constant(text, assumptions):
    with pytest.raises(BadInput, match=r"an assumption ties . to"):
        parse_identity(text, assumptions)


@pytest.mark.parametrize(
    ("text", "assumptions"),
    [
        ("S = n*(n + 1)/2", ["S = Sum(j, (j, 1, n))", "Natural(n)"]),
        ("Sum(n[j]/N, (j, 1, k)) = 1", ["n[j] = r", "N = k*r", "k >= 1", "r > 0"]),
        ("Sum(n[j]/r, (j, 1, k)) = k", ["r = n[j]", "k >= 1", "r > 0"]),
        ("Sum(y[j], (j, 1, 3)) = 14", ["y[j] = j^2"]),
        ("Integral(h*exp(-n*h), (h, 0, oo)) = 1/g^2", ["g = n", "n > 0"]),
        ("Integral((m + s*z)*pdf(Normal(0, 1), z), (z, -oo, oo)) = m", ["z = (x - m)/s", "s > 0"]),
        ("Subs(Derivative(k*log(p) + (n - k)*log(1 - p), p), p, k/n) = 0", ["p = k/n", "0 < k < n"]),
        ("E(theta, theta ~ Gamma(a, b)) = theta", ["theta = a/b"]),
        ("Integral(p^k*(1 - p)^(n - k), (p, 0, 1)) = Beta(k + 1, n - k + 1)", ["p = k/n", "0 < k < n"]),
        ("Limit(a/n, n, oo) = 0", ["T = a + n"]),
        ("Integral(a*m, (m, 0, 1)) = a/2", ["m = 0", "a = 2"]),
        ("Integral(x*y, (x, 0, 1)) = y/2", ["x != y"]),
        ("Sum(2*y[j], (j, 1, n)) = 2*Sum(y[j], (j, 1, n))", ["j*y[j] = 1"]),
        ("1 - cdf(Gamma(a, b), q[n]) = alpha", ["cdf(Gamma(a, b), q[n]) = 1 - alpha", "q[n] > 0"]),
        ("1 - F[j] = 1 - cdf(Exponential(b), t[j])", ["F[j] = cdf(Exponential(b), t[j])", "t[j] > 0"]),
        ("1 - F[1] = 1 - cdf(Exponential(b[1]), t)", ["F[j] = cdf(Exponential(b[j]), t)", "t > 0"]),
        ("T = n*(n + 1)*(2*n + 1)/6", ["Sum(j^2, (j, 1, n)) = T", "Natural(n)"]),
        ("V = a/b^2", ["V = M2 - M1^2", "M1 = E(x, x ~ Gamma(a, b))", "M2 = E(x^2, x ~ Gamma(a, b))"]),
        ("m = a/b", ["m = E(x, x ~ Gamma(a, b))"]),
        ("Integral(x, (x, 0, y)) = x^4/2", ["y = x^2"]),
        ("Integral(m*x, (x, 0, z)) = m*z^2/2", ["z = x - m"]),
        ("Sum(m, (j, 1, n)) = Sum(y[j], (j, 1, n))", ["m = Sum(y[j], (j, 1, n))/n", "n >= 1"]),
    ],
)
def test_an_assumption_may_name_a_quantity(text, assumptions):
    assert bayesproof.check(text, assumptions).verdict == "proved"


def test_a_definition_does_not_hide_a_bound_name():
    with pytest.raises(BadInput, match="ties y to x"):
        parse_claims("assume y = 1/x\nlet L = Limit(y*x, x, 0)\nclaim a: L = 0")
    with pytest.raises(BadInput, match="ties f to x"):
        parse_claims("assume f = 2*x\nlet F(x) = Integral(f, (x, 0, x))\nclaim a: F(1) = f")
    series = "assume g = n\nlet S = Sum(g^n/factorial(n), (n, 0, oo))\n"
    assert parse_claims(series + "claim a: Integral(S*exp(-2*g), (g, 0, oo))*g = n").claims
    unit_information = "let B(n) = (1 + g)^(-n)\nassume g = n\nclaim a: "
    assert parse_claims(unit_information + "B(n) = (1 + n)^(-n)").claims
    with pytest.raises(BadInput, match="ties g to n"):
        parse_claims(unit_information + "Limit(B(n), n, oo) = 0")


ODDS = "assume r = g/(1 + g)\nassume g > 0\nlet M(g) = r*b\n"
BETA = "assume q = 1 - p\ndensity prior(p) = 6*p*q on (0, 1)\n"


@pytest.mark.parametrize(
    ("text", "tie"),
    [
        (ODDS + "claim a: Limit(M(t), t, oo) = b", "r to g"),
        (ODDS + "claim a: M(0) = 0", "r to g"),
        (ODDS + "let N(g) = M(0)\nclaim a: N(g) = 0", "r to g"),
        (BETA + "claim a: E(p, p ~ prior) = 2*q", "q to p"),
        ("assume q = 1 - p\ndensity f(p | q) = 6*p*q on (0, 1)\nclaim a: E(t, t ~ f(q)) = 2*q", "q to p"),
        ("assume y = x^2\nlet A = Integral(y, (x, 0, 1))\nlet C(y) = A\nclaim a: C(y) = y", "y to x"),
        (ODDS + "let N(r) = M(0)\nclaim a: N(r) = 0", "r to g"),
        (BETA + "claim a: pdf(prior, 1/2) = 3/2", "q to p"),
        (BETA + "claim a: Integral(pdf(prior, p), (p, 0, 1)) = 1", "q to p"),
        (BETA + "claim a: cdf(prior, 1/2) = 1/2", "q to p"),
        ("assume y = x^2\nlet A(h) = Integral(h, (x, 0, 1))\nlet C(u) = A(2*u)\nclaim a: C(y) = 2*y", "y to x"),
    ],
)
def test_an_argument_does_not_hide_a_bound_name(text, tie):
    with pytest.raises(BadInput, match=f"ties {tie}"):
        parse_claims(text)


@pytest.mark.parametrize(
    "text",
    [
        "assume Vector(b, p)\nassume q = b.T*b\nlet f(b) = exp(-q/2)\nclaim a: f(b) = exp(-b.T*b/2)",
        "let L(p) = k*log(p) + (n - k)*log(1 - p)\nassume Derivative(L(p), p) = 0\nclaim a: L(p) >= L(1/2)",
        BETA + "claim a: pdf(prior, p) = 6*p*(1 - p)",
        "assume b = 1/x\ndensity f(x | b) = b*exp(-b*x) on (0, oo)\nclaim a: pdf(f(b), x) = 1/(x*exp(1))",
        ODDS + "claim a: M(g) = b*g/(1 + g)",
        "assume g = n\nlet B(g) = (1 + g)^n\nclaim a: B(1) = 2^n",
        "assume F = 1 - exp(-b*x)\nlet Z = Limit(1/x, x, oo)\nclaim a: Integral(b*exp(-b*x), (x, 0, x)) = F",
    ],
)
def test_a_definition_is_read_where_nothing_moves_with_its_arguments(text):
    assert [claim.name for claim in parse_claims(text).claims] == ["a"]


@pytest.mark.parametrize(
    ("assumption", "is_noted"),
    [("w = 1/v[i]", True), ("w*x[i] = 1", True), ("logit(w) = a + b*x[i]", True), ("x[i] = w", False)],
)
def test_the_echo_says_that_a_variable_is_the_same_at_every_subscript(assumption, is_noted):
    notes = parse_identity("Sum(w*x[i], (i, 1, n)) = w*Sum(x[i], (i, 1, n))", [assumption]).notes
    assert list(notes) == ["Where i is bound, w is held fixed, though an assumption ties it to i."] * is_noted


def test_a_derivative_in_a_definition_is_said_to_be_partial():
    (claim,) = parse_claims("assume y = x^2\nlet D = Derivative(y, x)\nclaim d: D = 0").claims
    assert any("y is held fixed" in note for note in claim.identity.notes)


def test_a_density_does_not_hide_a_bound_name():
    density = "density f(t) = exp(-t)*Limit(1 + y*x, x, 0) on (0, oo)\nclaim a: pdf(f, 1) = exp(-1)"
    assert parse_claims(density).claims
    with pytest.raises(BadInput, match="ties y to x"):
        parse_claims("assume y = 1/x\n" + density)


@pytest.mark.parametrize(("assumption", "is_noted"), [("x*y = c", True), ("x*z = c", False), ("x != y", False)])
def test_the_echo_names_a_tied_variable_that_can_stay_fixed(assumption, is_noted):
    notes = parse_identity("Integral(x*y, (x, 0, 1)) = y/2", [assumption]).notes
    assert ("Where x is bound, y is held fixed, though an assumption ties it to x." in notes) == is_noted


def test_a_fact_at_one_index_does_not_simplify_an_assumption_at_every_index():
    assumptions = ["z[j] = pdf(Exponential(1), m[j])", "m[1] = -1"]  # so z[1] = 0
    assert bayesproof.check("z[1]*pdf(Poisson(m[j]), 0) > 0", assumptions).verdict == "refuted"
    assert bayesproof.check("z[1]*pdf(Poisson(m[j]), 0) = 0", assumptions).verdict in ("proved", "numeric")


@pytest.mark.parametrize(
    ("assumptions", "is_noted"), [(["y = x"], True), (["y = z", "z = 2*x"], True), (["y = 1", "x = 0", "y > x"], False)]
)
def test_the_echo_says_that_a_derivative_is_partial(assumptions, is_noted):
    assert (
        any("y is held fixed" in note for note in parse_identity("Derivative(y, x) = 0", assumptions).notes) == is_noted
    )


def test_a_fact_about_a_range_that_moves_does_not_hold_under_a_derivative():
    inside = [f"ForAll({bound}, (j, 1, ceiling(x)))" for bound in ("y[j] > 0", "y[j] < 1")]
    text = "Derivative(Sum(pdf(Uniform(0, 1), y[j]), (j, 1, ceiling(x))), x)"
    assert any(part.op == "cases" for part in subterms(parse_quantity(text, inside).statement))
