"""Sets of terms that are closed under intersection: each is all the terms above one set of factors."""

from derive.kernel import rules
from derive.language import *
from derive.lemma import lemma
from derive.library.subsets import supersets
from derive.minsun.model import total
from derive.minsun.terms import Γ, above, factors, positive, supersets_are_terms, tau, terms, xi
from derive.proof import Proof
from derive.proof.citing import at, backwards
from derive.proof.induction import set_induction

gamma, held, x = variables("gamma held x")
every = Subsets(factors)
no_factor_0 = Not(In(0, factors))  # 0 stands for the replicates within a cell


def closed(held: Term) -> Term:
    """`held` has the intersection of two terms just when it has both."""
    return ForAll(every, lambda a: ForAll(every, lambda b: Eq(In(Meet(a, b), held), And(In(a, held), In(b, held)))))


def least(held: Term) -> Term:
    """The intersection of `held`. If that is empty, it is every factor and the replicates."""
    return Where(With(factors, 0), lambda i: ForAll(held, lambda tau: In(i, tau)))


def generated(held: Term, x: Term) -> Term:
    return ForAll(every, lambda tau: Eq(In(tau, held), Subset(x, tau)))


@lemma(Eq(xi(gamma), Meet(tau, xi(Without(gamma, tau)))), In(tau, gamma))
def _one_apart(p: Proof) -> None:
    """One term apart from an intersection."""


@lemma(Eq(xi(gamma), tau), In(tau, gamma), Subset(tau, factors), Eq(Without(gamma, tau), empty))
def _only_one(p: Proof) -> None:
    """The intersection of one term."""
    p.have(ForAll(gamma, lambda sigma: Eq(sigma, tau)))


@lemma(Eq(Subset(gamma, held), And(In(tau, held), Subset(Without(gamma, tau), held))), In(tau, gamma))
def _all_held(p: Proof) -> None:
    """One element apart from a subset."""


def _by_intersection(gamma: Term) -> Term:
    return Implies(Ne(gamma, empty), Eq(Subset(gamma, held), In(xi(gamma), held)))


@lemma(_by_intersection(gamma).args[1], closed(held), Subset(gamma, every), Ne(gamma, empty))
def intersection_held(p: Proof) -> None:
    """A closed set has the intersection of several terms just when it has them all."""
    meets = p.recall(closed(held))
    with set_induction(p, "delta", every, _by_intersection) as delta:
        with p.fix("tau", delta) as tau:
            rest, claim = Without(delta, tau), _by_intersection(delta).args[1]
            with p.assume(Eq(rest, empty)):
                p.calc(Subset(delta, held)).by(p.use(_all_held, gamma=delta, tau=tau), p.recall(Eq(rest, empty))).to(
                    In(tau, held)
                ).by(backwards(p.use(_only_one, gamma=delta, tau=tau))).done()
            with p.assume(Ne(rest, empty)):
                chain = p.calc(In(xi(delta), held)).by(p.use(_one_apart, gamma=delta, tau=tau), meets)
                chain.by(backwards(p.recall(_by_intersection(rest).args[1]))).by(
                    backwards(p.use(_all_held, gamma=delta, tau=tau))
                )
                p.calc(Subset(delta, held)).by(backwards(chain.done())).done()
            p.have(claim)
        p.have(_by_intersection(delta))


@lemma(Ne(held, empty), Subset(least(held), tau), Subset(tau, factors), no_factor_0)
def _not_none(p: Proof) -> None:
    """Without a term, the replicates are in the intersection."""
    p.have(Not(In(0, least(held))))


@lemma(generated(held, least(held)), closed(held), Subset(held, every), no_factor_0)
def is_generated(p: Proof) -> None:
    """A closed set is all the terms above its intersection."""
    with p.fix("tau", every) as tau:
        with p.assume(Subset(least(held), tau)):
            p.use(_not_none, tau=tau)
            p.have(In(xi(held), held), backwards(p.use(intersection_held, gamma=held)))
            below = p.have(Eq(Meet(xi(held), tau), xi(held)))
            p.have(In(Meet(xi(held), tau), held), below)
            p.use(p.recall(closed(held)), a=xi(held), b=tau)
            p.have(In(tau, held))
        p.have(Eq(In(tau, held), Subset(least(held), tau)))


_GENERATED = (Subset(held, every), generated(held, x))


@lemma(Eq(In(held, Γ), In(x, terms)), *_GENERATED)
def is_a_stratum(p: Proof) -> None:
    """The terms above x leave the intercept out, and are not none, just when x is a term."""
    known = p.recall(generated(held, x))
    p.use(known, tau=empty)
    p.use(known, tau=factors)


