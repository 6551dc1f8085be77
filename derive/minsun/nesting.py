"""The paper's own proof of Lemma 2(e): nested sums that collapse from the inside."""

from collections.abc import Callable

from derive.language import *
from derive.lemma import Lemma, lemma
from derive.library.sums import sum_complement, sum_of_one, sum_with
from derive.minsun.coefficients import sum_over_nonempty_subsets, u
from derive.minsun.model import g, total
from derive.proof import Proof
from derive.proof.citing import at
from derive.proof.induction import induction

k, repeats = variables("k repeats")
_all = Range(1, k)
_positive = ForAll(_all, lambda j: g[j] > 0)
distinct = Eq(repeats, 0)  # no index of a sum is that of a sum outside it
_sum_of_u = Sum(NonemptySubsets(_all), lambda gamma: u(gamma))


def _level(used: Term, so_far: Term, inner: Callable[[Term, Term], Term]) -> Term:
    """One sum, inside those whose indices are `used` and whose g's add up to `so_far`."""
    indices = Where(_all, lambda j: Or(Not(In(j, used)), Ne(repeats, 0)))
    return Sum(indices, lambda j: -g[j] / (1 + so_far + g[j]) * inner(With(used, j), so_far + g[j]))


def _nest(name: str, innermost: Callable[[Term], Like]) -> Definition:
    """1 + Σ … (1 + Σ … innermost), with d sums."""
    return recursive(
        name,
        name + "_{#1}(#2, #3)",
        lambda itself, d, S, s: Cases(d <= 0, innermost(s), 1 + _level(S, s, lambda S, s: itself[d - 1][S][s])),
        lambda d, S, s: s >= 0,
    )


def _collapsed(so_far: Term) -> Term:
    return (1 + so_far) / (1 + total(_all))


_whole, _cut_short = _nest("F", lambda s: 1), _nest("H", _collapsed)


def _outermost(nest: Definition, depth: Term) -> Term:
    return Sum(_all, lambda j: -g[j] / (1 + g[j]) * nest(depth, Set(j), g[j]))


(S,) = variables("S")


@lemma(
    Eq(_level(S, total(S), lambda S, s: _collapsed(s)), _collapsed(total(S)) - 1), _positive, distinct, Subset(S, _all)
)
def _one_level(p: Proof) -> None:
    """The innermost sum."""
    left = p.sides[0]
    chain = p.calc(left).by(p.have(Eq(left.args[0], Minus(_all, S)))).to(-total(Minus(_all, S)) / (1 + total(_all)))
    chain.by(sum_complement).done()


@lemma(Eq(total(S), total(_all)), Subset(S, _all), Size(S) >= Size(_all))
def _none_left(p: Proof) -> None:
    """A subset with as many elements is the whole set."""
    p.use(sum_complement, K=_all, J=S, f=lambda j: 1)
    with p.fix("j", Minus(_all, S)):
        p.have(false)
    p.have(Eq(S, _all))


def _collapsing(nest: Definition, deep_enough: Callable[[Term, Term], Term], *at_the_bottom: Lemma) -> Lemma:
    """By induction on the number of sums, a nest that is deep enough is (1 + the g's so far)/(1 + all the g's)."""

    def claim(d: Term, S: Term) -> Term:
        return Implies(deep_enough(d, S), Eq(nest(d, S, total(S)), _collapsed(total(S))))

    def for_all_sets(d: Term) -> Term:
        return ForAll(Subsets(_all), lambda S: claim(d, S))

    def without_a_sum(p: Proof, d: Term, S: Term) -> None:
        known = [p.use(fact, S=S) for fact in at_the_bottom]
        p.calc(nest(d, S, total(S))).by(nest).to(_collapsed(total(S)), using=known).done()

    @lemma(ForAll(Range(-3, k), for_all_sets), Natural(k), _positive, distinct)
    def nest_collapses(p: Proof) -> None:
        """A nest of sums collapses from the inside."""
        with p.fix("S", Subsets(_all)) as S, p.assume(deep_enough(term(-3), S)):
            without_a_sum(p, term(-3), S)
        with induction(p, "d", -3, k, for_all_sets) as d:
            shallower = p.recall(for_all_sets(d))
            with p.fix("S", Subsets(_all)) as S, p.assume(deep_enough(d + 1, S)):
                with p.assume(d < 0):
                    without_a_sum(p, d + 1, S)
                with p.assume(d >= 0):
                    rest = Minus(_all, S)
                    with p.fix("j", rest) as j:
                        more = p.use(sum_with, J=S, i=j, f=g)
                        p.use(sum_with, J=S, i=j, f=lambda j: 1)
                        p.have(deep_enough(d, With(S, j)))
                        inner = p.have(claim(d, With(S, j)).args[1], shallower)
                        p.have(
                            Eq(nest(d + 1 - 1, With(S, j), total(S) + g[j]), _collapsed(total(S) + g[j])),
                            using=[more, inner],
                        )
                    inside = p.result
                    chain = p.calc(nest(d + 1, S, total(S))).by(nest).by(inside)
                    chain.to(1 + _level(S, total(S), lambda S, s: _collapsed(s)))
                    chain.to(_collapsed(total(S)), at(_one_level, S=S)).done()
                p.have(claim(d + 1, S).args[1])

    return nest_collapses


_whole_collapses = _collapsing(_whole, lambda d, S: Size(S) + d >= Size(_all), _none_left)
_cut_short_collapses = _collapsing(_cut_short, lambda d, S: true)
_result = -1 + 1 / (1 + total(_all))


@lemma(
    Eq(_sum_of_u, _outermost(_whole, k - 1), _outermost(_cut_short, k - 2), _outermost(_cut_short, k - 3)),
    Natural(k),
    _positive,
    distinct,
)
def nested_sums(p: Proof) -> None:
    """The sum of u as nested sums, and its first two collapses."""
    p.have(Eq(Size(_all), k))
    p.calc(_sum_of_u).by(at(sum_over_nonempty_subsets, J=_all)).done()
    for nest, collapses, depth in (
        (_whole, _whole_collapses, k - 1),
        (_cut_short, _cut_short_collapses, k - 2),
        (_cut_short, _cut_short_collapses, k - 3),
    ):
        with p.fix("j", _all) as j:
            alone = p.use(sum_of_one, i=j, f=g)
            p.use(sum_of_one, i=j, f=lambda j: 1)
            inner = p.use(collapses, d=depth, S=Set(j))
            p.have(Eq(nest(depth, Set(j), g[j]), _collapsed(g[j])), using=[alone, inner])
        p.calc(_outermost(nest, depth)).by(p.result).to(_result).done()


@lemma(
    Eq(
        _sum_of_u,
        Sum(_all, lambda j: -g[j] / (1 + g[j]) * _collapsed(g[j])),
        -total(_all) / (1 + total(_all)),
        _result,
    ),
    _positive,
)
def last_collapse(p: Proof) -> None:
    """The outermost sum."""
    p.calc(_sum_of_u).by(at(sum_over_nonempty_subsets, J=_all)).done()
