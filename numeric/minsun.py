"""The closed forms of Min and Sun (2016), in float64 or to `digits` certified digits.

The terms of a q-way layout are listed in Yates's order: A, B, AB, C, AC, BC, ABC, and so on.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from bayesproof.errors import BadInput
from numeric import design, u_coefficient
from numeric.arguments import Arguments
from numeric.arrays import Array
from numeric.formulas import minsun as formulas
from numeric.inputs import Input, Numbers
from numeric.operations import BALLS, Operations

MAX_FACTORS = 10

G = Input("g", "each block's g", low="0", is_list=True)
POSITIVE_G = Input("g", "each block's g", low="0", open_ends=("0",), is_list=True, may_be_empty=True)
TERM_G = Input("g", "each term's g, in the order A, B, AB, C, AC, BC, ABC, ...", low="0", is_list=True)
G_SUMS = Input("g_sums", "for each stratum, the sum of the g's of the blocks that contain it", low="0", is_list=True)
TAU = Input("tau", "the factors of the term τ, counted from 1", "integer", "1", str(MAX_FACTORS), is_list=True)
RANKS = Input("ranks", "each stratum's rank", "integer", "0", "1e12", is_list=True)
SQUARES = Input("squares", "each stratum's or term's sum of squares", low="0", is_list=True)
SSE = Input("sse", "the residual sum of squares", low="0")
N = Input("n", "the number of observations", "integer", "1", "1e12")
P0 = Input("p0", "the number of columns of X₀", "integer", "0", "1e12")
DET_NULL = Input("det_null", "|X₀'X₀|, which is n for an intercept alone", low="0", high="1e300", open_ends=("0",))
LEVELS = Input("levels", "each factor's number of levels", "integer", "1", "1e12", is_list=True)


def u_gamma(g: Numbers, *, digits: int | None = None) -> Any:
    """u_γ of (18), for the blocks whose g's are given: ∫₀^∞ e^(−t) ∏ (e^(−gⱼt) − 1) dt.

    >>> float(u_gamma([1, 1]))
    0.3333333333333333
    >>> print(u_gamma(["1e-8"] * 8, digits=12))
    4.03199854848e-60
    """
    arguments = Arguments({G: g}, digits)
    u_coefficient.require_feasible(arguments.length(G), digits)
    return arguments.evaluate(u_coefficient.estimate, u_coefficient.enclose)


def u_tau(tau: Numbers, g: Numbers, *, digits: int | None = None) -> Any:
    """U'_τ of (31): Σ_{τ*⊇τ} (−1)^(|τ*|−|τ|) (1/(1+G_τ*) − 1), where G_τ* sums g over the terms that contain τ*.

    The sum is taken in fractions, for float64 too, so nothing is lost when it cancels.

    >>> print(u_tau([1], [1, 5, 2], digits=10))  # 1/(1+1+2) − 1/(1+2)
    -0.08333333333
    """
    arguments = Arguments({TAU: tau, TERM_G: g}, digits, exactly=True)
    terms = arguments.length(TERM_G)
    q = terms.bit_length()
    if terms != 2**q - 1 or q > MAX_FACTORS:
        raise BadInput(f"g must have 2^q − 1 values, one for each term of q ≤ {MAX_FACTORS} factors, not {terms}")
    arguments.require(lambda tau: tau.max(axis=-1) <= q, (TAU,), f"g is for {q} factors, so tau must lie in 1 to {q}")
    arguments.require(lambda tau: (np.diff(np.sort(tau)) > 0).all(axis=-1), (TAU,), "tau must name each factor once")
    return arguments.evaluate(None, _u_tau)


def _u_tau(tau: Array, g: Array) -> Fraction:
    term = sum(1 << int(factor) - 1 for factor in tau)
    larger = [other for other in range(1, len(g) + 1) if other & term == term]
    signs = np.array([(-1) ** (other ^ term).bit_count() for other in larger], object)
    return Fraction(formulas.u_tau(BALLS, signs, _sum_over_larger_terms(g)[np.subtract(larger, 1)]))


def log_determinant(ranks: Numbers, g_sums: Numbers, *, digits: int | None = None) -> Any:
    """The log of (22): |I + Σ gⱼ(I−P₀)Pⱼ| = ∏ (1+G_s)^(p_s), over the strata of commuting projections.

    >>> print(log_determinant([2, 3], ["1e-12", "1e-12"], digits=15))
    4.99999999999750e-12
    """
    arguments = Arguments({RANKS: ranks, G_SUMS: g_sums}, digits)
    arguments.length(RANKS, G_SUMS)
    return arguments.evaluate_formula(formulas.log_determinant)


def quadratic_form(sse: Numbers, squares: Numbers, g_sums: Numbers, *, digits: int | None = None) -> Any:
    """y'Ry = SSE + Σ SS_s/(1+G_s), over the strata of commuting projections.

    >>> float(quadratic_form(10, [6, 8], [2, 3]))
    14.0
    """
    arguments = Arguments({SSE: sse, SQUARES: squares, G_SUMS: g_sums}, digits)
    arguments.length(SQUARES, G_SUMS)
    return arguments.evaluate_formula(formulas.quadratic_form, rational=True)


def log_marginal(
    y: Numbers, x0: Numbers | None, blocks: Sequence[Numbers], g: Numbers, *, digits: int | None = None
) -> Any:
    """Theorem 1, for any design: the log of Γ(ν/2) (π y'Ry)^(−ν/2) |X'X+M|^(−1/2) ∏ |Xⱼ'Xⱼ|^(1/2) gⱼ^(−pⱼ/2).

    `x0` (None for no columns) and each of `blocks` is a matrix of full column rank, or one column. With no blocks it is
    the null model's. The data are reduced exactly and the rest is done in Arb, for float64 too, so overlapping blocks
    and large offsets cost no accuracy.

    >>> print(log_marginal([1, 2, 4, 7], [1, 1, 1, 1], [[-1, -1, 1, 1]], [3], digits=12))
    -6.52000829353
    """
    arguments = Arguments({POSITIVE_G: g}, digits, exactly=True)
    if arguments.length(POSITIVE_G) != len(blocks):
        raise BadInput(f"there are {len(blocks)} blocks, but g has {arguments.length(POSITIVE_G)} values")
    return arguments.evaluate(None, partial(design.enclose_log_marginal, design.reduce(y, x0, blocks)))


def log_marginal_strata(
    n: Numbers,
    p0: Numbers,
    det_null: Numbers,
    sse: Numbers,
    ranks: Numbers,
    squares: Numbers,
    g_sums: Numbers,
    *,
    digits: int | None = None,
) -> Any:
    """Theorem 2, for commuting projections: the log of Γ(ν/2) (π y'Ry)^(−ν/2) |X₀'X₀|^(−1/2) ∏ (1+G_s)^(−p_s/2).

    Here ν = n − p₀, and y'Ry is `quadratic_form`.

    >>> print(log_marginal_strata(4, 1, 4, 5, [1], [16], [3], digits=12))
    -6.52000829353
    """
    given = {N: n, P0: p0, DET_NULL: det_null, SSE: sse, RANKS: ranks, SQUARES: squares, G_SUMS: g_sums}
    arguments = Arguments(given, digits)
    arguments.length(RANKS, SQUARES, G_SUMS)
    arguments.require(lambda n, p0: n > p0, (N, P0), "no degrees of freedom: n must exceed p0")
    arguments.require(lambda n, p0, p: p.sum(axis=-1) <= n - p0, (N, P0, RANKS), "ranks must sum to at most n − p0")
    _require_variation(arguments)
    return arguments.evaluate_formula(lambda ops, n, p0, *rest: formulas.log_marginal_strata(ops, n - p0, *rest))


def log_marginal_anova(
    n: Numbers, levels: Numbers, sse: Numbers, squares: Numbers, g: Numbers, *, digits: int | None = None
) -> Any:
    """Theorem 3, for a balanced q-way layout with an intercept and a block of cell indicators for every term.

    It is Theorem 2 with a stratum for each term ξ, of rank ∏_{i∈ξ} (aᵢ−1), whose G sums g over the terms that contain
    ξ. `squares` and `g` are in the order A, B, AB, C, ...; a g of 0 leaves its block out.

    >>> print(log_marginal_anova(4, [2], 5, [16], [3], digits=12))
    -6.52000829353
    """
    arguments = Arguments({N: n, LEVELS: levels, SSE: sse, SQUARES: squares, TERM_G: g}, digits)
    q, terms = arguments.length(LEVELS), arguments.length(SQUARES, TERM_G)
    if q > MAX_FACTORS:
        raise BadInput(f"levels has {q} factors, and the limit is {MAX_FACTORS}")
    if terms != 2**q - 1:
        raise BadInput(f"{q} factors make {2**q - 1} terms (A, B, AB, C, ...), but squares and g have {terms} values")
    message = "a balanced layout needs n ≥ 2, and a multiple of the number of cells"
    arguments.require(lambda n, levels: (n > 1) & (n % levels.prod(axis=-1) == 0), (N, LEVELS), message)
    _require_variation(arguments)
    return arguments.evaluate_formula(_log_marginal_anova)


def _log_marginal_anova(ops: Operations[Array], n: Array, levels: Array, sse: Array, squares: Array, g: Array) -> Array:
    factors = range(levels.shape[-1])
    terms = ([i for i in factors if term >> i & 1] for term in range(1, g.shape[-1] + 1))
    ranks = np.concatenate([np.atleast_1d(formulas.anova_rank(ops, levels[..., term])) for term in terms], axis=-1)
    return formulas.log_marginal_strata(ops, n - 1, n, sse, ranks, squares, _sum_over_larger_terms(g))


def log_marginal_main_effects(
    n: Numbers, levels: Numbers, sse: Numbers, squares: Numbers, g: Numbers, *, digits: int | None = None
) -> Any:
    """A balanced layout with main effects only: Theorem 2 with a stratum of rank aⱼ − 1 and G = gⱼ for each factor.

    `sse` is what the main effects leave, so it includes any interactions' sums of squares.

    >>> print(log_marginal_main_effects(4, [2], 5, [16], [3], digits=12))
    -6.52000829353
    """
    arguments = Arguments({N: n, SSE: sse, LEVELS: levels, SQUARES: squares, G: g}, digits)
    arguments.length(LEVELS, SQUARES, G)
    arguments.require(
        lambda n, a: (n > 1) & (n > (a - 1).sum(axis=-1)) & (np.expand_dims(n, -1) % a == 0).all(axis=-1),
        (N, LEVELS),
        "a balanced layout needs n to be a multiple of each number of levels, and to exceed 1 and Σ(levels − 1)",
    )
    _require_variation(arguments)
    return arguments.evaluate_formula(formulas.log_marginal_main_effects)


def _require_variation(arguments: Arguments) -> None:
    message = "no variation: some sum of squares must exceed 0"
    arguments.require(lambda sse, squares: sse + squares.sum(axis=-1) > 0, (SSE, SQUARES), message)


def _sum_over_larger_terms(g: Array) -> Array:
    """For each term, the sum of g over the terms that contain it: one pass for each factor."""
    sums = g.copy()
    terms = np.arange(1, g.shape[-1] + 1)
    for factor in 1 << np.arange(g.shape[-1].bit_length()):
        lacking = np.flatnonzero(terms & factor == 0)
        sums[..., lacking] += sums[..., lacking + factor]
    return sums
