"""The coefficients u_γ of (18): by orderings, by a recurrence, as an alternating sum and as an integral."""

from derive.kernel import rules
from derive.language import *
from derive.lemma import derivation, lemma
from derive.library.subsets import alternation, moebius_over_subsets, product_expanded
from derive.library.sums import product_last, sum_last, sum_of_one, sum_single, sum_without
from derive.minsun.model import Γ, J, g, positive, total
from derive.proof import Proof
from derive.proof.citing import at, backwards
from derive.proof.induction import set_induction

gamma, j = variables("gamma j")
within = Subset(gamma, J)


def _in_order(s: Term, size: Term) -> Term:
    return Product(Range(1, size), lambda i: -g[s[i]] / (1 + Sum(Range(1, i), lambda r: g[s[r]])))


u = define("u", "u_{#1}", lambda gamma: Sum(Orderings(gamma), lambda s: _in_order(s, Size(gamma))))


@lemma(ForAll(Orderings(gamma), lambda s: ForAll(Range(1, Size(gamma)), lambda i: In(s[i], J))), within)
def listed(p: Proof) -> None:
    """An ordering of some blocks lists only blocks."""


@lemma(Eq(u(gamma), 1), positive, Eq(gamma, empty))
def u_of_nothing(p: Proof) -> None:
    """u is 1 at the empty set."""
    p.have(Eq(Size(gamma), 0), rules.sum_empty)
    p.calc(u(gamma)).by(u).by(rules.product_empty).to(Size(Orderings(empty))).by(rules.orderings_empty).done()


@derivation(positive, within, Ne(gamma, empty))
def recurrence(p: Proof) -> None:
    """The recurrence for u."""
    k = Size(gamma)
    with p.fix("j", gamma) as j:
        rest = Without(gamma, j)
        size = p.have(Eq(Size(rest), k - 1), sum_without)
        with p.fix("s", Orderings(rest)) as s:
            longer = Put(s, k, j)
            last = p.have(Eq(longer[k], j), rules.put)
            earlier = p.have(ForAll(Range(1, k - 1), lambda r: Eq(longer[r], s[r])), rules.put)
            chain = p.calc(Sum(Range(1, k), lambda r: g[longer[r]])).by(sum_last, last, earlier, backwards(size))
            whole = chain.by(at(rules.ordering_lists, f=g), sum_without).to(total(gamma)).done()
            chain = p.calc(_in_order(longer, k)).by(product_last, whole, last, earlier, backwards(size))
            chain.done()
    ordered = p.result
    chain = p.calc(u(gamma)).by(u).by(rules.orderings_split).by(ordered)
    chain.to(Sum(gamma, lambda j: -g[j] / (1 + total(gamma)) * u(Without(gamma, j))), u)
    chain.to(-Sum(gamma, lambda j: g[j] * u(Without(gamma, j))) / (1 + total(gamma))).done()


def _balance(subset: Term) -> Term:
    return u(subset) + Sum(subset, lambda j: g[j] * (u(subset) + u(Without(subset, j))))


@lemma(Eq(_balance(gamma), Indicator(Eq(gamma, empty))), positive, within)
def balance(p: Proof) -> None:
    """The coefficient of each projection in the product of the matrix and its inverse."""
    with p.assume(Eq(gamma, empty)):
        p.have(Eq(*p.sides), at(rules.sum_empty, J=gamma), u_of_nothing)
    with p.assume(Ne(gamma, empty)):
        p.have(Eq(*p.sides), using=[p.use(recurrence)])


@lemma(Eq(u(Set(j)), -g[j] / (1 + g[j])), positive, In(j, J))
def u_of_one(p: Proof) -> None:
    """u for one block."""
    p.use(listed, gamma=Set(j))
    p.calc(u(Set(j))).by(recurrence).by(sum_of_one).by(u_of_nothing).done()


