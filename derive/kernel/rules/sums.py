"""Induction, and finite sums and products."""

from collections.abc import Callable

from derive.kernel.notation import *
from derive.kernel.rules.rule import Rule, rule
from derive.kernel.rules.variables import (
    J,
    K,
    a,
    b,
    c,
    f,
    f2,
    holds,
    i,
    n,
    r,
    s,
    v,
    x,
)
from derive.kernel.terms import Term

induction = rule(
    "induction",
    "Induction on an integer",
    ForAll(Range(a, b), holds),
    Integer(a),
    Implies(a <= b, holds[a]),
    ForAll(Range(a, b - 1), lambda i: Implies(holds[i], holds[i + 1])),
)
set_induction = rule(
    "set_induction",
    "Induction on a finite set, from its subsets with one element fewer",
    ForAll(Subsets(J), holds),
    ForAll(Subsets(J), lambda S: Implies(ForAll(S, lambda j: holds[Without(S, j)]), holds[S])),
)

# Sums and products


def _finite_laws(name: str, Over: Callable[..., Term], join: Callable[[Term, Term], Term], unit: int) -> list[Rule]:
    return [
        rule(f"{name}_empty", f"An empty {name}", Eq(Over(J, f), unit), Eq(J, empty)),
        rule(
            f"{name}_split",
            f"One term apart from a {name}",
            Eq(Over(J, f), join(f[i], Over(Without(J, i), f))),
            In(i, J),
        ),
        rule(
            f"{name}_extend",
            f"A {name} over a larger set",
            Eq(Over(J, f), Over(K, lambda j: Cases(In(j, J), f[j], unit))),
            Subset(J, K),
        ),
        rule(
            f"{name}_shift",
            f"A {name} with its index shifted",
            Eq(Over(Range(a, b), f), Over(Range(a - c, b - c), lambda j: f[j + c])),
            Integer(c),
        ),
        rule(
            f"{name}_swap",
            f"The order of a double {name}",
            Eq(Over(J, lambda j: Over(K, lambda k: f2[j][k])), Over(K, lambda k: Over(J, lambda j: f2[j][k]))),
        ),
    ]


sum_empty, sum_split, sum_extend, sum_shift, sum_swap = _finite_laws("sum", Sum, Term.__add__, 0)
product_empty, product_split, product_extend, product_shift, product_swap = _finite_laws(
    "product", Product, Term.__mul__, 1
)
product_of_indicators = rule(
    "product_of_indicators",
    "A product of indicators is the indicator of all",
    Eq(Product(J, lambda j: Indicator(holds[j])), Indicator(ForAll(J, holds))),
)
subsets_split = rule(
    "subsets_split",
    "A subset leaves an element out or holds it",
    Eq(Sum(Subsets(J), f), Sum(Subsets(Without(J, i)), lambda S: f[S] + f[With(S, i)])),
    In(i, J),
)
orderings_split = rule(
    "orderings_split",
    "An ordering is an ordering of the rest, then a last element",
    Eq(Sum(Orderings(J), f), Sum(J, lambda j: Sum(Orderings(Without(J, j)), lambda s: f[Put(s, Size(J), j)]))),
    Ne(J, empty),
)
orderings_empty = rule("orderings_empty", "The empty set has one ordering", Eq(Size(Orderings(empty)), 1))
ordering_lists = rule(
    "ordering_lists",
    "An ordering lists each element once",
    Eq(Sum(Range(1, Size(J)), lambda i: f[s[i]]), Sum(J, f)),
    In(s, Orderings(J)),
)
put = rule("put", "A point with one coordinate set", Eq(Put(x, i, v)[r], Cases(Eq(r, i), v, x[r])))

# Vandermonde's convolution, by falling products for any real a and b, and by Γ


def _choose(x: Term, k: Term) -> Term:
    return Product(Range(1, k), lambda i: (x - i + 1) / i)


def _along_a_row(weight: Callable[[Term], Term]) -> Term:
    return Sum(Range(0, n), lambda k: weight(k) / (Gamma(k + 1) * Gamma(n - k + 1)))


vandermonde = rule(
    "vandermonde",
    "Vandermonde's convolution",
    Eq(Sum(Range(0, n), lambda k: _choose(a, k) * _choose(b, n - k)), _choose(a + b, n)),
    Natural(n),
)
vandermonde_rising = rule(
    "vandermonde_rising",
    "Vandermonde's convolution of rising factorials",
    Eq(
        _along_a_row(lambda k: Gamma(a + k) * Gamma(b + n - k)),
        Gamma(a) * Gamma(b) * Gamma(a + b + n) / (Gamma(a + b) * Gamma(n + 1)),
    ),
    Natural(n),
    a > 0,
    b > 0,
)
vandermonde_falling = rule(
    "vandermonde_falling",
    "Vandermonde's convolution of falling factorials",
    Eq(
        _along_a_row(lambda k: 1 / (Gamma(a + k) * Gamma(b + n - k))),
        Gamma(a + b + 2 * n - 1) / (Gamma(a + n) * Gamma(b + n) * Gamma(a + b + n - 1) * Gamma(n + 1)),
    ),
    Natural(n),
    a > 0,
    b > 0,
    a + b + n > 1,
)
