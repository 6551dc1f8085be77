"""The terms of a q-way layout, which are sets of factors, and the coefficients U′ of Lemma 3."""

from derive.kernel import rules
from derive.language import *
from derive.lemma import derivation, lemma
from derive.library.subsets import alternation, moebius_over_supersets, signs_cancel, supersets
from derive.library.sums import sum_by_fibres, sum_of_one, sum_single, sum_without
from derive.minsun import model
from derive.minsun.coefficients import sum_over_nonempty_subsets, u
from derive.minsun.model import g, total
from derive.proof import Proof
from derive.proof.citing import at, backwards

factors, tau, G = variables("F tau G")
(w,) = families("w")
terms = NonemptySubsets(factors)
AS_BLOCKS = {model.J: terms, model.o: empty}  # each term is a block, and the intercept is the base


def for_terms(t: Term) -> Term:
    return substitute(t, AS_BLOCKS)


Γ, positive = for_terms(model.Γ), for_terms(model.positive)
xi = define("xi", r"\xi(#1)", lambda gamma: Where(factors, lambda i: ForAll(gamma, lambda tau: In(i, tau))))
U = define("U'", "U'_{#1}", lambda tau: Sum(Where(Γ, lambda gamma: Eq(xi(gamma), tau)), lambda gamma: u(gamma)))


def above(tau: Term) -> Term:
    """The terms that hold every factor of τ."""
    return Where(terms, lambda sigma: Subset(tau, sigma))


def strictly_above(tau: Term) -> Term:
    return Without(above(tau), tau)


def shrinkage(tau: Term) -> Term:
    return 1 / (1 + total(above(tau)))


_TERM = (positive, In(tau, terms))


@lemma(
    Eq(Sum(G, lambda tau: U(tau) * w[tau]), Sum(Γ, lambda gamma: Cases(In(xi(gamma), G), u(gamma) * w[xi(gamma)], 0))),
    positive,
)
def grouped_by_term(p: Proof) -> None:
    """A sum over sets of terms, grouped by their intersection."""
    with p.fix("tau", G) as tau:
        chain = p.calc(U(tau) * w[tau]).by(U).by(at(rules.sum_extend, K=Γ))
        chain.to(Sum(Γ, lambda gamma: Cases(Eq(xi(gamma), tau), u(gamma) * w[tau], 0))).done()
    p.calc(p.sides[0]).by(p.result).by(sum_by_fibres).done()


gamma = variable("gamma")


@lemma(Eq(Subset(tau, xi(gamma)), Subset(gamma, above(tau))), In(tau, terms), In(gamma, Γ))
def intersection_holds(p: Proof) -> None:
    """The intersection of some terms holds τ just when each of them does."""


_sum_of_U = Sum(above(tau), lambda sigma: U(sigma))
_sum_of_u = Sum(NonemptySubsets(above(tau)), lambda gamma: u(gamma))


@lemma(Eq(_sum_of_U, _sum_of_u, -1 + shrinkage(tau)), *_TERM)
def sum_by_lemma_2(p: Proof) -> None:
    """The sum of U′ over the terms above one, by Lemma 2(e)."""
    with p.fix("gamma", Γ) as gamma:
        p.use(intersection_holds, gamma=gamma)
        p.have(Eq(In(xi(gamma), above(tau)), Subset(gamma, above(tau))))
    chain = p.calc(_sum_of_U).through(grouped_by_term, G=above(tau), w=lambda tau: 1).by(p.result)
    chain.to(_sum_of_u).done()
    p.calc(_sum_of_u).by(at(sum_over_nonempty_subsets, J=terms)).done()


@derivation(*_TERM)
def sum_above(p: Proof) -> None:
    """Lemma 3: the sum of U′ over the terms above one."""
    p.calc(_sum_of_U).by(at(sum_by_lemma_2)[0]).by(at(sum_by_lemma_2)[1]).done()


