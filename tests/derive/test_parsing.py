import time
from fractions import Fraction

import pytest
from hypothesis import Phase, assume, given, settings
from hypothesis import strategies as st

from bayesproof.errors import BadInput
from derive.language import (
    Above,
    Below,
    Between,
    ForAll,
    Integer,
    Integral,
    Range,
    Sum,
    exp,
    families,
    positives,
    reals,
    term,
    variable,
    variables,
)
from derive.parsing import ParseError, parse_expression, parse_identity, parse_interval

a, b, i, k, x = variables("a b i k x")
n, y = families("n y")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-x^2", -(x**2)),
        ("a*x**b^2", a * x ** (b**2)),
        ("2^-x", 2**-x),
        ("0.1", term(Fraction(1, 10))),
        ("1e-60", term(Fraction(1, 10**60))),
        ("007", term(7)),
        ("x^(1/2)", x ** Fraction(1, 2)),
        ("x/x", x / x),
        ("a − b", a - b),
        ("y[1, 2]", variable("y", 2)[1][2]),
        ("Sum(y[k], (k, 1, k))", Sum(Range(1, k), y)),
        ("Sum(a, (i, 1, j), (j, 1, k))", Sum(Range(1, k), lambda j: Sum(Range(1, j), lambda i: a))),
        ("Integral(exp(-x), (x, 0, oo))", Integral(positives, lambda x: exp(-x))),
        ("Integral(a, (x, oo, -oo))", -Integral(reals, lambda x: a)),
        ("Integral(a, (x, 1, 0))", -Integral(Between(0, 1), lambda x: a)),
        ("Integral(1, (x, a, b))", Integral(Between(a, b), lambda x: 1)),
    ],
)
def test_what_is_read(text, expected):
    assert parse_expression(text) is expected


@pytest.mark.parametrize("name", ["gamma", "beta", "lambda", "E", "I", "N", "S", "None", "in", "σ", "__import__"])
def test_any_other_name_is_a_variable(name):
    assert parse_expression(name) is variable(name)


def test_intervals():
    assert [parse_interval(t) for t in ("(0, oo)", "-oo, oo", "-oo, a", "0,1")] == [
        Above(0),
        reals,
        Below(a),
        Between(0, 1),
    ]
    with pytest.raises(BadInput, match="empty"):
        parse_interval("1, 0")


def test_an_assumption_on_a_family_holds_wherever_the_family_is_used():
    identity = parse_identity("n[i] + n[1] = Sum(n[j+1], (j, 1, k))", ["n[j] > 0", "y[k] > 2"])
    everywhere = {n[i] > 0, n[1] > 0, ForAll(Range(1, k), lambda j: n[j + 1] > 0)}
    assert set(identity.conditions) == everywhere | {y[k] > 2}
    assert set(identity.integers) == {Integer(i), Integer(k)}


def test_an_assumption_reaches_the_members_that_another_brings_in():
    identity = parse_identity("Sum(z[j], (j, 1, k)) = 1", ["n[i] > 0", "z[i] = Sum(y[j], (j, 1, n[i]))", "y[j] > 0"])
    assert ForAll(Range(1, k), lambda i: n[i] > 0) in identity.conditions
    assert ForAll(Range(1, k), lambda i: ForAll(Range(1, n[i]), lambda j: y[j] > 0)) in identity.conditions
    assert not any(i in hypothesis.free for hypothesis in identity.hypotheses)


def test_a_subscript_with_one_value_in_the_identity_keeps_it():
    j = variable("j")
    assert parse_identity("y[i] = y[j]", ["y[i] <= y[j]"]).conditions == (y[i] <= y[j],)
    parse_expression("Sum(7, (j, 1, 2))")  # the same term as the sum below, with another name for its index
    assert parse_identity("Sum(7, (i, 1, j)) = y[1]", ["y[j] > 0"]).conditions == (y[j] > 0,)


def test_limits_are_integers():
    identity = parse_identity("Sum(Sum(1, (j, 2*a, n[i])), (i, 1, k - 1)) = Sum(1, (j, 1, b/2))")
    inner = ForAll(Range(1, k - 1), lambda i: Integer(n[i]))
    assert set(identity.hypotheses) == {Integer(2 * a), Integer(k), inner, Integer(b / 2)}


