"""Expectations and multiple integrals: joint convergence, supports and the constraints of distributions."""

import pytest

import bayesproof
from bayesproof.errors import BadInput
from derive import functions
from derive.claims_text import parse_claims
from derive.kernel.terms import subterms
from derive.language import Range, variables
from derive.parsing import parse_identity, parse_quantity
from proofs_check.typed import reports

n, x = variables("n x")
NORMAL_AND_CAUCHY = ["X ~ Normal(0, 1)", "Y ~ Cauchy(0, 1)"]


def _calls(text, assumptions, definition):
    statement = parse_quantity(text, assumptions).statement
    return [part for part in subterms(statement) if part.op == "call" and part.data is definition]


def _is_joint(text, assumptions):
    return any(map(functions.is_joint_integral, subterms(parse_quantity(text, assumptions).statement)))


@pytest.mark.parametrize(
    ("text", "assumptions"),
    [
        ("E(X*Y)", NORMAL_AND_CAUCHY),
        ("Cov(X, Y)", NORMAL_AND_CAUCHY),
        ("E(X*Y^2)", NORMAL_AND_CAUCHY),
        ("E((2*B - 1)*Y)", ["B ~ Bernoulli(1/2)", "Y ~ Cauchy(0, 1)"]),
        ("E(X)", ["V ~ InverseGamma(a, b)", "X ~ Normal(m, V)"]),
        ("E(X)", ["T ~ Gamma(a, b)", "X ~ Normal(m, 1/T)"]),
        ("E(X*G)", ["X ~ Normal(0, 1)", "G ~ Gamma(1, T)", "T ~ Exponential(1)"]),
        ("E(X/Y)", ["X ~ Normal(0, 1)", "Y ~ Exponential(1)"]),
        ("E(X*exp(Y))", ["X ~ Normal(0, 1)", "Y ~ Exponential(1)"]),
        ("a.T*E(Y*z)", ["Vector(a, n)", "z ~ Normal(0, Identity(n))", "Y ~ Cauchy(0, 1)"]),
        ("Integral(x*exp(-x^2), (x, -oo, oo), (y, -oo, oo))", []),
        ("Integral(x/y, (x, -1, 1), (y, 0, 1))", []),
        ("Integral(x, (x, -1/y, 1/y), (y, 0, 1))", []),
        ("Sum(j, (j, -1, 1), (k, 1, oo))", []),
        ("Integral(1, (x, 0, y), (y, -1, 1), (z, 0, oo))", []),  # the limits of x are reversed where y < 0
    ],
)
def test_an_inner_integral_that_may_cancel_needs_joint_convergence(text, assumptions):
    assert _is_joint(text, assumptions)
    assert any("converge absolutely" in note for note in parse_quantity(text, assumptions).notes)


@pytest.mark.parametrize(
    ("text", "assumptions"),
    [
        ("Cov(X - G, X*N)", ["X ~ Normal(M, G)", "M ~ Normal(m, v)", "G ~ Gamma(a, b)", "N ~ Poisson(G)"]),
        ("Var(X)", ["V ~ InverseGamma(a, b)", "X ~ Normal(m, V)"]),
        ("E(X/Y)", ["X ~ Gamma(a, b)", "Y ~ Gamma(c, d)"]),
        ("P(X < Y)", NORMAL_AND_CAUCHY),
        ("Integral(y*exp(-x^2 - y^2), (x, -oo, oo), (y, -oo, oo))", []),
        ("Integral(x - y, (x, 0, y), (y, 0, 1))", []),
        ("Integral(exp(-z), (x, a, z), (y, 0, 1), (z, 0, oo))", []),
        ("Integral(Integral(x*exp(-x^2), (x, -oo, oo)), (y, -oo, oo))", []),
    ],
)
def test_otherwise_the_iterated_integral_stands_alone(text, assumptions):
    assert not _is_joint(text, assumptions)


