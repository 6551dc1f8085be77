"""Commuting projections, written by their eigenvalues in a common basis."""

from derive.kernel import rules
from derive.language import *
from derive.lemma import lemma
from derive.library.matrices import definite_inverse
from derive.library.sums import sum_delta, sum_positive
from derive.minsun.model import (
    COMMUTING,
    DESIGN,
    Γ,
    A,
    I,
    J,
    K,
    N,
    P,
    P_of,
    block,
    commute,
    dimension,
    form,
    g,
    gram,
    inflation,
    n,
    nu,
    o,
    p_,
    total,
    unexplained,
    y,
)
from derive.proof import Proof
from derive.proof.citing import at, backwards
from derive.tactics.spectral import diagonalised, projection

gamma, delta, j, G, r = variables("gamma delta j G r")
(f,) = families("f")
PROJECTIONS = (*DESIGN, *COMMUTING)
columns = Range(1, n)


@lemma(And(Eq(P(j).T, P(j)), Eq(P(j) @ P(j), P(j))), *DESIGN, In(j, K))
def projects(p: Proof) -> None:
    """Each Pⱼ is symmetric and idempotent."""
    inverse = p.use(definite_inverse, A=gram(j), n=p_[j])
    p.have(And(Eq(P(j).T, P(j)), Eq(P(j) @ P(j), P(j))), P, using=[inverse])


@lemma(Eq(trace(P(j)), p_[j]), *DESIGN, In(j, K))
def trace_of_projection(p: Proof) -> None:
    """The trace of Pⱼ is the number of columns of Xⱼ."""
    inverse = p.use(definite_inverse, A=gram(j), n=p_[j])
    turned = p.have(Eq(block(j).T @ (block(j) @ gram(j).inv), Identity(p_[j])), using=[inverse])
    p.calc(trace(P(j))).by(P, rules.trace_cyclic, turned).done()


@lemma(ForAll(K, lambda i: ForAll(K, lambda j: commute(i, j))), *PROJECTIONS)
def all_commute(p: Proof) -> None:
    """(13), for any two blocks."""
    with p.fix("i", K) as i, p.fix("j", K) as j:
        with p.assume(Eq(i, o)):
            with p.assume(Eq(j, o)):
                p.have(commute(i, j))
            with p.assume(In(j, J)):
                p.have(commute(i, j))
            p.have(commute(i, j))
        with p.assume(And(In(i, J), Eq(j, o))):
            p.have(commute(j, i))
            p.have(commute(i, j))
        with p.assume(And(In(i, J), In(j, J))):
            p.have(commute(i, j))
        p.have(commute(i, j))


Q = named("Q", "Q", Eigenbasis(K, lambda j: P(j)))
S = define("S", "S_{#1}", lambda r: Eigenspace(K, lambda j: P(j), r))  # the blocks that keep column r of Q


@lemma(
    And(
        Eq(Q.T @ Q, I),
        ForAll(columns, lambda r: Subset(S(r), K)),
        ForAll(K, lambda j: Eq(P(j), projection(Q, lambda r: In(j, S(r))))),
    ),
    *PROJECTIONS,
)
def common_basis(p: Proof) -> None:
    """The projections have a common orthogonal basis of eigenvectors."""
    with p.fix("j", K) as j:
        p.use(projects, j=j)
    p.use(all_commute)
    p.use(rules.spectral_theorem, J=K, P=lambda j: P(j))
    p.have(common_basis.statement, Q, S)


_single = at(common_basis)[1]


@lemma(Eq(P_of(gamma), projection(Q, lambda r: Subset(gamma, S(r)))), *PROJECTIONS, Subset(gamma, K))
def product_diagonal(p: Proof) -> None:
    """The eigenvalues of a product of projections."""
    p.use(common_basis)
    p.calc(P_of(gamma)).by(P_of, diagonalised(Q, _single), rules.product_of_indicators).done()


@lemma(Eq(A(gamma), projection(Q, lambda r: Eq(S(r), gamma))), *PROJECTIONS, Subset(gamma, K))
def stratum_diagonal(p: Proof) -> None:
    """The eigenvalues of A."""
    p.use(common_basis)
    rest = Minus(K, gamma)
    chain = p.calc(A(gamma)).by(A, diagonalised(Q, _single, product_diagonal))
    chain.to(
        Diagonal(Q, lambda r: Indicator(Subset(gamma, S(r))) * Product(rest, lambda j: Indicator(Not(In(j, S(r))))))
    )
    chain.by(rules.product_of_indicators).done()


