"""The notation of series, limits, derivatives, matrices and distributions."""

import random

import pytest
import sympy

from bayesproof.errors import BadInput
from derive import functions
from derive.distributions import DISTRIBUTIONS
from derive.export import as_typed, identity_from_sympy, to_sympy
from derive.kernel.terms import subterms
from derive.language import (
    And,
    Between,
    Cases,
    Derivative,
    Eq,
    EulerGamma,
    ForAll,
    From,
    FromAbove,
    Gamma,
    Identity,
    Integer,
    Integral,
    Lambda,
    Limit,
    Matrix,
    Ne,
    Range,
    Toward,
    Vectors,
    det,
    exp,
    families,
    trace,
    upward,
    variable,
    variables,
)
from derive.parsing import ParseError, parse_expression, parse_identity, parse_quantity
from derive.printing import LATEX

a, b, h, k, n, p, x, y = variables("a b h k n p x y")
(m,) = families("m")
X, v, A = Matrix("X", n, p), Matrix("v", p, 1), Matrix("A", p, p)
MATRICES = ["Matrix(X, n, p)", "Matrix(A, p, p)", "Vector(v, p)", "Vector(w, p)"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("gamma*gamma(x)", variable("gamma") * Gamma(x)),
        ("EulerGamma", EulerGamma),
        ("Sum(x^k, (k, 1, oo))", Integral(From(1), lambda k: x**k)),
        ("Sum(x^k, (k, -oo, -1))", Integral(From(1), lambda k: x**-k)),
        ("Limit(x^a, x, 0, '+')", Limit(FromAbove(0), lambda x: x**a)),
        ('Limit(x^a, x, 0, dir="+")', Limit(FromAbove(0), lambda x: x**a)),
        ("Limit(x^a, x, b)", Limit(Toward(b), lambda x: x**a)),
        ("Limit(m[n], n, oo)", Limit(upward, lambda n: m[functions.floor(n)])),
        ("Derivative(x^y, x, y)", Derivative(y, lambda s: Derivative(x, lambda r: r**s))),
        ("Derivative(exp(x), (x, 2))", Derivative(x, lambda r: Derivative(r, lambda s: exp(s)))),
        ("Derivative(m[h]*m[k], m[h])", Derivative(m[h], lambda u: u * Cases(Eq(k, h), u, m[k]))),
        ("Piecewise((a, (x > 0) & (x < 1)), (b, True))", Cases(And(x > 0, x < 1), a, b)),
        ("det(a*A^2 - inv(A))", det(a * (A @ A) - A.inv)),
        ("exp(v.T*A*v)", exp(trace(v.T @ A @ v))),
        ("trace(v.T*v*A)", trace(trace(v.T @ v) * A)),
        ("inv(1 + v.T*v)", (1 + trace(v.T @ v)) ** -1),
        ("Integral(v.T*v, (v, -oo, oo))", Integral(Vectors(p), lambda z: trace(Matrix(z, p, 1).T @ Matrix(z, p, 1)))),
    ],
)
def test_what_is_read(text, expected):
    assert parse_quantity(text, MATRICES).statement is expected


@pytest.mark.parametrize(
    "name", ["sin", "Beta", "Phi", "Limit", "Derivative", "E", "P", "Var", "N", "det", "rank", "sign"]
)
def test_the_name_of_a_new_function_is_a_variable_unless_it_is_applied(name):
    assert parse_expression(f"{name}^2") is variable(name) ** 2


@pytest.mark.parametrize(
    ("assumptions", "expected"),
    [
        (["0 < a < b"], Integral(Between(a, b), lambda t: exp(t))),
        (["a >= b"], -Integral(Between(b, a), lambda t: exp(t))),
        (["a > 0"], functions.oriented_integral(a, b, Lambda(lambda t: exp(t)))),
    ],
)
def test_the_assumptions_decide_the_direction_of_an_integral(assumptions, expected):
    assert parse_quantity("Integral(exp(t), (t, a, b))", assumptions).statement is expected


@pytest.mark.parametrize(("assumption", "is_ordered"), [("x > 0", True), ("x >= 0", False), ("x = 0", False)])
def test_under_a_derivative_the_order_must_hold_around_the_point(assumption, is_ordered):
    t = parse_quantity("Derivative(Integral(t, (t, 0, x)), x)", assumption).statement
    assert any(part.op == "between" for part in subterms(t)) is is_ordered


