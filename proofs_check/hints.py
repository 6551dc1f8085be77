"""The proof of a claim that was given as text: the automatic prover, helped by hints and by the earlier claims."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from derive.claims_text import IntermediateFact, Place, Substitution
from derive.index_names import IndexNames
from derive.kernel import theorem as kernel
from derive.kernel.rules import Rule
from derive.kernel.terms import Refused, Term
from derive.kernel.theorem import Theorem
from derive.lemma import Lemma, ProofError
from derive.proof import Proof
from derive.proof.citing import Citation, Source, at
from derive.proof.rewriting import Rewriter, Tactic, in_argument, outermost
from derive.proof.scope import Scope
from derive.tactics.auto import auto
from derive.tactics.auto.goals import written_out
from proofs_check.claim import FailedHint

_MOST_EARLIER = 30  # claims that are tried unasked


class UseHint(NamedTuple):
    """A `use` line, whose name has been looked up."""

    source: Lemma | Rule
    values: Mapping[str, Term]
    place: Place


@dataclass(eq=False)
class Hinted:
    """`prove` is a script. A hint that fails is passed over, and is blamed only if the proof fails too."""

    hints: Sequence[IntermediateFact | Substitution | UseHint]
    earlier: Sequence[Lemma]
    names: IndexNames  # of the bound variables, as they were typed
    _failures: dict[tuple[object, ...], Refused] = field(default_factory=dict)  # later claims will ask again

    def prove(self, p: Proof) -> None:
        question = p.goal, p.scope.hypotheses
        if question not in self._failures:
            try:
                return self._with_hints(p)
            except Refused as refusal:
                self._failures[question] = refusal
        raise self._failures[question]

    def _with_hints(self, p: Proof) -> None:
        assert p.goal is not None
        rewrites: list[Tactic] = []
        failed: list[Refused] = []
        for hint in self.hints:
            try:
                with _undone_if_refused(p):
                    rewrites += self._followed(p, hint, rewrites)
            except (Refused, ProofError) as refusal:
                failed.append(FailedHint(hint.place.line, refusal))
        try:
            self._shown(p, p.goal, rewrites)
        except Refused as refusal:
            raise (failed or [refusal])[0] from None

    def _followed(self, p: Proof, hint: IntermediateFact | Substitution | UseHint, known: list[Tactic]) -> list[Tactic]:
        """Add the facts that a hint gives, and return its ways to rewrite a goal."""
        if isinstance(hint, Substitution):
            from proofs_check.substitutions import substituting  # SymPy is slow to load

            return [substituting(hint, self.names, _automatically)]
        if isinstance(hint, IntermediateFact):
            return [_rewriting(at(_known(p, self._shown(p, link, known)))) for link in hint.links]
        citation = at(hint.source, **hint.values)
        citation.chosen  # noqa: B018  # it refuses a source that is not proved, or lacks such a variable
        with suppress(Refused):
            _add_instance(p, citation)
        return [_rewriting(citation)]

    def _shown(self, p: Proof, goal: Term, rewrites: Sequence[Tactic]) -> Theorem:
        """By the hints; as it stands; or by the earlier claims too."""
        attempts: list[Callable[[], Theorem]] = [lambda: _after(p, goal, rewrites)] * bool(rewrites)
        attempts += [lambda: auto(p, goal), lambda: self._by_earlier(p, goal, rewrites)]
        refusals = []
        for attempt in attempts:
            try:
                with _undone_if_refused(p):
                    return attempt()
            except Refused as refusal:
                refusals.append(refusal)
        raise next(refusal for refusal in refusals if not isinstance(refusal, _NothingApplies))

    def _by_earlier(self, p: Proof, goal: Term, rewrites: Sequence[Tactic]) -> Theorem:
        related = [lemma for lemma in self.earlier if not lemma.statement.free.isdisjoint(goal.free)]
        proved = [at(lemma) for lemma in related[-_MOST_EARLIER:] if _is_proved(lemma)]
        if not proved:
            raise _NothingApplies("no earlier claim applies")
        for citation in proved:
            if citation.theorem.hypotheses <= p.scope.hypotheses:
                _add_instance(p, citation)
        with suppress(Refused), _undone_if_refused(p):
            return _after(p, goal, [*rewrites, *map(_rewriting, reversed(proved))])
        return auto(p, goal)


class _NothingApplies(Refused):
    pass


@contextmanager
def _undone_if_refused(p: Proof) -> Iterator[None]:
    scope, steps, cited = p.scope, len(p.steps), len(p.scope.cited)
    try:
        yield
    except (Refused, ProofError):
        p.scope = scope
        del p.steps[steps:], scope.cited[cited:]
        raise


def _is_proved(lemma: Lemma) -> bool:
    try:
        lemma.theorem()
    except ProofError:
        return False
    return True


def _automatically(scope: Scope, goal: Term) -> Theorem:
    aside = Proof(())
    aside.scope = scope
    return auto(aside, goal)


def _known(p: Proof, fact: Theorem) -> Theorem:
    """The prover writes definitions out, so it must know the fact in that form too."""
    step = written_out(fact.conclusion)
    if step.sides[1] is not fact.conclusion:
        p.add(kernel.transport(step, fact))
    return fact


def _add_instance(p: Proof, citation: Citation) -> None:
    """At the values given; each other variable stands for itself."""
    fact = p.add(citation.instance(p.scope, citation.chosen, _automatically))
    p.record("have", fact.conclusion, _title(citation.source))
    _known(p, fact)


def _title(source: Source | object) -> str:
    return source.words if isinstance(source, Rule) else getattr(source, "title", "an earlier step")


def _rewriting(citation: Citation) -> Tactic:
    def convert(scope: Scope, t: Term) -> Theorem | None:
        rewriter = Rewriter([citation], _automatically)
        return outermost(rewriter, rewriter.heads)(scope, t) if rewriter.equations else None

    return Tactic(_title(citation.source), convert)


def _after(p: Proof, goal: Term, rewrites: Sequence[Tactic]) -> Theorem:
    """Rewrite the goal by each that applies, and prove what is left. If that fails, rewrite only its left side."""
    refusal: Refused = _NothingApplies("no hint applies")
    tried = {goal}
    for tactics in (rewrites, map(_on_the_left, rewrites) if goal.op in ("eq", "lt", "le") else ()):
        try:
            with _undone_if_refused(p):
                chain = p.calc(goal)
                for tactic in tactics:
                    with suppress(Refused):
                        chain.by(tactic)
                if chain.term in tried:
                    raise refusal
                tried.add(chain.term)
                p.add(kernel.transport(kernel.symmetric(chain.equation), auto(p, chain.term)))
                return auto(p, goal)  # which now only finds the facts that make it defined
        except Refused as latest:
            refusal = latest if isinstance(refusal, _NothingApplies) else refusal
    raise refusal


def _on_the_left(tactic: Tactic) -> Tactic:
    return Tactic(tactic.words, lambda scope, goal: in_argument(scope, goal, 0, tactic.convert))
