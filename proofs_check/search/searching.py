"""Which points are tried, in what order, and what they add up to."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise
from random import Random

from flint import arb, fmpq

from derive.kernel.terms import Term
from numeric.precision import working_precision
from proofs_check.evaluation.budget import Budget
from proofs_check.evaluation.interpreter import Evaluation
from proofs_check.evaluation.scalars import EXACT, Exhausted, Meaningless, TooLarge, Unknown, tidy
from proofs_check.evaluation.truth import Truth
from proofs_check.search.assignment import Assignment
from proofs_check.search.effort import THOROUGH, Effort
from proofs_check.search.kinds import infer
from proofs_check.search.numbers import PointPlan
from proofs_check.search.probing import critical_values, short_fraction
from proofs_check.search.satisfying import boundaries, satisfy
from proofs_check.search.trial import (
    BASE_BITS,
    Agreement,
    Failure,
    NearlyMet,
    Precision,
    Question,
    Unconfirmed,
    admissible,
    confirmed,
    constants,
    is_moderate,
    trial,
)
from proofs_check.search.witness import Witness, shrunk, written

_TINY = fmpq(1, 1000)
_UNMET = "No point was found that meets the hypotheses: they may contradict each other."


@dataclass(frozen=True)
class Findings:
    """`str(findings)` says in a sentence what was found."""

    witness: Witness | None = None
    admissible: int = 0  # points that provably meet the hypotheses
    points: int = 0  # those of them at which the statement holds, exactly or to `digits` digits
    digits: int | None = None  # the fewest among them; None if all are exact
    doubt: str = ""  # why agreement at these points should not be relied on
    nonsense: str = ""  # why the statement means nothing at one of them
    suspect: Witness | None = (
        None  # a point at which it seems to fail, with both estimates; `doubt` says what is unsure
    )

    @property
    def conclusive(self) -> bool:
        return bool(self.witness or (self.points and not self.doubt))

    def __str__(self) -> str:
        if self.witness:
            return str(self.witness)
        doubt = f"{self.doubt[:1].upper()}{self.doubt[1:]}."
        if self.suspect:
            return f"{doubt} {self.suspect}"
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
    in_proof: bool = False,
) -> Findings:
    """Look for a point that meets the hypotheses, at which the statement is false or has no meaning.

    With `breaking`, that formula must fail at the point. The search stops at `deadline`, a `time.monotonic()`.
    `in_proof` is for rules: terms then mean what they do inside a proof, and hypotheses need only seem to hold.
    """
    run = _PointSearch(Question(statement, tuple(hypotheses), breaking, in_proof), effort, seed, deadline)
    try:
        with working_precision(BASE_BITS):
            run.all_points()
            run.edge_points()
    except _Found as found:
        return replace(run.findings(), witness=found.witness, suspect=None)
    except Exhausted:
        run.doubt = "the search ran out of time"
    return run.findings()


class _Found(Exception):
    def __init__(self, witness: Witness) -> None:
        self.witness = witness


class _PointSearch:
    def __init__(self, question: Question, effort: Effort, seed: int, deadline: float | None) -> None:
        self.question, self.effort, self.seed, self.deadline = question, effort, seed, deadline
        self.conditions = [(hypothesis, True) for hypothesis in question.hypotheses]
        self.conditions += [] if question.breaking is None else [(question.breaking, False)]
        formulas = [question.statement, *(formula for formula, _ in self.conditions)]
        self.kinds = infer(formulas)
        self.constants = sorted({c for formula in formulas for c in constants(formula)}) if effort.deep else []
        self.agreements: dict[str, Agreement] = {}
        self.admissible = self.spent = self.probed = 0
        self.doubt = self.obstacle = self.nonsense = ""
        self.too_large = math.inf  # the least size that took too much work
        self.seen: set[str] = set()
        self.deep = self.nearly_met = False
        self.edge_steps = effort.edge_steps
        self.suspect: Unconfirmed | None = None

    def findings(self) -> Findings:
        digits = [agreement.digits for agreement in self.agreements.values()]
        doubt = str(self.suspect or self.doubt) or ("" if digits else self.obstacle)
        if self.nearly_met and not self.admissible:
            doubt = str(NearlyMet())
        if not doubt and self.effort.deep and digits and max(digits) < self.effort.digits:
            doubt = f"a difference beyond digit {int(max(digits))} would not show"
        fewest = min(digits, default=math.inf)
        agreed = None if fewest == math.inf else int(fewest)
        suspect = written(self.suspect.failure) if self.suspect else None
        return Findings(None, self.admissible, len(digits), agreed, doubt, self.nonsense, suspect)

    def all_points(self) -> None:
        plans, middle = self.effort.plans, 60
        past_constants = [PointPlan(c + 1) for c in self.constants if type(c) is int and 12 < c < 2000][:4]
        for number, plan in enumerate([*plans[:middle], *past_constants, *plans[middle:]] if self.kinds else plans[:1]):
            if len(self.agreements) >= self.effort.points or self.spent > self.effort.steps:
                return
            if number >= self.effort.patience and not self.admissible:
                return
            self.deep = self.effort.deep and (number >= self.effort.glance or not self.kinds)
            if plan.size < self.too_large:
                self._point(self._assignment(plan, number))

    def edge_points(self) -> None:
        """The least sizes, size 1, and equality in each hypothesis that allows it, as far as a little work goes."""
        if not (self.kinds and self.edge_steps):
            return
        doubt, obstacle, self.deep = self.doubt, self.obstacle, False
        least = self._edge_point(PointPlan(0, "edge"), "least")
        whole = {cell.variable for cell, limits in least.limits.items() if limits.whole}
        sizes = [
            len(x) if type(x) is frozenset else x
            for c, x in least.values.items()
            if type(x) is frozenset or c.variable in whole
        ]
        if 0 in sizes or not whole:  # otherwise the least sizes were 1 or more
            self._edge_point(PointPlan(1), "one")
        edges = [edge for hypothesis in self.question.hypotheses for edge in boundaries(hypothesis, whole)]
        for number, edge in enumerate(edges):
            self._edge_point(PointPlan(1 + number % 2), number, edge)
        self.doubt, self.obstacle = doubt, obstacle or self.obstacle  # an edge is a hard place for the evaluator

    def _edge_point(self, plan: PointPlan, label: object, *equations: Term) -> Assignment:
        assignment, budget = self._assignment(plan, f"edge {label}"), Budget(self.edge_steps // 2, self.deadline)
        with suppress(TooLarge, RecursionError):
            if started := satisfy(assignment, [*self.conditions, *((e, True) for e in equations)], budget):
                self._test(assignment, budget, started)
        self.edge_steps -= budget.spent + 300
        return assignment

    def _assignment(self, plan: PointPlan, label: object) -> Assignment:
        plan = plan._replace(constants=self.constants)
        return Assignment(self.kinds, plan, Random(f"{self.seed} {label}"), self.question.in_proof)

    def _budget(self) -> Budget:
        glancing = self.effort.deep and not self.deep
        share = 0.1 if glancing else 4 if not self.kinds else 1
        return Budget(self.effort.steps_per_point * share, self.deadline)

    def _point(self, assignment: Assignment) -> None:
        budget = self._budget()
        try:
            started = satisfy(assignment, self.conditions, budget)
            if started and self._test(assignment, budget, started) and self.deep:
                self._probe(assignment, budget)
        except (TooLarge, RecursionError):
            if self.admissible or (assignment.plan[:2] == (1, "plain") and self.question.breaking is None):
                self.obstacle = self.obstacle or str(TooLarge())
            if (
                assignment.plan.flavour in ("plain", "uneven")
                and assignment.plan.size > 2
                and self.deep == self.effort.deep
            ):
                self.too_large = assignment.plan.size
        finally:
            self.spent += budget.spent + 200

    def _sharper(self, first: Agreement, cost: int) -> Iterator[Precision]:
        """The precisions at which a point of agreement is tried again. The first few points get the most."""
        if not self.deep or first.digits == math.inf:
            return
        sharp = sum(agreement.digits >= self.effort.digits for agreement in self.agreements.values())
        early = sharp < 3 and self.admissible < 14
        literal = min(max((fmpq(c).height_bits() for c in self.constants), default=0), 4000)
        if not first.truncated:
            yield Precision(12_000 if early and cost < 3000 else 320 + 3 * literal)
            return
        if self.effort.digits > Precision().digits:
            yield Precision(256, 30)
        if self.effort.digits > 30 and first.estimated:  # an enclosure also shows a peak that the estimate has missed
            yield Precision(256, 10, True)
        if self.effort.digits > 30 and early:
            yield Precision(400 + 3 * literal, self.effort.digits + 6 + min(literal // 3, 60), True)

    def _outcome(self, assignment: Assignment, budget: Budget, started: Evaluation | None) -> Agreement | None:
        before = budget.spent
        best = self._settled(assignment, trial(self.question, assignment, Precision(), budget, started))
        if best is None or _identity(assignment) in self.seen:
            return None
        for precision in self._sharper(best, budget.spent - before):
            try:
                found = trial(self.question, assignment, precision, budget)
            except Unknown:
                continue
            best = max(best, self._settled(assignment, found) or best)
        return best

    def _settled(self, assignment: Assignment, failure: Agreement | Failure | None) -> Agreement | None:
        """Shrink and confirm a failure, and raise `_Found` with it, unless it came from a wrong estimate."""
        if not isinstance(failure, Failure):
            return failure
        simpler = shrunk(self.question, assignment, failure, Budget(self.effort.shrinking, self.deadline))
        budget = Budget(4 * self.effort.steps_per_point, self.deadline)
        try:
            with suppress(Unknown):
                self._witness(*simpler, budget)
            return self._witness(assignment, failure, budget)
        finally:
            self.spent += budget.spent + self.effort.shrinking

    def _witness(self, assignment: Assignment, failure: Failure, budget: Budget) -> Agreement | None:
        found = failure if failure.certain else confirmed(self.question, assignment, failure, budget)
        if isinstance(found, Failure):
            self.admissible += 1
            raise _Found(written(found))
        return found

    def _test(self, assignment: Assignment, budget: Budget, started: Evaluation | None = None) -> bool:
        """Whether the point is admissible, new, and one of agreement. Raises `_Found` at a witness."""
        try:
            found = self._outcome(assignment, budget, started)
        except NearlyMet:
            self.nearly_met = True
            return False
        except Unknown as unknown:
            self.admissible, self.obstacle = self.admissible + 1, str(unknown)
            if isinstance(unknown, TooLarge):
                raise
            if isinstance(unknown, Meaningless):
                self.nonsense = str(unknown)
            if all(map(is_moderate, assignment.values.values())):
                self.doubt = self.doubt or str(unknown)
                self.suspect = self.suspect or (unknown if isinstance(unknown, Unconfirmed) else None)
            return False
        if found is None:
            return False
        self.admissible += 1
        self.agreements[_identity(assignment)] = found
        if self.deep or not self.effort.deep:
            self.seen.add(_identity(assignment))
        return True

    def _probe(self, assignment: Assignment, budget: Budget) -> None:
        """Move one cell at a time to each value at which the statement may change, to both sides of it, and between."""
        if self.probed > self.effort.steps / 4 or (len(self.agreements) > 12 and assignment.plan.flavour != "plain"):
            return
        before, cells = budget.spent, [cell for cell, value in assignment.values.items() if isinstance(value, EXACT)]
        for cell in assignment.random.sample(cells, min(len(cells), 8)):
            formulas = (self.question.statement, *self.question.hypotheses)
            exact, roots, extrema = critical_values(formulas, assignment, cell, budget)
            marks = exact[:8] + [short_fraction(root) for root in roots[:6]]
            beside = [root + step for step in (1, -1, _TINY, -_TINY) for root in marks]
            between = [(a + b) / 2 for a, b in pairwise(sorted({fmpq(0), *exact[:12], *marks}))]
            peaks = [short_fraction(place, digits) for digits in (2, 4, 9) for place in extrema[:4]]
            for value in dict.fromkeys(map(tidy, exact[:12] + peaks + beside + between)):
                budget.spend(50)
                if assignment.limits[cell].plausible(value):
                    self._test(assignment.changed(assignment.values | {cell: value}), budget)
            for root in roots[:6]:
                ball = arb(root, abs(root) * 1e-9)
                self._near(
                    assignment.changed(assignment.values | {cell: ball}), budget, f"{cell.variable} = {root:.6g}"
                )
        self.probed += budget.spent - before + 2000

    def _near(self, assignment: Assignment, budget: Budget, place: str) -> None:
        """Record a doubt if a small ball holds a singularity: an irrational one has no exact witness."""
        evaluation = Evaluation(assignment, budget, 6, rigorous=False)
        if admissible(self.question, evaluation) == Truth(True):
            try:
                evaluation.scope.value(self.question.statement)
            except TooLarge:
                raise
            except (Unknown, ArithmeticError):
                self.doubt = self.doubt or f"it may be undefined near {place}"


def _identity(assignment: Assignment) -> str:
    return str(list(assignment.values.values()))