def test_assumptions_reach_inside_series_limits_and_derivatives():
    assert parse_identity("Sum(m[k], (k, a, oo)) > 0", "m[j] > 0").hypotheses == (
        Integer(a),
        ForAll(From(a), lambda j: m[j] > 0),
    )
    found = parse_identity("Derivative(Sum(log(m[j]), (j, 1, k)), m[h]) = 0", "m[j] > 0").conditions
    assert set(found) == {m[h] > 0, ForAll(Range(1, k), lambda j: m[j] > 0)}
    inside = parse_identity("Integral(Sum(m[j], (j, 1, k)), (t, a, b)) = 0", "m[j] > 0").conditions
    assert inside == (ForAll(Range(1, k), lambda j: m[j] > 0),)


def test_matrices_have_sizes_and_properties():
    identity = parse_identity("A^0 != A", [*MATRICES, "Symmetric(A) and Invertible(A)"])
    assert identity.statement is Ne(Identity(p), A)
    assert identity.hypotheses == (Integer(p), p >= 1, Eq(A.T, A), Ne(det(A), 0))


_SMALL = {"p": 2, "n": 3, "A": [[2, 1], [-1, 3]], "v": [1, -2], "w": [3, 1], "X": [[1, 2], [0, 1], [5, -1]], "a": 2}


@pytest.mark.parametrize(
    ("left", "right", "wrong"),
    [
        ("Derivative(v.T*A*v, v)", "(A + A.T)*v", "2*A*v"),
        ("Derivative(log(det(A)), A)", "inv(A).T", "inv(A)"),
        ("Derivative(w.T*A*v, A).T", "v*w.T", "w*v.T"),
        ("X*Derivative(w.T*v, v)/2", "X*w/2", "X*w"),
        ("-Derivative(v.T*A*v, v, 2)", "-A - A.T", "-2*A"),
        ("Derivative(v.T*A*w, v, w)", "A", "A.T"),
        ("Derivative(inv(a*A), a)", "-inv(A)/a^2", "-inv(A).T/a^2"),
        ("Integral(t*A, (t, 0, 1))", "A/2", "A.T/2"),
        ("Sum(X[i, 2]*v[1], (i, 1, n))", "2", "6"),
        ("Matrix([[1, a], [0, 1]])*Matrix([1, -2])", "Matrix([-3, -2])", "Matrix([1, 0])"),
    ],
)
def test_equations_of_matrices_mean_what_they_say(left, right, wrong):
    def holds(side):
        statement = parse_identity(f"{left} = {side}", MATRICES).statement
        names = {x.data.name for x in statement.free}
        values = {name: value for name, value in _SMALL.items() if name in names and name != "a"}
        gap = to_sympy(statement.args[0] - statement.args[1], **values).doit().subs(sympy.Symbol("a"), 2)
        return all(entry.expand() == 0 for entry in (gap if gap.is_Matrix else [gap]))

    assert holds(right) and not holds(wrong)


@pytest.mark.parametrize(
    ("text", "assumptions", "value"),
    [
        ("Var(X)", ["X ~ Binomial(4, 1/2)"], "1"),
        ("E(x^2, x ~ Uniform(0, 3)) + E(Bernoulli(1/4))", [], "13/4"),
        ("Cov(Y, Q)", ["Y ~ Bernoulli(Q)", "Q ~ Uniform(0, 1)"], "1/12"),
        ("E((X - E(X))^2*Y)", ["X ~ Uniform(0, 1)", "Y ~ Bernoulli(1/2)"], "1/24"),
        ("P(X > 1) + 10*P(X < 1) + 100*cdf(X, 1)", ["X ~ Binomial(3, 1/2)"], "207/4"),
        ("P(X < Y)", ["X ~ Bernoulli(1/2)", "Y ~ DiscreteUniform(0, 2)"], "1/2"),
        ("P(X >= 2) + cdf(X, 5) + pdf(X, 4)", ["X ~ Uniform(0, 3)"], "4/3"),
        ("Entropy(Uniform(1, 3))", [], "log(2)"),
        ("KL(Uniform(0, 1), Exponential(2))", [], "1 - log(2)"),
    ],
)
def test_moments_probabilities_and_divergences(text, assumptions, value):
    found = to_sympy(parse_quantity(text, assumptions).statement).doit()
    assert float(found) == pytest.approx(float(sympy.sympify(value)))


