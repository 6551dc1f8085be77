"""The evaluator against values known by other routes: by hand, from tables of integrals, and from mpmath."""

from fractions import Fraction

import mpmath
import pytest
from flint import arb, ctx, fmpq, fmpq_mat

from derive.language import (
    Beside,
    BlockDiagonal,
    Cases,
    Diagonal,
    Eigenbasis,
    Eigenspace,
    Entries,
    In,
    Indicator,
    Integral,
    Kronecker,
    Matrix,
    Orderings,
    Product,
    Range,
    Set,
    Size,
    Space,
    Subsets,
    Sum,
    Vectors,
    Where,
    det,
    exp,
    positives,
    rank,
    recursive,
    term,
    trace,
)
from derive.parsing import parse_expression
from numeric.precision import working_precision
from proofs_check.evaluation.budget import Budget
from proofs_check.evaluation.interpreter import Evaluation
from proofs_check.evaluation.scalars import Divergent, TooLarge, Undefined, Unknown

mp = mpmath.MPContext()
mp.dps = 45


def value(t, **options):
    with working_precision(200):
        return Evaluation(None, **options).scope.value(parse_expression(t) if isinstance(t, str) else t)


def encloses(ball, truth, digits):
    with working_precision(200):
        near = arb(mp.nstr(truth, 45)) * arb(1, 1e-40)
        return arb(ball).overlaps(near) and arb(ball).rad() < abs(near) * 10.0**-digits


def matrix(*rows):
    def entry(r, c):
        return sum(
            Indicator(In(10 * r + c, Set(10 * i + j))) * x
            for i, row in enumerate(rows, 1)
            for j, x in enumerate(row, 1)
        )

    return Entries(len(rows), len(rows[0]), entry)


branching = recursive("t", "t", lambda t, d, a: Cases(d <= 0, a, t[d - 1][a] + t[d - 1][a + 1]), lambda d, a: d >= 0)
A, B = matrix((1, 2), (3, 4)), matrix((0, 1), (1, 0))


@pytest.mark.parametrize(
    ("t", "expected"),
    [
        ("(4/9)^(-3/2)", fmpq(27, 8)),
        ("sqrt(2) * sqrt(8) * (1/sqrt(3))^(-2)", 12),
        ("0^0 + Gamma(5)", 25),
        (Sum(Range(3, 1), lambda j: j), 0),
        (Sum(Range(Fraction(1, 2), Fraction(7, 2)), lambda j: j), 6),
        (Size(Subsets(Subsets(Range(1, 3)))), 256),
        (Size(Where(Orderings(Range(1, 4)), lambda s: s[1] < s[2])), 12),
        (Sum(Range(1, 3), lambda i: Product(Range(1, i), lambda j: i + j)), 2 + 12 + 120),
        (branching(40, 0), 40 * 2**39),
        (det(A), -2),
        (A.inv, fmpq_mat([[-4, 2], [3, -1]]) / 2),
        (rank(Beside(A, B)), 2),
        (Kronecker(Range(1, 2), lambda j: Entries(1, 2, lambda r, c: c**j)), fmpq_mat([[1, 4, 2, 8]])),
        (det(BlockDiagonal(Range(1, 3), lambda j: j * A)), -8 * 36),
    ],
)
def test_exact_values(t, expected):
    assert value(t) == expected


def test_an_eigenbasis_rebuilds_its_projections():
    def mean(j):
        return Entries(4, 4, lambda r, c: Indicator(r <= 2 * j) * Indicator(c <= 2 * j) * Cases(j <= 1, term(1) / 2, 0))

    J = Range(1, 2)
    rebuilt = Diagonal(Eigenbasis(J, mean), lambda r: Indicator(In(1, Eigenspace(J, mean, r))))
    assert value(rebuilt) == fmpq_mat([[1, 1, 0, 0], [1, 1, 0, 0], [0] * 4, [0] * 4]) / 2


