"""The prover's methods for sums, inequalities and matrices prove true statements, and no false variant of them."""

from pathlib import Path

import pytest

from derive.lemma import Lemma, ProofError
from derive.parsing import parse_identity
from derive.tactics.auto import auto


def lines(name):
    return [line for line in (Path(__file__).parent / name).read_text().splitlines() if not line.startswith("#")]


def prove(line):
    text, *assumptions = line.split("; ")
    identity = parse_identity(text, assumptions)
    proved = Lemma("typed", "", identity.hypotheses, identity.statement, auto).prove()
    return proved.theorem.conclusion is identity.statement


@pytest.mark.parametrize("line", lines("sums.txt") + lines("inequalities.txt") + lines("matrix_statements.txt"))
def test_true_statements_are_proved(line):
    assert prove(line)


@pytest.mark.parametrize(
    "line",
    [
        "exp(x) > 1 + x",
        "exp(x) >= 1 + x + x^2/2",
        "sqrt(a*b) < (a+b)/2; a > 0; b > 0",
        "x^2 + y^2 >= 3*x*y",
        "Sum(p[j]*log(p[j]/q[j]), (j,1,k)) >= 0; k >= 1; p[j] > 0; q[j] > 0",
        "Sum(x[j], (j,1,n))^2 <= Sum(x[j]^2, (j,1,n)); n >= 1",
        "inv(A*B) = inv(A)*inv(B); Matrix(A,n,n); Matrix(B,n,n); Invertible(A); Invertible(B)",
        "inv(X.T*X)*X.T*X = Identity(p); Matrix(X,n,p)",
        "trace(A*B*C) = trace(A*C*B); Matrix(A,n,n); Matrix(B,n,n); Matrix(C,n,n)",
        "x.T*A*x > 0; Matrix(A,n,n); Vector(x,n); PositiveDefinite(A)",
        "x.T*A*x >= 0; Matrix(A,n,n); Vector(x,n); Symmetric(A)",
        "PositiveDefinite(X.T*X); Matrix(X,n,p)",
        "det(A + B) = det(A) + det(B); Matrix(A,n,n); Matrix(B,n,n); PositiveDefinite(A)",
    ],
)
def test_false_statements_are_not(line):
    with pytest.raises(ProofError):
        prove(line)
