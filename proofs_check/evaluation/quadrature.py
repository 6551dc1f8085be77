"""Integrals in one variable that have no closed form: a quick estimate, or a rigorous enclosure.

The domain is cut at the integrand's rational singularities. Each piece becomes ∫₀¹ f(t) dt, with any trouble at t = 0.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from itertools import count, pairwise
from typing import TypeAlias

from flint import acb, arb, ctx, fmpq

from numeric.operations import working_precision
from proofs_check.evaluation import graphs
from proofs_check.evaluation.graphs import Node
from proofs_check.evaluation.ratios import breaks, simplified
from proofs_check.evaluation.scalars import FUNCTIONS, Undefined, Unknown, Value, finite
from proofs_check.evaluation.tails import Tail, near_zero

Spend: TypeAlias = Callable[[int], None]
_DEPTHS = (8, 16, 32, 64, 128, 256, 1024, 4096)  # a tail is 0 < t ≤ exp(−depth)
_LEVELS = 7  # halvings of the step of an estimate
_MOST_SPARE_BITS = 4000


def quadrature(f: Node, x: Node, digits: int, rigorous: bool, spend: Spend) -> arb:
    """∫ f dx over the domain of x. Unless `rigorous`, the radius is only an estimate of the error."""
    t = graphs.variable("unit", 0)
    pieces = [
        _Piece(simplified(graphs.substitute(f, {x: place}) * slope, t), t, spend) for place, slope in _cut(f, x, t)
    ]
    for piece in pieces:
        with suppress(Unknown):
            piece.tail(arb("inf"))  # for the sake of `Divergent`
    if not rigorous:
        return _estimate(pieces, digits)
    if any(piece.nested for piece in pieces):
        raise Unknown("an integral in several variables can only be estimated")
    size = max(piece.size() for piece in pieces)
    return finite(sum((piece.enclose(digits, size) for piece in pieces), arb(0)))


def _cut(f: Node, x: Node, t: Node) -> list[tuple[Value, Value]]:
    """x and |dx/dt| on each piece."""
    cuts = {fmpq(0), fmpq(1)} if x.left == "unit" else {fmpq(0)}
    polynomials = [zero for zero in breaks(graphs.schedule(f, x.mask), x) if not isinstance(zero, Node)]
    roots = [root for polynomial in polynomials for root, _ in polynomial.roots()]
    cuts |= {root for root in roots if x.left == "line" or (root > 0 and (x.left != "unit" or root < 1))}
    ends = sorted(cuts)
    pieces: list[tuple[Value, Value]]
    pieces = [(a + t * (b - a) * fmpq(1, 2), abs(b - a) / 2) for pair in pairwise(ends) for a, b in (pair, pair[::-1])]
    outward = {"unit": [], "positive": [(ends[-1], 1)], "line": [(ends[-1], 1), (ends[0], -1)]}[x.left]
    for end, way in outward:
        pieces += [(end + way * t, 1), (end + way * t.apply("power", -1), t.apply("power", -2))]
    return pieces


class _Piece:
    """∫₀¹ f dt."""

    def __init__(self, f: Value, t: Node, spend: Spend) -> None:
        self.f, self.t, self.spend, self.steps = f, t, spend, graphs.schedule(f, t.mask)
        self.nested = any(step.op == "integral" for step in self.steps)

    def at(self, t: Value, functions: dict[str, Callable[..., Value]] = FUNCTIONS) -> Value:
        if self.nested and not isinstance(t, arb):
            raise Unknown("the end of an integral in several variables cannot be bounded")
        self.spend(int((4 + len(self.steps)) * (1 + (ctx.prec / 600) ** 1.5)))
        return graphs.run(self.steps, {self.t: t}, functions) if self.steps else self.f

    def sample(self, t: arb, spare_bits: int) -> arb:
        """f(t), with more bits where t is so small that c + t would lose it."""
        try:
            if spare_bits < 30:
                return arb(self.at(t))
            with working_precision(ctx.prec + min(spare_bits, _MOST_SPARE_BITS)):
                return arb(self.at(t))
        except Undefined:
            # One point has no measure. The integrand must be undefined on a whole interval.
            self.at(t * arb(1, 2.0**-60)) if not self.nested else self.at((t * (1 - arb(2) ** -40 / 3)).mid())
            raise Unknown("an integrand is singular inside its domain") from None

    def tail(self, tolerance: arb) -> tuple[int, arb]:
        """A depth, and an enclosure of the integral up to exp(−depth) that is as tight as asked for, if one is."""
        best = None
        for depth in _DEPTHS:
            with suppress(Unknown):
                f = self.at(near_zero(depth))
                best = depth, f.integral() if type(f) is Tail else f * arb(-depth).exp()
                if best[1].rad() <= tolerance:
                    break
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
        """Arb's rigorous quadrature in log t, and a bound on the tail. `size` is what the digits are relative to."""
        relative = arb(10) ** -digits
        depth, tail = self.tail(size * relative)
        failures: list[BaseException] = []

        def integrand(u: acb, analytic: bool) -> acb:
            try:
                t = u.exp()
                return acb(0) if failures else acb(t * self.at(t, _complex_functions(analytic)))
            except BaseException as failure:  # which must not pass through Arb
                failures.append(failure)
                return acb(0)

        ends = [0, -2, -4, *(-d for d in _DEPTHS if d <= depth)]
        with working_precision(4 * digits + 64 + 2 * depth):
            tolerances = {"rel_tol": relative, "abs_tol": size * relative, "eval_limit": 20_000 + 400 * digits}
            total = sum((acb.integral(integrand, a, b, **tolerances) for b, a in pairwise(ends)), acb(0))  # type: ignore[arg-type]
        if failures:
            raise failures[0]
        if not total.imag.contains(0):
            raise Unknown("an integrand is not real")
        return finite(total.real + tail)


@cache
def _complex_functions(analytic: bool) -> dict[str, Callable[..., Value]]:
    """With `analytic`, each gives NaN on a ball that meets its branch cut, as Arb's quadrature requires."""
    return FUNCTIONS | {
        "power": lambda x, e: x**e if type(e) is int else x.pow(acb(e), analytic=analytic),
        "rate": lambda x, _: x if analytic or x.real > 0 else acb("nan"),
        "exp": lambda x, _: x.exp(),
        "log": lambda x, _: x.log(analytic=analytic),
        "absolute": lambda x, _: x.real_abs(analytic=analytic),
        "gamma": lambda x, _: x.gamma() if x.real > 0 else acb("nan"),
    }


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
