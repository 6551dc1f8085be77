"""The test of a statement at one point, at rising precision."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from flint import arb, fmpq, fmpq_mat

from derive.kernel.terms import Term, memoised, subterms
from numeric.precision import working_precision
from proofs_check.evaluation.budget import Budget
from proofs_check.evaluation.cells import Cell
from proofs_check.evaluation.interpreter import Evaluation
from proofs_check.evaluation.numerics import Caveat
from proofs_check.evaluation.scalars import CONSTANTS, BadSize, Exact, TooLarge, Undefined, Unknown, tidy
from proofs_check.evaluation.truth import Truth
from proofs_check.evaluation.universe import Supplied, Value

BASE_BITS, _MOST_BITS = 128, 8000
FEWEST_DIGITS = 6  # that count as agreement


@dataclass(frozen=True)
class Question:
    statement: Term
    hypotheses: tuple[Term, ...] = ()
    breaking: Term | None = None  # must not hold at a witness
    in_proof: bool = (
        False  # it is a rule: terms mean what they do inside a proof, and hypotheses need only seem to hold
    )


class Precision(NamedTuple):
    bits: int = BASE_BITS
    digits: int = 8  # of an integral that has no closed form
    rigorous: bool = False  # enclose such an integral even if an estimate of it agrees


class Agreement(NamedTuple):
    digits: float  # infinite if the statement holds exactly
    truncated: bool  # the digits are limited by a quadrature or a series, and not by the working precision
    estimated: bool = False


class Failure(NamedTuple):
    reason: str
    sides: tuple[Value, ...]
    read: dict[Cell, Value]  # the cells that the hypotheses and the statement use
    precision: Precision
    caveat: str = ""  # why it refutes nothing until it is confirmed

    @property
    def certain(self) -> bool:
        return not self.caveat


class NearlyMet(Unknown):
    def __init__(self) -> None:
        super().__init__("no point was found that provably meets the hypotheses, though one meets them to many digits")


class Unconfirmed(Unknown):
    def __init__(self, failure: Failure) -> None:
        super().__init__(f"it seems to fail at one point, but {failure.caveat}")
        self.failure = failure


def admissible(question: Question, evaluation: Evaluation) -> Truth | None:
    """Whether the hypotheses provably hold or only seem to; `None` if one fails or cannot be evaluated."""
    try:
        truths = [evaluation.scope.truth(hypothesis) for hypothesis in question.hypotheses]
        if not all(truth.holds for truth in truths):
            return None
    except (Undefined, Unknown):
        return None
    try:
        if question.breaking is not None and evaluation.scope.truth(question.breaking)[:2] != (False, True):
            return None
    except Unknown:
        return None
    except Undefined:
        pass
    return Truth(True, all(truth.certain for truth in truths) and not evaluation.numerics.caveats)


def trial(
    question: Question,
    source: Callable[[Cell], Supplied],
    precision: Precision,
    budget: Budget,
    started: Evaluation | None = None,
) -> Agreement | Failure | None:
    """Test a point: `None` if it is not admissible. `started` is an evaluation of it at `BASE_BITS`, if any.

    Raises `Unknown` if the point tells nothing.
    """
    with working_precision(BASE_BITS):
        checked = started or Evaluation(source, budget, in_proof=question.in_proof)
        admitted = admissible(question, checked)
    if admitted is None:
        return None
    if not (admitted.certain or question.in_proof):
        with working_precision(_MOST_BITS // 4):  # at which the sides of an inequality may part
            admitted = admissible(question, checked := Evaluation(source, budget))
        if admitted is None:
            return None
        if not admitted.certain:
            raise NearlyMet
    reusable = precision.bits == BASE_BITS and not (checked.numerics.truncated or checked.numerics.caveats)
    fresh = checked if reusable else Evaluation(source, budget, in_proof=question.in_proof)
    found = _rising(question, fresh, precision, budget)
    if not isinstance(found, Failure):
        return found
    caveat = found.caveat or ("" if admitted.certain else "the hypotheses only seem to hold there")
    return found._replace(read=checked.read | found.read, caveat=caveat)


def confirmed(
    question: Question, source: Callable[[Cell], Supplied], failure: Failure, budget: Budget
) -> Agreement | Failure | None:
    """The trial again, with each integral enclosed. Raises `Unconfirmed` if that settles nothing."""
    with suppress(Unknown):
        found = trial(question, source, failure.precision._replace(rigorous=True), budget)
        if not isinstance(found, Failure) or found.certain:
            return found
    raise Unconfirmed(failure)


def _rising(
    question: Question, evaluation: Evaluation, precision: Precision, budget: Budget
) -> Agreement | Failure | None:
    wanted, obstacle = min(0.2 * precision.bits, 1000), Unknown("the sides are too close to call")
    best: Agreement | None = None
    for rise in range(4):
        numerics = evaluation.numerics
        numerics.digits, numerics.rigorous, numerics.margins = precision.digits, precision.rigorous, True
        try:
            with working_precision(precision.bits):
                truth = evaluation.scope.truth(question.statement)
        except Undefined as undefined:
            if isinstance(undefined, BadSize) and question.breaking is None:
                return None  # that sizes are natural goes without saying
            if question.in_proof:
                raise Unknown(f"a rule is applied outside a domain: {undefined}") from None
            return Failure(str(undefined), (), evaluation.read, precision, _caveat(question, evaluation, precision))
        except Unknown as unknown:
            obstacle = obstacle if rise and isinstance(unknown, TooLarge) else unknown
            if isinstance(unknown, TooLarge) or rise or (numerics.truncated and precision.rigorous):
                break
            precision = Precision(4 * precision.bits, precision.digits, True)
        else:
            if truth.certain and not truth.holds:
                return Failure("", truth.sides, evaluation.read, precision, _caveat(question, evaluation, precision))
            enough = precision.digits - 3 if numerics.truncated else wanted
            if truth.holds and truth.digits >= min(FEWEST_DIGITS, enough):
                best = Agreement(truth.digits, numerics.truncated, bool(numerics.caveats))
                if truth.digits >= enough and (rise or not truth.vanishing or numerics.truncated):
                    break
            if (numerics.truncated and rise) or precision.bits > _MOST_BITS:
                break
            precision = Precision(4 * precision.bits, 2 * precision.digits, precision.rigorous)
        evaluation = Evaluation(evaluation.source, budget, in_proof=question.in_proof)
    if best is None:
        raise obstacle
    return best


def _caveat(question: Question, evaluation: Evaluation, precision: Precision) -> str:
    """Why a failure is less than certain, if it is. `docs/trust/search.md` gives the reasons for each exception."""
    caveats = set(evaluation.numerics.caveats)
    if not any(part.op == "converges" for part in parts(question.statement)) and not question.in_proof:
        caveats.discard(Caveat.EXISTENCE)  # were there no limit, the statement would be undefined
    if Caveat.MARGIN in caveats and all(map(is_moderate, [*evaluation.read.values(), *constants(question.statement)])):
        caveats.remove(Caveat.MARGIN)
    if caveats == {Caveat.CANCELLATION} and _fails_without_cancellation(question, evaluation, precision):
        return ""
    return next((caveat.value for caveat in Caveat if caveat in caveats), "")


def _fails_without_cancellation(question: Question, first: Evaluation, precision: Precision) -> bool:
    if first.numerics.cancellations > 1 or any(part.op == "converges" for part in parts(question.statement)):
        return False
    second = Evaluation(first.source, first.budget, precision.digits, in_proof=question.in_proof)
    second.numerics.cancelling = False
    try:
        with working_precision(precision.bits):
            fails = second.scope.truth(question.statement)[:2] == (False, True)
    except Undefined:
        fails = not question.in_proof
    except Unknown:
        return False
    return bool(fails) and second.numerics.cancellations == 1 and Caveat.ESTIMATE not in second.numerics.caveats


@memoised
def parts(t: Term) -> frozenset[Term]:
    """The subterms of `t`, and of the definitions that it uses."""
    own = frozenset(subterms(t))
    return own.union(*[parts(part.data.body) for part in own if part.op == "call"])


def constants(t: Term) -> set[Exact]:
    return {tidy(abs(fmpq(*part.data.as_integer_ratio()))) for part in parts(t) if part.op == "num"}


def is_moderate(x: Supplied) -> bool:
    """Whether a value is 0, or between 1/50 and 50 in size."""
    if type(x) is fmpq_mat:
        return all(map(is_moderate, x.entries()))
    return not isinstance(x, CONSTANTS) or x == 0 or bool(0.0199 < abs(arb(x)) < 50.1)
