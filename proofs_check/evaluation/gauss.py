"""Rigorous adaptive Gauss-Legendre quadrature, after Petras and Johansson, with all nodes of a rule in one batch.

If |f| ≤ M on the ellipse with foci ±1 whose semi-axes sum to ρ, the rule with n nodes errs by at most
64/15 · M · ρ²⁻²ⁿ/(ρ² − 1). An interval is halved until some ellipse gives a rule of moderate size.
"""

import heapq
import math
import operator
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import count, pairwise, repeat

from flint import acb, arb, ctx

from proofs_check.evaluation import graphs
from proofs_check.evaluation.budget import at_precision
from proofs_check.evaluation.graphs import Node
from proofs_check.evaluation.scalars import Number, Unknown, finite
from proofs_check.evaluation.tapes import Tape

_ELLIPSES = (2.2, 3.5, 6, 12, 40, 400)  # values of ρ
_MOST_INTERVALS = 3000


def gauss_legendre(f: Number, x: Node, ends: Sequence[float], tolerance: arb, spend: Callable[[int], None]) -> arb:
    """An enclosure of ∫ f dx, from the first of the ends to the last. It aims at an absolute `tolerance`."""
    real, analytic, wide = Tape(f, [x]), Tape(f, [x], analytic=True), Tape(f, [x], wide=True)
    cost, serials = at_precision(graphs.cost(graphs.schedule(f, x.mask))), count()
    most_nodes, total = 16 + ctx.prec // 2, arb(0)
    pending: list[tuple[float, int, arb, arb, arb]] = []  # the interval with the widest plain enclosure is first

    def add(centre: arb, half: arb) -> None:
        spend(3 * cost)
        plain = wide(centre + arb(0, half)) * 2 * half
        width = float(plain.rad().log()) if plain.is_finite() and plain.rad() > 0 else -1e300
        heapq.heappush(pending, (-width if plain.is_finite() else -math.inf, -next(serials), centre, half, plain))

    for low, high in pairwise(map(arb, ends)):
        add((low + high) / 2, (high - low) / 2)
    for _ in range(_MOST_INTERVALS):
        if not pending or pending[0][4].rad() <= tolerance:
            break
        _, _, centre, half, plain = heapq.heappop(pending)
        nodes, error = _rule_size(analytic, centre, half, tolerance, lambda: spend(3 * cost))
        if 0 < nodes <= most_nodes:
            spend(nodes * (1 + cost // 2))
            points, weights = _rule(nodes, ctx.prec)
            values = real.over(list(map(operator.add, map(operator.mul, points, repeat(half)), repeat(centre))))
            part = sum(map(operator.mul, values, weights), arb(0)) * half
            total += finite(part) + arb(0, error)
            tolerance = tolerance.max(part.abs_lower() * arb(2) ** (20 - ctx.prec))
        elif not plain.is_finite() and half < (1 + abs(centre)) * 2.0**-60:
            raise Unknown("an integrand is singular inside its domain, or cannot be bounded there")
        else:
            add(centre - half / 2, half / 2)
            add(centre + half / 2, half / 2)
    return finite(sum((plain for *_, plain in pending), total))


def _rule_size(f: Tape, centre: arb, half: arb, tolerance: arb, spend: Callable[[], None]) -> tuple[int, arb]:
    """The fewest nodes that one of the ellipses allows, or 0 if none serves; and the bound on the error."""
    best, error = 0, arb(0)
    for rho in _ELLIPSES:
        spend()
        along, across = (rho + 1 / rho) / 1.999, (rho - 1 / rho) / 1.999  # a little more than the semi-axes
        bound = f(acb(centre + arb(0, half * along), arb(0, half * across))).abs_upper()
        if not bound.is_finite():
            break
        scale = bound * half * (4.27 * rho**2 / (rho**2 - 1))
        needed = float((scale / tolerance).log()) / (2 * math.log(rho)) if scale > tolerance else 1
        if not needed < (best or 1e6):
            break
        nodes = _rounded_up(needed)
        best, error = nodes, (scale * arb(rho) ** (-2 * nodes)).upper()
    return best, error


def _rounded_up(nodes: float) -> int:
    """A number of nodes, rounded up to one of a few sizes so that rules are used again."""
    step = 1 << max(2, int(nodes).bit_length() - 3)
    return step * math.ceil(nodes / step)


@lru_cache(maxsize=256)
def _rule(nodes: int, bits: int) -> tuple[list[arb], list[arb]]:
    pairs = [arb.legendre_p_root(nodes, k, weight=True) for k in range(nodes // 2)]
    return [way * point for point, _ in pairs for way in (1, -1)], [weight for _, weight in pairs for _ in range(2)]
