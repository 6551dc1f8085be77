"""Integrals in one variable that have no closed form: a quick estimate, or a rigorous enclosure.

The domain is cut at the integrand's rational singularities and distant centres. Each piece becomes ∫₀¹ f(t) dt, with
any trouble at t = 0.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import chain, count, islice, pairwise
from typing import Any

from flint import acb, arb, ctx, fmpq, fmpq_poly

from numeric.precision import working_precision
from proofs_check.evaluation import graphs, singularities, tails
from proofs_check.evaluation.asymptotics import near_zero
from proofs_check.evaluation.budget import at_precision
from proofs_check.evaluation.gauss import gauss_legendre
from proofs_check.evaluation.graphs import Node
from proofs_check.evaluation.numerics import Numerics
from proofs_check.evaluation.ratios import breaks, inside, rational_parts, simplified
from proofs_check.evaluation.scalars import Number, Undefined, Unknown, as_ball, finite, power
from proofs_check.evaluation.tapes import Tape

_DEPTHS = (3, 4, 5, 6, 8, 11, 16, 32, 45, 64, 90, 128, 180, 256, 512, 1024, 2048, 4096)  # a tail is 0 < t ≤ exp(−depth)
_LEVELS = 7  # halvings of the step of an estimate
_MOST_SPARE_BITS = 4000
_FAR = 30  # a root of ax + b is a cut, if that is so large at all the others
_CONDITIONAL = "an oscillating integral may converge only conditionally, and only absolute convergence counts"


def quadrature(f: Node, x: Node, numerics: Numerics) -> arb:
    """∫ f dx over the domain of x. Unless it is to be rigorous, the radius is only an estimate of the error."""
    t = graphs.variable("unit", 0)
    pieces = [
        _UnitIntegral(simplified(graphs.substitute(f, {x: place}) * slope, t), t, numerics.spend)
        for place, slope in _cut(f, x, t)
    ]
    if not numerics.rigorous:
        for piece in pieces:
            piece.check_convergence()
        if not any(piece.oscillating for piece in pieces):
            return _estimate(pieces, numerics.digits)
    if any(piece.nested for piece in pieces):
        raise Unknown("an integral in several variables can only be estimated")
    try:
        size = max(piece.size() for piece in pieces)
        size = size if size > 0 else arb(1)
        return finite(sum((piece.enclose(numerics.digits, size) for piece in pieces), arb(0)))
    except Unknown:
        for piece in pieces:
            piece.check_convergence()
        raise


def _cut(f: Node, x: Node, t: Node) -> list[tuple[Number, Number]]:
    """x and |dx/dt| on each piece."""
    cuts = {fmpq(0), fmpq(1)} if x.domain == "unit" else {fmpq(0)}
    steps = graphs.schedule(f, x.mask)
    polynomials = [zero for zero in breaks(steps, x) if not isinstance(zero, Node)]
    cuts |= {root for polynomial in polynomials for root, _ in polynomial.roots() if inside(x.domain, root)}
    for line in _lines(steps, x):  # a bump such as 1/cosh(x − 1000) could fall between nodes
        if all(abs(line(cut)) > _FAR for cut in cuts):
            cuts |= {root for root, _ in line.roots() if inside(x.domain, root)}
    ends = sorted(cuts)
    pieces: list[tuple[Number, Number]]
    pieces = [(a + t * (b - a) * fmpq(1, 2), abs(b - a) / 2) for pair in pairwise(ends) for a, b in (pair, pair[::-1])]
    outward = {"unit": [], "positive": [(ends[-1], 1)], "line": [(ends[-1], 1), (ends[0], -1)]}[x.domain]
    for end, way in outward:
        pieces += [(end + way * t, 1), (end + way * power(t, -1), power(t, -2))]
    return pieces


def _lines(steps: list[Node], x: Node) -> Iterator[fmpq_poly]:
    """Each ax + b that is a step, or such that a step is a multiple of 1 + (ax + b)², with a rounded."""
    for p in (top for top, bottom in rational_parts(steps, x).values() if bottom.is_one()):
        if p.degree() == 1:
            yield p
        elif p.degree() == 2 and (squared_width := p(centre := -p[1] / (2 * p[2])) / p[2]) > 0:
            yield fmpq_poly([-centre, 1]) / arb(squared_width).sqrt().mid().fmpq()


class _UnitIntegral:
    """∫₀¹ f dt."""

    def __init__(self, f: Number, t: Node, spend: Callable[[int], None]) -> None:
        self.f, self.t, self.spend, self.steps = f, t, spend, graphs.schedule(f, t.mask)
        self.nested = any(step.op == "integral" for step in self.steps)
        self.cost = graphs.cost(self.steps)
        self._tapes: dict[int, Callable[..., Any]] = {}

    def at(self, t: arb) -> arb:
        """f(t), which is not finite where f may be undefined."""
        if ctx.prec not in self._tapes:
            self._tapes[ctx.prec] = Tape(self.f, [self.t])
        self.spend(at_precision(self.cost))
        return self._tapes[ctx.prec](t)  # type: ignore[no-any-return]

    def checked(self, t: Number) -> Number:
        return graphs.run(self.steps, {self.t: t}) if self.steps else self.f

    @cached_property
    def smooth_form(self) -> Number | None:
        """An integrand with the same integral that is analytic at 0, if a change of variable gives one."""
        with suppress(Unknown, Undefined):
            if not self.nested and (g := singularities.in_root(self.f, self.t)) is not None:
                return g if Tape(g, [self.t], True)(acb(arb(0, 2**-12), arb(0, 2**-12))).is_finite() else None
        return None

    @cached_property
    def oscillating(self) -> bool:
        """Whether the integrand oscillates ever faster as t falls to 0."""
        angles = [] if self.nested else [step.left for step in self.steps if step.op in ("sin", "cos")]
        return any(not Tape(angle, [self.t])(arb(2) ** -4000).abs_upper() < 1e100 for angle in angles)

    @cached_property
    def finest_scale(self) -> fmpq:
        """The shortest distance over which a linear part of the integrand changes by 1."""
        return min(1 / abs(line[1]) for line in _lines(self.steps, self.t))

    @cached_property
    def kinked(self) -> bool:
        """Whether an inner integrand has a kink or a step. It is cut there if the outer variable is exact."""
        inner = [getattr(step.pending, "f", 0) for step in self.steps if step.op == "integral"]
        return any(step.op in ("abs", "step") for f in inner for step in graphs.schedule(f, graphs.mask(f)))

    def sample(self, t: arb, spare_bits: int = 0) -> arb:
        """f(t), with more bits where t is so small that c + t loses it."""
        if self.nested:
            self.spend(self.cost)
        elif (value := self.at(t)).is_finite() and (spare_bits < 30 or value.rel_accuracy_bits() > ctx.prec // 2):
            return value
        if spare_bits >= 30:
            with working_precision(ctx.prec + min(1 << spare_bits.bit_length(), _MOST_SPARE_BITS)):
                return self.sample(t)
        try:
            return as_ball(self.checked(t.fmpq() if self.kinked and t > 1e-40 else t))
        except Undefined:
            # One point has no measure. The integrand must be undefined on a whole interval.
            self.checked((t * (1 - arb(2) ** -40 / 3)).mid() if self.nested else t * arb(1, 2.0**-60))
            raise Unknown("an integrand is singular inside its domain") from None

    def check_convergence(self) -> None:
        """Raises `Divergent`, if an expansion at 0 shows that."""
        if self.nested or self.smooth_form is not None:
            return
        if self.tail(4096, 1) is None and self.tail(4096, 4) is None and self.oscillating:
            raise Unknown(_CONDITIONAL)

    def tail(self, depth: float, order: int) -> arb | None:
        """An enclosure of the integral up to exp(−depth), if an expansion gives one."""
        self.spend(6 * (3 + len(self.steps)) * order**2)
        with suppress(Unknown):
            t = near_zero(depth, order)
            return tails.integral(self.checked(t), t)
        return None

    def tight_tail(self, tolerance: arb) -> tuple[float, arb]:
        """A depth, and the tail there, which is as tight as asked for if one is."""
        depths = [depth for depth in _DEPTHS if depth <= 6 or not self.oscillating]
        samples = ((depth, self.at(t := arb(-depth).exp()) * t) for depth in depths)
        negligible = (depth for depth, value in samples if value.abs_upper() * 100 < tolerance)
        likely = [(depth, 1) for depth in islice(negligible, 2) if depth <= 256]
        best = None
        for depth, order in chain(likely, ((depth, order) for order in (2, 6) for depth in depths[1::2])):
            if (tail := self.tail(depth, order)) is not None and (best is None or tail.rad() < best[1].rad()):
                best = depth, tail
                if tail.rad() <= tolerance:
                    break
        if best is None:
            raise Unknown("the end of an integral cannot be bounded")
        return best

    def size(self) -> arb:
        """A guess, which only sets tolerances: the largest value of |t f(t)| that a grid and bisection find."""

        def at(depth: float) -> tuple[arb, float]:
            value = self.at(t := arb(-depth).exp().mid()) * t
            return value.abs_lower() if value.is_finite() else arb(0), depth

        for depth in (0.05, 1.6, 6):
            with suppress(Unknown):
                self.sample(arb(-depth).exp().mid())  # for the sake of `Undefined`
        largest, depth = max(map(at, (0.05, 0.7, 1.6, 3, 4.5, 6, 9, 14, 24)))
        for step in range(1, 25 if depth > 1 else 0):
            near = [at(depth * (1 + way * 0.6**step / 2)) for way in (1, -1)]
            settled = all(value * 4 > largest for value, _ in near)
            largest, depth = max((largest, depth), *near)
            if settled and step > 1:
                break
        return largest

    def enclose(self, digits: int, size: arb) -> arb:
        """A rigorous enclosure of the integral, to `digits` digits relative to `size`."""
        tolerance, bits = size * arb(10) ** -digits, int(3.33 * digits) + 26
        if self.smooth_form is not None:
            with working_precision(bits):
                return gauss_legendre(self.smooth_form, self.t, [0, 1], tolerance, self.spend)
        depth, tail = self.tight_tail(tolerance)
        u = graphs.variable("line", 0)
        g = singularities.in_logarithm(self.f, self.t, u)
        with working_precision(bits):
            cancels = not Tape(g, [u])(arb(-depth)).rad() * depth < tolerance
        with working_precision(bits + int(1.5 * depth * cancels)):
            ends = [-depth, *(-(4**n) for n in range(6, 0, -1) if 2 * 4**n < depth), 0]
            return tail + gauss_legendre(g, u, ends, tolerance.max(tail.rad()), self.spend)


@lru_cache(maxsize=1 << 15)
def _node(u: float, bits: int) -> tuple[arb, arb, int]:
    """The tanh-sinh rule's t and dt/du, and the bits that t lies below 1."""
    s = arb.pi() * arb(u).sinh()
    t = 1 / (1 + (-s).exp())
    return t.mid(), t / (1 + s.exp()) * arb.pi() * arb(u).cosh(), max(0, int(-1.5 * float(s)))


def _estimate(pieces: list[_UnitIntegral], digits: int) -> arb:
    """The tanh-sinh rule, with the change at its last halving as the radius."""
    tolerance = arb(10) ** -digits
    total = mass = previous = arb(0)
    for level in range(1, _LEVELS + 1):
        step = 2.0**-level
        for piece in pieces:
            for way in (1, -1):
                for i in count(1 if level > 1 else (way < 0), 2 if level > 1 else 1):
                    t, weight, spare_bits = _node(way * i * step, ctx.prec)
                    term = weight * piece.sample(t, spare_bits)
                    total, mass = total + term, mass + abs(term)
                    is_at_end = i * step >= 2.5 and (way > 0 or t < piece.finest_scale)
                    if is_at_end and abs(term) <= mass.lower() * tolerance / 100:
                        break
                    if i * step > 14:
                        raise Unknown("an integrand does not die away")
        change = abs(total * step - previous).upper()
        previous = total * step
        if level > 1 and change <= mass * step * tolerance:
            break
    else:
        if not change <= mass * step / 1000:
            raise Unknown("the estimate of an integral does not settle")
    return finite(previous + arb(0, (change + mass * step * tolerance / 10).upper()))