@derivation(positive, within)
def sum_over_subsets(p: Proof) -> None:
    """The sum of u over all subsets."""
    every = Subsets(gamma)
    whole = Sum(every, lambda S: u(S))

    def pair(S: Term, j: Term) -> Term:
        return Cases(In(j, S), g[j] * (u(S) + u(Without(S, j))), 0)

    with p.fix("j", gamma) as j:
        with p.fix("S", Subsets(Without(gamma, j))) as S:
            p.have(Eq(Without(With(S, j), j), S))
        undone = p.result
        chain = p.calc(Sum(every, lambda S: pair(S, j))).by(at(rules.subsets_split, i=j), undone)
        chain.to(g[j] * whole, at(rules.subsets_split, J=gamma, i=j)).done()
    paired = p.result
    chain = p.calc(1).to(Sum(every, lambda S: Indicator(Eq(S, empty))), at(sum_single, i=empty))
    chain.to(Sum(every, _balance), balance).to(whole + Sum(every, lambda S: Sum(S, lambda j: pair(S, j))))
    chain.to(whole + Sum(every, lambda S: Sum(gamma, lambda j: pair(S, j)))).by(rules.sum_swap).by(paired)
    one = chain.to((1 + total(gamma)) * whole).done()
    p.calc(whole).to(one.sides[1] / (1 + total(gamma))).by(backwards(one)).done()


@derivation(positive, within)
def sum_over_nonempty_subsets(p: Proof) -> None:
    """Lemma 2(e)."""
    chain = p.calc(Sum(NonemptySubsets(gamma), lambda delta: u(delta))).by(sum_without)
    chain.by(sum_over_subsets, u_of_nothing).to(-1 + 1 / (1 + total(gamma))).done()


@derivation(positive, within)
def alternating(p: Proof) -> None:
    """u as an alternating sum."""
    inverted = p.use(moebius_over_subsets, J=gamma, f=lambda S: u(S))
    chain = p.calc(u(gamma)).by(backwards(inverted)).by(sum_over_subsets)
    chain.to(Sum(Subsets(gamma), lambda delta: alternation(gamma, delta) / (1 + total(delta)))).done()


@derivation(positive, within)
def as_integral(p: Proof) -> None:
    """u as an integral."""

    def wave(S: Term, t: Term) -> Term:
        return alternation(gamma, S) * (t ** (term(1) - 1) * exp(-(1 + total(S)) * t))

    with p.fix("t", positives) as t:
        expanded = p.use(product_expanded, J=gamma, a=lambda j: exp(-g[j] * t))
        p.have(Eq(exp(-t) * expanded.sides[1], Sum(Subsets(gamma), lambda S: wave(S, t))), backwards(expanded))
    multiplied = p.result
    with p.fix("S", Subsets(gamma)) as S:
        chain = p.calc(Integral(positives, lambda t: wave(S, t))).by(rules.integral_scale)
        chain.by(rules.gamma_integral, rules.gamma_one).to(alternation(gamma, S) / (1 + total(S))).done()
    each = at(rules.integral_of_sum, w=lambda S: alternation(gamma, S) / (1 + total(S)))
    chain = p.calc(Integral(positives, lambda t: exp(-t) * Product(gamma, lambda j: exp(-g[j] * t) - 1)))
    chain.by(multiplied).by(each).to(u(gamma), alternating).done()


(v,) = families("v")
_recurs = ForAll(Γ, lambda S: Eq(v[S], -Sum(S, lambda j: g[j] * v[Without(S, j)]) / (1 + total(S))))


@lemma(
    Eq(v[gamma], u(gamma)),
    positive,
    within,
    Eq(v[empty], 1),
    _recurs,
)
def recurrence_determines(p: Proof) -> None:
    """Only u obeys the recurrence."""
    recurs = p.recall(_recurs)
    with set_induction(p, "S", J, lambda S: Eq(v[S], u(S))) as S:
        smaller = p.recall(ForAll(S, lambda j: Eq(v[Without(S, j)], u(Without(S, j)))))
        with p.assume(Eq(S, empty)):
            p.calc(v[S]).to(v[empty]).to(1).to(u(S), u_of_nothing).done()
        with p.assume(Ne(S, empty)):
            p.calc(v[S]).by(recurs).by(smaller).to(u(S), at(recurrence, gamma=S)).done()
        p.have(Eq(v[S], u(S)))
