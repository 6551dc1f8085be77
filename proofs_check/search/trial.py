"""The test of a statement at one point, at rising precision. A failure is certain; an estimate never causes one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from derive.kernel.terms import Term
from numeric.operations import working_precision
from proofs_check.evaluation.interpreter import Budget, Cell, Evaluation
from proofs_check.evaluation.scalars import BadSize, Suspect, TooLarge, Undefined, Unknown, Value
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
    estimated: bool


class Failure(NamedTuple):
    reason: str
    sides: tuple[Value, ...]
    read: dict[Cell, Value]  # the cells that the hypotheses and the statement use
    precision: Precision
    estimated: bool = False  # only if the caller did not ask for it to be confirmed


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
    confirm: bool = True,
) -> Agreement | Failure | None:
    """Agreement, a failure, or `None` if the point is not admissible. `started` is an evaluation at `BASE_BITS`.

    Raises `Unknown` if the point tells nothing, and `Suspect` if it hints at a failure that cannot be confirmed.
    """
    with working_precision(BASE_BITS):
        checked = started or Evaluation(source, budget)
        admitted = admissible(question, checked)
    if admitted is None:
        return None
    reused = checked if precision.bits == BASE_BITS and not checked.integrator.by_quadrature else None
    found = _rising(question, source, precision, budget, reused, confirm)
    if not isinstance(found, Failure):
        return found
    if not admitted.certain:
        raise Suspect("the statement fails at a point where the hypotheses only seem to hold")
    return found._replace(read=checked.read | found.read)


def _rising(
    question: Question,
    source: Callable[[Cell], Value],
    precision: Precision,
    budget: Budget,
    reused: Evaluation | None,
    confirm: bool,
) -> Agreement | Failure:
    wanted, seems_false, obstacle = min(0.2 * precision.bits, 1000), False, Unknown("the sides are too close to call")
    best: Agreement | None = None
    for rise in range(4):
        evaluation, reused = reused or Evaluation(source, budget), None
        integrator = evaluation.integrator
        integrator.digits, integrator.rigorous = precision.digits, precision.rigorous
        try:
            with working_precision(precision.bits):
                truth, reason = evaluation.scope.value(question.statement), ""
        except Undefined as undefined:
            if isinstance(undefined, BadSize) and question.breaking is None:
                raise Unknown(str(undefined)) from None
            truth, reason = Truth(False), str(undefined)
        except Unknown as unknown:
            obstacle = unknown
            if isinstance(unknown, TooLarge) or rise or (integrator.by_quadrature and precision.rigorous):
                break
            precision = Precision(4 * precision.bits, precision.digits, True)
            continue
        if truth[:2] == (False, True):
            if not (integrator.estimated and confirm):
                return Failure(reason, truth.sides, evaluation.read, precision, integrator.estimated)
            seems_false, precision = True, precision._replace(rigorous=True)
            continue
        enough = precision.digits - 3 if integrator.by_quadrature else wanted
        if truth.holds and truth.digits >= min(FEWEST_DIGITS, enough):
            best = Agreement(truth.digits, integrator.by_quadrature, integrator.estimated)
            if truth.digits >= enough and (rise or not truth.vanishing or integrator.by_quadrature):
                return best
        if (integrator.by_quadrature and rise) or precision.bits > _MOST_BITS:
            break
        precision = Precision(4 * precision.bits, 2 * precision.digits, precision.rigorous)
    if best is not None:
        return best
    raise Suspect("an estimate of an integral disagrees, and cannot be confirmed") if seems_false else obstacle
