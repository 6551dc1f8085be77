"""The automatic prover on integrals, series and special functions: what it proves, and what it must not.

Every fourth true statement is run, and all of them if the environment variable ALL_CASES is set.
"""

import os
from pathlib import Path

import pytest

from derive.language import Eq
from derive.lemma import Lemma, ProofError
from derive.parsing import parse_identity, parse_quantity
from derive.proof import Proof
from derive.tactics.auto import auto
from derive.tactics.auto.goals import Goals

LINES = [line for line in Path(__file__).with_name("calculus_cases.txt").read_text().splitlines() if line[0] != "#"]

# Each is one of the true statements without a condition that it needs, or with a slip in it.
FALSE = [
    "Integral(exp(t*x)*exp(-b*x), (x,0,oo)) = 1/(b-t); b>0",
    "Integral(x*(1+x^2)^(-a), (x,-oo,oo)) = 0; a>1/2",
    "Integral(x^(a-1)*log(x)*exp(-x), (x,0,oo)) = Gamma(a)*digamma(a); a>-1; a!=0",
    "Integral(x^(-2), (x,0,1)) = -1",
    "Integral(sin(x)/x, (x,0,oo)) = Integral(sin(2*x)/x, (x,0,oo))",
    "Integral(exp(-x)/x, (x,0,oo)) = Integral(exp(-2*x)/x, (x,0,oo))",
    "Integral(lam*exp(-lam*x), (x,0,oo))*Integral(1/(1+x), (x,0,oo)) > 0; lam>0",
    "Sum(z^k, (k,0,oo)) = 1/(1-z); z<1",
    "Sum(k^(-s)/zeta(s), (k,1,oo)) = 1; s>0",
    "Sum(lam^k/factorial(k), (k,1,oo)) = exp(lam); lam>0",
    "Sum(k*r*Beta(k,r+1), (k,1,oo)) = r/(r-1); r>0; r!=1",
    "atan(x)+atan(1/x) = pi/2; x!=0",
    "asin(sin(x)) = x; 0<x<pi",
    "lowergamma(1/2,x^2) = sqrt(pi)*erf(x)",
    "hyper([a,b],[c],z) = (1-z)^(-b)*hyper([a,c-b],[c],z/(z-1)); c>0; z<1",
]


def read(line):
    statement, *assumptions = line.split("; ")
    return parse_identity(statement, assumptions)


def prove(hypotheses, statement):
    return Lemma("case", "", hypotheses, statement, auto).prove()


@pytest.mark.parametrize("line", LINES[:: 1 if os.environ.get("ALL_CASES") else 4])
def test_true_statements_are_proved(line):
    identity = read(line)
    assert prove(identity.hypotheses, identity.statement).theorem.conclusion is identity.statement


@pytest.mark.parametrize("line", [line for line in LINES[1::24] if " = " in line])
def test_a_changed_value_is_not_proved(line):
    identity = read(line)
    left, right = identity.statement.args
    with pytest.raises(ProofError):
        prove(identity.hypotheses, Eq(left, right + 1))


@pytest.mark.parametrize("line", FALSE)
def test_false_statements_are_not_proved(line):
    identity = read(line)
    with pytest.raises(ProofError):
        prove(identity.hypotheses, identity.statement)


@pytest.mark.parametrize(
    ("text", "assumptions", "expected"),
    [
        ("Integral(b*exp(-b*x), (x,0,z))", ["b>0", "z>0"], "1 − exp(−b z)"),
        ("Sum(k*m^k*exp(-m)/factorial(k), (k,0,oo))", ["m>0"], "m"),
    ],
)
def test_values_are_readable(text, assumptions, expected):
    quantity = parse_quantity(text, assumptions)
    assert str(Goals().evaluated(Proof(quantity.hypotheses).scope, quantity.statement).sides[1]) == expected
