"""Lee, Kang and Kim: the derived formulas against values from other routes."""

import math
from fractions import Fraction

import numpy as np
import pytest
import sympy
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import numeric
from derive.export import to_sympy
from derive.language import Eq
from derive.lemma import ProofError
from proofs_check.ledger.lee import CLAIMS

BY_ID = {claim.id: claim for claim in CLAIMS}


def result(name, **values):
    return to_sympy(BY_ID[f"lee.{name}"].lemma, **values)


def number(expression):
    """Its value, with each integral over (0, ∞) done by the trapezoid rule in the logarithm of its variable."""
    points = np.exp(np.arange(-600, 601) / 10)

    def quadrature(integral):
        f = sympy.lambdify(integral.variables, integral.function, "numpy")
        return sympy.Float(np.sum(f(points) * points) / 10)

    return float(expression.xreplace({integral: quadrature(integral) for integral in expression.atoms(sympy.Integral)}))


def layout(weights, samples, null=0):
    return {"k": len(weights), "gamma": weights, "n": list(map(len, samples)), "x": samples, "theta_10": null}


@pytest.mark.parametrize("name", ["m1", "m2", "g1", "jacobian", "lemma1", "eq30", "eq31", "theorem2", "theorem4"])
def test_a_result_that_is_slightly_off_loses_its_proof(name):
    lemma = BY_ID[f"lee.{name}"].lemma
    left, right = lemma.statement.args
    with pytest.raises(ProofError):
        lemma.changed(Eq(left, right * (1 + Fraction(1, 10**20))), lemma.hypotheses).prove()


# Four groups of five with S = 16 and V = 12/5, so that t = 2.5 at this null.
FOUR_GROUPS = layout([3, -1, -1, -1], [[-1, -1, 0, 1, 1]] * 4, null=sympy.sqrt(15))


@pytest.mark.parametrize(
    ("name", "doubled", "expected"),
    [
        ("divergence_mixture", {}, 2.212423231),
        ("intrinsic_mixture", {"i": 1}, 3.245264183),
        ("intrinsic_mixture", {"i": 3}, 3.114076488),
        ("theorem4", {"i": 1}, 3.245264183),
        ("theorem4", {"i": 3}, 3.114076488),
    ],
)
def test_bayes_factors_match_reference_values(name, doubled, expected):
    assert number(result(name, **FOUR_GROUPS, **doubled)) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(
    ("name", "doubled", "factor"), [("eq31", {"i": 3}, 3.114076488), ("first_group", {}, 3.245264183)]
)
def test_the_printed_recursion_gives_the_reference_values(name, doubled, factor):
    marginal = number(result(f"{name}.printed", **FOUR_GROUPS, **doubled))
    assert marginal / number(result("m1", **FOUR_GROUPS)) == pytest.approx(factor, abs=1e-9)


def test_the_lost_minus_sign_is_off_by_the_known_factor():
    point = {"k": 2, "i": 2, "gamma": [1, 1], "n": [2, 2], "sigma2": 1, "sigma2_0": 1, "c_2": 1}
    point |= {"theta_1": 0, "theta_10": 0, "theta": {2: 1}, "tau": {2: 0}}
    ratio = result("expected_bayes_factor.printed", **point) / result("expected_bayes_factor", **point)
    assert float(ratio) == pytest.approx(math.exp(0.5))


def test_the_jacobian_is_sympys():
    sizes, weights, theta = [2, 3, 5, 7], sympy.symbols("gamma_1:5"), sympy.symbols("theta_1:5")
    variance = sum(w**2 / size for w, size in zip(weights, sizes, strict=True))
    offsets = [sum(w / weights[0] * t for w, t in zip(weights[1:], theta[1:], strict=True)), *(-t for t in theta[1:])]
    means = [w * theta[0] / (size * variance) + offset for w, size, offset in zip(weights, sizes, offsets, strict=True)]
    assert sympy.cancel(sympy.Matrix(means).jacobian(theta).det(method="berkowitz")) == result("jacobian", k=4, n=sizes)


@st.composite
def experiments(draw):
    values = st.integers(-9, 9)
    samples = [[0, draw(st.integers(1, 9))], *draw(st.lists(st.lists(values, min_size=1, max_size=3), max_size=3))]
    weights = [draw(values.filter(bool)), *(draw(values) for _ in samples[1:])]
    return weights, samples, draw(values), draw(st.integers(1, len(samples)))


@settings(max_examples=12, deadline=None, derandomize=True, phases=[Phase.generate])
@given(experiments())
def test_the_derived_formulas_agree_with_numeric(experiment):
    weights, samples, null, doubled = experiment
    data, sizes = layout(weights, samples, null), list(map(len, samples))
    means = [sum(sample) / len(sample) for sample in samples]
    sse = sum((y - mean) ** 2 for sample, mean in zip(samples, means, strict=True) for y in sample)
    estimate = sum(w * mean for w, mean in zip(weights, means, strict=True))
    variance = sum(w * w / size for w, size in zip(weights, sizes, strict=True))
    t = (estimate - null) / math.sqrt(variance * sse / (sum(sizes) - len(sizes)))
    point = {"k": len(sizes), "gamma": weights, "n": sizes, "theta_1": 3, "theta_10": null, "sigma2": 2}
    without_null = {name: value for name, value in data.items() if name != "theta_10"}

    assert number(result("kl_forward", **point)) == pytest.approx(numeric.kl_divergence(3, 2, sizes, weights, null))
    for derived, expected in [
        (result("divergence_prior", **point), numeric.log_divergence_prior(3, 2, sizes, weights, null)),
        (result("g1", **data), numeric.log_m1(estimate, sse, sizes, weights, null)),
        (result("g2", **without_null), numeric.log_m2(sse, sizes, weights)),
        (result("divergence_mixture", **data), numeric.log_bf_divergence(t, sizes)),
        (result("theorem4", **data, i=doubled), numeric.log_bf_intrinsic(t, sizes, weights, doubled_group=doubled)),
    ]:
        assert math.log(number(derived)) == pytest.approx(expected, abs=1e-8)
