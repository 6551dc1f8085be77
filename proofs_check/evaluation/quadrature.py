"""Integrals in one variable that have no closed form: a quick estimate, or a rigorous enclosure.

The domain is cut at the integrand's rational singularities. Each piece becomes ∫₀¹ f(t) dt, with any trouble at t = 0.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property
from itertools import count, pairwise
from typing import Any

from flint import acb, arb, ctx, fmpq

from numeric.operations import working_precision
from proofs_check.evaluation import graphs, tails
from proofs_check.evaluation.asymptotics import near_zero
from proofs_check.evaluation.graphs import Node
from proofs_check.evaluation.numerics import Numerics
from proofs_check.evaluation.ratios import breaks, inside, simplified
from proofs_check.evaluation.scalars import TooLarge, Undefined, Unknown, Value, finite, power
from proofs_check.evaluation.tapes import tape

_DEPTHS = (4, 6, 10, 16, 32, 64, 128, 256, 1024, 4096)  # a tail is 0 < t ≤ exp(−depth)
_LEVELS = 7  # halvings of the step of an estimate
_MOST_SPARE_BITS = 4000
_CONDITIONAL = "an oscillating integral may converge only conditionally, and only absolute convergence counts"


def quadrature(f: Node, x: Node, numerics: Numerics) -> arb:
    """∫ f dx over the domain of x. Unless it is to be rigorous, the radius is only an estimate of the error."""
    t = graphs.variable("unit", 0)
    pieces = [
        _Piece(simplified(graphs.substitute(f, {x: place}) * slope, t), t, numerics.spend)
        for place, slope in _cut(f, x, t)
    ]
    for piece in pieces:
        piece.check_convergence()
    if not numerics.rigorous and not any(piece.oscillating for piece in pieces):
        return _estimate(pieces, numerics.digits)
    if any(piece.nested for piece in pieces):
        raise Unknown("an integral in several variables can only be estimated")
    size = max(piece.size() for piece in pieces)
    return finite(sum((piece.enclose(numerics.digits, size) for piece in pieces), arb(0)))


def _cut(f: Node, x: Node, t: Node) -> list[tuple[Value, Value]]:
    """x and |dx/dt| on each piece."""
    cuts = {fmpq(0), fmpq(1)} if x.left == "unit" else {fmpq(0)}
    polynomials = [zero for zero in breaks(graphs.schedule(f, x.mask), x) if not isinstance(zero, Node)]
    cuts |= {root for polynomial in polynomials for root, _ in polynomial.roots() if inside(x.left, root)}
    ends = sorted(cuts)
    pieces: list[tuple[Value, Value]]
    pieces = [(a + t * (b - a) * fmpq(1, 2), abs(b - a) / 2) for pair in pairwise(ends) for a, b in (pair, pair[::-1])]
    outward = {"unit": [], "positive": [(ends[-1], 1)], "line": [(ends[-1], 1), (ends[0], -1)]}[x.left]
    for end, way in outward:
        pieces += [(end + way * t, 1), (end + way * power(t, -1), power(t, -2))]
    return pieces


class _Piece:
    """∫₀¹ f dt."""

    def __init__(self, f: Value, t: Node, spend: Callable[[int], None]) -> None:
        self.f, self.t, self.spend, self.steps = f, t, spend, graphs.schedule(f, t.mask)
        self.nested = any(step.op == "integral" for step in self.steps)
        self._cost = graphs.cost(self.steps)
        self.oscillating = False  # ever faster, as t falls to 0
        self._tapes: dict[tuple[int, bool], Callable[..., Any]] = {}

    def tape(self, analytic: bool = False) -> Callable[..., Any]:
        if (key := (ctx.prec, analytic)) not in self._tapes:
            self._tapes[key] = tape(self.f, [self.t], analytic)
        return self._tapes[key]

    def cost(self) -> int:
        return int(self._cost * (1 + (ctx.prec / 600) ** 1.5))

    def checked(self, t: Value) -> Value:
        return graphs.run(self.steps, {self.t: t}) if self.steps else self.f

    @cached_property
    def smooth(self) -> bool:
        """Whether f is analytic at 0."""
        return not self.nested and bool(self.tape(True)(acb(arb(0, 2**-12), arb(0, 2**-12))).is_finite())

    def sample(self, t: arb, spare_bits: int) -> arb:
        """f(t), with more bits where t is so small that c + t would lose it."""
        if spare_bits >= 30 and not self.smooth:
            with working_precision(ctx.prec + min(1 << spare_bits.bit_length(), _MOST_SPARE_BITS)):
                return self.sample(t, 0)
        self.spend(self.cost())
        if not self.nested and (value := self.tape()(t)).is_finite():
            return value  # type: ignore[no-any-return]
        try:
            return arb(self.checked(t))
        except Undefined:
            # One point has no measure. The integrand must be undefined on a whole interval.
            self.checked((t * (1 - arb(2) ** -40 / 3)).mid() if self.nested else t * arb(1, 2.0**-60))
            raise Unknown("an integrand is singular inside its domain") from None

    def check_convergence(self) -> None:
        """Raises `Divergent`, if an expansion at 0 shows that."""
        if self.nested or self.smooth:
            return
        waves = [step.left for step in self.steps if step.op in ("sin", "cos")]
        self.oscillating = any(not tape(angle, [self.t])(arb(2) ** -4000).abs_upper() < 1e100 for angle in waves)
        for depth, order in ((4096, 1), (4096, 4)):
            try:
                self.tail(depth, order)
                return
            except TooLarge:
                raise
            except Unknown:
                continue
        if self.oscillating:
            raise Unknown(_CONDITIONAL)

    def tail(self, depth: int, order: int) -> arb:
        """An enclosure of the integral up to exp(−depth)."""
        self.spend(6 * (3 + len(self.steps)) * order**2)
        t = near_zero(depth, order)
        return tails.integral(self.checked(t), t)

    def tight_tail(self, tolerance: arb, digits: int) -> tuple[int, arb]:
        """A depth, and the tail there, which is as tight as asked for if one is."""
        best = None
        for order in (2, 6):
            for depth in _DEPTHS:
                if best and self.oscillating and depth > 6:
                    break
                with suppress(Unknown):
                    tail = self.tail(depth, order)
                    best = (depth, tail) if best is None or tail.rad() < best[1].rad() else best
                    if tail.rad() <= tolerance:
                        return best
        if best is None:
            raise Unknown("the end of an integral cannot be bounded")
        return best

    def size(self) -> arb:
        """A guess, which only sets tolerances: the largest of some values of |t f(t)|."""
        largest = arb(0)
        for depth in (0.05, 0.7, 1.6, 3, 6, 12, 24):
            with suppress(Unknown):
                largest = largest.max(abs(self.sample(t := arb(-depth).exp().mid(), 0) * t).lower())
        return largest

    def enclose(self, digits: int, size: arb) -> arb:
        """Arb's rigorous quadrature, in log t if f is singular at 0. `size` is what the digits are relative to."""
        relative = arb(10) ** -digits
        depth, tail = (0, arb(0)) if self.smooth else self.tight_tail(size * relative, digits)
        ends = [1, 0] if self.smooth else [0, *(-d for d in (2, *_DEPTHS) if d <= depth)]
        tolerance = (size * relative).max(tail.rad())
        with working_precision(int(3.4 * digits) + 40 + 3 * depth // 2):
            real, analytic, cost, spend = self.tape(), self.tape(True), self.cost(), self.spend
            failures: list[BaseException] = []

            def integrand(u: acb, on_ellipse: bool) -> acb:
                try:
                    spend(cost)
                    f, v = (analytic, u) if on_ellipse else (real, u.real)
                    return acb(0 if failures else (t := v.exp()) * f(t) if depth else f(v))
                except BaseException as failure:  # which must not pass through Arb
                    failures.append(failure)
                    return acb(0)

            options: Any = {"rel_tol": relative, "abs_tol": tolerance, "eval_limit": 20_000 + 400 * digits}
            total = sum((acb.integral(integrand, a, b, **options) for b, a in pairwise(ends)), acb(0))
        if failures:
            raise failures[0]
        return finite(total.real + tail)


@cache
def _node(u: float, bits: int) -> tuple[arb, arb, int]:
    """The tanh-sinh rule's t and dt/du, and the bits that t lies below 1."""
    s = arb.pi() * arb(u).sinh()
    t = 1 / (1 + (-s).exp())
    return t.mid(), t / (1 + s.exp()) * arb.pi() * arb(u).cosh(), max(0, int(-1.5 * float(s)))


def _estimate(pieces: list[_Piece], digits: int) -> arb:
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
                    if i * step >= 2.5 and abs(term) <= mass.lower() * tolerance / 100:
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
