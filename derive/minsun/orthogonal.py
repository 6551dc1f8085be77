"""Blocks that overlap only in the base block, as main effects do in a balanced layout."""

from collections.abc import Callable

from derive.kernel import rules
from derive.kernel.theorem import Theorem
from derive.language import *
from derive.lemma import derivation, lemma
from derive.library.sums import both_by_indicators, sum_of_one, sum_single
from derive.minsun import closed_form, stacked, strata
from derive.minsun.model import (
    COMMUTING,
    DESIGN,
    Γ,
    J,
    K,
    N,
    P,
    R,
    apart,
    commute,
    form,
    g,
    marginal,
    n,
    o,
    p_,
    positive,
    total,
    unexplained,
    y,
)
from derive.minsun.projections import Q, S, by_eigenvalues, columns, common_basis, inflated, projects, width_counts
from derive.proof import Proof
from derive.proof.citing import at, backwards

held, i, j = variables("held i j")
(f,) = families("f")
orthogonal = ForAll(K, lambda i: ForAll(K, lambda j: Implies(Ne(i, j), Eq(P(i) @ P(j), P(o)))))
ORTHOGONAL = (*DESIGN, orthogonal)


@lemma(And(*COMMUTING), *ORTHOGONAL)
def blocks_do_commute(p: Proof) -> None:
    """Such blocks commute."""
    given = p.recall(orthogonal)
    with p.fix("j", J) as j:
        p.have(Ne(o, j))
        p.have(commute(o, j), given)
    with p.fix("i", J) as i, p.fix("j", J) as j:
        swap = commute(i, j)
        with p.assume(Eq(i, j)):
            p.have(swap)
        with p.assume(Ne(i, j)):
            p.have(swap, given)
        p.have(swap)


@lemma(Eq(N @ P(i) @ P(j), Zero(n, n)), *ORTHOGONAL, In(i, J), In(j, J), Ne(i, j))
def products_vanish(p: Proof) -> None:
    """A coefficient need not vanish where its matrix does."""
    p.have(Eq(*p.sides), using=[p.use(p.recall(orthogonal), i=i, j=j), p.use(projects, j=o)])


def _one_or_all(held: Term) -> Term:
    return ForAll(K, lambda i: ForAll(K, lambda j: Implies(Ne(i, j), Eq(In(o, held), And(In(i, held), In(j, held))))))


def _excess(j: Term, held: Term) -> Term:
    return Indicator(In(j, held)) - Indicator(In(o, held))


@lemma(ForAll(columns, lambda r: _one_or_all(S(r))), *ORTHOGONAL)
def _columns_apart(p: Proof) -> None:
    """A column is kept by every block, or by one at most."""
    p.use(blocks_do_commute)
    p.use(common_basis)
    with p.fix("r", columns) as r, p.fix("i", K) as i, p.fix("j", K) as j, p.assume(Ne(i, j)):
        product = p.use(p.recall(orthogonal), i=i, j=j).conclusion
        p.use(p.calc(product).by(by_eigenvalues, rules.diagonal_equality).so(), r=r)
        p.use(both_by_indicators, A=In(i, S(r)), B=In(j, S(r)), C=In(o, S(r)))


@lemma(
    Eq(Cases(In(held, Γ), f[total(held)], 0), Sum(J, lambda j: _excess(j, held) * f[g[j]])),
    apart,
    Subset(held, K),
    _one_or_all(held),
)
def _one_block(p: Proof) -> None:
    """A function of a column's g's, block by block."""
    left, right = p.sides
    known = p.recall(_one_or_all(held))
    with p.assume(In(o, held)):
        with p.fix("j", J) as j:
            p.have(Ne(o, j))
            p.use(known, i=o, j=j)
            p.have(In(j, held))
        p.have(Eq(left, right))
    with p.assume(Eq(held, empty)):
        p.have(Eq(left, right))
    with p.assume(Not(In(o, held))):
        with p.fix("i", held) as i:
            p.have(In(i, J))
            with p.fix("j", held) as j:
                with p.assume(Ne(i, j)):
                    p.use(known, i=i, j=j)
                    p.have(false)
                p.have(Eq(j, i))
            alone = p.have(Eq(held, Set(i)))
            p.have(Eq(left, right), alone, sum_of_one, at(sum_single, J=J, i=i))
        p.have(Eq(left, right))
    p.have(Eq(left, right))


