"""The recursion behind cᵢ in Appendix 2 and pᵢ in Appendix 4, solved."""

from derive.kernel import rules
from derive.kernel.theorem import Theorem
from derive.language import *
from derive.lee.intrinsic import TRAINING, W, doubled_apart, m, variances_positive
from derive.lee.intrinsic import i as doubled
from derive.lee.model import (
    MODEL,
    V,
    V_positive,
    contrast_variance,
    contrast_variance_positive,
    gamma,
    groups,
    k,
    n,
    omega,
    others,
)
from derive.lemma import lemma
from derive.library.sums import product_last, sum_last, sum_without
from derive.proof import Proof
from derive.proof.citing import at
from derive.proof.induction import induction

c, d = families("c d")


def pivot(sequence: Term, precision: Term, i: Term) -> Term:
    """The bracket cᵢ₋₁γᵢ²/γ₁² + dᵢ."""
    return sequence[i - 1] * gamma[i] ** 2 / gamma[1] ** 2 + precision[i]


def _next(sequence: Term, precision: Term, i: Term) -> Term:
    return pivot(sequence, precision, i) ** -1 * sequence[i - 1] * precision[i]


def pooled(name: str, precision: Term) -> Term:
    """The family with c₁ = d₁ and cᵢ = [cᵢ₋₁γᵢ²/γ₁² + dᵢ]⁻¹cᵢ₋₁dᵢ, where d is `precision`."""
    definition = recursive(
        name, name + "_{#1}", lambda c, i: Cases(i <= 1, precision[1], _next(c, precision, i)), lambda i: In(i, groups)
    )
    return Lambda(lambda i: definition(i))


def pivots(sequence: Term, precision: Term, last: Like = k) -> Term:
    return Product(Range(2, last), lambda i: pivot(sequence, precision, i) ** -half)


def _sum_so_far(last: Like) -> Term:
    return Eq(Sum(Range(1, last), lambda j: gamma[j] ** 2 / d[j]), gamma[1] ** 2 / c[last])


def _pivots_so_far(last: Like) -> Term:
    return Eq(pivots(c, d, last), sqrt(c[last] / Product(Range(1, last), d)))


def _solution(sequence: Term, precision: Term, variance: Term, product: Term) -> Term:
    """The terms are positive, the pivots give `product`, and the last term is γ₁²/`variance`."""
    positive = ForAll(groups, lambda i: sequence[i] > 0)
    return And(positive, Eq(pivots(sequence, precision), product), Eq(sequence[k], gamma[1] ** 2 / variance))


_general = _solution(c, d, contrast_variance(d), Abs(gamma[1]) / sqrt(contrast_variance(d) * Product(groups, d)))


@lemma(
    _general,
    *MODEL,
    ForAll(groups, lambda j: d[j] > 0),
    Eq(c[1], d[1]),
    ForAll(others, lambda i: Eq(c[i], _next(c, d, i))),
)
def recursion_solved(p: Proof) -> None:
    """The last term of the recursion, and the product of its pivots."""
    p.use(contrast_variance_positive, m=d)
    start = p.have(Eq(c[1], d[1]))
    with induction(p, "i", 1, k, lambda i: c[i] > 0) as i:
        p.have(Eq(c[i + 1], _next(c, d, i + 1)))
        p.have(Eq(c[i + 1 - 1], c[i]))
        p.have(c[i + 1] > 0)

    p.have(_sum_so_far(1), sum_last, rules.sum_empty, using=[start])
    with induction(p, "i", 1, k, _sum_so_far) as i:
        step = p.have(Eq(c[i + 1], _next(c, d, i + 1)))
        p.have(_sum_so_far(i + 1), sum_last, using=[step, p.recall(_sum_so_far(i))])

    p.have(_pivots_so_far(1), product_last, rules.product_empty, using=[start])
    with induction(p, "i", 1, k, _pivots_so_far) as i:
        step, before = p.have(Eq(c[i + 1], _next(c, d, i + 1))), p.recall(_pivots_so_far(i))
        left, right = _pivots_so_far(i + 1).args
        chain = p.calc(left).by(product_last).to(pivot(c, d, i + 1) ** -half * before.sides[0]).by(before)
        chain.to(right, at(product_last, b=i + 1), using=[step]).done()

    _, product, last = _general.args
    p.have(product, p.have(_pivots_so_far(k)), p.have(last, p.have(_sum_so_far(k))))


def solve_recursion(p: Proof, sequence: Term, precision: Term) -> Theorem:
    """`recursion_solved`, for a family that `pooled` has defined."""
    name = sequence[1]
    p.calc(name).by(name).to(precision[1]).done()
    with p.fix("i", others) as i:
        p.calc(sequence[i]).by(name).to(_next(sequence, precision, i)).done()
    return p.use(recursion_solved, c=sequence, d=precision)


c_sequence = pooled("c", n)
_c_solution = _solution(c_sequence, n, V, Abs(gamma[1]) / sqrt(V * Product(groups, n)))


@lemma(_c_solution, *MODEL)
def c_solved(p: Proof) -> None:
    """The recursion for cᵢ, solved."""
    p.use(V_positive)
    solve_recursion(p, c_sequence, n)
    p.have(_c_solution, V)


group_precision = define("d", "d_{#1}", lambda j: m(j) * n[j] / (2 * (n[j] * (1 + omega) + m(j))))
precisions = Lambda(lambda j: group_precision(j))
p_sequence = pooled("p", precisions)
group_factors = (n[doubled] * (1 + omega) + 2) ** -half * Product(
    Without(groups, doubled), lambda j: (n[j] * (1 + omega) + 1) ** -half
)
_variance = V + (1 + omega) * W
_product = 2 ** ((k - 2) / 2) * Abs(gamma[1]) / (group_factors * sqrt(_variance * Product(groups, n)))


@lemma(_solution(p_sequence, precisions, 2 * _variance, _product), *TRAINING, omega > 0)
def p_solved(p: Proof) -> None:
    """The recursion for pᵢ, solved."""
    p.use(variances_positive)
    solved = solve_recursion(p, p_sequence, precisions)
    variance = p.have(Eq(contrast_variance(precisions), 2 * _variance), group_precision, V, W)
    p.calc(p_sequence[k]).by(solved, variance).done()
    count = p.use(sum_without, J=groups, f=lambda j: 1, i=doubled)
    chain = p.calc(pivots(p_sequence, precisions)).by(solved, variance)
    chain.to(_product, doubled_apart, group_precision, m, using=[count]).done()
