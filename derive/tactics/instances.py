"""Citing a rule from a method of the automatic prover, which then shows its side conditions."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from math import floor

from derive.kernel.terms import Refused, Term, subterms
from derive.kernel.theorem import Theorem
from derive.language import Integer, Not
from derive.library.special import between_integers
from derive.matching import heads
from derive.proof.citing import Source, Value, at
from derive.proof.scope import Scope
from derive.proposers.algebra import with_algebra
from derive.proposers.definedness import Stuck
from derive.proposers.ratios import constant_of
from derive.tactics.prover import Prover


def cited(prover: Prover, scope: Scope, source: Source, *premises: Theorem, **values: Value) -> Theorem:
    """An instance of a rule or lemma. The hypotheses that `premises` do not prove must hold at a glance."""
    citation, proved = at(source, **values), {premise.conclusion: premise for premise in premises}

    def show(inner: Scope, goal: Term) -> Theorem:
        if (proof := proved.get(goal) or prover.glance(inner, goal) or _with_effort(prover, inner, goal)) is None:
            raise Stuck(goal)
        return proof

    return citation.instance(scope, citation.chosen, show)


def first_success(scope: Scope, attempts: Iterable[Callable[[], Theorem]]) -> Theorem:
    """The first attempt that succeeds, or else the first refusal."""
    refusals, before = [], len(scope.cited)
    with suppress(Refused):  # finding the next attempt may fail too
        for attempt in attempts:
            try:
                return attempt()
            except Refused as refusal:
                refusals.append(refusal)
                del scope.cited[before:]
    raise refusals[0] if refusals else Refused("no method applies")


def fractional(prover: Prover, scope: Scope, x: Term) -> Theorem:
    """That x is not an integer, because it lies between two that are near 0."""
    number = with_algebra(scope.facts, lambda forms: constant_of(forms.form(x)))
    for n in (0, -1, 1, -2) if number is None else [floor(number)]:
        with suppress(Refused):
            return cited(prover, scope, between_integers, n=n, x=x)
    raise Stuck(Not(Integer(x)))


def _with_effort(prover: Prover, scope: Scope, goal: Term) -> Theorem | None:
    """A goal about the sums of some data, or one that holds because a number in it is not an integer."""
    if "sum" in heads(goal) and goal.op in ("lt", "le", "and"):
        with suppress(Refused):
            return prover.prove(scope, goal)
    for part in subterms(goal):
        if part.op == "not" and part.args[0].op == "integer" and not part.loose:
            with suppress(Refused):
                return prover.glance(scope.knowing(fractional(prover, scope, part.args[0].args[0])), goal)
    return None
