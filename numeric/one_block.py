"""The one integral behind every Bayes factor with a single g: log E[B(g)], in floats and in balls."""

import math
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

MAX_CANCELLATION = 10  # terms this many times max(1, |log BF|) would cost float64 its accuracy
CELLS = 1 << 14  # nodes times elements evaluated at once, to stay in the processor's cache
HAS_LONG_DOUBLE = np.finfo(np.longdouble).eps < np.finfo(float).eps

_FLOATS, _BALLS = FLOATS.with_one_stratum(), BALLS.with_one_stratum()


class Block(NamedTuple):
    """One stratum of rank p with d = R²/(1−R²), where `dof` is n − p₀. The numbers are fractions, floats or arrays.

    A `one_sided` block is a contrast whose alternative is the side on which the estimate does not lie.
    """

    d: Number
    dof: Number
    p: Number
    prior: Prior
    one_sided: bool = False


def enclose(block: Block) -> arb:
    """A ball that holds log E[B(g)], from fractions."""
    block = _convert(block, Fraction)
    standard, stretch, offset = block.prior
    lower, upper, _, _ = _slopes(block)
    shape = _shape(standard, block.p, block.one_sided)

    def likelihood(z: Number) -> Number:
        g = z * to_balls(stretch) + to_balls(offset) if offset else z * to_balls(stretch)
        if block.one_sided:
            return wrong_side.enclose(block.d, int(block.dof), g)
        return BALLS.exp(
            log_likelihood_ratio(_BALLS, to_balls(block.dof), arb(1), to_balls(block.p), to_balls(block.d), g)
        )

    return balls.enclose(likelihood, standard, shape, 2 * lower, 2 * upper, int(block.dof).bit_length()).log()


def estimate(block: Block) -> Number:
    """log E[B(g)] from floats, or arrays of one length. Give d as a long double: it is the one sensitive input.

    The result is NaN where terms cancel too much for float64, if the platform has no wider type.
    """
    d, dof, p, (standard, stretch, offset), one_sided = block
    numbers = d, dof, p, standard.a, stretch, offset
    if not any(isinstance(x, np.ndarray) for x in numbers):
        d, dof, p, a, stretch, offset = map(float, numbers)
        plain = Block(d, dof, p, Prior(Standard(standard.family, a), stretch, offset), one_sided)
        lower, upper = _reaches(plain)
        step = floats.step(_shape(plain.prior.standard, p, one_sided))
        tails = math.ceil(math.log(lower) / step), math.ceil(math.log(upper) / step)
        result = _log_sum(plain, *_rule(plain.prior.standard, p, one_sided, *tails, float))
        if (p + 1) / 2 * math.log1p(upper * stretch) <= MAX_CANCELLATION * max(1, abs(result)):
            return result
        rule = _rule(plain.prior.standard, p, one_sided, *tails, np.longdouble)
        return _log_sum(block, *rule) if HAS_LONG_DOUBLE else math.nan
    plain = _convert(block, lambda x: np.asarray(x, float)[()])
    result = _estimate_batch(plain, np.broadcast(*numbers).size, float)
    terms = (plain.p + 1) / 2 * np.log1p(_reaches(plain)[1] * plain.prior.stretch)
    doubtful = np.flatnonzero(terms > MAX_CANCELLATION * np.maximum(1, np.abs(result)))
    if doubtful.size:
        wide = _select(block, doubtful)
        result[doubtful] = _estimate_batch(wide, doubtful.size, np.longdouble) if HAS_LONG_DOUBLE else math.nan
    return result


def _estimate_batch(block: Block, size: int, dtype: type) -> Number:
    """Sort the elements by the rule that they need, and sum each group on its own nodes."""
    result = np.empty(size)
    family = block.prior.standard.family
    for (p, a), alike in _groups(size, block.p, block.prior.standard.a):
        part, standard = _select(block, alike), Standard(family, a)
        step = floats.step(_shape(standard, p, block.one_sided))
        tails = (np.ceil(np.log(np.asarray(x, float)) / step).astype(np.int16) for x in _reaches(part))
        for (lower, upper), members in _groups(alike.size, *tails):
            z, log_weights = _rule(standard, p, block.one_sided, int(lower), int(upper), dtype)
            count = max(1, CELLS // (z.size * (wrong_side.TYPICAL_NODES if block.one_sided else 1)))
            for start in range(0, members.size, count):
                some = alike[members[start : start + count]]
                result[some] = _log_sum(_select(block, some)._replace(p=p), z[:, None], log_weights[:, None])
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


def _convert(block: Block, f: Number) -> Block:
    d, dof, p, ((family, a), stretch, offset), one_sided = block
    return Block(f(d), f(dof), f(p), Prior(Standard(family, f(a)), f(stretch), f(offset)), one_sided)


def _log_sum(block: Block, z: Number, log_weights: Number) -> Number:
    d, dof, p, (standard, stretch, offset), one_sided = block
    g = z * stretch + offset if standard.family == "variance-ratio" else z * stretch
    terms = wrong_side.log_estimate(d, dof, g) if one_sided else log_likelihood_ratio(_FLOATS, dof, 1.0, p, d, g)
    terms = terms + log_weights
    peak = np.maximum.reduce(terms)
    terms -= peak
    return peak + np.log(np.add.reduce(np.exp(terms, out=terms)))


@lru_cache(maxsize=1024)
def _rule(standard: Standard, p: float, one_sided: bool, lower: int, upper: int, dtype: type) -> tuple[Number, Number]:
    """Nodes, and log weights that include the prior."""
    z, log_weights = floats.rule(_shape(standard, p, one_sided), lower, upper, dtype)
    wide = z.astype(np.longdouble)
    return z, (log_weights + np.log(wide) + standard(FLOATS, wide)).astype(dtype)


def _shape(standard: Standard, p: Number, one_sided: bool) -> Shape:
    decay = (p + standard.a - 2) / 2  # the other two priors have the tail of hyper-g with a = 3
    return Shape(decay, standard.rise, decay + one_sided)


def _slopes(block: Block) -> tuple[Number, Number, Number, Number]:
    """The log derivative of the integrand's analytic factor at z = 0 and at 1/z = 0, and its λ and δ."""
    d, dof, p, (standard, stretch, offset), one_sided = block
    spread, odds = stretch / (1 + offset), 0 if one_sided else d / (1 + offset)
    lower = spread * (p + dof * odds / (1 + odds)) / 2 + standard.rate
    return lower, (p + dof * odds) / (2 * spread) + standard.rate, spread, odds


def _reaches(block: Block) -> tuple[Number, Number]:
    """The 1/z and the z at which the Gauss rules take over."""
    lower, upper, spread, odds = _slopes(block)
    if block.prior.standard.rise is None:
        return 1, floats.reach(upper, (1 + odds) / spread)
    return floats.reach(lower, 1), floats.reach(upper, (1 + odds) / spread)
