"""The design matrices of a balanced layout: Kronecker products of identities and columns of ones."""

from collections.abc import Callable

from derive.kernel import rules
from derive.kernel.theorem import Theorem
from derive.language import *
from derive.lemma import derivation, lemma
from derive.library.sums import sum_single
from derive.minsun.terms import factors, tau
from derive.proof import Proof
from derive.proof.citing import at, backwards

(a,), (i, sigma) = families("a"), variables("i sigma")
axes = With(factors, 0)  # factor i has a[i] levels, and each cell has a[0] replicates
levels = ForAll(axes, lambda i: And(Integer(a[i]), a[i] >= 1))
observations = Product(axes, a)


def _width(i: Term, tau: Term) -> Term:
    return Cases(In(i, tau), a[i], 1)


def _indicators(i: Term, tau: Term) -> Term:
    """I if the term has factor i, and else a column of ones."""
    return Entries(a[i], _width(i, tau), lambda r, s: Cases(In(i, tau), Indicator(Eq(r, s)), 1))


def _averaging(i: Term, tau: Term) -> Term:
    return Entries(a[i], a[i], lambda r, s: Cases(In(i, tau), Indicator(Eq(r, s)), 1 / a[i]))


def _repeats(i: Term, tau: Term) -> Term:
    return Cases(In(i, tau), 1, a[i])


cells = define("Z", "Z_{#1}", lambda tau: Kronecker(axes, lambda i: _indicators(i, tau)))


def cell_count(tau: Term) -> Term:
    return cells(tau).shape[1]


def cell_size(tau: Term) -> Term:
    return Product(axes, lambda i: _repeats(i, tau))


def cell_means(tau: Term) -> Term:
    return cells(tau) @ (cells(tau).T @ cells(tau)).inv @ cells(tau).T


_ONE_AXIS = (Integer(a[i]), a[i] >= 1)


_inside, _outside = In(i, tau), Not(In(i, tau))


def _entrywise(p: Proof, left: Term, right: Term, *cases: tuple[Term, Callable[[Term, Term], Like] | None]) -> Theorem:
    """Compare entries. In each case the sum on the left has equal terms, or only the one at the index given."""
    widths = {_inside: a[i], _outside: term(1)}
    with p.fix("r", Range(1, left.shape[0])) as r, p.fix("s", Range(1, left.shape[1])) as s:
        claim = Eq(left.args[2][r][s], right.args[2][r][s])
        for case, only in cases:
            with p.assume(case):
                if case in widths:
                    p.have(Eq(_width(i, tau), widths[case]))
                p.have(claim, *([at(sum_single, i=only(r, s))] if only else []))
        p.have(claim)
    return p.have(Eq(left, right), rules.entries_equal)


@lemma(Eq(_indicators(i, tau).T @ _indicators(i, tau), _repeats(i, tau) * Identity(_width(i, tau))), *_ONE_AXIS)
def _axis_gram(p: Proof) -> None:
    """Z′Z for one factor."""
    left = p.calc(p.sides[0]).by(rules.entries_transpose, rules.entries_product)
    right = p.calc(p.sides[1]).by(rules.entries_identity, rules.entries_scale)
    same = _entrywise(p, left.term, right.term, (_inside, lambda r, s: r), (_outside, None))
    left.by(same).by(backwards(right.done())).done()


@lemma(Eq(_indicators(i, tau) @ _indicators(i, tau).T, _repeats(i, tau) * _averaging(i, tau)), *_ONE_AXIS)
def _axis_outer(p: Proof) -> None:
    """ZZ′ for one factor."""
    left = p.calc(p.sides[0]).by(rules.entries_transpose, rules.entries_product)
    right = p.calc(p.sides[1]).by(rules.entries_scale)
    same = _entrywise(p, left.term, right.term, (_inside, lambda r, s: r), (_outside, None))
    left.by(same).by(backwards(right.done())).done()


@lemma(Eq(_averaging(i, tau) @ _averaging(i, sigma), _averaging(i, Meet(tau, sigma))), *_ONE_AXIS)
def _axis_meet(p: Proof) -> None:
    """Averaging twice over a factor is averaging once."""
    left = p.calc(p.sides[0]).by(rules.entries_product)
    cases = (_inside, lambda r, s: r), (In(i, sigma), lambda r, s: s), (And(_outside, Not(In(i, sigma))), None)
    left.by(_entrywise(p, left.term, p.sides[1], *cases)).done()


_gram = cells(tau).T @ cells(tau)


@derivation(levels)
def cells_gram(p: Proof) -> None:
    """All the cells of a term have the same size."""
    chain = p.calc(_gram).by(cells, rules.kronecker_transpose, rules.kronecker_product).by(_axis_gram)
    chain.by(rules.kronecker_scale, rules.kronecker_identity).done()


@lemma(PositiveDefinite(_gram), levels)
def cells_full_rank(p: Proof) -> None:
    """The indicators of a term's cells have full rank."""
    p.use(rules.definite_number, c=cell_size(tau), n=cell_count(tau))
    p.have(PositiveDefinite(_gram), cells_gram)


@derivation(levels)
def cell_means_by_factors(p: Proof) -> None:
    """A term's projection averages over the other factors."""
    p.use(cells_full_rank)
    one = Identity(cell_count(tau))
    p.have(Eq(_gram @ (one / cell_size(tau)), one), cells_gram)
    inverse = p.use(rules.inverse_unique, A=_gram, B=one / cell_size(tau), n=cell_count(tau))
    chain = p.calc(cell_means(tau)).by(inverse).to((cells(tau) @ cells(tau).T) / cell_size(tau))
    chain.by(cells, rules.kronecker_transpose, rules.kronecker_product).by(_axis_outer).by(rules.kronecker_scale)
    chain.to(Kronecker(axes, lambda i: _averaging(i, tau))).done()


@lemma(Eq(cell_means(tau) @ cell_means(sigma), cell_means(Meet(tau, sigma))), levels)
def balanced_meet(p: Proof) -> None:
    """In a balanced layout, the projections of two terms multiply to that of their intersection."""
    for subset in tau, sigma, Meet(tau, sigma):
        p.use(cells_full_rank, tau=subset)
    p.have(Eq(*p.sides), cell_means_by_factors, rules.kronecker_product, _axis_meet)


@lemma(Eq(cell_count(tau), Product(tau, a)), Subset(tau, factors))
def cells_counted(p: Proof) -> None:
    """The number of cells of a term."""
    p.have(Eq(*p.sides), at(rules.product_extend, J=tau, K=axes))


@lemma(Eq(cell_count(tau), 1), Eq(tau, empty))
def one_cell(p: Proof) -> None:
    """The intercept has one cell."""
    p.have(Eq(*p.sides), cells_counted, rules.product_empty)


@lemma(Eq(det(_gram), observations), levels, Eq(tau, empty))
def intercept_gram(p: Proof) -> None:
    """|Z′Z| for the intercept is the number of observations."""
    chain = p.calc(p.sides[0]).by(cells_gram, rules.det_scale, rules.det_identity).by(one_cell)
    chain.to(cell_size(tau)).done()
