"""A few digits of a positive term whose integrals stand inside each other, even as divisors. They are no bound."""

from collections.abc import Callable, Mapping
from functools import reduce
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import special

from derive.kernel.terms import Term, fresh
from derive.priors.supports import ends_of

Array: TypeAlias = NDArray[np.float64]
_REACH = 4.2  # the nodes are sinh(s) for |s| up to this, on a logarithmic scale
_NODES = (0, 400, 300, 110)  # along each axis, by their number
_TOLERANCE = 1e-3
_FUNCTIONS: dict[str, Callable[..., Array]] = {
    "add": lambda *parts: reduce(np.add, parts),
    "mul": lambda *parts: reduce(np.multiply, parts),
    "pow": np.power,
    "exp": np.exp,
    "log": np.log,
    "abs": np.abs,
    "erf": special.erf,
    "gamma": special.gamma,
    "besselk": special.kv,
    "polygamma": special.polygamma,
    "pi": lambda: np.asarray(np.pi),
}


class _Unsupported(Exception):
    pass


def estimate(t: Term) -> float | None:
    """The value of a term without variables, if a fine grid and a coarser, shorter one agree on it."""
    if (depth := _depth(t)) >= len(_NODES):
        return None
    try:
        with np.errstate(all="ignore"):
            grids = (_NestedQuadrature(_NODES[depth], _REACH), _NestedQuadrature(_NODES[depth] * 2 // 3, _REACH - 0.3))
            fine, coarse = (float(np.exp(grid.logarithm(t, {}))) for grid in grids)
    except _Unsupported:
        return None
    return fine if abs(fine - coarse) < _TOLERANCE * fine else None


def _depth(t: Term) -> int:
    return (t.op == "integral") + max(map(_depth, t.args), default=0)


class _NestedQuadrature:
    """Each integral adds an axis to the arrays. Products are taken in logarithms, where they cannot overflow."""

    def __init__(self, count: int, reach: float) -> None:
        self.count, self.reach = count, reach

    def value(self, t: Term, at: Mapping[Term, Array]) -> Array:
        if t.op in ("num", "var"):
            return np.asarray(float(t.data)) if t.op == "num" else at[t]
        if t.op == "integral":
            return np.exp(self.logarithm(t, at))
        if t.op not in _FUNCTIONS:
            raise _Unsupported
        return _FUNCTIONS[t.op](*(self.value(part, at) for part in t.args))

    def logarithm(self, t: Term, at: Mapping[Term, Array]) -> Array:
        """Of the size of `t`."""
        match t.op:
            case "mul":
                return reduce(np.add, (self.logarithm(part, at) for part in t.args))
            case "pow":
                return self.value(t.args[1], at) * self.logarithm(t.args[0], at)
            case "exp":
                return self.value(t.args[0], at)
            case "gamma":
                return np.asarray(special.gammaln(self.value(t.args[0], at)))
            case "integral":
                x, inner = fresh("x"), {name: values[..., None] for name, values in at.items()}
                nodes, log_weights = self._nodes(t.args[0], inner)
                depth = max((values.ndim for values in inner.values()), default=1)
                nodes = nodes.reshape((1,) * (depth - nodes.ndim) + nodes.shape)
                terms = self.logarithm(t.args[1][x], inner | {x: nodes}) + log_weights
                return np.asarray(special.logsumexp(np.where(np.isnan(terms), -np.inf, terms), axis=-1))
        return np.log(np.abs(self.value(t, at)))

    def _nodes(self, region: Term, at: Mapping[Term, Array]) -> tuple[Array, Array]:
        """With the logarithms of their weights."""
        if region.op == "from":
            return self.value(region.args[0], at) + np.arange(self.count), np.zeros(self.count)
        s, step = np.linspace(-self.reach, self.reach, self.count, retstep=True)
        u, log_weights = np.sinh(s), np.log(np.cosh(s) * step)
        low, high = (None if end is None else self.value(end, at) for end in ends_of(region))
        if low is None:
            return (u, log_weights) if high is None else (high - np.exp(u), log_weights + u)
        if high is None:
            return low + np.exp(u), log_weights + u
        slopes = np.log(high - low) + special.log_expit(u) + special.log_expit(-u)
        return low + (high - low) * special.expit(u), log_weights + slopes
