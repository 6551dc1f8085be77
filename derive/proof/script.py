"""Writing a proof: chains of equal terms, facts on the way, and blocks that fix a variable or assume a case.

A *reason* for a step is any of:

- a definition, which is written out;
- a rule, a lemma or an earlier step, whose left side is replaced by its right side wherever it stands
  (`backwards` turns it round, and `at` gives its variables values);
- a tactic, such as `derive.tactics.integrals.integrated`.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Literal, TypeAlias, TypeGuard

from derive.index_names import remember
from derive.kernel import theorem as kernel
from derive.kernel.rules import Rule
from derive.kernel.terms import Refused, fresh, substitute
from derive.kernel.theorem import Theorem
from derive.language import Definition, Eq, In, Like, Term, term
from derive.matching import match
from derive.order import order
from derive.proof.citing import Citation, Source, Value, at, parts
from derive.proof.closing import equal, introducing, show, shown_in_a_case
from derive.proof.equations import Equations, equations
from derive.proof.rewriting import Rewriter, Tactic, outermost
from derive.proof.scope import Scope, chained

Reason: TypeAlias = Source | Definition | Term | Tactic


@dataclass(frozen=True)
class Step:
    """One line of a proof, as a reader sees it."""

    kind: Literal["start", "equals", "have", "fix", "assume"]
    term: Term  # for "fix", the membership of the new variable
    reason: str = ""
    cites: tuple[str, ...] = ()  # the names of rules and lemmas
    inner: tuple[Step, ...] = ()

    def at(self, values: Mapping[Term, Term]) -> Step:
        return replace(self, term=substitute(self.term, values), inner=tuple(step.at(values) for step in self.inner))


class Proof:
    """The state of a proof. `goal` is the statement, if it was given in advance."""

    def __init__(self, hypotheses: Sequence[Term], goal: Term | None = None) -> None:
        self.scope = Scope(tuple(map(kernel.assume, hypotheses)))
        self.goal = goal
        self.steps: list[Step] = []
        self.last: Theorem | None = None  # the latest fact, which is what a block or a derivation concludes
        self._recorded = 0

    @property
    def sides(self) -> list[Term]:
        """The terms of the goal, which is an equation or a chain of them."""
        links = [] if self.goal is None else self.goal.args if self.goal.op == "and" else [self.goal]
        if not links or any(link.op != "eq" for link in links):
            raise Refused("the statement is not an equation or a chain of them")
        return [links[0].args[0], *(link.args[1] for link in links)]

    def record(self, kind: Literal["equals", "have"], t: Term, reason: str = "") -> None:
        cited, self._recorded = self.scope.cited[self._recorded :], len(self.scope.cited)
        names = (source.name for source in cited if hasattr(source, "name"))
        self.steps.append(Step(kind, t, reason, tuple(dict.fromkeys(names))))

    def add(self, theorem: Theorem) -> Theorem:
        self.scope, self.last = self.scope.knowing(theorem), theorem
        return theorem

    def recall(self, formula: Term) -> Theorem:
        """A hypothesis or an earlier fact, to give as a reason."""
        return self.scope.logic(formula)

    def forget(self, *theorems: Theorem) -> None:
        """Put facts out of reach of later steps, which then have less to search."""
        self.scope = Scope(tuple(known for known in self.scope.theorems if known not in theorems), self.scope.cited)

    def adopt(self, other: Proof, values: Mapping[Term, Term]) -> None:
        """Take over the facts and steps of another proof, at these values of its variables."""
        shown: dict[Term, Theorem] = {}
        for general in other.scope.theorems:
            theorem = kernel.instantiate(general, values)
            needed = theorem.hypotheses - self.scope.hypotheses
            shown |= {h: show(self.scope, h) for h in sorted(needed - shown.keys(), key=order)}
            if theorem.conclusion not in self.scope.hypotheses:
                self.add(kernel.cut(theorem, [shown[h] for h in needed]))
        self.steps += [step.at(values) for step in other.steps]
        self.scope.cited += other.scope.cited
        self._recorded = len(self.scope.cited)

    def use(self, source: Source, **values: Value) -> Theorem:
        """Add an instance of a rule, a lemma or an earlier step, once its hypotheses are shown."""
        citation = at(source, **values)
        chosen, pieces = citation.chosen, parts(citation.theorem.conclusion)
        part = None if citation.link is None else pieces[citation.link]
        if len(pieces) == 1 and chosen.keys() & pieces[0].indices:
            part = pieces[0]
        theorem = citation.instance(self.scope, chosen, show, part)
        self.record("have", theorem.conclusion, _words([citation]))
        return self.add(kernel.symmetric(theorem) if citation.backwards else theorem)

    def have(self, formula: Term, *reasons: Reason, using: Sequence[Equations] = ()) -> Theorem:
        """Add a fact. The reasons rewrite it, or one of them states it; algebra and logic do the rest.

        `using` gives algebra equations: one of numbers replaces an atom, and one of matrices a product.
        A named matrix there stands for its definition.
        """
        theorem = introducing(self.scope, formula, lambda scope, goal: _prove(scope, goal, reasons, using))
        self.record(
            "have",
            formula,
            _words(reasons) or ("algebra" if _numeric(formula) else "logic"),
        )
        return self.add(theorem)

    def calc(self, start: Like) -> Chain:
        """Start a chain of equal terms."""
        return Chain(self, kernel.reflexive(term(start)))

    @contextmanager
    def fix(self, name: str, domain: Term) -> Iterator[Term]:
        """Let a new variable be any element of `domain`. The block's last fact then holds for all of them."""
        element = fresh(name)
        with self._block("fix", In(element, domain)) as conclusion:
            yield element
        remember(self.add(kernel.generalise(conclusion[0], element, domain)).conclusion.args[1], name)

    @contextmanager
    def assume(self, condition: Term) -> Iterator[None]:
        """Treat one case. The block's last fact then holds whenever the condition does."""
        with self._block("assume", condition) as conclusion:
            yield
        self.add(kernel.discharge(conclusion[0], condition))

    @contextmanager
    def _block(self, kind: Literal["fix", "assume"], formula: Term) -> Iterator[list[Theorem]]:
        scope, steps, conclusion = self.scope, self.steps, list[Theorem]()
        self.scope, self.steps, self.last = scope.given(formula), [], None
        yield conclusion
        conclusion.append(self.result)
        steps.append(Step(kind, formula, inner=tuple(self.steps)))
        self.scope, self.steps = scope, steps

    @property
    def result(self) -> Theorem:
        """The latest fact: after a block, what the block proved."""
        if self.last is None:
            raise Refused("nothing has been proved here; does a chain lack `.done()`?")
        return self.last

    def finish(self, statement: Term) -> Theorem:
        """The statement, from the facts so far. A chain may stop where algebra can take it on."""

        def close(scope: Scope, goal: Term) -> Theorem:
            if goal.op == "eq" and not shown_in_a_case(scope, goal):
                for known in reversed(scope.theorems):
                    if known.conclusion.op == "eq" and known.sides[0] is goal.args[0]:
                        return chained(known, equal(scope, known.sides[1], goal.args[1]))
            return show(scope, goal)

        known = statement in self.scope.facts.known
        theorem = introducing(self.scope, statement, close)
        if not known:
            self.record(
                "have", statement, "the steps above" if self.steps else "algebra" if _numeric(statement) else "logic"
            )
        return self.add(theorem)


