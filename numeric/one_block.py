"""The one integral behind every Bayes factor with a single g: log E[B(g)], in floats and in balls."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from flint import arb

from numeric import wrong_side
from numeric.formulas.mixtures import log_likelihood_ratio
from numeric.operations import BALLS, FLOATS, Number, to_balls
from numeric.priors import Prior, Standard
from numeric.quadrature import balls, floats
from numeric.quadrature.lattice import Shape

CELLS = 1 << 14  # nodes times elements evaluated at once, to stay in the processor's cache
POINTS_PER_OCTAVE = 400  # from this many, interpolating a batch beats integrating each element

# How many times max(1, |log BF|) the terms that cancel may be.
_MAX_CANCELLATION = {dtype: 16 * float(np.finfo(float).eps / np.finfo(dtype).eps) for dtype in (float, np.longdouble)}
_FLOATS, _BALLS = FLOATS.with_one_stratum(), BALLS.with_one_stratum()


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


def enclose(block: Block) -> arb:
    """A ball that holds log E[B(g)], from fractions."""
    d, dof, p, (standard, stretch, offset), one_sided = block = _convert(block, Fraction)
    assert not one_sided or (p == 1 and offset == (0 if standard.rise is None else stretch))

    def likelihood(z: Number) -> Number:
        g = z * to_balls(stretch) + to_balls(offset) if offset else z * to_balls(stretch)
        if one_sided:
            return wrong_side.enclose(d, int(dof), g)
        return BALLS.exp(log_likelihood_ratio(_BALLS, to_balls(dof), arb(1), to_balls(p), to_balls(d), g))

    lower, upper, _ = _slopes(block)
    shape = _shape(standard, p, one_sided)
    return balls.enclose(likelihood, standard, shape, 2 * lower, 2 * upper, int(dof).bit_length()).log()


def estimate(block: Block) -> Number:
    """log E[B(g)] from floats, or from arrays of one length, in float64 or long double as d is.

    It is NaN where terms cancel too much for that type to give 14 digits.
    """
    d, dof, p, (standard, stretch, _), one_sided = block
    lower, upper = _reaches(block)
    if isinstance(upper, np.ndarray) or isinstance(d, np.ndarray):
        dtype = np.longdouble if np.result_type(d) == np.longdouble else float
        size = np.broadcast(d, upper).size
        shared = dtype is float and not any(map(np.ndim, (dof, p, standard.a, stretch)))
        result = _interpolate(block) if shared else _integrate(block, size, dtype)
        terms = (p + 1) / 2 * np.log1p(upper * stretch)
        return np.where(terms <= _MAX_CANCELLATION[dtype] * np.maximum(1, np.abs(result)), result, np.nan)
    dtype = np.longdouble if type(d) is np.longdouble else float
    step = _step(standard, p, one_sided)
    z, log_weights = _rule(
        standard, p, one_sided, math.ceil(math.log(lower) / step), math.ceil(math.log(upper) / step), dtype
    )
    terms = _log_terms(block, z, log_weights)
    peak = terms[terms.argmax()]
    result = peak + math.log(math.fsum(np.exp(terms - peak).tolist()))
    is_good = (p + 1) / 2 * math.log1p(upper * stretch) <= _MAX_CANCELLATION[dtype] * max(1, abs(result))
    return result if is_good else math.nan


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
    result = np.empty(size)
    for (p, a), alike in _groups(size, block.p, block.prior.standard.a):
        part, standard = _select(block, alike)._replace(p=p), block.prior.standard._replace(a=a)
        step = _step(standard, p, block.one_sided)
        tails = (np.ceil(np.log(np.asarray(x, float)) / step).astype(np.int16) for x in _reaches(part))
        for (lower, upper), members in _groups(alike.size, *tails):
            z, log_weights = _rule(standard, p, block.one_sided, int(lower), int(upper), dtype)
            count = max(1, CELLS // (z.size * (wrong_side.TYPICAL_NODES if block.one_sided else 1)))
            for start in range(0, members.size, count):
                some = members[start : start + count]
                terms = _log_terms(_select(part, some), z[:, None], log_weights[:, None])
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
    d, dof, p, ((family, a), stretch, offset), one_sided = block
    return Block(f(d), f(dof), f(p), Prior(Standard(family, f(a)), f(stretch), f(offset)), one_sided)


def _log_terms(block: Block, z: Number, log_weights: Number) -> Number:
    d, dof, p, (standard, stretch, offset), one_sided = block
    g = z * stretch + offset if standard.family == "variance-ratio" else z * stretch
    ratios = wrong_side.log_estimate(d, dof, g) if one_sided else log_likelihood_ratio(_FLOATS, dof, 1.0, p, d, g)
    return ratios + log_weights


@lru_cache(maxsize=1024)
def _step(standard: Standard, p: float, one_sided: bool) -> float:
    return floats.step(_shape(standard, p, one_sided))


@lru_cache(maxsize=1024)
def _rule(standard: Standard, p: float, one_sided: bool, lower: int, upper: int, dtype: type) -> tuple[Number, Number]:
    """Nodes, and log weights that include the prior."""
    standard = standard._replace(a=np.longdouble(standard.a))
    z, log_weights = floats.rule(_shape(standard, p, one_sided), lower, upper, dtype)
    wide = z.astype(np.longdouble)
    return z, (log_weights + np.log(wide) + standard(FLOATS, wide)).astype(dtype)


def _shape(standard: Standard, p: Number, one_sided: bool) -> Shape:
    decay = (p + (standard.a - 2)) / 2  # the other two priors have the tail of hyper-g with a = 3
    return Shape(decay, standard.rise, decay + one_sided)


def _slopes(block: Block) -> tuple[Number, Number, Number]:
    """The size of the log derivative of the integrand's analytic factor at z = 0 (if it has one) and at 1/z = 0.

    Third comes the nearness of the likelihood's singularity to 1/z = 0.
    """
    d, dof, p, (standard, stretch, offset), one_sided = block
    spread, odds, rate = stretch / (1 + offset), 0 if one_sided else d / (1 + offset), standard.rate
    lower = 0 if standard.rise is None else spread * (p + dof * odds / (1 + odds)) / 2 + rate
    return lower, (p + dof * odds) / (2 * spread) + rate, (1 + odds) / spread


def _reaches(block: Block) -> tuple[Number, Number]:
    """The 1/z and the z at which the Gauss rules take over."""
    lower, upper, nearness = _slopes(block)
    return floats.reach(lower, 1), floats.reach(upper, nearness)
