"""B(g) for a one-sided test whose estimate lies in the tail opposite to the alternative.

It is M(ρ)/√(1+g), where M(ρ) = c ∫₀^∞ (1 + 2ρv + v²)^(−(ν+1)/2) dv, M(0) = 1, ρ² = R² g/(1+g) and ν = n − p₀.
No large terms cancel in this form, however far into the tail the estimate is.
"""

import math

import flint
import numpy as np
from flint import arb, fmpq

from numeric.arrays import Array, Reals
from numeric.formulas.mixtures import wrong_side_integrand
from numeric.operations import FLOATS, to_balls
from numeric.precision import working_precision

TYPICAL_NODES = 64

# v = σ exp(τ − e^(−τ)), as far as the slowest decay, v^(−2) at ν = 2, needs.
_TAU = np.arange(-28, 160) / 8
_NODES = np.exp(_TAU - np.exp(-_TAU))
_WEIGHTS = _NODES * (1 + np.exp(-_TAU))


def log_estimate(d: Reals, dof: Reals, g: Reals) -> Array:
    """log B(g) in floats."""
    rho = np.sqrt(d / (1 + d) * g / (1 + g))
    return np.log(_integral(dof, rho) / _integral(dof, 0)) - np.log1p(g) / 2


def _integral(dof: Reals, rho: Reals) -> Array:
    fewest = float(np.min(dof))
    count = np.searchsorted(_NODES, 2 * fewest * math.expm1(38 / fewest))  # beyond this the integrand is negligible
    scale = 1 / (dof * rho + np.sqrt(dof))
    along_last_axis = (np.asarray(x, float)[..., None] for x in (scale, dof, rho))
    unit, dof, rho = along_last_axis
    terms = wrong_side_integrand(FLOATS, unit * _NODES[:count], dof, rho) * _WEIGHTS[:count]
    return np.asarray(scale * terms.sum(axis=-1))


def enclose(d: fmpq, dof: int, g: Array) -> Array:
    """B(g) at an array of balls, by the two series of docs/trust/certificates.md."""
    bits = flint.ctx.prec
    with working_precision(2 * bits + 100):
        constant = 2 * ((arb(dof + 1) / 2).lgamma() - (arb(dof) / 2).lgamma()).exp() / arb.pi().sqrt()
    odds = to_balls(d)
    return np.array([_tail(odds * x / (1 + x + odds), dof, constant, bits) / (1 + x).sqrt() for x in g])


def _tail(q: arb, dof: int, constant: arb, bits: int) -> arb:
    """M at ρ² = q/(1+q). It decreases in q, with |dlog M / dlog q| ≤ ½, so the midpoint of q stands for its ball."""
    if q.is_zero():
        return arb(1)
    spread = (q / q.mid()).sqrt()
    q = q.mid()
    loss = dof / 2 * math.log1p(float(q)) / math.log(2)
    value = _far_series(q, dof, constant, bits) if loss > bits + 20 else _near_series(q, dof, constant, bits + loss)
    result: arb = value / spread.union(arb(1))
    return result


def _near_series(q: arb, dof: int, constant: arb, bits: float) -> arb:
    with working_precision(math.ceil(bits) + 30):
        rho_squared, half = q / (1 + q), arb(dof) / 2
        if q > 1:
            series = (1 / (1 + q)).hypgeom([1, half + 0.5], [half + 1])
            result: arb = constant * rho_squared.sqrt() * series / dof
        else:
            result = (1 + q) ** half - constant * rho_squared.sqrt() * rho_squared.hypgeom([1, half + 0.5], [1.5])
        return result


def _far_series(q: arb, dof: int, constant: arb, bits: int) -> arb:
    """c/(νρ) · ₂F₁(½, 1; ν/2+1; −1/q), whose remainder is less than the first term left out, even where it diverges."""
    total, term, k, negligible, factor = arb(0), arb(1), 0, arb(2) ** -bits, -1 / q
    while abs(term) > negligible and abs(ratio := factor * (2 * k + 1) / (dof + 2 * k + 2)) < 1:
        total, term, k = total + term, term * ratio, k + 1
    return constant / dof * (1 + 1 / q).sqrt() * (total + arb(0, term.abs_upper()))
