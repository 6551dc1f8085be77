"""What is printed has one reading, and it is the term's."""

import re
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from derive.kernel.rules import RULES
from derive.kernel.terms import fresh
from derive.language import (
    Abs,
    And,
    Blocks,
    Cases,
    Eq,
    Exists,
    ForAll,
    Gamma,
    Identity,
    Integral,
    Matrix,
    Natural,
    NonemptySubsets,
    Product,
    Range,
    Subsets,
    Sum,
    Without,
    define,
    det,
    exp,
    families,
    half,
    log,
    named,
    pi,
    positives,
    sqrt,
    substitute,
    term,
    variable,
    variables,
)
from derive.printing import LATEX, Page, latex, readable, text, unbroken_parts, where
from derive.proposers.facts import Facts

ROOT = Path(__file__).parents[2]
a, b, c, j, k, n, J, sigma2 = variables("a b c j k n J sigma2")
g, x = families("g x")
A, B = Matrix("A", n, n), Matrix("B", n, n)
groups = Range(1, k)


@pytest.mark.parametrize(
    ("formula", "as_text", "as_latex"),
    [
        (a - (b + c), "a − (b + c)", "a - (b + c)"),
        (a / b / c, "a/(b c)", r"\frac{a}{b \, c}"),
        ((-a) ** 2, "(−a)²", "(-a)^{2}"),
        (-(a**2), "−a²", "-a^{2}"),
        (sigma2 ** -(n / 2), "(σ²)^(−n/2)", r"(\sigma^{2})^{-n/2}"),
        (term(2) * 3, "2 · 3", r"2 \cdot 3"),
        (sqrt(2 * pi) * Gamma(half), "√(2 π) Γ(1/2)", r"\sqrt{2 \, \pi} \, \Gamma\left( \frac{1}{2} \right)"),
        (Sum(groups, g) * a, "(Σ_{j=1}^k gⱼ) a", r"\left( \sum_{j = 1}^{k} g_{j} \right) \, a"),
        ((A @ B).T @ A.inv, "(A B)′ A⁻¹", r"(A \, B)' \, A^{-1}"),
        (det(Identity(n) + A), "det(Iₙ + A)", r"\det(I_{n} + A)"),
        (And(a > 0, Natural(n)), "a > 0 and n ∈ ℕ₀", r"a > 0\text{ and }n \in \mathbb{N}_{0}"),
        (term(-1) ** (n + k), "(−1)^(n+k)", "(-1)^{n + k}"),
    ],
)
def test_notation(formula, as_text, as_latex):
    assert (text(formula), latex(formula)) == (as_text, as_latex)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        (Sum(NonemptySubsets(J), lambda S: Product(S, g)), "Σ_{∅≠S⊆J} ∏_{j∈S} gⱼ"),
        (Sum(Without(groups, 2), g), "Σ_{j=1, j≠2}^k gⱼ"),
        (Integral(positives, lambda t: exp(-7 * t) * g[t]), "∫₀^∞ exp(−7 x) g(x) dx"),
        (Exists(groups, lambda j: g[j] > 7), "gⱼ > 7 for some j ∈ {1, …, k}"),
        (ForAll(Subsets(J), lambda whole: g[whole] > 8), "g_S > 8 for all S ⊆ J"),
        (Cases(a < b, a, b), "(a if a < b, else b)"),
        (Blocks(A, B, B, A), "[A, B; B, A]"),
        (g[Facts().enter(groups)[0]], "gⱼ"),
    ],
)
def test_binders(formula, expected):
    assert text(formula) == expected


_leaves = st.sampled_from([(a, Fraction(3)), (b, Fraction(-5, 7)), (c, Fraction(11, 2))])
_leaves |= st.sampled_from([-2, -1, 1, 3, Fraction(2, 3), Fraction(-1, 4)]).map(lambda v: (term(v), Fraction(v)))
_OPERATIONS = [
    lambda p, q: p + q,
    lambda p, q: p - q,
    lambda p, q: p * q,
    lambda p, q: p / q,
    lambda p, q: -p,
    lambda p, q: p**2,
    lambda p, q: p**-2,
]