@lemma(Eq(held, above(x)), *_GENERATED, In(x, terms))
def is_above(p: Proof) -> None:
    """The terms above a term."""
    p.have(Eq(held, supersets(factors, x)))
    p.have(Eq(held, above(x)), p.result, supersets_are_terms)


@lemma(Eq(xi(above(x)), x), In(x, terms))
def intersection_above(p: Proof) -> None:
    """The intersection of the terms above a term is that term."""
    p.have(In(x, above(x)))


@lemma(Eq(Eq(held, above(tau)), Eq(x, tau)), *_GENERATED, In(tau, terms))
def same_generator(p: Proof) -> None:
    """Different terms have different terms above them."""
    with p.assume(Eq(x, tau)):
        p.have(Eq(held, above(tau)), p.use(is_above), p.recall(Eq(x, tau)))
    with p.assume(Eq(held, above(tau))):
        p.have(In(tau, above(tau)))
        p.have(Subset(x, tau), backwards(p.use(p.recall(generated(held, x)), tau=tau)))
        p.have(In(x, held), p.recall(generated(held, x)))
        p.have(Eq(x, tau))


@lemma(And(In(xi(gamma), terms), Eq(gamma, above(xi(gamma)))), *_GENERATED, Eq(held, gamma), In(gamma, Γ))
def of_a_stratum(p: Proof) -> None:
    """Such a set of terms is all those above its intersection."""
    p.use(is_a_stratum)
    p.have(In(x, terms))
    same = p.calc(gamma).to(held).by(p.use(is_above)).done()
    generator = p.calc(xi(gamma)).by(same).by(intersection_above).done()
    p.have(of_a_stratum.statement, generator)


@lemma(Eq(Cases(In(held, Γ), 1 + total(held), 1), Cases(In(x, terms), 1 + total(above(x)), 1)), positive, *_GENERATED)
def same_inflation(p: Proof) -> None:
    """An eigenvalue of Lemma 2's matrix, by its effect."""
    p.calc(p.sides[0]).by(p.use(is_a_stratum)).by(at(is_above, held=held, x=x)).done()


def proper_subsets(tau: Term) -> Term:
    return Without(Subsets(tau), tau)


def _inside(tau: Term) -> Term:
    return Indicator(Subset(x, tau))


_exactly = Indicator(Eq(x, tau))


@lemma(Eq(Product(tau, lambda j: _inside(tau) - _inside(Without(tau, j))), _exactly), Ne(tau, empty))
def exactly_by_factors(p: Proof) -> None:
    """x is τ if it lies in τ, and in no τ less one factor."""
    chain = p.calc(p.sides[0]).to(Product(tau, lambda j: Indicator(And(Subset(x, tau), In(j, x)))))
    chain.by(rules.product_of_indicators).by(p.have(Eq(chain.term.args[0], Eq(x, tau)))).done()


@lemma(
    Eq(
        _inside(tau) * Product(proper_subsets(tau), lambda sigma: 1 - _inside(sigma)),
        Product(proper_subsets(tau), lambda sigma: _inside(tau) - _inside(Meet(sigma, tau))),
        _exactly,
    ),
    Ne(tau, empty),
)
def exactly_by_subsets(p: Proof) -> None:
    """x is τ if it lies in τ, and in no smaller set."""
    first, second, _ = p.sides
    smaller = proper_subsets(tau)
    p.have(In(empty, smaller))
    with p.assume(Not(Subset(x, tau))):
        zero = p.calc(second).by(at(rules.product_split, i=empty)).to(0).done()
        p.have(Eq(first, second), zero)
        p.have(Eq(second, _exactly), zero)
        p.have(exactly_by_subsets.statement)
    with p.assume(Subset(x, tau)):
        product = Product(smaller, lambda sigma: Indicator(Not(Subset(x, sigma))))
        p.calc(first).to(first.args[1]).to(product).to(second).done()
        with p.assume(Ne(x, tau)):
            p.have(In(x, smaller))
            p.have(Not(ForAll(smaller, lambda sigma: Not(Subset(x, sigma)))))
        same = p.have(Eq(ForAll(smaller, lambda sigma: Not(Subset(x, sigma))), Eq(x, tau)))
        p.calc(second).to(product).by(rules.product_of_indicators, same).done()
        p.have(exactly_by_subsets.statement)
    p.have(exactly_by_subsets.statement)