@lemma(Eq(supersets(factors, tau), above(tau)), In(tau, terms))
def supersets_are_terms(p: Proof) -> None:
    """A set of factors that holds a term is a term."""


@derivation(*_TERM)
def by_inversion(p: Proof) -> None:
    """U′ by Möbius inversion."""
    inverted = p.use(moebius_over_supersets, J=factors, A=tau, f=lambda sigma: U(sigma))
    chain = p.calc(U(tau)).by(backwards(inverted)).by(supersets_are_terms)
    chain.by(sum_above).done()


def signed_sum(tau: Term) -> Term:
    return Sum(above(tau), lambda sigma: alternation(sigma, tau) * shrinkage(sigma))


B = variable("B")


def _between(tau: Term, top: Term) -> Term:
    return Where(above(tau), lambda sigma: Subset(sigma, top))


@lemma(
    Eq(Sum(_between(tau, B), lambda sigma: alternation(sigma, tau)), Indicator(Eq(tau, B))),
    In(tau, terms),
    In(B, terms),
)
def _signs_between(p: Proof) -> None:
    """The signs of the terms between two terms."""
    cancel = p.use(signs_cancel, J=factors, A=tau, B=B)
    every = Sum(Subsets(factors), lambda S: Cases(And(Subset(tau, S), Subset(S, B)), alternation(S, tau), 0))
    p.calc(p.sides[0]).to(every).to(p.sides[1], using=[cancel]).done()


@lemma(Eq(U(tau), signed_sum(tau) - Indicator(Eq(tau, factors))), *_TERM)
def _one_formula(p: Proof) -> None:
    """Both cases of Lemma 3's formula for U′."""
    p.have(In(factors, terms))
    signs = (
        p.calc(Sum(above(tau), lambda sigma: alternation(sigma, tau)))
        .through(_signs_between, tau=tau, B=factors)
        .done()
    )
    chain = p.calc(U(tau)).by(by_inversion)
    chain.to(Sum(above(tau), lambda sigma: alternation(sigma, tau) * shrinkage(sigma) - alternation(sigma, tau)))
    chain.to(p.sides[1], using=[signs]).done()


@derivation(*_TERM)
def in_closed_form(p: Proof) -> None:
    """Lemma 3: U′ in closed form."""
    p.have(In(factors, terms))
    result = Eq(U(tau), Cases(Eq(tau, factors), -1 + 1 / (1 + g[factors]), signed_sum(tau)))
    with p.assume(Eq(tau, factors)):
        alone = p.have(Eq(above(factors), Set(factors)))
        p.calc(U(tau)).to(U(factors)).by(by_inversion).by(alone, sum_of_one, alone, sum_of_one).to(
            result.args[1]
        ).done()
    with p.assume(Ne(tau, factors)):
        p.have(result, _one_formula)
    p.have(result)


@derivation(*_TERM)
def recursion(p: Proof) -> None:
    """U′ from the terms strictly above."""
    rest = Sum(strictly_above(tau), lambda sigma: U(sigma))
    p.calc(U(tau)).to(_sum_of_U - rest, sum_without).by(sum_above).done()


last, S = variable("i"), variable("S")
_one_short = ForAll(factors, lambda j: Or(In(j, tau), Eq(j, last)))


@lemma(Or(Eq(S, factors), Eq(S, tau)), Subset(tau, S), Subset(S, factors), _one_short)
def _nothing_between(p: Proof) -> None:
    """No set lies strictly between a set and one with one more element."""
    with p.assume(In(last, S)):
        p.have(Subset(factors, S))
    with p.assume(Not(In(last, S))):
        p.have(Subset(S, tau))


@lemma(Subset(strictly_above(tau), Set(factors)), _one_short)
def _only_the_top(p: Proof) -> None:
    """Only all the factors lie above all but one."""
    with p.fix("sigma", strictly_above(tau)) as sigma:
        p.use(_nothing_between, S=sigma)
        p.have(In(sigma, Set(factors)))


