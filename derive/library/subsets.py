"""Sums over the subsets of a set: expanding a product, and Möbius inversion."""

from derive.kernel import rules
from derive.language import *
from derive.lemma import lemma
from derive.library.sums import product_with, sum_delta, sum_single, sum_with, sum_without
from derive.proof import Proof
from derive.proof.citing import at
from derive.proof.induction import set_induction

A, B, J, S = variables("A B J S")
a, f = families("a f")


def alternation(larger: Term, smaller: Term) -> Term:
    return (-1) ** (Size(larger) - Size(smaller))


@lemma(Eq(Sum(Subsets(J), f), f[empty]), Eq(J, empty))
def subsets_of_nothing(p: Proof) -> None:
    """The empty set has one subset."""
    with p.fix("S", Subsets(J)) as S:
        p.have(Eq(S, empty))
    p.have(Eq(*p.sides), at(sum_single, i=empty))


def _expansion(whole: Term) -> Term:
    return Eq(
        Sum(Subsets(whole), lambda S: alternation(whole, S) * Product(S, a)),
        Product(whole, lambda j: a[j] - 1),
    )


@lemma(_expansion(J))
def product_expanded(p: Proof) -> None:
    """A product of differences, multiplied out."""
    with set_induction(p, "T", J, _expansion) as T:
        left, right = _expansion(T).args
        with p.assume(Eq(T, empty)):
            p.have(_expansion(T), subsets_of_nothing, rules.product_empty)
        with p.fix("i", T) as i:
            rest = Without(T, i)
            smaller = p.have(_expansion(rest))
            chain = p.calc(left).by(at(rules.subsets_split, i=i), product_with, sum_with)
            chain.to((a[i] - 1) * smaller.sides[0], sum_without).by(smaller)
            chain.to(right, at(rules.product_split, J=T, i=i)).done()
        p.have(_expansion(T))


def _between(S: Term) -> Term:
    return And(Subset(A, S), Subset(S, B))


@lemma(
    Eq(Sum(Subsets(J), lambda S: Cases(_between(S), (-1) ** Size(S), 0)), Cases(Eq(A, B), (-1) ** Size(A), 0)),
    Subset(A, J),
    Subset(B, J),
)
def signs_cancel(p: Proof) -> None:
    """The sets between two sets are as often odd as even, unless there is just one."""
    left, right = p.sides
    with p.assume(Subset(B, A)):
        p.have(Eq(left, right), at(sum_single, f=left.args[1], i=A))
    with p.fix("i", Minus(B, A)) as i:
        p.have(Ne(A, B))
        p.calc(left).by(at(rules.subsets_split, i=i), sum_with).to(0).to(right).done()


@lemma(Eq(Sum(Subsets(B), lambda S: alternation(B, S)), Indicator(Eq(B, empty))))
def alternating_sum(p: Proof) -> None:
    """The subsets of a nonempty set are as often odd as even."""
    nothing = p.have(Eq(Size(empty), 0), rules.sum_empty)
    cancel = p.use(signs_cancel, J=B, A=empty)
    p.have(Eq(*p.sides), using=[nothing, cancel])


@lemma(Eq(Sum(Subsets(J), lambda B: alternation(J, B) * Sum(Subsets(B), f)), f[J]))
def moebius_over_subsets(p: Proof) -> None:
    """Möbius inversion over subsets."""
    every = Subsets(J)

    def summand(B: Term, A: Term) -> Term:
        return Cases(Subset(A, B), alternation(J, B) * f[A], 0)

    with p.fix("A", every) as A:
        cancel = p.use(signs_cancel, A=A, B=J)
        p.have(Eq(Sum(every, lambda B: summand(B, A)), Cases(Eq(J, A), f[A], 0)), using=[cancel])
    inner = p.result
    chain = p.calc(p.sides[0]).to(Sum(every, lambda B: Sum(Subsets(B), lambda A: alternation(J, B) * f[A])))
    chain.to(Sum(every, lambda B: Sum(every, lambda A: summand(B, A))))
    chain.by(rules.sum_swap).by(inner).by(sum_delta).done()


def supersets(whole: Term, part: Term) -> Term:
    return Where(Subsets(whole), lambda T: Subset(part, T))


@lemma(Eq(Sum(supersets(J, A), lambda S: alternation(S, A) * Sum(supersets(J, S), f)), f[A]), Subset(A, J))
def moebius_over_supersets(p: Proof) -> None:
    """Möbius inversion over supersets."""
    every = Subsets(J)

    def summand(S: Term, B: Term) -> Term:
        return Cases(And(Subset(A, S), Subset(S, B)), alternation(S, A) * f[B], 0)

    with p.fix("B", every) as B:
        cancel = p.use(signs_cancel, B=B)
        p.have(Eq(Sum(every, lambda S: summand(S, B)), Cases(Eq(A, B), f[B], 0)), using=[cancel])
    inner = p.result
    chain = p.calc(p.sides[0]).to(
        Sum(supersets(J, A), lambda S: Sum(supersets(J, S), lambda B: alternation(S, A) * f[B]))
    )
    chain.to(Sum(every, lambda S: Sum(every, lambda B: summand(S, B)))).by(rules.sum_swap).by(inner).by(
        sum_delta
    ).done()
