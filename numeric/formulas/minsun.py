"""Min and Sun (2016). `dof` is ν = n − p₀. Beside `ranks` or `squares`, `g` holds each stratum's sum G_s."""

from numeric.operations import Number, Operations


def u_step(ops: Operations[Number], g: Number, u_without: Number) -> Number:
    """The recurrence for u_γ, from gⱼ and u_{γ∖j} for each j in γ. It starts at u_∅ = 1."""
    return -ops.sum(g * u_without) / (1 + ops.sum(g))


def u_integrand(ops: Operations[Number], t: Number, g: Number) -> Number:
    """e^(−t) ∏ (e^(−gⱼt) − 1), whose integral over t > 0 is u_γ."""
    return ops.exp(-t) * ops.prod(ops.expm1(-g * t))


def u_tau(ops: Operations[Number], signs: Number, g: Number) -> Number:
    """U'_τ of (31), in both of its cases, from (−1)^(|τ*|−|τ|) and G_τ* for each τ* ⊇ τ."""
    return ops.sum(signs * (1 / (1 + g) - 1))


def log_determinant(ops: Operations[Number], ranks: Number, g: Number) -> Number:
    """The log of (22): ∏ (1+G_s)^(p_s)."""
    return ops.sum(ranks * ops.log1p(g))


def quadratic_form(ops: Operations[Number], sse: Number, squares: Number, g: Number) -> Number:
    """y'Ry = SSE + Σ SS_s/(1+G_s): (17), stratum by stratum."""
    return sse + ops.sum(squares / (1 + g))


def log_marginal(
    ops: Operations[Number],
    dof: Number,
    quadratic: Number,
    det_total: Number,
    det_blocks: Number,
    columns: Number,
    g: Number,
) -> Number:
    """The log of (10), Theorem 1, from y'Ry, |X'X+M|, and |Xⱼ'Xⱼ|, pⱼ and gⱼ for each block."""
    priors = ops.sum(ops.log(det_blocks) - columns * ops.log(g))
    return _log_variance_integral(ops, dof, quadratic) + (priors - ops.log(det_total)) / 2


def log_marginal_strata(
    ops: Operations[Number], dof: Number, det_null: Number, sse: Number, ranks: Number, squares: Number, g: Number
) -> Number:
    """The log of (16), Theorem 2, where `det_null` is |X₀'X₀|. Theorem 3 is the case of the ranks `anova_rank`."""
    determinants = ops.log(det_null) + log_determinant(ops, ranks, g)
    return _log_variance_integral(ops, dof, quadratic_form(ops, sse, squares, g)) - determinants / 2


def anova_rank(ops: Operations[Number], levels: Number) -> Number:
    """∏ (aᵢ − 1) over the factors of a term: the rank of its stratum in a balanced layout."""
    return ops.prod(levels - 1)


def log_marginal_main_effects(
    ops: Operations[Number], n: Number, sse: Number, levels: Number, squares: Number, g: Number
) -> Number:
    """log m(y|g) for a balanced layout with an intercept and main effects only."""
    return log_marginal_strata(ops, n - 1, n, sse, levels - 1, squares, g)


def _log_variance_integral(ops: Operations[Number], dof: Number, quadratic: Number) -> Number:
    return ops.loggamma(dof / 2) - dof / 2 * ops.log(ops.pi * quadratic)
