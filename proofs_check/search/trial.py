"""The test of a statement at one point, at rising precision."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from derive.kernel.terms import Term
from numeric.operations import working_precision
from proofs_check.evaluation.budget import Budget
from proofs_check.evaluation.cells import Cell
from proofs_check.evaluation.interpreter import Evaluation
from proofs_check.evaluation.scalars import BadSize, TooLarge, Undefined, Unknown, Value
from proofs_check.evaluation.truth import Truth

BASE_BITS, _MOST_BITS = 128, 8000
FEWEST_DIGITS = 6  # that count as agreement


@dataclass(frozen=True)
class Question:
    statement: Term
    hypotheses: tuple[Term, ...] = ()
    breaking: Term | None = None  # must not hold at a witness


class Precision(NamedTuple):
    bits: int = BASE_BITS
    digits: int = 8  # of an integral that has no closed form
    rigorous: bool = False  # enclose such an integral even if an estimate of it agrees


class Agreement(NamedTuple):
    digits: float  # infinite if the statement holds exactly
    by_quadrature: bool


class Failure(NamedTuple):
    reason: str
    sides: tuple[Value, ...]
    read: dict[Cell, Value]  # the cells that the hypotheses and the statement use
    precision: Precision
    certain: bool  # else it rests on an estimate, and refutes nothing until it is confirmed


def admissible(question: Question, evaluation: Evaluation) -> Truth | None:
    """How surely the hypotheses hold, or `None` if they may not."""
    try:
        truths = [evaluation.scope.value(hypothesis) for hypothesis in question.hypotheses]
        if not all(truth.holds for truth in truths):
            return None
    except (Undefined, Unknown):
        return None
    try:
        if question.breaking is not None and evaluation.scope.value(question.breaking)[:2] != (False, True):
            return None
    except Unknown:
        return None
    except Undefined:
        pass
    return Truth(True, all(truth.certain for truth in truths))


def trial(
    question: Question,
    source: Callable[[Cell], Value],
    precision: Precision,
    budget: Budget,
    started: Evaluation | None = None,
) -> Agreement | Failure | None:
    """`None` if the point is not admissible. `started` is an evaluation of it at `BASE_BITS`, if there is one.

    Raises `Unknown` if the point tells nothing.
    """
    with working_precision(BASE_BITS):
        checked = started or Evaluation(source, budget)
        admitted = admissible(question, checked)
    if admitted is None:
        return None
    reusable = precision.bits == BASE_BITS and not checked.integrator.by_quadrature
    found = _rising(question, checked if reusable else Evaluation(source, budget), precision, budget)
    if not isinstance(found, Failure):
        return found
    return found._replace(read=checked.read | found.read, certain=found.certain and admitted.certain)


def confirmed(
    question: Question, source: Callable[[Cell], Value], failure: Failure, budget: Budget
) -> Agreement | Failure | None:
    """The trial again, with each integral enclosed. Raises `Unknown` if that settles nothing."""
    with suppress(Unknown):
        found = trial(question, source, failure.precision._replace(rigorous=True), budget)
        if not isinstance(found, Failure) or found.certain:
            return found
    raise Unknown("it seems to fail at one point, where an integral or a hypothesis can only be estimated")


def _rising(
    question: Question, evaluation: Evaluation, precision: Precision, budget: Budget
) -> Agreement | Failure | None:
    wanted, obstacle = min(0.2 * precision.bits, 1000), Unknown("the sides are too close to call")
    best: Agreement | None = None
    for rise in range(4):
        integrator = evaluation.integrator
        integrator.digits, integrator.rigorous = precision.digits, precision.rigorous
        try:
            with working_precision(precision.bits):
                truth = evaluation.scope.value(question.statement)
        except Undefined as undefined:
            if isinstance(undefined, BadSize) and question.breaking is None:
                return None  # that sizes are natural goes without saying
            return Failure(str(undefined), (), evaluation.read, precision, not integrator.estimated)
        except Unknown as unknown:
            obstacle = unknown
            if isinstance(unknown, TooLarge) or rise or (integrator.by_quadrature and precision.rigorous):
                break
            precision = Precision(4 * precision.bits, precision.digits, True)
        else:
            if truth.certain and not truth.holds:
                return Failure("", truth.sides, evaluation.read, precision, not integrator.estimated)
            enough = precision.digits - 3 if integrator.by_quadrature else wanted
            if truth.holds and truth.digits >= min(FEWEST_DIGITS, enough):
                best = Agreement(truth.digits, integrator.by_quadrature)
                if truth.digits >= enough and (rise or not truth.vanishing or integrator.by_quadrature):
                    break
            if (integrator.by_quadrature and rise) or precision.bits > _MOST_BITS:
                break
            precision = Precision(4 * precision.bits, 2 * precision.digits, precision.rigorous)
        evaluation = Evaluation(evaluation.source, budget)
    if best is None:
        raise obstacle
    return best