@lemma(Eq(G, Set(S)), Subset(G, Set(S)), In(S, G))
def _singleton(p: Proof) -> None:
    """A nonempty subset of a set with one element."""


@lemma(Eq(strictly_above(tau), Set(factors)), In(tau, terms), Ne(tau, factors), _one_short)
def _one_above(p: Proof) -> None:
    """One term lies above all the factors but one."""
    p.have(In(factors, strictly_above(tau)))
    p.use(_only_the_top)
    p.use(_singleton, G=strictly_above(tau), S=factors)


@derivation(*_TERM, In(last, factors), Not(In(last, tau)), _one_short)
def all_but_one_factor(p: Proof) -> None:
    """U′ for all the factors but one."""
    p.have(And(In(factors, terms), Ne(tau, factors)))
    one = p.use(_one_above)
    both = p.calc(total(above(tau))).by(at(rules.sum_split, i=tau)).by(one, sum_of_one).done()
    chain = p.calc(U(tau)).by(recursion).by(one, sum_of_one, both).by(in_closed_form)
    chain.to(1 / (1 + g[tau] + g[factors]) - 1 / (1 + g[factors])).done()


k = variable("k")


def induction_step(tau: Term, size: Term) -> list[Term]:
    """The chain by which the paper goes from the terms above τ to τ itself."""
    higher = strictly_above(tau)

    def signs_below(top: Term) -> Term:
        return Sum(Without(_between(tau, top), tau), lambda sigma: alternation(top, sigma))

    def signed(sigma: Term) -> Term:
        return shrinkage(sigma) * (-1) ** (Size(sigma) - size)

    return [
        U(tau),
        -1 + shrinkage(tau) - Sum(higher, lambda sigma: U(sigma)),
        shrinkage(tau) - Sum(higher, signed_sum),
        shrinkage(tau) - Sum(higher, lambda rho: shrinkage(rho) * signs_below(rho)),
        shrinkage(tau) + Sum(higher, signed),
        Sum(above(tau), signed),
    ]


@lemma(Eq(*induction_step(tau, k)), *_TERM, Ne(tau, factors), Eq(k, Size(tau)))
def downward_induction(p: Proof) -> None:
    """The paper's induction step for U′."""
    _, recursive_form, expanded, swapped, cancelled, whole = p.sides
    higher = strictly_above(tau)
    p.use(recursion)
    p.have(In(factors, higher))
    top = p.have(Eq(Sum(higher, lambda sigma: Indicator(Eq(sigma, factors))), 1), at(sum_single, i=factors))
    p.calc(recursive_form).by(_one_formula).to(expanded, using=[top]).done()

    def summand(sigma: Term, rho: Term) -> Term:
        return Cases(Subset(sigma, rho), shrinkage(rho) * alternation(rho, sigma), 0)

    chain = p.calc(Sum(higher, signed_sum)).to(Sum(higher, lambda sigma: Sum(higher, lambda rho: summand(sigma, rho))))
    chain.by(rules.sum_swap)
    with p.fix("rho", higher) as rho:
        between = Without(_between(tau, rho), tau)
        inner = p.calc(Sum(higher, lambda sigma: summand(sigma, rho))).to(
            Sum(between, lambda sigma: shrinkage(rho) * alternation(rho, sigma))
        )
        inner.to(shrinkage(rho) * Sum(between, lambda sigma: alternation(rho, sigma))).done()
    p.have(Eq(expanded, swapped), chain.by(p.result).done())
    with p.fix("rho", higher) as rho:
        cancel = p.use(_signs_between, B=rho)
        signs = p.calc(Sum(Without(_between(tau, rho), tau), lambda sigma: alternation(rho, sigma))).by(sum_without)
        signs.to(-alternation(rho, tau), using=[cancel]).done()
    p.have(Eq(swapped, cancelled), p.result)
    p.have(Eq(cancelled, whole), sum_without)
