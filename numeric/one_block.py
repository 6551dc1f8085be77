"""The one integral behind every Bayes factor with a single g: its nodes, and log E[B(g)] in floats and in balls."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from typing import Any, Generic, NamedTuple

import numpy as np
from flint import arb

from numeric import inlined, interpolation, opposite_tail
from numeric.arrays import Array, Floats, Integers, Reals, normalised
from numeric.formulas.mixtures import log_likelihood_ratio
from numeric.operations import BALLS, FLOATS, POWERS, Number, Operations, to_balls, to_rational
from numeric.priors import MixingLaw, Prior
from numeric.quadrature import balls, floats
from numeric.quadrature.lattice import Shape

CELLS = 1 << 14  # nodes times elements evaluated at once, to stay in the processor's cache
_LOOPED_NODES = 40  # up to this many, a loop beats NumPy
POINTS_PER_OCTAVE = 400  # from this many, interpolating a batch beats integrating each element
_PANELS, _FIT_TOLERANCE = interpolation.Panels(bits=5, nodes=10), 2e-15

# How many times max(1, |log BF|) the terms that cancel may be.
_MAX_CANCELLATION: dict[type, float] = {
    dtype: 16 * float(np.finfo(float).eps / np.finfo(dtype).eps) for dtype in (float, np.longdouble)
}
_FLOATS: Operations[Any] = FLOATS.with_one_stratum()
_BALLS, _POWERS = BALLS.with_one_stratum(), POWERS.with_one_stratum()


class OneBlock(NamedTuple, Generic[Number]):
    """One stratum of rank p with d = R²/(1−R²), where `dof` is n − p₀. The numbers are fractions, floats or arrays.

    A `one_sided` block is a contrast whose alternative is the side on which the estimate does not lie. Its error bound
    is proved for p = 1 and the contrast's priors only.
    """

    d: Number
    dof: Number | int
    p: Number | int
    prior: Prior[Any]
    one_sided: bool = False


class _FloatRule(NamedTuple):
    z: Floats
    log_weights: Floats  # which include the density of z
    pairs: list[tuple[float, float]]  # of the two, if a loop over them is faster than NumPy


def posterior(block: OneBlock[Any]) -> tuple[Floats, Floats]:
    """Nodes g, and the posterior probability of each: a vector, or a row for each element of d.

    They give the posterior mean of any smooth function of g/(1+g). The prior and the rank are the same for every d.

    >>> from numeric.priors import inverse_gamma
    >>> g, weights = posterior(OneBlock(9 / 16, 19, 1, inverse_gamma(10)))
    >>> round(float(weights @ (g / (1 + g))), 4)  # the mean of the shrinkage factor
    0.9388
    """
    z, log_weights = np.ones(1), np.zeros(1)
    if law := block.prior.law:
        lower, upper = (float(np.max(reach)) for reach in _reaches(block, floats.reach))
        z, log_weights, _ = _rules(law, block.p, block.one_sided, float).reaching(lower, upper)
    g = block.prior.g(z)
    return g, normalised(_log_ratios(block._replace(d=np.asarray(block.d)[..., None]), g) + log_weights)


def enclose(block: OneBlock[Fraction]) -> arb:
    """A ball that holds log E[B(g)], from fractions."""
    law = block.prior.law and block.prior.law.map(Fraction)
    d, dof, p, prior, one_sided = exact = _convert(block, to_rational)

    def log_ratio(ops: Operations[Any], g: Array | arb) -> Any:
        return log_likelihood_ratio(ops, to_balls(dof), arb(1), to_balls(p), to_balls(d), g)

    if one_sided and not (p == 1 and law and prior.offset == (0 if law.rise is None else prior.stretch)):
        raise ValueError("the error of a one-sided Bayes factor is not bounded for this rank and prior")
    if law is None:
        at_one_node: arb = log_ratio(_BALLS, to_balls(prior.g(1)))
        return at_one_node

    def likelihood(z: Array) -> Array:
        g = Prior(law, to_balls(prior.stretch), to_balls(prior.offset) if prior.offset else 0).g(z)
        return opposite_tail.enclose(d, int(dof), g) if one_sided else log_ratio(_POWERS, g).argument

    shape = _shape(law, block.p, one_sided, Fraction)
    return balls.enclose(likelihood, law, shape, *_reaches(exact, balls.reach), int(dof).bit_length()).log()


def estimate(block: OneBlock[Any]) -> Reals:
    """log E[B(g)] from floats, or from arrays of one length, in float64 or long double as d is.

    It is NaN where terms cancel too much for that type to give 14 digits.
    """
    d, dof, p, prior, one_sided = block
    law = prior.law
    if law is None:  # one node, so long doubles cost little
        wide = _convert(block, np.longdouble)
        g = wide.prior.g(1)
        return _unless_cancelled(_log_ratios(wide, g), p / 2 * np.log1p(g), np.longdouble)
    lower, upper = _reaches(block, floats.reach)
    far = prior.g(upper + 0.25)  # the posterior lies below about here; `upper` may leave out the density's own reach
    if type(upper) is np.ndarray or type(d) is np.ndarray:
        dtype = np.longdouble if np.result_type(d) == np.longdouble else float
        shared = dtype is float and not any(map(np.ndim, (dof, p, prior.stretch, prior.offset, *law.parameters)))
        results = _interpolate(block) if shared else _integrate(block, np.broadcast(d, upper).size, dtype)
        return _unless_cancelled(results, (p + 1) / 2 * np.log1p(far), dtype)
    dtype = np.longdouble if type(d) is np.longdouble else float
    result = _integrate_one(block, _rules(law, p, one_sided, dtype).reaching(lower, upper))
    excess = (p + 1) / 2 * math.log1p(far) / _MAX_CANCELLATION[dtype]
    return result if excess <= 1 or excess <= abs(result) else math.nan


def integrate(block: OneBlock[Array]) -> Floats:
    """log E[B(g)] for an array of d, in float64. Its error is a few roundings of the largest term of log B."""
    if block.prior.law is None:
        return np.asarray(_log_ratios(block, block.prior.g(1)))
    return _integrate(block, block.d.size, float)


def _integrate_one(block: OneBlock[float], rule: _FloatRule) -> float:
    d, dof, p, (_, stretch, offset), _ = block
    if rule.pairs:
        try:
            total = inlined.weighted_sum()(rule.pairs, dof, p, d, stretch, float(offset))
        except OverflowError:
            total = math.inf
        if 1e-290 < total < math.inf:
            return math.log(total)
    terms = _log_ratios(block, block.prior.g(rule.z)) + rule.log_weights
    peak: float = terms[terms.argmax()]
    return peak + math.log(math.fsum(np.exp(terms - peak).tolist()))


def _unless_cancelled(result: Reals, terms: Reals, dtype: type) -> Reals:
    return np.where(terms <= _MAX_CANCELLATION[dtype] * np.maximum(1, np.abs(result)), result, np.nan)[()]


def _interpolate(block: OneBlock[Any]) -> Floats:
    """A batch in which only d varies. The result is analytic in y = 1 + d·dof, or in 1 + √(d·dof) if one-sided."""
    y = 1 + (np.sqrt(block.d * block.dof) if block.one_sided else block.d * block.dof)
    octaves = interpolation.octaves(y)
    if y.size < POINTS_PER_OCTAVE * len(octaves):
        return _integrate(block, y.size, float)
    design = block._replace(d=0)
    panels, places = _PANELS.locate(y, _PANELS.offset(-octaves[0]))
    powers = np.hstack([_fit(design, octave) for octave in octaves])
    result = interpolation.horner(powers, panels, places, scratch=y)
    if (missing := np.flatnonzero(np.isnan(result))).size:
        result[missing] = _integrate(_select(block, missing), missing.size, float)
    return result


@lru_cache(maxsize=1024)
def _fit(design: OneBlock[Any], octave: int) -> Floats:
    def function(y: Floats) -> Floats:
        return _integrate(design._replace(d=(y - 1) ** (1 + design.one_sided) / design.dof), y.size, float)

    powers, errors = _PANELS.fit(function, octave)
    return np.where(errors <= _FIT_TOLERANCE, powers, np.nan)


def _integrate(block: OneBlock[Any], size: int, dtype: type) -> Floats:
    """Sort a batch by the rule that each element needs, and sum each group on its own nodes."""
    result, batched = np.empty(size), block.prior.law
    assert batched is not None
    for (p, *parameters), alike in _groups(size, block.p, *batched.parameters):
        part, law = _select(block, alike)._replace(p=p), type(batched)(*parameters)
        rules = _rules(law, p, block.one_sided, dtype)
        octaves = (np.log2(np.asarray(x, float)) for x in _reaches(part, floats.reach))
        tails = (np.ceil(x * rules.octave_steps).astype(np.int16) for x in octaves)
        for (lower, upper), members in _groups(alike.size, *tails):
            z, log_weights, _ = rules.starting(int(lower), int(upper))
            count = max(1, CELLS // (z.size * (opposite_tail.TYPICAL_NODES if block.one_sided else 1)))
            for start in range(0, members.size, count):
                some = members[start : start + count]
                piece = _select(part, some)
                terms = _log_ratios(piece, piece.prior.g(z[:, None])) + log_weights[:, None]
                peak = terms.max(axis=0)
                terms -= peak
                result[alike[some]] = peak + np.log(np.exp(terms, out=terms).sum(axis=0))
    return result


def _groups(size: int, *keys: Any) -> list[tuple[tuple[float, ...], Integers]]:
    """Each combination of keys that occurs, with the indices of its elements."""
    varying = [key for key in keys if np.ndim(key)]
    order = np.lexsort(varying) if varying else np.arange(size)
    changes = np.flatnonzero(np.any([np.diff(key[order]) for key in varying], axis=0)) + 1
    runs = np.split(order, changes)
    return [(tuple(float(key[run[0]] if np.ndim(key) else key) for key in keys), run) for run in runs]


def _select(block: OneBlock[Any], indices: Integers) -> OneBlock[Any]:
    return _convert(block, lambda x: x[indices] if isinstance(x, np.ndarray) else x)


def _convert(block: OneBlock[Any], f: Callable[[Any], Number]) -> OneBlock[Number]:
    d, dof, p, prior, one_sided = block
    return OneBlock(f(d), f(dof), f(p), prior.map(f), one_sided)


def _log_ratios(block: OneBlock[Any], g: Reals) -> Any:
    """log B(g)."""
    d, dof, p, _, one_sided = block
    return opposite_tail.log_estimate(d, dof, g) if one_sided else log_likelihood_ratio(_FLOATS, dof, 1.0, p, d, g)


class _FloatRules:
    """The rules for one law and rank. They differ in where the tails start."""

    def __init__(self, law: MixingLaw, p: float, one_sided: bool, dtype: type) -> None:
        self.law, self.dtype = law.map(np.longdouble), dtype
        self.shape = _shape(self.law, p, one_sided, np.longdouble)
        self.octave_steps = math.log(2) / floats.step(self.shape)
        self.longest_loop = _LOOPED_NODES if dtype is float and not one_sided else 0
        self.starting = lru_cache(maxsize=256)(self._starting)

    def reaching(self, lower: float, upper: float) -> _FloatRule:
        steps = self.octave_steps
        return self.starting(math.ceil(math.log2(lower) * steps), math.ceil(math.log2(upper) * steps))

    def _starting(self, lower: int, upper: int) -> _FloatRule:
        z, log_weights = floats.rule(self.law, self.shape, lower, upper, self.dtype)
        pairs = zip(z.tolist(), log_weights.tolist(), strict=True)
        return _FloatRule(z, log_weights, list(pairs) if z.size <= self.longest_loop else [])


_rules = lru_cache(maxsize=256)(_FloatRules)


@lru_cache(maxsize=1024)
def _shape(law: MixingLaw, p: Fraction | float, one_sided: bool, kind: Callable[[Any], Any]) -> Shape:
    decay = kind(p) / 2 + kind(law.decay)
    return Shape(decay, law.rise, decay + one_sided)


def _reaches(block: OneBlock[Any], reach: Callable[..., Number]) -> tuple[Any, Any]:
    """The 1/z and the z at which the tails start: a rule's `reach`, from the slope and the nearness of Lemma 3."""
    d, dof, p, (law, stretch, offset), one_sided = block
    assert law is not None
    shift, odds = 1 + offset, 0 if one_sided else d
    slope, nearness = (p * shift + dof * odds) / (2 * stretch), (shift + odds) / stretch
    if law.rise is None:
        return 1, reach(slope, nearness)
    spread, rate = stretch / shift, law.rate
    larger: Callable[..., Any] = np.maximum if isinstance(nearness, np.ndarray) else max
    lower_slope = spread * (p + dof * odds / (shift + odds)) / 2
    return reach(lower_slope + rate, larger(1, spread)), reach(slope + rate, larger(1, nearness))
