"""Binomial coefficients."""

from derive.language import Cases, Gamma, Integer, Product, Range, define

binomial = define(
    "binomial",
    r"\binom{#1}{#2}",
    lambda n, r: Cases(
        Integer(r),
        Cases(r >= 0, Product(Range(1, r), lambda i: (n - i + 1) / i), 0),
        Gamma(n + 1) / (Gamma(r + 1) * Gamma(n - r + 1)),
    ),
)
