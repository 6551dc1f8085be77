"""The one integral behind every Bayes factor with a single g: its nodes, and log E[B(g)] in floats and in balls."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from flint import arb

from numeric import wrong_side
from numeric.formulas.mixtures import log_likelihood_ratio
from numeric.operations import BALLS, FLOATS, POWERS, Number, Operations, to_balls
from numeric.priors import Law, Prior
from numeric.quadrature import balls, floats
from numeric.quadrature.lattice import Shape

CELLS = 1 << 14  # nodes times elements evaluated at once, to stay in the processor's cache
POINTS_PER_OCTAVE = 400  # from this many, interpolating a batch beats integrating each element

# How many times max(1, |log BF|) the terms that cancel may be.
_MAX_CANCELLATION: dict[type, float] = {
    dtype: 16 * float(np.finfo(float).eps / np.finfo(dtype).eps) for dtype in (float, np.longdouble)
}
_FLOATS, _BALLS, _POWERS = (ops.with_one_stratum() for ops in (FLOATS, BALLS, POWERS))


class Block(NamedTuple):
    """One stratum of rank p with d = R²/(1−R²), where `dof` is n − p₀. The numbers are fractions, floats or arrays.

    A `one_sided` block is a contrast whose alternative is the side on which the estimate does not lie. Its error bound
    is proved for p = 1 and the contrast's priors only.
    """

    d: Number
    dof: Number
    p: Number
    prior: Prior
    one_sided: bool = False


class Nodes(NamedTuple):
    """A rule for the prior: Σ exp(log_weights) f(g) is E[f(g)], for f = B times any smooth function of g/(1+g)."""

    g: Number
    log_weights: Number


def nodes(block: Block) -> Nodes:
    """The rule in floats, for one prior and rank. If d is an array, the same nodes serve all its elements."""
    law = block.prior.law
    if law is None:
        return Nodes(block.prior.g(np.ones(1)), np.zeros(1))
    lower, upper = (float(np.max(reach)) for reach in _reaches(block))
    return Nodes(*_nodes(block, law, lower, upper, float))


def _nodes(block: Block, law: Law, lower: float, upper: float, dtype: type) -> tuple[Number, Number]:
    _, _, p, prior, one_sided = block
    step = _step(law, p, one_sided)
    z, log_weights = _rule(
        law, p, one_sided, math.ceil(math.log(lower) / step), math.ceil(math.log(upper) / step), dtype
    )
    return prior.g(z), log_weights


def posterior(block: Block) -> tuple[Number, Number]:
    """The `nodes` g, and the posterior probability of each: a vector, or a row for each element of d.

    >>> from numeric.priors import inverse_gamma
    >>> g, weights = posterior(Block(9 / 16, 19, 1, inverse_gamma(10)))
    >>> round(float(weights @ (g / (1 + g))), 4)  # the mean of the shrinkage factor
    0.9388
    """
    g, log_weights = nodes(block)
    terms = _log_ratios(block._replace(d=np.asarray(block.d)[..., None]), g) + log_weights
    weights = np.exp(terms - terms.max(axis=-1, keepdims=True))
    return g, weights / weights.sum(axis=-1, keepdims=True)


def enclose(block: Block) -> arb:
    """A ball that holds log E[B(g)], from fractions."""
    d, dof, p, prior, one_sided = block = _convert(block, Fraction)
    law = prior.law

    def log_ratio(ops: Operations, g: Number) -> Number:
        return log_likelihood_ratio(ops, to_balls(dof), arb(1), to_balls(p), to_balls(d), g)

    if one_sided and not (p == 1 and law and prior.offset == (0 if law.rise is None else prior.stretch)):
        raise ValueError("the error of a one-sided Bayes factor is not bounded for this rank and prior")
    if law is None:
        at_one_node: arb = log_ratio(_BALLS, to_balls(prior.g(1)))
        return at_one_node

    def likelihood(z: Number) -> Number:
        g = Prior(law, to_balls(prior.stretch), to_balls(prior.offset) if prior.offset else 0).g(z)
        return wrong_side.enclose(d, int(dof), g) if one_sided else log_ratio(_POWERS, g).argument

    in_balls = _convert(block, to_balls)  # faster than fractions, and only upper bounds are needed
    lower, upper = _slopes(in_balls, in_balls.prior.law or law)
    shape = _shape(law, p, one_sided, Fraction)
    return balls.enclose(likelihood, law, shape, 2 * lower, 2 * upper, int(dof).bit_length()).log()


def estimate(block: Block) -> Number:
    """log E[B(g)] from floats, or from arrays of one length, in float64 or long double as d is.

    It is NaN where terms cancel too much for that type to give 14 digits.
    """
    d, dof, p, prior, _ = block
    if prior.law is None:  # one node, so long doubles cost little
        wide = _convert(block, np.longdouble)
        g = wide.prior.g(1)
        return _unless_cancelled(_log_ratios(wide, g), p / 2 * np.log1p(g), np.longdouble)
    lower, upper = _reaches(block)
    if isinstance(upper, np.ndarray) or isinstance(d, np.ndarray):
        dtype = np.longdouble if np.result_type(d) == np.longdouble else float
        design = dof, p, prior.stretch, prior.offset, *prior.law.parameters
        shared = dtype is float and not any(map(np.ndim, design))
        result = _interpolate(block) if shared else _integrate(block, np.broadcast(d, upper).size, dtype)
        return _unless_cancelled(result, (p + 1) / 2 * np.log1p(prior.g(upper)), dtype)
    dtype = np.longdouble if type(d) is np.longdouble else float
    g, log_weights = _nodes(block, prior.law, lower, upper, dtype)
    terms = _log_ratios(block, g) + log_weights
    peak = terms[terms.argmax()]
    result = peak + math.log(math.fsum(np.exp(terms - peak).tolist()))
    is_good = (p + 1) / 2 * math.log1p(prior.g(upper)) <= _MAX_CANCELLATION[dtype] * max(1, abs(result))
    return result if is_good else math.nan


def integrate(block: Block) -> Number:
    """log E[B(g)] for an array of d, in float64. Its error is a few roundings of the largest term of log B."""
    if block.prior.law is None:
        return _log_ratios(block, block.prior.g(1))
    return _integrate(block, block.d.size, float)


def _unless_cancelled(result: Number, terms: Number, dtype: type) -> Number:
    return np.where(terms <= _MAX_CANCELLATION[dtype] * np.maximum(1, np.abs(result)), result, np.nan)[()]


def _interpolate(block: Block) -> Number:
    """A batch in which only d varies. The result is analytic in y = 1 + d·dof, or in 1 + √(d·dof) if one-sided."""
    from numeric import interpolation

    y = 1 + (np.sqrt(block.d * block.dof) if block.one_sided else block.d * block.dof)
    octaves = interpolation.octaves(y)
    if y.size < POINTS_PER_OCTAVE * len(octaves):
        return _integrate(block, y.size, float)
    design = block._replace(d=None)
    result = interpolation.evaluate(y, octaves[0], [_fit(design, octave) for octave in octaves])
    if (missing := np.flatnonzero(np.isnan(result))).size:
        result[missing] = _integrate(_select(block, missing), missing.size, float)
    return result


@lru_cache(maxsize=1024)
def _fit(design: Block, octave: int) -> Number:
    from numeric import interpolation

    def function(y: Number) -> Number:
        return _integrate(design._replace(d=(y - 1) ** (1 + design.one_sided) / design.dof), y.size, float)

    return interpolation.fit(function, octave)


def _integrate(block: Block, size: int, dtype: type) -> Number:
    """Sort a batch by the rule that each element needs, and sum each group on its own nodes."""
    result, batched = np.empty(size), block.prior.law
    assert batched is not None
    for (p, *parameters), alike in _groups(size, block.p, *batched.parameters):
        part, law = _select(block, alike)._replace(p=p), type(batched)(*parameters)
        step = _step(law, p, block.one_sided)
        tails = (np.ceil(np.log(np.asarray(x, float)) / step).astype(np.int16) for x in _reaches(part))
        for (lower, upper), members in _groups(alike.size, *tails):
            z, log_weights = _rule(law, p, block.one_sided, int(lower), int(upper), dtype)
            count = max(1, CELLS // (z.size * (wrong_side.TYPICAL_NODES if block.one_sided else 1)))
            for start in range(0, members.size, count):
                some = members[start : start + count]
                piece = _select(part, some)
                terms = _log_ratios(piece, piece.prior.g(z[:, None])) + log_weights[:, None]
                peak = terms.max(axis=0)
                terms -= peak
                result[alike[some]] = peak + np.log(np.exp(terms, out=terms).sum(axis=0))
    return result


def _groups(size: int, *keys: Number) -> list[tuple[tuple[float, ...], Number]]:
    """Each combination of keys that occurs, with the indices of its elements."""
    varying = [key for key in keys if np.ndim(key)]
    order = np.lexsort(varying) if varying else np.arange(size)
    changes = np.flatnonzero(np.any([np.diff(key[order]) for key in varying], axis=0)) + 1
    runs = np.split(order, changes)
    return [(tuple(float(key[run[0]] if np.ndim(key) else key) for key in keys), run) for run in runs]


def _select(block: Block, indices: Number) -> Block:
    return _convert(block, lambda x: x[indices] if isinstance(x, np.ndarray) else x)


def _convert(block: Block, f: Callable[[Number], Number]) -> Block:
    d, dof, p, prior, one_sided = block
    return Block(f(d), f(dof), f(p), prior.map(f), one_sided)


def _log_ratios(block: Block, g: Number) -> Number:
    """log B(g)."""
    d, dof, p, _, one_sided = block
    return wrong_side.log_estimate(d, dof, g) if one_sided else log_likelihood_ratio(_FLOATS, dof, 1.0, p, d, g)


@lru_cache(maxsize=1024)
def _step(law: Law, p: float, one_sided: bool) -> float:
    return floats.step(_shape(law, p, one_sided, float))


@lru_cache(maxsize=1024)
def _rule(law: Law, p: float, one_sided: bool, lower: int, upper: int, dtype: type) -> tuple[Number, Number]:
    """Nodes z, and log weights that include their density."""
    law = law.map(np.longdouble)
    return floats.rule(law, _shape(law, p, one_sided, np.longdouble), lower, upper, dtype)


@lru_cache(maxsize=1024)
def _shape(law: Law, p: Number, one_sided: bool, kind: Callable[[Number], Number]) -> Shape:
    decay = kind(p) / 2 + kind(law.decay)
    return Shape(decay, law.rise, decay + one_sided)


def _slopes(block: Block, law: Law) -> tuple[Number, Number]:
    """The size of the log derivative of the integrand's analytic factor at z = 0 (if it has one) and at 1/z = 0."""
    d, dof, p, (_, stretch, offset), one_sided = block
    spread, odds, rate = stretch / (1 + offset), 0 if one_sided else d / (1 + offset), law.rate
    lower = 0 if law.rise is None else spread * (p + dof * odds / (1 + odds)) / 2 + rate
    return lower, (p + dof * odds) / (2 * spread) + rate


def _reaches(block: Block) -> tuple[Number, Number]:
    """The 1/z and the z at which the Gauss rules take over.

    The likelihood is singular at z = −1/spread and at z = −(1 + odds)/spread, and a density with a `rise` at z = −1.
    """
    d, _, _, (law, stretch, offset), one_sided = block
    assert law is not None
    lower, upper = _slopes(block, law)
    farthest = (1 + offset + (0 if one_sided else d)) / stretch
    if law.rise is None:
        return floats.reach(lower, 1), floats.reach(upper, farthest)
    larger: Callable[..., Number] = np.maximum if isinstance(farthest, np.ndarray) else max
    return floats.reach(lower, larger(1, stretch / (1 + offset))), floats.reach(upper, larger(1, farthest))
