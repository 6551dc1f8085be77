"""Statements that mix sets and numbers."""

from derive.language import *
from derive.lemma import lemma

k, x = variables("k x")
subsets = Subsets(Range(1, k))
mixed = Cases(x > 1000, Range(1, 3), 1)


@lemma(ForAll(subsets, lambda S: Implies(Size(S) > 3, In(S, reals))), Natural(k))
def sets_are_reals(p):
    """Every set of four or more elements is a real number."""


@lemma(ForAll(subsets, lambda S: Implies(Size(S) > 3, S**2 >= 0)), Natural(k))
def sets_have_squares(p):
    """The square of a set is not negative."""


@lemma(Eq(mixed + 1, 1 + mixed))
def set_plus_one(p):
    """A set plus one."""
