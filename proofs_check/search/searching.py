"""Which points are tried, in what order, and what they add up to."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise
from random import Random

from flint import arb, fmpq

from derive.kernel.terms import Term, subterms
from numeric.operations import working_precision
from proofs_check.evaluation.budget import Budget
from proofs_check.evaluation.interpreter import Evaluation
from proofs_check.evaluation.scalars import EXACT, Exhausted, Meaningless, TooLarge, Unknown, Value, tidy
from proofs_check.evaluation.truth import Truth
from proofs_check.search.draft import Draft
from proofs_check.search.effort import THOROUGH, Effort
from proofs_check.search.kinds import infer
from proofs_check.search.meeting import meet
from proofs_check.search.numbers import Plan
from proofs_check.search.probing import critical_values
from proofs_check.search.trial import BASE_BITS, Agreement, Failure, Precision, Question, admissible, confirmed, trial
from proofs_check.search.witness import Witness, shrunk, written

_TINY = fmpq(1, 1000)
_UNMET = "No point was found that meets the hypotheses: they may contradict each other."


@dataclass(frozen=True)
class Findings:
    """`str(findings)` says in a sentence what was found."""

    witness: Witness | None = None
    admissible: int = 0  # points that meet the hypotheses
    points: int = 0  # those of them at which the statement holds, exactly or to `digits` digits
    digits: int | None = None  # the fewest among them; None if all are exact
    doubt: str = ""  # why agreement at these points should not be relied on
    nonsense: str = ""  # why the statement means nothing at one of them

    @property
    def conclusive(self) -> bool:
        return bool(self.witness or (self.points and not self.doubt))

    def __str__(self) -> str:
        if self.witness:
            return str(self.witness)
        doubt = f"{self.doubt[:1].upper()}{self.doubt[1:]}."
        if not self.admissible:
            return doubt if self.doubt else _UNMET
        if not self.points:
            return f"It could not be evaluated at any admissible point: {self.doubt}."
        how = "exactly" if self.digits is None else f"to {self.digits} digits or more"
        return f"It holds {how} at {self.points} point{'s' * (self.points > 1)}." + f" {doubt}" * bool(self.doubt)


def search(
    statement: Term,
    hypotheses: Sequence[Term] = (),
    *,
    effort: Effort = THOROUGH,
    seed: int = 0,
    deadline: float | None = None,
    breaking: Term | None = None,
) -> Findings:
    """Look for a point that meets the hypotheses, at which the statement is false or has no meaning.

    With `breaking`, that formula must fail at the point. The search stops at `deadline`, a `time.monotonic()`.
    """
    run = _Search(Question(statement, tuple(hypotheses), breaking), effort, seed, deadline)
    try:
        with working_precision(BASE_BITS):
            run.all_points()
    except _Found as found:
        return replace(run.findings(), witness=found.witness)
    except Exhausted:
        run.doubt = "the search ran out of time"
    return run.findings()


class _Found(Exception):
    def __init__(self, witness: Witness) -> None:
        self.witness = witness


class _Search:
    def __init__(self, question: Question, effort: Effort, seed: int, deadline: float | None) -> None:
        self.question, self.effort, self.seed, self.deadline = question, effort, seed, deadline
        self.conditions = [(hypothesis, True) for hypothesis in question.hypotheses]
        self.conditions += [] if question.breaking is None else [(question.breaking, False)]
        formulas = [question.statement, *(formula for formula, _ in self.conditions)]
        self.kinds = infer(formulas)
        self.constants = sorted({c for formula in formulas for c in _constants(formula)}) if effort.deep else []
        self.agreements: dict[str, Agreement] = {}
        self.admissible = self.spent = self.probed = 0
        self.doubt = self.obstacle = self.nonsense = ""
        self.too_large = math.inf  # the least size that took too much work
        self.seen: set[str] = set()
        self.deep = False

    def findings(self) -> Findings:
        digits = [agreement.digits for agreement in self.agreements.values()]
        doubt = self.doubt or ("" if digits else self.obstacle)
        if not doubt and self.effort.deep and digits and max(digits) < self.effort.digits:
            doubt = f"a difference beyond digit {int(max(digits))} would not show"
        fewest = min(digits, default=math.inf)
        agreed = None if fewest == math.inf else int(fewest)
        return Findings(None, self.admissible, len(digits), agreed, doubt, self.nonsense)

    def all_points(self) -> None:
        plans, middle = self.effort.plans, 60
        past_constants = [Plan(c + 1) for c in self.constants if type(c) is int and 12 < c < 2000][:4]
        for number, plan in enumerate([*plans[:middle], *past_constants, *plans[middle:]] if self.kinds else plans[:1]):
            if len(self.agreements) >= self.effort.points or self.spent > self.effort.steps:
                return
            if number >= self.effort.patience and not self.admissible:
                return
            self.deep = self.effort.deep and (number >= self.effort.glance or not self.kinds)
            if plan.size < self.too_large:
                self._point(Draft(self.kinds, plan._replace(constants=self.constants), Random(f"{self.seed} {number}")))

    def _budget(self) -> Budget:
        glancing = self.effort.deep and not self.deep
        share = 0.1 if glancing else 4 if not self.kinds else 1
        return Budget(self.effort.steps_per_point * share, self.deadline)

    def _point(self, draft: Draft) -> None:
        budget = self._budget()
        try:
            started = meet(draft, self.conditions, budget)
            if started and not self._overfitted(draft, started) and self._test(draft, budget, started) and self.deep:
                self._probe(draft, budget)
        except (TooLarge, RecursionError):
            if self.admissible or (draft.plan[:2] == (1, "plain") and self.question.breaking is None):
                self.obstacle = self.obstacle or str(TooLarge())
            if draft.plan.flavour in ("plain", "uneven") and draft.plan.size > 2 and self.deep == self.effort.deep:
                self.too_large = draft.plan.size
        finally:
            self.spent += budget.spent + 200

    def _overfitted(self, draft: Draft, evaluation: Evaluation) -> bool:
        """Whether more hypotheses only seem to hold than there are irrational roots, each of which meets one."""
        roots = sum(isinstance(value, arb) for value in draft.values.values())
        return 0 < roots < sum(not evaluation.scope.value(h).certain for h in self.question.hypotheses)

    def _sharper(self, first: Agreement, cost: int) -> Iterator[Precision]:
        """The precisions at which a point of agreement is tried again. The first few points get the most."""
        if not self.deep or first.digits == math.inf:
            return
        sharp = sum(agreement.digits >= self.effort.digits for agreement in self.agreements.values())
        early = sharp < 3 and self.admissible < 14
        literal = min(max((fmpq(c).height_bits() for c in self.constants), default=0), 4000)
        if not first.by_quadrature:
            yield Precision(12_000 if early and cost < 3000 else 320 + 3 * literal)
            return
        if self.effort.digits > Precision().digits:
            yield Precision(256, 30)
        if self.effort.digits > 30:  # an enclosure also shows a peak that the estimate has missed
            yield Precision(256, 10, True)
        if self.effort.digits > 30 and early:
            yield Precision(400 + 3 * literal, self.effort.digits + 6 + min(literal // 3, 60), True)

    def _outcome(self, draft: Draft, budget: Budget, started: Evaluation | None) -> Agreement | None:
        before = budget.spent
        best = self._settled(draft, trial(self.question, draft, Precision(), budget, started))
        if best is None or _identity(draft) in self.seen:
            return None
        for precision in self._sharper(best, budget.spent - before):
            try:
                found = trial(self.question, draft, precision, budget)
            except Unknown:
                continue
            best = max(best, self._settled(draft, found) or best)
        return best

    def _settled(self, draft: Draft, failure: Agreement | Failure | None) -> Agreement | None:
        """A failure raises `_Found` with the simplest one that is certain, unless an estimate was wrong."""
        if not isinstance(failure, Failure):
            return failure
        simpler = shrunk(self.question, draft, failure, Budget(self.effort.shrinking, self.deadline))
        budget = Budget(4 * self.effort.steps_per_point, self.deadline)
        try:
            with suppress(Unknown):
                self._witness(*simpler, budget)
            return self._witness(draft, failure, budget)
        finally:
            self.spent += budget.spent + self.effort.shrinking

    def _witness(self, draft: Draft, failure: Failure, budget: Budget) -> Agreement | None:
        found = failure if failure.certain else confirmed(self.question, draft, failure, budget)
        if isinstance(found, Failure):
            self.admissible += 1
            raise _Found(written(found))
        return found

    def _test(self, draft: Draft, budget: Budget, started: Evaluation | None = None) -> bool:
        """Whether the point is admissible, new, and one of agreement. Raises `_Found` at a witness."""
        try:
            found = self._outcome(draft, budget, started)
        except Unknown as unknown:
            self.admissible, self.obstacle = self.admissible + 1, str(unknown)
            if isinstance(unknown, TooLarge):
                raise
            if isinstance(unknown, Meaningless):
                self.nonsense = str(unknown)
            if all(map(_is_moderate, draft.values.values())):
                self.doubt = self.doubt or str(unknown)
            return False
        if found is None:
            return False
        self.admissible += 1
        self.agreements[_identity(draft)] = found
        if self.deep or not self.effort.deep:
            self.seen.add(_identity(draft))
        return True

    def _probe(self, draft: Draft, budget: Budget) -> None:
        """Move one cell at a time to each value at which the statement may change, to both sides of it, and between."""
        if self.probed > self.effort.steps / 4 or (len(self.agreements) > 12 and draft.plan.flavour != "plain"):
            return
        before, cells = budget.spent, [cell for cell, value in draft.values.items() if isinstance(value, EXACT)]
        for cell in draft.random.sample(cells, min(len(cells), 8)):
            exact, rough = critical_values((self.question.statement, *self.question.hypotheses), draft, cell, budget)
            beside = [root + step for step in (1, -1, _TINY, -_TINY) for root in exact[:8]]
            between = [(a + b) / 2 for a, b in pairwise(sorted({fmpq(0), *exact[:12]}))]
            for value in dict.fromkeys(map(tidy, exact[:12] + beside + between)):
                budget.spend(50)
                if draft.limits[cell].plausible(value):
                    self._test(draft.changed(draft.values | {cell: value}), budget)
            for ball in rough[:6]:
                self._near(draft.changed(draft.values | {cell: ball}), budget, f"{cell.variable} = {float(ball):.6g}")
        self.probed += budget.spent - before + 2000

    def _near(self, draft: Draft, budget: Budget, place: str) -> None:
        """An irrational singularity has no exact witness, but it rules out the verdict `numeric`."""
        evaluation = Evaluation(draft, budget, 6, rigorous=False)
        if admissible(self.question, evaluation) == Truth(True):
            try:
                evaluation.scope.value(self.question.statement)
            except TooLarge:
                raise
            except (Unknown, ArithmeticError):
                self.doubt = self.doubt or f"it may be undefined near {place}"


@cache
def _parts(t: Term) -> frozenset[Term]:
    """Those of `t`, and of the definitions that it uses."""
    own = frozenset(subterms(t))
    return own.union(*[_parts(part.data.body) for part in own if part.op == "call"])


def _constants(t: Term) -> set[Value]:
    return {tidy(abs(fmpq(*part.data.as_integer_ratio()))) for part in _parts(t) if part.op == "num"}


def _identity(draft: Draft) -> str:
    return str(list(draft.values.values()))


def _is_moderate(x: Value) -> bool:
    """Whether a failure to evaluate at this value hints at a fault in the statement, and not in the evaluator."""
    return not isinstance(x, EXACT) or not x or fmpq(1, 50) <= abs(fmpq(x)) <= 50