def _by_blocks(p: Proof, value: Callable[[Term], Term]) -> Theorem:
    """For each column: value(its g's) as a sum over blocks."""
    p.use(blocks_do_commute)
    p.use(common_basis)
    p.use(_columns_apart)
    with p.fix("r", columns) as r:
        p.use(_one_block, held=S(r), f=value)
    return p.result


@derivation(*ORTHOGONAL, positive)
def product_by_blocks(p: Proof) -> None:
    """The product in Theorem 2, block by block."""
    logs = _by_blocks(p, lambda x: log(1 + x))
    with p.fix("j", J) as j:
        p.have(
            Eq(Sum(columns, lambda r: _excess(j, S(r)) * log(1 + g[j])), (p_[j] - p_[o]) * log(1 + g[j])), width_counts
        )
    counted = p.result
    by_strata = p.use(strata.powers_by_strata, c=-half)
    chain = p.calc(closed_form.strata_factor).to(by_strata.sides[1]).by(backwards(by_strata))
    chain.to(exp(-half * Sum(columns, lambda r: log(inflated(r)))))
    chain.to(exp(-half * Sum(columns, lambda r: Cases(In(S(r), Γ), log(1 + total(S(r))), 0))))
    chain.by(logs).by(rules.sum_swap).by(counted).to(Product(J, lambda j: (1 + g[j]) ** -((p_[j] - p_[o]) / 2))).done()


@derivation(*ORTHOGONAL, positive)
def residual(p: Proof) -> None:
    """R, block by block."""
    shares = _by_blocks(p, lambda x: x / (1 + x))
    p.use(stacked.precision_definite)
    fitted = Sum(J, lambda j: g[j] / (1 + g[j]) * (P(j) - P(o)))
    chain = p.calc(strata.correction).by(strata.correction_diagonal)
    chain.to(Diagonal(Q, lambda r: -Cases(In(S(r), Γ), total(S(r)) / (1 + total(S(r))), 0))).by(shares)
    correction = chain.to(-fitted, by_eigenvalues).done()
    p.calc(R).by(closed_form.residual).by(correction).done()


@derivation(*ORTHOGONAL, positive, unexplained)
def marginal_by_blocks(p: Proof) -> None:
    """The marginal likelihood, block by block."""
    p.use(blocks_do_commute)
    p.use(stacked.precision_definite)
    p.use(stacked.residual_positive)
    p.calc(marginal).by(closed_form.theorem_2).by(product_by_blocks).done()


block_squares = define("SS", r"\mathit{SS}_{#1}", lambda j: form(y, P(j) - P(o)))
error = form(y, N) - Sum(J, lambda j: block_squares(j))


@derivation(*ORTHOGONAL, positive)
def quadratic_by_blocks(p: Proof) -> None:
    """y′Ry, block by block."""
    p.use(stacked.precision_definite)
    inside = Sum(J, lambda j: g[j] / (1 + g[j]) * (y.T @ (P(j) - P(o)) @ y))
    chain = p.calc(form(y, R)).by(p.have(Eq(y.T @ R @ y, y.T @ N @ y - inside), residual))
    chain.to(form(y, N) - trace(inside)).by(rules.trace_of_sum)
    chain.to(form(y, N) - Sum(J, lambda j: block_squares(j) - block_squares(j) / (1 + g[j])), block_squares)
    chain.to(error + Sum(J, lambda j: block_squares(j) / (1 + g[j]))).done()
