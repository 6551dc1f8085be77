"""Truth values that say how well they are known. Two balls that overlap are never *certainly* equal."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from flint import arb, ctx, fmpq_mat

from proofs_check.evaluation import matrices
from proofs_check.evaluation.functions import NONNEGATIVE
from proofs_check.evaluation.graphs import Node
from proofs_check.evaluation.ratios import constant_sign
from proofs_check.evaluation.scalars import EXACT, NUMBERS, Number, Undefined, Unknown, Varying, finite
from proofs_check.evaluation.sets import element

if TYPE_CHECKING:
    from proofs_check.evaluation.universe import Value


class Truth(NamedTuple):
    holds: bool
    certain: bool = True
    digits: float = math.inf  # to which the sides agree, if they are balls that overlap
    vanishing: bool = False  # those balls hold 0, so the digits are not relative
    sides: tuple[Value, ...] = ()  # of the comparison that decides it

    def denied(self) -> Truth:
        return Truth(not self.holds, *self[1:])


TRUE, FALSE = Truth(True), Truth(False)


def every(parts: Iterable[Callable[[], Truth]]) -> Truth:
    """The conjunction. One part that is certainly false decides it, even if another cannot be evaluated."""
    weakest, obstacle = TRUE, None
    for part in parts:
        try:
            truth = part()
        except Unknown as unknown:
            obstacle = obstacle or unknown
            continue
        except Undefined:
            if obstacle or not weakest.holds:  # an earlier part may have been its guard
                raise obstacle or Unknown("a condition is too close to call") from None
            raise
        if not truth.certain:
            least = min(weakest, truth, key=lambda t: (t.holds, t.certain, t.digits))
            weakest = least._replace(vanishing=weakest.vanishing or truth.vanishing)
        elif not truth.holds:
            return truth
    if obstacle:
        raise obstacle
    return weakest


def equal(a: Value, b: Value) -> Truth:
    if a is b:
        return TRUE
    if type(a) is Truth and type(b) is Truth:
        weaker = min(a, b, key=lambda t: (t.certain, t.digits))
        return weaker._replace(holds=a.holds == b.holds, sides=(a.holds, b.holds))
    if type(a) is fmpq_mat and type(b) is fmpq_mat:
        return Truth(a == b, sides=(a, b))
    if matrices.is_matrix(a) and matrices.is_matrix(b):
        matrices.require(matrices.shape(a) == matrices.shape(b))
        return _agreement(a.entries(), b.entries(), (a, b))
    if isinstance(a, NUMBERS) and isinstance(b, NUMBERS):
        return _agreement([a], [b], (a, b))
    if type(a) is not type(b):
        raise Unknown("things of two kinds are compared")
    return Truth(element(a) == element(b), sides=(a, b))


def _agreement(left: Sequence[Number], right: Sequence[Number], sides: tuple[Value, ...]) -> Truth:
    gap = arb(0)
    for a, b in zip(left, right, strict=True):
        difference = a - b
        if isinstance(difference, Varying):
            _varying_sign(difference)
            return Truth(False)
        if difference != 0:  # of a ball, this says that it leaves 0 out
            return Truth(False, sides=sides)
        if not isinstance(difference, EXACT):
            gap = gap.max(abs(finite(difference)).upper())
    if gap == 0:
        return Truth(True, sides=sides)
    size = max((arb(x).abs_lower() for x in (*left, *right) if not isinstance(x, Varying)), default=arb(0))
    digits = float(((size if size > 0 else 1) / gap).log().mid()) / math.log(10)
    return Truth(True, False, min(digits, ctx.prec * math.log10(2)), not size > 0, sides)


def below(a: Number, b: Number, strictly: bool) -> Truth:
    """a < b, or a ≤ b."""
    gap = 0 if a is b else b - a
    if type(gap) is Node and gap.sign == (-NONNEGATIVE if strictly else NONNEGATIVE):
        return Truth(not strictly)
    if isinstance(gap, Varying):
        return Truth(_varying_sign(gap) > 0)
    if gap > 0 or gap < 0:
        return Truth(bool(gap > 0), sides=(a, b))
    tie = equal(a, b)
    return tie.denied() if strictly else tie


def _varying_sign(x: Varying) -> int:
    return constant_sign(x) if type(x) is Node else x.compared()
