"""Statements whose meaning is easily lost in translation."""

import pytest
import sympy

import bayesproof
from bayesproof.errors import BadInput
from derive import functions
from derive.claims_text import parse_claims
from derive.export import as_typed, to_sympy
from derive.kernel.defined import conditions, within_domain
from derive.kernel.terms import subterms
from derive.language import Integer, Matrix, Ne, Range, det, variables
from derive.parsing import parse_identity, parse_quantity
from proofs_check.typed import reports

n, p, x = variables("n p x")
NORMAL_AND_CAUCHY = ["X ~ Normal(0, 1)", "Y ~ Cauchy(0, 1)"]


def _calls(text, assumptions, definition):
    statement = parse_quantity(text, assumptions).statement
    return [part for part in subterms(statement) if part.op == "call" and part.data is definition]


def _is_joint(text, assumptions):
    return any(map(functions.is_joint_integral, subterms(parse_quantity(text, assumptions).statement)))


def _value(text, assumptions=()):
    return to_sympy(parse_quantity(text, assumptions).statement).doit()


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


@pytest.mark.parametrize(
    ("text", "demand"), [("inv(A)^0 = Identity(n)", Ne(det(Matrix("A", n, n)), 0)), ("Subs(1, y, 1/x) = 1", Ne(x, 0))]
)
def test_an_operand_that_is_not_used_must_still_be_defined(text, demand):
    statement = parse_identity(text, "Matrix(A, n, n)").statement
    assert demand in [condition.formula for condition in conditions(statement, within_domain)]


@pytest.mark.parametrize(
    ("text", "assumptions", "value"),
    [
        ("trace(Matrix([[x, 0], [0, 1]])*Derivative(Matrix([[x, 0], [0, 1]]), x)) - x", [], 0),
        ("E(Matrix([X, X]).T*E(Matrix([X, X])))", ["X ~ Bernoulli(1/2)"], sympy.Rational(1, 2)),
        ("Var(E(y, y ~ Uniform(0, 2*m)), m ~ DiscreteUniform(1, 2))", [], sympy.Rational(1, 4)),
        ("E(Beta(1, 2))", ["X ~ Normal(0, 1)"], sympy.Rational(1, 3)),
        ("P(X <= y, y ~ DiscreteUniform(2, 3))", ["X ~ Bernoulli(1/2)", "y = 1"], 1),
    ],
)
def test_an_operator_binds_only_its_own_variables(text, assumptions, value):
    assert sympy.simplify(_value(text, assumptions)) == value


def test_a_rounded_variable_of_a_limit_stays_real():
    assert len(_calls("Limit(x - Sum(1, (j, 1, floor(x))) + (-1)^floor(x), x, oo)", [], functions.floor)) == 1


def test_the_dimension_of_multigamma_is_whole():
    assert Integer(p) in parse_quantity("multigamma(x, p)").hypotheses


@pytest.mark.parametrize(
    ("assumptions", "is_noted"), [(["y = x"], True), (["y = z", "z = 2*x"], True), (["y = 1", "x = 0", "y > x"], False)]
)
def test_the_echo_says_that_a_derivative_is_partial(assumptions, is_noted):
    assert (
        any("y is held fixed" in note for note in parse_identity("Derivative(y, x) = 0", assumptions).notes) == is_noted
    )


def test_a_support_has_no_gaps():
    text = "density f(k | n) = 1 on {%s}\nclaim c: E(k, k ~ f(n)) = 0"
    assert Range(0, n) in subterms(parse_claims(text % "0, 1, 2, ..., n").claims[0].identity.statement)
    with pytest.raises(BadInput, match="steps of 1"):
        parse_claims(text % "0, 2, ..., n")


@pytest.mark.parametrize("operator", [sympy.Sum, sympy.Product])
@pytest.mark.parametrize("last", [1, 2, 4, 6])
def test_reversed_sums_of_sympy_keep_their_value(operator, last):
    j = sympy.Symbol("j")
    total = operator(j, (j, 5, last))
    assert _value(as_typed(total)[0]) == total.doit()


