"""Enclose a term at rising precision, until its digits are certain or they stop improving."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

from flint import arb, ctx, fmpq, fmpq_mat

from bayesproof.errors import BadInput
from derive.kernel.terms import Term
from numeric.certified import Certified, bits_for, certify
from numeric.precision import working_precision
from proofs_check.evaluation.budget import Budget
from proofs_check.evaluation.cells import Cell
from proofs_check.evaluation.interpreter import Evaluation
from proofs_check.evaluation.numerics import Caveat
from proofs_check.evaluation.scalars import EXACT, Exact, Exhausted, TooLarge, Undefined, Unknown, as_ball, tidy
from proofs_check.evaluation.universe import Value
from proofs_check.search import value_text

Given: TypeAlias = Fraction | int | Sequence[Sequence[Fraction | int]]  # a number, or the rows of a matrix
MOST_STEPS = 40_000_000
MOST_DIGITS = 10_000
_LARGEST_EXPONENT = 100_000
_ESTIMATED_DIGITS = 10


@dataclass(frozen=True)
class ReferenceValue:
    """If `number.certified` is false, `reason` says why, and `number` has only the digits that its radius supports."""

    number: Certified
    reason: str = ""


def reference_value(
    term: Term,
    values: Mapping[str, Given] | None = None,
    digits: int = 50,
    *,
    hypotheses: Sequence[Term] = (),
    deadline: float | None = None,
) -> ReferenceValue:
    """The number that `term` is. `values` has each variable by its name, and a family's members as "x[1]" or "y[1][2]".

    Raises `BadInput`, with the cause, if a value is missing, a hypothesis does not hold, the term is undefined or
    diverges, or not even an estimate is found. The work stops at `deadline`, a `time.monotonic()`.
    """
    if not 1 <= digits <= MOST_DIGITS:
        raise BadInput(f"digits must be between 1 and {MOST_DIGITS:,}, not {digits}")
    if term.sort != "value" or term.arity:
        raise BadInput(f"{term} is not a number")
    enclosures = _Enclosures(term, values or {}, deadline)
    try:
        for hypothesis in hypotheses:
            enclosures.require(hypothesis)
        with suppress(_Stalled):
            if (number := certify(enclosures.next, digits)).certified:
                return ReferenceValue(number)
        ball, reason = enclosures.best()
    except Undefined as cause:
        raise BadInput(f"it has no value: {cause}") from None
    supported = min(digits, max(1, int(ball.rel_accuracy_bits() * math.log10(2))))
    return ReferenceValue(Certified.from_ball(ball, supported, certified=False), reason)


class _Stalled(Exception):
    """More precision would not help."""


class _Enclosures:
    def __init__(self, term: Term, values: Mapping[str, Given], deadline: float | None) -> None:
        self.term, self.values, self.budget = term, values, Budget(MOST_STEPS, deadline)
        self.ball: arb | None = None  # the tightest so far
        self.reason, self.attempts = "", 0

    def source(self, cell: Cell) -> Value:
        if len(cell.indices) < cell.variable.arity:
            return None
        if (given := self.values.get(name := value_text.name(cell))) is None:
            raise BadInput(f"no value is given for {name}")
        if not isinstance(given, Sequence):
            return _exact(given)
        if cell.shape and [len(row) for row in given] != [cell.shape[1]] * cell.shape[0]:
            raise BadInput(f"{name} must have {cell.shape[0]} rows and {cell.shape[1]} columns")
        return fmpq_mat([[_exact(x) for x in row] for row in given]) if cell.shape else cell

    def require(self, hypothesis: Term) -> None:
        with working_precision(1024), suppress(Unknown, Undefined, Exhausted):
            evaluation = Evaluation(self.source, self.budget)
            truth = evaluation.scope.truth(hypothesis)
            if truth.certain and not evaluation.numerics.caveats:
                if truth.holds:
                    return
                raise BadInput(f"these values do not meet the assumption {hypothesis}")
        raise BadInput(f"it cannot be shown that these values meet the assumption {hypothesis}")

    def next(self) -> arb | Fraction:
        """An enclosure at the working precision."""
        self.attempts += 1
        evaluation = Evaluation(self.source, self.budget, int(ctx.prec * math.log10(2)))
        numerics = evaluation.numerics
        try:
            with working_precision(ctx.prec + 32):
                found = evaluation.scope.number(self.term, ())
        except Undefined:
            if not numerics.caveats:
                raise
            self.reason = "it seems to have no value"
            raise _Stalled from None
        except (Unknown, Exhausted) as obstacle:
            self.reason = str(obstacle) or "the time ran out"
            if isinstance(obstacle, TooLarge | Exhausted) or self.attempts > (1 if numerics.truncated else 4):
                raise _Stalled from None
            return arb("nan")
        if isinstance(found, EXACT) and not numerics.caveats:
            return Fraction(int(fmpq(found).p), int(fmpq(found).q))
        ball, before = _printable(as_ball(found)), self.ball
        self.ball = ball if before is None or ball.rad() < before.rad() else before
        self.reason = next((caveat.value for caveat in Caveat if caveat in numerics.caveats), "")
        gaining = before is None or ball.rad() < before.rad() / 1000
        hopeless = ball.contains(0) and self.attempts > 2
        if self.reason or (numerics.truncated and (hopeless or not gaining)):
            raise _Stalled
        return ball

    def best(self) -> tuple[arb, str]:
        """The tightest enclosure or, failing that, an estimate; and why it is not certified."""
        if self.ball is not None:
            cause = "it cannot be told from 0" if self.ball.contains(0) else "its enclosure is not tight enough"
            return self.ball, self.reason or cause
        with working_precision(bits_for(3 * _ESTIMATED_DIGITS)), suppress(Unknown, Exhausted):
            evaluation = Evaluation(
                self.source, Budget(MOST_STEPS // 4, self.budget.deadline), _ESTIMATED_DIGITS, False
            )
            with suppress(Undefined):
                return _printable(as_ball(evaluation.scope.number(self.term, ()))), self.reason
        raise BadInput(f"no value was found: {self.reason}")


def _exact(x: Fraction | int) -> Exact:
    return tidy(fmpq(int(x.numerator), int(x.denominator)))


def _printable(ball: arb) -> arb:
    """A ball whose radius is not so much smaller than its midpoint that writing it out would take for ever."""
    limit = arb(10) ** _LARGEST_EXPONENT
    if not ball.abs_upper() < limit or 0 < abs(ball) < 1 / limit:
        raise BadInput(f"it is beyond 10^±{_LARGEST_EXPONENT:,}: ask for its logarithm")
    if ball.contains(0) and 0 < ball.abs_upper() < 1 / limit:
        return arb(0, (1 / limit).upper())
    return ball if ball.is_exact() or ball.rad() > limit**-2 else ball + arb(0, (limit**-2).upper())