@dataclass
class Chain:
    """start = … = `term`. Each method adds a link and returns the chain."""

    proof: Proof
    equation: Theorem
    _line: Step | None = None  # its latest line. If other steps follow that, the chain starts again below them.

    @property
    def term(self) -> Term:
        return self.equation.sides[1]

    def _link(self, step: Theorem, words: str) -> Chain:
        self.equation = chained(self.equation, step)
        if step.sides[0] is not step.sides[1]:
            steps = self.proof.steps
            if not steps or steps[-1] is not self._line:
                steps.append(Step("start", step.sides[0]))
            self.proof.record("equals", self.term, words)
            self._line = steps[-1]
        return self

    def by(self, *reasons: Reason) -> Chain:
        """Arrive at whatever the reasons give, one after the other."""
        return self._link(_rewrite(self.proof.scope, [self.term], reasons)[0], _words(reasons))

    def to(self, target: Like, *reasons: Reason, using: Sequence[Equations] = ()) -> Chain:
        """Go to `target`, as `Proof.have` would prove that equation."""
        return self._link(_prove(self.proof.scope, Eq(self.term, target), reasons, using), _words(reasons) or "algebra")

    def through(self, source: Source, **values: Value) -> Chain:
        """Go by algebra to the left side of an equation, at these values, and on to its right side."""
        citation = at(source, **values)
        part = parts(citation.theorem.conclusion)[citation.link or 0]
        self.to(substitute(part.formula.args[citation.backwards], citation.chosen))
        equation = citation.instance(self.proof.scope, citation.chosen, show, part)
        return self._link(kernel.symmetric(equation) if citation.backwards else equation, _words([citation]))

    def so(self) -> Theorem:
        """Add the fact `term`, if the chain is one of formulas and starts at a fact."""
        return self.proof.add(kernel.transport(self.equation, show(self.proof.scope, self.equation.sides[0])))

    def done(self) -> Theorem:
        """Add the fact start = `term`."""
        return self.proof.add(self.equation)


