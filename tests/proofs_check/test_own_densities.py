"""What the densities and expectations that a claims file defines mean where they are used."""

import pytest

from proofs_check.text_claims import claims_in
from proofs_check.verdicts import judge

DENSITIES = """
density flat(x) = 1 on (0, c)
density guarded(x) = exp(-x) on (0, oo)
    assume r > 0
density waiting(x | a) = pdf(Exponential(a), x) on (0, oo)
density too_wide(x) = pdf(Bernoulli(x), 1) on (0, 2)
density counts(k | m) = pdf(Poisson(m + k), 0) on {0, ...}
density scale(x) = 1/x on (0, oo)
density twice(x) = 2*exp(-x) on (0, oo)
"""


@pytest.fixture
def verdict_on(tmp_path):
    def verdict(line):
        path = tmp_path / "paper.claims"
        path.write_text(DENSITIES + "claim it: " + line.replace("; ", "\n    assume "), encoding="utf-8")
        return judge(claims_in(path)[0].lemma, timeout=30).verdict

    return verdict


@pytest.mark.parametrize(
    ("line", "verdict"),
    [  # the integral of x from 0 to c is c²/2
        ("Subs(E(x, x ~ flat), c, 2) = c^2/2; c > 0", "refuted"),
        ("Subs(E(x, x ~ flat), c, 2) = 2", "proved"),
        ("Sum(E(x, x ~ flat), (c, 1, 2)) = c^2; c > 0", "refuted"),
        ("Sum(E(x, x ~ flat), (c, 1, 2)) = 5/2", "proved"),
        ("E(x, x ~ flat, c ~ Uniform(0, 1)) = 1/6", "proved"),
        ("Integral(pdf(guarded, 1), (r, -1, 0)) = exp(-1)", "refuted"),
        ("Integral(pdf(guarded, 1), (r, 0, 1)) = exp(-1)", "proved"),
    ],
)
def test_a_variable_that_only_the_support_or_a_constraint_holds_can_be_bound(verdict_on, line, verdict):
    assert verdict_on(line) == verdict


@pytest.mark.parametrize(
    ("line", "verdict"),
    [
        ("Integral(pdf(waiting(a), 1), (a, -1, 0)) = -1", "refuted"),
        ("E(x, x ~ waiting(a)) = 1/a", "proved"),
        ("E(x, x ~ too_wide) = 8/3", "refuted"),
        ("pdf(counts(-3), 1) = exp(2)", "refuted"),
        ("pdf(counts(3), 1) = exp(-4)", "proved"),
    ],
)
def test_it_keeps_the_constraints_of_the_densities_in_its_formula(verdict_on, line, verdict):
    assert verdict_on(line) == verdict


@pytest.mark.parametrize(
    ("line", "verdict"),
    [
        ("E(1, g ~ scale) = 1", "refuted"),
        ("E(1, g ~ twice) = 2", "proved"),
        ("E(b) = b; g ~ twice", "refuted"),
        ("E(y^2, y ~ Normal(0, 1), g ~ twice) = 2", "proved"),
        ("E(y^2) = 1; y ~ Normal(0, 1); g ~ scale", "proved"),
        ("E(b, g ~ waiting(a)) = b", "proved"),
    ],
)
def test_its_total_is_not_taken_to_be_1(verdict_on, line, verdict):
    assert verdict_on(line) == verdict


@pytest.mark.parametrize("use", ["M(Z)", "V"])
def test_an_expectation_in_a_definition_holds_its_arguments_and_later_variables_fixed(tmp_path, use):
    path = tmp_path / "paper.claims"
    lines = ["assume Y ~ Normal(3, 1)", "let M(z) = E(Y*z)", "let V = E(Y*Z)", "assume Z ~ Normal(0, 1)"]
    path.write_text("\n".join([*lines, f"claim it: Var({use}) = 9"]), encoding="utf-8")  # the variance of 3Z
    assert judge(claims_in(path)[0].lemma, timeout=30).verdict == "proved"
