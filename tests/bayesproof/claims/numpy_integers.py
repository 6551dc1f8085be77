"""Fraction(np.int64) keeps 64-bit fields, which wrap round."""

from fractions import Fraction

import numpy as np

from derive.language import *
from derive.lemma import lemma

(x,) = variables("x")
N = term(Fraction(np.int64(3_500_000_000)))  # a count read from an array


@lemma(x < 0, N * N * x > 0)
def wrong_sign(p):
    """If N^2 x > 0 then x < 0."""