@pytest.mark.parametrize("assumption", [{"commutative": False}, {"real": False}])
def test_a_symbol_of_sympy_that_is_no_real_number_is_refused(assumption):
    with pytest.raises(BadInput, match="every variable is real"):
        as_typed(sympy.Eq(sympy.Symbol("A", **assumption), sympy.Symbol("B"), evaluate=False))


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
    "text",
    [
        "Limit(y.T*y/n, n, oo) = 0",  # it is 1 for a column of ones
        "Limit(Integral(exp(-y.T*y/2), (y, -oo, oo))/n, n, oo) = 0",
        "Subs(trace(A), n, 3) = trace(A)",
        "Sum(rank(A), (n, 1, 2)) = 2*rank(A)",
        "E(trace(A), n ~ Poisson(1)) = trace(A)",
    ],
)
def test_a_declared_size_cannot_be_bound(text):
    with pytest.raises(BadInput, match="are fixed, so n cannot be bound"):
        parse_identity(text, ["Vector(y, n)", "Matrix(A, n, n)"])


@pytest.mark.parametrize(
    "text",
    [
        "let m(y) = Limit(y.T*y/n, n, oo)\nclaim a: m(y) = 0",
        "let T = trace(A)\nclaim a: Subs(T, n, 3) = T",
        "claim a: Integral(Subs(y.T*y, n, 3)*exp(-y.T*y/2), (y, -oo, oo)) = n*(2*pi)^(n/2)",
    ],
)
def test_a_declared_size_cannot_be_bound_behind_a_let_or_an_integral(text):
    with pytest.raises(BadInput, match="are fixed, so n cannot be bound"):
        parse_claims(f"assume Vector(y, n)\nassume Matrix(A, n, n)\n{text}")


def test_the_sizes_of_a_family_follow_its_subscript():
    assert parse_identity("Sum(trace(X[n]), (n, 1, k)) = 0", ["Matrix(X[n], n, n)"]).sizes


def test_a_factor_must_be_defined_though_it_also_stands_under_a_case():
    text = "inv(A)*Derivative(Piecewise((trace(inv(A)), det(A) != 0), (0, True)), y) = 0"
    assert bayesproof.check(text, ["Vector(y, n)", "Matrix(A, n, n)"]).verdict == "refuted"


@pytest.mark.parametrize("zero", ["Derivative(c, y)", "Integral(ZeroMatrix(n, n), (x, 0, 1))"])
def test_what_multiplies_a_zero_gradient_or_integral_must_be_defined(zero):
    declared = ["Vector(y, n)", "Matrix(A, n, n)"]
    assert bayesproof.check(f"inv(A)*{zero} = 0", declared).verdict == "refuted"
    assert bayesproof.check(f"inv(A)*{zero} = 0", [*declared, "Invertible(A)"]).verdict == "proved"


def test_an_order_does_not_belong_to_the_variable_of_an_inner_derivative():
    with pytest.raises(BadInput, match="is taken by a variable"):
        parse_identity("Derivative(Derivative(x^3, x), 1) = 3*x^2")
    assert _value("Derivative(Derivative(x^3, x), x, 2)") == 6


def test_an_inner_expectation_leaves_the_size_of_its_factor_alone():
    total = "E(OneMatrix(1, k)*OneMatrix(k, 2)*E(k*OneMatrix(2, 1)))"  # 2 E(k)², where 2 E(k²) is 5
    assert bayesproof.check(f"{total} = 9/2", "k ~ DiscreteUniform(1, 2)").verdict == "proved"
    assert bayesproof.check(f"{total} = 5", "k ~ DiscreteUniform(1, 2)").verdict == "refuted"


@pytest.mark.parametrize("text", ["E(OneMatrix(1, k)*E(k*OneMatrix(k, 1))) = 5/2", "Var(k*OneMatrix(k, 1)) = 0"])
def test_a_matrix_of_random_size_has_no_moments(text):
    with pytest.raises(BadInput, match="whose size is random"):
        parse_identity(text, ["k ~ DiscreteUniform(1, 2)"])


def test_a_distribution_of_random_size_has_no_mean():
    with pytest.raises(BadInput, match="whose size is random"):
        parse_identity("E(Normal(0, Identity(k))) = 0", ["k ~ DiscreteUniform(1, 2)"])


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


