"""Finite sums and products."""

from derive.kernel import rules
from derive.language import *
from derive.lemma import lemma
from derive.proof import Proof
from derive.proof.citing import at

a, b, c, i, J, K = variables("a b c i J K")
f, h, phi = families("f h phi")
f2 = variable("f", 2)


@lemma(Eq(Sum(J, f), f[i]), In(i, J), ForAll(J, lambda j: Implies(Ne(j, i), Eq(f[j], 0))))
def sum_single(p: Proof) -> None:
    """A sum with one nonzero term."""
    p.calc(Sum(J, f)).by(rules.sum_split).to(f[i] + 0).done()


@lemma(Eq(Sum(J, lambda j: Cases(Eq(i, j), f[j], 0)), Cases(In(i, J), f[i], 0)))
def sum_delta(p: Proof) -> None:
    """A sum against a Kronecker delta."""
    left, right = p.sides
    with p.assume(In(i, J)):
        p.have(Eq(left, right), sum_single)
    with p.assume(Not(In(i, J))):
        p.calc(left).to(0).to(right).done()


@lemma(
    Eq(
        Sum(K, lambda k: Sum(J, lambda j: Cases(Eq(phi[j], k), f2[j][k], 0))),
        Sum(J, lambda j: Cases(In(phi[j], K), f2[j][phi[j]], 0)),
    )
)
def sum_by_fibres(p: Proof) -> None:
    """A sum, grouped by the value of a function of its index."""
    p.calc(p.sides[0]).by(rules.sum_swap).by(sum_delta).done()


@lemma(
    Eq(
        Product(K, lambda k: f[k] ** (c * Sum(J, lambda j: Indicator(Eq(phi[j], k))))),
        Product(J, lambda j: Cases(In(phi[j], K), f[phi[j]], 1)) ** c,
    ),
    ForAll(K, lambda k: f[k] > 0),
)
def product_by_fibres(p: Proof) -> None:
    """A product, grouped by the value of a function of its index."""
    chain = p.calc(p.sides[0])
    chain.to(exp(c * Sum(K, lambda k: Sum(J, lambda j: Cases(Eq(phi[j], k), log(f[k]), 0))))).by(sum_by_fibres)
    chain.to(exp(c * Sum(J, lambda j: log(Cases(In(phi[j], K), f[phi[j]], 1))))).done()


@lemma(Eq(Sum(Range(a, b), f), f[a] + Sum(Range(a + 1, b), f)), Integer(a), a <= b)
def sum_first(p: Proof) -> None:
    """The first term apart from a sum."""
    p.have(Eq(*p.sides), at(rules.sum_split, J=Range(a, b), i=a))


@lemma(Eq(Sum(Range(a, b), f), f[b] + Sum(Range(a, b - 1), f)), Integer(b), a <= b)
def sum_last(p: Proof) -> None:
    """The last term apart from a sum."""
    p.have(Eq(*p.sides), at(rules.sum_split, J=Range(a, b), i=b))


@lemma(Eq(Product(Range(a, b), f), f[a] * Product(Range(a + 1, b), f)), Integer(a), a <= b)
def product_first(p: Proof) -> None:
    """The first factor apart from a product."""
    p.have(Eq(*p.sides), at(rules.product_split, J=Range(a, b), i=a))


@lemma(Eq(Product(Range(a, b), f), f[b] * Product(Range(a, b - 1), f)), Integer(b), a <= b)
def product_last(p: Proof) -> None:
    """The last factor apart from a product."""
    p.have(Eq(*p.sides), at(rules.product_split, J=Range(a, b), i=b))


@lemma(Sum(J, f) > 0, In(i, J), f[i] > 0, ForAll(J, lambda j: f[j] >= 0))
def sum_positive(p: Proof) -> None:
    """A sum of nonnegative terms, one of them positive."""
    p.use(rules.sum_split)


@lemma(Eq(Sum(With(J, i), f), f[i] + Sum(J, f)), Not(In(i, J)))
def sum_with(p: Proof) -> None:
    """A sum with one more term."""
    p.have(Eq(*p.sides), at(rules.sum_split, J=With(J, i), i=i))


@lemma(Eq(Sum(Without(J, i), f), Sum(J, f) - f[i]), In(i, J))
def sum_without(p: Proof) -> None:
    """A sum with one term fewer."""
    p.have(Eq(*p.sides), at(rules.sum_split, J=J, i=i))


@lemma(Eq(Product(With(J, i), f), f[i] * Product(J, f)), Not(In(i, J)))
def product_with(p: Proof) -> None:
    """A product with one more factor."""
    p.have(Eq(*p.sides), at(rules.product_split, J=With(J, i), i=i))


@lemma(Eq(Sum(J, lambda j: Indicator(Eq(i, j)) * f[j]), Cases(In(i, J), f[i], 0)))
def sum_pick(p: Proof) -> None:
    """A sum against an indicator of one index."""
    p.calc(p.sides[0]).through(sum_delta, J=J, i=i, f=f).done()


@lemma(Eq(Sum(Minus(K, J), f), Sum(K, f) - Sum(J, f)), Subset(J, K))
def sum_complement(p: Proof) -> None:
    """A sum over the rest of a set."""
    p.have(Eq(*p.sides), at(rules.sum_extend, J=J, K=K), at(rules.sum_extend, J=Minus(K, J), K=K))


@lemma(Eq(Sum(Set(i), f), f[i]))
def sum_of_one(p: Proof) -> None:
    """A sum of one term."""
    p.have(Eq(*p.sides), at(sum_single, i=i))


@lemma(Eq(Product(Set(i), f), f[i]))
def product_of_one(p: Proof) -> None:
    """A product of one factor."""
    p.have(Eq(*p.sides), at(rules.product_split, i=i), rules.product_empty)


A, B, C = (variable(name, 0, "truth") for name in "ABC")


@lemma(Eq(C, And(A, B)), Eq(Indicator(A) * Indicator(B), Indicator(C)))
def both_by_indicators(p: Proof) -> None:
    """A product of indicators is the indicator of both."""
    for impossible in And(C, Not(A)), And(C, Not(B)), And(Not(C), A, B):
        with p.assume(impossible):
            p.have(false)