def test_a_random_parameter_must_meet_the_constraints():
    assert _calls("E(X)", ["X ~ Poisson(M)", "M ~ Normal(0, 1)"], functions.undefined.data)
    for parent in ("X ~ Binomial(N, Q)", "X ~ Normal(N, Q)", "X ~ Uniform(0, Q)"):
        assert not _calls("E(X)", [parent, "N ~ Poisson(m)", "Q ~ Beta(a, b)"], functions.undefined.data)


def test_so_must_a_variable_of_integration():
    assert _calls("Integral(E(Poisson(m)), (m, -1, 1))", [], functions.undefined.data)
    assert not _calls("Integral(pdf(Binomial(n, p), k), (p, 0, 1))", [], functions.undefined.data)


@pytest.mark.parametrize(
    ("use", "stays_in_range"),
    [
        ("Integral(M(q), (q, 0, 2))", False),
        ("Integral(N, (r, 0, 2))", False),
        ("E(M(Q), Q ~ Normal(0, 1))", False),
        ("Integral(M(q), (q, 0, 1))", True),
    ],
)
def test_a_definition_does_not_hide_the_constraints(use, stays_in_range):
    text = f"let M(p) = pdf(Bernoulli(p), 1)\nlet N = M(r)\nclaim c: {use} = 2"
    assert (functions.undefined not in subterms(parse_claims(text).claims[0].identity.statement)) == stays_in_range


def test_the_constraints_of_an_assumed_distribution_hold_even_if_it_is_not_used():
    assert parse_identity("Abs(x) = x", "X ~ Normal(0, x)").hypotheses == (x > 0,)


def test_a_double_integral_cannot_equal_infinity():
    with pytest.raises(BadInput, match="not Converges"):
        parse_identity("Integral(1, (x, 0, oo), (y, 0, 1)) = oo")


def test_a_support_has_no_gaps():
    text = "density f(k | n) = 1 on {%s}\nclaim c: E(k, k ~ f(n)) = 0"
    assert Range(0, n) in subterms(parse_claims(text % "0, 1, 2, ..., n").claims[0].identity.statement)
    with pytest.raises(BadInput, match="steps of 1"):
        parse_claims(text % "0, 2, ..., n")


def test_the_demand_for_joint_convergence_is_not_printed_as_a_term():
    identity = parse_identity("1 - 2*E(X*Y)^2 + E(X*Y) = -E(X*Y)", NORMAL_AND_CAUCHY)
    assert identity.page().write(identity.statement).count("∫") == 6


@pytest.mark.parametrize(
    ("text", "assumptions", "verdict"),
    [
        ("E(X*Y) = 0", NORMAL_AND_CAUCHY, "refuted"),
        ("E(X/Y) = 0", ["X ~ Normal(0, 1)", "Y ~ Exponential(1)"], "refuted"),
        ("E(X*Y) = m/2", ["X ~ Normal(m, 1)", "Y ~ InverseGamma(3, 1)"], "proved"),
    ],
)
def test_verdicts_on_joint_expectations(text, assumptions, verdict):
    *_, outcome = reports(text, assumptions, 60)
    assert outcome["verdict"] == verdict


def test_a_limit_in_a_constrained_parameter_is_pointed_out():
    assert "as a formula" in parse_identity("Limit(E(X), p, 2) = 2", ["X ~ Bernoulli(p)"]).notes[0]
    assert not parse_identity("Limit(E(X), m, 2) = 2", ["X ~ Normal(m, 1)"]).notes


@pytest.mark.parametrize(
    "body",
    [
        "pdf(DiscreteUniform(1, 2), k)",  # 1/2 at k and 0 around it, so it has no derivative
        "besseli(-k, 2) - besseli(k, 2)",  # 0 at k alone; the mean slope is 0.114
    ],
)
def test_an_inner_expectation_does_not_keep_the_variable_of_a_derivative_in_its_support(body):
    text = f"E(Derivative(E({body}, x ~ Bernoulli(1/2)), k)) = 0"
    assert bayesproof.check(text, "k ~ DiscreteUniform(1, 2)").verdict in ("refuted", "undecided")


