"""Integrals in two or three variables, to three digits: enough to refute, where nested quadrature only estimates.

Each variable is stretched over the real line, on a logarithmic scale. A box is enclosed rigorously, by Gauss's rule on
cells with its bound for analytic functions. What lies outside is not bounded: the box grows until its faces hold a
negligible and falling share of the mass, and the radius is then widened by ten times that share.
"""

import heapq
import math
from collections.abc import Callable, Iterator
from itertools import count, product
from typing import TypeAlias

from flint import acb, arb

from proofs_check.evaluation import graphs
from proofs_check.evaluation.graphs import Node
from proofs_check.evaluation.ratios import simplified
from proofs_check.evaluation.scalars import HALF, Number, Unknown, exp, finite, power
from proofs_check.evaluation.tapes import Tape

Patch: TypeAlias = tuple[tuple[float, float], ...]  # the centre and half-width in each variable
_NODES, _RHO = 4, 3  # of Gauss's rule; and the Bernstein ellipse on which the integrand is bounded
_GAUSS_ERROR = 64 / 15 * _RHO ** (2 - 2 * _NODES) / (_RHO**2 - 1) / 2  # for each unit of length and of that bound
_LEAST_REACH, _MOST_REACH = 5, 40  # cells of width 2 on each side of 0
_FACE_SHARE, _MARGIN, _TOLERANCE, _MOST_SPLITS = 1e-4, 1e-3, 4e-3, 4000


def cubature(f: Number, variables: list[Node], spend: Callable[[int], None]) -> arb:
    stretched, lines = _stretched(f, variables)
    if len(lines) > 3 or any(step.op == "integral" for step in graphs.schedule(stretched, graphs.mask(stretched))):
        raise Unknown("an integral in several variables can only be estimated")
    integrand = _StretchedIntegrand(stretched, lines, spend)
    patches, mass = _box(integrand, len(lines))
    serials, error = count(), 0.0
    pending: list[tuple[float, int, Patch, arb, int, arb | None]] = []

    def add(patch: Patch) -> None:
        nonlocal error
        radius, axis, crude = integrand.error(patch)
        share = min(float(radius / mass), 1e6) if radius.is_finite() else 1e6
        error += share
        heapq.heappush(pending, (-share, next(serials), patch, radius, axis, crude))

    for patch in patches:
        add(patch)
    for _ in range(_MOST_SPLITS):
        if error < _TOLERANCE:
            break
        share, _, patch, _, axis, _ = heapq.heappop(pending)
        error, (centre, half) = error + share, patch[axis]
        for side in (-1, 1):
            add((*patch[:axis], (centre + side * half / 2, half / 2), *patch[axis + 1 :]))
    if error > 1:
        raise Unknown("an integral in several variables can only be estimated")
    total = sum(
        integrand.gauss(p) + arb(0, radius) if crude is None else crude for _, _, p, radius, _, crude in pending
    )
    return finite(total + arb(0, (mass * _MARGIN * len(lines)).upper()))


def _stretched(f: Number, variables: list[Node]) -> tuple[Number, list[Node]]:
    lines = []
    for x in variables:
        bit = x.mask.bit_length() - 1
        w, u = graphs.variable("positive", bit), graphs.variable("line", bit)
        place, slope = {
            "positive": (w, w),
            "unit": (w * power(1 + w, -1), w * power(1 + w, -2)),
            "line": ((w - power(w, -1)) * HALF, (w + power(w, -1)) * HALF),
        }[x.domain]
        f = graphs.substitute(f, {x: place}) * slope
        f = graphs.substitute(f if x.domain == "line" else simplified(f, w, single_use=True), {w: exp(u)})
        lines.append(u)
    return f, lines


class _StretchedIntegrand:
    def __init__(self, f: Number, variables: list[Node], spend: Callable[[int], None]) -> None:
        self.real, self.analytic = Tape(f, variables), Tape(f, variables, True)
        self.crude = Tape(f, variables, wide=True)
        self.spend, self.cost = spend, graphs.cost(graphs.schedule(f, graphs.mask(f))) // 2
        self.rule = [arb.legendre_p_root(_NODES, k, weight=True) for k in range(_NODES)]

    def mass(self, patch: Patch) -> arb:
        """A guess, from a point beside its centre."""
        self.spend(self.cost)
        value = self.real(*(arb(centre + half / (7 + axis)) for axis, (centre, half) in enumerate(patch)))
        return finite(abs(value)).upper() * _volume(patch)

    def error(self, patch: Patch) -> tuple[arb, int, arb | None]:
        """A bound on the error, the variable to split, and the plain enclosure if that beats Gauss's rule."""
        self.spend(self.cost * (4 + 3 * len(patch)))
        sides = [arb(centre, half) for centre, half in patch]
        crude = self.crude(*sides) * _volume(patch)
        bounds = []
        for axis, (centre, half) in enumerate(patch):
            point = list(map(acb, sides))
            point[axis] = acb(arb(centre, half * 1.67), arb(0, half * 1.34))
            bound = self.analytic(*point).abs_upper()
            bounds.append(bound if bound.is_finite() else arb("inf"))
        gauss = (sum(bounds) * _GAUSS_ERROR * 1.01 * _volume(patch)).upper()
        widest, narrowest = max(half for _, half in patch), min(half for _, half in patch)
        by_bound = gauss.is_finite() and widest < 8 * narrowest
        axis = max(range(len(patch)), key=lambda i: float(bounds[i].log()) if by_bound else patch[i][1])
        if crude.is_finite() and not gauss < crude.rad():
            return crude.rad(), axis, crude
        return gauss, axis, None

    def gauss(self, patch: Patch) -> arb:
        self.spend(self.cost * _NODES ** len(patch))
        axes = [[(centre + half * node, half * weight) for node, weight in self.rule] for centre, half in patch]
        points = list(product(*axes))
        values = self.real.over(*([point[axis][0] for point in points] for axis in range(len(patch))))
        return arb(sum(math.prod((w for _, w in point), start=y) for point, y in zip(points, values, strict=True)))


def _volume(patch: Patch) -> float:
    return math.prod(2 * half for _, half in patch)


def _box(integrand: _StretchedIntegrand, dimension: int) -> tuple[list[Patch], arb]:
    """The cells of a box whose faces hold next to nothing, and a guess at the integral of |f|."""
    reach = dict.fromkeys(product(range(dimension), (-1, 1)), _LEAST_REACH)
    masses: dict[Patch, arb] = {}

    def layer(axis: int, side: int, number: int) -> arb:
        return sum((mass for patch, mass in masses.items() if patch[axis][0] == side * (2 * number - 1)), arb(0))

    def patches() -> Iterator[Patch]:
        return product(*([(2.0 * i + 1, 1.0) for i in range(-reach[a, -1], reach[a, 1])] for a in range(dimension)))

    while max(reach.values()) <= _MOST_REACH:
        masses |= {patch: integrand.mass(patch) for patch in patches() if patch not in masses}
        total = sum(masses.values(), arb(0))
        heavy = [
            face
            for face, number in reach.items()
            if not (
                layer(*face, number) < total * _FACE_SHARE and layer(*face, number) <= layer(*face, number - 1) * 0.7
            )
        ]
        if not heavy:
            return list(masses), total
        for face in heavy:
            reach[face] += 1
    raise Unknown("an integrand in several variables does not die away")