@pytest.mark.parametrize(
    ("text", "assumptions", "message"),
    [
        ("", [], "empty"),
        ("x + 1", [], "states nothing"),
        ("2x = 1", [], r"needs its \*"),
        ("(x = 1", [], "brackets"),
        ("x =", [], "ends too soon"),
        ("0x10 = 16", [], "no operator"),
        ("1,5 = x", [], "decimals"),
        ("Gama(x) = 1", [], "write [Gg]amma"),
        ("f(x) = 1", [], "not a function"),
        ("x.real = 1", [], "not allowed"),
        ("__import__('os') = 1", [], "not allowed"),
        ("oo - oo = 0", [], "only be a limit"),
        ("Sum(1, (j, 1, 2.5)) = 0", [], "must be an integer"),
        ("Sum(n[j/2], (j, 1, k)) = 0", [], "may not be an integer"),
        ("Sum(n_j, (j, 1, k)) = k*n_j", [], r"write n\[j\]"),
        ("gamma = γ", [], "look the same"),
        ("n[1] = 1", ["n > 0"], r"the identity has n\[j\]"),
        ("n[1] = n[5]", ["n[j+1] = n[j]"], "for which indices"),
        ("Sum(x[j], (j, 1, k)) = 0", ["x[j] = 0 and 2 <= j <= k"], "j ≥ 2 restricts.*ForAll"),
        ("Sum(x[j], (j, 1, 3)) = 0", ["x[m] = 0", "m = 1"], "m = 1 restricts"),
        ("Sum(x[j], (j, 1, k)) = 0", ["x[j] = 0", "j > n[j]"], "restricts"),
        ("y[1, 1] = 0", ["y[i, j] = 0", "i != j"], "restricts"),
        ("Sum(x[a*j], (j, 1, k)) = 0", [], r"assume Integer\(a\)"),
        ("Integral(exp(-x), (x, 0, inf)) = 1", [], "write oo"),
        ("Integral(exp(x), (x, -Infinity, 0)) = 1", [], "write oo"),
        ("Sum(2^-j, (j, 1, Inf)) = 1", [], "write oo"),
        ("k = 1", ["k is an integer"], r"Integer\(n\)"),
    ],
)
def test_refusals_name_the_cause(text, assumptions, message):
    with pytest.raises(BadInput, match=message):
        parse_identity(text, assumptions)


@pytest.mark.parametrize(
    "text",
    [
        "9^9^9^9",
        "x^(10^9)",
        "((x^999)^999)^999",
        "(1/2)^(-10^10)",
        "1e999999999",
        "exp(exp(exp(10)))",
        "Gamma(10^100)",
        "Sum(j, (j, 1, 10^12))",
        pytest.param("9" * 5000, id="digits"),
        pytest.param("(" * 1000 + "x" + ")" * 1000, id="brackets"),
        pytest.param("exp(" * 100 + "x" + ")" * 100, id="calls"),
        pytest.param("-" * 3500 + "x", id="signs"),
        pytest.param("x" + "^x" * 1900, id="tower"),
        pytest.param("x+" * 10**6 + "x", id="length"),
    ],
)
def test_oversized_input_is_refused(text):
    start = time.process_time()
    with pytest.raises(BadInput, match=r"too (large|long|deeply)"):
        parse_identity(f"{text} = 1")
    assert time.process_time() - start < 5  # computing any of these would take far longer


_WORDS = "x j k n 0 1 9 2.5 1e9 oo pi exp Gamma binomial Sum Integral ForAll Integer lambda and not"
_SOUP = st.lists(st.sampled_from([*_WORDS.split(), *"+-*/^=<(),[]", "**", "!="]), max_size=12).map(" ".join)
_FORMS = ["({} + {})", "{} / {}", "{}^{}", "log({}) * {}", "n[{}] - {}", "binomial({}, {})", "({}, {})", "{} = {}"]
_FORMS += ["Sum({}, (j, 1, {}))", "Product({}, (k, {}, j))", "Integral({}, (x, {}, oo))", "Integral({}, (j, 0, {}))"]
_TREES = st.recursive(
    st.sampled_from(["x", "j", "k", "n[j]", "0", "-1", "9", "0.5", "1e400"]),
    lambda parts: st.builds(str.format, st.sampled_from(_FORMS), parts, parts),
    max_leaves=8,
)


@settings(max_examples=300, phases=[Phase.generate], report_multiple_bugs=False)
@given(st.one_of(st.text(), _SOUP, _TREES), _TREES, st.sampled_from(["n[j] > 0", "k >= 1", "n[i] != n[j]"]))
def test_any_text_is_read_or_refused(left, right, assumption):
    try:
        identity = parse_identity(f"{left} = {right}", [assumption])
    except BadInput as error:
        assert type(error) in (BadInput, ParseError) and "\n" not in str(error)
    else:
        assert all(t.sort == "truth" and not t.loose and str(t) for t in (identity.statement, *identity.hypotheses))
        assert all(x.data.mark is None for h in identity.hypotheses for x in h.free)


@settings(max_examples=100)
@given(st.lists(st.tuples(st.sampled_from(["+", "-", "*", "/", "^", "*-", "^-"]), st.integers(1, 3)), max_size=6))
def test_precedence_is_that_of_arithmetic(steps):
    import sympy

    from derive.export import to_sympy

    text = "2" + "".join(f"{sign}{number}" for sign, number in steps)
    assume(text.count("^") < 3)
    assert to_sympy(parse_expression(text)) == sympy.sympify(text)