def test_the_limit_of_an_integral_may_leave_its_support_under_a_derivative():
    text = "E(Derivative(E(Integral(1, (t, 0, k)), x ~ Normal(0, 1)), k)) = 1"
    assert bayesproof.check(text, "k ~ Bernoulli(1/2)").verdict in ("proved", "numeric")


TWO_SIDED_DIE = "k ~ DiscreteUniform(1, 2)"
WITH_AN_UNUSED_VARIABLE = ["X ~ Normal(0, 1)", "Y ~ Uniform(0, a)"]


@pytest.mark.parametrize(
    ("text", "assumptions", "right", "wrong"),
    [
        ("E(Sum(E(pdf(DiscreteUniform(1, k), j)), (j, 1, k)))", [TWO_SIDED_DIE], "7/8", "9/8"),  # (3/4 + 1)/2
        ("E(Sum(P(Y <= j), (j, 1, k)))", [TWO_SIDED_DIE, "Y ~ DiscreteUniform(1, k)"], "5/4", "3/2"),  # (3/4 + 7/4)/2
        ("E(Sum(E(cdf(DiscreteUniform(1, k), j)), (j, 1, k)))", [TWO_SIDED_DIE], "5/4", "3/2"),
        ("E(Sum(E(Integral(1, (t, j, k))), (j, 1, k)))", [TWO_SIDED_DIE], "1/4", "1/2"),  # (1/2 + 0)/2
        ("E(Integral(E(pdf(Uniform(0, X), t)*X), (t, 0, X)))", ["X ~ Uniform(0, 1)"], "1/3", "1/2"),  # E(X − X²/2)
        ("E(Subs(E(pdf(Uniform(0, 1), X)), a, 2))", ["X ~ Uniform(0, a)", "0 < a < 1"], "1/2", "1"),
        ("Subs(E(X^2*pdf(Exponential(1), a)), a, -1)", WITH_AN_UNUSED_VARIABLE, "0", "exp(1)"),
        ("Integral(E(X^2*pdf(Uniform(0, 2), a)), (a, -1, 1))", WITH_AN_UNUSED_VARIABLE, "1/2", "1"),
        ("E(pdf(Uniform(0, 2), X))", ["X ~ Uniform(-1, 1)", "Y ~ Uniform(0, X)"], "1/4", "1/2"),
    ],
)
def test_a_support_says_nothing_of_another_draw_or_of_its_parameters(text, assumptions, right, wrong):
    assert bayesproof.check(f"{text} = {right}", assumptions).verdict in ("proved", "numeric")
    assert bayesproof.check(f"{text} = {wrong}", assumptions).verdict == "refuted"


@pytest.mark.parametrize(
    ("text", "assumptions"),
    [
        ("E(pdf(Exponential(1), a), y ~ Uniform(0, a)) = exp(1)", ["a = -1"]),
        ("Integral(E(1, y ~ Uniform(0, a)), (a, -1, 1)) = 2", []),
        ("Integral(E(y, y ~ Uniform(0, a)), (a, -1, 1)) = 1/4", []),
    ],
)
def test_an_empty_support_does_not_meet_its_own_constraint(text, assumptions):
    assert bayesproof.check(text, assumptions).verdict in ("refuted", "undecided")


@pytest.mark.parametrize(
    ("text", "assumptions"),
    [
        ("E(pdf(Exponential(1), a), x ~ Uniform(0, a), y ~ Uniform(0, x)) = exp(1)", ["a = -1"]),
        ("E(x*pdf(Exponential(1), b), x ~ Uniform(0, a), y ~ Gamma(x, b)) = a*exp(1)/2", ["b = -1"]),
        ("E(pdf(Uniform(0, 1), 5), x ~ Uniform(0, a), y ~ Uniform(0, x)) = 1", ["not (a > 0)"]),
        ("Integral(E(pdf(Exponential(1), b), y ~ Gamma(t + a, b)), (t, 0, 1)) = exp(1)", ["a > 0", "b = -1"]),
    ],
)
def test_a_constraint_that_the_reading_relied_on_stays_a_hypothesis(text, assumptions):
    assert "undecided: The assumptions contradict each other" in str(bayesproof.check(text, assumptions))