def test_the_densities_and_their_constraints_are_reported():
    identity = parse_identity("E(X) = a/b", ["X ~ Gamma(a, b)", "a > 1"])
    assert (identity.densities, identity.constraints) == ((DISTRIBUTIONS["Gamma"],), (b > 0,))
    assert "x^(a−1) exp(−b x) for x ∈ (0, ∞)" in identity.density_lines()[0]
    bound = parse_identity("Limit(E(X), n, oo) = 0", ["X ~ Normal(0, 1/n)"])
    assert not bound.statement.free and not bound.hypotheses


@pytest.mark.parametrize(
    ("text", "echo"),
    [
        ("Sum(Sum(y[l, x], (x, 1, n[l])), (l, 1, k)) > 0", "Σ_{l=1}^k Σ_{x=1}^(nₗ) yₗₓ > 0"),
        ("Integral(exp(-tau), (tau, b, a)) = Sum(1/r^2, (r, 1, oo))", "∫_b^a exp(−τ) dτ = Σ_{r=1}^∞ 1/r²"),
        ("Limit(log(g), g, 0, '+') = -oo", "lim_{g→0⁺} log(g) = −∞"),
        ("Derivative(Sum(m[i]^2, (i, 1, k)), m[h], 2) = 2", "∂²/∂mₕ² Σ_{i=1}^k mᵢ² = 2"),
        ("Subs(Derivative(sin(t), t), t, 0) = hyper([a], [b], x)", "[∂/∂t sin(t)]_{t=0} = ₁F₁(a; b; x)"),
        ("a/2*Integral(t, (t, 0, 1)) < Phi(a)^2", "(a/2) ∫₀¹ t dt < Φ(a)²"),
    ],
)
def test_the_echo_has_the_typed_names(text, echo):
    identity = parse_identity(text)
    assert identity.page().write(identity.statement) == echo


@pytest.mark.parametrize(
    ("text", "assumptions", "message", "place"),
    [
        ("1 + Gamma(x, y) = 2", [], "takes 1 argument", (1, 5)),
        ("x = (1 +\n  foo(2))", [], "line 2, column 3: foo is not a function", (2, 3)),
        ("A = X*X", MATRICES, "n × p cannot be multiplied", (1, 5)),
        ("A + 1 = A", MATRICES, "a number cannot be added", (1, 1)),
        ("A > 0", MATRICES, "PositiveDefinite", (1, 1)),
        ("1 = det(B)", MATRICES, "declare a matrix", (1, 9)),
        ("a = 1", [*MATRICES, "Derivative(v.T*v, v) = w"], "must stand in the equation", (1, 1)),
        ("Derivative(v.T*v, v) != w", MATRICES, "must stand in the equation", (1, 1)),
        ("det(Derivative(det(A), A)) = 1", MATRICES, "must stand in the equation", (1, 1)),
        ("Derivative(Sum(j, (j, 1, k)), k) = 1", [], "no derivative by it", (1, 1)),
        ("Derivative(x, x, 1000) = 0", [], "order", (1, 18)),
        ("1 + Limit(x, x, oo) = oo", [], "stands alone", (1, 1)),
        ("Y > 0", ["Y ~ Normal(0, 1)"], "Y is random", (1, 1)),
        ("E(Y) = 0", [], "nothing is random", (1, 1)),
        ("E(Y) = 0", ["Y ~ Normal(Z, 1)", "Z ~ Normal(Y, 1)"], "depends on Y itself", (1, 12)),
        ("E(Y) = 0", ["Y ~ Normal(0)"], r"Normal\(m, v\)", (1, 5)),
        ("KL(Poisson(1), Normal(0, 1)) = 0", [], "two discrete", (1, 1)),
        ("Var(Y*" * 15 + "Y" + ")" * 15 + " = 0", ["Y ~ Normal(0, 1)"], "too long", None),
        ("A^1000 = A", MATRICES, "up to 20", (1, 1)),
    ],
)
def test_refusals_name_the_cause_and_the_place(text, assumptions, message, place):
    with pytest.raises(ParseError, match=message) as refusal:
        parse_identity(text, assumptions)
    assert place in (None, (refusal.value.line, refusal.value.column))