@pytest.mark.parametrize(
    ("text", "size"),
    [
        ("(x[2]*a).T*Derivative(a, x[2]) = a.T*a", "floor(x[1])"),
        ("(x*a).T*Derivative(a, x) = a.T*a", "ceiling(x)"),
        ("(x*a).T*Derivative(x, a, x) = 0", "floor(x)"),
    ],
)
def test_there_is_no_derivative_by_a_variable_in_a_rounded_size(text, size):
    with pytest.raises(BadInput, match="x is in the size of a matrix"):
        parse_identity(text, [f"Vector(a, {size})"])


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


def test_a_fact_about_a_range_that_moves_does_not_hold_under_a_derivative():
    inside = [f"ForAll({bound}, (j, 1, ceiling(x)))" for bound in ("y[j] > 0", "y[j] < 1")]
    text = "Derivative(Sum(pdf(Uniform(0, 1), y[j]), (j, 1, ceiling(x))), x)"
    assert any(part.op == "cases" for part in subterms(parse_quantity(text, inside).statement))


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
    ],
)
def test_a_variable_that_depends_on_a_bound_name_is_no_constant(text, assumptions):
    with pytest.raises(BadInput, match=r"an assumption makes . depend on"):
        parse_identity(text, assumptions)


@pytest.mark.parametrize(
    ("text", "assumptions"),
    [
        ("S = n*(n + 1)/2", ["S = Sum(j, (j, 1, n))", "Natural(n)"]),
        ("Sum(n[j]/N, (j, 1, k)) = 1", ["n[j] = r", "N = k*r", "k >= 1", "r > 0"]),
        ("Sum(n[j]/r, (j, 1, k)) = k", ["r = n[j]", "k >= 1", "r > 0"]),
        ("Sum(y[j], (j, 1, 3)) = 14", ["y[j] = j^2"]),
        ("Integral(g*exp(-n*g), (g, 0, oo)) = 1/n^2", ["g = n", "n > 0"]),
        ("1 - cdf(Gamma(a, b), q[n]) = alpha", ["cdf(Gamma(a, b), q[n]) = 1 - alpha", "q[n] > 0"]),
        ("1 - F[j] = 1 - cdf(Exponential(b), t[j])", ["F[j] = cdf(Exponential(b), t[j])", "t[j] > 0"]),
        ("1 - F[1] = 1 - cdf(Exponential(b[1]), t)", ["F[j] = cdf(Exponential(b[j]), t)", "t > 0"]),
        ("m = a/b", ["m = E(x, x ~ Gamma(a, b))"]),
        ("Integral(x, (x, 0, y)) = x^4/2", ["y = x^2"]),
        ("Integral(m*x, (x, 0, z)) = m*z^2/2", ["z = x - m"]),
        ("Sum(m, (j, 1, n)) = Sum(y[j], (j, 1, n))", ["m = Sum(y[j], (j, 1, n))/n", "n >= 1"]),
    ],
)
def test_an_assumption_may_name_a_quantity(text, assumptions):
    assert bayesproof.check(text, assumptions).verdict == "proved"


def test_a_definition_does_not_hide_a_bound_name():
    with pytest.raises(BadInput, match="makes y depend on x"):
        parse_claims("assume y = 1/x\nlet L = Limit(y*x, x, 0)\nclaim a: L = 0")
    with pytest.raises(BadInput, match="makes f depend on x"):
        parse_claims("assume f = 2*x\nlet F(x) = Integral(f, (x, 0, x))\nclaim a: F(1) = f")
    series = "assume g = n\nlet S = Sum(g^n/factorial(n), (n, 0, oo))\n"
    assert parse_claims(series + "claim a: Integral(S*exp(-2*g), (g, 0, oo))*g = n").claims
    unit_information = "let B(n) = (1 + g)^(-n)\nassume g = n\nclaim a: "
    assert parse_claims(unit_information + "B(n) = (1 + n)^(-n)").claims
    with pytest.raises(BadInput, match="makes g depend on n"):
        parse_claims(unit_information + "Limit(B(n), n, oo) = 0")


def test_a_fact_at_one_index_does_not_simplify_an_assumption_at_every_index():
    assumptions = ["z[j] = pdf(Exponential(1), m[j])", "m[1] = -1"]  # so z[1] = 0
    assert bayesproof.check("z[1]*pdf(Poisson(m[j]), 0) > 0", assumptions).verdict == "refuted"
    assert bayesproof.check("z[1]*pdf(Poisson(m[j]), 0) = 0", assumptions).verdict in ("proved", "numeric")