@pytest.mark.parametrize(
    ("text", "truth"),
    [
        ("Integral(exp(-(x^2 + 2*x)), (x, -oo, oo))", mp.e * mp.sqrt(mp.pi)),
        ("Integral(exp(-(x - 116)^2/2), (x, 0, oo))", mp.sqrt(2 * mp.pi)),
        ("Integral(1/(1 + x^2) + exp(-1000000*(x - 116)^2), (x, -oo, oo))", mp.pi + mp.sqrt(mp.pi) / 1000),
        ("Integral(s^(-51) * exp(-1000/s), (s, 0, oo))", mp.gamma(50) / mp.mpf(1000) ** 50),
        ("Integral(x^(-1.001), (x, 1, oo))", 1000),
        ("Integral(1/(x*log(x)^2), (x, 2, oo))", 1 / mp.log(2)),
        ("Integral(x^(-0.99) * (1 - x)^(-0.5), (x, 0, 1))", mp.beta("0.01", "0.5")),
        ("Integral(x/(exp(x) - 1), (x, 0, oo))", mp.zeta(2)),
        ("Integral(exp(-x - 1/x), (x, 0, oo))", 2 * mp.besselk(1, 2)),
        ("Integral(exp(-x^2)/(1 + x^2), (x, -oo, oo))", mp.pi * mp.e * mp.erfc(1)),
        ("Integral(Abs(x - 1) * exp(-x^2), (x, -oo, oo))", mp.exp(-1) + mp.sqrt(mp.pi) * mp.erf(1)),
        ("Integral(exp(x - exp(x)), (x, -oo, oo))", 1),
        ("Integral(log(x)^2 * sqrt(x), (x, 0, 1))", mp.mpf(16) / 27),
        ("Integral(Integral(x*y, (y, 0, x)), (x, 0, 1))", mp.mpf(1) / 8),
        ("Integral(Integral(1/(1 + x + y)^3, (y, 0, oo)), (x, 0, oo))", mp.mpf(1) / 2),
    ],
)
def test_integrals_are_enclosed(text, truth):
    assert encloses(value(text, digits=20), mp.mpf(truth), 15)


def test_integrals_over_spaces_and_vectors():
    J, shape = Range(1, 3), matrix((2, 1), (1, 3))
    gammas = Integral(Space(J, lambda j: positives), lambda x: Product(J, lambda j: x[j] ** j * exp(-x[j])))
    normal = Integral(Vectors(2), lambda x: exp(-trace(Matrix(x, 2, 1).T @ shape @ Matrix(x, 2, 1))))
    assert value(gammas) == 1 * 2 * 6
    assert encloses(value(normal), mp.pi / mp.sqrt(5), 35)


@pytest.mark.parametrize(
    "text",
    [
        "Integral(x/(1 + x^2), (x, -oo, oo))",
        "Integral(1/x, (x, -1, 1))",
        "Integral(1/(x - 1/3)^2, (x, 0, 1))",
        "Integral(1/(x*log(x)), (x, 2, oo))",
        "Integral(1/(1 + x^2) + 1e-80/(1 + Abs(x)), (x, -oo, oo))",
        "Integral(Integral(exp(-(x - y)^2), (y, -oo, oo)), (x, -oo, oo))",
    ],
)
def test_divergence_is_detected(text):
    with pytest.raises(Divergent):
        value(text)


@pytest.mark.parametrize(
    "t", ["0/0", "0 * log(0)", "(-8)^(1/3)", "Gamma(-2)", "Integral(sqrt(x), (x, -1, 1))", (A - A).inv]
)
def test_what_has_no_value(t):
    with pytest.raises(Undefined):
        value(t)


def test_a_ball_around_zero_is_not_taken_for_zero():
    with pytest.raises(Unknown):
        value("1/(log(exp(1)) - 1)")


def test_work_is_bounded_and_the_precision_is_put_back():
    before = ctx.prec
    with pytest.raises(TooLarge):
        value(Size(Subsets(Range(1, 40))), budget=Budget(10**6))
    assert ctx.prec == before
