"""A fault in a proposer costs a proof, never truth: each one here fools the search, and the kernel refuses."""

import pytest

from derive.kernel.signs import NONZERO, POSITIVE
from derive.kernel.terms import Refused
from derive.language import Abs, Cases, Ne, Or, Range, Sum, exp, log, sqrt, variables
from derive.proposers import linear, signs, tableau
from derive.proposers.algebra import Algebra, algebra, with_algebra
from derive.proposers.facts import Facts
from derive.proposers.proofs import Deferred, assumed
from derive.proposers.ratios import Atoms

x, y = variables("x y")
E = exp(y / x)


def seems_equal(facts, left, right):
    return with_algebra(facts, lambda forms: not forms.tidy(forms.form(left - right)))


def is_refused(prove, facts):
    """Whether no theorem comes of it, or only one that assumes more than the facts."""
    try:
        return not prove().hypotheses <= facts.known.keys()
    except Refused:
        return True


def test_a_leak_from_the_scope_of_a_sum(monkeypatch):
    """Inside a sum over 1, …, x it is known that x ≠ 0. That must not cancel x outside it."""
    left = 0 * E + 0 * Sum(Range(1, x), lambda j: E) + x * log(E)
    assert not seems_equal(Facts(), left, y)
    monkeypatch.setattr(Atoms, "copy", lambda self: self)
    monkeypatch.setattr(Algebra, "exponential", remembering_the_first_exponent(Algebra.exponential))
    assert seems_equal(Facts(), left, y)
    assert is_refused(lambda: algebra(Facts(), left, y), Facts())


def remembering_the_first_exponent(exponential):
    def leaking(self, exponent):
        found = exponential(self, exponent)
        if self.outer is not None:
            self.laws.leaked = dict(self.laws.exponents)
        self.laws.exponents.update(getattr(self.laws, "leaked", {}))
        return found

    return leaking


def test_a_divisor_that_is_only_assumed_nonzero(monkeypatch):
    def trusting(self, t):
        self.know_nonzero(t, assumed(Ne(t, 0)))
        return True

    monkeypatch.setattr(Algebra, "is_nonzero", trusting)
    assert seems_equal(Facts(), x / x, 1)
    assert algebra(Facts(), x / x, 1 + 0 * x).hypotheses == {Ne(x, 0)}


@pytest.mark.parametrize(
    ("left", "right"), [(Abs(x), x), (sqrt(x**2), x), (log(x * y), log(x) + log(y)), (x / x, 0 * x + 1)], ids=str
)
def test_a_wrong_sign_in_algebra(monkeypatch, left, right):
    monkeypatch.setattr(Algebra, "signed", lambda self, t: signs.Signed(POSITIVE))
    assert seems_equal(Facts(), left, right)
    assert is_refused(lambda: algebra(Facts(), left, right), Facts())


def test_a_wrong_sign_in_logic(monkeypatch):
    honest = signs.by_arithmetic
    monkeypatch.setattr(signs, "by_arithmetic", lambda t, of: NONZERO if t.op == "add" else honest(t, of))
    assert Facts().holds(Ne(x + y, 0))
    assert is_refused(lambda: tableau.logic(Facts(), Ne(x + y, 0)), Facts())


def test_a_dropped_case(monkeypatch):
    monkeypatch.setattr(tableau, "_options", lambda facts, clause: list(clause.args[:1]))
    facts = Facts().assume(Or(x > 1, x < -1))
    assert tableau.follows(facts, x > 0)
    assert is_refused(lambda: tableau.logic(facts, x > 0), facts)


def test_a_dropped_branch_of_cases(monkeypatch):
    t, honest = Cases(x > 0, 1, -1), signs._by_cases

    def first_only(facts, t):
        return honest(facts.assume(t.args[0]), t)

    monkeypatch.setattr(signs, "_by_cases", first_only)
    assert Facts().holds(t > 0)
    assert is_refused(lambda: tableau.logic(Facts(), t > 0), Facts())


def test_rounding_what_is_no_integer(monkeypatch):
    monkeypatch.setattr(signs, "refutation", lambda system, integers: linear.refutation(system, frozenset({x})))
    facts = Facts().assume(x > 0)
    assert facts.holds(x >= 1)
    assert is_refused(lambda: tableau.logic(facts, x >= 1), facts)


def test_a_fact_without_a_proof():
    facts = Facts().given([(x > 0, Deferred(None, assumed(y > 0)()))])
    assert facts.holds(x + 1 > 0)
    assert is_refused(lambda: tableau.logic(facts, x + 1 > 0), facts)