def _joined(operation, left, right):
    try:
        return operation(left[0], right[0]), operation(left[1], right[1])
    except ZeroDivisionError:
        assume(False)


@settings(max_examples=300)
@given(st.recursive(_leaves, lambda inner: st.builds(_joined, st.sampled_from(_OPERATIONS), inner, inner)))
def test_python_reads_printed_arithmetic_as_the_same_number(pair):
    formula, value = pair
    source = text(formula).replace("⁻²", "**-2").replace("²", "**2").replace("−", "-").replace("·", "*")
    source = re.sub(r"(?<=[\w)]) (?=[\w(])", "*", source)
    source = re.sub(r"\d+", r"F(\g<0>)", source)
    assert eval(source, {"F": Fraction, "a": Fraction(3), "b": Fraction(-5, 7), "c": Fraction(11, 2)}) == value


def test_an_index_never_takes_the_name_of_a_variable_beside_it():
    assert text(substitute(Sum(groups, lambda j: g[j] * a), {a: x[j]})) == "Σ_{i=1}^k gᵢ xⱼ"
    assert text(fresh("a") + a) == "ã + a"


def test_two_instances_of_a_definition_have_two_names():
    total = named("T", "T", Sum(groups, g))
    three = total + substitute(total, {k: n + 1}) + substitute(total, {k: a * b + n + 1})
    assert Page([three]).write(three) == "T + T[k ← n + 1] + T⁽¹⁾"
    assert where(three) == ["T = Σ_{j=1}^k gⱼ", "T⁽¹⁾ = Σ_{j=1}^(a b+n+1) gⱼ"]


def test_a_definition_has_one_notation_in_both_styles():
    density = define("density", r"\pi^N(#1 \mid \bar{y})", lambda t: 1 / t)
    assert (text(density(a + b)), latex(density(a + b))) == ("π^N(a + b | ȳ)", r"\pi^N(a + b \mid \bar{y})")
    assert text(define("choose", r"\binom{#1}{2}", lambda t: t * (t - 1) / 2)(n)) == "choose(n)"


def test_sizes_are_listed_once_for_a_family():
    formula = Sum(groups, lambda j: Matrix(x[j], n, n)) + Matrix(x[0], n, n) + A
    assert Page([formula]).sizes(formula) == ["xⱼ ∈ ℝ^(n×n)", "A ∈ ℝ^(n×n)"]


def test_a_chain_has_a_row_for_each_link():
    statement = And(Eq(a, b, c), a > 0)
    assert Page([statement]).rows(statement) == ["a = b", "= c", "a > 0"]


def test_a_name_is_never_a_command():
    assert latex(variable(r"\input{x}%")) == r"\text{\textbackslash{}input\{x\}\%}"
    assert text(variable("a\x1b[2J")).isprintable()


def test_a_leftover_is_put_back_as_powers():
    assert (
        text(readable(-a + exp(half * Sum(groups, lambda j: log(g[j])) + k * log(Abs(2)))))
        == "√(∏_{j=1}^k gⱼ) · 2^k − a"
    )
    assert readable(Abs(-2) + exp(a)) is Abs(-2) + exp(a)


def test_the_parts_of_a_long_formula_are_balanced_and_lose_nothing():
    for rule in RULES.values():
        whole = Page([rule.statement], LATEX).write(rule.statement)
        parts = unbroken_parts(whole)
        assert all(
            part.count(r"\left(") == part.count(r"\right)") and part.count("{") == part.count("}") for part in parts
        )
        assert re.sub(r"\\(left|right|bigg[lr])| ", "", "".join(parts)) == re.sub(r"\\(left|right)| ", "", whole)


def test_the_page_of_rules_is_current():
    script = [sys.executable, "-X", "utf8", ROOT / "docs" / "write_rules.py"]
    written = subprocess.run(script, capture_output=True, check=True, encoding="utf-8").stdout
    assert re.findall(r"^### `(\w+)`", written, re.M) == list(RULES)
    page = (ROOT / "docs/trust/rules.md").read_text(encoding="utf-8")
    assert page == written, "run: python docs/write_rules.py > docs/trust/rules.md"
