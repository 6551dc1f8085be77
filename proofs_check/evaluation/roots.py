"""A ball that certainly holds a root, by the intermediate value theorem."""

from collections.abc import Callable
from contextlib import suppress

from flint import arb, ctx

from proofs_check.evaluation.scalars import Number, Undefined, Unknown, Varying, finite


def enclosed_root(f: Callable[[Number], Number], near: float) -> arb:
    """The secant method finds it. `f` must change sign across the ball, and be finite on it, and so continuous."""

    def at(x: arb) -> arb:
        if isinstance(value := f(x), Varying):
            raise Unknown("an equation varies")
        return finite(arb(value))

    with suppress(Undefined):
        a, b = arb(near * (1 + 1e-9)), arb(near)
        before, here = at(a), at(b)
        for _ in range(2 * ctx.prec.bit_length()):
            if not (here != 0 and here - before != 0):
                break
            a, b = b, (b - here * (b - a) / (here - before)).mid()
            before, here = here, at(b)
        for bits in (ctx.prec - 24, ctx.prec // 2, 36):
            radius = abs(b) * arb(2) ** -bits
            low, high = (b - radius).mid(), (b + radius).mid()
            if at(low) * at(high) < 0:
                at(ball := low.union(high))
                return ball
    raise Unknown("an equation cannot be solved")