by_eigenvalues = diagonalised(Q, _single, product_diagonal, stratum_diagonal)


@lemma(Eq(dimension(gamma), Sum(columns, lambda r: Indicator(Eq(S(r), gamma)))), *PROJECTIONS, Subset(gamma, K))
def dimension_counts(p: Proof) -> None:
    """The rank of A counts columns of the common basis."""
    p.use(common_basis)
    p.calc(dimension(gamma)).by(dimension, by_eigenvalues).done()


@lemma(Eq(p_[j], Sum(columns, lambda r: Indicator(In(j, S(r))))), *PROJECTIONS, In(j, K))
def width_counts(p: Proof) -> None:
    """The width of a block counts columns of the common basis."""
    p.use(common_basis)
    p.calc(p_[j]).by(backwards(trace_of_projection)).by(by_eigenvalues).done()


@lemma(
    Eq(Sum(G, lambda gamma: f[gamma] * A(gamma)), Diagonal(Q, lambda r: Cases(In(S(r), G), f[S(r)], 0))),
    *PROJECTIONS,
    Subset(G, Subsets(K)),
)
def combination(p: Proof) -> None:
    """The eigenvalues of a combination of the A's."""
    p.use(common_basis)
    chain = p.calc(p.sides[0]).by(by_eigenvalues)
    chain.to(Diagonal(Q, lambda r: Sum(G, lambda gamma: Cases(Eq(S(r), gamma), f[gamma], 0)))).by(sum_delta).done()


@lemma(Eq(Sum(G, lambda gamma: A(gamma)), projection(Q, lambda r: In(S(r), G))), *PROJECTIONS, Subset(G, Subsets(K)))
def sum_of_strata(p: Proof) -> None:
    """The eigenvalues of a sum of the A's."""
    p.calc(p.sides[0]).through(combination, G=G, f=lambda gamma: 1).done()


def inflated(r: Term) -> Term:
    return Cases(In(S(r), Γ), 1 + total(S(r)), 1)


@lemma(Eq(inflation, Diagonal(Q, inflated)), *PROJECTIONS)
def inflation_diagonal(p: Proof) -> None:
    """The eigenvalues of I + Σ gⱼ(I − P₀)Pⱼ."""
    p.use(common_basis)
    chain = p.calc(inflation).by(by_eigenvalues)
    with p.fix("r", columns) as r:
        claim = Eq(chain.term.args[1][r], inflated(r))
        with p.assume(In(o, S(r))):
            p.have(claim)
        with p.assume(Not(In(o, S(r)))):
            p.have(Subset(S(r), J))
            extended = p.use(rules.sum_extend, J=S(r), K=J, f=g)
            with p.assume(Eq(S(r), empty)):
                p.have(claim, using=[p.use(rules.sum_empty, J=S(r), f=g), extended])
            with p.assume(Ne(S(r), empty)):
                p.have(claim, using=[extended])
            p.have(claim)
        p.have(claim)
    chain.by(p.result).done()


@lemma(nu > 0, *DESIGN, unexplained)
def room_beside_the_base(p: Proof) -> None:
    """If y lies outside the span of X₀, that span is not everything."""
    alone = {J: empty}
    basis, kept = substitute(Q, alone), Lambda(lambda r: In(o, substitute(S(r), alone)))
    p.use(common_basis, J=empty)
    left_out = Sum(columns, lambda r: Indicator(Not(kept[r])))
    p.have(Eq(nu, left_out), at(width_counts, J=empty, j=o))
    with p.assume(ForAll(columns, kept)):
        nothing = p.have(Eq(N, Zero(n, n)), diagonalised(basis, at(_single, J=empty)))
        p.have(Eq(form(y, N), 0), nothing)
        p.have(false)
    with p.fix("r", columns) as r, p.assume(Not(kept[r])):
        p.use(sum_positive, J=columns, f=left_out.args[1], i=r)
    p.have(left_out > 0)
