import pytest

from bayesproof.errors import BadInput
from bayesproof.formula import parse_formula


def names(text, columns=()):
    return [term.name for term in parse_formula(text, columns).terms]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("y ~ a * b", ["a", "b", "a:b"]),
        ("a * b", ["a", "b", "a:b"]),
        ("~ a / b", ["a", "a:b"]),
        ("y~a + b %in% a", ["a", "a:b"]),
        ("y ~ (a + b + c)**2", ["a", "b", "c", "a:b", "a:c", "b:c"]),
        ("y ~ (a + b)^2 - b:a", ["a", "b"]),
        ("y ~ a:b + b:a + C(a) + C(a)", ["a", "a:b"]),
        ("y ~ group(u, v) + group(v, u):a", ["u+v", "u+v:a"]),
        ("yield ~ C(class) * `dose (mg)` + größe.1", ["class", "dose (mg)", "größe.1", "class:dose (mg)"]),
        ("y ~ C(`a, b`) + `.` + `1` + `in`", ["a, b", ".", "1", "in"]),
        ("y ~ 1", []),
    ],
)
def test_expansion(text, expected):
    assert names(text) == expected


def test_dot_is_the_other_columns():
    assert names("y ~ . - b", ["a", "y", "b", "c d"]) == ["a", "c d"]


def test_sides_and_factors():
    formula = parse_formula("`the y` ~ C(a) * x")
    assert (formula.response, formula.columns, formula.factors) == ("the y", ("a", "x"), {"a"})
    assert parse_formula("b:a").terms == parse_formula("a:b").terms


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("y ~ log(x)", "only functions"),
        ("y ~ {x + 1}", "only functions"),
        ("y ~ C(a, Sum)", "only functions"),
        ("y ~ C(print(1))", "only functions"),
        ("log(y) ~ a", "left side"),
        ("y + z ~ a", "left side"),
        ("y ~ a ~ b", "left side"),
        ("y ~ a - 1", "intercept"),
        ("y ~ 0 + a", "intercept"),
        ("y ~ a + (1 | id)", "random="),
        ("y ~ 2:a", "number"),
        ("y ~ 'a'", "backticks"),
        ("y ~ body mass", "backticks"),
        ("y ~ (a", "cannot read"),
        ("y ~ a +", "cannot read"),
        ("y ~ a ** b", "cannot read"),
        ("y ~ y + a", "both sides"),
        ("y ~ x + C(x)", "copy the column"),
        ("y ~ C(x) + a * x", "copy the column"),
        ("y ~ (a + b + c)**99", "expands"),
        ("y ~ (a + b + c + d + e + f + g)**4 : (h + i + j + k + l + m + n + o + p + q + r + s + t)**4", "expands"),
    ],
)
def test_refusals(text, cause):
    with pytest.raises(BadInput, match=cause):
        parse_formula(text)