_LEAVES = [
    "x",
    "x",
    "k",
    "m[j]",
    "m[k]",
    "0",
    "-1",
    "2",
    "0.5",
    "oo",
    "A",
    "v",
    "X",
    "v.T*v",
    "Y",
    "Y",
    "Z",
    "'+'",
    "[]",
]
_FORMS = """
    (#+#); (#-#); #*#; #*#; #/#; #^#; (#).T; inv(#); det(#); trace(#); (#)[#]; sin(#); Max(#,#); rf(#,#); floor(#)
    uppergamma(#,#); hyper([#],[#],#); Piecewise((#,#<#),(#,True)); Sum(#,(j,1,#)); Sum(#,(k,#,oo)); Sum(#,(k,-oo,#))
    Product(#,(j,#,#)); Integral(#,(x,#,#)); Integral(#,v); Limit(#,x,#); Limit(#,k,oo); Limit(#,x,0,#); Subs(#,x,#)
    Derivative(#,x); Derivative(#,#); Derivative(#,v); Derivative(#,m[k],2); Derivative(#,v,2)
    E(#); E(#); Var(#); Cov(#,#)
    P(#<#); pdf(Gamma(#,#),#); cdf(Poisson(#),#); KL(Y,Normal(#,#)); Entropy(#); E(#,x~Binomial(#,#)); Matrix([[#,#]])
    Identity(#); (#,#)
"""


def _random_text(choose, depth):
    if not depth or choose([0, 0, 0, 1]):
        return choose(_LEAVES)
    first, *rest = choose(_FORMS.strip().replace("\n", ";").split(";")).strip().split("#")
    return first + "".join(_random_text(choose, depth - 1) + piece for piece in rest)


def test_any_text_is_read_and_printed_or_refused(seeds=range(300)):
    read = 0
    for seed in seeds:
        choose = random.Random(seed).choice
        text = _random_text(choose, choose([1, 2, 3])) + choose("==<") + _random_text(choose, 1)
        try:
            identity = parse_identity(text, [*MATRICES, "m[j] > 0", "Y ~ Gamma(a, 1)", "Z ~ Normal(w, Y*A)"])
        except BadInput as error:
            assert type(error) in (BadInput, ParseError) and "\n" not in str(error), text
            continue
        read += 1
        for t in (identity.statement, *identity.hypotheses):
            assert t.sort == "truth" and not t.loose and all(x.data.mark is None for x in t.free), text
            assert identity.page().write(t) and identity.page(LATEX).write(t)
    assert read > len(seeds) / 20


def test_sympy_relations_come_with_their_symbols_assumptions():
    s, k = sympy.Symbol("\\sigma", positive=True), sympy.Symbol("k", integer=True, nonnegative=True)
    j, t = sympy.Dummy("j", positive=True), sympy.Symbol("t", negative=True)
    w, B = sympy.IndexedBase("w", positive=True), sympy.MatrixSymbol("B", k, k)
    relation = sympy.Sum(w[j] * sympy.E, (j, 1, k)) <= sympy.Limit(s**t, t, 0) + B[0, 0]
    identity = identity_from_sympy(relation, [sympy.Q.symmetric(B), s < 2, "k > 3"])
    typed = parse_identity(
        "Sum(exp(1)*w[j], (j, 1, k)) <= B[1, 1] + Limit(sigma^t, t, 0, '+')",
        ["Matrix(B, k, k)", "sigma > 0", "Integer(k)", "k >= 0", "w[j] > 0", "Symmetric(B)", "sigma < 2", "k > 3"],
    )
    assert set(identity.hypotheses) == set(typed.hypotheses)
    assert identity.statement.args[0] is typed.statement.args[0]
    assert set(identity.statement.args[1].args) == set(typed.statement.args[1].args)


@pytest.mark.parametrize(
    ("side", "message"),
    [
        (sympy.I * sympy.Symbol("x"), "no counterpart"),
        (sympy.Function("exp")(sympy.Symbol("x")), "no counterpart"),
        (sympy.Symbol("x") / 2.0, "float"),
        (sympy.Symbol("x) + (y"), "rename"),
        (sympy.Symbol("pi"), "rename"),
        (sympy.Symbol("x") + sympy.Symbol("x", positive=True), "both named x"),
        (sympy.Symbol("x", prime=True) - 1, "prime"),
        (sympy.Integer(1), "evaluate=False"),
    ],
)
def test_what_sympy_means_otherwise_is_refused(side, message):
    with pytest.raises(BadInput, match=message):
        as_typed(sympy.Eq(side, 1))