def _prove(scope: Scope, goal: Term, reasons: Sequence[Reason], using: Sequence[Equations]) -> Theorem:
    if len(reasons) == 1 and not isinstance(reasons[0], Definition | Term | Tactic):
        citation = at(reasons[0])
        for part in parts(citation.theorem.conclusion):
            values = match(part.formula, goal, citation.variables.union(part.indices), citation.chosen)
            if values is not None and values.keys() >= set(part.indices):
                return citation.instance(scope, values, show, part)
    if goal.op == "eq" and goal.args[0].sort != "truth" and (reasons or using or not shown_in_a_case(scope, goal)):
        left, right = _rewrite(scope, goal.args, reasons)
        return chained(left, equal(scope, left.sides[1], right.sides[1], equations(using)), kernel.symmetric(right))
    (step,) = _rewrite(scope, [goal], reasons)
    return kernel.transport(kernel.symmetric(step), show(scope, step.sides[1]))


def _rewrite(scope: Scope, terms: Sequence[Term], reasons: Sequence[Reason]) -> list[Theorem]:
    """Apply each reason to all the terms. It must change at least one."""
    equations = [kernel.reflexive(t) for t in terms]
    for place, reason in enumerate(reasons):
        if place and _is_name(reason) and _is_name(reasons[place - 1]):
            continue
        rewriter = None
        if isinstance(reason, Definition | Term):
            names = filter(
                _is_name, takewhile(_is_name, reasons[place:])
            )  # definitions in a row are written out together
            definitions = frozenset(name.data if isinstance(name, Term) else name for name in names)
            steps: list[Theorem | None] = [kernel.unfold(e.sides[1], definitions) for e in equations]
        elif isinstance(reason, Tactic):
            steps = [reason.convert(scope, e.sides[1]) for e in equations]
        else:
            rewriter = Rewriter([at(reason)], show)
            steps = [outermost(rewriter, rewriter.heads)(scope, e.sides[1]) for e in equations]
        if all(step is None or step.sides[0] is step.sides[1] for step in steps):
            where = " = ".join(str(e.sides[1]) for e in equations)
            obstacle = f": {rewriter.obstacle}" if rewriter and rewriter.obstacle else ""
            raise Refused(f"“{_words([reason])}” does not apply to {where}{obstacle}")
        equations = [e if step is None else chained(e, step) for e, step in zip(equations, steps, strict=True)]
    return equations


def _is_name(reason: Reason) -> TypeGuard[Definition | Term]:
    return isinstance(reason, Definition | Term)


def _numeric(formula: Term) -> bool:
    return any(part.formula.op == "eq" and part.formula.args[0].sort != "truth" for part in parts(formula))


def _words(reasons: Sequence[Reason]) -> str:
    def phrase(reason: object) -> str:
        if isinstance(reason, Citation):
            return phrase(reason.source)
        if isinstance(reason, Definition | Term):
            return "definitions"
        return reason.words if isinstance(reason, Rule | Tactic) else getattr(reason, "title", "an earlier step")

    return "; ".join(dict.fromkeys(map(phrase, reasons)))
