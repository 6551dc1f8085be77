"""The strata A_γ of commuting projections: Lemma 2, parts (a) to (d)."""

from derive.kernel import rules
from derive.language import *
from derive.lemma import derivation, lemma
from derive.library.sums import product_by_fibres
from derive.minsun.coefficients import sum_over_nonempty_subsets, u
from derive.minsun.model import Γ, A, I, J, K, N, P, P_of, dimension, inflation, n, o, positive, total
from derive.minsun.projections import (
    PROJECTIONS,
    Q,
    S,
    by_eigenvalues,
    columns,
    combination,
    common_basis,
    dimension_counts,
    inflated,
    inflation_diagonal,
    sum_of_strata,
)
from derive.proof import Proof
from derive.proof.citing import backwards

gamma, delta, j = variables("gamma delta j")


def _projection(matrix: Term) -> list[Term]:
    return [Eq(matrix.T, matrix), Eq(matrix @ matrix, matrix)]


@lemma(And(*_projection(P_of(gamma)), *_projection(A(gamma))), *PROJECTIONS, Subset(gamma, K))
def are_projections(p: Proof) -> None:
    """Lemma 2(a): products and strata are projections."""
    p.use(common_basis)
    for equation in are_projections.statement.args:
        p.have(equation, by_eigenvalues)


@lemma(Eq(A(gamma) @ A(delta), Zero(n, n)), *PROJECTIONS, Subset(gamma, K), Subset(delta, K), Ne(gamma, delta))
def are_orthogonal(p: Proof) -> None:
    """Lemma 2(b): two strata are orthogonal."""
    p.use(common_basis)
    p.have(Eq(*p.sides), by_eigenvalues)


@lemma(Eq(I, Sum(Subsets(K), lambda gamma: A(gamma))), *PROJECTIONS)
def fill_the_space(p: Proof) -> None:
    """The strata add up to I."""
    p.use(common_basis)
    p.have(Eq(*p.sides), sum_of_strata, by_eigenvalues)


@lemma(Eq(trace(A(gamma)), dimension(gamma)), *PROJECTIONS, Subset(gamma, K))
def rank_is_trace(p: Proof) -> None:
    """The rank of a stratum is its trace."""
    p.use(common_basis)
    p.have(Eq(*p.sides), by_eigenvalues, dimension_counts)


@lemma(Eq(N @ P(j), Sum(Where(Γ, lambda gamma: In(j, gamma)), lambda gamma: A(gamma))), *PROJECTIONS, In(j, J))
def block_in_strata(p: Proof) -> None:
    """A block, off the base, is a sum of strata."""
    p.use(common_basis)
    p.have(Eq(*p.sides), sum_of_strata, by_eigenvalues)


@lemma(
    Eq(
        inflation,
        Sum(Minus(Subsets(K), Γ), lambda gamma: A(gamma)) + Sum(Γ, lambda gamma: (1 + total(gamma)) * A(gamma)),
    ),
    *PROJECTIONS,
)
def inflation_in_strata(p: Proof) -> None:
    """I + Σ gⱼ(I − P₀)Pⱼ, stratum by stratum."""
    p.use(common_basis)
    p.have(Eq(*p.sides), inflation_diagonal, sum_of_strata, combination, by_eigenvalues)


@lemma(
    And(
        Implies(In(j, gamma), Eq(N @ P_of(gamma) @ N @ P(j), N @ P_of(gamma))),
        Implies(Not(In(j, gamma)), Eq(N @ P_of(gamma) @ N @ P(j), N @ P_of(With(gamma, j)))),
    ),
    *PROJECTIONS,
    In(gamma, Γ),
    In(j, J),
)
def one_more_block(p: Proof) -> None:
    """A product of projections, times one more."""
    p.use(common_basis)
    p.have(Subset(With(gamma, j), K))
    p.have(one_more_block.statement, by_eigenvalues)


c = variable("c")


@derivation(*PROJECTIONS, positive)
def powers_by_strata(p: Proof) -> None:
    """A power of the product of the eigenvalues, stratum by stratum."""
    grouped = p.use(product_by_fibres, K=Γ, J=columns, phi=lambda r: S(r), f=lambda gamma: 1 + total(gamma))
    chain = p.calc(Product(columns, inflated) ** c).by(backwards(grouped))
    chain.to(Product(Γ, lambda gamma: (1 + total(gamma)) ** (c * dimension(gamma))), dimension_counts).done()


@derivation(*PROJECTIONS, positive)
def determinant(p: Proof) -> None:
    """Lemma 2(c): the determinant."""
    p.use(common_basis)
    chain = p.calc(det(inflation)).by(inflation_diagonal, by_eigenvalues).through(powers_by_strata, c=1)
    chain.to(Product(Γ, lambda gamma: (1 + total(gamma)) ** dimension(gamma))).done()


correction = Sum(Γ, lambda gamma: u(gamma) * (N @ P_of(gamma)))


@lemma(Eq(correction, Diagonal(Q, lambda r: 1 / inflated(r) - 1)), *PROJECTIONS, positive)
def correction_diagonal(p: Proof) -> None:
    """The eigenvalues of Σ u(I − P₀)P, by Lemma 2(e)."""
    p.use(common_basis)
    chain = p.calc(correction).by(by_eigenvalues)
    with p.fix("r", columns) as r:
        eigenvalue = chain.term.args[1][r]
        with p.assume(In(S(r), Γ)):
            p.have(Not(In(o, S(r))))
            inner = p.calc(eigenvalue).to(Sum(NonemptySubsets(S(r)), lambda gamma: u(gamma)))
            inner.by(sum_over_nonempty_subsets).to(1 / inflated(r) - 1).done()
        with p.assume(Not(In(S(r), Γ))):
            p.calc(eigenvalue).to(0).to(1 / inflated(r) - 1).done()
        p.have(Eq(eigenvalue, 1 / inflated(r) - 1))
    chain.by(p.result).done()


@derivation(*PROJECTIONS, positive)
def inverse(p: Proof) -> None:
    """Lemma 2(d): the inverse."""
    p.use(common_basis)
    p.have(det(inflation) > 0, determinant)
    p.calc(inflation.inv).by(inflation_diagonal, by_eigenvalues).to(
        I + correction, correction_diagonal, by_eigenvalues
    ).done()


@lemma(Eq(N + correction, Sum(Subsets(J), lambda gamma: A(gamma) / (1 + total(gamma)))), *PROJECTIONS, positive)
def residual_in_strata(p: Proof) -> None:
    """The right side of (17), stratum by stratum."""
    p.use(common_basis)
    chain = p.calc(p.sides[0]).by(correction_diagonal, by_eigenvalues)
    with p.fix("r", columns) as r:
        claim = Eq(chain.term.args[1][r], Cases(In(S(r), Subsets(J)), (1 + total(S(r))) ** -1, 0))
        with p.assume(Eq(S(r), empty)):
            p.have(claim, rules.sum_empty)
        with p.assume(Ne(S(r), empty)):
            p.have(claim)
        p.have(claim)
    chain.by(p.result).to(p.sides[1], combination).done()
