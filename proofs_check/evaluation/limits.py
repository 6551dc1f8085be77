"""Limits, and what holds eventually: from an asymptotic expansion or, failing that, from values along the way."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import pairwise, product
from typing import NamedTuple

from flint import arb, ctx, fmpq

from numeric.precision import working_precision
from proofs_check.evaluation import graphs, tails
from proofs_check.evaluation.asymptotics import Asymptotic, near_zero
from proofs_check.evaluation.graphs import Node
from proofs_check.evaluation.numerics import Caveat, Numerics
from proofs_check.evaluation.scalars import (
    Divergent,
    Number,
    TooLarge,
    Undefined,
    Unknown,
    Varying,
    as_ball,
    power,
    rank,
)
from proofs_check.evaluation.truth import Truth, every

_DEPTH, _ORDERS = 2**200, (3, 7)  # so deep that even 1/log(1/t) is tiny


class Approach(NamedTuple):
    """x → `point`, from above for the side 1 and from below for −1. With no point, x → side · ∞."""

    point: Number | None
    sides: tuple[int, ...]

    def place(self, side: int, t: Number, shift: Number = 0) -> Number:
        """x, as t falls to 0, with 1/t + `shift` for 1/t."""
        if self.point is None:
            return side * (power(t, -1) + shift)
        return self.point + side * (power(power(t, -1) + shift, -1) if shift else t)


class NoLimit(Divergent):
    def __init__(self) -> None:
        super().__init__("a limit or a derivative does not exist as a finite number")


def limit(f: Callable[[Number], Number], approach: Approach, numerics: Numerics, unknown: Node) -> Number:
    """The limit of f along an approach. `unknown` is a new positive variable."""
    if isinstance(approach.point, Varying):
        raise Unknown("the point of a limit varies")
    first, *others = (
        _one_sided(lambda t, shift=0, side=side: f(approach.place(side, t, shift)), numerics, unknown)
        for side in approach.sides
    )
    for other in others:
        if first - other != 0:
            raise NoLimit
        if not first == other:  # noqa: SIM201
            numerics.caveats.add(Caveat.EXISTENCE)
    return first


def _one_sided(f: Callable[..., Number], numerics: Numerics, unknown: Node) -> Number:
    def by_graph(t: Number) -> Number:  # so that integrals in closed form may depend on t
        return graphs.substitute(f(unknown), {unknown: t})

    found, ways = None, [(f, False), (f, True), (by_graph, False)]
    for order, (expansion, discrete) in product(_ORDERS, ways):
        if found and (found.exists or expansion is by_graph or _is_tight(found.value)):
            continue
        numerics.spend(30 * order**2)
        try:
            found = _expanded(expansion, near_zero(_DEPTH, order, discrete), strict=expansion is f)
        except TooLarge:
            raise
        except Unknown:
            continue
        found = _along_a_second_lattice(f, found, order) if discrete else found
    if found is None:
        return _estimate(f, numerics)
    if found.cancelled and found.otherwise is None:  # if the terms do not cancel, there is no limit
        found = tails.Limit(found.value, exists=found.value is None)
    numerics.cancellations += found.cancelled
    numerics.caveats |= {Caveat.CANCELLATION} if found.cancelled else set()
    numerics.caveats |= set() if found.exists else {Caveat.EXISTENCE}
    value = found.otherwise if found.cancelled and not numerics.cancelling else found.value
    if value is None:
        raise NoLimit
    return value


def _along_a_second_lattice(f: Callable[..., Number], first: tails.Limit, order: int) -> tails.Limit:
    """Compare with the limit along shifted whole numbers. They differ for x − ⌊x⌋, which has no limit."""
    with suppress(Unknown):
        second = _expanded(lambda t: f(t, fmpq(2, 7)), near_zero(_DEPTH, order, discrete=True), strict=True)
        if not (first.cancelled or second.cancelled) and (
            first.value is None or second.value is None or first.value - second.value != 0
        ):
            return tails.Limit(None)
    return first._replace(exists=first.value is None)


def _is_tight(x: Number | None) -> bool:
    return not isinstance(x, arb) or bool(x.rad() <= (1 + abs(x)) * arb(2) ** (-ctx.prec // 2))


def _expanded(f: Callable[[Number], Number], t: Asymptotic, strict: bool) -> tails.Limit:
    try:
        value = f(t)
    except Undefined:
        if strict:
            raise
        raise Unknown("a graph is undefined somewhere, though perhaps not near the limit") from None
    if rank(value) and getattr(value, "near", None) is not t.near:
        raise Unknown("a limit depends on the variable of an integral, a derivative or another limit")
    return tails.limit(value)


def _estimate(f: Callable[[Number], Number], numerics: Numerics) -> arb:
    """The last of some values, or Richardson's extrapolation of them, whichever has settled better."""
    numerics.truncated = True
    numerics.caveats.add(Caveat.ESTIMATE)
    try:
        with working_precision(2 * ctx.prec):
            values = [f(fmpq(1, 2**n)) for n in range(2, 9)]
    except Undefined:
        raise Unknown("a limit cannot be found") from None
    if any(map(rank, values)):
        raise Unknown("a limit depends on the variable of an integral, a derivative or another limit")
    row, best = list(map(as_ball, values)), None
    size = max(x.abs_upper() for x in row)
    for step in range(1, len(values) - 1):
        change = abs(row[-1] - row[-2]).upper()
        if change <= size / 1000 and (best is None or 4 * change < best.rad()):
            best = row[-1] + arb(0, 4 * change + size / 10**30)
        row = [(2**step * b - a) / (2**step - 1) for a, b in pairwise(row)]
    if best is None:
        raise Unknown("a limit cannot be found")
    return best


def eventually(condition: Callable[[Number], Truth], approach: Approach) -> Truth:
    def on(side: int) -> Truth:
        for order in _ORDERS:
            with suppress(Unknown):
                return condition(approach.place(side, near_zero(_DEPTH, order)))
        try:
            return every(_samples(condition, approach, side))._replace(certain=False)
        except Undefined:
            raise Unknown("it is not known whether a condition comes to be defined") from None

    if isinstance(approach.point, Varying):
        raise Unknown("the point of a limit varies")
    return every(partial(on, side) for side in approach.sides)


def _samples(condition: Callable[[Number], Truth], approach: Approach, side: int) -> Iterator[Callable[[], Truth]]:
    return (partial(condition, approach.place(side, fmpq(1, n))) for n in (211, 1000, 4099))
